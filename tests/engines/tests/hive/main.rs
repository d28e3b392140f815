//! The compiler against a real Hive. `cargo build -p drover-gateway` must have run.
//!
//! The generated tests take a sample. `DROVER_THOROUGH=1` takes all, and `DROVER_SEED` another sample.

mod bags;
#[path = "../either/mod.rs"]
mod either;
mod expressions;
mod formats;
mod imports;
mod mixed;
mod on_pig;
mod pig_imports;
mod preview;
mod queries;
mod random;
mod tables;
mod typing;
mod values;
mod versions;

const ENGINE: drover_engine_tests::Engine = drover_engine_tests::Engine::Hive;

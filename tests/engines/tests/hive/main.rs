//! The compiler against a real Hive. `cargo build -p drover-gateway` must have run.
//!
//! The generated tests take a sample. `DROVER_THOROUGH=1` takes all, and `DROVER_SEED` another sample.

mod expressions;
mod flow;
mod queries;
mod random;
mod reads;
mod sandbox;
mod stores;
mod typing;
mod values;

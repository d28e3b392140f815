//! What the tests on real engines share. `cargo build -p drover-gateway` must have run.

mod engine;
pub mod flow;
pub mod processes;
pub mod sandbox;

pub use engine::Engine;

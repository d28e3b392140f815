//! What the editor does, in plain Rust with no signals and no browser, so that `cargo test` covers it.

#[path = "../../worker/src/answers.rs"]
pub mod answers;
pub mod builds;
pub mod catalog;
pub mod clipboard;
pub mod column_list;
pub mod command;
pub mod drafts;
pub mod engine;
pub mod examples;
pub mod fragment;
pub mod groups;
pub mod highlight;
pub mod history;
pub mod import;
pub mod insertion;
pub mod java;
pub mod layers;
pub mod marking;
pub mod notation;
pub mod notes;
pub mod picture;
mod rename;
pub mod run;
pub mod samples;
pub mod scene;
pub mod search;
pub mod selection;
pub mod templates;
pub mod trial;
pub mod typing;
pub mod words;

pub use drover_canvas::{geometry, graph, placement};
pub use rename::check_name;

#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

//! Runs the `drover` program as a user would. The tests of `run` use real Hive, and need `drover-gateway` built too.

mod bad_input;
mod catalog;
mod commands;
mod import;
mod infer;
mod parameters;
mod preview;
mod programs;
mod run;
mod runs;
mod support;

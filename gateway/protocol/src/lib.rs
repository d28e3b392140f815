//! The jobs and events that the compiler, the editor, the command line and the gateway exchange.

mod event;
mod job;
mod mapreduce;
mod reading;

pub use event::*;
pub use job::*;
pub use mapreduce::*;

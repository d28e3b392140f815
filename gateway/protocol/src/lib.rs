//! The jobs and events that the compiler, the editor, the command line and the gateway exchange.

pub mod catalog;
mod event;
mod job;
mod mapreduce;
mod people;
mod reading;
mod run;
mod settings;

pub use event::*;
pub use job::*;
pub use mapreduce::*;
pub use people::*;
pub use run::*;
pub use settings::*;

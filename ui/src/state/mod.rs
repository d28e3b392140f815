//! The editor's reactive state. Each part is a `Copy` handle, which views take from the context.

mod drawing;
mod editor;
mod library;
mod runner;
mod shell;
mod stage;

pub use editor::Editor;
pub use library::Library;
pub use runner::{Phase, Runner, Values};
pub use shell::{Dialog, Panel, Shell};
pub use stage::Stage;

pub use crate::model::selection::Selection;

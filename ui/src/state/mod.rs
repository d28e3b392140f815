//! The editor's reactive state. Each part is a `Copy` handle, which views take from the context.

mod builder;
mod catalog;
mod drawing;
mod editor;
mod errand;
mod library;
mod looker;
mod preview;
mod runner;
mod samples;
mod shell;
mod stage;
mod tracer;
mod uploads;

pub use builder::Builder;
pub use catalog::{Catalog, Listing};
pub use editor::Editor;
pub use errand::{Errand, Phase};
pub use library::Library;
pub use looker::{Explained, Look, Looker};
pub use preview::Preview;
pub use runner::{Runner, Values};
pub use samples::Samples;
pub use shell::{Dialog, Panel, Shell, Task};
pub use stage::Stage;
pub use tracer::{Traced, Tracer};
pub use uploads::Uploads;

pub use crate::model::selection::Selection;

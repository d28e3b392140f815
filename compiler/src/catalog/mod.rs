//! Where a workflow meets a cluster's metadata. This only prepares questions and reads answers: the caller asks.
//!
//! `read` turns a table into a Read, `drift` compares a workflow with the tables, and `sample` and `explain` make jobs
//! that look at a node without running the workflow.

mod drift;
mod explain;
mod format;
mod look;
mod read;
mod sample;

pub use drift::{Change, Drift, Tables};
pub use explain::explain;
pub use read::{NewRead, Way, read_at, read_of};
pub use sample::{SAMPLE_ENDING, SAMPLE_ROWS, Sample, Sampling};

use crate::Value;

/// Text for a field in which `${` would begin a parameter.
fn literal(text: &str) -> Value {
    text.replace("${", "$${").as_str().into()
}

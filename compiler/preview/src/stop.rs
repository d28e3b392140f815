//! Why there are no rows, and what there is to know about those that there are.

use std::fmt::{self, Display};

use ecow::{EcoString, eco_format};
use serde::Serialize;

pub(crate) type Outcome<T = ()> = Result<T, Stop>;

/// Why a node, or one of its columns, has no preview.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stop {
    pub reason: Reason,
    /// Where the cause lies.
    pub node: EcoString,
    pub message: EcoString,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// A run on these rows would fail too.
    Fails,
    /// Only an engine can compute it.
    Unsupported,
    /// The node has no files.
    NoSample,
    /// The node does not exist, has an error, or needs a parameter's value.
    Broken,
    /// It would pass one of the [`Limits`](crate::Limits).
    TooLarge,
}

impl Stop {
    pub(crate) fn new(reason: Reason, message: impl Display) -> Self {
        Self { reason, node: EcoString::new(), message: eco_format!("{message}") }
    }

    /// Names the node, unless an earlier one is the cause.
    pub(crate) fn at(self, node: &EcoString) -> Self {
        if self.node.is_empty() { Self { node: node.clone(), ..self } } else { self }
    }
}

pub(crate) fn fails(message: impl Display) -> Stop {
    Stop::new(Reason::Fails, message)
}

pub(crate) fn lacks(what: impl Display) -> Stop {
    Stop::new(Reason::Unsupported, format_args!("The preview cannot evaluate {what}"))
}

impl Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.node, self.message)
    }
}

impl std::error::Error for Stop {}

/// How the rows may differ from a run's, or what a run would warn of.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Note {
    pub kind: NoteKind,
    pub node: EcoString,
    pub message: EcoString,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoteKind {
    /// The node's rows come from a sample.
    Sampled,
    /// Not all of the node's rows were read.
    Cut,
    /// Another run may give other rows.
    Varies,
    /// Something that a run does was left out.
    Skipped,
    Warning,
}

/// The start of a value, on one line, to quote in a message.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(200).map(|c| if matches!(c, '\n' | '\r') { '↵' } else { c }).collect()
}

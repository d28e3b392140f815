//! What is wrong with a workflow, where, and how to mend it.

mod catalogue;

use std::ops::Range;

use ecow::EcoString;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

pub use catalogue::{CATALOGUE, Entry, Problem};

use crate::document::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    Error,
    Warning,
}

/// Bytes of a field's text, with an array of lines joined by line feeds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn to(self, last: Self) -> Self {
        Self { start: self.start, end: last.end }
    }

    /// The same part of `text`, counted in the UTF-16 units that a browser uses.
    pub fn in_utf16(self, text: &str) -> Self {
        let units = |bytes: u32| text.get(..bytes as usize).unwrap_or(text).encode_utf16().count();
        Self::new(units(self.start)..units(self.end))
    }
}

/// A change at the place of a diagnostic. [`Document::apply_fix`](crate::Document::apply_fix) makes it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "action", content = "text", rename_all = "camelCase")]
pub enum Edit {
    /// Puts this text in place of the span, or of the whole field where there is no span.
    Replace(EcoString),
    RenameField(EcoString),
    Remove,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnostic {
    pub problem: Problem,
    pub node: Option<EcoString>,
    /// From the node, or from the workflow where there is no node. Empty for the whole of it.
    pub field: Path,
    pub span: Option<Span>,
    pub fix: Option<Edit>,
}

impl Diagnostic {
    pub fn severity(&self) -> Severity {
        self.problem.entry().severity
    }

    pub fn message(&self) -> String {
        self.problem.message()
    }

    /// How to mend it, in words.
    pub fn help(&self) -> String {
        match &self.fix {
            Some(Edit::Replace(text) | Edit::RenameField(text)) => catalogue::proposal(text, &self.problem),
            _ => self.problem.help(),
        }
    }

    /// The field's path from the root of the document.
    pub fn path(&self) -> Path {
        let mut path = self.node.as_deref().map(Path::node).unwrap_or_default();
        path.0.extend_from_slice(&self.field);
        path
    }
}

impl Serialize for Diagnostic {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut record = serializer.serialize_struct("Diagnostic", 8)?;
        record.serialize_field("severity", &self.severity())?;
        record.serialize_field("code", &self.problem.code())?;
        record.serialize_field("node", &self.node)?;
        record.serialize_field("field", &self.field)?;
        record.serialize_field("span", &self.span)?;
        record.serialize_field("message", &self.message())?;
        record.serialize_field("help", &self.help())?;
        record.serialize_field("fix", &self.fix)?;
        record.end()
    }
}

/// The candidate that `typed` is most likely a slip for, if any is near enough.
pub(crate) fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 128;
    let typed = typed.to_lowercase();
    let reach = (typed.chars().count() / 3).max(1);
    candidates
        .into_iter()
        .filter(|candidate| candidate.len() <= LONGEST_NAME && candidate.len().abs_diff(typed.len()) <= 4 * reach)
        .map(|candidate| (strsim::osa_distance(&typed, &candidate.to_lowercase()), candidate))
        .filter(|&(distance, _)| distance <= reach && distance < typed.chars().count())
        .min_by_key(|&(distance, _)| distance)
        .map(|(_, candidate)| candidate)
}

//! What the user is told of an import.

mod catalogue;

use std::fmt;

use ecow::EcoString;
use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

pub use catalogue::{CATALOGUE, Entry, Finding};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// The script cannot be read here. The statement stays as a `script` node.
    Error,
    /// A query stays as a `script` node, since no components are sure to give its rows.
    Kept,
    /// A statement that is no query, such as a DROP or a shell command, stays as a `script` node.
    Housekeeping,
    /// Something that the script does not say was taken from its use.
    Guess,
    Note,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub finding: Finding,
    pub file: EcoString,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    pub node: Option<EcoString>,
}

impl Remark {
    pub fn level(&self) -> Level {
        self.finding.entry().level
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { finding, file, line, column, .. } = self;
        let level = format!("{:?}", self.level()).to_lowercase();
        write!(f, "{file}:{line}:{column}: {level}: {} {}", finding.message(), finding.help())
    }
}

impl Serialize for Remark {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut record = serializer.serialize_struct("Remark", 8)?;
        record.serialize_field("level", &self.level())?;
        record.serialize_field("code", &self.finding.code())?;
        record.serialize_field("file", &self.file)?;
        record.serialize_field("line", &self.line)?;
        record.serialize_field("column", &self.column)?;
        record.serialize_field("node", &self.node)?;
        record.serialize_field("message", &self.finding.message())?;
        record.serialize_field("help", &self.finding.help())?;
        record.end()
    }
}

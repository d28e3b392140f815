//! What the worker tells the page, as JSON. The page compiles this file too, so as to link nothing else of the worker.

use drover_compiler::Value;
use serde::{Deserialize, Serialize};

/// What a location begins with if its files are built into the worker.
pub const EXAMPLES: &str = "${examples}";

/// The names of a file that holds the text of the clipboard, without and with tabs.
pub const PASTED: [&str; 2] = ["pasted.txt", "pasted.tsv"];

/// A Read for those of some files that have the same columns.
#[derive(Serialize, Deserialize)]
pub struct Found {
    pub name: String,
    pub node: Value,
    /// Their places among all the files. There are none if they cannot be previewed.
    pub files: Vec<usize>,
    pub notes: Vec<Note>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub is_warning: bool,
    pub text: String,
}

/// Why an output has no rows.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Stop {
    pub reason: Reason,
    /// Where the cause lies.
    pub node: String,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Reason {
    /// A run would fail too.
    Fails,
    NoSample,
    /// The workflow lacks something.
    Broken,
    /// Only an engine can compute it, or it takes too much.
    Beyond,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Count {
    pub rows: usize,
    /// Whether some rows of a Read were left out.
    pub is_cut: bool,
    /// What a Join does to its left and its right input.
    pub sides: [Option<Change>; 2],
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub dropped: usize,
    /// The copies of rows that have several partners.
    pub added: usize,
    pub note: Note,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Table {
    pub count: Count,
    pub is_sampled: bool,
    pub notes: Vec<Note>,
    pub columns: Vec<Column>,
    /// The first ones, with `None` for null.
    pub rows: Vec<Vec<Option<String>>>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub data_type: String,
    pub is_numeric: bool,
    /// Whether its cells could be computed.
    pub is_known: bool,
    pub profile: Option<Profile>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    pub nulls: usize,
    pub distinct: usize,
    /// From the smallest value to the largest.
    pub range: Option<Range>,
    /// Each with its number of rows.
    pub bars: Vec<(Range, usize)>,
}

/// The first and the last of some values, which may be the same.
pub type Range = [String; 2];

/// With commas between the thousands.
pub fn grouped(number: usize) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

//! Infers a Read from a sample of its files. It does no I/O, and never chooses between two meanings of a value.
//!
//! ```
//! use drover_infer::{Options, Sample, infer};
//!
//! let inferred = infer(Sample::whole(b"day;price\n31.01.2024;1,50\n"), &Options::default())?;
//! assert_eq!(inferred.node.get("format").get("decimalSeparator").as_str(), Some(","));
//! assert_eq!(inferred.node.get("columns").items()[0].get("format").as_str(), Some("dd.MM.yyyy"));
//! # Ok::<(), drover_infer::Refusal>(())
//! ```

mod columns;
mod footer;
mod json;
mod notes;
mod read;
mod source;
mod text;

use drover_compiler::Value;

pub use notes::{Level, Note, Refusal};
pub use read::{node_name, workflow};

use notes::Notes;
use read::Read;

/// How much of a file counts, before and after it is unpacked.
pub const SAMPLE_BYTES: usize = 4 << 20;
/// How many lines of that count.
pub const SAMPLE_LINES: usize = 100_000;

#[derive(Clone, Copy, Debug)]
pub struct Sample<'a> {
    /// The file's first bytes. Of these, [`SAMPLE_BYTES`] count.
    pub head: &'a [u8],
    /// The file's last bytes, where ORC and Parquet have their columns. `None` if `head` is the whole file.
    pub tail: Option<&'a [u8]>,
}

impl<'a> Sample<'a> {
    pub fn whole(file: &'a [u8]) -> Self {
        Self { head: file, tail: None }
    }
}

/// What the user knows. All that is left out is inferred.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The file's absolute path, which becomes the `location`.
    pub path: Option<String>,
    pub encoding: Option<String>,
    pub separator: Option<String>,
    pub title_rows: Option<usize>,
    pub header: Option<bool>,
    pub null: Option<String>,
    /// A point or a comma.
    pub decimal: Option<char>,
    pub dates: Option<DateOrder>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    DayMonthYear,
    MonthDayYear,
    YearMonthDay,
}

impl DateOrder {
    pub const ALL: [Self; 3] = [Self::DayMonthYear, Self::MonthDayYear, Self::YearMonthDay];

    pub fn letters(self) -> &'static str {
        ["dmy", "mdy", "ymd"][self as usize]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Inferred {
    /// The Read, as a workflow file has it.
    pub node: Value,
    pub notes: Vec<Note>,
    /// Whether the sample was the whole file.
    pub is_whole: bool,
}

pub fn infer(sample: Sample, options: &Options) -> Result<Inferred, Refusal> {
    let (mut read, mut notes) = (Read::default(), Notes::default());
    let mut is_whole = true;
    if !footer::infer(sample, &mut read, &mut notes)? {
        let source = source::open(sample, options, &mut read, &mut notes)?;
        is_whole = source.is_whole;
        if json::is_json(&source.text) && options.separator.is_none() {
            json::infer(&source, options, &mut read, &mut notes)?;
        } else {
            text::infer(&source, options, &mut read, &mut notes)?;
        }
    }
    Ok(Inferred { node: read.node(options.path.as_deref(), &mut notes), notes: notes.finish(), is_whole })
}

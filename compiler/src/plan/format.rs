//! How rows lie in files.

use std::sync::Arc;

use ecow::EcoString;

use crate::text::verbatim;

#[derive(Clone, Debug, PartialEq)]
pub enum FileKind {
    Delimited,
    Csv,
    Json,
    Orc,
    Parquet,
    Custom(Arc<Custom>),
    /// Whole lines, which the plan takes apart or puts together. A Scan also gives each line's file, and a position in
    /// it that starts at 0.
    Lines,
    /// The engine's own binary form, which holds any value and which only that engine reads.
    Native,
}

#[derive(Debug, Default, PartialEq)]
pub struct Custom {
    pub serde: EcoString,
    pub properties: Vec<(EcoString, EcoString)>,
    /// The classes that read and write the files, unless those are text.
    pub file_formats: Option<[EcoString; 2]>,
    /// A class and its arguments.
    pub pig_function: Option<(EcoString, Vec<EcoString>)>,
    pub pig_fields: PigFields,
    /// What the function takes in place of a path.
    pub pig_address: Option<EcoString>,
}

/// How the columns stand to the fields of a Pig function.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum PigFields {
    #[default]
    Position,
    Name,
    /// A column of unknown type holds all of them.
    Row,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    None,
    Gzip,
    Bzip2,
    Snappy,
    Zstd,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Format {
    pub kind: FileKind,
    /// The engines' own readers take only one ASCII character for each separator.
    pub field_separator: char,
    /// Any other, which then counts in its place.
    pub long_separator: Option<EcoString>,
    pub item_separator: char,
    pub key_separator: char,
    /// Without one, a line is written with a line feed, and read up to any line break.
    pub line_separator: Option<EcoString>,
    pub escape: Option<char>,
    pub null: EcoString,
    /// Lines before the header.
    pub title_rows: u32,
    pub header: bool,
    /// UTF-8 without one.
    pub encoding: Option<EcoString>,
    pub compression: Option<Compression>,
    /// A table that exists may have Hive's own separator, U+0001, in place of this format's.
    pub may_be_default: bool,
}

/// What a run says of text that cannot be decoded.
pub fn garbled(format: &Format) -> String {
    let encoding = format.encoding.as_deref().unwrap_or("UTF-8");
    format!("The text is not {encoding}. Name the file's encoding, such as GBK, or save it as UTF-8")
}

impl Format {
    /// The separator inside a complex value that lies `depth` deep in others.
    pub fn inner_separator(&self, depth: usize) -> char {
        [self.item_separator, self.key_separator].get(depth).copied().unwrap_or(char::from(depth as u8 + 2))
    }

    /// What stands between two fields.
    pub fn separator(&self) -> EcoString {
        self.long_separator.clone().unwrap_or_else(|| self.field_separator.into())
    }

    /// Whether the engines' own readers of delimited text can cut its lines into fields.
    pub fn is_plain(&self) -> bool {
        self.kind == FileKind::Delimited && self.long_separator.is_none() && self.line_separator.is_none()
    }

    pub fn has_fields(&self) -> bool {
        matches!(self.kind, FileKind::Delimited | FileKind::Csv)
    }

    pub fn is_columnar(&self) -> bool {
        matches!(self.kind, FileKind::Orc | FileKind::Parquet)
    }

    /// The same files as whole lines. No line holds its own end, so that can stand for a separator and for null.
    pub fn as_lines(&self) -> Self {
        let Self { line_separator, encoding, compression, .. } = self.clone();
        let null = line_separator.clone().unwrap_or_else(|| "\n".into());
        let field_separator = if line_separator.is_some() { NO_SEPARATOR } else { '\n' };
        Self { kind: FileKind::Lines, field_separator, null, line_separator, encoding, compression, ..Self::default() }
    }

    /// The regular expressions and replacements that undo the escapes of a field, in turn.
    pub fn unescapes(&self) -> Vec<(String, String)> {
        let Some(escape) = self.escape.map(|escape| verbatim(&escape.to_string())) else { return Vec::new() };
        let broken = |(letter, c)| {
            (format!("(?s)\\G((?:[^{escape}]++|{escape}[^{letter}])*+){escape}{letter}"), format!("$1{c}"))
        };
        [('n', '\n'), ('r', '\r')].map(broken).into_iter().chain([(format!("(?s){escape}(.)"), "$1".into())]).collect()
    }

    /// The same, to write them.
    pub fn escapes(&self) -> Vec<(String, String)> {
        let Some(escape) = self.escape else { return Vec::new() };
        let marks = format!("{escape}{}{}{}", self.separator(), self.item_separator, self.key_separator);
        let escape = if "\\$".contains(escape) { format!("\\{escape}") } else { escape.into() };
        let all = [(format!("[{}]", verbatim(&marks)), "$0"), ("\n".into(), "n"), ("\r".into(), "r")];
        all.map(|(pattern, after)| (pattern, format!("{escape}{after}"))).into()
    }
}

/// Stands for the byte 0xFF, which UTF-8 never has.
pub const NO_SEPARATOR: char = '\u{ff}';

impl Default for Format {
    fn default() -> Self {
        Self {
            kind: FileKind::Delimited,
            field_separator: '\t',
            long_separator: None,
            item_separator: '\u{2}',
            key_separator: '\u{3}',
            line_separator: None,
            escape: None,
            null: "\\N".into(),
            title_rows: 0,
            header: false,
            encoding: None,
            compression: None,
            may_be_default: false,
        }
    }
}

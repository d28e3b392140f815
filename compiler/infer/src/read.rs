//! The Read in the making.

use std::collections::HashSet;

use drover_compiler::{Document, Key, Severity, Type, Value, check, limits};

use crate::notes::{Notes, Refusal, shown};

const NO_PATH: &str = "/path/to/file.txt";

#[derive(Default)]
pub struct Read {
    format: Vec<(&'static str, Value)>,
    pub columns: Vec<Column>,
}

pub struct Column {
    pub name: String,
    pub data_type: Type,
    /// The pattern of a date or a timestamp.
    pub format: Option<String>,
}

impl Read {
    pub fn set(&mut self, field: &'static str, value: impl Into<Value>) {
        self.format.push((field, value.into()));
    }

    pub fn set_text(&mut self, field: &'static str, text: &str) {
        self.set(field, literal(text).as_str());
    }

    pub fn node(self, path: Option<&str>, notes: &mut Notes) -> Value {
        if path.is_none() {
            notes.warn(None, "The sample has no path. Fill in `location`.");
        }
        let columns = self.columns.iter().map(|column| {
            let format = column.format.as_deref().map(|format| ("format", format.into()));
            let data_type = column.data_type.to_string();
            let declared = [("name", column.name.as_str().into()), ("type", data_type.as_str().into())];
            Value::object(declared.into_iter().chain(format))
        });
        let node = Value::object([
            ("kind", "read".into()),
            ("location", location(path.unwrap_or(NO_PATH), notes).as_str().into()),
            ("format", Value::object(self.format)),
            ("columns", Value::list(columns)),
        ]);
        // The compiler knows best what a Read cannot take, such as a file whose name Hadoop hides.
        let diagnostics = check(&workflow("sample", node.clone()), &Default::default()).diagnostics;
        for diagnostic in diagnostics.iter().filter(|it| it.severity() == Severity::Error).take(10) {
            notes.warn(None, format!("{} {}", diagnostic.problem.message(), diagnostic.problem.help()));
        }
        node
    }
}

/// A workflow with only this node.
pub fn workflow(name: &str, node: Value) -> Document {
    let mut document = Document::default();
    document.set(&[Key::Field("nodes".into()), Key::Field(name.into())], node);
    document
}

/// A file's name as a word that needs no quotes.
pub fn node_name(file: &str) -> String {
    let stem = std::path::Path::new(file).file_prefix().unwrap_or_default().to_string_lossy().to_lowercase();
    let words: Vec<&str> = stem.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
    Some(words.join("_")).filter(|name| drover_compiler::quote_name(name) == name.as_str()).unwrap_or("sample".into())
}

/// `text` for a field in which `${` begins a parameter.
fn literal(text: &str) -> String {
    text.replace("${", "$${")
}

/// The location for a file. A name with no dot would be taken for a folder's, unless it is a glob.
fn location(path: &str, notes: &mut Notes) -> String {
    // A location has no escape, and Hadoop does not take all of these in brackets.
    let mut location = path.replace(['*', '?', '[', '{', '\\'], "?");
    if location.contains('?') {
        notes.warn(None, "The path has characters that are wildcards in a `location`, which has `?` for each.");
    }
    let has_dot = path.rsplit('/').next().is_some_and(|name| name.contains('.'));
    if let Some(last) = path.chars().last().filter(|last| *last == ' ' || !has_dot && last.is_alphanumeric()) {
        location.pop();
        location.extend(['[', last, ']']);
    }
    location
}

pub fn ensure_width(width: usize) -> Result<(), Refusal> {
    match width > limits::COLUMNS {
        true => Err(Refusal(format!("It has {width} columns, and a Read takes at most {}.", limits::COLUMNS))),
        false => Ok(()),
    }
}

/// A name for each column: none is empty, and no two are the same in any letter case.
pub fn distinct_names(header: &[&str], line: usize, notes: &mut Notes) -> Vec<String> {
    let tidy = |name: &&str| name.replace(|c: char| c.is_control(), " ").trim().trim_matches('`').trim().to_string();
    let given: Vec<String> = header.iter().map(tidy).collect();
    let mut taken: HashSet<String> = given.iter().map(|name| name.to_lowercase()).collect();
    let mut seen = HashSet::new();
    let distinct = |(index, name): (usize, String)| {
        if !name.is_empty() && seen.insert(name.to_lowercase()) {
            return name;
        }
        let mut new = format!("{}_{}", if name.is_empty() { "column" } else { &name }, index + 1);
        while !taken.insert(new.to_lowercase()) {
            new.push('_');
        }
        let cause = if name.is_empty() { "has no name".into() } else { format!("repeats the name {}", shown(&name)) };
        notes.note(line, format!("Column {} {cause}, so it is called {}.", index + 1, shown(&new)));
        new
    };
    given.into_iter().enumerate().map(distinct).collect()
}

/// Whether a struct's field can have this name.
pub fn is_field_name(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

//! The Read for a table or a path.

use std::collections::BTreeMap;

use drover_protocol::catalog::{Column, Table};
use ecow::EcoString;

use super::{format, literal};
use crate::plan::Engine;
use crate::syntax::{quote_name, unquote_name};
use crate::{Diagnostic, Document, Key, Options, Path, Severity, Value, check};

pub(super) const LISTS: [&str; 2] = ["columns", "partitionKeys"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Way {
    /// Hive reads the table, whatever the workflow's engine.
    Name,
    /// The engine reads the files, and needs no metastore.
    Files,
}

impl Way {
    /// Pig takes the files where that is sure to give the table's rows. Partitions may lie anywhere.
    pub fn best(table: &Table, engine: Engine) -> Self {
        let suits_pig = || table.partition_keys.is_empty() && read_of(table, Self::Files, engine).is_ok();
        if engine == Engine::Pig && suits_pig() { Self::Files } else { Self::Name }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct NewRead {
    pub name: EcoString,
    pub node: Value,
    /// What the user should know of it.
    pub notes: Vec<String>,
}

impl NewRead {
    pub fn workflow(&self) -> Document {
        let mut document = Document::default();
        document.set(&Path::node(&self.name), self.node.clone());
        document
    }

    fn errors(&self, engine: Engine) -> Vec<Diagnostic> {
        let options = Options { engine: Some(engine.word().into()), ..Options::default() };
        let mut found = check(&self.workflow(), &options).diagnostics;
        found.retain(|it| it.severity() == Severity::Error);
        found
    }
}

/// Fails only for [`Way::Files`], with the reason why those cannot stand for the table.
pub fn read_of(table: &Table, way: Way, engine: Engine) -> Result<NewRead, String> {
    if way == Way::Name {
        return Ok(by_name(table));
    }
    let is_set = |key: &str| table.property(key).is_some_and(|it| !it.eq_ignore_ascii_case("false") && it != "0");
    let location = table.location.as_deref().filter(|_| format::of(table).is_some());
    let location = location.ok_or("It has no files of its own.")?;
    if ["transactional", "skip.footer.line.count", "serialization.last.column.takes.rest", "timestamp.formats"]
        .into_iter()
        .any(is_set)
    {
        return Err("Only Hive can tell the rows of this table from its files.".into());
    }
    let mut read = described(table);
    read.node.set(&["location".into()], exact(location));
    read.node.set(&["invalid".into()], "null".into());
    if !table.partition_keys.is_empty() {
        read.notes.push("It takes the folders below its location, whichever partitions the metastore lists.".into());
    }
    match read.errors(engine).first() {
        Some(error) => Err(error.message()),
        None => Ok(read),
    }
}

/// It leaves out what a workflow cannot declare. Hive needs none of that to read the rest.
pub(super) fn by_name(table: &Table) -> NewRead {
    let mut read = described(table);
    read.node.set(&["table".into()], table.full_name().as_str().into());
    // As a field, the location would have the Read define the table anew, and go around it.
    let note = Vec::from_iter(table.comment.iter().chain(&table.location).map(String::as_str)).join("\n");
    if !note.is_empty() {
        read.node.set(&["note".into()], note.as_str().into());
    }
    // A format has limits that do not bind a table. Without the field they would be those of text.
    let own_format = read.node.remove(&["format".into()]);
    read.node.set(&["format".into(), "kind".into()], "orc".into());
    let mut refused = BTreeMap::new();
    for error in read.errors(Engine::Hive) {
        if let [Key::Field(list), Key::Index(index), ..] = &error.field[..] {
            refused.entry((list.clone(), *index)).or_insert_with(|| error.message());
        }
    }
    for ((list, index), why) in refused.into_iter().rev() {
        let column = read.node.remove(&[list.as_str().into(), index.into()]).unwrap_or_default();
        let name = column.get("name").text().unwrap_or_default();
        read.notes.insert(0, format!("The column `{}` is left out. {why}", unquote_name(&name)));
    }
    let with_format = |format: Option<Value>| {
        let mut tried = read.clone();
        tried.node.remove(&["format".into()]);
        format.into_iter().for_each(|format| tried.node.set(&["format".into()], format));
        tried.errors(Engine::Hive).is_empty().then_some(tried)
    };
    with_format(own_format).or_else(|| with_format(None)).unwrap_or(read)
}

/// A Read of a folder or a file. Its columns are still to be declared.
pub fn read_at(path: &str) -> NewRead {
    let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let node = Value::object([("kind", "read".into()), ("location", exact(path))]);
    NewRead { name: node_name(name.split('.').next().unwrap_or_default()), node, notes: Vec::new() }
}

fn described(table: &Table) -> NewRead {
    let lists = LISTS.into_iter().zip([&table.columns, &table.partition_keys]).filter(|(_, list)| !list.is_empty());
    let lists = lists.map(|(field, list)| (field, Value::list(list.iter().map(declared))));
    let others = [
        ("kind", Some("read".into())),
        ("format", format::of(table)),
        ("note", table.comment.as_deref().map(Into::into)),
    ];
    let node = Value::object(others.into_iter().filter_map(|(field, it)| Some((field, it?))).chain(lists));
    NewRead { name: node_name(&table.name), node, notes: Vec::new() }
}

pub(super) fn declared(column: &Column) -> Value {
    // A declared name is trimmed, and may stand in backticks.
    let is_bare = column.name.trim() == column.name && !column.name.contains('`');
    let name = if is_bare { column.name.as_str().into() } else { Value::Text(quote_name(&column.name)) };
    let comment = column.comment.as_deref().map(|comment| ("comment", comment.into()));
    Value::object([("name", name), ("type", column.data_type.as_str().into())].into_iter().chain(comment))
}

/// A location that matches only this path.
fn exact(path: &str) -> Value {
    let tamed = |c: char| if "*?[{".contains(c) { format!("[{c}]") } else { c.into() };
    literal(&path.chars().map(tamed).collect::<String>())
}

fn node_name(text: &str) -> EcoString {
    let name: EcoString = text.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { EcoString::from("read_") + name }
}

//! Where rows lie, and in what form.

use std::fmt;

use ecow::EcoString;

use super::parsing::Parsing;
use super::{Format, Location, Schema};
use crate::syntax::quote_name;

/// In lower case.
#[derive(Clone, Debug, PartialEq)]
pub struct TableName {
    pub database: Option<EcoString>,
    pub name: EcoString,
}

impl TableName {
    /// A name without a database is taken to be in any, since the connection decides.
    pub fn may_be(&self, other: &Self) -> bool {
        let is_default = |database: &Option<EcoString>| database.as_deref().is_none_or(|name| name == "default");
        self.name == other.name
            && (self.database == other.database || is_default(&self.database) && is_default(&other.database))
    }
}

impl fmt::Display for TableName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // A parameter that is still open may hold a database too.
        let spelled = |name: &EcoString| if name.contains("${") { name.clone() } else { quote_name(name) };
        self.database.iter().try_for_each(|database| write!(f, "{}.", spelled(database)))?;
        f.write_str(&spelled(&self.name))
    }
}

/// What a Read and a Store have in common.
#[derive(Clone, Debug, Default)]
pub struct Storage {
    pub table: Option<TableName>,
    pub location: Option<Location>,
    pub format: Format,
    /// The columns in the files, then the partition keys.
    pub schema: Schema,
    /// One entry for each partition key: its value, if that is static.
    pub partitions: Vec<Option<EcoString>>,
    /// By column.
    pub comments: Vec<(EcoString, EcoString)>,
    pub managed: bool,
    pub drop_at_end: bool,
    /// For a table with no location, folders that it must not turn out to lie on.
    pub apart_from: Vec<Location>,
    /// Only this run writes and reads it.
    pub is_staging: bool,
}

impl Storage {
    pub fn staging(folder: Location, format: Format, schema: Schema) -> Self {
        Self { location: Some(folder), format, schema, is_staging: true, ..Self::default() }
    }

    /// How many of the columns lie in the files.
    pub fn width(&self) -> usize {
        self.schema.len() - self.partitions.len()
    }

    /// The static partition keys before the first dynamic one, with their values.
    pub fn static_partitions(&self) -> impl Iterator<Item = (&str, &str)> {
        let keys = self.schema[self.width()..].iter().zip(&self.partitions);
        keys.map_while(|(key, value)| Some((key.name.as_str(), value.as_deref()?)))
    }

    pub fn has_dynamic_partitions(&self) -> bool {
        self.partitions.contains(&None)
    }

    /// Where a Pig function finds rows that lie in no files.
    pub fn address(&self) -> Option<&str> {
        if let super::FileKind::Custom(custom) = &self.format.kind { custom.pig_address.as_deref() } else { None }
    }

    /// The narrowest folder that holds all that is written.
    pub fn folder(&self) -> Option<Location> {
        Some(self.static_partitions().fold(self.location.clone()?, |folder, (key, value)| folder.partition(key, value)))
    }
}

#[derive(Clone, Debug)]
pub struct Source {
    pub storage: Storage,
    /// Whether a field that does not fit fails the run.
    pub strict: bool,
    /// Whether a Store of this workflow changes it after it is read.
    pub rewritten: bool,
    /// Set where the engines' own readers cannot take the lines apart.
    pub parsing: Option<Parsing>,
}

impl Source {
    pub fn of(storage: Storage, strict: bool) -> Self {
        Self { storage, strict, rewritten: false, parsing: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Create,
    /// Replaces the partitions that it writes.
    Overwrite,
    /// Replaces all partitions. None of its keys is static.
    Replace,
    Append,
}

#[derive(Clone, Debug)]
pub struct Statement {
    /// The HiveQL before its query, or nothing for a query that prints its rows.
    pub head: EcoString,
    pub created: Option<TableName>,
    pub is_view: bool,
}

#[derive(Clone, Debug)]
pub struct Target {
    pub storage: Storage,
    pub mode: Mode,
    /// Whether the location names a file, and not a folder.
    pub is_file: bool,
}

impl Target {
    pub fn overwriting(storage: Storage) -> Self {
        Self { storage, mode: Mode::Overwrite, is_file: false }
    }

    /// Whether all rows must go through one writer.
    pub fn has_one_writer(&self) -> bool {
        self.is_file || self.storage.format.header
    }
}

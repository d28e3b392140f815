//! Scans. Only the columns in use are taken from the files, and only those are checked.

mod column;
mod delimited;
mod files;
mod lines;
mod parsed;
mod samples;
mod tidy;

use std::rc::Rc;

use drover_compiler::Type;
use drover_compiler::plan::{Expr, FileKind, NULL_PARTITION, Schema, Source};

pub use files::{File, Files};

use crate::expr::{At, Scope};
use crate::session::Session;
use crate::stop::{NoteKind, Outcome, Reason, Stop, excerpt, fails, lacks};
use crate::table::{Column, Table};
use crate::values::Value;
use crate::values::fit::{self, Spelling};
use column::Values;

pub struct Scan<'a> {
    pub session: &'a Rc<Session>,
    pub source: &'a Source,
    pub schema: &'a Schema,
    pub needed: &'a [usize],
    /// What the partitions that matter meet.
    pub filter: Option<&'a Expr>,
}

/// One file on its way into the columns.
struct Reading<'a> {
    session: &'a Rc<Session>,
    source: &'a Source,
    /// As messages show it.
    path: &'a str,
    /// The place of each needed column among the file's fields.
    places: Vec<usize>,
    columns: &'a mut [Values],
    rows: usize,
}

impl Scan<'_> {
    pub fn read(&self, files: &Files) -> Outcome<Table> {
        let (session, storage) = (self.session, &self.source.storage);
        if let Some(column) = self.needed.iter().map(|&it| &self.schema[it]).find(|it| it.data_type == Type::Unknown) {
            return Err(Stop::new(
                Reason::Broken,
                format_args!("Declare the columns, since the type of {} is not known", column.name),
            ));
        }
        if files.is_sample {
            session.note(NoteKind::Sampled, "The rows come from a sample");
        }
        let keys = &storage.schema[storage.width()..];
        // A sample without the folders of partitions has their keys as columns.
        let has_folders = !files.is_sample || files.visible().any(|file| file.partition(keys).is_some());
        let keys = if has_folders { keys } else { &[] };
        let (fields, needed_keys) =
            self.needed.split_at(self.needed.partition_point(|it| it + keys.len() < self.schema.len()));
        let mut columns = Vec::from_iter(self.needed.iter().map(|_| Values::new(&session.memory)));
        let (mut len, mut lines_left) = (0, session.limits.lines.unwrap_or(usize::MAX));
        // Rows that have been read already have no lines to reject.
        let gives_rejects = self.source.parsing.as_ref().is_some_and(|it| it.gives_rejects);
        for file in files.visible().filter(|file| !(gives_rejects && files.is_sample && file.holds_rows())) {
            let (path, Some(folders)) = (format!("{}{}", files.folder, file.path), file.partition(keys)) else {
                continue;
            };
            let partition = self.partition(&folders, needed_keys, &path)?;
            if let Some(filter) = self.filter.filter(|_| has_folders)
                && !Scope::of(session, &partition).term(filter)?.holds(At::row(0))?
            {
                continue;
            }
            let (source, places) = samples::layout(self.source, keys.len(), fields, file, files.is_sample)?;
            let mut reading = Reading { session, source: &source, path: &path, places, columns: &mut columns, rows: 0 };
            let is_whole = reading.read(file, &mut lines_left)?;
            let rows = reading.rows;
            for (column, &key) in columns[fields.len()..].iter_mut().zip(needed_keys) {
                (0..rows).try_for_each(|_| column.add(partition.columns[key].get(0).clone()))?;
            }
            len = crate::run::row_count([len, rows].into_iter())?;
            if !is_whole {
                session.note(NoteKind::Cut, format_args!("Only the first {len} rows were read"));
                break;
            }
        }
        let mut table = Table { len, columns: vec![Column::Absent; self.schema.len()] };
        self.needed.iter().zip(columns).for_each(|(&index, values)| table.columns[index] = values.into());
        Ok(table)
    }

    /// One row with the keys that these folders spell.
    fn partition(&self, folders: &[String], needed: &[usize], path: &str) -> Outcome<Table> {
        let mut columns = vec![Column::Absent; self.schema.len() - folders.len()];
        for (text, key) in folders.iter().zip(&self.schema[columns.len()..]) {
            let value = match self.source.strict && needed.contains(&columns.len()) {
                _ if text == NULL_PARTITION => Some(Value::Null),
                true => Spelling::of(&key.data_type, true, self.session)?.read(text)?,
                false => Some(fit::parse(text, &key.data_type)?),
            };
            columns
                .push(Column::Constant(value.ok_or_else(|| fails(format_args!("{}, in {path}", misfit(key, text))))?));
        }
        Ok(Table { len: 1, columns })
    }
}

fn misfit(column: &drover_compiler::Column, text: &str) -> String {
    format!("Column {} holds \"{}\", which does not fit {}", column.name, excerpt(text), column.data_type)
}

impl Reading<'_> {
    /// Whether it has reached the file's end.
    fn read(&mut self, file: &File, lines_left: &mut usize) -> Outcome<bool> {
        let format = &self.source.storage.format;
        match format.kind {
            FileKind::Orc | FileKind::Parquet => Err(lacks("ORC or Parquet files. Give the node a sample")),
            FileKind::Custom(_) | FileKind::Lines => Err(lacks("a custom format. Give the node a sample")),
            _ if let Some(parsing) = &self.source.parsing => {
                let mut reader = parsed::Reader::new(self, parsing)?;
                let is_whole = lines::each(file, format, lines_left, |line, number| reader.take(self, line, number))?;
                reader.flush(self).map(|()| is_whole)
            }
            _ => {
                let mut reader = delimited::Reader::new(self)?;
                lines::each(file, format, lines_left, |line, number| reader.take(self, line, number))
            }
        }
    }
}

//! The columns of the tables that the files beside a script define.

use drover_compiler::plan::Schema;
use foldhash::HashMap;

use super::script;
use super::syntax::{Name, Statement, TableName, parse_statement};
use crate::source::Source;

/// By their names without the database.
#[derive(Default)]
pub struct Tables(HashMap<Name, Vec<(TableName, Schema)>>);

impl Tables {
    pub fn of_files(files: &[Source]) -> Self {
        let mut tables = Self::default();
        for file in files {
            let (mut chunks, mut database) = (script::split(&file.text), None);
            script::parameters(&mut chunks);
            let is_wanted = |text: &str| text.get(..3).is_some_and(|it| ["CRE", "USE"].contains(&&*it.to_uppercase()));
            for chunk in chunks.iter().filter(|chunk| is_wanted(&chunk.text)) {
                match parse_statement(&chunk.text) {
                    Ok(Statement::Use(name)) => database = Some(name),
                    Ok(Statement::Define(it)) => {
                        let table = TableName { database: it.table.database.or(database.clone()), ..it.table };
                        tables.0.entry(table.name.clone()).or_default().push((table, it.columns));
                    }
                    _ => {}
                }
            }
        }
        tables
    }

    /// Definitions that disagree say nothing.
    pub fn columns(&self, table: &TableName) -> Option<&Schema> {
        let mut found = self.0.get(&table.name)?.iter().filter(|(own, _)| own.may_be(table)).map(|(_, it)| it);
        let first = found.next()?;
        found.all(|other| other[..] == first[..]).then_some(first)
    }
}

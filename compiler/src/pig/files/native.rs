//! Pig's own binary form, in which rows wait for a later round or a later part of the job.

use ecow::{EcoString, eco_format};

use crate::Type;
use crate::pig::builder::{Builder, Relation};
use crate::pig::latin;
use crate::plan::{OperatorId, Storage};
use crate::text::joined;

pub const BINARY: &str = "org.apache.pig.impl.io.InterStorage()";

/// What follows the `=` of a statement that loads these fields.
fn load<'a>(path: &str, fields: impl Iterator<Item = (EcoString, &'a Type)>) -> String {
    let fields = joined(fields.map(|(name, data_type)| eco_format!("{name}:{}", latin::declaration(data_type))), ", ");
    format!(
        "LOAD {} USING {BINARY} AS ({})",
        latin::quoted(path),
        if fields.is_empty() { "row__0:int" } else { &fields }
    )
}

impl Builder<'_> {
    /// Keeps an operator's rows for a later round, where they could come out differently, and gives what loads them.
    pub fn carry(&mut self, id: OperatorId) -> String {
        let (operator, rows) = (&self.plan.operators[id], self.relations[id].clone());
        self.node = operator.node;
        let kept = self.select(id, &rows, "kept", |row, column| row.column(column));
        let path = self.scratch.fresh("kept");
        self.push(format!("STORE {} INTO {} USING {BINARY}", kept.alias, latin::quoted(&path)));
        let fields = self.usage.columns(id).map(|it| (kept.columns[it].clone(), &operator.schema[it].data_type));
        let statement = format!("{} = {}", kept.alias, load(&path, fields));
        self.relations[id] = kept;
        statement
    }

    pub(super) fn load_native(&mut self, id: OperatorId, storage: &Storage, glob: &str) -> Relation {
        let schema = &storage.schema;
        let fields = schema.iter().enumerate().map(|(index, it)| (latin::field(schema, index), &it.data_type));
        let alias = self.define("", &[&load(glob, fields)]);
        Relation { fields: Default::default(), ..self.relation(id, alias) }
    }
}

//! Loaders and storers of the user's.

use ecow::{EcoString, eco_format};

use crate::Column;
use crate::pig::builder::{Builder, Relation};
use crate::pig::latin;
use crate::pig::term::Term;
use crate::plan::{Custom, OperatorId, PigFields, Storage};
use crate::text::joined;
use crate::types::{Family, Type};

impl Builder<'_> {
    /// What follows USING.
    pub(super) fn function_of(&mut self, custom: &Custom, has_partitions: bool) -> String {
        if has_partitions {
            self.refuse("partitions in a custom format", "the function knows nothing of their folders");
        }
        let (class, arguments) = custom.pig_function.clone().unwrap_or_default();
        self.constructor(self.node, &class, &arguments)
    }

    pub(super) fn load_custom(&mut self, id: OperatorId, storage: &Storage, glob: &str, custom: &Custom) -> Relation {
        let (using, schema) = (self.function_of(custom, !storage.partitions.is_empty()), &storage.schema);
        // A loader keeps neither a decimal's scale nor the form of a date, so those come as text.
        let loaded_as = |column: usize| match &schema[column].data_type {
            _ if custom.pig_fields != PigFields::Position => &Type::Unknown,
            own if own.is(Family::DECIMAL | Family::MOMENT | Family::TEXT) => &Type::String,
            own => own,
        };
        let field =
            |column: usize| eco_format!("{}:{}", latin::field(schema, column), latin::declaration(loaded_as(column)));
        let fields = match custom.pig_fields {
            PigFields::Position => format!(" AS ({})", joined((0..storage.width()).map(field), ", ")),
            _ => String::new(),
        };
        let loaded = self.define("loaded", &["LOAD ", &latin::quoted(glob), " USING ", &using, &fields]);
        self.row_of(loaded, Default::default()).into_relation(id, "", |row, column| {
            let Column { name, data_type } = &schema[column];
            let value = match custom.pig_fields {
                PigFields::Position => Term::name(latin::field(schema, column)),
                PigFields::Name if latin::is_field(name) => Term::name(name.clone()),
                PigFields::Name => row.refuse(format_args!("a field named `{name}`"), "it cannot spell that name"),
                PigFields::Row => Term::literal("TOTUPLE(*)"),
            };
            match latin::can_carry(data_type) {
                true => row.convert(value, loaded_as(column), data_type),
                false => row.refuse_type(data_type),
            }
        })
    }
}

/// A column as a storer gets it. Some write the names, so a qualified one stays as it is.
pub(super) fn stored_field(custom: &Custom, column: &Column, value: Term, name: EcoString) -> (Term, EcoString) {
    match custom.pig_fields {
        PigFields::Row if column.data_type == Type::Unknown => (Term::call("FLATTEN", &[value]), EcoString::new()),
        _ if column.name.contains("::") && latin::is_field(&column.name) => (value, column.name.clone()),
        _ => (value, name),
    }
}

//! LATERAL VIEW, and a function that gives rows in place of a SELECT's columns.

use std::rc::Rc;

use drover_compiler::syntax::Ast;
use drover_compiler::{Column, Type, Value};
use ecow::eco_format;

use super::Lowering;
use super::from::Input;
use crate::builder::{text, texts};
use crate::hive::graph::{Flow, Rows, SourceId, Stream};
use crate::hive::syntax::{Name, Outcome, View, refuse};
use crate::hive::term::Term;
use crate::limits;
use crate::report::Finding;

impl Lowering<'_, '_> {
    pub(super) fn view(&mut self, input: &mut Input, view: &View) -> Outcome<()> {
        let source = self.explode(input, &view.call, &view.names, view.outer, Some(view.alias.clone()))?;
        self.graph.steps[input.stream.head].is_named = true;
        input.sources.push(source);
        Ok(())
    }

    /// Gives the source of the new columns.
    pub(super) fn explode(
        &mut self,
        input: &mut Input,
        call: &Ast,
        names: &[Name],
        outer: bool,
        alias: Option<Name>,
    ) -> Outcome<SourceId> {
        let function = self.called(call).unwrap_or_default();
        let names = match function.as_str() {
            _ if input.stream.joins >= limits::JOINS => {
                return refuse(call.span, Finding::too_many_joins(limits::JOINS));
            }
            "" => return refuse(call.span, Finding::expected("explode(...)", self.source(call.span))),
            _ if !names.is_empty() => names.to_vec(),
            "explode" => vec!["col".into()],
            "posexplode" => vec!["pos".into(), "val".into()],
            "json_tuple" | "parse_url_tuple" => (1..call.operands.len()).map(|it| eco_format!("c{}", it - 1)).collect(),
            _ => return refuse(call.span, Finding::unnamed_columns(function)),
        };
        let mut term = self.term(call, &input.scope(None))?;
        let is_taken = |name: &Name| {
            term.holes.iter().any(|(_, column)| column.name == *name)
                || input.sources.iter().any(|&it| self.graph.sources[it].rows.schema.find(name).is_some())
        };
        let wish = alias.clone().unwrap_or("exploded".into());
        let free = |name: &Name| if is_taken(name) { eco_format!("{}_{name}", wish) } else { name.clone() };
        let stored: Rc<[Name]> = names.iter().map(free).collect();
        let mut positions = 0;
        if let ("explode" | "posexplode", [only]) = (function.as_str(), &call.operands[..]) {
            let items = self.term(only, &input.scope(None))?;
            if self.has_plain_items(only, &items) {
                (term, positions) = (items, usize::from(function == "posexplode"));
            }
        }
        let fields = vec![
            ("expr", text(self.spell(&term, &input.stream, call.span)?)),
            ("position", stored.first().filter(|_| positions > 0).map_or(Value::Null, text)),
            ("names", texts(&stored[positions..])),
            ("outer", outer.into()),
        ];
        let step = self.graph.add("explode", wish, &[input.stream.head], fields);
        let schema = names.into_iter().map(|name| Column { name, data_type: Type::Unknown }).collect();
        let (source, own) = self.graph.source(Rows { step, schema, stored: Some(stored), ..Rows::default() }, alias);
        let flow = Rc::new(Flow::Explode(source, input.stream.flow.clone()));
        input.stream = Stream { flow, joins: input.stream.joins + 1, ..own };
        Ok(source)
    }

    /// Whether it is known to be a map, or an array of other items than structs, which an Explode would take apart.
    fn has_plain_items(&self, ast: &Ast, term: &Term) -> bool {
        let is_plain = |data_type: &Type| match data_type {
            Type::Array(item) => !matches!(**item, Type::Struct(_)),
            other => matches!(other, Type::Map(_)),
        };
        self.called(ast).is_some_and(|name| name == "split" || name == "str_to_map") || is_plain(&self.type_of(term))
    }

    /// That of a column whose table declares it.
    pub(super) fn type_of(&self, term: &Term) -> Type {
        let declared = term.as_column().and_then(|column| {
            let rows = &self.graph.sources[column.source].rows;
            let index = rows.schema.find(&column.name).filter(|&index| *rows.stored(index) == column.name)?;
            Some(rows.schema[index].data_type.clone())
        });
        declared.unwrap_or(Type::Unknown)
    }
}

//! The statements of each operator of the plan.

mod group;
mod join;
mod order;
mod window;

use ecow::EcoString;

use super::builder::{Builder, Relation};
use super::latin;
use super::row::Row;
use super::term::Term;
use crate::plan::{Expr, Op, OperatorId};
use crate::text::joined;
use crate::types::{Family, Type};

impl<'a> Builder<'a> {
    /// The relation of an operator that is not an output. Those of its inputs are known.
    pub fn compute(&mut self, id: OperatorId) -> Relation {
        match &self.plan.operators[id].op {
            Op::Scan(source) => self.read(id, source),
            Op::Filter(condition) => self.filter(id, &self.input(id, 0), condition),
            Op::Project(exprs) => self.project(id, exprs),
            Op::Window(exprs) => self.window(id, exprs),
            Op::Aggregate { keys, aggregates, .. } => self.aggregate(id, keys, aggregates),
            Op::Distinct => self.distinct(id),
            Op::Join { kind, on, strategy, .. } => self.join(id, *kind, on.as_ref(), *strategy),
            Op::Group(grouping) => self.group(id, grouping),
            Op::Explode { expr, outer, position } => self.explode(id, expr, *outer, *position),
            Op::OneRow => Relation { alias: self.one_row(), ..Relation::default() },
            Op::Union => self.union(id),
            Op::Check { has_warnings } => self.check(id, *has_warnings),
            Op::Script(_) | Op::MapReduce(_) => Relation::default(),
            Op::Arrange(arrangement) | Op::Output { arrangement, .. } => self.arrange(id, arrangement),
        }
    }

    /// Only a node's last statement bears its bare name.
    fn purpose(&self, id: OperatorId, purpose: &'static str) -> &'static str {
        let is_last = self
            .plan
            .operators
            .get(id + 1)
            .is_none_or(|next| next.node != self.node || matches!(next.op, Op::Output { .. }));
        if is_last { "" } else { purpose }
    }

    /// The operator's relation, with `value` of each column that is in use.
    pub fn select(
        &mut self,
        id: OperatorId,
        input: &Relation,
        purpose: &str,
        value: impl FnMut(&mut Row, usize) -> Term,
    ) -> Relation {
        self.row(input).into_relation(id, purpose, value)
    }

    /// The input with no other fields than the operator's columns that are in use, under their names.
    fn narrowed(&mut self, id: OperatorId, input: &Relation) -> Relation {
        let wanted = self.relation(id, input.alias.clone());
        let is_in_place = self.usage.columns(id).all(|column| wanted.columns[column] == input.columns[column]);
        if is_in_place && !wanted.fields.is_empty() && wanted.fields == input.fields {
            wanted
        } else {
            self.select(id, input, "kept", |row, column| row.column(column))
        }
    }

    fn filter(&mut self, id: OperatorId, input: &Relation, condition: &Expr) -> Relation {
        let purpose = self.purpose(id, "chosen");
        let mut row = self.row(input);
        let condition = row.condition(condition);
        row.filter(purpose, &condition);
        row.into_same_columns(input)
    }

    fn project(&mut self, id: OperatorId, exprs: &[Expr]) -> Relation {
        let input = self.input(id, 0);
        let schema = &self.plan.operators[id].schema;
        let is_there = |column: usize| {
            exprs[column].as_column().is_some_and(|own| input.columns[own] == latin::field(schema, column))
        };
        if self.usage.columns(id).all(is_there) {
            return Relation { fields: input.fields, ..self.relation(id, input.alias) };
        }
        self.select(id, &input, self.purpose(id, "columns"), |row, column| row.value(&exprs[column]))
    }

    /// Pig computes only what it stores.
    fn check(&mut self, id: OperatorId, has_warnings: bool) -> Relation {
        let input = self.input(id, 0);
        let mut row = self.row(&input);
        let words = Term::concat(&[row.message_start(""), row.column(0)]);
        let texts = row.select("found", [(words, "words".into())]);
        self.store_aside(&texts, has_warnings);
        Relation::default()
    }

    fn distinct(&mut self, id: OperatorId) -> Relation {
        let (input, schema) = (self.input(id, 0), &self.plan.operators[id].schema);
        let keys = match schema.iter().any(|column| column.data_type.is(Family::FLOATING | Family::COMPLEX)) {
            true => {
                self.select(id, &input, "keys", |row, column| row.key(&Expr::column(column, &schema[column].data_type)))
            }
            false => self.narrowed(id, &input),
        };
        Relation { alias: self.define("", &["DISTINCT ", &keys.alias]), ..keys }
    }

    fn union(&mut self, id: OperatorId) -> Relation {
        let mut aliases: Vec<EcoString> = Vec::new();
        for side in 0..self.plan.operators[id].inputs.len() {
            let branch = self.narrowed(id, &self.input(id, side));
            let alias = self.apart_from(&aliases, branch.alias);
            aliases.push(alias);
        }
        let alias = self.define(self.purpose(id, "part"), &["UNION ", &joined(aliases, ", ")]);
        self.relation(id, alias)
    }

    /// A relation cannot stand twice in one statement, so the second is a copy.
    fn apart_from(&mut self, others: &[EcoString], alias: EcoString) -> EcoString {
        if others.contains(&alias) { self.define("copy", &["FOREACH ", &alias, " GENERATE *"]) } else { alias }
    }

    /// FLATTEN keeps the row of a null bag, and drops that of an empty one.
    fn explode(&mut self, id: OperatorId, expr: &Expr, outer: bool, position: bool) -> Relation {
        let (input, schema) = (self.input(id, 0), &self.plan.operators[id].schema);
        let (width, mut relation) = (input.columns.len(), self.relation(id, EcoString::new()));
        let mut types = latin::item_types(&expr.data_type);
        let mut names: Vec<EcoString> =
            (width + usize::from(position)..schema.len()).map(|column| latin::field(schema, column)).collect();
        let mut row = self.row(&input);
        let bag = row.value(expr);
        let is_unknown = expr.data_type == Type::Unknown;
        if is_unknown && (outer || position) {
            row.refuse("`outer` or `position` for a value of unknown type", "it may be no bag");
        }
        let mut bag = if is_unknown { bag } else { row.or(bag, Term::literal("{}")) };
        if position {
            bag = row.with_positions(bag);
            types.push(&Type::Int);
            names.push("position__0".into());
        }
        if outer {
            let nulls = Term::call("TOTUPLE", &types.into_iter().map(Term::null).collect::<Vec<_>>());
            bag = row.form("(NOT IsEmpty(#0) ? #0 : TOBAG(#1))", [bag, nulls]);
        }
        let kept = row.builder.usage.columns(id).take_while(|&column| column < width);
        let mut items: Vec<String> =
            kept.map(|column| format!("{} AS {}", input.columns[column], relation.columns[column])).collect();
        row.settle();
        if is_unknown && schema.last().is_some_and(|item| item.data_type.is(Family::STRUCT)) {
            // Pig may know no name in the row, so all go by position.
            let last = Term::literal(format!("TOTUPLE(${} ..)", items.len()));
            let values = (0..items.len()).map(|position| Term::name(format!("${position}"))).chain([last]);
            let kept = row.builder.usage.columns(id).take_while(|&column| column < width);
            let fields = Vec::from_iter(values.zip(kept.map(|column| relation.columns[column].clone()).chain(names)));
            items.push(format!("FLATTEN({})", bag.text));
            row.generate("flat", &[""; 0], &items);
            return Relation { alias: row.select("", fields), fields: Default::default(), ..relation };
        }
        items.push(format!("FLATTEN({}) AS ({})", bag.text, joined(names, ", ")));
        relation.alias = row.generate(if position { "numbered" } else { "" }, &[""; 0], &items);
        relation.fields = Default::default();
        if !position {
            return relation;
        }
        self.select(id, &relation, "", |row, column| {
            if column == width { Term::fill("position__0 - 1", &[]) } else { row.column(column) }
        })
    }
}

impl Row<'_, '_> {
    /// Ends with the operator's relation, which has `value` of each column that is in use.
    pub fn into_relation(
        mut self,
        id: OperatorId,
        purpose: &str,
        mut value: impl FnMut(&mut Row, usize) -> Term,
    ) -> Relation {
        let mut relation = self.builder.relation(id, EcoString::new());
        let fields: Vec<_> = self
            .builder
            .usage
            .columns(id)
            .map(|column| (value(&mut self, column), relation.columns[column].clone()))
            .collect();
        relation.alias = self.select(purpose, fields);
        relation
    }

    /// Ends with the rows so far, which still have the columns of the relation that they began as.
    pub fn into_same_columns(mut self, start: &Relation) -> Relation {
        let alias = self.settle();
        Relation {
            alias,
            columns: start.columns.clone(),
            fields: if self.has_grown { Default::default() } else { start.fields.clone() },
        }
    }
}

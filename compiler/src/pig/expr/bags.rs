//! Arrays as bags, structs as tuples, and queries over a bag as the block of a FOREACH.

use std::collections::BTreeSet;

use ecow::{EcoString, eco_format};

use super::aggregates::Aggregate;
use crate::pig::latin;
use crate::pig::preamble::Need;
use crate::pig::row::Row;
use crate::pig::term::{Rank, Term};
use crate::plan::{BagQuery, Expr, Kind};
use crate::syntax::{Comparison, same_name};
use crate::text::joined;
use crate::types::{Family, Type};

/// Names for fields that are only reached by position.
pub fn numbered(terms: impl IntoIterator<Item = Term>) -> impl Iterator<Item = (Term, EcoString)> {
    terms.into_iter().zip(0..).map(|(term, index)| (term, eco_format!("f{index}")))
}

/// The values of a struct's fields, if it is written out.
fn written_fields(expr: &Expr) -> Option<Vec<&Expr>> {
    let stride = if expr.is_call_of(&["struct"]) { 1 } else { 2 };
    expr.is_call_of(&["struct", "named_struct"])
        .then(|| expr.operands.iter().skip(stride - 1).step_by(stride).collect())
}

impl Row<'_, '_> {
    /// Pig would name a tuple's fields after the columns in them, and refuse two of one name.
    fn nameless(&mut self, expr: &Expr, to: &Type) -> Term {
        let value = self.value_as(expr, to);
        if value.may_be_null { self.field("part", value, "") } else { value }
    }

    pub(super) fn tuple(&mut self, call: &Expr) -> Term {
        let fields = written_fields(call).unwrap_or_default();
        let fields: Vec<Term> = fields.into_iter().map(|field| self.nameless(field, &field.data_type)).collect();
        Term::call("TOTUPLE", &fields).never_null()
    }

    pub(super) fn array(&mut self, call: &Expr) -> Term {
        let item = call.data_type.parts()[0];
        if call.operands.is_empty()
            || item.is(Family::STRUCT) && call.operands.iter().any(|it| written_fields(it).is_none())
        {
            return self.refuse("this array", "a bag needs a first item, and cannot hold a null struct");
        }
        let tuple = |operand| {
            let value = self.value_as(operand, item);
            if item.is(Family::STRUCT) { value } else { Term::call("TOTUPLE", &[value]) }
        };
        Term::call("TOBAG", &call.operands.iter().map(tuple).collect::<Vec<_>>())
            .cast(&latin::type_name(&call.data_type))
            .never_null()
    }

    pub(super) fn struct_field(&mut self, owner: &Expr, name: &str) -> Term {
        if owner.data_type == Type::Unknown {
            let value = self.value(owner);
            return Term::fill("#0.#1", &[self.named("record", value), Term::name(name)]);
        }
        let fields =
            if let Type::Struct(fields) = &owner.data_type { &fields[..] } else { owner.data_type.item_fields() };
        let index = fields.iter().position(|(field, _)| same_name(field, name)).unwrap_or(0);
        if let Some(values) = written_fields(owner) {
            return self.value(values[index]);
        }
        if owner.data_type.is(Family::ARRAY) && fields[index].1.is(Family::STRUCT) {
            return self.refuse("the structs inside a bag's items", "a bag cannot hold a null struct");
        }
        let value = self.value(owner);
        let owner = self.named("record", value);
        Term::fill("#0.$#1", &[owner, Term::number(index)])
    }

    pub(super) fn index(&mut self, array: &Expr, index: &Expr, to: &Type) -> Term {
        if let (Type::Map(_) | Type::Unknown, Kind::Text(key) | Kind::Unbound(key)) = (&array.data_type, &index.kind) {
            let value = self.value(array);
            let map = self.named("map", value);
            return Term { text: eco_format!("{}#{}", map.text, latin::quoted(key)), rank: Rank::Product, ..map };
        }
        let position =
            index.as_integer().and_then(|it| usize::try_from(it).ok()).filter(|_| array.data_type.is(Family::ARRAY));
        let Some(position) =
            position.filter(|_| latin::item_types(&array.data_type).iter().all(|it| it.is(Family::SCALAR)))
        else {
            return self
                .refuse("this `[]`", "it reaches only a plain item of an array, at a position that is written out");
        };
        let all = if array.is_call_of(&["split"]) {
            let [text, pattern] = [0, 1].map(|operand| self.text(&array.operands[operand]));
            self.named("parts", Term::fill("STRSPLIT(#0, #1, -1)", &[text, pattern]))
        } else {
            let bag = self.value(array);
            self.field("parts", Term::call("BagToTuple", &[bag]), ":tuple()")
        };
        let types = latin::item_types(&array.data_type);
        let first = position.saturating_mul(types.len()).min(i32::MAX as usize - types.len());
        let part = |(index, data_type): (usize, &&Type)| {
            Term::fill("#0.$#1", &[all.clone(), Term::number(first + index)]).cast(&latin::type_name(data_type))
        };
        let mut parts: Vec<Term> = types.iter().enumerate().map(part).collect();
        if !to.is(Family::STRUCT) {
            return parts.remove(0);
        }
        let parts: Vec<Term> = parts.into_iter().map(|part| self.field("part", part, "")).collect();
        Term::fill(
            "(#0 IS NOT NULL AND SIZE(#0) > #1L ? #2 : #3)",
            &[all, Term::number(first), Term::call("TOTUPLE", &parts), Term::null(to)],
        )
    }

    pub(super) fn size(&mut self, call: &Expr) -> Term {
        let bag = self.value(&call.operands[0]);
        self.form("(#0 IS NULL ? -1 : (int)SIZE(#0))", [bag]).never_null()
    }

    /// False, not null, for a null array or item.
    pub(super) fn array_contains(&mut self, call: &Expr) -> Term {
        let [bag, sought] = [0, 1].map(|index| self.value(&call.operands[index]));
        let item = call.operands[0].data_type.parts().first().map_or(Type::Void, |&item| item.clone());
        let query = |items: &mut Row| {
            let condition =
                items.compare(Comparison::Equal, &Expr::leaf(Kind::Item(0), item.clone()), &Expr::column(0, &item));
            vec![Term::fill("NOT IsEmpty(#0)", &[Term::name(items.filter("", &condition))])]
        };
        self.over(bag, 1, vec![(0, sought)], query).remove(0)
    }

    /// The bag with each item's position from 1 as its last field.
    pub fn with_positions(&mut self, bag: Term) -> Term {
        let bag = self.named("bag", bag);
        self.need(Need::Stitch).need(Need::OverInt).form("Stitch(#0, OverInt(#0, 'row_number'))", [bag])
    }

    pub(super) fn bag_query(&mut self, query: &BagQuery, expr: &Expr) -> Term {
        let [bag, condition, outputs @ ..] = &expr.operands[..] else { return Term::null(&expr.data_type) };
        let mut read = BTreeSet::new();
        expr.operands[1..].iter().for_each(|operand| operand.for_each_column(&mut |column| _ = read.insert(column)));
        let outer = read.into_iter().map(|column| (column, self.column(column))).collect();
        let (width, bag, outputs) =
            (latin::item_types(&bag.data_type).len(), self.value(bag), &outputs[..query.outputs]);
        let mut aggregate = None;
        let results = self.over(bag, width, outer, |items| {
            if condition.kind != Kind::Literal("true".into()) {
                let condition = items.condition(condition);
                items.filter("", &condition);
            }
            if !query.is_aggregate {
                return vec![Term::name(items.arranged_outputs(query, outputs, &expr.operands))];
            }
            let own = aggregate.insert(Aggregate::of(items, &outputs[0]));
            let inputs = items.select("", numbered(own.inputs.clone()));
            let mut block = Vec::new();
            let totals = own.totals(
                items.builder,
                &inputs,
                &numbered(own.inputs.clone()).map(|(_, name)| name).collect::<Vec<_>>(),
                &mut block,
            );
            items.extend_block(block);
            totals
        });
        match aggregate {
            Some(aggregate) => aggregate.finish(self, &results),
            None => results[0].clone().never_null(),
        }
    }

    fn arranged_outputs(&mut self, query: &BagQuery, outputs: &[Expr], operands: &[Expr]) -> EcoString {
        let mut fields: Vec<Term> =
            outputs.iter().map(|it| if query.distinct { self.key(it) } else { self.value(it) }).collect();
        let mut order = Vec::new();
        for key in &query.sort {
            for term in self.sort_keys(&operands[key.column], key) {
                order.push(eco_format!("f{}{}", fields.len(), if key.descending { " DESC" } else { "" }));
                fields.push(term);
            }
        }
        let mut items = self.select("", numbered(fields));
        if query.distinct {
            items = self.apply("", "DISTINCT", &[]);
        }
        if !order.is_empty() {
            self.apply("", "ORDER", &[" BY ", &joined(&order, ", ")]);
        }
        if let Some(count) = query.limit {
            items = self.apply("", "LIMIT", &[&eco_format!(" {count}")]);
        }
        if !order.is_empty() {
            items = self.select(
                "",
                (0..outputs.len()).map(|index| eco_format!("f{index}")).map(|name| (Term::name(name.clone()), name)),
            );
        }
        items
    }
}

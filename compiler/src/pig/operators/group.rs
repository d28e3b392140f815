//! Aggregates of groups, and groups as bags.

use ecow::{EcoString, eco_format};

use crate::pig::builder::{Builder, Relation};
use crate::pig::expr::aggregates::Aggregate;
use crate::pig::latin;
use crate::pig::term::{Rank, Term};
use crate::plan::{Expr, Grouping, Op, OperatorId};
use crate::text::joined;
use crate::types::Type;

/// What follows BY.
pub fn key_list(keys: &[Term]) -> EcoString {
    match keys {
        [only] => only.text.clone(),
        _ => Term::list("(", keys, ", ", ")", Rank::Sum).text,
    }
}

pub fn by(keys: &[Term]) -> EcoString {
    if keys.is_empty() { " ALL".into() } else { eco_format!(" BY {}", key_list(keys)) }
}

/// One of a group's `count` keys.
fn key_of_group(index: usize, count: usize) -> Term {
    Term::name(if count == 1 { "group".into() } else { eco_format!("group.${index}") })
}

impl Builder<'_> {
    /// The columns have no names of their own, so they take those that the projection after it gives them.
    fn aggregate_names(&mut self, id: OperatorId) -> Vec<EcoString> {
        let mut names = vec![EcoString::new(); self.plan.operators[id].schema.len()];
        let mut later = self.plan.operators[id + 1..].iter().take_while(|it| it.node == self.node);
        if let Some(operator) =
            later.find(|it| !matches!(it.op, Op::Filter(_))).filter(|it| matches!(it.op, Op::Project(_)))
        {
            let passed_on = |column: usize| Some((operator.op.computed(column)?.as_column()?, column));
            for (own, column) in (0..operator.schema.len()).filter_map(passed_on) {
                names[own] = latin::field(&operator.schema, column);
            }
        }
        for column in self.usage.columns(id) {
            if names[column].is_empty() {
                names[column] = self.own_name("total");
            }
        }
        names
    }

    pub(super) fn aggregate(&mut self, id: OperatorId, keys: &[Expr], calls: &[Expr]) -> Relation {
        let (input, names, usage) = (self.input(id, 0), self.aggregate_names(id), self.usage);
        let mut row = self.row(&input);
        let key_terms: Vec<Term> = keys.iter().map(|key| row.key(key)).collect();
        let live = || usage.columns(id).filter(|&column| column >= keys.len());
        let mut aggregates: Vec<(Aggregate, Vec<EcoString>)> = Vec::new();
        for column in live() {
            let aggregate = Aggregate::of(&mut row, &calls[column - keys.len()]);
            let fields = aggregate.inputs.iter().map(|term| row.named("input", term.clone()).text).collect();
            aggregates.push((aggregate, fields));
        }
        let rows = row.settle();
        let groups = row.apply("groups", "GROUP", &[&by(&key_terms)]);

        let live_keys = usage.columns(id).take_while(|&column| column < keys.len());
        let mut items: Vec<EcoString> =
            live_keys.map(|key| eco_format!("{} AS {}", key_of_group(key, keys.len()).text, names[key])).collect();
        let (mut block, mut results) = (Vec::new(), Vec::new());
        for ((aggregate, fields), column) in aggregates.iter().zip(live()) {
            let totals = aggregate.totals(self, &rows, fields, &mut block);
            let mut named = |(index, total): (usize, Term)| {
                let name = if index == 0 { names[column].clone() } else { self.own_name("total") };
                items.push(eco_format!("{} AS {name}", total.text));
                Term { may_be_null: total.may_be_null || keys.is_empty(), ..Term::name(name) }
            };
            results.push(totals.into_iter().enumerate().map(&mut named).collect::<Vec<Term>>());
        }
        if items.is_empty() {
            items.push("group AS row__0".into());
        }
        let mut alias = self.row_of(groups, Default::default()).generate("totals", &block, &items);
        if keys.is_empty() {
            // A field that is passed on without AS would keep this qualifier.
            results.iter_mut().flatten().for_each(|total| total.text = eco_format!("{alias}::{}", total.text));
            let one = self.one_row();
            alias = self.define("one", &["JOIN ", &one, " BY 1 LEFT, ", &alias, " BY 1 USING 'replicated'"]);
            self.explain("GROUP ALL gives no row for no rows, and Hive gives one.");
        }

        let mut row = self.row_of(alias, Default::default());
        let mut values =
            aggregates.iter().zip(&results).map(|((aggregate, _), totals)| aggregate.finish(&mut row, totals));
        let value = |column: usize| {
            (
                if column < keys.len() { None } else { values.next() }
                    .unwrap_or_else(|| Term::name(names[column].clone())),
                names[column].clone(),
            )
        };
        let fields: Vec<(Term, EcoString)> = usage.columns(id).map(value).collect();
        let is_finished = !keys.is_empty() && fields.iter().all(|(value, name)| value.text == *name);
        let alias = if is_finished { row.settle() } else { row.select("", fields) };
        let fields = usage.columns(id).map(|column| names[column].clone()).collect();
        Relation { alias, columns: names.into(), fields }
    }

    pub(super) fn group(&mut self, id: OperatorId, grouping: &Grouping) -> Relation {
        let (schema, count) = (&self.plan.operators[id].schema, grouping.keys[0].len());
        // COGROUP keeps the null keys of different inputs apart. A partitioner must see the keys as they are.
        // A key of unknown type has no value that could stand for null.
        let must_meet = grouping.keys.len() > 1 && schema[..count].iter().all(|key| key.data_type != Type::Unknown);
        let is_flagged = must_meet && grouping.partitioner.is_none();
        let is_united = must_meet && count > 0 && !is_flagged;
        let widths: Vec<usize> = (count..schema.len())
            .map(|bag| if self.usage.needs(id, bag) { schema[bag].data_type.item_fields().len() } else { 0 })
            .collect();
        let mut inputs = Vec::new();
        for (side, keys) in grouping.keys.iter().enumerate() {
            let input = self.input(id, side);
            let mut row = self.row(&input);
            let mut fields: Vec<(Term, EcoString)> = Vec::new();
            for (other, &width) in widths.iter().enumerate().filter(|(other, _)| is_united || *other == side) {
                let own = &row.builder.plan.operators[row.builder.plan.operators[id].inputs[other]].schema;
                for column in 0..width {
                    let value = if other == side { row.column(column) } else { Term::null(&own[column].data_type) };
                    fields.push((
                        value,
                        if is_united { eco_format!("f{}", fields.len()) } else { latin::field(own, column) },
                    ));
                }
            }
            let mut terms = Vec::new();
            for key in keys {
                let term = row.key(key);
                terms.extend(if is_flagged { row.null_safe(term, &key.data_type).to_vec() } else { vec![term] });
            }
            let names: Vec<Term> = (0..terms.len()).map(|index| Term::name(eco_format!("key__{index}x"))).collect();
            fields.extend(terms.into_iter().zip(names.iter().map(|name| name.text.clone())));
            fields.extend(is_united.then(|| (Term::number(side), "side__0".into())));
            inputs.push((row.select("keyed", fields), by(&names)));
        }
        if is_united {
            let all = self.define("all", &["UNION ", &joined(inputs.iter().map(|(alias, _)| alias), ", ")]);
            inputs = vec![(all, inputs[0].1.clone())];
        }
        if count == 0 {
            inputs.push((self.one_row(), by(&[])));
        }
        let mut clauses = joined(inputs.iter().map(|(alias, by)| eco_format!("{alias}{by}")), ", ");
        if let Some(class) = &grouping.partitioner {
            clauses += &format!(" PARTITION BY {}", self.class_name(self.node, class));
        }
        clauses.extend(grouping.parallel.map(|reducers| format!(" PARALLEL {reducers}")));
        let groups = self.define("groups", &[if inputs.len() > 1 { "COGROUP " } else { "GROUP " }, &clauses]);

        let mut row = self.row_of(groups, Default::default());
        let rows_of = |row: &mut crate::pig::row::Row, side: usize| match is_united {
            true => row
                .over(Term::name(inputs[0].0.clone()), widths.iter().sum::<usize>() + count + 1, Vec::new(), |items| {
                    vec![Term::name(items.filter("", &Term::fill("side__0 == #0", &[Term::number(side)])))]
                })
                .remove(0),
            false => Term::name(inputs[side].0.clone()),
        };
        let bags: Vec<Term> = (0..widths.len()).map(|side| rows_of(&mut row, side)).collect();
        let required = bags.iter().zip(&grouping.inner).filter(|(_, inner)| **inner);
        let required: Vec<Term> =
            required.map(|(bag, _)| Term::fill("NOT IsEmpty(#0)", std::slice::from_ref(bag))).collect();
        if !required.is_empty() {
            row.filter("inner", &Term::all(&required));
        }
        row.into_relation(id, "", |_, column| match column.checked_sub(count) {
            Some(side) => {
                let first: usize = if is_united { widths[..side].iter().sum() } else { 0 };
                let fields = joined((first..first + widths[side]).map(|index| eco_format!("${index}")), ", ");
                Term { text: eco_format!("{}.({fields})", bags[side].text), ..bags[side].clone() }
            }
            None if is_flagged => flagged_key(column, count, &schema[column].data_type),
            None => key_of_group(column, count),
        })
    }
}

fn flagged_key(index: usize, count: usize, data_type: &Type) -> Term {
    let [flag, value] = [2 * index, 2 * index + 1].map(|index| key_of_group(index, 2 * count));
    Term::fill("(#0 == 1 ? #1 : #2)", &[flag, Term::null(data_type), value])
}

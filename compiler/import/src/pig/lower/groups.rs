//! GROUP, COGROUP and CUBE. With a FOREACH that only aggregates, a GROUP is one Group By and makes no bags.

use std::rc::Rc;

use drover_compiler::Value;
use ecow::{EcoString, eco_format};

use super::bags::Query;
use super::expr::Scope;
use super::term::{Field, Names, Rank, Term, Ty, UNWRITABLE, leaves};
use super::{Lowered, Lowering, Order, Relation, no_component, written};
use crate::builder::{text, texts};
use crate::pig::script::ast::{Expr, Item, Keyed, Name, Nested};
use crate::report::Finding;

/// What a Group By would be made of.
pub struct Grouping {
    pub input: Relation,
    /// The field `group`, and the bag, over the input's columns.
    fields: [Field; 2],
    /// The Group By's `grouping`.
    totals: Value,
}

/// The field `group`.
fn group_of(mut keys: Vec<Field>) -> Field {
    let (label, term) = match keys.len() {
        0 => ("scope".into(), Term::text("all")),
        1 => (keys[0].label.clone(), keys.remove(0).term),
        _ => ("".into(), Term::tuple(keys)),
    };
    Field { name: "group".into(), label: if label.is_empty() { "key".into() } else { label }, term }
}

fn is_constant(field: &Field) -> bool {
    field.term.rank == Rank::Literal || field.term.as_int().is_some()
}

impl Lowering<'_, '_> {
    fn keys(&mut self, keys: &[Expr], input: &Relation) -> Lowered<Vec<Field>> {
        let keys = if keys.is_empty() { Vec::new() } else { self.fields(keys, &Scope::over(&input.fields))? };
        self.use_whole(&keys);
        Ok(keys)
    }

    pub(super) fn group(&mut self, alias: &Name, inputs: &[Keyed], partitioner: Option<&Name>) -> Lowered<()> {
        let mut sides = Vec::new();
        for keyed in inputs {
            let input = self.relation(&keyed.input)?;
            sides.push((group_of(self.keys(&keyed.keys, &input)?), input));
        }
        let grouping = match &sides[..] {
            [(key, input)]
                if partitioner.is_none() && !leaves(std::slice::from_ref(key)).iter().any(|it| it.term.is_random()) =>
            {
                let bag = Field::new(&inputs[0].input, Query::of_group(input.fields.clone()).bag()?);
                Some(Rc::new(Grouping { input: input.clone(), fields: [key.clone(), bag], totals: Value::Null }))
            }
            _ => None,
        };
        match self.bags(alias, inputs, sides, partitioner) {
            Err(refusal) if grouping.is_none() => return Err(refusal),
            rows => self.bind(alias, rows.map_err(|refusal| refusal.0), grouping),
        }
        Ok(())
    }

    /// A Group or a CoGroup.
    fn bags(
        &mut self,
        alias: &str,
        inputs: &[Keyed],
        sides: Vec<(Field, Relation)>,
        partitioner: Option<&Name>,
    ) -> Lowered<Relation> {
        let (groups, rows): (Vec<Field>, Vec<Relation>) = sides.into_iter().unzip();
        let mut rows = rows.into_iter().map(|rows| self.tidy(rows)).collect::<Lowered<Vec<_>>>()?;
        let mut keys = self.common_keys(&groups)?;
        let width = keys[0].len();
        // Pig keeps the null keys of different inputs apart. For keys of unknown type, so does a CoGroup.
        let is_null = |side: &Vec<Term>| {
            let tests = side.iter().filter(|key| key.is_nullable).map(|key| Term::test("#0 IS NULL", &[key]));
            Some(tests.collect::<Vec<_>>()).filter(|tests| !tests.is_empty()).map(|tests| Term::connect("OR", &tests))
        };
        let tests: Vec<Option<Term>> = keys.iter().map(is_null).collect();
        if tests.iter().flatten().count() > 1 && !keys[0].iter().any(|key| key.ty.is(&Ty::Unknown)) {
            if partitioner.is_some() {
                return no_component("COGROUP … PARTITION BY");
            }
            for ((side, test), number) in keys.iter_mut().zip(&tests).zip(1..) {
                let flag = |test: &Term| Term::fill("if(#0, #1, 0)", &[test, &Term::int(number)], Ty::Int);
                side.push(test.as_ref().map_or(Term::int(0), flag));
            }
        }

        let mut names = Names::default();
        let name = |(key, number): (&Term, usize)| match key.rank {
            Rank::Column => key.column_name().into(),
            _ if keys[0].len() == 1 => "key".into(),
            _ => eco_format!("key_{number}"),
        };
        let columns: Vec<EcoString> = keys[0].iter().zip(1..).map(name).inspect(|name| _ = names.claim(name)).collect();
        let mut index = 0..;
        let group = groups[0].map(&mut |key| {
            let index = index.next().unwrap_or_default();
            let term = if keys.len() > 1 { keys[0][index].loosened() } else { keys[0][index].clone() };
            key.with(term.in_column(&columns[index]))
        });
        let mut fields = vec![group];
        for (keyed, rows) in inputs.iter().zip(&mut rows) {
            let column = names.claim(if inputs.len() == 1 { &keyed.input } else { rows.qualifier() });
            // A CoGroup names each bag after its input, so one whose name is taken needs another.
            let column = if inputs.len() == 1 || column == rows.qualifier() {
                column
            } else {
                *rows = self.add(&eco_format!("{}_rows", keyed.input), "select", &[rows], []);
                names.claim(rows.qualifier())
            };
            fields.push(Field::new(
                &keyed.input,
                Term::column(&column, Ty::bag(rows.fields.clone(), false)).never_null(),
            ));
        }
        self.placed(&fields)?;

        let list = |side: &Vec<Term>| Ok(Value::list(side.iter().map(written).collect::<Lowered<Vec<_>>>()?));
        let mut lists = keys.iter().map(list).collect::<Lowered<Vec<_>>>()?;
        let (kind, node) = if inputs.len() == 1 {
            ("group", [("keys", lists.remove(0)), ("bag", text(fields[1].term.column_name()))])
        } else {
            let inner =
                inputs.iter().any(|it| it.is_inner).then(|| Value::list(inputs.iter().map(|it| it.is_inner.into())));
            ("coGroup", [("keys", Value::list(lists)), ("inner", inner.unwrap_or_default())])
        };
        let node = node.into_iter().chain([("partitioner", partitioner.map_or(Value::Null, text))]);
        Ok(Relation {
            fields: fields.into(),
            extra: columns[width..].to_vec(),
            has_one_row_at_most: inputs.iter().all(|keyed| keyed.keys.is_empty()),
            order: Order::None,
            ..self.add(alias, kind, &Vec::from_iter(&rows), node)
        })
    }

    /// Each input's keys, in the types that hold all inputs'.
    fn common_keys(&mut self, groups: &[Field]) -> Lowered<Vec<Vec<Term>>> {
        let sides: Vec<Vec<&Field>> = groups.iter().map(|group| leaves(std::slice::from_ref(group))).collect();
        if let Some(odd) = sides.iter().find(|side| side.len() != sides[0].len()) {
            return Err(Finding::field_counts(odd.len(), sides[0].len()).into());
        }
        let common = |index: usize| sides.iter().try_fold(Ty::Null, |ty, side| Self::common(&ty, &side[index].term.ty));
        let types = (0..sides[0].len()).map(common).collect::<Lowered<Vec<_>>>()?;
        let mut cast =
            |side: &Vec<&Field>| side.iter().zip(&types).map(|(key, to)| self.cast(key.term.clone(), to)).collect();
        sides.iter().map(&mut cast).collect()
    }

    /// Pig calls a null dimension `unknown`, which leaves null to the totals.
    pub(super) fn cube(&mut self, alias: &Name, input: &str, dimensions: &[(bool, Vec<Expr>)]) -> Lowered<()> {
        let (input, mut keys, mut sets) = (self.relation(input)?, Vec::new(), vec![Vec::new()]);
        let mut rest = input.fields.to_vec();
        for (is_rollup, exprs) in dimensions {
            let mut own = self.keys(exprs, &input)?;
            let own_count = if *is_rollup { own.len() + 1 } else { 1 << own.len().min(16) };
            if sets.len() * own_count > drover_compiler::limits::GROUPING_SETS {
                return Err(Finding::too_intricate().into());
            }
            for key in &mut own {
                rest.retain(|field| field.term.sql != key.term.sql);
                key.term = match key.term.ty {
                    Ty::Text | Ty::Bytes => Term::fill("coalesce(#0, 'unknown')", &[&key.term], key.term.ty.clone()),
                    _ if key.term.ty.width().is_some() => key.term.clone(),
                    _ => return no_component(format_args!("CUBE({})", key.term.ty.hive())),
                }
                .nullable();
            }
            let own_sets: Vec<Vec<EcoString>> = match is_rollup {
                true => (0..=own.len())
                    .rev()
                    .map(|count| own[..count].iter().map(|it| it.term.sql.clone()).collect())
                    .collect(),
                false => (0..1_usize << own.len())
                    .map(|left_out| {
                        own.iter()
                            .zip(0..)
                            .filter(|(_, bit)| left_out >> bit & 1 == 0)
                            .map(|(it, _)| it.term.sql.clone())
                            .collect()
                    })
                    .collect(),
            };
            self.spend(sets.len() * own_sets.len() * (keys.len() + own.len()) * 16)?;
            sets = sets.iter().flat_map(|set| own_sets.iter().map(move |own| [&set[..], own].concat())).collect();
            keys.extend(own);
        }
        let totals = match dimensions {
            [(is_rollup, _)] => text(if *is_rollup { "rollup" } else { "cube" }),
            _ => Value::list(sets.iter().map(texts)),
        };
        // In Pig's bag the dimensions come first, and are null in a total.
        let hidden = keys.iter().map(|key| key.with(Term::new(UNWRITABLE, key.term.ty.clone())));
        let bag = Field::new("cube", Query::of_group(hidden.chain(rest).collect()).bag()?);
        let grouping = Grouping { input, fields: [group_of(keys), bag], totals };
        self.bind(alias, Err(Some(Finding::no_component("CUBE"))), Some(grouping.into()));
        Ok(())
    }

    /// The Group By for a FOREACH over groups, if it needs no bag.
    pub(super) fn group_by(
        &mut self,
        alias: &str,
        grouping: &Grouping,
        block: &[(Name, Nested)],
        items: &[Item],
    ) -> Option<Relation> {
        let nested = self.block(block, &Scope::over(&grouping.fields)).ok()?;
        let (scope, mut fields) = (Scope { nested: Some(&nested), ..Scope::over(&grouping.fields) }, Vec::new());
        for item in items {
            fields.extend(self.plain_item(item, &scope).ok()?);
        }
        let (columns, fields) = self.outputs(&fields).ok()?;
        let keys = leaves(&grouping.fields[..1]).into_iter().filter(|key| !is_constant(key));
        let keys = keys.map(|key| written(&key.term).ok()).collect::<Option<Vec<_>>>()?;
        // Pig has no group of no rows.
        let has_total = keys.is_empty() || !grouping.totals.is_null();
        let node = [
            ("having", if has_total { text("count(*) > 0") } else { Value::Null }),
            ("columns", columns),
            ("grouping", grouping.totals.clone()),
            ("keys", Value::list(keys.clone())),
        ];
        let rows = self.add(alias, "groupBy", &[&grouping.input], node);
        let (extra, order) = (Vec::new(), Order::None);
        Some(Relation { fields, extra, is_ragged: false, has_one_row_at_most: keys.is_empty(), order, ..rows })
    }
}

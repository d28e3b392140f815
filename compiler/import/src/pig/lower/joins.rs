//! JOIN and CROSS. Several inputs are joined two at a time.

use drover_compiler::{Value, quote_name};
use ecow::eco_format;

use super::expr::Scope;
use super::term::{Field, Term, leaves};
use super::{Lowered, Lowering, Order, Relation, no_component, written};
use crate::builder::{text, texts};
use crate::pig::script::ast::{Expr, Keyed, Name};
use crate::report::Finding;

/// The fields as the expressions of a join name them.
fn qualified(fields: &[Field], qualifier: &str) -> Vec<Field> {
    let qualifier = quote_name(qualifier);
    let mut column =
        |field: &Field| field.with(Term { sql: eco_format!("{qualifier}.{}", field.term.sql), ..field.term.clone() });
    fields.iter().map(|field| field.map(&mut column)).collect()
}

impl Lowering<'_, '_> {
    pub(super) fn cross(&mut self, alias: &str, names: &[Name]) -> Lowered<Relation> {
        let keyed = |input: &Name| Keyed { input: input.clone(), keys: Vec::new(), is_inner: true };
        self.join(alias, &Vec::from_iter(names.iter().map(keyed)), "cross", None)
    }

    pub(super) fn join(&mut self, alias: &str, inputs: &[Keyed], kind: &str, using: Option<&str>) -> Lowered<Relation> {
        if inputs.len() > 2 && !matches!(kind, "inner" | "cross") {
            return no_component(format_args!("JOIN … {}, …, …", kind.to_uppercase()));
        }
        let mut left = self.side(&inputs[0].input)?;
        let first_width = left.fields.len();
        for (count, keyed) in (2..).zip(&inputs[1..]) {
            let right = self.side(&keyed.input)?;
            let is_repeated = left.qualifier().eq_ignore_ascii_case(right.qualifier());
            let other = eco_format!("{}{}", right.qualifier(), if is_repeated { "_2" } else { "" });
            let mut sides = [qualified(&left.fields, left.qualifier()), qualified(&right.fields, &other)];
            let on = match kind {
                "cross" => Value::Null,
                _ => self.equalities([(&inputs[0].keys, &sides[0][..first_width]), (&keyed.keys, &sides[1])])?,
            };
            for (side, outer) in sides.iter_mut().zip(["right", "left"]).filter(|(_, it)| [it, "full"].contains(&kind))
            {
                if side.iter().any(|field| field.term.is_apart()) {
                    return no_component(format_args!("JOIN … {}, (…, …)", outer.to_uppercase()));
                }
                side.iter_mut().for_each(|field| field.term.is_nullable = true);
            }
            let fields = sides.concat();
            let (columns, placed) = self.outputs(&fields)?;
            let is_all = left.extra.is_empty() && right.extra.is_empty();
            let is_all = is_all && columns.items().iter().all(|column| column.get("name").is_null());
            let wanted = if count == inputs.len() { alias.into() } else { eco_format!("{alias}_{}", keyed.input) };
            let node = [
                ("type", if kind == "inner" { Value::Null } else { text(kind) }),
                ("aliases", if is_repeated { texts([left.qualifier(), &other]) } else { Value::Null }),
                ("on", on),
                ("columns", if is_all { Value::Null } else { columns }),
                ("strategy", using.map_or(Value::Null, text)),
            ];
            let has_one_row_at_most = left.has_one_row_at_most && right.has_one_row_at_most && kind != "full";
            let rows = self.add(&wanted, "join", &[&left, &right], node);
            left = Relation { fields: placed, extra: Vec::new(), has_one_row_at_most, order: Order::None, ..rows };
        }
        Ok(left)
    }

    /// An input, with its alias before its fields' names.
    fn side(&mut self, name: &str) -> Lowered<Relation> {
        let rows = self.relation(name)?;
        if rows.is_ragged {
            return Err(Finding::ragged_rows().into());
        }
        Ok(Relation { fields: rows.fields.iter().map(|field| field.clone().qualified(name)).collect(), ..rows })
    }

    fn equalities(&mut self, sides: [(&[Expr], &[Field]); 2]) -> Lowered<Value> {
        let [left, right] = sides.map(|(keys, fields)| self.fields(keys, &Scope::over(fields)));
        let (left, right) = (left?, right?);
        let (left, right) = (leaves(&left), leaves(&right));
        if left.len() != right.len() {
            return Err(Finding::field_counts(right.len(), left.len()).into());
        }
        let equal = |(a, b): (&Field, &Field)| self.compare("=", vec![a.term.clone(), b.term.clone()]);
        written(&Term::connect("AND", &left.into_iter().zip(right).map(equal).collect::<Lowered<Vec<_>>>()?))
    }
}

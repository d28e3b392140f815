use super::columns::{self, Columns};
use super::{Component, window};
use crate::check::{Node, Relation, Scope, Windows};
use crate::plan::{Arrangement, Op, whole_rows};
use crate::spec::{Field, Shape};

pub static SELECT: Component = Component {
    kind: "select",
    title: "Select",
    help: "Picks, renames and computes columns.",
    inputs: 1..=1,
    gives_rows: true,
    fields: &[
        Field::new("columns", "Columns", columns::OUTPUTS, "All of the input's, if there are none."),
        Field::new("distinct", "Distinct", Shape::Flag, "Drops repeated rows. Two nulls count as equal."),
    ],
    lower,
};

fn lower(node: &mut Node) -> Relation {
    let scope = Scope { windows: Windows::Allowed, ..Scope::of(node.inputs) };
    let Columns { list, mut exprs, places, rest, .. } =
        Columns::outputs(node, scope, &|all, sides, place| all.add_sides(scope, sides, place));
    let mut input = window::compute(node, node.input(), &mut exprs);
    if !node.field("distinct").value.is_true() {
        return Relation { rest, ..node.project(&input, list, exprs) };
    }
    list.iter().zip(places).for_each(|(column, place)| node.report().require_key(place, "DISTINCT", &column.data_type));
    // An order outlives DISTINCT only if its keys do: rows that merge may differ in any other.
    if input
        .pending
        .order
        .as_ref()
        .is_some_and(|order| order.columns().any(|key| exprs.iter().all(|it| it.as_column() != Some(key))))
    {
        input.pending = Arrangement::default();
    }
    let projected = node.project(&input, list, exprs);
    whole_rows::require(node, projected.operator, rest);
    Relation { rest, ..node.pass_through(Op::Distinct, &projected) }
}

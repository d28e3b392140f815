use super::Component;
use crate::check::{Node, Relation, Scope};
use crate::plan::Op;
use crate::spec::{Field, Shape};

pub static WHERE: Component = Component {
    kind: "where",
    title: "Where",
    help: "Keeps the rows for which a condition is true. A null condition drops the row.",
    inputs: 1..=1,
    gives_rows: true,
    fields: &[
        Field::new("condition", "Condition", Shape::Expression, "Such as `amount > 100 AND city = 'Oslo'`.").required()
    ],
    lower,
};

fn lower(node: &mut Node) -> Relation {
    let condition = node.condition(node.field("condition"), Scope::of(node.inputs));
    node.pass_through(Op::Filter(condition), node.input())
}

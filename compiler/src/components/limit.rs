use super::Component;
use crate::check::{Node, Relation};
use crate::diagnostic::Problem;
use crate::plan::{Arrangement, Op};
use crate::spec::{Field, Shape};

pub static LIMIT: Component = Component {
    kind: "limit",
    title: "Limit",
    help: "Keeps the first rows of the Sort before it, or any rows if there is none.",
    inputs: 1..=1,
    gives_rows: true,
    fields: &[Field::new("count", "Count", Shape::Count, "The most rows to keep.").required()],
    lower,
};

/// Hive reads a limit as an int.
const LARGEST: u32 = i32::MAX as u32;

fn lower(node: &mut Node) -> Relation {
    let (input, place) = (node.input(), node.field("count"));
    let text = place.is_set().then(|| node.template(place)).flatten().filter(|text| !node.is_open(text));
    let count = text.map_or(LARGEST, |text| {
        text.trim().parse().ok().filter(|count| *count <= LARGEST).unwrap_or_else(|| {
            node.report().add(place, Problem::bad_count(text, LARGEST));
            0
        })
    });
    let pending = Arrangement {
        order: input.pending.order.clone(),
        limit: Some(count.min(input.pending.limit.unwrap_or(count))),
    };
    Relation { pending: pending.clone(), ..node.pass_through(Op::Arrange(pending), input) }
}

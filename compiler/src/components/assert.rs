use std::collections::BTreeSet;

use super::Component;
use crate::check::{Node, Relation, Scope};
use crate::plan::Expr;
use crate::plan::build::{concat, first_of, int, string, text};
use crate::spec::{Field, Shape};
use crate::syntax::{Comparison, Truth};
use crate::text::one_line;
use crate::types::Family;
use crate::{Type, functions};

const MOST_SHOWN: usize = 8;

pub static ASSERT: Component = Component {
    kind: "assert",
    title: "Assert",
    help: "Fails the run, before anything after it is stored, unless a condition is true for every row.",
    inputs: 1..=1,
    gives_rows: true,
    fields: &[
        Field::new("condition", "Condition", Shape::Expression, "Such as `quantity > 0`. Null does not hold.")
            .required(),
        Field::new(
            "message",
            "Message",
            Shape::Text,
            "What the failure says, before it counts the rows and shows one.",
        ),
    ],
    lower,
};

fn lower(node: &mut Node) -> Relation {
    let (input, place) = (node.input(), node.field("condition"));
    let condition = node.condition(place, Scope::of(node.inputs));
    let message = node.field("message").is_set().then(|| node.template(node.field("message"))).flatten();
    let message = message.unwrap_or_else(|| format!("{} must hold", place.text().unwrap_or_default()).into());
    let message = node.constant(&one_line(message.trim().trim_end_matches('.')), &Type::String);
    let example = example(input, &condition);

    let mut rewriter = node.rewriter();
    let failing = rewriter.keep_rows(input.operator, Some(condition.other_than(Truth::True)));
    let count = functions::call("count", Type::BigInt, Vec::new());
    let totals = rewriter.aggregate(failing, Vec::new(), vec![count, string("min", [example])]);
    let [count, example] = [0, 1].map(|index| rewriter.column(totals, index));
    let words = concat([message, text(". Rows that fail: "), count.clone().cast(&Type::String), example]);
    rewriter.check(totals, Some(first_of([(count.compared(Comparison::Greater, int(0)), words)])), None);
    input.clone()
}

/// What the condition reads of a row, and the first column, which often tells the row from others.
fn example(input: &Relation, condition: &Expr) -> Expr {
    let mut shown = BTreeSet::new();
    shown.extend((input.width > 0).then_some(0));
    condition.for_each_column(&mut |column| _ = shown.insert(column));
    shown.retain(|&column| input.schema[column].data_type.fits(Family::SCALAR.without(Family::BINARY)));
    let part = |(index, column): (usize, usize)| {
        let name = one_line(&input.schema[column].name);
        let value = input.column(column).cast(&Type::String).or_else(text("NULL"));
        [text(format!("{} {name} = ", if index == 0 { ", such as" } else { "," })), value]
    };
    concat([text("")].into_iter().chain(shown.into_iter().take(MOST_SHOWN).enumerate().flat_map(part))).excerpt()
}

//! Forms, built from the compiler's specs. Opening one changes nothing, and what fits no spec is shown as JSON.

mod assistant;
mod choice;
mod list;
mod map;
mod name_box;
mod notes;
mod output_name;
pub mod paste;
mod per_input;
pub mod program;
mod raw;
mod record;
mod slot;
mod text_box;

use drover_compiler::spec::Shape;
use leptos::prelude::*;

pub use assistant::Assistant;
pub use name_box::NameBox;
pub use record::record;
pub use slot::Slot;

use super::widgets::afresh;
use crate::later;
use crate::model::notation;

/// The control for the value in `slot`, with the diagnostics about it.
fn control(slot: Slot, shape: Shape) -> AnyView {
    let fits = move || notation::fits(shape, &slot.value.read());
    afresh(fits, move |fits| {
        let single = match shape {
            _ if !fits => raw::raw(slot),
            Shape::Record(fields) => return record(slot, fields.iter().collect(), &[]),
            Shape::List(Shape::NodeName) if slot.is_node_field("inputs") => choice::inputs(slot),
            Shape::List(item) => return list::list(slot, *item),
            Shape::PerInput(entry) => return per_input::per_input(slot, *entry),
            Shape::Map(entry) => return map::map(slot, *entry),
            Shape::Sources | Shape::Jar | Shape::MainClass => later::view(move |it| it.program_control(slot, shape)),
            Shape::Flag => choice::flag(slot),
            Shape::Choice(words) => choice::word(slot, words),
            Shape::ChoiceOr(words, other) => return choice::word_or(slot, words, *other),
            Shape::NodeName => choice::node_name(slot),
            _ => match output_name::output_of(slot) {
                Some(index) => output_name::output_name(slot, index),
                None => text_box::text_box(slot, shape),
            },
        };
        (single, notes::notes(slot, |_| true)).into_any()
    })
}

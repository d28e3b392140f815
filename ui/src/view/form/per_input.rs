//! A list with an entry for each of the node's inputs, under that input's name.

use drover_compiler::spec::Shape;
use drover_compiler::{Key, Value};
use leptos::prelude::*;

use super::notes::notes;
use super::{Slot, control};
use crate::model::graph;
use crate::model::words::t;
use crate::view::widgets::indexed;

pub fn per_input(slot: Slot, shape: Shape) -> AnyView {
    let node = slot.node().unwrap_or_default();
    let inputs = Memo::new(move |_| graph::node(&slot.editor.logic.read(), &node).get("inputs").clone());
    let count = Memo::new(move |_| inputs.read().items().len().max(slot.value.read().items().len()));
    let blank = if let Shape::Flag = shape { false.into() } else { Value::list([]) };
    let entry = move |index: usize| {
        let entry = slot.item_among_blanks(index, blank.clone());
        let name = move || inputs.read().items().get(index).and_then(Value::as_str).unwrap_or(t("No input")).to_owned();
        view! {
            <div class="field" class:flag=matches!(shape, Shape::Flag)>
                <label for=entry.id()>{name}</label>
                {control(entry, shape)}
            </div>
        }
        .into_any()
    };
    let hint = || view! { <p class="help">{t("Wire the inputs first.")}</p> };
    view! {
        <div class="record" id=slot.id()>
            {move || (count.get() == 0).then(hint)}
            {indexed(move || count.get(), entry)}
            {notes(slot, move |key| !matches!(key, Key::Index(index) if *index < count.get()))}
        </div>
    }
    .into_any()
}

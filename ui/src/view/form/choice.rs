//! Controls that pick a value: flags, words, and nodes.

use drover_compiler::Value;
use drover_compiler::spec::Shape;
use ecow::EcoString;
use leptos::prelude::*;

use super::notes::notes;
use super::{Slot, control, list};
use crate::model::command::Command;
use crate::model::graph::{self, Port, Wire};
use crate::model::words::{t, tf};
use crate::view::widgets::{IconButton, afresh, indexed};

pub fn flag(slot: Slot) -> AnyView {
    let change = move |event| slot.set(if event_target_checked(&event) { true.into() } else { Value::Null });
    view! {
        <input
            type="checkbox"
            id=slot.id()
            aria-label=slot.label()
            prop:checked=move || slot.value.read().is_true()
            on:change=change
        />
    }
    .into_any()
}

pub fn word(slot: Slot, words: &'static [&'static str]) -> AnyView {
    let words = Memo::new(move |_| words.iter().map(ToString::to_string).collect());
    select(slot, slot.label(), t("default"), words, move |word| slot.set(word.map(Value::from).unwrap_or_default()))
}

/// What a choice shows for a value that is a list.
const LISTED: &str = "as listed below";

/// One of `words`, or else a list of the shape `other`.
pub fn word_or(slot: Slot, words: &'static [&'static str], other: Shape) -> AnyView {
    let options = Memo::new(move |_| words.iter().chain([&LISTED]).map(ToString::to_string).collect());
    let choose = move |word: Option<&str>| match (word, other) {
        (Some(LISTED), Shape::List(item)) => slot.set(Value::list([list::blank(*item)])),
        _ => slot.set(word.map(Value::from).unwrap_or_default()),
    };
    let below = move |is_list| if is_list { control(slot, other) } else { notes(slot, |_| true).into_any() };
    (select(slot, slot.label(), t("default"), options, choose), afresh(move || is_list(slot), below)).into_any()
}

fn is_list(slot: Slot) -> bool {
    matches!(*slot.value.read(), Value::List(_))
}

pub fn node_name(slot: Slot) -> AnyView {
    select(slot, slot.label(), t("none"), of_other_nodes(slot, |name, _| vec![name.to_string()]), move |name| {
        slot.set(name.map(Value::from).unwrap_or_default())
    })
}

/// A node's ports, which makes wiring possible without a pointer.
pub fn inputs(slot: Slot) -> AnyView {
    let (editor, name) = (slot.editor, StoredValue::new(slot.node().unwrap_or_default()));
    let node = move || graph::node(&editor.logic.read(), &name.read_value()).clone();
    let sources = of_other_nodes(slot, |name, node| graph::outlets(name, node).map(|it| it.to_string()).collect());
    let port_names = graph::port_names(&untrack(node));
    let port = move |index: usize| {
        let input = slot.item(index);
        let wire = move |from: &str| Wire { from: from.into(), to: name.get_value(), port: Port::Input(index) };
        let choose = move |from: Option<&str>| match from {
            Some(from) => editor.apply(Command::Connect(wire(from))),
            None => editor.apply(Command::Disconnect(wire(input.value.get().as_str().unwrap_or_default()))),
        };
        let label = port_names.get(index).map_or_else(|| input.label(), |port| tf("The {side} input", &[&t(port)]));
        let caption = port_names.get(index).map(|&port| view! { <span class="help">{t(port)}</span> });
        view! { <div class="input">{caption}{select(input, label, t("none"), sources, choose)}</div> }.into_any()
    };
    let swap = move |_| {
        // Aliases go by position, and must stay with their inputs.
        let swapped = |field: &'static str| {
            let items = node().get(field).items().to_vec();
            let pair = [1, 0].map(|index| items.get(index).cloned().unwrap_or("".into()));
            let path = drover_compiler::Path::node(&name.read_value()).then(field);
            matches!(items.len(), 1 | 2).then(|| Command::Set(path, Value::list(pair)))
        };
        editor.apply(Command::Batch(["inputs", "aliases"].into_iter().filter_map(swapped).collect()));
    };
    view! {
        <div class="inputs" id=slot.id()>
            {indexed(move || graph::port_count(&node()), port)}
            {(port_names.len() == 2)
                .then(|| view! { <IconButton icon="swap" label=t("Swap left and right") on:click=swap /> })}
        </div>
    }
    .into_any()
}

fn of_other_nodes(slot: Slot, options: fn(&EcoString, &Value) -> Vec<String>) -> Memo<Vec<String>> {
    let own = slot.node();
    Memo::new(move |_| {
        let outline = slot.editor.outline.read();
        outline
            .nodes()
            .iter()
            .filter(|(name, _)| Some(name) != own.as_ref())
            .flat_map(|(name, node)| options(name, node))
            .collect()
    })
}

/// A value that is not among `options` is listed too, so that it shows and stays.
fn select(
    slot: Slot,
    label: String,
    blank: &'static str,
    options: Memo<Vec<String>>,
    choose: impl Fn(Option<&str>) + 'static,
) -> AnyView {
    let current = Memo::new(move |_| {
        if is_list(slot) { LISTED.into() } else { slot.value.read().text().unwrap_or_default().into_owned() }
    });
    let listed = move || {
        let (current, mut values) = (current.get(), options.get());
        values.insert(0, String::new());
        if !values.contains(&current) {
            values.push(current.clone());
        }
        let option = |value: String| {
            let text = match value.as_str() {
                "" => blank.into(),
                LISTED => t(LISTED).into(),
                _ => value.clone(),
            };
            view! {
                <option prop:selected=value == current value=value.clone()>
                    {text}
                </option>
            }
        };
        values.into_iter().map(option).collect_view()
    };
    let change = move |event| choose(Some(event_target_value(&event).as_str()).filter(|value| !value.is_empty()));
    view! {
        <select
            id=move || (!is_list(slot)).then(|| slot.id())
            class:blank=move || current.read().is_empty()
            aria-label=label
            aria-invalid=move || slot.invalid()
            on:change=change
        >
            {listed}
        </select>
    }
    .into_any()
}

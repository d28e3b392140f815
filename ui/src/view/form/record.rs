//! A record: its usual fields, any that its spec does not know, and the rare ones in a fold.

use drover_compiler::Key;
use drover_compiler::spec::{Field, Shape};
use ecow::EcoString;
use leptos::prelude::*;

use super::notes::notes;
use super::{Slot, control};
use crate::model::words::{say, tf};
use crate::view::widgets::told;

/// `elsewhere` names the fields that are known, but may be missing from `fields`.
pub fn record(slot: Slot, fields: Vec<&'static Field>, elsewhere: &'static [&'static str]) -> AnyView {
    let shown: Vec<_> = fields.iter().map(|field| field.name).collect();
    let unknown = unknown_fields(slot, shown.iter().chain(elsewhere).copied().collect());
    let lacks_control = move |key: &Key| match key {
        Key::Field(name) => !shown.contains(&name.as_str()) && !unknown.read().contains(name),
        Key::Index(_) => true,
    };
    let (rare, usual): (Vec<_>, Vec<_>) = fields.into_iter().partition(|field| field.advanced);
    let fold = (!rare.is_empty()).then(|| {
        let is_open = opens_when_used(slot, rare.clone());
        let toggle = move |event| {
            is_open.try_set(event_target::<web_sys::Element>(&event).has_attribute("open"));
        };
        view! {
            <details prop:open=is_open on:toggle=toggle>
                <summary>{tf("More {record} options", &[&slot.label().to_lowercase()]).replace("  ", " ")}</summary>
                <div class="record">{labelled_fields(slot, &rare)}</div>
            </details>
        }
    });
    view! {
        <div class="record">
            {notes(slot, lacks_control)} {labelled_fields(slot, &usual)} {unknown_controls(slot, unknown)} {fold}
        </div>
    }
    .into_any()
}

/// Whether a fold of `fields` is open. It opens by itself, so that it hides no value and no problem.
pub fn opens_when_used(slot: Slot, fields: Vec<&'static Field>) -> RwSignal<bool> {
    let depth = slot.path().len();
    let uses = Memo::new(move |_| {
        let is_folded = |key: &Key| fields.iter().any(|field| *key == field.name.into());
        let problems =
            slot.diagnostics.read().iter().filter(|found| found.path().get(depth).is_some_and(is_folded)).count();
        problems + fields.iter().filter(|field| !slot.value.read().get(field.name).is_null()).count()
    });
    let is_open = RwSignal::new(uses.get_untracked() > 0);
    Effect::watch(move || uses.get(), move |&uses, _, _| is_open.update(|is_open| *is_open |= uses > 0), false);
    is_open
}

pub fn unknown_fields(slot: Slot, known: Vec<&'static str>) -> Memo<Vec<EcoString>> {
    Memo::new(move |_| {
        let value = slot.value.read();
        value.entries().iter().map(|(name, _)| name).filter(|name| !known.contains(&name.as_str())).cloned().collect()
    })
}

pub fn unknown_controls(slot: Slot, names: Memo<Vec<EcoString>>) -> AnyView {
    let unknown = move |name: EcoString| labelled(slot.named_field(&name, &name), name.to_string(), Shape::Any, "");
    view! { <For each=move || names.get() key=Clone::clone children=unknown /> }.into_any()
}

pub fn labelled_fields(slot: Slot, fields: &[&'static Field]) -> Vec<AnyView> {
    fields.iter().map(|field| labelled(slot.field(field), say(field.label), field.shape, field.help)).collect()
}

fn labelled(slot: Slot, label: String, shape: Shape, help: &'static str) -> AnyView {
    let class = match shape {
        Shape::Flag => "field flag",
        Shape::Characters | Shape::Choice(_) => "field short",
        _ => "field",
    };
    let is_group = matches!(shape, Shape::List(_) | Shape::PerInput(_) | Shape::Record(_) | Shape::Map(_));
    view! {
        <div class=class role=is_group.then_some("group") aria-label=is_group.then(|| slot.label())>
            <label for=slot.id() title=say(help)>
                {label}
            </label>
            <p class="help">{told(help)}</p>
            {control(slot, shape)}
        </div>
    }
    .into_any()
}

//! The name of a Split's output, which wires and expressions mention.

use drover_compiler::components::{has_plain_output, ports_of};
use drover_compiler::{Key, Value};
use ecow::{EcoString, eco_format};
use leptos::prelude::*;

use super::{NameBox, Slot};
use crate::model::command::Command;
use crate::model::words::tf;
use crate::model::{check_name, graph};
use crate::view::widgets::afresh;

fn node_of(slot: Slot) -> Value {
    slot.node().map(|name| graph::node(&slot.editor.logic.read_untracked(), &name).clone()).unwrap_or_default()
}

/// Which output's name `slot` is, if any.
pub fn output_of(slot: Slot) -> Option<usize> {
    match slot.path().get(2..)? {
        [outputs, Key::Index(index), name] if *outputs == "outputs".into() && *name == "name".into() => {
            (!has_plain_output(&node_of(slot))).then_some(*index)
        }
        _ => None,
    }
}

/// A new item for `list`, if that is a Split's outputs. With a name, it has a port at once.
pub fn fresh_output(list: Slot) -> Option<Value> {
    let node = Some(node_of(list)).filter(|node| list.is_node_field("outputs") && !has_plain_output(node))?;
    let name = (ports_of(&node).len() + 1..)
        .map(|number| eco_format!("output_{number}"))
        .find(|name| !is_taken(&node, name))?;
    Some(Value::object([("name", Value::Text(name))]))
}

fn is_taken(node: &Value, name: &str) -> bool {
    ports_of(node).iter().any(|other| other.eq_ignore_ascii_case(name))
}

pub fn output_name(slot: Slot, index: usize) -> AnyView {
    let name_box = move |old: EcoString| {
        let name = old.clone();
        let rename = move |new: EcoString| {
            check_name(&new)?;
            if is_taken(&node_of(slot), &new) && !new.eq_ignore_ascii_case(&old) {
                return Err(tf("Another output is called `{name}`.", &[&new]));
            }
            slot.editor.apply(Command::RenameOutput { node: slot.node().unwrap_or_default(), index, new });
            Ok(())
        };
        view! {
            <NameBox
                name
                label=slot.label()
                rename=Box::new(rename)
                attr:id=slot.id()
                attr:aria-invalid=move || slot.invalid()
            />
        }
        .into_any()
    };
    afresh(move || slot.value.read().text().unwrap_or_default().into(), name_box)
}

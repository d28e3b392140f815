//! The pane at the right: the form of whatever is selected.

use drover_compiler::Value;
use drover_compiler::sorting;
use drover_compiler::spec::{self, Field, component_of};
use ecow::EcoString;
use leptos::prelude::*;

use super::canvas::describe;
use super::form::{NameBox, Slot, record};
use super::icon::icon;
use super::widgets::{IconButton, afresh, prose, told};
use crate::later;
use crate::model::command::Command;
use crate::model::graph::{self, Port, Wire};
use crate::model::words::{say, t, tf};
use crate::model::{check_name, scene};
use crate::state::{Editor, Runner, Selection};

#[component]
pub fn Inspector() -> impl IntoView {
    let editor = expect_context::<Editor>();
    // Another kind has other fields.
    let kind = move || Some(component_of(graph::node(&editor.logic.read(), &editor.selected_node()?))?.kind);
    let form = move |(selection, _, _)| match selection {
        Selection::Workflow => workflow_form(editor),
        Selection::Node(name) => node_form(editor, name),
        Selection::Nodes(names) => later::view(move |it| it.nodes_form(editor, names.clone())),
        Selection::Note(key) => later::view(move |it| it.note_form(editor, key.clone())),
        Selection::Wire(wire) => wire_form(editor, &wire),
    };
    view! {
        <aside class="inspector" aria-label=t("Inspector") on:focusout=move |_| editor.end_run()>
            {afresh(move || (editor.selection.get(), kind(), editor.generation.get()), form)}
        </aside>
    }
    .into_any()
}

fn workflow_form(editor: Editor) -> AnyView {
    const ELSEWHERE: &[&str] = &["$schema", "drover", "nodes", "layout"];
    let fields = spec::WORKFLOW.iter().filter(|field| !ELSEWHERE.contains(&field.name)).collect();
    view! {
        <header>
            <h2>{t("Workflow")}</h2>
        </header>
        <div class="form">{record(Slot::root(editor, None), fields, ELSEWHERE)}</div>
    }
    .into_any()
}

/// The wiring first, then what the component does, then what any node may have.
fn node_fields(node: &Value) -> Vec<&'static Field> {
    let component = component_of(node);
    let mut fields: Vec<_> = spec::fields_of(node).collect();
    fields.retain(|field| match field.name {
        "kind" => component.is_none(),
        "inputs" => component.is_none_or(|component| *component.inputs.end() > 0) || !node.get("inputs").is_null(),
        "engine" => !scene::has_program(node) || !node.get("engine").is_null(),
        _ => true,
    });
    sorting::sort_by_key(&mut fields, |field| spec::NODE[2..].iter().any(|common| common.name == field.name));
    fields
}

fn node_form(editor: Editor, name: EcoString) -> AnyView {
    let slot = Slot::root(editor, Some(name.clone()));
    let node = slot.value.get_untracked();
    let (runner, stored) = (expect_context::<Runner>(), StoredValue::new(name.clone()));
    let failure = Memo::new(move |_| runner.failure_at(&stored.read_value()).map(|failure| failure.message));
    let failed = |message: String| {
        let text = tf("The last run failed here. {message}", &[&message]);
        view! { <p class="message error">{icon("error")}<span>{prose(&text)}</span></p> }
    };
    let old = name.clone();
    let rename = move |new: EcoString| {
        check_name(&new)?;
        if graph::namesakes(&editor.document(), &new).any(|other| *other != old) {
            return Err(tf("Another node is called `{name}`.", &[&new]));
        }
        let was_selected = editor.selected_node().as_ref() == Some(&old);
        editor.apply(Command::RenameNode { old: old.clone(), new: new.clone() });
        if was_selected {
            editor.select(Selection::Node(new));
        }
        Ok(())
    };
    view! {
        <header data-kind=scene::kind(&node).to_owned() id=slot.id()>
            <span class="emblem" title=scene::title(&node)>
                {icon(scene::kind(&node))}
            </span>
            <NameBox name=name.clone() label=t("Node name").into() rename=Box::new(rename) />
            <IconButton
                icon="up-to"
                label=t("Run up to here")
                keys="Shift+Enter"
                attr:disabled=move || runner.errand.is_busy()
                on:click=move |_| later::call(move |it| it.run_up_to_selected(runner))
            />
            <IconButton
                icon="trash"
                label=t("Delete the node")
                keys="Delete"
                on:click=move |_| editor.remove_selected()
            />
        </header>
        <div class="form">
            {component_of(&node)
                .map(|component| {
                    view! {
                        <p class="about">
                            <strong>{tf("{title}. ", &[&say(component.title)])}</strong>
                            {told(component.help)}
                        </p>
                    }
                })} {move || failure.get().map(failed)} {later::view(move |it| it.sample_field(&stored.read_value()))}
            {record(slot, node_fields(&node), &["kind", "inputs"])}
        </div>
        {later::view(move |it| it.reasons_to_refuse(stored.get_value()))}
        {later::view(move |it| it.schema(stored.get_value()))}
    }
    .into_any()
}

fn wire_form(editor: Editor, wire: &Wire) -> AnyView {
    let meaning = match wire.port {
        Port::Input(_) => t("Rows flow along this wire. A node that you add now goes between its ends."),
        Port::After => t("No rows flow along this wire: one node waits until the other has finished."),
    };
    view! {
        <header>
            <h2>{describe(wire)}</h2>
            <IconButton
                icon="trash"
                label=t("Delete the wire")
                keys="Delete"
                on:click=move |_| editor.remove_selected()
            />
        </header>
        <div class="form">
            <p class="about">{meaning}</p>
        </div>
    }
    .into_any()
}

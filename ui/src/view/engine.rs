//! The switch between the engines, and what Pig would refuse.

use drover_compiler::sorting;
use ecow::EcoString;
use leptos::prelude::*;

use super::icon::icon;
use super::widgets::told;
use crate::model::engine::{Engine, HIVE, PIG};
use crate::model::words::{counted, t, tf};
use crate::state::{Editor, Selection};

#[component]
pub fn EngineSwitch() -> impl IntoView {
    let editor = expect_context::<Editor>();
    let choice = move |engine: &'static Engine| {
        let is_chosen = move || editor.engine.get() == engine;
        let choose = move |_| {
            if !is_chosen() {
                editor.apply(engine.choose());
            }
        };
        view! {
            <button
                title=tf("Compile to {language}", &[&engine.language])
                aria-pressed=move || is_chosen().to_string()
                on:click=choose
            >
                {engine.name}
            </button>
        }
    };
    view! {
        <RefusalCount />
        <div class="switch" role="group" aria-label=t("Engine")>
            {choice(HIVE)}
            {choice(PIG)}
        </div>
    }
    .into_any()
}

/// Each click goes to the next of the nodes.
#[component]
fn RefusalCount() -> impl IntoView {
    let editor = expect_context::<Editor>();
    let nodes = Memo::new(move |_| {
        let mut nodes: Vec<EcoString> = editor.refusals.read().iter().filter_map(|found| found.node.clone()).collect();
        sorting::sort_by(&mut nodes, Ord::cmp);
        nodes.dedup();
        nodes
    });
    let next = move |_| {
        let (nodes, selected) = (nodes.get(), editor.selected_node());
        let next = nodes.iter().find(|node| Some(*node) > selected.as_ref()).or(nodes.first());
        editor.select(next.cloned().map_or(Selection::Workflow, Selection::Node));
    };
    let any = Memo::new(move |_| !nodes.read().is_empty());
    let button = move || {
        view! {
            <button class="quiet refusals" title=t("Show the next, and why") on:click=next>
                {icon("refused")}
                {move || tf("Pig refuses {nodes}", &[&counted(&nodes.read().len(), "{count} node")])}
            </button>
        }
    };
    move || any.get().then(button)
}

/// Why Pig would refuse one node. It stands below the form, so that its late arrival moves no field.
#[component]
pub fn Refusals(node: EcoString) -> impl IntoView {
    let editor = expect_context::<Editor>();
    let reasons = Memo::new(move |_| {
        let refusals = editor.refusals.read();
        refusals.iter().filter(|found| found.node.as_ref() == Some(&node)).map(|found| found.message()).collect()
    });
    let note =
        |reason: &String| view! { <p class="message" role="note">{icon("refused")}<span>{told(reason)}</span></p> };
    move || reasons.with(|reasons: &Vec<String>| reasons.iter().map(note).collect_view())
}

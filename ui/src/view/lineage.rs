//! Where the traced column comes from, and what depends on it.

use drover_compiler::assist::Reach;
use leptos::prelude::*;

use super::widgets::{IconButton, prose};
use crate::model::words::{t, tf};
use crate::state::{Editor, Selection, Tracer};

#[component]
pub fn LineagePanel() -> impl IntoView {
    let (editor, tracer) = (expect_context::<Editor>(), expect_context::<Tracer>());
    let entry = move |reach: &Reach| {
        let (node, is_current) = (reach.node.clone(), editor.selected_node().as_ref() == Some(&reach.node));
        let role = reach.decides_rows.then_some(t("decides rows"));
        let words: Vec<&str> = reach.columns.iter().map(|column| column.as_str()).chain(role).collect();
        view! {
            <li>
                <button
                    aria-current=is_current.then_some("true")
                    title=words.join(", ")
                    on:click=move |_| editor.select(Selection::Node(node.clone()))
                >
                    <span>{reach.node.to_string()}</span>
                    " "
                    <span class="type">{words.join(", ")}</span>
                </button>
            </li>
        }
    };
    let side = move |title: &'static str, reaches: &[Reach], none: &'static str| {
        view! {
            <section aria-label=title>
                <h3>{title}</h3>
                <ul>{reaches.iter().map(entry).collect_view()}</ul>
                {reaches.is_empty().then(|| view! { <p class="type">{none}</p> })}
            </section>
        }
    };
    move || {
        let (traced, lineage) = (tracer.chosen.get()?, tracer.lineage.get()?);
        Some(view! {
            <div class="lineage" role="region" aria-label=t("Lineage")>
                <header>
                    <h3>{prose(&tf("Lineage of `{node}.{column}`", &[&traced.output, &traced.column]))}</h3>
                    <IconButton icon="close" label=t("Close the lineage") on:click=move |_| tracer.chosen.set(None) />
                </header>
                <div class="schema">
                    {side(t("Comes from"), &lineage.sources, t("It begins here."))}
                    {side(t("Goes to"), &lineage.dependents, t("Nothing uses it."))}
                </div>
            </div>
        })
    }
}

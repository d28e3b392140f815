//! The preview: the Rows tab here, and beside it the marks on the canvas and the ways to give a sample.

mod marks;
mod sample;
mod table;

use ecow::EcoString;
use leptos::prelude::*;

use super::icon::icon;
use super::widgets::told;
use crate::model::answers::{Note, Reason, Stop};
use crate::model::graph::{self, Outlet};
use crate::model::samples::takes_sample;
use crate::model::words::{say, t, tf};
use crate::state::{Editor, Preview, Selection};
pub use marks::{join_mark, row_count};
use sample::choose_button;
pub use sample::{Dropping, paste, sample_field};

#[component]
pub fn RowsPanel() -> impl IntoView {
    let (editor, preview) = (expect_context::<Editor>(), expect_context::<Preview>());
    let opened = table::Opened::new(None);
    let content = move || match (preview.is_on.get(), preview.outlet.get(), &*preview.table.read()) {
        (false, ..) => invitation(editor),
        (_, None, _) => placeholder(t("Select a node or a wire that gives rows.")),
        (_, Some(outlet), Some((of, outcome))) if outlet == *of => match outcome {
            Ok(rows) => table::table(&outlet, rows, opened),
            Err(stop) => stopped(editor, stop),
        },
        _ => placeholder(t("Computing the rows…")),
    };
    view! {
        <div class="rows" role="tabpanel" aria-label=t("Rows") aria-busy=move || preview.is_stale.get().to_string()>
            {content}
        </div>
    }
    .into_any()
}

/// A switch between the outputs of a node that has several.
#[component]
pub fn RowsActions() -> impl IntoView {
    let (editor, preview) = (expect_context::<Editor>(), expect_context::<Preview>());
    let outlets = Memo::new(move |_| {
        let name = editor.selected_node().filter(|_| preview.is_on.get())?;
        Some(Vec::from_iter(graph::outlets(&name, graph::node(&editor.logic.read(), &name)))).filter(|it| it.len() > 1)
    });
    let button = move |outlet: Outlet| {
        let (name, own) = (outlet.qualifier().to_owned(), Some(outlet.clone()));
        view! {
            <button
                class="quiet"
                aria-pressed=move || (preview.outlet.get() == own).to_string()
                on:click=move |_| preview.picked.set(Some(outlet.clone()))
            >
                {name}
            </button>
        }
    };
    move || {
        let buttons = outlets.get()?.into_iter().map(button).collect_view();
        Some(view! { <div class="outlets" role="group" aria-label=t("Output")>{buttons}</div> })
    }
}

fn placeholder(text: &'static str) -> AnyView {
    view! { <p class="placeholder">{text}</p> }.into_any()
}

fn invitation(editor: Editor) -> AnyView {
    let node = editor.selected_node().filter(|name| takes_sample(graph::node(&editor.logic.read(), name)));
    view! {
        <div class="invitation">
            <h2>{t("See each node's rows, with no cluster")}</h2>
            <p>
                {t("Drop a file on a Read to make it the sample. For a new Read, drop it on the canvas, \
                    or paste cells from a spreadsheet. Samples stay in this browser.")}
            </p>
            {choose_button(node, t("Choose a file of rows…"))}
        </div>
    }
    .into_any()
}

fn stopped(editor: Editor, Stop { reason, node, message }: &Stop) -> AnyView {
    let name = EcoString::from(node.as_str());
    let is_source = takes_sample(graph::node(&editor.logic.read_untracked(), node));
    let wants_sample = *reason == Reason::NoSample || is_source && message.contains("sample");
    let advice = match reason {
        _ if wants_sample => "Drop a file on that node, or choose one.",
        Reason::Fails => "A run on these rows would fail too.",
        Reason::Broken if message.contains("parameters") => {
            "The preview takes their defaults from the workflow's form."
        }
        _ => "",
    };
    let button = wants_sample.then(|| choose_button(Some(name.clone()), t("Choose a file of rows…")));
    let is_failure = *reason == Reason::Fails;
    view! {
        <div class="message" class:error=is_failure role="status">
            {icon(if is_failure { "error" } else { "refused" })}
            <p>
                <button class="link" on:click=move |_| editor.select(Selection::Node(name.clone()))>
                    {node.clone()}
                </button>
                {tf(": {message}. ", &[&say(message).trim_end_matches(['.', '。'])])}
                <span class="advice">{t(advice)}</span>
            </p>
            {button}
        </div>
    }
    .into_any()
}

fn note(note: &Note) -> AnyView {
    view! {
        <li class="message" class:warning=note.is_warning>
            {note.is_warning.then(|| icon("warning"))}
            <p>{told(&note.text)}</p>
        </li>
    }
    .into_any()
}

//! The bar at the top: files, undo, the engine, Share and Run.

use drover_compiler::Document;
use leptos::prelude::*;

use super::engine::EngineSwitch;
use super::icon::icon;
use super::widgets::IconButton;
use crate::state::{Dialog, Editor, Library, Phase, Runner, Selection, Shell};

pub fn workflow_name(document: &Document) -> String {
    document.root().get("name").as_str().filter(|name| !name.is_empty()).unwrap_or("Untitled workflow").into()
}

#[component]
pub fn Toolbar() -> impl IntoView {
    let (editor, shell, library) = (expect_context::<Editor>(), expect_context::<Shell>(), expect_context::<Library>());
    let name = Memo::new(move |_| workflow_name(&editor.logic.read()));
    Effect::new(move || document().set_title(&format!("{} · Drover", name.read())));
    view! {
        <header class="toolbar">
            <h1>
                <img src="icon.svg" alt="" />
                "Drover"
            </h1>
            <button class="quiet" on:click=move |_| library.open("a new workflow", Ok(Document::default()))>
                "New"
            </button>
            <button
                class="quiet"
                title="A file, an example or a draft (Ctrl+O)"
                on:click=move |_| shell.show(Dialog::Open)
            >
                "Open"
            </button>
            <button class="quiet" title="Download the workflow file (Ctrl+S)" on:click=move |_| library.save()>
                "Save"
            </button>
            <span class="rule"></span>
            <IconButton
                icon="undo"
                label="Undo"
                keys="Ctrl+Z"
                attr:disabled=move || !editor.can_undo()
                on:click=move |_| editor.undo()
            />
            <IconButton
                icon="redo"
                label="Redo"
                keys="Ctrl+Shift+Z"
                attr:disabled=move || !editor.can_redo()
                on:click=move |_| editor.redo()
            />
            <button
                class="quiet workflow-name"
                title="Workflow settings and parameters"
                on:click=move |_| editor.select(Selection::Workflow)
            >
                {name}
            </button>
            <EngineSwitch />
            <button title="Copy a link that holds this workflow" on:click=move |_| shell.show(Dialog::Share)>
                "Share"
            </button>
            <RunButtons />
        </header>
    }
    .into_any()
}

#[component]
fn RunButtons() -> impl IntoView {
    let (editor, runner) = (expect_context::<Editor>(), expect_context::<Runner>());
    let can_cancel = Memo::new(move |_| matches!(*runner.errand.phase.read(), Phase::Following | Phase::Reconnecting));
    let has_parameters = Memo::new(move |_| !editor.logic.read().root().get("parameters").entries().is_empty());
    let cancel = move || {
        view! {
            <button disabled=runner.cancelling on:click=move |_| runner.cancel()>
                {icon("stop")}
                "Cancel run"
            </button>
        }
    };
    let with_values = move || {
        view! {
            <IconButton
                icon="chevron"
                label="Run with other values"
                keys="Ctrl+Shift+Enter"
                attr:disabled=move || runner.errand.is_busy()
                on:click=move |_| runner.start(true)
            />
        }
    };
    view! {
        {move || can_cancel.get().then(cancel)}
        <div class="run-buttons">
            <button
                title=move || format!("Run on {} (Ctrl+Enter)", editor.target.get().name)
                disabled=move || runner.errand.is_busy()
                on:click=move |_| runner.start(false)
            >
                {icon("play")}
                "Run"
            </button>
            {move || has_parameters.get().then(with_values)}
        </div>
    }
    .into_any()
}

//! The bar at the top: files, undo, the engine, Share and Run.

use drover_compiler::Document;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::engine::EngineSwitch;
use super::icon::icon;
use super::widgets::IconButton;
use crate::browser::{dom, language};
use crate::later;
use crate::model::words::{t, tf};
use crate::state::{Dialog, Editor, Library, Phase, Runner, Selection, Shell};

pub fn workflow_name(document: &Document) -> String {
    document.root().get("name").as_str().filter(|name| !name.is_empty()).unwrap_or(t("Untitled workflow")).into()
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
            <button class="quiet" on:click=move |_| library.open(t("a new workflow"), Ok(Document::default()))>
                {t("New")}
            </button>
            <button
                class="quiet"
                title=t("A file, an example or a draft (Ctrl+O)")
                on:click=move |_| shell.show(Dialog::Open)
            >
                {t("Open")}
            </button>
            <button class="quiet" title=t("Download the workflow file (Ctrl+S)") on:click=move |_| library.save()>
                {t("Save")}
            </button>
            <LanguageSwitch />
            <span class="rule"></span>
            <IconButton
                icon="undo"
                label=t("Undo")
                keys="Ctrl+Z"
                attr:disabled=move || !editor.can_undo()
                on:click=move |_| editor.undo()
            />
            <IconButton
                icon="redo"
                label=t("Redo")
                keys="Ctrl+Shift+Z"
                attr:disabled=move || !editor.can_redo()
                on:click=move |_| editor.redo()
            />
            <button
                class="quiet workflow-name"
                title=t("Workflow settings and parameters")
                on:click=move |_| editor.select(Selection::Workflow)
            >
                {name}
            </button>
            {later::view(|it| it.sign_out_button())}
            <EngineSwitch />
            <button title=t("Copy a link that holds this workflow") on:click=move |_| shell.show(Dialog::Share)>
                {t("Share")}
            </button>
            <RunButtons />
        </header>
    }
    .into_any()
}

/// It names the other language, in that language.
#[component]
fn LanguageSwitch() -> impl IntoView {
    let shell = expect_context::<Shell>();
    let switch = move |_| {
        spawn_local(async move {
            if !language::switch().await {
                return shell.complain(t("The other language could not be loaded."));
            }
            *shell.switches.write() += 1;
            request_animation_frame(|| dom::focus_first(".language").unwrap_or_default());
        });
    };
    view! {
        <button class="quiet language" lang=t("zh-Hans") on:click=switch>
            {t("中文")}
        </button>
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
            <button disabled=runner.cancelling on:click=move |_| later::call(move |it| it.cancel(runner))>
                {icon("stop")}
                {t("Cancel run")}
            </button>
        }
    };
    let with_values = move || {
        view! {
            <IconButton
                icon="chevron"
                label=t("Run with other values")
                keys="Ctrl+Shift+Enter"
                attr:disabled=move || runner.errand.is_busy()
                on:click=move |_| later::call(move |it| it.run(runner, true))
            />
        }
    };
    view! {
        {move || can_cancel.get().then(cancel)}
        <div class="run-buttons">
            <button
                title=move || tf("Run on {engine} (Ctrl+Enter)", &[&t(editor.target.get().name)])
                disabled=move || runner.errand.is_busy()
                on:click=move |_| later::call(move |it| it.run(runner, false))
            >
                {icon("play")}
                {t("Run")}
            </button>
            {move || has_parameters.get().then(with_values)}
        </div>
    }
    .into_any()
}

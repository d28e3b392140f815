//! The page, as Leptos components. `ui/styles/` holds the looks.

mod build;
pub mod canvas;
pub mod catalog;
mod cluster;
pub mod code;
pub mod dialogs;
mod dock;
pub mod engine;
pub mod extras;
pub mod form;
mod icon;
pub mod import;
mod inspector;
mod lineage;
mod palette;
mod problems;
pub mod rows;
pub mod run;
pub mod schema;
mod script;
mod shortcuts;
mod toolbar;
mod widgets;

use leptos::prelude::*;

use crate::later;
use crate::model::words::t;
use crate::state::{Builder, Editor, Library, Preview, Runner, Samples, Shell, Stage, Tracer, Uploads};
use widgets::{IconButton, Side, Splitter, afresh, prose};

#[component]
pub fn App() -> impl IntoView {
    let (editor, shell) = (Editor::new(), Shell::new());
    let stage = Stage::new(editor);
    let samples = Samples::new(editor, shell, stage);
    let (library, uploads) = (Library::new(editor, shell, samples), Uploads::new(editor));
    let runner = Runner::new(editor, shell, uploads);
    let (builder, preview) = (Builder::new(editor, shell, uploads, runner), Preview::new(editor, shell, samples));
    provide_context(editor);
    provide_context(shell);
    provide_context(library);
    provide_context(uploads);
    provide_context(runner);
    provide_context(builder);
    provide_context(stage);
    provide_context(canvas::Gestures::new(editor, stage, shell));
    provide_context(Tracer::new(editor));
    provide_context(samples);
    provide_context(preview);
    let opened_a_link = library.start();
    later::load(shell, move |later| later.wake(preview, builder, (!opened_a_link).then_some(runner)));
    shortcuts::listen();
    // Another language gets new views of the same state. So a view must leave no listener on the window.
    let worded = |view: fn() -> AnyView| afresh(move || shell.switches.get(), move |_| view());
    view! {
        {worded(|| view! { <toolbar::Toolbar /><StorageWarning /> }.into_any())}
        <main class:coding=move || shell.source.read().is_some()>
            {worded(|| view! { <palette::Palette /><canvas::Canvas /> }.into_any())}
            <rows::Dropping />
            <Splitter side=Side::Bottom />
            {worded(|| view! { <dock::Dock />{later::view(|it| it.code_pane())} }.into_any())}
            <Splitter side=Side::Right />
            {worded(|| view! { <inspector::Inspector /> }.into_any())}
        </main>
        <Notices />
        {later::view(|it| it.overlays())}
    }
}

#[component]
fn StorageWarning() -> impl IntoView {
    let library = expect_context::<Library>();
    let failed = Memo::new(move |_| library.autosave_failed.get());
    let warning = || {
        view! {
            <p class="banner warning" role="alert">
                {t("Autosave is off: this browser's storage is full or disabled. \
                    Save your work to a file, or delete drafts under Open.")}
            </p>
        }
    };
    move || failed.get().then(warning)
}

#[component]
fn Notices() -> impl IntoView {
    let notice = expect_context::<Shell>().notice;
    let shown = move || {
        let shown = notice.get()?;
        Some(view! {
            <div class="notice" class:error=shown.is_error role=shown.is_error.then_some("alert")>
                <p>{prose(&shown.text)}</p>
                <IconButton icon="close" label=t("Dismiss") on:click=move |_| notice.set(None) />
            </div>
        })
    };
    view! { <div role="status">{shown}</div> }
}

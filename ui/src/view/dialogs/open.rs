//! Opens a file, an example or a draft.

use drover_compiler::Document;
use leptos::html::Input;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::HtmlInputElement;

use crate::model::drafts::Draft;
use crate::model::examples;
use crate::model::words::{counted, say, t, tf};
use crate::state::Library;
use crate::view::toolbar::workflow_name;
use crate::view::widgets::IconButton;

pub fn open() -> AnyView {
    let library = expect_context::<Library>();
    let picker = NodeRef::<Input>::new();
    let picked = move |event| {
        let file = event_target::<HtmlInputElement>(&event).files().and_then(|files| files.get(0));
        file.into_iter().for_each(|file| library.open_file(file));
    };
    let example = move |file: &&str| {
        let document = Document::parse(file).ok()?;
        let note = say(&document.root().get("note").text().unwrap_or_default());
        let button =
            entry(say(&workflow_name(&document)), note, move || library.open(t("the example"), Ok(document.clone())));
        Some(view! { <li>{button}</li> })
    };
    let drafts = RwSignal::new(library.other_drafts());
    let draft = move |draft: Draft| view! { <DraftEntry draft drafts /> };
    view! {
        <div class="actions start">
            <button class="primary" on:click=move |_| picker.get().into_iter().for_each(|picker| picker.click())>
                {t("Choose a file…")}
            </button>
            <input node_ref=picker type="file" accept=".json" hidden on:change=picked />
        </div>
        <h3>{t("Examples")}</h3>
        <ul class="entries" aria-label=t("Examples")>
            {examples::FILES.iter().map(example).collect_view()}
        </ul>
        {move || (!drafts.read().is_empty()).then(|| view! { <h3>{t("Drafts in this browser")}</h3> })}
        <ul class="entries" aria-label=t("Drafts")>
            <For each=move || drafts.get() key=|draft| draft.id.clone() children=draft />
        </ul>
    }
    .into_any()
}

#[component]
fn DraftEntry(draft: Draft, drafts: RwSignal<Vec<Draft>>) -> impl IntoView {
    let library = expect_context::<Library>();
    let read = Document::parse(&draft.file);
    let name = read.as_ref().map_or_else(|_| t("Unreadable draft").into(), workflow_name);
    let size = counted(&read.as_ref().map_or(0, |document| document.nodes().len()), "{count} node");
    let time = js_sys::Date::new(&(draft.saved_at as f64).into()).to_locale_string("default", &JsValue::UNDEFINED);
    let rescued = draft.clone();
    let delete = move |_| {
        if window().confirm_with_message(t("Delete this draft? That cannot be undone.")).unwrap_or_default() {
            library.delete_draft(&draft.id);
            drafts.set(library.other_drafts());
        }
    };
    view! {
        <li>
            {entry(
                name.clone(),
                format!("{size} · {}", String::from(time)),
                move || library.open(t("the draft"), read.clone()),
            )}
            <IconButton
                icon="download"
                label=tf("Download the draft {name}", &[&name])
                on:click=move |_| library.download_draft(&rescued)
            /> <IconButton icon="trash" label=tf("Delete the draft {name}", &[&name]) on:click=delete />
        </li>
    }
}

fn entry(name: String, about: String, open: impl Fn() + 'static) -> AnyView {
    view! {
        <button class="quiet" on:click=move |_| open()>
            <strong>{name}</strong>
            <span class="help">{about}</span>
        </button>
    }
    .into_any()
}

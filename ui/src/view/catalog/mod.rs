//! The Catalog tab: one box that browses and searches databases, tables, partitions and folders.

mod details;
mod look;

use drover_protocol::catalog::{Entry, Kind};
use leptos::html::Input;
use leptos::prelude::*;
use web_sys::{DragEvent, KeyboardEvent};

use super::cluster::choice;
use super::icon::icon;
use super::widgets::{IconButton, prose};
use crate::browser::dom;
use crate::browser::gateway::Fault;
use crate::model::catalog::{above, inside, is_path, label};
use crate::model::geometry::Point;
use crate::model::words::{counted, t, tf};
use crate::state::{Catalog, Dialog, Listing, Shell, Task};
pub use look::{PlanPanel, fetch_button};

pub const DRAG_TYPE: &str = "application/x-drover-catalog";

pub fn drop_entry(dragged: &str, at: Point) {
    serde_json::from_str(dragged).into_iter().for_each(|entry| Catalog::get().add(entry, None, Some(at)));
}

#[component]
pub fn CatalogPanel() -> impl IntoView {
    let (catalog, search) = (Catalog::get(), NodeRef::<Input>::new());
    let Catalog { typed, listing, current, .. } = catalog;
    catalog.refresh();
    // The answer names the clusters to choose among.
    leptos::task::spawn_local(async { drop(crate::browser::gateway::status().await) });
    search.on_load(|search| request_animation_frame(move || drop(search.focus())));
    let go = move |text: String| {
        catalog.go(text);
        search.get_untracked().map(|search| search.focus());
    };
    let choose = move |adds: bool| match catalog.entry() {
        Some(entry) if entry.kind == Kind::Database || entry.kind == Kind::Folder && !adds => {
            inside(&entry).into_iter().for_each(go)
        }
        entry => entry.into_iter().for_each(|entry| catalog.add(entry, None, None)),
    };
    let count = Memo::new(move |_| if let Listing::Found(entries, _) = &*listing.read() { entries.len() } else { 0 });
    let press = move |event: KeyboardEvent| {
        let length = count.get().max(1);
        let is_at_end = || {
            search.get().and_then(|it| it.selection_start().ok()?) == Some(typed.read().encode_utf16().count() as u32)
        };
        match event.key().as_str() {
            _ if event.is_composing() || event.ctrl_key() || event.meta_key() => return,
            "ArrowUp" if event.alt_key() => above(&typed.get()).into_iter().for_each(go),
            "ArrowDown" => catalog.point_at((current.get() + 1) % length),
            "ArrowUp" => catalog.point_at((current.get() + length - 1) % length),
            "ArrowRight" if is_at_end() => catalog.entry().as_ref().and_then(inside).into_iter().for_each(go),
            "Enter" => choose(event.shift_key()),
            _ => return,
        }
        event.prevent_default();
        document().get_element_by_id(&option_id(current.get_untracked())).inspect(dom::scroll_to);
    };
    let is_current = Selector::new(move || current.get());
    let option = move |(index, entry): (usize, &Entry)| {
        let (dragged, is_current) = (serde_json::to_string(entry).unwrap_or_default(), is_current.clone());
        let drag = move |event: DragEvent| drop(event.data_transfer().map(|data| data.set_data(DRAG_TYPE, &dragged)));
        let opens = matches!(entry.kind, Kind::Database | Kind::Folder);
        let click = move |_| {
            catalog.point_at(index);
            if opens { choose(false) } else { drop(search.get().map(|search| search.focus())) }
        };
        let (picture, word) = look_of(entry.kind);
        view! {
            <li
                role="option"
                id=option_id(index)
                draggable=(entry.kind != Kind::Database).to_string()
                aria-selected=move || is_current.selected(&index).to_string()
                on:dragstart=drag
                on:click=click
                on:dblclick=move |_| if !opens { choose(true) }
            >
                <span role="img" aria-label=word title=word>{icon(picture)}</span>
                <strong>{label(entry).to_owned()}</strong>
                <span class="help">
                    {entry.bytes.map(|bytes| counted(&bytes, "{count} byte")).or(entry.comment.clone())}
                </span>
            </li>
        }
        .into_any()
    };
    let options = move || match &*listing.read() {
        Listing::Found(entries, _) => entries.iter().enumerate().map(option.clone()).collect(),
        _ => Vec::new(),
    };
    let root = move |words: &'static str, text: &'static str| {
        let is_pressed = move || (is_path(&typed.read()) == is_path(text)).to_string();
        view! { <button aria-pressed=is_pressed on:click=move |_| go(text.into())>{words}</button> }
    };
    let hint = t("Search, or type database. or /folder/");
    view! {
        <div class="catalog" role="tabpanel" aria-label=t("Catalog")>
            <div class="place">
                {choice(move || catalog.change_cluster())}
                <div class="switch">{root(t("Tables"), "")}{root(t("Folders"), "/")}</div>
                <IconButton
                    icon="up"
                    label=t("One level up")
                    keys="Alt+Up"
                    attr:disabled=move || above(&typed.read()).is_none()
                    on:click=move |_| above(&typed.get()).into_iter().for_each(go)
                />
                <input
                    node_ref=search
                    class="scratch"
                    role="combobox"
                    aria-label=t("Search the catalog")
                    aria-controls="catalog-entries"
                    aria-expanded=move || (count.get() > 0).to_string()
                    aria-activedescendant=move || (count.get() > 0).then(|| option_id(current.get()))
                    placeholder=hint
                    autocomplete="off"
                    spellcheck="false"
                    prop:value=typed
                    on:input=move |event| catalog.go(event_target_value(&event))
                    on:keydown=press
                />
            </div>
            <div class="found">
                <div role="status">{move || standing(&listing.read())}</div>
                <ul class="options" id="catalog-entries" role="listbox" aria-label=t("Matches") hidden=move || count.get() == 0>
                    {options}
                </ul>
            </div>
            <section class="details" aria-label=t("Details") tabindex="0">{move || details::details(catalog, go)}</section>
        </div>
    }
    .into_any()
}

fn standing(listing: &Listing) -> Option<AnyView> {
    let text = match listing {
        Listing::Failed(fault) => return Some(failure(fault.clone())),
        Listing::Loading(reason) => reason.clone(),
        Listing::Found(_, 0) => t("Nothing matches.").into(),
        Listing::Found(entries, total) if entries.len() == *total => return None,
        Listing::Found(entries, total) => tf("The first {listed} of {count}.", &[&entries.len(), total]),
    };
    Some(view! { <p class="help">{text}</p> }.into_any())
}

fn failure(fault: Fault) -> AnyView {
    let (shell, text) = (expect_context::<Shell>(), prose(&fault.to_string()));
    let needs_access = matches!(fault, Fault::BadToken | Fault::NoGateway);
    let mend = move |_| {
        Catalog::get().looker.forget();
        if needs_access { shell.show(Dialog::Connect(fault.clone(), Task::Look)) } else { Catalog::get().refresh() }
    };
    view! {
        <div class="message">
            <p>{text}</p>
            <button on:click=mend>{if needs_access { t("Connect") } else { t("Try again") }}</button>
        </div>
    }
    .into_any()
}

fn look_of(kind: Kind) -> (&'static str, &'static str) {
    match kind {
        Kind::Database => ("store", t("Database")),
        Kind::Table => ("select", t("Table")),
        Kind::View => ("where", t("View")),
        Kind::Partition => ("window", t("Partition")),
        Kind::Folder => ("folder", t("Folder")),
        Kind::File => ("read", t("File")),
    }
}

fn option_id(index: usize) -> String {
    format!("catalog-entry-{index}")
}

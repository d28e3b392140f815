//! The menu of a right click on the canvas, or of the menu key.

use leptos::ev;
use leptos::html::Div;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, FocusEvent, KeyboardEvent};

use crate::browser::dom::{self, closest};
use crate::model::geometry::Point;
use crate::model::insertion::Site;
use crate::model::words::t;
use crate::state::{Catalog, Dialog, Editor, Panel, Runner, Selection, Shell, Stage};

/// Its words, the key that does the same, and its action.
type Item = (&'static str, &'static str, Box<dyn Fn()>);

#[component]
pub fn Menu() -> impl IntoView {
    let (editor, stage) = (expect_context::<Editor>(), expect_context::<Stage>());
    let opened = RwSignal::new(None::<(Point, Site)>);
    window_event_listener(ev::contextmenu, move |event| {
        if closest(&event, ".frame").is_none() {
            return;
        }
        event.prevent_default();
        // The press has selected whatever else it was on.
        let site = if closest(&event, ".card, .group, .note, .wire").is_some() {
            stage.site_beside_selection()
        } else {
            editor.select(Selection::Workflow);
            Site::At(stage.corner_for(stage.pointer(&event)))
        };
        opened.set(Some((Point::new(event.client_x().into(), event.client_y().into()), site)));
    });
    let close = move || opened.maybe_update(|opened| opened.take().is_some());
    move || opened.get().map(|(at, site)| untrack(|| menu(at, items(site), close)))
}

fn items(site: Site) -> Vec<Item> {
    let (editor, stage) = (expect_context::<Editor>(), expect_context::<Stage>());
    let (shell, runner) = (expect_context::<Shell>(), expect_context::<Runner>());
    let add: Item = (t("Add a node"), "A", Box::new(move || shell.show(Dialog::Add(site.clone()))));
    let rows: Item = (t("Show the rows"), "", Box::new(move || shell.panel.set(Panel::Rows)));
    let edit: Item = (t("Edit"), "Enter", Box::new(move || editor.edit_selected(shell)));
    let arrange: Item = (t("Arrange"), "L", Box::new(move || stage.arrange()));
    let duplicate: Item = (t("Duplicate"), "Ctrl+D", Box::new(move || stage.duplicate()));
    let delete: Item = (t("Delete"), "Delete", Box::new(move || editor.remove_selected()));
    match editor.selection.get() {
        Selection::Workflow => vec![
            add,
            (t("Add a note"), "N", Box::new(move || stage.add_note())),
            (t("Select all"), "Ctrl+A", Box::new(move || stage.select_all())),
            arrange,
            (t("Fit to view"), "F", Box::new(move || stage.fit())),
        ],
        Selection::Node(_) => {
            let run: Item = (t("Run up to here"), "Shift+Enter", Box::new(move || runner.start_up_to_selected()));
            let explain: Item = (t("Explain"), "P", Box::new(|| Catalog::get().looker.explain_selected()));
            vec![edit, add, rows, run, explain, duplicate, delete]
        }
        Selection::Nodes(_) => {
            vec![add, (t("Group or ungroup"), "G", Box::new(move || stage.group())), arrange, duplicate, delete]
        }
        Selection::Wire(_) => vec![add, rows, delete],
        Selection::Note(_) => vec![edit, delete],
    }
}

fn menu(at: Point, items: Vec<Item>, close: impl Fn() + Copy + 'static) -> AnyView {
    let element = NodeRef::<Div>::new();
    let (active, count) = (RwSignal::new(0), items.len());
    Effect::new(move || {
        element.track();
        dom::focus_first(&format!(".menu > :nth-child({})", active.get() + 1));
    });
    let leave = move || {
        dom::focus_selected_card();
        close();
    };
    let press = move |event: KeyboardEvent| {
        event.stop_propagation();
        match event.key().as_str() {
            "ArrowDown" => active.set((active.get() + 1) % count),
            "ArrowUp" => active.set((active.get() + count - 1) % count),
            "Escape" | "Tab" => leave(),
            _ => return,
        }
        event.prevent_default();
    };
    let item = move |(words, keys, action): Item| {
        let choose = move |_| {
            leave();
            action();
        };
        view! { <button role="menuitem" tabindex="-1" on:click=choose>{words}<kbd aria-hidden="true">{keys}</kbd></button> }
    };
    let lose_focus = move |event: FocusEvent| {
        let next = event.related_target().and_then(|next| next.dyn_into::<Element>().ok());
        if next.is_none_or(|next| next.get_attribute("role").as_deref() != Some("menuitem")) {
            close();
        }
    };
    view! {
        <div
            class="menu"
            role="menu"
            aria-label=t("Canvas")
            node_ref=element
            style=("--x", format!("{}px", at.x))
            style=("--y", format!("{}px", at.y))
            on:keydown=press
            on:mousedown=|event| event.prevent_default()
            on:contextmenu=|event| event.prevent_default()
            on:focusout=lose_focus
        >
            {items.into_iter().map(item).collect_view()}
        </div>
    }
    .into_any()
}

//! Lists that narrow as the user types: the components to add, and the nodes to find.

use leptos::prelude::*;
use web_sys::KeyboardEvent;

use crate::browser::dom;
use crate::model::insertion::Site;
use crate::model::words::{say, t, tf};
use crate::model::{graph, scene, search};
use crate::state::{Editor, Selection, Shell, Stage};
use crate::view::icon::icon;
use crate::view::widgets::prose;

const LISTED: usize = 50;

#[derive(Clone, PartialEq)]
struct Entry {
    kind: String,
    name: String,
    about: String,
}

pub fn add(site: Site) -> AnyView {
    let (stage, site) = (expect_context::<Stage>(), StoredValue::new(site));
    let suitable =
        move |typed: &str| search::components(typed).into_iter().filter(move |it| site.read_value().suits(it));
    let find = move |typed: &str| {
        suitable(typed).map(|it| Entry { kind: it.kind.into(), name: say(it.title), about: say(it.help) }).collect()
    };
    let add = move |entry: Entry| {
        suitable("").find(|it| it.kind == entry.kind).inspect(|component| stage.add(component, site.get_value()));
    };
    picker(t("Type a component's name"), Box::new(find), Box::new(add))
}

pub fn find() -> AnyView {
    let (editor, stage) = (expect_context::<Editor>(), expect_context::<Stage>());
    let find = move |typed: &str| {
        let logic = editor.logic.read();
        let entry = |(name, about): (ecow::EcoString, _)| Entry {
            kind: scene::kind(graph::node(&logic, &name)).into(),
            name: name.into(),
            about,
        };
        search::nodes(&logic, typed).into_iter().map(entry).collect()
    };
    let go = move |entry: Entry| {
        editor.select(Selection::Node(entry.name.as_str().into()));
        stage.close_in_on(&[entry.name.into()].into());
    };
    picker(t("Type a name, a column or any text"), Box::new(find), Box::new(go))
}

type Find = Box<dyn Fn(&str) -> Vec<Entry> + Send + Sync>;

fn picker(hint: &'static str, find: Find, choose: Box<dyn Fn(Entry)>) -> AnyView {
    let (shell, stage, choose) = (expect_context::<Shell>(), expect_context::<Stage>(), StoredValue::new_local(choose));
    let (typed, current) = (RwSignal::new(String::new()), RwSignal::new(0));
    let found = Memo::new(move |_| find(&typed.read()));
    let take = move |index: usize| {
        let Some(entry) = found.read().get(index).cloned() else { return };
        // Closing gives the focus back to a card, which selects it, so that must come first.
        dom::close_dialog();
        choose.read_value()(entry);
        shell.close_dialog();
        stage.focus_selected();
    };
    let press = move |event: KeyboardEvent| {
        let count = found.read().len().clamp(1, LISTED);
        match event.key().as_str() {
            _ if event.is_composing() => return,
            "ArrowDown" => current.set((current.get() + 1) % count),
            "ArrowUp" => current.set((current.get() + count - 1) % count),
            "Enter" => take(current.get()),
            _ => return,
        }
        event.prevent_default();
        document().get_element_by_id(&option_id(current.get_untracked())).inspect(dom::scroll_to);
    };
    let input = move |event| {
        typed.set(event_target_value(&event));
        current.set(0);
    };
    let option = move |(index, entry): (usize, &Entry)| {
        view! {
            <li
                role="option"
                id=option_id(index)
                data-kind=entry.kind.clone()
                aria-selected=move || (current.get() == index).to_string()
                on:click=move |_| take(index)
            >
                <span class="emblem">{icon(&entry.kind)}</span>
                <strong>{entry.name.clone()}</strong>
                <span class="help">{prose(&entry.about)}</span>
            </li>
        }
        .into_any()
    };
    let tally = move || match found.read().len() {
        0 => t("Nothing matches.").into(),
        1..=LISTED => String::new(),
        count => tf("The first {listed} of {count}.", &[&LISTED, &count]),
    };
    view! {
        <input
            role="combobox"
            aria-label=hint
            aria-controls="options"
            aria-expanded="true"
            aria-activedescendant=move || option_id(current.get())
            placeholder=hint
            autocomplete="off"
            spellcheck="false"
            on:input=input
            on:keydown=press
        />
        <ul class="options" id="options" role="listbox" aria-label=t("Matches")>
            {move || found.read().iter().take(LISTED).enumerate().map(option).collect_view()}
        </ul>
        <p class="help" role="status">
            {tally}
        </p>
    }
    .into_any()
}

fn option_id(index: usize) -> String {
    format!("option-{index}")
}

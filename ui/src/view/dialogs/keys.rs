//! The list of keys.

use leptos::prelude::*;

use crate::model::words::t;
use crate::view::widgets::prose;

const KEYS: &[(&str, &[(&str, &str)])] = &[
    (
        "Nodes",
        &[
            ("Add and wire", "`A`"),
            ("Find", "`/` or `Ctrl+K`"),
            ("Go to the next", "`Tab` or `Ctrl+Arrow`"),
            ("Select more", "`Shift+Arrow`"),
            ("Open the menu", "`Shift+F10`"),
            ("Select all", "`Ctrl+A`"),
            ("Select a wire into it", "`W`"),
            ("Move", "`Arrow`"),
            ("Edit", "`Enter` or `F2`"),
            ("Leave a field, deselect", "`Esc`"),
            ("Copy, cut, paste", "`Ctrl+C` `X` `V`"),
            ("Group or ungroup, fold or unfold", "`G` `E`"),
            ("Duplicate", "`Ctrl+D`"),
            ("Delete", "`Delete`"),
        ],
    ),
    (
        "Workflow",
        &[
            ("Undo, redo", "`Ctrl+Z` `Ctrl+Y`"),
            ("Open, save", "`Ctrl+O` `Ctrl+S`"),
            ("Run", "`Ctrl+Enter`"),
            ("Run with other values", "`Ctrl+Shift+Enter`"),
            ("Run up to the node", "`Shift+Enter`"),
            ("Explain the node", "`P`"),
            ("Find a table", "`T`"),
            ("Add a note", "`N`"),
            ("Arrange", "`L`"),
            ("Fit to view", "`F`"),
            ("Zoom", "`+` `-`"),
            ("Build the node's program", "`Ctrl+B`"),
            ("Indent, outdent Java", "`Tab` `Shift+Tab`"),
            ("Comment Java out", "`Ctrl+/`"),
            ("This list", "`?`"),
        ],
    ),
];

pub fn keys() -> AnyView {
    let row = |&(action, keys): &(&'static str, &'static str)| {
        view! { <dt>{t(action)}</dt><dd>{prose(t(keys))}</dd> }.into_any()
    };
    let section = |&(title, rows): &(&'static str, &[_])| {
        view! {
            <section>
                <h3>{t(title)}</h3>
                <dl>{rows.iter().map(row).collect_view()}</dl>
            </section>
        }
    };
    view! {
        <div class="keys">{KEYS.iter().map(section).collect_view()}</div>
        <p class="help">{t("On a Mac, Cmd does for Ctrl. Shift with a click or a drag selects several nodes.")}</p>
    }
    .into_any()
}

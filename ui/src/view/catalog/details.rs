//! What the catalog knows of the current entry, and what can be done with it.

use drover_compiler::catalog::{Way, read_of};
use drover_protocol::catalog::{Column, Entry, Kind, Table};
use leptos::prelude::*;

use crate::model::words::t;
use crate::state::Catalog;
use crate::view::widgets::prose;

pub fn details(catalog: Catalog, go: impl Fn(String) + Copy + 'static) -> AnyView {
    let help = |text: &str| view! { <p class="help">{prose(text)}</p> }.into_any();
    let Some(entry) = catalog.entry().filter(|entry| entry.kind != Kind::Database) else {
        return help(t("Drag a table, a folder or a file onto the canvas to get its Read."));
    };
    let button = |words: &'static str, entry: Entry, way: Option<Way>| {
        view! { <button on:click=move |_| catalog.add(entry.clone(), way, None)>{words}</button> }.into_any()
    };
    let (buttons, more) = match &*catalog.table.read() {
        _ if matches!(entry.kind, Kind::Folder | Kind::File) => (
            vec![button(t("Add a Read"), entry.clone(), None)],
            help(t("Its columns and format are inferred from its first lines.")),
        ),
        None => (Vec::new(), help(t("Looking…"))),
        Some(Err(fault)) => (Vec::new(), help(fault)),
        Some(Ok(table)) if entry.kind == Kind::Partition => {
            (vec![button(t("Use it as the sample"), entry.clone(), None)], facts(table))
        }
        Some(Ok(table)) => {
            let mut buttons = vec![button(t("Add a Read"), entry.clone(), None)];
            let engine = catalog.engine();
            if Way::best(table, engine) == Way::Files {
                buttons.push(button(t("Read it through Hive"), entry.clone(), Some(Way::Name)));
            } else if read_of(table, Way::Files, engine).is_ok() {
                buttons.push(button(t("Read its files"), entry.clone(), Some(Way::Files)));
            }
            if !table.partition_keys.is_empty() {
                let inside = format!("{}/", entry.name);
                buttons
                    .push(view! { <button on:click=move |_| go(inside.clone())>{t("Partitions")}</button> }.into_any());
            }
            (buttons, facts(table))
        }
    };
    view! {
        <h3>{entry.name}</h3>
        <div class="actions">{buttons}</div>
        {more}
    }
    .into_any()
}

fn facts(table: &Table) -> AnyView {
    let row = |column: &Column, is_key: bool| {
        view! {
            <tr>
                <th scope="row">{column.name.clone()}</th>
                <td class="type">{column.data_type.clone()}{is_key.then(|| format!(" · {}", t("Partition key")))}</td>
                <td class="help">{column.comment.clone()}</td>
            </tr>
        }
    };
    let rows = table.columns.iter().map(|it| row(it, false)).chain(table.partition_keys.iter().map(|it| row(it, true)));
    let serde = table.serde.as_deref().and_then(|class| class.rsplit('.').next());
    let storage = Vec::from_iter([Some(table.kind.as_str()), serde, table.location.as_deref()].into_iter().flatten());
    view! {
        {table.comment.clone().map(|comment| view! { <p>{comment}</p> })}
        <table aria-label=t("Columns")><tbody>{rows.collect_view()}</tbody></table>
        <p class="help">{storage.join(" · ")}</p>
    }
    .into_any()
}

//! A list, with a row for each item. The usual fields of a record are the cells of its row.

use drover_compiler::Value;
use drover_compiler::spec::{Field, Shape};
use leptos::prelude::*;

use super::notes::notes;
use super::record::{labelled_fields, opens_when_used, unknown_controls, unknown_fields};
use super::{Slot, control, output_name};
use crate::later;
use crate::model::notation;
use crate::model::words::{say, t, tf};
use crate::view::icon::icon;
use crate::view::widgets::{IconButton, afresh, indexed};

/// How many cells fit beside each other.
const CELLS: usize = 3;

pub fn list(slot: Slot, item: Shape) -> AnyView {
    let count = Memo::new(move |_| slot.value.read().items().len());
    let add = move |_| {
        let index = count.get();
        let fresh = output_name::fresh_output(slot).unwrap_or_else(|| blank(item));
        slot.set(Value::list(slot.value.get().items().iter().cloned().chain([fresh])));
        slot.focus(index.into());
    };
    let item_row = move |index: usize| {
        let raise = move |_| {
            let mut items = slot.value.get().items().to_vec();
            items.swap(index - 1, index);
            slot.set(Value::list(items));
        };
        let member = slot.item(index);
        let actions = move || {
            view! {
                <IconButton
                    icon="up"
                    label=tf("Move {item} up", &[&member.label()])
                    attr:disabled=index == 0
                    on:click=raise
                />
                <IconButton
                    icon="close"
                    label=tf("Remove {item}", &[&member.label()])
                    on:click=move |_| slot.remove(index.into())
                />
            }
            .into_any()
        };
        row(member, item, actions)
    };
    view! {
        <div class="list" id=slot.id()>
            {move || (count.get() > 0).then(|| headings(item))}
            {indexed(move || count.get(), item_row)}
            {notes(slot, move |key| !matches!(key, drover_compiler::Key::Index(index) if *index < count.get()))}
            <div class="list-actions">
                <button class="quiet" aria-label=tf("Add to {list}", &[&slot.label()]) on:click=add>
                    {icon("plus")}
                    {t("Add")}
                </button>
                {later::view(move |it| it.column_paster(slot, item))}
            </div>
        </div>
    }
    .into_any()
}

pub fn blank(shape: Shape) -> Value {
    match shape {
        Shape::Record(_) | Shape::Map(_) => Value::object::<&str>([]),
        Shape::List(_) => Value::list([]),
        _ => "".into(),
    }
}

/// The fields that get a cell, and those that are folded away below.
fn cells_and_rest(fields: &'static [Field]) -> (Vec<&'static Field>, Vec<&'static Field>) {
    let fits =
        |field: &&Field| !field.advanced && !matches!(field.shape, Shape::List(_) | Shape::Record(_) | Shape::Map(_));
    let cells: Vec<_> = fields.iter().filter(fits).take(CELLS).collect();
    let rest = fields.iter().filter(|field| cells.iter().all(|cell| cell.name != field.name)).collect();
    (cells, rest)
}

fn cell_class(field: &Field) -> &'static str {
    match field.shape {
        Shape::Expression => "cell wide",
        Shape::Flag => "cell narrow",
        _ => "cell",
    }
}

fn headings(shape: Shape) -> Option<AnyView> {
    let Shape::Record(fields) = shape else { return None };
    Some(
        view! {
            <div class="cells headings" aria-hidden="true">
                {heading_cells(fields)}
            </div>
        }
        .into_any(),
    )
}

pub fn heading_cells(fields: &'static [Field]) -> Vec<AnyView> {
    let heading = |field: &Field| {
        view! {
            <span class=cell_class(field) title=say(field.help)>
                {say(field.label)}
            </span>
        }
        .into_any()
    };
    cells_and_rest(fields).0.into_iter().map(heading).collect()
}

/// One item or entry, with `actions` among its cells and all its diagnostics below.
pub fn row(member: Slot, shape: Shape, actions: impl Fn() -> AnyView + Clone + Send + Sync + 'static) -> AnyView {
    let slot = member.in_a_row();
    let fits = move || notation::fits(shape, &slot.value.read());
    let contents = move |fits| match shape {
        Shape::Record(fields) if fits => record_row(slot, fields, actions()),
        _ => view! {
            <div class="cells">
                <div class="cell wide">{control(slot, shape)}</div>
                {actions()}
            </div>
        }
        .into_any(),
    };
    view! { <div class="row">{afresh(fits, contents)}{notes(member, |_| true)}</div> }.into_any()
}

fn record_row(slot: Slot, fields: &'static [Field], actions: AnyView) -> AnyView {
    let (cells, rest) = cells_and_rest(fields);
    let cell = |field: &Field| view! { <div class=cell_class(field)>{control(slot.field(field), field.shape)}</div> };
    let is_open = opens_when_used(slot, rest.clone());
    let shows_rest = Memo::new(move |_| is_open.get());
    view! {
        <div class="cells" id=slot.id()>
            {cells.into_iter().map(cell).collect_view()}
            <IconButton
                icon="more"
                label=tf("More options of {item}", &[&slot.label()])
                attr:disabled=rest.is_empty()
                attr:aria-expanded=move || is_open.get().to_string()
                on:click=move |_| is_open.update(|is_open| *is_open = !*is_open)
            />
            {actions}
        </div>
        {move || shows_rest.get().then(|| view! { <div class="record">{labelled_fields(slot, &rest)}</div> })}
        {unknown_controls(slot, unknown_fields(slot, fields.iter().map(|field| field.name).collect()))}
    }
    .into_any()
}

//! An object whose keys the user chooses, such as parameters or settings.

use drover_compiler::spec::Shape;
use drover_compiler::{Key, Path, Value};
use ecow::EcoString;
use leptos::prelude::*;

use super::list::{heading_cells, row};
use super::notes::notes;
use super::{NameBox, Slot};
use crate::model::command::Command;
use crate::model::words::{t, tf};
use crate::view::widgets::IconButton;

pub fn map(slot: Slot, entry: Shape) -> AnyView {
    let keys = Memo::new(move |_| slot.value.read().entries().iter().map(|(key, _)| key.clone()).collect::<Vec<_>>());
    let (editor, path) = (slot.editor, slot.path());
    // Moves the entry `old` to the key `new`, or makes a new one. It may run as the form goes, so it holds no slot.
    let name_entry = move |old: Option<EcoString>| {
        let path = path.clone();
        Box::new(move |new: EcoString| {
            let entries = editor.document().root().at(&path).clone();
            if entries.position(&new).is_some() {
                return Err(tf("There already is a `{name}`.", &[&new]));
            }
            let is_parameter = path == Path::default().then("parameters");
            let moved = |old: &EcoString| {
                let removal = Command::Remove(path.then(old.as_str()));
                Command::Batch(vec![removal, Command::Set(path.then(new.as_str()), entries.get(old).clone())])
            };
            editor.apply(match &old {
                Some(old) if is_parameter => Command::RenameParameter { old: old.clone(), new: new.clone() },
                Some(old) => moved(old),
                None => Command::Set(path.then(new.as_str()), first_value(entry)),
            });
            if old.is_none() {
                editor.focus(path.then(new.as_str()), None);
            }
            Ok(())
        })
    };
    let add = name_entry(None);
    let entry_row = move |key: EcoString| {
        let (member, removed) = (slot.entry(&key), StoredValue::new(Key::Field(key.clone())));
        let remove = move || {
            view! {
                <IconButton
                    icon="close"
                    label=tf("Remove {item}", &[&member.label()])
                    on:click=move |_| slot.remove(removed.get_value())
                />
            }
            .into_any()
        };
        view! {
            <div class="entry">
                <NameBox name=key.clone() label=tf("Name of {item}", &[&key]) rename=name_entry(Some(key.clone())) />
                {row(member, entry, remove)}
            </div>
        }
    };
    let headings = move || match entry {
        Shape::Record(fields) if !keys.read().is_empty() => Some(view! {
            <div class="entry" aria-hidden="true">
                <span class="headings">{t("Name")}</span>
                <div class="cells headings">{heading_cells(fields)}</div>
            </div>
        }),
        _ => None,
    };
    view! {
        <div class="list" id=slot.id()>
            {headings}
            <For each=move || keys.get() key=Clone::clone children=entry_row />
            {notes(slot, move |key| !matches!(key, Key::Field(name) if keys.read().contains(name)))}
            <NameBox name=EcoString::new() label=tf("Add to {list}", &[&slot.label()]) rename=add />
        </div>
    }
    .into_any()
}

/// A new entry. Where it must have a type, `string` is the likeliest.
fn first_value(shape: Shape) -> Value {
    let Shape::Record(fields) = shape else { return "".into() };
    let types = fields.iter().filter(|field| field.required && matches!(field.shape, Shape::Type));
    Value::object(types.map(|field| (field.name, "string".into())))
}

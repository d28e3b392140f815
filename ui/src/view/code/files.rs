//! A tab for each file, and the ways to add, rename and remove one.

use drover_compiler::Value;
use drover_protocol::SourceProblem;
use ecow::EcoString;
use leptos::html::Div;
use leptos::prelude::*;

use super::Sources;
use crate::browser::dom;
use crate::model::command::Command;
use crate::model::java;
use crate::model::words::{t, tf};
use crate::view::form::NameBox;
use crate::view::widgets::IconButton;

pub fn tabs(sources: Sources, problems: Memo<Vec<SourceProblem>>) -> AnyView {
    let names = Memo::new(move |_| Vec::from_iter(sources.files.read().entries().iter().map(|(name, _)| name.clone())));
    // The file that is being named. A new one has no name yet.
    let naming = RwSignal::new(None::<EcoString>);
    let tab = move |name: EcoString| {
        let own = StoredValue::new(name.clone());
        let has_errors = move || problems.read().iter().any(|it| it.is_error && it.file == **own.read_value());
        view! {
            <button
                role="tab"
                class:error=has_errors
                aria-selected=move || (sources.shown.get() == Some(own.get_value())).to_string()
                on:click=move |_| sources.show(&own.read_value())
                on:dblclick=move |_| naming.set(Some(own.get_value()))
            >
                {name.to_string()}
            </button>
        }
    };
    let remove = move |_| {
        sources.shown.get().into_iter().for_each(|it| sources.editor.apply(Command::Remove(sources.path(&it))))
    };
    let is_empty = move || names.read().is_empty();
    view! {
        <div role="tablist" aria-label=t("Files")>
            {move || names.get().into_iter().map(tab).collect_view()}
        </div>
        {move || naming.get().map(|old| name_box(sources, old, naming))}
        <IconButton icon="plus" label=t("Add a file") on:click=move |_| naming.set(Some(EcoString::new())) />
        <IconButton
            icon="pencil"
            label=t("Rename the file")
            attr:disabled=is_empty
            on:click=move |_| naming.set(sources.shown.get())
        />
        <IconButton icon="trash" label=t("Remove the file") attr:disabled=is_empty on:click=remove />
    }
    .into_any()
}

fn name_box(sources: Sources, old: EcoString, naming: RwSignal<Option<EcoString>>) -> AnyView {
    let (holder, name) = (NodeRef::<Div>::new(), old.clone());
    holder.on_load(|holder| dom::focus_within(&holder).unwrap_or_default());
    let rename = move |typed: EcoString| {
        let (new, files) = (java::file_name(&typed), sources.files.get());
        if files.position(&new).is_some() {
            return if old == new { Ok(()) } else { Err(tf("There already is a `{name}`.", &[&new])) };
        }
        let text = if old.is_empty() { Value::from(java::empty_class(&new).as_str()) } else { files.get(&old).clone() };
        sources
            .editor
            .apply(Command::Batch(vec![Command::Remove(sources.path(&old)), Command::Set(sources.path(&new), text)]));
        sources.show(&new);
        naming.set(None);
        Ok(())
    };
    let press = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Escape" && !event.is_composing() {
            event.prevent_default();
            naming.set(None);
        }
    };
    view! {
        <div class="naming" node_ref=holder on:keydown=press on:focusout=move |_| drop(naming.try_set(None))>
            <NameBox name label=t("File name").into() rename=Box::new(rename) />
        </div>
    }
    .into_any()
}

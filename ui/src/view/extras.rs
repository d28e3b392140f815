//! The forms for several nodes, which may be a group, and for a note.

use ecow::EcoString;
use leptos::prelude::*;

use super::icon::icon;
use super::widgets::{IconButton, afresh};
use crate::browser::dom::field_id;
use crate::model::command::Command;
use crate::model::graph::Names;
use crate::model::groups::{self, Group};
use crate::model::notes::{self, Note};
use crate::model::placement::layout_path;
use crate::model::words::{counted, t};
use crate::state::{Editor, Stage};

pub fn nodes_form(editor: Editor, names: Names) -> AnyView {
    let (stage, count) = (expect_context::<Stage>(), names.len());
    let group = Memo::new(move |_| groups::of(&editor.document(), &names));
    let title = move |key: Option<EcoString>| {
        let title = move || group.get().unwrap_or_default().title;
        let rename = move |title| Group { title, ..group.get().unwrap_or_default() }.store();
        key.map(|key| text_field(editor, t("Title"), &key, Signal::derive(title), Box::new(rename))).into_any()
    };
    let fold = move || {
        let word = if group.get()?.is_folded { t("Unfold") } else { t("Fold") };
        Some(view! { <button title="E" on:click=move |_| stage.fold()>{icon("chevron")}{word}</button> })
    };
    view! {
        <header>
            <h2>{counted(&count, "{count} node")}</h2>
            <IconButton
                icon="trash"
                label=t("Delete the nodes")
                keys="Delete"
                on:click=move |_| editor.remove_selected()
            />
        </header>
        <div class="form">
            <p class="about">
                {t("Drag one to move them all. Ctrl+C copies them, for this tab or another. \
                    A Join or a Union All that you add now takes their rows.")}
            </p>
            {afresh(move || group.get().map(|group| group.key), title)}
            <div class="buttons">
                <button title="G" on:click=move |_| stage.group()>
                    {icon("frame")}
                    {move || if group.read().is_some() { t("Ungroup") } else { t("Make a group") }}
                </button>
                {fold}
                <button title="Ctrl+D" on:click=move |_| stage.duplicate()>{icon("copy")}{t("Duplicate")}</button>
                <button title="L" on:click=move |_| stage.arrange()>{icon("arrange")}{t("Arrange these")}</button>
            </div>
        </div>
    }
    .into_any()
}

pub fn note_form(editor: Editor, key: EcoString) -> AnyView {
    let own = key.clone();
    let note = Memo::new(move |_| notes::find(&editor.document(), &own).unwrap_or_default());
    let write = move |text| Note { text, ..note.get() }.store();
    view! {
        <header>
            <h2>{t("Note")}</h2>
            <IconButton
                icon="trash"
                label=t("Delete the note")
                keys="Delete"
                on:click=move |_| editor.remove_selected()
            />
        </header>
        <div class="form note-form">
            <p class="about">{t("It shows on the canvas, and stays out of the script.")}</p>
            {text_field(editor, t("Text"), &key, Signal::derive(move || note.get().text), Box::new(write))}
        </div>
    }
    .into_any()
}

/// For the text of the entry `key` in the layout.
fn text_field(
    editor: Editor,
    label: &'static str,
    key: &str,
    text: Signal<EcoString>,
    store: Box<dyn Fn(EcoString) -> Command>,
) -> AnyView {
    let (area, path) = (NodeRef::<leptos::html::Textarea>::new(), layout_path(key));
    // Setting the text that is there already would break off an input method's composition.
    Effect::new(move || {
        area.get().filter(|area| text.get() != area.value()).inspect(|area| area.set_value(&text.get()));
    });
    let id = field_id(&path);
    let input = move |event| editor.apply_in_run(store(event_target_value(&event).into()), path.clone());
    view! {
        <div class="field">
            <label for=id.clone()>{label}</label>
            <textarea node_ref=area id=id.clone() rows="1" on:input=input></textarea>
        </div>
    }
    .into_any()
}

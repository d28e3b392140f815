//! Asks before another workflow replaces one that autosave could not keep.

use drover_compiler::Document;
use leptos::prelude::*;

use crate::model::words::t;
use crate::state::{Library, Shell};

pub fn unsaved(next: Document) -> AnyView {
    let (library, shell) = (expect_context::<Library>(), expect_context::<Shell>());
    let next = StoredValue::new(next);
    let go_on = move || {
        library.replace(next.get_value());
        shell.close_dialog();
    };
    let save = move |_| {
        library.save();
        go_on();
    };
    view! {
        <p>{t("The browser's storage is full or disabled, so opening another workflow would lose your changes.")}</p>
        <div class="actions">
            <button on:click=move |_| shell.close_dialog()>{t("Keep editing")}</button>
            <button on:click=move |_| go_on()>{t("Discard and open")}</button>
            <button class="primary" on:click=save>
                {t("Save and open")}
            </button>
        </div>
    }
    .into_any()
}

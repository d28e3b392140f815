//! A value that no control fits, as JSON.

use drover_compiler::Value;
use leptos::prelude::*;

use super::Slot;
use crate::model::command::Command;
use crate::model::words::{say, tf};
use crate::state::Shell;
use crate::view::widgets::IconButton;

pub fn raw(slot: Slot) -> AnyView {
    let (editor, shell, path) = (slot.editor, expect_context::<Shell>(), slot.path());
    let change = move |event| match serde_json::from_str::<Value>(&event_target_value(&event)) {
        Ok(value) => editor.apply(Command::Set(path.clone(), value)),
        Err(cause) => {
            shell.complain(tf("That is not JSON, so the value stays as it was: {cause}.", &[&say(&cause.to_string())]))
        }
    };
    let remove = move || {
        let label = tf("Remove {item}", &[&slot.label()]);
        view! { <IconButton icon="close" label on:click=move |_| slot.set(Value::Null) /> }
    };
    view! {
        <div class="cells">
            <textarea
                class="raw scratch"
                id=slot.id()
                rows="2"
                spellcheck="false"
                aria-label=tf("{item} as JSON", &[&slot.label()])
                aria-invalid=move || slot.invalid()
                prop:value=move || serde_json::to_string(&*slot.value.read()).unwrap_or_default()
                on:change=change
            ></textarea>
            {slot.is_field().then(remove)}
        </div>
    }
    .into_any()
}

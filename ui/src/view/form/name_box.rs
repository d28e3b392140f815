//! A name that takes effect on Enter or on leaving the box, since its half-typed forms may be other things' names.

use std::rc::Rc;

use ecow::EcoString;
use leptos::prelude::*;
use web_sys::{Event, EventTarget, FocusEvent, HtmlInputElement, KeyboardEvent};

use crate::browser::dom;
use crate::model::words::t;
use crate::state::Shell;

/// Makes the change, or says why it cannot be made.
type Rename = Box<dyn Fn(EcoString) -> Result<(), String>>;

/// With an empty `name`, it names something new each time.
#[component]
pub fn NameBox(name: EcoString, label: String, rename: Rename) -> impl IntoView {
    let shell = expect_context::<Shell>();
    let (current, restored) = (name.clone(), name.clone());
    let commit = Rc::new(move |event: &Event, next_focus: Option<EventTarget>| {
        let input = event_target::<HtmlInputElement>(event);
        let typed = EcoString::from(input.value().trim());
        // Once renamed, a box with the new name takes this one's place.
        input.set_value(&current);
        if !typed.is_empty() && typed != current {
            next_focus.and_then(dom::keep_focus_through_rebuild);
            rename(typed).unwrap_or_else(|reason| shell.inform(reason));
        }
    });
    let on_leaving = Rc::clone(&commit);
    let press = move |event: KeyboardEvent| match event.key().as_str() {
        _ if event.is_composing() => {}
        "Enter" => {
            // The focus may move on before the key types its line break.
            event.prevent_default();
            commit(&event, event.target());
        }
        "Escape" => event_target::<HtmlInputElement>(&event).set_value(&restored),
        _ => {}
    };
    view! {
        <input
            class="name-box scratch"
            aria-label=label
            placeholder=name.is_empty().then_some(t("Type a new name, then Enter"))
            spellcheck="false"
            autocomplete="off"
            value=name.to_string()
            on:focus=dom::select_all
            on:blur=move |event: FocusEvent| on_leaving(&event, event.related_target())
            on:keydown=press
        />
    }
    .into_any()
}

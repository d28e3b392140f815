//! Small parts that several views use.

use std::ops::Range;
use std::sync::Arc;

use drover_compiler::Severity;
use leptos::html::Input;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, File, HtmlInputElement, PointerEvent};

use super::icon::icon;
use crate::model::words::{counted, say};

#[component]
pub fn IconButton(
    icon: &'static str,
    #[prop(into)] label: String,
    #[prop(optional)] keys: Option<&'static str>,
) -> impl IntoView {
    let title = keys.map_or_else(|| label.clone(), |keys| format!("{label} ({keys})"));
    view! {
        <button type="button" class="icon-button" aria-label=label title=title>
            {self::icon(icon)}
        </button>
    }
}

/// A button that opens the browser's file chooser.
pub fn file_button(text: &'static str, label: String, accept: &'static str, take: Box<dyn Fn(File)>) -> AnyView {
    let picker = NodeRef::<Input>::new();
    let picked = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        let Some(file) = input.files().and_then(|files| files.get(0)) else { return };
        // Choosing the same file again must count, since it may have changed.
        input.set_value("");
        take(file);
    };
    view! {
        <button aria-label=label on:click=move |_| picker.get().into_iter().for_each(|picker| picker.click())>
            {text}
        </button>
        <input node_ref=picker type="file" accept=accept hidden on:change=picked />
    }
    .into_any()
}

pub fn file_label(file: &File) -> String {
    format!("{} · {}", file.name(), counted(&(file.size() as u64), "{count} byte"))
}

/// Text in which backticks mark code.
pub fn prose(text: &str) -> AnyView {
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => part.to_owned().into_any(),
        _ => view! { <code>{part.to_owned()}</code> }.into_any(),
    };
    // Backticks that do not pair up are the user's own.
    match text.matches('`').count() % 2 {
        0 => text.split('`').enumerate().map(part).collect_view().into_any(),
        _ => text.to_owned().into_any(),
    }
}

/// [`prose`] of a library.
pub fn told(english: &str) -> AnyView {
    prose(&say(english))
}

/// Builds `view` from new elements whenever `key` changes, so that no focus or open fold carries over.
pub fn afresh<K: Clone + PartialEq + Send + Sync + 'static>(
    key: impl Fn() -> K + Send + Sync + 'static,
    view: impl Fn(K) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let key = Memo::new(move |_| key());
    let turn = Memo::new(move |last: Option<&usize>| {
        // Tracking alone would leave the key to be computed later, and that would count as a change.
        key.with(|_| ());
        last.map_or(0, |last| last + 1)
    });
    numbered(Box::new(move || turn.get()..turn.get() + 1), Arc::new(move |_| view(key.get_untracked())))
}

/// A view for each index below `count`. A change of count leaves the others as they are.
pub fn indexed(
    count: impl Fn() -> usize + Send + Sync + 'static,
    view: impl Fn(usize) -> AnyView + Send + Sync + 'static,
) -> AnyView {
    let count = Memo::new(move |_| count());
    numbered(Box::new(move || 0..count.get()), Arc::new(view))
}

/// Not generic, so that the page has its code once.
fn numbered(
    numbers: Box<dyn Fn() -> Range<usize> + Send>,
    view: Arc<dyn Fn(usize) -> AnyView + Send + Sync>,
) -> AnyView {
    view! { <For each=numbers key=Clone::clone children=move |number| view(number) /> }.into_any()
}

/// The name of both the CSS class and the icon.
pub fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

#[derive(Clone, Copy)]
pub enum Side {
    Bottom,
    Right,
}

/// Drags the size of the pane at one side of the window.
#[component]
pub fn Splitter(side: Side) -> impl IntoView {
    let capture = |event: PointerEvent| {
        event.prevent_default();
        event_target::<Element>(&event).set_pointer_capture(event.pointer_id()).ok();
    };
    let drag = move |event: PointerEvent| {
        let splitter = event_target::<Element>(&event);
        let Some(panes) = splitter.parent_element().filter(|_| splitter.has_pointer_capture(event.pointer_id())) else {
            return;
        };
        let bounds = panes.get_bounding_client_rect();
        let (property, size) = match side {
            Side::Bottom => ("--dock", bounds.bottom() - f64::from(event.client_y())),
            Side::Right => ("--inspector", bounds.right() - f64::from(event.client_x())),
        };
        web_sys::HtmlElement::style(panes.unchecked_ref()).set_property(property, &format!("{size}px")).ok();
    };
    let class = match side {
        Side::Bottom => "splitter bottom",
        Side::Right => "splitter right",
    };
    view! { <div class=class on:pointerdown=capture on:pointermove=drag></div> }
}

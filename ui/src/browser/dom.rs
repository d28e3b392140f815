//! Finding and focusing elements.

use drover_compiler::{Key, Path, Span};
use leptos::prelude::{document, event_target, request_animation_frame};
use wasm_bindgen::prelude::*;
use web_sys::{
    Element, Event, EventTarget, FocusEvent, HtmlDialogElement, HtmlElement, HtmlInputElement, HtmlTextAreaElement,
    ScrollIntoViewOptions, ScrollLogicalPosition,
};

/// The id of the element that shows the value at `path`.
pub fn field_id(path: &[Key]) -> String {
    format!("field:{}", Path(path.to_vec())).replace(char::is_whitespace, "+")
}

/// The event's target, or the nearest element around it, that matches `selector`.
pub fn closest(event: &Event, selector: &str) -> Option<Element> {
    event.target()?.dyn_into::<Element>().ok()?.closest(selector).ok()?
}

/// Puts the caret in the field at `path`, or in the nearest one around it, with `span` selected.
pub fn focus_field(path: &Path, span: Option<Span>) -> Option<()> {
    const CONTROLS: &str = "textarea, input, select";
    let field = (1..=path.len()).rev().find_map(|end| document().get_element_by_id(&field_id(&path[..end])))?;
    let mut inner = field.clone();
    while let Ok(Some(fold)) = inner.closest("details:not([open])") {
        fold.set_attribute("open", "").ok()?;
        inner = fold;
    }
    let within = |selector| field.query_selector(selector).ok().flatten();
    let control = if field.matches(CONTROLS).ok()? { field.clone() } else { within(CONTROLS).or(within("button"))? };
    control.dyn_ref::<HtmlElement>()?.focus().ok()?;
    scroll_to(&control);
    let text_box = control.dyn_ref::<HtmlTextAreaElement>()?;
    let span = span?.in_utf16(&text_box.value());
    text_box.set_selection_range(span.start, span.end).ok()
}

pub fn scroll_to(element: &Element) {
    let options = ScrollIntoViewOptions::new();
    options.set_block(ScrollLogicalPosition::Nearest);
    element.scroll_into_view_with_scroll_into_view_options(&options);
}

/// Should the inspector be built anew before the next frame, focuses the control that stands where `target` did.
pub fn keep_focus_through_rebuild(target: EventTarget) -> Option<()> {
    let controls = || document().query_selector_all(".inspector :is(textarea, input, select, button)").ok();
    let before = controls()?;
    let index = (0..before.length()).find(|&index| before.get(index).is_some_and(|control| *control == target))?;
    request_animation_frame(move || {
        let is_lost = document().active_element() == document().body().map(Into::into);
        if let Some(control) = controls().and_then(|after| after.get(index)).filter(|_| is_lost) {
            control.unchecked_ref::<HtmlElement>().focus().ok();
        }
    });
    Some(())
}

pub fn focus_selected_card() -> Option<()> {
    const SELECTED: &str = ".frame :is(.selected > .handle, .note.selected, .card.selected:not([hidden]))";
    focus_first(SELECTED)
}

pub fn focus_first(selector: &str) -> Option<()> {
    document().query_selector(selector).ok()??.dyn_ref::<HtmlElement>()?.focus().ok()
}

pub fn focus_within(element: &Element) -> Option<()> {
    element.query_selector("input").ok()??.dyn_ref::<HtmlElement>()?.focus().ok()
}

/// As if from the keyboard, so that the browser reports the input and scrolls to the caret.
pub fn type_text(text: &str) {
    exec_command(if text.is_empty() { "delete" } else { "insertText" }, false, text);
}

pub fn focus_card(name: &str) -> Option<()> {
    document().query_selector(&format!("[data-node={}]", escape(name))).ok()??.dyn_ref::<HtmlElement>()?.focus().ok()
}

/// The node whose card has the focus.
pub fn focused_node() -> Option<String> {
    document().active_element()?.get_attribute("data-node")
}

/// Text that was selected before a card took the focus no longer counts.
pub fn has_selected_text() -> bool {
    focused_node().is_none() && selection().to_string().length() > 0
}

pub fn close_dialog() -> Option<()> {
    document().query_selector("dialog[open]").ok()??.dyn_ref().map(HtmlDialogElement::close)
}

/// Calls `changed` soon, and then whenever the size of `element` changes, for as long as the page lives.
pub fn on_resize(element: &Element, changed: impl Fn() + 'static) {
    ResizeObserver::new(Closure::<dyn Fn()>::new(changed).into_js_value()).observe(element);
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = CSS)]
    fn escape(text: &str) -> String;
    #[wasm_bindgen(js_namespace = document, js_name = execCommand)]
    fn exec_command(command: &str, shows_controls: bool, value: &str);
    #[wasm_bindgen(js_name = getSelection)]
    fn selection() -> js_sys::Object;

    type ResizeObserver;
    #[wasm_bindgen(constructor)]
    fn new(changed: JsValue) -> ResizeObserver;
    #[wasm_bindgen(method)]
    fn observe(this: &ResizeObserver, element: &Element);
}

pub fn select_all(event: FocusEvent) {
    event_target::<HtmlInputElement>(&event).select();
}

pub fn is_in_expression() -> bool {
    document().active_element().is_some_and(|element| element.class_list().contains("expression"))
}

/// Types `text` at the caret of the expression that has the focus, if one has.
pub fn insert_at_caret(text: &str) -> Option<()> {
    let focused = document().active_element().filter(|_| is_in_expression())?;
    let text_box = focused.dyn_ref::<HtmlTextAreaElement>()?;
    let (start, end) = (text_box.selection_start().ok()??, text_box.selection_end().ok()??);
    text_box.set_range_text_with_start_and_end_and_mode(text, start, end, "end").ok()?;
    text_box.dispatch_event(&Event::new("input").ok()?).ok().map(drop)
}

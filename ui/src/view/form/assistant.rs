//! Help while an expression is typed: the list of completions, and the signature of the call at the caret.

use drover_compiler::Span;
use drover_compiler::assist::{self, Completions, Signature, Suggestion, SuggestionKind};
use leptos::html::Textarea;
use leptos::prelude::*;
use web_sys::{HtmlTextAreaElement, KeyboardEvent};

use super::Slot;
use crate::browser::dom;
use crate::later;
use crate::model::words::t;
use crate::view::widgets::told;

#[derive(Clone, Copy)]
pub struct Assistant {
    slot: Slot,
    area: NodeRef<Textarea>,
    offered: RwSignal<Completions>,
    /// The suggestion that Enter takes.
    active: RwSignal<usize>,
    signature: RwSignal<Option<Signature>>,
}

/// The box's text, and the bytes before its caret.
fn text_and_caret(area: &HtmlTextAreaElement) -> Option<(String, usize)> {
    let (text, units) = (area.value(), area.selection_end().ok()?? as usize);
    let caret = char::decode_utf16(text.encode_utf16().take(units)).flatten().map(char::len_utf8).sum();
    Some((text, caret))
}

impl Assistant {
    pub fn new(slot: Slot, area: NodeRef<Textarea>) -> Self {
        Self { slot, area, offered: RwSignal::default(), active: RwSignal::new(0), signature: RwSignal::new(None) }
    }

    pub fn is_open(self) -> bool {
        !self.offered.read().suggestions.is_empty()
    }

    pub fn list_id(self) -> String {
        self.slot.id() + ":suggestions"
    }

    fn option_id(self, index: usize) -> String {
        format!("{}:{index}", self.list_id())
    }

    pub fn active_id(self) -> Option<String> {
        self.is_open().then(|| self.option_id(self.active.get()))
    }

    /// Unless it `is_asked` for, a list opens only in the middle of a name.
    pub fn suggest(self, is_asked: bool) -> Option<()> {
        self.follow_caret();
        let (text, caret) = text_and_caret(&self.area.get_untracked()?)?;
        if !is_asked && !text[..caret].ends_with(|c: char| c.is_alphanumeric() || "_.{".contains(c)) {
            return None;
        }
        let checked = self.slot.editor.checked.read_untracked();
        let found = untrack(later::get)?.completions(&checked, &self.slot.path(), &text, caret);
        let is_typed_out = found.suggestions.first()?.text.eq_ignore_ascii_case(&text[found.range.clone()]);
        (is_asked || !is_typed_out).then(|| {
            self.active.set(0);
            self.offered.set(found);
        })
    }

    pub fn follow_caret(self) {
        let signature = self.area.get_untracked().and_then(|area| {
            let (text, caret) = text_and_caret(&area)?;
            assist::signature(&text, caret)
        });
        self.close();
        self.signature.set(signature);
    }

    /// It may be called as the form goes.
    pub fn close(self) {
        self.offered.try_set(Completions::default());
        self.signature.try_set(None);
    }

    fn accept(self, index: usize) -> Option<()> {
        let (area, offered) = (self.area.get_untracked()?, self.offered.get_untracked());
        let (text, suggestion) = (area.value(), offered.suggestions.get(index)?);
        let span = Span::new(offered.range.clone()).in_utf16(&text);
        area.set_selection_range(span.start, span.end).ok()?;
        let has_bracket = suggestion.kind == SuggestionKind::Function && text[offered.range.end..].starts_with('(');
        dom::type_text(if has_bracket { suggestion.text.trim_end_matches(['(', ')']) } else { &suggestion.text });
        if suggestion.kind != SuggestionKind::Input {
            self.follow_caret();
        }
        Some(())
    }

    /// Takes the keys that steer the list. While an input method composes, they are its own.
    pub fn press(self, event: &KeyboardEvent) {
        let (count, active) = (self.offered.read_untracked().suggestions.len(), self.active.get_untracked());
        let has_modifier = event.ctrl_key() || event.meta_key() || event.shift_key();
        match event.key().as_str() {
            _ if event.is_composing() => return,
            " " if event.ctrl_key() => _ = self.suggest(true),
            _ if count == 0 || has_modifier => return,
            key @ ("ArrowDown" | "ArrowUp") => {
                self.active.set((active + if key == "ArrowDown" { 1 } else { count - 1 }) % count);
                let option = document().get_element_by_id(&self.option_id(self.active.get_untracked()));
                option.inspect(dom::scroll_to);
            }
            "Enter" | "Tab" => _ = self.accept(active),
            "Escape" => self.follow_caret(),
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    }

    pub fn view(self) -> AnyView {
        let option = move |(index, suggestion): (usize, &Suggestion)| {
            let detail = match (&suggestion.data_type, suggestion.kind) {
                (Some(data_type), _) => data_type.to_string(),
                (None, SuggestionKind::Input) => t("input").into(),
                _ => String::new(),
            };
            let text = suggestion.text.to_string();
            view! {
                <li
                    role="option"
                    id=self.option_id(index)
                    class=format!("{:?}", suggestion.kind).to_lowercase()
                    aria-selected=move || (self.active.get() == index).to_string()
                    on:click=move |_| _ = self.accept(index)
                >
                    <span>{if text.ends_with('(') { text + "…)" } else { text }}</span>
                    " "
                    <span class="type">{detail}</span>
                </li>
            }
        };
        let list = move || {
            let options = self.offered.read().suggestions.iter().enumerate().map(option).collect_view();
            view! { <ul role="listbox" id=self.list_id() aria-label=t("Suggestions") tabindex="-1">{options}</ul> }
        };
        let about = move || {
            let offered = self.offered.read();
            let function = offered.suggestions.get(self.active.get()).and_then(|it| it.function);
            function.map(|function| Signature { function, argument: 0..0 }).or(self.signature.get()).map(signature)
        };
        // A press in it must not take the focus from the expression.
        let panel = move || {
            view! {
                <div class="assistant" on:mousedown=|event| event.prevent_default()>
                    {self.is_open().then(list)}
                    {about}
                </div>
            }
        };
        (move || (self.is_open() || self.signature.read().is_some()).then(panel)).into_any()
    }
}

fn signature(Signature { function, argument }: Signature) -> AnyView {
    let usage = function.usage;
    view! {
        <p role="note" aria-label=t("Signature")>
            <code>{&usage[..argument.start]}<strong>{&usage[argument.clone()]}</strong>{&usage[argument.end..]}</code>
            {told(function.help)}
        </p>
    }
    .into_any()
}

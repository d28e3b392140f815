//! A box for any text. A copy of the text lies behind it, which gives it its height, colours and underlines.

use drover_compiler::Value;
use drover_compiler::assist::{self, ColumnRename, TokenClass};
use drover_compiler::spec::Shape;
use leptos::html::Textarea;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Event, InputEvent, KeyboardEvent};

use super::Slot;
use super::assistant::Assistant;
use crate::later;
use crate::model::command::Command;
use crate::model::words::tf;
use crate::model::{marking, notation};
use crate::state::Shell;
use crate::view::widgets::severity_name;

pub fn text_box(slot: Slot, shape: Shape) -> AnyView {
    let area = NodeRef::<Textarea>::new();
    let typed = RwSignal::new(String::new());
    let text = Memo::new(move |_| {
        let value =
            Some(slot.value.get()).filter(|value| slot.is_field() || *value != Value::from("")).unwrap_or_default();
        // The user's own spelling stays, as long as it means the value.
        Some(typed.get())
            .filter(|typed| notation::read(shape, typed) == value)
            .unwrap_or_else(|| notation::show(shape, &value))
    });
    // Setting the text that is there already would break off an input method's composition.
    Effect::new(move || {
        if let Some(area) = area.get().filter(|area| area.value() != *text.read()) {
            area.set_value(&text.read());
        }
    });
    let is_expression = matches!(shape, Shape::Expression);
    let assistant = is_expression.then(|| Assistant::new(slot, area));
    let (shell, rename) = (expect_context::<Shell>(), StoredValue::new(None::<Option<ColumnRename>>));
    let input = move |event: Event| {
        // The places that name a column are found at the first keystroke, and again after an undo.
        if rename.read_value().is_none() || *typed.read() != *text.read() {
            rename.set_value(Some(begin_rename(slot, shell)));
        }
        typed.set(event_target_value(&event));
        let edits = rename.read_value().iter().flatten().flat_map(|it| it.edits(&typed.read())).collect::<Vec<_>>();
        let followers = edits.into_iter().map(|(path, value)| Command::Set(path, value));
        slot.type_in(notation::read(shape, &typed.read()), followers);
        let is_typed =
            event.dyn_ref::<InputEvent>().is_some_and(|it| it.input_type() != "insertFromPaste" && !it.is_composing());
        assistant.inspect(|it| if is_typed { _ = it.suggest(false) } else { it.close() });
    };
    let leave = move |_| {
        rename.try_set_value(None);
        assistant.inspect(|it| it.close());
    };
    let follow_caret = move |event: KeyboardEvent| {
        let is_move = matches!(event.key().as_str(), "ArrowLeft" | "ArrowRight" | "Home" | "End");
        assistant.filter(|_| is_move && !event.is_composing()).inspect(|it| it.follow_caret());
    };
    let has_lines = matches!(shape, Shape::Expression | Shape::Prose | Shape::Code);
    let press = move |event: KeyboardEvent| {
        assistant.inspect(|it| it.press(&event));
        if event.key() == "Enter" && !has_lines && !event.is_composing() {
            event.prevent_default();
        }
    };
    let is_prose = matches!(shape, Shape::Prose) || slot.path() == drover_compiler::Path::default().then("name");
    view! {
        <div class="text-box" class:prose=is_prose class:code=matches!(shape, Shape::Code)>
            <div class="backdrop" aria-hidden="true">
                {move || marked(slot, &text.read(), is_expression)}
            </div>
            <textarea
                node_ref=area
                id=slot.id()
                class:expression=is_expression
                rows="1"
                spellcheck=is_prose.to_string()
                autocapitalize="off"
                aria-label=slot.label()
                aria-invalid=move || slot.invalid()
                on:input=input
                aria-autocomplete=is_expression.then_some("list")
                aria-controls=move || assistant.filter(|it| it.is_open()).map(Assistant::list_id)
                aria-activedescendant=move || assistant.and_then(Assistant::active_id)
                on:keydown=press
                on:keyup=follow_caret
                on:click=move |_| _ = assistant.map(Assistant::follow_caret)
                on:compositionend=move |_| _ = assistant.map(|it| it.suggest(false))
                on:blur=leave
            ></textarea>
            {assistant.map(|assistant| later::view(move |it| it.assistant(assistant)))}
        </div>
    }
    .into_any()
}

fn begin_rename(slot: Slot, shell: Shell) -> Option<ColumnRename> {
    let rename = ColumnRename::of(&slot.editor.logic.read_untracked(), &slot.path())?;
    if let Some(join) = rename.joins.first() {
        shell.inform(tf("`{join}` gave this column and its namesake as one. Under two names it gives both.", &[join]));
    }
    Some(rename)
}

fn marked(slot: Slot, text: &str, is_expression: bool) -> AnyView {
    // A span counts in the value, so it says nothing about a text with escapes.
    let is_verbatim = slot.value.read().text().as_deref() == Some(text);
    let diagnostics = slot.diagnostics.read();
    let spans =
        diagnostics.iter().filter(|_| is_verbatim).filter_map(|found| Some((found.span?.range(), found.severity())));
    let colours = if is_expression { assist::tokens(text) } else { Vec::new() };
    let stretches = marking::stretches(text, &colours, &spans.collect::<Vec<_>>());
    let coloured = |(text, colour, _): &(&str, Option<TokenClass>, _)| {
        view! { <span class=colour.map(colour_name)>{text.to_string()}</span> }
    };
    let underlined = stretches.chunk_by(|a, b| a.2 == b.2).map(|run| {
        let inner = run.iter().map(coloured).collect_view();
        match run[0].2 {
            Some(severity) => view! { <mark class=severity_name(severity)>{inner}</mark> }.into_any(),
            None => inner.into_any(),
        }
    });
    // The last space keeps a final empty line from collapsing.
    (underlined.collect_view(), " ").into_any()
}

fn colour_name(class: TokenClass) -> &'static str {
    match class {
        TokenClass::Keyword => "keyword",
        TokenClass::Function => "call",
        TokenClass::Text => "string",
        TokenClass::Number | TokenClass::Parameter => "literal",
        TokenClass::Comment => "comment",
    }
}

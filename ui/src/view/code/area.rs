//! The text of one file. The browser's own text area takes the keys, so input methods and screen readers work. Its
//! letters are clear, and a coloured copy of the lines near the view lies behind them.

use std::ops::Range;

use drover_compiler::Span;
use drover_protocol::SourceProblem;
use ecow::EcoString;
use leptos::html::{Div, Textarea};
use leptos::prelude::*;
use web_sys::{HtmlTextAreaElement, KeyboardEvent};

use super::Sources;
use crate::browser::dom;
use crate::model::command::Command;
use crate::model::java::{self, Open};
use crate::model::typing::{self, Stroke};
use crate::state::Builder;
use crate::view::build::severity;
use crate::view::script::{LINE_HEIGHT, coloured, pixels};

/// More than the tallest window shows, with some to spare for scrolling.
const LINES_DRAWN: usize = 160;
const LINES_ABOVE: usize = 30;
use crate::view::widgets::indexed;

#[derive(Clone, Default, PartialEq)]
struct Line {
    number: usize,
    text: String,
    open: Open,
    problem: Option<SourceProblem>,
}

pub fn area(sources: Sources, file: EcoString, problems: Memo<Vec<SourceProblem>>) -> AnyView {
    let (editor, builder) = (sources.editor, expect_context::<Builder>());
    let (scroller, input, file) = (NodeRef::<Div>::new(), NodeRef::<Textarea>::new(), StoredValue::new(file));
    // A text area knows no other line break.
    let text = Memo::new(move |_| {
        sources
            .files
            .read()
            .get(&file.read_value())
            .text()
            .unwrap_or_default()
            .replace("\r\n", "\n")
            .replace('\r', "\n")
    });
    let scrolled = RwSignal::new(0);
    let first = Memo::new(move |_| (scrolled.get() / LINE_HEIGHT / LINES_ABOVE).saturating_sub(1) * LINES_ABOVE);
    let lines = Memo::new(move |_| lines(&text.read(), first.get(), &file.read_value(), &problems.read()));
    let size = Memo::new(move |_| size(&text.read()));

    let place_caret = move |range: Range<usize>| {
        let (input, scroller, text) = (input.get_untracked()?, scroller.get_untracked()?, text.get_untracked());
        select(&input, &text, range.clone());
        let (top, height) =
            ((text[..range.start].matches('\n').count() * LINE_HEIGHT) as i32, scroller.client_height());
        if !(0..height - 2 * LINE_HEIGHT as i32).contains(&(top - scroller.scroll_top())) {
            scroller.set_scroll_top(top - height / 3);
        }
        Some(())
    };
    // Setting the text that is there already would break off an input method's composition.
    Effect::new(move |was_filled: Option<Option<()>>| {
        let (input, text) = (input.get()?, text.get());
        let old = input.value();
        if old != text {
            input.set_value(&text);
            let caret = was_filled.flatten().map_or(0, |()| typing::end_of_change(&old, &text));
            place_caret(caret..caret);
        }
        if was_filled.flatten().is_none() {
            input.focus().ok();
        }
        if let Some(problem) = builder.sought.get().filter(|problem| problem.file == **file.read_value()) {
            builder.sought.set(None);
            let start = text.split_inclusive('\n').take((problem.line as usize).saturating_sub(1)).map(str::len).sum();
            let caret = start + problem.range_in(text[start..].lines().next().unwrap_or_default()).start;
            input.focus().ok();
            place_caret(caret..caret);
        }
        Some(())
    });

    let lets_tab_go = StoredValue::new(false);
    let press = move |event: KeyboardEvent| {
        let (key, is_command) = (event.key(), (event.ctrl_key() || event.meta_key()) && !event.alt_key());
        if event.is_composing() || key == "Shift" {
            return;
        }
        let was_escaped = std::mem::replace(&mut *lets_tab_go.write_value(), key == "Escape");
        let stroke = match (is_command, key.as_str()) {
            (false, "Escape") if !was_escaped => return event.prevent_default(),
            (false, "Tab") if was_escaped => return,
            (false, "Tab") if event.shift_key() => Stroke::Outdent,
            (false, "Tab") => Stroke::Indent,
            (false, "Enter") => Stroke::NewLine,
            (false, "}") => Stroke::ClosingBrace,
            (true, "/") => Stroke::Comment,
            // A move of the caret or a paste begins a new step of undo.
            (false, key) if key.chars().count() == 1 || matches!(key, "Backspace" | "Delete" | "Process") => return,
            _ => return editor.end_run(),
        };
        event.prevent_default();
        if !matches!(stroke, Stroke::ClosingBrace) {
            editor.end_run();
        }
        strike(&event_target(&event), stroke);
    };
    let store = move |event| {
        let path = sources.path(&file.read_value());
        editor.apply_in_run(Command::Set(path.clone(), event_target_value(&event).as_str().into()), path);
    };
    let row = move |index: usize| {
        let own = Memo::new(move |_| lines.read().get(index).cloned().unwrap_or_default());
        (move || line(own.get())).into_any()
    };
    view! {
        <div
            class="script source"
            node_ref=scroller
            on:scroll=move |event| scrolled.set(event_target::<web_sys::Element>(&event).scroll_top() as usize)
        >
            <div
                class="lines"
                style:line-height=pixels(1)
                style:width=move || format!("{}ch", size.get().0)
                style:height=move || pixels(size.get().1)
                style:padding-top=move || pixels(first.get())
            >
                <div aria-hidden="true">{indexed(move || lines.read().len(), row)}</div>
                <textarea
                    node_ref=input
                    wrap="off"
                    spellcheck="false"
                    autocapitalize="off"
                    autocomplete="off"
                    aria-label=file.read_value().to_string()
                    on:input=store
                    on:keydown=press
                    on:pointerdown=move |_| editor.end_run()
                ></textarea>
            </div>
        </div>
    }
    .into_any()
}

fn strike(input: &HtmlTextAreaElement, stroke: Stroke) -> Option<()> {
    let text = input.value();
    let [start, end] =
        [input.selection_start(), input.selection_end()].map(|it| Some(typing::byte_at(&text, it.ok()??)));
    let edit = typing::edit(&text, start?..end?, stroke);
    if text[edit.range.clone()] != edit.text {
        select(input, &text, edit.range);
        dom::type_text(&edit.text);
    }
    select(input, &input.value(), edit.selection);
    Some(())
}

fn select(input: &HtmlTextAreaElement, text: &str, range: Range<usize>) {
    let Span { start, end } = Span::new(range).in_utf16(text);
    input.set_selection_range(start, end).ok();
}

/// Columns and lines, with enough to spare that the text area never scrolls by itself.
fn size(text: &str) -> (usize, usize) {
    let width = |line: &str| line.len() + 3 * line.matches('\t').count();
    (text.split('\n').map(width).max().unwrap_or(0) + 12, text.split('\n').count() + 2)
}

fn lines(text: &str, first: usize, file: &str, problems: &[SourceProblem]) -> Vec<Line> {
    let (mut open, mut lines) = (Open::default(), Vec::new());
    for (text, number) in text.split('\n').zip(1..).take(first + LINES_DRAWN) {
        if number > first {
            let own = problems.iter().filter(|problem| problem.file == file && problem.line as usize == number);
            lines.push(Line { number, text: text.into(), open, problem: own.min_by_key(|it| !it.is_error).cloned() });
        }
        java::pieces(text, &mut open);
    }
    lines
}

fn line(Line { number, text, mut open, problem }: Line) -> AnyView {
    let mark = |problem: &SourceProblem| {
        let range = problem.range_in(&text);
        view! {
            <span class="lens">{problem.message.lines().next().unwrap_or_default().to_owned()}</span>
            <span class="marks">{text[..range.start].to_owned()}<mark>{format!("{:1}", &text[range])}</mark></span>
        }
    };
    view! {
        <div class=format!("line {}", problem.as_ref().map_or("", severity)) data-number=number>
            <span class="words">{coloured(java::pieces(&text, &mut open))}</span>
            {problem.as_ref().map(mark)}
        </div>
    }
    .into_any()
}

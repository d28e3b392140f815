//! The live script. Only the lines near the view exist as elements, so its length costs nothing.

use drover_compiler::Script;
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::widgets::IconButton;
use crate::browser::{dom, files};
use crate::later;
use crate::model::engine::{self, MIXED};
use crate::model::highlight::{self, Piece};
use crate::model::words::t;
use crate::state::{Editor, Library, Selection, Shell};

pub const LINE_HEIGHT: usize = 18;
/// Above the view and below it, for scrolling.
const SPARE_LINES: usize = 8;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Line {
    /// From 0.
    index: usize,
    text: String,
    marked: bool,
    /// The engine of the part of a mixed workflow that begins here.
    part: Option<&'static str>,
}

/// The lines of `node`, counted from 0.
fn lines_of(script: &Script, node: Option<&str>) -> Vec<std::ops::Range<usize>> {
    let own = script.origins.iter().filter(|lines| Some(lines.node.as_str()) == node);
    own.map(|lines| lines.first as usize - 1..lines.last as usize).collect()
}

#[component]
pub fn ScriptPanel() -> impl IntoView {
    let editor = expect_context::<Editor>();
    let scroller = NodeRef::<Div>::new();
    let script = Memo::new_with_compare(move |_| editor.checked.read().draft(), |_, _| true);
    let count = Memo::new(move |_| script.read().text.lines().count());
    let marked = Memo::new(move |_| lines_of(&script.read(), editor.selected_node().as_deref()));
    let (scrolled, height) = (RwSignal::new(0), RwSignal::new(0));
    scroller.on_load(move |own| dom::on_resize(&own.clone(), move || _ = height.try_set(own.client_height() as usize)));
    let first = Memo::new(move |_| (scrolled.get() / LINE_HEIGHT).min(count.get()).saturating_sub(SPARE_LINES));
    let lines = move || {
        let line = |(index, text): (usize, &str)| Line {
            index,
            text: text.into(),
            marked: marked.read().iter().any(|range| range.contains(&index)),
            part: script
                .read()
                .parts
                .iter()
                .find(|it| it.first_line as usize == index + 1 && editor.target.get() == MIXED)
                .map(|it| engine::name_of(it.engine)),
        };
        let drawn = height.get() / LINE_HEIGHT + 2 * SPARE_LINES;
        script.read().text.lines().enumerate().skip(first.get()).take(drawn).map(line).collect::<Vec<_>>()
    };
    Effect::new(move |_| {
        let (scroller, marked) = (scroller.get()?, marked.get());
        let top = scroller.scroll_top() as usize / LINE_HEIGHT;
        let in_view = top..top + scroller.client_height() as usize / LINE_HEIGHT;
        let start = marked
            .first()
            .filter(|_| !marked.iter().any(|range| range.start < in_view.end && in_view.start < range.end))?
            .start;
        scroller.set_scroll_top((start.saturating_sub(3) * LINE_HEIGHT) as i32);
        Some(())
    });
    let select_node = move |event: web_sys::MouseEvent| {
        let number: u32 = dom::closest(&event, ".line")?.get_attribute("data-number")?.parse().ok()?;
        let node = script.read().origins.iter().find(|it| (it.first..=it.last).contains(&number))?.node.clone();
        // Marking other lines would draw them anew, and drop the text that has just been selected.
        (!dom::has_selected_text()).then(|| editor.select(Selection::Node(node)))
    };
    let hint = || view! { <p class="placeholder">{t("The script appears here once a node is complete.")}</p> };
    view! {
        <div
            class="script"
            role="tabpanel"
            aria-label=move || t(editor.target.get().language)
            tabindex="0"
            node_ref=scroller
            on:click=move |event| _ = select_node(event)
            on:scroll=move |event| scrolled.set(event_target::<web_sys::Element>(&event).scroll_top() as usize)
        >
            {move || (count.get() == 0 && later::get().is_some()).then(hint)}
            <div
                class="lines"
                style:line-height=pixels(1)
                style:height=move || pixels(count.get())
                style:padding-top=move || pixels(first.get())
            >
                <For each=lines key=Clone::clone children=line />
            </div>
        </div>
    }
    .into_any()
}

pub fn pixels(lines: usize) -> String {
    format!("{}px", lines * LINE_HEIGHT)
}

pub fn coloured(pieces: Vec<Piece>) -> AnyView {
    let piece = |(class, text): Piece| view! { <span class=class>{text.to_owned()}</span> };
    pieces.into_iter().map(piece).collect_view().into_any()
}

fn line(line: Line) -> AnyView {
    view! {
        <div class="line" class:marked=line.marked data-number=line.index + 1 data-part=line.part>
            {coloured(highlight::pieces(&line.text))}
        </div>
    }
    .into_any()
}

#[component]
pub fn ScriptActions() -> impl IntoView {
    let (editor, shell, library) = (expect_context::<Editor>(), expect_context::<Shell>(), expect_context::<Library>());
    let is_draft = Memo::new(move |_| editor.checked.read().has_errors());
    let remark = move || match is_draft.get() {
        true => Some(t("A draft: broken parts are left out")),
        false => (editor.target.get() == MIXED).then_some(t("For reading: only a gateway runs these steps together")),
    };
    let copy = move |_| {
        let text = editor.checked.read().draft().text;
        spawn_local(async move {
            match files::copy(&text).await {
                true => shell.inform(t("Copied the script.")),
                false => {
                    shell.complain(t("The browser keeps this page from the clipboard. Download the script instead."))
                }
            }
        });
    };
    view! {
        <span class="help" title=remark>{remark}</span>
        <IconButton icon="copy" label=t("Copy the script") on:click=copy />
        <IconButton
            icon="download"
            label=t("Download the script")
            attr:disabled=is_draft
            on:click=move |_| later::call(move |it| it.download_script(library))
        />
    }
    .into_any()
}

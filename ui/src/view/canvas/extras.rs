//! Groups and notes on the canvas. `gesture` finds them by their `data-` attributes.

use drover_protocol::StepState;
use leptos::prelude::*;

use super::card::badges;
use crate::model::geometry::Rect;
use crate::model::scene::Tally;
use crate::model::words::{counted, t};
use crate::state::{Editor, Selection, Shell, Stage};
use crate::view::widgets::{IconButton, indexed};

#[component]
pub fn Groups(marks: Memo<Vec<(String, StepState)>>) -> impl IntoView {
    let stage = expect_context::<Stage>();
    indexed(move || stage.groups.read().len(), move |index| group(stage, marks, index))
}

fn group(stage: Stage, marks: Memo<Vec<(String, StepState)>>, index: usize) -> AnyView {
    let editor = expect_context::<Editor>();
    let group = Memo::new(move |_| stage.groups.read().get(index).cloned().unwrap_or_default());
    let frame = Memo::new(move |_| {
        stage.cards.track();
        stage.bounds(&group.read().nodes).map(|cards| group.read().frame(cards))
    });
    let own = move || Selection::of(group.get().nodes);
    let is_selected = Memo::new(move |_| match group.get() {
        // It stands in for a node that was found or has a problem.
        group if group.is_folded => !editor.selection.read().names().is_disjoint(&group.nodes),
        _ => editor.selection.get() == own(),
    });
    let hidden = move || Some(group.get()).filter(|group| group.is_folded).unwrap_or_default().nodes;
    let problems = Memo::new(move |_| {
        let (nodes, mut tally) = (hidden(), Tally::default());
        let diagnostics = editor.diagnostics.read();
        diagnostics
            .iter()
            .filter(|it| it.node.as_ref().is_some_and(|it| nodes.contains(it)))
            .for_each(|it| tally.add(it));
        tally.worst()
    });
    let mark = Memo::new(move |_| {
        let nodes = hidden();
        marks.read().iter().find(|(node, _)| nodes.contains(node.as_str())).map(|&(_, state)| state)
    });
    let toggle = move || {
        let label = if group.read().is_folded { t("Unfold") } else { t("Fold") };
        let flip = move |_| editor.apply(group.get().fold_or_unfold());
        view! { <IconButton icon="chevron" label keys="E" attr:tabindex="-1" on:click=flip /> }
    };
    view! {
        <div
            class="group"
            class:folded=move || group.read().is_folded
            class:selected=is_selected
            style:translate=move || corner(frame.get())
            style:width=move || frame.get().map(|frame| format!("{}px", frame.size().x))
            style:height=move || frame.get().map(|frame| format!("{}px", frame.size().y))
        >
            <div
                class="handle"
                data-group=index
                role="group"
                aria-label=move || group.read().title.to_string()
                tabindex="0"
                on:focus=move |_| stage.select_on_focus(own())
            >
                {toggle}
                <div class="words">
                    <strong>{move || group.read().title.to_string()}</strong>
                    <span>{move || counted(&group.read().nodes.len(), "{count} node")}</span>
                </div>
            </div>
            <div class="badges">{move || badges(mark.get(), problems.get())}</div>
        </div>
    }
    .into_any()
}

fn corner(bounds: Option<Rect>) -> Option<String> {
    bounds.map(|Rect { min, .. }| format!("{}px {}px", min.x, min.y))
}

#[component]
pub fn Notes() -> impl IntoView {
    let (editor, stage, shell) = (expect_context::<Editor>(), expect_context::<Stage>(), expect_context::<Shell>());
    let note = move |index: usize| {
        let note = Memo::new(move |_| stage.notes.read().get(index).cloned().unwrap_or_default());
        let own = move || Selection::Note(note.get().key);
        view! {
            <div
                class="note"
                class:selected=move || editor.selection.get() == own()
                style:translate=move || corner(Some(note.read().bounds()))
                style:width=move || format!("{}px", note.read().bounds().size().x)
                data-note=index
                role="note"
                tabindex="0"
                on:focus=move |_| stage.select_on_focus(own())
                on:dblclick=move |_| editor.edit_selected(shell)
            >
                {move || note.read().lines().join("\n") + "\n"}
            </div>
        }
        .into_any()
    };
    indexed(move || stage.notes.read().len(), note)
}

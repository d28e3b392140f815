//! A node on the canvas. `gesture` finds its parts by their `data-` attributes.

use drover_compiler::components::ports_of;
use drover_compiler::{Severity, Value};
use drover_protocol::StepState;
use ecow::EcoString;
use leptos::prelude::*;

use crate::later;
use crate::model::graph::{self, Outlet};
use crate::model::placement::{PORT_PITCH, card_size, face_size};
use crate::model::scene::{self, Card, Marks};
use crate::model::words::{counted, t, tf};
use crate::state::{Editor, Selection, Shell, Stage, Tracer};
use crate::view::icon::icon;
use crate::view::run::state_icon;
use crate::view::widgets::severity_name;

#[component]
pub fn NodeCard(
    name: EcoString,
    card: RwSignal<Card>,
    marks: Memo<Vec<(String, StepState)>>,
    is_far: Memo<bool>,
) -> impl IntoView {
    let (editor, selector) = (expect_context::<Editor>(), expect_context::<Selector<Selection>>());
    let (stage, name) = (expect_context::<Stage>(), StoredValue::new(name));
    let node = Memo::new(move |_| card.read().node.clone());
    let found = Memo::new(move |_| card.read().marks);
    let mark =
        Memo::new(move |_| marks.read().iter().find(|(node, _)| *node == **name.read_value()).map(|&(_, state)| state));
    let (shell, labels) = (expect_context::<Shell>(), expect_context::<Tracer>().labels);
    let traced = move || labels.read().get(&*name.read_value()).cloned();
    let contents = move || match is_far.get() {
        true => block(&name.read_value(), &node.read(), found.get()),
        false => {
            let badges =
                move || (found.get().is_refused.then(refusal), badges(mark.get(), found.get().problems.worst()));
            view! {
                {move || face(&name.read_value(), &node.read())}
                <div class="badges">{badges}</div>
            }
            .into_any()
        }
    };
    view! {
        <div
            class="card"
            class:selected=move || selector.selected(&Selection::Node(name.get_value()))
            class:failed=move || mark.get() == Some(StepState::Failed)
            style:left=move || format!("{}px", card.read().at.x)
            style:top=move || format!("{}px", card.read().at.y)
            data-node=name.read_value().to_string()
            role="group"
            aria-label=name.read_value().to_string()
            tabindex="0"
            hidden=move || card.read().fold.is_some()
            on:focus=move |_| stage.select_on_focus(Selection::Node(name.get_value()))
            data-engine=move || found.get().engine
            data-traced=traced
            on:dblclick=move |_| editor.edit_selected(shell)
        >
            {contents}
        </div>
    }
    .into_any()
}

fn refusal() -> AnyView {
    view! {
        <span class="state" role="note" title=t("Pig would refuse this node")>
            {icon("refused")}
        </span>
    }
    .into_any()
}

fn row_count(outlet: Outlet) -> AnyView {
    later::view(move |it| it.row_count(outlet.clone()))
}

/// A card from far away.
fn block(name: &str, node: &Value, marks: Marks) -> AnyView {
    let (size, tone) = (card_size(node), marks.problems.worst().map_or("", |(severity, _)| severity_name(severity)));
    view! {
        <div
            class=format!("block {tone}")
            data-kind=scene::kind(node).to_owned()
            title=name.to_owned()
            style:width=format!("{}px", size.x)
            style:height=format!("{}px", size.y)
        ></div>
    }
    .into_any()
}

/// How a run stands there, and the count of problems.
pub fn badges(mark: Option<StepState>, problems: Option<(Severity, usize)>) -> AnyView {
    let badge = |(severity, count)| {
        view! {
            <span class=format!("badge {}", severity_name(severity)) title=counted(&count, "{count} problem")>
                {count}
            </span>
        }
    };
    (mark.map(|state| state_icon(Some(state))), problems.map(badge)).into_any()
}

fn face(name: &str, node: &Value) -> AnyView {
    let (ports, summary) = (graph::port_count(node), scene::summary(node));
    let size = face_size(node);
    let inlet = |index: usize| {
        let port_name = graph::port_names(node).get(index).copied();
        let title = port_name.map_or_else(|| t("Input").into(), |port| tf("The {side} input", &[&t(port)]));
        let initial = port_name.map(|port| String::from_iter(t(port).chars().take(1)).to_uppercase());
        view! {
            <span class="port" class:named=port_name.is_some() data-inlet=index title=title>
                {initial}
            </span>
        }
    };
    let hint =
        t(if graph::gives_rows(node) { "Drag to the next node" } else { "Drag to a node that waits for this one" });
    let outlet = move || view! { <span class="port outlet" data-outlet="" title=hint></span> };
    let output = |output: EcoString| {
        view! {
            <div
                class="output"
                data-output=output.to_string()
                title=format!("{name}.{output}")
                style:width=format!("{}px", size.x)
                style:height=format!("{PORT_PITCH}px")
            >
                <span>{output.to_string()}</span>
                {row_count(Outlet { node: name.into(), output: Some(output.clone()) })}
                {outlet()}
            </div>
        }
    };
    view! {
        <div
            class="face"
            data-kind=scene::kind(node).to_owned()
            title=format!("{name}\n{summary}")
            style:width=format!("{}px", size.x)
            style:height=format!("{}px", size.y)
        >
            <div class="inlets">{(0..ports).map(inlet).collect_view()}</div>
            <span class="emblem">{icon(scene::kind(node))}</span>
            <div class="words">
                <strong>{name.to_owned()}</strong>
                <span>{summary.clone()}</span>
                {row_count(Outlet::plain(name))}
            </div>
            {graph::shows_plain_outlet(node).then(outlet)}
        </div>
        {ports_of(node).into_iter().map(output).collect_view()}
    }
    .into_any()
}

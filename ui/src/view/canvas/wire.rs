//! The wires between cards.

use std::collections::HashSet;

use drover_compiler::Document;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, MouseEvent};

use crate::later;
use crate::model::geometry::{Point, wire_path};
use crate::model::graph::{self, Port, Wire};
use crate::model::words::tf;
use crate::state::{Editor, Selection, Stage};

#[component]
pub fn Wires() -> impl IntoView {
    let (editor, stage) = (expect_context::<Editor>(), expect_context::<Stage>());
    let wires = Memo::new(move |_| {
        // The cards follow the workflow a moment later, and a wire needs both of its own.
        let cards = stage.cards.read();
        let has_cards = |wire: &Wire| cards.contains_key(&wire.from.node) && cards.contains_key(&wire.to);
        let mut wires = Vec::from_iter(graph::wires(&editor.outline.read()).filter(has_cards));
        // `after` may name a node twice.
        let mut seen = HashSet::new();
        wires.retain(|wire| seen.insert(wire.clone()));
        wires
    });
    view! { <For each=move || wires.get() key=Clone::clone children=|wire| view! { <Strand wire /> } /> }.into_any()
}

#[component]
fn Strand(wire: Wire) -> impl IntoView {
    let (editor, stage) = (expect_context::<Editor>(), expect_context::<Stage>());
    let selector = expect_context::<Selector<Selection>>();
    let (ends, port) = (stage.card(&wire.from.node).zip(stage.card(&wire.to)), wire.port);
    let (into, index) = (wire.to.to_string(), if let Port::Input(index) = port { Some(index) } else { None });
    let output = wire.from.output.clone();
    let path = Memo::new(move |_| {
        let (from, to) = ends.as_ref().map(|(from, to)| (from.read(), to.read()))?;
        (!from.is_folded_with(&to)).then(|| wire_path(from.outlet(output.as_deref()), to.inlet(port)))
    });
    let (label, own) = (describe(&wire), wire.clone());
    let mark = later::view(move |it| it.join_mark(&own));
    let selection = StoredValue::new(Selection::Wire(wire));
    view! {
        <g
            class="wire"
            class:after=port == Port::After
            class:selected=move || selector.selected(&selection.read_value())
            data-into=into
            data-port=index
            aria-hidden=move || path.read().is_none().then_some("true")
            role="img"
            aria-label=label
            on:pointerdown=move |_| editor.select(selection.get_value())
        >
            <path class="reach" d=path />
            <path d=path />
            {mark}
        </g>
    }
    .into_any()
}

/// The wire with rows that runs below the pointer, even behind a card.
pub fn under(event: &MouseEvent, workflow: &Document) -> Option<Wire> {
    let parts = document().elements_from_point(event.client_x() as f32, event.client_y() as f32);
    let strand = parts.iter().find_map(|part| part.unchecked_into::<Element>().closest("[data-port]").ok()?)?;
    let (into, index) = (strand.get_attribute("data-into")?.into(), strand.get_attribute("data-port")?.parse().ok()?);
    graph::wires_into(workflow, &into).find(|wire| wire.port == Port::Input(index))
}

pub fn describe(wire: &Wire) -> String {
    match wire.port {
        Port::Input(_) => tf("{from} to {to}", &[&wire.from, &wire.to]),
        Port::After => tf("{later} after {earlier}", &[&wire.to, &wire.from]),
    }
}

/// The wire that is being dragged, or the one that a node would be dropped on.
#[component]
pub fn LooseWire(ends: RwSignal<Option<(Point, Point)>>) -> impl IntoView {
    view! {
        <g class="wire loose">
            <path d=move || ends.get().map(|(from, to)| wire_path(from, to)) />
        </g>
    }
}

//! The canvas: cards and wires in one layer, which pans and zooms as a whole.

mod card;
mod controls;
mod extras;
mod gesture;
mod menu;
mod minimap;
mod wire;

use leptos::prelude::*;
use web_sys::{DragEvent, MouseEvent, WheelEvent};

use super::catalog::DRAG_TYPE;
use super::palette;
use crate::browser::dom::closest;
use crate::later;
use crate::model::geometry::{Point, Rect, Viewport};
use crate::model::insertion::Site;
use crate::model::words::t;
use crate::state::{Dialog, Editor, Preview, Runner, Shell, Stage};
use card::NodeCard;
pub use controls::export;
pub use extras::{Groups, Notes};
pub use gesture::Gestures;
pub use menu::Menu;
pub use minimap::Minimap;
pub use wire::describe;
use wire::{LooseWire, Wires};

#[component]
pub fn Canvas() -> impl IntoView {
    let (editor, stage, runner) = (expect_context::<Editor>(), expect_context::<Stage>(), expect_context::<Runner>());
    let (shell, is_stale) = (expect_context::<Shell>(), expect_context::<Preview>().is_stale);
    let gestures = expect_context::<Gestures>();
    // A selector wakes only the two cards or wires whose state has changed.
    provide_context(Selector::new_with_fn(move || editor.selection.get(), |part, whole| whole.includes(part)));
    let marks = Memo::new(move |_| runner.marks());
    let is_far = Memo::new(move |_| stage.is_far());
    let is_empty = Memo::new(move |_| stage.cards.read().is_empty() && stage.notes.read().is_empty());
    let transform = move || {
        let Viewport { offset: Point { x, y }, zoom } = stage.viewport.get();
        format!("translate({}px, {}px) scale({zoom})", x.round(), y.round())
    };
    let wheel = move |event: WheelEvent| {
        event.prevent_default();
        let pixels = event.delta_y() * if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
        // A pinch comes as small turns of the wheel with Ctrl held.
        let factor = (-pixels * if event.ctrl_key() { 0.01 } else { 0.002 }).exp().clamp(0.7, 1.4);
        stage.viewport.update(|viewport| *viewport = viewport.zoomed(factor, stage.pointer(&event)));
    };
    let site = move |event: &MouseEvent| {
        let at = stage.corner_for(stage.pointer(event));
        wire::under(event, &editor.document()).map_or(Site::At(at), |wire| Site::On(wire, at))
    };
    let hover = move |event: DragEvent| {
        event.prevent_default();
        gestures.aim(wire::under(&event, &editor.document()));
    };
    let drop = move |event: DragEvent| {
        event.prevent_default();
        gestures.aim(None);
        if let Some(dragged) =
            event.data_transfer().and_then(|it| it.get_data(DRAG_TYPE).ok()).filter(|it| !it.is_empty())
        {
            let at = stage.corner_for(stage.pointer(&event));
            return later::call(move |it| it.drop_entry(&dragged, at));
        }
        let Some(component) = palette::dragged(&event) else { return };
        let elsewhere = || Site::At(stage.corner_for(stage.pointer(&event)));
        stage.add(component, Some(site(&event)).filter(|site| site.suits(component)).unwrap_or_else(elsewhere));
    };
    let ask = move |event: MouseEvent| {
        if closest(&event, ".card, .group, .note").is_none() {
            shell.show(Dialog::Add(site(&event)));
        }
    };
    view! {
        <section class="canvas" aria-label=t("Canvas") data-stale=move || is_stale.get()>
            <div
                class="frame"
                class:wiring=move || gestures.loose_wire.read().is_some()
                node_ref=stage.frame
                on:pointerdown=move |event| gestures.begin(&event)
                on:wheel=wheel
                on:dblclick=ask
                on:dragover=hover
                on:dragleave=move |_| gestures.aim(None)
                on:drop=drop
            >
                <div class="world" class:far=is_far style:transform=transform>
                    {later::view(move |it| it.groups(marks))}
                    <svg class="wires">
                        <Wires />
                        <LooseWire ends=gestures.loose_wire />
                        <LooseWire ends=gestures.aimed_wire />
                        <path class="lasso" d=move || gestures.lasso.get().map(Rect::outline) />
                    </svg>
                    {later::view(|it| it.notes())}
                    <For
                        each=move || stage.drawn.get()
                        key=|(name, _)| name.clone()
                        children=move |(name, card)| view! { <NodeCard name card=card.into() marks is_far /> }
                    />
                </div>
            </div>
            {move || is_empty.get().then(EmptyHint)}
            <controls::Controls />
            {later::view(|it| it.minimap())}
        </section>
    }
    .into_any()
}

#[component]
fn EmptyHint() -> impl IntoView {
    let shell = expect_context::<Shell>();
    view! {
        <div class="empty-hint">
            <h2>{t("Start with a Read")}</h2>
            <p>
                {t("Drop a file here, paste cells from a spreadsheet, or add components from the left. \
                    End with a Store.")}
            </p>
            <p>{t("Or paste or drop a HiveQL or Pig Latin script.")}</p>
            <button on:click=move |_| shell.show(Dialog::Open)>{t("See the examples")}</button>
        </div>
    }
}

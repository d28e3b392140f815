//! The whole workflow in small, while some of it is out of view. A click or a drag there moves the view.

use leptos::prelude::*;
use web_sys::{Element, PointerEvent};

use crate::model::geometry::{Point, Rect, Viewport};
use crate::model::scene;
use crate::model::words::t;
use crate::state::{Editor, Stage};

const SIZE: Point = Point::new(150.0, 84.0);
const MARGIN: Point = Point::new(8.0, 8.0);

#[component]
pub fn Minimap() -> impl IntoView {
    let (editor, stage) = (expect_context::<Editor>(), expect_context::<Stage>());
    let cards = Memo::new(move |_| scene::shapes(&editor.outline.read()));
    let whole = Memo::new(move |_| cards.read().iter().copied().reduce(Rect::union));
    let scale = Memo::new(move |_| whole.get().map(|it| Viewport::filling(it, SIZE, MARGIN)).unwrap_or_default());
    let is_held = RwSignal::new(false);
    let is_needless = move || !is_held.get() && whole.get().is_none_or(|whole| stage.view().contains(whole));
    let outline =
        move |rect: Rect| Rect::between(scale.read().to_screen(rect.min), scale.read().to_screen(rect.max)).outline();
    let follow = move |event: PointerEvent| {
        if is_held.get() {
            let pointer = scale.get().to_canvas(Point::new(event.offset_x().into(), event.offset_y().into()));
            stage.viewport.update(|viewport| *viewport = viewport.centred(pointer, stage.size.get()));
        }
    };
    let hold = move |event: PointerEvent| {
        event_target::<Element>(&event).set_pointer_capture(event.pointer_id()).ok();
        is_held.set(true);
        follow(event);
    };
    view! {
        <div
            class="minimap"
            role="img"
            aria-label=t("Minimap")
            hidden=is_needless
            on:pointerdown=hold
            on:pointermove=follow
            on:lostpointercapture=move |_| is_held.set(false)
        >
            <svg width=SIZE.x height=SIZE.y>
                <path class="seen" d=move || outline(stage.view()) />
                <path d=move || String::from_iter(cards.read().iter().copied().map(outline)) />
            </svg>
        </div>
    }
    .into_any()
}

//! The components, to click or to drag onto the canvas.

use drover_compiler::components::{self, Component};
use leptos::prelude::*;
use web_sys::DragEvent;

use super::icon::icon;
use crate::model::words::{say, t};
use crate::state::Stage;

const DRAG_TYPE: &str = "application/x-drover-component";

/// The component that is being dropped, if the drag began in the palette.
pub fn dragged(event: &DragEvent) -> Option<&'static Component> {
    let kind = event.data_transfer()?.get_data(DRAG_TYPE).ok()?;
    components::ALL.iter().copied().find(|component| component.kind == kind)
}

#[component]
pub fn Palette() -> impl IntoView {
    let stage = expect_context::<Stage>();
    let entry = |&component: &&'static Component| {
        let drag = move |event: DragEvent| {
            event.data_transfer().map(|data| data.set_data(DRAG_TYPE, component.kind));
        };
        view! {
            <button
                class="quiet"
                data-kind=component.kind
                title=say(component.help)
                draggable="true"
                on:dragstart=drag
                on:click=move |_| stage.add(component, stage.site_beside_selection())
            >
                <span class="emblem">{icon(component.kind)}</span>
                {say(component.title)}
            </button>
        }
    };
    view! {
        <nav class="palette" aria-label=t("Components")>
            <h2>{t("Components")}</h2>
            {components::ALL.iter().map(entry).collect_view()}
            <p class="help">{t("Click, drag, or press A and type.")}</p>
        </nav>
    }
    .into_any()
}

//! The pane below the canvas: the script or the run, with the problems beside it.

use leptos::prelude::*;

use super::problems::Problems;
use super::run::RunPanel;
use super::script::{ScriptActions, ScriptPanel};
use crate::state::{Panel, Shell};

#[component]
pub fn Dock() -> impl IntoView {
    let panel = expect_context::<Shell>().panel;
    let shows_script = Memo::new(move |_| panel.get() == Panel::Script);
    let tab = |label: &'static str, own: Panel| {
        let selected = move || (panel.get() == own).to_string();
        view! {
            <button role="tab" aria-selected=selected on:click=move |_| panel.set(own)>
                {label}
            </button>
        }
    };
    view! {
        <div class="dock">
            <section class="pane" aria-label="Output">
                <header>
                    <div role="tablist">{tab("HiveQL", Panel::Script)}{tab("Run", Panel::Run)}</div>
                    {move || shows_script.get().then(ScriptActions)}
                </header>
                {move || if shows_script.get() { ScriptPanel().into_any() } else { RunPanel().into_any() }}
            </section>
            <Problems />
        </div>
    }
    .into_any()
}

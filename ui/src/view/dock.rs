//! The pane below the canvas: the script or the run, with the problems beside it.

use leptos::prelude::*;

use super::problems::Problems;
use super::run::RunPanel;
use super::script::{ScriptActions, ScriptPanel};
use crate::state::{Editor, Panel, Shell};

#[component]
pub fn Dock() -> impl IntoView {
    let (panel, editor) = (expect_context::<Shell>().panel, expect_context::<Editor>());
    let shows_script = Memo::new(move |_| panel.get() == Panel::Script);
    let tab = |own: Panel| {
        let label = move || if own == Panel::Script { editor.target.get().language } else { "Run" };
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
                    <div role="tablist">{tab(Panel::Script)}{tab(Panel::Run)}</div>
                    {move || shows_script.get().then(ScriptActions)}
                </header>
                {move || if shows_script.get() { ScriptPanel().into_any() } else { RunPanel().into_any() }}
            </section>
            <Problems />
        </div>
    }
    .into_any()
}

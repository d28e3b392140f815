//! The pane below the canvas: the script, the rows, the run, the catalog, a plan or an import, with the problems beside it.

use leptos::prelude::*;

use super::problems::Problems;
use super::script::{ScriptActions, ScriptPanel};
use crate::later;
use crate::model::words::t;
use crate::state::{Editor, Panel, Shell};

#[component]
pub fn Dock() -> impl IntoView {
    let (Shell { panel, imported, .. }, editor) = (expect_context::<Shell>(), expect_context::<Editor>());
    let shown = Memo::new(move |_| panel.get());
    let tab = move |own: Panel| {
        let label = move || match own {
            Panel::Script => t(editor.target.get().language),
            Panel::Rows => t("Rows"),
            Panel::Run => t("Run"),
            Panel::Catalog => t("Catalog"),
            Panel::Plan => t("Plan"),
            Panel::Import => t("Import"),
        };
        let selected = move || (panel.get() == own).to_string();
        view! {
            <button role="tab" aria-selected=selected on:click=move |_| panel.set(own)>
                {label}
            </button>
        }
    };
    view! {
        <div class="dock">
            <section class="pane" aria-label=t("Output")>
                <header>
                    <div role="tablist">
                        {tab(Panel::Script)}{tab(Panel::Rows)}{tab(Panel::Run)}{tab(Panel::Catalog)}{tab(Panel::Plan)}
                        {move || imported.read().is_some().then(|| tab(Panel::Import))}
                    </div>
                    {move || (shown.get() == Panel::Script).then(ScriptActions)}
                    {move || (shown.get() == Panel::Rows).then(|| later::view(|it| it.rows_actions()))}
                    {move || (shown.get() == Panel::Run).then(|| later::view(|it| it.run_actions()))}
                </header>
                {move || match shown.get() {
                    Panel::Script => ScriptPanel().into_any(),
                    Panel::Rows => later::view(|it| it.rows_panel()),
                    Panel::Run => later::view(|it| it.run_panel()),
                    Panel::Catalog => later::view(|it| it.catalog_panel()),
                    Panel::Plan => later::view(|it| it.plan_panel()),
                    Panel::Import => later::view(|it| it.import_panel()),
                }}
            </section>
            <Problems />
        </div>
    }
    .into_any()
}

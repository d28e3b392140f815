//! The list of all problems. Each leads to its field.

use drover_compiler::Diagnostic;
use leptos::prelude::*;

use super::icon::icon;
use super::widgets::{severity_name, told};
use crate::model::words::{counted, t};
use crate::state::Editor;

/// The rest come up as these are mended, and each node shows its own in any case.
const LISTED: usize = 100;

#[component]
pub fn Problems() -> impl IntoView {
    let editor = expect_context::<Editor>();
    let count = Memo::new(move |_| editor.diagnostics.read().len());
    let any = Memo::new(move |_| count.get() > 0);
    let entry = move |diagnostic: &Diagnostic| {
        let (severity, target) = (severity_name(diagnostic.severity()), diagnostic.clone());
        let place = [diagnostic.node.as_deref().unwrap_or(t("Workflow")), &diagnostic.field.to_string()].join(" · ");
        view! {
            <li>
                <button class=format!("quiet {severity}") on:click=move |_| editor.reveal(&target)>
                    {icon(severity)}
                    <span>
                        <span class="place">{place.trim_end_matches(" · ").to_owned()}</span>
                        {told(&diagnostic.message())}
                    </span>
                </button>
            </li>
        }
    };
    let list = move || {
        view! {
            <section class="pane problems" aria-label=t("Problems")>
                <header>
                    <h2>{move || counted(&count.get(), "{count} problem")}</h2>
                </header>
                <ul>{move || editor.diagnostics.read().iter().take(LISTED).map(entry).collect_view()}</ul>
            </section>
        }
        .into_any()
    };
    move || any.get().then(list)
}

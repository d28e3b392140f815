//! Diagnostics in a form, each with its fix.

use drover_compiler::{Diagnostic, Key};
use leptos::prelude::*;

use super::Slot;
use crate::model::command::Command;
use crate::model::words::t;
use crate::view::icon::icon;
use crate::view::widgets::{severity_name, told};

/// The diagnostics about `slot` itself, and about those of its members that have no control to show them.
pub fn notes(slot: Slot, lacks_control: impl Fn(&Key) -> bool + Send + Sync + 'static) -> Option<AnyView> {
    let (editor, depth) = (slot.editor, slot.path().len());
    let note = move |diagnostic: &Diagnostic| {
        let (severity, fix) = (severity_name(diagnostic.severity()), Command::Fix(diagnostic.clone()));
        let button = || view! { <button on:click=move |_| editor.apply(fix.clone())>{t("Fix")}</button> };
        view! {
            <div class=format!(
                "message {severity}",
            )>
                {icon(severity)}
                <p>{told(&diagnostic.message())}" "<span class="advice">{told(&diagnostic.help())}</span></p>
                {diagnostic.fix.is_some().then(button)}
            </div>
        }
    };
    let shown = move || {
        let diagnostics = slot.diagnostics.get();
        diagnostics.iter().filter(|found| found.path().get(depth).is_none_or(&lacks_control)).map(note).collect_view()
    };
    (!slot.in_row).then(|| shown.into_any())
}

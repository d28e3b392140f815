//! Shows how the workflow differs from the metastore, before it runs.

use drover_compiler::catalog::Drift;
use drover_protocol::Job;
use leptos::prelude::*;

use crate::model::command::Command;
use crate::model::words::t;
use crate::state::{Editor, Runner, Shell};
use crate::view::widgets::told;

pub fn drift(job: Job, found: &[Drift]) -> AnyView {
    let (editor, runner, shell) = (expect_context::<Editor>(), expect_context::<Runner>(), expect_context::<Shell>());
    let edits = found.iter().flat_map(Drift::edits);
    let commands = Vec::from_iter(
        edits.map(|(path, it)| if it.is_null() { Command::Remove(path) } else { Command::Set(path, it) }),
    );
    let update = (!commands.is_empty()).then(|| {
        let update = move |_| {
            shell.close_dialog();
            editor.apply(Command::Batch(commands.clone()));
            shell.inform(t("The workflow has the tables' columns now. Run it again."));
        };
        view! { <button class="primary" autofocus on:click=update>{t("Update the workflow")}</button> }
    });
    let accepted = found.to_vec();
    let go_on = move |_| {
        runner.accepted.write_value().extend(accepted.iter().cloned());
        runner.dispatch(job.clone());
    };
    let node = |drift: &Drift| {
        let changes = drift.changes.iter().map(|change| view! { <li>{told(&change.to_string())}</li> });
        view! {
            <section>
                <strong>{drift.node.to_string()}</strong>" "<span class="type">{drift.table.clone()}</span>
                <ul>{changes.collect_view()}</ul>
            </section>
        }
    };
    view! {
        <div class="drift" tabindex="0" role="group" aria-label=t("Differences")>{found.iter().map(node).collect_view()}</div>
        <div class="actions">
            <button on:click=go_on>{t("Run anyway")}</button>
            {update}
        </div>
    }
    .into_any()
}

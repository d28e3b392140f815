//! The report of the last import. Each remark leads to its node.

use drover_compiler::Value;
use leptos::prelude::*;

use super::icon::icon;
use super::widgets::prose;
use crate::model::import::Report;
use crate::model::words::{counted, say, t, tf};
use crate::state::{Editor, Selection, Shell};

#[component]
pub fn ImportPanel() -> impl IntoView {
    let (editor, shell) = (expect_context::<Editor>(), expect_context::<Shell>());
    let contents = move || {
        let report = shell.imported.get()?;
        let remarks = report.answer.get("remarks").items().iter().map(|it| remark(editor, &report, it)).collect_view();
        Some(view! {
            <p role="status">{prose(&summary(&report))}</p>
            <ul>{remarks}</ul>
        })
    };
    view! {
        <div class="problems imported" role="tabpanel" tabindex="0" aria-label=t("Import")>
            {contents}
        </div>
    }
    .into_any()
}

fn text(value: &Value) -> String {
    value.text().unwrap_or_default().into_owned()
}

fn summary(Report { answer, names, conflicts, .. }: &Report) -> String {
    let [errors, kept, guesses] = [0, 1, 2].map(|index| text(answer.get("counts").at(&[index.into()])));
    let findings = [
        ("Errors: {count}.", errors),
        ("Queries kept as text: {count}.", kept),
        ("Guesses: {count}.", guesses),
        ("Remarks that are not listed: {count}.", text(answer.get("unlisted"))),
        ("Read for columns and macros: `{files}`.", text(answer.get("others"))),
        ("This workflow keeps its own `{settings}`, where the script has another.", conflicts.join("`, `")),
    ];
    let mut summary = tf("Imported {nodes}.", &[&counted(&names.len(), "{count} node")]);
    for (sentence, value) in findings.iter().filter(|(_, value)| !matches!(value.as_str(), "" | "0")) {
        summary = tf("{sentence} {next}", &[&summary, &tf(sentence, &[value])]);
    }
    summary
}

fn remark(editor: Editor, report: &Report, remark: &Value) -> AnyView {
    let [level, file, line, column, node, message, help] =
        ["level", "file", "line", "column", "node", "message", "help"].map(|field| text(remark.get(field)));
    let node = report.renamed.iter().find(|(old, _)| *old == node).map_or(node.into(), |(_, new)| new.clone());
    let (tone, title) = match level.as_str() {
        "error" => ("error", t("Error")),
        "kept" => ("warning", t("Kept as text")),
        "housekeeping" => ("script", t("Housekeeping")),
        "guess" => ("search", t("Guess")),
        _ => ("note", t("Remark")),
    };
    let at = tf("line {line}, column {column}", &[&line, &column]);
    let place = Vec::from_iter([title, &file, &at, &node].into_iter().filter(|part| !part.is_empty())).join(" · ");
    view! {
        <li>
            <button class=format!("quiet {tone}") on:click=move |_| editor.select(Selection::Node(node.clone()))>
                {icon(tone)}
                <span>
                    <span class="place">{place}</span>
                    {prose(&tf("{sentence} {next}", &[&say(&message), &say(&help)]))}
                </span>
            </button>
        </li>
    }
    .into_any()
}

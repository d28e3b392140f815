//! A run: how it stands, its steps, and the first rows of each store.

mod programs;
mod sequel;
mod steps;

use drover_protocol::{Outcome, Role, StepState};
use leptos::prelude::*;

pub use sequel::RunActions;

use super::icon::icon;
use super::widgets::{indexed, prose};
use crate::browser::gateway::Fault;
use crate::model::run::{Run, Table, Warning};
use crate::model::words::{counted, say, t, tf};
use crate::state::{Editor, Phase, Runner, Selection};

#[component]
pub fn RunPanel() -> impl IntoView {
    let (editor, runner) = (expect_context::<Editor>(), expect_context::<Runner>());
    let run = runner.errand.run;
    let is_foreign = Memo::new(move |_| !run.read().steps.is_empty() && !runner.errand.is_of_open_workflow());
    let foreign = || view! { <p class="help">{t("This run belongs to a workflow that was open before.")}</p> };
    let warnings = Memo::new(move |_| run.read().warnings.clone());
    let tables = Memo::new(move |_| run.read().tables.clone());
    let warning = move |Warning { node, message }| {
        view! { <p class="message warning">{icon("warning")}<span>{node_link(editor, node)}{message}</span></p> }
    };
    view! {
        <div class="run" role="tabpanel" aria-label=t("Run")>
            <ol class="steps" aria-label=t("Steps")>
                {indexed(move || run.read().steps.len(), move |index| steps::step(run, index))}
            </ol>
            <div class="results" tabindex="0">
                {move || is_foreign.get().then(foreign)}
                <Standing />
                {move || warnings.get().into_iter().map(warning).collect_view()}
                <programs::Programs />
                {move || tables.get().into_iter().map(|table| sequel::result(runner, table)).collect_view()}
            </div>
        </div>
    }
    .into_any()
}

pub fn state_icon(state: Option<StepState>) -> AnyView {
    let (picture, word) = match state {
        None => ("pending", "pending"),
        Some(StepState::Running) => ("spinner", "running"),
        Some(StepState::Succeeded) => ("check", "succeeded"),
        Some(StepState::Failed) => ("close", "failed"),
        Some(StepState::Cancelled) => ("stop", "cancelled"),
        Some(StepState::Kept) => ("check", "kept"),
        Some(StepState::Skipped) => ("minus", "skipped"),
    };
    view! {
        <span class=format!("state {word}") role="img" aria-label=t(word) title=t(word)>
            {icon(picture)}
        </span>
    }
    .into_any()
}

/// What the top of the panel says.
#[derive(Clone, PartialEq)]
struct Headline {
    state: Option<StepState>,
    text: String,
    node: Option<String>,
    detail: Option<String>,
}

impl Headline {
    fn new(phase: &Phase, run: &Run, cancelling: bool) -> Self {
        use StepState::{Cancelled, Failed, Running, Succeeded};
        let (state, text) = match (phase, &run.outcome) {
            (Phase::Starting, _) => {
                (Some(Running), run.waiting.as_deref().map(say).unwrap_or_else(|| t("Starting…").into()))
            }
            (Phase::NotStarted(reason), _) => (Some(Failed), reason.clone()),
            (Phase::Reconnecting, _) => (Some(Running), t("The connection dropped. Reconnecting…").into()),
            (Phase::Lost(fault), _) => {
                (Some(Failed), tf("Lost track of the job, which may still be running. {fault}", &[fault]))
            }
            (_, Some(Outcome::Succeeded)) => (Some(Succeeded), t("The run succeeded.").into()),
            (_, Some(Outcome::Cancelled)) => (Some(Cancelled), t("The run was cancelled.").into()),
            (_, Some(Outcome::Failed(failure))) => (Some(Failed), failure.message.clone()),
            (Phase::Following, None) if cancelling => (Some(Running), t("Cancelling…").into()),
            (Phase::Following, None) => {
                (Some(Running), run.waiting.as_deref().map(say).unwrap_or_else(|| t("Running…").into()))
            }
            (Phase::Idle, None) => (None, t("Press Run to see each step, and the first rows of each store.").into()),
        };
        let failure = run.failure().filter(|_| state == Some(Failed));
        let (node, detail) = failure.map(|failure| (failure.node.clone(), failure.detail.clone())).unwrap_or_default();
        Self { state, text, node, detail }
    }
}

/// Which stores a finished run has changed.
fn publication(run: &Run, is_in_doubt: bool) -> Option<String> {
    run.outcome.as_ref().filter(|_| run.steps.iter().any(|step| step.role == Role::Publish))?;
    Some(match run.published.as_slice() {
        [] if is_in_doubt => return None,
        [] => t("No store was published.").into(),
        names => tf("Published: {stores}.", &[&names.join(", ")]),
    })
}

#[component]
fn Standing() -> impl IntoView {
    let (editor, runner) = (expect_context::<Editor>(), expect_context::<Runner>());
    let headline = Memo::new(move |_| {
        Headline::new(&runner.errand.phase.read(), &runner.errand.run.read(), runner.cancelling.get())
    });
    let published = Memo::new(move |_| {
        let is_in_doubt = runner.summary.read().as_ref().is_some_and(|it| !it.in_doubt.is_empty());
        publication(&runner.errand.run.read(), is_in_doubt)
    });
    let can_retry = Memo::new(move |_| *runner.errand.phase.read() == Phase::Lost(Fault::Unreachable));
    let retry = move || view! { <button on:click=move |_| runner.follow()>{t("Reconnect")}</button> };
    let detail = |text: String| {
        view! {
            <details>
                <summary>{t("What the engine said")}</summary>
                <pre>{text}</pre>
            </details>
        }
    };
    move || {
        let Headline { state, text, node, detail: said } = headline.get();
        view! {
            <div
                class="message standing"
                class:error=state == Some(StepState::Failed)
                class:idle=state.is_none()
                role="status"
            >
                {state.map(|state| state_icon(Some(state)))}
                <div>
                    <p>{node_link(editor, node)}{prose(&text)}" "<span class="published">{published}</span></p>
                    {said.map(detail)}
                    {move || can_retry.get().then(retry)}
                    {move || sequel::resumption(runner)}
                </div>
            </div>
        }
        .into_any()
    }
}

fn node_link(editor: Editor, node: Option<String>) -> Option<AnyView> {
    let node = node?;
    let selection = Selection::Node(node.as_str().into());
    Some(
        view! {
            <button class="link" on:click=move |_| editor.select(selection.clone())>
                {node}
            </button>
            ": "
        }
        .into_any(),
    )
}

fn table(table: &Table) -> AnyView {
    let is_numeric = |column: usize| {
        table.rows.iter().filter_map(|row| row.get(column)?.as_ref()).all(|value| value.parse::<f64>().is_ok())
    };
    let numeric: Vec<_> = (0..table.columns.len()).map(is_numeric).collect();
    let heading = |(name, &numeric): (&String, &bool)| view! { <th class:numeric=numeric>{name.clone()}</th> };
    let cell = |(value, &numeric): (&Option<String>, &bool)| {
        let text = value.clone().unwrap_or_else(|| "NULL".into());
        view! {
            <td class:numeric=numeric class:null=value.is_none()>
                {text}
            </td>
        }
    };
    let row = |row: &Vec<_>| view! { <tr>{row.iter().zip(&numeric).map(cell).collect_view()}</tr> };
    view! {
        <table>
            <caption>
                <strong>{table.node.clone()}</strong>
                " "
                <span class="help">{tf("{rows} shown", &[&counted(&table.rows.len(), "{count} row")])}</span>
            </caption>
            <thead>
                <tr>{table.columns.iter().zip(&numeric).map(heading).collect_view()}</tr>
            </thead>
            <tbody>{table.rows.iter().map(row).collect_view()}</tbody>
        </table>
    }
    .into_any()
}

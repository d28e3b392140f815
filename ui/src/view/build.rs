//! The Build button, and what the last build of a node's program said.

use drover_protocol::{SourceProblem, StepState};
use ecow::EcoString;
use leptos::prelude::*;

use super::icon::icon;
use super::run::state_icon;
use super::widgets::prose;
use crate::model::words::{counted, say, t};
use crate::state::Builder;

pub fn button() -> AnyView {
    let builder = expect_context::<Builder>();
    view! {
        <button title=t("Check the program without running it (Ctrl+B)") on:click=move |_| builder.start()>
            {icon("build")}
            {t("Build")}
        </button>
    }
    .into_any()
}

/// With `success` as the words for a build that went well.
pub fn standing(node: EcoString, success: &'static str) -> AnyView {
    let builder = expect_context::<Builder>();
    let said = Memo::new(move |_| {
        if builder.errand.is_busy() {
            let waiting = builder.errand.run.read().waiting.as_deref().map(say);
            return Some((StepState::Running, waiting.unwrap_or_else(|| t("Building…").into())));
        }
        let build = builder.build_of(&node)?;
        Some(match build.problems.iter().filter(|problem| problem.is_error).count() {
            _ if build.has_succeeded => (StepState::Succeeded, success.into()),
            0 => (StepState::Failed, build.failure.unwrap_or_else(|| t("The build failed.").into())),
            errors => (StepState::Failed, counted(&errors, "{count} error")),
        })
    });
    let shown = move || said.get().map(|(state, text)| view! { {state_icon(Some(state))}<span>{prose(&text)}</span> });
    view! {
        <p class="built" role="status" aria-label=t("Build")>
            {shown}
        </p>
    }
    .into_any()
}

pub fn severity(problem: &SourceProblem) -> &'static str {
    if problem.is_error { "error" } else { "warning" }
}

/// Each leads to its line.
pub fn problems(builder: Builder, node: &str, problems: &[SourceProblem]) -> Option<AnyView> {
    let entry = |problem: &SourceProblem| {
        let (node, target) = (node.to_owned(), problem.clone());
        view! {
            <li>
                <button class=format!("quiet {}", severity(problem)) on:click=move |_| builder.reveal(&node, &target)>
                    {icon(severity(problem))}
                    <span class="place">{format!("{}:{}", problem.file, problem.line)}</span>
                    <span>{problem.message.clone()}</span>
                </button>
            </li>
        }
    };
    let list = view! {
        <ul class="java-problems" aria-label=t("Java problems")>
            {problems.iter().map(entry).collect_view()}
        </ul>
    };
    (!problems.is_empty()).then(|| list.into_any())
}

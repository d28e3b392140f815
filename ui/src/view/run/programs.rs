//! What a run tells of MapReduce programs: the compiler's problems, the logs of failed tasks, and counters.

use drover_protocol::Counter;
use leptos::prelude::*;

use super::node_link;
use crate::model::run::{Report, Step, TaskLog};
use crate::model::words::{say, t};
use crate::state::{Builder, Editor, Runner};
use crate::view::build;
use crate::view::widgets::indexed;

#[component]
pub fn Programs() -> impl IntoView {
    let (editor, builder) = (expect_context::<Editor>(), expect_context::<Builder>());
    let errand = expect_context::<Runner>().errand;
    let run = errand.run;
    let problems = Memo::new(move |_| {
        // Those of sources that have been edited since would lead to the wrong lines.
        let current = |step: &Step| {
            let node = step.node.clone().filter(|_| !step.problems.is_empty() && errand.is_of_open_workflow())?;
            builder.build_of(&node).filter(|build| build.problems == step.problems).map(|build| (node, build.problems))
        };
        run.read().steps.iter().filter_map(current).collect::<Vec<_>>()
    });
    let lists =
        move || problems.read().iter().map(|(node, found)| build::problems(builder, node, found)).collect_view();
    let log = move |index: usize| {
        let own = Memo::new(move |_| run.read().task_logs.get(index).cloned());
        (move || own.get().map(|log| task_log(editor, log))).into_any()
    };
    let job = move |index: usize| {
        let own = Memo::new(move |_| run.read().reports.get(index).cloned());
        (move || own.get().map(|it| report(editor, it))).into_any()
    };
    (lists, indexed(move || run.read().task_logs.len(), log), indexed(move || run.read().reports.len(), job)).into_any()
}

fn task_log(editor: Editor, TaskLog { node, task, text }: TaskLog) -> AnyView {
    view! {
        <section aria-label=t("Failed task")>
            <p>{node_link(editor, node)}{t("the log of the failed task")}" "<code>{task}</code></p>
            <pre tabindex="0">{text}</pre>
        </section>
    }
    .into_any()
}

fn report(editor: Editor, Report { node, tasks, job }: Report) -> AnyView {
    let (notable, others): (Vec<_>, Vec<_>) = job.counters.into_iter().partition(Counter::is_notable);
    view! {
        <section aria-label=t("MapReduce job")>
            <p>{node_link(editor, node)}{say(&tasks)}" "<span class="help" title=job.name>{job.id}</span></p>
            {counters(&notable)}
            <details>
                <summary class="help">{t("Other counters")}</summary>
                {counters(&others)}
            </details>
        </section>
    }
    .into_any()
}

fn counters(counters: &[Counter]) -> AnyView {
    let row = |Counter { group, name, value }: &Counter| {
        view! {
            <dt>{name.clone()}" "<span class="help">{group.clone()}</span></dt>
            <dd>{*value}</dd>
        }
    };
    view! { <dl class="counters">{counters.iter().map(row).collect_view()}</dl> }.into_any()
}

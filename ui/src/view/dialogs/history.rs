//! The user's runs on the gateway, the newest first.

use drover_protocol::{RunState, RunSummary, StepState};
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsValue;

use crate::browser::gateway::Fault;
use crate::browser::runs;
use crate::model::words::{say, t};
use crate::state::{Dialog, Runner, Shell, Task};
use crate::view::run::state_icon;

const PAGE: usize = 30;

pub fn history() -> AnyView {
    let (runner, shell) = (expect_context::<Runner>(), expect_context::<Shell>());
    let (runs, remark, has_more) =
        (RwSignal::new(Vec::<RunSummary>::new()), RwSignal::new(String::new()), RwSignal::new(false));
    let load = move || {
        has_more.set(false);
        remark.set(t("Loading…").into());
        let last = runs.read_untracked().last().map(|run| run.id.clone());
        spawn_local(async move {
            let answer = runs::list(PAGE, last.as_deref()).await;
            if runs.is_disposed() {
                return;
            }
            match answer {
                Ok(more) => {
                    remark.set(if more.is_empty() && last.is_none() { t("No runs yet.") } else { "" }.into());
                    has_more.set(more.len() == PAGE);
                    runs.write().extend(more);
                }
                Err(fault @ (Fault::BadToken | Fault::NoGateway)) => shell.show(Dialog::Connect(fault, Task::History)),
                Err(fault) => remark.set(fault.to_string()),
            }
        });
    };
    load();
    let older =
        move || view! { <div class="actions start"><button on:click=move |_| load()>{t("Older runs")}</button></div> };
    view! {
        <ul class="entries runs" aria-label=t("History")>
            <For each=move || runs.get() key=|run| run.id.clone() children=move |run| entry(runner, run) />
        </ul>
        <p class="help" role="status">{remark}</p>
        {move || has_more.get().then(older)}
    }
    .into_any()
}

fn entry(runner: Runner, run: RunSummary) -> AnyView {
    let state = match run.state {
        RunState::Waiting => None,
        RunState::Running => Some(StepState::Running),
        RunState::Succeeded => Some(StepState::Succeeded),
        RunState::Failed => Some(StepState::Failed),
        RunState::Cancelled => Some(StepState::Cancelled),
    };
    let time = js_sys::Date::new(&(run.submitted as f64).into()).to_locale_string("default", &JsValue::UNDEFINED);
    let facts = [String::from(time), run.cluster, run.id.clone()].into_iter().chain(run.message);
    let name = if run.name.is_empty() { t("Untitled workflow").into() } else { say(&run.name) };
    view! {
        <li>
            {state_icon(state)}
            <button class="quiet" on:click=move |_| runner.open(run.id.clone())>
                <strong>{name}</strong>
                <span class="help">{Vec::from_iter(facts).join(" · ")}</span>
            </button>
        </li>
    }
    .into_any()
}

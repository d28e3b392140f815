//! A step of a run, with its applications and its log.

use drover_protocol::{Application, ApplicationState, StepState};
use leptos::html::Li;
use leptos::prelude::*;
use web_sys::Element;

use super::state_icon;
use crate::browser::dom;
use crate::model::run::Run;
use crate::model::words::{counted, say, t};
use crate::view::widgets::indexed;

pub fn step(run: RwSignal<Run>, index: usize) -> AnyView {
    let title = Memo::new(move |_| Some(say(&run.read().steps.get(index)?.title)));
    let lane = Memo::new(move |_| run.read().lane_at(index));
    let state = Memo::new(move |_| run.read().steps.get(index)?.state);
    let written = Memo::new(move |_| run.read().steps.get(index)?.written.map(|rows| counted(&rows, "{count} row")));
    let progress = Memo::new(move |_| run.read().steps.get(index)?.progress);
    let is_open = RwSignal::new(false);
    let log = Memo::new(move |_| {
        let log = is_open.get().then(|| run.read().steps.get(index).map(|step| step.log.clone())).flatten();
        log.filter(|log| !log.is_empty()).unwrap_or_else(|| t("Nothing logged.").into())
    });
    let bar = move || (state.get() == Some(StepState::Running)).then(|| view! { <progress value=progress></progress> });
    let toggle = move |event| is_open.set(event_target::<web_sys::Element>(&event).has_attribute("open"));
    let applications =
        Memo::new(move |_| run.read().steps.get(index).map(|it| it.applications.clone()).unwrap_or_default());
    let item = NodeRef::<Li>::new();
    // The list follows the run, unless the user is reading it.
    Effect::new(move || {
        let is_current = matches!(state.get(), Some(StepState::Running | StepState::Failed));
        let is_read = |item: &Element| matches!(item.closest(".steps:is(:hover, :focus-within)"), Ok(Some(_)));
        item.get().filter(|item| is_current && !is_read(item)).inspect(|item| dom::scroll_to(item));
    });
    view! {
        <li node_ref=item>
            {move || lane.get().map(|name| view! { <h3>{t(name)}</h3> })}
            <details on:toggle=toggle>
                <summary>
                    {move || state_icon(state.get())} <span class="title" title=title>
                        {title}
                    </span> {bar} <span class="help">{written}</span>
                </summary>
                <pre>{log}</pre>
            </details>
            {indexed(move || applications.read().len(), move |index| application(applications, index))}
        </li>
    }
    .into_any()
}

fn application(all: Memo<Vec<Application>>, index: usize) -> AnyView {
    // Without its progress, so that the link stays in place under a pointer.
    let own = Memo::new(move |_| all.read().get(index).map(|it| Application { fraction: 0.0, ..it.clone() }));
    let shown = move |Application { id, name, state, url, .. }| {
        let bar = view! { <progress value=move || all.read().get(index).map(|it| it.fraction)></progress> };
        view! {
            <p class="application" title=name>
                <a class="title" href=url.filter(|url| is_web_address(url)) target="_blank" rel="noopener noreferrer">
                    {id}
                </a>
                {(state == ApplicationState::Running).then_some(bar)}
                <span class:error=state == ApplicationState::Failed>{say(state.word())}</span>
            </p>
        }
    };
    (move || own.get().map(shown)).into_any()
}

/// An application chooses its own address, and another scheme could run a script in the page.
fn is_web_address(url: &str) -> bool {
    url.starts_with("http://") || url.starts_with("https://")
}

//! The Plan tab, and the button that fetches a Read's sample.

use ecow::EcoString;
use leptos::prelude::*;
use web_sys::SubmitEvent;

use crate::model::words::{say, t, tf};
use crate::model::{graph, scene};
use crate::state::{Catalog, Editor, Explained, Look, Looker, Phase, Runner};
use crate::view::widgets::prose;

/// Nothing for a node that is no Read.
pub fn fetch_button(node: EcoString) -> Option<AnyView> {
    let looker = Catalog::get().looker;
    if scene::kind(graph::node(&expect_context::<Editor>().logic.read_untracked(), &node)) != "read" {
        return None;
    }
    let own = node.clone();
    let is_under_way = Memo::new(move |_| matches!(&*looker.look.read(), Some(Look::Sample(it, _)) if *it == own));
    let button = view! {
        <p class="fetching">
            <button class="link" on:click=move |_| looker.fetch_sample(node.clone(), None)>
                {t("Fetch a sample from the cluster")}
            </button>
            {move || is_under_way.get().then(|| progress(looker))}
        </p>
    };
    Some(button.into_any())
}

fn progress(looker: Looker) -> AnyView {
    let text = move || looker.errand.run.read().waiting.as_deref().map_or_else(|| t("Asking the cluster…").into(), say);
    view! {
        <span class="help" role="status">{text}</span>
        <button
            class="link"
            disabled=move || *looker.errand.phase.read() != Phase::Following
            on:click=move |_| looker.cancel()
        >
            {t("Cancel")}
        </button>
    }
    .into_any()
}

#[component]
pub fn PlanPanel() -> impl IntoView {
    let (editor, runner, looker) = (expect_context::<Editor>(), expect_context::<Runner>(), Catalog::get().looker);
    let is_under_way = Memo::new(move |_| matches!(*looker.look.read(), Some(Look::Plan(_))));
    let asked = Memo::new(move |_| looker.explained.read().as_ref().map(|it| it.asked.clone()).unwrap_or_default());
    let parameter = move |name: EcoString| {
        let (key, value) = (name.to_string(), runner.typed.read_value().get(name.as_str()).cloned());
        let remember = move |event| drop(runner.typed.write_value().insert(key.clone(), event_target_value(&event)));
        view! { <label>{name.to_string()}<input class="scratch" prop:value=value.unwrap_or_default() on:input=remember /></label> }
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        looker.explain_selected();
    };
    let words = move || editor.selected_node().map_or_else(|| t("Explain").into(), |it| tf("Explain {node}", &[&it]));
    view! {
        <div class="plan" role="tabpanel" aria-label=t("Plan")>
            <form on:submit=submit>
                <button disabled=move || editor.selected_node().is_none()>{words}</button>
                {move || asked.get().into_iter().map(parameter).collect_view()}
                {move || is_under_way.get().then(|| progress(looker))}
            </form>
            <div tabindex="0" role="group" aria-label=t("Plan")>{move || plans(looker.explained.get())}</div>
        </div>
    }
    .into_any()
}

fn plans(explained: Option<Explained>) -> AnyView {
    let plan = |(node, text): (String, String)| view! { <h3>{tf("Plan of {node}", &[&node])}</h3><pre>{text}</pre> };
    match explained.map(|it| it.plans) {
        None => view! { <p class="help">{t("Select a node to ask its engine how it would compute the rows. Nothing runs.")}</p> }.into_any(),
        Some(Err(fault)) => view! { <p class="message error" role="alert"><span>{prose(&fault)}</span></p> }.into_any(),
        Some(Ok(plans)) => plans.into_iter().map(plan).collect_view().into_any(),
    }
}

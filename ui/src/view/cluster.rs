//! The choice among a gateway's clusters. With only one, there is nothing to see.

use leptos::prelude::*;

use crate::browser::cluster;
use crate::model::words::t;

pub fn choice(changed: impl Fn() + Copy + Send + Sync + 'static) -> AnyView {
    let option = |name: String| {
        let own = Some(name.clone());
        let is_chosen = move || cluster::chosen().or_else(|| cluster::names().into_iter().next()) == own;
        view! { <option prop:selected=is_chosen>{name}</option> }
    };
    let change = move |event| {
        cluster::choose(event_target_value(&event));
        changed();
    };
    let select = move || {
        let names = Some(cluster::names()).filter(|names| !names.is_empty())?;
        let options = names.into_iter().map(option).collect_view();
        Some(view! { <select aria-label=t("Cluster") title=t("Cluster") on:change=change>{options}</select> })
    };
    select.into_any()
}

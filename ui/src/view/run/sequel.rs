//! What can follow a run: a look at earlier ones, resuming it, and paging through and downloading its rows.

use drover_protocol::{Doubt, ResultSummary};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::browser::runs;
use crate::model::run::Table;
use crate::model::words::{say, t, tf};
use crate::state::{Dialog, Runner, Shell};

const PAGE_ROWS: u64 = 100;

#[component]
pub fn RunActions() -> impl IntoView {
    let (keeps_rows, shell) = (expect_context::<Runner>().keeps_rows, expect_context::<Shell>());
    view! {
        <label class="keep-rows" title=t("The next run fetches every row of each store, for paging and download.")>
            <input type="checkbox" prop:checked=keeps_rows on:change=move |event| keeps_rows.set(event_target_checked(&event)) />
            {t("Keep all rows")}
        </label>
        <button on:click=move |_| shell.show(Dialog::History)>{t("History")}</button>
    }
}

pub fn resumption(runner: Runner) -> Option<AnyView> {
    let run = runner.summary.get()?;
    if let Some(later) = run.resumed_by {
        return Some(
            view! { <button on:click=move |_| runner.open(later.clone())>{t("Show the run that resumed it")}</button> }
                .into_any(),
        );
    }
    let button = move |doubt, label| view! { <button on:click=move |_| runner.go_on(doubt)>{label}</button> };
    run.can_resume().then(|| match Vec::from_iter(run.in_doubt.iter().map(|title| say(title))).join(", ") {
        steps if steps.is_empty() => button(None, t("Resume")).into_any(),
        steps => view! {
            <p>{tf("{steps} was broken off, and may have written its rows. Look at its target before you resume.", &[&steps])}</p>
            {button(Some(Doubt::Skip), t("The rows are there: skip it"))}
            " "
            {button(Some(Doubt::Repeat), t("They are not: repeat it"))}
        }
        .into_any(),
    })
}

/// The first rows come with the run's events. Once it has ended, the gateway has the rest.
pub fn result(runner: Runner, first: Table) -> AnyView {
    let (shell, step) = (expect_context::<Shell>(), first.step);
    let kept =
        Memo::new(move |_| runner.summary.get()?.results.into_iter().enumerate().find(|(_, it)| it.step == step));
    let start = Table { rows: first.rows.iter().take(PAGE_ROWS as usize).cloned().collect(), ..first };
    let (table, offset, is_busy) = (RwSignal::new(start), RwSignal::new(0), RwSignal::new(false));
    let tools = move |(place, result): (usize, ResultSummary)| {
        let turn_to = move |to: u64| {
            let id = runner.errand.job_id.get_value();
            spawn_local(async move {
                match runs::page(&id, place, to, PAGE_ROWS).await {
                    Ok(page) => drop((table.try_update(|table| table.rows = page.rows), offset.try_set(to))),
                    Err(fault) => shell.complain(fault.to_string()),
                }
            });
        };
        let file_name = format!("{}.csv", result.node.as_deref().unwrap_or("rows"));
        let download = move |_| {
            let (id, file_name) = (runner.errand.job_id.get_value(), file_name.clone());
            is_busy.set(true);
            spawn_local(async move {
                runs::download(&id, place, &file_name).await.unwrap_or_else(|fault| shell.complain(fault.to_string()));
                is_busy.try_set(false);
            });
        };
        let end = move || offset.get() + table.read().rows.len() as u64;
        let (is_first, is_last) = (move || offset.get() == 0, move || end() >= result.rows);
        let pager = (result.rows > PAGE_ROWS).then(|| view! {
            <button disabled=is_first on:click=move |_| turn_to(offset.get().saturating_sub(PAGE_ROWS))>{t("Previous")}</button>
            <span class="help">{move || tf("{first} to {last} of {count}", &[&(offset.get() + 1), &end(), &result.rows])}</span>
            <button disabled=is_last on:click=move |_| turn_to(end())>{t("Next")}</button>
        });
        let cannot_download = move || is_busy.get() || !result.is_complete;
        view! {
            <div class="result-tools">
                <button disabled=cannot_download on:click=download>{t("Download CSV")}</button>
                {pager}
            </div>
        }
    };
    view! { <div class="result">{move || kept.get().map(tools)}{move || super::table(&table.read())}</div> }.into_any()
}

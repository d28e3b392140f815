//! Modal dialogs, one at a time.

mod connect;
mod drift;
mod files;
mod history;
mod keys;
mod open;
mod parameters;
mod picker;
mod share;
pub mod sign_in;
mod unsaved;

use leptos::prelude::*;

use super::widgets::IconButton;
use crate::model::words::t;
use crate::state::{Dialog, Shell, Task};

#[component]
pub fn Dialogs() -> impl IntoView {
    let shell = expect_context::<Shell>();
    let element = NodeRef::<leptos::html::Dialog>::new();
    let contents = move || {
        let (title, body) = match shell.dialog.get()? {
            Dialog::Open => ("Open", untrack(open::open)),
            Dialog::Share => ("Share", untrack(share::share)),
            Dialog::Add(site) => ("Add a node", picker::add(site)),
            Dialog::Find => ("Find a node", picker::find()),
            Dialog::History => ("History", untrack(history::history)),
            Dialog::Keys => ("Keys", keys::keys()),
            Dialog::Unsaved(next) => ("This workflow is not saved", unsaved::unsaved(next)),
            Dialog::Connect(fault, task) => ("Connect to the gateway", connect::connect(&fault, task)),
            Dialog::Parameters(offered) => ("Values for this run", untrack(|| parameters::parameters(offered))),
            Dialog::Files(job, Task::Run) => ("Files for this run", untrack(|| files::files(job, Task::Run))),
            Dialog::Drift(job, found) => ("The tables have changed", drift::drift(job, &found)),
            Dialog::Files(job, Task::Look) => ("Files for the cluster", untrack(|| files::files(job, Task::Look))),
            Dialog::Files(job, task) => ("Files for this build", untrack(|| files::files(job, task))),
        };
        // After the contents are in place, so that the browser finds the control to focus.
        queue_microtask(move || drop(element.get_untracked().map(|element| element.show_modal())));
        Some(view! {
            <h2 id="dialog-title">{t(title)}</h2>
            {body}
            <IconButton icon="close" label=t("Close") on:click=move |_| shell.close_dialog() />
        })
    };
    Effect::new(move || {
        if let (Some(element), None) = (element.get(), shell.dialog.get()) {
            element.close();
        }
    });
    let cancel = move |event: web_sys::Event| {
        // A file picker that is called off sends the same event.
        if event.target() == event.current_target() {
            shell.close_dialog();
        }
    };
    view! {
        <dialog node_ref=element aria-labelledby="dialog-title" on:cancel=cancel>
            {contents}
        </dialog>
    }
    .into_any()
}

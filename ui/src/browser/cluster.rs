//! Which of the gateway's clusters this tab works on.

use leptos::prelude::*;

use super::storage::Storage;
use crate::model::drafts::Store;

const KEY: &str = "drover.cluster.1";

thread_local! {
    /// As the gateway last told them, with its default first.
    static NAMES: ArcRwSignal<Vec<String>> = ArcRwSignal::default();
    static CHOSEN: ArcRwSignal<Option<String>> = ArcRwSignal::new(Storage::Tab.get(KEY));
}

/// Empty where there is nothing to choose.
pub fn names() -> Vec<String> {
    NAMES.with(|names| names.get())
}

pub fn learn(names: &[String]) {
    if untrack(chosen).is_some_and(|name| !names.contains(&name)) {
        Storage::Tab.remove(KEY);
        CHOSEN.with(|chosen| chosen.set(None));
    }
    NAMES.with(|known| known.set(if names.len() > 1 { names.to_vec() } else { Vec::new() }));
}

/// `None` leaves it to the gateway.
pub fn chosen() -> Option<String> {
    CHOSEN.with(|chosen| chosen.get())
}

pub fn choose(name: String) {
    Storage::Tab.set(KEY, &name).ok();
    CHOSEN.with(|chosen| chosen.set(Some(name)));
}

/// The path of a call, with the choice in its query. A cluster's name needs no escaping.
pub fn on_chosen(path: &str) -> String {
    let joint = if path.contains('?') { "&cluster=" } else { "?cluster=" };
    untrack(chosen).map_or_else(|| path.to_owned(), |name| [path, joint, &name].concat())
}

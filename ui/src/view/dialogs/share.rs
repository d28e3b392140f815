//! Shows the share link, and copies it.

use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::browser::dom::select_all;
use crate::browser::{address, files};
use crate::model::words::t;
use crate::state::Editor;

pub fn share() -> AnyView {
    let link = address::share_link(&expect_context::<Editor>().document());
    let verdict = RwSignal::new("");
    let copied = link.clone();
    spawn_local(async move {
        verdict.try_set(t(if files::copy(&copied).await {
            "Copied to the clipboard."
        } else {
            "Copy it from the box."
        }));
    });
    view! {
        <p>
            {t("The link holds the whole workflow as it is now, with no data and no token. Opening it runs nothing.")}
        </p>
        <input readonly aria-label=t("Link") prop:value=link on:focus=select_all />
        <p class="help" role="status">
            {verdict}
        </p>
    }
    .into_any()
}

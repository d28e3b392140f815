//! Asks for the address that the gateway printed, or for its token. Where it has users, it goes on to a sign-in.

use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::SubmitEvent;

use super::sign_in::{complaint_view, sign_in};
use crate::browser::account;
use crate::browser::address::Access;
use crate::browser::gateway::{self, Fault};
use crate::model::words::{t, tf};
use crate::state::{Builder, Catalog, Editor, Runner, Shell, Task};
use crate::view::widgets::prose;

pub fn connect(fault: &Fault, task: Task) -> AnyView {
    let (editor, runner, shell) = (expect_context::<Editor>(), expect_context::<Runner>(), expect_context::<Shell>());
    let (builder, has_gateway) = (expect_context::<Builder>(), *fault != Fault::NoGateway);
    let reason = match (has_gateway, gateway::token()) {
        (false, _) => "That needs a gateway, and none serves this page. Start one with `drover-gateway --sandbox`.",
        (true, None) => "That needs the gateway's token.",
        (true, Some(_)) => "The gateway does not accept the token that this browser has.",
    };
    let request = match has_gateway {
        true => "Paste the address that it printed when it started, or only the token.",
        false => "Paste the address that it prints, and the workflow will open there. Or give your site's gateway.",
    };
    let (typed, complaint) = (RwSignal::new(String::new()), RwSignal::new(None));
    let go_on = move || {
        shell.close_dialog();
        match task {
            Task::Run => runner.try_again(),
            Task::Build => builder.start(),
            Task::History => shell.show(crate::state::Dialog::History),
            Task::Look => Catalog::get().retry(),
        }
    };
    let door = RwSignal::new(None);
    if has_gateway {
        spawn_local(async move {
            let address = account::current().address;
            let ways = account::ways(&address).await.ok().filter(|ways| ways.users || !address.is_empty());
            ways.map(|ways| door.try_set(Some((address, ways))));
        });
    }
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        match Access::parse(&typed.read()) {
            Some(Access::Token(token)) if has_gateway => {
                gateway::keep_token(&token);
                account::forget();
                go_on();
            }
            Some(Access::Gateway(address)) => spawn_local(async move {
                match account::ways(&address).await {
                    Ok(ways) => drop(door.try_set(Some((address, ways)))),
                    Err(_) => drop(complaint.try_set(Some(no_answer()))),
                }
            }),
            Some(Access::Elsewhere(editor_address)) => {
                let link = format!("{editor_address}&{}", editor.document().to_fragment());
                window().open_with_url_and_target_and_features(&link, "_blank", "noopener").ok();
                shell.close_dialog();
            }
            _ => complaint.set(Some(t("Give an address that begins with https://, or one with #token= in it.").into())),
        }
    };
    let paste = move || {
        view! {
            <form on:submit=submit>
                <p>{prose(t(reason))}" "{t(request)}</p>
                <input
                    aria-label=t("Address or token")
                    placeholder="http://127.0.0.1:…/#token=…"
                    autocomplete="off"
                    spellcheck="false"
                    on:input=move |event| typed.set(event_target_value(&event))
                />
                {complaint_view(complaint)}
                <div class="actions">
                    <button class="primary">{t("Connect")}</button>
                </div>
            </form>
        }
    };
    (move || match door.get() {
        Some((address, ways)) => sign_in(address, ways, go_on),
        None => paste().into_any(),
    })
    .into_any()
}

/// A browser does not tell a page whether a server is absent or only refuses it.
fn no_answer() -> String {
    let origin = location().origin().unwrap_or_default();
    tf("No gateway answers this page there. Check the address, and that it has `--allow-origin {origin}`.", &[&origin])
}

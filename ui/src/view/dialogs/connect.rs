//! Asks for the address that the gateway printed, or for its token.

use leptos::prelude::*;
use web_sys::SubmitEvent;

use crate::browser::address::Access;
use crate::browser::gateway::{self, Fault};
use crate::model::words::t;
use crate::state::{Builder, Editor, Runner, Shell, Task};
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
        false => "Paste the address that it prints, and the workflow will open there.",
    };
    let (typed, complaint) = (RwSignal::new(String::new()), RwSignal::new(None));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        match Access::parse(&typed.read()) {
            Some(Access::Token(token)) if has_gateway => {
                gateway::keep_token(&token);
                shell.close_dialog();
                if task == Task::Run { runner.try_again() } else { builder.start() }
            }
            Some(Access::Elsewhere(editor_address)) => {
                let link = format!("{editor_address}&{}", editor.document().to_fragment());
                window().open_with_url_and_target_and_features(&link, "_blank", "noopener").ok();
                shell.close_dialog();
            }
            _ => complaint.set(Some(t("Paste the whole address, with the part from #token= on."))),
        }
    };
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
            {move || {
                complaint
                    .get()
                    .map(|text| {
                        view! {
                            <p class="message error" role="alert">
                                {text}
                            </p>
                        }
                    })
            }}
            <div class="actions">
                <button class="primary">{t("Connect")}</button>
            </div>
        </form>
    }
    .into_any()
}

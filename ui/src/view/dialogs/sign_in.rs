//! Signing in to a gateway, and out again.

use drover_protocol::{Credentials, SignInWays};
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::SubmitEvent;

use crate::browser::account::{self, Account};
use crate::browser::dom;
use crate::browser::gateway::Fault;
use crate::model::fragment::is_token;
use crate::model::words::{t, tf};
use crate::view::widgets::prose;

pub fn sign_in(address: String, ways: SignInWays, go_on: impl Fn() + Copy + 'static) -> AnyView {
    let (with_password, is_asking) = (RwSignal::new(ways.password), RwSignal::new(false));
    let (name, secret, complaint) = (RwSignal::new(account::current().name), RwSignal::default(), RwSignal::new(None));
    let invitation = tf("Sign in to `{gateway}`.", &[&place(&address)]);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let (address, with_password) = (address.clone(), with_password.get());
        let credentials = Credentials { user: name.get(), password: secret.get() };
        is_asking.set(true);
        spawn_local(async move {
            let answer = match credentials.password.trim() {
                _ if with_password => account::sign_in_with_password(&address, &credentials).await,
                token if is_token(token) => account::sign_in_with_token(&address, token).await,
                _ => Err(Fault::BadToken),
            };
            // A dialog that was closed meanwhile starts no run.
            if is_asking.try_set(false).is_none() {
                match answer {
                    Ok(()) => go_on(),
                    Err(Fault::BadToken) => complaint.set(Some(t("The gateway does not accept this token.").into())),
                    Err(fault) => complaint.set(Some(fault.to_string())),
                }
            }
        });
    };
    let field = move |label, kind, purpose, value: RwSignal<String>| {
        view! {
            <label>
                <span>{label}</span>
                <input
                    type=kind
                    autocomplete=purpose
                    spellcheck="false"
                    required
                    prop:value=value.get_untracked()
                    on:input=move |event| value.set(event_target_value(&event))
                />
            </label>
        }
    };
    let fields = move || {
        request_animation_frame(|| dom::focus_first("dialog input").unwrap_or_default());
        match with_password.get() {
            true => vec![
                field(t("User"), "text", "username", name),
                field(t("Password"), "password", "current-password", secret),
            ],
            false => vec![field(t("Token"), "password", "off", secret)],
        }
    };
    let switch = move |_| {
        secret.set(String::new());
        complaint.set(None);
        with_password.update(|it| *it = !*it);
    };
    let other_way = move || if with_password.get() { t("Use a token") } else { t("Use a password") };
    view! {
        <form class="sign-in" on:submit=submit>
            <p>{prose(&invitation)}</p>
            {fields}
            {complaint_view(complaint)}
            <div class="actions">
                {ways.password.then(|| view! { <button type="button" class="quiet" on:click=switch>{other_way}</button> })}
                <button class="primary" disabled=is_asking>
                    {t("Sign in")}
                </button>
            </div>
        </form>
    }
    .into_any()
}

pub fn complaint_view(complaint: RwSignal<Option<String>>) -> impl IntoView {
    let message = |text: String| {
        view! {
            <p class="message error" role="alert">
                <span>{prose(&text)}</span>
            </p>
        }
    };
    move || complaint.get().map(message)
}

/// Shows only after a sign-in.
pub fn sign_out_button() -> AnyView {
    let button = |Account { address, name, .. }| {
        let title = tf("Signed in to {gateway}", &[&place(&address)]);
        view! {
            <button class="quiet account" title=title on:click=|_| spawn_local(account::sign_out())>
                {if name.is_empty() { t("Sign out").into() } else { tf("Sign out {name}", &[&name]) }}
            </button>
        }
    };
    (move || account::signed_in().map(button)).into_any()
}

fn place(address: &str) -> String {
    if address.is_empty() { location().origin().unwrap_or_default() } else { address.trim_end_matches('/').into() }
}

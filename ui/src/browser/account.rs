//! Where, and as whom, this browser has signed in. A token is kept with its gateway's address, and goes nowhere else.

use drover_protocol::{Credentials, SignInWays, SignedIn, User};
use leptos::prelude::*;

use super::gateway::{self, Body, Fault, json, send};
use super::storage::Storage;
use crate::model::drafts::Store;

const KEY: &str = "drover.account.1";

#[derive(Clone, Default, PartialEq)]
pub struct Account {
    /// Ends with a slash. Empty for the gateway that serves this page.
    pub address: String,
    /// Empty on a gateway without users.
    pub name: String,
    pub token: String,
}

thread_local! {
    /// Other tabs keep the account that they loaded with, so a job that they follow stays theirs.
    static SIGNED_IN: ArcRwSignal<Option<Account>> = ArcRwSignal::new(stored());
}

fn stored() -> Option<Account> {
    let [address, name, token] = serde_json::from_str(&Storage::Shared.get(KEY)?).ok()?;
    Some(Account { address, name, token })
}

pub fn signed_in() -> Option<Account> {
    SIGNED_IN.with(|account| account.get())
}

/// Without a sign-in, it is this page's own gateway, and the token that it printed.
pub fn current() -> Account {
    untrack(signed_in).unwrap_or_else(|| Account { token: gateway::token().unwrap_or_default(), ..Account::default() })
}

fn stranger(address: &str) -> Account {
    Account { address: address.to_owned(), ..Account::default() }
}

pub async fn ways(address: &str) -> Result<SignInWays, Fault> {
    json(&send(&stranger(address), "GET", "sign-in", None).await?).await
}

pub async fn sign_in_with_password(address: &str, credentials: &Credentials) -> Result<(), Fault> {
    let body = serde_json::to_string(credentials).ok().map(Body::Json);
    let SignedIn { token, user } = json(&send(&stranger(address), "POST", "sign-in", body).await?).await?;
    keep(Account { token, ..stranger(address) }, user);
    Ok(())
}

pub async fn sign_in_with_token(address: &str, token: &str) -> Result<(), Fault> {
    let account = Account { token: token.to_owned(), ..stranger(address) };
    let user = json(&send(&account, "GET", "user", None).await?).await?;
    keep(account, user);
    Ok(())
}

fn keep(account: Account, user: User) {
    let account = Account { name: user.name.unwrap_or_default(), ..account };
    let text = serde_json::to_string(&[&account.address, &account.name, &account.token]).unwrap_or_default();
    Storage::Shared.set(KEY, &text).ok();
    SIGNED_IN.with(|signed_in| signed_in.set(Some(account)));
}

/// The token is forgotten even where the gateway cannot be told.
pub async fn sign_out() {
    let account = current();
    forget();
    send(&account, "POST", "sign-out", None).await.ok();
}

pub fn forget() {
    Storage::Shared.remove(KEY);
    SIGNED_IN.with(|signed_in| signed_in.set(None));
}

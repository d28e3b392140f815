//! Calls to the gateway: the one that serves this page, unless the user has signed in to another.

use std::fmt;

use drover_protocol::{Accepted, KEY_HEADER, Presence, Refusal, Status};
use js_sys::Uint8Array;
use leptos::prelude::window;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    AbortSignal, File, Headers, ReadableStreamDefaultReader, ReadableStreamReadResult, RequestInit, Response,
};

use super::account::{self, Account};
use super::storage::Storage;
use super::{cluster, files};
use crate::model::drafts::Store;
use crate::model::run::Lines;
use crate::model::words::t;

const TOKEN_KEY: &str = "drover.token.1";
/// Event streams get it too: one that is cut is taken up where it ended, and so a silent one cannot hang the page.
const DEADLINE_MILLISECONDS: u32 = 30_000;
const UPLOAD_MILLISECONDS: u32 = 3_600_000;

#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Unreachable,
    /// What answered is a plain file server.
    NoGateway,
    BadToken,
    Refused(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Unreachable => t("The gateway does not answer. Check that it is running, then try again."),
            Self::NoGateway => t("No gateway answers at this page's address."),
            Self::BadToken => t("The gateway does not accept this browser's token."),
            Self::Refused(reason) => reason,
        })
    }
}

impl From<JsValue> for Fault {
    fn from(_: JsValue) -> Self {
        Self::Unreachable
    }
}

thread_local! {
    /// The token, where storage would not take it.
    static UNSTORED_TOKEN: std::cell::RefCell<Option<String>> = const { std::cell::RefCell::new(None) };
}

pub fn token() -> Option<String> {
    UNSTORED_TOKEN.with_borrow(Clone::clone).or_else(|| Storage::Shared.get(TOKEN_KEY))
}

pub fn keep_token(token: &str) {
    UNSTORED_TOKEN.set(Storage::Shared.set(TOKEN_KEY, token).is_err().then(|| token.into()));
}

pub async fn status() -> Result<Status, Fault> {
    let status: Status = json(&call("GET", "status", None).await?).await?;
    cluster::learn(&status.clusters);
    Ok(status)
}

/// Has the browser stream a file unless the gateway has it, and returns its id, which may be `known`.
pub async fn upload(file: &File, known: Option<String>) -> Result<String, Fault> {
    let known = if known.is_some() { known } else { files::sha256(file).await };
    if let Some(id) = known
        && json::<Presence>(&call("GET", &format!("files/{id}"), None).await?).await?.present
    {
        return Ok(id);
    }
    Ok(json::<Accepted>(&call("POST", "files", Some(Body::File(file))).await?).await?.id)
}

pub async fn cancel(id: &str) -> Result<(), Fault> {
    call("POST", &format!("jobs/{id}/cancel"), None).await.map(drop)
}

/// Hands over the lines of a job's events as they come, from the event numbered `from` until the stream ends.
pub async fn events(id: &str, from: usize, mut receive: impl FnMut(Vec<String>)) -> Result<(), Fault> {
    let response = call("GET", &format!("jobs/{id}/events?from={from}"), None).await?;
    let reader = ReadableStreamDefaultReader::new(&response.body().ok_or(Fault::Unreachable)?)?;
    let mut lines = Lines::default();
    loop {
        let chunk: ReadableStreamReadResult = JsFuture::from(reader.read()).await?.unchecked_into();
        if chunk.get_done() == Some(true) {
            return Ok(());
        }
        receive(lines.feed(&Uint8Array::new(&chunk.get_value()).to_vec()));
    }
}

pub(super) enum Body<'a> {
    Json(String),
    /// JSON whose answer the gateway must get from the cluster.
    Question(String),
    /// JSON, and the key by which the gateway knows it if it comes again.
    Keyed(&'a str, &'a str),
    File(&'a File),
    /// None, for an answer that may take as long as a file does.
    Download,
}

pub(super) async fn call(method: &str, path: &str, body: Option<Body<'_>>) -> Result<Response, Fault> {
    send(&account::current(), method, path, body).await
}

pub(super) async fn send(to: &Account, method: &str, path: &str, body: Option<Body<'_>>) -> Result<Response, Fault> {
    let (request, headers) = (RequestInit::new(), Headers::new()?);
    if !to.token.is_empty() {
        headers.set("Authorization", &format!("Bearer {}", to.token))?;
    }
    let deadline = match body {
        Some(Body::File(_) | Body::Download) => UPLOAD_MILLISECONDS,
        Some(Body::Question(_)) => 2 * DEADLINE_MILLISECONDS,
        _ => DEADLINE_MILLISECONDS,
    };
    match body {
        Some(Body::Json(text) | Body::Question(text)) => {
            headers.set("Content-Type", "application/json")?;
            request.set_body(&text.into());
        }
        Some(Body::Keyed(text, key)) => {
            headers.set("Content-Type", "application/json").and(headers.set(KEY_HEADER, key))?;
            request.set_body(&text.into());
        }
        Some(Body::File(file)) => request.set_body(file),
        Some(Body::Download) | None => {}
    }
    request.set_method(method);
    request.set_headers(&headers);
    request.set_signal(Some(&AbortSignal::timeout_with_u32(deadline)));
    let sent = window().fetch_with_str_and_init(&format!("{}api/{path}", to.address), &request);
    let response: Response = JsFuture::from(sent).await?.unchecked_into();
    match response.status() {
        200..300 => Ok(response),
        401 if path != "sign-in" => Err(Fault::BadToken),
        status => Err(match json::<Refusal>(&response).await {
            Ok(refusal) => Fault::Refused(refusal.error),
            // A proxy answers so for a gateway that is down.
            Err(_) if status >= 502 => Fault::Unreachable,
            Err(fault) => fault,
        }),
    }
}

pub(super) async fn json<T: DeserializeOwned>(response: &Response) -> Result<T, Fault> {
    let text = JsFuture::from(response.text()?).await?.as_string().unwrap_or_default();
    serde_json::from_str(&text).map_err(|_| Fault::NoGateway)
}

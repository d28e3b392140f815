//! The calls of the gateway's HTTP API.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use drover_protocol::{Accepted, Event, HEARTBEAT_SECONDS, Presence, Refusal, Status};
use reqwest::{ClientBuilder, Method, RequestBuilder, Response, Url};
use serde::de::DeserializeOwned;

use crate::{TOKEN_VARIABLE, Upload};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const SILENCE_TIMEOUT: Duration = Duration::from_secs(6 * HEARTBEAT_SECONDS);
const UPLOAD_TIMEOUT: Duration = Duration::from_secs(3600);
const RECONNECTIONS: u32 = 3;

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    base: Url,
    token: String,
    pub(crate) cluster: Option<String>,
}

/// No answer came, so the gateway may or may not have taken the call.
#[derive(Debug)]
pub(crate) struct Unreachable(String);

impl std::fmt::Display for Unreachable {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl Client {
    /// `address` may be the editor's, in which case its `#token=` wins over `token`.
    pub fn new(address: &str, token: Option<&str>) -> Result<Self> {
        let (base, fragment) = (base_of(address)?, address.split_once('#').unwrap_or_default().1);
        let token = fragment.split('&').find_map(|part| part.strip_prefix("token=")).or(token).with_context(|| {
            format!(
                "the gateway needs its token: set {TOKEN_VARIABLE}, give the whole address that it printed, or sign in \
                 with `drover login`"
            )
        })?;
        Ok(Self {
            http: http(&base).read_timeout(SILENCE_TIMEOUT).build()?,
            base,
            token: token.to_owned(),
            cluster: None,
        })
    }

    /// Its jobs go to this cluster, rather than to the gateway's default one.
    pub fn on_cluster(self, cluster: Option<String>) -> Self {
        Self { cluster, ..self }
    }

    pub async fn status(&self) -> Result<Status> {
        self.read(self.request(Method::GET, "api/status")?).await
    }

    pub async fn has(&self, file: &Upload) -> Result<bool> {
        Ok(self.read::<Presence>(self.request(Method::GET, &format!("api/files/{}", file.id))?).await?.present)
    }

    pub async fn upload(&self, file: &Upload) -> Result<()> {
        // The usual limit on silence would count the time that sending takes.
        let patient = Self { http: http(&self.base).timeout(UPLOAD_TIMEOUT).build()?, ..self.clone() };
        let request = patient.request(Method::POST, "api/files")?.header("content-length", file.bytes);
        let Accepted { id } = self.read(request.body(tokio::fs::File::open(&file.path).await?)).await?;
        ensure!(id == file.id, "the file changed while it was sent");
        Ok(())
    }

    pub fn events(&self, id: &str) -> Events {
        self.events_from(id, 0)
    }

    /// For whoever has `seen` so many already.
    pub fn events_from(&self, id: &str, seen: usize) -> Events {
        Events { client: self.clone(), id: id.to_owned(), seen, response: None, unread: Vec::new() }
    }

    pub async fn cancel(&self, id: &str) -> Result<()> {
        self.post(&format!("api/jobs/{id}/cancel")).await
    }

    /// Tells a sandbox to cancel its jobs and stop.
    pub async fn stop(&self) -> Result<()> {
        self.post("api/stop").await
    }

    /// Tells a sandbox to stop once it has no job.
    pub async fn stop_when_idle(&self) -> Result<()> {
        self.post("api/stop?idle").await
    }

    pub(crate) fn request(&self, method: Method, path: &str) -> Result<RequestBuilder> {
        Ok(self.http.request(method, self.base.join(path)?).bearer_auth(&self.token))
    }

    pub(crate) async fn post(&self, path: &str) -> Result<()> {
        self.send(self.request(Method::POST, path)?).await.map(drop)
    }

    pub(crate) async fn read<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let body = self.send(request).await?.bytes().await.map_err(|error| self.unreachable(error))?;
        serde_json::from_slice(&body).map_err(|_| anyhow!("{} does not answer as a Drover gateway", self.base))
    }

    pub(crate) async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let response = request.send().await.map_err(|error| self.unreachable(error))?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        match serde_json::from_slice::<Refusal>(&response.bytes().await.unwrap_or_default()) {
            Ok(refusal) => bail!("the gateway refused: {}", refusal.error),
            Err(_) => bail!("{} does not answer as a Drover gateway: {status}", self.base),
        }
    }

    fn unreachable(&self, error: reqwest::Error) -> anyhow::Error {
        let cause = anyhow::Error::from(error).root_cause().to_string();
        let advice = if cause.contains("UnknownIssuer") { " (SSL_CERT_FILE names your site's authority)" } else { "" };
        anyhow!(Unreachable(format!("cannot reach the gateway at {}: {cause}{advice}", self.base)))
    }
}

/// A gateway's address in its one spelling, without any token.
pub fn base_of(address: &str) -> Result<Url> {
    let address = address.split('#').next().unwrap_or_default();
    ensure!(!address.contains('@'), "a gateway's address holds no user or password: sign in with `drover login`");
    let mut base = Url::parse(address)
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .with_context(|| format!("`{address}` is not a gateway's address: expected one like http://127.0.0.1:7411"))?;
    let host = base.host_str().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = host == "localhost" || host.parse().is_ok_and(|host: std::net::IpAddr| host.is_loopback());
    ensure!(is_loopback || base.scheme() == "https", "{address} would get your token in clear text: use https://");
    if !base.path().ends_with('/') {
        base.set_path(&format!("{}/", base.path()));
    }
    Ok(base)
}

fn http(base: &Url) -> ClientBuilder {
    // A proxy might see the token in clear text, and a redirection would take a password along.
    let builder = reqwest::Client::builder().no_proxy().redirect(reqwest::redirect::Policy::none());
    // Reading the system's authorities takes longer than most calls on loopback.
    builder.connect_timeout(CONNECT_TIMEOUT).tls_built_in_root_certs(base.scheme() == "https")
}

/// A job's events, from its first. A broken connection is taken up where it ended.
pub struct Events {
    client: Client,
    id: String,
    seen: usize,
    response: Option<Response>,
    unread: Vec<u8>,
}

impl Events {
    /// No event is lost if the future is dropped. Nothing follows `Finished`.
    pub async fn next(&mut self) -> Result<Event> {
        let (mut breaks, mut searched) = (0, 0);
        loop {
            if let Some(end) = self.unread[searched..].iter().position(|&byte| byte == b'\n') {
                let line: Vec<u8> = self.unread.drain(..=searched + end).collect();
                (breaks, searched) = (0, 0);
                if line.trim_ascii().is_empty() {
                    continue;
                }
                self.seen += 1;
                return serde_json::from_slice(&line)
                    .context("the gateway sent an event that this version cannot read");
            }
            searched = self.unread.len();
            let response = match &mut self.response {
                Some(response) => response,
                none => {
                    let path = format!("api/jobs/{}/events?from={}", self.id, self.seen);
                    none.insert(self.client.send(self.client.request(Method::GET, &path)?).await?)
                }
            };
            if let Ok(Some(chunk)) = response.chunk().await {
                self.unread.extend_from_slice(&chunk);
            } else {
                self.response = None;
                self.unread.clear();
                (breaks, searched) = (breaks + 1, 0);
                ensure!(breaks <= RECONNECTIONS, "the gateway at {} keeps dropping the connection", self.client.base);
            }
        }
    }
}

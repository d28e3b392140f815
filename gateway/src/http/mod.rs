//! The HTTP side: the API under `/api/`, `/health` and `/metrics`, and the editor's files everywhere else.

mod access;
mod api;
mod body;
mod catalog;
mod door;
mod editor;
mod files;
mod listener;
mod reply;
mod runs;
mod tls;

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;

use drover_protocol::SignInWays;
use hyper::body::Incoming;
use hyper::{Method, Request, StatusCode};
use serde_json::json;
use tokio_util::sync::CancellationToken;

pub use access::Access;
pub use door::Door;
pub use listener::Listener;
use reply::{Refused, Reply, refuse};

use crate::jobs::Jobs;
use crate::people::People;
use crate::{audit, metrics};

const DESCRIPTION: &str = include_str!("../../../docs/openapi.json");

pub struct Service {
    pub access: Access,
    pub door: Door,
    pub jobs: Arc<Jobs>,
    pub editor: Option<PathBuf>,
    /// Set by a caller who wants the gateway to stop.
    pub stop: CancellationToken,
}

impl Service {
    async fn answer(&self, request: Request<Incoming>, peer: IpAddr) -> Reply {
        let guest = self.access.guest_origin(request.headers());
        let mut reply = self.route(request, peer).await.unwrap_or_else(Reply::from);
        access::secure(reply.headers_mut(), guest);
        metrics::REQUESTS.count(reply.status().as_str());
        reply
    }

    async fn route(&self, request: Request<Incoming>, peer: IpAddr) -> Result<Reply, Refused> {
        self.access.check_source(request.headers())?;
        if request.method() == Method::OPTIONS {
            return Ok(reply::empty());
        }
        let (method, uri) = (request.method().clone(), request.uri().clone());
        let path: Vec<&str> = uri.path().split('/').skip(1).collect();
        let caller = || self.door.caller(request.headers(), peer);
        match (method.as_str(), path.as_slice()) {
            ("GET", ["health"]) => self.health().await,
            ("GET", ["metrics"]) => caller().map(|_| reply::bytes("text/plain; version=0.0.4", metrics::text().into())),
            ("GET", ["api", "openapi.json"]) => Ok(reply::bytes("application/json", DESCRIPTION.into())),
            ("GET", ["api", "sign-in"]) => Ok(reply::json(&self.ways())),
            ("POST", ["api", "sign-in"]) => self.door.sign_in(request.into_body(), peer).await,
            ("POST", ["api", "sign-out"]) => Ok(self.door.sign_out(&caller()?, request.headers())),
            ("GET", ["api", "user"]) => Ok(reply::json(&door::describe(&caller()?))),
            (_, ["api", _, ..]) => {
                let caller = caller()?;
                api::answer(self, &caller, request).await.inspect_err(|Refused { status, reason, .. }| {
                    if *status == StatusCode::FORBIDDEN {
                        audit::record(&caller, "forbidden", &[("call", uri.path()), ("reason", reason)]);
                    }
                })
            }
            _ => editor::file(self.editor.as_deref(), &method, uri.path()).await,
        }
    }

    fn ways(&self) -> SignInWays {
        let people = &self.door.people;
        SignInWays { users: matches!(people, People::Users { .. }), password: people.takes_passwords() }
    }

    /// Anyone may ask, so the answer names no path and no cluster.
    async fn health(&self) -> Result<Reply, Refused> {
        self.door.people.health()?;
        self.jobs.health().await.map_err(|reason| refuse(StatusCode::SERVICE_UNAVAILABLE, reason))?;
        Ok(reply::json(&json!({ "status": "ok" })))
    }
}

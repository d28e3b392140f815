//! The calls that `drover_protocol` describes.

use std::time::Duration;

use drover_protocol::{Presence, Status};
use hyper::body::Incoming;
use hyper::{Request, StatusCode};

use super::reply::{self, Refused, Reply, refuse};
use super::{Service, catalog, files, runs};
use crate::people::Caller;
use crate::sandbox::Sandbox;

pub async fn answer(service: &Service, caller: &Caller, request: Request<Incoming>) -> Result<Reply, Refused> {
    let (head, body) = request.into_parts();
    let jobs = &service.jobs;
    let path: Vec<&str> = head.uri.path().split('/').skip(2).collect();
    match (head.method.as_str(), path.as_slice()) {
        ("GET", ["status"]) => Ok(status(service)),
        ("POST", ["files"]) => files::receive(jobs, caller, body).await,
        ("GET", ["files", id]) => Ok(reply::json(&Presence { present: jobs.uploads.has(caller, id) })),
        ("POST", ["catalog"]) => catalog::answer(service, caller, head.uri.query(), body).await,
        (_, ["jobs", ..]) => runs::answer(service, caller, &head, &path, body).await,
        ("POST", ["stop"]) => stop(service, head.uri.query() == Some("idle")),
        (method, _) => Err(refuse(StatusCode::NOT_FOUND, format!("there is no call {method} {}", head.uri.path()))),
    }
}

fn status(service: &Service) -> Reply {
    service.jobs.touch();
    let sandbox = service.jobs.sandbox();
    reply::json(&Status {
        version: env!("CARGO_PKG_VERSION").to_owned(),
        sandbox: sandbox.is_some(),
        parameters: sandbox.map(Sandbox::parameters).unwrap_or_default(),
        clusters: service.jobs.cluster_names(),
    })
}

fn stop(service: &Service, when_idle: bool) -> Result<Reply, Refused> {
    if service.jobs.sandbox().is_none() {
        return Err(refuse(StatusCode::FORBIDDEN, "only a sandbox can be stopped by a call"));
    }
    let (jobs, stop) = (service.jobs.clone(), service.stop.clone());
    tokio::spawn(async move {
        if when_idle {
            jobs.idle_for(Duration::ZERO).await;
        }
        stop.cancel();
    });
    Ok(reply::empty())
}

//! Questions about the metastore and the file system.

use drover_protocol::catalog::{Answer, Question};
use hyper::StatusCode;
use hyper::body::Incoming;

use super::reply::{self, Refused, Reply, refuse};
use super::{Service, body};
use crate::audit;
use crate::catalog::{Catalog, Fault};
use crate::people::Caller;

const QUESTION_BYTES: usize = 16 << 10;

pub async fn answer(service: &Service, caller: &Caller, query: Option<&str>, body: Incoming) -> Result<Reply, Refused> {
    let bad = |reason| refuse(StatusCode::BAD_REQUEST, reason);
    let question: Question = serde_json::from_slice(&body::read(body, QUESTION_BYTES).await?)
        .map_err(|error| bad(format!("this is no question for the catalog: {error}")))?;
    let cluster = query.unwrap_or_default().split('&').find_map(|part| part.strip_prefix("cluster="));
    let site = service.jobs.site(cluster).map_err(bad)?;
    service.jobs.touch();
    let catalog = Catalog { engines: &site.engines, cluster: site.cluster.as_deref(), user: caller.proxy_user() };
    let answer = catalog.answer(&question).await;
    let (what, subject) = match &question {
        Question::Databases { .. } => ("databases", String::new()),
        Question::Tables { database, .. } => ("tables", database.clone().unwrap_or_default()),
        Question::Describe { tables } => ("describe", tables.join(" ")),
        Question::Partitions { table, .. } => ("partitions", table.clone()),
        Question::Folder { path, .. } => ("folder", path.clone()),
    };
    if !matches!(answer, Ok(Answer::Waiting { .. })) {
        audit::record(caller, "browse", &[("cluster", &site.name), ("ask", what), ("of", &subject)]);
    }
    match answer {
        Ok(answer) => Ok(reply::json(&answer)),
        Err(Fault::Refused(reason)) => Err(bad(reason)),
        Err(Fault::Unavailable(reason)) => Err(refuse(StatusCode::SERVICE_UNAVAILABLE, reason)),
    }
}

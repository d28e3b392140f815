//! The calls under `/api/jobs`.

use std::str::FromStr;

use drover_protocol::{Doubt, KEY_HEADER, Page, ResultSummary};
use futures_util::{StreamExt, stream};
use hyper::StatusCode;
use hyper::body::{Bytes, Incoming};
use hyper::header::{CONTENT_DISPOSITION, HeaderValue};
use hyper::http::request::Parts;
use percent_encoding::percent_decode_str;

use super::reply::{self, Refused, Reply, refuse};
use super::{Service, body};
use crate::history::csv::Style;
use crate::history::{History, Record};
use crate::jobs::{Rejection, Sending};
use crate::people::Caller;
use crate::{audit, limits};

const KEY_BYTES: usize = 200;
const LISTED_RUNS: usize = 50;
const MOST_LISTED_RUNS: usize = 1000;

impl From<Rejection> for Refused {
    fn from(rejection: Rejection) -> Self {
        match rejection {
            Rejection::Invalid(reason) => refuse(StatusCode::BAD_REQUEST, reason),
            Rejection::Forbidden(reason) => refuse(StatusCode::FORBIDDEN, reason),
            Rejection::Conflict(reason) => refuse(StatusCode::CONFLICT, reason),
            Rejection::Unavailable(reason) => refuse(StatusCode::SERVICE_UNAVAILABLE, reason),
        }
    }
}

/// Only the history fails in this way here.
impl From<anyhow::Error> for Refused {
    fn from(error: anyhow::Error) -> Self {
        Rejection::from(error).into()
    }
}

pub async fn answer(
    service: &Service,
    caller: &Caller,
    head: &Parts,
    path: &[&str],
    body: Incoming,
) -> Result<Reply, Refused> {
    let (jobs, query) = (&service.jobs, Query(head.uri.query().unwrap_or_default()));
    let find = async |id: &str| {
        let reason = "no such job: it is not yours, or the gateway's history no longer holds it";
        jobs.find(caller, id).await?.ok_or_else(|| refuse(StatusCode::NOT_FOUND, reason))
    };
    let shared = jobs.clone();
    Ok(match (head.method.as_str(), path) {
        ("POST", ["jobs"]) => {
            let (cluster, json) = (query.text("cluster"), body::read(body, limits::JOB_BYTES).await?);
            let sending = Sending { cluster: cluster.as_deref(), key: key(head)?, once: query.has("once") };
            reply::json(&jobs.submit(caller, &json, &sending)?)
        }
        ("GET", ["jobs"]) => {
            let (owner, count) = (caller.name().to_owned(), query.number("limit", LISTED_RUNS)?.min(MOST_LISTED_RUNS));
            let before = if let Some(id) = query.text("before") { find(&id).await?.number } else { i64::MAX };
            let summaries = jobs.history.with(move |database| {
                let records = database.runs_before(&owner, before, count)?.into_iter();
                records.map(|record| shared.summary(database, record)).collect::<Result<Vec<_>, _>>()
            });
            reply::json(&summaries.await?)
        }
        ("GET", ["jobs", id]) => {
            let record = find(id).await?;
            reply::json(&jobs.history.with(move |database| shared.summary(database, record)).await?)
        }
        ("GET", ["jobs", id, "job"]) => {
            let run = find(id).await?.number;
            reply::bytes("application/json", jobs.history.with(move |database| database.job(run)).await?)
        }
        ("GET", ["jobs", id, "events"]) => {
            reply::stream("application/x-ndjson", jobs.events(find(id).await?, query.number("from", 0)?))
        }
        ("POST", ["jobs", id, "cancel"]) => {
            jobs.entry(&find(id).await?.id).inspect(|entry| entry.cancel.cancel());
            audit::record(caller, "cancel", &[("job", id)]);
            reply::empty()
        }
        ("POST", ["jobs", id, "resume"]) => reply::json(&jobs.resume(caller, find(id).await?, doubt(&query)?)?),
        ("GET", ["jobs", id, "results", place]) => {
            let (number, result) = result(&jobs.history, &find(id).await?, place).await?;
            let (first, count) = (query.number("offset", 0)?, query.number("limit", limits::ROWS)?.min(limits::ROWS));
            audit::record(caller, "page", &[("job", id), ("result", place)]);
            reply::json(&page(&jobs.history, number, result, first, count).await?)
        }
        ("GET", ["jobs", id, "results", place, "csv"]) => {
            let (number, result) = result(&jobs.history, &find(id).await?, place).await?;
            if !result.is_complete && !query.has("partial") {
                let reason = format!("this result is not complete: only {} of its rows are kept", result.rows);
                return Err(Rejection::Conflict(reason).into());
            }
            audit::record(caller, "download", &[("job", id), ("result", place)]);
            csv(
                jobs.history.clone(),
                number,
                result,
                if query.has("exact") { Style::Exact } else { Style::Spreadsheet },
            )
        }
        (method, _) => {
            return Err(refuse(StatusCode::NOT_FOUND, format!("there is no call {method} {}", head.uri.path())));
        }
    })
}

async fn result(history: &History, record: &Record, place: &str) -> Result<(i64, ResultSummary), Refused> {
    let run = record.number;
    let results = history.with(move |database| database.results(run)).await?;
    let found = place.parse().ok().and_then(|place| results.into_iter().nth(place));
    found.ok_or_else(|| refuse(StatusCode::NOT_FOUND, "the run has no such result"))
}

/// It ends early where the rows are large, but never before its first.
async fn page(
    history: &History,
    number: i64,
    result: ResultSummary,
    mut next: u64,
    count: usize,
) -> anyhow::Result<Page> {
    let (mut rows, mut bytes, end) = (Vec::new(), 0, result.rows.min(next.saturating_add(count as u64)));
    while next < end && bytes < limits::PAGE_BYTES {
        let (first, cells) = history.with(move |database| database.rows(number, next)).await?;
        let (width, last) = (result.columns.len(), end.min(first + cells.rows));
        let mut values = cells.values().skip((next - first) as usize * width).map(|value| value.map(str::to_owned));
        rows.extend((next..last).map(|_| values.by_ref().take(width).collect()));
        (next, bytes) = (last, bytes + cells.bytes.len());
    }
    Ok(Page { rows })
}

fn csv(history: History, number: i64, result: ResultSummary, style: Style) -> Reply {
    let (header, width) = (Bytes::from(style.header(&result.columns)), result.columns.len());
    let lines = stream::try_unfold((history, 0), move |(history, next)| async move {
        if next >= result.rows {
            return Ok(None);
        }
        let (_, cells) = history.with(move |database| database.rows(number, next)).await?;
        Ok(Some((style.lines(cells.values(), width).into(), (history, next + cells.rows))))
    });
    let mut reply = reply::stream("text/csv; charset=utf-8", stream::iter([Ok(header)]).chain(lines));
    reply.headers_mut().insert(CONTENT_DISPOSITION, HeaderValue::from_static("attachment"));
    reply
}

fn key(head: &Parts) -> Result<Option<&str>, Refused> {
    let read = |value| HeaderValue::to_str(value).ok().filter(|key| (1..=KEY_BYTES).contains(&key.len()));
    let wrong = || refuse(StatusCode::BAD_REQUEST, format!("a key must be 1 to {KEY_BYTES} characters of ASCII"));
    head.headers.get(KEY_HEADER).map(|value| read(value).ok_or_else(wrong)).transpose()
}

fn doubt(query: &Query) -> Result<Option<Doubt>, Refused> {
    let read = |word| [Doubt::Repeat, Doubt::Skip].into_iter().find(|it| it.word() == word);
    let wrong = || refuse(StatusCode::BAD_REQUEST, "`doubt` must be `repeat` or `skip`");
    query.text("doubt").map(|word| read(word).ok_or_else(wrong)).transpose()
}

struct Query<'a>(&'a str);

impl Query<'_> {
    fn text(&self, name: &str) -> Option<String> {
        let mut pairs = self.0.split('&').map(|part| part.split_once('=').unwrap_or((part, "")));
        pairs.find(|(own, _)| *own == name).map(|(_, value)| percent_decode_str(value).decode_utf8_lossy().into_owned())
    }

    fn has(&self, name: &str) -> bool {
        self.text(name).is_some_and(|value| value != "false")
    }

    fn number<T: FromStr>(&self, name: &str, default: T) -> Result<T, Refused> {
        let wrong = |_| refuse(StatusCode::BAD_REQUEST, format!("`{name}` must be a whole number from 0"));
        self.text(name).map_or(Ok(default), |text| text.parse().map_err(wrong))
    }
}

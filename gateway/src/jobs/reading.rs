//! What callers read of a run, whether it is under way or in the history.

use std::sync::Arc;

use anyhow::Result;
use drover_protocol::{Outcome, RunState, RunSummary};
use futures_util::StreamExt;
use futures_util::stream::{self, BoxStream};
use hyper::body::Bytes;

use super::{Entry, Jobs, journal};
use crate::history::{Database, Record};
use crate::lock;
use crate::people::Caller;

impl Jobs {
    /// Another's run is as good as none.
    pub async fn find(&self, caller: &Caller, id: &str) -> Result<Option<Record>> {
        if let Some(entry) = self.entry(id) {
            return Ok((entry.record.owner == caller.name())
                .then(|| Record { ending: entry.journal.ending(), ..entry.record.clone() }));
        }
        let (owner, id) = (caller.name().to_owned(), id.to_owned());
        self.history.with(move |database| database.run(&owner, &id)).await
    }

    pub fn entry(&self, id: &str) -> Option<Arc<Entry>> {
        lock(&self.entries).get(id).cloned()
    }

    pub fn summary(&self, database: &Database, record: Record) -> Result<RunSummary> {
        let Record { number, id, name, cluster, submitted, resumes, ending, .. } = record;
        let journal = self.entry(&id).map(|entry| entry.journal.clone());
        let ending = ending.or_else(|| journal.as_ref()?.ending());
        let (state, message) = match ending.as_ref().map(|ending| &ending.outcome) {
            None if journal.is_some_and(|journal| journal.states().is_empty()) => (RunState::Waiting, None),
            None => (RunState::Running, None),
            Some(Outcome::Succeeded) => (RunState::Succeeded, None),
            Some(Outcome::Cancelled) => (RunState::Cancelled, None),
            Some(Outcome::Failed(failure)) => (RunState::Failed, Some(failure.message.clone())),
        };
        let (ended, published, in_doubt) =
            ending.map(|it| (Some(it.time), it.published, it.in_doubt.into_values().collect())).unwrap_or_default();
        let resumed_by = database.run_resuming(&id)?.map(|later| later.id);
        let results = database.results(number)?.into_iter().map(|(_, result)| result).collect();
        Ok(RunSummary {
            id,
            name,
            cluster,
            state,
            submitted,
            ended,
            message,
            published,
            in_doubt,
            resumes,
            resumed_by,
            results,
        })
    }

    /// The lines from event number `from` to the last.
    pub fn events(&self, record: Record, from: usize) -> BoxStream<'static, Result<Bytes>> {
        if let Some(entry) = self.entry(&record.id) {
            return entry.journal.follow(from).map(Ok).boxed();
        }
        let Some(ending) = record.ending else { return stream::empty().boxed() };
        let from = from.min(ending.recovered_at.unwrap_or(from));
        let (history, last) = (self.history.clone(), journal::encode(&ending.event()));
        let step = move |next: Option<usize>| {
            let (history, last) = (history.clone(), last.clone());
            async move {
                let Some(next) = next else { return Ok(None) };
                let lines = history.with(move |database| database.events(record.number, next)).await?;
                Ok(Some(if lines.is_empty() {
                    (last, None)
                } else {
                    (lines.concat().into(), Some(next + lines.len()))
                }))
            }
        };
        stream::try_unfold((from <= ending.events).then_some(from), step).boxed()
    }
}

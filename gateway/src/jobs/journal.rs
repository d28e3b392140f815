//! A job's events, encoded once for any number of listeners.

use std::collections::BTreeMap;
use std::time::Duration;

use drover_protocol::{Event, HEARTBEAT_SECONDS, StepState};
use futures_util::{Stream, stream};
use hyper::body::Bytes;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::history::Ending;
use crate::limits;

const LINES_PER_CHUNK: usize = 256;

#[derive(Clone, Default)]
pub struct Journal(watch::Sender<Lines>);

#[derive(Default)]
struct Lines {
    lines: Vec<Bytes>,
    log_bytes: usize,
    result_bytes: usize,
    states: BTreeMap<usize, StepState>,
    recovered_at: Option<usize>,
    /// Its event follows the lines.
    ending: Option<Ending>,
}

impl Journal {
    /// From what the history holds.
    pub fn recovered(lines: Vec<Bytes>) -> Self {
        let state = |line: &Bytes| match serde_json::from_slice(line) {
            Ok(Event::Step { step, state }) => Some((step, state)),
            _ => None,
        };
        let (states, recovered_at) = (lines.iter().filter_map(state).collect(), Some(lines.len()));
        Self(watch::Sender::new(Lines { lines, states, recovered_at, ..Lines::default() }))
    }

    /// Past its limit, a kind of event is dropped, after one that says so. States and the outcome are always kept.
    pub fn record(&self, event: &Event) {
        let line = encode(event);
        self.0.send_if_modified(|journal| {
            if let Event::Step { step, state } = *event {
                journal.states.insert(step, state);
            }
            let (used, limit, step, what) = match *event {
                Event::Log { step, .. } | Event::Progress { step, .. } => {
                    (&mut journal.log_bytes, limits::LOG_BYTES, step, "log lines")
                }
                Event::Rows { step, .. }
                | Event::Warning { step, .. }
                | Event::TaskLog { step, .. }
                | Event::Source { step, .. }
                | Event::MainClasses { step, .. }
                | Event::Counters { step, .. } => {
                    (&mut journal.result_bytes, limits::RESULT_BYTES, step, "rows and warnings")
                }
                _ => {
                    journal.lines.push(line);
                    return true;
                }
            };
            if *used > limit {
                return false;
            }
            *used += line.len();
            journal.lines.push(if *used <= limit {
                line
            } else {
                let message = format!("this job's {what} exceed {} MiB: the rest are left out", limit >> 20);
                encode(&Event::Warning { step, node: None, message })
            });
            true
        });
    }

    pub fn finish(&self, ending: &Ending) {
        self.0.send_modify(|journal| journal.ending = Some(ending.clone()));
    }

    pub fn ending(&self) -> Option<Ending> {
        self.0.borrow().ending.clone()
    }

    /// The latest of each step that has one.
    pub fn states(&self) -> BTreeMap<usize, StepState> {
        self.0.borrow().states.clone()
    }

    pub fn count(&self) -> usize {
        self.0.borrow().lines.len()
    }

    pub fn recovered_at(&self) -> Option<usize> {
        self.0.borrow().recovered_at
    }

    pub fn since(&self, first: usize) -> Vec<Bytes> {
        self.0.borrow().lines.get(first..).unwrap_or_default().to_vec()
    }

    /// Waits until there are more than `count` lines, and returns how many.
    pub async fn longer_than(&self, count: usize) -> usize {
        self.0.subscribe().wait_for(|journal| journal.lines.len() > count).await.map_or(count, |it| it.lines.len())
    }

    /// The lines from event number `from` to the last, with an empty one after each silence.
    pub fn follow(&self, from: usize) -> impl Stream<Item = Bytes> + use<> {
        let from = from.min(self.recovered_at().unwrap_or(from));
        stream::unfold((self.0.subscribe(), from), |(mut journal, next)| async move {
            let news = journal.wait_for(|journal| journal.ending.is_some() || journal.lines.len() > next);
            let (chunk, count) = match timeout(Duration::from_secs(HEARTBEAT_SECONDS), news).await {
                Ok(journal) => {
                    let journal = journal.ok()?;
                    match journal.lines.get(next..)?.chunks(LINES_PER_CHUNK).next() {
                        Some([line]) => (line.clone(), 1),
                        Some(unread) => (unread.concat().into(), unread.len()),
                        None => (encode(&journal.ending.as_ref()?.event()), 1),
                    }
                }
                Err(_) => (Bytes::from_static(b"\n"), 0),
            };
            Some((chunk, (journal, next + count)))
        })
    }
}

pub fn encode(event: &Event) -> Bytes {
    let mut line = serde_json::to_vec(event).expect("an event is plain data");
    line.push(b'\n');
    line.into_boxed_slice().into()
}

#[cfg(test)]
mod tests {
    use drover_protocol::Outcome;
    use futures_util::StreamExt;

    use super::*;

    #[tokio::test]
    async fn an_endless_log_is_cut_and_the_outcome_kept() {
        let journal = Journal::default();
        (0..10_000).for_each(|_| journal.record(&Event::Log { step: 0, line: "x".repeat(1000) }));
        let ending = Ending::of(Outcome::Succeeded);
        journal.finish(&ending);

        let text = String::from_utf8(journal.follow(0).collect::<Vec<_>>().await.concat()).unwrap();
        assert!(text.len() < limits::LOG_BYTES + 1000);
        assert_eq!(text.matches("the rest are left out").count(), 1);
        assert!(text.as_bytes().ends_with(&encode(&ending.event())));
    }
}

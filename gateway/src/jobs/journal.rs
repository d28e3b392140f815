//! A job's events, encoded once for any number of listeners.

use std::time::Duration;

use drover_protocol::{Event, HEARTBEAT_SECONDS};
use futures_util::{Stream, stream};
use hyper::body::Bytes;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::limits;

const LINES_PER_CHUNK: usize = 256;

#[derive(Clone, Default)]
pub struct Journal(watch::Sender<Lines>);

#[derive(Default)]
struct Lines {
    lines: Vec<Bytes>,
    log_bytes: usize,
    result_bytes: usize,
    finished: bool,
}

impl Journal {
    /// Past its limit, a kind of event is dropped, after one that says so. States and the outcome are always kept.
    pub fn record(&self, event: &Event) {
        let line = encode(event);
        self.0.send_if_modified(|journal| {
            journal.finished |= matches!(event, Event::Finished { .. });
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

    /// The bytes that a finished job's events take.
    pub fn final_size(&self) -> Option<usize> {
        let journal = self.0.borrow();
        journal.finished.then(|| journal.lines.iter().map(Bytes::len).sum())
    }

    /// The lines from event number `from` to the last, with an empty one after each silence.
    pub fn follow(&self, from: usize) -> impl Stream<Item = Bytes> + use<> {
        stream::unfold((self.0.subscribe(), from), |(mut journal, next)| async move {
            let news = journal.wait_for(|journal| journal.finished || journal.lines.len() > next);
            let (chunk, count) = match timeout(Duration::from_secs(HEARTBEAT_SECONDS), news).await {
                Ok(journal) => {
                    let journal = journal.ok()?;
                    let unread = journal.lines.get(next..)?.chunks(LINES_PER_CHUNK).next()?;
                    (unread.concat().into(), unread.len())
                }
                Err(_) => (Bytes::from_static(b"\n"), 0),
            };
            Some((chunk, (journal, next + count)))
        })
    }
}

fn encode(event: &Event) -> Bytes {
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
        let finished = Event::Finished { outcome: Outcome::Succeeded, published: Vec::new() };
        journal.record(&finished);

        let text = String::from_utf8(journal.follow(0).collect::<Vec<_>>().await.concat()).unwrap();
        assert!(text.len() < limits::LOG_BYTES + 1000);
        assert_eq!(text.matches("the rest are left out").count(), 1);
        assert!(text.as_bytes().ends_with(&encode(&finished)));
    }
}

//! Runs one statement: follows it, stops it if asked, and reports what its purpose calls for.

use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use drover_protocol::{Event, Purpose, Role, Statement, Step};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use super::Journal;
use super::failure::cause;
use super::setting::Setting;
use crate::engine::Engine;
use crate::hive::{self, Operation, Row, Session, State};
use crate::limits::{self, shorten};

/// Hive holds a poll until there is news. This floor is for a server that does not.
const POLL_FLOOR: Duration = Duration::from_millis(50);
/// How long a cancelled statement may take to end by itself, which spares the sandbox a restart.
const SANDBOX_GRACE: Duration = Duration::from_secs(1);
/// How long a site's server may take to stop a statement, before its connection is dropped.
const SITE_GRACE: Duration = Duration::from_secs(30);

/// Otherwise Hive replaces `${...}` even inside literals, with its own environment among the rest.
const NO_SUBSTITUTION: Setting = Setting { key: "hive.variable.substitute", value: "false" };
const PLAIN_COLUMN_NAMES: (&str, &str) = ("hive.resultset.use.unique.column.names", "false");

pub enum Stop {
    Failed(hive::Error),
    Cancelled,
    /// Cancelled in the middle of a call, so the session is of no more use and the server may still be at work.
    Abandoned,
}

impl From<hive::Error> for Stop {
    fn from(error: hive::Error) -> Self {
        Self::Failed(error)
    }
}

/// Runs the statements of one step.
pub struct Executor<'a> {
    pub engine: &'a Engine,
    pub journal: &'a Journal,
    pub cancel: &'a CancellationToken,
    pub index: usize,
    pub step: &'a Step,
}

#[derive(Default)]
struct Output {
    columns: Vec<String>,
    rows: Vec<Row>,
    written: Option<u64>,
}

/// What a statement's log has shown so far.
#[derive(Default)]
struct Milestones {
    dag_runs: AtomicBool,
    moves_files: AtomicBool,
}

impl Executor<'_> {
    pub async fn connect(&self) -> Result<Session, Stop> {
        let open = async {
            let server = self.engine.server(|reason| self.log(reason)).await.map_err(hive::Error::Lost)?;
            Session::open(&server).await
        };
        Ok(self.cancel.run_until_cancelled(open).await.ok_or(Stop::Cancelled)??)
    }

    pub async fn run(&self, session: &mut Session, statement: &Statement) -> Result<(), Stop> {
        let (step, text) = (self.index, statement.text.as_str());
        if text.contains("${") {
            self.require(session, NO_SUBSTITUTION).await?;
        }
        match statement.purpose {
            Purpose::Work => {
                // Hive also says 0 for a statement that counts nothing, such as DDL.
                let written = self.execute(session, text, &[], None).await?.written;
                if let Some(rows) = written.filter(|&rows| rows > 0 || inserts(text)) {
                    self.journal.record(&Event::Written { step, rows });
                }
            }
            Purpose::NeededSetting => {
                self.require(session, Setting::parse(text).expect("checked when the job was taken")).await?;
            }
            Purpose::Hint => match self.execute(session, text, &[], None).await {
                Err(Stop::Failed(hive::Error::Refused(said))) => {
                    self.warn(&format!("Hive refused a setting that only helps: {}", cause(&said)));
                }
                other => drop(other?),
            },
            Purpose::Warnings => {
                for row in self.execute(session, text, &[], Some(limits::WARNINGS)).await?.rows {
                    row.iter().flatten().for_each(|message| self.warn(message));
                }
            }
            Purpose::Rows => {
                let Output { columns, mut rows, .. } =
                    self.execute(session, text, &[PLAIN_COLUMN_NAMES], Some(limits::ROWS)).await?;
                rows.iter_mut().flatten().flatten().for_each(|value| *value = shorten(value, limits::TEXT_BYTES));
                self.journal.record(&Event::Rows { step, columns, rows });
            }
        }
        Ok(())
    }

    /// Only the value read back counts: a locked setting is ignored without a word, and a refused one may be right already.
    async fn require(&self, session: &mut Session, Setting { key, value }: Setting<'_>) -> Result<(), Stop> {
        let refusal = match self.execute(session, &format!("SET {key}={value}"), &[], None).await {
            Ok(_) => None,
            Err(Stop::Failed(hive::Error::Refused(said))) => Some(cause(&said)),
            Err(stop) => return Err(stop),
        };
        let answer = self.execute(session, &format!("SET {key}"), &[], Some(1)).await?.rows;
        let actual = answer.iter().flatten().flatten().find_map(|line| Setting::from_assignment(line));
        let reason = match (actual, refusal) {
            (Some(actual), _) if actual.value == value => return Ok(()),
            (_, Some(refusal)) => refusal,
            (Some(actual), None) => format!("it stays at {}", actual.value),
            (None, None) => "it stays unset".to_owned(),
        };
        Err(hive::Error::Refused(format!("this job needs {key}={value}, which Hive does not allow: {reason}")).into())
    }

    /// Keeps the first `keep` rows. With `None` it reads all and keeps none, since a query may fail at any row.
    async fn execute(
        &self,
        session: &mut Session,
        text: &str,
        settings: &[(&str, &str)],
        keep: Option<usize>,
    ) -> Result<Output, Stop> {
        if self.cancel.is_cancelled() {
            return Err(Stop::Cancelled);
        }
        let operation = self.within_grace(session.execute(text, settings)).await?;
        let result = match self.finish(session, &operation).await {
            Ok((true, written)) => self.fetch(session, &operation, keep).await.map(|rows| Output { written, ..rows }),
            Ok((false, written)) => Ok(Output { written, ..Output::default() }),
            Err(stop) => Err(stop),
        };
        if !matches!(result, Err(Stop::Abandoned | Stop::Failed(hive::Error::Lost(_)))) {
            // The statement's result stands. If the connection is lost, the next call finds out.
            let _ = session.release(operation).await;
        }
        result
    }

    /// Waits for a call that nothing can cancel, but only so long once the job is cancelled.
    async fn within_grace<T>(&self, call: impl Future<Output = hive::Result<T>>) -> Result<T, Stop> {
        let grace = if self.engine.sandbox().is_some() { SANDBOX_GRACE } else { SITE_GRACE };
        tokio::select! {
            result = call => Ok(result?),
            () = async { self.cancel.cancelled().await; sleep(grace).await } => Err(Stop::Abandoned),
        }
    }

    /// Waits for the statement's end, and returns whether it has rows and how many it wrote.
    async fn finish(&self, session: &mut Session, operation: &Operation) -> Result<(bool, Option<u64>), Stop> {
        let milestones = Milestones::default();
        let second_line = session.second_line();
        let mut follow = pin!(self.follow(session, operation, &milestones));
        if let Some(result) = self.cancel.run_until_cancelled(&mut follow).await {
            return result;
        }
        // Tez in local mode cannot kill a DAG: there, only abandoning the server stops one.
        let can_cancel = self.engine.sandbox().is_none();
        if !can_cancel && let Ok(result) = timeout(SANDBOX_GRACE, &mut follow).await {
            return result;
        }
        let ask = async {
            let mut line = second_line.await?;
            self.read_log(&mut line, operation, &milestones).await?;
            if can_cancel && !milestones.moves_files.load(Relaxed) {
                line.cancel(operation).await?;
            }
            hive::Result::Ok(())
        };
        let asked = self.within_grace(ask).await;
        // The old files are deleted before the new ones are moved in, so stopping now would lose both.
        if milestones.moves_files.load(Relaxed) {
            return follow.await;
        }
        match asked {
            Ok(()) if can_cancel => timeout(SITE_GRACE, follow).await.unwrap_or(Err(Stop::Abandoned)),
            _ => Err(Stop::Abandoned),
        }
    }

    async fn follow(
        &self,
        session: &mut Session,
        operation: &Operation,
        milestones: &Milestones,
    ) -> Result<(bool, Option<u64>), Stop> {
        let mut reported = None;
        loop {
            let next_poll = Instant::now() + POLL_FLOOR;
            let state = session.poll(operation, milestones.dag_runs.load(Relaxed)).await?;
            let log = self.read_log(session, operation, milestones).await;
            match state {
                State::Finished { has_rows, written } => return Ok((has_rows, written)),
                State::Failed(said) => return Err(hive::Error::Refused(said).into()),
                State::Cancelled if self.cancel.is_cancelled() => return Err(Stop::Cancelled),
                State::Cancelled => return Err(hive::Error::Refused("Hive cancelled the statement".into()).into()),
                State::Running { fraction } => {
                    log?;
                    if let Some(fraction) = fraction.filter(|&fraction| reported.replace(fraction) != Some(fraction)) {
                        self.journal.record(&Event::Progress { step: self.index, fraction });
                    }
                }
            }
            sleep_until(next_poll).await;
        }
    }

    async fn read_log(&self, session: &mut Session, operation: &Operation, seen: &Milestones) -> hive::Result<()> {
        for line in session.log(operation).await? {
            seen.dag_runs.fetch_or(line.contains(": Status: Running"), Relaxed);
            let moves = line.contains(": Starting task [") && line.contains(":MOVE]");
            seen.moves_files.fetch_or(moves && self.step.role == Role::Publish, Relaxed);
            self.log(&line);
        }
        Ok(())
    }

    async fn fetch(&self, session: &mut Session, operation: &Operation, keep: Option<usize>) -> Result<Output, Stop> {
        let mut output = Output::default();
        if keep.is_some() {
            output.columns = self.within_grace(session.columns(operation)).await?;
        }
        let mut bytes = 0;
        loop {
            let batch = self.within_grace(session.rows(operation)).await?;
            if batch.is_empty() {
                return Ok(output);
            }
            if let Some(keep) = keep {
                bytes += batch.iter().flatten().flatten().map(String::len).sum::<usize>();
                output.rows.extend(batch);
                if output.rows.len() >= keep || bytes > limits::RESULT_BYTES {
                    output.rows.truncate(keep);
                    return Ok(output);
                }
            }
            if self.cancel.is_cancelled() {
                return Err(Stop::Cancelled);
            }
        }
    }

    fn log(&self, line: &str) {
        self.journal.record(&Event::Log { step: self.index, line: shorten(line, limits::TEXT_BYTES) });
    }

    fn warn(&self, message: &str) {
        let message = shorten(message, limits::TEXT_BYTES);
        self.journal.record(&Event::Warning { step: self.index, node: self.step.node.clone(), message });
    }
}

fn inserts(statement: &str) -> bool {
    let words = || statement.split_whitespace();
    words().zip(words().skip(1)).any(|(first, second)| first == "INSERT" && matches!(second, "INTO" | "OVERWRITE"))
}

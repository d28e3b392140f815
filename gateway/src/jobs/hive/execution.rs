//! Takes one statement through Hive: starts it, follows it, stops it if asked, and fetches its rows.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

use drover_protocol::{Event, Role, Step};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::Effect;
use super::failure::Stop;
use super::trace::{self, Activity, Trace};
use crate::engines::Engines;
use crate::hive::{self, Operation, Row, Session, State};
use crate::jobs::results::Keeper;
use crate::jobs::{Applications, Entry, Journal};
use crate::limits::{self, shorten};

/// Hive holds a poll until there is news. This floor is for a server that does not.
const POLL_FLOOR: Duration = Duration::from_millis(50);
/// How long a cancelled statement may take to end by itself, which spares the sandbox a restart.
const SANDBOX_GRACE: Duration = Duration::from_secs(1);
/// How long a site's server may take to stop a statement, before its connection is dropped.
pub const SITE_GRACE: Duration = Duration::from_secs(30);

/// What a batch of a result's rows should take in memory.
const FETCH_BYTES: usize = 2 << 20;

/// Executes the statements of one step.
///
/// A publishing step is all or nothing, so a cancel stops it only while it computes, and before it has moved files.
pub struct Executor<'a> {
    engines: &'a Engines,
    cancel: &'a CancellationToken,
    pub journal: &'a Journal,
    pub applications: &'a Applications,
    pub index: usize,
    entry: &'a Entry,
    step: &'a Step,
    moved_files: AtomicBool,
    /// The statements that were sent, less those that are known to have changed nothing.
    writes: AtomicUsize,
}

/// What to do with a statement's rows.
#[derive(Clone, Copy)]
pub enum Keep {
    /// They are read all the same, since a query may fail at any row.
    Nothing,
    First(usize),
    /// As a result of the run.
    Result,
}

#[derive(Default)]
pub struct Output {
    pub columns: Vec<String>,
    pub rows: Vec<Row>,
    pub written: Option<u64>,
}

struct Finished {
    has_rows: bool,
    written: Option<u64>,
}

impl<'a> Executor<'a> {
    pub fn new(
        engines: &'a Engines,
        cancel: &'a CancellationToken,
        entry: &'a Entry,
        index: usize,
        step: &'a Step,
    ) -> Self {
        let Entry { journal, applications, .. } = entry;
        let (moved_files, writes) = Default::default();
        Self { engines, cancel, journal, applications, index, entry, step, moved_files, writes }
    }

    pub async fn connect(&self) -> Result<Session, Stop> {
        let open = async {
            let server = self.engines.hive(|reason| self.log(reason)).await.map_err(hive::Error::Lost)?;
            Session::open(&server.acting_for(self.entry.caller.proxy_user())).await
        };
        Ok(self.cancel.run_until_cancelled(open).await.ok_or(Stop::Cancelled)??)
    }

    pub async fn execute(
        &self,
        session: &mut Session,
        text: &str,
        settings: &[(&str, &str)],
        keep: Keep,
    ) -> Result<Output, Stop> {
        self.check_cancel()?;
        let effect = Effect::of(text);
        self.writes.fetch_add(usize::from(!matches!(effect, Effect::Session | Effect::Repair)), Relaxed);
        let operation = self.within_grace(session.execute(text, settings)).await.inspect_err(|stop| {
            // It did not compile.
            self.writes.fetch_sub(usize::from(effect == Effect::Other && matches!(stop, Stop::Refused(_))), Relaxed);
        })?;
        let result = self.complete(session, &operation, keep).await;
        if matches!(result, Err(Stop::Abandoned | Stop::Lost(_))) {
            return result;
        }
        match self.within_grace(session.release(operation)).await {
            Err(Stop::Abandoned) => Err(Stop::Abandoned),
            // The statement's result stands. If the connection is lost, the next call finds out.
            _ => result,
        }
    }

    async fn complete(&self, session: &mut Session, operation: &Operation, keep: Keep) -> Result<Output, Stop> {
        let trace = Mutex::default();
        let second_line = session.second_line();
        let finished = tokio::select! {
            biased;
            finished = self.follow(session, operation, &trace) => finished,
            _ = self.interrupt(second_line, operation, &trace) => Err(Stop::Abandoned),
        };
        let Trace { activity, may_have_written, .. } = trace.into_inner();
        self.moved_files.fetch_or(activity == Activity::Moving, Relaxed);
        // Hive itself says that the statement has ended, and its log that it only computed.
        let has_stopped = matches!(finished, Err(Stop::Refused(_) | Stop::Cancelled));
        if has_stopped && activity == Activity::Computing && !may_have_written {
            self.writes.fetch_sub(1, Relaxed);
        }
        let Finished { has_rows, written } = finished?;
        let output = match keep {
            Keep::Result if has_rows => self.keep_result(session, operation).await.map(|()| Output::default())?,
            _ if has_rows => self.fetch(session, operation, keep).await?,
            _ => Output::default(),
        };
        Ok(Output { written, ..output })
    }

    async fn follow(
        &self,
        session: &mut Session,
        operation: &Operation,
        trace: &Mutex<Trace>,
    ) -> Result<Finished, Stop> {
        let (mut reported, mut dag_runs) = (None, false);
        loop {
            let next_poll = Instant::now() + POLL_FLOOR;
            let state = session.poll(operation, dag_runs).await?;
            let mut trace = trace.lock().await;
            let log = self.read_log(session, operation, &mut trace).await;
            // Without its last lines, the log proves nothing.
            trace.may_have_written |= log.is_err();
            match state {
                State::Finished { has_rows, written } => return Ok(Finished { has_rows, written }),
                State::Failed(said) => return Err(Stop::Refused(trace.complete(said))),
                State::Cancelled if self.cancel.is_cancelled() => return Err(Stop::Cancelled),
                State::Cancelled => return Err(Stop::Refused("the statement was cancelled on the server".into())),
                State::Running { fraction } => {
                    log?;
                    if let Some(fraction) = fraction.filter(|&fraction| reported.replace(fraction) != Some(fraction)) {
                        self.journal.record(&Event::Progress { step: self.index, fraction });
                    }
                }
            }
            dag_runs = trace.dag_runs;
            drop(trace);
            sleep_until(next_poll).await;
        }
    }

    /// Once the job is cancelled, tries to stop the statement. Returns when only abandoning it is left.
    async fn interrupt(
        &self,
        second_line: impl Future<Output = hive::Result<Session>>,
        operation: &Operation,
        trace: &Mutex<Trace>,
    ) -> hive::Result<()> {
        self.cancel.cancelled().await;
        // Tez in local mode cannot kill a DAG, so the sandbox is not even asked.
        let can_cancel = self.engines.sandbox().is_none();
        if !can_cancel {
            sleep(SANDBOX_GRACE).await;
        }
        let mut line = second_line.await?;
        loop {
            let mut trace = trace.lock().await;
            self.read_log(&mut line, operation, &mut trace).await?;
            let computes = matches!(trace.activity, Activity::Computing | Activity::Unknown);
            if !self.publishes() || computes && !self.has_published_files() {
                break;
            }
            drop(trace);
            sleep(POLL_FLOOR).await;
        }
        if can_cancel {
            // The statement's own poll reports the effect.
            tokio::select! { _ = line.cancel(operation) => sleep(SITE_GRACE).await, () = sleep(SITE_GRACE) => () }
        }
        Ok(())
    }

    async fn read_log(&self, session: &mut Session, operation: &Operation, trace: &mut Trace) -> hive::Result<()> {
        for line in session.log(operation).await? {
            trace.read(&line);
            trace::tez_session(&line).inspect(|id| self.applications.uses_session(self.index, id));
            trace::mapreduce_application(&line).inspect(|id| self.applications.submitted(self.index, id));
            // Stack frames are in the failure's detail.
            if !line.is_empty() && !line.starts_with("\tat ") {
                self.log(&line);
            }
        }
        Ok(())
    }

    async fn fetch(&self, session: &mut Session, operation: &Operation, keep: Keep) -> Result<Output, Stop> {
        let mut output = Output::default();
        if let Keep::First(_) = keep {
            output.columns = self.within_grace(session.columns(operation)).await?;
        }
        let mut bytes = 0;
        loop {
            let batch = self.within_grace(session.rows(operation)).await?;
            if batch.is_empty() {
                return Ok(output);
            }
            if let Keep::First(count) = keep {
                bytes += batch.iter().flatten().flatten().map(String::len).sum::<usize>();
                output.rows.extend(batch);
                if output.rows.len() >= count || bytes > limits::RESULT_BYTES {
                    output.rows.truncate(count);
                    return Ok(output);
                }
            }
            self.check_cancel()?;
        }
    }

    async fn keep_result(&self, session: &mut Session, operation: &Operation) -> Result<(), Stop> {
        let columns = self.within_grace(session.columns(operation)).await?;
        let mut keeper = Keeper::new(self.entry, self.index, self.step, columns);
        let mut batch = self.within_grace(session.rows(operation)).await?;
        while !batch.is_empty() && keeper.wants_more() {
            self.check_cancel()?;
            let bytes: usize =
                batch.iter().flatten().map(|it| size_of_val(it) + it.as_ref().map_or(0, String::len)).sum();
            let count = (FETCH_BYTES * batch.len() / bytes.max(1)).clamp(1, 4 * batch.len());
            // Hive reads the next rows while these are stored.
            let next = self.within_grace(session.rows_up_to(operation, count));
            let store = async { batch.into_iter().for_each(|row| keeper.push(row)) };
            batch = tokio::join!(biased; next, store).0?;
        }
        keeper.finish();
        Ok(())
    }

    pub fn may_have_written(&self) -> bool {
        self.writes.load(Relaxed) > 0
    }

    pub fn has_published_files(&self) -> bool {
        self.publishes() && self.moved_files.load(Relaxed)
    }

    pub fn warn(&self, message: &str) {
        let (node, message) = (self.step.node.clone(), shorten(message, limits::TEXT_BYTES));
        self.journal.record(&Event::Warning { step: self.index, node, message });
    }

    fn publishes(&self) -> bool {
        self.step.role == Role::Publish
    }

    fn check_cancel(&self) -> Result<(), Stop> {
        if self.cancel.is_cancelled() && !self.publishes() { Err(Stop::Cancelled) } else { Ok(()) }
    }

    /// Waits for a call that Hive cannot cancel, such as compiling, but only so long once the job is cancelled.
    async fn within_grace<T>(&self, call: impl Future<Output = hive::Result<T>>) -> Result<T, Stop> {
        let grace = if self.engines.sandbox().is_some() { SANDBOX_GRACE } else { SITE_GRACE };
        let overdue = async {
            self.cancel.cancelled().await;
            sleep(grace).await;
        };
        tokio::select! {
            result = call => Ok(result?),
            () = overdue, if !self.publishes() => Err(Stop::Abandoned),
        }
    }

    fn log(&self, line: &str) {
        self.journal.record(&Event::Log { step: self.index, line: shorten(line, limits::TEXT_BYTES) });
    }
}

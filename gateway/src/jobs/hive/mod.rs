//! Runs a job's Hive steps, each in the session of its connection.

mod cause;
mod effect;
mod execution;
mod failure;
mod setting;
mod statement;
mod trace;

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};

use drover_protocol::{Outcome, Purpose, Role, Statement, Step};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

pub use cause::cause;
pub use effect::Effect;
use execution::{Executor, SITE_GRACE};
use failure::Stop;
pub use setting::Setting;

use super::Entry;
use crate::engines::Engines;
use crate::hive::Session;
use crate::lock;

pub struct HiveSteps<'a> {
    engines: &'a Engines,
    entry: &'a Entry,
    /// Why no session could be opened. It spares each clean-up step the same wait.
    unreachable: OnceLock<String>,
    /// Why the job has had the sandbox's Hive restarted, each time. That ends the sessions of all lanes.
    restarts: Mutex<Vec<String>>,
}

/// Those of one lane.
#[derive(Default)]
pub struct Sessions<'a> {
    connections: BTreeMap<u32, Connection<'a>>,
    known_restarts: usize,
}

#[derive(Default)]
struct Connection<'a> {
    session: Option<Session>,
    /// Why the session ended early, taking its temporary tables along.
    lost: Option<String>,
    /// What a replacement session must be told again.
    settings: Vec<&'a Statement>,
}

/// Why a step did not succeed, and at which statement.
type Stopped<'a> = (Stop, Option<&'a Statement>);

impl<'a> HiveSteps<'a> {
    pub fn new(engines: &'a Engines, entry: &'a Entry) -> Self {
        Self { engines, entry, unreachable: OnceLock::new(), restarts: Mutex::default() }
    }

    pub async fn run(&self, index: usize, step: &'a Step, sessions: &mut Sessions<'a>, connection: u32) -> Outcome {
        sessions.hear_of(&lock(&self.restarts));
        let connection = sessions.connections.entry(connection).or_default();
        let Err((mut stop, statement)) = self.attempt(index, step, connection).await else { return Outcome::Succeeded };
        if let Stop::Refused(said) = &mut stop {
            let applications = &self.entry.applications;
            if let Some(task) = cause::tez_task(said) {
                applications.show_tez_log(index, task).await;
            } else if let Some(trace) = applications.failed_task(index).await {
                // On MapReduce, Hive's own error is only a return code. The bracket ends an attempt, as on Tez.
                *said = format!("{trace}\n]\n{said}");
            }
        }
        stop.explain(index, step, statement).map_or(Outcome::Cancelled, Outcome::Failed)
    }

    async fn attempt(&self, index: usize, step: &'a Step, connection: &mut Connection<'a>) -> Result<(), Stopped<'a>> {
        // Clean-up cannot be cancelled, and is all that may run in a replacement session.
        let cleans_up = step.role == Role::CleanUp;
        if let Some(reason) = self.unreachable.get().or(connection.lost.as_ref().filter(|_| !cleans_up)) {
            lock(&self.entry.harmless).insert(index);
            return Err((Stop::Lost(reason.clone()), None));
        }
        let cancel = if cleans_up { &CancellationToken::new() } else { &self.entry.cancel };
        let executor = Executor::new(self.engines, cancel, self.entry, index, step);
        let Err((mut stop, statement)) = connection.run(&executor, step.action.statements()).await else {
            return Ok(());
        };
        if !executor.may_have_written() {
            lock(&self.entry.harmless).insert(index);
        }
        if executor.has_published_files() {
            executor.warn("this step had begun to move files into place, so its output may have changed");
        }
        let reason = match &stop {
            Stop::Lost(reason) => reason.clone(),
            Stop::Abandoned => "the job was cancelled".to_owned(),
            _ => return Err((stop, statement)),
        };
        if connection.session.is_none() {
            self.unreachable.get_or_init(|| reason.clone());
        }
        connection.lose(&reason);
        // Nothing else stops the sandbox's tasks, or mends a stall. A site's server stops them as the connection drops.
        // No other lane has a statement under way, since the sandbox's Hive takes one step at a time.
        if let Some(sandbox) = self.engines.sandbox() {
            lock(&self.restarts).push(reason);
            if let (Some(death), Stop::Lost(reason)) = (sandbox.restart_hive().await, &mut stop) {
                *reason = death.to_owned();
            }
        }
        Err((stop, statement))
    }
}

impl Sessions<'_> {
    pub async fn close(&mut self, cancel: &CancellationToken) {
        let sessions = self.connections.values_mut().filter_map(|connection| connection.session.take());
        // If this fails, dropping the connection ends the session just as well.
        let closed = async {
            for session in sessions {
                let _ = session.close().await;
            }
        };
        // Hive waits for YARN to end a session of Tez, however long that is silent.
        let overdue = async {
            cancel.cancelled().await;
            sleep(SITE_GRACE).await;
        };
        tokio::select! { () = closed => (), () = overdue => () }
    }

    fn hear_of(&mut self, restarts: &[String]) {
        if let Some(reason) = restarts.get(self.known_restarts) {
            self.connections.values_mut().for_each(|connection| connection.lose(reason));
        }
        self.known_restarts = restarts.len();
    }
}

impl<'a> Connection<'a> {
    async fn run(&mut self, executor: &Executor<'_>, statements: &'a [Statement]) -> Result<(), Stopped<'a>> {
        let session = match &mut self.session {
            Some(session) => session,
            none => {
                let session = none.insert(executor.connect().await.map_err(|stop| (stop, None))?);
                for &setting in &self.settings {
                    statement::run(executor, session, setting).await.map_err(|stop| (stop, Some(setting)))?;
                }
                session
            }
        };
        statement::tag(executor, session).await.map_err(|stop| (stop, None))?;
        for statement in statements {
            statement::run(executor, session, statement).await.map_err(|stop| (stop, Some(statement)))?;
            if matches!(statement.purpose, Purpose::NeededSetting | Purpose::Hint) {
                self.settings.push(statement);
            }
        }
        Ok(())
    }

    fn lose(&mut self, reason: &str) {
        (self.session, self.lost) = (None, Some(reason.to_owned()));
    }
}

//! Runs a job's steps in order, and decides its outcome.

use std::collections::{BTreeMap, BTreeSet};

use drover_protocol::{Action, Event, Failure, Job, Outcome, Purpose, Role, Statement, Step, StepState};
use tokio_util::sync::CancellationToken;

use super::Entry;
use super::failure::explain;
use super::statement::{Executor, Stop};
use crate::engine::Engine;
use crate::hive::{self, Session};

pub async fn run(job: &Job, engine: &Engine, entry: &Entry) {
    let waiting = |reason: &str| entry.journal.record(&Event::Waiting { reason: reason.to_owned() });
    match entry.cancel.run_until_cancelled(engine.server(waiting)).await {
        Some(Ok(_)) => Runner { engine, entry, connections: BTreeMap::new() }.run(job).await,
        Some(Err(message)) => {
            skip(job, entry, Outcome::Failed(Failure { step: None, node: None, message, detail: None }));
        }
        None => skip(job, entry, Outcome::Cancelled),
    }
}

/// Ends a job that never began.
pub fn skip(job: &Job, entry: &Entry, outcome: Outcome) {
    (0..job.steps.len()).for_each(|step| entry.journal.record(&Event::Step { step, state: StepState::Skipped }));
    entry.journal.record(&Event::Finished { outcome, published: Vec::new() });
}

struct Runner<'a> {
    engine: &'a Engine,
    entry: &'a Entry,
    connections: BTreeMap<u32, Connection<'a>>,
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

impl<'a> Runner<'a> {
    async fn run(mut self, job: &'a Job) {
        let journal = &self.entry.journal;
        let mut outcome = Outcome::Succeeded;
        let mut succeeded = Vec::with_capacity(job.steps.len());
        for (index, step) in job.steps.iter().enumerate() {
            if outcome == Outcome::Succeeded && step.role != Role::CleanUp && self.entry.cancel.is_cancelled() {
                outcome = Outcome::Cancelled;
            }
            let wanted = outcome == Outcome::Succeeded || step.role == Role::CleanUp;
            let state = if wanted && step.needs.iter().all(|&need| succeeded[need]) {
                journal.record(&Event::Step { step: index, state: StepState::Running });
                let result = self.run_step(index, step).await;
                self.judge(index, step, result, &mut outcome)
            } else {
                StepState::Skipped
            };
            journal.record(&Event::Step { step: index, state });
            succeeded.push(state == StepState::Succeeded);
        }
        journal.record(&Event::Finished { outcome, published: published(job, &succeeded) });
        for session in self.connections.into_values().filter_map(|connection| connection.session) {
            // If this fails, dropping the connection ends the session just as well.
            let _ = session.close().await;
        }
    }

    /// The first failure is the job's. Later ones, and those that only cost a look at the rows, are warnings.
    fn judge(&self, index: usize, step: &Step, result: Result<(), Stopped>, outcome: &mut Outcome) -> StepState {
        match result {
            Ok(()) => StepState::Succeeded,
            Err((Stop::Cancelled | Stop::Abandoned, _)) => {
                *outcome = Outcome::Cancelled;
                StepState::Cancelled
            }
            Err((Stop::Failed(error), statement)) => {
                let failure = explain(&error, index, step, statement);
                if *outcome == Outcome::Succeeded && step.role != Role::Show {
                    *outcome = Outcome::Failed(failure);
                } else {
                    let Failure { node, message, .. } = failure;
                    self.entry.journal.record(&Event::Warning { step: index, node, message });
                }
                StepState::Failed
            }
        }
    }

    async fn run_step(&mut self, index: usize, step: &'a Step) -> Result<(), Stopped<'a>> {
        let Action::Hive { connection, statements } = &step.action;
        let connection = self.connections.entry(*connection).or_default();
        let cleans_up = step.role == Role::CleanUp;
        if let Some(reason) = connection.lost.as_ref().filter(|_| !cleans_up) {
            return Err((hive::Error::Lost(reason.clone()).into(), None));
        }
        let cancel = if cleans_up { &CancellationToken::new() } else { &self.entry.cancel };
        let executor = Executor { engine: self.engine, journal: &self.entry.journal, cancel, index, step };
        let result = connection.run(&executor, statements).await;
        connection.lost = match &result {
            Err((Stop::Failed(hive::Error::Lost(reason)), _)) => Some(reason.clone()),
            Err((Stop::Abandoned, _)) => Some("the job was cancelled".to_owned()),
            _ => return result,
        };
        if connection.session.take().is_some() {
            self.engine.abandon().await;
            if self.engine.sandbox().is_some() {
                let reason = connection.lost.clone();
                for other in self.connections.values_mut() {
                    (other.session, other.lost) = (None, reason.clone());
                }
            }
        }
        result
    }
}

impl<'a> Connection<'a> {
    async fn run(&mut self, executor: &Executor<'_>, statements: &'a [Statement]) -> Result<(), Stopped<'a>> {
        let session = match &mut self.session {
            Some(session) => session,
            none => {
                let session = none.insert(executor.connect().await.map_err(|stop| (stop, None))?);
                for &setting in &self.settings {
                    executor.run(session, setting).await.map_err(|stop| (stop, Some(setting)))?;
                }
                session
            }
        };
        for statement in statements {
            executor.run(session, statement).await.map_err(|stop| (stop, Some(statement)))?;
            if matches!(statement.purpose, Purpose::NeededSetting | Purpose::Hint) {
                self.settings.push(statement);
            }
        }
        Ok(())
    }
}

/// The nodes of which every publishing step succeeded, in the job's order.
fn published(job: &Job, succeeded: &[bool]) -> Vec<String> {
    let publishers = |success: bool| {
        let steps = job.steps.iter().zip(succeeded);
        steps.filter(move |&(step, &ok)| step.role == Role::Publish && ok == success).flat_map(|(step, _)| &step.node)
    };
    let mut left_out: BTreeSet<_> = publishers(false).collect();
    publishers(true).filter(|node| left_out.insert(node)).cloned().collect()
}

//! Runs a job's steps in order, and decides its outcome.

use std::collections::BTreeSet;

use drover_protocol::{Action, Event, Failure, Job, Outcome, Role, Step, StepState};

use super::hive::HiveSteps;
use super::pig::PigSteps;
use super::{Entry, Journal};
use crate::engines::{Engine, Engines};

pub async fn run(job: &Job, engines: &Engines, entry: &Entry) {
    let waiting = |reason: &str| entry.journal.record(&Event::Waiting { reason: reason.to_owned() });
    for engine in Engine::needed_by(job) {
        match entry.cancel.run_until_cancelled(engines.start(engine, &waiting)).await {
            Some(Ok(())) => (),
            Some(Err(message)) => {
                return skip(job, entry, Outcome::Failed(Failure { step: None, node: None, message, detail: None }));
            }
            None => return skip(job, entry, Outcome::Cancelled),
        }
    }
    run_steps(job, engines, entry).await;
}

/// Ends a job that never began.
pub fn skip(job: &Job, entry: &Entry, outcome: Outcome) {
    (0..job.steps.len()).for_each(|step| entry.journal.record(&Event::Step { step, state: StepState::Skipped }));
    entry.journal.record(&Event::Finished { outcome, published: Vec::new() });
}

async fn run_steps(job: &Job, engines: &Engines, entry: &Entry) {
    let journal = &entry.journal;
    let (mut hive, mut pig) = (HiveSteps::new(engines, entry), PigSteps::new(engines, entry));
    let mut outcome = Outcome::Succeeded;
    let mut succeeded = Vec::with_capacity(job.steps.len());
    for (index, step) in job.steps.iter().enumerate() {
        if outcome == Outcome::Succeeded && step.role != Role::CleanUp && entry.cancel.is_cancelled() {
            outcome = Outcome::Cancelled;
        }
        let wanted = outcome == Outcome::Succeeded || step.role == Role::CleanUp;
        let state = if wanted && step.needs.iter().all(|&need| succeeded[need]) {
            journal.record(&Event::Step { step: index, state: StepState::Running });
            let result = match &step.action {
                Action::Hive { connection, .. } => hive.run(index, step, *connection).await,
                Action::Pig { columns, staged, .. } => pig.run(index, step, columns, staged.as_deref()).await,
                Action::Build(_) | Action::MapReduce(_) => todo!(),
            };
            judge(journal, index, step, result, &mut outcome)
        } else {
            StepState::Skipped
        };
        journal.record(&Event::Step { step: index, state });
        succeeded.push(state == StepState::Succeeded);
    }
    // Hive removes its scratch folders from the outputs when a session ends.
    hive.close().await;
    journal.record(&Event::Finished { outcome, published: published(job, &succeeded) });
}

/// The first failure is the job's. Later ones, and those that only cost a look at the rows, are warnings.
fn judge(journal: &Journal, index: usize, step: &Step, result: Outcome, outcome: &mut Outcome) -> StepState {
    match result {
        Outcome::Succeeded => StepState::Succeeded,
        Outcome::Cancelled => {
            *outcome = result;
            StepState::Cancelled
        }
        Outcome::Failed(_) if *outcome == Outcome::Succeeded && step.role != Role::Show => {
            *outcome = result;
            StepState::Failed
        }
        Outcome::Failed(Failure { node, message, .. }) => {
            journal.record(&Event::Warning { step: index, node, message: format!("{} failed: {message}", step.title) });
            StepState::Failed
        }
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

//! Ends the jobs that a gateway left behind when it died. None starts again by itself.

use std::sync::Arc;

use anyhow::Result;
use drover_protocol::{Event, Failure, Job, Outcome, StepState};

use super::queue::Queue;
use super::{Entry, Jobs, Journal, blame};
use crate::people::Caller;

impl Jobs {
    pub(super) fn recover(self: &Arc<Self>) -> Result<()> {
        let database = self.history.now();
        for record in database.unended_runs()? {
            // A job of another release must not keep the gateway from starting. It cannot be resumed either.
            let job: Job = serde_json::from_slice(&database.job(record.number)?).unwrap_or_default();
            let journal = Journal::recovered(database.all_events(record.number)?);
            let (caller, queue) = (Caller::recalled(&record.owner), self.queue(Some(&record.cluster)).ok().cloned());
            let entry = Arc::new(Entry::new(self, record, &job, caller, journal));
            entry.cancel.cancel();
            self.start(entry.clone(), 0, async move { entry.ending(&job, end(&job, &entry, queue.as_deref()).await) });
        }
        Ok(())
    }
}

async fn end(job: &Job, entry: &Entry, queue: Option<&Queue>) -> Outcome {
    let states = entry.journal.states();
    // Hadoop's client kills them when the gateway dies, unless it dies too.
    if let Some(queue) = queue.filter(|_| !states.is_empty()) {
        if let Err(error) = queue.reach_yarn(entry).await {
            let message = format!("this job's applications may still run on YARN: {error:#}");
            entry.journal.record(&Event::Warning { step: 0, node: None, message });
        }
        entry.applications.finish(false).await;
    }
    let mut first = None;
    for index in 0..job.steps.len() {
        let state = match states.get(&index) {
            Some(StepState::Running) => StepState::Failed,
            None if entry.record.inheritance.kept.contains(&index) => StepState::Kept,
            None => StepState::Skipped,
            Some(_) => continue,
        };
        first = first.or((state == StepState::Failed).then_some(index));
        entry.journal.record(&Event::Step { step: index, state });
    }
    let when = if states.is_empty() { "waited" } else { "ran" };
    let failure = blame::of_job(format!("the gateway died while the job {when}"));
    Outcome::Failed(Failure { step: first, node: first.and_then(|index| job.steps[index].node.clone()), ..failure })
}

//! A job that has not ended, or whose end the history does not hold yet.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use anyhow::Result;
use drover_protocol::{Job, Outcome, Role, StepState};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::{Applications, Jobs, Journal};
use crate::confine::Cell;
use crate::history::{self, Ending, History, Record};
use crate::people::Caller;
use crate::{limits, lock};

/// How much of a log the gateway's death may cost.
const SAVE_TIME: Duration = Duration::from_millis(250);

pub struct Entry {
    pub record: Record,
    pub caller: Caller,
    pub cell: Cell,
    pub journal: Journal,
    /// A failure cancels the other lanes too.
    pub cancel: CancellationToken,
    pub(super) applications: Applications,
    pub(super) history: History,
    pub(super) rows_to_keep: u64,
    pub(super) result_bytes: AtomicU64,
    /// The steps that are known to have changed nothing, though they had begun.
    pub(super) harmless: Mutex<BTreeSet<usize>>,
}

impl Entry {
    pub fn new(jobs: &Jobs, record: Record, job: &Job, caller: Caller, journal: Journal) -> Self {
        let (history, cancel) = (jobs.history.clone(), jobs.closing.child_token());
        let cluster = jobs.site(Some(&record.cluster)).ok().and_then(|site| site.cluster.as_deref());
        let cell = Cell::new(&caller, jobs.uploads.folder_of(&caller), cluster);
        let applications = Applications::new(&record.id, journal.clone());
        let rows_to_keep = job.rows.map_or(limits::ROWS as u64, u64::from);
        let (result_bytes, harmless) = Default::default();
        Self { record, caller, cell, journal, cancel, applications, history, rows_to_keep, result_bytes, harmless }
    }

    /// Returns once the events so far are on the disk.
    pub async fn save(&self) -> Result<()> {
        let (journal, run) = (self.journal.clone(), self.record.number);
        self.history.with(move |database| database.add_events(run, |stored| journal.since(stored))).await
    }

    /// Saves the events as they come, for as long as `work` lasts. What cannot be saved now goes with the next try.
    pub async fn saving<T>(&self, work: impl Future<Output = T>) -> T {
        let save = async {
            let mut saved = 0;
            loop {
                let count = self.journal.longer_than(saved).await;
                sleep(SAVE_TIME).await;
                if self.save().await.is_ok() {
                    saved = count;
                }
            }
        };
        tokio::select! { value = work => value, never = save => never }
    }

    /// Tries both, as the ending may fit where the events do not.
    pub async fn save_end(&self, ending: &Ending) -> Result<()> {
        let (saved, run, ending) = (self.save().await, self.record.number, ending.clone());
        self.history.with(move |database| database.end_run(run, &ending)).await.and(saved)
    }

    pub fn ending(&self, job: &Job, outcome: Outcome) -> Ending {
        let (states, harmless) = (self.journal.states(), lock(&self.harmless));
        let (mut done, mut in_doubt, mut unpublished) = (BTreeSet::new(), BTreeMap::new(), BTreeSet::new());
        for (index, step) in job.steps.iter().enumerate().filter(|(_, step)| step.role == Role::Publish) {
            let state = states.get(&index).copied();
            if state == Some(StepState::Succeeded) || self.record.inheritance.kept.contains(&index) {
                done.insert(index);
                continue;
            }
            unpublished.extend(&step.node);
            if state.is_some_and(|state| state != StepState::Skipped) && !harmless.contains(&index) {
                in_doubt.insert(index, limits::shorten(&step.title, limits::TEXT_BYTES));
            }
        }
        // The nodes of which every publishing step is done, each once, in the job's order.
        let nodes = done.iter().flat_map(|&index| &job.steps[index].node);
        let published = nodes.filter(|node| unpublished.insert(node)).cloned().collect();
        let (time, events, recovered_at) = (history::clock(), self.journal.count(), self.journal.recovered_at());
        Ending { time, outcome, published, done, in_doubt, events, recovered_at }
    }
}

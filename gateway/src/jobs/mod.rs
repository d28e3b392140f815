//! Takes jobs, queues them, and sees to it that the history learns how each ended.

mod admission;
mod applications;
mod blame;
mod entry;
mod hive;
mod journal;
mod mapreduce;
mod pig;
mod queue;
mod reading;
mod recovery;
mod results;
mod resume;
mod runner;
mod schedule;
mod validate;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Context, Result};
use drover_protocol::Outcome;
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

pub use admission::Sending;
use applications::Applications;
pub use entry::Entry;
pub use hive::cause as hive_cause;
pub use journal::Journal;
pub use pig::fs_failure as pig_fs_failure;
use queue::Queue;

use crate::history::{self, Ending, History};
use crate::sandbox::Sandbox;
use crate::sites::Site;
use crate::uploads::Uploads;
use crate::{audit, lock, metrics};

/// The shortest and the longest time between two looks for runs to remove. The first also parts tries to write.
const PAUSE: Duration = Duration::from_secs(1);
const PRUNE_TIME: Duration = Duration::from_secs(3600);

pub struct Jobs {
    pub uploads: Uploads,
    pub history: History,
    /// One for each cluster, the default one first.
    queues: Vec<Arc<Queue>>,
    /// By id.
    entries: Mutex<BTreeMap<String, Arc<Entry>>>,
    unfinished: watch::Sender<Load>,
    ended: Notify,
    /// No more jobs are taken.
    draining: CancellationToken,
    /// Those that are left are cancelled.
    closing: CancellationToken,
}

#[derive(Default)]
struct Load {
    all: Share,
    by_owner: BTreeMap<String, Share>,
}

#[derive(Default)]
struct Share {
    jobs: usize,
    bytes: usize,
}

pub enum Rejection {
    Invalid(String),
    Forbidden(String),
    Conflict(String),
    Unavailable(String),
}

impl From<anyhow::Error> for Rejection {
    fn from(error: anyhow::Error) -> Self {
        Self::Unavailable(format!("the gateway cannot use its history: {error}"))
    }
}

impl Jobs {
    pub fn new(sites: Vec<Site>, uploads: Uploads, history: History) -> Result<Arc<Self>> {
        let queues = sites.into_iter().map(Queue::new).map(Arc::new).collect();
        let (entries, unfinished, ended, draining, closing) = Default::default();
        let jobs = Arc::new(Self { uploads, history, queues, entries, unfinished, ended, draining, closing });
        jobs.recover().context("cannot read the history")?;
        tokio::spawn(jobs.clone().prune());
        Ok(jobs)
    }

    pub fn sites(&self) -> impl Iterator<Item = &Site> {
        self.queues.iter().map(|queue| &queue.site)
    }

    /// The default one, unless another is named.
    pub fn site(&self, name: Option<&str>) -> Result<&Site, String> {
        self.queue(name).map(|queue| &queue.site)
    }

    pub fn sandbox(&self) -> Option<&Sandbox> {
        self.sites().find_map(|site| site.engines.sandbox())
    }

    pub fn cluster_names(&self) -> Vec<String> {
        self.sites().map(|site| site.name.clone()).collect()
    }

    fn queue(&self, name: Option<&str>) -> Result<&Arc<Queue>, String> {
        self.queues.iter().find(|queue| name.is_none_or(|name| name == queue.site.name)).ok_or_else(|| {
            let name = crate::limits::shorten(name.unwrap_or_default(), 100);
            format!("there is no cluster `{name}`: this gateway has {}", self.cluster_names().join(", "))
        })
    }

    /// Why no job would be taken, in words that anyone may read.
    pub async fn health(&self) -> Result<(), &'static str> {
        if self.draining.is_cancelled() {
            return Err("the gateway is stopping");
        }
        self.history.with(|database| database.restore_reserve()).await.map_err(|_| "the history cannot be written")
    }

    /// Puts off [`Self::idle_for`], for a caller who is about to submit.
    pub fn touch(&self) {
        self.unfinished.send_modify(|_| ());
    }

    pub async fn idle_for(&self, time: Duration) {
        let mut load = self.unfinished.subscribe();
        loop {
            let _ = load.wait_for(|load| load.all.jobs == 0).await;
            if timeout(time, load.changed()).await.is_err() {
                return;
            }
        }
    }

    /// Takes no more jobs, and waits until those it has have ended.
    pub async fn drain(&self) {
        self.draining.cancel();
        self.idle_for(Duration::ZERO).await;
    }

    /// Cancels them too.
    pub async fn close(&self) {
        self.closing.cancel();
        self.drain().await;
    }

    /// The entry stays until the history holds all of it, however long the disk is full.
    fn start(self: &Arc<Self>, entry: Arc<Entry>, bytes: usize, work: impl Future<Output = Ending> + Send + 'static) {
        lock(&self.entries).insert(entry.record.id.clone(), entry.clone());
        self.count(&entry, 1, bytes);
        let jobs = self.clone();
        tokio::spawn(async move {
            let ending = entry.saving(work).await;
            let mut saved = entry.save_end(&ending).await;
            entry.journal.finish(&ending);
            jobs.count(&entry, -1, bytes);
            let outcome = match ending.outcome {
                Outcome::Succeeded => "succeeded",
                Outcome::Failed(_) => "failed",
                Outcome::Cancelled => "cancelled",
            };
            audit::record(&entry.caller, "finish", &[("job", &entry.record.id), ("outcome", outcome)]);
            metrics::JOBS_FINISHED.count(outcome);
            while saved.is_err() {
                sleep(PAUSE).await;
                saved = entry.save_end(&ending).await;
            }
            lock(&jobs.entries).remove(&entry.record.id);
            jobs.ended.notify_one();
        });
    }

    fn count(&self, entry: &Entry, sign: isize, bytes: usize) {
        metrics::JOBS_UNFINISHED.add(sign as i64);
        self.unfinished.send_modify(|Load { all, by_owner }| {
            for share in [all, by_owner.entry(entry.record.owner.clone()).or_default()] {
                share.jobs = share.jobs.saturating_add_signed(sign);
                share.bytes = share.bytes.saturating_add_signed(sign * bytes as isize);
            }
        });
    }

    async fn prune(self: Arc<Self>) {
        loop {
            // A disk that is too full even for this shows in the gateway's health.
            let _ = self.history.with(|database| database.prune(history::clock())).await;
            sleep(PAUSE).await;
            let _ = timeout(PRUNE_TIME, self.ended.notified()).await;
        }
    }
}

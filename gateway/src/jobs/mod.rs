//! Takes jobs, queues them, and remembers the recent ones.

mod applications;
mod blame;
mod hive;
mod journal;
mod mapreduce;
mod pig;
mod runner;
mod schedule;
mod validate;

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use anyhow::{Result, anyhow};
use drover_protocol::{Event, Job, Outcome};
use tokio::sync::{Semaphore, SemaphorePermit, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use applications::Applications;
pub use journal::Journal;
pub use pig::fs_failure as pig_fs_failure;
use runner::Runner;

use crate::cluster::Cluster;
use crate::engines::{Engine, Engines};
use crate::staging::{Folder, Staging};
use crate::uploads::{self, Uploads};
use crate::{limits, lock};

pub struct Jobs {
    pub engines: Engines,
    pub uploads: Uploads,
    cluster: Option<Arc<Cluster>>,
    staging: Staging,
    /// For each engine that the gateway has. A job does not wait for those of another engine.
    turns: BTreeMap<Engine, Semaphore>,
    /// Oldest first.
    entries: Mutex<VecDeque<Arc<Entry>>>,
    unfinished: watch::Sender<Load>,
    closing: CancellationToken,
}

pub struct Entry {
    pub id: String,
    pub journal: Journal,
    /// A failure cancels the other lanes too.
    pub cancel: CancellationToken,
    applications: Applications,
}

#[derive(Default)]
struct Load {
    jobs: usize,
    bytes: usize,
}

pub enum Rejection {
    Invalid(String),
    Unavailable(&'static str),
}

impl Jobs {
    pub fn new(engines: Engines, uploads: Uploads, cluster: Option<Arc<Cluster>>, staging: Staging) -> Arc<Self> {
        Arc::new(Self {
            turns: engines.present().map(|engine| (engine, Semaphore::new(engines.jobs_at_once(engine)))).collect(),
            engines,
            uploads,
            cluster,
            staging,
            entries: Mutex::default(),
            unfinished: watch::Sender::default(),
            closing: CancellationToken::new(),
        })
    }

    /// Queues the job that `json` holds, and returns its id.
    pub fn submit(self: &Arc<Self>, json: &[u8]) -> Result<String, Rejection> {
        let mut job = validate::parse(json).map_err(Rejection::Invalid)?;
        if let Some(engine) = Engine::needed_by(&job).into_iter().find(|engine| !self.turns.contains_key(engine)) {
            return Err(Rejection::Invalid(engine.absence()));
        }
        if job.staging.is_some() {
            self.staging.check().map_err(|error| Rejection::Invalid(error.to_string()))?;
        }
        if self.closing.is_cancelled() {
            return Err(Rejection::Unavailable("the gateway is stopping"));
        }
        let is_site = self.engines.sandbox().is_none();
        let leases = uploads::attach(&mut job, &self.uploads, is_site).map_err(Rejection::Invalid)?;
        let bytes = json.len();
        let admitted = self.unfinished.send_if_modified(|load| {
            let fits = load.jobs < limits::QUEUED_JOBS && load.bytes + bytes <= limits::QUEUED_BYTES;
            if fits {
                *load = Load { jobs: load.jobs + 1, bytes: load.bytes + bytes };
            }
            fits
        });
        if !admitted {
            return Err(Rejection::Unavailable("the queue is full: try again when a job has finished"));
        }
        let id = crate::random_hex::<8>();
        let journal = Journal::default();
        let applications = Applications::new(&id, journal.clone());
        let entry = Arc::new(Entry { id: id.clone(), journal, cancel: self.closing.child_token(), applications });
        self.entries().push_back(entry.clone());
        let jobs = self.clone();
        tokio::spawn(async move {
            jobs.run(job, &entry).await;
            drop(leases);
            jobs.unfinished.send_modify(|load| *load = Load { jobs: load.jobs - 1, bytes: load.bytes - bytes });
            jobs.forget_old();
        });
        Ok(id)
    }

    pub fn find(&self, id: &str) -> Option<Arc<Entry>> {
        self.entries().iter().rev().find(|entry| entry.id == id).cloned()
    }

    /// Puts off [`Self::idle_for`], for a caller who is about to submit.
    pub fn touch(&self) {
        self.unfinished.send_modify(|_| ());
    }

    pub async fn idle_for(&self, time: Duration) {
        let mut load = self.unfinished.subscribe();
        loop {
            let _ = load.wait_for(|load| load.jobs == 0).await;
            if timeout(time, load.changed()).await.is_err() {
                return;
            }
        }
    }

    /// Takes no more jobs, cancels those it has, and waits for their clean-up.
    pub async fn close(&self) {
        self.closing.cancel();
        self.idle_for(Duration::ZERO).await;
    }

    async fn run(&self, mut job: Job, entry: &Entry) {
        let mut folder = self.staging.plan(&mut job).await;
        let mut turns = Vec::new();
        let preparation = async {
            match self.prepare(&job, entry, &mut turns, folder.as_mut()).await {
                Ok(outcome) => outcome,
                Err(error) => Outcome::Failed(blame::of_job(format!("{error:#}"))),
            }
        };
        let finished = Runner::new(&job, &self.engines, entry).run(preparation).await;
        if let Some(folder) = folder
            && let Err(error) = folder.remove(&self.engines).await
        {
            entry.journal.record(&Event::Warning { step: 0, node: None, message: format!("{error:#}") });
        }
        entry.journal.record(&finished);
    }

    async fn prepare<'a>(
        &'a self,
        job: &Job,
        entry: &Entry,
        turns: &mut Vec<SemaphorePermit<'a>>,
        folder: Option<&mut Folder<'_>>,
    ) -> Result<Outcome> {
        let Some(engines) = entry.cancel.run_until_cancelled(self.take_engines(job, entry)).await else {
            return Ok(Outcome::Cancelled);
        };
        *turns = engines?;
        // If this were given up halfway, the folder might appear after its removal.
        if let Some(folder) = folder {
            folder.create(&self.engines).await?;
        }
        Ok(Outcome::Succeeded)
    }

    /// Waits for the job's turn on each of its engines, and for them to start. Builds need neither.
    async fn take_engines(&self, job: &Job, entry: &Entry) -> Result<Vec<SemaphorePermit<'_>>> {
        let waiting = |reason: &str| entry.journal.record(&Event::Waiting { reason: reason.to_owned() });
        let (mut engines, mut turns) = (Engine::needed_by(job), Vec::new());
        engines.remove(&Engine::Java);
        for queue in engines.iter().map(|engine| &self.turns[engine]) {
            if queue.available_permits() == 0 {
                waiting("Another job is running");
            }
            turns.push(queue.acquire().await?);
        }
        for &engine in &engines {
            self.engines.start(engine, &waiting).await.map_err(|reason| anyhow!(reason))?;
        }
        if let Some(cluster) = self.cluster.as_ref().filter(|_| !engines.is_empty())
            && cluster.site().await?.has_yarn
        {
            entry.applications.run_on(cluster.clone());
        }
        Ok(turns)
    }

    fn forget_old(&self) {
        let mut entries = self.entries();
        let (mut jobs, mut bytes) = (0, 0);
        for index in (0..entries.len()).rev() {
            let Some(size) = entries[index].journal.final_size() else { continue };
            (jobs, bytes) = (jobs + 1, bytes + size);
            if jobs > 1 && (jobs > limits::KEPT_JOBS || bytes > limits::KEPT_BYTES) {
                entries.remove(index);
            }
        }
    }

    fn entries(&self) -> MutexGuard<'_, VecDeque<Arc<Entry>>> {
        lock(&self.entries)
    }
}

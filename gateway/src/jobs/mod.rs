//! Takes jobs, queues them, and remembers the recent ones.

mod blame;
mod hive;
mod journal;
mod pig;
mod runner;
mod validate;

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use drover_protocol::{Event, Job, Outcome};
use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

pub use journal::Journal;

use crate::engines::{Engine, Engines};
use crate::limits;
use crate::uploads::{self, Uploads};

pub struct Jobs {
    pub engines: Engines,
    pub uploads: Uploads,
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
    pub cancel: CancellationToken,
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
    pub fn new(engines: Engines, uploads: Uploads) -> Arc<Self> {
        Arc::new(Self {
            turns: engines.present().map(|engine| (engine, Semaphore::new(engines.jobs_at_once(engine)))).collect(),
            engines,
            uploads,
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
        let entry = Arc::new(Entry { id: id.clone(), journal: Journal::default(), cancel: self.closing.child_token() });
        self.entries().push_back(entry.clone());
        let jobs = self.clone();
        tokio::spawn(async move {
            jobs.run_in_turn(&job, &entry).await;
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

    async fn run_in_turn(&self, job: &Job, entry: &Entry) {
        let mut turns = Vec::new();
        for queue in Engine::needed_by(job).into_iter().map(|engine| &self.turns[&engine]) {
            // A job that has finished keeps its turn while it closes its session, which is no wait worth telling.
            let unfinished = self.entries().iter().filter(|other| other.journal.final_size().is_none()).count();
            if queue.available_permits() == 0 && unfinished > 1 {
                entry.journal.record(&Event::Waiting { reason: "Another job is running".to_owned() });
            }
            match entry.cancel.run_until_cancelled(queue.acquire()).await {
                Some(turn) => turns.push(turn),
                None => return runner::skip(job, entry, Outcome::Cancelled),
            }
        }
        runner::run(job, &self.engines, entry).await;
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
        self.entries.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

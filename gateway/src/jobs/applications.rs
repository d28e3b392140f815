//! A job's applications on YARN: shows them, fetches a failed task's log, and kills what must not go on.
//!
//! An application is the job's if it has the job's tag, or if a step's launcher says that it submitted it. Where the
//! gateway reaches no YARN, there are none.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::Result;
use drover_protocol::{Application, ApplicationState, Event, StepState};
use futures_util::future::join_all;
use tokio::sync::SetOnce;
use tokio::time::{Instant, sleep, timeout};

use super::Journal;
use crate::cluster::{Cluster, FailedTask, Sighting};
use crate::limits::{DETAIL_BYTES, TEXT_BYTES, shorten};
use crate::lock;

const POLL_TIME: Duration = Duration::from_secs(1);
const SHORT_POLL_TIME: Duration = Duration::from_millis(200);
/// How much later than its launcher YARN may learn that an application has failed.
const LAG_TIME: Duration = Duration::from_secs(2);
/// How long killed applications may take to go.
const KILL_TIME: Duration = Duration::from_secs(20);

pub struct Applications {
    cluster: SetOnce<Arc<Cluster>>,
    tag: String,
    journal: Journal,
    known: Mutex<BTreeMap<String, Known>>,
    /// Since when YARN has not answered. It is locked for each look, so that an old answer never follows a new one.
    silence: tokio::sync::Mutex<Option<Instant>>,
}

#[derive(Default)]
struct Known {
    step: usize,
    /// A Tez session from HiveServer2's pool is only borrowed.
    is_ours: bool,
    is_tez: bool,
    is_live: bool,
    /// It is a Tez session whose step has ended. It idles until the lane's next statement, or its end.
    rests: bool,
    shown: Option<Application>,
}

impl Applications {
    pub fn new(job: &str, journal: Journal) -> Self {
        let (cluster, known, silence) = Default::default();
        Self { cluster, tag: format!("drover-{job}"), journal, known, silence }
    }

    pub fn run_on(&self, cluster: Arc<Cluster>) {
        let _ = self.cluster.set(cluster);
    }

    /// The job's tag and the step's, as `mapreduce.job.tags` takes them.
    pub fn tags(&self, step: usize) -> Option<String> {
        self.cluster.get().map(|_| format!("{0},{0}-{step}", self.tag))
    }

    /// A user's own setting may have replaced the tags.
    pub fn submitted(&self, step: usize, id: &str) {
        if self.cluster.initialized() && is_id(id) {
            lock(&self.known).entry(id.to_owned()).or_insert_with(|| Known { step, ..Known::default() }).is_ours = true;
        }
    }

    /// The step's work runs in this Tez session, which an earlier step or another client may have started.
    pub fn uses_session(&self, step: usize, id: &str) {
        if self.cluster.initialized() && is_id(id) {
            let mut known = lock(&self.known);
            let session = known.entry(id.to_owned()).or_default();
            if session.step != step {
                session.shown = None;
            }
            (session.step, session.rests) = (step, false);
        }
    }

    /// Shows the applications as they change. Returns only if YARN stays silent for too long, with words for that.
    pub async fn watch(&self) -> String {
        let cluster = self.cluster.wait().await;
        loop {
            if let Err(error) = self.look(cluster).await
                && self.silence.lock().await.is_some_and(|since| since.elapsed() >= cluster.patience)
            {
                let seconds = cluster.patience.as_secs();
                return format!("YARN has not answered for {seconds} s, the gateway's --yarn-timeout: {error:#}");
            }
            sleep(POLL_TIME).await;
        }
    }

    /// Shows the log of the task that failed one of the step's applications. Returns its stack trace, or else YARN's
    /// own reason.
    pub async fn failed_task(&self, step: usize) -> Option<String> {
        let has_failed = |shown: &Application| shown.state == ApplicationState::Failed;
        let deadline = Instant::now() + LAG_TIME;
        while self.glance().await {
            if let Some(id) = self.ids(|it| it.step == step && it.shown.as_ref().is_some_and(has_failed)).first() {
                return self.show_log(step, id, "").await;
            }
            if self.ids(|it| it.step == step && it.is_live && !it.is_tez).is_empty() || Instant::now() > deadline {
                break;
            }
            sleep(SHORT_POLL_TIME).await;
        }
        None
    }

    /// A Tez session survives its tasks, so only Hive's error tells which of them failed.
    pub async fn show_tez_log(&self, step: usize, task: &str) {
        let id = format!("application_{}", task.split('_').skip(1).take(2).collect::<Vec<_>>().join("_"));
        if lock(&self.known).contains_key(&id) {
            self.show_log(step, &id, task).await;
        }
    }

    /// Shows how a step's applications ended, and kills those that have not. A session of Hive's outlasts its step,
    /// unless that was cancelled.
    pub async fn settle(&self, step: usize, state: StepState, is_hive: bool) {
        let answers = self.glance().await;
        let keeps_session = is_hive && state != StepState::Cancelled;
        let is_kept = |it: &&mut Known| keeps_session && it.step == step && it.is_tez && it.is_live;
        for session in lock(&self.known).values_mut().filter(is_kept) {
            if let Some(shown) = session.shown.clone() {
                let (state, fraction) = match state {
                    StepState::Succeeded => (ApplicationState::Succeeded, 1.0),
                    _ => (ApplicationState::Failed, shown.fraction),
                };
                self.show(session, Application { state, fraction, ..shown });
            }
            session.rests = true;
        }
        let is_left = |it: &Known| it.step == step && !it.rests;
        if answers && !self.ids(|it| it.is_live && is_left(it)).is_empty() {
            // The end of the job tries again, and tells what remains.
            let _ = self.kill(is_left).await;
        }
    }

    /// Once no launcher runs, sees to it that no application does. A closed Tez session ends by itself within seconds,
    /// which only a job that succeeded does not wait for.
    pub async fn finish(&self, has_succeeded: bool) {
        let Some(cluster) = self.cluster.get() else { return };
        let is_left = |it: &Known| !(has_succeeded && it.rests);
        let is_done = has_succeeded && self.ids(|it| it.is_live && is_left(it)).is_empty();
        if !is_done && let Err(reason) = self.kill(is_left).await {
            let ids = self.ids(|it| it.is_ours && is_left(it) && (it.is_live || it.shown.is_none()));
            let step = ids.first().map_or(0, |id| lock(&self.known)[id].step);
            let tagged = format!("any application with the tag {}", self.tag);
            let suspects = [ids, vec![tagged]].concat().join(", ");
            let message = shorten(&format!("these may still run on YARN: {suspects} ({reason})"), TEXT_BYTES);
            self.journal.record(&Event::Warning { step, node: None, message });
        }
        cluster.forget(&self.tag).await;
    }

    /// Returns once YARN says that none of the chosen applications runs, or else why it has not.
    async fn kill(&self, chosen: impl Fn(&Known) -> bool) -> Result<(), String> {
        let Some(cluster) = self.cluster.get() else { return Ok(()) };
        let mut reason = format!("YARN has not confirmed their end within {} s", KILL_TIME.as_secs());
        let attempts = async {
            loop {
                let looked = self.look(cluster).await;
                let live = self.ids(|it| it.is_ours && it.is_live && chosen(it));
                if looked.is_ok() && live.is_empty() {
                    return;
                }
                let killed = join_all(live.iter().map(|id| cluster.kill(id))).await;
                if let Some(error) = killed.into_iter().chain([looked]).find_map(Result::err) {
                    reason = format!("{error:#}");
                }
                sleep(SHORT_POLL_TIME).await;
            }
        };
        timeout(KILL_TIME, attempts).await.map_err(|_| reason)
    }

    /// Looks, unless YARN is known to be silent. Returns whether it answered.
    async fn glance(&self) -> bool {
        let Some(cluster) = self.cluster.get() else { return false };
        let is_silent = self.silence.lock().await.is_some();
        !is_silent && self.look(cluster).await.is_ok()
    }

    async fn look(&self, cluster: &Cluster) -> Result<()> {
        let mut silence = self.silence.lock().await;
        let unended = |ours| self.ids(|it| it.is_ours == ours && (it.is_live || it.shown.is_none()));
        let asked = Instant::now();
        let sightings = cluster.applications(&self.tag, &unended(true), &unended(false)).await;
        *silence = sightings.is_err().then(|| silence.unwrap_or(asked));
        let (sightings, mut known) = (sightings?, lock(&self.known));
        known.values_mut().for_each(|it| it.is_live = false);
        for Sighting { mut application, tags, is_tez, is_live } in sightings {
            let step = tags.iter().find_map(|tag| tag.strip_prefix(&self.tag)?.strip_prefix('-')?.parse().ok());
            let new = || Known { step: step.unwrap_or_default(), ..Known::default() };
            let entry = known.entry(application.id.clone()).or_insert_with(new);
            (entry.is_ours, entry.is_tez, entry.is_live) = (entry.is_ours || step.is_some(), is_tez, is_live);
            application.name = shorten(&application.name, TEXT_BYTES);
            // This bounds the number of events.
            application.fraction = (application.fraction.clamp(0.0, 1.0) * 100.0).round() / 100.0;
            self.show(entry, application);
        }
        Ok(())
    }

    fn show(&self, known: &mut Known, application: Application) {
        if !known.rests && known.shown.as_ref() != Some(&application) {
            known.shown = Some(application.clone());
            self.journal.record(&Event::Application { step: known.step, application });
        }
    }

    async fn show_log(&self, step: usize, id: &str, task: &str) -> Option<String> {
        let found = self.cluster.get()?.failed_task(id, task).await;
        let FailedTask { task, trace, log } = found.unwrap_or_else(|error| FailedTask {
            task: task.to_owned(),
            trace: String::new(),
            log: format!("The log cannot be fetched: {error:#}"),
        });
        let text = shorten(&log, DETAIL_BYTES);
        self.journal.record(&Event::TaskLog { step, application: id.to_owned(), task, text });
        Some(trace).filter(|trace| !trace.trim().is_empty())
    }

    fn ids(&self, chosen: impl Fn(&Known) -> bool) -> Vec<String> {
        lock(&self.known).iter().filter(|(_, it)| chosen(it)).map(|(id, _)| id.clone()).collect()
    }
}

fn is_id(text: &str) -> bool {
    let numbers = text.strip_prefix("application_").and_then(|numbers| numbers.split_once('_'));
    numbers.is_some_and(|(cluster, number)| cluster.parse::<u64>().is_ok() && number.parse::<u32>().is_ok())
}

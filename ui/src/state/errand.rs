//! One job on the gateway, from its uploads to its last event. A run is one errand, and a build another.

use drover_compiler::Document;
use drover_protocol::Job;
use gloo_timers::future::TimeoutFuture;
use leptos::prelude::*;

use super::{Editor, Uploads, Values};
use crate::browser::gateway::{self, Fault};
use crate::browser::runs;
use crate::model::run::Run;
use crate::model::words::tf;

const RECONNECT_ATTEMPTS: u32 = 5;

#[derive(Clone, PartialEq)]
pub enum Phase {
    /// No job has been sent, or the last one has finished.
    Idle,
    Starting,
    NotStarted(String),
    Following,
    Reconnecting,
    /// The job may still be running.
    Lost(Fault),
}

#[derive(Clone, Copy)]
pub struct Errand {
    editor: Editor,
    pub job_id: StoredValue<String>,
    events_seen: StoredValue<usize>,
    /// Counts the jobs, so that the late events of one do not go to the next.
    turn: StoredValue<u32>,
    /// The [`Editor::generation`] that the job belongs to.
    generation: RwSignal<u32>,
    /// The workflow as it was when the job was made.
    pub workflow: StoredValue<Document>,
    pub phase: RwSignal<Phase>,
    pub run: RwSignal<Run>,
}

impl Errand {
    pub fn new(editor: Editor) -> Self {
        Self {
            editor,
            job_id: StoredValue::default(),
            events_seen: StoredValue::default(),
            turn: StoredValue::default(),
            generation: RwSignal::default(),
            workflow: StoredValue::default(),
            phase: RwSignal::new(Phase::Idle),
            run: RwSignal::default(),
        }
    }

    pub fn is_busy(self) -> bool {
        matches!(*self.phase.read(), Phase::Starting | Phase::Following | Phase::Reconnecting)
    }

    pub fn is_of_open_workflow(self) -> bool {
        self.editor.generation.get() == self.generation.get()
    }

    /// The gateway's values for the parameters that have none. Gives nothing if another workflow has been opened
    /// in the meantime, since nobody has pressed a button on that one.
    pub async fn greet(self) -> Option<Result<Values, Fault>> {
        let (generation, unbound) =
            untrack(|| (self.editor.generation.get(), self.editor.checked.read().unbound.clone()));
        let status = gateway::status().await;
        self.phase.set(Phase::Idle);
        let is_wanted = |(name, _): &(String, String)| unbound.iter().any(|unbound| unbound == name);
        let offered = status.map(|status| status.parameters.into_iter().filter(is_wanted).collect());
        (self.editor.generation.get_untracked() == generation).then_some(offered)
    }

    pub fn prepare(self, job: &Job, workflow: Document) {
        self.generation.set(self.editor.generation.get_untracked());
        self.workflow.set_value(workflow);
        self.begin(job);
    }

    /// For a job that is of the same workflow as the one before, or of none that is known.
    pub fn begin(self, job: &Job) {
        self.events_seen.set_value(0);
        *self.turn.write_value() += 1;
        self.run.set(Run::new(job));
        self.phase.set(Phase::Starting);
    }

    pub fn forget_workflow(self) {
        self.generation.set(u32::MAX);
    }

    /// Sends the chosen files that the job needs, and then the job.
    pub async fn send(self, job: &mut Job, uploads: Uploads) -> Result<(), Fault> {
        for path in Vec::from_iter(job.uploads().into_iter().map(String::from)) {
            self.run.write().waiting = Some(tf("Uploading {path}…", &[&path]));
            let id = uploads.send(&path, self.generation.get_untracked()).await?;
            job.files.insert(path, id);
        }
        self.run.write().waiting = None;
        self.job_id.set_value(runs::submit(job).await?.id);
        Ok(())
    }

    /// Reads the job's events to the last, taking a dropped stream up where it ended. Another job ends that.
    pub async fn follow(self) -> Result<(), Fault> {
        self.phase.set(Phase::Following);
        let (mut failures, turn) = (0, self.turn.get_value());
        let is_current = move || self.turn.get_value() == turn;
        let end = loop {
            let receive = |lines| {
                failures = 0;
                is_current().then(|| self.receive(lines));
            };
            let result = gateway::events(&self.job_id.get_value(), self.events_seen.get_value(), receive).await;
            match result.err().unwrap_or(Fault::Unreachable) {
                _ if !is_current() => return Err(Fault::Unreachable),
                _ if self.run.read_untracked().outcome.is_some() => break Ok(()),
                Fault::Unreachable if failures < RECONNECT_ATTEMPTS => {}
                fault => break Err(fault),
            }
            if failures > 0 {
                self.phase.set(Phase::Reconnecting);
            }
            TimeoutFuture::new(200 << failures).await;
            failures += 1;
            if !is_current() {
                return Err(Fault::Unreachable);
            }
        };
        self.phase.set(end.clone().map_or_else(Phase::Lost, |()| Phase::Idle));
        end
    }

    fn receive(self, lines: Vec<String>) {
        self.phase.set(Phase::Following);
        *self.events_seen.write_value() += lines.len();
        // A newer gateway may send kinds of events that this page does not know.
        let events = lines.iter().filter_map(|line| serde_json::from_str(line).ok());
        self.run.update(|run| events.for_each(|event| run.apply(event)));
    }
}

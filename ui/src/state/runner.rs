//! Runs the open workflow.

use std::collections::BTreeMap;

use drover_compiler::catalog::{Drift, Tables};
use drover_compiler::{Document, Options, Severity, check};
use drover_protocol::{Doubt, Failure, Job, RunSummary, StepState};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Dialog, Editor, Errand, Panel, Phase, Shell, Task, Uploads};
use crate::browser::catalog;
use crate::browser::cluster;
use crate::browser::gateway::{self, Fault};
use crate::browser::runs;
use crate::browser::storage::Storage;
use crate::model::drafts::Store;
use crate::model::run::Run;
use crate::model::trial::Trial;
use crate::model::words::{say, t, tf};

/// The id and the job that this tab is following, so that a reload can go on with it.
const TAB_JOB_KEY: &str = "drover.tab-job.1";

/// Values of parameters for one run, by name.
pub type Values = BTreeMap<String, String>;

#[derive(Clone, Copy)]
pub struct Runner {
    editor: Editor,
    shell: Shell,
    uploads: Uploads,
    /// What is about to run, unless that is the whole workflow.
    trial: StoredValue<Option<Trial>>,
    pub errand: Errand,
    /// What the user last typed for each parameter.
    pub typed: StoredValue<Values>,
    pub cancelling: RwSignal<bool>,
    /// Whether a run fetches all rows of its stores.
    pub keeps_rows: RwSignal<bool>,
    /// What the gateway's history says of the run, once that has ended.
    pub summary: RwSignal<Option<RunSummary>>,
    /// The drift that the user has chosen to run with.
    pub accepted: StoredValue<Vec<Drift>>,
}

impl Runner {
    pub fn new(editor: Editor, shell: Shell, uploads: Uploads) -> Self {
        let errand = Errand::new(editor);
        Self {
            editor,
            shell,
            uploads,
            trial: StoredValue::default(),
            errand,
            typed: StoredValue::default(),
            cancelling: RwSignal::default(),
            keeps_rows: RwSignal::default(),
            summary: RwSignal::default(),
            accepted: StoredValue::default(),
        }
    }

    pub fn marks(self) -> Vec<(String, StepState)> {
        let is_known = self.errand.is_of_open_workflow() && !matches!(*self.errand.phase.read(), Phase::Lost(_));
        if is_known { self.errand.run.read().marks() } else { Vec::new() }
    }

    pub fn failure_at(self, node: &str) -> Option<Failure> {
        let run = self.errand.run.read();
        run.failure().filter(|it| self.errand.is_of_open_workflow() && it.node.as_deref() == Some(node)).cloned()
    }

    /// Runs the workflow, asking first for the values that it lacks, or for all of them with `always_ask`.
    /// Among several clusters, it always asks which.
    pub fn start(self, always_ask: bool) {
        self.begin(None, always_ask);
    }

    pub fn start_up_to_selected(self) {
        let unique = format!("{:x}", (js_sys::Math::random() * 1e15) as u64);
        if let Some(name) = self.editor.selected_node() {
            self.begin(Some(Trial::new(&self.editor.logic.read(), &name, &unique)), false);
        }
    }

    /// Starts what was last started.
    pub fn try_again(self) {
        self.begin(self.trial.get_value(), false);
    }

    fn workflow(self) -> Document {
        self.trial.get_value().map_or_else(|| self.editor.logic.get_untracked(), |trial| trial.workflow)
    }

    fn begin(self, trial: Option<Trial>, always_ask: bool) {
        if self.errand.is_busy() {
            return;
        }
        self.trial.set_value(trial);
        let diagnostics = check(&self.workflow(), &Options::default()).diagnostics;
        match diagnostics.iter().find(|found| found.severity() == Severity::Error) {
            Some(error) if self.editor.diagnostics.get().contains(error) => {
                self.shell.inform(t("Mend the errors first."));
                return self.editor.reveal(error);
            }
            Some(error) => return self.give_up(tf("These rows cannot be shown. {error}", &[&say(&error.message())])),
            None => {}
        }
        self.errand.phase.set(Phase::Starting);
        spawn_local(async move {
            match self.errand.greet().await {
                None => {}
                Some(Err(fault @ (Fault::BadToken | Fault::NoGateway))) => {
                    self.shell.show(Dialog::Connect(fault, Task::Run))
                }
                Some(Err(fault)) => self.give_up(fault.to_string()),
                Some(Ok(offered))
                    if !always_ask && untrack(cluster::names).is_empty() && self.submit(&offered).is_ok() => {}
                Some(Ok(offered)) => self.shell.show(Dialog::Parameters(offered)),
            }
        });
    }

    /// Compiles with `values` and goes on to send the job, or says what is wrong with them.
    pub fn submit(self, values: &Values) -> Result<(), Vec<String>> {
        let options = Options { parameters: values.clone().into_iter().collect(), ..Options::default() };
        let checked = check(&self.workflow(), &options);
        let job = if self.keeps_rows.get_untracked() { checked.job_with_rows(u32::MAX) } else { checked.job(true) };
        let Some(mut job) = job else {
            let errors = checked.diagnostics.iter().filter(|found| found.severity() == Severity::Error);
            let missing = checked.unbound.iter().map(|name| tf("`{name}` needs a value.", &[name]));
            return Err(errors.map(|error| say(&error.message())).chain(missing).collect());
        };
        self.trial.read_value().iter().for_each(|trial| trial.adopt(&mut job));
        if job.steps.is_empty() {
            self.shell.close_dialog();
            self.give_up(t("There is nothing to run yet: add a Store for the rows to go to.").into());
        } else {
            self.compare(job, Tables::of(&checked));
        }
        Ok(())
    }

    /// Shows any drift first. If the metastore cannot be asked, the run goes on, and says why by itself.
    fn compare(self, job: Job, tables: Tables) {
        let names = tables.names();
        if names.is_empty() {
            return self.dispatch(job);
        }
        self.shell.close_dialog();
        self.prepare(&job, self.workflow());
        self.errand.job_id.set_value(String::new());
        spawn_local(async move {
            let waits = |reason| {
                self.errand.run.write().waiting = Some(reason);
                self.errand.phase.set(Phase::Following);
                !self.cancelling.get_untracked()
            };
            let mut found = tables.drift(&catalog::describe(&names, &waits).await.unwrap_or_default());
            found.retain(|drift| !self.accepted.read_value().contains(drift));
            self.errand.run.set(Run::default());
            self.errand.phase.set(Phase::Idle);
            match untrack(|| self.cancelling.get() || !self.errand.is_of_open_workflow()) {
                true => self.shell.inform(t("The run was cancelled.")),
                false if found.is_empty() => self.dispatch(job),
                false => self.shell.show(Dialog::Drift(job, found.into())),
            }
        });
    }

    pub fn dispatch(self, job: Job) {
        if job.uploads().is_empty() { self.send(job) } else { self.shell.show(Dialog::Files(job, Task::Run)) }
    }

    pub fn send(self, mut job: Job) {
        self.shell.close_dialog();
        self.prepare(&job, self.workflow());
        spawn_local(async move {
            if let Err(fault) = self.errand.send(&mut job, self.uploads).await {
                return self.give_up(fault.to_string());
            }
            self.attach(self.errand.job_id.get_value(), &job);
        });
    }

    fn attach(self, id: String, job: &Job) {
        Storage::Tab.set(TAB_JOB_KEY, &serde_json::to_string(&(&id, job)).unwrap_or_default()).ok();
        self.errand.job_id.set_value(id);
        self.follow();
    }

    /// Shows a run of the history. One that this tab was following goes on by itself.
    pub fn open(self, id: String) {
        self.shell.close_dialog();
        spawn_local(async move {
            match runs::job(&id).await {
                Ok(_) if *self.errand.phase.read_untracked() == Phase::Starting => self.show_panel(),
                Ok(job) => {
                    self.prepare(&job, Document::default());
                    self.errand.forget_workflow();
                    self.attach(id, &job);
                }
                Err(fault) => self.shell.complain(fault.to_string()),
            }
        });
    }

    /// Does the rest of the run that is shown.
    pub fn go_on(self, doubt: Option<Doubt>) {
        let Some(run) = self.summary.try_update(Option::take).flatten() else { return };
        self.errand.phase.set(Phase::Starting);
        spawn_local(async move {
            match async { Ok::<_, Fault>((runs::job(&run.id).await?, runs::resume(&run.id, doubt).await?)) }.await {
                Ok((job, later)) => {
                    self.errand.begin(&job);
                    self.cancelling.set(false);
                    self.attach(later.id, &job);
                }
                Err(fault) => {
                    self.errand.phase.set(Phase::Idle);
                    self.summary.set(Some(run));
                    self.shell.complain(fault.to_string());
                }
            }
        });
    }

    /// Goes on with the job that this tab was following before a reload.
    pub fn resume(self) {
        let stored = Storage::Tab.get(TAB_JOB_KEY).and_then(|stored| serde_json::from_str(&stored).ok());
        if let Some((id, job)) = stored {
            // The open workflow may have been edited since, so the job says nothing about its sources.
            self.prepare(&job, Document::default());
            self.errand.job_id.set_value(id);
            self.follow();
        }
    }

    fn prepare(self, job: &Job, workflow: Document) {
        self.errand.prepare(job, workflow);
        self.summary.set(None);
        self.cancelling.set(false);
        self.show_panel();
    }

    fn give_up(self, reason: String) {
        self.summary.set(None);
        self.errand.run.set(Run::default());
        self.errand.phase.set(Phase::NotStarted(reason));
        self.show_panel();
    }

    fn show_panel(self) {
        self.shell.panel.set(Panel::Run);
        self.shell.source.set(None);
    }

    pub fn follow(self) {
        spawn_local(async move {
            let (id, end) = (self.errand.job_id.get_value(), self.errand.follow().await);
            if end != Err(Fault::Unreachable) {
                Storage::Tab.remove(TAB_JOB_KEY);
            }
            if end.is_ok()
                && let Ok(summary) = runs::summary(&id).await
                && untrack(|| !self.errand.is_busy())
                && *self.errand.job_id.read_value() == id
            {
                self.summary.set(Some(summary));
            }
        });
    }

    pub fn cancel(self) {
        self.cancelling.set(true);
        // Until its tables have been compared, there is no job.
        if self.errand.job_id.read_value().is_empty() {
            return;
        }
        spawn_local(async move {
            if let Err(fault) = gateway::cancel(&self.errand.job_id.get_value()).await {
                self.cancelling.set(false);
                self.shell.complain(tf("Could not cancel. {fault}", &[&fault]));
            }
        });
    }
}

//! Has the cluster look at one node: for a Read's first rows, or for the plan of any node. Each is a job.

use drover_compiler::Options;
use drover_compiler::catalog::{self, SAMPLE_ENDING, SAMPLE_ROWS, Sampling};
use drover_protocol::{Job, Outcome};
use ecow::EcoString;
use leptos::prelude::*;
use leptos::task::spawn_local;
use web_sys::File;

use super::{Dialog, Editor, Errand, Library, Panel, Phase, Runner, Samples, Shell, Task, Uploads, Values};
use crate::browser::gateway::{self, Fault};
use crate::model::answers::Note;
use crate::model::geometry::Point;
use crate::model::graph;
use crate::model::words::{say, t, tf};

#[derive(Clone, PartialEq)]
pub enum Look {
    /// Of this partition, or of any.
    Sample(EcoString, Option<String>),
    Plan(EcoString),
}

#[derive(Clone, PartialEq)]
pub struct Explained {
    pub node: EcoString,
    /// Each with the node that it computes.
    pub plans: Result<Vec<(String, String)>, String>,
    /// The parameters that the user must give a value.
    pub asked: Vec<EcoString>,
}

#[derive(Clone, Copy)]
pub struct Looker {
    editor: Editor,
    shell: Shell,
    runner: Runner,
    samples: Samples,
    library: Library,
    uploads: Uploads,
    pub errand: Errand,
    /// What is under way.
    pub look: RwSignal<Option<Look>>,
    /// What goes on once a dialog has its answer.
    held: StoredValue<Option<Look>>,
    /// The user has just seen which files go along.
    pub has_files: StoredValue<bool>,
    pub explained: RwSignal<Option<Explained>>,
}

impl Looker {
    pub(super) fn new() -> Self {
        let (editor, explained) = (expect_context::<Editor>(), RwSignal::default());
        Effect::new(move || {
            editor.generation.track();
            explained.set(None);
        });
        Self {
            editor,
            shell: expect_context(),
            runner: expect_context(),
            samples: expect_context(),
            library: expect_context(),
            uploads: expect_context(),
            errand: Errand::new(editor),
            look: RwSignal::default(),
            held: StoredValue::default(),
            has_files: StoredValue::default(),
            explained,
        }
    }

    pub fn fetch_sample(self, node: EcoString, partition: Option<String>) {
        self.start(Look::Sample(node, partition));
    }

    pub fn explain_selected(self) {
        self.shell.panel.set(Panel::Plan);
        self.editor.selected_node().into_iter().for_each(|node| self.start(Look::Plan(node)));
    }

    /// Says whether there was anything to go on with.
    pub(super) fn retry(self) -> bool {
        self.held.try_update_value(Option::take).flatten().map(|look| self.start(look)).is_some()
    }

    /// Drops what a dialog was asked for, since the user has gone on to something else.
    pub fn forget(self) {
        self.held.set_value(None);
    }

    pub fn cancel(self) {
        spawn_local(async move {
            if let Err(fault) = gateway::cancel(&self.errand.job_id.get_value()).await {
                self.shell.complain(tf("Could not cancel. {fault}", &[&fault]));
            }
        });
    }

    fn start(self, look: Look) {
        if self.look.read_untracked().is_some() {
            return self.shell.inform(t("The cluster is still busy with the last sample or plan."));
        }
        self.look.set(Some(look.clone()));
        self.errand.run.set(Default::default());
        spawn_local(async move {
            match self.errand.greet().await {
                None => {}
                Some(Err(fault @ (Fault::BadToken | Fault::NoGateway))) => {
                    self.hold(&look, Dialog::Connect(fault, Task::Look))
                }
                Some(greeting) => self.take(&look, greeting.map_err(|fault| fault.to_string())).await,
            }
            self.look.set(None);
            self.has_files.set_value(false);
        });
    }

    fn hold(self, look: &Look, dialog: Dialog) {
        self.held.set_value(Some(look.clone()));
        self.shell.show(dialog);
    }

    async fn take(self, look: &Look, offered: Result<Values, String>) {
        let (document, mut asked) = untrack(|| (self.editor.logic.get(), self.editor.checked.read().unbound.clone()));
        let options = offered.map(|mut values| {
            asked.retain(|name| !values.contains_key(name.as_str()));
            let is_wanted = |(name, value): &(String, String)| !value.is_empty() && asked.iter().any(|it| it == name);
            values.extend(self.runner.typed.get_value().into_iter().filter(is_wanted));
            Options { parameters: values.into_iter().collect(), ..Options::default() }
        });
        match look {
            Look::Plan(node) => {
                let plans = async {
                    let job = catalog::explain(&document, &options?, node).map_err(|why| say(&why))?;
                    let plan = |it: Rows| (it.0, Vec::from_iter(it.1.into_iter().flatten().flatten()).join("\n"));
                    Ok(self.perform(look, job).await?.map(|found| found.into_iter().map(plan).collect()))
                };
                if let Some(plans) = plans.await.transpose() {
                    self.explained.set(Some(Explained { node: node.clone(), plans, asked }));
                }
            }
            Look::Sample(node, partition) => {
                let fetched = async {
                    let sampling = Sampling::new(&document, &options?, node, SAMPLE_ROWS[0], partition.as_deref());
                    let sampling = sampling.map_err(|why| say(&why))?;
                    let Some(mut found) = self.perform(look, sampling.job.clone()).await? else { return Ok(()) };
                    let sample = sampling.sample(&found.pop().unwrap_or_default().1).map_err(|why| say(&why))?;
                    self.keep(node, sampling.is_of_lines, sample);
                    Ok::<_, String>(())
                };
                fetched
                    .await
                    .unwrap_or_else(|why| self.shell.complain(tf("Could not fetch a sample. {fault}", &[&why])));
            }
        }
    }

    /// Gives nothing if the job is called off, waits for a dialog, or belongs to a workflow that is no longer open.
    async fn perform(self, look: &Look, mut job: Job) -> Result<Option<Vec<Rows>>, String> {
        if !self.has_files.get_value() && !job.uploads().iter().all(|path| self.uploads.is_for_open_workflow(path)) {
            self.hold(look, Dialog::Files(job, Task::Look));
            return Ok(None);
        }
        self.errand.prepare(&job, Default::default());
        let done = async {
            self.errand.send(&mut job, self.uploads).await?;
            self.errand.follow().await
        };
        let done = done.await;
        self.errand.phase.set(Phase::Idle);
        done.map_err(|fault| fault.to_string())?;
        let run = self.errand.run.try_update(std::mem::take).unwrap_or_default();
        match run.outcome.filter(|_| untrack(|| self.errand.is_of_open_workflow())) {
            Some(Outcome::Failed(failure)) => Err(failure.message),
            Some(Outcome::Succeeded) if run.tables.is_empty() => Err(t("The answer is too large.").into()),
            Some(Outcome::Succeeded) => {
                Ok(Some(run.tables.into_iter().map(|it| (it.node.unwrap_or_default(), it.rows)).collect()))
            }
            _ => Ok(None),
        }
    }

    fn keep(self, node: &EcoString, is_of_lines: bool, sample: catalog::Sample) {
        let name = [node.as_str(), if is_of_lines { ".txt" } else { SAMPLE_ENDING }].concat();
        let Ok(file) = File::new_with_str_sequence(&js_sys::Array::of1(&sample.text.into()), &name) else { return };
        if graph::position(&self.editor.logic.read_untracked(), node).is_none() {
            self.shell.inform(tf("`{name}` is gone, so its sample was dropped.", &[node]));
        } else if is_of_lines {
            self.samples.take(self.library, vec![file], Some(node.clone()), Point::default());
        } else {
            let notes = sample.notes.into_iter().map(|text| Note { is_warning: true, text });
            self.samples.give(node.clone(), vec![file], notes.collect());
            self.shell.panel.set(Panel::Rows);
        }
    }
}

/// A node, and the rows of its step.
type Rows = (String, Vec<Vec<Option<String>>>);

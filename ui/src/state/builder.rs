//! Builds the selected node's program without running it, and keeps what builds and runs have said of programs.

use drover_compiler::{Document, Options, Severity, check};
use drover_protocol::{Job, SourceProblem};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::{Dialog, Editor, Errand, Phase, Runner, Selection, Shell, Task, Uploads, Values};
use crate::browser::gateway::Fault;
use crate::model::builds::{Build, Builds};
use crate::model::words::{t, tf};
use crate::model::{graph, scene};

#[derive(Clone, Copy)]
pub struct Builder {
    editor: Editor,
    shell: Shell,
    uploads: Uploads,
    runner: Runner,
    pub errand: Errand,
    pub builds: RwSignal<Builds>,
    /// A problem that the code editor has yet to put its caret at.
    pub sought: RwSignal<Option<SourceProblem>>,
}

impl Builder {
    pub fn new(editor: Editor, shell: Shell, uploads: Uploads, runner: Runner) -> Self {
        let (errand, builds, sought) = (Errand::new(editor), RwSignal::default(), RwSignal::default());
        Effect::new(move || {
            editor.generation.track();
            builds.set(Builds::default());
            shell.source.set(None);
        });
        Self { editor, shell, uploads, runner, errand, builds, sought }
    }

    pub fn watch(self) {
        let Self { uploads, runner, errand, builds, .. } = self;
        for errand in [errand, runner.errand] {
            Effect::new(move || {
                let run = errand.run.read();
                if untrack(|| errand.is_of_open_workflow()) {
                    builds.write().record(&run, &errand.workflow.read_value());
                }
            });
        }
        Effect::new(move || {
            builds.write().forget_users_of(&uploads.latest.read());
            // A build that is under way has the old file.
            errand.workflow.set_value(Document::default());
        });
    }

    pub fn build_of(self, name: &str) -> Option<Build> {
        self.builds.read().of(graph::node(&self.editor.logic.read(), name)).cloned()
    }

    /// Opens the code editor at a problem of the node `name`.
    pub fn reveal(self, name: &str, problem: &SourceProblem) {
        self.editor.select(Selection::Node(name.into()));
        self.shell.source.set(Some(problem.file.as_str().into()));
        self.sought.set(Some(problem.clone()));
    }

    pub fn start(self) {
        let has_program = |name: &ecow::EcoString| scene::has_program(graph::node(&self.editor.logic.read(), name));
        let Some(name) = self.editor.selected_node().filter(|name| has_program(name) && !self.errand.is_busy()) else {
            return;
        };
        self.errand.phase.set(Phase::Starting);
        spawn_local(async move {
            match self.errand.greet().await {
                None => {}
                Some(Err(fault @ (Fault::BadToken | Fault::NoGateway))) => {
                    self.shell.show(Dialog::Connect(fault, Task::Build))
                }
                Some(Err(fault)) => self.give_up(&fault),
                Some(Ok(offered)) => untrack(|| self.submit(&name, offered)),
            }
        });
    }

    fn submit(self, name: &str, mut values: Values) {
        let unbound = self.editor.checked.read().unbound.clone();
        let is_wanted = |(name, value): &(String, String)| !value.is_empty() && unbound.iter().any(|it| it == name);
        values.extend(self.runner.typed.get_value().into_iter().filter(is_wanted));
        let options = Options { parameters: values.into_iter().collect(), ..Options::default() };
        let checked = check(&self.editor.logic.read(), &options);
        let mut own = checked.diagnostics.iter().filter(|found| found.node.as_deref() == Some(name));
        match checked.build_job(Some(name)).filter(|job| !job.steps.is_empty()) {
            Some(job) if job.uploads().iter().all(|path| self.uploads.is_for_open_workflow(path)) => self.send(job),
            Some(job) => self.shell.show(Dialog::Files(job, Task::Build)),
            None if let Some(error) = own.find(|found| found.severity() == Severity::Error) => {
                self.shell.inform(t("Mend the errors first."));
                self.editor.reveal(error);
            }
            None => self.shell.inform(t("A jar's path holds a parameter with no value. Give that a default.")),
        }
    }

    pub fn send(self, mut job: Job) {
        self.shell.close_dialog();
        self.errand.prepare(&job, self.editor.logic.get_untracked());
        spawn_local(async move {
            let built = async {
                self.errand.send(&mut job, self.uploads).await?;
                self.errand.follow().await
            };
            match (built.await, self.errand.run.read_untracked().failure()) {
                (Err(fault), _) => self.give_up(&fault),
                // It belongs to no program, so nothing else shows it.
                (_, Some(failure)) if failure.step.is_none() => self.give_up(&Fault::Refused(failure.message.clone())),
                _ => {}
            }
        });
    }

    fn give_up(self, fault: &Fault) {
        self.errand.phase.set(Phase::Idle);
        self.shell.complain(tf("Could not build. {fault}", &[fault]));
    }
}

//! Runs a job's steps that build MapReduce programs, and those that run them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use drover_protocol::{Event, Invocation, Outcome, Program, SourceProblem, Step};

use super::{Entry, blame};
use crate::engines::Engines;
use crate::limits::{TEXT_BYTES, shorten};
use crate::lock;
use crate::mapreduce::{Built, Fault, MapReduce, News, Run};

pub struct MapReduceSteps<'a> {
    engines: &'a Engines,
    entry: &'a Entry,
    /// By the step that built them.
    programs: Mutex<BTreeMap<usize, Arc<Built>>>,
}

impl<'a> MapReduceSteps<'a> {
    pub fn new(engines: &'a Engines, entry: &'a Entry) -> Self {
        Self { engines, entry, programs: Mutex::default() }
    }

    pub async fn build(&self, index: usize, step: &Step, program: &Program) -> Outcome {
        let built = self
            .engine()
            .build(program, &self.entry.cell, &|news| self.tell(index, step, news), &self.entry.cancel)
            .await;
        self.outcome(index, step, built.map(|built| drop(lock(&self.programs).insert(index, Arc::new(built)))))
    }

    pub async fn run(&self, index: usize, step: &Step, invocation: &Invocation) -> Outcome {
        let program = lock(&self.programs)[&invocation.program].clone();
        let (name, tags) = (step.node.as_ref().unwrap_or(&step.title), self.entry.applications.tags(index));
        let run = Run { program: &program, invocation, name, tags: tags.as_deref(), cell: &self.entry.cell };
        let result = self.engine().run(run, &|news| self.tell(index, step, news), &self.entry.cancel).await;
        self.outcome(index, step, result)
    }

    fn engine(&self) -> &MapReduce {
        self.engines.mapreduce.as_ref().expect("a job that needs it is refused without it")
    }

    fn tell(&self, index: usize, step: &Step, news: News) {
        let short = |text: &str| shorten(text, TEXT_BYTES);
        self.entry.journal.record(&match news {
            News::Log(line) => Event::Log { step: index, line: short(&line) },
            News::Warning(text) => Event::Warning { step: index, node: step.node.clone(), message: short(&text) },
            News::Source(it) => {
                Event::Source { step: index, problem: SourceProblem { message: short(&it.message), ..it } }
            }
            News::MainClasses(classes) => Event::MainClasses { step: index, classes },
            News::Progress(fraction) => Event::Progress { step: index, fraction },
            News::Counters(job) => Event::Counters { step: index, job },
            News::Application(id) => return self.entry.applications.submitted(index, &id),
        });
    }

    fn outcome(&self, index: usize, step: &Step, result: Result<(), Fault>) -> Outcome {
        match result {
            Ok(()) => Outcome::Succeeded,
            Err(_) if self.entry.cancel.is_cancelled() => Outcome::Cancelled,
            Err(Fault { message, detail }) => {
                Outcome::Failed(blame::failure(index, step, None, &message, detail.as_deref()))
            }
        }
    }
}

//! A job on a gateway, as its events have told it so far.

use drover_protocol::{Action, Application, Event, Failure, Job, JobReport, Outcome, Role, SourceProblem, StepState};
use ecow::EcoVec;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub steps: Vec<Step>,
    /// Why the job has not begun.
    pub waiting: Option<String>,
    pub warnings: Vec<Warning>,
    pub tables: EcoVec<Table>,
    pub reports: Vec<Report>,
    pub task_logs: Vec<TaskLog>,
    pub outcome: Option<Outcome>,
    pub published: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub title: String,
    pub node: Option<String>,
    pub role: Role,
    pub worker: Worker,
    pub lane: u32,
    /// None until the step's turn comes.
    pub state: Option<StepState>,
    pub progress: Option<f64>,
    pub written: Option<u64>,
    pub log: String,
    pub applications: Vec<Application>,
    pub problems: Vec<SourceProblem>,
    pub main_classes: Vec<String>,
}

/// What carries a step out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Worker {
    Hive,
    Pig,
    Build,
    /// With the counts that were asked for.
    MapReduce {
        maps: Option<u32>,
        reduces: Option<u32>,
    },
}

impl Worker {
    fn name(self) -> &'static str {
        match self {
            Self::Hive => "Hive",
            Self::Pig => "Pig",
            Self::Build => "Build",
            Self::MapReduce { .. } => "MapReduce",
        }
    }
}

/// A MapReduce job that has ended.
#[derive(Clone, Debug, PartialEq)]
pub struct Report {
    pub node: Option<String>,
    /// Its counts of tasks, beside those that were asked for.
    pub tasks: String,
    pub job: JobReport,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TaskLog {
    pub node: Option<String>,
    pub task: String,
    pub text: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    pub node: Option<String>,
    pub message: String,
}

/// The first rows of a store.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    pub step: usize,
    pub node: Option<String>,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Option<String>>>,
}

impl Run {
    pub fn new(job: &Job) -> Self {
        let steps = job.steps.iter().map(|step| Step {
            title: step.title.clone(),
            node: step.node.clone(),
            role: step.role,
            worker: match &step.action {
                Action::Hive { .. } => Worker::Hive,
                Action::Pig { .. } => Worker::Pig,
                Action::Build(_) => Worker::Build,
                Action::MapReduce(it) => Worker::MapReduce { maps: it.maps, reduces: it.reduces },
            },
            lane: step.lane,
            state: None,
            progress: None,
            written: None,
            log: String::new(),
            applications: Vec::new(),
            problems: Vec::new(),
            main_classes: Vec::new(),
        });
        Self { steps: steps.collect(), ..Self::default() }
    }

    pub fn apply(&mut self, event: Event) {
        self.waiting = None;
        match event {
            Event::Waiting { reason } => self.waiting = Some(reason),
            Event::Step { step, state } => self.change(step, |step| step.state = Some(state)),
            Event::Progress { step, fraction } => self.change(step, |step| step.progress = Some(fraction)),
            Event::Log { step, line } => self.change(step, |step| step.log.extend([&line, "\n"])),
            Event::Written { step, rows } => self.change(step, |step| step.written = Some(rows)),
            Event::Warning { node, message, .. } => self.warnings.push(Warning { node, message }),
            Event::Rows { step, columns, rows } => {
                self.tables.push(Table { step, node: self.node(step), columns, rows })
            }
            Event::Source { step, problem } => self.change(step, |step| step.problems.push(problem)),
            Event::MainClasses { step, classes } => self.change(step, |step| step.main_classes = classes),
            Event::Counters { step, job } => {
                let tasks = match self.steps.get(step).map(|step| step.worker) {
                    Some(Worker::MapReduce { maps, reduces }) => job.tasks(maps, reduces),
                    _ => job.tasks(None, None),
                };
                self.reports.push(Report { node: self.node(step), tasks, job });
            }
            Event::Application { step, application } => {
                self.change(step, |step| match step.applications.iter_mut().find(|known| known.id == application.id) {
                    Some(known) => *known = application,
                    None => step.applications.push(application),
                })
            }
            Event::TaskLog { step, task, text, .. } => {
                self.task_logs.push(TaskLog { node: self.node(step), task, text })
            }
            Event::Finished { outcome, published } => (self.outcome, self.published) = (Some(outcome), published),
        }
    }

    fn node(&self, step: usize) -> Option<String> {
        self.steps.get(step)?.node.clone()
    }

    fn change(&mut self, step: usize, change: impl FnOnce(&mut Step)) {
        self.steps.get_mut(step).map(change);
    }

    /// In a job of several lanes, the heading of the lane that begins with this step.
    pub fn lane_at(&self, index: usize) -> Option<&'static str> {
        let step = self.steps.get(index).filter(|step| self.steps.iter().any(|other| other.lane != step.lane))?;
        let before = index.checked_sub(1).map(|index| &self.steps[index]);
        let goes_on =
            |before: &Step| before.worker == step.worker && (before.lane == step.lane || step.worker == Worker::Build);
        (!before.is_some_and(goes_on)).then(|| step.worker.name())
    }

    pub fn failure(&self) -> Option<&Failure> {
        match &self.outcome {
            Some(Outcome::Failed(failure)) => Some(failure),
            _ => None,
        }
    }

    /// The nodes that the canvas marks: those at work, those published, and the one that an error came from.
    pub fn marks(&self) -> Vec<(String, StepState)> {
        let failed = self.failure().and_then(|failure| failure.node.clone()).map(|node| (node, StepState::Failed));
        let others = self.steps.iter().filter_map(|step| match (step.state?, step.role) {
            (state @ StepState::Running, _) => Some((step.node.clone()?, state)),
            (StepState::Succeeded | StepState::Kept, Role::Publish) => Some((step.node.clone()?, StepState::Succeeded)),
            _ => None,
        });
        failed.into_iter().chain(others).collect()
    }
}

/// Cuts a stream of bytes into lines. A chunk may end anywhere, even inside a character.
#[derive(Default)]
pub struct Lines {
    unfinished: Vec<u8>,
}

impl Lines {
    /// The lines that `chunk` completes, without the empty ones, which are heartbeats.
    pub fn feed(&mut self, chunk: &[u8]) -> Vec<String> {
        self.unfinished.extend_from_slice(chunk);
        let end = self.unfinished.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        let whole: Vec<_> = self.unfinished.drain(..end).collect();
        String::from_utf8_lossy(&whole).lines().filter(|line| !line.is_empty()).map(Into::into).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_survive_any_chunking() {
        let mut lines = Lines::default();
        let read: Vec<_> = "第一\n\nsecond\ncut of".bytes().flat_map(|byte| lines.feed(&[byte])).collect();
        assert_eq!(read, ["第一", "second"]);
    }
}

//! A job on a gateway, as its events have told it so far.

use drover_protocol::{Event, Failure, Job, Outcome, Role, StepState};
use ecow::EcoVec;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub steps: Vec<Step>,
    /// Why the job has not begun.
    pub waiting: Option<String>,
    pub warnings: Vec<Warning>,
    pub tables: EcoVec<Table>,
    pub outcome: Option<Outcome>,
    pub published: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub title: String,
    pub node: Option<String>,
    pub role: Role,
    /// None until the step's turn comes.
    pub state: Option<StepState>,
    pub progress: Option<f64>,
    pub written: Option<u64>,
    pub log: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    pub node: Option<String>,
    pub message: String,
}

/// The first rows of a store.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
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
            state: None,
            progress: None,
            written: None,
            log: String::new(),
        });
        Self { steps: steps.collect(), ..Self::default() }
    }

    pub fn apply(&mut self, event: Event) {
        self.waiting = None;
        match event {
            Event::Source { .. } | Event::MainClasses { .. } | Event::Counters { .. } | Event::Application { .. } | Event::TaskLog { .. } => todo!(),
            Event::Waiting { reason } => self.waiting = Some(reason),
            Event::Step { step, state } => self.change(step, |step| step.state = Some(state)),
            Event::Progress { step, fraction } => self.change(step, |step| step.progress = Some(fraction)),
            Event::Log { step, line } => self.change(step, |step| step.log.extend([&line, "\n"])),
            Event::Written { step, rows } => self.change(step, |step| step.written = Some(rows)),
            Event::Warning { node, message, .. } => self.warnings.push(Warning { node, message }),
            Event::Rows { step, columns, rows } => {
                self.tables.push(Table {
                    node: self.steps.get(step).and_then(|step| step.node.clone()),
                    columns,
                    rows,
                });
            }
            Event::Finished { outcome, published } => (self.outcome, self.published) = (Some(outcome), published),
        }
    }

    fn change(&mut self, step: usize, change: impl FnOnce(&mut Step)) {
        self.steps.get_mut(step).map(change);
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
            (StepState::Running, _) | (StepState::Succeeded, Role::Publish) => step.node.clone().zip(step.state),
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

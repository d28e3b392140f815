//! Shows a job's events: rows on standard output, all else on standard error.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use drover_protocol::{Event, Failure, Job, Outcome, Role, StepState};
use indicatif::{ProgressBar, ProgressFinish};

use super::table::table;
use crate::output::harmless;

pub struct Report<'a> {
    job: &'a Job,
    json: bool,
    shows_log: bool,
    /// Drawn only on a terminal.
    spinner: ProgressBar,
    job_start: Instant,
    step_start: Instant,
    written: Option<u64>,
}

impl<'a> Report<'a> {
    pub fn new(job: &'a Job, json: bool, shows_log: bool) -> Self {
        let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(120));
        let now = Instant::now();
        Self { job, json, shows_log, spinner, job_start: now, step_start: now, written: None }
    }

    pub fn show(&mut self, event: &Event) {
        if self.json {
            self.print(&serde_json::to_string(event).expect("an event is plain data"));
        }
        match event {
            Event::Source { .. } | Event::MainClasses { .. } | Event::Counters { .. } | Event::Application { .. } | Event::TaskLog { .. } => todo!(),
            Event::Waiting { reason } => self.say(reason),
            Event::Step { step, state } => self.show_state(*step, *state),
            Event::Progress { step, fraction } => {
                self.spinner.set_message(format!("{} {:.0}%", self.title(*step), fraction * 100.0));
            }
            Event::Log { line, .. } if self.shows_log => self.say(&format!("    {line}")),
            Event::Warning { node, message, .. } => self.say(&format!("warning: {}", about(node.as_deref(), message))),
            Event::Written { rows, .. } => self.written = Some(self.written.unwrap_or(0).saturating_add(*rows)),
            Event::Rows { step, columns, rows } if !self.json => {
                self.print(&format!("{}\n{}", self.title(*step), table(columns, rows)));
            }
            Event::Finished { outcome, published } => self.show_outcome(outcome, published),
            Event::Log { .. } | Event::Rows { .. } => (),
        }
    }

    /// A closed pipe must not end the run.
    pub fn say(&self, line: &str) {
        let _ = self.spinner.suspend(|| writeln!(io::stderr(), "{}", harmless(line)));
    }

    fn print(&self, text: &str) {
        let _ = self.spinner.suspend(|| writeln!(io::stdout(), "{text}"));
    }

    fn title(&self, step: usize) -> String {
        harmless(self.job.steps.get(step).map_or("", |step| &step.title))
    }

    fn show_state(&mut self, step: usize, state: StepState) {
        let word = match state {
            StepState::Running => {
                (self.step_start, self.written) = (Instant::now(), None);
                return self.spinner.set_message(self.title(step));
            }
            StepState::Skipped => return,
            StepState::Succeeded => "done",
            StepState::Failed => "failed",
            StepState::Cancelled => "cancelled",
        };
        let rows = match self.written {
            Some(1) => "1 row, ".to_owned(),
            Some(rows) => format!("{rows} rows, "),
            None => String::new(),
        };
        self.say(&format!("{word:>9}  {} ({rows}{:.1} s)", self.title(step), self.step_start.elapsed().as_secs_f64()));
    }

    fn show_outcome(&self, outcome: &Outcome, published: &[String]) {
        self.spinner.finish_and_clear();
        match outcome {
            Outcome::Succeeded => self.say(&format!("Finished in {:.1} s", self.job_start.elapsed().as_secs_f64())),
            Outcome::Cancelled => self.say("The run was cancelled"),
            Outcome::Failed(Failure { node, message, detail, .. }) => {
                if self.shows_log {
                    detail.iter().flat_map(|detail| detail.lines()).for_each(|line| self.say(line));
                }
                self.say(&format!("error: {}", about(node.as_deref(), message)));
            }
        }
        if !published.is_empty() {
            self.say(&format!("Published: {}", published.join(", ")));
        } else if self.job.steps.iter().any(|step| step.role == Role::Publish) {
            self.say("No store was published");
        }
    }
}

fn about(node: Option<&str>, message: &str) -> String {
    node.map_or_else(|| message.to_owned(), |node| format!("[{node}] {message}"))
}

//! Shows a job's events: rows on standard output, all else on standard error.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use drover_protocol::{
    Action, Application, ApplicationState, Code, Event, Failure, Job, JobReport, Outcome, Role, RunSummary,
    SourceProblem, StepState,
};
use indicatif::{HumanCount, MultiProgress, ProgressBar, ProgressFinish};
use serde_json::json;

use super::RunOptions;
use super::table::table;
use crate::diagnostics;
use crate::output::harmless;

/// Whoever asks for more means to download them.
const PRINTED_ROWS: u32 = 1000;

pub struct Report<'a> {
    job: &'a Job,
    options: &'a RunOptions,
    json: bool,
    /// Drawn only on a terminal.
    spinners: MultiProgress,
    /// It turns until the first step runs.
    idle: ProgressBar,
    start: Instant,
    /// Events tell no time, so steps have one only for whoever has followed the run from its start.
    pub sees_start: bool,
    /// By the gateway's clock, since the run may have begun long before this program.
    took: Option<Duration>,
    is_in_doubt: bool,
    running: BTreeMap<usize, Running>,
    applications: BTreeMap<String, ApplicationState>,
}

struct Running {
    spinner: ProgressBar,
    written: Option<u64>,
}

impl<'a> Report<'a> {
    pub fn new(job: &'a Job, options: &'a RunOptions, json: bool) -> Self {
        let spinners = MultiProgress::new();
        let (idle, start) = (spinner(&spinners), Instant::now());
        Self {
            job,
            options,
            json,
            spinners,
            idle,
            start,
            sees_start: false,
            took: None,
            is_in_doubt: false,
            running: BTreeMap::new(),
            applications: BTreeMap::new(),
        }
    }

    pub fn show(&mut self, event: &Event) {
        if self.json {
            self.print(&self.json_line(event));
        }
        match event {
            Event::Waiting { reason } => self.say(reason),
            Event::Step { step, state } => self.show_state(*step, *state),
            Event::Progress { step, fraction } => self.show_progress(*step, "", *fraction),
            Event::Log { line, .. } if self.options.log => self.detail(line),
            Event::Warning { node, message, .. } => self.say(&format!("warning: {}", about(node.as_deref(), message))),
            Event::Written { step, rows } => {
                if let Some(Running { written, .. }) = self.running.get_mut(step) {
                    *written = Some(written.unwrap_or(0).saturating_add(*rows));
                }
            }
            Event::Rows { step, columns, rows }
                if !self.json && self.job.rows.is_none_or(|kept| kept <= PRINTED_ROWS) =>
            {
                self.print(&format!("{}\n{}", self.title(*step), table(columns, rows)));
            }
            Event::Source { step, problem } => {
                let text = diagnostics::render_java(self.node(*step), problem, self.source_line(*step, problem));
                let _ = self.spinners.suspend(|| writeln!(anstream::stderr(), "{text}\n"));
            }
            Event::MainClasses { step, classes } if self.only_builds() && !classes.is_empty() => {
                self.say(&about(self.node(*step), &format!("Main classes: {}", classes.join(", "))));
            }
            Event::Counters { step, job } => self.show_counters(*step, job),
            Event::Application { step, application } => self.show_application(*step, application),
            Event::TaskLog { step, task, text, .. } => {
                self.say(&about(self.node(*step), &format!("The log of the failed task {task} ends:")));
                text.lines().for_each(|line| self.detail(line));
            }
            Event::Finished { outcome, published } => self.show_outcome(outcome, published),
            Event::Log { .. } | Event::Rows { .. } | Event::MainClasses { .. } => (),
        }
    }

    /// A closed pipe must not end the run.
    pub fn say(&self, line: &str) {
        self.voice()(line);
    }

    /// [`Self::say`], for while the report is busy with events.
    pub fn voice(&self) -> impl Fn(&str) + use<> {
        let spinners = self.spinners.clone();
        move |line| drop(spinners.suspend(|| writeln!(io::stderr(), "{}", harmless(line))))
    }

    pub fn learn(&mut self, run: &RunSummary) {
        self.took = run.ended.map(|end| Duration::from_millis(end.saturating_sub(run.submitted)));
        self.is_in_doubt = !run.in_doubt.is_empty();
    }

    pub fn advise(&self, run: &RunSummary) {
        let id = &run.id;
        if let Some(later) = &run.resumed_by {
            self.say(&format!("It was resumed as run {later}"));
        } else if !run.in_doubt.is_empty() {
            self.say(&format!("In doubt: {}. Look at the target for its rows, and then:", run.in_doubt.join(", ")));
            self.say(&format!("  drover runs resume {id} --skip      if they are there"));
            self.say(&format!("  drover runs resume {id} --repeat    if they are not"));
        } else if run.can_resume() && !run.published.is_empty() {
            self.say(&format!("To do only the rest: drover runs resume {id}"));
        }
        for (place, result) in run.results.iter().enumerate().filter(|_| self.job.rows.is_some()) {
            let line = format!("Kept {} rows: drover runs download {id} {place}", HumanCount(result.rows));
            self.say(&about(result.node.as_deref(), &line));
        }
    }

    /// Java indents its stack traces with tabs.
    fn detail(&self, line: &str) {
        self.say(&format!("    {}", line.replace('\t', "    ")));
    }

    fn print(&self, text: &str) {
        let _ = self.spinners.suspend(|| writeln!(io::stdout(), "{text}"));
    }

    /// A reader has neither the job nor the sources, so a problem gets its node and its line's text.
    fn json_line(&self, event: &Event) -> String {
        let Event::Source { step, problem } = event else {
            return serde_json::to_string(event).expect("an event is plain data");
        };
        let mut line = json!(event);
        line["node"] = json!(self.node(*step));
        line["text"] = json!(self.source_line(*step, problem));
        line.to_string()
    }

    fn title(&self, step: usize) -> String {
        harmless(self.job.steps.get(step).map_or("", |step| &step.title))
    }

    fn node(&self, step: usize) -> Option<&str> {
        self.job.steps.get(step)?.node.as_deref()
    }

    fn only_builds(&self) -> bool {
        self.job.steps.iter().all(|step| step.action.program().is_some())
    }

    fn source_line(&self, step: usize, problem: &SourceProblem) -> Option<&str> {
        let Code::Java { sources, .. } = &self.job.steps.get(step)?.action.program()?.code else { return None };
        sources.get(&problem.file)?.lines().nth(problem.line.checked_sub(1)? as usize)
    }

    fn show_state(&mut self, step: usize, state: StepState) {
        let word = match state {
            StepState::Running => {
                self.idle.finish_and_clear();
                let spinner = spinner(&self.spinners).with_message(self.title(step));
                return drop(self.running.insert(step, Running { spinner, written: None }));
            }
            StepState::Skipped => return,
            StepState::Kept => return self.say(&format!("{:>9}  {}", "kept", self.title(step))),
            StepState::Succeeded => "done",
            StepState::Failed => "failed",
            StepState::Cancelled => "cancelled",
        };
        let ended = self.running.remove(&step).map(|it| (it.written, it.spinner.elapsed()));
        let (written, time) = ended.unwrap_or_default();
        let rows = written.map(|rows| format!("{rows} row{}", if rows == 1 { "" } else { "s" }));
        let time = self.sees_start.then(|| format!("{:.1} s", time.as_secs_f64()));
        let facts = Vec::from_iter(rows.into_iter().chain(time)).join(", ");
        let facts = if facts.is_empty() { facts } else { format!(" ({facts})") };
        self.say(&format!("{word:>9}  {}{facts}", self.title(step)));
    }

    fn show_progress(&self, step: usize, part: &str, fraction: f64) {
        if let Some(Running { spinner, .. }) = self.running.get(&step) {
            spinner.set_message(format!("{}{} {:.0}%", self.title(step), harmless(part), fraction * 100.0));
        }
    }

    fn show_application(&mut self, step: usize, Application { id, state, fraction, url, .. }: &Application) {
        self.show_progress(step, &format!(", {id}"), *fraction);
        if self.applications.insert(id.clone(), *state) != Some(*state) {
            let line = format!("{id} {} {}", state.word(), url.as_deref().unwrap_or_default());
            self.say(&about(self.node(step), line.trim_end()));
        }
    }

    fn show_counters(&self, step: usize, job: &JobReport) {
        let tasks = match self.job.steps.get(step).map(|step| &step.action) {
            Some(Action::MapReduce(invocation)) => job.tasks(invocation.maps, invocation.reduces),
            _ => job.tasks(None, None),
        };
        self.say(&about(self.node(step), &format!("{}: {tasks}", job.id)));
        for counter in job.counters.iter().filter(|counter| self.options.counters || counter.is_notable()) {
            let value = u64::try_from(counter.value).map_or(counter.value.to_string(), |it| HumanCount(it).to_string());
            self.say(&format!("{value:>15}  {}: {}", counter.group.trim(), counter.name));
        }
    }

    fn show_outcome(&mut self, outcome: &Outcome, published: &[String]) {
        self.idle.finish_and_clear();
        self.running.clear();
        match outcome {
            Outcome::Succeeded => {
                self.say(&format!("Finished in {:.1} s", self.took.unwrap_or(self.start.elapsed()).as_secs_f64()))
            }
            Outcome::Cancelled => self.say("The run was cancelled"),
            Outcome::Failed(Failure { node, message, detail, .. }) => {
                if self.options.log {
                    detail.iter().flat_map(|detail| detail.lines()).for_each(|line| self.say(line));
                }
                self.say(&format!("error: {}", about(node.as_deref(), message)));
            }
        }
        if !published.is_empty() {
            self.say(&format!("Published: {}", published.join(", ")));
        } else if !self.is_in_doubt && self.job.steps.iter().any(|step| step.role == Role::Publish) {
            self.say("No store was published");
        }
    }
}

/// It goes when it is dropped.
fn spinner(spinners: &MultiProgress) -> ProgressBar {
    let spinner = spinners.add(ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear));
    spinner.enable_steady_tick(Duration::from_millis(120));
    spinner
}

fn about(node: Option<&str>, message: &str) -> String {
    node.map_or_else(|| message.to_owned(), |node| format!("[{node}] {message}"))
}

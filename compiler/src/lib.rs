//! Drover's compiler: checks a workflow and turns it into HiveQL or Pig Latin. It does no I/O, and reads no clock.
//!
//! ```
//! use drover_compiler::{Document, Options, check};
//!
//! let document = Document::parse(r#"{"drover": 1, "nodes": {
//!     "sales": {"kind": "read", "table": "sales", "columns": [{"name": "amount", "type": "int"}]},
//!     "large": {"kind": "where", "inputs": ["sales"], "condition": "amount > 100"},
//!     "save": {"kind": "store", "inputs": ["large"], "table": "large_sales"}
//! }}"#)?;
//! let checked = check(&document, &Options::default());
//! assert!(checked.diagnostics.is_empty());
//! assert!(checked.script().unwrap().text.contains("WHERE amount > 100"));
//! # Ok::<(), drover_compiler::LoadError>(())
//! ```

pub mod assist;
mod backend;
pub mod catalog;
mod check;
pub mod components;
pub mod diagnostic;
pub mod document;
pub mod functions;
mod hive;
pub mod limits;
mod mixed;
mod pig;
pub mod plan;
mod publishing;
pub mod sorting;
pub mod spec;
pub mod syntax;
mod text;
pub mod types;

use drover_protocol::{JOB_VERSION, Job, Step};
use ecow::EcoString;
use serde::Serialize;

pub use diagnostic::{Diagnostic, Edit, Severity, Span};
pub use document::{Document, Key, LoadError, Path, Value};
pub use hive::is_safe_name;
pub use hive::older::forms::support as hive_support;
pub use pig::support as pig_support;
pub use syntax::{quote_name, rename_qualifier};
pub use text::MONTHS;
pub use types::Type;

use backend::Backend;
use hive::Hive;
use mixed::Mixed;
use plan::{Engine, Plan};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// Names and values, as on the command line. They win over the defaults.
    pub parameters: Vec<(String, String)>,
    /// Wins over the workflow's `engine`.
    pub engine: Option<String>,
    /// The parameters that stay in the script as `${name}`, for a scheduler to fill in. Their defaults do not count.
    pub kept: Vec<String>,
}

/// A workflow after [`check`].
pub struct Checked {
    /// Errors and warnings, upstream ones first.
    pub diagnostics: Vec<Diagnostic>,
    /// The parameters that are used and have no value. A job needs them all.
    pub unbound: Vec<EcoString>,
    backend: Box<dyn Backend>,
    /// Whether the back end is the one that the workflow is for.
    is_complete: bool,
}

/// What a back end is asked for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Goal {
    Script,
    /// With a query for each loose end.
    Draft,
    /// With so many rows of each store.
    Show(u32),
    /// Only the checks of sources and targets, for a part of a job that would otherwise fail late.
    Preflight,
}

impl Goal {
    fn rows(self) -> Option<u32> {
        if let Self::Show(rows) = self { Some(rows) } else { None }
    }
}

pub fn check(document: &Document, options: &Options) -> Checked {
    let (plan, mut diagnostics) = check::check(document, options);
    let unbound = plan.unbound.clone();
    let backend = match plan.is_mixed {
        true => Box::new(Mixed::new(plan, &mut diagnostics)),
        false => backend::of_engine(plan, &mut diagnostics),
    };
    Checked { diagnostics, unbound, backend, is_complete: true }
}

/// As [`check`] for a plain Hive workflow, with far less code, so that a page can start with it. Any other workflow lacks
/// its engine's refusals, and has no script or job.
pub fn check_lightly(document: &Document, options: &Options) -> Checked {
    let (plan, diagnostics) = check::check(document, options);
    let unbound = plan.unbound.clone();
    let (backend, is_complete) = Hive::of_plain(plan);
    Checked { diagnostics, unbound, backend: Box::new(backend), is_complete }
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Column {
    pub name: EcoString,
    #[serde(rename = "type")]
    pub data_type: Type,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Script {
    pub text: String,
    /// In order of line. Lines that belong to no node are not listed.
    pub origins: Vec<Lines>,
    /// One, unless the workflow is mixed.
    pub parts: Vec<Part>,
}

/// From `first_line`, counted from 1, a script is for this engine: `hive`, `pig` or `mapreduce`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Part {
    pub first_line: u32,
    pub engine: &'static str,
}

/// The lines `first..=last` of a script, counted from 1, came from `node`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Lines {
    pub first: u32,
    pub last: u32,
    pub node: EcoString,
}

impl Checked {
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity() == Severity::Error)
    }

    /// The columns that `node` gives, as far as they are known.
    pub fn columns(&self, node: &str) -> Vec<Column> {
        self.whole().columns_of(node)
    }

    /// The plan as the components lowered it, before any engine's rewrites. Getting it takes another check.
    pub fn plan(&self) -> Plan {
        let origin = &self.whole().origin;
        check::check(&origin.document, &origin.options).0
    }

    /// Whether it takes two engines, or has MapReduce programs. Only a gateway can run such a workflow, and its script
    /// is its steps one after another, for reading.
    pub fn is_mixed(&self) -> bool {
        self.whole().is_mixed
    }

    /// Where a node runs: `hive`, `pig` or `mapreduce`. A Set has none unless it names one.
    pub fn engine_of(&self, node: &str) -> Option<&'static str> {
        let plan = self.whole();
        let is_program = || {
            spec::component_of(plan.origin.document.root().get("nodes").get(node))?
                .is_map_reduce()
                .then_some(mixed::MAP_REDUCE)
        };
        plan.nodes[plan.find(node)?].engine.map(Engine::word).or_else(is_program)
    }

    /// The script, unless there are errors. An unbound parameter stays in it as `${name}`.
    pub fn script(&self) -> Option<Script> {
        (self.is_complete && !self.has_errors()).then(|| self.backend.script(Goal::Script))
    }

    /// The script of a workflow that is being drawn: it leaves out what is broken, and has a query for each loose end.
    pub fn draft(&self) -> Script {
        if self.is_complete { self.backend.script(Goal::Draft) } else { Script::default() }
    }

    /// The script's steps for a gateway, unless there are errors or unbound parameters.
    /// With `show_rows`, the job also fetches the first rows of each store.
    pub fn job(&self, show_rows: bool) -> Option<Job> {
        self.job_for(if show_rows { Goal::Show(100) } else { Goal::Script })
    }

    /// A job that fetches up to so many rows of each store, for the gateway to keep. Hive's `LIMIT` takes an `int`.
    pub fn job_with_rows(&self, rows: u32) -> Option<Job> {
        let rows = rows.min(i32::MAX as u32);
        Some(Job { rows: Some(rows), ..self.job_for(Goal::Show(rows))? })
    }

    fn job_for(&self, goal: Goal) -> Option<Job> {
        (self.is_complete && !self.has_errors() && self.unbound.is_empty()).then(|| {
            let lane = self.backend.lane(goal);
            let steps = lane.steps.into_iter().chain(lane.drops.into_iter().map(|(step, _)| step));
            let staging = self.is_mixed().then(|| self.whole().origin.staging().to_string());
            let mut rewrites =
                Vec::from_iter(self.whole().rewriters.iter().map(|&it| self.whole().nodes[it].name.to_string()));
            rewrites.dedup();
            Job { staging, rewrites, ..self.job_of(steps.collect()) }
        })
    }

    /// A job that only builds the program of `node`, or else every program, whatever is wrong elsewhere.
    /// `None` if there is no program whose jars are known.
    pub fn build_job(&self, node: Option<&str>) -> Option<Job> {
        let mut steps = mixed::builds(self.whole());
        steps.retain(|step| node.is_none() || step.node.as_deref() == node);
        (!steps.is_empty()).then(|| self.job_of(steps))
    }

    fn job_of(&self, steps: Vec<Step>) -> Job {
        Job { version: JOB_VERSION, name: self.whole().name.to_string(), steps, ..Job::default() }
    }

    fn whole(&self) -> &Plan {
        self.backend.plan()
    }
}

//! A compiled job: all that the gateway is told about a workflow.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{Invocation, Program, is_upload};

/// The version of [`Job`] that this release writes and runs.
pub const JOB_VERSION: u32 = 1;

/// A guard stops a statement by handing Java a regular expression that cannot compile: `* [NODE] MESSAGE`.
/// HiveQL has no other way to fail with words, and Java quotes the whole pattern in its error.
/// Pig Latin has none for words that depend on the row, so there the pattern goes to `REGEX_EXTRACT`.
pub const GUARD_PREFIX: &str = "* [";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Job {
    pub version: u32,
    pub name: String,
    /// Each step comes after the steps that it needs.
    pub steps: Vec<Step>,
    /// The path that steps spell for the folder in which they hand rows on. The gateway makes a folder for this run
    /// alone, puts its path wherever this one stands, and removes it at the end.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub staging: Option<String>,
    /// The id of each of [`Self::uploads`]. Whoever submits the job fills this in.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, String>,
    /// How many rows of each result the gateway keeps, if not just those that it shows.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rows: Option<u32>,
    /// The Stores that change what the job reads. Once one is published, the job's rows cannot be computed again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rewrites: Vec<String>,
}

impl Job {
    /// The user's files that the job needs, by the paths that the workflow gives.
    pub fn uploads(&self) -> BTreeSet<&str> {
        let actions = || self.steps.iter().map(|step| &step.action);
        let resources = actions().flat_map(Action::statements).filter_map(|it| it.upload.as_deref());
        let jars = actions().filter_map(Action::program).flat_map(Program::paths).filter(|path| is_upload(path));
        resources.chain(jars).collect()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub title: String,
    /// The node that an error belongs to, unless the error itself points at another.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    pub role: Role,
    /// The steps of a lane run in order, in sessions of their own, and lanes run side by side. A lane that begins with
    /// a clean-up waits for all earlier lanes to end.
    #[serde(default, skip_serializing_if = "is_first")]
    pub lane: u32,
    /// Indexes of the steps that must have succeeded first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub needs: Vec<usize>,
    pub action: Action,
}

fn is_first(lane: &u32) -> bool {
    *lane == 0
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    /// Settings and table definitions. May be repeated.
    Prepare,
    /// Reads only, and fails where the data is not as declared. May be repeated.
    Check,
    /// Writes what only this job reads. May be repeated.
    Stage,
    /// Changes what others see. Never repeated blindly.
    Publish,
    /// Fetches the first rows of a store. Its failure is only a warning.
    Show,
    /// Runs even after a failure or a cancel, once the steps that it needs have succeeded.
    CleanUp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", deny_unknown_fields)]
pub enum Action {
    /// A lane's steps with the same `connection` share one Hive session, and so its settings and temporary tables.
    Hive {
        connection: u32,
        statements: Vec<Statement>,
    },
    /// One Pig Latin script, run in a session of its own, which stops at its first failure.
    Pig {
        statements: Vec<Statement>,
        /// The names of the cells that its `DUMP` prints.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        columns: Vec<String>,
        /// What a publishing step puts in place: the path of a `STORE` in an earlier step, whose count it reports.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        staged: Option<String>,
    },
    /// Compiles a program's sources, or finds its jar and main class. It runs none of the user's code.
    Build(Program),
    MapReduce(Invocation),
}

impl Action {
    pub fn statements(&self) -> &[Statement] {
        match self {
            Self::Hive { statements, .. } | Self::Pig { statements, .. } => statements,
            Self::Build(_) | Self::MapReduce(_) => &[],
        }
    }

    pub fn statements_mut(&mut self) -> &mut [Statement] {
        match self {
            Self::Hive { statements, .. } | Self::Pig { statements, .. } => statements,
            Self::Build(_) | Self::MapReduce(_) => &mut [],
        }
    }

    pub fn program(&self) -> Option<&Program> {
        if let Self::Build(program) = self { Some(program) } else { None }
    }
}

/// One statement of HiveQL or Pig Latin, with its parameters bound and no final semicolon. It may span lines.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Statement {
    pub text: String,
    #[serde(default, skip_serializing_if = "Purpose::is_work")]
    pub purpose: Purpose,
    /// What a failure of this statement means, for where the engine's own words do not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_failure: Option<String>,
    /// What the statement's rows must say, for a `DESCRIBE FORMATTED`. HiveQL itself cannot test that.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub expects: Vec<Expectation>,
    /// A file of the user's, by the path that the workflow gives. `text` ends with it, as its last word.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upload: Option<String>,
    /// The nodes that the lines of `text` came from, in order of line.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub origins: Vec<Origin>,
    /// The Store that alone needs it. A resumed run leaves it out once that is published.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub only_for: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    /// Must succeed. Any rows are ignored.
    #[default]
    Work,
    /// A `SET key=value` that right rows depend on: the run stops unless the server takes it.
    NeededSetting,
    /// A setting that only helps: a refusal is a warning.
    Hint,
    /// Each row that it returns is the text of a warning.
    Warnings,
    /// Its rows are shown to the user.
    Rows,
    /// Its rows are for a program, such as a sample or a plan: they come in one event, and no value is cut. On Pig they
    /// are the lines that the script prints.
    Whole,
}

impl Purpose {
    fn is_work(&self) -> bool {
        *self == Self::Work
    }
}

/// The statement fails unless the value after the cell `key` is one of `values`, where `None` stands for no such cell.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Expectation {
    pub key: String,
    pub values: Vec<Option<String>>,
}

/// From `line` (counted from 1) up to the next origin, a statement's text came from `node`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub line: u32,
    pub node: String,
}

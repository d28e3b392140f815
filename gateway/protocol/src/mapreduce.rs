//! The user's own MapReduce programs: how a job describes them, and what the gateway tells of them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Whether a path names a file of the user's, which goes along with the job. Any other is a Hadoop URI.
pub fn is_upload(path: &str) -> bool {
    !path.contains(":/")
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Program {
    pub code: Code,
    /// Further jars, for the compiler, the driver and the tasks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub jars: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase", rename_all_fields = "camelCase", deny_unknown_fields)]
pub enum Code {
    /// Sources by file name, and the names of their classes. The gateway adds the driver.
    Java { sources: BTreeMap<String, String>, mapper: String, combiner: Option<String>, reducer: Option<String> },
    /// Without `main_class`, it is the manifest's, or else the only one that the jar has.
    Jar { jar: String, main_class: Option<String> },
}

impl Program {
    /// The paths of all its jars.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let own = if let Code::Jar { jar, .. } = &self.code { Some(jar) } else { None };
        own.into_iter().chain(&self.jars).map(String::as_str)
    }
}

/// One run of a [`Program`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Invocation {
    /// The index of the step that builds the program.
    pub program: usize,
    /// What a jar's main class gets, exactly.
    pub arguments: Vec<String>,
    /// The folders that hold its rows, as lines.
    pub inputs: Vec<String>,
    /// The folder that it must write, which does not exist yet.
    pub output: Option<String>,
    pub maps: Option<u32>,
    pub reduces: Option<u32>,
    pub settings: BTreeMap<String, String>,
}

/// What the Java compiler says of a source.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SourceProblem {
    /// A key of the program's sources.
    pub file: String,
    /// Both count from 1. A column counts UTF-16 units, so a tab is one.
    pub line: u32,
    pub column: u32,
    pub is_error: bool,
    pub message: String,
}

/// A MapReduce job that has ended, whether it ran locally or on YARN.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JobReport {
    pub id: String,
    pub name: String,
    /// How many tasks it had.
    pub maps: u32,
    pub reduces: u32,
    pub counters: Vec<Counter>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Counter {
    pub group: String,
    pub name: String,
    pub value: i64,
}

/// A YARN application, as it stands.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Application {
    pub id: String,
    pub name: String,
    pub state: ApplicationState,
    pub fraction: f64,
    /// Its page on the cluster.
    pub url: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ApplicationState {
    Waiting,
    Running,
    Succeeded,
    Failed,
    Killed,
}

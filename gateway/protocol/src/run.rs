//! What a gateway's history says of a job. Times are milliseconds since 1970.

use serde::{Deserialize, Serialize};

/// The header that names a submission. The same name and job give the same run, for as long as that is kept.
pub const KEY_HEADER: &str = "idempotency-key";
/// A Pig step publishes for good when it moves its files to a folder of this name. A later job moves them on.
pub const READY_PREFIX: &str = "_ready_drover_";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Submitted {
    pub id: String,
    /// The gateway already had this run, and has started no other.
    #[serde(default)]
    pub is_known: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunSummary {
    pub id: String,
    pub name: String,
    pub cluster: String,
    pub state: RunState,
    pub submitted: u64,
    pub ended: Option<u64>,
    /// The cause of its failure.
    pub message: Option<String>,
    pub published: Vec<String>,
    /// The titles of the publishing steps that were broken off, and may have written some or all of their rows.
    pub in_doubt: Vec<String>,
    pub resumes: Option<String>,
    pub resumed_by: Option<String>,
    /// Calls name a result by its place in this list, from 0.
    pub results: Vec<ResultSummary>,
}

impl RunSummary {
    pub fn can_resume(&self) -> bool {
        matches!(self.state, RunState::Failed | RunState::Cancelled) && self.resumed_by.is_none()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum RunState {
    Waiting,
    Running,
    Succeeded,
    Failed,
    Cancelled,
}

impl RunState {
    pub fn word(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Running => "running",
            Self::Succeeded => "succeeded",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }
}

/// The rows that a step has shown, with their values uncut.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResultSummary {
    pub step: usize,
    pub node: Option<String>,
    pub columns: Vec<String>,
    pub rows: u64,
    /// Not while they arrive, nor if a fault or a limit of the gateway has ended them early.
    pub is_complete: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub rows: Vec<Vec<Option<String>>>,
}

/// What a resumed run does with the steps that are in doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// They wrote nothing, or may write it again.
    Repeat,
    /// They wrote everything.
    Skip,
}

impl Doubt {
    pub fn word(self) -> &'static str {
        match self {
            Self::Repeat => "repeat",
            Self::Skip => "skip",
        }
    }
}

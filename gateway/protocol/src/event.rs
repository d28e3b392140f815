//! What the gateway answers. Every call carries `Authorization: Bearer TOKEN`.
//!
//! | call | answer |
//! |---|---|
//! | `GET /api/status` | [`Status`] |
//! | `POST /api/files` with a file's bytes | [`Accepted`], whose id is their SHA-256 in hexadecimal |
//! | `GET /api/files/ID` | [`Presence`] |
//! | `POST /api/jobs` with a [`Job`](crate::Job) | [`Submitted`](crate::Submitted) |
//! | `GET /api/jobs`, `GET /api/jobs/ID` | a list of [`RunSummary`](crate::RunSummary), or one |
//! | `GET /api/jobs/ID/job` | the [`Job`](crate::Job) |
//! | `POST /api/jobs/ID/resume` | [`Submitted`](crate::Submitted) |
//! | `GET /api/jobs/ID/results/N`, and with `/csv` | a [`Page`](crate::Page), or all rows |
//! | `GET /api/jobs/ID/events?from=N` | one [`Event`] a line, from the Nth to `Finished`; an empty line is a heartbeat |
//! | `POST /api/jobs/ID/cancel` | nothing; the events tell the rest |
//! | `POST /api/stop` | nothing; a sandbox cancels its jobs and exits, or with `?idle` exits once it has none |
//!
//! Any other status than 2xx comes with a [`Refusal`].

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Application, JobReport, SourceProblem};

/// The longest that a stream of events stays silent.
pub const HEARTBEAT_SECONDS: u64 = 10;
/// The largest file that a gateway takes.
pub const FILE_BYTES: u64 = 512 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub version: String,
    pub sandbox: bool,
    /// Values for parameters that have none. A sandbox offers `examples`, its folder of example data.
    pub parameters: BTreeMap<String, String>,
    /// The names that a job can choose among. The first is the default.
    #[serde(default)]
    pub clusters: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Accepted {
    pub id: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Presence {
    pub present: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    pub error: String,
}

/// A `step` is an index into the job's steps.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "camelCase")]
pub enum Event {
    /// The job has not begun: others are ahead of it, or the engine is starting.
    Waiting {
        reason: String,
    },
    Step {
        step: usize,
        state: StepState,
    },
    Progress {
        step: usize,
        fraction: f64,
    },
    Log {
        step: usize,
        line: String,
    },
    Warning {
        step: usize,
        node: Option<String>,
        message: String,
    },
    Written {
        step: usize,
        rows: u64,
    },
    Rows {
        step: usize,
        columns: Vec<String>,
        rows: Vec<Vec<Option<String>>>,
    },
    Source {
        step: usize,
        problem: SourceProblem,
    },
    /// The classes of a jar that have a `main`, the manifest's first.
    MainClasses {
        step: usize,
        classes: Vec<String>,
    },
    Counters {
        step: usize,
        job: JobReport,
    },
    /// It replaces the step's earlier one with the same id. The steps of a lane on Hive may share one.
    Application {
        step: usize,
        application: Application,
    },
    /// The end of the log of a task that failed on the cluster.
    TaskLog {
        step: usize,
        application: String,
        task: String,
        text: String,
    },
    /// The last event. `published` names the nodes whose publishing steps succeeded.
    Finished {
        outcome: Outcome,
        published: Vec<String>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum StepState {
    Running,
    Succeeded,
    Failed,
    Cancelled,
    Skipped,
    /// The run that this one resumes has done it.
    Kept,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum Outcome {
    Succeeded,
    Failed(Failure),
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub step: Option<usize>,
    pub node: Option<String>,
    /// The cause, in a line or two.
    pub message: String,
    /// The engine's whole text, where it says more.
    pub detail: Option<String>,
}

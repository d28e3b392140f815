//! Runs a case on one engine.

use std::collections::BTreeMap;

use drover_compiler::{Diagnostic, Severity};
use drover_engine_tests::flow::Flow;
use drover_engine_tests::{Engine, sandbox};
use serde::{Deserialize, Serialize};

use crate::case::{Case, Node};
use crate::files::Format;
use crate::verdict::{Kind, Verdict};

/// Words of each guard that generated data can meet. Any other failure is the engine's.
const GUARDS: [&str; 7] = [
    "A line has",
    "which does not fit",
    "already data",
    "which cannot hold",
    "holds a separator",
    "would read back as null",
    "Rows that fail",
];

/// The fields of a line, and then the folders of its partition.
pub type Row = Vec<String>;

#[derive(Debug, Serialize, Deserialize)]
pub struct Outcome {
    /// The node and the message of the guard that stopped the run.
    pub guard: Option<(String, String)>,
    pub published: Vec<String>,
    /// What each Store's folder holds afterwards.
    pub rows: BTreeMap<String, Vec<Row>>,
}

/// A refusal or an engine's error leaves nothing to compare, and is the verdict.
pub fn run(case: &Case, engine: Engine) -> Result<Outcome, Verdict> {
    run_flow(case, &case.flow(engine))
}

/// The same for a workflow that means what the case does.
pub fn run_flow(case: &Case, flow: &Flow) -> Result<Outcome, Verdict> {
    let (engine, checked) = (flow.engine, flow.check());
    let errors = || checked.diagnostics.iter().filter(|it| it.severity() == Severity::Error);
    let job = checked.job(false).ok_or_else(|| Verdict {
        kind: if errors().all(|it| it.problem.code() == "pig-refuses") {
            Kind::RefusedForPig
        } else {
            Kind::Error(engine)
        },
        details: errors().map(Diagnostic::message).collect::<Vec<_>>().join("\n"),
    })?;
    let run = sandbox::run(&job);
    let is_guard = |message: &str| GUARDS.iter().any(|words| message.contains(words));
    if let Some((node, message)) = run.failure.as_ref().filter(|(_, message)| !is_guard(message)) {
        return Err(Verdict { kind: Kind::Error(engine), details: format!("{message} (at {node})") });
    }
    let rows = |store: &Node| {
        let format = Format::of(&store.fields);
        let lines = flow.lines(&store.name).into_iter();
        (store.name.clone(), lines.map(|line| [format.split(&line.text), line.folders].concat()).collect())
    };
    Ok(Outcome { guard: run.failure, published: run.published, rows: case.of_kind("store").map(rows).collect() })
}

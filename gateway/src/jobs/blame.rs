//! What Hive and Pig have in common when a failure is traced to a node and put into words.

use drover_protocol::{Failure, Statement, Step};

use crate::limits::{DETAIL_BYTES, TEXT_BYTES, shorten};

/// Exceptions whose name adds nothing to their message.
const PLAIN_EXCEPTIONS: [&str; 8] = [
    "AlreadyExistsException",
    "ExecException",
    "HiveException",
    "HiveSQLException",
    "IOException",
    "MetaException",
    "RuntimeException",
    "SemanticException",
];
/// Words for a refusal that says nothing about the data, whatever the statement was to find out.
const DENIALS: [&str; 5] =
    ["ParseException", "AccessControlException", "Permission denied", "Insufficient privileges", "Cannot modify"];

/// With no better `node`, it is the step's. `said` is the engine's whole text.
pub fn failure(index: usize, step: &Step, node: Option<&str>, message: &str, said: Option<&str>) -> Failure {
    Failure {
        step: Some(index),
        node: node.map(str::to_owned).or_else(|| step.node.clone()),
        message: shorten(message, TEXT_BYTES),
        detail: said.map(|said| shorten(said, DETAIL_BYTES)),
    }
}

/// A failure that is no step's.
pub fn of_job(message: String) -> Failure {
    Failure { step: None, node: None, message, detail: None }
}

/// The node that a line of the statement came from.
pub fn origin(statement: &Statement, line: u32) -> Option<&str> {
    statement.origins.iter().rfind(|origin| origin.line <= line).map(|origin| origin.node.as_str())
}

/// What the job says that a failure of this statement means.
pub fn meaning(statement: &Statement, said: &str) -> Option<String> {
    statement.on_failure.clone().filter(|_| !DENIALS.iter().any(|denial| said.contains(denial)))
}

/// Reads the `NODE] MESSAGE` after a guard's prefix, up to the end of the line.
pub fn node_and_message<'a>(text: &'a str, nodes: impl Iterator<Item = &'a str>) -> Option<(&'a str, &'a str)> {
    let line = text.split('\n').next()?;
    // A name may hold `] ` itself.
    let known = nodes.filter_map(|node| Some((node, line.strip_prefix(node)?.strip_prefix("] ")?)));
    known.max_by_key(|(node, _)| node.len()).or_else(|| line.split_once("] "))
}

/// From the last `some.package.NameException: ` in the line, less the package, or less all of a plain name.
pub fn innermost_exception(line: &str) -> Option<&str> {
    line.rmatch_indices(':').find_map(|(colon, _)| {
        let class = line[..colon].rsplit(|c: char| !c.is_alphanumeric() && !".$".contains(c)).next()?;
        let (_, name) = class.rsplit_once('.').filter(|_| class.ends_with("Exception") || class.ends_with("Error"))?;
        Some(&line[if PLAIN_EXCEPTIONS.contains(&name) { colon + 1 } else { colon - name.len() }..])
    })
}

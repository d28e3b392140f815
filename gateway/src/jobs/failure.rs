//! Finds the cause and the node in what Hive says about a failed statement.

use drover_protocol::{Failure, GUARD_PREFIX, Purpose, Role, Statement, Step};

use crate::hive;
use crate::limits::{DETAIL_BYTES, TEXT_BYTES, shorten};

/// Hive's words for a refusal that says nothing about the data, whatever the statement was to find out.
const DENIALS: [&str; 5] =
    ["AccessControlException", "Permission denied", "Insufficient privileges", "Cannot modify", "this job needs "];

pub fn explain(error: &hive::Error, index: usize, step: &Step, statement: Option<&Statement>) -> Failure {
    let (node, message) = match (error, statement) {
        (hive::Error::Refused(said), Some(statement)) => explain_refusal(said, step, statement),
        (hive::Error::Refused(said), None) => (None, cause(said)),
        (hive::Error::Lost(reason), Some(statement))
            if step.role == Role::Publish && statement.purpose == Purpose::Work =>
        {
            (None, format!("{reason}; the write that was under way may or may not have been completed"))
        }
        (hive::Error::Lost(reason), _) => (None, reason.clone()),
    };
    let said = error.to_string();
    Failure {
        step: Some(index),
        node: node.map(str::to_owned).or_else(|| step.node.clone()),
        detail: (!message.contains(&said)).then(|| shorten(&said, DETAIL_BYTES)),
        message: shorten(&message, TEXT_BYTES),
    }
}

fn explain_refusal<'a>(said: &'a str, step: &'a Step, statement: &'a Statement) -> (Option<&'a str>, String) {
    let nodes = statement.origins.iter().map(|origin| &origin.node).chain(&step.node);
    if let Some((node, message)) = guard(said, nodes.map(String::as_str)) {
        return (Some(node), message.to_owned());
    }
    let origin = line(said).and_then(|line| statement.origins.iter().rfind(|origin| origin.line <= line));
    let meaning = statement.on_failure.clone().filter(|_| !DENIALS.iter().any(|denial| said.contains(denial)));
    (origin.map(|origin| origin.node.as_str()), meaning.unwrap_or_else(|| cause(said)))
}

/// The node and message of a guard that fired. Errors also quote guards that did not, as part of an expression,
/// but only Java's own report has the pattern on a line of its own.
fn guard<'a>(said: &'a str, nodes: impl Iterator<Item = &'a str>) -> Option<(&'a str, &'a str)> {
    let pattern = said.split("near index 0\n").skip(1).find_map(|rest| rest.strip_prefix(GUARD_PREFIX))?;
    let pattern = pattern.split('\n').next()?;
    // A name may hold `] ` itself.
    let known = nodes.filter_map(|node| Some((node, pattern.strip_prefix(node)?.strip_prefix("] ")?)));
    known.max_by_key(|(node, _)| node.len()).or_else(|| pattern.split_once("] "))
}

/// The line that a compile error points at. Other errors may quote data that looks like a position.
fn line(said: &str) -> Option<u32> {
    let (_, error) = said.lines().next()?.split_once("FAILED: ")?;
    let error = error.strip_prefix("ParseException").or_else(|| error.strip_prefix("SemanticException"))?;
    error.split("ine ").skip(1).find_map(|rest| {
        let (line, column) = rest.split_once(':')?;
        line.parse().ok().filter(|_| column.starts_with(|c: char| c.is_ascii_digit()))
    })
}

/// The innermost reason, without the wrappers that each layer of Hive and Tez adds.
pub fn cause(said: &str) -> String {
    let first = said.lines().next().unwrap_or_default();
    let text = said.lines().rev().find_map(|line| line.strip_prefix("Caused by: ")).unwrap_or(first);
    text.to_owned()
}

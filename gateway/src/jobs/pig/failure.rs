//! Finds the node and the words for a script that failed.

use super::cause::{self, FailedJob};
use super::script::{Line, Script};
use crate::jobs::blame::{meaning, node_and_message};

/// `task` is the trace of the task that failed on YARN.
pub fn explain<'a>(said: &'a str, task: Option<&'a str>, script: &Script<'a>) -> (Option<&'a str>, String) {
    let guard = task.and_then(cause::guard).or_else(|| cause::guard(said));
    if let Some((node, message)) = guard.and_then(|guard| node_and_message(guard, script.nodes())) {
        return (Some(node), message.to_owned());
    }
    let (line, message) = if let Some((arguments, words)) = cause::failed_fs_command(said) {
        let line = script.fs_command(arguments);
        let meaning = line.and_then(|line| meaning(line.statement, words.unwrap_or_default()));
        (line, meaning.or(words.map(str::to_owned)).unwrap_or_else(|| format!("`fs {arguments}` failed")))
    } else if let Some(job) = cause::failed_job(said, task) {
        (culprit(&job, script), cause::innermost(job.trace).to_owned())
    } else {
        (cause::line(said).and_then(|number| script.line(number)), cause::reported(said).to_owned())
    };
    (line.and_then(Line::node), message)
}

/// Why a script of only `fs` commands failed.
pub fn fs_failure(said: &str) -> String {
    match cause::failed_fs_command(said) {
        Some((arguments, words)) => format!("`fs {arguments}` failed: {}", words.unwrap_or("Hadoop gave no reason")),
        None => cause::reported(said).to_owned(),
    }
}

/// Pig seldom says which operator threw, so this ends in a guess among those of the phase that failed.
fn culprit<'a>(job: &FailedJob, script: &Script<'a>) -> Option<Line<'a>> {
    let FailedJob { trace, phase } = job;
    let suspects = || lines(phase, script);
    if let Some(path) = cause::missing_input(trace) {
        return script.load(path).or_else(|| suspects().next());
    }
    if trace.contains("PigRecordReader.") || trace.contains("PigInputFormat.") {
        return suspects().next();
    }
    let named = cause::operator_locations(trace).find_map(|locations| lines(locations, script).next());
    let caller = || cause::failed_function(trace).and_then(|class| suspects().find(|line| line.calls(class)));
    named.or_else(caller).or_else(|| suspects().last())
}

/// Reads `alias[line,column],...`. An operator that Pig has rewritten has the line -1.
fn lines<'a>(locations: &str, script: &Script<'a>) -> impl Iterator<Item = Line<'a>> {
    locations.split(']').filter_map(|location| {
        let (alias, position) = location.trim_start_matches([',', ' ']).split_once('[')?;
        let number = position.split(',').next()?.parse().ok();
        number.and_then(|number| script.line(number)).or_else(|| script.definition(alias))
    })
}

//! Reads Pig's log, in which the cause of a failure is seldom the error that Pig itself reports.

use drover_protocol::GUARD_PREFIX;

use crate::jobs::blame::innermost_exception;
use crate::pig::SCRIPT_FILE;

/// How a line begins that is no part of the stack trace or message before it.
const RECORD_STARTS: [&str; 9] = [
    "INFO: ",
    "WARN: ",
    "ERROR: ",
    "job_",
    "N/A\t",
    "Input(s):",
    "Details at logfile",
    "Backend error",
    "Pig Stack Trace",
];

/// A MapReduce job that failed by itself, and not because another did.
pub struct FailedJob<'a> {
    pub trace: &'a str,
    /// The operators of the phase that failed, as `alias[line,column],...`.
    pub phase: &'a str,
}

pub fn failed_job<'a>(said: &'a str, task: Option<&'a str>) -> Option<FailedJob<'a>> {
    let rows = said.match_indices("\tMessage: ").map(|(at, words)| (&said[..at], record(&said[at + words.len()..])));
    let (before, message) = rows.into_iter().find(|(_, message)| !message.contains("for -stop_on_failure"))?;
    let id = before.rsplit('\n').next()?.split('\t').next()?;
    // The table has the exception only where the job could not be submitted.
    let local_task = after(said, &format!("WARN: {id}\n"));
    let cluster_task = || after(said, "Backend error message\n")?.split_once('\n').map(|(_underline, rest)| rest);
    let trace = task.or_else(|| local_task.or_else(cluster_task).map(record)).unwrap_or(message);
    Some(FailedJob { trace, phase: phase(said, id, trace.contains("ReduceTask.run")).unwrap_or_default() })
}

/// Pig lists a job's operators as `M: ... C: ... R: ...`, for the map, combine and reduce phases.
fn phase<'a>(said: &'a str, job: &str, reduces: bool) -> Option<&'a str> {
    let locations = after(after(said, &format!("HadoopJobId: {job}\n"))?, "detailed locations: M: ")?;
    let (map, rest) = first_line(locations).split_once("C: ")?;
    if reduces { after(rest, "R: ") } else { Some(map) }
}

/// From the node of a guard that fired. Only the innermost exception has nothing after the message.
pub fn guard(said: &str) -> Option<&str> {
    said.rsplit_once(&format!("Mal-Formed Regular expression : {GUARD_PREFIX}")).map(|(_, rest)| rest)
}

/// The arguments of the `fs` command that failed, and Hadoop's words if it had any.
pub fn failed_fs_command(said: &str) -> Option<(&str, Option<&str>)> {
    let (before, rest) = said.split_once("ERROR 2997: Encountered IOException. fs command '")?;
    let (arguments, _) = first_line(rest).rsplit_once("' failed. ")?;
    let name = format!("{}: ", arguments.split(' ').next()?.trim_start_matches('-'));
    Some((arguments, before.lines().rev().find_map(|line| line.trim_start_matches('-').strip_prefix(&name))))
}

pub fn missing_input(trace: &str) -> Option<&str> {
    let pattern = || Some(after(trace, "Input Pattern ")?.split_once(" matches 0 files")?.0);
    after(trace, "Input path does not exist: ").map(first_line).or_else(pattern)
}

/// What the exceptions say of where they were thrown, innermost first.
pub fn operator_locations(trace: &str) -> impl Iterator<Item = &str> {
    trace.rmatch_indices(" at [").filter_map(|(at, words)| trace[at + words.len()..].split("]]").next())
}

/// The class of the function that threw.
pub fn failed_function(trace: &str) -> Option<&str> {
    trace.lines().find_map(|line| line.strip_prefix("\tat ")?.split_once(".exec(")?.0.rsplit('.').next())
}

/// The innermost reason of a stack trace, on one line.
pub fn innermost(trace: &str) -> &str {
    let line = first_line(trace.rsplit("\nCaused by: ").next().unwrap_or(trace));
    // In the table of failed jobs, the outputs follow a message of one line.
    let line = if line.starts_with("Job failed!\t") { "a MapReduce job failed" } else { line };
    without_code(innermost_exception(line).unwrap_or(line))
}

/// The error that Pig reports, or else the last that it or its launcher said.
pub fn reported(said: &str) -> &str {
    let Some(error) = after(said, "ERROR: ERROR ") else { return last_words(said).unwrap_or("Pig gave no reason") };
    let text = record(after(error, ":").unwrap_or(error)).trim_start();
    let text = if text.starts_with('<') { after(text, ">").unwrap_or(text) } else { text };
    let line = first_line(text.trim_start());
    line.strip_prefix("Encountered IOException. ").unwrap_or(line)
}

/// The line of the script that an error points at.
pub fn line(said: &str) -> Option<usize> {
    let position = format!("<file {SCRIPT_FILE}, line ");
    let error = after(said, "ERROR: ERROR ")?;
    let rest = after(error, &position).or_else(|| after(record(error), " at line "))?;
    rest.split(',').next()?.parse().ok()
}

pub fn of_death(said: &str) -> String {
    if said.contains("Terminating due to java.lang.OutOfMemoryError") {
        return "the sandbox's Pig ran out of memory: start it with _JAVA_OPTIONS=-Xmx8g, say, to give it more".into();
    }
    // Once Pig is at work, the last line is whatever some task happened to print.
    let has_begun = said.lines().any(|line| line.starts_with("INFO: "));
    match last_words(said).filter(|_| !has_begun) {
        Some(words) => format!("the sandbox's Pig died: {words}"),
        None => "the sandbox's Pig died".to_owned(),
    }
}

/// The log without its routine lines.
pub fn detail(said: &str) -> Option<String> {
    let lines = said.split_inclusive('\n').filter(|line| !line.starts_with("INFO: ") && !line.trim().is_empty());
    Some(lines.collect::<String>()).filter(|detail| !detail.is_empty())
}

fn after<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    text.split_once(words).map(|(_, rest)| rest)
}

fn without_code(text: &str) -> &str {
    let text = text.trim();
    text.strip_prefix("ERROR ").and_then(|rest| after(rest, ": ")).unwrap_or(text)
}

/// Up to where the log goes on with something else.
fn record(text: &str) -> &str {
    let mut ends = text.match_indices('\n').map(|(at, _)| at);
    let end = ends.find(|at| RECORD_STARTS.iter().any(|start| text[at + 1..].starts_with(start)));
    &text[..end.unwrap_or(text.len())]
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

fn last_words(said: &str) -> Option<&str> {
    said.lines().rfind(|line| !line.is_empty() && !line.starts_with('\t'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn last_words_explain_a_death_only_before_pig_has_begun() {
        assert_eq!(of_death("INFO: HadoopJobId: job_1\nCommand: sleep 600\n"), "the sandbox's Pig died");
        assert_eq!(of_death("Too small maximum heap\n"), "the sandbox's Pig died: Too small maximum heap");
    }
}

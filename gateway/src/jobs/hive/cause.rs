//! Reads Hive's error texts, which bury the cause under pages of Java stacks.

use drover_protocol::GUARD_PREFIX;

use crate::hive;
use crate::jobs::blame::{innermost_exception, node_and_message};

/// What each layer puts before the reason.
const WRAPPERS: [&str; 8] = [
    "Error while compiling statement:",
    "Error while processing statement:",
    "ERROR :",
    "FAILED:",
    "SemanticException",
    "ParseException",
    "HiveAccessControlException",
    "Failed with exception",
];

/// The innermost reason, on one line.
pub fn cause(said: &str) -> String {
    // After the first failed attempt come its repeats, and the tasks that were killed because of it.
    let said = said.split("\n]").next().unwrap_or(said);
    let inner = said.lines().rev().filter_map(|line| line.strip_prefix("Caused by: "));
    let outer = said.lines().filter(|line| !line.starts_with('\t'));
    let reason = inner.chain(outer).map(unwrap).find(|reason| !matches!(*reason, "" | "null"));
    reason.unwrap_or("Hive gave no reason").to_owned()
}

/// The cause, and what to allow if Hive's authorisation is behind it.
pub fn with_remedy(said: &str) -> String {
    let cause = cause(said);
    match hive::remedy(&cause) {
        Some(remedy) => format!("{}; {remedy}", cause.trim_end_matches('.')),
        None => cause,
    }
}

fn unwrap(line: &str) -> &str {
    let mut text = innermost_exception(line).unwrap_or(line).trim();
    while let Some(rest) = strip_wrapper(text) {
        text = rest.trim();
    }
    text
}

fn strip_wrapper(text: &str) -> Option<&str> {
    let task =
        || Some(text.strip_prefix("Execution Error, return code ")?.split_once(". ").map_or("", |(_, rest)| rest));
    let code = || Some(text.strip_prefix("[Error ")?.split_once("]:")?.1);
    let metastore = || {
        let (class, message) = text.split_once("Exception(message:")?;
        message.strip_suffix(')').filter(|_| !class.contains(' '))
    };
    let position = || position(text.strip_prefix("Line ").or(text.strip_prefix("line "))?).map(|(_, rest)| rest);
    let fixed = WRAPPERS.iter().find_map(|wrapper| text.strip_prefix(wrapper));
    fixed.or_else(task).or_else(code).or_else(metastore).or_else(position)
}

/// Reads `LINE:COLUMN`, and returns the line and what follows.
fn position(text: &str) -> Option<(u32, &str)> {
    let (line, column) = text.split_once(':')?;
    let rest = column.trim_start_matches(|c: char| c.is_ascii_digit());
    Some((line.parse().ok().filter(|_| rest.len() < column.len())?, rest))
}

/// The line that a compile error points at. Other errors may quote data that looks like a position.
pub fn line(said: &str) -> Option<u32> {
    let (_, error) = said.lines().next()?.split_once("FAILED: ")?;
    let error = error.strip_prefix("ParseException").or_else(|| error.strip_prefix("SemanticException"))?;
    error.split("ine ").skip(1).find_map(position).map(|(line, _)| line)
}

/// Hive gives no position for an unknown function, so this is the line of its first call.
pub fn line_of_unknown_function(said: &str, statement: &str) -> Option<u32> {
    let name = said.lines().next()?.split_once("Invalid function ")?.1.trim_matches(['\'', '`', ' ']);
    let call = format!("{name}(");
    statement.lines().zip(1..).find(|(line, _)| line.replace('`', "").contains(&call)).map(|(_, number)| number)
}

/// The node and message of a guard that fired. Errors also quote guards that did not, as part of an expression,
/// but only Java's own report has the pattern on a line of its own.
pub fn guard<'a>(said: &'a str, nodes: impl Iterator<Item = &'a str>) -> Option<(&'a str, &'a str)> {
    let pattern = said.split("near index 0\n").skip(1).find_map(|rest| rest.strip_prefix(GUARD_PREFIX))?;
    node_and_message(pattern, nodes)
}

/// The first task of Tez that failed.
pub fn tez_task(said: &str) -> Option<&str> {
    let (_, rest) = said.split_once("Task failed, taskId=")?;
    rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrappers_are_dropped() {
        let failed = "Error while compiling statement: FAILED:";
        let task = "Execution Error, return code 2 from org.apache.hadoop.hive.ql.exec.tez.TezTask";
        for (said, expected) in [
            (format!("{failed} SemanticException [Error 10001]: Line 1:14 Table not found 'x'"), "Table not found 'x'"),
            (format!("{failed} ParseException line 2:12 cannot recognize input"), "cannot recognize input"),
            (format!("{failed} {task}. AlreadyExistsException(message:Table t exists)"), "Table t exists"),
            (format!("{failed} {task}\nERROR : FAILED: Class no.Such not found"), "Class no.Such not found"),
            (format!("{failed} {task}. Vertex failed, [Map 1], java.io.IOException: Not a file: é"), "Not a file: é"),
            (
                format!(
                    "{failed} {task}. Vertex failed\n\tat a.B\nCaused by: java.lang.ArithmeticException: / by zero\n\
                     ], TaskAttempt 1 killed\nCaused by: java.lang.InterruptedException: sleep"
                ),
                "ArithmeticException: / by zero",
            ),
            ("Error while processing statement: null".to_owned(), "Hive gave no reason"),
        ] {
            assert_eq!(cause(&said), expected);
        }
    }

    #[test]
    fn only_compile_errors_have_a_line() {
        assert_eq!(line("FAILED: SemanticException [Error 10004]: Line 12:7 Invalid column 'line 3:4'"), Some(12));
        assert_eq!(line("FAILED: Execution Error: For input string: \"line 3:4\""), None);
    }

    #[test]
    fn a_quoted_guard_has_not_fired() {
        let quoted = "Error evaluating concat('near index 0 * [other] quoted', b)";
        assert_eq!(guard(quoted, [].into_iter()), None);
        let fired = format!("{quoted}\nCaused by: Dangling meta character '*' near index 0\n* [a] b] holds \"] \"\n^");
        assert_eq!(guard(&fired, ["a", "a] b"].into_iter()), Some(("a] b", "holds \"] \"")));
        assert_eq!(guard(&fired, [].into_iter()), Some(("a", "b] holds \"] \"")));
    }
}

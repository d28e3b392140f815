//! Why a statement did not succeed, and how that is put to the user.

use drover_protocol::{Failure, Purpose, Role, Statement, Step};

use super::cause::{cause, guard, line, line_of_unknown_function, with_remedy};
use crate::hive;
use crate::jobs::blame::{failure, meaning, origin};

pub enum Stop {
    /// Hive said no, in these words.
    Refused(String),
    /// The connection is gone, for this reason.
    Lost(String),
    /// Hive did not take a needed setting, or a table is not as expected.
    Unmet(String),
    Cancelled,
    /// Cancelled in the middle of a call, so the session is of no more use and the server may still be at work.
    Abandoned,
}

impl From<hive::Error> for Stop {
    fn from(error: hive::Error) -> Self {
        match error {
            hive::Error::Refused(said) => Self::Refused(said),
            hive::Error::Lost(reason) => Self::Lost(reason),
        }
    }
}

impl Stop {
    /// `None` for a cancel, which is no failure.
    pub fn explain(&self, index: usize, step: &Step, statement: Option<&Statement>) -> Option<Failure> {
        let writes = step.role == Role::Publish && statement.is_some_and(|it| it.purpose == Purpose::Work);
        let (node, message) = match (self, statement) {
            (Self::Refused(said), Some(statement)) => explain_refusal(said, step, statement),
            (Self::Refused(said), None) => (None, format!("Hive refused to open a session: {}", with_remedy(said))),
            (Self::Lost(reason), _) if writes => {
                (None, format!("{reason}; the write that was under way may or may not have been completed"))
            }
            (Self::Lost(reason) | Self::Unmet(reason), _) => (None, reason.clone()),
            (Self::Cancelled | Self::Abandoned, _) => return None,
        };
        let said = if let Self::Refused(said) = self { Some(said.as_str()) } else { None };
        Some(failure(index, step, node, &message, said))
    }
}

fn explain_refusal<'a>(said: &'a str, step: &'a Step, statement: &'a Statement) -> (Option<&'a str>, String) {
    let nodes = statement.origins.iter().map(|origin| &origin.node).chain(&step.node);
    if let Some((node, message)) = guard(said, nodes.map(String::as_str)) {
        return (Some(node), message.to_owned());
    }
    let line = line(said).or_else(|| line_of_unknown_function(said, &statement.text));
    (line.and_then(|line| origin(statement, line)), words(said, statement))
}

fn words(said: &str, statement: &Statement) -> String {
    if said.contains("java.nio.charset.UnmappableCharacterException") {
        return "a value has a character that the store's encoding lacks".to_owned();
    }
    if said.contains("ClassCastException") && said.contains("PushbackInputStream") {
        return "Hive cannot skip the header of a file whose lines end in a lone CR: read it as `csv`".to_owned();
    }
    let command = statement.text.trim();
    let is_dfs = command.get(..4).is_some_and(|start| start.eq_ignore_ascii_case("DFS "));
    // A refusal says nothing of the data, so it cannot have the statement's own meaning.
    let meaning = meaning(statement, said).filter(|_| hive::remedy(&cause(said)).is_none());
    match (meaning, with_remedy(said)) {
        (Some(meaning), _) if is_dfs => format!("{meaning} (`{command}` failed)"),
        // Hadoop's own words go to the server's standard error.
        (None, cause) if is_dfs => format!("`{command}` failed: {cause}"),
        (meaning, cause) => meaning.unwrap_or(cause),
    }
}

//! What each purpose of a statement calls for.

use drover_protocol::{Event, Expectation, Purpose, Statement};

use super::cause::with_remedy;
use super::execution::{Executor, Keep, Output};
use super::failure::Stop;
use super::setting::Setting;
use crate::cluster::TAG_SETTINGS;
use crate::hive::Session;
use crate::limits;

/// Otherwise Hive replaces `${...}` even inside literals, with its own environment among the rest.
const NO_SUBSTITUTION: Setting = Setting { key: "hive.variable.substitute", value: "false" };
const PLAIN_COLUMN_NAMES: (&str, &str) = ("hive.resultset.use.unique.column.names", "false");

pub async fn run(executor: &Executor<'_>, session: &mut Session, statement: &Statement) -> Result<(), Stop> {
    let (step, text) = (executor.index, statement.text.as_str());
    if text.contains("${") {
        require(executor, session, NO_SUBSTITUTION).await?;
    }
    match statement.purpose {
        _ if !statement.expects.is_empty() => {
            let rows = executor.execute(session, text, &[], Keep::First(limits::DESCRIPTION_ROWS)).await?.rows;
            statement.expects.iter().try_for_each(|expectation| meet(expectation, &rows, statement))?;
        }
        Purpose::Work => {
            let written = executor.execute(session, text, &[], Keep::Nothing).await?.written;
            // Hive also says 0 for a statement that counts nothing, such as DDL.
            let is_count = |&rows: &u64| rows > 0 || inserts_into_table(text);
            // It counts a row once for each of the two paths through a lateral view.
            if let Some(rows) = written.filter(is_count).filter(|_| !text.contains("LATERAL VIEW")) {
                executor.journal.record(&Event::Written { step, rows });
            }
        }
        Purpose::NeededSetting => {
            require(executor, session, Setting::parse(text).expect("checked when the job was taken")).await?;
        }
        Purpose::Hint => {
            if let Some(reason) = refusal(executor, session, text).await? {
                executor.warn(&format!("Hive refused a setting that only helps: {reason}"));
            }
        }
        Purpose::Warnings => {
            let rows = executor.execute(session, text, &[], Keep::First(limits::WARNINGS)).await?.rows;
            rows.iter().flatten().flatten().for_each(|message| executor.warn(message));
        }
        Purpose::Whole => {
            let Output { columns, rows, .. } =
                executor.execute(session, text, &[PLAIN_COLUMN_NAMES], Keep::First(limits::DESCRIPTION_ROWS)).await?;
            executor.journal.record(&Event::Rows { step, columns, rows });
        }
        Purpose::Rows => drop(executor.execute(session, text, &[PLAIN_COLUMN_NAMES], Keep::Result).await?),
    }
    Ok(())
}

/// Has the applications of the step tagged, where the site allows that. Hive 4 makes its tags from the first setting.
pub async fn tag(executor: &Executor<'_>, session: &mut Session) -> Result<(), Stop> {
    let Some(tags) = executor.applications.tags(executor.index) else { return Ok(()) };
    for key in ["hive.query.tag"].into_iter().chain(TAG_SETTINGS) {
        refusal(executor, session, &format!("SET {key}={tags}")).await?;
    }
    Ok(())
}

fn meet(expectation: &Expectation, rows: &[Vec<Option<String>>], statement: &Statement) -> Result<(), Stop> {
    let Expectation { key, values } = expectation;
    // Hive pads each cell with spaces, so a value that is a space reads as nothing.
    let cell = |cell: &Option<String>| cell.as_deref().map(|text| text.trim_matches(' ').to_owned());
    let mut pairs = rows.iter().flat_map(|row| row.windows(2));
    let found = pairs.rfind(|pair| cell(&pair[0]).as_ref() == Some(key)).map(|pair| cell(&pair[1]).unwrap_or_default());
    if values.iter().any(|value| cell(value) == found) {
        return Ok(());
    }
    let found = found.map_or_else(|| "not set".to_owned(), |value| format!("'{value}'"));
    Err(Stop::Unmet(format!("{} Its {key} is {found}.", statement.on_failure.as_deref().unwrap_or_default())))
}

/// Only the value read back counts: Hive ignores a locked setting without a word, and a refused one may be right.
async fn require(executor: &Executor<'_>, session: &mut Session, setting: Setting<'_>) -> Result<(), Stop> {
    let Setting { key, value } = setting;
    let refusal = refusal(executor, session, &format!("SET {key}={value}")).await?;
    let answer = executor.execute(session, &format!("SET {key}"), &[], Keep::First(1)).await?.rows;
    let actual = answer.iter().flatten().flatten().find_map(|line| Setting::from_assignment(line));
    let reason = match (actual, refusal) {
        (Some(actual), _) if actual.value == value => return Ok(()),
        (_, Some(refusal)) => refusal,
        (Some(actual), None) => format!("it stays at {}", actual.value),
        (None, None) => "it stays unset".to_owned(),
    };
    Err(Stop::Unmet(format!("this job needs {key}={value}, which Hive does not allow: {reason}")))
}

/// Executes a statement that Hive may refuse, and returns why it did.
async fn refusal(executor: &Executor<'_>, session: &mut Session, text: &str) -> Result<Option<String>, Stop> {
    match executor.execute(session, text, &[], Keep::Nothing).await {
        Ok(_) => Ok(None),
        Err(Stop::Refused(said)) => Ok(Some(with_remedy(&said))),
        Err(stop) => Err(stop),
    }
}

fn inserts_into_table(statement: &str) -> bool {
    statement.contains("INSERT INTO ") || statement.contains("INSERT OVERWRITE TABLE ")
}

//! Reads what Pig prints while a script runs.

use anyhow::anyhow;
use drover_protocol::{Event, GUARD_PREFIX};
use percent_encoding::percent_decode_str;

use super::script::Script;
use crate::jobs::blame::node_and_message;
use crate::jobs::results::Keeper;
use crate::limits::{self, PIG_TEXT_BYTES, TEXT_BYTES, shorten};
use crate::pig::Stream;

pub struct Transcript<'a> {
    /// The lines of a script that only prints them.
    pub rows: Vec<Vec<Option<String>>>,
    /// Takes the rows of a `DUMP`.
    pub keeper: Option<Keeper<'a>>,
    /// Each `STORE`'s path and its count of rows.
    pub stored: Vec<(String, u64)>,
    /// The end of the log, where a failure is.
    pub said: String,
    step: usize,
    script: &'a Script<'a>,
    row_bytes: usize,
    warnings: usize,
}

impl<'a> Transcript<'a> {
    pub fn new(step: usize, script: &'a Script<'a>, keeper: Option<Keeper<'a>>) -> Self {
        let (rows, stored, said) = Default::default();
        Self { rows, keeper, stored, said, step, script, row_bytes: 0, warnings: 0 }
    }

    /// Returns what the user should hear of the line now.
    pub fn read(&mut self, stream: Stream, line: &str) -> Option<Event> {
        let step = self.step;
        if stream == Stream::Output && self.script.prints_rows() {
            self.row_bytes += line.len();
            if self.rows.len() < limits::DESCRIPTION_ROWS && self.row_bytes <= limits::RESULT_BYTES {
                self.rows.push(vec![Some(line.to_owned())]);
            }
            return None;
        } else if stream == Stream::Output {
            if let Some((cells, keeper)) = line.strip_prefix('(').zip(self.keeper.as_mut()) {
                if line.len() >= PIG_TEXT_BYTES {
                    keeper.give_up(anyhow!("Pig printed a row of over {} MiB", PIG_TEXT_BYTES >> 20));
                }
                keeper.push(row(cells.trim_end_matches(')')));
                return None;
            }
            let warning = line.strip_prefix(GUARD_PREFIX).and_then(|rest| node_and_message(rest, self.script.nodes()));
            if let Some((node, message)) = warning {
                self.warnings += 1;
                let (node, message) = (Some(shorten(node, TEXT_BYTES)), shorten(message, TEXT_BYTES));
                return (self.warnings <= limits::WARNINGS).then_some(Event::Warning { step, node, message });
            }
        }
        self.remember(line);
        self.stored.extend(stored(line));
        if let Some(percent) = percent_complete(line) {
            // Pig also says 100 after a failure.
            return (percent < 100).then(|| Event::Progress { step, fraction: f64::from(percent) / 100.0 });
        }
        // Stack frames are in the failure's detail.
        let is_worth_showing = stream != Stream::ErrorFile && !line.is_empty() && !line.starts_with('\t');
        is_worth_showing.then(|| Event::Log { step, line: shorten(line, TEXT_BYTES) })
    }

    fn remember(&mut self, line: &str) {
        if self.said.len() > 2 * PIG_TEXT_BYTES {
            self.said.drain(..self.said.floor_char_boundary(self.said.len() - PIG_TEXT_BYTES));
        }
        self.said.extend([&shorten(line, limits::DETAIL_BYTES), "\n"]);
    }
}

/// A cell is empty for null, or else `=` and text in the encoding of a web form.
fn row(cells: &str) -> Vec<Option<String>> {
    let decode = |text: &str| percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned();
    cells.split(',').map(|cell| cell.strip_prefix('=').map(decode)).collect()
}

fn percent_complete(line: &str) -> Option<u8> {
    line.strip_prefix("INFO: ")?.strip_suffix("% complete")?.parse().ok()
}

/// Reads `Successfully stored 7 records (40 bytes) in: "PATH"`.
fn stored(line: &str) -> Option<(String, u64)> {
    let (count, rest) = line.strip_prefix("Successfully stored ")?.split_once(" records ")?;
    Some((rest.split_once("in: \"")?.1.strip_suffix('"')?.to_owned(), count.parse().ok()?))
}

//! Keeps the rows that a step fetches: all of them in the history, and the first in an event.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, anyhow};
use drover_protocol::{Event, Step};

use super::Entry;
use crate::history::cells::Cells;
use crate::hive::Row;
use crate::limits::{self, TEXT_BYTES, shorten};

const BATCH_BYTES: usize = 512 << 10;

pub struct Keeper<'a> {
    entry: &'a Entry,
    index: usize,
    step: &'a Step,
    columns: Vec<String>,
    shown: Vec<Row>,
    shown_bytes: usize,
    count: u64,
    unsaved: Cells,
    /// Its number in the history, or why that takes no more of it.
    result: Result<i64>,
}

impl<'a> Keeper<'a> {
    pub fn new(entry: &'a Entry, index: usize, step: &'a Step, columns: Vec<String>) -> Self {
        let result = entry.history.now().add_result(entry.record.number, index, step.node.as_deref(), &columns);
        let (shown, shown_bytes, count, unsaved) = Default::default();
        Self { entry, index, step, columns, shown, shown_bytes, count, unsaved, result }
    }

    pub fn wants_more(&self) -> bool {
        self.count < self.entry.rows_to_keep && (self.result.is_ok() || self.shows_more())
    }

    fn shows_more(&self) -> bool {
        self.shown.len() < limits::ROWS && self.shown_bytes <= limits::RESULT_BYTES
    }

    pub fn push(&mut self, mut row: Row) {
        if !self.wants_more() {
            return;
        }
        self.count += 1;
        row.resize(self.columns.len(), None);
        self.unsaved.push(&row);
        if self.shows_more() {
            row.iter_mut().flatten().for_each(|value| *value = shorten(value, TEXT_BYTES));
            self.shown_bytes += size_of_val(&row[..]) + row.iter().flatten().map(String::len).sum::<usize>();
            self.shown.push(row);
        }
        if self.unsaved.bytes.len() >= BATCH_BYTES {
            self.save(false);
        }
    }

    pub fn give_up(&mut self, reason: anyhow::Error) {
        self.save(false);
        self.result = Err(reason);
    }

    /// Without this, the result stays marked as incomplete.
    pub fn finish(mut self) {
        self.save(true);
        let Self { entry, index: step, columns, shown, .. } = self;
        entry.journal.record(&Event::Rows { step, columns, rows: shown });
        if let Err(error) = self.result {
            let message = format!("not all of these rows could be kept for a download: {error}");
            entry.journal.record(&Event::Warning { step, node: self.step.node.clone(), message });
        }
    }

    fn save(&mut self, is_last: bool) {
        let (cells, &Ok(result)) = (std::mem::take(&mut self.unsaved), &self.result) else { return };
        let bytes = cells.bytes.len() as u64;
        self.result = if self.entry.result_bytes.fetch_add(bytes, Relaxed) + bytes > limits::KEPT_ROW_BYTES {
            Err(anyhow!("a job's results may take {} GiB", limits::KEPT_ROW_BYTES >> 30))
        } else {
            self.entry.history.now().add_rows(result, &cells, is_last).map(|()| result)
        };
    }
}

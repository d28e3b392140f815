//! A run's events, as the lines that listeners get.

use anyhow::Result;
use hyper::body::Bytes;
use rusqlite::{OptionalExtension, params};

use super::Database;
use super::runs::ADD_BYTES;

const LINES_PER_ROW: usize = 256;

impl Database {
    /// `since` is given the number of lines that are stored, and returns those that follow.
    pub fn add_events(&mut self, run: i64, since: impl FnOnce(usize) -> Vec<Bytes>) -> Result<()> {
        let stored = "SELECT coalesce(max(next), 0) FROM events WHERE run = ?";
        let mut first: usize = self.connection.query_row(stored, [run], |row| row.get(0))?;
        let lines = since(first);
        self.write(true, |to| {
            for lines in lines.chunks(LINES_PER_ROW) {
                let (next, lines) = (first + lines.len(), lines.concat());
                to.execute("INSERT INTO events VALUES (?, ?, ?, ?)", params![run, first, next, lines])?;
                to.execute(ADD_BYTES, params![lines.len(), run])?;
                first = next;
            }
            Ok(())
        })
    }

    /// Some lines from number `from` on, and none only if there are none.
    pub fn events(&self, run: i64, from: usize) -> Result<Vec<Bytes>> {
        let query = "SELECT first, lines FROM events WHERE run = ? AND next > ? ORDER BY next LIMIT 1";
        let found = self.connection.query_row(query, params![run, from], |row| <(usize, Vec<u8>)>::try_from(row));
        let Some((first, lines)) = found.optional()? else { return Ok(Vec::new()) };
        let all = Bytes::from(lines);
        Ok(all.split_inclusive(|&byte| byte == b'\n').skip(from - first).map(|line| all.slice_ref(line)).collect())
    }

    pub fn all_events(&self, run: i64) -> Result<Vec<Bytes>> {
        let mut lines = Vec::new();
        loop {
            match self.events(run, lines.len())? {
                more if more.is_empty() => return Ok(lines),
                more => lines.extend(more),
            }
        }
    }
}

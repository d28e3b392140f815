//! The rows that a run's steps have fetched.

use anyhow::{Context, Result};
use drover_protocol::ResultSummary;
use rusqlite::{OptionalExtension, params};

use super::Database;
use super::cells::Cells;
use super::runs::ADD_BYTES;

impl Database {
    /// Returns the number of a result with no rows yet.
    pub fn add_result(&mut self, run: i64, step: usize, node: Option<&str>, columns: &[String]) -> Result<i64> {
        let values = params![run, step, node, serde_json::to_string(columns)?];
        self.write(false, |to| {
            to.execute("INSERT INTO results VALUES (NULL, ?, ?, ?, ?, 0, FALSE)", values)?;
            Ok(to.last_insert_rowid())
        })
    }

    pub fn add_rows(&mut self, result: i64, cells: &Cells, is_last: bool) -> Result<()> {
        self.write(false, |to| {
            let (run, next): (i64, u64) = to.query_row(
                "UPDATE results SET rows = rows + ?, is_complete = ? WHERE number = ? RETURNING run, rows",
                params![cells.rows, is_last, result],
                |row| row.try_into(),
            )?;
            if cells.rows > 0 {
                to.execute(
                    "INSERT INTO cells VALUES (?, ?, ?, ?)",
                    params![result, next - cells.rows, next, cells.bytes],
                )?;
                to.execute(ADD_BYTES, params![cells.bytes.len(), run])?;
            }
            Ok(())
        })
    }

    /// Each with its number.
    pub fn results(&self, run: i64) -> Result<Vec<(i64, ResultSummary)>> {
        let mut query = self.connection.prepare("SELECT * FROM results WHERE run = ? ORDER BY number")?;
        let results = query.query_and_then([run], |row| {
            let summary = ResultSummary {
                step: row.get("step")?,
                node: row.get("node")?,
                columns: serde_json::from_str(row.get_ref("columns")?.as_str()?)?,
                rows: row.get("rows")?,
                is_complete: row.get("is_complete")?,
            };
            Ok((row.get("number")?, summary))
        });
        results?.collect()
    }

    /// The batch that holds row `from`, and the number of its first row.
    pub fn rows(&self, result: i64, from: u64) -> Result<(u64, Cells)> {
        let query = "SELECT first, next, cells FROM cells WHERE result = ? AND next > ? ORDER BY next LIMIT 1";
        let found = self.connection.query_row(query, params![result, from], |row| <(u64, u64, _)>::try_from(row));
        let (first, next, bytes) = found.optional()?.context("the result is no longer kept")?;
        Ok((first, Cells { rows: next - first, bytes }))
    }
}

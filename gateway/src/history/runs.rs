//! What is known of a run as a whole, and for how long.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use drover_protocol::{Event, Outcome};
use rusqlite::{Params, params};
use serde::{Deserialize, Serialize};

use super::Database;
use crate::limits;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    /// It grows with each run.
    pub number: i64,
    pub id: String,
    pub owner: String,
    pub cluster: String,
    pub name: String,
    /// Of the job and its cluster.
    pub digest: String,
    /// A build, or a look at a table, is not.
    pub is_listed: bool,
    pub submitted: u64,
    pub resumes: Option<String>,
    pub inheritance: Inheritance,
    pub ending: Option<Ending>,
}

/// What a run takes over from those that it resumes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inheritance {
    /// Steps that are not done again.
    pub kept: BTreeSet<usize>,
    /// Publishing steps that were in doubt, and that the user has asked to repeat.
    pub repeated: BTreeSet<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Ending {
    pub time: u64,
    pub outcome: Outcome,
    pub published: Vec<String>,
    /// The publishing steps that are done. Unlike the events, this is stored even on a full disk.
    pub done: BTreeSet<usize>,
    /// Those that may be, each with its title.
    pub in_doubt: BTreeMap<usize, String>,
    /// How many events came before the last.
    pub events: usize,
    /// How many had been stored when the gateway died. A listener may have heard more, which are lost.
    pub recovered_at: Option<usize>,
}

impl Ending {
    #[cfg(test)]
    pub fn of(outcome: Outcome) -> Self {
        let (time, published, done, in_doubt, events, recovered_at) = Default::default();
        Self { time, outcome, published, done, in_doubt, events, recovered_at }
    }

    pub fn event(&self) -> Event {
        Event::Finished { outcome: self.outcome.clone(), published: self.published.clone() }
    }
}

impl Database {
    /// Gives the record its number.
    pub fn add_run(&mut self, record: &mut Record, job: &[u8], key: Option<&str>) -> Result<()> {
        self.restore_reserve()?;
        let Record { id, owner, cluster, name, digest, is_listed, submitted, resumes, inheritance, .. } = &*record;
        let inheritance = serde_json::to_string(inheritance)?;
        record.number = self.write(true, |to| {
            to.execute(
                "INSERT INTO runs (id, owner, cluster, name, digest, is_listed, submitted, resumes, inheritance, bytes)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![id, owner, cluster, name, digest, is_listed, submitted, resumes, inheritance, job.len()],
            )?;
            let number = to.last_insert_rowid();
            to.execute("INSERT INTO jobs VALUES (?, ?)", params![number, job])?;
            key.map(|key| to.execute(ADD_KEY, params![owner, key, number])).transpose()?;
            Ok(number)
        })?;
        Ok(())
    }

    pub fn add_key(&mut self, record: &Record, key: &str) -> Result<()> {
        self.write(true, |to| Ok(to.execute(ADD_KEY, params![record.owner, key, record.number]).map(drop)?))
    }

    pub fn end_run(&mut self, number: i64, ending: &Ending) -> Result<()> {
        let values = params![ending.time, serde_json::to_string(ending)?, number];
        let end = |database: &mut Self| {
            database.write(true, |to| Ok(to.execute("UPDATE runs SET ended = ?, ending = ? WHERE number = ?", values)?))
        };
        if end(self).is_err() {
            self.release_reserve();
            end(self)?;
        }
        Ok(())
    }

    pub fn run(&self, owner: &str, id: &str) -> Result<Option<Record>> {
        Ok(self.records("owner = ? AND id = ?", [owner, id])?.pop())
    }

    pub fn run_with_key(&self, owner: &str, key: &str) -> Result<Option<Record>> {
        Ok(self.records("number = (SELECT run FROM keys WHERE owner = ? AND key = ?)", [owner, key])?.pop())
    }

    pub fn run_resuming(&self, id: &str) -> Result<Option<Record>> {
        Ok(self.records("resumes = ?", [id])?.pop())
    }

    /// The owner's later runs of the same job.
    pub fn reruns(&self, of: &Record) -> Result<Vec<Record>> {
        self.records("digest = ? AND owner = ? AND number > ?", params![of.digest, of.owner, of.number])
    }

    /// The newest first.
    pub fn runs_before(&self, owner: &str, number: i64, count: usize) -> Result<Vec<Record>> {
        self.records(
            "owner = ? AND is_listed = 1 AND number < ? ORDER BY number DESC LIMIT ?",
            params![owner, number, count],
        )
    }

    pub fn unended_runs(&self) -> Result<Vec<Record>> {
        self.records("ended IS NULL", [])
    }

    /// As it was submitted.
    pub fn job(&self, number: i64) -> Result<Vec<u8>> {
        Ok(self.connection.query_row("SELECT json FROM jobs WHERE run = ?", [number], |row| row.get(0))?)
    }

    /// Removes ended runs, the oldest first, until the rest are within the limits. The latest to end stays for its size.
    pub fn prune(&mut self, now: u64) -> Result<()> {
        let before = |time: std::time::Duration| now.saturating_sub(time.as_millis() as u64);
        let values = (before(self.keep_time), before(limits::UNLISTED_TIME), self.keep_bytes, limits::KEPT_RUNS);
        let removal = "DELETE FROM runs WHERE number IN (
            SELECT number FROM (
                SELECT number, ended, is_listed, sum(bytes) OVER newer AS bytes, row_number() OVER newer AS place
                FROM runs WHERE ended IS NOT NULL WINDOW newer AS (ORDER BY ended DESC ROWS UNBOUNDED PRECEDING)
            ) WHERE ended < ?1 OR ended < ?2 AND NOT is_listed OR bytes > ?3 AND place > 1 OR place > ?4
        )";
        if self.write(false, |to| Ok(to.execute(removal, values)?))? > 0 {
            // Each step gives one page back to the disk.
            self.connection.pragma_query(None, "incremental_vacuum", |_| Ok(()))?;
        }
        Ok(())
    }

    fn records(&self, condition: &str, values: impl Params) -> Result<Vec<Record>> {
        let mut query = self.connection.prepare(&format!("SELECT * FROM runs WHERE {condition}"))?;
        let records = query.query_and_then(values, |row| {
            Ok(Record {
                number: row.get("number")?,
                id: row.get("id")?,
                owner: row.get("owner")?,
                cluster: row.get("cluster")?,
                name: row.get("name")?,
                digest: row.get("digest")?,
                is_listed: row.get("is_listed")?,
                submitted: row.get("submitted")?,
                resumes: row.get("resumes")?,
                inheritance: serde_json::from_str(row.get_ref("inheritance")?.as_str()?)?,
                ending: row.get_ref("ending")?.as_str_or_null()?.map(serde_json::from_str).transpose()?,
            })
        });
        records?.collect()
    }
}

const ADD_KEY: &str = "INSERT INTO keys VALUES (?, ?, ?)";
pub(super) const ADD_BYTES: &str = "UPDATE runs SET bytes = bytes + ? WHERE number = ?";

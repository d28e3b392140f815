//! Runs, their events and their results, in an SQLite file that outlasts the gateway. It runs nothing.

pub mod cells;
pub mod csv;
mod events;
mod results;
mod runs;

use std::fs::{self, DirBuilder, File};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, ensure};
use drover_client::Home;
use rusqlite::{Connection, ErrorCode, Transaction};

pub use runs::{Ending, Inheritance, Record};

use crate::lock;

/// Each makes the next version of the format from the one before. None may change once it is released.
const UPGRADES: &[&str] = &[include_str!("format-1.sql")];
const DATABASE: &str = "runs.sqlite";
/// Room that is given up when the disk is full, so that the jobs under way can still be noted as ended.
const RESERVE: &str = "reserve";
const RESERVE_BYTES: usize = 2 << 20;

#[derive(Clone, clap::Args)]
#[group(id = "history-options")]
pub struct Options {
    /// Keep runs, logs and results in this folder, on a local disk [default: in DROVER_HOME/history]
    #[arg(long, value_name = "DIR")]
    pub history: Option<PathBuf>,

    /// How long a run is kept after its end
    #[arg(long, value_name = "DAYS", default_value_t = 30, value_parser = clap::value_parser!(u16).range(1..))]
    keep_days: u16,

    /// How much all kept runs may take together; past it, the oldest go
    #[arg(long, value_name = "MIB", default_value_t = 8192, value_parser = clap::value_parser!(u32).range(1..))]
    keep_mib: u32,
}

#[derive(Clone)]
pub struct History(Arc<Mutex<Database>>);

pub struct Database {
    connection: Connection,
    reserve: PathBuf,
    keep_time: Duration,
    keep_bytes: u64,
}

impl History {
    /// Gateways may share a home, so by default each has a folder of its own `name`, or the next that is free.
    pub fn open(options: &Options, name: &str) -> Result<Self> {
        let open = |folder: &Path| {
            let opened = Database::open(folder, options);
            opened
                .with_context(|| format!("cannot open the history in {} (--history chooses another)", folder.display()))
        };
        let database = match &options.history {
            Some(folder) => open(folder)?,
            None => {
                let parent = Home::from_environment()?.path().join("history");
                let names = [name.to_owned()].into_iter().chain((2..100).map(|count| format!("{name}-{count}")));
                names.map(|name| open(&parent.join(name))).find_map(Result::transpose).transpose()?
            }
        };
        Ok(Self(Arc::new(Mutex::new(database.context("another gateway has this history: --history chooses another")?))))
    }

    /// For short work that no other task may come between.
    pub fn now(&self) -> MutexGuard<'_, Database> {
        lock(&self.0)
    }

    /// The work begins at once, on another thread, and goes on even if the future is dropped.
    pub fn with<T, F>(&self, work: F) -> impl Future<Output = Result<T>> + use<T, F>
    where
        T: Send + 'static,
        F: FnOnce(&mut Database) -> Result<T> + Send + 'static,
    {
        let history = self.clone();
        let task = tokio::task::spawn_blocking(move || work(&mut history.now()));
        async { task.await? }
    }
}

impl Database {
    /// `None` if another process has it.
    fn open(folder: &Path, options: &Options) -> Result<Option<Self>> {
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let path = folder.join(DATABASE);
        // SQLite gives its other files the mode of this one.
        private().append(true).open(&path)?;
        let mut connection = Connection::open(path)?;
        connection.busy_timeout(Duration::ZERO)?;
        // Besides keeping others out, the exclusive mode maps no file into memory, which a full disk would make fatal.
        let settings = "PRAGMA locking_mode = EXCLUSIVE; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;
            PRAGMA journal_size_limit = 8388608; PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY;
            BEGIN EXCLUSIVE; COMMIT";
        match connection.execute_batch(settings) {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => return Ok(None),
            result => result?,
        }
        upgrade(&mut connection)?;
        Ok(Some(Self {
            connection,
            reserve: folder.join(RESERVE),
            keep_time: Duration::from_secs(u64::from(options.keep_days) * 24 * 3600),
            keep_bytes: u64::from(options.keep_mib) << 20,
        }))
    }

    /// Fails for as long as the disk has no room for it.
    pub fn restore_reserve(&self) -> Result<()> {
        if self.reserve.metadata().is_ok_and(|about| about.len() == RESERVE_BYTES as u64) {
            return Ok(());
        }
        let written =
            private().write(true).open(&self.reserve).and_then(|mut it| it.write_all(&vec![1; RESERVE_BYTES]));
        Ok(written.inspect_err(|_| self.release_reserve())?)
    }

    fn release_reserve(&self) {
        let _ = fs::remove_file(&self.reserve);
    }

    /// All of `work` or none. Either way it survives the gateway's death, and if `synced` that of the machine.
    fn write<T>(&mut self, synced: bool, work: impl FnOnce(&Transaction) -> Result<T>) -> Result<T> {
        self.connection.pragma_update(None, "synchronous", if synced { "FULL" } else { "NORMAL" })?;
        let transaction = self.connection.transaction()?;
        let value = work(&transaction)?;
        transaction.commit()?;
        Ok(value)
    }
}

fn upgrade(connection: &mut Connection) -> Result<()> {
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    ensure!(version as usize <= UPGRADES.len(), "it is of format {version}, from a later release of Drover");
    for (next, upgrade) in (1..).zip(UPGRADES).skip(version as usize) {
        let transaction = connection.transaction()?;
        transaction.execute_batch(upgrade)?;
        transaction.pragma_update(None, "user_version", next)?;
        transaction.commit()?;
    }
    Ok(())
}

fn private() -> fs::OpenOptions {
    let mut options = File::options();
    options.create(true).mode(0o600);
    options
}

/// In milliseconds since 1970.
pub fn clock() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

#[cfg(test)]
mod tests;

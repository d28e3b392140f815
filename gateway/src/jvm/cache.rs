//! The cache of jars and classes, which all of a user's gateways share.
//!
//! Each folder is named after a hash of what it was made from, and appears only when whole.

use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use anyhow::{Context, Result, bail};
use tokio::process::Command;
use tokio::time::{sleep, timeout};

use super::Report;
use crate::tether::Tethered;

const TICK: Duration = Duration::from_millis(250);

/// Runs a tool that fills a folder.
pub async fn run_logged(command: &mut Command, log: &Path, tick: impl Fn()) -> Result<()> {
    let output = File::create(log)?;
    let mut process = Tethered::spawn(command.stdout(output.try_clone()?).stderr(output))?;
    loop {
        tick();
        match timeout(TICK, process.wait()).await {
            Ok(true) => return Ok(()),
            Ok(false) => break,
            Err(_) => (),
        }
    }
    let said = fs::read_to_string(log)?;
    let reason = said.lines().find(|line| line.contains("ERROR") || line.contains("error:"));
    bail!("{} (see {})", reason.or(said.lines().last()).unwrap_or("it gave no reason"), log.display())
}

/// The cached folder made from `source`. If there is none, `fill` makes it, in one process at a time.
pub async fn cached(
    name: &str,
    source: impl Hash,
    report: Report<'_>,
    fill: impl AsyncFnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    source.hash(&mut hasher);
    let cache = cache()?;
    let folder = cache.join(format!("{name}-{:016x}", hasher.finish()));
    if folder.is_dir() {
        return Ok(folder);
    }
    let lock = fs::create_dir_all(&cache).and_then(|()| File::create(folder.with_extension("lock")));
    let lock = lock.with_context(|| format!("cannot write to {}", cache.display()))?;
    while let Err(refusal) = lock.try_lock() {
        let TryLockError::WouldBlock = refusal else { return Err(io::Error::from(refusal).into()) };
        report("Another process is preparing the same jars");
        sleep(TICK).await;
    }
    if !folder.is_dir() {
        let draft = folder.with_extension("part");
        let _ = fs::remove_dir_all(&draft);
        fs::create_dir(&draft)?;
        fill(&draft).await?;
        fs::rename(draft, &folder)?;
    }
    Ok(folder)
}

fn cache() -> Result<PathBuf> {
    let root = env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let root = root.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(std::path::absolute(root.context("there is no home folder: set XDG_CACHE_HOME")?.join("drover/jars"))?)
}

//! The folder where a local sandbox keeps its state, and how others find that sandbox.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::Write;
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::{env, io};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::Client;

/// The exit status of a gateway that finds another sandbox in its home.
pub const ALREADY_RUNNING: u8 = 3;

const LOCK_FILE: &str = "sandbox.lock";
const PASSWORD_FILE: &str = "hive-password";
const STATE_FILE: &str = "sandbox.json";

/// What a running sandbox says about itself in `sandbox.json`.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunningSandbox {
    pub url: String,
    pub token: String,
    pub pid: u32,
    pub hive_port: u16,
    /// Set where the sandbox stops by itself after so long without a job.
    pub idle_seconds: Option<u64>,
}

impl RunningSandbox {
    pub fn client(&self) -> Result<Client> {
        Client::new(&self.url, Some(&self.token))
    }
}

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    pub fn at(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// `DROVER_HOME`, or `drover` in the user's data folder.
    pub fn from_environment() -> Result<Self> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let path = variable("DROVER_HOME")
            .or_else(|| Some(variable("XDG_DATA_HOME")?.join("drover")))
            .or_else(|| Some(env::home_dir()?.join(".local/share/drover")))
            .context("there is no home folder: set DROVER_HOME")?;
        Ok(Self(std::path::absolute(path)?))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn create(&self) -> Result<()> {
        let created = DirBuilder::new().recursive(true).mode(0o700).create(&self.0);
        created.with_context(|| format!("cannot create the sandbox's folder {}", self.0.display()))
    }

    /// Takes the home for as long as the returned file is open, unless another process has it.
    pub fn claim(&self) -> Result<Option<File>> {
        self.create()?;
        let path = self.0.join(LOCK_FILE);
        let lock = File::create(&path).with_context(|| format!("cannot write {}", path.display()))?;
        match lock.try_lock() {
            Ok(()) => {
                self.withdraw();
                Ok(Some(lock))
            }
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| format!("cannot lock {}", path.display())),
        }
    }

    pub fn is_claimed(&self) -> bool {
        File::open(self.0.join(LOCK_FILE))
            .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }

    pub fn announce(&self, sandbox: &RunningSandbox) -> io::Result<()> {
        write_secret(&self.0.join(STATE_FILE), &serde_json::to_vec(sandbox)?)
    }

    /// Holds the password of the sandbox's Hive.
    pub fn password_file(&self) -> PathBuf {
        self.0.join(PASSWORD_FILE)
    }

    pub fn withdraw(&self) {
        // A file that stays does no harm: it counts only while the lock is held.
        let _ = fs::remove_file(self.0.join(STATE_FILE));
    }

    /// The lock decides, since the port of a killed gateway may belong to anyone by now.
    pub fn running(&self) -> Option<RunningSandbox> {
        self.is_claimed().then(|| serde_json::from_slice(&fs::read(self.0.join(STATE_FILE)).ok()?).ok())?
    }
}

/// Replaces the file whole, with one that only its owner can read.
pub fn write_secret(path: &Path, content: &[u8]) -> io::Result<()> {
    let draft = path.with_extension(format!("{}.part", std::process::id()));
    OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&draft)?.write_all(content)?;
    fs::rename(draft, path)
}

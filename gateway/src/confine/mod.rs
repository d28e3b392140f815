//! Keeps users' code, which runs under the gateway's own account, from the gateway's secrets and from each other.

#[cfg(target_os = "linux")]
mod landlock;

use std::ffi::OsString;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::OnceLock;
use std::{env, fs};

use anyhow::{Context, Result, bail};
use clap::Args;
use drover_client::Home;
use tempfile::TempDir;
use tokio::process::Command;

use crate::cluster::Cluster;
use crate::people::Caller;

/// Of the gateway's environment, code gets only what launchers need, and nothing that is named like a secret.
const VARIABLES: [&str; 8] = ["PATH", "HOME", "USER", "LOGNAME", "LANG", "TZ", "KRB5_CONFIG", "LD_LIBRARY_PATH"];
const FAMILIES: [&str; 10] = ["LC_", "JAVA_", "HADOOP_", "HDFS_", "YARN_", "PIG_", "HIVE_", "HCAT_", "TEZ_", "HBASE_"];
const SECRET_WORDS: [&str; 5] = ["password", "secret", "token", "keytab", "credential"];
const TOKENS_FILE: &str = "drover-tokens";

/// What all code is kept from, on a gateway that has users.
static WALLS: OnceLock<Walls> = OnceLock::new();

#[derive(Args, Clone, Default)]
pub struct Walls {
    #[arg(long)]
    pub hidden: Vec<PathBuf>,
    /// Even inside what is hidden.
    #[arg(long)]
    pub readable: Vec<PathBuf>,
    #[arg(long)]
    pub writable: Vec<PathBuf>,
    /// Of the environment, besides the usual ones.
    #[arg(skip)]
    pub variables: Vec<String>,
}

impl Walls {
    pub fn raise(self) -> Result<()> {
        let absolute = |paths: &[PathBuf]| paths.iter().map(std::path::absolute).collect::<Result<Vec<_>, _>>();
        let (hidden, writable) = (absolute(&self.hidden)?, absolute(&self.writable)?);
        for open in &writable {
            let real = fs::canonicalize(open).with_context(|| format!("--writable: there is no {}", open.display()))?;
            let secret = hidden.iter().find(|secret| secret.starts_with(open) || resolved(secret).starts_with(&real));
            if let Some(secret) = secret {
                bail!("--writable: {} would give away {}", open.display(), secret.display());
            }
        }
        WALLS.get_or_init(|| Self { hidden, writable, ..self });
        Ok(())
    }

    fn passes(&self, variable: &str) -> bool {
        let is_usual = VARIABLES.contains(&variable) || FAMILIES.iter().any(|family| variable.starts_with(family));
        is_usual && !names_secret(variable) || self.variables.iter().any(|name| name == variable)
    }

    /// Becomes the program, so it returns only on an error.
    #[cfg(target_os = "linux")]
    pub fn enter(&self, command: &[OsString]) -> Result<()> {
        use std::os::unix::process::CommandExt;
        landlock::restrict(self).context("users' code needs Linux 5.19 or later with Landlock, to confine it")?;
        let (program, arguments) = command.split_first().context("there is no program")?;
        Err(std::process::Command::new(program).args(arguments).exec().into())
    }

    #[cfg(not(target_os = "linux"))]
    pub fn enter(&self, _: &[OsString]) -> Result<()> {
        bail!("users' code needs Linux, to confine it")
    }
}

/// Whose code a process runs. By default it is the gateway's own, and nothing confines it.
#[derive(Default)]
pub struct Cell {
    user: Option<String>,
    uploads: Option<PathBuf>,
    cluster: Option<Cluster>,
}

impl Cell {
    pub fn new(caller: &Caller, uploads: Option<PathBuf>, cluster: Option<&Cluster>) -> Self {
        let Some(user) = caller.proxy_user() else { return Self::default() };
        Self { user: Some(user.to_owned()), uploads, cluster: cluster.map(|cluster| cluster.acting_for(Some(user))) }
    }

    pub fn is_closed(&self) -> bool {
        self.user.is_some()
    }

    /// A new and private one. For a user it lies in the gateway's home, out of sight of the others.
    pub fn working_folder(&self) -> Result<TempDir> {
        let parent = if self.is_closed() { Home::from_environment()?.path().to_owned() } else { env::temp_dir() };
        Ok(tempfile::Builder::new().prefix("drover-").permissions(Permissions::from_mode(0o700)).tempdir_in(parent)?)
    }

    /// As [`Self::enclose`], for code that calls the cluster. It cannot read the gateway's Kerberos tickets.
    pub async fn enclose_with_tokens(&self, mut command: Command, readable: Option<&Path>) -> Result<Command> {
        if let Some((cluster, folder)) = self.cluster.as_ref().zip(command.as_std().get_current_dir())
            && let file = folder.join(TOKENS_FILE)
            && cluster.delegate(&file).await?
        {
            command.env("HADOOP_TOKEN_FILE_LOCATION", file);
        }
        self.enclose(command, readable)
    }

    /// Takes a `Tethered::command` whose outputs are not yet set. It may write only to its working folder.
    pub fn enclose(&self, command: Command, readable: Option<&Path>) -> Result<Command> {
        let Some(user) = &self.user else { return Ok(command) };
        let walls = WALLS.get().context("a user's code runs only on a gateway with --users")?;
        let inner = command.as_std();
        let folder = inner.get_current_dir().context("confined code needs a working folder")?;
        // Unlike the path of the program, this survives an upgrade.
        let mut outer = Command::new("/proc/self/exe");
        outer.arg0("drover-gateway").arg("confine");
        let hidden = walls.hidden.iter().map(|path| ("--hidden", path.as_path()));
        let readable = self.uploads.as_deref().into_iter().chain(readable).map(|path| ("--readable", path));
        let writable = walls.writable.iter().map(PathBuf::as_path).chain([folder]).map(|path| ("--writable", path));
        for (option, path) in hidden.chain(readable).chain(writable) {
            outer.arg(option).arg(path);
        }
        outer.arg("--").arg(inner.get_program()).args(inner.get_args());

        outer.env_clear().envs(env::vars_os().filter(|(name, _)| name.to_str().is_some_and(|name| walls.passes(name))));
        outer.envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let others = env::var("JAVA_TOOL_OPTIONS").unwrap_or_default();
        let temporary = format!("{others} -Djava.io.tmpdir={}", folder.display());
        outer.env("JAVA_TOOL_OPTIONS", temporary.trim_start()).env("TMPDIR", folder).env("HADOOP_PROXY_USER", user);
        outer.current_dir(folder).stdin(Stdio::piped()).process_group(0);
        Ok(outer)
    }
}

/// Whether a variable or a setting is likely to hold a secret.
pub fn names_secret(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SECRET_WORDS.iter().any(|word| name.contains(word)) || name.contains(".key")
}

/// Without links, as far as the path exists.
fn resolved(path: &Path) -> PathBuf {
    fs::canonicalize(path).unwrap_or_else(|_| match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) => resolved(parent).join(name),
        _ => path.to_owned(),
    })
}

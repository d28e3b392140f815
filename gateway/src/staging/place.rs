//! The ways to make and remove a folder where the engines see it.

use std::fs::DirBuilder;
use std::io::ErrorKind;
use std::os::unix::fs::DirBuilderExt;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, bail};
use tokio::time::sleep;

use crate::cluster::Cluster;
use crate::confine::Cell;
use crate::engines::Engines;
use crate::limits::{TEXT_BYTES, shorten};
use crate::lock;
use crate::pig::Ending;

/// What is made inside then ignores its maker's umask, so each engine can read it and the gateway can remove it.
const OPEN_TO_ALL: &str = "default:user::rwx,default:group::rwx,default:other::rwx";
const PIG_TIME: Duration = Duration::from_secs(120);

pub enum Place {
    /// The sandbox's engines run as the gateway's user.
    Local,
    Cluster(Arc<Cluster>),
    /// Through the `fs` commands of a site's Pig.
    Pig,
}

/// What keeps others out of a run's folder.
#[derive(Clone)]
pub enum Gate {
    /// The user has chosen it, and so who may enter.
    Parent,
    /// The folder is private, but for these entries. They let in the users that HiveServer2 may run as.
    Acl(String),
}

impl Gate {
    /// For a job that runs as this user.
    pub fn also_for(&self, user: Option<&str>) -> Self {
        match (self, user.map(|name| format!("user:{name}:--x"))) {
            // Hadoop refuses an entry that is there twice.
            (Self::Acl(entries), Some(own)) if !entries.contains(&own) => Self::Acl(format!("{entries},{own}")),
            _ => self.clone(),
        }
    }
}

impl Place {
    pub async fn create(&self, engines: &Engines, gate: &Gate, [parent, outer, inner]: [&str; 3]) -> Result<()> {
        if let Self::Local = self {
            return Ok(DirBuilder::new().recursive(true).mode(0o700).create(inner)?);
        }
        let mut commands = vec![vec!["-mkdir", "-p", outer]];
        match gate {
            Gate::Parent => commands.push(vec!["-chmod", "711", outer]),
            // The parent lies in /tmp, where another user could have made it first. Only its owner can change its mode.
            Gate::Acl(_) => commands.extend([vec!["-chmod", "700", outer], vec!["-chmod", "711", parent]]),
        }
        commands.extend([vec!["-mkdir", inner], vec!["-chmod", "777", inner]]);
        commands.push(vec!["-setfacl", "-m", OPEN_TO_ALL, inner]);
        if let Gate::Acl(entries) = gate {
            commands.push(vec!["-setfacl", "-m", entries, outer]);
        }
        match self.run(engines, &commands).await {
            // Not every file system has ACLs.
            Err(error) if error.to_string().contains("setfacl") => Ok(()),
            result => result,
        }
    }

    pub async fn remove(&self, engines: &Engines, path: &str) -> Result<()> {
        match self {
            Self::Local => match tokio::fs::remove_dir_all(path).await {
                Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => bail!(error),
                _ => Ok(()),
            },
            _ => self.run(engines, &[vec!["-rm", "-r", "-f", "-skipTrash", path]]).await,
        }
    }

    /// Runs commands of `hadoop fs`, up to the first that fails.
    pub async fn run(&self, engines: &Engines, commands: &[Vec<&str>]) -> Result<()> {
        if let Self::Cluster(cluster) = self {
            for command in commands {
                cluster.fs(command).await?;
            }
            return Ok(());
        }
        let script: String = commands.iter().map(|command| format!("fs {};\n", command.join(" "))).collect();
        let said = Mutex::new(String::new());
        let listener = |_, line: &str| lock(&said).extend([&shorten(line, TEXT_BYTES), "\n"]);
        match engines.run_pig(&script, None, &Cell::default(), &listener, sleep(PIG_TIME)).await? {
            Ending::Succeeded => Ok(()),
            Ending::Stopped => bail!("Pig has not finished within {} s", PIG_TIME.as_secs()),
            _ => bail!(crate::jobs::pig_fs_failure(&lock(&said))),
        }
    }
}

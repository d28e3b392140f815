//! The sandbox's Pig: one JVM that runs script after script, and is started whenever there is none.

use std::fs::{self, DirBuilder};
use std::os::fd::OwnedFd;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result};
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::ChildStderr;
use tokio::sync::Mutex;

use super::settings::{self, Settings};
use super::{jars, java};
use crate::jvm::Report;
use crate::pig::{self, Ending, Listener, Stream};
use crate::tether::Tethered;

const SETTINGS: &str = include_str!("../../sandbox/pig.properties");
const JVM_OPTIONS: &str = include_str!("../../sandbox/pig.jvm");
/// Hadoop keeps some kilobytes of metrics for each job that it has run, so no JVM is kept for ever.
const SCRIPTS_PER_JVM: usize = 2000;

/// The JVM's working folder, and that of Hadoop's own files. Each script finds both empty.
const WORK: &str = "work";
const SCRATCH: &str = "scratch";

pub struct WarmPig {
    folder: PathBuf,
    /// The user's own, which win over ours.
    settings: Settings,
    idle: Mutex<Option<Jvm>>,
}

/// Runs `WarmPig.java`.
struct Jvm {
    process: Tethered,
    /// Its standard output, and the way to ask for a run.
    socket: BufReader<UnixStream>,
    log: BufReader<ChildStderr>,
    scripts: usize,
}

impl WarmPig {
    pub fn new(folder: PathBuf, settings: Settings) -> Self {
        Self { folder, settings, idle: Mutex::default() }
    }

    pub async fn start(&self, waiting: Report<'_>) -> Result<()> {
        let jvm = self.take_or_launch(waiting).await?;
        *self.idle.lock().await = Some(jvm);
        Ok(())
    }

    /// Nothing else stops local tasks, so `stop` kills the JVM.
    pub async fn run(&self, script: &str, listener: Listener<'_>, stop: impl Future) -> Result<Ending> {
        let mut jvm = self.take_or_launch(&|reason| listener(Stream::Log, reason)).await?;
        let work = self.folder.join(WORK);
        empty(&self.folder.join(SCRATCH))?;
        empty(&work)?;
        pig::write_files(&work, script)?;
        let ending = tokio::select! { ending = jvm.run(listener) => ending, _ = stop => Ending::Stopped };
        if matches!(ending, Ending::Succeeded | Ending::Failed)
            && jvm.scripts < SCRIPTS_PER_JVM
            && !starts_interpreter(script)
        {
            *self.idle.lock().await = Some(jvm);
        } else {
            jvm.process.kill().await;
        }
        pig::read_error_file(&work, listener).await;
        Ok(ending)
    }

    pub async fn stop(&self) {
        if let Some(jvm) = self.idle.lock().await.take() {
            jvm.process.kill().await;
        }
    }

    async fn take_or_launch(&self, waiting: Report<'_>) -> Result<Jvm> {
        if let Some(mut jvm) = self.idle.lock().await.take()
            && !jvm.process.has_exited()
        {
            return Ok(jvm);
        }
        let class_path = jars::warm_pig_class_path(waiting).await?;
        waiting("Starting Pig");
        let settings = self.lay_out().with_context(|| format!("cannot write to {}", self.folder.display()))?;
        let (socket, its_end) = std::os::unix::net::UnixStream::pair()?;
        socket.set_nonblocking(true)?;
        let mut command = java::isolated(&[vec![self.folder.join("conf")], class_path].concat())?;
        command
            .args(["@../conf/pig.jvm", "drover.WarmPig"])
            .args(pig::arguments("local", &settings))
            .current_dir(self.folder.join(WORK))
            .stdout(OwnedFd::from(its_end))
            .stderr(Stdio::piped());
        let mut process = Tethered::spawn(&mut command).context("cannot start Java")?;
        let log = BufReader::new(process.take_output().1.expect("piped"));
        Ok(Jvm { process, socket: BufReader::new(UnixStream::from_std(socket)?), log, scripts: 0 })
    }

    /// Returns the settings, which Pig must be given as arguments too, or its own defaults would win.
    fn lay_out(&self) -> Result<Settings> {
        let scratch = self.folder.join(SCRATCH);
        let ours = settings::parse(SETTINGS, &[("@SCRATCH", scratch.to_str().context("its name is not UTF-8")?)]);
        let settings = [ours, self.settings.clone()].concat();
        ["conf", "tmp", WORK].iter().try_for_each(|name| empty(&self.folder.join(name)))?;
        for (name, text) in [
            ("core-default.xml", settings::xml(&settings)),
            ("mapred-default.xml", settings::xml(&[])),
            ("yarn-default.xml", settings::xml(&[])),
            ("pig.jvm", JVM_OPTIONS.to_owned()),
        ] {
            fs::write(self.folder.join("conf").join(name), text)?;
        }
        Ok(settings)
    }
}

impl Jvm {
    async fn run(&mut self, listener: Listener<'_>) -> Ending {
        self.scripts += 1;
        // If the JVM is gone, its last words are still to be read.
        let _ = self.socket.write_all(b"\n").await;
        let output = pig::read_lines(&mut self.socket, Stream::Output, listener);
        let (ending, _) = tokio::join!(output, pig::read_lines(&mut self.log, Stream::Log, listener));
        ending.unwrap_or(Ending::Died)
    }
}

/// Pig has one interpreter of each language, which would give a later script the functions of this one.
fn starts_interpreter(script: &str) -> bool {
    let is_word = |statement: &str, word: &str| statement.split_whitespace().any(|it| it.eq_ignore_ascii_case(word));
    script.split([';', '\n']).any(|statement| is_word(statement, "register") && is_word(statement, "using"))
}

/// Keeps the folder itself, which a process may be working in.
fn empty(folder: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let remove = if entry.file_type()?.is_dir() { fs::remove_dir_all } else { fs::remove_file };
        remove(entry.path()).with_context(|| format!("cannot empty {}", folder.display()))?;
    }
    Ok(())
}

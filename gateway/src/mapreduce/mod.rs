//! Builds the users' MapReduce programs, and runs each in a JVM of its own. It knows nothing of jobs.
//!
//! The work is done by the classes in `java/`, which get a [`Request`] and answer with messages.

mod archive;
mod build;
mod builder;
mod message;
mod printed;
mod process;
mod request;
mod run;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

pub use build::Built;
use builder::Builder;
pub use message::{Fault, News};
use request::Request;
pub use run::Run;

use crate::hadoop::Hadoop;
use crate::jvm::Classes;
use crate::lock;
use crate::options::Options;
use crate::uploads::{self, Folder};

pub type Listener<'a> = &'a (dyn Fn(News) + Sync);

macro_rules! java {
    ($name:literal) => {
        ($name, include_str!(concat!("java/", $name)))
    };
}

const CLASSES: Classes = Classes {
    files: &[
        java!("Builder.java"),
        java!("Causes.java"),
        java!("Compiler.java"),
        java!("Driver.java"),
        java!("Fetch.java"),
        java!("Follower.java"),
        java!("Gateway.java"),
        java!("Jars.java"),
        java!("Launcher.java"),
        java!("Lines.java"),
        java!("LocalTasks.java"),
        java!("MainClass.java"),
        java!("MapCount.java"),
        java!("NewLines.java"),
        java!("Program.java"),
        java!("Refusal.java"),
        java!("Request.java"),
        java!("Settings.java"),
        java!("Shares.java"),
        java!("Stage.java"),
        java!("Stages.java"),
        java!("Submissions.java"),
        ("drover-provider", "drover.mapreduce.Submissions"),
        // Only the sandbox's settings name these.
        ("BareFileSystem.java", include_str!("../../sandbox/BareFileSystem.java")),
        ("WithoutShell.java", include_str!("../../sandbox/WithoutShell.java")),
        ("drover-log4j.properties", include_str!("../../sandbox/hadoop-log4j.properties")),
    ],
    borrowed: None,
};

/// The oldest Java that Hadoop 3 runs on, and the sandbox's.
const SITE_JAVA: u32 = 8;
const SANDBOX_JAVA: u32 = 17;

pub struct MapReduce {
    hadoop: Hadoop,
    /// The Java that sources are compiled for.
    release: u32,
    time_limit: Duration,
    builder: tokio::sync::Mutex<Option<Builder>>,
    /// Made on first need. The next gateway removes it if this one is killed.
    folder: Mutex<Option<Folder>>,
}

impl MapReduce {
    pub fn new(options: &Options) -> Result<Option<Self>> {
        if !options.sandbox && options.hadoop.is_none() {
            return Ok(None);
        }
        let hadoop = Hadoop::new(options.hadoop.as_deref(), options.hadoop_conf.clone())?;
        let release = options.java_release.unwrap_or(if options.sandbox { SANDBOX_JAVA } else { SITE_JAVA });
        Ok(Some(Self::on(hadoop, release, Duration::from_secs(options.hadoop_time_limit.into()))))
    }

    fn on(hadoop: Hadoop, release: u32, time_limit: Duration) -> Self {
        Self { hadoop, release, time_limit, builder: Default::default(), folder: Mutex::default() }
    }

    pub fn remove_files(&self) {
        lock(&self.folder).take().inspect(Folder::remove);
    }

    async fn own_jar(&self, listener: Listener<'_>) -> Result<PathBuf> {
        self.hadoop.jar(&CLASSES, &|reason| listener(News::Log(reason.to_owned()))).await
    }

    fn folder(&self) -> Result<PathBuf> {
        let mut folder = lock(&self.folder);
        // Whatever tidies temporary folders may have removed it.
        let present = match folder.take().filter(|folder| folder.path.is_dir()) {
            Some(folder) => folder,
            None => uploads::private_folder("drover-programs-").context("cannot make a folder for programs")?,
        };
        Ok(folder.insert(present).path.clone())
    }

    fn scratch(&self) -> Result<TempDir> {
        Ok(TempDir::with_prefix_in("step-", self.folder()?)?)
    }
}

/// Fetches and builds all that the sandbox needs to run a program.
pub async fn prepare_sandbox() -> Result<()> {
    let sandbox = MapReduce::on(Hadoop::new(None, Vec::new())?, SANDBOX_JAVA, Duration::ZERO);
    let archive = sandbox.archive(&drop).await;
    sandbox.remove_files();
    archive.map(drop)
}

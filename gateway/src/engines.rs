//! What jobs run on: a site's HiveServer2 and Pig, or the sandbox's.

use std::collections::BTreeSet;
use std::time::Duration;

use drover_protocol::{Action, Job};

use crate::confine::Cell;
use crate::hive::Server;
use crate::limits;
use crate::mapreduce::MapReduce;
use crate::pig::{Ending, Launcher, Listener};
use crate::sandbox::{Report, Sandbox};

const JOBS_AT_ONCE_ON_A_SITE: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Engine {
    Hive,
    Pig,
    /// Runs MapReduce programs.
    Hadoop,
    /// Builds them.
    Java,
}

impl Engine {
    pub fn of(action: &Action) -> Self {
        match action {
            Action::Hive { .. } => Self::Hive,
            Action::Pig { .. } => Self::Pig,
            Action::MapReduce(_) => Self::Hadoop,
            Action::Build(_) => Self::Java,
        }
    }

    pub fn needed_by(job: &Job) -> BTreeSet<Self> {
        job.steps.iter().map(|step| Self::of(&step.action)).collect()
    }

    pub fn absence(self) -> String {
        let (name, option) = match self {
            Self::Hive => ("Hive", "--hive HOST:PORT"),
            Self::Pig => ("Pig", "--pig PROGRAM"),
            Self::Hadoop | Self::Java => ("Hadoop", "--hadoop PROGRAM"),
        };
        format!(
            "the job is for {name}, and this gateway was started without {option}, or its like for the job's cluster"
        )
    }
}

pub struct Engines {
    pub host: Host,
    /// The sandbox always has it.
    pub mapreduce: Option<MapReduce>,
    pub pig_time_limit: Duration,
}

pub enum Host {
    Site { hive: Option<Server>, pig: Option<Launcher> },
    Sandbox(Box<Sandbox>),
}

impl Engines {
    pub fn present(&self) -> impl Iterator<Item = Engine> {
        let (hive, pig) = match &self.host {
            Host::Site { hive, pig } => (hive.is_some(), pig.is_some()),
            Host::Sandbox(_) => (true, true),
        };
        let hadoop = self.mapreduce.is_some();
        let all = [(Engine::Hive, hive), (Engine::Pig, pig), (Engine::Hadoop, hadoop), (Engine::Java, hadoop)];
        all.into_iter().filter_map(|(engine, is_present)| is_present.then_some(engine))
    }

    pub fn sandbox(&self) -> Option<&Sandbox> {
        match &self.host {
            Host::Site { .. } => None,
            Host::Sandbox(sandbox) => Some(sandbox),
        }
    }

    pub fn jobs_at_once(&self, engine: Engine) -> usize {
        match self.host {
            // A build is over in a moment, and must not wait for a job that has one among its steps.
            _ if engine == Engine::Java => limits::QUEUED_JOBS,
            Host::Site { .. } => JOBS_AT_ONCE_ON_A_SITE,
            // In local mode, jobs share static state and read each other's input.
            Host::Sandbox(_) => 1,
        }
    }

    /// Returns once the engine can take a job. Until then, `waiting` hears why not.
    pub async fn start(&self, engine: Engine, waiting: Report<'_>) -> Result<(), String> {
        match (self.sandbox(), engine) {
            (None, _) | (_, Engine::Hadoop | Engine::Java) => Ok(()),
            (Some(sandbox), Engine::Hive) => sandbox.hive(waiting).await.map(drop),
            (Some(sandbox), Engine::Pig) => sandbox.pig.start(waiting).await.map_err(|error| format!("{error:#}")),
        }
    }

    /// The server to connect to, once it is up.
    pub async fn hive(&self, waiting: impl Fn(&str)) -> Result<Server, String> {
        match &self.host {
            Host::Site { hive, .. } => hive.clone().ok_or_else(|| Engine::Hive.absence()),
            Host::Sandbox(sandbox) => sandbox.hive(waiting).await,
        }
    }

    /// Runs a script to its end, or until `stop` comes.
    pub async fn run_pig(
        &self,
        script: &str,
        tags: Option<&str>,
        cell: &Cell,
        listener: Listener<'_>,
        stop: impl Future,
    ) -> anyhow::Result<Ending> {
        match &self.host {
            Host::Site { pig: Some(launcher), .. } => launcher.run(script, tags, cell, listener, stop).await,
            Host::Site { pig: None, .. } => anyhow::bail!(Engine::Pig.absence()),
            Host::Sandbox(sandbox) => sandbox.pig.run(script, listener, stop).await,
        }
    }
}

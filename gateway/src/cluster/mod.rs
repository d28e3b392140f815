//! A site's YARN and file system, reached through Hadoop's own client. It knows nothing of jobs.

mod client;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use drover_protocol::Application;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;
use tokio::time::timeout;

use client::Client;

use crate::hadoop::Hadoop;
use crate::options::Options;

/// What tags an application of MapReduce, and one of Tez.
pub const TAG_SETTINGS: [&str; 2] = ["mapreduce.job.tags", "tez.application.tags"];

/// How long an answer may take: from the ResourceManager, from several servers in turn, and for a file of any size.
const SHORT: Duration = Duration::from_secs(15);
const LONG: Duration = Duration::from_secs(60);
const COPY: Duration = Duration::from_secs(600);

pub struct Cluster {
    /// How long YARN may be silent before a job fails.
    pub patience: Duration,
    hadoop: Hadoop,
    /// Started for the first job, and again if it has died.
    client: Mutex<Option<Arc<Client>>>,
}

/// What the site's configuration says.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Site {
    pub has_yarn: bool,
    /// The URI of the default one.
    pub file_system: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Sighting {
    pub application: Application,
    pub tags: Vec<String>,
    pub is_tez: bool,
    pub is_live: bool,
}

#[derive(Deserialize)]
pub struct FailedTask {
    pub task: String,
    pub trace: String,
    pub log: String,
}

impl Cluster {
    /// There is one if the gateway has a site's Hadoop.
    pub fn at_site(options: &Options) -> Result<Option<Self>> {
        let Some(launcher) = &options.hadoop else { return Ok(None) };
        let hadoop = Hadoop::new(Some(launcher), options.hadoop_conf.clone())?;
        Ok(Some(Self { patience: Duration::from_secs(options.yarn_timeout.into()), hadoop, client: Mutex::default() }))
    }

    pub async fn site(&self) -> Result<Site> {
        self.ask(&["site"], LONG).await.context("cannot run Hadoop's client with --hadoop")
    }

    /// Those with the tag, and those that YARN knows among the ids. If the gateway dies before it has called
    /// [`Self::forget`], all but the `borrowed` ones are killed.
    pub async fn applications(&self, tag: &str, ours: &[String], borrowed: &[String]) -> Result<Vec<Sighting>> {
        self.ask(&["applications", tag, &ours.join(","), &borrowed.join(",")], SHORT).await
    }

    pub async fn forget(&self, tag: &str) {
        // A client that has died has forgotten it too.
        let _ = self.ask::<()>(&["forget", tag], SHORT).await;
    }

    pub async fn kill(&self, id: &str) -> Result<()> {
        self.ask(&["kill", id], SHORT).await
    }

    /// `task` names one of Tez, and is empty for any other application.
    pub async fn failed_task(&self, id: &str, task: &str) -> Result<FailedTask> {
        self.ask(&["failedTask", id, task], LONG).await
    }

    /// As `hadoop fs`.
    pub async fn fs(&self, arguments: &[&str]) -> Result<()> {
        self.ask(&[&["fs"], arguments].concat(), if arguments.contains(&"-put") { COPY } else { LONG }).await
    }

    async fn ask<T: DeserializeOwned>(&self, words: &[&str], time: Duration) -> Result<T> {
        let client = match &mut *self.client.lock().await {
            Some(client) if client.is_alive() => client.clone(),
            slot => slot.insert(Arc::new(Client::start(&self.hadoop).await?)).clone(),
        };
        let answer = timeout(time, client.ask(words)).await;
        answer.ok().with_context(|| format!("the cluster has not answered for {} s", time.as_secs()))?
    }
}

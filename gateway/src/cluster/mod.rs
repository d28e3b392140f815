//! A site's YARN and file system, reached through Hadoop's own client. It knows nothing of jobs.

mod client;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use drover_protocol::Application;
use drover_protocol::catalog::Entry;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::Mutex;
use tokio::time::timeout;

use client::Client;

use crate::hadoop::Hadoop;
use crate::options::Options;

/// What tags an application of MapReduce, and one of Tez.
pub const TAG_SETTINGS: [&str; 2] = ["mapreduce.job.tags", "tez.application.tags"];
/// The first job of a script or a driver must leave its tokens to the next.
pub const KEEP_TOKENS: (&str, &str) = ("mapreduce.job.complete.cancel.delegation.tokens", "false");

/// How long an answer may take: from the ResourceManager, from several servers in turn, and for a file of any size.
const SHORT: Duration = Duration::from_secs(15);
const LONG: Duration = Duration::from_secs(60);
const COPY: Duration = Duration::from_secs(600);

#[derive(Clone)]
pub struct Cluster {
    /// How long YARN may be silent before a job fails.
    pub patience: Duration,
    hadoop: Arc<Hadoop>,
    /// Whom it acts for, as Hadoop's proxy user. Empty for the gateway itself.
    user: String,
    /// Started for the first job, and again if it has died.
    client: Arc<Mutex<Option<Arc<Client>>>>,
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
        let hadoop = Arc::new(Hadoop::new(Some(launcher), options.hadoop_conf.clone())?);
        let patience = Duration::from_secs(options.yarn_timeout.into());
        Ok(Some(Self { patience, hadoop, user: String::new(), client: Arc::default() }))
    }

    /// The same cluster, with this user's rights.
    pub fn acting_for(&self, user: Option<&str>) -> Self {
        Self { user: user.unwrap_or_default().to_owned(), ..self.clone() }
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

    /// The first `most` of a folder's entries whose names hold `search`, and how many those are in all.
    pub async fn list(&self, path: &str, search: &str, most: usize) -> Result<(Vec<Entry>, usize)> {
        self.ask(&["list", path, search, &most.to_string()], LONG).await
    }

    /// Writes the user's delegation tokens to a file, and says so, if the cluster has Kerberos.
    pub async fn delegate(&self, file: &Path) -> Result<bool> {
        let tokens = self.ask(&["delegate", &file.to_string_lossy()], LONG).await;
        tokens.with_context(|| format!("cannot get the cluster's tokens for `{}`", self.user))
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
        let answer = timeout(time, client.ask(&self.user, words)).await;
        answer.ok().with_context(|| format!("the cluster has not answered for {} s", time.as_secs()))?
    }
}

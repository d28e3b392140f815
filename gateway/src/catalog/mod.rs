//! Answers questions about the metastore and the file system. It only reads, and starts no task, so it needs no turn.

mod description;
mod folders;
mod listing;
mod metastore;

use std::sync::Mutex;
use std::time::Duration;

use drover_protocol::catalog::{Answer, Question};
use tokio::sync::Semaphore;
use tokio::time::timeout;

use listing::Listing;
use metastore::Metastore;

use crate::cluster::Cluster;
use crate::engines::{Engine, Engines};
use crate::hive::{self, Session};
use crate::jobs::hive_cause;
use crate::lock;

/// Less than the minute for which clients wait.
const TIME: Duration = Duration::from_secs(50);
/// How long a question waits for the sandbox's Hive, before the caller hears that it is starting.
const PATIENCE: Duration = Duration::from_secs(2);

/// Each question holds a session of Hive's.
static AT_ONCE: Semaphore = Semaphore::const_new(8);

#[derive(Debug, PartialEq)]
pub enum Fault {
    /// Asking again would not help.
    Refused(String),
    Unavailable(String),
}

type Result<T> = std::result::Result<T, Fault>;

impl From<hive::Error> for Fault {
    fn from(error: hive::Error) -> Self {
        match error {
            hive::Error::Refused(said) => Self::Refused(hive_cause(&said)),
            hive::Error::Lost(reason) => Self::Unavailable(reason),
        }
    }
}

pub struct Catalog<'a> {
    pub engines: &'a Engines,
    pub cluster: Option<&'a Cluster>,
    /// Whom the gateway acts for.
    pub user: Option<&'a str>,
}

impl Catalog<'_> {
    pub async fn answer(&self, question: &Question) -> Result<Answer> {
        let in_turn = async {
            let _turn = AT_ONCE.acquire().await;
            match (question, self.cluster) {
                (Question::Folder { path, search }, Some(cluster)) => {
                    folders::through_hadoop(cluster, self.user, path, search).await
                }
                _ => self.ask_hive(question).await,
            }
        };
        let overdue = || Fault::Unavailable(format!("the cluster has not answered for {} s", TIME.as_secs()));
        timeout(TIME, in_turn).await.map_err(|_| overdue())?
    }

    async fn ask_hive(&self, question: &Question) -> Result<Answer> {
        if !self.engines.present().any(|engine| engine == Engine::Hive) {
            let options = if matches!(question, Question::Folder { .. }) { "--hadoop or --hive" } else { "--hive" };
            return Err(Fault::Refused(format!("this gateway was started without {options}")));
        }
        let reason = Mutex::new("Starting Hive".to_owned());
        let Ok(server) = timeout(PATIENCE, self.engines.hive(|why| why.clone_into(&mut lock(&reason)))).await else {
            return Ok(Answer::Waiting { reason: lock(&reason).clone() });
        };
        let server = server.map_err(Fault::Unavailable)?.acting_for(self.user);
        let mut hive = Metastore(Session::open(&server).await?);
        let answer = match question {
            Question::Databases { search } => hive.databases(search).await.map(Listing::finish),
            Question::Tables { database, search } => {
                hive.tables(database.as_deref(), search).await.map(Listing::finish)
            }
            Question::Partitions { table, search } => hive.partitions(table, search).await.map(Listing::finish),
            Question::Folder { path, search } => folders::through_hive(&mut hive, path, search).await,
            Question::Describe { tables } => hive.describe_all(tables).await.map(|tables| Answer::Described { tables }),
        };
        // The answer stands, whether or not this works.
        let _ = hive.0.close().await;
        answer
    }
}

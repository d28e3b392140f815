//! One cluster's turns, and a job's way through them.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use drover_protocol::{Event, Job, Outcome};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::runner::Runner;
use super::{Entry, blame};
use crate::engines::Engine;
use crate::sites::Site;
use crate::staging::Folder;

pub struct Queue {
    pub site: Site,
    /// For each engine that the site has. A job does not wait for those of another engine.
    turns: BTreeMap<Engine, Semaphore>,
}

impl Queue {
    pub fn new(site: Site) -> Self {
        let engines = &site.engines;
        Self { turns: engines.present().map(|it| (it, Semaphore::new(engines.jobs_at_once(it)))).collect(), site }
    }

    pub fn has(&self, engine: Engine) -> bool {
        self.turns.contains_key(&engine)
    }

    pub async fn run(&self, job: &mut Job, entry: &Entry) -> Outcome {
        let Site { engines, staging, .. } = &self.site;
        let mut folder = staging.plan(job, entry.caller.proxy_user()).await;
        let mut turns = Vec::new();
        let preparation = async {
            match self.prepare(job, entry, &mut turns, folder.as_mut()).await {
                Ok(outcome) => outcome,
                Err(error) => Outcome::Failed(blame::of_job(format!("{error:#}"))),
            }
        };
        let outcome = Runner::new(job, engines, entry).run(preparation).await;
        if let Some(folder) = folder
            && let Err(error) = folder.remove(engines).await
        {
            entry.journal.record(&Event::Warning { step: 0, node: None, message: format!("{error:#}") });
        }
        outcome
    }

    async fn prepare<'a>(
        &'a self,
        job: &Job,
        entry: &Entry,
        turns: &mut Vec<SemaphorePermit<'a>>,
        folder: Option<&mut Folder<'_>>,
    ) -> Result<Outcome> {
        let Some(engines) = entry.cancel.run_until_cancelled(self.take_engines(job, entry)).await else {
            return Ok(Outcome::Cancelled);
        };
        *turns = engines?;
        // If this were given up halfway, the folder might appear after its removal.
        if let Some(folder) = folder {
            folder.create(&self.site.engines).await?;
        }
        Ok(Outcome::Succeeded)
    }

    /// Waits for the job's turn on each of its engines, and for them to start. Builds need neither.
    async fn take_engines(&self, job: &Job, entry: &Entry) -> Result<Vec<SemaphorePermit<'_>>> {
        let waiting = |reason: &str| entry.journal.record(&Event::Waiting { reason: reason.to_owned() });
        let (mut engines, mut turns) = (Engine::needed_by(job), Vec::new());
        engines.remove(&Engine::Java);
        for queue in engines.iter().map(|engine| &self.turns[engine]) {
            if queue.available_permits() == 0 {
                waiting("Another job is running");
            }
            turns.push(queue.acquire().await?);
        }
        for &engine in &engines {
            self.site.engines.start(engine, &waiting).await.map_err(|reason| anyhow!(reason))?;
        }
        if !engines.is_empty() {
            self.reach_yarn(entry).await?;
        }
        Ok(turns)
    }

    pub async fn reach_yarn(&self, entry: &Entry) -> Result<()> {
        if let Some(cluster) = &self.site.cluster
            && cluster.site().await?.has_yarn
        {
            entry.applications.run_on(Arc::new(cluster.acting_for(entry.caller.proxy_user())));
        }
        Ok(())
    }
}

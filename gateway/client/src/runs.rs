//! Sending a job so that it runs once, and reading the gateway's history.

use std::hash::{BuildHasher, RandomState};
use std::io::Write;
use std::time::Duration;

use anyhow::{Context, Result};
use drover_protocol::{Doubt, Job, KEY_HEADER, Page, RunSummary, Submitted};
use reqwest::{Method, RequestBuilder};
use tokio::time::sleep;

use crate::Client;
use crate::client::Unreachable;

/// The pauses before each further try of a call that is safe to repeat.
const RETRY_MILLISECONDS: [u64; 3] = [100, 400, 1500];

impl Client {
    /// Returns the id of a new run.
    pub async fn submit(&self, job: &Job) -> Result<String> {
        Ok(self.send_job(job, None, false).await?.id)
    }

    /// An earlier run with this `key` stands for the job, and with `once` so does one that is under way.
    pub async fn send_job(&self, job: &Job, key: Option<&str>, once: bool) -> Result<Submitted> {
        let key = key.map_or_else(random_key, str::to_owned);
        let request =
            self.request(Method::POST, "api/jobs")?.query(&[("cluster", &self.cluster)]).query(&[("once", once)]);
        let request = request.header("content-type", "application/json").header(KEY_HEADER, key);
        self.start(request.body(serde_json::to_vec(job)?)).await
    }

    pub async fn resume(&self, id: &str, doubt: Option<Doubt>) -> Result<Submitted> {
        self.start(
            self.request(Method::POST, &format!("api/jobs/{id}/resume"))?.query(&[("doubt", doubt.map(Doubt::word))]),
        )
        .await
    }

    /// The caller's runs, the newest first, from the one after `before`.
    pub async fn runs(&self, count: usize, before: Option<&str>) -> Result<Vec<RunSummary>> {
        self.read(self.request(Method::GET, "api/jobs")?.query(&[("limit", count)]).query(&[("before", before)])).await
    }

    pub async fn run(&self, id: &str) -> Result<RunSummary> {
        self.read(self.request(Method::GET, &format!("api/jobs/{id}"))?).await
    }

    pub async fn job(&self, id: &str) -> Result<Job> {
        self.read(self.request(Method::GET, &format!("api/jobs/{id}/job"))?).await
    }

    pub async fn page(&self, id: &str, result: usize, offset: u64, limit: u64) -> Result<Page> {
        let request = self.request(Method::GET, &format!("api/jobs/{id}/results/{result}"))?;
        self.read(request.query(&[("offset", offset), ("limit", limit)])).await
    }

    /// As CSV. The `flags` are the call's own: `exact` and `partial`.
    pub async fn download(&self, id: &str, result: usize, flags: &[(&str, bool)], to: &mut impl Write) -> Result<()> {
        let request = self.request(Method::GET, &format!("api/jobs/{id}/results/{result}/csv"))?;
        let mut response = self.send(request.query(flags)).await?;
        while let Some(chunk) = response.chunk().await.context("the download was broken off")? {
            to.write_all(&chunk)?;
        }
        Ok(to.flush()?)
    }

    /// Where the answer is lost, the gateway knows the call when it comes again.
    async fn start(&self, request: RequestBuilder) -> Result<Submitted> {
        for pause in RETRY_MILLISECONDS {
            match self.read(request.try_clone().expect("its body is in memory")).await {
                Err(error) if error.is::<Unreachable>() => sleep(Duration::from_millis(pause)).await,
                answer => return answer,
            }
        }
        self.read(request).await
    }
}

fn random_key() -> String {
    let part = || RandomState::new().hash_one(0);
    format!("{:016x}{:016x}", part(), part())
}

//! Sending a job so that it runs once, and reading the gateway's history.

use drover_protocol::{Doubt, Job, Page, Role, RunSummary, Submitted};
use gloo_timers::future::TimeoutFuture;
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;

use super::gateway::{Body, Fault, call, json};
use super::{cluster, files};

/// The pauses before each further try. Where an answer is lost, the gateway knows the job again by its key.
const RETRY_MILLISECONDS: [u32; 2] = [200, 1000];

/// If the same job is already publishing, from another tab perhaps, that run stands for it.
pub async fn submit(job: &Job) -> Result<Submitted, Fault> {
    let mut path = cluster::on_chosen("jobs");
    if job.steps.iter().any(|step| step.role == Role::Publish) {
        path += if path.contains('?') { "&once" } else { "?once" };
    }
    let random = || (js_sys::Math::random() * 1e15) as u64;
    let (text, key) = (serde_json::to_string(job).unwrap_or_default(), format!("{:x}-{:x}", random(), random()));
    let mut pauses = RETRY_MILLISECONDS.into_iter();
    loop {
        match (call("POST", &path, Some(Body::Keyed(&text, &key))).await, pauses.next()) {
            (Err(Fault::Unreachable), Some(pause)) => TimeoutFuture::new(pause).await,
            (answer, _) => return json(&answer?).await,
        }
    }
}

pub async fn resume(id: &str, doubt: Option<Doubt>) -> Result<Submitted, Fault> {
    let query = doubt.map(|doubt| format!("?doubt={}", doubt.word())).unwrap_or_default();
    json(&call("POST", &format!("jobs/{id}/resume{query}"), None).await?).await
}

pub async fn list(count: usize, before: Option<&str>) -> Result<Vec<RunSummary>, Fault> {
    let before = before.map(|id| format!("&before={id}")).unwrap_or_default();
    json(&call("GET", &format!("jobs?limit={count}{before}"), None).await?).await
}

pub async fn summary(id: &str) -> Result<RunSummary, Fault> {
    json(&call("GET", &format!("jobs/{id}"), None).await?).await
}

pub async fn job(id: &str) -> Result<Job, Fault> {
    json(&call("GET", &format!("jobs/{id}/job"), None).await?).await
}

pub async fn page(id: &str, result: usize, offset: u64, limit: u64) -> Result<Page, Fault> {
    json(&call("GET", &format!("jobs/{id}/results/{result}?offset={offset}&limit={limit}"), None).await?).await
}

pub async fn download(id: &str, result: usize, file_name: &str) -> Result<(), Fault> {
    let response = call("GET", &format!("jobs/{id}/results/{result}/csv"), Some(Body::Download)).await?;
    Ok(files::download_blob(file_name, JsFuture::from(response.blob()?).await?.unchecked_ref())?)
}

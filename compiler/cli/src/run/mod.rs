//! The client side of `drover run` and `drover sandbox`.

mod files;
pub mod history;
mod local;
pub mod login;
mod report;
mod rows;
pub mod table;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use drover_client::{Client, GATEWAY_VARIABLE, TOKEN_VARIABLE};
use drover_protocol::{Event, Job, Outcome, Submitted};
use tokio::signal::unix::{SignalKind, signal};

use files::Files;
pub use local::SandboxCommand;
use report::Report;
pub use rows::rows_of;

use crate::output::{self, FAULT, WRONG_CALL, fail};

#[derive(clap::Args)]
pub struct RunOptions {
    /// The address that a gateway printed, or its URL after `drover login` or with DROVER_TOKEN [default: the local sandbox]
    #[arg(long, value_name = "URL", env = GATEWAY_VARIABLE, hide_env_values = true)]
    gateway: Option<String>,

    /// One of the gateway's clusters, by name [default: the gateway's own choice]
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,

    /// Show the engine's log, and its whole text of an error
    #[arg(long)]
    log: bool,

    /// Show all counters of MapReduce programs, not only their own and those of rows
    #[arg(long)]
    counters: bool,
}

impl RunOptions {
    /// The gateway that is named, without its token, and the cluster.
    pub fn address(&self) -> Option<String> {
        let gateway = self.gateway.as_ref()?.split('#').next()?.trim_end_matches('/');
        Some(self.cluster.as_ref().map_or_else(|| gateway.to_owned(), |name| format!("{gateway}?cluster={name}")))
    }
}

/// What makes two submissions one run.
#[derive(Default, clap::Args)]
pub struct Sending {
    /// Start a new run even if the same job is under way; by default, that one is followed
    #[arg(long, conflicts_with = "from")]
    again: bool,

    /// Name this run: with the same key and job, the gateway shows that run and starts no other
    #[arg(long, conflicts_with = "from")]
    key: Option<String>,
}

/// Runs `job` to its end. With `json`, standard output gets the gateway's events, one a line.
pub fn run(job: &Job, folder: Option<&Path>, options: &RunOptions, sending: &Sending, json: bool) -> output::Outcome {
    let files = Files::find(job, folder).map_err(|error| complain(&error, FAULT))?;
    let work = async |client: &Client| {
        let report = Report::new(job, options, json);
        let job = files.send(job, client, &report).await?;
        follow(client, client.send_job(&job, sending.key.as_deref(), !sending.again), report).await
    };
    conclude(call(options, work)?)
}

fn conclude(outcome: Outcome) -> output::Outcome {
    match outcome {
        Outcome::Succeeded => Ok(()),
        Outcome::Failed(_) | Outcome::Cancelled => Err(FAULT.into()),
    }
}

/// The gateway's values for parameters that have none.
pub fn offered_parameters(options: &RunOptions) -> output::Outcome<BTreeMap<String, String>> {
    call(options, async |client| Ok(client.status().await?.parameters))
}

pub fn sandbox(command: SandboxCommand) -> output::Outcome {
    block_on(command.perform())?
}

pub fn call<T>(options: &RunOptions, work: impl AsyncFnOnce(&Client) -> Result<T>) -> output::Outcome<T> {
    let token = std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty());
    let token = token.or_else(|| login::kept_token(options.gateway.as_ref()?));
    let named = options.gateway.as_ref().map(|address| Client::new(address, token.as_deref()));
    let named = named.transpose().map_err(|error| complain(&error, WRONG_CALL))?;
    block_on(async {
        let client = match named {
            Some(client) => client,
            // A run on Pig has no use for Hive.
            None => local::find_or_start(&["--lazy"]).await?.client()?,
        };
        work(&client.on_cluster(options.cluster.clone())).await
    })
}

fn block_on<T>(work: impl Future<Output = Result<T>>) -> output::Outcome<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(Into::into).and_then(|runtime| runtime.block_on(work)).map_err(|error| complain(&error, FAULT))
}

fn complain(error: &anyhow::Error, code: u8) -> ExitCode {
    fail(code, format_args!("{error:#}"))
}

/// A first signal cancels the job and waits for its clean-up. A second one stops waiting.
async fn follow(
    client: &Client,
    start: impl Future<Output = Result<Submitted>>,
    mut report: Report<'_>,
) -> Result<Outcome> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut signalled = async || tokio::select! { _ = interrupt.recv() => (), _ = terminate.recv() => () };
    let Submitted { id, is_known } = start.await?;
    report.sees_start = !is_known;
    if is_known {
        report.say(&format!("The gateway already has this job, as run {id}. Following that run."));
    }
    let say = report.voice();
    let cancel = async {
        signalled().await;
        say("Cancelling. Press Ctrl-C again to stop waiting.");
        client.cancel(&id).await.context("the job may still be running")?;
        signalled().await;
        bail!("stopped waiting; the gateway goes on cancelling the job")
    };
    tokio::select! { outcome = watch(client, &id, &mut report) => outcome, error = cancel => error }
}

/// Shows a run's events from the first, and then what can be done with it.
async fn watch(client: &Client, id: &str, report: &mut Report<'_>) -> Result<Outcome> {
    let mut events = client.events(id);
    loop {
        let unknown = || format!("the job's outcome is unknown (`drover runs show {id}` asks again)");
        let event = events.next().await.with_context(unknown)?;
        let Event::Finished { outcome, .. } = &event else {
            report.show(&event);
            continue;
        };
        // The outcome must be told even if the gateway has stopped by now.
        let summary = client.run(id).await.ok();
        summary.iter().for_each(|summary| report.learn(summary));
        report.show(&event);
        summary.iter().for_each(|summary| report.advise(summary));
        return Ok(outcome.clone());
    }
}

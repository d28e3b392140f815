//! The client side of `drover run` and `drover sandbox`.

mod files;
mod local;
mod report;
pub mod table;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use drover_client::{Client, GATEWAY_VARIABLE, TOKEN_VARIABLE};
use drover_protocol::{Event, Job, Outcome};
use tokio::signal::unix::{SignalKind, signal};

use files::Files;
pub use local::SandboxCommand;
use report::Report;

use crate::output::{self, FAULT, WRONG_CALL, fail};

#[derive(clap::Args)]
pub struct RunOptions {
    /// The address that a gateway printed, or its URL with the token in DROVER_TOKEN [default: the local sandbox]
    #[arg(long, value_name = "URL", env = GATEWAY_VARIABLE, hide_env_values = true)]
    gateway: Option<String>,

    /// Show the engine's log, and its whole text of an error
    #[arg(long)]
    log: bool,

    /// Show all counters of MapReduce programs, not only their own and those of rows
    #[arg(long)]
    counters: bool,
}

impl RunOptions {
    /// The gateway that is named, without its token.
    pub fn address(&self) -> Option<&str> {
        Some(self.gateway.as_ref()?.split('#').next()?.trim_end_matches('/'))
    }
}

/// Runs `job` to its end. With `json`, standard output gets the gateway's events, one a line.
pub fn run(job: &Job, folder: Option<&Path>, options: &RunOptions, json: bool) -> output::Outcome {
    let files = Files::find(job, folder).map_err(|error| complain(&error, FAULT))?;
    let work = async |client: &Client| {
        let report = Report::new(job, options, json);
        follow(client, &files.send(job, client, &report).await?, report).await
    };
    match call(options, work)? {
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

fn call<T>(options: &RunOptions, work: impl AsyncFnOnce(&Client) -> Result<T>) -> output::Outcome<T> {
    let token = std::env::var(TOKEN_VARIABLE).ok().filter(|token| !token.is_empty());
    let named = options.gateway.as_ref().map(|address| Client::new(address, token.as_deref()));
    let named = named.transpose().map_err(|error| complain(&error, WRONG_CALL))?;
    block_on(async {
        match named {
            Some(client) => work(&client).await,
            // A run on Pig has no use for Hive.
            None => work(&local::find_or_start(&["--lazy"]).await?.client()?).await,
        }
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
async fn follow(client: &Client, job: &Job, mut report: Report<'_>) -> Result<Outcome> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut signalled = async || tokio::select! { _ = interrupt.recv() => (), _ = terminate.recv() => () };
    let id = client.submit(job).await?;
    let mut events = client.events(&id);
    let mut cancelled = false;
    loop {
        tokio::select! {
            event = events.next() => {
                let event = event.context("the job's outcome is unknown")?;
                report.show(&event);
                if let Event::Finished { outcome, .. } = event {
                    return Ok(outcome);
                }
            }
            () = signalled() => {
                if std::mem::replace(&mut cancelled, true) {
                    bail!("stopped waiting; the gateway goes on cancelling the job");
                }
                report.say("Cancelling. Press Ctrl-C again to stop waiting.");
                client.cancel(&id).await.context("the job may still be running")?;
            }
        }
    }
}

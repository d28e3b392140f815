//! Drover's gateway: takes compiled jobs over HTTP, runs them on HiveServer2, and streams what happens.
//!
//! `http` takes the calls, `jobs` queues and runs the jobs, `hive` speaks to the server, and `sandbox` supplies
//! a server where the user has none. Nothing here knows what a workflow is.

mod engine;
mod hive;
mod http;
mod jobs;
mod limits;
mod options;
mod sandbox;
mod serve;

pub use options::Options;
pub use sandbox::AlreadyRunning;

pub async fn run(options: Options) -> anyhow::Result<()> {
    match &options.command {
        None => serve::serve(&options).await,
        Some(options::Command::Beeline { arguments }) => sandbox::beeline(arguments).await,
        Some(options::Command::Fetch) => sandbox::fetch().await,
    }
}

fn random_hex<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

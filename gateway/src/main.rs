use std::process::ExitCode;

use clap::Parser;
use drover_gateway::{AlreadyRunning, Options};

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Err(error) = drover_gateway::run(Options::parse()).await else { return ExitCode::SUCCESS };
    eprintln!("error: {error:#}");
    if error.is::<AlreadyRunning>() { drover_client::ALREADY_RUNNING.into() } else { ExitCode::FAILURE }
}

//! Drover's gateway: takes compiled jobs over HTTP, runs them on Hive, Pig and Hadoop, and streams what happens.
//!
//! `http` takes the calls, `jobs` queues and runs the jobs, `hive` speaks to HiveServer2, `pig` runs scripts,
//! `mapreduce` builds and runs programs on `hadoop`, `cluster` asks a site's YARN and HDFS, `staging` makes the folders
//! between steps, `uploads` keeps the users' jars, and `sandbox` supplies the engines where the user has none. Nothing
//! here knows what a workflow is.

mod audit;
mod catalog;
mod cluster;
mod config;
mod confine;
mod doctor;
mod engines;
mod hadoop;
mod history;
mod hive;
mod http;
mod jobs;
mod jvm;
mod limits;
mod mapreduce;
mod metrics;
mod options;
mod people;
mod pig;
mod sandbox;
mod serve;
mod sharing;
mod sites;
mod staging;
mod tether;
mod uploads;

use std::io::{self, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use options::Options;
pub use sandbox::AlreadyRunning;

pub async fn run(options: Options) -> anyhow::Result<()> {
    match &options.command {
        None => serve::serve(&options).await,
        Some(options::Command::Beeline { arguments }) => sandbox::beeline(arguments).await,
        Some(options::Command::Doctor { arguments }) => doctor::doctor(arguments).await,
        Some(options::Command::Pig { arguments }) => sandbox::plain_pig(arguments).await,
        Some(options::Command::Token) => {
            let token = people::new_token();
            Ok(writeln!(io::stdout(), "token:  {token}\ndigest: {}", people::digest(token.as_bytes()))?)
        }
        Some(options::Command::Confine { walls, command }) => walls.enter(command),
        Some(options::Command::Fetch) => {
            sandbox::fetch().await?;
            mapreduce::prepare_sandbox().await
        }
    }
}

#[expect(deprecated, reason = "the other provider, which has post-quantum algorithms, takes minutes to build")]
fn cryptography() -> Arc<tokio_rustls::rustls::crypto::CryptoProvider> {
    Arc::new(tokio_rustls::rustls::crypto::ring::default_provider())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn random_hex<const BYTES: usize>() -> String {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

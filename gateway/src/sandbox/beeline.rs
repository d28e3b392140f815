//! Runs Hive's own shell, unchanged, against the sandbox.

use std::ffi::OsString;
use std::net::Ipv4Addr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use drover_client::Home;
use drover_protocol::{Action, JOB_VERSION, Job, Role, Step};
use tokio::net::TcpStream;
use tokio::time::sleep;

use super::{jars, java};

const WAIT_FOR_HIVE: Duration = Duration::from_secs(120);
const JAVA_ARGUMENTS: [&str; 4] = [
    "-Xmx512m",
    "-XX:TieredStopAtLevel=1",
    "-Dlog4j.configurationFile=beeline-log4j2.properties",
    "org.apache.hive.beeline.BeeLine",
];

/// Becomes beeline, so it returns only on an error.
pub async fn beeline(arguments: &[OsString]) -> Result<()> {
    java::check_installed().await?;
    let mut all = Vec::from(JAVA_ARGUMENTS.map(OsString::from));
    if !arguments.iter().any(|argument| argument == "-u" || argument == "--help") {
        all.extend(["-u".into(), format!("jdbc:hive2://127.0.0.1:{}", hive_port().await?).into()]);
        all.extend(["-w".into(), Home::from_environment()?.password_file().into()]);
    }
    java::exec(&jars::beeline_class_path().await?, [&all, arguments].concat())
}

/// Waits for Hive to listen, since beeline exits with success when it cannot connect.
async fn hive_port() -> Result<u16> {
    let home = Home::from_environment()?;
    let deadline = Instant::now() + WAIT_FOR_HIVE;
    let mut wake_up = Some(empty_hive_job());
    loop {
        let sandbox = home.running().context("no sandbox is running: `drover sandbox start` starts one")?;
        if TcpStream::connect((Ipv4Addr::LOCALHOST, sandbox.hive_port)).await.is_ok() {
            return Ok(sandbox.hive_port);
        }
        if let Some(job) = wake_up.take() {
            sandbox.client()?.submit(&job).await?;
        }
        ensure!(Instant::now() < deadline, "the sandbox's Hive has not started: see {}", home.path().display());
        sleep(Duration::from_millis(100)).await;
    }
}

/// A lazy sandbox starts its Hive only for a job.
fn empty_hive_job() -> Job {
    let action = Action::Hive { connection: 0, statements: Vec::new() };
    let step =
        Step { title: "Start Hive".to_owned(), node: None, role: Role::Prepare, lane: 0, needs: Vec::new(), action };
    Job { version: JOB_VERSION, name: "beeline".to_owned(), steps: vec![step], ..Job::default() }
}

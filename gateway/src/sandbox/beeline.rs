//! Runs Hive's own shell, unchanged, against the sandbox.

use std::ffi::OsString;
use std::net::Ipv4Addr;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use drover_client::Home;
use tokio::net::TcpStream;
use tokio::time::sleep;

use super::{jars, java};

const WAIT_FOR_HIVE: Duration = Duration::from_secs(120);

/// Becomes beeline, so it returns only on an error.
pub async fn beeline(arguments: &[OsString]) -> Result<()> {
    java::check_installed().await?;
    let mut command = Command::new(java::tool("java"));
    command
        .args(java::options())
        .args(["-Xmx512m", "-XX:TieredStopAtLevel=1", "-Dlog4j.configurationFile=beeline-log4j2.properties"])
        .arg("org.apache.hive.beeline.BeeLine")
        .env("CLASSPATH", jars::join(&jars::beeline_class_path().await?)?)
        .envs([java::UTF8_LOCALE]);
    if !arguments.iter().any(|argument| argument == "-u" || argument == "--help") {
        command.arg("-u").arg(format!("jdbc:hive2://127.0.0.1:{}", hive_port().await?));
    }
    Err(command.args(arguments).exec()).context("cannot start Java")
}

/// Waits for Hive to listen, since beeline exits with success when it cannot connect.
async fn hive_port() -> Result<u16> {
    let home = Home::from_environment()?;
    let deadline = Instant::now() + WAIT_FOR_HIVE;
    loop {
        let port = home.running().context("no sandbox is running: `drover sandbox start` starts one")?.hive_port;
        if TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.is_ok() {
            return Ok(port);
        }
        ensure!(Instant::now() < deadline, "the sandbox's Hive has not started: see {}", home.path().display());
        sleep(Duration::from_millis(100)).await;
    }
}

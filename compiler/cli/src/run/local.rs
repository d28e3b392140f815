//! Finds, starts and stops the user's own sandbox.

use std::env;
use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use drover_client::{ALREADY_RUNNING, Home, RunningSandbox, TOKEN_VARIABLE};
use tokio::time::sleep;

use crate::output::{FAULT, Outcome, print};

const GATEWAY: &str = "drover-gateway";
const IDLE_VARIABLE: &str = "DROVER_IDLE";
const IDLE_SECONDS: &str = "1800";
/// Long enough for a stopping sandbox to clean up after its jobs.
const PATIENCE: Duration = Duration::from_secs(100);
const PAUSE: Duration = Duration::from_millis(10);

#[derive(Clone, Copy, clap::Subcommand)]
pub enum SandboxCommand {
    /// Start the sandbox and its Hive in the background, unless it is running
    Start,
    /// Say whether the sandbox is running; exits with 1 if not
    Status,
    /// Cancel the sandbox's jobs and stop it; its tables are kept
    Stop,
}

impl SandboxCommand {
    pub(super) async fn perform(self) -> Result<Outcome> {
        let home = Home::from_environment()?;
        Ok(match (self, home.running()) {
            (Self::Start, _) => describe(&find_or_start(&[]).await?, &home),
            (Self::Status, Some(sandbox)) => describe(&sandbox, &home),
            (Self::Status, None) => print("The sandbox is not running\n").and(Err(FAULT.into())),
            (Self::Stop, Some(sandbox)) => {
                stop(&sandbox, &home).await?;
                print("The sandbox has stopped\n")
            }
            (Self::Stop, None) => print("The sandbox is not running\n"),
        })
    }
}

fn describe(sandbox: &RunningSandbox, home: &Home) -> Outcome {
    let RunningSandbox { url, pid, hive_port, idle_seconds, .. } = sandbox;
    let stops = idle_seconds.map_or("when told to".to_owned(), |seconds| format!("after {seconds} s without a job"));
    print(&format!(
        "The sandbox is running as process {pid}, and stops {stops}\n\
         Gateway: {url}\nHive:    jdbc:hive2://127.0.0.1:{hive_port}\nFolder:  {}\n\
         Hive takes any user's name, and the password in {}\n",
        home.path().display(),
        home.password_file().display()
    ))
}

async fn stop(sandbox: &RunningSandbox, home: &Home) -> Result<()> {
    sandbox.client()?.stop().await?;
    let deadline = Instant::now() + PATIENCE;
    while home.is_claimed() && home.running().is_none_or(|running| running.pid == sandbox.pid) {
        ensure!(Instant::now() < deadline, "the sandbox (process {}) has not stopped", sandbox.pid);
        sleep(PAUSE).await;
    }
    Ok(())
}

/// Where two callers start one at once, the home's lock picks a gateway, and both callers find that one.
pub async fn find_or_start(options: &[&str]) -> Result<RunningSandbox> {
    let home = Home::from_environment()?;
    let log = home.path().join("gateway.log");
    let deadline = Instant::now() + PATIENCE;
    let mut started: Option<Child> = None;
    loop {
        // The call also keeps an idle sandbox from stopping just now.
        if let Some(sandbox) = home.running()
            && sandbox.client()?.status().await.is_ok()
        {
            return Ok(sandbox);
        }
        match started.as_mut().map(Child::try_wait).transpose()? {
            None if !home.is_claimed() => {
                home.create()?;
                // Appending keeps the lines of racing gateways apart.
                let log = File::options().create(true).append(true).open(&log)?;
                log.set_len(0)?;
                started = Some(start(&home, options, log)?);
            }
            Some(Some(exit)) if exit.code() == Some(ALREADY_RUNNING.into()) => started = None,
            Some(Some(exit)) => {
                let said = fs::read_to_string(&log).unwrap_or_default();
                let reason = said.lines().find_map(|line| line.strip_prefix("error: "));
                bail!("the sandbox did not start: {}", reason.map_or(exit.to_string(), str::to_owned));
            }
            _ => (),
        }
        ensure!(Instant::now() < deadline, "the sandbox does not answer: see {}", log.display());
        sleep(PAUSE).await;
    }
}

/// The gateway holds none of the caller's pipes, and is out of reach of the caller's Ctrl-C.
fn start(home: &Home, options: &[&str], log: File) -> Result<Child> {
    let beside = env::current_exe().ok().map(|own| own.with_file_name(GATEWAY)).filter(|path| path.is_file());
    Command::new(beside.unwrap_or_else(|| GATEWAY.into()))
        .args(options)
        .args(["--sandbox", "--port", "0", "--idle"])
        .arg(env::var_os(IDLE_VARIABLE).unwrap_or_else(|| IDLE_SECONDS.into()))
        .env("DROVER_HOME", home.path())
        .env_remove(TOKEN_VARIABLE)
        .current_dir(home.path())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(log)
        .process_group(0)
        .spawn()
        .with_context(|| format!("cannot start `{GATEWAY}`, which should be beside this program or on the path"))
}

//! A real HiveServer2 and a real Pig on this machine, which live and die with the gateway.

mod beeline;
mod examples;
mod hadoop;
mod jars;
mod java;
mod plain_pig;
mod server;
mod settings;
mod supervisor;
mod warm_pig;
mod warm_up;

use std::collections::BTreeMap;
use std::fmt;
use std::fs::File;
use std::net::{Ipv4Addr, TcpListener};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use drover_client::{Home, write_secret};
use tokio::sync::watch;
use tokio::time::sleep;

pub use beeline::beeline;
pub use hadoop::{HADOOP_JVM_OPTIONS, hadoop_settings};
pub use jars::hadoop_class_path;
pub use java::isolated;
pub use plain_pig::plain_pig;
use server::Setup;
use supervisor::Phase;
use warm_pig::WarmPig;

use crate::hive::Server;
pub use crate::jvm::Report;
use crate::options::Options;

/// How long another sandbox may hold the home without saying where it is, as it does while it starts or stops.
const HANDOVER_TIME: Duration = Duration::from_secs(90);

pub struct Sandbox {
    pub home: Home,
    pub hive_port: u16,
    pub pig: WarmPig,
    setup: Setup,
    server: Server,
    phase: watch::Sender<Phase>,
    _claim: File,
}

/// Another gateway has the sandbox's home.
#[derive(Debug)]
pub struct AlreadyRunning(String);

impl fmt::Display for AlreadyRunning {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a sandbox is already running at {}: `drover sandbox stop` stops it", self.0)
    }
}

impl std::error::Error for AlreadyRunning {}

impl Sandbox {
    /// Returns at once, while Hive is fetched and started in the background.
    pub async fn start(home: Home, options: &Options, login: impl FnOnce(String, String) -> Server) -> Result<Self> {
        java::check_installed().await?;
        let claim = claim(&home, options.idle.is_none()).await?;
        examples::unpack(&home).context("cannot unpack the examples' data")?;
        let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?;
        let server = login(address.to_string(), password(&home)?);
        let setup =
            Setup { folder: home.path().join("hive"), port: address.port(), settings: options.hive_conf.clone() };
        let phase = supervisor::spawn(setup.clone(), server.clone(), options.lazy);
        let pig = WarmPig::new(home.path().join("pig"), options.pig_conf.clone());
        Ok(Self { home, hive_port: address.port(), pig, setup, server, phase, _claim: claim })
    }

    pub fn parameters(&self) -> BTreeMap<String, String> {
        BTreeMap::from([("examples".to_owned(), examples::folder(&self.home).to_string_lossy().into_owned())])
    }

    /// Waits until Hive is up. If its last start failed, that is tried once more: the cause may be mended by now.
    pub async fn hive(&self, waiting: impl Fn(&str)) -> Result<Server, String> {
        if matches!(*self.phase.borrow(), Phase::Asleep | Phase::Failed(_)) {
            self.phase.send_replace(Phase::Restart);
        }
        let mut phases = self.phase.subscribe();
        loop {
            match &*phases.borrow_and_update() {
                Phase::Ready => return Ok(self.server.clone()),
                Phase::Failed(reason) => return Err(reason.clone()),
                Phase::Stop | Phase::Stopped => return Err("the sandbox is stopping".to_owned()),
                Phase::Starting(reason) => waiting(reason),
                Phase::Asleep | Phase::Restart => (),
            }
            let _ = phases.changed().await;
        }
    }

    /// Kills a running Hive and returns once it is gone, with the reason if it was dead already and that is known.
    /// A new one starts in the background.
    pub async fn restart_hive(&self) -> Option<&'static str> {
        if *self.phase.borrow() == Phase::Ready {
            self.order(Phase::Restart).await;
        }
        self.setup.cause_of_death()
    }

    pub async fn stop(&self) {
        self.pig.stop().await;
        self.order(Phase::Stop).await;
    }

    async fn order(&self, order: Phase) {
        self.phase.send_replace(order.clone());
        let _ = self.phase.subscribe().wait_for(|phase| *phase != order).await;
    }
}

/// Fetches all that the sandbox and its shells need.
pub async fn fetch() -> Result<()> {
    java::check_installed().await?;
    jars::hive_class_path(&|_| ()).await?;
    jars::warm_pig_class_path(&|_| ()).await?;
    jars::beeline_class_path().await.map(drop)
}

/// It stays from start to start, for the sake of other clients of Hive.
fn password(home: &Home) -> Result<String> {
    let file = home.password_file();
    crate::config::read_secret(&file).or_else(|_| {
        let password = crate::random_hex::<24>();
        write_secret(&file, password.as_bytes()).with_context(|| format!("cannot write {}", file.display()))?;
        Ok(password)
    })
}

/// With `takes_over`, a sandbox that is only being kept warm makes way for this one.
async fn claim(home: &Home, takes_over: bool) -> Result<File> {
    let mut asked = None;
    let mut deadline = Instant::now() + HANDOVER_TIME;
    loop {
        if let Some(claim) = home.claim()? {
            return Ok(claim);
        }
        if let Some(other) = home.running() {
            if !takes_over || other.idle_seconds.is_none() {
                return Err(AlreadyRunning(other.url).into());
            }
            if asked.replace(other.pid) != Some(other.pid) {
                eprintln!("Taking over from the sandbox in the background, once it has no job");
                other.client()?.stop_when_idle().await?;
            }
            deadline = Instant::now() + HANDOVER_TIME;
        }
        ensure!(Instant::now() < deadline, "another process keeps {} locked", home.path().display());
        sleep(Duration::from_millis(20)).await;
    }
}

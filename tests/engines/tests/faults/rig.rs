//! A gateway on the small disk, and the faults that can befall it.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use drover_client::Client;
use drover_engine_tests::Engine;
use drover_engine_tests::processes::{children, processes, signal};
use drover_engine_tests::sandbox::gateway_program;
use drover_testkit::Gateway;
use tokio::time::sleep;

use crate::proxy::Proxy;

/// For any one thing to happen, on a machine that is loaded.
pub const PATIENCE: Duration = Duration::from_secs(600);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    KillEngine,
    KillGateway,
    /// Hive's connection to the gateway, or on Pig the caller's.
    Cut,
    Stall,
    FillDisk,
}

pub struct Rig {
    pub engine: Engine,
    pub gateway: Gateway,
    /// A sandbox whose Hive the gateway takes for a site's. It is not on the small disk.
    server: Option<&'static Gateway>,
    proxy: Arc<Proxy>,
    filler: PathBuf,
}

impl Rig {
    pub async fn on_pig(disk: &Path) -> Self {
        let gateway = Gateway::lazy_sandbox(gateway_program());
        let proxy = Proxy::to(port(&gateway)).await;
        Self { engine: Engine::Pig, gateway, server: None, proxy, filler: disk.join("filler") }
    }

    pub async fn on_hive(disk: &Path, server: &'static Gateway) -> Self {
        let (hive_port, config) = (server.home().running().unwrap().hive_port, server.as_site("drover"));
        let proxy = Proxy::to(hive_port).await;
        let text =
            fs::read_to_string(&config).unwrap().replace(&format!(":{hive_port}'"), &format!(":{}'", proxy.port));
        fs::write(&config, text).unwrap();
        let gateway = Gateway::start(gateway_program(), ["--config", &config, "--hive-timeout", "6"]);
        let rig = Self { engine: Engine::Hive, gateway, server: Some(server), proxy, filler: disk.join("filler") };
        rig.await_hive().await;
        rig
    }

    /// It goes through the proxy, unless Hive's connections do.
    pub fn client(&self) -> Client {
        let port = if self.server.is_some() { port(&self.gateway) } else { self.proxy.port };
        Client::new(&format!("http://127.0.0.1:{port}"), Some(&self.gateway.token)).unwrap()
    }

    pub fn lose_next_answer(&self) {
        self.proxy.loses_answer.store(true, SeqCst);
    }

    pub async fn strike(&mut self, fault: Fault) {
        match fault {
            Fault::KillEngine => {
                let engines = children(self.server.unwrap_or(&self.gateway).pid());
                assert!(!engines.is_empty(), "no engine runs");
                engines.iter().for_each(|&pid| signal("KILL", pid));
                // A JVM takes a moment to die, in which the next job would meet this fault instead of its own.
                eventually("the engines are dead", || engines.iter().all(is_dead)).await;
                let stale = self.server.iter().flat_map(|server| fs::read_dir(sessions(server))).flatten().flatten();
                stale.for_each(|session| _ = fs::remove_dir_all(session.path()));
            }
            Fault::KillGateway => self.restart().await,
            Fault::Cut => self.proxy.cut.notify_waiters(),
            Fault::Stall => _ = self.proxy.is_stalled.send_replace(true),
            Fault::FillDisk => self.fill_disk(),
        }
    }

    /// Also takes the room that has become free since the last call.
    pub fn fill_disk(&self) {
        let mut file = File::options().create(true).append(true).open(&self.filler).unwrap();
        let error = std::iter::repeat_with(|| file.write_all(&[0; 1 << 16])).find_map(Result::err).unwrap();
        assert_eq!(error.kind(), std::io::ErrorKind::StorageFull);
    }

    pub async fn restart(&mut self) {
        self.gateway.kill();
        self.await_no_process().await;
        self.gateway.restart();
        if self.server.is_none() {
            self.proxy.target.store(port(&self.gateway), SeqCst);
        }
    }

    pub async fn await_no_process(&self) {
        let mark = format!("DROVER_HOME={}", self.gateway.home().path().display());
        let has_mark = |pid: &u32| {
            fs::read(format!("/proc/{pid}/environ"))
                .is_ok_and(|all| all.split(|&byte| byte == 0).any(|it| it == mark.as_bytes()))
        };
        eventually("the gateway's processes are gone", || !processes().any(|pid| has_mark(&pid))).await;
    }

    pub async fn mend(&self) {
        let _ = fs::remove_file(&self.filler);
        self.proxy.loses_answer.store(false, SeqCst);
        self.proxy.is_stalled.send_replace(false);
        self.await_hive().await;
    }

    /// Until it is up, and no statement of a lost session can still write.
    async fn await_hive(&self) {
        let Some(server) = self.server else { return };
        let steps = serde_json::json!([{ "title": "", "role": "check", "action":
            { "kind": "hive", "connection": 0, "statements": [{ "text": "SET hive.exec.scratchdir" }] } }]);
        let job =
            drover_protocol::Job { version: 1, steps: serde_json::from_value(steps).unwrap(), ..Default::default() };
        let client = server.client();
        while crate::end(&client, &client.submit(&job).await.unwrap(), || ()).await.message.is_some() {}
        eventually("Hive's sessions have ended", || fs::read_dir(sessions(server)).unwrap().next().is_none()).await;
    }
}

/// Each session of Hive's has a folder here, until its last statement has stopped.
fn sessions(server: &Gateway) -> PathBuf {
    server.home().path().join("hive/tmp/operations")
}

fn is_dead(pid: &u32) -> bool {
    fs::read_to_string(format!("/proc/{pid}/status"))
        .map_or(true, |status| status.contains("(zombie)") && status.contains("Threads:\t1\n"))
}

fn port(gateway: &Gateway) -> u16 {
    gateway.url.rsplit(':').next().unwrap().parse().unwrap()
}

async fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + PATIENCE;
    while !holds() {
        assert!(Instant::now() < deadline, "timed out waiting until {what}");
        sleep(Duration::from_millis(20)).await;
    }
}

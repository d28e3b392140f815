//! Runs a built program, and judges how its process ended.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::ExitStatus;

use anyhow::Context;
use drover_protocol::Invocation;
use tokio::process::Command;
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::process::{self, Record};
use super::{Built, Fault, Listener, MapReduce, Request};
use crate::cluster::KEEP_TOKENS;
use crate::confine::Cell;
use crate::limits::TASKS;
use crate::sandbox::{HADOOP_JVM_OPTIONS, hadoop_settings};

const REQUEST_FILE: &str = "drover-request";
/// Hadoop looks for a job's end every five seconds.
const SETTINGS: [(&str, &str); 3] = [
    ("mapreduce.client.completion.pollinterval", "500"),
    ("mapreduce.client.progressmonitor.pollinterval", "500"),
    ("mapreduce.client.genericoptionsparser.used", "true"),
];
const MEMORY_SETTINGS: [&str; 2] = ["mapreduce.map.memory.mb", "mapreduce.reduce.memory.mb"];
const SANDBOX_HEAP_MIB: u32 = 2048;
const LEAST_HEAP_MIB: u32 = 128;

pub struct Run<'a> {
    pub program: &'a Built,
    pub invocation: &'a Invocation,
    /// For the job of Drover's own driver.
    pub name: &'a str,
    /// For YARN, as `mapreduce.job.tags` takes them.
    pub tags: Option<&'a str>,
    pub cell: &'a Cell,
}

impl MapReduce {
    pub async fn run(&self, run: Run<'_>, listener: Listener<'_>, cancel: &CancellationToken) -> Result<(), Fault> {
        let Invocation { inputs, output, maps, reduces, .. } = run.invocation;
        if *maps.max(reduces) > Some(TASKS) {
            return Err(Fault::new(format!("a step may ask for {TASKS} maps or reduces at most")));
        }
        if !run.program.has_driver && (inputs.is_empty() || output.is_none()) {
            return Err(Fault::new("a mapper needs an input and an output"));
        }
        let folder = self.scratch()?;
        let ending = self.launch(&run, folder.path(), listener, cancel).await;
        // Local tasks may have left gigabytes.
        spawn_blocking(|| drop(folder)).await?;
        let (status, record) = ending?;
        self.judge(status, &record)
    }

    async fn launch(
        &self,
        run: &Run<'_>,
        folder: &Path,
        listener: Listener<'_>,
        cancel: &CancellationToken,
    ) -> Result<(ExitStatus, Record), Fault> {
        let Invocation { arguments, inputs, output, maps, reduces, settings, .. } = run.invocation;
        let mut request = run.program.request.clone();
        request.add("name", run.name).all("tag", run.tags.iter().flat_map(|tags| tags.split(',')));
        request.all("argument", arguments).all("input", inputs).all("output", output);
        request.all("maps", maps).all("reduces", reduces).pairs("setting", settings);
        request.pairs("default", run.cell.is_closed().then_some(KEEP_TOKENS));
        let mut options = Vec::new();
        if !self.hadoop.is_site() {
            let archive = cancel.run_until_cancelled(self.archive(listener)).await.context("cancelled")??;
            options.push(format!("-XX:SharedArchiveFile={}", archive.display()));
            options.push(format!("-Xmx{}m", self.sandbox_heap(run.invocation)));
        }
        let command = self.launcher(request, &options, folder, listener).await?;
        let command = run.cell.enclose_with_tokens(command, Some(run.program.folder.path())).await?;
        process::run(command, self.time_limit, listener, cancel).await
    }

    pub(super) async fn launcher(
        &self,
        mut request: Request,
        options: &[String],
        folder: &Path,
        listener: Listener<'_>,
    ) -> anyhow::Result<Command> {
        let jar = self.own_jar(listener).await?;
        request.path("ownJar", &jar).path("unpacked", &folder.join("drover-unpacked")).pairs("default", SETTINGS);
        if !self.hadoop.is_site() {
            request.add("isSandbox", true).pairs("default", hadoop_settings());
        }
        self.command("drover.mapreduce.Launcher", &mut request, options, folder, listener).await
    }

    /// Runs `main` once, on a file that holds the request and the gateway's own settings.
    pub(super) async fn command(
        &self,
        main: &str,
        request: &mut Request,
        options: &[String],
        folder: &Path,
        listener: Listener<'_>,
    ) -> anyhow::Result<Command> {
        fs::write(folder.join(REQUEST_FILE), request.pairs("default", self.hadoop.settings.clone()).bytes())?;
        let mut all = vec!["-XX:+ExitOnOutOfMemoryError"];
        all.extend(HADOOP_JVM_OPTIONS.iter().filter(|_| !self.hadoop.is_site()));
        all.extend(options.iter().map(String::as_str));
        let mut command = self.hadoop.command(&self.own_jar(listener).await?, main, &all, folder).await?;
        command.arg(REQUEST_FILE);
        Ok(command)
    }

    /// In MiB. The tasks run in the driver's JVM, so that gets what a cluster would give them.
    fn sandbox_heap(&self, invocation: &Invocation) -> u32 {
        let for_all = |key| self.hadoop.settings.iter().rfind(|(name, _)| name == key).map(|(_, value)| value);
        let asked = MEMORY_SETTINGS.map(|key| invocation.settings.get(key).or(for_all(key))?.trim().parse().ok());
        asked.into_iter().flatten().max().filter(|&mib| mib > 0).unwrap_or(SANDBOX_HEAP_MIB).max(LEAST_HEAP_MIB)
    }

    fn judge(&self, status: ExitStatus, Record { printed, lacks_output, .. }: &Record) -> Result<(), Fault> {
        if let Some(kind) = printed.lacking_memory().filter(|_| !status.success()) {
            let advice = match self.hadoop.is_site() {
                true => "the gateway's HADOOP_CLIENT_OPTS can give drivers more, with -Xmx",
                false => "the setting mapreduce.map.memory.mb gives it more",
            };
            return Err(printed.fault(format!("the program ran out of memory ({kind}): {advice}")));
        }
        let message = match (status.code(), lacks_output) {
            (Some(0), Some(false)) => return Ok(()),
            (Some(0), Some(true)) => "the program ended without writing its output folder".to_owned(),
            (Some(code), Some(true)) => {
                format!("the program exited with code {code}, without writing its output folder")
            }
            (Some(code), Some(false)) => format!("the program exited with code {code}"),
            (Some(code), None) => format!("the program's Java stopped abruptly, with code {code}"),
            (None, _) => format!("the program's Java was killed by signal {}", status.signal().unwrap_or_default()),
        };
        Err(printed.quoted_in(&message))
    }
}

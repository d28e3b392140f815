//! The classes that a local job loads, in the form that a JVM maps rather than parses. It saves a fifth of a small job.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use super::{Listener, MapReduce, News, Request, process};
use crate::jvm::{cached, tool};
use crate::limits::BUILD_TIME;
use crate::tether::find_program;

const FILE: &str = "classes.jsa";

impl MapReduce {
    /// A word count with Hadoop's own classes leaves it. A JVM does without one that is missing or does not fit.
    pub(super) async fn archive(&self, listener: Listener<'_>) -> Result<PathBuf> {
        let jar = self.own_jar(listener).await?;
        let java = find_program(&tool("java")).and_then(|java| java.metadata().ok()?.modified().ok());
        let report = |reason: &str| listener(News::Log(reason.to_owned()));
        let folder = cached("archive", (&jar, java), &report, async |folder| {
            report("Preparing Hadoop, once");
            let work = self.scratch()?;
            fs::write(work.path().join("in"), "some words\n")?;
            let mut request = Request::default();
            request.path("program", &jar).add("name", "warm-up").add("input", "in").add("output", "out");
            request.add("mapper", "org.apache.hadoop.mapreduce.lib.map.TokenCounterMapper");
            request.add("reducer", "org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer");
            let option = format!("-XX:ArchiveClassesAtExit={}", folder.join(FILE).display());
            let command = self.launcher(request, &[option], work.path(), listener).await?;
            let _ = process::run(command, BUILD_TIME, &drop, &CancellationToken::new()).await;
            Ok(())
        });
        Ok(folder.await?.join(FILE))
    }
}

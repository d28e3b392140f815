//! How Pig is called to run one script, and how its output is read. It knows nothing of jobs.

mod launcher;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use rustix::fs::OFlags;
use tokio::io::{AsyncBufRead, AsyncReadExt, BufReader};

pub use launcher::Launcher;

use crate::limits::PIG_TEXT_BYTES;
use crate::tether::read_line;

/// These lie in Pig's working folder.
pub const SCRIPT_FILE: &str = "drover-step.pig";
const ERROR_FILE: &str = "drover-step.log";
const LOGGING_FILE: &str = "log4j.properties";
/// What the sandbox's JVM prints, before the code, where a Pig of its own would exit.
const EXIT_MARK: &str = "\0exit ";

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Output,
    Log,
    /// Stack traces, which Pig writes to a file. On a cluster, a task's exception is nowhere else.
    ErrorFile,
}

/// Hears each line.
pub type Listener<'a> = &'a (dyn Fn(Stream, &str) + Sync);

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Succeeded,
    Failed,
    /// As the caller asked.
    Stopped,
    /// The sandbox's JVM is gone.
    Died,
}

pub fn arguments(exec_type: &str, settings: &[(String, String)]) -> Vec<String> {
    let no_bootup_file = "-Dpig.load.default.statements=/dev/null".to_owned();
    let settings = settings.iter().map(|(key, value)| format!("-D{key}={value}"));
    // Pig takes `-D` only before its own options.
    let own = ["-x", exec_type, "-4", LOGGING_FILE, "-l", ERROR_FILE, "-stop_on_failure", "-f", SCRIPT_FILE];
    settings.chain([no_bootup_file]).chain(own.map(str::to_owned)).collect()
}

/// Writes the files that [`arguments`] names.
pub fn write_files(folder: &Path, script: &str) -> Result<()> {
    let files = [(SCRIPT_FILE, script), (LOGGING_FILE, include_str!("log4j.properties"))];
    let written = files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text));
    written.with_context(|| format!("cannot write to {}", folder.display()))
}

/// Reads to the end of the stream, or of the script where the stream tells how that ended.
/// The rest of a line that is too long is dropped.
pub async fn read_lines(mut from: impl AsyncBufRead + Unpin, stream: Stream, listener: Listener<'_>) -> Option<Ending> {
    loop {
        let line = read_line(&mut from, PIG_TEXT_BYTES).await?;
        match line.strip_prefix(EXIT_MARK) {
            Some("0") => return Some(Ending::Succeeded),
            Some(_) => return Some(Ending::Failed),
            None => listener(stream, &line),
        }
    }
}

pub async fn read_error_file(folder: &Path, listener: Listener<'_>) {
    // A script could leave a link there, to what it may not read itself, or a pipe that never ends.
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32;
    if let Ok(file) = tokio::fs::File::options().read(true).custom_flags(flags).open(folder.join(ERROR_FILE)).await {
        // On a cluster every failed attempt of every task is there, and the first tells as much as all.
        read_lines(BufReader::new(file.take(PIG_TEXT_BYTES as u64 / 4)), Stream::ErrorFile, listener).await;
    }
}

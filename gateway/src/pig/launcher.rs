//! A site's own Pig, started anew for each script.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::io::BufReader;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::{Ending, Listener, Stream, arguments, read_error_file, read_lines, write_files};
use crate::cluster::{KEEP_TOKENS, TAG_SETTINGS};
use crate::confine::{Cell, names_secret};
use crate::tether::{Tethered, find_program};

/// How long Pig gets to kill its jobs on the cluster, before it is killed itself.
const GRACE: Duration = Duration::from_secs(30);
const SECRETS_FILE: &str = "drover-secrets.properties";

pub struct Launcher {
    program: PathBuf,
    exec_type: String,
    settings: Vec<(String, String)>,
}

impl Launcher {
    pub fn find(program: &Path, exec_type: &str, settings: &[(String, String)]) -> Result<Self> {
        let found = find_program(program).with_context(|| format!("--pig: there is no {}", program.display()))?;
        Ok(Self { program: found, exec_type: exec_type.to_owned(), settings: settings.to_vec() })
    }

    /// Its applications on YARN get the `tags`.
    pub async fn run(
        &self,
        script: &str,
        tags: Option<&str>,
        cell: &Cell,
        listener: Listener<'_>,
        stop: impl Future,
    ) -> Result<Ending> {
        let folder = cell.working_folder();
        let folder = folder.context("cannot create a working folder for Pig")?;
        write_files(folder.path(), script)?;
        let mut command = Tethered::command(&self.program);
        command.args(self.arguments(tags, cell, folder.path())?).current_dir(&folder);
        let mut command = cell.enclose_with_tokens(command, None).await?;
        command.stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = Tethered::spawn(&mut command).context("cannot start Pig")?;
        let (Some(output), Some(log)) = process.take_output() else { unreachable!("both are piped") };

        let silence = CancellationToken::new();
        let listen = async {
            let output = read_lines(BufReader::new(output), Stream::Output, listener);
            tokio::join!(output, read_lines(BufReader::new(log), Stream::Log, listener));
            silence.cancel();
        };
        let live = async {
            let ending = tokio::select! {
                succeeded = process.wait() => if succeeded { Ending::Succeeded } else { Ending::Failed },
                _ = stop => Ending::Stopped,
            };
            if ending == Ending::Stopped {
                process.terminate().await;
                // A launcher that is a script exits at once, while its JVM still kills jobs and holds the outputs.
                let _ = timeout(GRACE, silence.cancelled()).await;
            }
            process.kill().await;
            ending
        };
        let (ending, ()) = tokio::join!(live, listen);
        read_error_file(folder.path(), listener).await;
        Ok(ending)
    }

    fn arguments(&self, tags: Option<&str>, cell: &Cell, folder: &Path) -> Result<Vec<String>> {
        // Anyone on the machine can list a process's arguments.
        let (secrets, mut settings): (Vec<_>, Vec<_>) =
            self.settings.iter().cloned().partition(|it| names_secret(&it.0));
        settings.extend(cell.is_closed().then(|| (KEEP_TOKENS.0.to_owned(), KEEP_TOKENS.1.to_owned())));
        for (key, tags) in TAG_SETTINGS.into_iter().filter_map(|key| Some((key, tags?))) {
            match settings.iter_mut().rfind(|(other, _)| other == key) {
                Some((_, own)) => *own = format!("{own},{tags}"),
                None => settings.push((key.to_owned(), tags.to_owned())),
            }
        }
        let mut arguments = arguments(&self.exec_type, &settings);
        if !secrets.is_empty() {
            let lines = secrets.iter().map(|(key, value)| format!("{}={}\n", escaped(key), escaped(value)));
            fs::write(folder.join(SECRETS_FILE), lines.collect::<String>())?;
            arguments.splice(settings.len() + 1..settings.len() + 1, ["-P".to_owned(), SECRETS_FILE.to_owned()]);
        }
        Ok(arguments)
    }
}

/// For a file of Java's properties, where any character may be spelt so.
fn escaped(text: &str) -> String {
    text.encode_utf16().map(|unit| format!("\\u{unit:04X}")).collect()
}

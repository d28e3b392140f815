//! Child processes that cannot outlive the gateway, even when it is killed.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{ExitStatus, Stdio};
use std::{env, io};

use drover_client::{GATEWAY_VARIABLE, TOKEN_VARIABLE};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, ChildStderr, ChildStdin, ChildStdout, Command};

use crate::serve::PASSWORD_VARIABLE;

/// Becomes the program, and leaves a watcher that kills their process group when standard input ends.
/// The system closes that pipe however the gateway dies. A line on it asks the group to stop.
const WATCHER: &str = r#"exec 3<&0
(trap '' TERM; while read -r _ <&3; do kill -s TERM 0; done
left=${DROVER_LINGER:-0}; while [ "$left" -gt 0 ] && kill -0 $$; do sleep 1; left=$((left - 1)); done
kill -s KILL 0) >/dev/null 2>&1 &
exec "$@" </dev/null 3<&-"#;

/// Dropping it kills the process and all that it started.
pub struct Tethered {
    child: Child,
    tether: Option<ChildStdin>,
}

impl Tethered {
    /// A command to add arguments to, and then to [`spawn`](Self::spawn).
    pub fn command(program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", WATCHER, "drover-tether"]).arg(program).stdin(Stdio::piped()).process_group(0);
        // A job can read its engine's environment.
        command.env_remove(TOKEN_VARIABLE).env_remove(GATEWAY_VARIABLE).env_remove(PASSWORD_VARIABLE);
        command
    }

    /// Gives the program time to end by itself once the gateway is gone.
    pub fn linger(command: &mut Command, seconds: u32) {
        command.env("DROVER_LINGER", seconds.to_string());
    }

    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut child = command.spawn()?;
        Ok(Self { tether: child.stdin.take(), child })
    }

    /// Standard output and standard error, where they are pipes.
    pub fn take_output(&mut self) -> (Option<ChildStdout>, Option<ChildStderr>) {
        (self.child.stdout.take(), self.child.stderr.take())
    }

    pub fn has_exited(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    pub async fn status(&mut self) -> io::Result<ExitStatus> {
        self.child.wait().await
    }

    /// Returns whether the process succeeded.
    pub async fn wait(&mut self) -> bool {
        self.status().await.is_ok_and(|status| status.success())
    }

    /// Sends SIGTERM to the process and all that it started.
    pub async fn terminate(&mut self) {
        if let Some(tether) = &mut self.tether {
            let _ = tether.write_all(b"\n").await;
        }
    }

    pub async fn kill(mut self) {
        drop(self.tether.take());
        let _ = self.child.kill().await;
    }
}

/// The next line of a process's output, less all that is past `limit` bytes.
pub async fn read_line(from: &mut (impl AsyncBufRead + Unpin), limit: usize) -> Option<String> {
    let mut read = async || {
        let mut bytes = Vec::new();
        (&mut *from).take(limit as u64).read_until(b'\n', &mut bytes).await.ok().filter(|&count| count > 0)?;
        Some(bytes)
    };
    let line = read().await?;
    let mut is_whole = line.ends_with(b"\n");
    while !is_whole {
        is_whole = read().await.is_none_or(|rest| rest.ends_with(b"\n"));
    }
    Some(String::from_utf8_lossy(line.strip_suffix(b"\n").unwrap_or(&line)).into_owned())
}

/// The file that a shell would run for `program`, as a path that holds in any working folder.
pub fn find_program(program: &Path) -> Option<PathBuf> {
    let is_bare = program.components().count() == 1;
    let folders = if is_bare { env::var_os("PATH")? } else { ".".into() };
    let found = env::split_paths(&folders).map(|folder| folder.join(program)).find(|path| path.is_file());
    std::path::absolute(found?).ok()
}

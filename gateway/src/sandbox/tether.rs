//! Child processes that cannot outlive the gateway, even when it is killed.

use std::ffi::OsStr;
use std::io;
use std::process::Stdio;

use drover_client::TOKEN_VARIABLE;
use tokio::process::{Child, ChildStdin, Command};

use crate::serve::PASSWORD_VARIABLE;

/// Becomes the program, and leaves a watcher that kills their process group when standard input ends.
/// The system closes that pipe however the gateway dies.
const WATCHER: &str = r#"exec 3<&0; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-"#;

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
        // A query can read its server's environment.
        command.env_remove(TOKEN_VARIABLE).env_remove(PASSWORD_VARIABLE);
        command
    }

    pub fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut child = command.spawn()?;
        Ok(Self { tether: child.stdin.take(), child })
    }

    /// Returns whether the process succeeded.
    pub async fn wait(&mut self) -> bool {
        self.child.wait().await.is_ok_and(|status| status.success())
    }

    pub async fn kill(mut self) {
        drop(self.tether.take());
        let _ = self.child.kill().await;
    }
}

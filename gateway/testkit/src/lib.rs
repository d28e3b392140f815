//! Starts real gateway processes for tests. Each has a temporary home, and all share the user's cache of jars.

use std::ffi::{OsStr, OsString};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use drover_client::{Client, GATEWAY_VARIABLE, Home, TOKEN_VARIABLE};
use tempfile::TempDir;

/// Removes a home once the test's process has ended and the gateway has had time to stop.
const JANITOR: &str = r#"read -r _; sleep 3; rm -rf -- "$0""#;

/// Dropping it kills the gateway, and so its engines, and removes its home. One that is never dropped, as in a
/// `static` that tests share, goes with the test's process.
pub struct Gateway {
    /// `http://127.0.0.1:PORT`
    pub url: String,
    /// Empty where the gateway has users.
    pub token: String,
    process: Child,
    program: PathBuf,
    arguments: Vec<OsString>,
    home: TempDir,
    janitor: Child,
}

impl Gateway {
    /// Returns at once. Jobs wait for its Hive to start.
    pub fn sandbox(program: impl AsRef<Path>) -> Self {
        Self::start(program, ["--sandbox"])
    }

    /// A sandbox that starts no engine until a job needs it.
    pub fn lazy_sandbox(program: impl AsRef<Path>) -> Self {
        Self::start(program, ["--sandbox", "--lazy"])
    }

    /// Runs `program`, which is `drover-gateway`, on a free port.
    pub fn start(program: impl AsRef<Path>, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        let home = TempDir::with_prefix("drover-").expect("a temporary folder");
        let program = program.as_ref().to_owned();
        let arguments: Vec<OsString> = arguments.into_iter().map(|argument| argument.as_ref().to_owned()).collect();
        let (process, url, token) = launch(&program, &arguments, home.path());
        let mut janitor = Command::new("/bin/sh");
        janitor
            .args(["-c", JANITOR])
            .arg(home.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        Self { url, token, process, program, arguments, home, janitor: janitor.spawn().expect("a shell") }
    }

    /// What the gateway printed: the editor's address, which `drover run --gateway` takes too.
    pub fn address(&self) -> String {
        format!("{}/#token={}", self.url, self.token)
    }

    pub fn client(&self) -> Client {
        Client::new(&self.url, Some(&self.token)).expect("a valid address")
    }

    pub fn home(&self) -> Home {
        Home::at(self.home.path())
    }

    /// A configuration file for another gateway, which takes this sandbox's Hive for a site's and logs in as `user`.
    pub fn as_site(&self, user: &str) -> String {
        let (home, file) = (self.home(), self.home.path().join("as-site.toml"));
        let (port, password) = (home.running().expect("a sandbox").hive_port, home.password_file());
        let text =
            format!("[clusters.site]\nhive = '127.0.0.1:{port}'\nuser = '{user}'\npassword-file = {password:?}\n");
        std::fs::write(&file, text).expect("a temporary file");
        file.display().to_string()
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// A command whose local sandbox is this one.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        command(program, self.home.path())
    }

    /// Plain beeline, connected to this sandbox.
    pub fn beeline(&self) -> Command {
        let mut command = self.command(&self.program);
        command.arg("beeline");
        command
    }

    /// Plain Pig in local mode, in a new JVM. It writes its error log into its working folder.
    pub fn pig(&self) -> Command {
        let mut command = self.command(&self.program);
        command.arg("pig");
        command
    }

    pub fn has_exited(&mut self) -> bool {
        self.process.try_wait().is_ok_and(|status| status.is_some())
    }

    /// Sends SIGKILL.
    pub fn kill(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }

    /// Kills the gateway and starts another on the same home, with a new address.
    pub fn restart(&mut self) {
        self.kill();
        (self.process, self.url, self.token) = launch(&self.program, &self.arguments, self.home.path());
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        self.kill();
        let _ = self.janitor.kill();
        let _ = self.janitor.wait();
    }
}

fn command(program: impl AsRef<OsStr>, home: &Path) -> Command {
    let mut command = Command::new(program);
    command.env("DROVER_HOME", home).env_remove(TOKEN_VARIABLE).env_remove(GATEWAY_VARIABLE);
    command
}

fn launch(program: &Path, arguments: &[OsString], home: &Path) -> (Child, String, String) {
    let mut command = command(program, home);
    command.args(["--port", "0", "--watch-stdin"]).args(arguments);
    let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
    let mut process = process.unwrap_or_else(|error| panic!("cannot start {}: {error}", program.display()));
    let mut line = String::new();
    BufReader::new(process.stdout.take().expect("piped")).read_line(&mut line).expect("the gateway's output");
    let (url, token) = line.trim_end().rsplit_once('/').expect("the gateway prints its address");
    let token = token.trim_start_matches("#token=");
    (process, url.to_owned(), token.to_owned())
}

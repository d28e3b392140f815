//! A user with an empty folder, and what the program tells them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use drover_client::Home;
use serde_json::{Value, json};
use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_drover");

/// Read, Where and Store, with this condition.
pub fn filtering(condition: &str) -> Value {
    json!({
        "drover": 1,
        "parameters": { "least": { "type": "int" } },
        "nodes": {
            "sales": { "kind": "read", "table": "sales", "columns": [{ "name": "amount", "type": "int" }] },
            "large": { "kind": "where", "inputs": ["sales"], "condition": condition },
            "save": { "kind": "store", "inputs": ["large"], "table": "large_sales" }
        }
    })
}

/// Has a working folder with `good.json` and `typo.json`, and a sandbox home. Dropping it stops that sandbox.
pub struct User {
    folder: TempDir,
}

impl User {
    pub fn new() -> Self {
        let user = Self { folder: TempDir::with_prefix("drover-").unwrap() };
        user.write("good.json", filtering("amount > 100").to_string());
        user.write("typo.json", filtering("amuont > 100").to_string());
        user
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn home(&self) -> Home {
        Home::at(self.path("home"))
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments).current_dir(&self.folder).env("DROVER_HOME", self.home().path());
        // A sandbox then stops by itself, should the tests be killed.
        command.env("DROVER_IDLE", "120").env("NO_COLOR", "1");
        command.env_remove("DROVER_GATEWAY").env_remove("DROVER_TOKEN").env_remove("DROVER_EDITOR");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn drover(&self, arguments: &[&str]) -> Answer {
        Answer::of(&mut self.command(arguments))
    }

    /// With the file `input` on standard input.
    pub fn drover_reading(&self, input: &str, arguments: &[&str]) -> Answer {
        Answer::of(self.command(arguments).stdin(File::open(self.path(input)).unwrap()))
    }
}

impl Drop for User {
    fn drop(&mut self) {
        let _ = self.command(&["sandbox", "stop"]).output();
    }
}

#[derive(Debug)]
pub struct Answer {
    code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Answer {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        Self { code: status.code(), out: String::from_utf8(stdout).unwrap(), err: String::from_utf8(stderr).unwrap() }
    }
}

impl Answer {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn prints(self, part: &str) -> Self {
        assert!(self.out.contains(part), "standard output lacks {part:?}: {self:#?}");
        self
    }

    #[track_caller]
    pub fn prints_nothing(self) -> Self {
        assert_eq!(self.out, "");
        self
    }

    #[track_caller]
    pub fn says(self, part: &str) -> Self {
        assert!(self.err.contains(part), "standard error lacks {part:?}: {self:#?}");
        self
    }

    #[track_caller]
    pub fn json_lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

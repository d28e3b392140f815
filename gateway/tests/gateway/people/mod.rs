//! A gateway that has users. All secrets, servers and certificates here are made for the test.

mod confinement;
mod description;
mod tls;
mod users;

use std::fs;
use std::process::Command;

use drover_client::Client;
use drover_protocol::Job;
use drover_testkit::Gateway;
use reqwest::{Method, RequestBuilder};
use serde_json::Value;

use crate::support::*;

/// A new token, and its digest.
pub fn new_token() -> (String, String) {
    let output = String::from_utf8(Command::new(PROGRAM).arg("token").output().unwrap().stdout).unwrap();
    let [_, token, _, digest] = output.split_whitespace().collect::<Vec<_>>()[..] else { panic!("{output}") };
    (token.to_owned(), digest.to_owned())
}

/// Alice and Carol may run code, and Bob may not.
pub struct Company {
    pub gateway: Gateway,
    pub files: Files,
    tokens: [(&'static str, String); 3],
}

impl Company {
    pub fn start(files: Files, options: &[&str]) -> Self {
        Self::start_by(PROGRAM, files, "", options)
    }

    pub fn start_by(program: &str, files: Files, more: &str, options: &[&str]) -> Self {
        let mut text = String::new();
        let tokens = ["alice", "bob", "carol"].map(|name| {
            let (token, digest) = new_token();
            text += &format!("[users.{name}]\ntokens = ['{digest}']\ncode = {}\n", name != "bob");
            (name, token)
        });
        let users = files.write("users.toml", &(text + more));
        Self { gateway: Gateway::start(program, [&["--users", &users], options].concat()), files, tokens }
    }

    pub fn token(&self, user: &str) -> &str {
        &self.tokens.iter().find(|(name, _)| *name == user).unwrap().1
    }

    pub fn client(&self, user: &str) -> Client {
        Client::new(&self.gateway.url, Some(self.token(user))).unwrap()
    }

    pub async fn submit(&self, user: &str, job: &Job) -> Run {
        Run::submit_by(&self.client(user), job).await
    }

    pub fn call(&self, user: &str, method: Method, path: &str) -> RequestBuilder {
        crate::http::request(&self.gateway, method, path).bearer_auth(self.token(user))
    }

    pub fn edit_users(&self, from: &str, to: &str) {
        let text = fs::read_to_string(self.files.path("users.toml")).unwrap();
        assert!(text.contains(from), "{text}");
        self.files.write("users.toml", &text.replacen(from, to, 1));
    }

    pub fn audit_log(&self) -> String {
        fs::read_to_string(self.gateway.home().path().join("audit.log")).unwrap()
    }

    /// The user and the action of each entry.
    pub fn audited(&self) -> Vec<String> {
        let summary = |line| {
            let entry: Value = serde_json::from_str(line).unwrap();
            format!("{} {}", entry["user"].as_str().unwrap_or("-"), entry["action"].as_str().unwrap())
        };
        self.audit_log().lines().map(summary).collect()
    }
}

/// What a gateway says as it refuses to start.
pub fn refusal_to_start(files: &Files, options: &[&str]) -> String {
    let mut command = Command::new(PROGRAM);
    command.env("DROVER_HOME", files.path("home")).args(["--port", "0", "--watch-stdin"]).args(options);
    let output = command.output().unwrap();
    assert!(!output.status.success() && output.stdout.is_empty(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[track_caller]
pub fn assert_says<T>(result: anyhow::Result<T>, words: &str) {
    let error = format!("{:#}", result.err().unwrap_or_else(|| panic!("no error says {words}")));
    assert!(error.contains(words), "{error}");
}

//! What Drover's classes tell the gateway, among the other lines that their JVM prints. `Gateway.java` writes it.

use std::collections::BTreeMap;

use drover_protocol::{JobReport, SourceProblem};
use serde::Deserialize;
use tokio::io::AsyncBufRead;

use crate::tether::read_line;

/// A job's counters are one line.
const LINE_BYTES: usize = 4 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Message {
    /// The binary names of the classes to run, by their keys in a request.
    Built(BTreeMap<String, String>),
    Failed(Fault),
    /// The program has ended, and all its jobs have succeeded.
    Ended {
        lacks_output: bool,
    },
    /// Where in its sources the program was when it was told to stop, such as `Loop.java:7: `.
    Stopped(String),
    #[serde(untagged)]
    News(News),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum News {
    Log(String),
    Warning(String),
    Source(SourceProblem),
    MainClasses(Vec<String>),
    /// The id of an application that was submitted to YARN.
    Application(String),
    Progress(f64),
    Counters(JobReport),
}

#[derive(Deserialize)]
pub struct Fault {
    pub message: String,
    pub detail: Option<String>,
}

impl Fault {
    pub fn new(message: impl ToString) -> Self {
        Self { message: message.to_string(), detail: None }
    }
}

impl<E: Into<anyhow::Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::new(format!("{:#}", error.into()))
    }
}

/// The next message, or else line that is not blank. Nothing at the stream's end.
pub async fn read(from: &mut (impl AsyncBufRead + Unpin)) -> Option<Result<Message, String>> {
    loop {
        let line = read_line(from, LINE_BYTES).await?;
        if !line.trim().is_empty() {
            return Some(line.strip_prefix('\0').and_then(|json| serde_json::from_str(json).ok()).ok_or(line));
        }
    }
}

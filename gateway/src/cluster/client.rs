//! The JVM that runs `ClusterClient.java`. It takes many questions at once, a line each, and numbers its answers.

use std::collections::BTreeMap;
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::sync::{mpsc, oneshot};

use crate::hadoop::Hadoop;
use crate::jvm::Classes;
use crate::limits::{TEXT_BYTES, shorten};
use crate::tether::Tethered;

const CLASSES: Classes = Classes {
    files: &[
        ("ClusterClient.java", include_str!("ClusterClient.java")),
        ("Delegation.java", include_str!("Delegation.java")),
        ("FailedTask.java", include_str!("FailedTask.java")),
        ("ContainerLogs.java", include_str!("ContainerLogs.java")),
    ],
    borrowed: None,
};
const JVM_OPTIONS: [&str; 2] = ["-Xmx256m", "-XX:TieredStopAtLevel=1"];
/// How long it may outlive the gateway, to kill the applications of jobs that were running.
const LINGER_SECONDS: u32 = 60;

pub struct Client {
    questions: mpsc::UnboundedSender<Question>,
    asked: AtomicU64,
}

struct Question {
    number: u64,
    line: String,
    /// Takes JSON, or why there is none.
    answer: oneshot::Sender<Result<String, String>>,
}

impl Client {
    pub async fn start(hadoop: &Hadoop) -> Result<Self> {
        let jar = hadoop.jar(&CLASSES, &|_| ()).await?;
        let folder = jar.parent().context("the jar is in no folder")?;
        let (socket, its_end) = std::os::unix::net::UnixStream::pair()?;
        socket.set_nonblocking(true)?;
        let mut command = hadoop.command(&jar, "drover.ClusterClient", &JVM_OPTIONS, folder).await?;
        // A setting may hold a secret, and anyone on the machine can list a process's arguments.
        for (number, (key, value)) in hadoop.settings.iter().enumerate() {
            command.env(format!("DROVER_SETTING_{number}"), format!("{key}={value}"));
        }
        Tethered::linger(command.stdout(OwnedFd::from(its_end)).stderr(Stdio::piped()), LINGER_SECONDS);
        let process = Tethered::spawn(&mut command).context("cannot start Hadoop")?;
        let (questions, inbox) = mpsc::unbounded_channel();
        tokio::spawn(converse(process, UnixStream::from_std(socket)?, inbox));
        Ok(Self { questions, asked: AtomicU64::default() })
    }

    pub fn is_alive(&self) -> bool {
        !self.questions.is_closed()
    }

    /// No word may hold a tab or a line break.
    pub async fn ask<T: DeserializeOwned>(&self, user: &str, words: &[&str]) -> Result<T> {
        let (number, (answer, answered)) = (self.asked.fetch_add(1, Relaxed), oneshot::channel());
        let line = format!("{number}\t{user}\t{}\n", words.join("\t"));
        let _ = self.questions.send(Question { number, line, answer });
        let json = answered.await.context("Hadoop's client has stopped")?.map_err(|reason| anyhow!(reason))?;
        serde_json::from_str::<Result<T, String>>(&json)?.map_err(|reason| anyhow!(shorten(&reason, TEXT_BYTES)))
    }
}

async fn converse(mut process: Tethered, mut socket: UnixStream, mut inbox: mpsc::UnboundedReceiver<Question>) {
    let (output, mut input) = socket.split();
    let mut answers = BufReader::new(output).split(b'\n');
    let mut log = BufReader::new(process.take_output().1.expect("piped")).split(b'\n');
    let (mut waiting, mut last_words) = (BTreeMap::<u64, oneshot::Sender<_>>::new(), String::new());
    let mut is_listening = true;
    loop {
        tokio::select! {
            biased;
            line = log.next_segment(), if is_listening => match line {
                Ok(Some(line)) if line.starts_with(b"\t") || line.is_empty() => (),
                Ok(Some(line)) => last_words = shorten(&String::from_utf8_lossy(&line), TEXT_BYTES),
                _ => is_listening = false,
            },
            line = answers.next_segment() => {
                let Ok(Some(line)) = line else { break };
                // The launcher may print lines of its own.
                if let Some((number, json)) = String::from_utf8_lossy(&line).split_once('\t')
                    && let Some(answer) = number.parse().ok().and_then(|number| waiting.remove(&number))
                {
                    let _ = answer.send(Ok(json.to_owned()));
                }
            }
            question = inbox.recv() => {
                let Some(Question { number, line, answer }) = question else { break };
                waiting.retain(|_, answer| !answer.is_closed());
                waiting.insert(number, answer);
                // If the JVM is gone, its last words are still to be read.
                let _ = input.write_all(line.as_bytes()).await;
            }
        }
    }
    inbox.close();
    let unasked = std::iter::from_fn(|| inbox.try_recv().ok().map(|question| question.answer));
    for answer in waiting.into_values().chain(unasked) {
        let _ = answer.send(Err(format!("Hadoop's client has stopped: {last_words}")));
    }
    process.kill().await;
}

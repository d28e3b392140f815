//! The JVM that compiles sources and looks into jars. It stays warm, and is started whenever there is none.

use std::collections::BTreeMap;
use std::os::fd::OwnedFd;

use anyhow::Context;
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::process::Command;
use tokio::time::timeout;

use super::message::{self, Message};
use super::printed::Printed;
use super::{Fault, Listener, Request};
use crate::limits::BUILD_TIME;
use crate::tether::Tethered;

pub const JVM_OPTIONS: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+ExitOnOutOfMemoryError"];
/// At a site, these could clash with the site's own choice, and the JVM would not start.
pub const SANDBOX_JVM_OPTIONS: [&str; 2] = ["-Xmx1g", "-XX:+UseSerialGC"];

/// The compiler keeps a little of each build, so no JVM is kept for ever.
const BUILDS_PER_JVM: usize = 1000;

/// Runs `Builder.java`.
pub struct Builder {
    _process: Tethered,
    /// Both its outputs, and the way to ask.
    socket: BufReader<UnixStream>,
    builds: usize,
}

/// The binary names of the classes to run, by their keys in a request.
pub type Answer = Result<BTreeMap<String, String>, Fault>;

pub enum Reply {
    /// It can be asked again.
    Answered(Box<Builder>, Answer),
    /// It died over the request, or was killed.
    Lost(Fault),
    /// It is gone without a word, and may have been before it was asked.
    Silent,
}

impl Builder {
    pub async fn start(mut command: Command, setup: &Request) -> Result<Self, Fault> {
        let (socket, its_end) = std::os::unix::net::UnixStream::pair()?;
        socket.set_nonblocking(true)?;
        command.stdout(OwnedFd::from(its_end.try_clone()?)).stderr(OwnedFd::from(its_end));
        let process = Tethered::spawn(&mut command).context("cannot start Java")?;
        // With its copies of the socket, a write to a JVM that is gone would wait for ever.
        drop(command);
        let mut builder = Self { _process: process, socket: BufReader::new(UnixStream::from_std(socket)?), builds: 0 };
        builder.send(setup).await;
        Ok(builder)
    }

    pub fn is_worn(&self) -> bool {
        self.builds >= BUILDS_PER_JVM
    }

    /// A build that is given up takes the JVM with it.
    pub async fn build(self, request: &Request, listener: Listener<'_>) -> Reply {
        let late = || Reply::Lost(Fault::new(format!("the build was stopped after {} s", BUILD_TIME.as_secs())));
        timeout(BUILD_TIME, self.ask(request, listener)).await.unwrap_or_else(|_| late())
    }

    async fn send(&mut self, request: &Request) {
        // If the JVM is gone, its last words are still to be read.
        let _ = self.socket.write_all(&request.bytes()).await;
    }

    async fn ask(mut self, request: &Request, listener: Listener<'_>) -> Reply {
        self.builds += 1;
        self.send(request).await;
        let (mut printed, mut is_silent) = (Printed::default(), true);
        while let Some(heard) = message::read(&mut self.socket).await {
            is_silent = false;
            match heard {
                Ok(Message::Built(classes)) => return Reply::Answered(self.into(), Ok(classes)),
                Ok(Message::Failed(fault)) => return Reply::Answered(self.into(), Err(fault)),
                Ok(Message::News(news)) => listener(news),
                Ok(Message::Ended { .. } | Message::Stopped(_)) => (),
                Err(line) => drop(printed.add(&line)),
            }
        }
        match printed.lacking_memory() {
            _ if is_silent => Reply::Silent,
            Some(_) => Reply::Lost(printed.fault("the build ran out of memory")),
            None => Reply::Lost(printed.quoted_in("the Java that builds programs has stopped")),
        }
    }
}

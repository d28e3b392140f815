//! A JVM that does one thing and ends: the run of a program, or the copying of jars.

use std::process::{ExitStatus, Stdio};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Context;
use tokio::io::{AsyncRead, BufReader};
use tokio::process::Command;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::message::{self, Message, News};
use super::printed::Printed;
use super::{Fault, Listener};
use crate::lock;
use crate::tether::Tethered;

/// How long a program past its limit gets to say where it is, and how long the outputs of a killed one may stay open.
const GRACE: Duration = Duration::from_secs(5);

/// All that became known of the process.
#[derive(Default)]
pub struct Record {
    pub printed: Printed,
    fault: Option<Fault>,
    /// Known once all went well, as far as the JVM could tell.
    pub lacks_output: Option<bool>,
    place: String,
}

/// Returns how the process ended by itself. Its first fault, `cancel` and the time limit each kill it.
pub async fn run(
    mut command: Command,
    time_limit: Duration,
    listener: Listener<'_>,
    cancel: &CancellationToken,
) -> Result<(ExitStatus, Record), Fault> {
    let mut process =
        Tethered::spawn(command.stdout(Stdio::piped()).stderr(Stdio::piped())).context("cannot start Java")?;
    let (Some(output), Some(log)) = process.take_output() else { unreachable!("both are piped") };
    let (record, has_spoken, killed) = (Mutex::default(), CancellationToken::new(), CancellationToken::new());
    let listen = async {
        let both = async {
            tokio::join!(hear(output, &record, listener, &has_spoken), hear(log, &record, listener, &has_spoken))
        };
        // A process that has left the group may hold them.
        tokio::select! { _ = both => (), () = async { killed.cancelled().await; sleep(GRACE).await } => () }
    };
    let live = async {
        let ending = tokio::select! {
            status = process.status() => status.map_err(Fault::from).map(Some),
            () = has_spoken.cancelled() => Err(Fault::new("the program stopped itself with a signal")),
            () = cancel.cancelled() => Err(Fault::new("cancelled")),
            () = sleep(time_limit) => {
                process.terminate().await;
                let _ = timeout(GRACE, has_spoken.cancelled()).await;
                Ok(None)
            }
        };
        process.kill().await;
        killed.cancel();
        ending
    };
    let (ending, ()) = tokio::join!(live, listen);

    let mut record: Record = std::mem::take(&mut lock(&record));
    match (record.fault.take(), ending) {
        (_, Ok(None)) => {
            let (place, seconds) = (&record.place, time_limit.as_secs());
            Err(record.printed.fault(format!("{place}stopped after {seconds} s, the gateway's --hadoop-time-limit")))
        }
        (Some(fault), _) | (None, Err(fault)) => Err(fault),
        (None, Ok(Some(status))) => Ok((status, record)),
    }
}

/// `has_spoken` tells that the process has no more to say.
async fn hear(
    from: impl AsyncRead + Unpin,
    record: &Mutex<Record>,
    listener: Listener<'_>,
    has_spoken: &CancellationToken,
) {
    let mut from = BufReader::new(from);
    while let Some(heard) = message::read(&mut from).await {
        let mut record = lock(record);
        match heard {
            Err(line) => record.printed.add(&line).into_iter().for_each(|line| listener(News::Log(line))),
            Ok(Message::News(news)) => listener(news),
            Ok(Message::Ended { lacks_output }) => record.lacks_output = Some(lacks_output),
            Ok(Message::Failed(fault)) => {
                record.fault.get_or_insert(fault);
                has_spoken.cancel();
            }
            Ok(Message::Stopped(place)) => {
                record.place = place;
                has_spoken.cancel();
            }
            Ok(Message::Built(_)) => (),
        }
    }
}

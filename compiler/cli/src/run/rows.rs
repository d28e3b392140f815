//! Runs a job only for its rows, and says no more than why it waits or fails.

use std::path::Path;

use anyhow::{Result, bail};
use drover_client::Client;
use drover_protocol::{Event, Job, Outcome};

use super::{Files, Report, RunOptions, call, complain};
use crate::output::{self, FAULT};

/// Each step that gives rows, with those.
type Found = Vec<(usize, Vec<Vec<Option<String>>>)>;

pub fn rows_of(job: &Job, folder: Option<&Path>, options: &RunOptions) -> output::Outcome<Found> {
    let files = Files::find(job, folder).map_err(|error| complain(&error, FAULT))?;
    let work = async |client: &Client| -> Result<Option<Found>> {
        let (mut report, mut found) = (Report::new(job, options, false), Found::new());
        let id = client.submit(&files.send(job, client, &report).await?).await?;
        let mut events = client.events(&id);
        loop {
            let event = tokio::select! {
                event = events.next() => event?,
                _ = tokio::signal::ctrl_c() => return client.cancel(&id).await.map(|()| None),
            };
            match event {
                Event::Rows { step, rows, .. } => found.push((step, rows)),
                Event::Finished { outcome: Outcome::Succeeded, .. } if found.is_empty() => {
                    bail!("the answer is too large")
                }
                Event::Finished { outcome: Outcome::Succeeded, .. } => return Ok(Some(found)),
                Event::Step { .. } => {}
                Event::Finished { .. } => {
                    report.show(&event);
                    return Ok(None);
                }
                _ => report.show(&event),
            }
        }
    };
    call(options, work)?.ok_or(FAULT.into())
}

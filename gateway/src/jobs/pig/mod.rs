//! Runs a job's Pig steps, each as a script of its own.

mod cause;
mod failure;
mod script;
mod transcript;

use std::sync::{Mutex, PoisonError};

use drover_protocol::{Event, Outcome, Role, Step};
use tokio::time::sleep;

pub use failure::fs_failure;
use script::Script;
use transcript::Transcript;

use super::results::Keeper;
use super::{Entry, blame};
use crate::engines::Engines;
use crate::lock;
use crate::pig::{Ending, Stream};

pub struct PigSteps<'a> {
    engines: &'a Engines,
    entry: &'a Entry,
    /// Where the steps so far have stored rows, and how many.
    stored: Mutex<Vec<(String, u64)>>,
}

impl<'a> PigSteps<'a> {
    pub fn new(engines: &'a Engines, entry: &'a Entry) -> Self {
        Self { engines, entry, stored: Mutex::default() }
    }

    pub async fn run(&self, index: usize, step: &Step, columns: &[String], staged: Option<&str>) -> Outcome {
        let Entry { journal, cancel, applications, .. } = self.entry;
        let (script, time_limit) = (Script::new(step), self.engines.pig_time_limit);
        let dumps = !columns.is_empty() && !script.prints_rows();
        let keeper = dumps.then(|| Keeper::new(self.entry, index, step, columns.to_vec()));
        let transcript = Mutex::new(Transcript::new(index, &script, keeper));
        let listener = |stream, line: &str| {
            if let Some(id) = line.strip_prefix("INFO: Submitted application ").filter(|_| stream == Stream::Log) {
                applications.submitted(index, id);
            }
            let event = lock(&transcript).read(stream, line);
            event.inspect(|event| journal.record(event));
        };
        // A swap that is stopped halfway would leave no output at all.
        let can_stop = step.role != Role::Publish;
        let can_cancel = can_stop && step.role != Role::CleanUp;
        let stop = async {
            tokio::select! {
                () = cancel.cancelled(), if can_cancel => (),
                () = sleep(time_limit), if can_stop => (),
                else => std::future::pending().await,
            }
        };
        let ending = self
            .engines
            .run_pig(&script.text, applications.tags(index).as_deref(), &self.entry.cell, &listener, stop)
            .await;

        let Transcript { rows, keeper, stored, said, .. } =
            transcript.into_inner().unwrap_or_else(PoisonError::into_inner);
        let task;
        let (node, message) = match ending {
            Ok(Ending::Succeeded) => {
                lock(&self.stored).extend(stored);
                if let Some(rows) = staged.and_then(|path| self.rows_stored_in(path)) {
                    journal.record(&Event::Written { step: index, rows });
                }
                if let Some(keeper) = keeper {
                    keeper.finish();
                } else if !columns.is_empty() {
                    journal.record(&Event::Rows { step: index, columns: columns.to_vec(), rows });
                }
                return Outcome::Succeeded;
            }
            Ok(Ending::Stopped) if can_cancel && cancel.is_cancelled() => return Outcome::Cancelled,
            Ok(Ending::Stopped) => {
                (None, format!("Pig was stopped after {} s, the gateway's --pig-time-limit", time_limit.as_secs()))
            }
            Ok(Ending::Failed) => {
                task = applications.failed_task(index).await;
                failure::explain(&said, task.as_deref(), &script)
            }
            Ok(Ending::Died) => (None, cause::of_death(&said)),
            Err(error) => (None, format!("{error:#}")),
        };
        Outcome::Failed(blame::failure(index, step, node, &message, cause::detail(&said).as_deref()))
    }

    /// Pig names a relative path with the working folder before it.
    fn rows_stored_in(&self, path: &str) -> Option<u64> {
        let relative = format!("/{}", path.trim_start_matches("./"));
        lock(&self.stored).iter().rfind(|(place, _)| place == path || place.ends_with(&relative)).map(|&(_, rows)| rows)
    }
}

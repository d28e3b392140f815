//! `drover runs`: what a gateway's history holds, and what can be done with a run in it.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use drover_client::{Client, Upload};
use drover_protocol::{Doubt, Job, ResultSummary, RunSummary};
use serde_json::json;

use super::report::Report;
use super::table::table;
use super::{RunOptions, call, conclude, follow, watch};
use crate::arguments::Json;
use crate::output::{Outcome, print, print_json};

#[derive(clap::Args)]
#[command(mut_args = share)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// How many runs to list
    #[arg(long, short = 'n', default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..=1000))]
    count: u16,
    /// List the runs before this one
    #[arg(long, value_name = "RUN", value_parser = run_id)]
    before: Option<String>,
    #[command(flatten)]
    options: RunOptions,
    #[command(flatten)]
    json: Json,
}

/// These options may also follow a subcommand.
fn share(argument: clap::Arg) -> clap::Arg {
    let is_shared = ["gateway", "log", "counters", "on"].contains(&argument.get_id().as_str());
    argument.global(is_shared)
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show a run from its start, and follow it to its end; Ctrl-C leaves it running
    Show(Run),
    /// Cancel a run, and wait for its clean-up
    Cancel(Run),
    /// Do the rest of a run that failed or was cancelled; what it published is not written again
    Resume {
        #[command(flatten)]
        run: Run,
        /// Run the steps that are in doubt again: their targets lack their rows
        #[arg(long, conflicts_with = "skip")]
        repeat: bool,
        /// Take the steps that are in doubt as done: their targets have their rows
        #[arg(long)]
        skip: bool,
    },
    /// Print a page of the rows that a run has kept
    Rows {
        #[command(flatten)]
        choice: Choice,
        /// How many rows to pass over
        #[arg(long, default_value_t = 0)]
        offset: u64,
        #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..=1000))]
        limit: u64,
    },
    /// Print all the rows that a run has kept, as CSV that is safe in a spreadsheet
    Download {
        #[command(flatten)]
        choice: Choice,
        /// Write this file instead, once all rows have come
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
        /// For programs: change no value, and write no byte order mark
        #[arg(long)]
        exact: bool,
        /// Take what there is of a result that is not complete
        #[arg(long)]
        partial: bool,
    },
}

#[derive(clap::Args)]
struct Run {
    #[arg(value_name = "RUN", value_parser = run_id)]
    id: String,
}

#[derive(clap::Args)]
struct Choice {
    #[command(flatten)]
    run: Run,
    /// The node whose rows are meant, or the number of the result from 0 [default: the only one]
    result: Option<String>,
}

fn run_id(text: &str) -> Result<String, &'static str> {
    let is_id = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_id.then(|| text.to_owned()).ok_or("expected the id of a run, as `drover runs` lists it")
}

pub fn perform(Arguments { command, count, before, options, json }: &Arguments) -> Outcome {
    let json = json.on;
    match command {
        None => list(&call(options, async |client| client.runs((*count).into(), before.as_deref()).await)?, json),
        Some(Command::Show(Run { id })) => conclude(call(options, async |client| {
            watch(client, id, &mut Report::new(&client.job(id).await?, options, json)).await
        })?),
        Some(Command::Cancel(Run { id })) => call(options, async |client| {
            client.cancel(id).await?;
            watch(client, id, &mut Report::new(&client.job(id).await?, options, json)).await.map(drop)
        }),
        Some(Command::Resume { run: Run { id }, repeat, skip }) => conclude(call(options, async |client| {
            let (job, doubt) = (client.job(id).await?, repeat.then_some(Doubt::Repeat).or(skip.then_some(Doubt::Skip)));
            restore_files(client, &job).await?;
            follow(client, client.resume(id, doubt), Report::new(&job, options, json)).await
        })?),
        Some(Command::Rows { choice, offset, limit }) => {
            let (result, page) = call(options, async |client| {
                let (place, result) = choice.find(client).await?;
                Ok((result, client.page(&choice.run.id, place, *offset, *limit).await?))
            })?;
            if json {
                return print_json(&json!({ "result": result, "offset": offset, "rows": page.rows }));
            }
            crate::note(format_args!(
                "{} of {} rows{}",
                page.rows.len(),
                result.rows,
                if result.is_complete { "" } else { ", which are not all" }
            ));
            print(&table(&result.columns, &page.rows))
        }
        Some(Command::Download { choice, output, exact, partial }) => call(options, async |client| {
            download(client, choice, output.as_deref(), &[("exact", *exact), ("partial", *partial)]).await
        }),
    }
}

fn list(runs: &[RunSummary], json: bool) -> Outcome {
    if json {
        return runs.iter().try_for_each(|run| print_json(&json!(run)));
    }
    let row = |run: &RunSummary| {
        let time = jiff::Timestamp::from_second((run.submitted / 1000) as i64).unwrap_or_default().to_string();
        let took = run.ended.map(|end| format!("{:.1} s", end.saturating_sub(run.submitted) as f64 / 1000.0));
        let remark = run.resumed_by.as_ref().map(|id| format!("resumed as {id}")).or_else(|| run.message.clone());
        let remark = remark.unwrap_or_default().chars().take(80).collect();
        let cells =
            [&run.id, &time, run.state.word(), &took.unwrap_or_default(), &run.cluster, &run.name].map(String::from);
        cells.into_iter().chain([remark]).map(Some).collect()
    };
    let columns = ["run", "submitted", "state", "took", "cluster", "workflow", "remark"].map(String::from);
    print(&table(&columns, &Vec::from_iter(runs.iter().map(row))))
}

/// A gateway forgets its uploads when it stops. Only the very same bytes may take their place.
async fn restore_files(client: &Client, job: &Job) -> Result<()> {
    for (path, id) in &job.files {
        let wanted = Upload { path: path.into(), bytes: 0, id: id.clone() };
        if !client.has(&wanted).await? {
            let found = Upload::read(&wanted.path).ok().filter(|found| found.id == *id);
            let advice = "resume in the workflow's folder, with the file as it was";
            client.upload(&found.with_context(|| format!("the gateway no longer has `{path}`: {advice}"))?).await?;
        }
    }
    Ok(())
}

async fn download(client: &Client, choice: &Choice, output: Option<&Path>, flags: &[(&str, bool)]) -> Result<()> {
    let (id, (place, _)) = (&choice.run.id, choice.find(client).await?);
    let Some(path) = output else {
        let is_closed = |error: &io::Error| error.kind() == ErrorKind::BrokenPipe;
        return match client.download(id, place, flags, &mut io::stdout()).await {
            Err(error) if error.downcast_ref().is_some_and(is_closed) => Ok(()),
            result => result,
        };
    };
    let unwritable = || format!("cannot write {}", path.display());
    let mut draft =
        tempfile::NamedTempFile::new_in(std::path::absolute(path)?.with_file_name("")).with_context(unwritable)?;
    client.download(id, place, flags, &mut draft).await?;
    draft.persist(path).map(drop).with_context(unwritable)
}

impl Choice {
    async fn find(&self, client: &Client) -> Result<(usize, ResultSummary)> {
        let results = client.run(&self.run.id).await?.results;
        ensure!(!results.is_empty(), "this run has kept no rows: run it with --show or --rows");
        let is_meant = |(place, it): &(usize, &ResultSummary)| {
            self.result.as_ref().is_none_or(|name| it.node.as_ref() == Some(name) || *name == place.to_string())
        };
        if let [(place, result)] = Vec::from_iter(results.iter().enumerate().filter(is_meant))[..] {
            return Ok((place, result.clone()));
        }
        let name =
            |(place, it): (usize, &ResultSummary)| format!("{place} ({})", it.node.as_deref().unwrap_or_default());
        bail!("name one of this run's results: {}", Vec::from_iter(results.iter().enumerate().map(name)).join(", "))
    }
}

//! `drover run --from DATE --to DATE`: runs a workflow for each date in turn, and resumes where it stopped.

pub mod dates;
mod progress;

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use drover_compiler::{Options, Type, check};
use serde_json::json;
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::flow::Flow;
use crate::output::{FAULT, Outcome, WRONG_CALL, fail, print, print_json};
use crate::run::{self, RunOptions};
use crate::{add_offered, ensure_ready, ensure_sound, job_of, note, uses_run_date};
use dates::{DateArgument, Every};
use progress::Progress;

#[derive(clap::Args)]
#[command(next_help_heading = "Backfill")]
pub struct Range {
    /// Run once for each date from this one on; the same command again resumes after a failure
    #[arg(long, value_name = "DATE", value_parser = DateArgument::parse, requires = "to")]
    pub from: Option<DateArgument>,
    /// The last date to run for
    #[arg(long, value_name = "DATE", value_parser = DateArgument::parse, requires = "from")]
    pub to: Option<DateArgument>,
    /// The step between dates [default: day]
    #[arg(long, value_name = "STEP", requires = "from")]
    every: Option<Every>,
    /// The parameter that takes the dates [default: run_date, or else the only date parameter]
    #[arg(long, value_name = "NAME", requires = "from")]
    over: Option<String>,
    /// Only print the dates that would run
    #[arg(long, requires = "from")]
    list: bool,
    /// Begin at the first date, even if an earlier call finished some
    #[arg(long, requires = "from")]
    restart: bool,
}

pub struct Backfill<'a> {
    flow: &'a Flow,
    range: &'a Range,
    options: Options,
    parameter: String,
    dates: Vec<String>,
    json: bool,
}

impl<'a> Backfill<'a> {
    pub fn new(
        flow: &'a Flow,
        options: Options,
        range: &'a Range,
        ends: [DateArgument; 2],
        json: bool,
    ) -> Outcome<Self> {
        let (from, to) = (ends[0].resolve(&flow.document)?, ends[1].resolve(&flow.document)?);
        let dates = dates::series(from, to, range.every.unwrap_or_default(), &flow.document)?;
        let parameter = choose_parameter(flow, &options, range.over.as_deref()).or_else(|message| {
            // A mistake in the workflow may hide the parameter.
            ensure_sound(flow, &options, json)?;
            Err(fail(WRONG_CALL, message))
        })?;
        Ok(Self { flow, range, options, parameter, dates: dates.iter().map(ToString::to_string).collect(), json })
    }

    pub fn perform(mut self, shows_rows: bool, gateway: &RunOptions) -> Outcome {
        let progress = Progress::of(&self.key(gateway)).map_err(complain)?;
        if self.range.list {
            self.check_dates()?;
            return self.list(if self.range.restart { 0 } else { progress.read(&self.dates).map_err(complain)? });
        }
        let mut first = self.options_for(&self.dates[0]);
        let checked = add_offered(self.flow, &mut first, gateway)?;
        ensure_ready(self.flow, &checked, &[], self.json)?;
        job_of(&checked, shows_rows)?;
        // Each date's own value comes later, and wins over the first's.
        self.options = first;
        self.check_dates()?;

        let _claim = progress.claim().map_err(complain)?;
        if self.range.restart {
            progress.forget().map_err(complain)?;
        }
        let mut done = progress.read(&self.dates).map_err(complain)?;
        self.list(done)?;
        // A run ends well if a signal comes too late for it, and that signal must still stop the next.
        let is_signalled = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            signal_hook::flag::register(signal, is_signalled.clone()).map_err(|error| complain(error.into()))?;
        }
        while let Some(date) = self.dates.get(done) {
            if is_signalled.load(Ordering::Relaxed) || self.run_date(done, shows_rows, gateway).is_err() {
                return Err(self.stop(done));
            }
            progress.write(date).map_err(complain)?;
            done += 1;
        }
        note(format_args!("The backfill is complete: {}", describe(&self.dates)));
        progress.forget().map_err(complain)
    }

    /// What makes two calls the same backfill. A file's content is no part of it, so that it can be mended.
    fn key(&self, gateway: &RunOptions) -> String {
        let path = self.flow.folder().and_then(|_| fs::canonicalize(&self.flow.name).ok());
        let flow = path.map_or_else(|| self.flow.document.to_json(), |path| path.to_string_lossy().into());
        let parameters: BTreeMap<_, _> = self.options.parameters.iter().cloned().collect();
        json!([flow, parameters, self.parameter, self.dates, self.options.engine, gateway.address()]).to_string()
    }

    fn options_for(&self, date: &str) -> Options {
        let mut options = self.options.clone();
        options.parameters.push((self.parameter.clone(), date.into()));
        options
    }

    fn check_dates(&self) -> Outcome {
        let mut seen = HashMap::new();
        for date in &self.dates {
            let options = self.options_for(date);
            ensure_sound(self.flow, &options, self.json)
                .map_err(|_| fail(FAULT, format_args!("the workflow has errors for {date}, so no date was run")))?;
            let used = self.flow.document.used_parameters(&options).into_iter();
            let values: Vec<_> =
                used.filter(|it| it.is_derived || it.name == self.parameter).map(|it| it.value).collect();
            if let Some(earlier) = seen.insert(values, date) {
                let message = format_args!("{earlier} and {date} would run the same job: choose a longer --every");
                return Err(fail(WRONG_CALL, message));
            }
        }
        Ok(())
    }

    fn list(&self, done: usize) -> Outcome {
        let (finished, left) = self.dates.split_at(done);
        if done > 0 {
            note(format_args!("Done earlier: {}. --restart would run these again.", describe(finished)));
        }
        finished.iter().try_for_each(|date| self.tell(date, "skipped"))?;
        left.iter().try_for_each(|date| self.tell(date, "pending"))?;
        if !self.range.list {
            note(format_args!("To run, as {}: {}", self.parameter, describe(left)));
            left.iter().for_each(|date| note(format_args!("  {date}")));
        } else if !self.json {
            left.iter().try_for_each(|date| print(&format!("{date}\n")))?;
        }
        Ok(())
    }

    fn run_date(&self, index: usize, shows_rows: bool, gateway: &RunOptions) -> Outcome {
        let date = &self.dates[index];
        note(format_args!("Running {date} ({} of {})", index + 1, self.dates.len()));
        self.tell(date, "running")?;
        let job = job_of(&check(&self.flow.document, &self.options_for(date)), shows_rows)?;
        let outcome = run::run(&job, self.flow.folder(), gateway, &Default::default(), self.json);
        // A date that is done must be noted as done, even if this cannot be written.
        let _ = self.tell(date, if outcome.is_ok() { "succeeded" } else { "failed" });
        outcome
    }

    fn stop(&self, done: usize) -> ExitCode {
        let (finished, left) = self.dates.split_at(done);
        note(format_args!("Done: {}", describe(finished)));
        note(format_args!("Not done: {}", describe(left)));
        // Tomorrow `yesterday` is another date, and the same words another backfill.
        let is_fixed = |end| matches!(end, Some(DateArgument::Fixed(_)));
        let how = if is_fixed(self.range.from) && is_fixed(self.range.to) { "" } else { " today" };
        fail(
            FAULT,
            format_args!("the backfill stopped at {}: run the same command again{how} to go on from there", left[0]),
        )
    }

    fn tell(&self, date: &str, state: &str) -> Outcome {
        if self.json { print_json(&json!({ "event": "date", "date": date, "state": state })) } else { Ok(()) }
    }
}

fn choose_parameter(flow: &Flow, options: &Options, over: Option<&str>) -> Result<String, String> {
    let used = flow.document.used_parameters(options);
    let is_dated = uses_run_date(flow, options);
    let open = used.iter().filter(|it| options.given(&it.name).is_none());
    let dates = open.filter(|it| matches!(it.data_type, Some(Type::Date | Type::Timestamp | Type::TimestampLocal)));
    let name = match (over, &dates.map(|it| it.name.as_str()).collect::<Vec<_>>()[..]) {
        (None | Some(Options::RUN_DATE), _) if is_dated => Options::RUN_DATE,
        (Some(name), _) if used.iter().any(|it| it.name == name) => name,
        (Some(name), _) => return Err(format!("the workflow uses no parameter `{name}`")),
        (None, [only]) => only,
        (None, []) => {
            return Err("every date would run the same job: use ${run_date} or a formula in the workflow, or name \
                        the parameter for the dates with --over"
                .into());
        }
        (None, several) => return Err(format!("choose with --over which takes the dates: {}", several.join(", "))),
    };
    match options.given(name) {
        Some(_) => Err(format!("`{name}` takes the dates of the backfill, so it cannot be given a value too")),
        None => Ok(name.into()),
    }
}

fn describe(dates: &[String]) -> String {
    match dates {
        [] => "no date".into(),
        [only] => only.clone(),
        [first, .., last] => format!("{} dates from {first} to {last}", dates.len()),
    }
}

fn complain(error: anyhow::Error) -> ExitCode {
    fail(FAULT, format_args!("{error:#}"))
}

//! `drover preview`: a node's rows, computed from local files.

mod files;
mod profile;
pub mod test;

use std::path::PathBuf;

use drover_compiler::check;
use drover_preview::{Limits, NoteKind, Preview, Reason, Rows, Setup, Source, Stop};

use crate::arguments::{Binding, FLOW, Json};
use crate::output::{FAULT, Outcome, WRONG_CALL, fail, print};
use crate::run::table::table;
use crate::{ensure_ready, load, note};

const SHOWN_ROWS: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    #[arg(help = FLOW)]
    flow: String,
    /// The node, or NODE.OUTPUT
    #[arg(long)]
    node: String,
    /// Take a Read's or a program's rows from this file or folder; may be repeated
    #[arg(long = "sample", value_name = "NODE=FILE", value_parser = sample)]
    samples: Vec<(String, PathBuf)>,
    /// Print at most this many rows [default: 20, and all with --json]
    #[arg(long, value_name = "ROWS")]
    limit: Option<usize>,
    /// Describe each column instead: its nulls, its different values and a histogram
    #[arg(long, conflicts_with = "limit")]
    profile: bool,
    /// Take only this many lines of each Read
    #[arg(long, value_name = "LINES")]
    first: Option<usize>,
    /// The most memory that rows may take
    #[arg(long, value_name = "MB", default_value_t = Limits::default().memory / 1_000_000)]
    memory: usize,
    #[command(flatten)]
    binding: Binding,
    #[command(flatten)]
    json: Json,
}

fn sample(text: &str) -> Result<(String, PathBuf), String> {
    let (node, path) = text.split_once('=').ok_or("write it as NODE=FILE")?;
    std::fs::metadata(path).map_err(|cause| format!("{path} cannot be read: {cause}"))?;
    Ok((node.into(), path.into()))
}

pub fn preview(arguments: &Arguments) -> Outcome {
    let Arguments { node, samples, json: Json { on: json }, .. } = arguments;
    let (flow, options) = load(&arguments.flow, &arguments.binding, *json)?;
    let checked = check(&flow.document, &options);
    let now = jiff::Timestamp::now();
    let limits =
        Limits { memory: arguments.memory.saturating_mul(1_000_000), lines: arguments.first, ..Limits::default() };
    let setup = Setup { now: now.as_millisecond(), seed: now.as_nanosecond() as u64, limits };
    let mut unused = Vec::from_iter(samples.iter().map(|(node, _)| node));
    let mut preview = Preview::new(&checked, setup, |&Source { node, location }| {
        unused.retain(|other| *other != node);
        match samples.iter().rfind(|(other, _)| other == node) {
            Some((_, path)) => files::sample(path),
            None => files::at(location).map_err(|why| format!("{why}. Give it a sample with --sample {node}=FILE")),
        }
    });
    if let Some(other) = unused.first().filter(|_| !checked.has_errors()) {
        return Err(fail(
            WRONG_CALL,
            format_args!("--sample names {other}, which is no Read or program of the workflow"),
        ));
    }
    let stop = |stop: Stop| {
        let explained =
            matches!(stop.reason, Reason::Broken | Reason::NoSample).then(|| ensure_ready(&flow, &checked, &[], false));
        let advice = if stop.reason == Reason::TooLarge { ", as with --first 100000, or raise --memory" } else { "" };
        let code = fail(FAULT, format_args!("{stop}{advice}"));
        explained.and_then(Result::err).unwrap_or(code)
    };
    let rows = preview.rows(node).and_then(|rows| if *json { rows.complete() } else { Ok(rows) }).map_err(stop)?;
    let shown = arguments.limit.unwrap_or(if *json { usize::MAX } else { SHOWN_ROWS }).min(rows.count.rows);
    match (arguments.profile, json) {
        (true, _) => print(&profile::describe(&rows, *json).map_err(stop)?)?,
        (false, true) => print_json_lines(&rows, shown)?,
        (false, false) => print(&rows_as_table(&rows, shown))?,
    }
    summarize(&rows, if arguments.profile { rows.count.rows } else { shown }, *json);
    rows.complete().map(drop).map_err(stop)
}

fn print_json_lines(rows: &Rows, count: usize) -> Outcome {
    const BATCH: usize = 1000;
    let batch = |first: usize| (first..count.min(first + BATCH)).map(|row| rows.json(row) + "\n").collect::<String>();
    (0..count).step_by(BATCH).try_for_each(|first| print(&batch(first)))
}

fn rows_as_table(rows: &Rows, count: usize) -> String {
    let cells = |row| {
        (0..rows.columns.len()).map(|column| rows.cell(row, column).map_or(Some("?".into()), |it| it.text())).collect()
    };
    table(&Vec::from_iter(rows.columns.iter().map(|it| it.name.to_string())), &Vec::from_iter((0..count).map(cells)))
}

fn summarize(rows: &Rows, shown: usize, is_quiet: bool) {
    let all = counted(rows.count.rows, "row");
    if shown < rows.count.rows {
        note(format_args!("The first {shown} of {all}"));
    } else if !is_quiet {
        note(all);
    }
    if let Some(join) = rows.count.join.filter(|_| !is_quiet) {
        for (side, name) in ["Left", "Right"].into_iter().enumerate() {
            let (came, matched, repeated) = (counted(join.rows[side], "row"), join.matched[side], join.repeated[side]);
            note(format_args!("{name}: {came}, {matched} with a match, {repeated} with several"));
        }
    }
    show_notes(rows, |_| true);
}

fn show_notes(rows: &Rows, is_shown: impl Fn(NoteKind) -> bool) {
    for it in rows.count.notes.iter().filter(|it| is_shown(it.kind)) {
        note(format_args!(
            "{}: {}: {}",
            if it.kind == NoteKind::Warning { "warning" } else { "note" },
            it.node,
            it.message
        ));
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

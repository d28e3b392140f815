//! The `drover` command.

mod arguments;
mod backfill;
mod build;
mod catalog;
mod diagnostics;
mod flow;
mod import;
mod infer;
mod output;
mod preview;
mod run;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::Parser;
use drover_compiler::{Checked, Options, check};
use drover_protocol::Job;
use serde_json::{Value, json};

use arguments::{Binding, Command};
use backfill::{Backfill, Range};
use flow::Flow;
use output::{FAULT, Outcome, WRONG_CALL, fail, harmless, print, print_json};

/// Checking and importing make many small values, and the system's allocator slows down as they add up.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Check { flows, binding, json } => each(&flows, |flow| check_one(flow, &binding, json.on)),
        Command::Compile { flow, job, keep, binding, json } => compile(&flow, job, keep, &binding, json.on),
        Command::Build { flow, node, binding, options, json } => {
            build::build(&flow, node.as_deref(), &binding, &options, json.on)
        }
        Command::Run { flow, show, rows, sending, binding, options, json, range } => {
            run(&flow, (show, rows), &binding, (&options, &sending), &range, json.on)
        }
        Command::Runs(arguments) => run::history::perform(&arguments),
        Command::Preview(arguments) => preview::preview(&arguments),
        Command::Test(arguments) => preview::test::test(&arguments),
        Command::Catalog(command) => catalog::perform(command),
        Command::Drift(arguments) => catalog::drift::drift(&arguments),
        Command::Sample(arguments) => catalog::look::sample(&arguments),
        Command::Explain(arguments) => catalog::look::explain(&arguments),
        Command::Link { flow, editor, json } => link(&flow, &editor, json.on),
        Command::Fmt { flows, write, check, json } => each(&flows, |flow| format(flow, write, check, json.on)),
        Command::Import(arguments) => import::import(&arguments),
        Command::Infer(arguments) => infer::infer(&arguments),
        Command::Login { gateway, user } => gateway.log_in(user),
        Command::Logout(gateway) => gateway.log_out(),
        Command::Sandbox(command) => run::sandbox(command),
    };
    outcome.err().unwrap_or(ExitCode::SUCCESS)
}

/// Goes on after a failure, so that one call reports on all.
fn each(flows: &[String], mut work: impl FnMut(&str) -> Outcome) -> Outcome {
    flows.iter().map(|flow| work(flow)).reduce(Result::and).unwrap_or(Ok(()))
}

/// A closed pipe must not end a run.
fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{}", harmless(&line.to_string()));
}

/// Loads a workflow and binds its parameters. A run date that it ignores is likely meant for another parameter.
fn load(argument: &str, binding: &Binding, json: bool) -> Outcome<(Flow, Options)> {
    let flow = Flow::load(argument, json)?;
    let options = binding.options(&flow.document)?;
    let is_ignored = options.given(Options::RUN_DATE).is_some() && !uses_run_date(&flow, &options);
    if is_ignored && !check(&flow.document, &options).has_errors() {
        note(format_args!("warning: {} does not use the run date", flow.name));
    }
    Ok((flow, options))
}

fn uses_run_date(flow: &Flow, options: &Options) -> bool {
    flow.document.used_parameters(options).iter().any(|it| it.is_derived || it.name == Options::RUN_DATE)
}

fn findings(flow: &Flow, checked: &Checked) -> Value {
    json!({ "flow": flow.name, "diagnostics": checked.diagnostics, "unbound": checked.unbound })
}

fn check_one(argument: &str, binding: &Binding, json: bool) -> Outcome {
    let (flow, options) = load(argument, binding, json)?;
    let checked = check(&flow.document, &options);
    if json {
        print_json(&findings(&flow, &checked))?;
    } else {
        diagnostics::show(anstream::stdout(), &flow, &checked.diagnostics);
    }
    if checked.has_errors() { Err(FAULT.into()) } else { Ok(()) }
}

/// Shows the diagnostics, and fails unless the workflow is free of errors and lacks no values but the `kept` ones.
fn ensure_ready(flow: &Flow, checked: &Checked, kept: &[String], json: bool) -> Outcome {
    diagnostics::show(anstream::stderr(), flow, &checked.diagnostics);
    let option = |name: &str| if name == Options::RUN_DATE { "--date DATE".into() } else { format!("-p {name}=VALUE") };
    let missing = checked.unbound.iter().filter(|name| !kept.iter().any(|kept| kept == name.as_str()));
    let wanted: Vec<String> = missing.map(|name| option(name)).collect();
    if !checked.has_errors() && wanted.is_empty() {
        return Ok(());
    }
    if json {
        print_json(&findings(flow, checked))?;
    }
    if checked.has_errors() {
        return Err(FAULT.into());
    }
    Err(fail(WRONG_CALL, format_args!("a parameter has no default and no value: add {}", wanted.join(" "))))
}

/// Shows the diagnostics only if there are errors.
fn ensure_sound(flow: &Flow, options: &Options, json: bool) -> Outcome {
    let checked = check(&flow.document, options);
    if checked.has_errors() { ensure_ready(flow, &checked, &[], json) } else { Ok(()) }
}

fn compile(argument: &str, as_job: bool, keep: Option<Vec<String>>, binding: &Binding, json: bool) -> Outcome {
    let (flow, mut options) = load(argument, binding, json)?;
    let mut kept = Vec::new();
    if let Some(names) = keep {
        // Some mistakes show only with values in place.
        ensure_sound(&flow, &options, json)?;
        if names.is_empty() {
            options.keep_all(&flow.document)
        } else {
            options.kept = names
        }
        let used = flow.document.used_parameters(&options);
        kept.extend(used.iter().filter(|it| it.is_kept).map(|it| it.name.to_string()));
    }
    let checked = check(&flow.document, &options);
    ensure_ready(&flow, &checked, &kept, json)?;
    if checked.is_mixed() && !as_job {
        note("note: a mixed workflow's steps are for reading. Only a gateway runs them: use `drover run`");
    }
    let printed = match (as_job, json) {
        (true, true) => print_json(&json!(checked.job(false))),
        (true, false) => {
            print(&(serde_json::to_string_pretty(&checked.job(false)).expect("a job is plain data") + "\n"))
        }
        (false, true) => {
            let mut line = findings(&flow, &checked);
            line["script"] = json!(checked.script());
            print_json(&line)
        }
        (false, false) => print(&checked.script().unwrap_or_default().text),
    };
    // The process ends here, and freeing a large workflow piece by piece would only delay that.
    std::mem::forget((flow, checked));
    printed
}

fn run(
    argument: &str,
    (shows_rows, kept_rows): (bool, Option<u32>),
    binding: &Binding,
    (gateway, sending): (&run::RunOptions, &run::Sending),
    range: &Range,
    json: bool,
) -> Outcome {
    let (flow, mut options) = load(argument, binding, json)?;
    if let (Some(from), Some(to)) = (range.from, range.to) {
        return Backfill::new(&flow, options, range, [from, to], json)?.perform(shows_rows, gateway);
    }
    let checked = add_offered(&flow, &mut options, gateway)?;
    ensure_ready(&flow, &checked, &[], json)?;
    let job = job_of(&checked, shows_rows)?;
    catalog::drift::warn(&checked, gateway)?;
    run::run(
        &kept_rows.and_then(|rows| checked.job_with_rows(rows)).unwrap_or(job),
        flow.folder(),
        gateway,
        sending,
        json,
    )
}

/// Checks the workflow, with the gateway's values for the parameters that have none. No gateway knows the run date.
fn add_offered(flow: &Flow, options: &mut Options, gateway: &run::RunOptions) -> Outcome<Checked> {
    let checked = check(&flow.document, options);
    if checked.has_errors() || checked.unbound.iter().all(|name| name == Options::RUN_DATE) {
        return Ok(checked);
    }
    let offered = run::offered_parameters(gateway)?.into_iter();
    options.parameters.extend(offered.filter(|(name, _)| checked.unbound.iter().any(|unbound| unbound == name)));
    Ok(check(&flow.document, options))
}

fn job_of(checked: &Checked, shows_rows: bool) -> Outcome<Job> {
    let job = checked.job(shows_rows).filter(|job| !job.steps.is_empty());
    job.ok_or_else(|| fail(FAULT, "there is nothing to run: the workflow has no Store"))
}

fn link(argument: &str, editor: &str, json: bool) -> Outcome {
    let flow = Flow::load(argument, json)?;
    // The address that a gateway prints ends in its token, which a link must not hold.
    let page = editor.split('#').next().unwrap_or(editor);
    let link = format!("{page}#{}", flow.document.to_fragment());
    if json { print_json(&json!({ "flow": flow.name, "link": link })) } else { print(&(link + "\n")) }
}

fn format(argument: &str, writes: bool, checks: bool, json: bool) -> Outcome {
    let flow = Flow::load(argument, json)?;
    let text = flow.document.to_json();
    let differs = flow.text != text;
    if writes && differs {
        flow.rewrite(&text)?;
    }
    if json {
        print_json(&json!({ "flow": flow.name, "differs": differs, "text": text }))?;
    } else if !writes && !checks {
        print(&text)?;
    }
    if checks && differs { Err(fail(FAULT, format_args!("{} is not in canonical form", flow.name))) } else { Ok(()) }
}

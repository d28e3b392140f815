//! The `drover` command.

mod diagnostics;
mod flow;
mod run;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use drover_compiler::{Checked, Options, check};
use serde_json::json;

use flow::Flow;

/// The exit code of a call that makes no sense. A fault in the workflow or its run is 1.
const WRONG_CALL: u8 = 2;

/// The exit code of a command that has stopped and said why.
type Outcome<T = ()> = Result<T, ExitCode>;

/// Checks, compiles and runs Drover workflows.
///
/// A FLOW is a workflow file, `-` for standard input, or a share link.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Report the mistakes in workflows
    Check {
        #[arg(value_name = "FLOW", required = true)]
        flows: Vec<String>,
        #[command(flatten)]
        binding: Binding,
    },
    /// Print a workflow's script
    Compile {
        flow: String,
        /// Print the job for a gateway instead
        #[arg(long)]
        job: bool,
        #[command(flatten)]
        binding: Binding,
    },
    /// Run a workflow, on a gateway or on the local sandbox
    Run {
        flow: String,
        /// Print the first rows of each store
        #[arg(long)]
        show: bool,
        #[command(flatten)]
        binding: Binding,
        #[command(flatten)]
        options: run::RunOptions,
    },
    /// Print a link that opens a workflow in the editor
    Link {
        flow: String,
        /// The editor's address
        #[arg(long, value_name = "URL", env = "DROVER_EDITOR", default_value = "http://127.0.0.1:7411/")]
        editor: String,
    },
    /// Print workflows in their canonical form
    Fmt {
        #[arg(value_name = "FLOW", required = true)]
        flows: Vec<String>,
        /// Rewrite the files instead
        #[arg(long, short)]
        write: bool,
        /// Only name the files that are not canonical, and fail if there are any
        #[arg(long, conflicts_with = "write")]
        check: bool,
    },
    /// Start, inspect or stop the local sandbox
    #[command(subcommand)]
    Sandbox(run::SandboxCommand),
}

#[derive(clap::Args)]
struct Binding {
    /// Give a parameter its value
    #[arg(short, long = "parameter", value_name = "NAME=VALUE", value_parser = assignment)]
    parameters: Vec<(String, String)>,
    /// Use this engine, whatever the workflow says
    #[arg(long, value_parser = ["hive", "pig"])]
    engine: Option<String>,
    /// Print JSON, for programs
    #[arg(long)]
    json: bool,
}

impl Binding {
    fn options(&self) -> Options {
        Options { parameters: self.parameters.clone(), engine: self.engine.clone() }
    }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("write it as NAME=VALUE")
}

fn main() -> ExitCode {
    let outcome = match Command::parse() {
        Command::Check { flows, binding } => each(&flows, |flow| check_one(flow, &binding)),
        Command::Compile { flow, job, binding } => compile(&flow, job, &binding),
        Command::Run { flow, show, binding, options } => run(&flow, show, &binding, &options),
        Command::Link { flow, editor } => link(&flow, &editor),
        Command::Fmt { flows, write, check } => each(&flows, |flow| format(flow, write, check)),
        Command::Sandbox(command) => return run::sandbox(command),
    };
    outcome.err().unwrap_or(ExitCode::SUCCESS)
}

/// Goes on after a failure, so that one call reports on all.
fn each(flows: &[String], mut work: impl FnMut(&str) -> Outcome) -> Outcome {
    flows.iter().map(|flow| work(flow)).reduce(Result::and).unwrap_or(Ok(()))
}

fn fail(code: u8, message: impl std::fmt::Display) -> ExitCode {
    eprintln!("error: {}", run::harmless(&message.to_string()));
    code.into()
}

/// A reader that has gone, such as `head`, is no failure.
fn print(text: &str) -> Outcome {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(fail(1, format_args!("cannot write the result: {error}")))
        }
        _ => Ok(()),
    }
}

fn check_one(argument: &str, binding: &Binding) -> Outcome {
    let flow = Flow::load(argument, binding.json)?;
    let checked = check(&flow.document, &binding.options());
    if binding.json {
        print(&format!(
            "{}\n",
            json!({ "flow": flow.name, "diagnostics": checked.diagnostics, "unbound": checked.unbound })
        ))?;
    } else {
        diagnostics::show(anstream::stdout(), &flow, &checked.diagnostics);
    }
    if checked.has_errors() { Err(ExitCode::FAILURE) } else { Ok(()) }
}

/// Shows the diagnostics, and fails unless the workflow is ready to run.
fn ready(flow: &Flow, checked: Checked, json: bool) -> Outcome<Checked> {
    diagnostics::show(anstream::stderr(), flow, &checked.diagnostics);
    if checked.has_errors() {
        if json {
            print(&format!("{}\n", json!({ "flow": flow.name, "diagnostics": checked.diagnostics })))?;
        }
        return Err(ExitCode::FAILURE);
    }
    if checked.unbound.is_empty() {
        return Ok(checked);
    }
    let wanted: Vec<String> = checked.unbound.iter().map(|name| format!("-p {name}=VALUE")).collect();
    Err(fail(WRONG_CALL, format_args!("a parameter has no default and no value: add {}", wanted.join(" "))))
}

fn compile(argument: &str, as_job: bool, binding: &Binding) -> Outcome {
    let flow = Flow::load(argument, binding.json)?;
    let checked = ready(&flow, check(&flow.document, &binding.options()), binding.json)?;
    let text = match (as_job, binding.json) {
        (true, _) => format!("{:#}\n", json!(checked.job(false))),
        (_, true) => format!(
            "{}\n",
            json!({ "flow": flow.name, "diagnostics": checked.diagnostics, "script": checked.script() })
        ),
        _ => checked.script().unwrap_or_default().text,
    };
    // The process ends here, and freeing a large workflow piece by piece would only delay that.
    std::mem::forget((flow, checked));
    print(&text)
}

fn run(argument: &str, shows_rows: bool, binding: &Binding, gateway: &run::RunOptions) -> Outcome {
    let (flow, mut options) = (Flow::load(argument, binding.json)?, binding.options());
    let mut checked = check(&flow.document, &options);
    if !checked.has_errors() && !checked.unbound.is_empty() {
        let offered = run::offered_parameters(gateway)?;
        options
            .parameters
            .extend(offered.into_iter().filter(|(name, _)| checked.unbound.iter().any(|unbound| unbound == name)));
        checked = check(&flow.document, &options);
    }
    match ready(&flow, checked, binding.json)?.job(shows_rows).filter(|job| !job.steps.is_empty()) {
        Some(job) => Err(run::run(&job, gateway, binding.json)),
        None => Err(fail(1, "there is nothing to run: the workflow has no Store")),
    }
}

fn link(argument: &str, editor: &str) -> Outcome {
    // The address that a gateway prints ends in its token, which a link must not hold.
    let page = editor.split('#').next().unwrap_or(editor);
    print(&format!("{page}#{}\n", Flow::load(argument, false)?.document.to_fragment()))
}

fn format(argument: &str, writes: bool, checks: bool) -> Outcome {
    let flow = Flow::load(argument, false)?;
    let canonical = flow.document.to_json();
    match (flow.text == canonical, writes, checks) {
        (_, false, false) => print(&canonical),
        (true, ..) => Ok(()),
        (false, true, _) => flow.rewrite(&canonical),
        (false, ..) => Err(fail(1, format_args!("{} is not in canonical form", flow.name))),
    }
}

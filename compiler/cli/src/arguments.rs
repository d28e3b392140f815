//! The command line and its help.

use drover_compiler::{Document, Options};

use crate::backfill::Range;
use crate::backfill::dates::DateArgument;
use crate::infer::Infer;
use crate::output::{Outcome, WRONG_CALL, fail};
use crate::run::{RunOptions, SandboxCommand};

pub const FLOW: &str = "A workflow file, `-` for standard input, or a share link";

/// Checks, compiles and runs Drover workflows
#[derive(clap::Parser)]
#[command(version, after_help = "Exits with 0 on success, 1 for a fault in a workflow or its run, 2 for a wrong call.")]
pub enum Command {
    /// Report the mistakes in workflows
    Check {
        #[arg(value_name = "FLOW", required = true, help = FLOW)]
        flows: Vec<String>,
        #[command(flatten)]
        binding: Binding,
        #[command(flatten)]
        json: Json,
    },
    /// Print a workflow's script, in HiveQL or Pig Latin
    Compile {
        #[arg(help = FLOW)]
        flow: String,
        /// Print the job for a gateway instead
        #[arg(long)]
        job: bool,
        /// Leave these parameters as ${NAME} for a scheduler to fill in [default: all that are given no value]
        #[arg(long, value_name = "NAME,...", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
        #[arg(conflicts_with = "job")]
        keep: Option<Vec<String>>,
        #[command(flatten)]
        binding: Binding,
        #[command(flatten)]
        json: Json,
    },
    /// Compile a workflow's Java and check its jars on a gateway, without running anything
    #[command(mut_arg("counters", |counters| counters.hide(true)))]
    Build {
        #[arg(help = FLOW)]
        flow: String,
        /// Only the program of this node
        #[arg(long, value_name = "NAME")]
        node: Option<String>,
        #[command(flatten)]
        binding: Binding,
        #[command(flatten)]
        options: RunOptions,
        #[command(flatten)]
        json: Json,
    },
    /// Run a workflow on Hive, Pig and MapReduce, through a gateway or in the local sandbox
    Run {
        #[arg(help = FLOW)]
        flow: String,
        /// Print the first rows of each store
        #[arg(long)]
        show: bool,
        /// Have the gateway keep so many rows of each store, or `all`, for `drover runs download`
        #[arg(long, value_name = "COUNT", conflicts_with = "from", value_parser = row_count)]
        rows: Option<u32>,
        #[command(flatten)]
        sending: crate::run::Sending,
        #[command(flatten)]
        binding: Binding,
        #[command(flatten)]
        options: RunOptions,
        #[command(flatten)]
        json: Json,
        #[command(flatten)]
        range: Range,
    },
    /// List your runs on a gateway; show, cancel or resume one, or get its rows
    Runs(crate::run::history::Arguments),
    /// Print a node's rows, computed from local files with no engine
    Preview(crate::preview::Arguments),
    /// Check workflows against their saved samples and expected rows, with no engine
    Test(crate::preview::test::Arguments),
    /// List and describe the cluster's databases, tables, partitions and folders, and make Reads of them
    #[command(subcommand)]
    Catalog(crate::catalog::Command),
    /// Compare a workflow's columns with those that its tables have now
    Drift(crate::catalog::drift::Arguments),
    /// Print a Read's first rows from the cluster, as a sample for the preview: save them as NAME.rows.jsonl
    Sample(crate::catalog::look::Sample),
    /// Print how Hive or Pig would compute a node, without running it
    Explain(crate::catalog::look::Explain),
    /// Print a link that opens a workflow in the editor
    Link {
        #[arg(help = FLOW)]
        flow: String,
        /// The editor's address
        #[arg(long, value_name = "URL", env = "DROVER_EDITOR", hide_env_values = true)]
        #[arg(default_value = "http://127.0.0.1:7411/")]
        editor: String,
        #[command(flatten)]
        json: Json,
    },
    /// Print workflows in their canonical form
    Fmt {
        #[arg(value_name = "FLOW", required = true, help = FLOW)]
        flows: Vec<String>,
        /// Rewrite the files instead
        #[arg(long, short)]
        write: bool,
        /// Only name the files that are not canonical, and fail if there are any
        #[arg(long, conflicts_with = "write")]
        check: bool,
        #[command(flatten)]
        json: Json,
    },
    /// Print the workflow for a HiveQL or Pig Latin script
    Import(crate::import::Arguments),
    /// Print the Read for a sample file
    Infer(Infer),
    /// Sign in to a gateway, with a token or a password from the terminal or standard input
    Login {
        #[command(flatten)]
        gateway: crate::run::login::Gateway,
        /// Your name in the site's directory, to sign in with its password
        #[arg(long, value_name = "NAME")]
        user: Option<String>,
    },
    /// Sign out of a gateway
    Logout(crate::run::login::Gateway),
    /// Start, inspect or stop the local sandbox
    #[command(subcommand)]
    Sandbox(SandboxCommand),
}

#[derive(clap::Args)]
pub struct Json {
    /// Print one JSON object a line, for programs
    #[arg(long = "json")]
    pub on: bool,
}

#[derive(clap::Args)]
pub struct Binding {
    /// Give a parameter its value; may be repeated
    #[arg(short, long = "parameter", value_name = "NAME=VALUE", value_parser = assignment)]
    parameters: Vec<(String, String)>,
    /// The run date: 2024-03-01, '2024-03-01 02:00', today or yesterday
    #[arg(long, value_parser = DateArgument::parse)]
    date: Option<DateArgument>,
    /// Use this engine, whatever the workflow says
    #[arg(long, value_parser = ["hive", "pig"])]
    engine: Option<String>,
}

impl Binding {
    pub fn options(&self, document: &Document) -> Outcome<Options> {
        let mut options =
            Options { parameters: self.parameters.clone(), engine: self.engine.clone(), kept: Vec::new() };
        if let Some(date) = self.date {
            if options.given(Options::RUN_DATE).is_some() {
                return Err(fail(WRONG_CALL, "--date is short for -p run_date=DATE: give only one of them"));
            }
            options.parameters.push((Options::RUN_DATE.into(), date.resolve(document)?.to_string()));
        }
        Ok(options)
    }
}

pub fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("write it as NAME=VALUE")
}

fn row_count(text: &str) -> Result<u32, &'static str> {
    if text == "all" {
        Ok(u32::MAX)
    } else {
        text.parse().ok().filter(|&it| it > 0).ok_or("expected a number from 1, or `all`")
    }
}

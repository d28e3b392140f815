//! The gateway's command line. Secrets come from the environment, since anyone can list a process's arguments.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgGroup, Parser, Subcommand};

const ENVIRONMENT: &str = "\
Environment:
  DROVER_TOKEN          The token that callers must give [default: a new one at each start]
  DROVER_HIVE_PASSWORD  The password of --user
  DROVER_HOME           The sandbox's tables, logs and address [default: ~/.local/share/drover]";

/// Runs compiled Drover jobs on Hive and Pig, and serves the editor.
#[derive(Parser)]
#[command(version, after_help = ENVIRONMENT, subcommand_negates_reqs = true, args_conflicts_with_subcommands = true)]
#[command(group = ArgGroup::new("engine").required(true).multiple(true))]
pub struct Options {
    /// Run Hive jobs on this HiveServer2 (binary transport, SASL PLAIN)
    #[arg(long, value_name = "HOST:PORT", group = "engine", value_parser = host_and_port)]
    pub(crate) hive: Option<String>,

    /// Run Pig jobs with this launcher, such as /opt/pig/bin/pig
    #[arg(long, value_name = "PROGRAM", group = "engine")]
    pub(crate) pig: Option<PathBuf>,

    /// Run MapReduce programs and reach YARN with this launcher, such as /opt/hadoop/bin/hadoop
    #[arg(long, value_name = "PROGRAM", group = "engine")]
    pub(crate) hadoop: Option<PathBuf>,

    /// Run jobs on a local Hive, Pig and Hadoop, which are fetched with Maven on first use
    #[arg(long, group = "engine", conflicts_with_all = ["hive", "pig", "hadoop"])]
    pub(crate) sandbox: bool,

    /// Start the sandbox's Hive only when something needs it, as with its Pig
    #[arg(long, conflicts_with_all = ["hive", "pig", "hadoop"])]
    pub(crate) lazy: bool,

    /// Who logs in to Hive
    #[arg(long, env = "DROVER_HIVE_USER", default_value = "drover")]
    pub(crate) user: String,

    /// How long Hive may be unresponsive before a job fails
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = clap::value_parser!(u64).range(1..=86_400))]
    pub(crate) hive_timeout: u64,

    /// Where the Pig of --pig runs its work, as for `pig -x`
    #[arg(long, value_name = "TYPE", default_value = "mapreduce", conflicts_with = "sandbox")]
    pub(crate) pig_exec_type: String,

    /// How long a step of a Pig job may run before it fails; a step that publishes has no limit
    #[arg(long, value_name = "SECONDS", default_value_t = 86_400, value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) pig_time_limit: u32,

    /// How long a MapReduce program may run before it fails
    #[arg(long, value_name = "SECONDS", default_value_t = 86_400, value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) hadoop_time_limit: u32,

    /// The version of Java that MapReduce sources are compiled for [default: 8, and 17 in the sandbox]
    #[arg(long, value_name = "VERSION", value_parser = clap::value_parser!(u32).range(8..))]
    pub(crate) java_release: Option<u32>,

    /// Keep uploaded jars and files in this folder, which HiveServer2 must see under the same path
    #[arg(long, value_name = "DIR")]
    pub(crate) uploads: Option<PathBuf>,

    /// Where steps hand rows on: a folder that all engines see [default: /tmp/drover-USER, or in the sandbox's home]
    #[arg(long, value_name = "DIR")]
    pub(crate) staging: Option<PathBuf>,

    /// How long YARN may be unresponsive before a job fails
    #[arg(long, value_name = "SECONDS", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) yarn_timeout: u32,

    /// The port to listen on, on 127.0.0.1; 0 takes any free one
    #[arg(long, default_value_t = 7411)]
    pub(crate) port: u16,

    /// Serve the editor from this folder
    #[arg(long, value_name = "DIR")]
    pub(crate) editor: Option<PathBuf>,

    /// Let an editor at this origin call the gateway, such as https://drover.example.org
    #[arg(long, value_name = "ORIGIN", value_parser = origin)]
    pub(crate) allow_origin: Vec<String>,

    /// Stop after so long without a job
    #[arg(long, value_name = "SECONDS")]
    pub(crate) idle: Option<u64>,

    /// Stop when standard input ends, and so with the program that started the gateway
    #[arg(long)]
    pub(crate) watch_stdin: bool,

    /// A setting for the sandbox's hive-site.xml
    #[arg(long, value_name = "KEY=VALUE", conflicts_with_all = ["hive", "pig", "hadoop"], value_parser = key_and_value)]
    pub(crate) hive_conf: Vec<(String, String)>,

    /// A setting for every Pig script, as for `pig -D`
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub(crate) pig_conf: Vec<(String, String)>,

    /// A setting for every MapReduce program, as for `hadoop jar -D`
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub(crate) hadoop_conf: Vec<(String, String)>,

    #[command(subcommand)]
    pub(crate) command: Option<Command>,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run Hive's own shell, connected to the running sandbox unless -u names a server
    #[command(disable_help_flag = true)]
    Beeline {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Run plain Pig in local mode, from the sandbox's jars
    #[command(disable_help_flag = true)]
    Pig {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Fetch the sandbox's jars now, rather than on first use
    Fetch,
}

fn host_and_port(text: &str) -> Result<String, &'static str> {
    match text.rsplit_once(':') {
        Some((host, port)) if !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok() => Ok(text.into()),
        _ => Err("expected a host and a port, such as hive.example.org:10000"),
    }
}

fn origin(text: &str) -> Result<String, &'static str> {
    let origin = text.trim_end_matches('/').to_ascii_lowercase();
    match origin.split_once("://") {
        Some(("http" | "https", host)) if !host.contains(['/', '*']) => Ok(origin),
        _ => Err("expected a scheme and a host with no path, such as https://drover.example.org"),
    }
}

fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned())).ok_or("expected KEY=VALUE")
}

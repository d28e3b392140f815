//! The gateway's command line. Secrets come from the environment, since anyone can list a process's arguments.

use std::ffi::OsString;
use std::net::IpAddr;
use std::path::PathBuf;

use clap::{ArgGroup, Parser, Subcommand};

const ENVIRONMENT: &str = "\
Environment:
  DROVER_TOKEN          The token that callers must give [default: a new one at each start]
  DROVER_HIVE_PASSWORD  The password of --user
  DROVER_HOME           The sandbox's tables, logs and address [default: ~/.local/share/drover]";

/// Runs compiled Drover jobs on Hive and Pig, and serves the editor.
#[derive(Clone, Parser)]
#[command(version, after_help = ENVIRONMENT, subcommand_negates_reqs = true, args_conflicts_with_subcommands = true)]
#[command(group = ArgGroup::new("engine").required(true).multiple(true))]
pub struct Options {
    /// Run jobs on the named clusters of this TOML file
    #[arg(long, value_name = "FILE", group = "engine")]
    pub(crate) config: Option<PathBuf>,

    /// Run Hive jobs on this HiveServer2 (HOST:PORT, or the JDBC URL that beeline takes)
    #[arg(long, value_name = "URL", group = "engine", value_parser = hive_address)]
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

    /// Serve the users in this TOML file, each as themselves, in place of the one token
    #[arg(long, value_name = "FILE", conflicts_with = "sandbox")]
    pub(crate) users: Option<PathBuf>,

    /// Keep users' code from this file or folder too
    #[arg(long, value_name = "PATH", requires = "users")]
    pub(crate) hide: Vec<PathBuf>,

    /// Let users' code write to this folder of the gateway's machine
    #[arg(long, value_name = "DIR", requires = "users")]
    pub(crate) writable: Vec<PathBuf>,

    /// Let users' code have this variable of the gateway's environment too
    #[arg(long, value_name = "NAME", requires = "users")]
    pub(crate) pass_env: Vec<String>,

    /// How many calls each of the users may make in a minute
    #[arg(long, value_name = "CALLS", default_value_t = 1200, value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) rate_limit: u32,

    /// Record who does what in this file [default with --users: audit.log in DROVER_HOME]
    #[arg(long, value_name = "FILE")]
    pub(crate) audit_log: Option<PathBuf>,

    /// Speak HTTPS, with this chain of certificates in PEM
    #[arg(long, value_name = "FILE", requires = "tls_key", conflicts_with = "sandbox")]
    pub(crate) tls_cert: Option<PathBuf>,

    /// The private key of --tls-cert, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub(crate) tls_key: Option<PathBuf>,

    /// The address to listen on; any but loopback needs --users and TLS
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1", conflicts_with = "sandbox")]
    pub(crate) listen: IpAddr,

    /// The port to listen on; 0 takes any free one
    #[arg(long, default_value_t = 7411)]
    pub(crate) port: u16,

    /// Serve the editor from this folder
    #[arg(long, value_name = "DIR")]
    pub(crate) editor: Option<PathBuf>,

    /// Let an editor at this origin call the gateway, such as https://drover.example.org
    #[arg(long, value_name = "ORIGIN", value_parser = origin)]
    pub(crate) allow_origin: Vec<String>,

    #[command(flatten)]
    pub(crate) history: crate::history::Options,

    /// When told to stop, let the jobs go on for so long before they are cancelled
    #[arg(long, value_name = "SECONDS", default_value_t = 0)]
    pub(crate) drain: u32,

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

#[derive(Clone, Subcommand)]
pub enum Command {
    /// Run Hive's own shell, connected to the running sandbox unless -u names a server
    #[command(disable_help_flag = true)]
    Beeline {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<OsString>,
    },
    /// Try each link to the clusters that these options name, and say what to fix
    #[command(disable_help_flag = true)]
    Doctor {
        #[arg(value_name = "OPTIONS", trailing_var_arg = true, allow_hyphen_values = true)]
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
    /// Make a token for a user, and the digest of it that goes into the file of --users
    Token,
    /// How the gateway starts a user's code
    #[command(hide = true)]
    Confine {
        #[command(flatten)]
        walls: crate::confine::Walls,
        #[arg(last = true)]
        command: Vec<OsString>,
    },
}

/// A URL is checked later, since clap would print one that it refuses, with any password in it.
fn hive_address(text: &str) -> Result<String, &'static str> {
    match text.starts_with("jdbc:") || crate::hive::Url::parse(text).is_ok() {
        true => Ok(text.into()),
        false => Err("expected a host and a port, such as hive.example.org:10000, or a URL that begins jdbc:hive2://"),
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

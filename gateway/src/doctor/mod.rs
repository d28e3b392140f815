//! `drover-gateway doctor`: tries each link between the gateway and its clusters, and says what to fix.

mod hadoop;
mod hive;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Result, ensure};
use clap::Parser;

use crate::config::Config;
use crate::engines::Host;
use crate::options::Options;
use crate::sites::Site;

/// Tries each link to the clusters, and says what to fix. Give it the gateway's own options.
#[derive(Parser)]
struct Call {
    /// Try only this cluster
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,

    /// Try Hive, HDFS and YARN as this user, for whom the gateway's account must be allowed to act
    #[arg(long = "as", value_name = "USER")]
    as_user: Option<String>,

    #[command(flatten)]
    options: Options,
}

pub async fn doctor(arguments: &[OsString]) -> Result<()> {
    let Call { cluster, as_user, options } = Call::parse_from([&["drover-gateway doctor".into()], arguments].concat());
    ensure!(!options.sandbox, "the sandbox has no links to try: give --config, --hive, --pig or --hadoop");
    let config = Config::load(&options)?;
    let names = config.cluster_names(&options)?;
    if let Some(name) = cluster.as_deref() {
        ensure!(names.contains(&name), "there is no cluster `{name}`, only {}", names.join(", "));
    }
    let (mut report, user) = (Report::default(), as_user.as_deref());
    for name in names.into_iter().filter(|name| cluster.as_deref().is_none_or(|only| only == *name)) {
        let _ = writeln!(io::stdout(), "Cluster {name}");
        match async { Site::start(name, config.plan(name, &options)?).await }.await {
            Err(error) => report.fail("Settings", error),
            Ok(site) => {
                if let Host::Site { hive: Some(server), .. } = &site.engines.host {
                    hive::examine(&mut report, &server.clone().acting_for(user)).await;
                }
                hadoop::examine(&mut report, &site, user).await;
            }
        }
    }
    ensure!(report.failures == 0, "{} of {} checks failed", report.failures, report.lines);
    Ok(())
}

/// Prints each finding at once, since the next may take a minute.
#[derive(Default)]
struct Report {
    lines: usize,
    failures: usize,
}

impl Report {
    fn pass(&mut self, link: &str, finding: impl Display) {
        self.print("ok", link, finding);
    }

    fn warn(&mut self, link: &str, finding: impl Display) {
        self.print("warn", link, finding);
    }

    fn fail(&mut self, link: &str, finding: impl Display) {
        self.failures += 1;
        self.print("FAIL", link, finding);
    }

    /// Returns whether it passed.
    fn judge(&mut self, link: &str, result: Result<impl Display>) -> bool {
        result.map(|finding| self.pass(link, finding)).map_err(|error| self.fail(link, error)).is_ok()
    }

    fn print(&mut self, verdict: &str, link: &str, finding: impl Display) {
        self.lines += 1;
        let _ = writeln!(io::stdout(), "  {verdict:<4}  {link:<9}  {finding:#}");
    }
}

//! A site's `hadoop` launcher, which knows the site's Java, its options and its configuration.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use tokio::io::AsyncReadExt;
use tokio::process::Command;
use tokio::time::timeout;

use crate::limits::{TEXT_BYTES, shorten};
use crate::tether::Tethered;

const CLIENT_OPTIONS: &str = "HADOOP_CLIENT_OPTS";
const ANSWER_TIME: Duration = Duration::from_secs(60);

/// `hadoop jar`, to add the main class to.
pub fn command(launcher: &Path, jar: &Path, options: &[&str]) -> Command {
    let mut command = Tethered::command(launcher);
    // Java refuses to start with two collectors, and the site may have chosen one.
    let options: Vec<_> = options.iter().copied().filter(|option| !option.ends_with("GC")).collect();
    // The site's own come last, and so win.
    let options = format!("{} {}", options.join(" "), env::var(CLIENT_OPTIONS).unwrap_or_default());
    command.arg("jar").arg(jar).env(CLIENT_OPTIONS, options);
    command
}

/// The jars that `hadoop classpath` names.
pub async fn class_path(launcher: &Path) -> Result<Vec<PathBuf>> {
    let mut command = Tethered::command(launcher);
    let mut process = Tethered::spawn(command.arg("classpath").stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let (Some(mut output), Some(mut log)) = process.take_output() else { unreachable!("both are piped") };
    let (mut path, mut said) = (String::new(), String::new());
    let answer = async { tokio::join!(output.read_to_string(&mut path), log.read_to_string(&mut said)) };
    let call = format!("`{} classpath`", launcher.display());
    let _ = timeout(ANSWER_TIME, answer).await.ok().with_context(|| format!("{call} does not answer"))?;

    let jars: Vec<_> = env::split_paths(path.trim().lines().last().unwrap_or_default()).flat_map(jars_of).collect();
    ensure!(!jars.is_empty(), "{call} names no jars: {}", shorten(format!("{said}{path}").trim(), TEXT_BYTES));
    Ok(jars)
}

fn jars_of(entry: PathBuf) -> Vec<PathBuf> {
    let mut paths = match entry.parent().filter(|_| entry.ends_with("*")) {
        Some(folder) => fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path()).collect(),
        None => vec![entry],
    };
    paths.retain(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("jar")) && path.is_file());
    paths.sort();
    paths.iter().flat_map(std::path::absolute).collect()
}

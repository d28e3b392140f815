//! The JDK that the sandbox runs on.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use tokio::process::Command;

use crate::jvm::{join, tool};
use crate::tether::Tethered;

const VERSION: &str = "17";
const ADVICE: &str = "install it (on Debian: apt install openjdk-17-jdk-headless), or point JAVA_HOME at it";

/// Hive and Hadoop reach into these by reflection.
const OPENED_PACKAGES: [&str; 12] = [
    "java.io",
    "java.lang",
    "java.lang.reflect",
    "java.net",
    "java.nio",
    "java.text",
    "java.time",
    "java.util",
    "java.util.concurrent",
    "java.util.concurrent.atomic",
    "java.util.regex",
    "sun.nio.ch",
];

pub async fn check_installed() -> Result<()> {
    // The launcher answers this without starting a JVM: `javac full version "17.0.15+6"`.
    let output = Command::new(tool("javac")).arg("-J-fullversion").output().await.ok();
    let said = output.map(|output| String::from_utf8_lossy(&output.stderr).into_owned()).unwrap_or_default();
    let version = said.split('"').nth(1).with_context(|| format!("the sandbox needs JDK {VERSION}: {ADVICE}"))?;
    ensure!(
        version.split(['.', '+', '-']).next() == Some(VERSION),
        "the sandbox needs JDK {VERSION}, and this one is {version}: {ADVICE}"
    );
    Ok(())
}

/// A JVM for one of the sandbox's engines, to add options and a main class to.
pub fn isolated(class_path: &[PathBuf]) -> Result<Command> {
    let mut command = Tethered::command(tool("java"));
    command.args(options()).env("CLASSPATH", join(class_path)?).envs([UTF8_LOCALE]);
    // The engine would read the settings of a cluster that the user has on this machine too.
    for variable in ["HIVE_HOME", "HIVE_CONF_DIR", "METASTORE_HOME", "METASTORE_CONF_DIR", "HADOOP_HOME"] {
        command.env_remove(variable);
    }
    Ok(command)
}

/// Becomes a JVM with these further arguments, so it returns only on an error.
pub fn exec(class_path: &[PathBuf], arguments: impl IntoIterator<Item = OsString>) -> Result<()> {
    let mut command = std::process::Command::new(tool("java"));
    command.args(options()).args(arguments).env("CLASSPATH", join(class_path)?).envs([UTF8_LOCALE]);
    Err(command.exec()).context("cannot start Java")
}

/// Options for any JVM that runs an engine's code. They keep results apart from the machine's locale and time zone.
fn options() -> impl Iterator<Item = OsString> {
    let fixed = [
        "-Dfile.encoding=UTF-8",
        "-Duser.timezone=UTC",
        "-Duser.language=en",
        "-Duser.country=US",
        "-Djava.net.preferIPv4Stack=true",
        "-XX:-UsePerfData",
    ];
    let opens = OPENED_PACKAGES.map(|package| format!("--add-opens=java.base/{package}=ALL-UNNAMED").into());
    fixed.into_iter().map(OsString::from).chain(opens)
}

/// Java takes the encoding of file names from the locale, and under `C` cannot open any beyond ASCII.
const UTF8_LOCALE: (&str, &str) = ("LC_ALL", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" });

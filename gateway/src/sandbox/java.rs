//! The JDK that the sandbox runs on.

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use tokio::process::Command;

const VERSION: &str = "17";
const ADVICE: &str = "install it (on Debian: apt install openjdk-17-jdk-headless), or point JAVA_HOME at it";

/// Hive reaches into these by reflection.
const OPENED_PACKAGES: [&str; 11] = [
    "java.io",
    "java.lang",
    "java.lang.reflect",
    "java.net",
    "java.nio",
    "java.time",
    "java.util",
    "java.util.concurrent",
    "java.util.concurrent.atomic",
    "java.util.regex",
    "sun.nio.ch",
];

/// A program of the JDK at `JAVA_HOME`, or else on the path.
pub fn tool(name: &str) -> PathBuf {
    match env::var_os("JAVA_HOME").filter(|home| !home.is_empty()) {
        Some(home) => PathBuf::from(home).join("bin").join(name),
        None => name.into(),
    }
}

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

/// Options for any JVM that runs Hive's code. They keep results apart from the machine's locale and time zone.
pub fn options() -> impl Iterator<Item = OsString> {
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
pub const UTF8_LOCALE: (&str, &str) = ("LC_ALL", if cfg!(target_os = "macos") { "en_US.UTF-8" } else { "C.UTF-8" });

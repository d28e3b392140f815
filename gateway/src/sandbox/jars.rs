//! The cache of jars and classes, which all of a user's sandboxes share.
//!
//! Each folder is named after a hash of what it was made from, and appears only when whole.

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, io};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use tokio::process::Command;
use tokio::time::{sleep, timeout};

use super::java;
use super::tether::Tethered;

type Report<'a> = &'a (dyn Fn(&str) + Sync);

struct Bundle {
    name: &'static str,
    pom: &'static str,
    /// For the progress bar: about how many files Maven downloads if it has none, and how many jars it copies.
    downloads: usize,
    jars: usize,
}

const HIVE: Bundle =
    Bundle { name: "Hive", pom: include_str!("../../sandbox/hive.pom.xml"), downloads: 1700, jars: 326 };
const BEELINE: Bundle =
    Bundle { name: "Beeline", pom: include_str!("../../sandbox/beeline.pom.xml"), downloads: 6, jars: 3 };
const FILE_SYSTEM_SOURCE: &str = include_str!("../../sandbox/PlainFileSystem.java");
/// Hive ships whichever jar holds this class to its tasks, and local Tez copies that jar for each task.
/// Loading the class, unchanged, from our small jar rather than from hive-exec saves over 100 ms a task.
const SHIPPED_CLASS: &str = "org/apache/hadoop/hive/ql/exec/tez/DagUtils.class";
const OWN_JAR: &str = "drover-sandbox.jar";

/// Second copies of classes that other jars hold, and a second logging back end.
const LEFT_OUT: [&str; 4] = ["hadoop-client-api-", "slf4j-reload4j-", "asm-3", "jline-3.9"];
/// These must win over other jars with the same classes.
const FIRST: [&str; 2] = ["hive-exec-", "log4j-1.2-api-"];
const TICK: Duration = Duration::from_millis(250);

pub async fn hive_class_path(report: Report<'_>) -> Result<Vec<PathBuf>> {
    let mut path = jars(&HIVE, report).await?;
    let source = (HIVE.pom, FILE_SYSTEM_SOURCE, SHIPPED_CLASS);
    let folder = cached("sandbox", source, report, async |folder| {
        report("Preparing Hive");
        build_own_jar(folder, &path).await.context("cannot build the sandbox's own classes")
    });
    path.insert(0, folder.await?.join(OWN_JAR));
    Ok(path)
}

async fn build_own_jar(folder: &Path, hive: &[PathBuf]) -> Result<()> {
    let hive_exec = hive.first().and_then(|jar| jar.to_str()).context("Hive's jars are missing")?;
    fs::write(folder.join("PlainFileSystem.java"), FILE_SYSTEM_SOURCE)?;
    let commands: [(&str, &[&str]); 3] = [
        ("javac", &["-proc:none", "-d", ".", "PlainFileSystem.java"]),
        ("jar", &["xf", hive_exec, SHIPPED_CLASS]),
        ("jar", &["cf", OWN_JAR, "drover", SHIPPED_CLASS]),
    ];
    for (tool, arguments) in commands {
        let mut command = Tethered::command(java::tool(tool));
        command.args(arguments).env("CLASSPATH", join(hive)?).current_dir(folder);
        run(&mut command, &folder.join("build.log"), || ()).await?;
    }
    Ok(())
}

pub async fn beeline_class_path() -> Result<Vec<PathBuf>> {
    Ok([jars(&BEELINE, &|_| ()).await?, jars(&HIVE, &|_| ()).await?].concat())
}

pub fn join(class_path: &[PathBuf]) -> Result<OsString> {
    env::join_paths(class_path).context("Java cannot load classes from a folder whose name has a colon")
}

/// The bundle's jars, in an order that does not depend on the file system.
async fn jars(bundle: &Bundle, report: Report<'_>) -> Result<Vec<PathBuf>> {
    let name = bundle.name.to_lowercase();
    let folder = cached(&name, bundle.pom, report, async |folder| fetch(bundle, folder, report).await).await?;
    let mut names: Vec<String> =
        fs::read_dir(&folder)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    names.retain(|name| name.ends_with(".jar") && !LEFT_OUT.iter().any(|start| name.starts_with(start)));
    names.sort_by_key(|name| (!FIRST.iter().any(|start| name.starts_with(start)), name.clone()));
    Ok(names.iter().map(|name| folder.join(name)).collect())
}

async fn fetch(bundle: &Bundle, folder: &Path, report: Report<'_>) -> Result<()> {
    let Bundle { name, pom, downloads, jars } = *bundle;
    ensure!(
        env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|folder| folder.join("mvn").is_file()),
        "the sandbox needs Maven to fetch {name}, and there is no `mvn` on the path: \
         install it (on Debian: apt install maven)"
    );
    fs::write(folder.join("pom.xml"), pom)?;
    let mut maven = Tethered::command("mvn");
    maven.args(["--batch-mode", "dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=."]);

    eprintln!("Fetching {name} with Maven. This happens once.");
    let style = ProgressStyle::with_template("{spinner} [{bar:30}] {pos}%, {elapsed}")?;
    let bar = ProgressBar::new(100).with_style(style.progress_chars("=> "));
    let log = folder.join("maven.log");
    let show_progress = || {
        let log = fs::read_to_string(&log).unwrap_or_default();
        let share = |words, total: usize| (log.matches(words).count() * 100 / total).min(100);
        let percent = share("] Downloaded from ", downloads).max(share("] Copying ", jars));
        bar.set_position(percent as u64);
        report(&format!("Fetching {name}, once: {}%", percent / 10 * 10));
    };
    let result = run(maven.current_dir(folder), &log, show_progress).await;
    bar.finish_and_clear();
    result.with_context(|| format!("Maven could not fetch {name}"))
}

async fn run(command: &mut Command, log: &Path, tick: impl Fn()) -> Result<()> {
    let output = File::create(log)?;
    let mut process = Tethered::spawn(command.stdout(output.try_clone()?).stderr(output))?;
    loop {
        tick();
        match timeout(TICK, process.wait()).await {
            Ok(true) => return Ok(()),
            Ok(false) => break,
            Err(_) => (),
        }
    }
    let said = fs::read_to_string(log)?;
    let reason = said.lines().find(|line| line.contains("ERROR") || line.contains("error:"));
    bail!("{} (see {})", reason.or(said.lines().last()).unwrap_or("it gave no reason"), log.display())
}

/// The cached folder made from `source`. If there is none, `fill` makes it, in one process at a time.
async fn cached(
    name: &str,
    source: impl Hash,
    report: Report<'_>,
    fill: impl AsyncFnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    source.hash(&mut hasher);
    let cache = cache()?;
    let folder = cache.join(format!("{name}-{:016x}", hasher.finish()));
    if folder.is_dir() {
        return Ok(folder);
    }
    let lock = fs::create_dir_all(&cache).and_then(|()| File::create(folder.with_extension("lock")));
    let lock = lock.with_context(|| format!("cannot write to {}", cache.display()))?;
    while let Err(refusal) = lock.try_lock() {
        let TryLockError::WouldBlock = refusal else { return Err(io::Error::from(refusal).into()) };
        report("Another process is fetching Hive");
        sleep(TICK).await;
    }
    if !folder.is_dir() {
        let draft = folder.with_extension("part");
        let _ = fs::remove_dir_all(&draft);
        fs::create_dir(&draft)?;
        fill(&draft).await?;
        fs::rename(draft, &folder)?;
    }
    Ok(folder)
}

fn cache() -> Result<PathBuf> {
    let root = env::var_os("XDG_CACHE_HOME").filter(|path| !path.is_empty()).map(PathBuf::from);
    let root = root.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(std::path::absolute(root.context("there is no home folder: set XDG_CACHE_HOME")?.join("drover/jars"))?)
}

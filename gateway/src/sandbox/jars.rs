//! The jars of the sandbox's engines, which Maven fetches on first use.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};

use crate::jvm::{Classes, Report, cached, run_logged};
use crate::tether::{Tethered, find_program};

struct Bundle {
    name: &'static str,
    pom: &'static str,
    /// For the progress bar: about how many files Maven downloads if it has none, and how many jars it copies.
    downloads: usize,
    jars: usize,
    /// How the names begin of jars to do without, and of those that must win over others with the same classes.
    left_out: &'static [&'static str],
    first: &'static [&'static str],
}

macro_rules! embed {
    ($name:literal) => {
        ($name, include_str!(concat!("../../sandbox/", $name)))
    };
}

const HIVE: Bundle = Bundle {
    name: "Hive",
    pom: embed!("hive.pom.xml").1,
    downloads: 1700,
    jars: 326,
    // Second copies of classes that other jars hold, and a second logging back end.
    left_out: &["hadoop-client-api-", "slf4j-reload4j-", "asm-3", "jline-3.9"],
    first: &["hive-exec-", "log4j-1.2-api-"],
};
const BEELINE: Bundle =
    Bundle { name: "Beeline", pom: embed!("beeline.pom.xml").1, downloads: 6, jars: 3, left_out: &[], first: &[] };
const PIG: Bundle =
    Bundle { name: "Pig", pom: embed!("pig.pom.xml").1, downloads: 700, jars: 146, left_out: &[], first: &[] };
/// Pig's jars, less those that a cluster's Hadoop does not have.
const HADOOP: Bundle = Bundle {
    left_out: &[
        "pig",
        "ST4-",
        "antlr-",
        "automaton-",
        "commons-lang-2",
        "jackson-core-asl",
        "jackson-mapper",
        "jline-2",
        "joda-",
    ],
    ..PIG
};

const HIVE_ADDITIONS: Classes = Classes {
    files: &[
        embed!("ForgetClasses.java"),
        embed!("OwnersPassword.java"),
        embed!("PlainFileSystem.java"),
        embed!("WithoutShell.java"),
    ],
    // Hive ships whichever jar holds this class to its tasks, and local Tez copies that jar for each task.
    // Loading the class, unchanged, from our small jar rather than from hive-exec saves over 100 ms a task.
    borrowed: Some("org/apache/hadoop/hive/ql/exec/tez/DagUtils.class"),
};
const PIG_ADDITIONS: Classes = Classes {
    files: &[
        embed!("BareFileSystem.java"),
        embed!("OneJobAtATime.java"),
        embed!("WarmPig.java"),
        embed!("WithoutShell.java"),
        ("META-INF/services/org.apache.hadoop.mapreduce.protocol.ClientProtocolProvider", "drover.OneJobAtATime"),
    ],
    borrowed: None,
};

pub async fn hive_class_path(report: Report<'_>) -> Result<Vec<PathBuf>> {
    jars_with(&HIVE_ADDITIONS, &HIVE, report).await
}

pub async fn beeline_class_path() -> Result<Vec<PathBuf>> {
    Ok([jars(&BEELINE, &|_| ()).await?, jars(&HIVE, &|_| ()).await?].concat())
}

pub async fn warm_pig_class_path(report: Report<'_>) -> Result<Vec<PathBuf>> {
    jars_with(&PIG_ADDITIONS, &PIG, report).await
}

pub async fn plain_pig_class_path() -> Result<Vec<PathBuf>> {
    jars(&PIG, &|_| ()).await
}

pub async fn hadoop_class_path(report: Report<'_>) -> Result<Vec<PathBuf>> {
    jars(&HADOOP, report).await
}

async fn jars_with(additions: &Classes, bundle: &Bundle, report: Report<'_>) -> Result<Vec<PathBuf>> {
    let mut path = jars(bundle, report).await?;
    path.insert(0, additions.jar(&path, report).await?);
    Ok(path)
}

/// The bundle's jars, in an order that does not depend on the file system.
async fn jars(bundle: &Bundle, report: Report<'_>) -> Result<Vec<PathBuf>> {
    let name = bundle.name.to_lowercase();
    let folder = cached(&name, bundle.pom, report, async |folder| fetch(bundle, folder, report).await).await?;
    let mut names: Vec<String> =
        fs::read_dir(&folder)?.filter_map(|entry| entry.ok()?.file_name().into_string().ok()).collect();
    names.retain(|name| name.ends_with(".jar") && !bundle.left_out.iter().any(|start| name.starts_with(start)));
    names.sort_by_key(|name| (!bundle.first.iter().any(|start| name.starts_with(start)), name.clone()));
    Ok(names.iter().map(|name| folder.join(name)).collect())
}

async fn fetch(bundle: &Bundle, folder: &Path, report: Report<'_>) -> Result<()> {
    let Bundle { name, pom, downloads, jars, .. } = *bundle;
    ensure!(
        find_program("mvn".as_ref()).is_some(),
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
    let result = run_logged(maven.current_dir(folder), &log, show_progress).await;
    bar.finish_and_clear();
    result.with_context(|| format!("Maven could not fetch {name}"))
}

//! One sandbox for all tests, and the ways to run things on it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, PoisonError};

use drover_client::Upload;
use drover_compiler::{Checked, Document, Options, check};
use drover_protocol::*;
use drover_testkit::Gateway;
use serde_json::Value;

use crate::Engine;

/// Each engine starts when a test first needs it.
pub static GATEWAY: LazyLock<Gateway> = LazyLock::new(|| Gateway::lazy_sandbox(gateway_program()));

pub fn gateway_program() -> PathBuf {
    std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("drover-gateway")
}

/// `beeline` or `pig`, on this sandbox.
pub fn plain_client(engine: Engine) -> Command {
    let mut command = GATEWAY.command(gateway_program());
    command.arg(engine.client());
    command
}

/// Compiles classes of the package `shop` against the engine's jars, as the sandbox has fetched them.
pub fn build_jar(engine: Engine, jar: &Path, classes: &[(&str, &str)]) {
    let run = |command: &mut Command| assert!(command.status().unwrap().success(), "{command:?}");
    run(GATEWAY.command(gateway_program()).arg("fetch"));
    let cache =
        std::env::var_os("XDG_CACHE_HOME").map_or_else(|| std::env::home_dir().unwrap().join(".cache"), Into::into);
    let folders = fs::read_dir(cache.join("drover/jars")).unwrap().map(|entry| entry.unwrap().path());
    let folders =
        folders.filter(|path| path.is_dir() && path.file_name().unwrap().to_str().unwrap().starts_with(engine.name()));
    let class_path: String = folders.map(|path| format!("{}/*:", path.display())).collect();

    let work = tempfile::tempdir().unwrap();
    let mut javac = Command::new("javac");
    javac.args(["-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-cp", &class_path, "-d", "."]);
    for (name, source) in classes {
        let file = work.path().join(name).with_extension("java");
        fs::write(&file, format!("package shop;\n{source}")).unwrap();
        javac.arg(file);
    }
    run(javac.current_dir(&work));
    run(Command::new("jar").arg("cf").arg(jar).arg("shop").current_dir(&work));
}

pub fn is_thorough() -> bool {
    std::env::var_os("DROVER_THOROUGH").is_some()
}

pub fn seed() -> u64 {
    number_in("DROVER_SEED").unwrap_or(1)
}

pub fn number_in(variable: &str) -> Option<u64> {
    std::env::var(variable).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{variable} must be a number")))
}

pub type Rows = Vec<Vec<Option<String>>>;

#[derive(Debug, Default)]
pub struct Run {
    /// The node and the message.
    pub failure: Option<(String, String)>,
    pub published: Vec<String>,
    /// By step.
    pub warnings: Vec<(usize, String)>,
    pub shown: Vec<(usize, Rows)>,
}

/// Two queries at once break each other on a local Tez, and beeline goes around the gateway's queue.
pub fn exclusively<T>(work: impl FnOnce() -> T) -> T {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    work()
}

pub fn run(job: &Job) -> Run {
    exclusively(|| follow(job))
}

fn follow(job: &Job) -> Run {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let client = GATEWAY.client();
        let mut files = BTreeMap::new();
        for path in job.uploads() {
            let upload = Upload::read(path.as_ref()).unwrap();
            client.upload(&upload).await.unwrap();
            files.insert(path.to_owned(), upload.id);
        }
        let mut events = client.events(&client.submit(&Job { files, ..job.clone() }).await.unwrap());
        let mut run = Run::default();
        loop {
            match events.next().await.unwrap() {
                Event::Warning { step, message, .. } => run.warnings.push((step, message)),
                Event::Rows { step, rows, .. } => run.shown.push((step, rows)),
                Event::Finished { outcome, published } => {
                    let failure = if let Outcome::Failed(it) = outcome {
                        Some((it.node.unwrap_or_default(), it.message))
                    } else {
                        None
                    };
                    return Run { failure, published, ..run };
                }
                _ => {}
            }
        }
    })
}

/// Runs plain HiveQL in one session, whatever fails, and gives each statement's rows or error.
pub fn attempt(statements: &[impl AsRef<str>]) -> Vec<Result<Rows, String>> {
    let step = |text: &str| {
        let purpose = if ["SELECT", "WITH", "SHOW", "EXPLAIN"].iter().any(|verb| text.starts_with(verb)) {
            Purpose::Rows
        } else {
            Purpose::Work
        };
        let statements = vec![Statement { text: text.into(), purpose, ..Statement::default() }];
        let action = Action::Hive { connection: 0, statements };
        Step { title: "query".into(), node: None, role: Role::Show, lane: 0, needs: Vec::new(), action }
    };
    let mut results = vec![Ok(Rows::new()); statements.len()];
    if !statements.is_empty() {
        let steps = statements.iter().map(|text| step(text.as_ref())).collect();
        let run = run(&Job { version: JOB_VERSION, name: "queries".into(), steps, ..Job::default() });
        assert_eq!(run.failure, None);
        run.shown.into_iter().for_each(|(step, rows)| results[step] = Ok(rows));
        run.warnings.into_iter().for_each(|(step, message)| results[step] = Err(message));
    }
    results
}

/// The rows of the last statement, unless one fails.
pub fn query(statements: &[impl AsRef<str>]) -> Result<Rows, String> {
    attempt(statements).into_iter().try_fold(Rows::new(), |_, result| result)
}

/// Checks a workflow with these nodes.
pub fn checked(nodes: Value) -> Checked {
    check(
        &Document::parse(&serde_json::json!({ "drover": 1, "nodes": nodes }).to_string()).unwrap(),
        &Options::default(),
    )
}

/// Tries the items together, and halves a batch that fails until the culprits stand alone.
pub fn in_batches<T, R>(items: &[T], attempt: &impl Fn(&[T]) -> Result<Vec<R>, String>) -> Vec<Result<R, String>> {
    match attempt(items) {
        Ok(results) => results.into_iter().map(Ok).collect(),
        Err(message) if items.len() == 1 => vec![Err(message)],
        Err(_) => items.chunks(items.len().div_ceil(2)).flat_map(|half| in_batches(half, attempt)).collect(),
    }
}

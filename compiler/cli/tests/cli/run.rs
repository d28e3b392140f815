//! `drover run` and `drover sandbox`, on real Hive and Pig.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use drover_testkit::Gateway;
use serde_json::{Value, json};

use crate::support::{Answer, PROGRAM, User};

/// Those for one engine. `programs.rs` runs the mixed one, which starts JVMs of its own.
fn examples() -> Vec<PathBuf> {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples")).unwrap();
    let paths = files.map(|file| file.unwrap().path());
    let workflows = paths.filter(|path| path.to_string_lossy().ends_with(".drover.json"));
    workflows.filter(|path| !path.ends_with("late-streaks.drover.json")).collect()
}

/// Writes `copy.json`, which stores `expression` for each `n` of the user's `numbers.txt`.
fn write_copy(user: &User, expression: &str) {
    let nodes = json!({
        "numbers": { "kind": "read", "location": user.path("numbers.txt"), "columns": [{ "name": "n", "type": "bigint" }] },
        "changed": { "kind": "select", "inputs": ["numbers"], "columns": [{ "expr": expression, "name": "value" }] },
        "save": { "kind": "store", "inputs": ["changed"], "location": user.path("out"), "mode": "overwrite" }
    });
    user.write("copy.json", json!({ "drover": 1, "nodes": nodes }).to_string());
}

fn stored(user: &User, folder: &str) -> String {
    let files = fs::read_dir(user.path(folder)).unwrap().map(|file| file.unwrap().path());
    files.filter(|path| path.is_file()).map(|path| user.read(path)).collect()
}

/// The entries in `/proc` of the JVMs that work in the user's sandbox home.
fn jvms(user: &User) -> Vec<PathBuf> {
    let processes = fs::read_dir("/proc").unwrap().map(|process| process.unwrap().path());
    let is_java = |process: &PathBuf| process.join("exe").read_link().is_ok_and(|program| program.ends_with("java"));
    let is_ours =
        |process: &PathBuf| process.join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(user.path("home")));
    processes.filter(is_java).filter(is_ours).collect()
}

/// What the four examples of daily jobs have stored.
fn check_warehouse_jobs(user: &User) {
    let of = |folder: &str| stored(user, &format!("home/examples/out/{folder}"));
    let bad_events = of("bad_events/dt=2024-02-29");
    assert!(bad_events.lines().count() == 2 && bad_events.contains("not one whole JSON object"), "{bad_events}");
    let history = of("price_history/dt=2024-03-01");
    let changed = ["T1\t4.50\tAssam Estates\t2023-09-01\t2024-03-01", "T1\t4.75\tAssam Estates\t2024-03-01\t\\N"];
    assert!(history.lines().count() == 8 && changed.iter().all(|row| history.contains(row)), "{history}");
    let report = std::process::Command::new("gzip")
        .arg("-dc")
        .arg(user.path("home/examples/out/country_report.csv.gz"))
        .output();
    let report = String::from_utf8(report.unwrap().stdout).unwrap();
    assert!(
        report.starts_with("period,region,") && report.contains("\n2024-04,All,4953.39,19,19,0,151.41\n"),
        "{report}"
    );
    assert!(of("example_orders/dt=2024-03-06").contains("1004\t14\t340.46\t64.69\n"));
}

#[test]
fn racing_runs_start_one_sandbox_that_stays_warm_until_it_is_stopped() {
    let (user, examples) = (User::new(), examples());
    assert!(examples.len() > 1);
    user.drover(&["sandbox", "status"]).exits(1).prints("not running");

    let start = |example: &PathBuf| user.command(&["run", "--show"]).arg(example).spawn().unwrap();
    let mut shown = String::new();
    for run in examples.iter().map(start).collect::<Vec<_>>() {
        // This returns only if the sandbox holds none of the run's pipes.
        shown +=
            &Answer::from(run.wait_with_output().unwrap()).exits(0).prints("First rows of").says("Published: ").out;
    }
    assert!(
        shown.contains("1   2024-02-29 08:15:00  Tea, loose and bagged  mail    ios    promo  2024-02-29"),
        "{shown}"
    );
    let worst = stored(&user, "home/examples/out/worst_delays");
    assert_eq!((worst.lines().count(), worst.lines().next()), (5, Some("Godwit Air\t13\t11\t32.9")));
    check_warehouse_jobs(&user);
    let (status, hive) = (user.drover(&["sandbox", "status"]).exits(0).out, jvms(&user));
    assert_eq!(hive.len(), 1);

    let again = Answer::of(user.command(&["run"]).arg(&examples[0])).exits(0).prints_nothing();
    assert!(!again.err.contains("Starting Hive"), "{again:#?}");
    assert_eq!((user.drover(&["sandbox", "start"]).exits(0).out, jvms(&user)), (status, hive));

    user.drover(&["sandbox", "stop"]).exits(0).prints("has stopped");
    assert!(jvms(&user).is_empty());
    user.drover(&["sandbox", "status"]).exits(1);
    user.drover(&["sandbox", "stop"]).exits(0).prints("not running");
}

#[test]
fn ctrl_c_cancels_the_job_and_spares_the_sandbox_and_the_earlier_output() {
    let user = User::new();
    user.write("numbers.txt", "600000\n");
    write_copy(&user, "reflect('java.lang.Thread', 'sleep', n)");
    fs::create_dir(user.path("out")).unwrap();
    user.write("out/earlier", "kept\n");
    let job = user.drover(&["compile", "copy.json", "--job"]).json();
    let slow = job["steps"].as_array().unwrap().iter().position(|step| step.to_string().contains("java.lang.Thread"));

    // A terminal signals the whole group, which a careless sandbox would have joined.
    let mut run = user.command(&["run", "copy.json", "--json"]).process_group(0).spawn().unwrap();
    let lines = BufReader::new(run.stdout.take().unwrap()).lines();
    let mut events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    let sleeps = |event: Value| event["step"] == slow.unwrap() && event.to_string().contains("Status: Running");
    assert!(events.any(sleeps), "the job ended first");
    Answer::of(Command::new("sh").args(["-c", &format!("kill -INT -{}", run.id())])).exits(0);

    assert_eq!(events.last().unwrap()["outcome"]["state"], "cancelled");
    Answer::from(run.wait_with_output().unwrap()).exits(1).says("was cancelled").says("No store was published");
    assert_eq!(stored(&user, "out"), "kept\n");
    user.drover(&["sandbox", "status"]).exits(0);
}

#[test]
fn a_named_gateway_takes_its_token_and_reports_the_outcome() {
    let (user, gateway) = (User::new(), Gateway::sandbox(Path::new(PROGRAM).with_file_name("drover-gateway")));
    let run = |token: &str| {
        let mut command = user.command(&["run", "copy.json", "--gateway", &gateway.url]);
        Answer::of(command.env("DROVER_TOKEN", token))
    };
    user.write("numbers.txt", "21\n");
    write_copy(&user, "n * 2");
    run("").exits(2).says("DROVER_TOKEN");
    run("wrong").exits(1).says("the gateway refused");

    let answer = user.drover(&["run", "copy.json", "--show", "--json", "--gateway", &gateway.address()]);
    let events = answer.exits(0).json_lines();
    assert!(events.iter().any(|event| event["rows"] == json!([["42"]])));
    let finished = json!({ "event": "finished", "outcome": { "state": "succeeded" }, "published": ["save"] });
    assert_eq!(events.last(), Some(&finished));

    user.write("numbers.txt", "21\nmany\n");
    run(&gateway.token).exits(1).prints_nothing().says("error: [numbers]").says("many").says("No store was published");
    assert_eq!(stored(&user, "out"), "42\n");
    assert!(!user.home().path().exists(), "no local sandbox was started");
}

#[test]
fn a_run_on_pig_starts_no_hive() {
    let user = User::new();
    user.write("numbers.txt", "21\n");
    write_copy(&user, "n * 2");
    let run = || user.drover(&["run", "copy.json", "--engine", "pig", "--show"]);
    run().exits(0).says("Starting Pig").says("(1 row, ").says("Published: save").prints("42");

    user.write("numbers.txt", "21\nmany\n");
    run().exits(1).says("error: [numbers]").says("many").says("No store was published");
    assert_eq!(stored(&user, "out"), "42\n");
    assert_eq!(jvms(&user).len(), 1);
    user.drover(&["sandbox", "stop"]).exits(0);
    assert!(jvms(&user).is_empty());
}

#[test]
fn a_workflow_that_cannot_run_starts_no_sandbox() {
    let user = User::new();
    user.write("empty.json", r#"{"drover": 1, "nodes": {}}"#);
    user.drover(&["run", "empty.json"]).exits(1).says("no Store");
    user.drover(&["run", "typo.json"]).exits(1).says("unknown-column");
    assert!(!user.home().path().exists());
}

#[test]
fn a_missing_jdk_is_named() {
    let user = User::new();
    let answer = Answer::of(user.command(&["run", "good.json"]).env("JAVA_HOME", user.path("no-jdk")));
    answer.exits(1).says("needs JDK 17");
}

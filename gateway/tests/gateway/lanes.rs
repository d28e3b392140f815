//! Jobs of several lanes, and the folder in which they hand rows on.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use drover_protocol::StepState::{Cancelled, Failed, Skipped, Succeeded};
use drover_protocol::{Action, Code, Event, Invocation, Job, Outcome, Program, Role, Step, StepState};
use drover_testkit::Gateway;

use crate::support::*;

const STAGING: &str = "/drover-staging-0123abcd";

fn on(lane: u32, needs: &[usize], step: Step) -> Step {
    Step { lane, needs: needs.to_vec(), ..step }
}

fn staged(steps: impl Into<Vec<Step>>) -> Job {
    Job { staging: Some(STAGING.to_owned()), ..job(steps) }
}

fn hive(role: Role, texts: &[&str]) -> Step {
    step(role, "hive", texts.iter().map(|text| work(text)).collect::<Vec<_>>())
}

/// A command that ends once the file exists.
fn awaiting(files: &Files, name: &str) -> String {
    let script = format!("echo awaiting; until [ -e {} ]; do sleep 0.1; done", files.path(name));
    format!("sh /bin/sh {}", files.write(&format!("await-{name}"), &script))
}

/// In the order of the steps.
fn states(run: &Run) -> Vec<StepState> {
    let mut ends = run.select(|event| match *event {
        Event::Step { step, state } if state != StepState::Running => Some((step, state)),
        _ => None,
    });
    ends.sort_by_key(|&(step, _)| step);
    ends.into_iter().map(|(_, state)| state).collect()
}

fn names_in(folder: &str) -> Vec<String> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[tokio::test]
async fn lanes_run_side_by_side_and_stop_together() {
    let files = Files::new();
    let gateway = Gateway::start(PROGRAM, ["--sandbox", "--staging", &files.path("staging")]);
    let touch = |name| format!("DFS -touchz {}", files.path(name));

    // Pig's step cannot end before Hive's has run, and each lane has a temporary table of the same name.
    let table = format!("CREATE TEMPORARY EXTERNAL TABLE t (n INT) LOCATION '{STAGING}/rows'");
    let store = format!("STORE a INTO '{STAGING}/rows'");
    let steps = [
        on(0, &[], pig_script(Role::Stage, &[&awaiting(&files, "go"), &files.load_numbers("a"), &store])),
        on(1, &[], hive(Role::Prepare, &["CREATE TEMPORARY TABLE t (other STRING)", &touch("go")])),
        on(2, &[0], hive(Role::Prepare, &[&table])),
        on(2, &[], show("SELECT n FROM t")),
        on(1, &[3], show("SELECT other FROM t")),
    ];
    assert_eq!(Run::submit(&gateway, &staged(steps)).await.finish().await.rows(), ["1", "2", "3"]);
    assert_eq!(names_in(&files.path("staging")), [""; 0]);

    // Pig fails while Hive is busy. Stopping that restarts Hive, under the idle session of lane 0.
    let steps = [
        on(0, &[], hive(Role::Prepare, &["SELECT 1"])),
        on(1, &[0], hive(Role::Stage, &[&sleep_on_tez(600_000)])),
        on(2, &[], pig_script(Role::Stage, &[&awaiting(&files, "fail"), "no such words"])),
        on(0, &[1], hive(Role::Publish, &[&touch("published")])),
        on(0, &[0], hive(Role::CleanUp, &[&touch("tidied")])),
        on(3, &[], pig_script(Role::CleanUp, &[&format!("fs -mv {} {STAGING}", files.path("tidied"))])),
    ];
    let mut run = Run::submit(&gateway, &staged(steps)).await;
    run.until_dag_runs(1).await;
    files.write("fail", "");
    let run = run.finish().await;
    assert_eq!(states(&run), [Succeeded, Cancelled, Failed, Skipped, Succeeded, Succeeded], "{:?}", run.warnings());
    assert!(matches!(run.outcome(), Outcome::Failed(failure) if failure.step == Some(2)));
    assert_eq!(names_in(&files.path("staging")), [""; 0]);
}

#[tokio::test]
async fn staging_goes_after_a_cancel_and_after_a_kill() {
    let files = Files::new();
    let folder = files.path("staging");
    let mut gateway = Gateway::start(PROGRAM, ["--sandbox", "--lazy", "--staging", &folder]);
    let begin = async |gateway: &Gateway| {
        let script = pig_script(Role::Stage, &[&format!("fs -mkdir {STAGING}/rows"), &awaiting(&files, "never")]);
        let mut run = Run::submit(gateway, &staged([script])).await;
        run.until_logged("awaiting").await;
        run
    };
    begin(&gateway).await;
    let left = names_in(&folder);
    gateway.restart();

    let run = begin(&gateway).await;
    let now = names_in(&folder);
    assert!(left.len() == 1 && now.len() == 1 && left != now, "{left:?} {now:?}");
    gateway.client().cancel(&run.id).await.unwrap();
    assert_eq!(run.finish().await.outcome(), &Outcome::Cancelled);
    assert_eq!(names_in(&folder), [""; 0]);
}

#[tokio::test]
async fn a_build_waits_for_no_other_job() {
    let (gateway, files) = (Gateway::lazy_sandbox(PROGRAM), Files::new());
    let endless = || pig_script(Role::Stage, &[&awaiting(&files, "never")]);
    let mut busy = Run::start(&gateway, [endless()]).await;
    busy.until_logged("awaiting").await;

    let sources = [("M.java".to_owned(), "class M { no such words }".to_owned())].into();
    let code = Code::Java { sources, mapper: "M".to_owned(), combiner: None, reducer: None };
    let build = Step { action: Action::Build(Program { code, jars: Vec::new() }), ..step(Role::Prepare, "java", []) };
    let run = run(&gateway, [build, on(1, &[], endless())]).await;
    assert_eq!((run.failure().0, states(&run)), ("java", vec![Failed, Skipped]));
}

#[tokio::test]
async fn a_site_without_hadoop_stages_through_pig() {
    let files = Files::new();
    let launcher = files.write("pig", &format!("#!/bin/sh\nexec '{PROGRAM}' pig \"$@\"\n"));
    fs::set_permissions(&launcher, Permissions::from_mode(0o755)).unwrap();
    let site = |name| {
        Gateway::start(PROGRAM, ["--pig", &launcher, "--pig-exec-type", "local", "--staging", &files.path(name)])
    };
    let job = staged([pig_script(Role::Stage, &[&format!("sh ls -ld {STAGING} {STAGING}/..")])]);

    let run = Run::submit(&site("staging"), &job).await.finish().await;
    assert_eq!((run.outcome(), run.warnings()), (&Outcome::Succeeded, Vec::new()));
    let modes: Vec<_> = run.log().into_iter().filter(|line| line.starts_with("drwx")).map(|line| &line[..10]).collect();
    assert_eq!(modes, ["drwxrwxrwx", "drwx--x--x"]);
    assert_eq!(names_in(&files.path("staging")), [""; 0]);

    let run = Run::submit(&site("numbers"), &job).await.finish().await;
    assert!(run.failure().1.contains("--staging chooses another"), "{:?}", run.failure());
    assert_eq!(run.states(), [Skipped]);
}

#[tokio::test]
async fn jobs_that_cannot_be_run_as_meant_are_refused() {
    let gateway = crate::faults::gateway_on_silence();
    let (work, tidy) = (|| hive(Role::Stage, &["SELECT 1"]), hive(Role::CleanUp, &["SELECT 1"]));
    let program = |needs| on(1, needs, Step { action: Action::MapReduce(Invocation::default()), ..work() });
    let placed = |path: &str| Job { staging: Some(path.to_owned()), ..job([work()]) };
    for (job, words) in [
        (job([work(), on(1, &[], tidy), work()]), "a clean-up that waits for its lane"),
        (job([work(), program(&[0])]), "not a build that it needs"),
        (job([program(&[])]), "not a build that it needs"),
        (placed("/"), "not a made-up path"),
        (placed("drover-staging-1"), "not a made-up path"),
        (placed("/drover-staging/../x"), "not a made-up path"),
        (placed(STAGING), "without --hadoop or --pig"),
    ] {
        let refusal = gateway.client().submit(&job).await.unwrap_err().to_string();
        assert!(refusal.contains(words), "{refusal}");
    }
}

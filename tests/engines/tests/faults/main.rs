//! Faults at each stage of a job, on real Hive and Pig. `./x test faults` gives them a small disk to fill.
//!
//! After each, the job must end, say no more than is true, leave earlier output whole, and resume to the exact rows.
#![cfg(target_os = "linux")]

mod proxy;
mod rig;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, fs};

use drover_client::Client;
use drover_engine_tests::Engine;
use drover_engine_tests::flow::Flow;
use drover_engine_tests::sandbox::{gateway_program, is_thorough, seed};
use drover_protocol::*;
use drover_testkit::Gateway;
use fastrand::Rng;
use serde_json::json;
use tokio::time::{sleep, timeout};

use rig::{Fault, PATIENCE, Rig};

const FAULTS: [Fault; 5] = [Fault::KillEngine, Fault::KillGateway, Fault::Cut, Fault::Stall, Fault::FillDisk];
/// In the thorough run, each fault meets each stage once on Hive, and twice on Pig.
const THOROUGH_TRIALS: [usize; 2] = [30, 70];

/// Each Store, its mode, and its rows before and after the job.
const STORES: [(&str, &str, &[&str], &[&str]); 3] = [
    ("added", "append", &["0"], &["0", "1", "2"]),
    ("created", "create", &[], &["1", "2"]),
    ("swapped", "overwrite", &["0"], &["1", "2"]),
];

fn workflow(engine: Engine) -> (Flow, Job) {
    let mut flow = Flow::on(engine);
    flow.read("rows", "n int", "1\n2\n");
    for (name, mode, before, _) in STORES {
        before.iter().for_each(|row| _ = flow.file(&format!("{name}/earlier"), format!("{row}\n")));
        flow.store(name).with(json!({ "inputs": ["rows"], "mode": mode }));
    }
    let job = flow.checked().job(false).unwrap();
    (flow, job)
}

/// `meanwhile` is called now and then.
async fn end(client: &Client, id: &str, meanwhile: impl Fn()) -> RunSummary {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match client.run(id).await.expect("an accepted job is known") {
            run if run.ended.is_some() => return run,
            run => assert!(Instant::now() < deadline, "left running: {run:?}"),
        }
        meanwhile();
        sleep(Duration::from_millis(25)).await;
    }
}

/// The step that a fault is to meet, or none for the job's submission, and how long that takes without a fault.
type Stage = (Option<usize>, Duration);

/// The submission, the first step of each role, and each step that publishes.
async fn stages(rig: &Rig) -> Vec<Stage> {
    let ((_flow, job), client) = (workflow(rig.engine), rig.client());
    let (mut stages, mut start) = (vec![(None, Duration::ZERO)], Instant::now());
    let mut events = client.events(&client.submit(&job).await.unwrap());
    loop {
        match events.next().await.unwrap() {
            Event::Step { state: StepState::Running, .. } => start = Instant::now(),
            Event::Step { step, .. } => {
                let role = job.steps[step].role;
                if role == Role::Publish || job.steps[..step].iter().all(|earlier| earlier.role != role) {
                    stages.push((Some(step), start.elapsed()));
                }
            }
            Event::Finished { outcome, .. } => {
                return Some(stages).filter(|_| outcome == Outcome::Succeeded).unwrap_or_else(|| panic!("{outcome:?}"));
            }
            _ => (),
        }
    }
}

/// Whether a swap that was broken off has put the earlier rows aside, where the next run finds them.
fn is_put_aside(folder: &Path) -> bool {
    let is_earlier = |path: PathBuf| path.ends_with("_drover_old/swapped/earlier") || is_put_aside(&path);
    fs::read_dir(folder).into_iter().flatten().any(|entry| is_earlier(entry.unwrap().path()))
}

/// Holds what a run says against the folders. Returns what someone who looks at them does with a step in doubt.
fn audit(flow: &Flow, run: &RunSummary) -> Option<Doubt> {
    let mut doubt = None;
    for (name, _, before, after) in STORES {
        let rows = flow.sorted(name);
        if run.published.iter().any(|node| node == name) {
            assert_eq!(rows, after, "{name} is said to be published: {run:?}");
        } else if run.in_doubt.contains(&format!("Store {name}")) {
            assert!(
                rows == before || rows == after || is_put_aside(&flow.path("")),
                "{name} is harmed: {rows:?}, {run:?}"
            );
            doubt = Some(if rows == after { Doubt::Skip } else { Doubt::Repeat });
        } else {
            assert_eq!(rows, before, "{name} is said to be untouched: {run:?}");
            assert_ne!(run.state, RunState::Succeeded);
        }
    }
    doubt
}

/// Returns the run that met the fault, and those that resumed it.
async fn trial(rig: &mut Rig, fault: Fault, (stage, time): Stage, random: &mut Rng) -> Vec<RunSummary> {
    let ((flow, job), client) = (workflow(rig.engine), rig.client());
    let (is_callers_line, is_greedy) =
        (rig.engine == Engine::Pig && matches!(fault, Fault::Cut | Fault::Stall), random.bool());
    if fault == Fault::Cut && stage.is_none() {
        rig.lose_next_answer();
    }
    let id = client.submit(&job).await.unwrap();
    let (mut events, mut heard) = (client.events(&id), Vec::new());
    while let Some(step) = stage.filter(|&step| heard.last() != Some(&Event::Step { step, state: StepState::Running }))
    {
        heard.push(events.next().await.unwrap());
        if let Some(Event::Finished { outcome, .. }) = heard.last() {
            println!("  ended before step {step}: {outcome:?}");
            break;
        }
    }
    sleep(time.mul_f64(random.f64() * 0.8)).await;
    rig.strike(fault).await;

    let meanwhile = || {
        if fault == Fault::FillDisk && is_greedy {
            rig.fill_disk()
        }
    };
    let mut runs = vec![end(&rig.gateway.client(), &id, meanwhile).await];
    rig.mend().await;
    // A listener that had heard more than the dead gateway stored must still learn the end.
    let has_ended = |heard: &[Event]| matches!(heard.last(), Some(Event::Finished { .. }));
    if fault == Fault::KillGateway && !has_ended(&heard) {
        (events, heard) = (rig.client().events_from(&id, heard.len()), Vec::new());
    }
    while !has_ended(&heard) {
        heard.push(timeout(PATIENCE, events.next()).await.unwrap().unwrap());
    }
    assert!(matches!(heard.last(), Some(Event::Finished { published, .. }) if *published == runs[0].published));
    assert!(!is_callers_line || runs[0].state == RunState::Succeeded, "{:?}", runs[0]);

    let client = rig.client();
    loop {
        let last = runs.last_mut().unwrap();
        let doubt = audit(&flow, last);
        if last.state == RunState::Succeeded {
            break;
        }
        if doubt.is_some() {
            assert!(client.resume(&last.id, None).await.unwrap_err().to_string().contains("may have written"));
        }
        let next = client.resume(&last.id, doubt).await.unwrap().id;
        last.resumed_by = Some(next.clone());
        runs.push(end(&client, &next, || ()).await);
        rig.mend().await;
        // On a loaded machine, the short --hive-timeout may be a fault of its own.
        assert!(runs.len() < 6, "{runs:#?}");
    }
    let mut names = Vec::from_iter(fs::read_dir(flow.path("")).unwrap().map(|entry| entry.unwrap().file_name()));
    names.sort();
    assert_eq!(names, ["added", "created", "in", "swapped"], "{runs:#?}");
    runs
}

/// `choose` picks among the stages.
async fn series(mut rig: Rig, choose: impl Fn(&[Stage]) -> Vec<(Fault, Stage)>) {
    // The first job meets a cold engine.
    stages(&rig).await;
    let (trials, mut random, mut runs) = (choose(&stages(&rig).await), Rng::with_seed(seed()), Vec::new());
    let titles = workflow(rig.engine).1.steps;
    for &(fault, stage) in &trials {
        if fault == Fault::KillEngine && rig.engine == Engine::Pig {
            // An earlier trial may have killed it after its last step.
            runs.extend(trial(&mut rig, Fault::Cut, (None, Duration::ZERO), &mut random).await);
        }
        let own = trial(&mut rig, fault, stage, &mut random).await;
        let RunSummary { state, in_doubt, message, .. } = &own[0];
        let title = stage.0.map_or("submission", |step| &titles[step].title);
        println!(
            "{} {fault:?} at {title}: {state:?}, in doubt {in_doubt:?}, {} runs; {message:?}",
            rig.engine.name(),
            own.len()
        );
        runs.extend(own);
    }
    assert!(runs.iter().any(|run| run.resumes.is_some()), "no fault had any effect");
    rig.restart().await;
    let mut kept = rig.client().runs(1000, None).await.unwrap();
    kept.reverse();
    assert_eq!(kept[2..], runs, "the history holds each run once, as it was told");
    rig.gateway.kill();
    rig.await_no_process().await;
    println!("{} faults", trials.len());
}

fn all_pairs(stages: &[Stage], count: usize) -> Vec<(Fault, Stage)> {
    assert!(stages.len() * FAULTS.len() <= count, "{stages:?}");
    stages.iter().flat_map(|&stage| FAULTS.map(|fault| (fault, stage))).cycle().take(count).collect()
}

/// The small disk, which from now on has all temporary folders, and a sandbox that was started before.
static PLACES: LazyLock<(PathBuf, Gateway)> = LazyLock::new(|| {
    let disk = PathBuf::from(env::var_os("DROVER_SMALL_DISK").expect("run this with ./x test faults"));
    let server = Gateway::lazy_sandbox(gateway_program());
    tempfile::env::override_temp_dir(&disk).unwrap();
    (disk, server)
});

#[tokio::test]
#[ignore = "./x test faults"]
async fn no_fault_loses_a_job_on_hive_or_harms_its_output() {
    let choose = |stages: &[Stage]| {
        // Hive takes long to start, so the sample kills it once, as it appends.
        let steps = workflow(Engine::Hive).1.steps;
        let appends = stages.iter().find(|it| it.0.is_some_and(|step| steps[step].title == "Store added"));
        let sample = [Fault::KillGateway, Fault::Cut, Fault::KillEngine].map(|fault| (fault, *appends.unwrap()));
        if is_thorough() { all_pairs(stages, THOROUGH_TRIALS[0]) } else { sample.into() }
    };
    series(Rig::on_hive(&PLACES.0, &PLACES.1).await, choose).await;
}

#[tokio::test]
#[ignore = "./x test faults"]
async fn no_fault_loses_a_job_on_pig_or_harms_its_output() {
    let choose = |stages: &[Stage]| {
        let all = all_pairs(stages, THOROUGH_TRIALS[1]);
        if is_thorough() { all } else { all.into_iter().skip(seed() as usize % 7).step_by(7).collect() }
    };
    series(Rig::on_pig(&PLACES.0).await, choose).await;
}

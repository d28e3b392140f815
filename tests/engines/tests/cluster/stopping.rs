//! Whatever stops a job stops its applications, and no others.

use std::fs;
use std::time::Duration;

use drover_engine_tests::flow::Flow;
use drover_engine_tests::processes::{children, signal};
use drover_engine_tests::sandbox::is_thorough;
use drover_protocol::*;
use serde_json::json;

use crate::chain;
use crate::programs::jar;
use crate::site::{PATIENCE, Run, applications, gateway, hdfs, state_of};

fn endless_jar(flow: &mut Flow) -> &mut Flow {
    flow.file("in/rows/data", "1\n");
    jar(flow, "sleepy", "sleep").with(json!({ "inputs": [], "args": ["sleep", "${root}/in/rows", "${output}"] }))
}

/// The engine and the id of each application that runs.
fn running(run: &Run) -> Vec<(String, String)> {
    let running = run.applications().into_iter().filter(|(_, it)| it.state == ApplicationState::Running);
    running.map(|((step, id), _)| (run.engine_of(step), id.to_owned())).collect()
}

#[tokio::test]
#[ignore = "./x test cluster"]
async fn a_cancel_kills_the_applications_of_every_lane_and_a_dying_gateway_the_rest() {
    let (mut flow, mut other) = (chain("Thread.sleep(3_600_000);"), Flow::new());
    let mut gateway = gateway(&["--staging", flow.path("staging").to_str().unwrap()]);
    endless_jar(&mut other).store("out");
    let mut bystander = Run::start(&gateway, &other).await;

    let (rows, never) = (flow.path("in/rows"), flow.path("never"));
    let (rows, never) = (rows.display(), never.display());
    let stream = format!("a = LOAD '{rows}'; b = STREAM a THROUGH `sleep 3600`; STORE b INTO '{never}'");
    let sleep = "SELECT max(reflect('java.lang.Thread', 'sleep', n)) FROM (SELECT explode(array(3600000L)) AS n) s";
    let only = |text: &str| vec![Statement { text: text.to_owned(), ..Statement::default() }];
    let endless = [
        Action::Pig { statements: only(&stream), columns: Vec::new(), staged: None },
        Action::Hive { connection: 0, statements: only(sleep) },
    ];
    let mut job = flow.file("out/earlier", "whole\n").checked().job(false).unwrap();
    for (action, lane) in endless.into_iter().zip(1000..) {
        job.steps.push(Step { title: "Beside".into(), node: None, role: Role::Stage, lane, needs: Vec::new(), action });
    }
    hdfs::copy(&flow.path("")).await;
    let mut run = Run::submit(&gateway, job).await;
    run.until(|run| ["hive", "pig", "mapReduce"].iter().all(|it| running(run).iter().any(|(on, _)| on == it))).await;
    bystander.until(|run| !running(run).is_empty()).await;
    let busy = running(&run);

    gateway.client().cancel(&run.id).await.unwrap();
    let run = run.finish().await;
    assert_eq!((run.outcome(), run.warnings(), running(&run)), (&Outcome::Cancelled, Vec::new(), Vec::new()));
    for id in busy.into_iter().map(|(_, id)| id).chain(applications(&run.tag()).await.into_keys()) {
        assert!(["KILLED", "FINISHED"].contains(&&*state_of(&id).await), "{id}");
    }
    assert_eq!(hdfs::rows(&flow.path("out")).await, ["whole"]);
    assert_eq!(hdfs::names(&flow.path("staging")).await.len(), 1, "only the other job's folder is left");

    let (_, spared) = &running(&bystander)[0];
    assert_eq!(state_of(spared).await, "RUNNING");
    gateway.kill();
    let killed = async {
        while state_of(spared).await != "KILLED" {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
    };
    tokio::time::timeout(PATIENCE, killed).await.expect("the gateway's client kills it");
}

#[tokio::test]
#[ignore = "./x test cluster"]
async fn a_silent_resource_manager_fails_the_job() {
    let mut flow = Flow::new();
    let (staging, nowhere) = (flow.path("staging"), "yarn.resourcemanager.address=127.0.0.1:8");
    let gateway = gateway(&["--yarn-timeout", "2", "--hadoop-conf", nowhere, "--staging", staging.to_str().unwrap()]);
    endless_jar(&mut flow).store("out");
    let run = Run::start(&gateway, &flow).await.finish().await;
    assert!(run.failure().1.starts_with("YARN has not answered for 2 s"), "{:?}", run.outcome());
    assert!(
        run.warnings().iter().any(|it| it.contains("may still run") && it.contains(&run.tag())),
        "{:?}",
        run.warnings()
    );
    assert_eq!(hdfs::names(&staging).await, [""; 0]);
}

#[tokio::test]
#[ignore = "./x test cluster"]
async fn no_application_outlasts_a_killed_pig_or_a_gateway_that_dies_with_its_client() {
    if !is_thorough() {
        return;
    }
    let (mut flow, mut gateway) = (Flow::new(), gateway(&[]));
    hdfs::copy(&flow.file("in/data", "1\n").path("")).await;
    for victim in ["drover-step.pig", "ClusterClient"] {
        let (rows, never) = (flow.path("in"), flow.path(victim));
        let text = format!(
            "a = LOAD '{}'; b = STREAM a THROUGH `sleep 3600`; STORE b INTO '{}'",
            rows.display(),
            never.display()
        );
        let action = Action::Pig {
            statements: vec![Statement { text, ..Statement::default() }],
            columns: Vec::new(),
            staged: None,
        };
        let step = Step { title: "Sleep".into(), node: None, role: Role::Stage, lane: 0, needs: Vec::new(), action };
        let mut run = Run::submit(&gateway, Job { version: JOB_VERSION, steps: vec![step], ..Job::default() }).await;
        run.until(|run| !running(run).is_empty()).await;

        let is_victim =
            |pid: &u32| fs::read_to_string(format!("/proc/{pid}/cmdline")).is_ok_and(|it| it.contains(victim));
        let pid = children(gateway.pid()).into_iter().find(is_victim).expect(victim);
        if victim == "ClusterClient" {
            // So that it cannot start another.
            signal("STOP", gateway.pid());
            signal("KILL", pid);
            gateway.restart();
        } else {
            signal("KILL", pid);
        }
        let mut events = gateway.client().events(&run.id);
        while !matches!(events.next().await.unwrap(), Event::Finished { .. }) {}
        assert_eq!(gateway.client().run(&run.id).await.unwrap().state, RunState::Failed);
        assert_eq!(Vec::from_iter(applications(&run.tag()).await.into_values()), ["KILLED"]);
    }
}

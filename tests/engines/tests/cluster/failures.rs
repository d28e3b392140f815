//! A task fails on YARN: its cause is the job's message, and its log is shown.

use drover_engine_tests::Engine;
use drover_engine_tests::flow::Flow;
use serde_json::json;

use crate::programs::jar;
use crate::site::{Run, applications, gateway, hdfs};

async fn fails(flow: &mut Flow, node: &str, cause: &str, logged: &str) {
    flow.store("out").file("out/earlier", "whole\n");
    let gateway = gateway(&["--staging", flow.path("staging").to_str().unwrap()]);
    let run = Run::start(&gateway, flow).await.finish().await;
    assert!(run.failure().0 == node && run.failure().1.contains(cause), "{:?}", run.failure());
    let [(task, log)] = run.task_logs()[..] else { panic!("{:?}", run.task_logs()) };
    assert!(task.starts_with("attempt_") && log.contains(logged), "{task}: {log}");

    let states = applications(&run.tag()).await;
    assert!(!states.is_empty() && states.values().all(|it| it == "FINISHED" || it == "KILLED"), "{states:?}");
    assert_eq!(run.warnings(), [""; 0]);
    assert_eq!(hdfs::rows(&flow.path("out")).await, ["whole"]);
    assert_eq!(hdfs::names(&flow.path("staging")).await, [""; 0]);
}

async fn a_guard_fails(mut flow: Flow) {
    flow.read("rows", "n int", "1\n50\n");
    flow.node("small", "assert", json!({ "condition": "n < 40", "message": "Too much é." }));
    fails(&mut flow, "small", "Too much é.", "Too much").await;
}

#[tokio::test]
#[ignore = "./x test cluster"]
async fn a_guard_is_heard_from_hive_on_tez() {
    a_guard_fails(Flow::new()).await;
}

#[tokio::test]
#[ignore = "./x test cluster"]
async fn a_guard_is_heard_from_hive_on_mapreduce() {
    let mut flow = Flow::new();
    flow.node("older", "set", json!({ "settings": { "hive.execution.engine": "mr" } }));
    a_guard_fails(flow).await;
}

#[tokio::test]
#[ignore = "./x test cluster"]
async fn a_guard_is_heard_from_pig() {
    a_guard_fails(Flow::on(Engine::Pig)).await;
}

#[tokio::test]
#[ignore = "./x test cluster"]
async fn a_driver_cannot_hide_its_failure() {
    let mut flow = Flow::new();
    flow.file("in/rows/data", "17\n");
    jar(&mut flow, "quiet", "fail").with(json!({ "inputs": [], "args": ["fail", "${root}/in/rows", "${output}"] }));
    fails(&mut flow, "quiet", "IllegalStateException: no use for 17", "looking at 17").await;
}

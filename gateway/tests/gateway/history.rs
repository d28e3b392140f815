//! Runs that outlast their gateway, run once, and keep their rows.

use std::process::Command;

use drover_protocol::*;
use drover_testkit::Gateway;

use crate::faults::gateway_on_silence;
use crate::support::*;

async fn all_events(gateway: &Gateway, id: &str) -> Vec<Event> {
    let (mut stream, mut events) = (gateway.client().events(id), Vec::new());
    while !matches!(events.last(), Some(Event::Finished { .. })) {
        events.push(stream.next().await.unwrap());
    }
    events
}

fn refusal<T>(result: anyhow::Result<T>) -> String {
    result.err().expect("a refusal").to_string()
}

#[tokio::test]
async fn a_job_that_is_sent_twice_runs_once() {
    let mut gateway = gateway_on_silence();
    let (client, first, other) = (gateway.client(), job([show("SELECT 1")]), job([show("SELECT 2")]));
    let new = client.send_job(&first, Some("monday"), true).await.unwrap();
    let known = Submitted { id: new.id.clone(), is_known: true };
    assert!(!new.is_known);
    assert_eq!(client.send_job(&first, Some("monday"), false).await.unwrap(), known);
    assert_eq!(client.send_job(&first, Some("again"), true).await.unwrap(), known);
    assert!(refusal(client.send_job(&other, Some("monday"), true).await).contains("used for another job"));
    assert!(refusal(client.send_job(&other, Some(&"k".repeat(201)), true).await).contains("1 to 200"));
    assert!(refusal(client.resume(&new.id, None).await).contains("has not ended"));
    let second = client.submit(&first).await.unwrap();

    gateway.restart();
    let client = gateway.client();
    assert_eq!(client.send_job(&first, Some("again"), true).await.unwrap(), known);
    for id in [&new.id, &second] {
        all_events(&gateway, id).await;
        assert!(client.run(id).await.unwrap().message.unwrap().starts_with("the gateway died"));
    }
    let resumed = client.resume(&new.id, None).await.unwrap().id;
    assert_eq!(client.resume(&new.id, None).await.unwrap().id, resumed);
    assert!(refusal(client.resume(&second, None).await).contains(&format!("run again since, as run {resumed}")));
    let ids = async |before| Vec::from_iter(client.runs(2, before).await.unwrap().into_iter().map(|run| run.id));
    assert_eq!(ids(None).await, [resumed, second.clone()]);
    assert_eq!(ids(Some(&second)).await, [new.id]);
}

#[tokio::test]
async fn events_and_rows_outlast_the_gateway() {
    let (mut gateway, files) = (Gateway::lazy_sandbox(PROGRAM), Files::new());
    let long = "x".repeat(3000);
    let lines = (0..2500).map(|n| format!("{n}\t={long}\n")).collect::<String>() + "-1\n";
    let load = format!("LOAD '{}' AS (n:chararray, text:chararray)", files.write("rows", &lines));
    let job = Job { rows: Some(10_000), ..job([pig_show(&load, &["n", "text"])]) };
    let run = Run::submit(&gateway, &job).await.finish().await;
    assert_eq!(run.rows().len(), 1000);

    gateway.restart();
    let client = gateway.client();
    assert_eq!((all_events(&gateway, &run.id).await, client.job(&run.id).await.unwrap()), (run.events, job));
    let [result] = &client.run(&run.id).await.unwrap().results[..] else { panic!("one result") };
    assert_eq!((result.rows, result.is_complete), (2501, true));
    for (offset, limit, count) in [(0, 1, 1), (170, 400, 400), (2499, 9, 2), (2501, 9, 0), (u64::MAX, 9, 0)] {
        let rows = client.page(&run.id, 0, offset, limit).await.unwrap().rows;
        assert_eq!(rows.len(), count);
        assert!(rows.first().is_none_or(|row| *row == [Some(offset.to_string()), Some(format!("={long}"))]));
    }
    assert!(refusal(client.page(&run.id, 1, 0, 1).await).contains("no such result"));
    for (exact, mark, guard) in [(false, "\u{FEFF}", "'"), (true, "", "")] {
        let (mut csv, rows) = (Vec::new(), (0..2500).map(|n| format!("{n},{guard}={long}\r\n")).collect::<String>());
        client.download(&run.id, 0, &[("exact", exact)], &mut csv).await.unwrap();
        assert!(csv == format!("{mark}n,text\r\n{rows}-1,\r\n").as_bytes());
    }
}

#[tokio::test]
async fn a_gateway_that_drains_takes_no_job_and_lets_its_own_end() {
    let (mut gateway, files) = (Gateway::start(PROGRAM, ["--sandbox", "--lazy", "--drain", "600"]), Files::new());
    let wait = files.write("wait.sh", &format!("until [ -e {} ]; do sleep 0.05; done", files.path("go")));
    let steps = [pig_script(Role::Stage, &[&format!("sh /bin/sh {wait}")])];
    let runs = [Run::start(&gateway, steps.clone()).await, Run::start(&gateway, steps).await];
    assert!(Command::new("/bin/sh").args(["-c", &format!("kill {}", gateway.pid())]).status().unwrap().success());
    let (client, late) = (gateway.client(), job([pig_script(Role::Check, &["fs -ls /"])]));
    while client.send_job(&late, None, true).await.is_ok() {}
    assert!(refusal(client.submit(&late).await).contains("the gateway is stopping"));

    files.write("go", "");
    eventually("it has stopped", || gateway.has_exited()).await;
    gateway.restart();
    for run in runs {
        let kept = gateway.client().run(&run.id).await.unwrap();
        assert_eq!((kept.state, kept.message), (RunState::Succeeded, None));
    }
}

#[test]
fn a_history_has_one_gateway() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = ["--pig", "/bin/true", "--history", folder.path().to_str().unwrap()];
    let first = Gateway::start(PROGRAM, arguments);
    let second = first.command(PROGRAM).args(arguments).args(["--port", "0", "--watch-stdin"]).output().unwrap();
    assert!(String::from_utf8_lossy(&second.stderr).contains("another gateway has this history"), "{second:?}");
}

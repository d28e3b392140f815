//! `drover runs`, on real Pig.

use std::fs;

use drover_testkit::Gateway;
use serde_json::json;

use crate::support::{PROGRAM, User};

#[test]
fn a_failed_run_is_listed_and_resumed_and_its_rows_are_downloaded() {
    let gateway = Gateway::lazy_sandbox(std::path::Path::new(PROGRAM).with_file_name("drover-gateway"));
    let (user, address) = (User::new(), gateway.address());
    let drover = |arguments: &[&str]| user.drover(&[arguments, &["--gateway", &address]].concat());
    let read = |file| json!({ "kind": "read", "location": user.path(file), "columns": [{ "name": "word", "type": "string" }] });
    let store =
        |input, folder| json!({ "kind": "store", "inputs": [input], "location": user.path(folder), "mode": "append" });
    let mut nodes = json!({ "early": read("a"), "first": store("early", "out1"), "late": read("b"), "second": store("late", "out2") });
    nodes["late"]["after"] = json!(["first"]);
    user.write("flow.json", json!({ "drover": 1, "name": "Twice", "engine": "pig", "nodes": nodes }).to_string());
    user.write("a", "one\n");

    let failed = drover(&["run", "flow.json", "--rows", "all"]).exits(1).says("Published: first");
    let run = drover(&["runs", "--json"]).exits(0).json();
    let id = run["id"].as_str().unwrap();
    failed.says(&format!("drover runs resume {id}"));
    drover(&["runs"]).exits(0).prints("failed").prints("Twice");
    drover(&["runs", "show", id]).exits(1).says("Published: first");

    user.write("b", "=1+1\n-2\n");
    drover(&["runs", "resume", id]).exits(0).says("kept  Store first").says("Published: first, second");
    drover(&["runs", "resume", id]).exits(0).says("already has this job");
    let files = fs::read_dir(user.path("out1")).unwrap().map(|file| user.read(file.unwrap().path()));
    assert_eq!(files.collect::<String>(), "one\n");

    let resumed = drover(&["runs", "--json", "-n", "1"]).json();
    let id = resumed["id"].as_str().unwrap();
    drover(&["runs", "download", id, "second", "-o", "rows.csv"]).exits(0);
    let mut lines = Vec::from_iter(user.read("rows.csv").lines().map(String::from));
    lines.sort();
    assert_eq!(lines, ["'=1+1", "-2", "\u{FEFF}word"]);
    drover(&["runs", "rows", id, "--offset", "1"]).exits(0).says("1 of 2 rows");
    drover(&["runs", "download", id, "nobody"]).exits(1).says("0 (second)");
    drover(&["runs", "show", "../status"]).exits(2).says("the id of a run");
}

//! `drover build`, and MapReduce programs in `run` and `compile`, on the real sandbox.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::{Answer, User};

const EXAMPLE: &str = include_str!("../../../../examples/late-streaks.drover.json");

#[test]
fn the_steps_of_a_mixed_workflow_are_only_for_reading() {
    let user = User::new();
    user.write("mixed.json", EXAMPLE);
    let compiled = user.drover(&["compile", "mixed.json", "-p", "examples=/e"]).exits(0);
    compiled.prints("GROUP BY").prints("STORE ").says("Only a gateway runs them");
    assert_eq!(user.drover(&["compile", "good.json"]).exits(0).err, "");
}

#[test]
fn a_build_that_cannot_begin_says_why() {
    let user = User::new();
    user.drover(&["build", "good.json"]).exits(1).says("nothing to build");
    user.drover(&["build", "good.json", "--node", "large"]).exits(2).says("no MapReduce node called large");
    user.write("bare.json", json!({ "drover": 1, "nodes": { "tool": { "kind": "mapReduceJar" } } }).to_string());
    user.drover(&["build", "bare.json"]).exits(1).says("node tool");
}

#[test]
fn programs_are_built_with_errors_at_their_lines_and_run_with_their_counters() {
    let user = User::new();
    let broken = EXAMPLE.replace("IntWritable(longest)", "IntWritable(longets)").replace("max(arr_delay)", "max(");
    user.write("broken.json", broken);
    let answer = user.drover(&["build", "broken.json"]).exits(1).prints_nothing();
    let answer = answer.says("error[java]: cannot find symbol").says("node streaks, file StreakReducer.java:23:44");
    answer.says("23 |     context.write(carrier, new IntWritable(longets));").says("  ^^^^^^^\n");
    let lines = user.drover(&["build", "broken.json", "--node", "streaks", "--json"]).exits(1).json_lines();
    let found = lines.iter().find(|line| line["event"] == "source").unwrap();
    assert_eq!((&found["node"], &found["problem"]["line"]), (&json!("streaks"), &json!(23)));
    assert!(found["text"].as_str().unwrap().ends_with("(longets));"));

    user.write("mixed.json", EXAMPLE);
    let answer = user.drover(&["run", "mixed.json"]).exits(0).says("2 reduces (2 requested)");
    assert!(!answer.says("Airlines: Flying days").says("Map input records").err.contains("Spilled Records"));

    fs::create_dir_all(user.path("flows/lib")).unwrap();
    user.write("Tool.java", "public class Tool { public static void main(String[] args) {} }");
    let make = "javac Tool.java && jar cf flows/lib/tool.jar Tool.class";
    Answer::of(Command::new("sh").args(["-c", make]).current_dir(user.path(""))).exits(0);
    let nodes = json!({ "tool": { "kind": "mapReduceJar", "jar": "lib/tool.jar" } });
    user.write("flows/jar.json", json!({ "drover": 1, "nodes": nodes }).to_string());
    user.drover(&["build", "flows/jar.json"]).exits(0).says("Uploading").says("[tool] Main classes: Tool");
    user.drover(&["run", "flows/jar.json"]).exits(0).says("already has");
}

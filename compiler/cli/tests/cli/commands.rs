//! The commands that need no gateway.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};

use drover_protocol::{Job, Role};
use serde_json::json;

use crate::support::{Answer, User, filtering};

#[test]
fn check_is_silent_about_a_good_workflow() {
    let answer = User::new().drover(&["check", "good.json"]).exits(0).prints_nothing();
    assert_eq!(answer.err, "");
}

#[test]
fn check_marks_the_place_and_proposes_a_fix() {
    let answer = User::new().drover(&["check", "typo.json"]).exits(1).prints("error[unknown-column]");
    answer.prints("typo.json, node large, field condition").prints("amuont > 100\n  | ^^^^^^").prints("mean `amount`?");
}

#[test]
fn a_warning_does_not_fail_and_stays_out_of_the_script() {
    let user = User::new();
    user.write("odd.json", filtering("my_udf(amount) > 1").to_string());
    user.drover(&["check", "odd.json"]).exits(0).prints("warning[");
    let compiled = user.drover(&["compile", "odd.json"]).exits(0).says("warning[").prints("my_udf(amount)");
    assert!(!compiled.out.contains("warning["));
}

#[test]
fn check_goes_on_after_a_fault_and_prints_a_json_line_for_each_flow() {
    let lines = User::new().drover(&["check", "--json", "typo.json", "good.json"]).exits(1).json_lines();
    let found = &lines[0]["diagnostics"][0];
    assert_eq!([&found["code"], &found["node"], &found["field"]], ["unknown-column", "large", "condition"]);
    assert_eq!(found["span"], json!({ "start": 0, "end": 6 }));
    assert_eq!(found["fix"], json!({ "action": "replace", "text": "amount" }));
    assert_eq!(lines[1..], [json!({ "flow": "good.json", "diagnostics": [], "unbound": [] })]);
}

#[test]
fn compile_prints_the_script_or_its_json_or_the_job() {
    let user = User::new();
    let script = user.drover(&["compile", "good.json"]).exits(0).prints("WHERE amount > 100").out;
    let line = user.drover(&["compile", "good.json", "--json"]).exits(0).json();
    assert_eq!(line["script"]["text"], script);
    assert!(line["script"]["origins"].as_array().unwrap().iter().any(|origin| origin["node"] == "large"));

    let job = user.drover(&["compile", "good.json", "--job"]).exits(0).json();
    assert_eq!(user.drover(&["compile", "good.json", "--job", "--json"]).exits(0).json_lines()[0], job);
    let job: Job = serde_json::from_value(job).unwrap();
    assert!(job.steps.iter().any(|step| step.role == Role::Publish && step.node.as_deref() == Some("save")));
}

#[test]
fn compile_prints_no_script_for_a_faulty_workflow() {
    let user = User::new();
    user.drover(&["compile", "typo.json"]).exits(1).prints_nothing().says("unknown-column");
    let line = user.drover(&["compile", "typo.json", "--json"]).exits(1).json();
    assert_eq!((&line["diagnostics"][0]["code"], line.get("script")), (&json!("unknown-column"), None));
}

#[test]
fn a_parameter_must_be_bound_to_compile_but_not_to_check() {
    let user = User::new();
    user.write("open.json", filtering("amount > ${least}").to_string());
    assert_eq!(user.drover(&["check", "open.json", "--json"]).exits(0).json()["unbound"], json!(["least"]));
    assert_eq!(user.drover(&["compile", "open.json", "--json"]).exits(2).json()["unbound"], json!(["least"]));
    user.drover(&["compile", "open.json"]).exits(2).prints_nothing().says("-p least=VALUE");
    user.drover(&["compile", "open.json", "-p", "least=7"]).exits(0).prints("amount > 7");
    user.drover(&["compile", "open.json", "-p", "least=7 OR true"]).exits(1).says("parameter-misfit");
    user.drover(&["compile", "open.json", "-p", "lest=7"]).exits(1).says("undeclared-parameter");
}

#[test]
fn the_engine_flag_wins_over_the_file() {
    let (user, mut workflow) = (User::new(), filtering("amount > 100"));
    workflow["engine"] = json!("pig");
    user.write("pig.json", workflow.to_string());
    user.drover(&["compile", "pig.json", "--engine", "hive"]).exits(0).prints("WHERE amount > 100");
}

#[test]
fn a_flow_is_a_file_or_standard_input_or_a_link() {
    let user = User::new();
    let script = user.drover(&["compile", "good.json"]).exits(0).out;
    let link = user.drover(&["link", "good.json"]).exits(0).out;
    user.write("link.txt", &link);
    user.write("no#link.json", user.read("good.json"));
    user.write("marked.json", format!("\u{feff}{}", user.read("good.json")));
    for flow in [link.trim(), &link[link.find('#').unwrap()..], "link.txt", "no#link.json", "marked.json"] {
        assert_eq!(user.drover(&["compile", flow]).exits(0).out, script);
    }
    for input in ["good.json", "link.txt"] {
        assert_eq!(user.drover_reading(input, &["compile", "-"]).exits(0).out, script);
    }
}

#[test]
fn a_link_leads_to_the_editor_and_holds_no_token() {
    let user = User::new();
    let link = user.drover(&["link", "typo.json", "--editor", "https://example.org/d/#token=secret"]).exits(0).out;
    let fragment = link.trim().strip_prefix("https://example.org/d/#w1=").unwrap();
    let line = user.drover(&["link", "typo.json", "--json"]).exits(0).json();
    assert_eq!(line, json!({ "flow": "typo.json", "link": format!("http://127.0.0.1:7411/#w1={fragment}") }));
    assert_eq!(user.drover(&["fmt", link.trim()]).exits(0).out, user.drover(&["fmt", "typo.json"]).out);
}

#[test]
fn fmt_changes_a_file_only_when_told_to() {
    let user = User::new();
    let before = user.read("typo.json");
    let canonical = user.drover(&["fmt", "typo.json"]).exits(0).out;
    user.drover(&["fmt", "--check", "typo.json"]).exits(1).prints_nothing().says("typo.json is not in canonical form");
    let line = user.drover(&["fmt", "--json", "typo.json"]).exits(0).json();
    assert_eq!(line, json!({ "flow": "typo.json", "differs": true, "text": canonical }));
    assert_eq!(user.read("typo.json"), before);

    user.drover(&["fmt", "--write", "typo.json"]).exits(0).prints_nothing();
    assert_eq!(user.read("typo.json"), canonical);
    user.drover(&["fmt", "--check", "typo.json"]).exits(0);
}

#[test]
fn fmt_keeps_permissions_and_symbolic_links() {
    let user = User::new();
    fs::set_permissions(user.path("good.json"), Permissions::from_mode(0o640)).unwrap();
    symlink("good.json", user.path("alias.json")).unwrap();
    user.drover(&["fmt", "--write", "alias.json"]).exits(0);
    user.drover(&["fmt", "--check", "good.json"]).exits(0);
    assert!(user.path("alias.json").is_symlink());
    assert_eq!(fs::metadata(user.path("good.json")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_reader_that_has_gone_is_no_failure() {
    let (_, writer) = io::pipe().unwrap();
    let answer = Answer::of(User::new().command(&["compile", "good.json"]).stdout(writer)).exits(0);
    assert_eq!(answer.err, "");
}

#[test]
fn a_wrong_call_exits_with_2() {
    let user = User::new();
    let calls: [(&[&str], &str); 8] = [
        (&[], "Usage"),
        (&["chek", "good.json"], "'check'"),
        (&["check"], "<FLOW>"),
        (&["check", "absent.json"], "absent.json: This cannot be read"),
        (&["check", "good.json", "-p", "least"], "NAME=VALUE"),
        (&["check", "good.json", "--engine", "spark"], "hive, pig"),
        (&["run", "good.json", "--gateway", "nowhere"], "not a gateway's address"),
        (&["fmt", "--write", "--check", "good.json"], "cannot be used with"),
    ];
    for (call, advice) in calls {
        user.drover(call).exits(2).prints_nothing().says(advice);
    }
    user.drover_reading("good.json", &["fmt", "--write", "-"]).exits(2).says("only a workflow file");
}

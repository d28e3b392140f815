//! `drover preview` and `drover test`.

use std::fs;

use serde_json::json;

use crate::support::{User, filtering};

fn with_files(files: &[(&str, &str)]) -> User {
    let user = User::new();
    for (path, content) in files {
        fs::create_dir_all(user.path(path).parent().unwrap()).unwrap();
        user.write(path, content);
    }
    user
}

#[test]
fn a_preview_prints_a_table_json_or_profiles() {
    let user = with_files(&[("sales.csv", "amount\n5\n500\n700\n")]);
    let preview = |more: &[&str]| {
        user.drover(&[&["preview", "good.json", "--node", "save", "--sample", "sales=sales.csv"], more].concat())
    };
    preview(&[])
        .exits(0)
        .prints("amount\n------\n500\n700\n")
        .says("2 rows")
        .says("sales: The rows come from a sample");
    assert_eq!(
        preview(&["--json", "--limit", "1"]).exits(0).says("The first 1 of 2 rows").json(),
        json!({ "amount": 500 })
    );
    preview(&["--profile"]).exits(0).prints("amount int: 0 null, 2 different, 500 to 700");
    assert_eq!(preview(&["--profile", "--json", "--first", "2"]).says("Only the first 2 rows").json()["rows"], 1);
    preview(&["--memory", "0"]).exits(1).says("--memory");
    preview(&["--sample", "large=sales.csv"]).exits(2).says("no Read");
    preview(&["--sample", "sales=absent.csv"]).exits(2).says("absent.csv");
    user.drover(&["preview", "good.json", "--node", "save"]).exits(1).prints_nothing().says("--sample sales=FILE");
    user.drover(&["preview", "typo.json", "--node", "save"]).exits(1).says("amuont");
}

#[test]
fn a_location_is_a_folder_a_file_or_a_glob() {
    let user = with_files(&[("in/a.txt", "200"), ("in/b/c", "300"), ("in/_SUCCESS", "x"), ("in/.tmp/d", "x")]);
    let preview = |location: &str| {
        let mut workflow = filtering("true");
        workflow["nodes"]["sales"]["location"] = json!(user.path(location));
        workflow["nodes"]["sales"]["table"].take();
        user.write("flow.json", workflow.to_string());
        user.drover(&["preview", "flow.json", "--node", "large", "--json"])
    };
    for (location, rows) in [("in", 2), ("in/a.txt", 1), ("in/{b,z}", 1), ("i?/*", 2)] {
        assert_eq!(preview(location).exits(0).json_lines().len(), rows, "{location}");
    }
    ["out", "in/z*"].iter().for_each(|location| _ = preview(location).exits(1).says("There is nothing at"));
}

#[test]
fn a_test_is_recorded_and_then_shows_differences() {
    let user = with_files(&[("good.tests/one/samples/sales.csv", "amount\n700\n5\n500\n")]);
    user.drover(&["test", "typo.json"]).exits(1).says("typo.tests/basic/samples");
    user.drover(&["test", "good.json"]).exits(1).prints("--record");
    user.drover(&["test", "good.json", "--record"]).exits(0).prints("recorded good.tests/one");
    assert_eq!(user.read("good.tests/one/expected/save.jsonl"), "{\"amount\":500}\n{\"amount\":700}\n");
    user.drover(&["test", "good.json"]).exits(0).prints("ok good.tests/one");

    user.write("good.json", filtering("amount < ${least}").to_string());
    user.drover(&["test", "good.json"]).exits(1).prints("need a value: least");
    user.write("good.tests/one/parameters.json", r#"{"least": 600}"#);
    user.drover(&["test", "good.json"]).exits(1).prints("  - {\"amount\":700}\n  + {\"amount\":5}\n");
    assert_eq!(user.drover(&["test", "good.json", "--json"]).json()["passed"], false);
}

#[test]
fn a_test_can_expect_a_failure() {
    let user = with_files(&[
        ("good.tests/bad/samples/sales.csv", "amount\nx\n"),
        ("good.tests/bad/expected/save.fails", "does not fit int\n"),
    ]);
    user.drover(&["test", "good.json"]).exits(0);
    user.write("good.tests/bad/samples/sales.csv", "amount\n1\n");
    user.drover(&["test", "good.json"]).exits(1).prints("It should fail");
    user.write("good.tests/bad/samples/sale.csv", "");
    user.drover(&["test", "good.json"]).exits(1).prints("samples/sale.csv is not");
}

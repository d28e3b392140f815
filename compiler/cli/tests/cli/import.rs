//! `drover import`.

use std::fs;

use serde_json::{Value, json};

use crate::support::User;

const DDL: &str = "CREATE TABLE sales (id bigint, amount decimal(9,2));";
const QUERY: &str = "INSERT OVERWRITE TABLE large SELECT id FROM sales WHERE amount > ${least};";
const PIG: &str = "IMPORT 'lib/large.macro';\na = LOAD '/in' AS (n:int);\nb = large(a);\nSTORE b INTO '/out';\n";

fn user() -> User {
    let user = User::new();
    for folder in ["jobs/ddl", "jobs/lib", "jobs/.git"] {
        fs::create_dir_all(user.path(folder)).unwrap();
    }
    user.write("jobs/ddl/sales.ddl", DDL);
    user.write("jobs/daily.hql", QUERY);
    user.write("jobs/daily.pig", PIG);
    user.write("jobs/lib/large.macro", "DEFINE large(r) RETURNS kept { $kept = FILTER $r BY n > 7; };");
    user.write("jobs/.git/hidden.sql", "nonsense");
    user
}

fn has_ddls_types(workflow: &Value) -> bool {
    workflow["nodes"]["sales"]["columns"]
        .as_array()
        .is_some_and(|all| all.iter().any(|it| it["type"] == "decimal(9,2)"))
}

#[test]
fn a_script_gives_a_workflow_that_is_laid_out_and_compiles() {
    let user = user();
    for with in ["jobs/ddl/sales.ddl", "jobs"] {
        let answer = user.drover(&["import", "jobs/daily.hql", "--with", with, "-p", "least=5"]).exits(0);
        let workflow = answer.json();
        let names = |field: &str| Vec::from_iter(workflow[field].as_object().unwrap().keys().cloned());
        assert!(has_ddls_types(&workflow) && names("layout") == names("nodes"), "{workflow:#}");
        user.write("daily.json", answer.out);
        user.drover(&["compile", "daily.json"]).exits(0).prints("amount > 5");
    }
    assert!(!has_ddls_types(&user.drover_reading("jobs/daily.hql", &["import", "-"]).exits(0).json()));
    user.drover(&["import", "jobs/daily.pig"]).exits(0).prints("n > 7");
}

#[test]
fn an_error_has_its_place_and_the_statement_stays() {
    let user = user();
    user.write("bad.sql", "SELECT 1;\r\n  SELEC \u{1b}2;");
    user.drover(&["import", "bad.sql"]).exits(1).says("bad.sql:2:3: error: ").prints("SELEC");
    let line = user.drover(&["import", "bad.sql", "--json"]).exits(1).json();
    assert!(line["remarks"].as_array().unwrap().iter().any(|it| it["level"] == "error" && it["line"] == 2), "{line}");
}

#[test]
fn other_encodings_are_read_only_when_they_are_named() {
    let user = user();
    user.write("gbk.hql", b"SELECT id FROM t WHERE city = '\xb1\xb1\xbe\xa9';");
    user.drover(&["import", "gbk.hql"]).exits(2).says("gbk.hql is not UTF-8 text").prints_nothing();
    user.drover(&["import", "gbk.hql", "--encoding", "gbk"]).exits(0).prints("北京");
    user.drover(&["import", "good.json"]).exits(2).says("add --language");
    user.drover(&["import", "absent.pig"]).exits(2).says("cannot read absent.pig");
}

#[test]
fn a_folder_gives_a_file_for_each_script_and_replaces_none_unasked() {
    let user = user();
    user.drover(&["import", "jobs"]).exits(0).prints("\nddl/sales.ddl ").prints("Scripts: 3.");
    let first = user.read("jobs/daily.hql.drover.json");
    assert!(has_ddls_types(&serde_json::from_str(&first).unwrap()));
    assert!(user.read("jobs/daily.pig.drover.json").contains("n > 7"));
    user.drover(&["import", "jobs"]).exits(0);

    user.write("jobs/daily.hql.drover.json", "my edits");
    user.drover(&["import", "jobs"]).exits(1).says("--overwrite").prints("not written").prints("With errors: 1.");
    assert_eq!(user.read("jobs/daily.hql.drover.json"), "my edits");
    user.drover(&["import", "jobs", "--overwrite"]).exits(0);
    assert_eq!(user.read("jobs/daily.hql.drover.json"), first);
}

#[test]
fn one_unreadable_script_stops_no_other() {
    let user = user();
    user.write("jobs/a.sql", b"\xff");
    let lines = user.drover(&["import", "jobs", "--out", "flows", "--json"]).exits(1).json_lines();
    let files = Vec::from_iter(lines.iter().map(|line| &line["file"]));
    let written = ["flows/daily.hql.drover.json", "flows/daily.pig.drover.json", "flows/ddl/sales.drover.json"];
    assert_eq!(json!(files), json!([null, written[0], written[1], written[2]]));
    assert!(written.iter().all(|file| user.path(file).is_file()) && !user.path("jobs/ddl/sales.drover.json").exists());
    user.drover(&["import", "flows"]).exits(2).says("has no .hql, .sql or .pig script");
}

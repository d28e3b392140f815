//! Windows, totals, ports, scripts and formats: their mistakes, and what their scripts must hold.

use drover_compiler::{Options, check};
use serde_json::{Value, json};

use crate::diagnostics::found;
use crate::{checked, document, store, workflow};

fn assert_found(cases: impl IntoIterator<Item = (Value, &'static str)>) {
    let results = cases.into_iter().map(|(node, expected)| (found(node, json!({})).join("\n"), expected));
    assert_eq!(results.filter(|(found, expected)| found != expected).collect::<Vec<_>>(), []);
}

fn computing(kind: &str, expr: &str) -> Value {
    json!({ "kind": kind, "columns": [{ "expr": expr, "name": "x" }] })
}

#[test]
fn mistakes_in_a_window() {
    let select = |expr| computing("select", expr);
    assert_found([
        (select("rank()"), "window-needed n.columns[0].expr «rank»"),
        (select("abs(id) OVER ()"), "no-window-function n.columns[0].expr «abs(id)»"),
        (select("sum(max(id)) OVER ()"), "nested-aggregate n.columns[0].expr «max(id)»"),
        (select("count(DISTINCT id) OVER (ORDER BY day)"), "distinct-in-frame n.columns[0].expr «count(DISTINCT id)»"),
        (
            select("sum(id) OVER (ORDER BY item RANGE 1 PRECEDING)"),
            "range-needs-key n.columns[0].expr «RANGE 1 PRECEDING»",
        ),
        (select("sum(id) OVER (ORDER BY id ROWS 1 FOLLOWING)"), "empty-frame n.columns[0].expr «ROWS 1 FOLLOWING»"),
        (
            select("sum(id) OVER (ORDER BY id RANGE BETWEEN 3 PRECEDING AND 1 PRECEDING)"),
            "range-beside-row n.columns[0].expr «RANGE BETWEEN 3 PRECEDING AND 1 PRECEDING»",
        ),
        (select("sum(id) OVER (ROWS ${least} PRECEDING)"), "bad-count n.columns[0].expr «${least}»"),
        (select("last_value(item IGNORE NULLS) OVER (PARTITION BY shop ORDER BY day DESC NULLS LAST)"), ""),
        (computing("window", "amount / sum(amount)"), ""),
        (computing("groupBy", "grouping(id)"), "misplaced-grouping n.columns[0].expr «grouping»"),
    ]);
}

#[test]
fn mistakes_in_totals_samples_and_stores() {
    let totals = |grouping: Value, expr: &str| json!({ "kind": "groupBy", "keys": ["shop", "day"], "grouping": grouping, "columns": [{ "expr": expr, "name": "x" }] });
    let key = json!([{ "name": "day", "type": "date" }]);
    assert_found([
        (totals(json!("cube"), "grouping(id)"), "not-a-key n.columns[0].expr «id»"),
        (totals(json!([["shop"], ["item"]]), "1"), "not-a-key n.grouping[1][0] «item»"),
        (totals(json!([["shop"], []]), "1"), "key-in-no-set n.keys[1]"),
        (totals(json!([["shop", "day"], ["day", "shop"]]), "1"), "repeated-set n.grouping[1]"),
        (json!({ "kind": "sample", "fraction": 10 }), "bad-fraction n.fraction"),
        (
            json!({ "kind": "store", "table": "t", "mode": "replace", "partitionKeys": key, "format": { "kind": "orc" } }),
            "cannot-go-together n.mode",
        ),
        (
            json!({ "kind": "store", "location": "/t", "format": { "kind": "orc", "compression": "bzip2" } }),
            "unknown-choice n.format.compression",
        ),
    ]);
}

#[test]
fn mistakes_in_a_read() {
    let read = |format: Value, pattern: &str| json!({ "kind": "read", "location": "/t", "format": format, "columns": [{ "name": "d", "type": "date", "format": pattern }] });
    let mut partitioned = read(json!({}), "");
    partitioned["partitionKeys"] = json!([{ "name": "dt", "type": "string" }]);
    assert_found([
        (read(json!({}), "YYYY-MM-DD"), "bad-date-format n.columns[0].format"),
        (read(json!({ "kind": "orc" }), "dd/MM/yyyy"), "needs-text-files n.columns[0].format"),
        (read(json!({ "encoding": "UTF-16LE" }), ""), "wide-encoding n.format.encoding"),
        (read(json!({ "kind": "csv", "fieldSeparator": "\"" }), ""), "separators-clash n.format.fieldSeparator"),
        (read(json!({ "groupSeparator": "." }), ""), "number-marks-clash n.format"),
        (read(json!({ "kind": "custom" }), ""), "missing-field n.format.serde"),
        (partitioned, "all-partitions n.partitionKeys"),
    ]);
}

#[test]
fn a_split_is_read_by_its_outputs() {
    let split =
        json!({ "kind": "split", "outputs": [{ "name": "large", "condition": "amount > 9" }, { "name": "rest" }] });
    let reader = |input: &str| json!({ "next": { "kind": "where", "inputs": [input], "condition": "large.id > 0" } });
    assert_eq!(found(split.clone(), reader("n.large")), [""; 0]);
    assert_eq!(found(split, reader("n.larg")), ["unknown-output next.inputs[0] → n.large"]);
}

#[test]
fn a_script_is_cut_at_its_own_semicolons_and_a_value_cannot_add_one() {
    let text = "-- first; of two\nSET a=${open};\nSELECT ';', '${open}' -- ${nothing};\nFROM t; -- the end";
    let flow = document(&workflow(json!({ "n": { "kind": "script", "engine": "hive", "text": text } })));
    let with =
        |value: &str| check(&flow, &Options { parameters: vec![("open".into(), value.into())], ..Options::default() });
    let job = with("x-1").job(false).unwrap();
    let texts: Vec<_> = job.steps.last().unwrap().action.statements().iter().map(|it| it.text.as_str()).collect();
    assert_eq!(texts, ["SET a=x-1", "SELECT ';', 'x-1' -- $ {nothing};\nFROM t"]);
    assert!(["a;b", "a'", "a--"].into_iter().all(|value| with(value).has_errors()));
}

#[test]
fn a_line_of_a_script_that_begins_with_a_hash_reaches_hive_as_a_comment() {
    let script = json!({ "kind": "script", "engine": "hive", "text": "# it's first\nSELECT '#'\n  # a; b\nFROM t" });
    let job = checked(&workflow(json!({ "n": script }))).job(false).unwrap();
    let texts: Vec<_> = job.steps.last().unwrap().action.statements().iter().map(|it| it.text.as_str()).collect();
    assert_eq!(texts, ["SELECT '#'\n  --# a; b\nFROM t"]);
}

#[test]
fn a_store_after_a_script_is_prepared_after_it() {
    let mut out = store("sales");
    out["after"] = json!(["z"]);
    let script = json!({ "kind": "script", "engine": "hive", "text": "CREATE DATABASE d", "after": ["first"] });
    let mut first = store("sales");
    first["location"] = "/first".into();
    let steps = checked(&workflow(json!({ "first": first, "out": out, "z": script }))).job(false).unwrap().steps;
    let titles: Vec<_> =
        steps.iter().map(|step| step.title.as_str()).skip_while(|title| *title != "Store first").collect();
    assert_eq!(titles, ["Store first", "Run z", "Prepare out", "Store out"]);
}

#[test]
fn a_kept_parameter_is_listed_or_refused_where_its_value_shapes_the_script() {
    let keeping = |node: Value| {
        let flow = document(&workflow(json!({ "n": node, "out": store("n") })));
        check(&flow, &Options { kept: vec!["least".into()], ..Options::default() })
    };
    let script =
        keeping(json!({ "kind": "where", "inputs": ["sales"], "condition": "id > -${least}" })).script().unwrap().text;
    assert!(script.contains("--   least, type int, default -2\n") && script.contains("id > -(${least})"), "{script}");
    let refused = keeping(json!({ "kind": "limit", "inputs": ["sales"], "count": "${least}" }));
    assert_eq!(refused.diagnostics[0].problem.code(), "parameter-needed");
}

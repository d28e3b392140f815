//! Files that are more than plain delimited text.

use std::fs;

use drover_engine_tests::flow::{Flow, declared};
use serde_json::{Value, json};

use crate::ENGINE;

pub fn reading(columns: &str, format: Value, content: impl AsRef<[u8]>) -> Flow {
    let mut flow = Flow::on(ENGINE);
    flow.file("in/data", content).read_at("t", "in", columns).with(json!({ "format": format }));
    flow
}

/// Stores the last node's rows in this format, and then what a Read makes of those files as `out`.
pub fn round_trip<'a>(flow: &'a mut Flow, columns: &str, format: Value) -> &'a mut Flow {
    flow.store("files").with(json!({ "format": format }));
    flow.read_at("again", "files", columns).with(json!({ "format": format, "after": ["files"] }));
    flow.store("out").with(json!({ "format": { "escape": "\\" } }))
}

#[test]
fn csv_keeps_quotes_separators_and_the_null_text() {
    let content = "\u{feff}id,s\r\n1,\"a, \"\"b\"\"\"\r\n\r\n2,5\" disk\r\n\"3\", \"\\N\" \r\n4,\\N\r\n,\"\"\r\n";
    let format = json!({ "kind": "csv", "header": true });
    let mut flow = reading("id int, s string", format, content);
    flow.node("sorted", "sortBy", json!({ "orderBy": [{ "expr": "id" }] }));
    let format = json!({ "kind": "csv", "header": true, "lineSeparator": "\r\n" });
    let rows = round_trip(&mut flow, "id int, s string", format).result();
    assert_eq!(rows, [r#"1|a, "b""#, r#"2|5" disk"#, r"3|\\N", r"4|\N", r"\N|"]);
    let lines = ["id,s", r#"1,"a, ""b""""#, r#"2,"5"" disk""#, r#"3,"\N""#, r"4,\N", r"\N,"];
    assert_eq!(flow.rows("files"), lines.map(|line| line.to_owned() + "\r"));
}

#[test]
fn lines_that_are_not_as_declared_name_their_cause() {
    let csv = json!({ "kind": "csv" });
    reading("id int, s string", csv.clone(), "1,\"a\n2,b\n3,c\"\n").store("out").fails("t", &["line break", "1,\"a"]);
    reading("id int, s string", csv, "1,a\nx,b\n").store("out").fails("t", &["Column id holds \"x\"", "in/data"]);
    reading("id int, s string", json!({}), b"1\t\xb1\xb1\xbe\xa9\n").store("out").fails("t", &["not UTF-8"]);
}

#[test]
fn a_spreadsheet_gives_its_rows_and_its_rejects() {
    let content = "Sales; \"March\n\nday;at;sum\n1/3/24;1 Mar 2024 12:05 AM;1.234,5\n;;\n\
        30/02/24;;1\n31/12/69;31 december 1999 1:00 pm;-7\n2/3/24;;1.5\n3/3/24\n";
    let format = json!({
        "fieldSeparator": ";", "titleRows": 2, "header": true, "blankRows": "skip",
        "decimalSeparator": ",", "groupSeparator": ".",
    });
    let mut flow = reading("day date, at timestamp, sum decimal(6,2)", format, content);
    flow.json["nodes"]["t"]["columns"][0]["format"] = json!("dd/MM/yy");
    flow.json["nodes"]["t"]["columns"][1]["format"] = json!("d MMM yyyy hh:mm a");
    flow.with(json!({ "invalid": "reject" })).store("out");
    flow.select("bad", &["problem"]).with(json!({ "inputs": ["t.rejects"] })).store("rejects");
    assert_eq!(flow.result(), ["1969-12-31|1999-12-31 13:00:00|-7.00", "2024-03-01|2024-03-01 00:05:00|1234.50"]);
    let problems = [
        "A line has 1 of 3 fields",
        "Column day holds \"30/02/24\", which does not fit date as dd/MM/yy",
        "Column sum holds \"1.5\", which does not fit decimal(6,2)",
    ];
    assert_eq!(flow.sorted("rejects"), problems);
}

#[test]
fn each_partition_has_its_header_and_a_long_separator_is_guarded() {
    let format = json!({ "fieldSeparator": "||", "header": true, "compression": "gzip" });
    let mut flow = reading("s string, ok boolean, k int", json!({}), "|a\ttrue\t1\n\\N\tfalse\t2\nc\t\\N\t2\n");
    round_trip(&mut flow, "s string, ok boolean", format);
    flow.json["nodes"]["files"]["partitionKeys"] = declared("k int");
    flow.json["nodes"]["again"]["partitionKeys"] = declared("k int");
    assert_eq!(flow.result(), [r"\N|false|2", r"c|\N|2", "|a|true|1"]);
    let mut names = fs::read_dir(flow.path("files/k=2")).unwrap().map(|entry| entry.unwrap().file_name());
    assert!(names.any(|name| name.to_string_lossy().ends_with(".gz")));
    flow.file("in/data", "a|\ttrue\t1\n").fails("files", &["Column s holds a separator", "a|"]);
}

#[test]
fn replace_drops_the_partitions_that_it_does_not_write() {
    let mut flow = reading("v int, k int", json!({}), "1\t1\n2\t2\n");
    flow.file("out/k=1/old", "8\n").file("out/k=9/old", "9\n");
    flow.store("out").with(json!({ "mode": "replace", "partitionKeys": declared("k int") }));
    assert_eq!(flow.result(), ["1|k=1", "2|k=2"]);
    flow.file("in/data", "x\t1\n").fails("t", &["\"x\""]);
    assert_eq!(flow.sorted("out"), ["1|k=1", "2|k=2"]);
    assert_eq!(flow.file("in/data", "").result(), [""; 0]);
}

#[test]
fn a_single_file_is_written_whole_or_not_at_all() {
    let mut flow = reading("v int", json!({}), "2\n1\n");
    flow.node("sorted", "sortBy", json!({ "orderBy": [{ "expr": "v" }] }));
    flow.store("out").with(json!({ "location": "${root}/out/v.csv", "singleFile": true, "mode": "create" })).run();
    let file = flow.path("out/v.csv");
    flow.file("in/data", "").fails("out", &["already a file"]);
    assert_eq!(fs::read_to_string(&file).unwrap(), "1\n2\n");
    flow.with(json!({ "mode": "overwrite" })).run();
    assert_eq!(fs::read_to_string(&file).unwrap(), "");
}

#[test]
fn a_custom_format_gives_the_declared_types() {
    let format = json!({
        "kind": "custom", "pigFunction": "PigStorage(';')",
        "serde": "org.apache.hadoop.hive.serde2.OpenCSVSerde", "serdeProperties": { "separatorChar": ";" },
    });
    let columns = "id int, price decimal(4,2), day date";
    let mut flow = reading(columns, format.clone(), "1;1.5;2024-3-1\n");
    assert_eq!(round_trip(&mut flow, columns, format).result(), ["1|1.50|2024-03-01"]);
}

#[test]
fn a_right_header_over_columns_of_text_is_no_warning() {
    let mut flow = Flow::on(ENGINE);
    flow.read("rows", "a string, b string", "a,b\nx,y\n").with(json!({ "format": { "kind": "csv", "header": true } }));
    assert_eq!(flow.store("out").result(), ["x|y"]);
}

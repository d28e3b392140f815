//! Stores: their modes and partitions, and the values that they refuse.

use drover_engine_tests::Engine;
use drover_engine_tests::flow::{Flow, declared};
use serde_json::json;

use crate::ENGINE;

fn partitioned(mode: &str, keys: serde_json::Value) -> Flow {
    let mut flow = Flow::on(ENGINE);
    flow.file("out/y=1/d=a/old", "8\n").file("out/y=1/d=z/old", "9\n").read(
        "t",
        "id int, y int, d string",
        "1\t1\ta\n2\t2\t\\N\n3\t2\tb/c:d\n",
    );
    flow.store("out").with(json!({ "mode": mode, "partitionKeys": keys }));
    flow
}

#[test]
fn dynamic_partitions_in_each_mode() {
    let new = ["1|y=1|d=a", "2|y=2|d=__HIVE_DEFAULT_PARTITION__", "3|y=2|d=b%2Fc%3Ad"];
    let keys = || declared("y int, d string");
    assert_eq!(partitioned("overwrite", keys()).result(), [&new[..], &["9|y=1|d=z"]].concat());
    assert_eq!(partitioned("append", keys()).result(), [&new[..], &["8|y=1|d=a", "9|y=1|d=z"]].concat());
    partitioned("create", keys()).fails("out", &["already data", "old"]);
}

#[test]
fn static_partitions_in_each_mode_and_beside_dynamic_ones() {
    let keys = |y: &str, d: Option<&str>| json!([{ "name": "y", "type": "int", "value": y }, { "name": "d", "type": "string", "value": d }]);
    for table in [None, Some("${id}")].into_iter().filter(|table| ENGINE == Engine::Hive || table.is_none()) {
        let flow = |mode, y, d| {
            let mut flow = partitioned(mode, keys(y, d));
            flow.with(json!({ "table": table }));
            flow
        };
        assert_eq!(flow("overwrite", "01", Some("a")).result(), ["1|y=1|d=a", "2|y=1|d=a", "3|y=1|d=a", "9|y=1|d=z"]);
        assert_eq!(flow("append", "1", Some("a")).result().len(), 5);
        assert_eq!(flow("create", "1", Some("it's:5%")).result()[0], "1|y=1|d=it%27s%3A5%25");
        flow("create", "1", Some("a")).fails("out", &["already data"]);
        assert_eq!(flow("create", "7", None).result()[0], "1|y=7|d=a");
    }
    let dynamic_first = json!([{ "name": "y", "type": "int" }, { "name": "d", "type": "string", "value": "s" }]);
    assert_eq!(partitioned("overwrite", dynamic_first).result()[..3], ["1|y=1|d=s", "2|y=2|d=s", "3|y=2|d=s"]);
}

#[test]
fn an_empty_result_empties_a_static_partition() {
    let mut flow = Flow::on(ENGINE);
    flow.file("out/d=a/old", "8\n")
        .file("out/d=b/old", "9\n")
        .read("t", "id int", "1\n")
        .filter("none", "false")
        .store("out");
    assert_eq!(
        flow.with(json!({ "partitionKeys": [{ "name": "d", "type": "string", "value": "a" }] })).result(),
        ["9|d=b"]
    );
}

#[test]
fn many_partitions_keep_their_order() {
    let mut flow = Flow::on(ENGINE);
    flow.read(
        "t",
        "id int, k int",
        &(0..360).map(|id| format!("{}\t{}\n", id * 7 % 360, id % 120)).collect::<String>(),
    );
    flow.node("sorted", "sortBy", json!({ "orderBy": [{ "expr": "id", "descending": true }] }));
    flow.store("out").with(json!({ "partitionKeys": declared("k int") })).run();
    assert_eq!(flow.rows("out").len(), 360);
    assert_eq!(flow.rows("out/k=1"), ["247", "127", "7"]);
}

#[test]
fn a_value_that_would_read_back_as_another_fails_and_the_output_stays() {
    let unfit = [
        (r"'a\tb'", json!({})),
        (r"concat(s, '\n')", json!({})),
        (r"concat('\r', s)", json!({})),
        (r"concat('\\', 'N')", json!({})),
        ("s", json!({ "null": "x", "escape": "\\" })),
        ("id - 2", json!({ "null": "-1" })),
        ("id / 2", json!({ "fieldSeparator": "." })),
        ("array(s, 'a,b')", json!({ "itemSeparator": "," })),
        ("map(s, '')", json!({ "null": "" })),
        ("array(nullif(s, 'x'))", json!({})),
        ("struct(nullif(id, 1))", json!({})),
        (r"named_struct('a', concat(s, '\u0002'))", json!({})),
    ];
    for (value, format) in unfit.into_iter().filter(|(value, _)| ENGINE == Engine::Hive || !value.starts_with("map")) {
        let mut flow = Flow::on(ENGINE);
        flow.file("out/old", "9\n")
            .read("t", "id int, s string", "1\tx\n")
            .select("v", &["id", &format!("{value} AS odd")]);
        flow.store("out").with(json!({ "format": format })).fails("out", &["olumn odd", "separator"]);
        assert_eq!(flow.rows("out"), ["9"]);
    }
    let mut flow = Flow::on(ENGINE);
    flow.read("t", "id int, d string", "1\t\n")
        .store("out")
        .with(json!({ "partitionKeys": declared("d string") }))
        .fails("out", &["Partition key d"]);
}

#[test]
fn a_row_that_is_not_stored_cannot_fail_the_store() {
    let mut flow = Flow::on(ENGINE);
    flow.read("t", "id int, s string", "1,5\n2,a\tb\n").with(json!({ "format": { "fieldSeparator": "," } }));
    flow.node("sorted", "sortBy", json!({ "orderBy": [{ "expr": "id" }] }))
        .node("first", "limit", json!({ "count": 1 }))
        .store("out");
    flow.store("typed").with(json!({ "inputs": ["first"], "columns": declared("s int") }));
    assert_eq!(flow.result(), ["1|5"]);
    assert_eq!(flow.rows("typed"), ["5"]);
}

#[test]
fn declared_columns_cast_and_refuse_what_does_not_fit() {
    let flow = |from: &str, value: &str, to: &str| {
        let mut flow = Flow::on(ENGINE);
        flow.read("t", &format!("id int, v {from}"), &format!("1\t\\N\n2\t{value}\n"))
            .store("out")
            .with(json!({ "columns": declared(&format!("v {to}")) }));
        flow
    };
    let fitting = [
        ("string", " 12", "int", "12"),
        ("double", "1.256", "decimal(3,2)", "1.26"),
        ("bigint", "-2147483648", "int", "-2147483648"),
        ("double", "7", "bigint", "7"),
    ];
    for (from, value, to, stored) in fitting {
        assert_eq!(flow(from, value, to).result(), [stored, r"\N"]);
    }
    let unfit = [
        ("string", "abc", "int"),
        ("bigint", "3000000000", "int"),
        ("int", "128", "tinyint"),
        ("double", "1.5", "int"),
        ("double", "1.0E19", "bigint"),
        ("decimal(6,2)", "1000.00", "decimal(4,2)"),
        ("string", "abcd", "varchar(3)"),
        ("string", "2023-02-30", "date"),
        ("string", "nope", "boolean"),
    ];
    for (from, value, to) in unfit {
        flow(from, value, to).fails("out", &["Column v", value, to]);
    }
}

#[test]
fn a_wide_decimal_keeps_its_value_as_a_declared_double() {
    let mut flow = Flow::on(ENGINE);
    flow.read("rows", "n decimal(38,1)", "-123000000000000000000000000\n0.5\n\\N\n").store("out");
    assert_eq!(flow.with(json!({ "columns": declared("n double") })).result(), ["-1.23E26", "0.5", r"\N"]);
}

//! Rows on their way between Hive, Pig and MapReduce programs.

use drover_engine_tests::Engine;
use drover_engine_tests::flow::{Flow, declared, outputs};
use drover_engine_tests::sandbox::query;
use serde_json::{Value, json};

const TYPES: &str = "id int, s string, v varchar(5), c char(4), b boolean, t tinyint, n bigint, f float, d double, \
    m decimal(38,10), day date, at timestamp";

/// With `\` as the escape, and `|` between fields.
const ROWS: [&str; 9] = [
    "1|\u{feff}a\\\tb|\\n|x\\\t|true|-128|-9223372036854775808|1.4E-45|4.9E-324|-0.0000000001|0001-01-01|1969-12-31 23:59:59.999999999",
    r"2|\N|\N|\N|\N|\N|\N|\N|\N|\N|\N|\N",
    "3||||false|127|9223372036854775807|NaN|-Infinity|9999999999999999999999999999.9999999999|9999-12-31|9999-12-31 23:59:59.000001",
    r"4|\\N|\\N|\\N|true|0|0|-0.0|-0.0|1.5|1582-10-10|2024-03-10 02:30:00",
    r"5|C:\\new\\table\\|\\|\\\\|false|1|1|3.4028235E38|0.30000000000000004|0|2024-02-29|2024-02-29 00:00:00.5",
    r"6|one\r\ntwo\n|\r| a|true|1|1|0.1|1.0E7|0|2024-02-29|2024-02-29 00:00:00",
    "7|␉␊␍␛␛\\\t␉ 数据😀\u{fffd}|␛|😀|true|1|1|1.0|NaN|0|2024-02-29|2024-02-29 00:00:00",
    "8| \u{1}\\\u{2}\\\u{3}\u{4}\u{0} |null|NULL|true|1|1|1.0|1.0|0|2024-02-29|2024-02-29 00:00:00",
    "9|(a,b){c}[d#e]'\"|${x}|$1|true|1|1|1.0|1.0|0|2024-02-29|2024-02-29 00:00:00",
];

fn content() -> String {
    ROWS.map(|row| row.replace('|', "\t") + "\n").concat()
}

fn escaped() -> Value {
    json!({ "format": { "escape": "\\" } })
}

fn awkward(engine: Engine) -> Flow {
    let mut flow = Flow::on(engine);
    flow.read("rows", TYPES, &content()).with(escaped()).with(json!({ "invalid": "null" }));
    flow
}

fn on<'a>(flow: &'a mut Flow, name: &str, engine: Engine) -> &'a mut Flow {
    flow.filter(name, "id > 0").with(json!({ "engine": engine.name() }))
}

/// What the last node gives must be what `original` does. Both are stored by the workflow's own engine.
#[track_caller]
fn assert_unchanged(flow: &mut Flow, original: &str, rows: usize) {
    flow.store("out").with(escaped());
    flow.store("direct").with(escaped()).with(json!({ "inputs": [original] }));
    assert_eq!(flow.result(), flow.sorted("direct"), "{}", flow.script());
    assert_eq!(flow.rows("out").len(), rows);
}

fn java(flow: &mut Flow, name: &str, columns: &str, body: &str) {
    let source = format!(
        "import org.apache.hadoop.io.*;
        public class M extends org.apache.hadoop.mapreduce.Mapper<LongWritable, Text, Text, NullWritable> {{
          protected void map(LongWritable at, Text row, Context context) throws java.io.IOException, InterruptedException {{
            String line = row.toString();
            context.write(new Text({body}), NullWritable.get());
          }}
        }}"
    );
    let fields = json!({ "sources": { "M.java": source }, "mapper": "M", "columns": declared(columns) });
    flow.node(name, "mapReduceJava", fields);
}

#[test]
fn every_plain_value_passes_between_the_engines() {
    let mut flow = awkward(Engine::Hive);
    on(&mut flow, "there", Engine::Pig);
    on(&mut flow, "back", Engine::Hive);
    assert_unchanged(&mut flow, "rows", ROWS.len());
}

#[test]
fn every_plain_value_passes_through_a_program() {
    for engine in [Engine::Hive, Engine::Pig] {
        let mut flow = awkward(engine);
        if engine == Engine::Pig {
            // Pig's check cannot tell it from bytes that are not UTF-8.
            flow.file("in/rows/data", content().replace('\u{fffd}', ""));
        }
        flow.select("text_first", &["s", "id", "v", "c", "b", "t", "n", "f", "d", "m", "day", "at"]);
        let columns = TYPES.replace("id int, s string", "s string, id int");
        java(&mut flow, "same", &columns, r#"line.split("\t", -1).length == 12 ? line : null"#);
        assert_unchanged(&mut flow, "text_first", ROWS.len());
    }
}

#[test]
fn a_program_sees_backslashes_and_lengths_as_they_are_and_its_output_is_checked() {
    let mut flow = Flow::new();
    flow.read("rows", "s string", "C:\\\\new\na\\\tb\n").with(escaped());
    java(&mut flow, "measured", "s string, n int", r#"line + "\\t\t" + line.length()"#);
    flow.select("shown", &[r"replace(s, '\t', '<tab>') AS s", "n"]).store("out");
    assert_eq!(flow.result(), [r"C:\new\t|6", r"a<tab>b\t|3"]);

    flow.json["nodes"]["measured"]["columns"] = declared("s int, n int");
    flow.json["nodes"]["shown"]["columns"] = json!([{ "expr": "s" }]);
    flow.fails("measured", &["Column s", "int"]);
    assert_eq!(flow.rows("out").len(), 2);
}

#[test]
fn arrays_structs_and_bags_keep_their_nulls_and_separators() {
    let mut flow = awkward(Engine::Hive);
    let shapes = [
        "id",
        "array(s) AS lone",
        "array(s, s, '') AS three",
        "array(at) AS times",
        "if(id = 1, split(CAST(NULL AS string), ','), split(s, '~')) AS absent",
        "named_struct('s', s) AS one",
        "named_struct('s', s, 'm', m) AS two",
        "array(named_struct('s', s)) AS narrow",
        "array(named_struct('s', s, 'd', d), named_struct('s', 'x', 'd', 1D)) AS bag",
    ];
    flow.select("shapes", &shapes);
    on(&mut flow, "there", Engine::Pig);
    let items = [
        "id",
        "size(lone) AS a",
        "lone[0] AS b",
        "size(three) AS c",
        "three[1] AS d",
        "three[2] AS e",
        "size(times) AS f",
        "times[0] AS g",
        "size(absent) AS h",
        "one IS NULL AS i",
        "one.s AS j",
        "two.s AS k",
        "two.m AS l",
        "size(narrow) AS m",
        "narrow[0].s AS n",
        "bag[0].s AS o",
        "bag[0].d AS p",
    ];
    flow.select("returned", &items);
    flow.select("original", &items).with(json!({ "inputs": ["shapes"] }));
    flow.filter("last", "true").with(json!({ "inputs": ["returned"] }));
    assert_unchanged(&mut flow, "original", ROWS.len());
}

#[test]
fn rows_wait_for_a_later_part_of_their_own_engine() {
    for (own, other, value) in
        [(Engine::Hive, Engine::Pig, "map(id, array(s))"), (Engine::Pig, Engine::Hive, "array(s)")]
    {
        let mut flow = awkward(own);
        flow.select("rich", &["id", &format!("{value} AS rich"), "m", "at", "NULL AS nothing"]);
        flow.select("ids", &["id AS other_id"]);
        flow.filter("away", "other_id > 0").with(json!({ "engine": other.name() }));
        flow.node("joined", "join", json!({ "inputs": ["rich", "away"], "on": "id = other_id" }));
        let item = if own == Engine::Hive { "rich[id][0] AS s" } else { "rich[0] AS s" };
        flow.select("original", &["id", "s", "m", "at", "NULL AS nothing"]).with(json!({ "inputs": ["rows"] }));
        flow.select("last", &["id", item, "m", "at", "nothing"]).with(json!({ "inputs": ["joined"] }));
        assert_unchanged(&mut flow, "original", ROWS.len());
    }
}

#[test]
fn order_and_emptiness_pass_too() {
    let mut flow = Flow::new();
    flow.read("rows", "id int, s string", "2\tb\n10\ta\n1\tc\n");
    flow.node("sorted", "sortBy", json!({ "orderBy": [{ "expr": "-id" }] })).select("names", &["s"]);
    flow.store("out").with(json!({ "engine": "pig" }));
    flow.filter("none", "s = 'z'").with(json!({ "engine": "pig" }));
    java(&mut flow, "same", "s string", "line");
    flow.node("counted", "groupBy", json!({ "columns": [{ "expr": "count(*)", "name": "n" }] }));
    flow.store("count").with(json!({ "engine": "pig" })).run();
    assert_eq!((flow.rows("out"), flow.rows("count")), (vec!["a".into(), "b".into(), "c".into()], vec!["0".into()]));
}

#[test]
fn pig_hands_over_totals_in_another_order_than_their_keys() {
    let mut flow = Flow::on(Engine::Pig);
    flow.read("rows", "k string, n int", "a\t1\na\t2\n");
    let columns = outputs(&["avg(n) AS mean", "k", "count(*) AS rows"]);
    flow.node("totals", "groupBy", json!({ "keys": ["k"], "columns": columns }));
    assert_eq!(flow.store("out").with(json!({ "engine": "hive" })).result(), ["1.5|a|2"]);
}

#[test]
fn pig_reads_and_writes_tables() {
    let mut flow = Flow::on(Engine::Pig);
    let id = flow.id();
    query(&[
        format!("CREATE TABLE {id} (s string, at timestamp) PARTITIONED BY (day int) STORED AS ORC"),
        format!("INSERT INTO {id} PARTITION (day) VALUES ('a\\tb', '2024-01-02 03:04:05.000006', 1), ('c', NULL, 2)"),
    ])
    .unwrap();
    flow.json["engine"] = "pig".into();
    let (columns, keys) = (declared("s string, at timestamp"), declared("day int"));
    flow.node("old", "read", json!({ "table": "${id}", "columns": columns, "partitionKeys": keys }));
    flow.filter("first", "day = 1").select("loud", &["upper(s) AS s", "at", "day"]);
    let fields = json!({ "table": "${id}", "mode": "overwrite", "format": { "kind": "orc" }, "partitionKeys": keys });
    assert_eq!(flow.node("new", "store", fields).run().published, ["new"]);
    let rows = query(&[format!("SELECT concat_ws('|', s, CAST(at AS string)) FROM {id} ORDER BY 1")]).unwrap();
    assert_eq!(rows, [[Some("A\tB|2024-01-02 03:04:05.000006".into())], [Some("c".into())]]);
}

#[test]
fn a_full_target_or_a_missing_source_fails_the_run_before_any_program() {
    for engine in [Engine::Hive, Engine::Pig] {
        let mut flow = Flow::on(engine);
        flow.read("rows", "s string", "a\n").file("out/old", "kept\n");
        java(&mut flow, "never", "s string", "line.substring(9)");
        flow.read_at("more", "in/more", "s string").node("all", "unionAll", json!({ "inputs": ["never", "more"] }));
        flow.store("out").with(json!({ "mode": "create" })).fails("more", &["There is nothing at"]);
        flow.file("in/more/data", "b\n").fails("out", &["already data"]);
        assert_eq!(flow.rows("out"), ["kept"]);
    }
}

#[test]
fn the_database_that_a_script_chooses_holds_in_later_parts() {
    let mut flow = Flow::new();
    let id = flow.id();
    query(&[format!("CREATE TABLE {id}_passing AS SELECT 'of the default database' AS s")]).unwrap();
    let text = "CREATE DATABASE ${id}; USE ${id}";
    flow.node("choose", "script", json!({ "inputs": [], "engine": "hive", "text": text }));
    on(flow.read("rows", "id int", "1\n"), "away", Engine::Pig);
    flow.node("passing", "store", json!({ "table": "${id}_passing", "dropAtEnd": true }));
    assert_eq!(flow.node("kept", "store", json!({ "table": "kept" })).run().published, ["choose", "passing", "kept"]);
    let all = |table: String| query(&[format!("SELECT * FROM {table}")]).map(|rows| rows.concat());
    assert_eq!(all(format!("{id}.kept")), Ok(vec![Some("1".into())]));
    assert_eq!(all(format!("{id}_passing")), Ok(vec![Some("of the default database".into())]));
    assert!(all(format!("{id}.{id}_passing")).is_err());
}

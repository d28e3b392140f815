use drover_compiler::functions::{Context, TOPICS};
use proptest::prelude::*;
use proptest::sample::select as one_of;
use proptest::test_runner::{Config, RngSeed};

use super::*;

fn pieces(all: &'static [&'static str], most: usize) -> impl Strategy<Value = String> {
    prop::collection::vec(one_of(all), 0..most).prop_map(|pieces| pieces.concat())
}

#[rustfmt::skip]
const MARKS: &[&str] = &[
    "\\", "(", ")", "[", "]", "{", "}", "?", "*", "+", "^", "$", "|", "&&", "-", ".", ",", ":", "%", "'", "\"", " ", "1", "0", "99999999999", "2020-01-02",
    "T", "é", "😀", "a", "d", "e", "u", "x", "p", "k<", "Q", "G", "yyyy", "MM", "S", "s", "f", "http://", "@", "/",
];

#[rustfmt::skip]
const EXTREMES: &[&str] = &[
    "NULL", "0", "-1", "2", "2147483647", "CAST(-2147483648 AS int)", "9223372036854775807", "(-9223372036854775807 - 1)", "1e308", "-4.9e-324",
    "CAST('NaN' AS double)", "CAST('-Infinity' AS float)", "99999999999999999999999999999999999999BD", "-0.00000000000000000000000000000000000001",
    "DATE '9999-12-31'", "TIMESTAMP '0001-01-01 00:00:00'", "INTERVAL '2147483647' DAY", "array(1, NULL)", "split(a, '')", "map(a, 1)", "true",
    "CAST(a AS binary)", "CAST(a AS char(2))", "a", "a", "a", "a", "a", "b", "b", "b", "b", "b",
];

/// Each function with a few lists of these arguments, and some operators.
fn calls(arguments: &[&str]) -> Vec<String> {
    let functions = TOPICS.iter().flat_map(|(_, functions)| *functions).filter(|it| it.context == Context::Any);
    let over = |is_aggregate| if is_aggregate { " OVER ()" } else { "" };
    let calls = functions.flat_map(|it| {
        (1..=4)
            .filter(|count| it.takes(*count))
            .map(move |count| format!("{}({}){}", it.name(), arguments[..count].join(", "), over(it.is_aggregate)))
    });
    let operators = ["+", "-", "*", "/", "%", "DIV", "<", "LIKE", "RLIKE"]
        .map(|it| format!("{} {it} {}", arguments[0], arguments[1]));
    let casts = ["tinyint", "decimal(38,38)", "float", "timestamp", "string"]
        .map(|it| format!("CAST({} AS {it})", arguments[0]));
    calls.chain(operators).chain(casts).collect()
}

#[rustfmt::skip]
const FIELDS: &[&str] = &[
    "", "1", " 2 ", "\"3\"", " \"4\" ", "\"\"", "\"a|\"\"b\"", "\\N", "\"\\N\"", "s", "a\"", "\"é\"x", "\"", "1.0", "1,5", "1.234", "3/4/2020", "31/2/2020", "a\\",
];

const KEYS: &[&str] = &["s", "s", "S", r"\u0073", "n", "n", "N", "é", "É", r"\u00e9", "other"];

#[rustfmt::skip]
const MEMBERS: &[&str] = &[
    "1", "1.50", "-0", "1e2", "true", "null", r#""""#, r#""7""#, r#""a\"\n""#, "[]", "[1, null]", r#"["a",2.50]"#, r#"{"s":1.50}"#, r#"{"k":1.50}"#,
    "[{},{\"k\":\"\u{2028}\"}]", "01",
];

/// Each line has an `@`, where U+FFFD keeps it off the short cut and means nothing.
fn assert_same_both_ways(mut node: Value, text: &str) {
    const WAYS: [(&str, &str); 2] = [("short", "@"), ("long", "\u{fffd}")];
    let (mut nodes, mut files) = (json!({}), Vec::new());
    for invalid in ["fail", "null", "reject"] {
        node["invalid"] = json!(invalid);
        for (way, mark) in WAYS {
            nodes[format!("{way}_{invalid}")] = node.clone();
            files.push((format!("{way}_{invalid}/a"), text.replace('@', mark)));
        }
    }
    let preview = &mut preview(nodes, &Vec::from_iter(files.iter().map(|(path, text)| (&**path, &**text))));
    for output in ["fail", "null", "reject", "reject.rejects"] {
        let [short, long] = WAYS.map(|(way, mark)| {
            let rows = attempt(preview, &format!("{way}_{output}")).map_err(|stop| stop.reason);
            rows.map(|rows| rows.join("\n").replace(mark, "@"))
        });
        assert!(short == long && short != Err(Reason::Broken), "{output} of {node}\n{text}\n{short:?}\n{long:?}");
    }
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 100, max_shrink_iters: 100, failure_persistence: None, ..Config::default() })]

    #[test]
    fn tidy_fields_are_read_as_the_plan_reads_them(
        lines in prop::collection::vec(prop::collection::vec(one_of(FIELDS), 1..=3), 1..4),
        end in one_of(&["", "", "", "|", "||"][..]),
        columns in one_of(&["s string, n int", "s varchar(3), n double", "s date, n string"][..]),
        format in one_of(vec![
            json!({ "kind": "csv" }),
            json!({ "kind": "csv", "fieldSeparator": ";", "decimalSeparator": ",", "groupSeparator": ".", "null": "" }),
            json!({ "kind": "csv", "fieldSeparator": " ", "blankRows": "skip" }),
            json!({ "fieldSeparator": "::", "escape": "\\" }),
            json!({ "fieldSeparator": ",", "blankRows": "skip" }),
        ]),
    ) {
        let separator = format["fieldSeparator"].as_str().unwrap_or(",").to_owned();
        let line = |fields: &Vec<&str>| format!("{}|@{end}\n", fields.join("|")).replace('|', &separator);
        let mut node = read(&format!("{columns}, x string"), format);
        if columns.contains("date") {
            node["columns"][0]["format"] = json!("d/M/yyyy");
        }
        assert_same_both_ways(node, &String::from_iter(lines.iter().map(line)));
    }

    #[test]
    fn tidy_json_is_read_as_the_plan_reads_it(
        lines in prop::collection::vec(prop::collection::vec((one_of(KEYS), one_of(MEMBERS)), 0..4), 1..4),
        end in one_of(&["}", "}", "}", "} ", "}{}", "},", ""][..]),
        columns in one_of(&["s string, n int, é decimal(5,2)", "s array<string>, n double, é string", "s struct<s:decimal(5,2)>, n array<int>"][..]),
    ) {
        let member = |(key, value): &(&str, &str)| format!(r#""{key}": {value},"#);
        let line = |members: &Vec<_>| format!("{{{}\"x\":\"@\"{end}\n", String::from_iter(members.iter().map(member)));
        assert_same_both_ways(read(columns, json!({ "kind": "json" })), &String::from_iter(lines.iter().map(line)));
    }

    #[test]
    fn no_file_causes_a_panic(
        text in pieces(&["\t", ",", "\n", "\r", "\"", "\\", "\u{2}", "\u{3}", "1", "é", "{", "}", "[", "]", "\"a\":", "\u{feff}"], 20),
        byte: Option<u8>,
        kind in 0..4_usize,
    ) {
        let (columns, format) = [
            ("a map<int,array<string>>, b struct<x:int,y:date>", json!({})),
            ("a string, b array<binary>", json!({ "escape": "\\" })),
            ("a string, b int", json!({ "kind": "csv" })),
            ("a array<int>, b string", json!({ "kind": "json" })),
        ][kind].clone();
        let bytes = Vec::from_iter(text.bytes().chain(byte));
        let stop = attempt(&mut preview_with(Setup::default(), json!({ "in": read(columns, format) }), &[("in/a", &bytes)]), "in").err();
        prop_assert!(stop.as_ref().is_none_or(|stop| stop.reason == Reason::Fails), "{stop:?}");
    }

    #[test]
    fn no_argument_causes_a_panic(arguments in prop::collection::vec(one_of(EXTREMES), 4), texts in prop::collection::vec(pieces(MARKS, 6), 2)) {
        let calls = calls(&arguments);
        let mut nodes = json!({ "in": read("a string, b string", json!({})) });
        calls.iter().enumerate().for_each(|(index, call)| nodes[format!("n{index}")] = select("in", &[call]));
        let preview = &mut preview(nodes, &[("in/a", &texts.join("\t"))]);
        for index in 0..calls.len() {
            let rows = attempt(preview, &format!("n{index}"));
            prop_assert!(rows.iter().all(|rows| rows.len() == 1));
        }
    }
}

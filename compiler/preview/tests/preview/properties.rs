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

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 100, max_shrink_iters: 100, failure_persistence: None, ..Config::default() })]

    /// Spaces around its quotes keep a line off the short cut, and mean nothing.
    #[test]
    fn tidy_csv_is_read_as_the_plan_reads_it(
        rows in prop::collection::vec(prop::collection::vec(one_of(&["", "1", " 2 ", "\"3\"", "\"\"", "\"a,\"\"b\"", "\\N", "\"\\N\"", "s", "a\"", "\"é\"x", "1.0"][..]), 2..=3), 1..4),
        invalid in one_of(&["fail", "null", "reject"][..]),
    ) {
        let outcomes = ["\"x\"", " \"x\""].map(|last| {
            let mut nodes = json!({ "in": read("s string, n int, x string", json!({ "kind": "csv", "header": true })) });
            nodes["in"]["invalid"] = json!(invalid);
            let text: String = rows.iter().map(|row| format!("{},{last}\n", row.join(","))).collect();
            attempt(&mut preview(nodes, &[("in/a", &format!("s,n,x\n{text}"))]), "in").map(|rows| rows.join("\n").replace(" \"x", "\"x")).map_err(|stop| stop.reason)
        });
        prop_assert_eq!(&outcomes[0], &outcomes[1]);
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

use std::cell::Cell;
use std::rc::Rc;

use drover_preview::{JoinCounts, NoteKind};

use super::*;

#[test]
fn an_unknown_column_stops_only_those_who_need_it() {
    let set = json!({ "kind": "set", "functions": [{ "name": "score", "class": "a.Score", "returns": "int" }] });
    let nodes = json!({
        "set": set, "in": read("n int", json!({})), "scored": select("in", &["n", "score(n)"]),
        "plain": select("scored", &["c0"]), "high": filter("scored", "c1 > 1"), "typo": filter("in", "m > 1"),
    });
    let preview = &mut preview(nodes, &[("in/a", "1")]);
    let rows = preview.rows("scored").unwrap();
    assert_eq!((&*rows.json(0), rows.unknown(1).unwrap().reason), (r#"{"c0":1}"#, Reason::Unsupported));
    assert_eq!(lines(preview, "plain"), ["1"]);
    stops(preview, "high", Reason::Unsupported, "scored: The preview cannot evaluate the function score");
    stops(preview, "typo", Reason::Broken, "error");
    stops(preview, "set", Reason::Broken, "no such rows");
    stops(preview, "absent", Reason::Broken, "no such node");
}

#[test]
fn a_program_needs_a_sample() {
    let program = json!({ "kind": "mapReduceJar", "inputs": ["in"], "jar": "a.jar", "mainClass": "A", "args": ["${input}", "${output}"], "columns": declared("w string") });
    let nodes = json!({ "in": read("n int", json!({})), "words": program, "long": filter("words", "length(w) > 1") });
    stops(
        &mut preview(nodes.clone(), &[("in/a", "1")]),
        "long",
        Reason::Unsupported,
        "words: The preview cannot run a MapReduce program",
    );
    assert_eq!(lines(&mut preview(nodes, &[("words/a.csv", "w\na\nbb")]), "long"), ["bb"]);
}

#[test]
fn a_parameter_needs_a_value_unless_it_only_names_a_source() {
    let mut nodes = json!({ "in": read("n int", json!({})) });
    nodes["in"]["location"] = json!("/in/${open}");
    assert_eq!(lines(&mut preview(nodes.clone(), &[("in/a", "1")]), "in"), ["1"]);
    nodes["few"] = json!({ "kind": "limit", "inputs": ["in"], "count": "${open}" });
    stops(&mut preview(nodes, &[("in/a", "1")]), "few", Reason::Broken, "open");
}

#[test]
fn asserts_and_stores_stop_what_comes_after_them() {
    let nodes = json!({
        "in": read("s string", json!({})),
        "short": { "kind": "assert", "inputs": ["in"], "condition": "length(s) < 2" }, "later": filter("short", "false"),
        "commas": { "kind": "store", "inputs": ["in"], "location": "/a", "format": { "fieldSeparator": "," } },
        "headed": { "kind": "store", "inputs": ["in"], "location": "/b", "format": { "fieldSeparator": ",", "header": true } },
        "quoted": { "kind": "store", "inputs": ["in"], "location": "/c", "format": { "kind": "csv" } },
    });
    let preview = &mut preview(nodes, &[("in/a", "a,b")]);
    stops(preview, "later", Reason::Fails, "short: length(s) < 2 must hold. Rows that fail: 1, such as s = a,b");
    stops(preview, "commas", Reason::Fails, "holds a separator");
    stops(preview, "headed", Reason::Fails, "holds a separator");
    assert_eq!(lines(preview, "quoted"), ["a,b"]);
}

#[test]
fn a_join_counts_its_matches() {
    let join = json!({ "kind": "join", "type": "left", "inputs": ["a", "b"], "on": "a.n = b.m" });
    let nodes = json!({ "a": read("n int", json!({})), "b": read("m decimal(3,1)", json!({})), "both": join });
    let count = preview(nodes, &[("a/a", "1\n2\n\\N"), ("b/a", "1\n1.0\n1.5\n\\N")]).count("both").unwrap();
    assert_eq!((count.rows, count.join), (4, Some(JoinCounts { rows: [3, 4], matched: [1, 2], repeated: [1, 0] })));
}

#[test]
fn a_profile_has_ranges_of_numbers_and_the_commonest_texts() {
    let text: String = (0..=100).map(|n| format!("{}\t{}\n", n * n, if n % 3 == 0 { "a" } else { "b" })).collect();
    let nodes = json!({ "in": read("n double, s string", json!({})) });
    let rows = preview(nodes, &[("in/a", &(text + "\\N\t\\N\nNaN\tb"))]).rows("in").unwrap();
    let [numbers, texts] = [0, 1].map(|column| rows.profile(column).unwrap());
    assert_eq!((numbers.nulls, numbers.distinct, numbers.max.as_deref()), (1, 102, Some("NaN")));
    assert_eq!(Vec::from_iter(numbers.histogram.iter().map(|bar| bar.rows)), [32, 13, 10, 9, 7, 7, 6, 6, 5, 7]);
    assert_eq!(
        json!(texts.histogram),
        json!([{ "values": ["b", "b"], "rows": 68 }, { "values": ["a", "a"], "rows": 34 }])
    );
}

#[test]
fn rows_that_vary_say_so_and_agree_between_nodes() {
    let limit = json!({ "kind": "limit", "inputs": ["in"], "count": 1 });
    let nodes = json!({ "in": read("n int", json!({})), "one": limit, "drawn": select("in", &["uuid()"]), "same": filter("drawn", "true") });
    let preview = &mut preview(nodes, &[("in/a", "1\n2")]);
    let drawn = lines(preview, "same");
    assert!(drawn == lines(preview, "drawn") && drawn[0] != drawn[1]);
    ["one", "same"]
        .iter()
        .for_each(|node| assert_eq!(preview.rows(node).unwrap().count.notes[0].kind, NoteKind::Varies));
    assert_eq!(preview.count("in").unwrap().notes, []);
}

#[test]
fn a_file_is_read_again_only_for_further_columns() {
    let nodes = json!({ "in": read("a int, b int", json!({})), "x": select("in", &["a"]), "y": select("in", &["-a"]) });
    let checked =
        check(&Document::parse(&json!({ "drover": 1, "nodes": nodes }).to_string()).unwrap(), &Options::default());
    let opened = Rc::new(Cell::new(0));
    let counter = opened.clone();
    let file = File::lazy("a", move || {
        counter.set(counter.get() + 1);
        Ok(Box::new(&b"1\t2"[..]))
    });
    let preview = &mut Preview::new(&checked, Setup::default(), |_| Ok(Files::sample(file.clone())));
    let steps = ["x", "y", "in", "x"].map(|node| (lines(preview, node).concat(), opened.get()));
    assert_eq!(json!(steps), json!([["1", 1], ["-1", 1], ["1|2", 2], ["1", 2]]));
}

//! Workflows of several engines, and MapReduce programs: their parts, and what is refused.

use std::collections::BTreeSet;

use drover_compiler::{Checked, Options, Severity, check};
use drover_protocol::{Action, Code, Invocation, Job, Role, Step};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{checked, document, store, workflow};

fn java(input: &str) -> Value {
    let columns = json!([{ "name": "shop", "type": "int" }, { "name": "item", "type": "string" }]);
    json!({ "kind": "mapReduceJava", "inputs": [input], "sources": { "M.java": "${x}" }, "mapper": "M", "columns": columns })
}

fn jar(inputs: &[&str], args: Value) -> Value {
    let columns = json!([{ "name": "line", "type": "string" }]);
    json!({ "kind": "mapReduceJar", "inputs": inputs, "jar": "lib/a.jar", "args": args, "columns": columns })
}

fn with(mut node: Value, fields: Value) -> Value {
    fields.as_object().unwrap().iter().for_each(|(key, value)| node[key] = value.clone());
    node
}

fn plain() -> Value {
    json!({ "kind": "select", "inputs": ["sales"], "columns": [{ "expr": "shop" }, { "expr": "item" }] })
}

#[track_caller]
fn job(nodes: Value) -> Job {
    let checked = checked(&workflow(nodes));
    checked.job(false).unwrap_or_else(|| panic!("{:?}", errors(&checked)))
}

fn errors(checked: &Checked) -> Vec<String> {
    let errors = checked.diagnostics.iter().filter(|it| it.severity() == Severity::Error);
    errors.map(|it| format!("{} {}", it.problem.code(), it.node.as_deref().unwrap_or(""))).collect()
}

fn step(job: &Job, title: &str) -> usize {
    job.steps.iter().rposition(|step| step.title == title).unwrap_or_else(|| panic!("{title}: {:#?}", job.steps))
}

/// The steps that have succeeded whenever this one begins.
fn before(job: &Job, step: usize) -> BTreeSet<usize> {
    let (mut found, mut open) = (BTreeSet::new(), vec![step]);
    while let Some(step) = open.pop() {
        let in_lane = (0..step).filter(|&other| job.steps[other].lane == job.steps[step].lane);
        open.extend(job.steps[step].needs.iter().copied().chain(in_lane).filter(|&need| found.insert(need)));
    }
    found
}

fn waits(job: &Job, later: &str, earlier: &str) -> bool {
    before(job, step(job, later)).contains(&step(job, earlier))
}

fn invocation<'a>(job: &'a Job, node: &str) -> &'a Invocation {
    let Action::MapReduce(invocation) = &job.steps[step(job, &format!("Run {node}"))].action else { panic!() };
    invocation
}

fn text(step: &Step) -> String {
    step.action.statements().iter().map(|statement| format!("{}\n", statement.text)).collect()
}

#[test]
fn what_can_fail_at_once_comes_first_and_branches_do_not_wait_for_each_other() {
    let both = json!({ "kind": "unionAll", "inputs": ["a", "b"] });
    let towns = json!({ "kind": "select", "inputs": ["shops"], "columns": [{ "expr": "*" }] });
    let job = job(
        json!({ "p": plain(), "towns": towns, "a": java("p"), "b": java("towns"), "both": both, "out": store("both") }),
    );
    let target_check = job.steps.iter().position(|step| step.title == "Prepare out").unwrap();
    assert!(before(&job, step(&job, "Read sales")).is_superset(&[0, 1, target_check].into()));
    assert_eq!([&job.steps[0].title, &job.steps[1].title], ["Build a", "Build b"]);
    assert!(
        waits(&job, "Store out", "Run a") && waits(&job, "Store out", "Run b") && waits(&job, "Run a", "Hand over a")
    );
    assert!(!waits(&job, "Run a", "Run b") && !waits(&job, "Run b", "Run a") && !waits(&job, "Run b", "Hand over a"));
    let published: Vec<_> = job.steps.iter().filter(|step| step.role == Role::Publish).map(|it| &it.title).collect();
    assert_eq!(published, ["Store out"]);
}

#[test]
fn a_plain_read_is_not_copied_on_its_way_to_a_later_part() {
    let joined = json!({ "kind": "join", "inputs": ["a", "shops"], "on": "a.shop = shops.shop" });
    let job = job(json!({ "p": plain(), "a": java("p"), "j": joined, "out": store("j") }));
    assert!(text(&job.steps[step(&job, "Store out")]).contains("JOIN shops"));
    assert!(waits(&job, "Read sales", "Find shops"));
}

#[test]
fn only_the_columns_and_partitions_in_use_are_handed_over() {
    let keys = json!([{ "name": "dt", "type": "string" }]);
    let columns = json!([{ "name": "a", "type": "int" }, { "name": "unused", "type": "binary" }]);
    let job = job(json!({
        "t": { "kind": "read", "table": "t", "columns": columns, "partitionKeys": keys, "engine": "pig" },
        "day": { "kind": "where", "inputs": ["t"], "condition": "dt = 'x'", "engine": "pig" },
        "a": { "kind": "select", "inputs": ["day"], "columns": [{ "expr": "a" }], "engine": "pig" },
        "out": with(store("a"), json!({ "engine": "pig" })),
    }));
    let insert = text(&job.steps[step(&job, "Hand over t")]);
    assert!(insert.contains("WHERE dt = 'x'") && !insert.contains("unused"), "{insert}");
}

#[test]
fn a_table_is_replaced_after_it_is_read_and_dropped_after_all_else() {
    let job = job(json!({
        "a": java("shops"),
        "out": store("a"),
        "p": plain(),
        "renewed": { "kind": "store", "inputs": ["fresh"], "table": "shops", "mode": "overwrite", "dropAtEnd": true },
        "fresh": { "kind": "select", "inputs": ["sales"], "columns": [{ "expr": "shop" }], "engine": "pig" },
    }));
    assert!(waits(&job, "Store renewed", "Hand over a"));
    let [.., earlier, last] = &job.steps[..] else { panic!() };
    assert!(text(last).contains("DROP TABLE IF EXISTS shops") && last.lane > earlier.lane);
    assert_eq!(last.needs, [step(&job, "Store renewed")]);
}

#[test]
fn hive_takes_tables_for_pig_unless_one_pig_script_is_asked_for() {
    let mut flow = workflow(json!({ "out": store("shops"), "sales": { "kind": "set" } }));
    let on_pig = Options { engine: Some("pig".into()), ..Options::default() };
    assert_eq!(errors(&check(&document(&flow), &on_pig)), ["pig-refuses shops"]);
    flow["engine"] = "pig".into();
    let checked = check(&document(&flow), &on_pig);
    assert_eq!(["shops", "out"].map(|node| checked.engine_of(node)), [Some("hive"), Some("pig")]);
    let script = checked.script().unwrap();
    assert_eq!(script.parts.iter().map(|part| part.engine).collect::<Vec<_>>(), ["hive", "pig"]);
    let line = |number: u32| script.text.lines().nth(number as usize - 1).unwrap();
    assert_eq!(line(script.parts[1].first_line), "-- ==== Part 2, on Pig, after 1 ====");
    assert!(script.origins.iter().any(|it| it.node == "out" && line(it.first) == "-- Store out"));
}

#[test]
fn nodes_that_all_name_one_engine_make_one_script() {
    let mut flow = workflow(json!({ "p": plain(), "out": store("p") }));
    flow["nodes"].as_object_mut().unwrap().remove("shops");
    flow["nodes"].as_object_mut().unwrap().values_mut().for_each(|node| node["engine"] = "pig".into());
    let checked = checked(&flow);
    assert!(!checked.is_mixed() && checked.script().unwrap().text.contains("STORE "));
}

#[test]
fn arguments_and_settings_reach_a_jar_as_they_are() {
    let args = json!(["", " \t", "-D", 7, "a=${least}$${x}", "${input}", "${input2}/x", "${output}"]);
    let job = job(json!({
        "all": { "kind": "set", "settings": { "mapreduce.job.queuename": "etl", "hive.x": "1", "own": "no" } },
        "tez": { "kind": "set", "engine": "hive", "settings": { "tez.y": "1" } },
        "p": plain(),
        "j": with(jar(&["p", "shops"], args), json!({ "settings": { "own": "\t${output}" }, "jars": ["hdfs:///b.jar"] })),
        "out": store("j"),
    }));
    let Invocation { arguments, inputs, output: Some(output), settings, .. } = invocation(&job, "j") else { panic!() };
    let both = inputs[0].replace("input1", "input*");
    assert_eq!(arguments, &["", " \t", "-D", "7", "a=-2${x}", &both, &format!("{}/x", inputs[1]), output]);
    assert_eq!(json!(settings), json!({ "mapreduce.job.queuename": "etl", "own": format!("\t{output}") }));
    assert!(output.starts_with(job.staging.as_ref().unwrap()));
    assert_eq!(job.uploads(), ["lib/a.jar"].into());
}

#[test]
fn a_program_builds_whatever_is_wrong_elsewhere() {
    let checked = checked(&workflow(
        json!({ "a": java("nowhere"), "b": with(jar(&[], json!([])), json!({ "jar": "${open}" })) }),
    ));
    assert!(checked.has_errors() && checked.build_job(Some("b")).is_none());
    let job = checked.build_job(None).unwrap();
    let [Step { action: Action::Build(program), .. }] = &job.steps[..] else { panic!() };
    assert!(matches!(&program.code, Code::Java { sources, .. } if sources["M.java"] == "${x}"));
}

#[test]
fn mistakes_in_a_program() {
    let folders = json!(["${input}", "${output}"]);
    let cases = [
        (with(java("p"), json!({ "sources": { "../M.java": "" } })), "bad-source-name n"),
        (with(java("p"), json!({ "sources": { "M": "" } })), "bad-source-name n"),
        (with(java("p"), json!({ "sources": ["class M {}"] })), "wrong-shape n"),
        (with(java("p"), json!({ "mapper": "M.java file" })), "bad-class-name n"),
        (with(java("p"), json!({ "maps": 0 })), "zero-maps n"),
        (with(java("p"), json!({ "reducer": "R", "reduces": 0 })), "reducer-never-runs n"),
        (with(java("p"), json!({ "settings": { "a b": "1" } })), "bad-setting-name n"),
        (with(java("p"), json!({ "inputs": [] })), "input-count n"),
        (with(java("p"), json!({ "columns": [] })), "missing-field n"),
        (jar(&["p"], json!(["${input}"])), "folder-not-passed n"),
        (jar(&["p", "shops"], json!(["${input1}", "${output}"])), "folder-not-passed n"),
        (jar(&[], folders.clone()), "no-such-input n"),
        (jar(&["p"], json!(["${inptu}", "${output}"])), "unknown-parameter n"),
        (with(jar(&["p"], folders), json!({ "columns": [] })), "gives-no-rows out"),
    ];
    for (node, error) in cases {
        assert_eq!(errors(&checked(&workflow(json!({ "p": plain(), "n": node, "out": store("n") })))), [error]);
    }
}

#[test]
fn a_column_that_cannot_pass_is_refused_once_where_it_is_needed() {
    let cases = [
        ("tags", "cannot-hand-over n"),
        ("array(array(1))", "cannot-hand-over n"),
        ("mine(id)", "type-to-hand-over n"),
    ];
    for (expr, error) in cases {
        let checked = checked(&workflow(json!({
            "x": { "kind": "select", "inputs": ["sales"], "columns": [{ "expr": expr, "name": "x" }] },
            "n": { "kind": "limit", "inputs": ["x"], "count": 1, "engine": "pig" },
            "out": store("n"),
        })));
        assert_eq!(errors(&checked), [error]);
    }
}

/// Each node takes earlier ones, and is one of these kinds on one of the engines.
fn random_nodes(choices: &[(usize, usize, usize, bool)]) -> Value {
    let mut nodes = json!({ "n0": plain() });
    for (&(kind, first, second, is_pig), number) in choices.iter().zip(1..) {
        let [first, second] = [first, second].map(|input| format!("n{}", input % number));
        let mut node = match kind {
            0 => java(&first),
            1 => json!({ "kind": "where", "inputs": [first], "condition": "shop > 1", "after": [second] }),
            2 => json!({ "kind": "unionAll", "inputs": [first, second] }),
            3 => json!({ "kind": "select", "inputs": [first], "distinct": true }),
            4 => json!({ "kind": "assert", "inputs": [first], "condition": "shop > 0" }),
            5 => json!({ "kind": "sortBy", "inputs": [first], "orderBy": [{ "expr": "shop + 1" }] }),
            6 => json!({ "kind": "limit", "inputs": [first], "count": 5 }),
            _ => with(store(&first), json!({ "location": format!("/out/{number}") })),
        };
        node["engine"] = if kind > 0 && is_pig { "pig".into() } else { Value::Null };
        nodes[format!("n{number}")] = node;
    }
    nodes
}

proptest! {
    #![proptest_config(crate::properties::config(150))]

    #[test]
    fn a_broken_mixed_workflow_still_has_a_draft(
        choices in prop::collection::vec((0..9_usize, 0..99_usize, 0..99_usize, any::<bool>()), 2..14),
        damage in prop::collection::vec((0..99_usize, 0..8_usize), 1..4),
    ) {
        let mut nodes = random_nodes(&choices);
        for (node, way) in damage {
            let (field, value) = [
                ("inputs", json!([])),
                ("inputs", json!(["sales"])),
                ("after", json!([format!("n{}", choices.len())])),
                ("location", json!("/in/sales")),
                ("columns", json!([{ "name": "shop", "type": "map<int,int>" }])),
                ("kind", json!("set")),
                ("kind", json!("script")),
                ("kind", json!("mapReduceJar")),
            ][way].clone();
            nodes[format!("n{}", node % choices.len())][field] = value;
        }
        let checked = checked(&workflow(nodes));
        let draft = checked.draft();
        prop_assert!(draft.origins.iter().all(|it| it.last as usize <= draft.text.lines().count()));
        prop_assert_eq!(checked.job(true).is_some(), !checked.has_errors());
    }

    #[test]
    fn rows_are_handed_over_before_they_are_read_and_no_store_passes_its_assert(
        choices in prop::collection::vec((0..9_usize, 0..99_usize, 0..99_usize, any::<bool>()), 1..14),
    ) {
        let nodes = random_nodes(&choices);
        let job = job(nodes.clone());
        let staging = job.staging.clone().unwrap_or_else(|| "none".into());
        let mut writers = std::collections::BTreeMap::new();
        for (index, step) in job.steps.iter().enumerate() {
            prop_assert!(step.needs.iter().all(|&need| need < index));
            let words = serde_json::to_string(&step.action).unwrap();
            let paths = words.match_indices(&staging).filter_map(|(at, _)| words[at..].split(['\'', '"', ' ']).next());
            for path in paths.filter(|path| !path.contains("_drover")) {
                let writer = *writers.entry(path.to_owned()).or_insert(step.lane);
                let last = job.steps.iter().rposition(|it| it.lane == writer && it.role == Role::Stage).unwrap();
                prop_assert!(writer == step.lane || before(&job, index).contains(&last), "{path}");
            }
        }
        for (name, node) in nodes.as_object().unwrap().iter().filter(|(_, node)| node["kind"] == "store") {
            let earlier = before(&job, step(&job, &format!("Store {name}")));
            let input = node["inputs"][0].as_str().unwrap();
            let is_guard = |&step: &usize| text(&job.steps[step]).contains(&format!("* [{input}]"));
            prop_assert!(nodes[input]["kind"] != "assert" || earlier.iter().any(is_guard));
        }
    }
}

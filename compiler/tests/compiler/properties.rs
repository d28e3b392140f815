//! What holds for any input.

use drover_compiler::catalog::{Sampling, Tables, explain};
use drover_compiler::{Document, Key, Options, Path, Value, check, check_lightly, functions};
use drover_protocol::Role;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::{bags, checked, document, store, workflow};

const WORKFLOWS: [&str; 5] = [
    include_str!("../stored/format-1.drover.json"),
    include_str!("../../../examples/country-report.drover.json"),
    include_str!("../../../examples/daily-events.drover.json"),
    include_str!("../../../examples/order-backfill.drover.json"),
    include_str!("../../../examples/price-history.drover.json"),
];

pub fn config(cases: u32) -> Config {
    let cases = if std::env::var_os("DROVER_THOROUGH").is_some() { cases * 100 } else { cases };
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Bits of HiveQL, in no order.
pub fn soup() -> impl Strategy<Value = String> {
    let bits = r#"id shop amount item day tags sales . * ( ) [ ] , ' " ` \ \u 1 0 1.5 99999999999999999999 1e999 2Y 'a' '%' ${least} ${open} ${test} ${ $ } 好 😀 （ -- /*
        NULL true + - / % = < <=> || AND OR NOT IS IN BETWEEN LIKE RLIKE DIV CASE WHEN THEN ELSE END CAST( AS int decimal( array< > DATE INTERVAL DAY TO
        SELECT (SELECT ARRAY(SELECT LIMIT DISTINCT FROM WITHIN GROUP ORDER BY trim( extract( floor( count( sum( percentile_cont( struct( named_struct( map( round( if(
        rank() lag( grouping( OVER OVER( PARTITION ROWS RANGE PRECEDING UNBOUNDED IGNORE NULLS ; yyyy MM dd'T' csv orc reject replace cube"#;
    prop::collection::vec(select(bits.split_whitespace().collect::<Vec<_>>()), 1..9).prop_map(|bits| bits.join(" "))
}

/// Expressions that parse, whatever their types.
fn expression() -> impl Strategy<Value = String> {
    let leaves = [
        "id",
        "shop",
        "amount",
        "item",
        "day",
        "tags",
        "1",
        "-2",
        "1.50",
        "40",
        "NULL",
        "true",
        r"'a\'\\'",
        "${least}",
        "CAST(id AS decimal(38,38))",
        "CAST(item AS char(200))",
    ];
    let forms = [
        "(@ + #)",
        "(@ - #)",
        "(@ * #)",
        "(@ / #)",
        "(@ % #)",
        "(-@)",
        "(@ = #)",
        "(@ < #)",
        "(@ AND #)",
        "(@ OR #)",
        "(NOT @)",
        "(@ IS NULL)",
        "(@ || #)",
        "(@ & #)",
        "(@ ^ #)",
        "(@ IN (#))",
        "(@ BETWEEN # AND 3)",
        "(@)[#]",
    ];
    let names: Vec<_> =
        functions::TOPICS.iter().flat_map(|(_, all)| all.iter().map(functions::Function::name)).collect();
    select(leaves.to_vec()).prop_map(String::from).prop_recursive(3, 12, 3, move |inner| {
        let operator = (select(forms.to_vec()), inner.clone(), inner.clone())
            .prop_map(|(form, a, b)| form.replace('@', &a).replace('#', &b));
        let call = (select(names.clone()), prop::collection::vec(inner, 0..4))
            .prop_map(|(name, arguments)| format!("{name}({})", arguments.join(", ")));
        prop_oneof![3 => operator, 1 => call]
    })
}

/// Queries that parse, over the node `bagged`.
fn query() -> impl Strategy<Value = String> {
    let forms = [
        "(SELECT max(@) FROM & WHERE # IS NULL)",
        "(SELECT count(DISTINCT @) + count(*) FROM & id)",
        "(SELECT percentile_cont(0.5) WITHIN GROUP (ORDER BY @) FROM &)",
        "ARRAY(SELECT * FROM & ORDER BY @ DESC, # NULLS FIRST LIMIT 2)",
        "ARRAY(SELECT DISTINCT @ AS id, # AS item FROM & ORDER BY 2)",
        "ARRAY(SELECT struct(@) FROM & item ORDER BY 1)",
        "ARRAY(SELECT @ FROM & WHERE #)",
    ];
    let bags = select(vec!["lines", "words", "lines.id", "collect_list(shop)", "NULL"]).prop_map(String::from);
    bags.prop_recursive(2, 3, 1, move |bag| {
        let value = || prop_oneof![3 => select(vec!["id", "item", "shop"]).prop_map(String::from), 1 => expression()];
        (select(forms.to_vec()), bag, value(), value()).prop_map(|(form, bag, a, b)| {
            let fill =
                |c| ['&', '@', '#'].iter().position(|it| *it == c).map_or(c.into(), |at| [&bag, &a, &b][at].clone());
            form.chars().map(fill).collect::<String>()
        })
    })
}

fn computing(expr: &str) -> serde_json::Value {
    workflow(json!({ "n": { "kind": "select", "inputs": ["sales"], "columns": [{ "expr": expr, "name": "x" }] } }))
}

fn paths(value: &Value, path: Path, all: &mut Vec<Path>) {
    value.entries().iter().for_each(|(key, inner)| paths(inner, path.then(key.as_str()), all));
    value.items().iter().enumerate().for_each(|(index, inner)| paths(inner, path.then(index), all));
    all.extend((!path.is_empty() && path[0] != Key::from("drover")).then_some(path));
}

/// Checks, prints, fixes and saves a document, none of which may panic.
fn exercise(document: &Document) -> Result<(), TestCaseError> {
    ["hive", "pig"]
        .into_iter()
        .try_for_each(|engine| exercise_on(document, &Options { engine: Some(engine.into()), ..Options::default() }))
}

fn exercise_on(document: &Document, options: &Options) -> Result<(), TestCaseError> {
    let (light, checked) = (check_lightly(document, options), check(document, options));
    prop_assert!(checked.diagnostics.starts_with(&light.diagnostics));
    if light.draft() != Default::default() || light.script().is_some() {
        prop_assert_eq!(
            (light.draft(), light.script(), &light.diagnostics),
            (checked.draft(), checked.script(), &checked.diagnostics)
        );
    }
    for diagnostic in &checked.diagnostics {
        let text = document.root().at(&diagnostic.path()).text().unwrap_or_default();
        prop_assert!(diagnostic.span.is_none_or(|span| text.get(span.range()).is_some()), "{diagnostic:?}");
        document.clone().apply_fix(diagnostic);
    }
    let draft = checked.draft();
    prop_assert!(
        draft
            .origins
            .iter()
            .all(|lines| lines.first <= lines.last && lines.last as usize <= draft.text.lines().count())
    );
    let steps = checked.job(true).map(|job| job.steps).unwrap_or_default();
    prop_assert!(steps.iter().enumerate().all(|(index, step)| step.needs.iter().all(|need| *need < index)));
    let tables = Tables::of(&checked);
    prop_assert!(tables.drift(&vec![None; tables.names().len()]).iter().all(|drift| !drift.has_fix()));
    if let Some((node, _)) = document.nodes().last() {
        let jobs = [explain(document, options, node), Sampling::new(document, options, node, 5, None).map(|it| it.job)];
        prop_assert!(jobs.iter().flatten().flat_map(|job| &job.steps).all(|step| step.role != Role::Publish));
    }
    let saved = Document::parse(&document.to_json()).unwrap();
    prop_assert_eq!(saved.to_json(), document.to_json());
    prop_assert_eq!(check(&saved, options).diagnostics.len(), checked.diagnostics.len());
    Ok(())
}

proptest! {
    #![proptest_config(config(600))]

    #[test]
    fn any_expression_is_checked(expr in prop_oneof![soup(), expression()], field in 0..3) {
        let node = match field {
            0 => json!({ "kind": "where", "inputs": ["sales"], "condition": expr }),
            1 => json!({ "kind": "groupBy", "inputs": ["sales"], "keys": ["id"], "columns": [{ "expr": expr, "name": "x" }], "having": expr }),
            _ => json!({ "kind": "join", "inputs": ["sales", "shops"], "type": "anti", "on": expr }),
        };
        exercise(&document(&workflow(json!({ "n": node, "out": store("n") }))))?;
    }

    #[test]
    fn any_query_is_checked_anywhere(expr in query(), place in 0..7_usize) {
        let (columns, test) = (json!([{ "expr": expr, "name": "x" }]), format!("{expr} IS NULL AND shop > 1"));
        let places = [
            json!({ "kind": "select", "columns": columns }),
            json!({ "kind": "where", "condition": test }),
            json!({ "kind": "groupBy", "keys": ["shop", "words"], "columns": columns, "having": test }),
            json!({ "kind": "sortBy", "orderBy": [{ "expr": expr }] }),
            json!({ "kind": "group", "keys": [expr] }),
            json!({ "kind": "coGroup", "inputs": ["bagged", "shops"], "keys": [[expr], ["shop"]], "inner": [true] }),
            json!({ "kind": "explode", "expr": expr, "outer": true, "position": "at" }),
        ];
        let mut nodes = bags::bagged();
        nodes["n"] = places[place].clone();
        if nodes["n"]["inputs"].is_null() {
            nodes["n"]["inputs"] = json!(["bagged"]);
        }
        exercise(&document(&workflow(nodes)))?;
    }

    #[test]
    fn a_printed_expression_reads_back_as_itself(expr in expression()) {
        let printed = |expr: &str| {
            let checked = checked(&computing(expr));
            let line = checked.draft().text.lines().find_map(|line| Some(line.strip_prefix("SELECT ")?.strip_suffix(" AS x")?.to_string()));
            line.map(|line| (line, checked.columns("n")))
        };
        // A cast to a whole number gains a trim each time.
        if let Some(first) = printed(&expr).filter(|(line, _)| !line.contains("trim(")) {
            prop_assert_eq!(printed(&first.0), Some(first));
        }
    }

    #[test]
    fn any_damage_to_a_workflow_is_survived(
        file in select(WORKFLOWS.to_vec()),
        edits in prop::collection::vec((any::<Index>(), any::<Index>(), 0..4, soup()), 1..4),
    ) {
        let mut document = Document::parse(file).unwrap();
        for (place, source, kind, text) in edits {
            let mut all = Vec::new();
            paths(document.root(), Path::default(), &mut all);
            match kind {
                0 => drop(document.remove(place.get(&all))),
                1 => document.set(place.get(&all), text.as_str().into()),
                _ => document.set(place.get(&all), document.root().at(source.get(&all)).clone()),
            }
        }
        exercise(&document)?;
        prop_assert_eq!(Document::from_link(&document.to_fragment()).unwrap(), document);
    }

    #[test]
    fn a_value_never_changes_the_scripts_structure(value in r#"[a-z'"`;\\\n\r\t ${}好\x00-]{0,12}"#) {
        let node = json!({ "kind": "where", "inputs": ["sales"], "condition": "item IN (${open}, 'a${open}')", "note": value });
        let flow = document(&workflow(json!({ "n": node, "out": store("n") })));
        let script = check(&flow, &Options { parameters: vec![("open".into(), value)], ..Options::default() }).script().unwrap().text;
        let code: Vec<_> = script.split_once("-- Store out\n").unwrap().1.split(['\n', '\r']).filter(|line| !line.starts_with("--")).collect();
        let filter = code[code.len() - 2].replace(r"\\", "").replace(r"\'", "");
        let outside_literals: String = filter.split('\'').step_by(2).collect();
        prop_assert_eq!(code[0], "INSERT INTO TABLE drover_out_out");
        prop_assert_eq!((outside_literals.as_str(), script.contains("${")), ("WHERE item IN (, );", false));
    }
}

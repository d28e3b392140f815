//! Reads for tables, drift, and the jobs that look at a node. The command line's tests have them on real engines.

use drover_compiler::catalog::{Sampling, Tables, Way, explain, read_of};
use drover_compiler::plan::Engine;
use drover_compiler::{Document, Options, Path, check};
use drover_protocol::catalog::{Column, Table};
use drover_protocol::{Action, Job, Purpose, Role};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::json;

use crate::properties::config;
use crate::{checked, workflow};

fn table() -> impl Strategy<Value = Table> {
    let names = vec!["id", "select", "a b", "x`y", "名", "${p}", "a.b", " pad", "_1"];
    let types = [
        "int",
        "bigint",
        "string",
        "varchar(3)",
        "decimal(9,2)",
        "binary",
        "array<struct<Aa:int>>",
        "map<int,date>",
        "uniontype<int>",
        "array<array<array<array<int>>>>",
        "timestamp with local time zone",
    ];
    let serdes =
        ["lazy.LazySimpleSerDe", "OrcSerde", "ParquetHiveSerDe", "OpenCSVSerde", "JsonSerDe", "MultiDelimitSerDe"];
    let keys =
        ["field.delim", "escape.delim", "collection.delim", "serialization.null.format", "skip.header.line.count"];
    let values = ["\t", ",", "1", "2", "-1", "", "${p}", "\n", "||", "é"];
    let properties = prop::collection::btree_map(select(keys.to_vec()), select(values.to_vec()), 0..4);
    let types = prop::collection::vec(select(types.to_vec()), 9);
    (subsequence(names, 0..6), types, select(serdes.to_vec()), properties, any::<bool>()).prop_map(
        |(names, types, serde, properties, has_key)| {
            let column = |(name, data_type): (&str, &str)| Column {
                name: name.into(),
                data_type: data_type.into(),
                comment: Some("'${q}".into()),
            };
            Table {
                database: "shop".into(),
                name: "2024_orders".into(),
                comment: Some("${r}".into()),
                columns: [("plain", "int")].into_iter().chain(names.into_iter().zip(types)).map(column).collect(),
                partition_keys: Vec::from_iter(has_key.then(|| column(("dt", "string")))),
                location: Some("hdfs://main/my ${orders}".into()),
                serde: Some(format!("org.apache.hadoop.hive.serde2.{serde}")),
                input_format: Some("org.apache.hadoop.mapred.TextInputFormat".into()),
                serde_properties: properties.into_iter().map(|(key, value)| (key.into(), value.into())).collect(),
                ..Table::default()
            }
        },
    )
}

fn tables(document: &Document) -> Tables {
    Tables::of(&check(document, &Options::default()))
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn any_table_gives_a_sound_read_and_a_fix_ends_all_drift(before in table(), after in table()) {
        for engine in Engine::ALL {
            let mut document = read_of(&before, Way::best(&before, engine), engine).unwrap().workflow();
            document.set(&["engine".into()], engine.word().into());
            let checked = check(&document, &Options::default());
            // Hive cannot hand every type on to Pig, but that shows only where a node uses the column.
            prop_assert!(!checked.has_errors() && checked.unbound.is_empty(), "{:?}\n{}", checked.diagnostics, document.to_json());
        }
        let mut document = read_of(&before, Way::Name, Engine::Hive).unwrap().workflow();
        prop_assert_eq!(tables(&document).drift(&[Some(before)]), []);
        let described = [Some(after)];
        tables(&document).drift(&described).iter().for_each(|drift| drift.fix(&mut document));
        prop_assert!(!check(&document, &Options::default()).has_errors(), "{}", document.to_json());
        prop_assert_eq!(tables(&document).drift(&described), []);
    }
}

#[test]
fn a_table_that_the_run_makes_first_is_not_compared() {
    let columns = json!([{ "name": "shop", "type": "int" }]);
    let nodes = json!({
        "save": { "kind": "store", "inputs": ["shops"], "table": "made" },
        "later": { "kind": "read", "table": "default.made", "after": ["save"], "columns": columns },
        "script": { "kind": "script", "engine": "hive", "text": "USE other" },
        "unknown": { "kind": "read", "table": "elsewhere", "after": ["script"], "columns": columns },
        "daily": { "kind": "read", "table": "of_${open}", "columns": columns },
    });
    let tables = Tables::of(&checked(&workflow(nodes)));
    assert_eq!((tables.names(), tables.open), (vec!["made".into(), "shops".into()], vec!["of_${open}".into()]));
}

/// Whether it can change nothing but its session, and tables of Drover's own over files.
fn only_looks(job: &Job) -> Result<(), String> {
    let starts =
        ["SET ", "RESET ", "EXPLAIN", "ADD ", "CREATE TEMPORARY ", "USE ", "SELECT '' RLIKE concat(if(version()"];
    for step in &job.steps {
        for statement in step.action.statements() {
            let text = statement.text.as_str();
            let is_harmless = match step.action {
                Action::Pig { .. } => {
                    text.contains(" = ")
                        || starts.iter().chain(&["DEFINE ", "REGISTER ", "%declare "]).any(|it| text.starts_with(it))
                }
                _ if text.starts_with("CREATE TEMPORARY TABLE") && text.contains(" AS\n") => {
                    text.ends_with("\nLIMIT 0")
                }
                _ => {
                    let is_own = text.lines().next().is_some_and(|line| line.contains(" drover_"));
                    is_own && !text.starts_with("INSERT")
                        || starts.iter().any(|it| text.starts_with(it))
                        || statement.purpose == Purpose::Whole
                }
            };
            if !is_harmless || step.role == Role::Publish {
                return Err(text.into());
            }
        }
    }
    let gives_rows = job.steps.iter().flat_map(|it| it.action.statements()).any(|it| it.purpose == Purpose::Whole);
    gives_rows.then_some(()).ok_or("it gives no rows".into())
}

#[test]
fn every_node_of_the_examples_has_a_plan_and_every_read_a_sample_that_only_look() {
    let mut looked = 0;
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples")).unwrap() {
        let Ok(Ok(document)) = std::fs::read_to_string(file.unwrap().path()).map(|it| Document::parse(&it)) else {
            continue;
        };
        let value = |name: &str| if name == "run_date" { "2024-03-01" } else { "/e" };
        let unbound = check(&document, &Options::default()).unbound;
        let parameters = Vec::from_iter(unbound.iter().map(|name| (name.to_string(), value(name).to_owned())));
        for engine in [None, Some("pig".to_owned())] {
            let options = Options { parameters: parameters.clone(), engine, ..Options::default() };
            for (name, _) in document.nodes().iter().filter(|_| !check(&document, &options).has_errors()) {
                let kind = document.root().at(&Path::node(name)).get("kind").as_str().unwrap();
                match explain(&document, &options, name) {
                    Ok(job) => assert_eq!(only_looks(&job), Ok(()), "{name}"),
                    Err(why) => assert!(["set", "script", "mapReduceJava"].contains(&kind), "{name}: {why}"),
                }
                if kind == "read" {
                    assert_eq!(
                        only_looks(&Sampling::new(&document, &options, name, 5, None).unwrap().job),
                        Ok(()),
                        "{name}"
                    );
                }
                looked += 1;
            }
        }
    }
    assert!(looked > 50, "{looked}");
}

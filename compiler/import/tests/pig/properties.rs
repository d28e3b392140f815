//! Whatever is done to a script, its import loses no STORE and passes the check.

use drover_import::Level;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::{PEOPLE, errors, import_with};

/// Each takes the relation `r` and makes it anew.
const STATEMENTS: &[&str] = &[
    "r = FILTER r BY $0 IS NOT NULL;",
    "r = FOREACH r GENERATE $1, $0, $0 / 2 AS half;",
    "r = FOREACH r GENERATE *, ($0, $1) AS pair;",
    "r = FOREACH r GENERATE $0, FLATTEN($1);",
    "r = FOREACH r GENERATE FLATTEN($0), COUNT($1), MAX($1.$1);",
    "r = FOREACH r { b = ORDER $1 BY $0 DESC; c = LIMIT b 2; GENERATE $0, c; };",
    "r = FOREACH r { b = DISTINCT $1.$0; c = FILTER b BY $0 > 1; GENERATE SUM(c), b; };",
    "r = FOREACH r GENERATE acme.Call($0) AS (a:int, b), $1;",
    "r = FOREACH r GENERATE $1, FLATTEN(acme.Call($0));",
    "r = FOREACH r GENERATE ($0 > 1 ? $1 : null), TOKENIZE((chararray)$1);",
    "r = GROUP r BY $0;",
    "r = GROUP r BY ($0, $1);",
    "r = GROUP r ALL;",
    "r = COGROUP r BY $0, people BY id;",
    "r = JOIN r BY $0 LEFT, people BY id;",
    "r = CROSS people, r;",
    "r = UNION r, people;",
    "r = UNION ONSCHEMA r, people;",
    "r = DISTINCT r;",
    "r = ORDER r BY $1 DESC;",
    "r = LIMIT r $count;",
    "r = SAMPLE r 0.5;",
    "r = RANK r BY $0;",
    "r = CUBE r BY ROLLUP($0, $1);",
    "SPLIT r INTO r IF $0 > people.id, rest OTHERWISE;",
    "r = LOAD '/other' USING PigStorage(',');",
    "r = LOAD '/other' USING acme.Loader();",
    "r = STREAM r THROUGH `cat`;",
    "r = twice(r);",
    "fs -mkdir /x;",
];

const SCRAPS: &str = "[-(){};,'`$\\\\%*/.:#=é\n a1]{0,3}";

fn scripts() -> impl Strategy<Value = String> {
    prop::collection::vec((prop::sample::select(STATEMENTS), prop::bool::weighted(0.3)), 1..7).prop_map(|steps| {
        let mut script = format!("DEFINE twice(a) RETURNS b {{ c = $a; $b = UNION $a, c; }};\n{PEOPLE}r = people;\n");
        for (index, (statement, is_stored)) in steps.into_iter().enumerate() {
            script += &format!("{statement}\n");
            script.extend(is_stored.then(|| format!("STORE r INTO '/out/{index}.';\n")));
        }
        script
    })
}

proptest! {
    #![proptest_config(Config {
        cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default()
    })]

    #[test]
    fn each_store_is_there_once_and_the_workflow_passes_the_check(script in scripts()) {
        let imported = import_with(&script, &[], &[]);
        let json = imported.document.to_json();
        prop_assert_eq!(imported.count(Level::Error), 0);
        prop_assert_eq!(errors(&imported), [""; 0], "{}", json);
        prop_assert_eq!(json.matches("/out/").count(), script.matches("/out/").count(), "{}", json);
        let is_told = imported.count(Level::Kept) + imported.count(Level::Housekeeping) > 0;
        prop_assert_eq!(json.contains(r#""kind": "script""#), is_told, "{}", json);
    }

    #[test]
    fn line_ends_and_a_bom_change_nothing(script in scripts()) {
        let other = format!("\u{feff}{}", script.replace('\n', "\r\n"));
        prop_assert_eq!(import_with(&other, &[], &[]), import_with(&script, &[], &[]));
    }

    #[test]
    fn a_damaged_script_has_its_remarks_inside_it(
        script in scripts(),
        damage in prop::collection::vec((any::<prop::sample::Index>(), 0..12_usize, SCRAPS), 1..4),
    ) {
        let mut characters = Vec::from_iter(script.chars());
        for (index, length, new) in damage {
            let start = index.index(characters.len());
            characters.splice(start..characters.len().min(start + length), new.chars());
        }
        let script = String::from_iter(characters);
        for remark in import_with(&script, &[], &[]).remarks {
            let line = script.split('\n').nth(remark.line as usize - 1).unwrap();
            prop_assert!(remark.column as usize <= line.chars().count() + 1);
        }
    }
}

//! Seeded changes to the sample scripts.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

fn config() -> ProptestConfig {
    ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

fn scripts() -> impl Strategy<Value = &'static str> {
    select(SCRIPTS.split("\n\n").collect::<Vec<_>>())
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_damaged_script_gives_a_workflow_that_compiles(
        script in scripts(),
        edits in prop::collection::vec((any::<Index>(), any::<Index>(), 0..3), 1..4),
        tables in select(vec![TABLES, ""]),
    ) {
        let all: Vec<&str> = SCRIPTS.split_whitespace().chain(["(", ")", ",", "*", "${x}", "名", ";"]).collect();
        let mut words: Vec<&str> = script.split_once('\n').unwrap().1.split_whitespace().collect();
        for (place, word, kind) in edits {
            let (at, word) = (place.index(words.len()), *word.get(&all));
            match kind {
                0 => drop(words.remove(at)),
                1 => words.insert(at, word),
                _ => words[at] = word,
            }
        }
        let imported = imported_with(&words.join(" "), tables, &[]);
        // A quote that is never closed is a mistake in a `script` node too.
        if imported.count(Level::Error) == 0 && !words.join(" ").contains(['\'', '"', '`']) {
            compiled(&imported);
        }
    }

    #[test]
    fn spacing_and_comments_change_no_node(
        script in scripts(),
        gap in select(vec!["\r\n", " \t ", " /* a; 'b */ ", " -- c; 'd\n"]),
    ) {
        let script = script.split_once('\n').unwrap().1;
        let spaced = ["SELECT ", "FROM ", "JOIN ", "WHERE ", " = "].iter().fold(script.to_string(), |text, word| {
            text.replace(word, &[word, gap].concat())
        });
        prop_assert_eq!(nodes(&imported(&spaced)), nodes(&imported(script)));
    }

    #[test]
    fn a_compiled_script_imports_again(script in scripts(), tables in select(vec![TABLES, ""])) {
        let again = imported(&compiled(&imported_with(script, tables, &[])));
        prop_assert_eq!(again.count(Level::Error), 0, "{:?}", again.remarks);
        compiled(&again);
    }
}

//! A random workflow stores the same rows after it is compiled to Pig Latin and imported again.

use drover_engine_tests::Engine;
use drover_engine_tests::sandbox::{is_thorough, number_in, seed};
use drover_import::{File, Language, Level, Request, import};
use serde_json::json;

use crate::{compare, generate, outcome};

#[test]
fn an_imported_script_stores_the_same_rows() {
    let count = number_in("DROVER_COUNT").unwrap_or(if is_thorough() { 100 } else { 1 });
    for seed in seed()..seed() + count {
        let case = generate::case(seed);
        let Ok(wanted) = outcome::run(&case, Engine::Pig) else { continue };
        let mut flow = case.flow(Engine::Pig);
        let script = File { name: "case.pig", text: &flow.script() };
        let imported = import(&Request { script, language: Language::Pig, files: &[], parameters: &[] });
        assert_eq!(imported.count(Level::Error), 0, "seed {seed}: {:?}", imported.remarks);
        flow.json["nodes"] = json!(imported.document.root().get("nodes"));
        for (name, parameter) in imported.document.root().get("parameters").entries() {
            flow.json["parameters"][name.as_str()] = json!(parameter);
        }
        let mut found = outcome::run_flow(&case, &flow).unwrap_or_else(|it| panic!("seed {seed}: {}", it.details));
        assert_eq!(found.guard.is_some(), wanted.guard.is_some(), "seed {seed}: {:?}", found.guard);
        // The nodes have other names now.
        (found.guard, found.published) = (wanted.guard.clone(), wanted.published.clone());
        assert_eq!(compare::difference(&case, &wanted, &found), None, "seed {seed}");
        println!("Seed {seed}: the same. Kept as written: {}", imported.count(Level::Kept));
    }
}

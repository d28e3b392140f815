//! A random workflow stores the same rows after its script has been imported and compiled again.

use drover_engine_tests::Engine;
use drover_engine_tests::sandbox::{is_thorough, number_in, seed};
use drover_import::{File, Language, Level, Request, import};

use crate::{compare, generate, memory, outcome};

#[test]
fn a_hive_script_stores_the_same_rows_once_imported() {
    let count = number_in("DROVER_COUNT").unwrap_or(if is_thorough() { 200 } else { 1 });
    let mut faults = Vec::new();
    for seed in seed()..seed() + count {
        let case = generate::case(seed);
        let Ok(expected) = memory::hive_outcome(&case) else { continue };
        let mut flow = case.flow(Engine::Hive);
        let script = File { name: "case.hql", text: &flow.script() };
        let imported = import(&Request { script, language: Language::Hive, files: &[], parameters: &[] });
        assert_eq!(imported.count(Level::Error), 0, "seed {seed}: {:?}", imported.remarks);
        flow.json["nodes"] = serde_json::to_value(imported.document.root().get("nodes")).unwrap();
        // The nodes have other names now, so only whether a guard stops the run can be the same.
        let fault = match outcome::run_flow(&case, &flow) {
            Ok(found) if found.guard.is_some() != expected.guard.is_some() => Some(format!("stops: {:?}", found.guard)),
            Ok(found) => {
                let (guard, published) = (expected.guard.clone(), expected.published.clone());
                compare::difference(&case, &expected, &outcome::Outcome { guard, published, rows: found.rows })
            }
            Err(verdict) => Some(verdict.details),
        };
        println!("Seed {seed}: statements kept: {}, fault: {fault:?}", imported.count(Level::Kept));
        faults.extend(fault.map(|fault| format!("seed {seed}: {fault}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

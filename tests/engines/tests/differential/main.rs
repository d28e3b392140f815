//! Random workflows store the same rows on real Hive and real Pig, and their preview has those rows.
//! `cargo build -p drover-gateway` must have run.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `DROVER_SEED` | The first seed. A workflow depends on nothing but its own |
//! | `DROVER_COUNT` | How many seeds. `DROVER_THOROUGH=1` makes it 1,000 |
//! | `DROVER_SHRINK` | The most runs that go into shrinking one fault |
//! | `DROVER_HIVE_ONLY=1` | Leaves Pig out. Hive's outcomes are remembered, so a second run takes only the preview's time |

mod case;
mod compare;
mod domain;
mod expr;
mod files;
mod generate;
mod importing;
mod memory;
mod mixing;
mod outcome;
mod pig_import;
mod preview;
mod shrink;
mod verdict;

use std::collections::BTreeMap;
use std::path::Path;

use drover_engine_tests::Engine;
use drover_engine_tests::sandbox::{is_thorough, number_in, seed};

use crate::case::Case;
use crate::verdict::{Kind, Verdict};

/// Holds Hive's outcomes, and a folder for each fault.
const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/differential");

#[test]
fn both_engines_store_the_same_rows() {
    let count = number_in("DROVER_COUNT").unwrap_or(if is_thorough() { 1000 } else { 15 });
    let judge = if std::env::var_os("DROVER_HIVE_ONLY").is_some() { verdict::on_hive } else { verdict::on_both };
    let mut counts = BTreeMap::<Kind, u64>::new();
    let mut faulty = Vec::new();
    for seed in seed()..seed() + count {
        let case = generate::case(seed);
        let verdict = judge(&case);
        println!("Seed {seed}: {:?}: {}", verdict.kind, verdict.details);
        *counts.entry(verdict.kind).or_default() += 1;
        if verdict.is_fault() {
            report(seed, case, verdict);
            faulty.push(seed);
        }
    }
    println!("Of {count} workflows: {counts:?}");
    assert!(faulty.is_empty(), "the seeds {faulty:?} show faults");
    assert!(
        counts.get(&Kind::RefusedForPig).is_none_or(|&refused| refused <= count.div_ceil(10)),
        "Pig refuses too many"
    );
}

fn report(seed: u64, case: Case, verdict: Verdict) {
    let runs = number_in("DROVER_SHRINK").unwrap_or(40);
    let judge = if matches!(verdict.kind, Kind::Error(Engine::Hive) | Kind::WrongPreview) {
        verdict::on_hive
    } else {
        verdict::on_both
    };
    let (case, verdict) = shrink::shrink(case, verdict, runs, judge);
    if runs > 0 {
        println!("Shrunk to: {}\n{}", verdict.details, case.document(".").to_json());
        case.files().iter().for_each(|(path, content)| println!("{path}: {content:?}"));
    }
    let folder = Path::new(FOLDER).join(format!("seed-{seed}"));
    case.save(&folder);
    println!("The case is in {}\n", folder.display());
}

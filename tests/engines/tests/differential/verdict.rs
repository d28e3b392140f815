//! What a case shows about the engines.

use std::panic::{UnwindSafe, catch_unwind};

use drover_engine_tests::Engine;

use crate::case::Case;
use crate::outcome::{self, Outcome};
use crate::{compare, memory, preview};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Same,
    RefusedForPig,
    Mismatch,
    WrongPreview,
    Error(Engine),
    /// Hive got through it, and Pig was not asked.
    RanOnHive,
}

pub struct Verdict {
    pub kind: Kind,
    pub details: String,
}

impl Verdict {
    pub fn is_fault(&self) -> bool {
        matches!(self.kind, Kind::Mismatch | Kind::WrongPreview | Kind::Error(_))
    }

    /// Whether `other` may have the same cause. Of an error, only the first letters are free of names and values.
    pub fn is_like(&self, other: &Self) -> bool {
        let start = |it: &Self| it.details.chars().filter(char::is_ascii_alphabetic).take(16).collect::<String>();
        self.kind == other.kind && (!matches!(self.kind, Kind::Error(_)) || start(self) == start(other))
    }
}

pub fn on_hive(case: &Case) -> Verdict {
    settled(Engine::Hive, || Ok(Verdict { kind: Kind::RanOnHive, details: summary(&as_previewed(case)?) }))
}

pub fn on_both(case: &Case) -> Verdict {
    settled(Engine::Pig, || {
        let (hive, pig) = (as_previewed(case)?, outcome::run(case, Engine::Pig)?);
        Ok(match compare::difference(case, &hive, &pig) {
            Some(details) => Verdict { kind: Kind::Mismatch, details },
            None => Verdict { kind: Kind::Same, details: summary(&hive) },
        })
    })
}

/// Hive's outcome, if the preview agrees with it.
fn as_previewed(case: &Case) -> Result<Outcome, Verdict> {
    let hive = memory::hive_outcome(case)?;
    preview::difference(case, &hive).map_or(Ok(hive), |details| Err(Verdict { kind: Kind::WrongPreview, details }))
}

/// A panic counts as an error of the `suspect`, so that the cases after it still run.
fn settled(suspect: Engine, judge: impl FnOnce() -> Result<Verdict, Verdict> + UnwindSafe) -> Verdict {
    match catch_unwind(judge) {
        Ok(Ok(verdict) | Err(verdict)) => verdict,
        Err(_) => Verdict { kind: Kind::Error(suspect), details: "A panic".into() },
    }
}

fn summary(outcome: &Outcome) -> String {
    match &outcome.guard {
        Some((node, message)) => format!("stops at {node}: {message}"),
        None => format!("{} rows", outcome.rows.values().map(Vec::len).sum::<usize>()),
    }
}

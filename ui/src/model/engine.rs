//! The engine that a workflow is for, and what stands in the way of the other.

use std::collections::BTreeSet;

use drover_compiler::{Checked, Diagnostic, Document, Options, Path, Severity, check};

use super::command::Command;
use super::scene;

#[derive(Debug, PartialEq)]
pub struct Engine {
    pub name: &'static str,
    pub language: &'static str,
    /// Of a script's file.
    pub extension: &'static str,
}

pub const HIVE: &Engine = &Engine { name: "Hive", language: "HiveQL", extension: "hql" };
pub const PIG: &Engine = &Engine { name: "Pig", language: "Pig Latin", extension: "pig" };
/// What stands for the engines of a mixed workflow, whose script runs nowhere by itself.
pub const MIXED: &Engine = &Engine { name: "its engines", language: "Steps", extension: "txt" };

/// For the compiler's word.
pub fn name_of(word: &str) -> &'static str {
    [HIVE.name, PIG.name].into_iter().find(|name| name.eq_ignore_ascii_case(word)).unwrap_or("MapReduce")
}

impl Engine {
    pub fn of(document: &Document) -> &'static Self {
        let word = document.root().get("engine").as_str().unwrap_or_default();
        if word.eq_ignore_ascii_case(PIG.name) { PIG } else { HIVE }
    }

    pub fn of_script(document: &Document, checked: &Checked) -> &'static Self {
        // A Set's engine only says whom its settings are for.
        let first = document.nodes().iter().find(|(_, node)| scene::kind(node) != "set");
        match first.and_then(|(name, _)| checked.engine_of(name)) {
            _ if checked.is_mixed() => MIXED,
            Some("hive") => HIVE,
            Some("pig") => PIG,
            _ => Self::of(document),
        }
    }

    pub fn choose(&self) -> Command {
        Command::Set(Path::default().then("engine"), self.word().as_str().into())
    }

    pub fn word(&self) -> String {
        self.name.to_lowercase()
    }
}

/// The errors that Pig would find in nodes that have none among the `known` diagnostics.
pub fn refusals(document: &Document, known: &[Diagnostic]) -> Vec<Diagnostic> {
    let is_error = |found: &Diagnostic| found.severity() == Severity::Error;
    let broken: BTreeSet<_> = known.iter().filter(|found| is_error(found)).map(|found| &found.node).collect();
    let mut on_pig = document.clone();
    PIG.choose().apply(&mut on_pig);
    let mut found = check(&on_pig, &Options::default()).diagnostics;
    found.retain(|found| is_error(found) && found.node.is_some() && !broken.contains(&found.node));
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_pig_alone_refuses_is_a_refusal() {
        let file = r#"{"drover": 1, "nodes": {
            "rows": {"kind": "read", "location": "/in", "columns": [{"name": "a", "type": "int"}]},
            "odd": {"kind": "where", "inputs": ["rows"], "condition": "a & 1 = 1"},
            "saved": {"kind": "store", "inputs": ["odd"], "location": "/out"},
            "unwired": {"kind": "where", "condition": "a > 1"}
        }}"#;
        let document = Document::parse(file).unwrap();
        let found = refusals(&document, &check(&document, &Options::default()).diagnostics);
        assert_eq!(Vec::from_iter(found.iter().map(|found| found.node.as_deref())), [Some("odd")]);
    }
}

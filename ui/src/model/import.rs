//! Adds an imported workflow to the open one, whose own settings and nodes stay as they are.

use drover_compiler::{Document, Path, Value};
use ecow::{EcoString, eco_format};

use super::clipboard;
use super::command::Command;
use super::engine::Engine;
use super::geometry::Point;
use super::graph::Names;
use super::notes::Note;

/// What the Import tab tells.
#[derive(Clone, PartialEq)]
pub struct Report {
    /// As `ui/worker/src/scripts.rs` gives it.
    pub answer: Value,
    pub names: Names,
    /// The nodes whose names were taken, and their new ones.
    pub renamed: Vec<(EcoString, EcoString)>,
    /// The settings and parameters in which the open workflow differs from the script.
    pub conflicts: Vec<EcoString>,
}

pub fn add(document: &Document, answer: Value) -> (Report, Command) {
    let mut part = Document::from_value(answer.get("workflow").clone()).unwrap_or_default();
    let (imported, own, is_empty) = (part.root().clone(), document.root(), document.nodes().is_empty());
    let (mut commands, mut conflicts) = (Vec::new(), Vec::new());
    for (field, value) in imported.entries() {
        match field.as_str() {
            "drover" | "nodes" | "layout" | "parameters" => {}
            _ if is_empty && (own.get(field).is_null() || field == "engine") => {
                commands.push(Command::Set(Path::default().then(field.as_str()), value.clone()))
            }
            "note" => keep_as_note(&mut part, value),
            "engine" if Engine::of(document) != Engine::of(&part) => {
                for (name, _) in imported.get("nodes").entries().iter().filter(|it| it.1.get("engine").is_null()) {
                    part.set(&Path::node(name).then("engine"), value.clone());
                }
            }
            "name" | "engine" => {}
            _ => conflicts.extend((own.get(field) != value).then(|| field.clone())),
        }
    }
    for (name, parameter) in imported.get("parameters").entries() {
        let known = own.get("parameters").entries().iter().find(|(other, _)| other.eq_ignore_ascii_case(name));
        conflicts.extend(known.filter(|(_, known)| known != parameter).map(|_| eco_format!("${{{name}}}")));
    }
    let renamed = clipboard::rename_namesakes(document, &mut part);
    let (names, paste) = clipboard::paste(document, part);
    commands.push(paste);
    (Report { answer, names, renamed, conflicts }, Command::Batch(commands))
}

/// Left of the cards, where it covers none.
fn keep_as_note(part: &mut Document, text: &Value) {
    let mut note = Note { text: text.text().unwrap_or_default().into(), ..Note::new(part, Point::default()) };
    note.at.x = -note.bounds().size().x - 40.0;
    note.store().apply(part);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{graph, notes};

    const ANSWER: &str = r#"{"workflow": {"drover": 1, "name": "job", "note": "Why.", "engine": "pig",
        "timeZone": "CET", "parameters": {"day": {"type": "string"}, "new": {"type": "int"}},
        "nodes": {"a": {"kind": "read"}, "b": {"kind": "where", "inputs": ["a"]}}}}"#;

    fn added_to(file: &str) -> (Report, Document) {
        let mut document = Document::parse(file).unwrap();
        let (report, command) = add(&document, serde_json::from_str(ANSWER).unwrap());
        command.apply(&mut document);
        (report, document)
    }

    #[test]
    fn an_empty_workflow_becomes_the_imported_one() {
        let (report, mut document) = added_to(r#"{"drover": 1, "engine": "hive", "nodes": {}}"#);
        document.remove(&["layout".into()]);
        assert_eq!(document.root(), report.answer.get("workflow"));
        assert!(report.conflicts.is_empty() && report.renamed.is_empty());
    }

    #[test]
    fn another_keeps_what_it_has_and_hears_of_each_difference() {
        let own = r#"{"drover": 1, "name": "mine", "parameters": {"Day": {"type": "date"}}, "nodes": {"a": {}}}"#;
        let (report, document) = added_to(own);
        assert_eq!(
            (report.conflicts, report.renamed),
            (vec!["timeZone".into(), "${day}".into()], vec![("a".into(), "a_2".into())])
        );
        let json = |value: &Value| serde_json::to_string(value).unwrap();
        assert_eq!(json(graph::node(&document, "b")), r#"{"engine":"pig","inputs":["a_2"],"kind":"where"}"#);
        let kept = ["name", "engine", "timeZone", "parameters"].map(|field| json(document.root().get(field)));
        assert_eq!(kept, ["\"mine\"", "null", "null", r#"{"Day":{"type":"date"},"new":{"type":"int"}}"#]);
        assert_eq!(notes::all(&document)[0].text, "Why.");
    }
}

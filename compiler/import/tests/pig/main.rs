//! The workflows and reports that Pig scripts give. `tests/engines` compares their rows with Pig's own.

mod limits;
mod properties;
mod reading;
mod workflows;

use drover_compiler::{Options, Severity, Value, check};
use drover_import::{File, Imported, Language, Request, import};

const PEOPLE: &str = "people = LOAD '/in' AS (id:int, name:chararray, age:int);\n";

fn import_with(text: &str, files: &[File], parameters: &[(&str, &str)]) -> Imported {
    let parameters = Vec::from_iter(parameters.iter().map(|(name, value)| (name.to_string(), value.to_string())));
    import(&Request { script: File { name: "job.pig", text }, language: Language::Pig, files, parameters: &parameters })
}

fn errors(imported: &Imported) -> Vec<String> {
    let diagnostics = check(&imported.document, &Options::default()).diagnostics.into_iter();
    diagnostics.filter(|it| it.severity() == Severity::Error).map(|it| it.message()).collect()
}

/// The workflow of a script, which must pass the check.
#[track_caller]
fn imported(text: &str) -> Imported {
    let imported = import_with(text, &[], &[]);
    assert_eq!(errors(&imported), [""; 0], "{}", imported.document.to_json());
    imported
}

/// Each node as `name: kind`, sorted.
fn nodes(imported: &Imported) -> Vec<String> {
    let shown = |(name, node): &(_, Value)| format!("{name}: {}", node.get("kind").as_str().unwrap());
    imported.document.nodes().iter().map(shown).collect()
}

/// The part of the workflow at a path such as `nodes.a.condition`, as text or else as JSON.
fn at(imported: &Imported, path: &str) -> String {
    let step =
        |value: &Value, key: &str| key.parse().map_or(value.get(key), |index: usize| &value.items()[index]).clone();
    let value = path.split('.').fold(imported.document.root().clone(), |value, key| step(&value, key));
    value.as_str().map_or_else(|| serde_json::to_string(&value).unwrap(), String::from)
}

/// Each remark as `line:column code`.
fn remarks(imported: &Imported) -> Vec<String> {
    imported.remarks.iter().map(|it| format!("{}:{} {}", it.line, it.column, it.finding.code())).collect()
}

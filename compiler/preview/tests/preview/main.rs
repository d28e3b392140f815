//! What the preview does besides agreeing with Hive, which the tests in `tests/engines` see to.

mod limits;
mod properties;
mod reads;
mod requests;

use drover_compiler::{Document, Options, check};
use drover_preview::{File, Files, Preview, Reason, Rows, Setup, Source, Stop};
use serde_json::{Value, json};

/// Each file's path begins with the name of its node.
fn preview_with(setup: Setup, nodes: Value, files: &[(&str, &[u8])]) -> Preview {
    let workflow = json!({ "drover": 1, "parameters": { "open": { "type": "int" } }, "nodes": nodes });
    let checked = check(&Document::parse(&workflow.to_string()).unwrap(), &Options::default());
    Preview::new(&checked, setup, |&Source { node, location }| {
        let own = |(path, bytes): &(&str, &[u8])| Some(File::new(path.strip_prefix(node)?.strip_prefix('/')?, *bytes));
        let files = Vec::from_iter(files.iter().filter_map(own));
        if files.is_empty() {
            Err("No files".into())
        } else {
            Ok(Files { folder: "".into(), files, is_sample: location.is_none() })
        }
    })
}

fn preview(nodes: Value, files: &[(&str, &str)]) -> Preview {
    preview_with(Setup::default(), nodes, &Vec::from_iter(files.iter().map(|(path, text)| (*path, text.as_bytes()))))
}

fn declared(columns: &str) -> Value {
    columns
        .split(", ")
        .filter_map(|it| it.split_once(' '))
        .map(|(name, kind)| json!({ "name": name, "type": kind }))
        .collect()
}

fn read(columns: &str, format: Value) -> Value {
    json!({ "kind": "read", "location": "/in", "columns": declared(columns), "format": format })
}

/// Its columns are named `c0`, `c1` and so on.
fn select(input: &str, exprs: &[&str]) -> Value {
    let columns = exprs.iter().enumerate().map(|(index, expr)| json!({ "expr": expr, "name": format!("c{index}") }));
    json!({ "kind": "select", "inputs": [input], "columns": Value::from_iter(columns) })
}

fn filter(input: &str, condition: &str) -> Value {
    json!({ "kind": "where", "inputs": [input], "condition": condition })
}

/// With `|` between the values.
fn attempt(preview: &mut Preview, node: &str) -> Result<Vec<String>, Stop> {
    let rows = preview.rows(node).and_then(Rows::complete)?;
    let text = |row, column| rows.cell(row, column).unwrap().text().unwrap_or("NULL".into());
    Ok((0..rows.count.rows)
        .map(|row| Vec::from_iter((0..rows.columns.len()).map(|it| text(row, it))).join("|"))
        .collect())
}

#[track_caller]
fn lines(preview: &mut Preview, node: &str) -> Vec<String> {
    attempt(preview, node).unwrap()
}

/// The `words` are in the node's name and the message.
#[track_caller]
fn stops(preview: &mut Preview, node: &str, reason: Reason, words: &str) {
    let stop = attempt(preview, node).unwrap_err();
    assert!(stop.reason == reason && stop.to_string().contains(words), "{stop:?}");
}

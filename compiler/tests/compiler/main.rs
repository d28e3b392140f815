//! The compiler by itself. `tests/engines` runs what it makes on real engines.

mod assist;
mod bags;
mod catalog;
mod diagnostics;
mod documents;
mod limits;
mod mixed;
mod older;
mod parameters;
mod pig;
mod properties;
mod reference;
mod scripts;
mod warehouse;

use drover_compiler::{Checked, Document, Options, check};
use serde_json::{Value, json};

/// Two Reads, `sales` and `shops`, with these nodes and some parameters.
fn workflow(nodes: Value) -> Value {
    let columns = |list: &str| -> Value {
        list.split(", ")
            .filter_map(|it| it.split_once(' '))
            .map(|(name, data_type)| json!({ "name": name, "type": data_type }))
            .collect()
    };
    let sales = columns("id bigint, shop int, amount decimal(8,2), item string, day date, tags map<string,int>");
    let mut all = json!({
        "sales": { "kind": "read", "location": "/in/sales", "invalid": "null", "columns": sales },
        "shops": { "kind": "read", "table": "shops", "columns": columns("shop int, city string") },
    });
    nodes.as_object().unwrap().iter().for_each(|(name, node)| all[name] = node.clone());
    let parameters = json!({ "least": { "type": "int", "default": "-2" }, "open": { "type": "string" }, "test": { "type": "expression", "default": "id = 1 OR id = 2" } });
    json!({ "drover": 1, "parameters": parameters, "nodes": all })
}

fn document(workflow: &Value) -> Document {
    Document::parse(&workflow.to_string()).unwrap()
}

fn checked(workflow: &Value) -> Checked {
    check(&document(workflow), &Options::default())
}

fn store(input: &str) -> Value {
    json!({ "kind": "store", "inputs": [input], "location": "/out", "mode": "append", "format": { "escape": "\\" } })
}

//! Reads the caller's arguments.
//!
//! Objects come in through `JSON.stringify`. Walking them from Rust would let a cycle overflow the module's stack, or
//! a throwing getter unwind through it, and the module would be unusable afterwards.

use std::collections::BTreeMap;

use drover_compiler::{Document, LoadError, Options};
use js_sys::{JSON, Reflect, Symbol, TypeError};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use wasm_bindgen::JsValue;

/// The outer error is a wrong call, and the inner one a fault in the workflow.
pub fn document(workflow: &JsValue) -> Result<Result<Document, LoadError>, TypeError> {
    match workflow.as_string() {
        Some(text) if is_link(&text) => Ok(Document::from_link(&text)),
        Some(text) => Ok(Document::parse(&text)),
        None if is_plain_object(workflow) => Ok(Document::parse(&stringify("the workflow", workflow)?)),
        None => Err(TypeError::new("the workflow must be JSON text, a plain object or a share link")),
    }
}

pub fn options(options: &JsValue, document: Option<&Document>) -> Result<Options, TypeError> {
    #[derive(Default, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Given {
        #[serde(default)]
        parameters: BTreeMap<String, Value>,
        engine: Option<String>,
        keep: Option<Keep>,
    }

    #[derive(Deserialize)]
    #[serde(untagged, expecting = "`keep` must be a boolean or an array of names")]
    enum Keep {
        All(bool),
        Named(Vec<String>),
    }

    let Given { parameters: values, engine, keep } = given(options, &["parameters"])?;
    let mut options = Options { parameters: parameters(values)?, engine, kept: Vec::new() };
    match (keep, document) {
        (Some(Keep::Named(names)), _) => options.kept = names,
        (Some(Keep::All(true)), Some(document)) => options.keep_all(document),
        _ => (),
    }
    Ok(options)
}

/// Options, whose fields `objects` are plain objects too.
pub fn given<T: Default + DeserializeOwned>(options: &JsValue, objects: &[&str]) -> Result<T, TypeError> {
    if options.is_undefined() {
        return Ok(T::default());
    }
    let is_absent_or_plain = |value: JsValue| value.is_undefined() || is_plain_object(&value);
    let fits = |field: &&str| Reflect::get(options, &(*field).into()).is_ok_and(is_absent_or_plain);
    if !is_plain_object(options) || !objects.iter().all(fits) {
        return Err(TypeError::new(&format!(
            "the options and their `{}` must be plain objects",
            objects.join("` and `")
        )));
    }
    // By way of a value, since a line and column would mean nothing to the caller.
    let given = serde_json::from_str::<Value>(&stringify("the options", options)?).and_then(T::deserialize);
    given.map_err(|cause| TypeError::new(&format!("in the options: {cause}")))
}

pub fn parameters(given: BTreeMap<String, Value>) -> Result<Vec<(String, String)>, TypeError> {
    given.into_iter().map(parameter).collect()
}

fn parameter((name, value): (String, Value)) -> Result<(String, String), TypeError> {
    match value {
        Value::String(text) => Ok((name, text)),
        Value::Number(_) | Value::Bool(_) => Ok((name, value.to_string())),
        _ => Err(TypeError::new(&format!("parameter `{name}` must be a string, a finite number or a boolean"))),
    }
}

fn is_link(text: &str) -> bool {
    ["http://", "https://", "file://", "#"].iter().any(|start| text.trim_start().starts_with(start))
}

/// A `Map`, a `Promise` or a byte array has a tag, and would lose its contents on the way to JSON.
fn is_plain_object(value: &JsValue) -> bool {
    // The look-up fails for all but objects, and for a revoked proxy, on which `is_array` would throw.
    Reflect::get(value, &Symbol::to_string_tag()).is_ok_and(|tag| tag.is_undefined())
        && value.is_object()
        && !value.is_array()
}

fn stringify(what: &str, object: &JsValue) -> Result<String, TypeError> {
    JSON::stringify(object).and_then(|json| json.as_string().ok_or(JsValue::UNDEFINED)).map_err(|cause| {
        let error = TypeError::new(&format!("{what} cannot be written as JSON: look for a cycle or deep nesting"));
        error.set_cause(&cause);
        error
    })
}

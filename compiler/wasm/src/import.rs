//! Turns a script into a workflow.

use std::collections::BTreeMap;

use drover_import::{File, Language, Request};
use js_sys::TypeError;
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::JsValue;

use crate::{arguments, report};

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Given {
    name: String,
    language: Option<String>,
    files: BTreeMap<String, String>,
    parameters: BTreeMap<String, Value>,
}

pub fn import(script: &JsValue, options: &JsValue) -> Result<JsValue, JsValue> {
    let text = script.as_string().ok_or_else(|| TypeError::new("the script must be a string"))?;
    let Given { name, language, files, parameters } = arguments::given(options, &["parameters", "files"])?;
    let language = match language {
        Some(word) => [Language::Hive, Language::Pig].into_iter().find(|language| language.engine() == word),
        None => Language::of_file(&name).or_else(|| Language::of_text(&text)),
    };
    let language = language.ok_or_else(|| TypeError::new("the script needs a `language`, `hive` or `pig`"))?;
    let files = Vec::from_iter(files.iter().map(|(name, text)| File { name, text }));
    let (script, parameters) = (File { name: &name, text: &text }, arguments::parameters(parameters)?);
    let imported =
        drover_import::import(&Request { script, language, files: &files, parameters: &parameters }).laid_out();
    let workflow = (!imported.is_refused()).then(|| imported.document.to_json());
    report::plain(&json!({ "workflow": workflow, "remarks": imported.remarks }))
}

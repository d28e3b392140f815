//! The JavaScript API. `types.d.ts` describes its arguments and results.

mod arguments;
mod import;
mod report;

use wasm_bindgen::prelude::*;

use report::Report;

#[wasm_bindgen(typescript_custom_section)]
const TYPES: &str = include_str!("types.d.ts");

/// Finds the mistakes in a workflow.
#[wasm_bindgen(unchecked_return_type = "Report")]
pub fn check(
    #[wasm_bindgen(unchecked_param_type = "Workflow")] workflow: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Options")] options: JsValue,
) -> Result<JsValue, JsValue> {
    report(&workflow, &options)?.to_js()
}

/// Checks a workflow and writes its script.
#[wasm_bindgen(unchecked_return_type = "ScriptReport")]
pub fn compile(
    #[wasm_bindgen(unchecked_param_type = "Workflow")] workflow: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Options")] options: JsValue,
) -> Result<JsValue, JsValue> {
    report(&workflow, &options)?.to_js_with("script", |checked| checked.script())
}

/// Checks a workflow and makes the job that a gateway runs.
#[wasm_bindgen(js_name = compileJob, unchecked_return_type = "JobReport")]
pub fn compile_job(
    #[wasm_bindgen(unchecked_param_type = "Workflow")] workflow: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Options")] options: JsValue,
) -> Result<JsValue, JsValue> {
    report(&workflow, &options)?.to_js_with("job", |checked| checked.job(false))
}

/// Makes the job that only builds a workflow's MapReduce programs, whatever is wrong with its other nodes.
#[wasm_bindgen(js_name = compileBuildJob, unchecked_return_type = "JobReport")]
pub fn compile_build_job(
    #[wasm_bindgen(unchecked_param_type = "Workflow")] workflow: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "Options")] options: JsValue,
) -> Result<JsValue, JsValue> {
    report(&workflow, &options)?.to_js_with("job", |checked| checked.build_job(None))
}

/// Turns a HiveQL or Pig Latin script into a workflow.
#[wasm_bindgen(js_name = importScript, unchecked_return_type = "ImportReport")]
pub fn import_script(
    #[wasm_bindgen(unchecked_param_type = "string")] script: JsValue,
    #[wasm_bindgen(unchecked_optional_param_type = "ImportOptions")] options: JsValue,
) -> Result<JsValue, JsValue> {
    import::import(&script, &options)
}

fn report(workflow: &JsValue, options: &JsValue) -> Result<Report, JsValue> {
    let document = arguments::document(workflow)?;
    let options = arguments::options(options, document.as_ref().ok())?;
    Ok(Report::new(document, &options))
}

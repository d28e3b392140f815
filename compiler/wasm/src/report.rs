//! Turns what the compiler found into plain JavaScript objects.

use drover_compiler::{Checked, Diagnostic, Document, LoadError, Options, check};
use ecow::EcoString;
use js_sys::Reflect;
use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::JsValue;

#[derive(Serialize)]
pub struct Report {
    diagnostics: Vec<Diagnostic>,
    unbound: Vec<EcoString>,
    /// Absent where the input is no workflow at all.
    #[serde(skip)]
    checked: Option<Checked>,
}

impl Report {
    pub fn new(document: Result<Document, LoadError>, options: &Options) -> Self {
        match document {
            Ok(document) => {
                let checked = check(&document, options);
                let diagnostics = checked.diagnostics.iter().map(|found| in_utf16(found, &document)).collect();
                Self { diagnostics, unbound: checked.unbound.clone(), checked: Some(checked) }
            }
            Err(error) => Self { diagnostics: vec![error.into()], unbound: Vec::new(), checked: None },
        }
    }

    pub fn to_js(&self) -> Result<JsValue, JsValue> {
        plain(self)
    }

    /// The report with one more field, which is null where nothing can be made.
    pub fn to_js_with<T: Serialize>(&self, field: &str, make: fn(&Checked) -> Option<T>) -> Result<JsValue, JsValue> {
        let report = self.to_js()?;
        Reflect::set(&report, &field.into(), &plain(&self.checked.as_ref().and_then(make))?)?;
        Ok(report)
    }
}

fn in_utf16(diagnostic: &Diagnostic, document: &Document) -> Diagnostic {
    let text = || document.root().at(&diagnostic.path()).text().unwrap_or_default();
    Diagnostic { span: diagnostic.span.map(|span| span.in_utf16(&text())), ..diagnostic.clone() }
}

pub fn plain(value: &impl Serialize) -> Result<JsValue, JsValue> {
    Ok(value.serialize(&Serializer::json_compatible())?)
}

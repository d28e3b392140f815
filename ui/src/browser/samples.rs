//! The files of samples and the worker that reads them, as `ui/assets/samples.js` offers them.

use js_sys::{Map, Promise};
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{File, FileList};

#[wasm_bindgen(raw_module = "./samples.js")]
extern "C" {
    /// For this tab, until [`keep_only`] stores them.
    pub fn hold(key: &str, files: Vec<File>);
    #[wasm_bindgen(js_name = keepOnly)]
    fn mirror(keys: Vec<String>) -> Promise;
    #[wasm_bindgen(js_name = filesOf)]
    fn look_up(keys: Map) -> Promise;

    #[derive(Clone)]
    pub type Thread;
    #[wasm_bindgen(constructor)]
    pub fn new() -> Thread;
    #[wasm_bindgen(method, js_name = ask)]
    fn send(this: &Thread, call: &str, text: &str, files: &JsValue) -> Promise;
    /// The call that is under way fails with `fault`.
    #[wasm_bindgen(method)]
    pub fn end(this: &Thread, fault: &str);
}

/// Stores the samples with these keys and deletes all others. Says if all of them are stored.
pub async fn keep_only(keys: Vec<String>) -> bool {
    JsFuture::from(mirror(keys)).await.is_ok()
}

/// A map from nodes to lists of files, given each node's key.
pub async fn files_of<'a>(keys: impl Iterator<Item = (&'a str, &'a str)>) -> JsValue {
    let keys = keys.fold(Map::new(), |map, (node, key)| map.set(&node.into(), &key.into()));
    JsFuture::from(look_up(keys)).await.unwrap_or_default()
}

pub fn listed(files: Option<FileList>) -> Vec<File> {
    (0..).map_while(|index| files.as_ref()?.get(index)).collect()
}

impl Thread {
    /// `worker.js` lists the calls.
    pub async fn ask<T: DeserializeOwned>(&self, call: &str, text: &str, files: &JsValue) -> Result<T, String> {
        let text_of = |value: JsValue| value.as_string().unwrap_or_default();
        let answer = JsFuture::from(self.send(call, text, files)).await.map_err(text_of)?;
        serde_json::from_str(&text_of(answer)).map_err(|_| "The preview is of another version. Reload the page".into())
    }
}

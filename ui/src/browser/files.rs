//! Into and out of the page: files and the clipboard.

use std::time::Duration;

use js_sys::{Promise, Uint8Array};
use leptos::prelude::{document, set_timeout, window};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, HtmlAnchorElement, Url};

pub fn download(file_name: &str, text: &str) -> Result<(), JsValue> {
    download_blob(file_name, &Blob::new_with_str_sequence(&js_sys::Array::of1(&text.into()))?)
}

pub fn download_blob(file_name: &str, blob: &Blob) -> Result<(), JsValue> {
    let url = Url::create_object_url_with_blob(blob)?;
    let anchor: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(file_name);
    anchor.click();
    // Some browsers fetch the blob only once the user has chosen a folder.
    set_timeout(move || drop(Url::revoke_object_url(&url)), Duration::from_secs(600));
    Ok(())
}

/// None if the file cannot be read or is not UTF-8: guessing would damage its text on the next save.
pub async fn read(file: &File) -> Option<String> {
    String::from_utf8(bytes(file).await?.to_vec()).ok()
}

async fn bytes(blob: &Blob) -> Option<Uint8Array> {
    Some(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.ok()?))
}

/// A browser refuses to read a file that has changed since it was chosen.
pub async fn is_unchanged(file: &File) -> bool {
    let Ok(start) = file.slice_with_i32_and_i32(0, 1) else { return false };
    bytes(&start).await.is_some()
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = ["crypto", "subtle"], catch)]
    fn digest(algorithm: &str, bytes: &Uint8Array) -> Result<Promise, JsValue>;
}

/// In hexadecimal. A page that comes over plain HTTP from another machine has no digests, and a large file gets none,
/// since the browser would need all of it in memory.
pub async fn sha256(file: &File) -> Option<String> {
    const LARGEST: f64 = (64 << 20) as f64;
    let bytes = bytes(Some(file).filter(|file| file.size() <= LARGEST)?).await?;
    let digest = JsFuture::from(digest("SHA-256", &bytes).ok()?).await.ok()?;
    Some(Uint8Array::new(&digest).to_vec().iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Whether it worked. A page that comes over plain HTTP from another machine has no clipboard.
pub async fn copy(text: &str) -> bool {
    let clipboard = window().navigator().clipboard();
    !clipboard.is_undefined() && JsFuture::from(clipboard.write_text(text)).await.is_ok()
}

//! The page's language, as `ui/assets/words.js` loads and remembers it.

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::model::words::{self, Entries};

#[wasm_bindgen(raw_module = "./words.js")]
extern "C" {
    #[wasm_bindgen(js_name = switchLanguage)]
    fn switch_language() -> Promise;
    /// Each template and its translation, with NUL between any two.
    #[wasm_bindgen(js_name = joinedWords)]
    fn joined_words(are_own: bool) -> String;
}

/// Takes up the words that are loaded.
pub fn adopt() {
    let entries = |are_own| -> Entries {
        let mut texts = joined_words(are_own).leak().split('\0');
        Vec::from_iter(std::iter::from_fn(|| texts.next().zip(texts.next()))).leak()
    };
    words::speak(entries(true), entries(false));
}

/// Goes to the other language. Says if its words could be loaded.
pub async fn switch() -> bool {
    JsFuture::from(switch_language()).await.inspect(|_| adopt()).is_ok()
}

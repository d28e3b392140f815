//! The page's own address, and the addresses of gateways that a user types.

use drover_compiler::Document;
use leptos::prelude::{location, window};
use wasm_bindgen::JsValue;
use web_sys::Url;

use crate::model::fragment::{Fragment, is_token};

/// Takes the fragment out of the address bar, where a token would be seen and a link would go stale.
pub fn take_fragment() -> String {
    let hash = location().hash().unwrap_or_default();
    if !hash.is_empty() {
        let rest = [location().pathname(), location().search()].map(Result::unwrap_or_default).concat();
        window().history().and_then(|history| history.replace_state_with_url(&JsValue::NULL, "", Some(&rest))).ok();
    }
    hash
}

fn page() -> String {
    [location().origin(), location().pathname()].map(Result::unwrap_or_default).concat()
}

pub fn share_link(document: &Document) -> String {
    format!("{}#{}", page(), document.to_fragment())
}

/// What a user gave when asked for the gateway.
pub enum Access {
    /// For the gateway that serves this page.
    Token(String),
    /// The editor of another gateway, with its token.
    Elsewhere(String),
    /// A gateway to sign in to from this page. It is empty for the page's own.
    Gateway(String),
}

impl Access {
    pub fn parse(typed: &str) -> Option<Self> {
        let typed = typed.trim();
        if !typed.contains(['#', '/', ':']) {
            return is_token(typed).then(|| Self::Token(typed.into()));
        }
        let url = Url::new(typed).ok().filter(|url| matches!(url.protocol().as_str(), "http:" | "https:"))?;
        let editor = [url.origin(), url.pathname()].concat();
        let is_own = editor == page().trim_end_matches("index.html");
        let Some(token) = Fragment::parse(&url.hash()).token.map(str::to_owned) else {
            let is_loopback = matches!(url.hostname().as_str(), "127.0.0.1" | "localhost" | "[::1]");
            let address = if is_own { String::new() } else { format!("{}/", editor.trim_end_matches('/')) };
            // A password must not travel in clear text.
            return (is_loopback || url.protocol() == "https:").then_some(Self::Gateway(address));
        };
        Some(match is_own {
            true => Self::Token(token),
            false => Self::Elsewhere(format!("{editor}#token={token}")),
        })
    }
}

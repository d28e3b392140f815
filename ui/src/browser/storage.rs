//! Web storage, which a browser may have switched off or filled up.

use leptos::prelude::window;

use crate::model::drafts::{Store, StoreFull};

#[derive(Clone, Copy)]
pub enum Storage {
    /// For all tabs, and for good.
    Shared,
    /// For this tab, across reloads.
    Tab,
}

impl Storage {
    fn open(self) -> Option<web_sys::Storage> {
        match self {
            Self::Shared => window().local_storage().ok()?,
            Self::Tab => window().session_storage().ok()?,
        }
    }
}

impl Store for Storage {
    fn keys(&self) -> Vec<String> {
        (0..).map_while(|index| self.open()?.key(index).ok()?).collect()
    }

    fn get(&self, key: &str) -> Option<String> {
        self.open()?.get_item(key).ok()?
    }

    fn set(&self, key: &str, value: &str) -> Result<(), StoreFull> {
        self.open().and_then(|storage| storage.set_item(key, value).ok()).ok_or(StoreFull)
    }

    fn remove(&self, key: &str) {
        self.open().map(|storage| storage.remove_item(key));
    }
}

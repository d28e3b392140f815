//! Autosaved workflows. Later releases must open them, so each is a plain workflow file under a versioned key.

use std::cmp::Reverse;

use drover_compiler::sorting;

const FILE_KEY: &str = "drover.draft.1.";
const TIME_KEY: &str = "drover.draft-time.1.";

/// The browser's storage, which all tabs share.
pub trait Store {
    fn keys(&self) -> Vec<String>;
    fn get(&self, key: &str) -> Option<String>;
    fn set(&self, key: &str, value: &str) -> Result<(), StoreFull>;
    fn remove(&self, key: &str);
}

/// The store has no room, or the browser has switched it off.
#[derive(Debug, PartialEq)]
pub struct StoreFull;

#[derive(Clone, Debug, PartialEq)]
pub struct Draft {
    pub id: String,
    pub file: String,
    /// Milliseconds since 1970.
    pub saved_at: u64,
}

pub fn load(store: &impl Store, id: &str) -> Option<Draft> {
    let saved_at = store.get(&[TIME_KEY, id].concat()).and_then(|time| time.parse().ok()).unwrap_or_default();
    Some(Draft { id: id.into(), file: store.get(&[FILE_KEY, id].concat())?, saved_at })
}

/// The newest comes first.
pub fn list(store: &impl Store) -> Vec<Draft> {
    let mut drafts: Vec<_> = store.keys().iter().filter_map(|key| load(store, key.strip_prefix(FILE_KEY)?)).collect();
    sorting::sort_by_key(&mut drafts, |draft| Reverse(draft.saved_at));
    drafts
}

/// Stores `fresh` in place of `known`, the draft as this tab last saw it. If there is none, or another tab has
/// changed it since, `fresh` gets a place of its own, so nothing is overwritten unseen.
pub fn save(store: &impl Store, known: Option<&Draft>, fresh: Draft) -> Result<Draft, StoreFull> {
    let untouched = known.filter(|known| load(store, &known.id).is_some_and(|stored| stored.file == known.file));
    let twin = || list(store).into_iter().find(|draft| draft.file == fresh.file).map(|draft| draft.id);
    let draft = Draft { id: untouched.map(|known| known.id.clone()).or_else(twin).unwrap_or(fresh.id), ..fresh };
    store.set(&[FILE_KEY, &draft.id].concat(), &draft.file)?;
    // Without its time a draft only sorts last.
    store.set(&[TIME_KEY, &draft.id].concat(), &draft.saved_at.to_string()).ok();
    Ok(draft)
}

pub fn remove(store: &impl Store, id: &str) {
    store.remove(&[FILE_KEY, id].concat());
    store.remove(&[TIME_KEY, id].concat());
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::collections::BTreeMap;

    use super::*;

    type Memory = RefCell<BTreeMap<String, String>>;

    impl Store for Memory {
        fn keys(&self) -> Vec<String> {
            self.borrow().keys().cloned().collect()
        }

        fn get(&self, key: &str) -> Option<String> {
            self.borrow().get(key).cloned()
        }

        fn set(&self, key: &str, value: &str) -> Result<(), StoreFull> {
            self.borrow_mut().insert(key.into(), value.into());
            Ok(())
        }

        fn remove(&self, key: &str) {
            self.borrow_mut().remove(key);
        }
    }

    fn write(store: &Memory, known: Option<&Draft>, file: &str, saved_at: u64) -> Draft {
        save(store, known, Draft { id: saved_at.to_string(), file: file.into(), saved_at }).unwrap()
    }

    fn files(store: &Memory) -> Vec<String> {
        list(store).into_iter().map(|draft| draft.file).collect()
    }

    #[test]
    fn two_tabs_that_edit_one_draft_both_keep_their_work() {
        let store = Memory::default();
        let shared = write(&store, None, "start", 1);
        write(&store, Some(&shared), "first tab", 2);
        let forked = write(&store, Some(&shared), "second tab", 3);
        write(&store, Some(&forked), "second tab, later", 4);
        assert_eq!(files(&store), ["second tab, later", "first tab"]);
    }

    #[test]
    fn opening_the_same_file_again_makes_no_second_draft() {
        let store = Memory::default();
        write(&store, None, "example", 1);
        write(&store, None, "other", 2);
        write(&store, None, "example", 3);
        assert_eq!(files(&store), ["example", "other"]);
    }
}

//! Which sample each node has. This is kept beside a draft, and never in the workflow.

use std::collections::BTreeMap;

use drover_compiler::{Document, Path, Value};
use ecow::EcoString;
use serde::{Deserialize, Serialize};

use super::answers::{EXAMPLES, Note};
use super::command::Command;
use super::drafts::{Store, StoreFull};
use super::geometry::Point;
use super::placement::{layout_path, layout_value};
use super::{clipboard, graph, scene};

const KEY: &str = "drover.draft-samples.1.";

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    /// Of its files in the browser's database. Files that gave only their columns have none.
    pub key: Option<String>,
    pub label: String,
    /// What was found when the Read was inferred.
    pub notes: Vec<Note>,
}

pub type ByNode = BTreeMap<EcoString, Sample>;

pub fn load(store: &impl Store, draft: &str) -> ByNode {
    store.get(&[KEY, draft].concat()).and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

pub fn save(store: &impl Store, draft: &str, samples: &ByNode) -> Result<(), StoreFull> {
    let key = [KEY, draft].concat();
    if samples.is_empty() {
        store.remove(&key);
        return Ok(());
    }
    store.set(&key, &serde_json::to_string(samples).unwrap_or_default())
}

/// Those of all drafts.
pub fn all(store: &impl Store) -> Vec<Sample> {
    store.keys().iter().filter_map(|key| key.strip_prefix(KEY)).flat_map(|it| load(store, it).into_values()).collect()
}

/// The samples of nodes that are gone, each with its node as it last was.
#[derive(Default)]
pub struct Orphans(Vec<(EcoString, Value, Sample)>);

impl Orphans {
    /// A node that appears takes the sample of its like that is gone, which covers renaming, cutting and Undo.
    /// Says if `samples` has changed.
    pub fn follow(&mut self, samples: &mut ByNode, before: &Document, after: &Document) -> bool {
        let earlier = self.0.len();
        let gone = samples.extract_if(.., |name, _| graph::position(after, name).is_none());
        self.0.extend(gone.map(|(name, sample)| (name.clone(), graph::node(before, &name).clone(), sample)));
        if self.0.is_empty() {
            return false;
        }
        let mut has_changed = self.0.len() > earlier;
        for (name, node) in after.nodes().iter().filter(|(name, _)| graph::position(before, name).is_none()) {
            let alike = (0..self.0.len()).filter(|&index| self.0[index].1 == *node && !samples.contains_key(name));
            if let Some(index) = alike.max_by_key(|&index| self.0[index].0 == *name) {
                samples.insert(name.clone(), self.0.remove(index).2);
                has_changed = true;
            }
        }
        has_changed
    }
}

pub fn takes_sample(node: &Value) -> bool {
    scene::kind(node) == "read" || scene::has_program(node)
}

pub fn reads_example_data(node: &Value) -> bool {
    scene::kind(node) == "read" && node.get("location").as_str().is_some_and(|it| it.starts_with(EXAMPLES))
}

/// Adds an inferred Read at `at` or in the first free place below, and tells the name that it gets.
pub fn add_read(document: &Document, name: &str, read: Value, at: Point) -> (EcoString, Command) {
    let mut part = Document::default();
    part.set(&Path::node(name), read);
    part.set(&layout_path(name), layout_value(at));
    let (mut names, command) = clipboard::paste(document, part);
    (names.pop_first().unwrap_or_default(), command)
}

pub fn lacks_columns(node: &Value) -> bool {
    scene::kind(node) == "read" && node.get("columns").items().is_empty()
}

/// Gives a Read the columns of `inferred`, and unless it reads a table, the other fields that it lacks.
pub fn complete_read(document: &Document, name: &str, inferred: &Value) -> Command {
    let own = graph::node(document, name);
    let is_wanted = |field: &str| field == "columns" || own.get("table").is_null() && own.get(field).is_null();
    let wanted = inferred.entries().iter().filter(|(field, _)| is_wanted(field));
    Command::Batch(wanted.map(|(field, it)| Command::Set(Path::node(name).then(field.as_str()), it.clone())).collect())
}

/// Whether pasted text is more than a few words, and no damaged workflow.
pub fn may_be_rows_or_script(text: &str) -> bool {
    let is_statement = || text.contains(';') || text.to_lowercase().contains(" from ");
    !text.contains("\"drover\"") && (text.trim().contains(['\t', '\n']) || is_statement())
}

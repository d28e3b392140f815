//! Collects the nodes, parameters and remarks of an import, for either language.

use std::collections::BTreeMap;

use drover_compiler::{Document, Key, Value};
use ecow::{EcoString, eco_format};
use foldhash::HashMap;

use crate::report::{Finding, Remark};
use crate::source::{Place, Sources};
use crate::{Imported, Language, Request};

/// An object without the fields that say nothing: null, false, and empty lists and objects.
pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    let says_something = |value: &Value| match value {
        Value::Null | Value::Flag(false) => false,
        Value::List(_) | Value::Object(_) => !value.items().is_empty() || !value.entries().is_empty(),
        _ => true,
    };
    Value::object(fields.into_iter().filter(|(_, value)| says_something(value)))
}

pub fn text(text: impl AsRef<str>) -> Value {
    text.as_ref().into()
}

pub fn texts(items: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    Value::list(items.into_iter().map(text))
}

#[derive(Clone)]
pub struct Builder<'a> {
    language: Language,
    given: &'a [(String, String)],
    /// The workflow's own fields.
    root: Value,
    nodes: BTreeMap<EcoString, Value>,
    /// Each name in use, in lower case, and the number that its next namesake tries.
    taken: HashMap<String, usize>,
    parameters: BTreeMap<EcoString, Value>,
    /// The comments that wait for a node.
    comments: Vec<String>,
    last_script: Option<EcoString>,
    /// The Stores since `last_script`.
    stores: Vec<EcoString>,
    remarks: Vec<(Place, Option<EcoString>, Finding)>,
}

impl<'a> Builder<'a> {
    pub fn new(request: &Request<'a>) -> Self {
        let file = request.script.name.rsplit(['/', '\\']).next().unwrap_or_default();
        let name = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
        let mut builder = Self {
            language: request.language,
            given: request.parameters,
            root: Document::default().root().clone(),
            nodes: BTreeMap::new(),
            taken: HashMap::default(),
            parameters: BTreeMap::new(),
            comments: Vec::new(),
            last_script: None,
            stores: Vec::new(),
            remarks: Vec::new(),
        };
        builder.set("engine", request.language.engine().into());
        if !matches!(name, "" | "-") {
            builder.set("name", name.into());
        }
        builder
    }

    /// Sets a field of the workflow itself, such as `timeZone`.
    pub fn set(&mut self, field: &str, value: Value) {
        self.root.set(&[field.into()], value);
    }

    /// Reserves a node's name: `wanted` as a plain word, with a number if that is taken in any letter case.
    pub fn name(&mut self, wanted: &str) -> EcoString {
        let words = wanted.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
        let stem = Some(words.collect::<Vec<_>>().join("_")).filter(|stem| !stem.is_empty());
        let stem = stem.unwrap_or_else(|| "node".into());
        let mut name = EcoString::from(stem.as_str());
        while self.taken.contains_key(name.to_lowercase().as_str()) {
            let number = self.taken.entry(stem.to_lowercase()).or_insert(2);
            name = eco_format!("{stem}_{number}");
            *number += 1;
        }
        self.taken.insert(name.to_lowercase().into(), 2);
        name
    }

    /// Adds a node, a [`record`] with a `kind`, under a new name, which it gives back.
    pub fn add(&mut self, wanted: &str, node: Value) -> EcoString {
        let name = self.name(wanted);
        self.put(&name, node);
        name
    }

    /// Adds a node under a reserved name. It takes the waiting comments as its note, and keeps its place among the
    /// `script` nodes: Reads and Stores follow the last script, and a script follows the Stores before it.
    pub fn put(&mut self, name: &EcoString, mut node: Value) {
        let earlier: Vec<EcoString> = match node.get("kind").as_str() {
            Some("read") => self.last_script.iter().cloned().collect(),
            Some("store") => {
                self.stores.push(name.clone());
                self.last_script.iter().cloned().collect()
            }
            Some("script") => match self.last_script.replace(name.clone()) {
                Some(script) if self.stores.is_empty() => vec![script],
                _ => std::mem::take(&mut self.stores),
            },
            _ => Vec::new(),
        };
        earlier.iter().for_each(|earlier| follow(&mut node, earlier));
        add_note(&mut node, &mut self.comments);
        self.nodes.insert(name.clone(), node);
    }

    /// Adds a node under a reserved name, just as it is.
    pub fn insert(&mut self, name: &EcoString, node: Value) {
        self.nodes.insert(name.clone(), node);
    }

    /// Makes the node `name` wait for the node `earlier`.
    pub fn after(&mut self, name: &str, earlier: &str) {
        self.nodes.get_mut(name).into_iter().for_each(|node| follow(node, earlier));
    }

    /// Keeps statements as a `script` node, and reports why. In `statements`, `${name}` is a parameter.
    pub fn keep(&mut self, wanted: &str, statements: &str, place: impl Into<Place>, why: Finding) -> EcoString {
        let engine = self.language.engine().into();
        let name =
            self.add(wanted, record([("kind", "script".into()), ("engine", engine), ("text", text(statements))]));
        self.remark_on(&name, place, why);
        name
    }

    /// A comment without its marks. It becomes the note of the next node, or else of the workflow.
    pub fn comment(&mut self, comment: &str) {
        self.comments.extend(comment.lines().map(|line| line.trim().into()));
    }

    /// Makes the waiting comments the workflow's note, as those at the top of a script should be.
    pub fn note_workflow(&mut self) {
        add_note(&mut self.root, &mut self.comments);
    }

    pub fn all_given(&self) -> &'a [(String, String)] {
        self.given
    }

    /// The value that the request gives a parameter.
    pub fn given(&self, name: &str) -> Option<&'a str> {
        self.given.iter().rfind(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    /// Declares a parameter, or declares it anew. A [given](Self::given) value wins over `default`.
    pub fn parameter(&mut self, name: &str, data_type: &str, default: Option<&str>) {
        let default = self.given(name).or(default).map_or(Value::Null, text);
        self.parameters.insert(name.into(), record([("type", data_type.into()), ("default", default)]));
    }

    pub fn remark(&mut self, place: impl Into<Place>, finding: Finding) {
        self.remarks.push((place.into(), None, finding));
    }

    pub fn remark_on(&mut self, node: &str, place: impl Into<Place>, finding: Finding) {
        self.remarks.push((place.into(), Some(node.into()), finding));
    }

    /// The workflow so far, for a check.
    pub fn document(&self) -> Document {
        let mut document = Document::from_value(self.root.clone()).unwrap_or_default();
        document.set(&["nodes".into()], Value::object(self.nodes.clone()));
        if !self.parameters.is_empty() {
            document.set(&["parameters".into()], Value::object(self.parameters.clone()));
        }
        document
    }

    pub fn finish(mut self, sources: &Sources) -> Imported {
        self.note_workflow();
        let document = self.document();
        self.remarks.sort_by_key(|(place, ..)| *place);
        self.remarks.dedup();
        let positions = sources.positions(self.remarks.iter().map(|(place, ..)| *place));
        let remarks = self.remarks.iter().zip(positions).map(|((place, node, finding), (line, column))| Remark {
            finding: finding.clone(),
            file: sources.files[place.file].name.into(),
            line,
            column,
            node: node.clone(),
        });
        Imported { document, remarks: remarks.collect() }
    }
}

fn follow(node: &mut Value, earlier: &str) {
    if node.get("after").items().last().and_then(Value::as_str) != Some(earlier) {
        node.set(&["after".into(), Key::Index(usize::MAX)], earlier.into());
    }
}

fn add_note(owner: &mut Value, comments: &mut Vec<String>) {
    let lines = std::mem::take(comments).join("\n");
    if !lines.trim().is_empty() {
        let old = owner.get("note").text().unwrap_or_default();
        let note = text([&old, lines.trim()].join("\n\n").trim());
        owner.set(&["note".into()], note);
    }
}

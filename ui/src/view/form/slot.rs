//! One place in the workflow, with its value and its diagnostics. Each is derived from the slot around it, so an
//! edit wakes only the controls that it concerns.

use drover_compiler::spec::Field;
use drover_compiler::{Diagnostic, Key, Path, Value};
use ecow::EcoString;
use leptos::prelude::*;

use crate::browser::dom::field_id;
use crate::model::command::Command;
use crate::model::words::say;
use crate::state::Editor;

#[derive(Clone, Copy)]
pub struct Slot {
    pub editor: Editor,
    place: StoredValue<Place>,
    pub value: Memo<Value>,
    /// About this value or anything in it.
    pub diagnostics: Memo<Vec<Diagnostic>>,
    /// A row is too narrow for messages between its cells, and shows them all below.
    pub in_row: bool,
}

struct Place {
    path: Path,
    label: String,
    membership: Membership,
}

/// What a value is to the slot around it, which decides how it is left out.
#[derive(Clone)]
enum Membership {
    /// A field of this record, which can do without it.
    Field(Slot),
    /// An item or an entry, which stays as empty text.
    Fixed,
    /// An item of a list in which `blank` stands for no value, and is left out at the end.
    AmongBlanks { list: Slot, index: usize, blank: Value },
}

impl Slot {
    /// A node, or the workflow's own settings.
    pub fn root(editor: Editor, node: Option<EcoString>) -> Self {
        let path = node.as_deref().map(Path::node).unwrap_or_default();
        let place = StoredValue::new(Place { path: path.clone(), label: String::new(), membership: Membership::Fixed });
        let value = Memo::new(move |_| editor.logic.read().root().at(&path).clone());
        let diagnostics =
            Memo::new(move |_| editor.diagnostics.read().iter().filter(|found| found.node == node).cloned().collect());
        Self { editor, place, value, diagnostics, in_row: false }
    }

    pub fn field(self, field: &Field) -> Self {
        self.named_field(field.name, &say(field.label))
    }

    pub fn named_field(self, name: &str, label: &str) -> Self {
        let label = if self.in_row { format!("{} {label}", self.label()) } else { label.into() };
        self.child(name.into(), label, Membership::Field(self))
    }

    pub fn item(self, index: usize) -> Self {
        self.numbered(index, Membership::Fixed)
    }

    /// An item that may lie past the end of the list.
    pub fn item_among_blanks(self, index: usize, blank: Value) -> Self {
        self.numbered(index, Membership::AmongBlanks { list: self, index, blank })
    }

    fn numbered(self, index: usize, membership: Membership) -> Self {
        self.child(index.into(), format!("{} {}", self.label(), index + 1), membership)
    }

    pub fn entry(self, key: &str) -> Self {
        self.child(key.into(), key.into(), Membership::Fixed)
    }

    fn child(self, key: Key, label: String, membership: Membership) -> Self {
        let path = self.path().then(key.clone());
        let place = StoredValue::new(Place { path: path.clone(), label, membership });
        let value = Memo::new(move |_| self.value.read().at(std::slice::from_ref(&key)).clone());
        let diagnostics = Memo::new(move |_| {
            self.diagnostics.read().iter().filter(|found| found.path().starts_with(&path)).cloned().collect()
        });
        Self { place, value, diagnostics, ..self }
    }

    pub fn in_a_row(self) -> Self {
        Self { in_row: true, ..self }
    }

    pub fn path(self) -> Path {
        self.place.read_value().path.clone()
    }

    pub fn id(self) -> String {
        field_id(&self.path())
    }

    /// What a screen reader calls the control.
    pub fn label(self) -> String {
        self.place.read_value().label.clone()
    }

    /// The node that this belongs to.
    pub fn node(self) -> Option<EcoString> {
        match &*self.path() {
            [Key::Field(nodes), Key::Field(name), ..] if nodes == "nodes" => Some(name.clone()),
            _ => None,
        }
    }

    pub fn is_node_field(self, field: &str) -> bool {
        self.node().is_some_and(|node| self.path() == Path::node(&node).then(field))
    }

    pub fn is_field(self) -> bool {
        matches!(self.place.read_value().membership, Membership::Field(_))
    }

    /// For `aria-invalid`.
    pub fn invalid(self) -> Option<&'static str> {
        self.diagnostics
            .read()
            .iter()
            .any(|found| found.severity() == drover_compiler::Severity::Error)
            .then_some("true")
    }

    pub fn set(self, value: Value) {
        self.editor.apply(self.command(value));
    }

    /// As [`Slot::set`], for a keystroke: those in a row are undone together.
    /// `followers` are the changes that follow from it elsewhere.
    pub fn type_in(self, value: Value, followers: impl IntoIterator<Item = Command>) {
        let commands = [self.command(value)].into_iter().chain(followers).collect();
        self.editor.apply_in_run(Command::Batch(commands), self.path());
    }

    /// Null leaves a field out, and with it a record that has nothing else.
    fn command(self, value: Value) -> Command {
        match self.place.read_value().membership.clone() {
            Membership::AmongBlanks { list, index, blank } => {
                let mut items = list.value.get().items().to_vec();
                items.resize(items.len().max(index + 1), blank.clone());
                items[index] = if value.is_null() { blank.clone() } else { value };
                while items.pop_if(|last| *last == blank).is_some() {}
                list.command(if items.is_empty() { Value::Null } else { Value::list(items) })
            }
            _ if !value.is_null() => Command::Set(self.path(), value),
            Membership::Fixed => Command::Set(self.path(), "".into()),
            Membership::Field(record) if record.is_field() && self.is_alone_in(record) => record.command(value),
            Membership::Field(_) => Command::Remove(self.path()),
        }
    }

    fn is_alone_in(self, record: Slot) -> bool {
        record.value.read().entries().len() == 1 && !self.value.read().is_null()
    }

    /// Takes out an item or an entry, and this field with the last of them.
    pub fn remove(self, key: Key) {
        let mut rest = self.value.get();
        rest.remove(&[key]);
        let is_empty = rest.items().is_empty() && rest.entries().is_empty();
        self.set(if is_empty && self.is_field() { Value::Null } else { rest });
    }

    pub fn focus(self, key: Key) {
        self.editor.focus(self.path().then(key), None);
    }
}

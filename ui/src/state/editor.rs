//! The open workflow, what the compiler makes of it, and what is selected.

use std::time::Duration;

use drover_compiler::{Checked, Diagnostic, Document, Path, Span};
use ecow::EcoString;
use leptos::prelude::*;

use super::Shell;
use crate::browser::dom;
use crate::later::{self, Later};
use crate::model::command::Command;
use crate::model::engine::{Engine, HIVE};
use crate::model::history::History;
use crate::model::placement::layout_path;
use crate::model::selection::Selection;
use crate::model::{graph, groups, notes, scene};

#[derive(Clone, Copy)]
pub struct Editor {
    history: RwSignal<History>,
    chosen: RwSignal<Selection>,
    /// Changes whenever another workflow is opened.
    pub generation: RwSignal<u32>,
    /// The workflow without its layout, so that moving a node compiles nothing.
    pub logic: Memo<Document>,
    /// The workflow, for those who heed only where its nodes stand and how they are wired. Most typing wakes none of them.
    pub outline: Memo<Document>,
    pub checked: Memo<Checked>,
    pub diagnostics: Memo<Vec<Diagnostic>>,
    pub engine: Memo<&'static Engine>,
    /// The engine of the script, which differs from the workflow's own where nodes choose theirs.
    pub target: Memo<&'static Engine>,
    /// What Pig would refuse, while the workflow is for Hive. It lags behind the typing.
    pub refusals: Memo<Vec<Diagnostic>>,
    /// Always something that exists, whatever has been removed or undone.
    pub selection: Memo<Selection>,
}

impl Editor {
    pub fn new() -> Self {
        let history = RwSignal::new(History::default());
        let chosen = RwSignal::new(Selection::Workflow);
        let logic = Memo::new(move |_| {
            let mut logic = history.read().document().clone();
            logic.remove(&["layout".into()]);
            logic
        });
        let outline = Memo::new_with_compare(
            move |_| history.read().document().clone(),
            |old, new| !old.zip(new).is_some_and(|(old, new)| scene::have_same_outline(old, new)),
        );
        let checked = Memo::new_owning(move |outdated: Option<Checked>| {
            // Freeing a large plan can wait until the frame is painted.
            request_animation_frame(move || set_timeout(move || drop(outdated), Duration::ZERO));
            (later::checked(&logic.read()), true)
        });
        let selection = Memo::new(move |_| {
            let logic = logic.read();
            match chosen.get() {
                Selection::Wire(wire) if graph::wires_into(&logic, &wire.to).any(|it| it == wire) => {
                    Selection::Wire(wire)
                }
                Selection::Note(key) if notes::find(history.read().document(), &key).is_some() => Selection::Note(key),
                other => Selection::of(
                    other.names().into_iter().filter(|it| graph::position(&logic, it).is_some()).collect(),
                ),
            }
        });
        let diagnostics = Memo::new(move |_| checked.read().diagnostics.clone());
        let (engine, generation) = (Memo::new(move |_| Engine::of(&logic.read())), RwSignal::new(0));
        let target = Memo::new(move |_| Engine::of_script(&logic.read(), &checked.read()));
        let settled = settled(logic, generation);
        let refusals = Memo::new(move |_| {
            let is_current = settled.get() == Some(generation.get()) && engine.get() == HIVE;
            let find = |later: &dyn Later| later.refusals(&logic.read_untracked(), &diagnostics.read_untracked());
            later::get().filter(|_| is_current).map(find).unwrap_or_default()
        });
        Self { history, chosen, generation, logic, outline, checked, diagnostics, engine, target, refusals, selection }
    }

    pub fn document(self) -> Document {
        self.history.read().document().clone()
    }

    pub fn load(self, document: Document) {
        self.history.set(History::new(document));
        self.chosen.set(Selection::Workflow);
        *self.generation.write() += 1;
    }

    pub fn apply(self, command: Command) {
        self.history.write().apply(command, None);
    }

    /// See [`History::apply`].
    pub fn apply_in_run(self, command: Command, run: Path) {
        self.history.write().apply(command, Some(run));
    }

    pub fn end_run(self) {
        self.history.write_untracked().end_run();
    }

    pub fn can_undo(self) -> bool {
        self.history.read().can_undo()
    }

    pub fn can_redo(self) -> bool {
        self.history.read().can_redo()
    }

    pub fn undo(self) {
        self.history.write().undo();
    }

    pub fn redo(self) {
        self.history.write().redo();
    }

    pub fn select(self, selection: Selection) {
        self.chosen.set(selection);
    }

    pub fn selected_node(self) -> Option<EcoString> {
        match self.selection.get() {
            Selection::Node(name) => Some(name),
            _ => None,
        }
    }

    /// Goes from a node through the wires into it, and back to the node.
    pub fn select_next_wire(self) {
        let (name, current) = match self.selection.get() {
            Selection::Node(name) => (name, None),
            Selection::Wire(wire) => (wire.to.clone(), Some(wire)),
            _ => return,
        };
        let logic = self.logic.get();
        let mut rest = graph::wires_into(&logic, &name);
        current.and_then(|current| rest.find(|wire| *wire == current));
        self.select(rest.next().map_or(Selection::Node(name.clone()), Selection::Wire));
    }

    pub fn remove_selected(self) {
        match self.selection.get() {
            Selection::Workflow => {}
            Selection::Wire(wire) => self.apply(Command::Disconnect(wire)),
            Selection::Note(key) => self.apply(Command::Remove(layout_path(&key))),
            nodes => self.apply(Command::RemoveNodes(nodes.names())),
        }
    }

    /// Puts the caret in a field of the selection, once the form has caught up with the last change.
    pub fn focus(self, path: Path, span: Option<Span>) {
        request_animation_frame(move || {
            dom::focus_field(&path, span);
        });
    }

    /// Goes to the selection's code if it has any, and else to its form.
    pub fn edit_selected(self, shell: Shell) {
        match self.selection.get() {
            Selection::Node(name) if scene::has_sources(graph::node(&self.logic.read(), &name)) => {
                shell.source.set(Some("".into()));
            }
            Selection::Node(name) => self.focus(Path::node(&name), None),
            Selection::Note(key) => self.focus(layout_path(&key), None),
            other => groups::of(&self.document(), &other.names())
                .iter()
                .for_each(|it| self.focus(layout_path(&it.key), None)),
        }
    }

    pub fn reveal(self, diagnostic: &Diagnostic) {
        self.select(diagnostic.node.clone().map_or(Selection::Workflow, Selection::Node));
        self.focus(diagnostic.path(), diagnostic.span);
    }
}

/// Is set to the generation each time that the workflow has been left alone for a moment.
fn settled(logic: Memo<Document>, generation: RwSignal<u32>) -> RwSignal<Option<u32>> {
    const PAUSE: Duration = Duration::from_millis(500);
    let settled = RwSignal::new(None);
    Effect::new(move |earlier: Option<Option<TimeoutHandle>>| {
        logic.track();
        earlier.flatten().inspect(|timer| timer.clear());
        let generation = generation.get();
        set_timeout_with_handle(move || settled.set(Some(generation)), PAUSE).ok()
    });
    settled
}

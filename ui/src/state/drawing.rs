//! What the user does to the selected nodes, whether with a pointer, a key or a button.

use drover_compiler::components::Component;
use drover_compiler::{Document, Value};
use ecow::EcoString;
use leptos::prelude::*;

use super::{Selection, Stage};
use crate::browser::dom;
use crate::later;
use crate::model::command::Command;
use crate::model::geometry::{Point, Rect};
use crate::model::import::{self, Report};
use crate::model::insertion::{self, Site};
use crate::model::notes::{self, Note};
use crate::model::placement::{self, PLAIN_CARD, layout_path};
use crate::model::templates::Inputs;
use crate::model::{clipboard, graph, groups, layers, scene};

impl Stage {
    pub fn site_beside_selection(self) -> Site {
        Site::Beside(self.editor.selection.get(), self.viewport.get().to_canvas(Point::new(30.0, 30.0)))
    }

    /// Where a new card stands if its centre is at `screen`.
    pub fn corner_for(self, screen: Point) -> Point {
        (self.viewport.get().to_canvas(screen) - PLAIN_CARD * 0.5).snapped()
    }

    pub fn add(self, component: &'static Component, site: Site) {
        match component.kind {
            scene::JAVA => later::call(move |it| it.add_program(self, component, site)),
            _ => self.add_with(component, site, &|_, _| None),
        }
    }

    /// With the sources of a template that fits its inputs.
    pub fn add_program(self, component: &Component, site: Site) {
        self.add_with(component, site, &|name, addition| {
            let mut document = self.editor.document();
            addition.clone().apply(&mut document);
            let inputs = Inputs::of(graph::node(&document, name), &self.editor.checked.read());
            Some(inputs.template().apply(name, &inputs))
        });
    }

    fn add_with(self, component: &Component, site: Site, filling: &dyn Fn(&EcoString, &Command) -> Option<Command>) {
        let name = graph::fresh_name(&self.editor.document(), component.kind);
        let addition = insertion::add(&self.editor.document(), &name, component, site);
        let filling = filling(&name, &addition);
        self.editor.apply(Command::Batch([addition].into_iter().chain(filling).collect()));
        self.editor.select(Selection::Node(name));
    }

    /// It lies at the first free place from the view's corner.
    pub fn add_note(self) {
        let (document, wanted) = (self.editor.document(), self.viewport.get().to_canvas(Point::new(30.0, 20.0)));
        let note = Note::new(&document, placement::free_among(&scene::shapes(&document), wanted));
        self.viewport.update(|viewport| *viewport = viewport.showing(note.bounds(), self.size.get()));
        self.editor.apply(note.store());
        self.editor.focus(layout_path(&note.key), None);
        self.editor.select(Selection::Note(note.key));
    }

    /// Makes a group of the selected nodes, or dissolves theirs.
    pub fn group(self) {
        if let Selection::Nodes(names) = self.editor.selection.get() {
            self.editor.apply(groups::toggle(&self.editor.document(), &names));
        }
    }

    /// Folds or unfolds the group that the selected nodes are in.
    pub fn fold(self) {
        let names = self.editor.selection.get().names();
        if let Some(group) = self.groups.get().into_iter().find(|group| !group.nodes.is_disjoint(&names)) {
            self.editor.select(Selection::of(group.nodes.clone()));
            self.editor.apply(group.fold_or_unfold());
            self.focus_selected();
        }
    }

    /// A pointer makes its own choice, which may be to take what it presses out of the selection.
    pub fn select_on_focus(self, focused: Selection) {
        if !self.is_held.get_value() && !self.editor.selection.get().includes(&focused) {
            self.editor.select(focused);
        }
    }

    pub fn select_all(self) {
        self.editor.select(Selection::of(graph::names(&self.editor.logic.read())));
    }

    /// Goes to the nearest node in `direction`, and with `keeps_others` adds it to the selection.
    pub fn step(self, direction: Point, keeps_others: bool) -> Option<()> {
        let mut names = self.editor.selection.get().names();
        let from = dom::focused_node().map(EcoString::from).or(names.first().cloned())?;
        let next = scene::neighbour(&self.editor.document(), &from, direction)?;
        if !keeps_others {
            names.clear();
        }
        names.insert(next.clone());
        self.editor.select(Selection::of(names));
        self.show([next.clone()].into());
        // One that was far from the view has no element yet.
        dom::focus_card(&next).unwrap_or_else(|| request_animation_frame(move || _ = dom::focus_card(&next)));
        Some(())
    }

    pub fn nudge(self, way: Point) {
        if let Selection::Note(key) = self.editor.selection.get()
            && let Some(note) = notes::find(&self.editor.document(), &key)
        {
            return self.editor.apply_in_run(Note { at: note.at + way, ..note }.store(), layout_path(&key));
        }
        let places = placement::of(&self.editor.document(), &self.editor.selection.get().names());
        if let Some(run) = places.first().map(|(name, _)| layout_path(name)) {
            self.editor.apply_in_run(Command::Move(places.into_iter().map(|(it, at)| (it, at + way)).collect()), run);
        }
    }

    /// Lays out the selected nodes where they stand, or all nodes unless several are selected.
    pub fn arrange(self) {
        let Selection::Nodes(names) = self.editor.selection.get() else {
            self.editor.apply(Command::Move(layers::arrange(&self.editor.document())));
            return self.fit();
        };
        let part = clipboard::copy(&self.editor.document(), &names);
        let corner = placement::bounds(&part).into_iter().reduce(Rect::union).map(|it| it.min).unwrap_or_default();
        let places = layers::arrange(&part).into_iter().map(|(name, at)| (name, at + corner));
        self.editor.apply(Command::Move(places.collect()));
    }

    pub fn copy(self) -> Option<Document> {
        let names = self.editor.selection.get().names();
        (!names.is_empty()).then(|| clipboard::copy(&self.editor.document(), &names))
    }

    pub fn paste(self, part: Document) {
        let (names, command) = clipboard::paste(&self.editor.document(), part);
        self.editor.apply(command);
        self.editor.select(Selection::of(names));
        self.focus_selected();
    }

    /// Adds what the worker has made of a script, and brings it into view.
    pub fn import(self, answer: Value) -> Report {
        let (report, command) = import::add(&self.editor.document(), answer);
        self.editor.apply(command);
        self.editor.select(Selection::of(report.names.clone()));
        self.redraw();
        self.close_in_on(&report.names);
        report
    }

    pub fn duplicate(self) {
        self.copy().into_iter().for_each(|part| self.paste(part));
    }

    /// Once its card is drawn.
    pub fn focus_selected(self) {
        request_animation_frame(|| dom::focus_selected_card().unwrap_or_default());
    }
}

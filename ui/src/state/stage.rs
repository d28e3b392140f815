//! The canvas's own state. Each card has a signal, so an edit or a drag redraws only the cards that it changes.

use std::collections::BTreeMap;

use ecow::EcoString;
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::MouseEvent;

use super::{Editor, Selection};
use crate::browser::dom;
use crate::model::geometry::{Point, Rect, Viewport};
use crate::model::graph::{self, Names, Wire};
use crate::model::groups::{self, Group};
use crate::model::notes::{self, Note};
use crate::model::scene::{self, Card};

/// With more cards than this, only those near the view are elements. A browser works on all elements in each frame.
const CROWD: usize = 150;
const MARGIN: f64 = 200.0;
/// Below it, words cannot be read.
const FAR_ZOOM: f64 = 0.4;

#[derive(Clone, Copy)]
pub struct Stage {
    pub(super) editor: Editor,
    pub frame: NodeRef<Div>,
    /// Of the frame, in pixels.
    pub size: RwSignal<Point>,
    pub viewport: RwSignal<Viewport>,
    /// While a pointer is down, the view does not move by itself.
    pub is_held: StoredValue<bool>,
    /// Tells its readers only when cards come or go.
    pub cards: RwSignal<BTreeMap<EcoString, ArcRwSignal<Card>>>,
    /// The cards that are elements: those in `near`, and the selected ones.
    pub drawn: RwSignal<Vec<(EcoString, ArcRwSignal<Card>)>>,
    near: StoredValue<Option<Rect>>,
    pub groups: RwSignal<Vec<Group>>,
    pub notes: RwSignal<Vec<Note>>,
}

impl Stage {
    pub const ZOOM_STEP: f64 = 1.25;

    pub fn new(editor: Editor) -> Self {
        let stage = Self {
            editor,
            frame: NodeRef::new(),
            size: RwSignal::default(),
            viewport: RwSignal::default(),
            is_held: StoredValue::new(false),
            cards: RwSignal::default(),
            drawn: RwSignal::default(),
            near: StoredValue::default(),
            groups: RwSignal::default(),
            notes: RwSignal::default(),
        };
        Effect::new(move || {
            stage.frame.get().inspect(|frame| dom::on_resize(frame, move || stage.size.set(stage.measure())));
        });
        Effect::new(move |shown: Option<(u32, Selection)>| {
            editor.outline.track();
            let (generation, selection) = (editor.generation.get(), editor.selection.get());
            untrack(|| {
                stage.redraw();
                match shown {
                    Some((same, before)) if same == generation && before != selection => stage.show(selection.names()),
                    Some((same, _)) if same == generation => {}
                    _ => stage.fit(),
                }
                stage.choose_drawn();
            });
            (generation, selection)
        });
        Effect::new(move || stage.mark());
        Effect::new(move || {
            let (view, near) = (stage.view(), stage.near.get_value());
            if !near.is_some_and(|near| near.contains(view) && view.grown(2.0 * MARGIN).contains(near)) {
                untrack(|| stage.choose_drawn());
            }
        });
        stage
    }

    /// Puts every card, group and note where the workflow has it.
    pub fn redraw(self) {
        let document = self.editor.document();
        let fresh = scene::cards(&document);
        self.cards.maybe_update(|cards| {
            let regrouped = !cards.keys().eq(fresh.iter().map(|(name, _)| name));
            if regrouped {
                cards.retain(|name, _| graph::position(&document, name).is_some());
            }
            for (name, card) in fresh {
                let signal = cards.entry(name).or_insert_with(|| ArcRwSignal::new(card.clone()));
                change(signal, |old| Card { marks: old.marks, ..card });
            }
            regrouped
        });
        self.groups.set(groups::all(&document));
        self.notes.set(notes::all(&document));
    }

    /// Brings what the cards say up to date. This is all that a keystroke costs the canvas.
    fn mark(self) {
        let (logic, cards) = (self.editor.logic.read(), self.cards.read());
        let marks = scene::marks(&logic, &self.editor.checked.read(), &self.editor.refusals.read());
        for (((name, node), marks), (own, signal)) in logic.nodes().iter().zip(marks).zip(&*cards) {
            // Else a redraw is due, and this comes again after it.
            if name == own {
                change(signal, |old| Card { node: node.clone(), marks, ..*old });
            }
        }
    }

    fn choose_drawn(self) {
        let (cards, near, selection) =
            (self.cards.read(), self.view().grown(MARGIN), self.editor.selection.get().names());
        let is_wanted = |(name, card): &(&EcoString, &ArcRwSignal<Card>)| {
            cards.len() <= CROWD || card.read().bounds().overlaps(near) || selection.contains(*name)
        };
        let wanted = Vec::from_iter(cards.iter().filter(is_wanted).map(|(name, card)| (name.clone(), card.clone())));
        self.near.set_value(Some(near));
        if *self.drawn.read() != wanted {
            self.drawn.set(wanted);
        }
    }

    /// Whether there are so many cards, and so small, that each is only a box.
    pub fn is_far(self) -> bool {
        self.cards.read().len() > CROWD && self.viewport.read().zoom < FAR_ZOOM
    }

    /// The part of the canvas that shows.
    pub fn view(self) -> Rect {
        self.viewport.get().view(self.size.get())
    }

    pub fn card(self, name: &str) -> Option<ArcRwSignal<Card>> {
        self.cards.read_untracked().get(name).cloned()
    }

    fn measure(self) -> Point {
        let size =
            |frame: web_sys::HtmlDivElement| Point::new(frame.client_width().into(), frame.client_height().into());
        self.frame.get_untracked().map(size).unwrap_or_default()
    }

    pub fn ends(self, wire: &Wire) -> Option<(Point, Point)> {
        let (from, to) = (self.card(&wire.from.node)?, self.card(&wire.to)?);
        Some((from.read().outlet(wire.from.output.as_deref()), to.read().inlet(wire.port)))
    }

    /// Where the pointer is, in pixels from the frame's corner.
    pub fn pointer(self, event: &MouseEvent) -> Point {
        let corner = self.frame.get_untracked().map(|frame| frame.get_bounding_client_rect());
        let corner = corner.map(|corner| Point::new(corner.left(), corner.top())).unwrap_or_default();
        Point::new(event.client_x().into(), event.client_y().into()) - corner
    }

    pub fn zoom(self, factor: f64) {
        self.viewport.update(|viewport| *viewport = viewport.zoomed(factor, self.measure() * 0.5));
    }

    pub fn bounds(self, names: &Names) -> Option<Rect> {
        names.iter().filter_map(|name| Some(self.card(name)?.read().bounds())).reduce(Rect::union)
    }

    pub fn fit(self) {
        let content = scene::whole(&self.editor.document());
        self.viewport.set(content.map(|content| Viewport::fitting(content, self.measure())).unwrap_or_default());
    }

    /// Pans to nodes that are out of view, unless they would not fit.
    pub fn show(self, names: Names) {
        let (viewport, frame) = (self.viewport.get(), self.measure());
        let fits = |content: &Rect| {
            let size = content.size() * viewport.zoom;
            size.x < frame.x && size.y < frame.y
        };
        if let Some(content) = self.bounds(&names).filter(|it| fits(it) && !self.is_held.get_value()) {
            self.viewport.set(viewport.showing(content, frame));
        }
    }

    /// Puts nodes in the middle, as large as they fit, up to their natural size.
    pub fn close_in_on(self, names: &Names) {
        if let Some(content) = self.bounds(names) {
            self.viewport.set(Viewport::fitting(content, self.measure()));
        }
    }
}

fn change(card: &ArcRwSignal<Card>, fresh: impl FnOnce(&Card) -> Card) {
    let fresh = card.with_untracked(|old| Some(fresh(old)).filter(|fresh| fresh != old));
    fresh.into_iter().for_each(|fresh| card.set(fresh));
}

//! The canvas's own state. Each card has a signal, so an edit or a drag redraws only the cards that it changes.

use std::collections::BTreeMap;

use ecow::EcoString;
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::MouseEvent;

use super::{Editor, Selection};
use crate::browser::dom;
use crate::model::engine;
use crate::model::geometry::{Point, Rect, Viewport};
use crate::model::graph::{Names, Wire};
use crate::model::groups::{self, Group};
use crate::model::notes::{self, Note};
use crate::model::scene::{self, Card};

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
            groups: RwSignal::default(),
            notes: RwSignal::default(),
        };
        Effect::new(move || {
            stage.frame.get().inspect(|frame| dom::on_resize(frame, move || stage.size.set(stage.measure())));
        });
        Effect::new(move |shown: Option<(u32, Selection)>| {
            stage.redraw();
            let (generation, selection) = (editor.generation.get(), editor.selection.get());
            match shown {
                Some((same, before)) if same == generation && before != selection => {
                    untrack(|| stage.show(selection.names()))
                }
                Some((same, _)) if same == generation => {}
                _ => untrack(|| stage.fit()),
            }
            (generation, selection)
        });
        stage
    }

    /// Brings every card in line with the workflow.
    pub fn redraw(self) {
        let mut fresh =
            scene::cards(&self.editor.document(), &self.editor.diagnostics.read(), &self.editor.refusals.read());
        let checked = self.editor.checked.read();
        if checked.is_mixed() {
            fresh.iter_mut().for_each(|(name, card)| card.engine = checked.engine_of(name).map(engine::name_of));
        }
        self.cards.maybe_update(|cards| {
            let regrouped = !cards.keys().eq(fresh.iter().map(|(name, _)| name));
            let old = std::mem::take(cards);
            let reuse = |(name, card): (EcoString, Card)| {
                let signal = old.get(&name).cloned().unwrap_or_else(|| ArcRwSignal::new(card.clone()));
                if *signal.read_untracked() != card {
                    signal.set(card);
                }
                (name, signal)
            };
            *cards = fresh.into_iter().map(reuse).collect();
            regrouped
        });
        self.groups.set(groups::all(&self.editor.document()));
        self.notes.set(notes::all(&self.editor.document()));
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

//! Drags on the canvas. The workflow changes only when one ends, so it is one undo step and Escape calls it off.

use ecow::EcoString;
use leptos::ev;
use leptos::prelude::*;
use web_sys::{Element, PointerEvent};

use super::wire;
use crate::browser::dom::closest;
use crate::model::command::Command;
use crate::model::geometry::{Point, Rect};
use crate::model::graph::{self, Names, Outlet, Port, Wire};
use crate::model::insertion::{self, Site};
use crate::model::notes::Note;
use crate::model::placement::{self, PLAIN_CARD};
use crate::model::words::t;
use crate::state::{Dialog, Editor, Selection, Shell, Stage};

/// Pixels that a pointer may slip during a click.
const SLACK: f64 = 4.0;

#[derive(Clone)]
enum Grip {
    Canvas {
        offset: Point,
        on_wire: bool,
    },
    /// Adds the cards that it touches to these.
    Lasso(Names),
    Note(Note),
    /// The selected cards, held by that of `name`, or else by their group.
    Cards {
        name: Option<EcoString>,
        places: Vec<(EcoString, Point)>,
        /// It is one card, and may be dropped on a wire.
        is_loose: bool,
    },
    /// The press has done all that there is to do.
    Spent,
    /// A wire from this node's outlet: a new one, or one that was pulled off its port.
    Outlet {
        from: Outlet,
        unplugged: Option<Wire>,
    },
    /// A new wire, drawn backwards from a free port.
    Inlet {
        to: EcoString,
        port: Port,
    },
}

#[derive(Clone)]
struct Drag {
    grip: Grip,
    start: Point,
    has_moved: bool,
}

#[derive(Clone, Copy)]
pub struct Gestures {
    editor: Editor,
    stage: Stage,
    shell: Shell,
    drag: StoredValue<Option<Drag>>,
    pub loose_wire: RwSignal<Option<(Point, Point)>>,
    pub aimed_wire: RwSignal<Option<(Point, Point)>>,
    pub lasso: RwSignal<Option<Rect>>,
}

impl Gestures {
    pub fn new(editor: Editor, stage: Stage, shell: Shell) -> Self {
        let gestures = Self {
            editor,
            stage,
            shell,
            drag: StoredValue::default(),
            loose_wire: RwSignal::default(),
            aimed_wire: RwSignal::default(),
            lasso: RwSignal::default(),
        };
        window_event_listener(ev::pointermove, move |event| {
            gestures.follow(&event);
        });
        window_event_listener(ev::pointerup, move |event| gestures.finish(&event));
        window_event_listener(ev::pointercancel, move |_| gestures.call_off());
        window_event_listener(ev::keydown, move |event| {
            if event.key() == "Escape" {
                gestures.call_off();
            }
        });
        gestures
    }

    pub fn begin(self, event: &PointerEvent) {
        let adds = event.shift_key() || event.ctrl_key() || event.meta_key();
        let on_card = closest(event, "*").filter(|_| event.button() == 0).and_then(|it| self.grip_on_card(&it, adds));
        let on_canvas = || match adds {
            true => Grip::Lasso(self.editor.selection.get().names()),
            false => {
                Grip::Canvas { offset: self.stage.viewport.get().offset, on_wire: closest(event, ".wire").is_some() }
            }
        };
        let drag =
            || Drag { grip: on_card.unwrap_or_else(on_canvas), start: self.stage.pointer(event), has_moved: false };
        // The third button opens a menu, which swallows its release.
        let drag = (event.button() < 2).then(drag);
        self.stage.is_held.set_value(drag.is_some());
        self.drag.set_value(drag);
    }

    fn grip_on_card(self, part: &Element, adds: bool) -> Option<Grip> {
        let Some(name) = node_of(part) else { return self.grip_on_extra(part, adds) };
        let Some(port) = port_of(part) else {
            if !part.has_attribute("data-outlet") {
                return Some(self.grip_on_face(name, adds));
            }
            self.editor.select(Selection::Node(name.clone()));
            return Some(Grip::Outlet { from: Outlet { node: name, output: output_of(part) }, unplugged: None });
        };
        self.editor.select(Selection::Node(name.clone()));
        let plugged = graph::wires_into(&self.editor.document(), &name).find(|wire| wire.port == port);
        Some(match plugged {
            Some(wire) => Grip::Outlet { from: wire.from.clone(), unplugged: Some(wire) },
            None => Grip::Inlet { to: name, port },
        })
    }

    fn grip_on_face(self, name: EcoString, adds: bool) -> Grip {
        let (document, selection) = (self.editor.document(), self.editor.selection.get());
        if adds {
            self.editor.select(selection.toggled(&name));
            return Grip::Spent;
        }
        let names = Some(selection.names()).filter(|names| names.contains(&name)).unwrap_or([name.clone()].into());
        let (places, is_loose) =
            (placement::of(&document, &names), names.len() == 1 && insertion::is_loose(&document, &name));
        self.editor.select(Selection::of(names));
        Grip::Cards { name: Some(name), places, is_loose }
    }

    fn grip_on_extra(self, part: &Element, adds: bool) -> Option<Grip> {
        let index = |name| part.closest(&format!("[{name}]")).ok()??.get_attribute(name)?.parse::<usize>().ok();
        if let Some(note) = index("data-note").and_then(|index| self.stage.notes.read().get(index).cloned()) {
            self.editor.select(Selection::Note(note.key.clone()));
            return Some(Grip::Note(note));
        }
        let mut names = self.stage.groups.read().get(index("data-group")?)?.nodes.clone();
        names.extend(self.editor.selection.get().names().into_iter().filter(|_| adds));
        let places = placement::of(&self.editor.document(), &names);
        self.editor.select(Selection::of(names));
        Some(Grip::Cards { name: None, places, is_loose: false })
    }

    /// Marks the wire that a node would be dropped on.
    pub fn aim(self, wire: Option<Wire>) {
        let ends = wire.and_then(|wire| self.stage.ends(&wire));
        if ends != self.aimed_wire.get() {
            self.aimed_wire.set(ends);
        }
    }

    fn follow(self, event: &PointerEvent) -> Option<()> {
        let drag = self.drag.get_value()?;
        let (pointer, viewport) = (self.stage.pointer(event), self.stage.viewport.get());
        let way = Some(pointer - drag.start).filter(|way| drag.has_moved || way.length() > SLACK)?;
        let tip = viewport.to_canvas(pointer);
        match &drag.grip {
            Grip::Canvas { offset, .. } => self.stage.viewport.write().offset = *offset + way,
            Grip::Lasso(_) => self.lasso.set(Some(Rect::between(viewport.to_canvas(drag.start), tip))),
            Grip::Spent => {}
            Grip::Note(note) => {
                self.stage.notes.write().iter_mut().find(|it| it.key == note.key)?.at = self.shifted(note.at, way)
            }
            Grip::Cards { places, is_loose, .. } => {
                for (name, to) in self.moved(places, way) {
                    self.stage.card(&name)?.write().at = to;
                }
                self.aim(is_loose.then(|| wire::under(event, &self.editor.document())).flatten());
            }
            Grip::Outlet { from, .. } => {
                self.loose_wire.set(Some((self.stage.card(&from.node)?.read().outlet(from.output.as_deref()), tip)))
            }
            Grip::Inlet { to, port } => self.loose_wire.set(Some((tip, self.stage.card(to)?.read().inlet(*port)))),
        }
        self.drag.set_value(Some(Drag { has_moved: true, ..drag }));
        Some(())
    }

    fn shifted(self, at: Point, pixels: Point) -> Point {
        (at + pixels * self.stage.viewport.get().zoom.recip()).snapped()
    }

    /// The first card snaps to the grid, and the others keep their distance from it.
    fn moved(self, places: &[(EcoString, Point)], pixels: Point) -> Vec<(EcoString, Point)> {
        let first = places.first().map(|&(_, at)| at).unwrap_or_default();
        let way = self.shifted(first, pixels) - first;
        let remain = places.iter().filter(|(name, _)| self.stage.card(name).is_some());
        remain.map(|(name, at)| (name.clone(), *at + way)).collect()
    }

    fn finish(self, event: &PointerEvent) {
        let Some(drag) = self.release() else { return };
        // A touch keeps sending its events to where it began.
        let target = document().element_from_point(event.client_x() as f32, event.client_y() as f32);
        let node = target.as_ref().and_then(node_of);
        let (pointer, viewport) = (self.stage.pointer(event), self.stage.viewport.get());
        match drag.grip {
            Grip::Canvas { on_wire: false, .. } if !drag.has_moved => self.editor.select(Selection::Workflow),
            Grip::Cards { name: Some(name), .. } if !drag.has_moved => self.editor.select(Selection::Node(name)),
            Grip::Canvas { .. } | Grip::Spent => {}
            _ if !drag.has_moved => {}
            Grip::Note(note) => {
                self.editor.apply(Note { at: self.shifted(note.at, pointer - drag.start), ..note }.store())
            }
            Grip::Lasso(mut names) => {
                let lasso = Rect::between(viewport.to_canvas(drag.start), viewport.to_canvas(pointer));
                let cards = self.stage.cards.get().into_iter();
                names.extend(cards.filter(|(_, card)| card.read().bounds().overlaps(lasso)).map(|(name, _)| name));
                self.editor.select(Selection::of(names));
            }
            // The card's own place will not do: a redraw since the last move has put it back.
            Grip::Cards { name, places, is_loose } => {
                let moves = Command::Move(self.moved(&places, pointer - drag.start));
                let name = name.filter(|name| is_loose && self.stage.card(name).is_some());
                let splice = name
                    .zip(wire::under(event, &self.editor.document()))
                    .map(|(name, wire)| Command::Splice { name, wire });
                self.editor.apply(Command::Batch([moves].into_iter().chain(splice).collect()));
            }
            Grip::Outlet { from, unplugged } => match node {
                Some(to) => {
                    let document = self.editor.document();
                    let free = || graph::free_port(&document, &to).map(Port::Input);
                    // Where one node gives no rows or the other takes none, it can only be meant to wait.
                    let carries_rows = !event.shift_key() && graph::gives_rows(graph::node(&document, &from.node));
                    let wire = match target.as_ref().and_then(port_of).or_else(free).filter(|_| carries_rows) {
                        Some(port) => Wire { from, to, port },
                        None => Wire { from: Outlet::plain(&from.node), to, port: Port::After },
                    };
                    self.connect(wire, unplugged);
                }
                None if let Some(wire) = unplugged => self.editor.apply(Command::Disconnect(wire)),
                None => {
                    let is_on_canvas = target.is_some_and(|target| matches!(target.closest(".frame"), Ok(Some(_))));
                    if is_on_canvas && graph::gives_rows(graph::node(&self.editor.document(), &from.node)) {
                        let at = viewport.to_canvas(pointer) - Point::new(0.0, PLAIN_CARD.y / 2.0);
                        self.shell.show(Dialog::Add(Site::From(from, at.snapped())));
                    }
                }
            },
            Grip::Inlet { to, port } => {
                let outlet = |node| match target.as_ref().and_then(output_of) {
                    None => graph::free_outlet(&self.editor.document(), &node),
                    output => Some(Outlet { node, output }),
                };
                if let Some(from) = node.and_then(outlet) {
                    self.connect(Wire { from, to, port }, None);
                }
            }
        }
    }

    fn connect(self, wire: Wire, unplugged: Option<Wire>) {
        if wire.from.node == wire.to || unplugged.as_ref() == Some(&wire) {
            return;
        }
        if graph::would_close_a_cycle(&self.editor.document(), &wire) {
            return self.shell.inform(t("That wire would make a cycle."));
        }
        self.editor.select(Selection::Node(wire.to.clone()));
        // Connecting comes first, while the ports still have the numbers that were shown.
        let commands = [Command::Connect(wire)].into_iter().chain(unplugged.map(Command::Disconnect));
        self.editor.apply(Command::Batch(commands.collect()));
    }

    fn call_off(self) {
        if self.release().is_some() {
            self.stage.redraw();
        }
    }

    fn release(self) -> Option<Drag> {
        self.stage.is_held.set_value(false);
        let drag = self.drag.write_value().take()?;
        self.loose_wire.set(None);
        self.lasso.set(None);
        self.aim(None);
        Some(drag)
    }
}

fn node_of(part: &Element) -> Option<EcoString> {
    part.closest("[data-node]").ok()??.get_attribute("data-node").map(Into::into)
}

fn output_of(part: &Element) -> Option<EcoString> {
    part.closest("[data-output]").ok()??.get_attribute("data-output").map(Into::into)
}

fn port_of(part: &Element) -> Option<Port> {
    part.get_attribute("data-inlet")?.parse().ok().map(Port::Input)
}

//! What the canvas draws for each node.

use std::collections::BTreeMap;

use drover_compiler::components::{Component, ports_of};
use drover_compiler::spec::{Shape, component_of};
use drover_compiler::{Checked, Diagnostic, Document, Severity, Value};
use ecow::EcoString;

use super::geometry::{Point, Rect};
use super::graph::{self, Port};
use super::placement::{self, PLAIN_CARD, card_size};
use super::words::{say, t};
use super::{engine, groups, notes};

#[derive(Clone, Debug, PartialEq)]
pub struct Card {
    pub node: Value,
    pub at: Point,
    pub marks: Marks,
    /// While its group is folded, the way from its place to the card that stands for them all.
    pub fold: Option<Point>,
}

/// What the compiler says of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Marks {
    pub problems: Tally,
    /// By Pig, while the workflow is for Hive.
    pub is_refused: bool,
    /// In a workflow that has several.
    pub engine: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub errors: usize,
    pub warnings: usize,
}

impl Tally {
    pub fn add(&mut self, diagnostic: &Diagnostic) {
        match diagnostic.severity() {
            Severity::Error => self.errors += 1,
            Severity::Warning => self.warnings += 1,
        }
    }

    /// The worst severity, and how many problems there are in all.
    pub fn worst(self) -> Option<(Severity, usize)> {
        let severity = if self.errors > 0 { Severity::Error } else { Severity::Warning };
        Some((severity, self.errors + self.warnings)).filter(|&(_, count)| count > 0)
    }
}

/// For each of [`Document::nodes`].
pub fn marks(document: &Document, checked: &Checked, refusals: &[Diagnostic]) -> Vec<Marks> {
    let engine = |name| checked.is_mixed().then(|| checked.engine_of(name).map(engine::name_of)).flatten();
    let mut all =
        Vec::from_iter(document.nodes().iter().map(|(name, _)| Marks { engine: engine(name), ..Marks::default() }));
    let place = |found: &Diagnostic| graph::position(document, found.node.as_ref()?);
    for found in &checked.diagnostics {
        place(found).into_iter().for_each(|index| all[index].problems.add(found));
    }
    refusals.iter().filter_map(place).for_each(|index| all[index].is_refused = true);
    all
}

/// Whether the same nodes stand at the same places, with the same ports and wires.
pub fn have_same_outline(old: &Document, new: &Document) -> bool {
    let is_alike = |old: &Value, new: &Value| {
        ["kind", "inputs", "after"].iter().all(|field| old.get(field) == new.get(field))
            && ports_of(old) == ports_of(new)
    };
    old.root().get("layout") == new.root().get("layout")
        && old.nodes().len() == new.nodes().len()
        && old
            .nodes()
            .iter()
            .zip(new.nodes())
            .all(|(old, new)| old == new || old.0 == new.0 && is_alike(&old.1, &new.1))
}

/// Without their marks.
pub fn cards(document: &Document) -> Vec<(EcoString, Card)> {
    let (places, mut corners) = (placement::positions(document), BTreeMap::new());
    for group in groups::all(document).into_iter().filter(|group| group.is_folded) {
        let members = group.nodes.iter().filter_map(|name| Some(places[graph::position(document, name)?]));
        let corner = members.map(|at| Rect::between(at, at)).reduce(Rect::union).map(|all| all.min).unwrap_or_default();
        corners.extend(group.nodes.into_iter().map(|name| (name, corner)));
    }
    let placed = document.nodes().iter().zip(places);
    placed
        .map(|((name, node), at)| {
            let fold = corners.get(name).map(|&corner| corner - at);
            (name.clone(), Card { node: node.clone(), at, marks: Marks::default(), fold })
        })
        .collect()
}

impl Card {
    fn stand_in(&self) -> Option<Point> {
        Some(self.at + self.fold?)
    }

    pub fn is_folded_with(&self, other: &Self) -> bool {
        self.stand_in().is_some() && self.stand_in() == other.stand_in()
    }

    pub fn bounds(&self) -> Rect {
        self.stand_in().map_or_else(|| Rect::new(self.at, card_size(&self.node)), |at| Rect::new(at, PLAIN_CARD))
    }

    pub fn outlet(&self, output: Option<&str>) -> Point {
        let middle = Point::new(PLAIN_CARD.x, PLAIN_CARD.y / 2.0);
        self.stand_in().map_or_else(|| self.at + placement::outlet(&self.node, output), |at| at + middle)
    }

    pub fn inlet(&self, port: Port) -> Point {
        let middle = Point::new(0.0, PLAIN_CARD.y / 2.0);
        self.stand_in().map_or_else(|| self.at + placement::inlet(&self.node, port), |at| at + middle)
    }
}

/// Each group with its frame. `cards` are those of the document.
pub fn frames(document: &Document, cards: &[(EcoString, Card)]) -> Vec<(groups::Group, Rect)> {
    let framed = |group: groups::Group| {
        let members = group.nodes.iter().filter_map(|name| Some(cards[graph::position(document, name)?].1.bounds()));
        let frame = group.frame(members.reduce(Rect::union)?);
        Some((group, frame))
    };
    groups::all(document).into_iter().filter_map(framed).collect()
}

/// What the cards and notes cover.
pub fn shapes(document: &Document) -> Vec<Rect> {
    let cards = cards(document).into_iter().map(|(_, card)| card.bounds());
    cards.chain(notes::all(document).iter().map(notes::Note::bounds)).collect()
}

/// The bounds of all that is drawn.
pub fn whole(document: &Document) -> Option<Rect> {
    let frames = frames(document, &cards(document)).into_iter().map(|(_, frame)| frame);
    shapes(document).into_iter().chain(frames).reduce(Rect::union)
}

/// The node nearest to `from` in `direction`. A step aside counts double.
pub fn neighbour(document: &Document, from: &str, direction: Point) -> Option<EcoString> {
    let cards = cards(document);
    let origin = cards[graph::position(document, from)?].1.bounds().min;
    let distance = |at: Point| {
        let Point { x, y } = at - origin;
        let (ahead, aside) = (x * direction.x + y * direction.y, x * direction.y - y * direction.x);
        (ahead > 0.0).then_some(ahead + 2.0 * aside.abs())
    };
    let shown = cards.iter().filter(|(_, card)| card.fold.is_none());
    let ahead = shown.filter_map(|(name, card)| Some((distance(card.at)?, name)));
    ahead.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name.clone())
}

pub fn kind(node: &Value) -> &str {
    component_of(node).map_or_else(|| node.get("kind").as_str().unwrap_or_default(), |component| component.kind)
}

pub fn title(node: &Value) -> String {
    component_of(node).map_or_else(|| node.get("kind").as_str().unwrap_or(t("No kind")).into(), |it| say(it.title))
}

pub const JAVA: &str = "mapReduceJava";

pub fn has_sources(node: &Value) -> bool {
    kind(node) == JAVA
}

pub fn has_program(node: &Value) -> bool {
    component_of(node).is_some_and(Component::is_map_reduce)
}

/// What the node does: its title, and a glimpse of the first of its component's fields that is filled in.
pub fn summary(node: &Value) -> String {
    const LONGEST: usize = 80;
    let fields = component_of(node).map_or(&[][..], |component| component.fields);
    // A Window is known by what it adds, rather than by its keys.
    let telling = fields.iter().filter(|field| kind(node) == "window" && field.name == "columns").chain(fields);
    let glimpse = telling.filter(|field| !field.advanced).find_map(|field| glimpse(node.get(field.name), field.shape));
    // A program's title would fill the card.
    let title = if has_program(node) && glimpse.is_some() {
        kind(node).trim_start_matches("mapReduce").into()
    } else {
        title(node)
    };
    format!("{title} {}", glimpse.unwrap_or_default()).chars().take(LONGEST).collect()
}

fn glimpse(value: &Value, shape: Shape) -> Option<String> {
    let parts: Vec<_> = match shape {
        Shape::Flag | Shape::Sources => return None,
        Shape::List(inner) => value.items().iter().take(8).filter_map(|item| glimpse(item, *inner)).collect(),
        Shape::PerInput(inner) => return glimpse(value.items().first()?, *inner),
        Shape::Map(_) => value.entries().iter().take(8).map(|(key, _)| key.to_string()).collect(),
        Shape::Record(fields) => {
            return value.get("name").text().or(value.get(fields.first()?.name).text()).map(Into::into);
        }
        Shape::Fraction if value.as_f64().is_some() => vec![format!("{}%", (value.as_f64()? * 1e8).round() / 1e6)],
        Shape::Code => {
            let text = value.text()?;
            return text
                .lines()
                .map(str::trim)
                .find(|line| !line.is_empty() && !line.starts_with("--"))
                .map(Into::into);
        }
        // The end of a path says more than its start.
        Shape::Text | Shape::Jar => return value.text()?.rsplit('/').find(|part| !part.is_empty()).map(Into::into),
        _ => value.text().into_iter().map(Into::into).collect(),
    };
    Some(parts.join(", ")).filter(|text| !text.is_empty())
}

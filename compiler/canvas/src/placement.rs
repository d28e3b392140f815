//! Where each node stands: at its place in `layout`, or else in a column by its depth.

use drover_compiler::components::ports_of;
use drover_compiler::{Document, Path, Value, sorting};
use ecow::{EcoString, EcoVec, eco_format};

use super::geometry::{Point, Rect};
use super::graph::{self, Names, Port, Wire};

/// A card with few inputs and no named output.
pub const PLAIN_CARD: Point = Point::new(160.0, 52.0);
/// The height that a port takes.
pub const PORT_PITCH: f64 = 18.0;
/// From one column, and from one row, to the next.
pub const PITCH: Point = Point::new(200.0, 80.0);

/// The part of a card with its name, its inputs and its plain output.
pub fn face_size(node: &Value) -> Point {
    Point::new(PLAIN_CARD.x, (graph::port_count(node) as f64 * PORT_PITCH).max(PLAIN_CARD.y))
}

/// Below the face, each named output has a row.
pub fn card_size(node: &Value) -> Point {
    face_size(node) + Point::new(0.0, ports_of(node).len() as f64 * PORT_PITCH)
}

/// From the card's corner. A wire from an output that the node lacks begins where the plain one would.
pub fn outlet(node: &Value, output: Option<&str>) -> Point {
    let face = face_size(node);
    let row = output.and_then(|output| ports_of(node).iter().position(|other| other == output));
    Point::new(face.x, row.map_or(face.y / 2.0, |row| face.y + (row as f64 + 0.5) * PORT_PITCH))
}

/// From the card's corner. Ports share the left side evenly, and an `after` wire ends above them.
pub fn inlet(node: &Value, port: Port) -> Point {
    let down = match port {
        Port::Input(index) => face_size(node).y * (index as f64 + 0.5) / graph::port_count(node).max(1) as f64,
        Port::After => 5.0,
    };
    Point::new(0.0, down)
}

pub fn layout_path(name: &str) -> Path {
    Path(vec!["layout".into(), name.into()])
}

pub fn layout_value(at: Point) -> Value {
    Value::list([at.x, at.y].map(|coordinate| Value::from(coordinate.round() as i64)))
}

/// The entries of `layout` for one sort of thing besides nodes. Their `prefix` has a dot, which no node's name has.
pub fn extras<'a>(document: &'a Document, prefix: &'a str) -> impl Iterator<Item = &'a (EcoString, Value)> {
    document.root().get("layout").entries().iter().filter(move |(key, _)| key.starts_with(prefix))
}

pub fn fresh_key(document: &Document, prefix: &str) -> EcoString {
    let mut keys = (1..).map(|number| eco_format!("{prefix}{number}"));
    keys.find(|key| document.root().get("layout").position(key).is_none()).unwrap_or_default()
}

fn stored(document: &Document, name: &str) -> Option<Point> {
    point(document.root().get("layout").get(name))
}

pub fn point(value: &Value) -> Option<Point> {
    // Further out, a browser cannot draw a node where it belongs.
    let coordinate = |value: &Value| value.as_f64().filter(|value| value.abs() < 1e7);
    match value.items() {
        [x, y] => Some(Point::new(coordinate(x)?, coordinate(y)?)),
        _ => None,
    }
}

/// A position for each of [`Document::nodes`].
pub fn positions(document: &Document) -> Vec<Point> {
    let mut placed: Vec<_> = document.nodes().iter().map(|(name, _)| stored(document, name)).collect();
    if placed.contains(&None) {
        place_the_rest(document, &mut placed);
    }
    placed.into_iter().flatten().collect()
}

pub fn of(document: &Document, names: &Names) -> Vec<(EcoString, Point)> {
    let all = document.nodes().iter().map(|(name, _)| name.clone()).zip(positions(document));
    all.filter(|(name, _)| names.contains(name)).collect()
}

/// The card of each of [`Document::nodes`].
pub fn bounds(document: &Document) -> Vec<Rect> {
    let placed = positions(document).into_iter().zip(document.nodes());
    placed.map(|(at, (_, node))| Rect::new(at, card_size(node))).collect()
}

/// The moves that give the node `name` a column between the ends of `wire`, should it cover one of them.
pub fn room_on(document: &Document, wire: &Wire, name: &EcoString) -> Option<Vec<(EcoString, Point)>> {
    let cards = bounds(document);
    let card = |name: &str| Some(cards[graph::position(document, name)?]);
    let (from, own, to) = (card(&wire.from.node)?, card(name)?, card(&wire.to)?);
    let at = (own.overlaps(from) || own.overlaps(to)).then_some(from.min + Point::new(PITCH.x, 0.0))?;
    let lack = if to.min.x > from.min.x { (at.x + PITCH.x - to.min.x).max(0.0) } else { 0.0 };
    let pushed = of(document, &graph::downstream(document, &wire.to)).into_iter();
    Some(pushed.map(|(name, at)| (name, at + Point::new(lack, 0.0))).chain([(name.clone(), at)]).collect())
}

/// Writes down the places that were worked out, so that a change of wiring moves nothing.
pub fn pin(document: &mut Document) {
    let before = document.clone();
    for ((name, _), at) in before.nodes().iter().zip(positions(&before)) {
        if stored(&before, name).is_none() {
            document.set(&layout_path(name), layout_value(at));
        }
    }
}

/// The first place at or below `wanted` where a new card covers no other.
pub fn free_spot(document: &Document, wanted: Point) -> Point {
    free_among(&bounds(document), wanted)
}

pub fn free_among(cards: &[Rect], wanted: Point) -> Point {
    let mut spots = (0..).map(|row| wanted.snapped() + Point::new(0.0, f64::from(row) * PITCH.y));
    spots.find(|&spot| !cards.iter().any(|card| card.overlaps(Rect::new(spot, PLAIN_CARD)))).unwrap_or(wanted)
}

/// The nodes' indexes, upstream first, and the column of each.
pub fn ranks(document: &Document) -> (Vec<usize>, Vec<usize>) {
    let feeders = feeders(document);
    let order = upstream_first(&feeders, &branches(document, &feeders));
    let columns = columns(&feeders, &order);
    (order, columns)
}

fn feeders(document: &Document) -> Vec<Vec<usize>> {
    let of = |name| graph::wires_into(document, name).filter_map(|wire| graph::position(document, &wire.from.node));
    document.nodes().iter().map(|(name, _)| of(name).collect()).collect()
}

/// Lays the nodes that have no place out below those that have one.
fn place_the_rest(document: &Document, placed: &mut [Option<Point>]) {
    let (nodes, feeders, (order, columns)) = (document.nodes(), feeders(document), ranks(document));
    let below = |index: usize, y: f64| y + PITCH.y + card_size(&nodes[index].1).y - PLAIN_CARD.y;
    let bottoms = placed.iter().enumerate().filter_map(|(index, at)| Some(below(index, at.as_ref()?.y)));
    let top = bottoms.reduce(f64::max).unwrap_or(0.0);
    let mut free_from = vec![top; nodes.len() + 1];
    for index in order {
        if placed[index].is_none() {
            let column = columns[index];
            let level_with_feeder = feeders[index].first().and_then(|&feeder| placed[feeder]).map_or(top, |at| at.y);
            let y = level_with_feeder.max(free_from[column]);
            free_from[column] = below(index, y);
            placed[index] = Some(Point::new(column as f64 * PITCH.x, y));
        }
    }
}

/// For each node, the numbers of the named outputs that its first input has come through.
fn branches(document: &Document, feeders: &[Vec<usize>]) -> Vec<EcoVec<usize>> {
    let (nodes, mut branches) = (document.nodes(), vec![EcoVec::new(); feeders.len()]);
    for index in upstream_first(feeders, &branches) {
        let Some((wire, &feeder)) = graph::wires_into(document, &nodes[index].0).zip(&feeders[index]).next() else {
            continue;
        };
        branches[index] = branches[feeder].clone();
        let number = |output| ports_of(&nodes[feeder].1).iter().position(|other| *other == output);
        branches[index].extend(wire.from.output.and_then(number));
    }
    branches
}

/// Depth first from the last nodes, which keeps a branch together, a left input above a right one, and what follows
/// a node's outputs in their order.
fn upstream_first(feeders: &[Vec<usize>], branches: &[EcoVec<usize>]) -> Vec<usize> {
    let mut feeds = vec![false; feeders.len()];
    feeders.iter().flatten().for_each(|&feeder| feeds[feeder] = true);
    let mut last_nodes: Vec<_> = (0..feeders.len()).filter(|&index| !feeds[index]).collect();
    sorting::sort_by_key(&mut last_nodes, |&index| &branches[index]);
    let mut seen = vec![false; feeders.len()];
    let mut order = Vec::new();
    // A cycle may have no last node, so every node gets its turn after those.
    for root in last_nodes.into_iter().chain(0..feeders.len()) {
        let mut pending = vec![(root, false)];
        while let Some((index, feeders_done)) = pending.pop() {
            if feeders_done {
                order.push(index);
            } else if !std::mem::replace(&mut seen[index], true) {
                pending.push((index, true));
                pending.extend(feeders[index].iter().rev().map(|&feeder| (feeder, false)));
            }
        }
    }
    order
}

/// A node stands right of all its feeders, and a source directly left of the first node that it feeds.
fn columns(feeders: &[Vec<usize>], order: &[usize]) -> Vec<usize> {
    let mut columns = vec![0; feeders.len()];
    for &index in order {
        columns[index] = feeders[index].iter().map(|&feeder| columns[feeder] + 1).max().unwrap_or(0);
    }
    let mut by_column = order.to_vec();
    sorting::sort_by_key(&mut by_column, |&index| columns[index]);
    for &index in by_column.iter().rev() {
        for &source in feeders[index].iter().filter(|&&feeder| feeders[feeder].is_empty()) {
            columns[source] = columns[index] - 1;
        }
    }
    columns
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(nodes: &str, layout: &str) -> Vec<(f64, f64)> {
        let document = Document::parse(&format!(r#"{{"drover": 1, "nodes": {nodes}, "layout": {layout}}}"#)).unwrap();
        positions(&document).iter().map(|at| (at.x / PITCH.x, at.y / PITCH.y)).collect()
    }

    #[test]
    fn rows_flow_rightwards_with_the_left_input_on_top() {
        let nodes = r#"{"a": {}, "b": {}, "c": {"inputs": ["b"]}, "d": {"inputs": ["c", "a"]}}"#;
        assert_eq!(places(nodes, "{}"), [(1.0, 1.0), (0.0, 0.0), (1.0, 0.0), (2.0, 0.0)]);
    }

    #[test]
    fn branches_stand_in_the_order_of_their_outputs() {
        let nodes = r#"{"a": {"inputs": ["s.y"]}, "b": {"inputs": ["s.x"]}, "c": {"inputs": ["b"]},
            "s": {"kind": "split", "outputs": [{"name": "x"}, {"name": "y"}]}}"#;
        assert_eq!(places(nodes, "{}"), [(1.0, 1.0), (1.0, 0.0), (2.0, 0.0), (0.0, 0.0)]);
    }

    #[test]
    fn stored_places_stay_and_the_rest_go_below() {
        let layout = r#"{"a": [400, 160], "b": "nowhere"}"#;
        assert_eq!(places(r#"{"a": {}, "b": {}}"#, layout), [(2.0, 2.0), (0.0, 3.0)]);
    }

    #[test]
    fn every_node_of_a_cycle_gets_its_own_place() {
        let nodes = r#"{"a": {"inputs": ["b"]}, "b": {"inputs": ["a", "b"]}}"#;
        assert_eq!(places(nodes, "{}"), [(2.0, 0.0), (1.0, 0.0)]);
    }
}

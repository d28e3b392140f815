//! The layered layout: columns by depth, each sorted and spaced so that its wires run as level as they can.

use std::collections::BTreeMap;

use drover_compiler::{Document, Path, Value};
use ecow::EcoString;

use super::command::Command;
use super::geometry::{GRID, Point, Rect};
use super::graph::{self, Outlet, Port, Wire};
use super::placement::{self, PITCH, PLAIN_CARD, card_size};
use super::{clipboard, groups};

const GAP: f64 = PITCH.y - PLAIN_CARD.y;
const COLUMN_GAP: f64 = 60.0;
const SWEEPS: usize = 8;
/// A longer wire gets no passage between the cards, since passages grow as the square of a workflow's length.
const LONGEST_PASSAGE: usize = 24;

/// A card, or the passage of a wire through a column.
#[derive(Default)]
struct Block {
    column: usize,
    height: f64,
    y: f64,
    /// The blocks that it is wired to, and how far below each of them it stands when that wire is level.
    left: Vec<(usize, f64)>,
    right: Vec<(usize, f64)>,
}

/// What a group covers around the corner of its cards, by the name of the node that stands for it.
type Frames = BTreeMap<EcoString, Rect>;

/// A place for each node. Each group is laid out by itself, and then placed as one large card.
pub fn arrange(document: &Document) -> Vec<(EcoString, Point)> {
    let (mut outline, mut frames, mut members) = (document.clone(), Frames::new(), BTreeMap::new());
    for group in groups::all(document) {
        let Some(head) = group.nodes.first() else { continue };
        let mut part = clipboard::copy(document, &group.nodes);
        let places = flat(&part, &Frames::new());
        Command::Move(places.clone()).apply(&mut part);
        let cards = placement::bounds(&part).into_iter().reduce(Rect::union).filter(|_| !group.is_folded);
        frames.insert(head.clone(), group.frame(cards.unwrap_or(Rect::new(Point::default(), PLAIN_CARD))));
        for (name, at) in places {
            outline.remove(&Path::node(&name));
            members.insert(name, (head.clone(), at));
        }
        outline.set(&Path::node(head), Value::object::<&str>([]));
    }
    let head = |name: &EcoString| members.get(name).map_or(name, |(head, _)| head).clone();
    for Wire { from, to, port } in graph::wires(document).filter(|wire| head(&wire.from.node) != head(&wire.to)) {
        let (leaves, enters) = (members.contains_key(&from.node), members.contains_key(&to));
        let from = if leaves { Outlet::plain(&head(&from.node)) } else { from };
        // A group has a port for each wire, after those that it has.
        let port = if enters { Port::Input(usize::MAX) } else { port };
        if leaves || enters {
            Command::Connect(Wire { from, to: head(&to), port }).apply(&mut outline);
        }
    }
    let places = flat(&outline, &frames);
    let place = |(name, _): &(EcoString, _)| {
        let inside = members.get(name).map(|&(_, at)| at).unwrap_or_default();
        Some((name.clone(), places[graph::position(&outline, &head(name))?].1 + inside))
    };
    document.nodes().iter().filter_map(place).collect()
}

/// Parts with no wire between them stand one below the other.
fn flat(document: &Document, frames: &Frames) -> Vec<(EcoString, Point)> {
    let own = |(name, node): &(EcoString, Value)| {
        frames.get(name).copied().unwrap_or(Rect::new(Point::default(), card_size(node)))
    };
    let shapes: Vec<_> = document.nodes().iter().map(own).collect();
    let (order, columns) = placement::ranks(document);
    let mut blocks = blocks(document, &columns, &shapes);
    let (mut is_placed, mut top) = (vec![false; blocks.len()], 0.0);
    for &first in &order {
        let part = part_of(&blocks, first, &mut is_placed);
        settle(&mut blocks, &part);
        let highest = part.iter().map(|&index| blocks[index].y).fold(f64::MAX, f64::min);
        part.iter().for_each(|&index| blocks[index].y += top - highest);
        top = part.iter().map(|&index| blocks[index].y + blocks[index].height + 2.0 * GAP).fold(top, f64::max);
        top = (top / GRID).round() * GRID;
    }
    let mut lefts = vec![0.0_f64; columns.len() + 1];
    columns.iter().zip(&shapes).for_each(|(&column, shape)| lefts[column + 1] = lefts[column + 1].max(shape.size().x));
    (1..lefts.len()).for_each(|column| lefts[column] += lefts[column - 1] + COLUMN_GAP);
    let places =
        blocks.iter().zip(&shapes).map(|(block, shape)| Point::new(lefts[block.column], block.y.round()) - shape.min);
    document.nodes().iter().map(|(name, _)| name.clone()).zip(places).collect()
}

/// The nodes, in their order, and then the passages.
fn blocks(document: &Document, columns: &[usize], shapes: &[Rect]) -> Vec<Block> {
    let nodes = document.nodes();
    let card = |(shape, &column): (&Rect, _)| Block { column, height: shape.size().y, ..Block::default() };
    let mut blocks: Vec<_> = shapes.iter().zip(columns).map(card).collect();
    for wire in graph::wires(document) {
        let ends = graph::position(document, &wire.from.node).zip(graph::position(document, &wire.to));
        // Only a cycle has a wire that runs backwards.
        let Some((mut from, to)) = ends.filter(|&(from, to)| columns[from] < columns[to]) else { continue };
        let mut outlet = placement::outlet(&nodes[from].1, wire.from.output.as_deref()).y - shapes[from].min.y;
        let mut link = |blocks: &mut [Block], to: usize, inlet: f64| {
            blocks[to].left.push((from, outlet - inlet));
            blocks[from].right.push((to, inlet - outlet));
            (from, outlet) = (to, 0.0);
        };
        let between = ends.map(|(from, to)| columns[from] + 1..columns[to]);
        for column in between.filter(|between| between.len() <= LONGEST_PASSAGE).unwrap_or_default() {
            let passage = blocks.len();
            blocks.push(Block { column, ..Block::default() });
            link(&mut blocks, passage, 0.0);
        }
        link(&mut blocks, to, placement::inlet(&nodes[to].1, wire.port).y - shapes[to].min.y);
    }
    blocks
}

/// The blocks that hang together with `first`, column by column.
fn part_of(blocks: &[Block], first: usize, is_placed: &mut [bool]) -> Vec<usize> {
    let (mut part, mut pending) = (Vec::new(), vec![first]);
    while let Some(index) = pending.pop() {
        if !std::mem::replace(&mut is_placed[index], true) {
            part.push(index);
            pending.extend(blocks[index].left.iter().chain(&blocks[index].right).rev().map(|&(other, _)| other));
        }
    }
    part.sort_by_key(|&index| blocks[index].column);
    part
}

/// Sweeps to the right and back. Each block goes level with the mean of its wires to the columns just passed.
fn settle(blocks: &mut [Block], part: &[usize]) {
    let columns: Vec<_> = part.chunk_by(|&a, &b| blocks[a].column == blocks[b].column).collect();
    for sweep in 0..=SWEEPS {
        let goes_right = sweep % 2 == 0;
        for turn in 0..columns.len() {
            let wish = |&index: &usize| {
                let Block { left, right, y, .. } = &blocks[index];
                let wires = if goes_right { left } else { right };
                let sum: f64 = wires.iter().map(|&(other, below)| blocks[other].y + below).sum();
                (index, if wires.is_empty() { *y } else { sum / wires.len() as f64 })
            };
            let column = columns[if goes_right { turn } else { columns.len() - 1 - turn }];
            let wishes = column.iter().map(wish).collect();
            stack(blocks, wishes);
        }
    }
}

/// Puts a column's blocks as near their wishes as their heights allow. Those that collide move as one pile.
fn stack(blocks: &mut [Block], mut wishes: Vec<(usize, f64)>) {
    // The sum of what a pile's blocks wish for the column's top, were it packed tight, and their count.
    let mut piles: Vec<(f64, usize)> = Vec::new();
    let top = |(sum, count): (f64, usize)| sum / count as f64;
    // Blocks with one wish keep the order that the last sweep gave them.
    let middle = |&(index, y): &(usize, f64)| y + blocks[index].height.min(PLAIN_CARD.y) / 2.0 + blocks[index].y * 1e-6;
    wishes.sort_by(|a, b| middle(a).total_cmp(&middle(b)));
    let mut depth = 0.0;
    for &(index, wish) in &wishes {
        let mut pile = (wish - depth, 1);
        while let Some(above) = piles.pop_if(|above| top(*above) > top(pile)) {
            pile = (pile.0 + above.0, pile.1 + above.1);
        }
        piles.push(pile);
        blocks[index].y = depth;
        depth += blocks[index].height + GAP;
    }
    let tops = piles.into_iter().flat_map(|pile| std::iter::repeat_n(top(pile), pile.1));
    wishes.iter().zip(tops).for_each(|(&(index, _), top)| blocks[index].y += top);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::model::scene;

    fn arranged(nodes: &str) -> Document {
        let mut document = Document::parse(&format!(r#"{{"drover": 1, "nodes": {nodes}}}"#)).unwrap();
        Command::Move(arrange(&document)).apply(&mut document);
        document
    }

    fn at(document: &Document, name: &str) -> Point {
        placement::positions(document)[graph::position(document, name).unwrap()]
    }

    #[test]
    fn a_join_stands_between_its_inputs_with_the_left_on_top_and_a_chain_is_level() {
        let document = arranged(
            r#"{"a": {}, "b": {}, "c": {"kind": "join", "inputs": ["b", "a"]},
                "d": {"kind": "where", "inputs": ["c"]}}"#,
        );
        assert_eq!(["b", "c", "d", "a"].map(|name| at(&document, name).y), [0.0, 40.0, 40.0, 80.0]);
    }

    #[test]
    fn a_wire_that_skips_a_column_passes_beside_its_card() {
        let document = arranged(
            r#"{"a": {}, "b": {"kind": "where", "inputs": ["a"]}, "c": {"kind": "join", "inputs": ["a", "b"]}}"#,
        );
        let wire = (at(&document, "a").y + at(&document, "c").y) / 2.0 + PLAIN_CARD.y * 0.375;
        assert!(wire < at(&document, "b").y, "{}", document.to_json());
    }

    #[test]
    fn a_group_stays_together_and_takes_one_column_once_it_is_folded() {
        let nodes = r#"{"a": {}, "b": {"inputs": ["a"]}, "c": {"inputs": ["b"]},
            "d": {"inputs": ["c"]}, "e": {"inputs": ["a"]}}"#;
        let mut document = arranged(nodes);
        groups::toggle(&document, &["b".into(), "c".into()].into()).apply(&mut document);
        Command::Move(arrange(&document)).apply(&mut document);
        let cards = scene::cards(&document, &[], &[]);
        let (group, frame) = scene::frames(&document, &cards).remove(0);
        assert!(cards.iter().all(|(name, card)| card.bounds().overlaps(frame) == group.nodes.contains(name)));
        assert_eq!(at(&document, "b").y, at(&document, "d").y);
        group.fold_or_unfold().apply(&mut document);
        Command::Move(arrange(&document)).apply(&mut document);
        assert_eq!(["a", "b", "d"].map(|name| at(&document, name).x), [0.0, 220.0, 440.0]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 100,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_cards_overlap_and_wires_run_rightwards(
            inputs in prop::collection::vec(prop::collection::vec(0..1000_usize, 0..5), 1..40)
        ) {
            let node = |(index, dice): (usize, &Vec<usize>)| {
                let earlier = dice.iter().filter_map(|die| die.checked_rem(index));
                let inputs: Vec<_> = earlier.map(|other| format!("n{other}")).collect();
                format!(r#""n{index}": {{"kind": "unionAll", "inputs": {inputs:?}}}"#)
            };
            let document = arranged(&format!("{{{}}}", Vec::from_iter(inputs.iter().enumerate().map(node)).join(",")));
            let cards = placement::bounds(&document);
            prop_assert!(cards.iter().all(|card| cards.iter().filter(|other| other.overlaps(*card)).count() == 1));
            prop_assert!(graph::wires(&document).all(|it| at(&document, &it.from.node).x < at(&document, &it.to).x));
        }
    }
}

//! The layered layout: columns by depth, each sorted and spaced so that its wires run as level as they can.

use std::collections::BTreeMap;

use drover_compiler::{Document, Value};
use ecow::EcoString;

use super::geometry::{GRID, Point, Rect};
use super::graph;
use super::placement::{self, PITCH, PLAIN_CARD, card_size, layout_value};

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
pub type Frames = BTreeMap<EcoString, Rect>;

/// Gives a workflow that has no groups or notes its whole `layout`.
pub fn lay_out(document: &mut Document) {
    let places = flat(document, &Frames::new()).into_iter().map(|(name, at)| (name, layout_value(at)));
    document.set(&["layout".into()], Value::object(places));
}

/// A place for each node. Parts with no wire between them stand one below the other.
pub fn flat(document: &Document, frames: &Frames) -> Vec<(EcoString, Point)> {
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

//! The layered layout of a workflow that may have groups.

use std::collections::BTreeMap;

use drover_canvas::layers::{Frames, flat};
use drover_compiler::{Document, Path, Value};
use ecow::EcoString;

use super::command::Command;
use super::geometry::{Point, Rect};
use super::graph::{self, Outlet, Port, Wire};
use super::placement::{self, PLAIN_CARD};
use super::{clipboard, groups};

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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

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
        let cards = scene::cards(&document);
        let (group, frame) = scene::frames(&document, &cards).remove(0);
        assert!(cards.iter().all(|(name, card)| card.bounds().overlaps(frame) == group.nodes.contains(name)));
        assert_eq!(at(&document, "b").y, at(&document, "d").y);
        group.fold_or_unfold().apply(&mut document);
        Command::Move(arrange(&document)).apply(&mut document);
        assert_eq!(["a", "b", "d"].map(|name| at(&document, name).x), [0.0, 220.0, 440.0]);
    }

    proptest! {
        #![proptest_config(crate::model::seeded(100))]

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

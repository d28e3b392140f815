//! Copied nodes travel as a workflow file of their own, so any tab or text editor can take or give them.

use drover_compiler::{Document, Path, Value, sorting};
use ecow::{EcoString, eco_format};

use super::command::Command;
use super::geometry::{Point, Rect};
use super::graph::{self, Names, Outlet, Port, Wire};
use super::groups::{self, Group};
use super::notes::{self, Note};
use super::placement::{self, PITCH, layout_path, layout_value};
use super::rename;

/// The nodes `names` with their places and whole groups, and the parameters that they mention.
pub fn copy(document: &Document, names: &Names) -> Document {
    let mut part = Document::default();
    for (name, at) in placement::of(document, names) {
        part.set(&Path::node(&name), graph::node(document, &name).clone());
        part.set(&layout_path(&name), layout_value(at));
    }
    groups::all(document)
        .iter()
        .filter(|group| group.nodes.is_subset(names))
        .for_each(|it| it.store().apply(&mut part));
    let text = part.to_json().to_lowercase();
    for (name, parameter) in document.root().get("parameters").entries() {
        if text.contains(&format!("${{{}}}", name.to_lowercase())) {
            part.set(&parameter_path(name), parameter.clone());
        }
    }
    part
}

/// Adds the nodes, groups and notes of `part`, and tells the names that the nodes get.
pub fn paste(document: &Document, mut part: Document) -> (Names, Command) {
    placement::pin(&mut part);
    unplug_missing(&mut part, document);
    rename_namesakes(document, &mut part);
    let shift = clearance(document, &part);
    let names = graph::names(&part);
    let places = placement::of(&part, &names).into_iter().map(|(name, at)| (name, at + shift)).collect();
    let known = document.root().get("parameters").entries();
    let is_new = |(name, _): &&(EcoString, Value)| known.iter().all(|(other, _)| !other.eq_ignore_ascii_case(name));
    let parameters = part.root().get("parameters").entries().iter().filter(is_new);
    let additions = (parameters.map(|(name, parameter)| (parameter_path(name), parameter)))
        .chain(part.nodes().iter().map(|(name, node)| (Path::node(name), node)))
        .map(|(path, value)| Command::Set(path, value.clone()));
    // The first move pins the nodes that were there, whose places would else depend on the new ones.
    let commands = [Command::Move(Vec::new())].into_iter().chain(additions).chain([Command::Move(places)]);
    (names, Command::Batch(commands.chain(extras(document, &part, shift)).collect()))
}

/// Numbers the nodes of `part` whose names `document` has, and tells their old and their new names.
pub fn rename_namesakes(document: &Document, part: &mut Document) -> Vec<(EcoString, EcoString)> {
    let mut renamed = Vec::new();
    for (old, _) in part.clone().nodes() {
        if graph::namesakes(document, old).next().is_some() {
            let is_free = |new: &EcoString| [document, part].iter().all(|it| graph::namesakes(it, new).count() == 0);
            let new = (2..).map(|number| eco_format!("{}_{number}", stem(old))).find(is_free).unwrap_or_default();
            rename::node(part, old, &new);
            renamed.push((old.clone(), new));
        }
    }
    renamed
}

/// The groups and notes of `part`, under keys that `document` does not use.
fn extras(document: &Document, part: &Document, shift: Point) -> Vec<Command> {
    let (mut grown, mut commands) = (document.clone(), Vec::new());
    let mut add = |make: &dyn Fn(&Document) -> Command| {
        commands.push(make(&grown));
        make(&grown).apply(&mut grown);
    };
    for group in groups::all(part) {
        add(&|grown| Group { key: groups::fresh_key(grown), ..group.clone() }.store());
    }
    for note in notes::all(part) {
        add(&|grown| Note { text: note.text.clone(), ..Note::new(grown, note.at + shift) }.store());
    }
    commands
}

fn parameter_path(name: &str) -> Path {
    Path::default().then("parameters").then(name)
}

fn stem(name: &str) -> &str {
    name.rsplit_once('_').filter(|(_, end)| end.len() < 4 && end.parse::<u32>().is_ok()).map_or(name, |(stem, _)| stem)
}

/// A wire from a node that was not copied stays only where the workflow has such a node.
fn unplug_missing(part: &mut Document, document: &Document) {
    let before = part.clone();
    for (name, _) in before.nodes() {
        let is_missing = |from: &Outlet| [document, &before].iter().all(|it| graph::position(it, &from.node).is_none());
        let loose: Vec<(Outlet, Port)> = graph::mentions(&before, name).filter(|(from, _)| is_missing(from)).collect();
        for (from, port) in loose.into_iter().rev() {
            Command::Disconnect(Wire { from, to: name.clone(), port }).apply(part);
        }
    }
}

/// How far down `part` must go to cover no card.
fn clearance(document: &Document, part: &Document) -> Point {
    let Some(whole) = placement::bounds(part).into_iter().reduce(Rect::union) else { return Point::default() };
    let mut cards = placement::bounds(document);
    sorting::sort_by(&mut cards, |a, b| a.min.y.total_cmp(&b.min.y));
    let gap = PITCH.y - placement::PLAIN_CARD.y;
    let clear = |shift: Point, card: &Rect| match card.overlaps(Rect::new(whole.min + shift, whole.size())) {
        true => Point::new(0.0, card.max.y + gap - whole.min.y),
        false => shift,
    };
    cards.iter().fold(Point::default(), clear)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = r#"{"drover": 1, "parameters": {"least": {"type": "int"}, "other": {"type": "int"}}, "nodes": {
        "a": {"kind": "read"}, "b_1": {"kind": "read"},
        "both": {"kind": "join", "inputs": ["a", "b_1"], "on": "a.x = b_1.x + ${least}"}}}"#;

    fn pasted_into(mut document: Document) -> Document {
        let part = copy(&Document::parse(FILE).unwrap(), &["b_1".into(), "both".into()].into());
        paste(&document, Document::parse(&part.to_json()).unwrap()).1.apply(&mut document);
        document
    }

    #[test]
    fn copies_get_new_names_that_their_wires_and_qualifiers_follow() {
        let before = Document::parse(FILE).unwrap();
        let after = pasted_into(before.clone());
        let join = r#"{"inputs":["a","b_2"],"kind":"join","on":"a.x = b_2.x + ${least}"}"#;
        assert_eq!(serde_json::to_string(graph::node(&after, "both_2")).unwrap(), join);
        assert_eq!(copy(&after, &graph::names(&before)), copy(&before, &graph::names(&before)));
        let cards = placement::bounds(&after);
        assert!(cards.iter().all(|card| cards.iter().filter(|other| other.overlaps(*card)).count() == 1));
    }

    #[test]
    fn another_workflow_gets_the_parameters_and_no_loose_wire() {
        let after = pasted_into(Document::default());
        assert_eq!(serde_json::to_string(graph::node(&after, "both").get("inputs")).unwrap(), r#"["","b_1"]"#);
        assert_eq!(serde_json::to_string(after.root().get("parameters")).unwrap(), r#"{"least":{"type":"int"}}"#);
    }
}

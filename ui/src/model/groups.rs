//! Groups of nodes, which can be folded into one card. They live in `layout`, so they change no script.

use drover_compiler::{Document, Value};
use ecow::EcoString;

use super::command::Command;
use super::geometry::{Point, Rect};
use super::graph::{self, Names};
use super::placement::{self, layout_path};
use super::words::t;

const PREFIX: &str = "group.";

/// It has two nodes or more, and none of another group.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Group {
    pub key: EcoString,
    pub title: EcoString,
    pub nodes: Names,
    pub is_folded: bool,
}

impl Group {
    pub fn store(&self) -> Command {
        if self.nodes.len() < 2 {
            return Command::Remove(layout_path(&self.key));
        }
        let nodes = Value::list(self.nodes.iter().map(|name| name.as_str().into()));
        let fields = [("title", self.title.as_str().into()), ("nodes", nodes)];
        let folded = self.is_folded.then_some(("folded", true.into()));
        Command::Set(layout_path(&self.key), Value::object(fields.into_iter().chain(folded)))
    }

    pub fn fold_or_unfold(self) -> Command {
        Self { is_folded: !self.is_folded, ..self }.store()
    }

    /// What is drawn around the bounds of its cards.
    pub fn frame(&self, cards: Rect) -> Rect {
        let padded = Rect::between(cards.min - Point::new(16.0, 40.0), cards.max + Point::new(16.0, 14.0));
        if self.is_folded { cards } else { padded }
    }
}

pub fn all(document: &Document) -> Vec<Group> {
    let mut taken = Names::new();
    let group = |(key, value): &(EcoString, Value)| {
        let names = value.get("nodes").items().iter().filter_map(Value::as_str).map(EcoString::from);
        let nodes = names.filter(|name| graph::position(document, name).is_some() && taken.insert(name.clone()));
        let title = value.get("title").as_str().unwrap_or_default().into();
        Group { key: key.clone(), title, nodes: nodes.collect(), is_folded: value.get("folded").is_true() }
    };
    placement::extras(document, PREFIX).map(group).filter(|group| group.nodes.len() > 1).collect()
}

/// The group that has just these nodes.
pub fn of(document: &Document, names: &Names) -> Option<Group> {
    all(document).into_iter().find(|group| group.nodes == *names)
}

pub fn fresh_key(document: &Document) -> EcoString {
    placement::fresh_key(document, PREFIX)
}

/// Dissolves the group of these nodes, or else makes one, for which they leave any other.
pub fn toggle(document: &Document, names: &Names) -> Command {
    if let Some(group) = of(document, names) {
        return Command::Remove(layout_path(&group.key));
    }
    let new = Group { key: fresh_key(document), title: t("Group").into(), nodes: names.clone(), is_folded: false };
    Command::Batch(vec![follow(document, &|name| (!names.contains(name)).then(|| name.clone())), new.store()])
}

/// Gives each member its new name, or takes it out.
pub fn follow(document: &Document, change: &dyn Fn(&EcoString) -> Option<EcoString>) -> Command {
    let changed = |group: Group| {
        let nodes: Names = group.nodes.iter().filter_map(change).collect();
        (nodes != group.nodes).then(|| Group { nodes, ..group }.store())
    };
    Command::Batch(all(document).into_iter().filter_map(changed).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{clipboard, scene};

    fn names(letters: &str) -> Names {
        letters.split(' ').map(Into::into).collect()
    }

    fn grouped() -> Document {
        let file = r#"{"drover": 1, "nodes": {"a": {}, "b": {"inputs": ["a"]}, "c": {"inputs": ["b"]}, "d": {}}}"#;
        let mut document = Document::parse(file).unwrap();
        toggle(&document, &names("a b c")).apply(&mut document);
        document
    }

    fn members_after(command: impl Fn(&Document) -> Command) -> Vec<Names> {
        let mut document = grouped();
        command(&document).apply(&mut document);
        assert_eq!(placement::extras(&document, PREFIX).count(), all(&document).len());
        all(&document).into_iter().map(|group| group.nodes).collect()
    }

    #[test]
    fn a_group_follows_its_nodes_and_needs_two() {
        assert_eq!(members_after(|_| Command::RenameNode { old: "a".into(), new: "z".into() }), [names("b c z")]);
        assert_eq!(members_after(|_| Command::RemoveNodes(names("a b"))), []);
        assert_eq!(members_after(|it| toggle(it, &names("c d"))), [names("a b"), names("c d")]);
        assert_eq!(members_after(|it| toggle(it, &names("a b c"))), []);
        let duplicate = |it: &Document| clipboard::paste(it, clipboard::copy(it, &graph::names(it))).1;
        assert_eq!(members_after(duplicate), [names("a b c"), names("a_2 b_2 c_2")]);
    }

    #[test]
    fn folded_nodes_share_one_card_and_hide_the_wires_between_them() {
        let mut document = grouped();
        all(&document).remove(0).fold_or_unfold().apply(&mut document);
        let cards: Vec<_> = scene::cards(&document).into_iter().map(|(_, card)| card).collect();
        assert!(cards[0].bounds() == cards[2].bounds() && cards[0].bounds() != cards[3].bounds());
        assert!(cards[0].is_folded_with(&cards[1]) && !cards[0].is_folded_with(&cards[3]));
    }
}

//! Renames a node or one of its outputs, and every mention of it.

use drover_compiler::components::ports_of;
use drover_compiler::spec::{self, Field, Shape};
use drover_compiler::{Document, Path, Value, rename_qualifier};
use ecow::EcoString;

use super::graph::{self, Outlet};
use super::groups;
use super::placement::layout_path;
use super::words::t;

/// A dot parts a node's name from its output's.
pub fn check_name(name: &str) -> Result<(), String> {
    if name.contains('.') { Err(t("A name cannot hold a dot.").into()) } else { Ok(()) }
}

pub fn node(document: &mut Document, old: &str, new: &str) {
    groups::follow(document, &|name| Some(if name == old { new.into() } else { name.clone() })).apply(document);
    for path_of in [Path::node, layout_path] {
        if let Some(value) = document.remove(&path_of(old)) {
            document.set(&path_of(new), value);
        }
    }
    mentions(document, old, new);
}

pub fn output(document: &mut Document, node: &str, index: usize, new: &str) {
    let path = Path::node(node).then("outputs").then(index).then("name");
    let old = EcoString::from(document.root().at(&path).text().unwrap_or_default().trim());
    document.set(&path, new.into());
    // Of two outputs with one name, the other keeps the wires.
    if !ports_of(graph::node(document, node)).contains(&old) {
        mentions(document, &format!("{node}.{old}"), &format!("{node}.{new}"));
    }
}

/// Lets the expressions of the node `name` follow an input that was `old` and is now `new`.
pub fn qualifiers(document: &mut Document, name: &str, old: &str, new: &str) {
    let node = graph::node(document, name).clone();
    let in_expressions = !node.get("inputs").items().contains(&old.into()) && node.get("aliases").items().is_empty();
    let fields = spec::component_of(&node).map_or(&[][..], |component| component.fields);
    Renaming { document, old, new, in_expressions }.record(&Path::node(name), &node, fields.iter());
}

/// `old` and `new` are spelled as in `inputs`.
fn mentions(document: &mut Document, old: &str, new: &str) {
    let (before, source) = (document.clone(), Outlet::from(old).node);
    let readers =
        before.nodes().iter().filter(|(name, _)| graph::mentions(&before, name).any(|it| it.0.node == source));
    for (name, node) in readers {
        // Elsewhere `old.x` is an alias or a struct column that happens to have the same name.
        let in_expressions = node.get("inputs").items().contains(&old.into()) && node.get("aliases").items().is_empty();
        Renaming { document, old, new, in_expressions }.record(&Path::node(name), node, spec::fields_of(node));
    }
}

struct Renaming<'a> {
    document: &'a mut Document,
    old: &'a str,
    new: &'a str,
    in_expressions: bool,
}

impl Renaming<'_> {
    fn record(&mut self, path: &Path, record: &Value, fields: impl Iterator<Item = &'static Field>) {
        for field in fields.filter(|field| !record.get(field.name).is_null()) {
            // `except` lists plain names, but they may be qualified.
            let shape = if field.name == "except" { Shape::List(&Shape::Expression) } else { field.shape };
            self.value(&path.then(field.name), record.get(field.name), shape);
        }
    }

    fn value(&mut self, path: &Path, value: &Value, shape: Shape) {
        match shape {
            Shape::NodeName => {
                let rest = value.as_str().and_then(|name| name.strip_prefix(self.old));
                if let Some(output) = rest.filter(|rest| rest.is_empty() || rest.starts_with('.')) {
                    self.document.set(path, [self.new, output].concat().as_str().into());
                }
            }
            Shape::Expression if self.in_expressions => {
                let text = value.text().unwrap_or_default();
                let renamed =
                    rename_qualifier(&text, Outlet::from(self.old).qualifier(), Outlet::from(self.new).qualifier());
                if renamed != text {
                    self.document.set(path, renamed.as_str().into());
                }
            }
            Shape::List(inner) | Shape::PerInput(inner) => {
                value.items().iter().enumerate().for_each(|(index, item)| self.value(&path.then(index), item, *inner));
            }
            Shape::ChoiceOr(_, other) => self.value(path, value, *other),
            Shape::Record(fields) => self.record(path, value, fields.iter()),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renames_wires_layout_and_qualifiers_but_not_aliases_or_literals() {
        let file = r#"{"drover": 1, "layout": {"NAME": [1, 2]}, "nodes": {
            "NAME": {"kind": "read"},
            "plain": {"kind": "join", "inputs": ["NAME", "b"], "on": "NAME.x = 'old.x'",
                "columns": [{"expr": "*", "except": ["NAME.y"]}]},
            "aliased": {"kind": "join", "inputs": ["b", "NAME"], "aliases": ["old", "r"], "on": "old.x = r.x"},
            "later": {"kind": "where", "inputs": ["b"], "after": ["NAME"], "condition": "old.x > 0"}
        }}"#;
        let mut document = Document::parse(&file.replace("NAME", "old")).unwrap();
        node(&mut document, "old", "fresh");
        assert_eq!(document, Document::parse(&file.replace("NAME", "fresh")).unwrap());
    }

    #[test]
    fn an_output_is_followed_by_its_wires_and_qualifiers_and_follows_its_node() {
        let file = r#"{"drover": 1, "nodes": {
            "NODE": {"kind": "split", "outputs": [{"name": "rest"}, {"name": "OUTPUT"}]},
            "sums": {"kind": "groupBy", "inputs": ["NODE.OUTPUT"], "keys": ["OUTPUT.x"], "grouping": [["OUTPUT.x"]]},
            "other": {"kind": "where", "inputs": ["NODE.rest"], "after": ["NODE"], "condition": "big.x > by.x"},
            "far": {"kind": "where", "inputs": ["bye.big"], "condition": "big.x > 0"}
        }}"#;
        let named = |node, output| Document::parse(&file.replace("NODE", node).replace("OUTPUT", output)).unwrap();
        let mut document = named("by", "big");
        output(&mut document, "by", 1, "large");
        assert_eq!(document, named("by", "large"));
        node(&mut document, "by", "size");
        assert_eq!(document, named("size", "large"));
    }
}

//! Every change that the editor can make to a workflow.

use drover_compiler::components::ports_of;
use drover_compiler::spec::{self, Shape};
use drover_compiler::{Diagnostic, Document, Key, Path, Value, assist};
use ecow::EcoString;

use super::engine::Engine;
use super::geometry::Point;
use super::graph::{self, Names, Outlet, Port, Wire};
use super::placement::{self, layout_path, layout_value};
use super::{groups, rename};

#[derive(Clone, Debug)]
pub enum Command {
    Set(Path, Value),
    Remove(Path),
    Fix(Diagnostic),
    AddNode {
        name: EcoString,
        kind: &'static str,
        at: Point,
    },
    Move(Vec<(EcoString, Point)>),
    RenameNode {
        old: EcoString,
        new: EcoString,
    },
    RenameParameter {
        old: EcoString,
        new: EcoString,
    },
    /// The one at `index` of a Split's `outputs`.
    RenameOutput {
        node: EcoString,
        index: usize,
        new: EcoString,
    },
    RemoveNodes(Names),
    Connect(Wire),
    Disconnect(Wire),
    /// Leads the wire's rows through a node that has no wires.
    Splice {
        name: EcoString,
        wire: Wire,
    },
    /// Several changes that are undone as one.
    Batch(Vec<Command>),
}

impl Command {
    pub fn apply(self, document: &mut Document) {
        if !matches!(
            self,
            Self::Set(..) | Self::Remove(_) | Self::Fix(_) | Self::RenameParameter { .. } | Self::Batch(_)
        ) {
            placement::pin(document);
        }
        match self {
            Self::Set(path, value) => edit(document, &path, |document| document.set(&path, value)),
            Self::Remove(path) => edit(document, &path, |document| drop(document.remove(&path))),
            Self::Fix(diagnostic) => document.apply_fix(&diagnostic),
            Self::AddNode { name, kind, at } => {
                document.set(&Path::node(&name), Value::object([("kind", kind.into())]));
                // Its text is in one engine's language, so it must say which.
                if kind == "script" {
                    document.set(&Path::node(&name).then("engine"), Engine::of(document).word().as_str().into());
                }
                document.set(&layout_path(&name), layout_value(at));
            }
            Self::Move(places) => {
                places.iter().for_each(|(name, to)| document.set(&layout_path(name), layout_value(*to)))
            }
            Self::RenameNode { old, new } => rename::node(document, &old, &new),
            Self::RenameParameter { old, new } => assist::rename_parameter(document, &old, &new),
            Self::RenameOutput { node, index, new } => rename::output(document, &node, index, &new),
            Self::RemoveNodes(names) => remove_nodes(document, &names),
            Self::Connect(wire) => connect(document, &wire),
            Self::Disconnect(wire) => disconnect(document, &wire),
            Self::Splice { name, wire } => splice(document, &name, wire),
            Self::Batch(commands) => commands.into_iter().for_each(|command| command.apply(document)),
        }
    }
}

/// Holds a port open while a later one is wired, so that a join's right input never becomes its left.
const OPEN_PORT: &str = "";

/// Makes a change at `path`. An output that it takes away takes its wires along.
fn edit(document: &mut Document, path: &[Key], change: impl FnOnce(&mut Document)) {
    let name = match path {
        [Key::Field(nodes), Key::Field(name), ..] if nodes == "nodes" => name,
        _ => return change(document),
    };
    let mut gone = ports_of(graph::node(document, name));
    change(document);
    let left = ports_of(graph::node(document, name));
    gone.retain(|output| !left.contains(output));
    if !gone.is_empty() {
        placement::pin(document);
        disconnect_all(document, |from| from.node == *name && from.output.as_ref().is_some_and(|it| gone.contains(it)));
    }
}

fn disconnect_all(document: &mut Document, is_gone: impl Fn(&Outlet) -> bool) {
    let outgoing: Vec<_> = graph::wires(document).filter(|wire| is_gone(&wire.from)).collect();
    // Last first, since removing an input renumbers those after it.
    outgoing.iter().rev().for_each(|wire| disconnect(document, wire));
}

fn remove_nodes(document: &mut Document, names: &Names) {
    disconnect_all(document, |from| names.contains(&from.node));
    groups::follow(document, &|name| (!names.contains(name)).then(|| name.clone())).apply(document);
    for name in names {
        document.remove(&Path::node(name));
        document.remove(&layout_path(name));
    }
}

fn splice(document: &mut Document, name: &EcoString, wire: Wire) {
    Command::Move(placement::room_on(document, &wire, name).unwrap_or_default()).apply(document);
    connect(document, &Wire { from: wire.from.clone(), to: name.clone(), port: Port::Input(0) });
    // A new Split has no output yet, so the old wire stays.
    let Some(from) = graph::free_outlet(document, name) else { return };
    connect(document, &Wire { from: from.clone(), ..wire.clone() });
    rename::qualifiers(document, &wire.to, &wire.from.to_string(), &from.to_string());
}

fn connect(document: &mut Document, wire: &Wire) {
    let fixed = graph::has_fixed_ports(graph::node(document, &wire.to));
    let from = Value::from(wire.from.to_string().as_str());
    rewire(document, wire, |names| match wire.port {
        Port::Input(index) if fixed || index < names.len() => {
            names.resize(names.len().max(index + 1), OPEN_PORT.into());
            names[index] = from;
        }
        Port::After if names.contains(&from) => {}
        Port::Input(_) | Port::After => names.push(from),
    });
}

fn disconnect(document: &mut Document, wire: &Wire) {
    let fixed = graph::has_fixed_ports(graph::node(document, &wire.to));
    let from = Value::from(wire.from.to_string().as_str());
    if let Port::Input(index) = wire.port {
        if graph::node(document, &wire.to).get("inputs").items().get(index) != Some(&from) {
            return;
        }
        remove_entries_of_input(document, &wire.to, index);
    }
    rewire(document, wire, |names| match wire.port {
        Port::Input(index) if fixed => names[index] = OPEN_PORT.into(),
        Port::Input(index) => drop(names.remove(index)),
        Port::After => names.retain(|name| *name != from),
    });
}

/// The later inputs move up, and what the node says about each must move with it.
fn remove_entries_of_input(document: &mut Document, name: &str, index: usize) {
    for field in spec::fields_of(graph::node(document, name)).filter(|it| matches!(it.shape, Shape::PerInput(_))) {
        document.remove(&Path::node(name).then(field.name).then(index));
    }
}

/// Changes the list of names that `wire` belongs in.
fn rewire(document: &mut Document, wire: &Wire, change: impl FnOnce(&mut Vec<Value>)) {
    let path = Path::node(&wire.to).then(if wire.port == Port::After { "after" } else { "inputs" });
    let mut names = document.root().at(&path).items().to_vec();
    change(&mut names);
    while names.pop_if(|name| name.as_str() == Some(OPEN_PORT)).is_some() {}
    if names.is_empty() {
        document.remove(&path);
    } else {
        document.set(&path, Value::list(names));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn workflow(last: &str) -> Document {
        let nodes = format!(r#"{{"a": {{"kind": "read"}}, "b": {{"kind": "read"}}, "last": {last}}}"#);
        Document::parse(&format!(r#"{{"drover": 1, "nodes": {nodes}}}"#)).unwrap()
    }

    fn wire(from: &str, port: usize) -> Wire {
        Wire { from: from.into(), to: "last".into(), port: Port::Input(port) }
    }

    fn last_after(mut document: Document, command: Command) -> String {
        command.apply(&mut document);
        serde_json::to_string(graph::node(&document, "last")).unwrap()
    }

    #[test]
    fn a_joins_right_input_stays_on_the_right() {
        let only_right = r#"{"inputs":["","b"],"kind":"join"}"#;
        assert_eq!(last_after(workflow(r#"{"kind": "join"}"#), Command::Connect(wire("b", 1))), only_right);
        let both = workflow(r#"{"kind": "join", "inputs": ["a", "b"]}"#);
        assert_eq!(last_after(both, Command::Disconnect(wire("a", 0))), only_right);
        assert_eq!(last_after(workflow(only_right), Command::Disconnect(wire("b", 1))), r#"{"kind":"join"}"#);
    }

    #[test]
    fn removing_a_node_removes_every_wire_from_it() {
        let union = workflow(r#"{"kind": "unionAll", "inputs": ["a", "a", "b"], "after": ["a"]}"#);
        assert_eq!(
            last_after(union, Command::RemoveNodes(["a".into()].into())),
            r#"{"inputs":["b"],"kind":"unionAll"}"#
        );
    }

    #[test]
    fn an_output_takes_its_wires_along() {
        let mut union = workflow(r#"{"kind": "unionAll", "inputs": ["a.rejects", "a", "b"]}"#);
        let invalid = Path::node("a").then("invalid");
        union.set(&invalid, "reject".into());
        assert_eq!(last_after(union.clone(), Command::Remove(invalid)), r#"{"inputs":["a","b"],"kind":"unionAll"}"#);
        assert_eq!(
            last_after(union, Command::RemoveNodes(["a".into()].into())),
            r#"{"inputs":["b"],"kind":"unionAll"}"#
        );
    }

    #[test]
    fn an_inputs_keys_go_with_its_wire() {
        let group =
            workflow(r#"{"kind": "coGroup", "inputs": ["a", "b"], "keys": [["x"], ["y"]], "inner": [false, true]}"#);
        let rest = r#"{"inner":[true],"inputs":["b"],"keys":[["y"]],"kind":"coGroup"}"#;
        assert_eq!(last_after(group, Command::Disconnect(wire("a", 0))), rest);
    }

    #[test]
    fn wiring_moves_no_node() {
        let mut document = workflow(r#"{"kind": "where"}"#);
        let before = placement::positions(&document);
        Command::Connect(wire("a", 0)).apply(&mut document);
        assert_eq!(placement::positions(&document), before);
    }
}

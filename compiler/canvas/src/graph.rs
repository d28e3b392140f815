//! The wiring of a workflow, as its nodes' `inputs` and `after` spell it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use drover_compiler::components::{has_plain_output, ports_of, split_input};
use drover_compiler::spec::component_of;
use drover_compiler::{Document, Value};
use ecow::{EcoString, eco_format};

pub type Names = BTreeSet<EcoString>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Wire {
    pub from: Outlet,
    pub to: EcoString,
    pub port: Port,
}

/// Where a wire begins. `inputs` spells it `node` or `node.output`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Outlet {
    pub node: EcoString,
    pub output: Option<EcoString>,
}

impl Outlet {
    pub fn plain(node: &str) -> Self {
        Self { node: node.into(), output: None }
    }

    /// What expressions call its rows.
    pub fn qualifier(&self) -> &str {
        self.output.as_ref().unwrap_or(&self.node)
    }
}

impl From<&str> for Outlet {
    fn from(input: &str) -> Self {
        let (node, output) = split_input(input);
        Self { node: node.into(), output: output.map(Into::into) }
    }
}

impl fmt::Display for Outlet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.node)?;
        self.output.iter().try_for_each(|output| write!(f, ".{output}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Port {
    /// A place in `inputs`.
    Input(usize),
    /// The node waits for the other, and takes no rows from it.
    After,
}

/// The node `name`, or null.
pub fn node<'a>(document: &'a Document, name: &str) -> &'a Value {
    document.root().get("nodes").get(name)
}

pub fn position(document: &Document, name: &str) -> Option<usize> {
    document.root().get("nodes").position(name)
}

pub fn names(document: &Document) -> Names {
    document.nodes().iter().map(|(name, _)| name.clone()).collect()
}

/// What the node `name` takes rows from or waits for, whether that exists or not.
pub fn mentions<'a>(document: &'a Document, name: &str) -> impl Iterator<Item = (Outlet, Port)> + use<'a> {
    let node = node(document, name);
    let inputs = node.get("inputs").items().iter().enumerate().map(|(index, from)| (from, Port::Input(index)));
    let after = node.get("after").items().iter().map(|from| (from, Port::After));
    inputs.chain(after).filter_map(|(from, port)| Some((Outlet::from(from.as_str()?), port)))
}

/// The wires into the node `name` that come from nodes that exist.
pub fn wires_into<'a>(document: &'a Document, name: &'a EcoString) -> impl Iterator<Item = Wire> + 'a {
    let exists = |(from, _): &(Outlet, Port)| position(document, &from.node).is_some();
    mentions(document, name).filter(exists).map(|(from, port)| Wire { from, to: name.clone(), port })
}

pub fn wires(document: &Document) -> impl Iterator<Item = Wire> {
    document.nodes().iter().flat_map(|(name, _)| wires_into(document, name))
}

/// Whether each input has a meaning of its own, as a join's left and right do.
pub fn has_fixed_ports(node: &Value) -> bool {
    component_of(node).is_some_and(|component| component.inputs.start() == component.inputs.end())
}

/// How many input ports a node shows. One that takes any number always has a spare.
pub fn port_count(node: &Value) -> usize {
    let wired = node.get("inputs").items().len();
    component_of(node)
        .map_or(wired, |component| (wired + 1).clamp(*component.inputs.start(), *component.inputs.end()).max(wired))
}

/// The names of a node's first ports, where their order matters.
pub fn port_names(node: &Value) -> &'static [&'static str] {
    if component_of(node).is_some_and(|component| component.inputs == (2..=2)) { &["left", "right"] } else { &[] }
}

pub fn gives_rows(node: &Value) -> bool {
    component_of(node).is_none_or(|component| component.gives_rows)
}

/// A Script gives no rows, but other nodes can wait for it. A Set comes before them all anyway.
pub fn shows_plain_outlet(node: &Value) -> bool {
    has_plain_output(node) && component_of(node).is_none_or(|component| component.kind != "set")
}

/// Where the node `name` gives rows, the plain output first.
pub fn outlets(name: &EcoString, node: &Value) -> impl Iterator<Item = Outlet> {
    let plain = (gives_rows(node) && has_plain_output(node)).then_some(None);
    plain.into_iter().chain(ports_of(node).into_iter().map(Some)).map(|output| Outlet { node: name.clone(), output })
}

/// The outlet that is meant by the node itself: the plain one, or else the first with no wire, or else the last.
pub fn free_outlet(document: &Document, name: &EcoString) -> Option<Outlet> {
    let is_free = |outlet: &Outlet| outlet.output.is_none() || wires(document).all(|wire| wire.from != *outlet);
    let all = || outlets(name, node(document, name));
    all().find(is_free).or_else(|| all().last())
}

/// The port for a wire that is dropped on the node itself: the first free one, or else the last.
pub fn free_port(document: &Document, name: &str) -> Option<usize> {
    let node = node(document, name);
    let is_free = |&index: &usize| {
        let from = node.get("inputs").items().get(index).and_then(Value::as_str);
        from.and_then(|from| position(document, split_input(from).0)).is_none()
    };
    (0..port_count(node)).find(is_free).or(port_count(node).checked_sub(1))
}

pub fn would_close_a_cycle(document: &Document, wire: &Wire) -> bool {
    upstream(document, &wire.from.node).contains(&wire.to)
}

/// The node `name`, and all that it depends on.
pub fn upstream(document: &Document, name: &EcoString) -> Names {
    reach(name, wires(document).map(|wire| (wire.to, wire.from.node)))
}

/// The node `name`, and all that depends on it.
pub fn downstream(document: &Document, name: &EcoString) -> Names {
    reach(name, wires(document).map(|wire| (wire.from.node, wire.to)))
}

fn reach(start: &EcoString, ways: impl Iterator<Item = (EcoString, EcoString)>) -> Names {
    let mut next = BTreeMap::<_, Vec<_>>::new();
    ways.for_each(|(from, to)| next.entry(from).or_default().push(to));
    let (mut reached, mut pending) = (Names::new(), vec![start.clone()]);
    while let Some(name) = pending.pop() {
        pending.extend(next.remove(&name).unwrap_or_default());
        reached.insert(name);
    }
    reached
}

/// Hive ignores letter case in names, so the editor does not make two that differ only in that.
pub fn namesakes<'a>(document: &'a Document, name: &str) -> impl Iterator<Item = &'a EcoString> {
    document.nodes().iter().map(|(other, _)| other).filter(move |other| other.eq_ignore_ascii_case(name))
}

/// A name such as `group_by_1`. The number keeps it clear of HiveQL's keywords.
pub fn fresh_name(document: &Document, kind: &str) -> EcoString {
    let stem: String = kind.chars().flat_map(|c| c.is_uppercase().then_some('_').into_iter().chain([c])).collect();
    let mut names = (1..).map(|number| eco_format!("{}_{number}", stem.to_ascii_lowercase()));
    names.find(|name| namesakes(document, name).next().is_none()).unwrap_or_default()
}

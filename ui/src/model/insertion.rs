//! Where a new node goes, and how it is wired.

use drover_compiler::Document;
use drover_compiler::components::Component;
use drover_compiler::sorting;
use ecow::EcoString;

use super::command::Command;
use super::geometry::Point;
use super::graph::{self, Outlet, Port, Wire};
use super::placement::{self, PITCH};
use super::selection::Selection;

#[derive(Clone, Debug, PartialEq)]
pub enum Site {
    /// Wired as the selection suggests. With none, it stands at the first free place below this one.
    Beside(Selection, Point),
    At(Point),
    /// Where a wire from this outlet was dropped.
    From(Outlet, Point),
    On(Wire, Point),
}

impl Site {
    pub fn suits(&self, component: &Component) -> bool {
        matches!(self, Self::Beside(..) | Self::At(_)) || *component.inputs.end() > 0
    }
}

pub fn add(document: &Document, name: &EcoString, component: &Component, site: Site) -> Command {
    let node = |at| Command::AddNode { name: name.clone(), kind: component.kind, at };
    let (at, feeders) = match site {
        Site::At(at) => (at, Vec::new()),
        Site::From(outlet, at) => (at, vec![outlet]),
        Site::On(wire, at) => return Command::Batch(vec![node(at), Command::Splice { name: name.clone(), wire }]),
        Site::Beside(Selection::Wire(wire), _) if wire.port != Port::After && *component.inputs.end() > 0 => {
            let at = placement::of(document, &[wire.from.node.clone()].into())[0].1;
            return add(document, name, component, Site::On(wire, at));
        }
        Site::Beside(selection, fallback) => {
            let (wanted, feeders) = beside(document, component, &selection).unwrap_or((fallback, Vec::new()));
            (placement::free_spot(document, wanted), feeders)
        }
    };
    let wire = |(index, from)| Command::Connect(Wire { from, to: name.clone(), port: Port::Input(index) });
    Command::Batch([node(at)].into_iter().chain(feeders.into_iter().enumerate().map(wire)).collect())
}

/// The selected nodes feed the new one from the top down, as many as it takes. If none can, it stands below them.
fn beside(document: &Document, component: &Component, selection: &Selection) -> Option<(Point, Vec<Outlet>)> {
    let mut selected = placement::of(document, &selection.names());
    sorting::sort_by(&mut selected, |(_, a), (_, b)| a.y.total_cmp(&b.y));
    let feeders = selected.iter().filter_map(|(name, at)| Some((*at, graph::free_outlet(document, name)?)));
    let (places, outlets): (Vec<_>, Vec<_>) = feeders.take(*component.inputs.end()).unzip();
    let wanted = match places.iter().map(|at| at.x).reduce(f64::max) {
        Some(x) => Point::new(x + PITCH.x, places.iter().map(|at| at.y).sum::<f64>() / places.len() as f64),
        None => selected.last()?.1 + Point::new(0.0, PITCH.y),
    };
    Some((wanted, outlets))
}

/// Whether the node `name` can be dropped on a wire: it takes rows, gives rows, and has no wire yet.
pub fn is_loose(document: &Document, name: &EcoString) -> bool {
    let node = graph::node(document, name);
    graph::port_count(node) > 0
        && graph::gives_rows(node)
        && graph::wires(document).all(|wire| wire.to != *name && wire.from.node != *name)
}

#[cfg(test)]
mod tests {
    use drover_compiler::Value;
    use drover_compiler::spec::component_of;

    use super::*;

    const JOINED: &str = r#"{"drover": 1, "layout": {"a": [0, 100], "b": [0, 0], "both": [200, 0], "out": [400, 0]},
        "nodes": {"a": {"kind": "read"}, "b": {"kind": "read"}, "out": {"kind": "store", "inputs": ["both"]},
            "both": {"kind": "join", "inputs": ["b", "a"], "on": "a.id = b.id"}}}"#;

    fn with(kind: &str, selection: Selection) -> Document {
        let mut document = Document::parse(JOINED).unwrap();
        let component = component_of(&Value::object([("kind", kind.into())])).unwrap();
        add(&document, &"new".into(), component, Site::Beside(selection, Point::default())).apply(&mut document);
        document
    }

    fn spelled(document: &Document, name: &str) -> String {
        serde_json::to_string(graph::node(document, name)).unwrap()
    }

    #[test]
    fn selected_nodes_feed_a_new_one_from_the_top_down() {
        let both = Selection::of(["a".into(), "b".into()].into());
        assert_eq!(spelled(&with("join", both.clone()), "new"), r#"{"inputs":["b","a"],"kind":"join"}"#);
        assert_eq!(spelled(&with("where", both.clone()), "new"), r#"{"inputs":["b"],"kind":"where"}"#);
        assert_eq!(spelled(&with("read", both), "new"), r#"{"kind":"read"}"#);
    }

    #[test]
    fn a_node_on_a_wire_takes_over_its_port_and_its_qualifier_and_gets_room() {
        let wire = Wire { from: "a".into(), to: "both".into(), port: Port::Input(1) };
        let document = with("where", Selection::Wire(wire));
        assert_eq!(spelled(&document, "new"), r#"{"inputs":["a"],"kind":"where"}"#);
        assert_eq!(spelled(&document, "both"), r#"{"inputs":["b","new"],"kind":"join","on":"new.id = b.id"}"#);
        let layout = serde_json::to_string(document.root().get("layout")).unwrap();
        assert_eq!(layout, r#"{"a":[0,100],"b":[0,0],"both":[400,0],"new":[200,100],"out":[600,0]}"#);
    }
}

//! The wiring: which nodes each one needs, cycles, and the order in which to take them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use ecow::EcoString;
use foldhash::HashMap;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use smallvec::SmallVec;

use super::{Place, Report};
use crate::components::{Component, has_plain_output, ports_of, split_input};
use crate::diagnostic::{Edit, Problem, nearest};
use crate::document::Value;
use crate::plan::NodeId;

type Nodes<'a> = &'a [(EcoString, Value)];
type Components<'a> = &'a [Option<&'static Component>];
/// `None` stands for a name that no node has.
type Links = SmallVec<[Option<NodeId>; 2]>;

pub struct Graph {
    inputs: Vec<Links>,
    after: Vec<Links>,
    /// The members of each cycle, under the first of them in `order`.
    cycles: HashMap<NodeId, Vec<NodeId>>,
    pub order: Vec<NodeId>,
}

impl Graph {
    pub fn build(nodes: Nodes, components: Components) -> Self {
        let ids: HashMap<&str, NodeId> = nodes.iter().enumerate().map(|(id, (name, _))| (name.as_str(), id)).collect();
        let links = |field: &str| -> Vec<Links> {
            let id_of = |name: &Value| ids.get(split_input(name.as_str()?).0).copied();
            nodes.iter().map(|(_, node)| node.get(field).items().iter().map(id_of).collect()).collect()
        };
        let mut graph =
            Self { inputs: links("inputs"), after: links("after"), cycles: HashMap::default(), order: Vec::new() };
        graph.sort(components);
        graph
    }

    pub fn inputs(&self, id: NodeId) -> &[Option<NodeId>] {
        &self.inputs[id]
    }

    pub fn needs(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.inputs[id].iter().chain(&self.after[id]).flatten().copied()
    }

    /// Settings first, since they hold everywhere. Stores last, so that reads see the data as the run found it.
    fn sort(&mut self, components: Components) {
        let count = components.len();
        let mut edges = DiGraph::<(), ()>::with_capacity(count, count);
        (0..count).for_each(|_| _ = edges.add_node(()));
        let rank = |id: NodeId| match components[id].map(|component| component.kind) {
            Some("set") => 0,
            Some("script") => 1,
            Some("read") => 2,
            Some("store") => 4,
            _ => 3,
        };
        let mut waiting = vec![0_usize; count];
        for id in (0..count).filter(|&id| rank(id) > 0) {
            for need in self.needs(id) {
                edges.add_edge(NodeIndex::new(need), NodeIndex::new(id), ());
                waiting[id] += 1;
            }
        }
        let mut ready: BinaryHeap<_> =
            (0..count).filter(|&id| waiting[id] == 0).map(|id| Reverse((rank(id), id))).collect();
        while let Some(Reverse((_, id))) = ready.pop() {
            self.order.push(id);
            for next in edges.neighbors(NodeIndex::new(id)).map(NodeIndex::index) {
                waiting[next] -= 1;
                if waiting[next] == 0 {
                    ready.push(Reverse((rank(next), next)));
                }
            }
        }
        if self.order.len() == count {
            return;
        }
        for group in kosaraju_scc(&edges).into_iter().rev().filter(|group| waiting[group[0].index()] > 0) {
            let mut members: Vec<NodeId> = group.iter().map(|member| member.index()).collect();
            members.sort_unstable();
            self.order.extend(&members);
            if members.len() > 1 || edges.contains_edge(group[0], group[0]) {
                self.cycles.insert(members[0], members);
            }
        }
    }

    pub fn report_faults(&self, report: &mut Report, id: NodeId, nodes: Nodes, components: Components) {
        let (name, fields) = (&nodes[id].0, Place::new(&nodes[id].1));
        if name.trim().is_empty() || name.contains(|c: char| c == '.' || c.is_control()) {
            report.add(fields, Problem::bad_node_name(name));
        }
        if let Some(members) = self.cycles.get(&id) {
            let names: Vec<&str> = members.iter().map(|&member| nodes[member].0.as_str()).collect();
            let is_wired = self.inputs[id].iter().flatten().any(|input| members.contains(input));
            report.add(fields.get(if is_wired { "inputs" } else { "after" }), Problem::cycle(names.join("`, `")));
        }
        let inputs = fields.get("inputs");
        for (place, link) in
            inputs.items().zip(&self.inputs[id]).chain(fields.get("after").items().zip(&self.after[id]))
        {
            if let (None, Some(typed)) = (link, place.value.as_str().filter(|_| place.is_set())) {
                let others = nodes.iter().map(|(other, _)| other.as_str()).filter(|other| other != name);
                let fix = report.wants_fixes().then(|| nearest(typed, others)).flatten();
                report.add_fixable(place, Problem::unknown_node(typed), fix.map(|name| Edit::Replace(name.into())));
            }
        }
        for (place, link) in inputs.items().zip(&self.inputs[id]) {
            match link.and_then(|input| Some((&nodes[input], components[input]?))) {
                Some(((name, input), component)) if !component.gives_rows_in(input) => {
                    report.add(place, Problem::gives_no_rows(name))
                }
                Some(((name, input), _)) => report_port(report, place, name, input),
                None => {}
            }
        }
        let (Some(component), Value::List(_) | Value::Null) = (components[id], inputs.value) else { return };
        let wired = inputs.items().filter(|input| input.is_set()).count();
        if !component.inputs.contains(&wired) || wired < inputs.items().len() {
            let wanted = match (*component.inputs.start(), *component.inputs.end()) {
                (0, 0) => "no input",
                (1, 1) => "one input",
                (_, 2) => "two inputs",
                (0, _) => "no blank input",
                (1, _) => "one input or more, none of them blank",
                _ => "two inputs or more, none of them blank",
            };
            // A misspelt `inputs` is reported as an unknown field.
            let is_misspelt =
                inputs.value.is_null() && nearest("inputs", fields.entries().map(|(key, _)| key.as_str())).is_some();
            if !is_misspelt {
                report.add(inputs, Problem::input_count(component.title, wanted, wired));
            }
        }
    }
}

/// Reports a wire from an output that the node `name` lacks.
fn report_port(report: &mut Report, wire: Place, name: &str, node: &Value) {
    let (typed, has_plain) = (wire.value.as_str().unwrap_or(""), has_plain_output(node));
    if typed == name && has_plain {
        return;
    }
    let ports = ports_of(node).into_iter().map(|port| format!("{name}.{port}"));
    let outputs: Vec<String> = has_plain.then(|| name.into()).into_iter().chain(ports).collect();
    if !outputs.is_empty() && outputs.iter().all(|output| output != typed) {
        let fix = nearest(typed, outputs.iter().map(String::as_str)).map(|output| Edit::Replace(output.into()));
        report.add_fixable(wire, Problem::unknown_output(typed, outputs.join("`, `")), fix);
    }
}

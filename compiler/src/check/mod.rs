//! From a document to a plan and its diagnostics. A broken node gives one diagnostic, and passes on what is known.

mod array_queries;
mod bind;
mod calls;
mod comparisons;
mod engines;
mod graph;
mod items;
mod lints;
mod node;
mod operators;
mod overlap;
mod parameters;
mod place;
mod queries;
mod relation;
mod scope;
mod shape;
mod windows;

use std::sync::Arc;

use ecow::EcoString;

pub use lints::may_be_encoding;
pub use node::{Node, unused_name};
pub use place::{Place, Report};
pub use relation::{Relation, Rest};
pub use scope::{Scope, Side};
pub use windows::Windows;

use crate::components::Component;
use crate::diagnostic::{Edit, Problem, nearest};
use crate::plan::usage::Usage;
use crate::plan::{
    Engine, HiveVersion, Inputs, NodeId, NodeInfo, Op, Operator, OperatorId, Origin, Plan, Schema, pruning,
};
use crate::sorting;
use crate::spec::{self, Shape};
use crate::{Diagnostic, Document, Options, components, limits};
use graph::Graph;
use parameters::Parameters;

/// Columns that are used from a table that declares none, each with its Read.
type Guesses = Vec<(NodeId, EcoString)>;

pub fn check(document: &Document, options: &Options) -> (Plan, Vec<Diagnostic>) {
    let mut checker = Checker::run(document, options, None);
    if !checker.guesses.is_empty() {
        sorting::sort_by_key(&mut checker.guesses, |(read, _)| *read);
        checker = Checker::run(document, options, Some(checker.guesses));
    }
    let Checker { mut plan, report, parameters, query_parts, .. } = checker;
    plan.has_bag_queries = query_parts > 0;
    plan.unbound = parameters.unbound();
    (plan, report.diagnostics)
}

/// The report tells where a column goes whose name is dyed.
pub fn trace(document: &Document) -> Report {
    Checker::run(document, &Options::default(), None).report
}

pub struct Checker {
    pub plan: Plan,
    pub report: Report,
    parameters: Parameters,
    guesses: Guesses,
    /// The Outputs with a target so far.
    stores: Vec<OperatorId>,
    /// The names that this node leaves to Hive, as in [`NodeInfo`].
    unqualified: Vec<EcoString>,
    /// Those that have work in this workflow.
    engines: Vec<Engine>,
    /// The first pass collects the guesses, and the second declares them.
    is_guessing: bool,
    columns_so_far: usize,
    /// Counted against [`limits::QUERY_PARTS`].
    query_parts: usize,
    queries_in_node: usize,
    /// The number of errors before this node, if all that it needs is sound.
    errors_if_sound: Option<usize>,
}

impl Checker {
    fn run(document: &Document, options: &Options, guesses: Option<Guesses>) -> Self {
        let root = Place::new(document.root());
        let mut report = Report::default();
        shape::check(&mut report, root, Shape::Record(spec::WORKFLOW));
        let parameters = Parameters::declare(&mut report, root, options);
        let plan = Plan { origin: Arc::new(Origin::new(document, options)), ..Plan::default() };
        let is_guessing = guesses.is_none();
        let mut checker = Self {
            plan,
            report,
            parameters,
            guesses: guesses.unwrap_or_default(),
            stores: Vec::new(),
            unqualified: Vec::new(),
            engines: Vec::new(),
            is_guessing,
            columns_so_far: 0,
            query_parts: 0,
            queries_in_node: 0,
            errors_if_sound: None,
        };
        checker.heading(root, options);
        if document.nodes().len() > limits::NODES {
            checker.report.add(root.get("nodes"), Problem::too_many("nodes", limits::NODES));
        } else {
            checker.nodes(document);
        }
        checker
    }

    fn heading(&mut self, root: Place, options: &Options) {
        self.plan.name = root.get("name").text().unwrap_or_default().as_ref().into();
        self.plan.note = root.get("note").text().unwrap_or_default().as_ref().into();
        let engine = options.engine.as_deref().or(root.get("engine").value.as_str());
        self.plan.engine = engine.and_then(Engine::named).unwrap_or_default();
        if let Some(other) = options.engine.as_deref().filter(|word| Engine::named(word).is_none()) {
            self.report.add(root.get("engine"), Problem::unknown_choice(other, "`hive` or `pig`"));
        }
        let version = root.get("hiveVersion");
        if let Some(typed) = version.text() {
            self.plan.hive_version = HiveVersion::named(typed.trim()).unwrap_or_else(|| {
                let choices = HiveVersion::ALL.map(HiveVersion::name).join("`, `");
                self.report.add(version, Problem::unknown_choice(&typed, format_args!("`{choices}`")));
                HiveVersion::default()
            });
        }
        let zone = root.get("timeZone");
        self.plan.session.time_zone = zone.text().map(|zone| zone.trim().into());
        self.plan.other_session = self.plan.session.clone();
        if let Some(name) = self.plan.session.time_zone.as_deref().filter(|name| !lints::may_be_time_zone(name)) {
            self.report.add(zone, Problem::unknown_time_zone(name));
        }
    }

    fn nodes(&mut self, document: &Document) {
        let nodes = document.nodes();
        let components: Vec<_> = nodes.iter().map(|(_, node)| spec::component_of(node)).collect();
        let graph = Graph::build(nodes, &components);
        self.plan.nodes =
            nodes.iter().map(|(name, _)| NodeInfo { name: name.clone(), ..NodeInfo::default() }).collect();
        self.engines = engines::assign(&mut self.plan, nodes, &components);
        let usual = self.plan.engine;
        self.plan.operators.reserve(2 * nodes.len());
        // What an input that is missing reads from.
        self.plan.operators.push(Operator { node: 0, op: Op::Union, inputs: Inputs::new(), schema: Schema::default() });
        for &id in &graph.order {
            let (name, fields) = (&nodes[id].0, Place::new(&nodes[id].1));
            let errors = self.report.enter(name);
            let needs = graph.needs(id).collect::<Vec<_>>();
            self.errors_if_sound = needs.iter().all(|&need| self.plan.nodes[need].is_sound).then_some(errors);
            self.queries_in_node = 0;
            self.plan.switch_to(self.plan.nodes[id].engine.unwrap_or(usual));
            let mut rows = Relation::lost();
            graph.report_faults(&mut self.report, id, nodes, &components);
            if let Some(component) = self.component(fields, components[id]) {
                let wires = fields.value.get("inputs").items();
                let input = |index: usize| match graph.inputs(id).get(index) {
                    Some(&Some(input)) => match components::split_input(wires[index].as_str().unwrap_or("")) {
                        (name, None) => (name, self.plan.nodes[input].rows.clone()),
                        (_, Some(port)) => (port, self.plan.nodes[input].port(port).cloned().unwrap_or_default()),
                    },
                    _ => ("", Relation::lost()),
                };
                let count = graph.inputs(id).len().clamp(*component.inputs.start(), *component.inputs.end());
                let inputs: smallvec::SmallVec<[_; 2]> = (0..count).map(input).collect();
                rows = (component.lower)(&mut Node { id, fields, inputs: &inputs, checker: self });
            }
            if !self.has_room_for(&rows, fields) {
                rows = Relation::lost();
            }
            let is_sound = self.is_sound();
            let note = fields.get("note").text().unwrap_or_default().as_ref().into();
            let info = &mut self.plan.nodes[id];
            info.unqualified = std::mem::take(&mut self.unqualified);
            (info.note, info.needs, info.is_sound, info.rows) = (note, needs, is_sound, rows);
        }
        self.plan.switch_to(usual);
        self.plan.order.clone_from(&graph.order);
        overlap::check(&mut self.plan, &mut self.report, nodes);
        self.unfiltered_partitions(document);
        self.loose_ends(document, &graph);
    }

    /// Checks a node's fields against its kind's.
    fn component(&mut self, fields: Place, component: Option<&'static Component>) -> Option<&'static Component> {
        let errors = self.report.errors;
        match (component, fields.get("kind").value.as_str()) {
            (None, Some(kind)) => {
                let fix = nearest(kind, components::ALL.iter().map(|component| component.kind));
                self.report.add_fixable(
                    fields.get("kind"),
                    Problem::unknown_kind(kind),
                    fix.map(|kind| Edit::Replace(kind.into())),
                );
            }
            _ => shape::check_node(&mut self.report, fields, component),
        }
        self.report.is_malformed = self.report.errors > errors;
        component
    }

    /// Whether no error has been found so far in the node that is being checked, or before it.
    fn is_sound(&self) -> bool {
        self.errors_if_sound == Some(self.report.errors)
    }

    fn has_room_for(&mut self, relation: &Relation, fields: Place) -> bool {
        let was_full = self.columns_so_far > limits::ALL_COLUMNS;
        self.columns_so_far += relation.schema.len();
        if relation.width > limits::COLUMNS {
            self.report.add(fields, Problem::too_many("columns in one node", limits::COLUMNS));
        } else if self.columns_so_far > limits::ALL_COLUMNS && !was_full {
            self.report.add(fields, Problem::too_many("columns in all nodes together", limits::ALL_COLUMNS));
        }
        relation.width <= limits::COLUMNS && self.columns_so_far <= limits::ALL_COLUMNS
    }

    fn unfiltered_partitions(&mut self, document: &Document) {
        if self.plan.sources().all(|(_, source)| source.storage.partitions.is_empty()) {
            return;
        }
        let is_strict =
            [&self.plan.session, &self.plan.other_session].iter().any(|it| it.is_strict_about("no.partition.filter"));
        let usage = Usage::of(&self.plan, false);
        let filters = pruning::partition_filters(&self.plan, &usage);
        let mut reported = None;
        for (id, source) in self.plan.sources().filter(|(id, _)| usage.is_live(*id) && filters[*id].is_none()) {
            let node = self.plan.operators[id].node;
            let (name, fields) = (&document.nodes()[node].0, Place::new(&document.nodes()[node].1));
            let problem = match source.storage.schema.get(source.storage.width()) {
                _ if reported.replace(node) == Some(node) => continue,
                Some(key) if is_strict => Problem::strict_partitions(&key.name),
                Some(key) if !fields.get("allPartitions").value.is_true() => Problem::all_partitions(&key.name),
                _ => continue,
            };
            self.report.enter(name);
            self.report.add(fields.get("partitionKeys"), problem);
        }
    }

    /// Gives an output to each sound node that no sound node reads, so that a draft shows its query.
    fn loose_ends(&mut self, document: &Document, graph: &Graph) {
        let mut readers = vec![(false, false); self.plan.nodes.len()];
        for &id in &graph.order {
            for &input in graph.inputs(id).iter().flatten() {
                readers[input] = (true, readers[input].1 || self.plan.nodes[id].is_sound);
            }
        }
        let may_lack_edges = self.report.errors > 0;
        for &id in &graph.order {
            let ((name, fields), (is_read, is_soundly_read)) = (&document.nodes()[id], readers[id]);
            let Some(component) = spec::component_of(fields) else { continue };
            let is_query = component.gives_rows_in(fields) && !matches!(component.kind, "store" | "assert");
            if is_soundly_read || !is_query || !self.plan.nodes[id].is_sound {
                continue;
            }
            let fields = Place::new(fields);
            let has_effect = fields.get("dropAtEnd").value.is_true()
                || fields.get("table").is_set() && fields.get("location").is_set();
            if !is_read && !has_effect && !may_lack_edges {
                self.report.enter(name);
                let problem = if component.is_map_reduce() { Problem::output_unused } else { Problem::never_stored };
                self.report.add(fields, problem());
            }
            let info = &self.plan.nodes[id];
            let first_port = info.ports.first().map(|(_, relation)| relation);
            let rows = first_port.filter(|_| !components::has_plain_output(fields.value)).unwrap_or(&info.rows).clone();
            Node { id, fields, inputs: &[], checker: self }.output(&rows, None);
        }
    }
}

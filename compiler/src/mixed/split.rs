//! Makes a plan of its own for each part, with only that part's nodes.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::cut::{Cut, Share};
use super::handover::{self, Handover};
use super::sessions::{self, Lasting};
use super::{Part, Work};
use crate::Diagnostic;
use crate::backend;
use crate::diagnostic::Problem;
use crate::plan::rewriter::Rewriter;
use crate::plan::usage::Usage;
use crate::plan::{Engine, Expr, Kind, NodeId, NodeInfo, Op, OperatorId, Plan, pruning};

pub struct Splitter<'a> {
    plan: &'a Plan,
    cut: Cut,
    usage: Usage,
    /// By node, its place in the plan's order.
    ranks: Vec<usize>,
    scripts: Vec<Lasting>,
}

/// An operator whose rows another part reads, and whether that has another engine.
type Crossing = (OperatorId, bool);

impl<'a> Splitter<'a> {
    pub fn new(plan: &'a Plan, cut: Cut, with_loose_ends: bool) -> Self {
        let mut ranks = vec![0; plan.nodes.len()];
        plan.order.iter().enumerate().for_each(|(rank, &node)| ranks[node] = rank);
        Self { plan, cut, usage: Usage::of(plan, with_loose_ends), ranks, scripts: sessions::of_scripts(plan) }
    }

    /// What an operator reads from other parts.
    fn crossings(&self, id: OperatorId) -> impl Iterator<Item = Crossing> {
        let inputs = self.plan.operators[id].inputs.iter().filter(move |_| self.usage.is_live(id));
        inputs.filter_map(move |&input| {
            let [from, to] = [self.cut.part_of[input]?, self.cut.part_of[id]?];
            (from != to).then(|| (input, self.cut.parts[from].engine != self.cut.parts[to].engine))
        })
    }

    /// The nodes that need a column which cannot reach them.
    pub fn refusals(&self) -> BTreeMap<NodeId, Problem> {
        let refusal = |(input, changes_engine): Crossing| {
            let source = &self.plan.operators[input];
            let name = &self.plan.nodes[source.node].name;
            self.usage.columns(input).find_map(|it| handover::refusal(name, &source.schema[it], changes_engine))
        };
        let (mut refusals, mut is_lost) = (BTreeMap::new(), vec![false; self.plan.operators.len()]);
        for (id, operator) in self.plan.operators.iter().enumerate() {
            is_lost[id] = operator.inputs.iter().any(|&input| is_lost[input]);
            if let Some(problem) = self.crossings(id).find_map(refusal).filter(|_| !is_lost[id]) {
                is_lost[id] = true;
                refusals.insert(operator.node, problem);
            }
        }
        refusals
    }

    pub fn parts(&self, diagnostics: &mut Vec<Diagnostic>) -> Vec<Part> {
        let handover = |crossing @ (id, changes_engine)| {
            (crossing, Handover::new(self.plan, id, changes_engine, |column| self.usage.needs(id, column)))
        };
        let crossings: BTreeSet<_> = (0..self.plan.operators.len()).flat_map(|id| self.crossings(id)).collect();
        let handovers: BTreeMap<_, _> = crossings.into_iter().map(handover).collect();
        let filters = self.lost_filters(&handovers);
        let part = |(number, share): (usize, &Share)| {
            let work = match share.engine {
                Some(engine) => {
                    let plan = Plan { part: number + 1, ..self.plan_of(share, engine, &handovers, &filters) };
                    Work::Engine(backend::of_engine(plan, diagnostics))
                }
                None => Work::Program(share.operators[0]),
            };
            Part { needs: share.needs.clone(), work }
        };
        self.cut.parts.iter().enumerate().map(part).collect()
    }

    /// By Scan, the filter on its partitions, where some of that lies in other parts and its engine can apply it.
    fn lost_filters(&self, handovers: &BTreeMap<Crossing, Handover>) -> Vec<Option<Expr>> {
        let mut filters = pruning::partition_filters(self.plan, &self.usage);
        let mut leaves = vec![false; filters.len()];
        handovers.keys().for_each(|&(id, _)| leaves[id] = true);
        for (id, operator) in self.plan.operators.iter().enumerate().rev() {
            operator.inputs.iter().for_each(|&input| leaves[input] |= leaves[id]);
            let is_pig = self.plan.nodes[operator.node].engine == Some(Engine::Pig);
            let mut is_foreign = |part: &Expr| match part.kind {
                Kind::Opaque { .. } => true,
                Kind::Call { function, .. } => is_pig && crate::pig_support::of_function(function) != Some(""),
                _ => false,
            };
            let is_lost = leaves[id] && matches!(operator.op, Op::Scan(_));
            filters[id].take_if(|filter| !is_lost || filter.has(&mut is_foreign));
        }
        filters
    }

    fn plan_of(
        &self,
        share: &Share,
        engine: Engine,
        handovers: &BTreeMap<Crossing, Handover>,
        filters: &[Option<Expr>],
    ) -> Plan {
        let whole = self.plan;
        let taken: BTreeSet<Crossing> = share.operators.iter().flat_map(|&id| self.crossings(id)).collect();
        let mut session = sessions::of_sets(whole, &self.usage, share, engine);
        let last_rank = share.nodes.iter().map(|&node| self.ranks[node]).max();
        let is_repeated = |script: &&Lasting| {
            Some(self.ranks[script.node]) < last_rank && share.nodes.binary_search(&script.node).is_err()
        };
        let scripts: Vec<_> = self.scripts.iter().filter(|_| engine == Engine::Hive).filter(is_repeated).collect();
        let givers = taken.iter().map(|&(id, _)| whole.operators[id].node).chain(scripts.iter().map(|it| it.node));
        let nodes: BTreeSet<NodeId> =
            givers.chain(session.nodes_mut().map(|set| *set)).chain(share.nodes.iter().copied()).collect();
        let nodes = Vec::from_iter(nodes);
        let local = |node: NodeId| nodes.binary_search(&node).ok();
        session.nodes_mut().for_each(|set| *set = local(*set).unwrap_or(0));
        let mut order: Vec<NodeId> = (0..nodes.len()).collect();
        order.sort_by_key(|&node| self.ranks[nodes[node]]);
        let info = |&node: &NodeId| {
            let (own, is_own) = (&whole.nodes[node], share.nodes.binary_search(&node).is_ok());
            NodeInfo {
                name: own.name.clone(),
                note: if is_own && own.engine.is_some() { own.note.clone() } else { "".into() },
                needs: own.needs.iter().filter(|_| is_own).filter_map(|&need| local(need)).collect(),
                is_sound: own.is_sound,
                is_guest: !is_own,
                unqualified: own.unqualified.clone(),
                statement: own.statement.clone().filter(|_| is_own),
                is_checked_early: self.cut.is_checked_early[node],
                ..NodeInfo::default()
            }
        };
        let mut plan = Plan {
            engine,
            hive_version: whole.hive_version,
            has_bag_queries: whole.has_bag_queries,
            nodes: nodes.iter().map(info).collect(),
            order,
            operators: vec![whole.operators[0].clone()],
            session,
            unbound: whole.unbound.clone(),
            origin: whole.origin.clone(),
            ..Plan::default()
        };

        for script in scripts {
            let guest = local(script.node).unwrap_or(0);
            plan.push(guest, Op::Script(script.statements.clone()), &[], Default::default());
            let later = share.nodes.iter().filter(|&&node| self.ranks[node] > self.ranks[script.node]);
            later.filter_map(|&node| local(node)).for_each(|node| plan.nodes[node].needs.push(guest));
        }
        let mut new_ids = HashMap::default();
        for crossing @ &(id, _) in &taken {
            let node = local(whole.operators[id].node).unwrap_or(0);
            new_ids.insert(id, handovers[crossing].read(&mut Rewriter { plan: &mut plan, node }));
        }
        // A Read that nothing uses may still define or drop a table.
        for &id in share.operators.iter().filter(|&&id| self.usage.is_live(id) || whole.operators[id].inputs.is_empty())
        {
            let mut operator = whole.operators[id].clone();
            let node = local(operator.node).unwrap_or(0);
            operator.inputs.iter_mut().for_each(|input| *input = new_ids[input]);
            // Rows may come by way of a Store or an Assert of another part.
            let sources = operator.inputs.iter().map(|&input| plan.operators[input].node).filter(|&it| it != node);
            plan.nodes[node].needs.extend(sources);
            if let Op::Arrange(arrangement) | Op::Output { arrangement, .. } = &mut operator.op {
                arrangement.order.iter_mut().for_each(|order| order.node = local(order.node).unwrap_or(node));
            }
            let mut rewriter = Rewriter { plan: &mut plan, node };
            let rows = rewriter.keep(operator);
            let rows = rewriter.keep_rows(rows, filters[id].clone());
            handovers.range((id, false)..=(id, true)).for_each(|(_, handover)| handover.write(&mut rewriter, rows));
            new_ids.insert(id, rows);
        }
        plan
    }
}

//! Which operators share a part. Each goes as early as it can, so that a part waits for no more than it must.

use petgraph::unionfind::UnionFind;
use smallvec::SmallVec;

use crate::plan::{Engine, NodeId, Op, OperatorId, Plan};

pub struct Cut {
    /// Each after those that it needs.
    pub parts: Vec<Share>,
    /// By operator. Those of unsound nodes have none.
    pub part_of: Vec<Option<usize>>,
    /// By node, as in [`NodeInfo`](crate::plan::NodeInfo).
    pub is_checked_early: Vec<bool>,
}

#[derive(Default)]
pub struct Share {
    /// `None` for a MapReduce program.
    pub engine: Option<Engine>,
    pub needs: Vec<usize>,
    pub nodes: Vec<NodeId>,
    pub operators: Vec<OperatorId>,
}

/// What is never cut: a node, or for a program each of writing an input, running, and reading the output.
struct Unit {
    node: NodeId,
    engine: Option<Engine>,
    /// Earlier units.
    needs: SmallVec<[usize; 4]>,
    operators: SmallVec<[OperatorId; 4]>,
    /// How many changes of engine come before it.
    level: usize,
}

impl Unit {
    fn can_join(&self, other: &Self) -> bool {
        self.engine.is_some() && self.engine == other.engine
    }
}

impl Cut {
    pub fn of(plan: &Plan) -> Self {
        let mut units = units(plan);
        delay_light_work(plan, &mut units);
        let groups = groups(&units);
        let mut order: Vec<usize> = (0..units.len()).collect();
        order.sort_by_key(|&unit| units[unit].level);
        let (mut parts, mut numbers) = (Vec::<Share>::new(), vec![None; units.len()]);
        let mut part_of = vec![None; plan.operators.len()];
        for (unit, group) in order.into_iter().map(|unit| (&units[unit], groups[unit])) {
            let number = *numbers[group].get_or_insert_with(|| {
                parts.push(Share { engine: unit.engine, ..Share::default() });
                parts.len() - 1
            });
            let part = &mut parts[number];
            part.needs.extend(unit.needs.iter().filter_map(|&need| numbers[groups[need]]).filter(|&it| it != number));
            part.nodes.push(unit.node);
            part.operators.extend(&unit.operators);
            unit.operators.iter().for_each(|&id| part_of[id] = Some(number));
        }
        for list in parts.iter_mut().flat_map(|part| [&mut part.needs, &mut part.nodes, &mut part.operators]) {
            list.sort_unstable();
            list.dedup();
        }
        Self { parts, part_of, is_checked_early: early_checks(plan, &units) }
    }
}

struct Units<'a> {
    plan: &'a Plan,
    list: Vec<Unit>,
    /// By operator.
    unit_of: Vec<usize>,
}

impl Units<'_> {
    /// It also needs the units that its operators read from.
    fn add(&mut self, node: NodeId, engine: Option<Engine>, needs: &[usize], operators: &[OperatorId]) -> usize {
        let number = self.list.len();
        operators.iter().for_each(|&id| self.unit_of[id] = number);
        let inputs = operators.iter().flat_map(|&id| &self.plan.operators[id].inputs).map(|&id| self.unit_of[id]);
        let needs = needs.iter().copied().chain(inputs.filter(|&unit| unit < number)).collect();
        let mut unit = Unit { node, engine, needs, operators: operators.into(), level: 0 };
        let level_after = |&need: &usize| self.list[need].level + usize::from(!self.list[need].can_join(&unit));
        unit.level = unit.needs.iter().map(level_after).max().unwrap_or(0);
        self.list.push(unit);
        number
    }

    /// Each input is written by the engine that has its rows. `operators` end with the program's own.
    fn add_program(&mut self, node: NodeId, mut needs: Vec<usize>, operators: &[OperatorId]) -> usize {
        let (plan, (writers, program)) = (self.plan, operators.split_at(operators.len() - 1));
        for writer in writers.split_inclusive(|&id| plan.operators[id].op.target().is_some()) {
            let engine = self.list[self.unit_of[plan.operators[writer[0]].inputs[0]]].engine;
            needs.push(self.add(node, engine, &[], writer));
        }
        self.add(node, None, &needs, program)
    }
}

/// By node, the engine of the first node that reads its rows.
fn readers(plan: &Plan) -> Vec<Option<Engine>> {
    let mut readers = vec![None; plan.nodes.len()];
    for operator in plan.operators.iter().rev().filter(|operator| plan.nodes[operator.node].is_sound) {
        for source in operator.inputs.iter().map(|&input| plan.operators[input].node) {
            readers[source] = plan.nodes[operator.node].engine.or(readers[source]);
        }
    }
    readers
}

fn units(plan: &Plan) -> Vec<Unit> {
    let mut operators_of = vec![SmallVec::<[OperatorId; 4]>::new(); plan.nodes.len()];
    plan.operators.iter().enumerate().skip(1).for_each(|(id, operator)| operators_of[operator.node].push(id));
    let (mut units, readers) =
        (Units { plan, list: Vec::new(), unit_of: vec![0; plan.operators.len()] }, readers(plan));
    let (mut last_units, mut last_script) = (vec![None; plan.nodes.len()], None);
    for &node in plan.order.iter().filter(|&&node| plan.nodes[node].is_sound) {
        let (info, own) = (&plan.nodes[node], &operators_of[node][..]);
        // A Set has no operators, and holds in every part.
        if own.is_empty() && info.needs.is_empty() {
            continue;
        }
        // On one engine too, a Script comes before all that need not come before it.
        let needs = Vec::from_iter(info.needs.iter().filter_map(|&need| last_units[need]).chain(last_script));
        // A program's output is read by the engine that goes on with it.
        let engine = info.engine.or(readers[node]).or(Some(plan.engine));
        last_units[node] = Some(match own.iter().position(|&id| matches!(plan.operators[id].op, Op::MapReduce(_))) {
            Some(run) => match (units.add_program(node, needs, &own[..=run]), &own[run + 1..]) {
                (program, []) => program,
                (program, reader) => units.add(node, engine, &[program], reader),
            },
            None => units.add(node, engine, &needs, own),
        });
        if own.iter().any(|&id| matches!(plan.operators[id].op, Op::Script(_))) {
            last_script = last_units[node];
        }
    }
    units.list
}

/// A Read may wait for its source to be written. A Script, or a jar that gives no rows, may change any target.
fn early_checks(plan: &Plan, units: &[Unit]) -> Vec<bool> {
    let (mut is_early, mut may_be_changed) = (vec![false; plan.nodes.len()], Vec::new());
    for unit in units {
        let ops = || unit.operators.iter().map(|&id| &plan.operators[id].op);
        let has_effects = |op: &Op| match op {
            Op::MapReduce(program) => program.invocation.output.is_none(),
            _ => matches!(op, Op::Script(_)),
        };
        let follows_effects = unit.needs.iter().any(|&need| may_be_changed[need]);
        is_early[unit.node] = !follows_effects && (unit.needs.is_empty() || !ops().any(|op| matches!(op, Op::Scan(_))));
        may_be_changed.push(follows_effects || ops().any(has_effects));
    }
    is_early
}

/// For each unit, one that stands for all those of its engine and level that it is tied to.
fn groups(units: &[Unit]) -> Vec<usize> {
    let mut groups = UnionFind::new(units.len());
    for (index, unit) in units.iter().enumerate() {
        let near = unit.needs.iter().filter(|&&need| units[need].level == unit.level && units[need].can_join(unit));
        near.for_each(|&need| _ = groups.union(index, need));
    }
    groups.into_labeling()
}

/// Where a group only reads and filters, copying its rows would cost more than running it early gains. So it joins the
/// first group that needs it.
fn delay_light_work(plan: &Plan, units: &mut [Unit]) {
    let groups = groups(units);
    let (mut members, mut followers) = (vec![Vec::new(); units.len()], vec![Vec::new(); units.len()]);
    for (index, unit) in units.iter().enumerate() {
        members[groups[index]].push(index);
        let others = unit.needs.iter().filter(|&&need| groups[need] != groups[index]);
        others.for_each(|&need| followers[groups[need]].push(index));
    }
    let is_light = |&id: &OperatorId| {
        matches!(plan.operators[id].op, Op::Scan(_) | Op::Filter(_) | Op::Project(_) | Op::Union | Op::Script(_))
    };
    let mut light: Vec<usize> = (0..units.len()).filter(|&unit| groups[unit] == unit).collect();
    light.retain(|&group| members[group].iter().all(|&unit| units[unit].operators.iter().all(is_light)));
    light.sort_by_key(|&group| std::cmp::Reverse(units[group].level));
    for group in light {
        let followers = followers[group].iter().map(|&follower| &units[follower]);
        // At one level, a follower of another engine comes first, and needs the group before that level.
        if let Some((level, true)) = followers.map(|it| (it.level, it.can_join(&units[group]))).min() {
            members[group].iter().for_each(|&unit| units[unit].level = level);
        }
    }
}

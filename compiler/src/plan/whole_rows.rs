//! Whole rows of a table that declares no columns. A column named `*` stands for those that the workflow does not name,
//! and a SELECT prints it, with its neighbours, as `*`. So each step on the way must keep all columns, in their order.

use super::{Engine, Op, OperatorId, Plan, Rest};
use crate::check::Node;

pub const STAR: &str = "*";

/// Reports an operator that needs all of its input's columns, unless they are known or reach it as `*`.
pub fn require(node: &mut Node, id: OperatorId, rest: Rest) {
    match node.plan().operators[id].schema.find(STAR).filter(|_| rest != Rest::None) {
        None => node.guess(rest, STAR),
        Some(star) if !is_kept(node.plan(), id, star) => node.require_all_columns(rest),
        Some(_) => {}
    }
}

fn is_kept(plan: &Plan, mut id: OperatorId, mut star: usize) -> bool {
    loop {
        let operator = &plan.operators[id];
        match &operator.op {
            _ if plan.nodes[operator.node].engine != Some(Engine::Hive) => return false,
            Op::Scan(source) => return source.storage.partitions.is_empty(),
            Op::Window(_) | Op::Aggregate { .. } => return false,
            _ => {}
        }
        let Some(mut from) = plan.passed_on(id, star) else { return false };
        // A join and its filter are a part of the SELECT that follows them, so only one side need be whole.
        let mut depth = 1;
        while crate::hive::is_half_done(plan, from.0) {
            let Some(next) = plan.passed_on(from.0, from.1) else { return false };
            (from, depth) = (next, depth + 1);
        }
        let (source, own) = (&plan.operators[from.0].schema, from.1);
        let is_in_place = |index: usize| {
            let column = (star + index).checked_sub(own).filter(|&column| column < operator.schema.len())?;
            let origin = (0..depth).try_fold((id, column), |(id, column), _| plan.passed_on(id, column))?;
            (origin == (from.0, index) && operator.schema[column].name == source[index].name).then_some(())
        };
        if !(0..source.len()).all(|index| is_in_place(index).is_some()) {
            return false;
        }
        (id, star) = from;
    }
}

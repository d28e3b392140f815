//! Which operators share a SELECT. Clause order decides: an operator joins the one before if its clause comes later.

use smallvec::SmallVec;

use super::Hive;
use super::{hazards, older, staging};
use crate::plan::usage::Usage;
use crate::plan::{Expr, Kind, NodeId, Op, OperatorId, Plan, pruning};
use crate::sorting;

pub struct Layout<'a> {
    pub plan: &'a Plan,
    pub older_forms: Option<older::forms::Forms>,
    pub usage: Usage,
    pub is_staged: Vec<bool>,
    /// Printed as a part of the operator that reads it.
    pub is_fused: Vec<bool>,
    pub partition_filters: Vec<Option<Expr>>,
}

/// Where a SELECT gets a value.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// A column of what FROM names. `side` is 1 for the right side of a join.
    Source { operator: OperatorId, column: usize, side: usize },
    /// A column that the SELECT's own Explode adds.
    Item { operator: OperatorId, column: usize },
    /// An expression of an operator of the same SELECT.
    Computed { operator: OperatorId, expr: &'a Expr },
}

impl PartialEq for Origin<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Source { column: a, side: left, .. }, Self::Source { column: b, side: right, .. }) => {
                (a, left) == (b, right)
            }
            (Self::Item { column: a, .. }, Self::Item { column: b, .. }) => a == b,
            (Self::Computed { expr: a, .. }, Self::Computed { expr: b, .. }) => std::ptr::eq(*a, *b),
            _ => false,
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Clause {
    #[default]
    Where,
    GroupBy,
    Window,
    Distinct,
    Arranged,
}

/// A SELECT, up to one of its operators.
#[derive(Clone, Copy, Default)]
struct Select {
    last: Clause,
    is_distinct: bool,
    /// It has aggregates and no keys, so only an aggregate in its list makes it one row.
    is_one_group: bool,
    /// An expression has been put inside another. Once is readable, and bounds their depth.
    has_nested: bool,
    is_limited: bool,
    /// The node whose order it has, and whether that order is total.
    order: Option<(NodeId, bool)>,
}

impl<'a> Layout<'a> {
    pub fn of(Hive { plan, older_forms }: &'a Hive, with_loose_ends: bool) -> Self {
        let usage = Usage::of(plan, with_loose_ends);
        let (is_staged, partition_filters) = (staging::choose(plan, &usage), pruning::partition_filters(plan, &usage));
        let mut layout = Self {
            plan,
            older_forms: *older_forms,
            usage,
            is_staged,
            is_fused: vec![false; plan.operators.len()],
            partition_filters,
        };
        let mut is_branch = vec![false; plan.operators.len()];
        for operator in plan.operators.iter().filter(|operator| matches!(operator.op, Op::Union)) {
            operator.inputs.iter().for_each(|&input| is_branch[input] = true);
        }
        let mut selects = vec![Select::default(); plan.operators.len()];
        for (id, operator) in plan.operators.iter().enumerate() {
            let mut select = Select::default();
            if !layout.usage.is_live(id)
                || matches!(
                    operator.op,
                    Op::Scan(_) | Op::Join { .. } | Op::Union | Op::Explode { .. } | Op::Script(_) | Op::OneRow
                )
            {
                continue;
            }
            let (input, below) = (operator.inputs[0], selects[operator.inputs[0]]);
            // A branch of a union cannot end in ORDER BY or LIMIT.
            if let Some(nests) = layout.fusion(id, below).filter(|_| !is_branch[id] || below.last < Clause::Arranged) {
                layout.is_fused[input] = true;
                select = Select { has_nested: below.has_nested || nests, ..below };
            }
            selects[id] = select.with(&operator.op);
            layout.is_fused[id] = is_branch[id] && !layout.is_staged[id];
        }
        layout
    }

    /// Whether an operator can join the SELECT of its input, and if so whether that nests expressions.
    fn fusion(&self, id: OperatorId, below: Select) -> Option<bool> {
        let (op, input) = (&self.plan.operators[id].op, self.plan.operators[id].inputs[0]);
        if self.usage.is_shared(input)
            || self.is_staged[input]
            || matches!(self.plan.operators[input].op, Op::Scan(_) | Op::Union | Op::OneRow)
        {
            return None;
        }
        let guarded = hazards::columns(self.plan, id);
        let exprs = || self.usage.exprs(self.plan, id);
        let is_in_order = match op {
            // Without its optimizer, an older Hive takes no HAVING without GROUP BY.
            Op::Filter(_) if below.is_one_group && older::is_older(self.plan) => false,
            Op::Filter(_) => below.last <= Clause::GroupBy,
            Op::Aggregate { .. } | Op::Distinct | Op::Window(_) => below.last == Clause::Where,
            Op::Project(_) if below.is_one_group && exprs().next().is_some() && !exprs().any(Expr::reads_columns) => {
                false
            }
            Op::Project(_) if below.last <= Clause::Window => true,
            // ORDER BY cannot spell out a call with OVER.
            _ if below.last == Clause::Window && op.arrangement().is_some_and(|it| it.order.is_some()) => false,
            // A guard before the limit would stop at rows that the limit drops.
            Op::Project(_) => {
                let is_guard = |expr: &Expr| expr.has(&mut |part| matches!(part.kind, Kind::Fit { .. } | Kind::Fail));
                !below.is_distinct && below.order.is_none_or(|(_, is_total)| is_total) && !exprs().any(is_guard)
            }
            _ if below.last < Clause::Arranged => true,
            _ => {
                let order = op.arrangement().and_then(|it| it.order.as_ref()).map(|order| (order.node, order.is_total));
                order == below.order && (guarded.is_empty() || !below.is_limited)
            }
        };
        if !is_in_order
            || guarded.iter().any(|&column| matches!(self.output_origin(input, column), Origin::Computed { .. }))
        {
            return None;
        }
        if staging::is_half_done(self.plan, input) {
            Some(false)
        } else {
            self.nesting(id).filter(|&nests| !nests || !below.has_nested)
        }
    }

    /// Whether an operator builds on columns that its input computes, or `None` if one would be written twice.
    fn nesting(&self, id: OperatorId) -> Option<bool> {
        let (op, input) = (&self.plan.operators[id].op, self.plan.operators[id].inputs[0]);
        let computed = |column: usize| match self.output_origin(input, column) {
            Origin::Computed { operator, expr }
                if matches!(self.plan.operators[operator].op, Op::Project(_) | Op::Window(_)) =>
            {
                Some(expr)
            }
            _ => None,
        };
        let mut nested = SmallVec::<[&Expr; 8]>::new();
        let mut passed_on = SmallVec::<[&Expr; 8]>::new();
        for expr in self.usage.exprs(self.plan, id) {
            let list = if matches!(op, Op::Project(_) | Op::Window(_)) && expr.as_column().is_some() {
                &mut passed_on
            } else {
                &mut nested
            };
            expr.for_each_column(&mut |column| list.extend(computed(column)));
            // A guard spells its value several times.
            if matches!(expr.kind, Kind::Fit { .. }) && expr.operands[0].as_column().and_then(computed).is_some() {
                return None;
            }
        }
        if nested.is_empty() {
            return Some(false);
        }
        if let Op::Filter(_) = op {
            passed_on.extend(self.usage.columns(id).filter_map(computed));
        }
        let address = |expr: &&Expr| std::ptr::from_ref(*expr);
        sorting::sort_by_key(&mut nested, address);
        let is_repeated = nested.windows(2).any(|pair| address(&pair[0]) == address(&pair[1]))
            || passed_on.iter().any(|expr| nested.binary_search_by_key(&address(expr), address).is_ok());
        // Hive types a constant by its value, and would take one in GROUP BY for a position.
        (!is_repeated && nested.iter().all(|expr| expr.reads_columns())).then_some(true)
    }

    /// The origin of an operator's own column, within its SELECT.
    pub fn output_origin(&self, id: OperatorId, column: usize) -> Origin<'a> {
        match self.plan.operators[id].op.computed(column) {
            Some(expr) => {
                expr.as_column().map_or(Origin::Computed { operator: id, expr }, |column| self.input_origin(id, column))
            }
            None if self.plan.passed_on(id, column).is_none() => Origin::Item { operator: id, column },
            None => self.input_origin(id, column),
        }
    }

    /// The node that wrote a computed value, not one that only cast it.
    pub fn author(&self, origin: Origin) -> Option<NodeId> {
        let Origin::Computed { operator, expr } = origin else { return None };
        let cast_column = expr.operands.first().filter(|_| expr.kind == Kind::Cast).and_then(Expr::as_column);
        cast_column
            .and_then(|column| self.author(self.input_origin(operator, column)))
            .or(Some(self.plan.operators[operator].node))
    }

    /// The origin of a column that an operator reads. A SELECT is never long enough for this to recurse deeply.
    pub fn input_origin(&self, id: OperatorId, column: usize) -> Origin<'a> {
        let (input, own) = self.plan.input_column(id, column);
        if self.is_fused[input] {
            return self.output_origin(input, own);
        }
        let left_width = self.plan.operators[self.plan.operators[id].inputs[0]].schema.len();
        Origin::Source { operator: input, column: own, side: usize::from(column >= left_width) }
    }
}

impl Select {
    fn with(self, op: &Op) -> Self {
        match (op, op.arrangement()) {
            (Op::Aggregate { keys, .. }, _) => Self { last: Clause::GroupBy, is_one_group: keys.is_empty(), ..self },
            (Op::Window(_), _) => Self { last: Clause::Window, ..self },
            (Op::Distinct, _) => Self { last: Clause::Distinct, is_distinct: true, ..self },
            (_, Some(arrangement)) => {
                let order = arrangement.order.as_ref().map(|order| (order.node, order.is_total));
                Self { last: Clause::Arranged, is_limited: arrangement.limit.is_some(), order, ..self }
            }
            _ => self,
        }
    }
}

//! Which steps are computed once into a temporary table. Hive evaluates any other step anew for each use.

use crate::functions::Stability;
use crate::plan::usage::Usage;
use crate::plan::{Expr, Op, OperatorId, Plan};

/// Hive's time to compile a statement grows steeply with its steps: 10 joins take it 2 s, and 25 take 8 s.
const HEAVIEST_STATEMENT: u32 = 80;
/// It also expands each column into its whole history, which doubles at each step that uses the column twice.
const LARGEST_EXPANSION: u32 = 4000;

/// What lies between an operator and the tables that it reads.
#[derive(Clone, Copy, Default)]
struct History {
    weight: u32,
    /// It is costly, or could come out differently a second time.
    is_worth_keeping: bool,
}

pub fn choose(plan: &Plan, usage: &Usage) -> Vec<bool> {
    let mut is_staged = vec![false; plan.operators.len()];
    let mut histories = vec![History::default(); plan.operators.len()];
    let mut expansions = vec![1_u32; usage.slots()];
    let has_several_outputs = plan.targets().nth(1).is_some();
    for (id, operator) in plan.operators.iter().enumerate().filter(|(id, _)| usage.is_live(*id)) {
        let stability = usage.exprs(plan, id).map(Expr::stability).max().unwrap_or(Stability::Always);
        let (weight, shuffles) = match operator.op {
            Op::Join { .. } => (6, true),
            Op::Aggregate { .. } | Op::Distinct | Op::Arrange(_) => (2, true),
            _ => (1, false),
        };
        let own = History { weight, is_worth_keeping: shuffles || stability > Stability::Always };
        let history = operator.inputs.iter().map(|&input| histories[input]).fold(own, |a, b| History {
            weight: a.weight.saturating_add(b.weight),
            is_worth_keeping: a.is_worth_keeping || b.is_worth_keeping,
        });
        let growth = expand(plan, usage, id, &mut expansions);
        let is_wanted = match &operator.op {
            Op::Output { .. } => false,
            // The other stores must see the rows as they were.
            Op::Scan(source) => source.rewritten && has_several_outputs,
            // Even two mentions of one column of random numbers give two numbers.
            Op::Project(_) if stability == Stability::PerCall => true,
            // A wide union is no deeper for its width.
            Op::Union => usage.is_shared(id) && (history.is_worth_keeping || history.weight > HEAVIEST_STATEMENT),
            _ => {
                usage.is_shared(id) && history.is_worth_keeping
                    || history.weight > HEAVIEST_STATEMENT
                    || growth > LARGEST_EXPANSION
            }
        };
        is_staged[id] = is_wanted && !is_half_done(plan, id);
        if is_staged[id] {
            usage.columns(id).for_each(|column| expansions[usage.slot(id, column)] = 1);
        } else {
            histories[id] = history;
        }
    }
    is_staged
}

/// Whether the columns of an operator have no names of their own yet, so that it is never a table or a step.
pub fn is_half_done(plan: &Plan, id: OperatorId) -> bool {
    let operator = &plan.operators[id];
    let unfiltered = if let Op::Filter(_) = operator.op { &plan.operators[operator.inputs[0]] } else { operator };
    matches!(unfiltered.op, Op::Join { .. } | Op::Aggregate { .. })
}

/// Records how large each column of an operator is when expanded, and gives the largest share of earlier steps.
fn expand(plan: &Plan, usage: &Usage, id: OperatorId, expansions: &mut [u32]) -> u32 {
    let op = &plan.operators[id].op;
    let mut largest = 0;
    for column in usage.columns(id).filter(|_| !matches!(op, Op::Scan(_) | Op::Union | Op::Aggregate { .. })) {
        let mut inherited = 0_u32;
        let mut inherit = |column: usize| {
            let (input, column) = plan.input_column(id, column);
            inherited = inherited.saturating_add(expansions[usage.slot(input, column)] - 1);
        };
        let own = match op.computed(column) {
            Some(expr) => {
                expr.for_each_column(&mut inherit);
                size(expr)
            }
            None => {
                inherit(column);
                1
            }
        };
        expansions[usage.slot(id, column)] = inherited.saturating_add(own);
        largest = largest.max(inherited);
    }
    largest
}

fn size(expr: &Expr) -> u32 {
    1 + expr.operands.iter().map(size).sum::<u32>()
}

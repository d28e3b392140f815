//! Which steps are computed once into a temporary table. Hive evaluates any other step anew for each use.

use crate::functions::Stability;
use crate::plan::usage::Usage;
use crate::plan::{Expr, JoinKind, Kind, Op, OperatorId, Plan};
use crate::types::Family;

/// Hive's time to compile a statement grows steeply with its steps: 50 take it 1 s, and 200 over a minute.
const MOST_STEPS: u32 = 64;
/// It also expands each column into its whole history, which doubles at each step that uses the column twice.
const LARGEST_EXPANSION: u32 = 4000;
/// With Hadoop's defaults Tez fails a statement that has more than 120 counters, and any that shuffles has 56.
const MOST_COUNTERS: u32 = 60;

/// What lies between an operator and the tables that it reads.
#[derive(Clone, Copy)]
struct History {
    steps: u32,
    counters: u32,
    /// It is costly, or could come out differently a second time.
    is_worth_keeping: bool,
    /// It takes a field of an array of structs, which makes Hive compile the whole statement without its optimizer.
    defeats_optimizer: bool,
    /// It is a semi join, which may not compile that way.
    needs_optimizer: bool,
}

impl History {
    const OF_TABLE: Self =
        Self { steps: 0, counters: 9, is_worth_keeping: false, defeats_optimizer: false, needs_optimizer: false };

    /// The counters were counted on Hive 4.0.1, with joins that shuffle.
    fn of(plan: &Plan, usage: &Usage, id: OperatorId) -> Self {
        let operator = &plan.operators[id];
        let (counters, is_worth_keeping) = match &operator.op {
            Op::Scan(_) => return Self::OF_TABLE,
            Op::Join { .. } => (4, true),
            Op::Aggregate { aggregates, .. } if aggregates.iter().any(Expr::is_distinct) => (10, true),
            Op::Aggregate { .. } | Op::Distinct | Op::Window(_) => (5, true),
            Op::Arrange(_) => (3, true),
            Op::Output { arrangement, .. } if arrangement.order.is_some() => (3, false),
            Op::Union => (2 * operator.inputs.len() as u32, false),
            _ => (0, false),
        };
        let mut is_field_of_array =
            |part: &Expr| matches!(part.kind, Kind::Field(_)) && part.operands[0].data_type.is(Family::ARRAY);
        let defeats_optimizer = matches!(operator.op, Op::Explode { outer: true, .. })
            || usage.exprs(plan, id).any(|expr| expr.has(&mut is_field_of_array));
        let needs_optimizer = matches!(operator.op, Op::Join { kind: JoinKind::Semi, .. });
        Self { steps: 1, counters, is_worth_keeping, defeats_optimizer, needs_optimizer }
    }

    fn fits_one_statement(self) -> bool {
        self.counters <= MOST_COUNTERS && !(self.defeats_optimizer && self.needs_optimizer)
    }

    /// Whether a table in its place helps a statement to fit.
    fn is_worth_cutting(self) -> bool {
        self.counters > Self::OF_TABLE.counters || self.defeats_optimizer
    }

    fn and(self, other: Self) -> Self {
        Self {
            steps: self.steps.saturating_add(other.steps),
            counters: self.counters.saturating_add(other.counters),
            is_worth_keeping: self.is_worth_keeping || other.is_worth_keeping,
            defeats_optimizer: self.defeats_optimizer || other.defeats_optimizer,
            needs_optimizer: self.needs_optimizer || other.needs_optimizer,
        }
    }
}

pub fn choose(plan: &Plan, usage: &Usage) -> Vec<bool> {
    let mut is_staged = vec![false; plan.operators.len()];
    let is_older = super::older::is_older(plan);
    let mut histories = vec![History::OF_TABLE; plan.operators.len()];
    let mut expansions = vec![1_u32; usage.slots()];
    let has_several_outputs = plan
        .operators
        .iter()
        .enumerate()
        .filter(|(id, it)| usage.is_live(*id) && matches!(it.op, Op::Output { .. } | Op::Check { .. }))
        .count()
        > 1;
    // A view outlives the temporary tables.
    let mut is_in_view = vec![false; plan.operators.len()];
    for (id, operator) in plan.operators.iter().enumerate().skip(1).rev() {
        is_in_view[id] |= plan.nodes[operator.node].statement.as_ref().is_some_and(|it| it.is_view);
        operator.inputs.iter().for_each(|&input| is_in_view[input] |= is_in_view[id]);
    }
    for (id, operator) in plan.operators.iter().enumerate().filter(|(id, _)| usage.is_live(*id) && !is_in_view[*id]) {
        let own = History::of(plan, usage, id);
        // The server itself must test the texts of a check, as `Rewriter::check` tells.
        if is_older && matches!(&operator.op, Op::Filter(test) if test.has(&mut |part| part.kind == Kind::Fail)) {
            (is_staged[operator.inputs[0]], histories[operator.inputs[0]]) = (true, History::OF_TABLE);
        }
        let with_inputs =
            |histories: &[History]| operator.inputs.iter().map(|&it| histories[it]).fold(own, History::and);
        while !with_inputs(&histories).fits_one_statement() {
            let candidates =
                operator.inputs.iter().filter(|&&it| histories[it].is_worth_cutting() && !is_half_done(plan, it));
            let Some(&largest) = candidates.max_by_key(|&&input| histories[input].counters) else { break };
            (is_staged[largest], histories[largest]) = (true, History::OF_TABLE);
        }
        let stability = usage.exprs(plan, id).map(Expr::stability).max().unwrap_or(Stability::Always);
        let mut history = with_inputs(&histories);
        history.is_worth_keeping |= stability > Stability::Always;
        let growth = expand(plan, usage, id, &mut expansions);
        let is_wanted = match &operator.op {
            Op::Output { .. } | Op::Check { .. } => false,
            // On MapReduce, a table's line separator reaches the other tables of its statement.
            Op::Scan(source) if source.storage.format.line_separator.is_some() => true,
            // The other stores must see the rows as they were.
            Op::Scan(source) => source.rewritten && has_several_outputs,
            // On Tez a union writes subfolders, which only Hive 4.0 can be told not to do.
            Op::Union if is_older => true,
            // Even two mentions of one column of random numbers give two numbers.
            Op::Project(_) if stability == Stability::PerCall => true,
            _ => {
                usage.is_shared(id) && history.is_worth_keeping
                    || history.steps > MOST_STEPS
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
                expr.size() as u32
            }
            None if plan.passed_on(id, column).is_none() => 1,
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

//! Rewrites what HiveQL has no words for into operators that it has: Group, queries over bags, and some explodes.

mod explode;
mod group;
mod order;
mod query;

use crate::plan::build::int;
use crate::plan::build::null;
use crate::plan::rewriter::{self, Named, Rewriter, as_column, distinctly_named};
use crate::plan::{Expr, Op, Operator, OperatorId, Plan, Schema};
use crate::{Type, functions};

/// Afterwards no sound node has a Group, a query over a bag, an outer Explode, or one that numbers a map's entries.
pub fn rewrite(plan: &mut Plan) {
    rewriter::rewrite(plan, |rewriter, _, operator| rewriter.without_bags(operator));
}

impl Rewriter<'_> {
    fn without_bags(&mut self, mut operator: Operator) -> OperatorId {
        let input = operator.inputs.first().copied().unwrap_or_default();
        match operator.op {
            Op::Group(grouping) => return self.group(*grouping, &operator.inputs, operator.schema),
            Op::Explode { expr, outer, position } => {
                return self.explode_any(input, expr, outer, position, operator.schema);
            }
            Op::Filter(condition) if condition.has_query() => return self.filter(input, &condition, operator.schema),
            Op::Project(ref mut exprs) | Op::Window(ref mut exprs) => {
                operator.inputs[0] = self.answer(input, &mut [exprs])
            }
            Op::Aggregate { ref mut keys, ref mut aggregates, .. } => {
                operator.inputs[0] = self.answer(input, &mut [keys, aggregates]);
            }
            _ => {}
        }
        self.keep(operator)
    }

    /// The terms without a query go first, where they spare work and can prune partitions.
    fn filter(&mut self, mut input: OperatorId, condition: &Expr, schema: Schema) -> OperatorId {
        let and = |terms| Expr::connect(crate::syntax::Operator::And, terms);
        let (mut queries, plain): (Vec<_>, _) = condition.conjuncts().into_iter().cloned().partition(Expr::has_query);
        input = self.keep_rows(input, and(plain));
        input = self.answer(input, &mut [&mut queries]);
        input = self.keep_rows(input, and(queries));
        let exprs = (0..schema.len()).map(|index| self.column(input, index)).collect();
        self.push(Op::Project(exprs), &[input], schema)
    }
}

fn only_if(condition: Expr, value: Expr) -> Expr {
    functions::call("if", value.data_type.clone(), vec![condition, value, null(&Type::Void)])
}

fn is_positive(count: Expr) -> Expr {
    let greater = crate::syntax::Operator::Compare(crate::syntax::Comparison::Greater);
    Expr::test(greater, vec![count, int(0)])
}

fn size(collection: &Expr) -> Expr {
    functions::call("size", Type::Int, vec![collection.clone()])
}

/// It skips nulls, and keeps a struct whose fields are all null.
fn collected(item: Expr) -> Expr {
    functions::call("collect_list", Type::array(item.data_type.clone()), vec![item])
}

//! A Group is a GROUP BY that collects rows. Several inputs meet in a union, where null keys are alike too.

use super::{Rewriter, collected, is_positive, null};
use crate::plan::build::record;
use crate::plan::{Expr, Grouping, Op, OperatorId, Schema};
use crate::syntax::Operator;
use crate::{Column, Type, functions};

impl Rewriter<'_> {
    pub(super) fn group(&mut self, grouping: Grouping, inputs: &[OperatorId], schema: Schema) -> OperatorId {
        let width = schema.len() - inputs.len();
        let (key_columns, bags) = schema.split_at(width);
        let item = |bag: &Column| Column { data_type: bag.data_type.parts()[0].clone(), ..bag.clone() };
        let flat: Schema = key_columns.iter().cloned().chain(bags.iter().map(item)).collect();
        let mut branches = Vec::new();
        for (side, (&input, mut exprs)) in inputs.iter().zip(grouping.keys).enumerate() {
            let input = self.answer(input, &mut [&mut exprs]);
            let fields = bags[side].data_type.item_fields();
            exprs.extend(flat[width..].iter().map(|item| null(&item.data_type)));
            exprs[width + side] = record(fields, (0..fields.len()).map(|index| self.column(input, index)));
            branches.push(self.push(Op::Project(exprs), &[input], flat.clone()));
        }
        let rows = if let [only] = branches[..] { only } else { self.plan.unite(self.node, branches, &flat) };

        let items = || (width..flat.len()).map(|index| self.column(rows, index));
        let inner = items().zip(&grouping.inner).filter(|(_, is_inner)| **is_inner);
        let counts = inner.map(|(item, _)| functions::call("count", Type::BigInt, vec![item]));
        let aggregates = items().map(collected).chain(counts).collect();
        let groups = self.aggregate(rows, (0..width).map(|index| self.column(rows, index)).collect(), aggregates);
        let mut columns: Vec<Expr> = self.columns(groups).into_iter().map(|(_, column)| column).collect();
        let has_rows = columns.split_off(schema.len()).into_iter().map(is_positive).collect();
        let kept = self.keep_rows(groups, Expr::connect(Operator::And, has_rows));
        self.push(Op::Project(columns), &[kept], schema)
    }
}

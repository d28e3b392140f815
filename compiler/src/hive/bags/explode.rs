//! Explodes that a plain LATERAL VIEW cannot do.
//!
//! LATERAL VIEW OUTER turns Hive's optimizer off for its whole statement, which then cannot even sort by a column that
//! it does not select. So an empty collection is given one null item instead.

use ecow::EcoString;

use super::{Rewriter, as_column, distinctly_named, is_positive, only_if, size};
use crate::plan::build::int;
use crate::plan::{Expr, Kind, Op, OperatorId, Schema};
use crate::syntax::Operator;
use crate::types::{Family, Type};
use crate::{Column, functions};

impl Rewriter<'_> {
    pub(super) fn explode_any(
        &mut self,
        input: OperatorId,
        expr: Expr,
        outer: bool,
        position: bool,
        schema: Schema,
    ) -> OperatorId {
        let is_numbered_map = position && expr.data_type.is(Family::MAP);
        if expr.data_type == Type::Unknown || !outer && !is_numbered_map && !expr.has_query() {
            return self.push(Op::Explode { expr, outer, position }, &[input], schema);
        }
        let (width, mut exprs) = (self.schema(input).len(), [expr]);
        let answered = self.answer(input, &mut [&mut exprs]);
        let ([expr], mut columns) = (exprs, self.columns(answered));
        let collection = as_column(&mut columns, "collection", expr);
        let first_new = columns.len();
        let source = if first_new > self.schema(answered).len() { self.project(answered, columns) } else { answered };

        // Only an array's items can be numbered.
        let items = if is_numbered_map { map_part(&collection, 0) } else { collection.clone() };
        let new = &schema[width..schema.len() - usize::from(is_numbered_map)];
        let exploded = self.explode(source, if outer { padded(items) } else { items }, position, new);
        let kept = (0..width).chain(first_new..first_new + new.len());
        let mut exprs: Vec<Expr> = kept.map(|index| self.column(exploded, index)).collect();
        if is_numbered_map {
            exprs.push(item_at(map_part(&collection, 1), exprs[width].clone()));
        }
        if outer && position {
            exprs[width] = only_if(is_positive(size(&collection)), exprs[width].clone());
        }
        self.push(Op::Project(exprs), &[exploded], schema)
    }

    pub(super) fn explode(&mut self, input: OperatorId, expr: Expr, position: bool, new: &[Column]) -> OperatorId {
        let wish = |column: &Column| -> (EcoString, Type) { (column.name.clone(), column.data_type.clone()) };
        let schema = distinctly_named(self.schema(input).iter().chain(new).map(wish));
        self.push(Op::Explode { expr, outer: false, position }, &[input], schema)
    }
}

/// The array or map, or one with a single null in it if it has no items.
pub fn padded(collection: Expr) -> Expr {
    // A missing item is a null of the right type. The optimizer fails on an array of a NULL that is cast to a struct.
    let first = |array| item_at(array, int(0));
    let (maker, nulls) = match collection.data_type.is(Family::MAP) {
        true => ("map", vec![first(map_part(&collection, 0)), first(map_part(&collection, 1))]),
        false => ("array", vec![first(collection.clone())]),
    };
    let stand_in = functions::call(maker, collection.data_type.clone(), nulls);
    functions::call("if", stand_in.data_type.clone(), vec![is_positive(size(&collection)), collection, stand_in])
}

/// The array of a map's keys, for 0, or of its values.
fn map_part(map: &Expr, part: usize) -> Expr {
    let data_type = Type::array(map.data_type.parts()[part].clone());
    functions::call(["map_keys", "map_values"][part], data_type, vec![map.clone()])
}

fn item_at(array: Expr, index: Expr) -> Expr {
    Expr::new(Kind::Operator(Operator::Index), array.data_type.parts()[0].clone(), vec![array, index])
}

//! The order and the limit of `ARRAY(SELECT ...)`. Items are collected in any order, each with its sort keys.

use ecow::{EcoString, eco_format};

use super::size;
use crate::plan::build::record;
use crate::plan::{BagQuery, Expr, Kind, SortKey};
use crate::syntax::{Operator, Truth};
use crate::{Type, functions};

const ITEM: &str = "item";

/// `sort_array_by` takes null for the smallest value. For any other order, a key has a flag before it.
fn needs_flag(key: &SortKey) -> bool {
    key.nulls_first == key.descending
}

/// A struct of the sort keys, the item's position if it has one, and the item.
pub fn entry(query: &BagQuery, operands: &[Expr], position: &Expr, result: &Type) -> Expr {
    let mut values = Vec::new();
    for key in &query.sort {
        let is_null = Operator::Is { truth: Truth::Null, negated: false };
        values.extend(needs_flag(key).then(|| Expr::test(is_null, vec![operands[key.column].clone()])));
        values.push(operands[key.column].clone());
    }
    values.extend((!query.distinct).then(|| position.clone()));
    let mut fields: Vec<(EcoString, Type)> =
        values.iter().zip(1..).map(|(value, number)| (eco_format!("key_{number}"), value.data_type.clone())).collect();
    let outputs = &operands[2..2 + query.outputs];
    let item = match result.item_fields() {
        [] => outputs[0].clone(),
        fields => record(fields, outputs.iter().cloned()),
    };
    fields.push((ITEM.into(), item.data_type.clone()));
    record(&fields, values.into_iter().chain([item]))
}

/// The result of the query, from its entries.
pub fn arranged(query: &BagQuery, entries: Expr, result: &Type) -> Expr {
    let data_type = entries.data_type.clone();
    let directions = query.sort.iter().flat_map(|key| [key.descending].repeat(1 + usize::from(needs_flag(key))));
    // Ties keep the order of the bag, or after DISTINCT that of their values.
    let keys: Vec<_> = data_type.item_fields().iter().map(|(name, _)| name).zip(directions.chain([false])).collect();
    let mut sorted = entries.clone();
    // A call has one direction, and is stable. So the last keys go first.
    for run in keys.chunk_by(|a, b| a.1 == b.1).rev() {
        let words = run.iter().map(|(name, _)| name.as_str()).chain(run[0].1.then_some("DESC"));
        let operands = [sorted].into_iter().chain(words.map(|word| Expr::constant(word, &Type::String)));
        sorted = functions::call("sort_array_by", data_type.clone(), operands.collect());
    }
    if let Some(limit) = query.limit {
        // A slice that reaches past the end is empty.
        let number = |value: u32| Expr::constant(&value.to_string(), &Type::Int);
        let length = functions::call("least", Type::Int, vec![number(limit), size(&entries)]);
        sorted = functions::call("array_slice", data_type, vec![sorted, number(0), length]);
    }
    sorted.wrap(Kind::Field(ITEM.into()), result)
}

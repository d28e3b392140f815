//! A row for each item of an array or a map.

use std::rc::Rc;

use drover_compiler::plan::Expr;

use super::{Inputs, Shape};
use crate::stop::Outcome;
use crate::table::{Column, Held, NO_ROW};
use crate::values::Value;

pub fn shape(expr: &Expr, is_outer: bool, has_position: bool, inputs: &Inputs) -> Outcome<Shape> {
    let (lists, memory) = (inputs.scope(0).column(expr)?, &inputs.session.memory);
    let (mut rows, mut positions) = (Held::new(memory), Held::new(memory));
    for row in inputs.tables[0].rows() {
        let list = lists.get(row as usize);
        let size = (list.items().len() + list.entries().len()) as u32;
        for position in (0..size).chain((is_outer && size == 0).then_some(NO_ROW)) {
            rows.push(row)?;
            positions.push(position)?;
        }
    }
    let (rows, has_fields) = (Rc::new(rows), !expr.data_type.item_fields().is_empty());
    Ok(Shape::new(rows.len(), move |inputs, column| {
        let Some(new) = column.checked_sub(inputs.tables[0].columns.len()) else {
            return inputs.tables[0].column(column)?.pick(&rows);
        };
        let value =
            |(&row, &position): (&u32, &u32)| match (lists.get(row as usize), new.checked_sub(has_position.into())) {
                _ if position == NO_ROW => Value::Null,
                (_, None) => (position as usize).into(),
                (Value::Map(entries), Some(0)) => entries[position as usize].0.clone(),
                (Value::Map(entries), _) => entries[position as usize].1.clone(),
                (list, Some(field)) if has_fields => list.items()[position as usize].items().get(field).cloned().into(),
                (list, _) => list.items()[position as usize].clone(),
            };
        Column::of(&inputs.session.memory, rows.iter().zip(positions.iter()).map(value).map(Ok))
    }))
}

//! Group By, DISTINCT, and the bags of Group and CoGroup.

use drover_compiler::plan::{Expr, Grouping, Schema};
use smallvec::SmallVec;

use super::{Index, Inputs, Shape, concatenated, row_count};
use crate::functions::aggregates::{Aggregate, Total};
use crate::stop::Outcome;
use crate::table::{Column, Held};
use crate::values::Value;

fn key_of(column: &Column, rows: &[u32]) -> Value {
    rows.first().map(|&row| column.get(row as usize).as_key()).unwrap_or_default()
}

pub fn add_rows(total: &mut Total, arguments: &[Column], rows: &[u32]) {
    let mut values = SmallVec::<[Value; 2]>::from_elem(Value::Null, arguments.len());
    for &row in rows {
        values.iter_mut().zip(arguments).for_each(|(value, column)| *value = column.get(row as usize).clone());
        total.add(&values);
    }
}

pub fn aggregate(keys: &[Expr], calls: &[Expr], sets: &[Vec<usize>], inputs: &Inputs) -> Outcome<Shape> {
    let (columns, all) = (inputs.scope(0).columns(keys)?, [Vec::from_iter(0..keys.len())]);
    let grouped = |set: &Vec<usize>| {
        let own = set.iter().map(|&key| columns[key].clone()).collect();
        Ok((set.clone(), Index::new(&inputs.session.memory, own, inputs.tables[0].len)?))
    };
    let sets = if sets.is_empty() { &all[..] } else { sets }.iter().map(grouped).collect::<Outcome<Vec<_>>>()?;
    let (keys, calls) = (keys.to_vec(), calls.to_vec());
    Ok(Shape::new(row_count(sets.iter().map(|(_, index)| index.count()))?, move |inputs, column| {
        let groups = sets.iter().flat_map(|(set, index)| index.groups().map(move |rows| (set, rows)));
        let memory = &inputs.session.memory;
        let Some(call) = column.checked_sub(keys.len()).map(|index| &calls[index]) else {
            let key = |(set, rows): (&Vec<usize>, _)| set.contains(&column).then(|| key_of(&columns[column], rows));
            return Column::of(memory, groups.map(|group| Ok(key(group).into())));
        };
        if call.is_call_of(&["grouping"]) {
            let flags = |set: &[usize]| {
                call.operands
                    .iter()
                    .fold(0_i64, |bits, it| bits << 1 | i64::from(set.iter().all(|&key| keys[key] != *it)))
            };
            return Column::of(memory, groups.map(|(set, _)| Ok(flags(set).into())));
        }
        let (aggregate, arguments) = Aggregate::of(call)?;
        let arguments = inputs.scope(0).columns(arguments)?;
        Column::of(
            memory,
            groups.map(|(_, rows)| {
                // What a total keeps must fit beside the rows.
                Held::<Value>::new(memory).charge(rows.len().saturating_mul(aggregate.bytes_per_row()))?;
                let mut total = aggregate.start();
                add_rows(&mut total, &arguments, rows);
                total.result()
            }),
        )
    }))
}

pub fn distinct(inputs: &Inputs) -> Outcome<Shape> {
    let table = inputs.tables[0];
    let columns = (0..table.columns.len()).map(|index| table.column(index).cloned()).collect::<Outcome<Vec<_>>>()?;
    let index = Index::new(&inputs.session.memory, columns.clone(), table.len)?;
    Ok(Shape::new(index.count().min(table.len), move |inputs, column| {
        Column::of(&inputs.session.memory, index.groups().map(|rows| Ok(key_of(&columns[column], rows))))
    }))
}

/// The rows of all inputs are numbered through, and grouped together.
pub fn bags(grouping: &Grouping, schema: &Schema, inputs: &Inputs) -> Outcome<Shape> {
    let (memory, sides) = (&inputs.session.memory, 0..inputs.tables.len());
    let key = |position: usize| {
        let part =
            |side: usize| Ok((inputs.scope(side).column(&grouping.keys[side][position])?, inputs.tables[side].len));
        concatenated(inputs.session, &sides.clone().map(part).collect::<Outcome<Vec<_>>>()?)
    };
    let keys = (0..schema.len() - sides.len()).map(key).collect::<Outcome<Vec<_>>>()?;
    let starts = (0..=sides.len())
        .map(|side| row_count(inputs.tables[..side].iter().map(|it| it.len)))
        .collect::<Outcome<Vec<_>>>()?;
    let index = Index::new(memory, keys.clone(), starts[sides.len()])?;
    let of_side = move |rows: &[u32], side: usize| {
        let [from, to] = [side, side + 1].map(|side| rows.partition_point(|&row| (row as usize) < starts[side]));
        Vec::from_iter(rows[from..to].iter().map(|&row| row as usize - starts[side]))
    };
    let has_inner_sides = |rows| sides.clone().all(|side| !grouping.inner[side] || !of_side(rows, side).is_empty());
    let (is_kept, schema) = (Held::of(memory, index.groups().map(has_inner_sides))?, schema.clone());
    Ok(Shape::new(is_kept.iter().filter(|it| **it).count(), move |inputs, column| {
        let groups = index.groups().zip(is_kept.iter()).filter(|(_, is_kept)| **is_kept).map(|(rows, _)| rows);
        let Some(side) = column.checked_sub(keys.len()) else {
            return Column::of(&inputs.session.memory, groups.map(|rows| Ok(key_of(&keys[column], rows))));
        };
        let fields = (0..schema[column].data_type.item_fields().len()).map(|field| inputs.tables[side].column(field));
        let fields = fields.collect::<Outcome<Vec<_>>>()?;
        let bag = |rows| {
            let mut items = Held::new(&inputs.session.memory);
            for row in of_side(rows, side) {
                items.add(Value::Struct(fields.iter().map(|field| field.get(row).clone()).collect()))?;
            }
            Ok(Value::Array(items[..].into()))
        };
        Column::of(&inputs.session.memory, groups.map(bag))
    }))
}

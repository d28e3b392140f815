//! Calls with OVER. The rows stay in their input's order.

use std::ops::Range;

use drover_compiler::plan::{Expr, Frame, Kind, SortKey};

use super::groups::add_rows;
use super::order::compare_rows;
use super::{Index, Inputs, Shape};
use crate::functions::aggregates::Aggregate;
use crate::session::Session;
use crate::stop::Outcome;
use crate::table::{Column, Held, Table};
use crate::values::{Value, time};

pub fn shape(exprs: &[Expr], inputs: &Inputs) -> Outcome<Shape> {
    let (exprs, len) = (exprs.to_vec(), inputs.tables[0].len);
    // It is settled once, but only if a call is needed.
    let arranged = std::cell::OnceCell::new();
    Ok(Shape::new(len, move |inputs, column| {
        let (expr, scope) = (&exprs[column], inputs.scope(0));
        let Some(window) = expr.as_window() else { return scope.column(expr) };
        if arranged.get().is_none() {
            // A key's column counts the call too.
            let keys = Table { len, columns: [vec![Column::Absent], scope.columns(&expr.operands[1..])?].concat() };
            let mut index = Index::new(&inputs.session.memory, keys.columns[1..=window.partition_keys].to_vec(), len)?;
            index.sort_each(|a, b| compare_rows(&window.order, &keys, *a, *b));
            _ = arranged.set((keys, index));
        }
        let (call, mut values) =
            (&expr.operands[0], Held::of(&inputs.session.memory, std::iter::repeat_n(Value::Null, len))?);
        let name = if let Kind::Call { function, .. } = call.kind { function.name() } else { "" };
        let is_aggregate = window.frame.is_some() && !matches!(name, "first_value" | "last_value");
        let aggregate = is_aggregate.then(|| Aggregate::of(call)).transpose()?;
        let arguments = scope.columns(aggregate.as_ref().map_or(&call.operands[..], |(_, arguments)| arguments))?;
        for (keys, rows) in arranged.get().iter().flat_map(|(keys, index)| index.groups().map(move |rows| (keys, rows)))
        {
            let partition = Partition::new(inputs.session, rows, keys, &window.order, &arguments);
            let mut give = |place: usize, value: Value| {
                values.charge(value.weight()).map(|()| values[rows[place] as usize] = value)
            };
            match (&aggregate, window.frame) {
                (Some((aggregate, _)), Some(frame)) => partition.totals(aggregate, frame, &mut give)?,
                (_, Some(frame)) => partition.edges(name == "first_value", frame, &mut give)?,
                (_, None) => (0..rows.len()).try_for_each(|place| give(place, partition.rank(name, place)))?,
            }
        }
        Ok(values.into())
    }))
}

/// A place is an index into its rows, which are in order.
struct Partition<'a> {
    session: &'a Session,
    rows: &'a [u32],
    keys: &'a Table,
    order: &'a [SortKey],
    arguments: &'a [Column],
    /// Where each run of ties begins, and then the end.
    runs: Vec<usize>,
}

type Give<'a> = &'a mut dyn FnMut(usize, Value) -> Outcome;

impl<'a> Partition<'a> {
    fn new(
        session: &'a Session,
        rows: &'a [u32],
        keys: &'a Table,
        order: &'a [SortKey],
        arguments: &'a [Column],
    ) -> Self {
        let begins = |&place: &usize| {
            place == 0 || place == rows.len() || compare_rows(order, keys, rows[place - 1], rows[place]).is_ne()
        };
        Self { session, rows, keys, order, arguments, runs: (0..=rows.len()).filter(begins).collect() }
    }

    fn argument(&self, index: usize, place: usize) -> &Value {
        self.arguments.get(index).map_or(&Value::Null, |column| column.get(self.rows[place] as usize))
    }

    /// The number of its run from 1, and the run.
    fn ties(&self, place: usize) -> (usize, Range<usize>) {
        let run = self.runs.partition_point(|start| *start <= place);
        (run, self.runs[run - 1]..self.runs[run])
    }

    fn rank(&self, name: &str, place: usize) -> Value {
        let ((run, ties), size) = (self.ties(place), self.rows.len());
        match name {
            "row_number" => (place + 1).into(),
            "rank" => (ties.start + 1).into(),
            "dense_rank" => run.into(),
            "percent_rank" => (ties.start as f64 / (size - 1).max(1) as f64).into(),
            "cume_dist" => (ties.end as f64 / size as f64).into(),
            "ntile" => {
                let buckets = self.argument(0, place).int().max(1) as usize;
                // The first buckets have one row more.
                let (small, larger) = (size / buckets, size % buckets);
                (1 + if place < larger * (small + 1) { place / (small + 1) } else { (place - larger) / small }).into()
            }
            _ => {
                let distance = if self.arguments.len() > 1 { self.argument(1, place).int() as usize } else { 1 };
                let other = if name == "lag" { place.checked_sub(distance) } else { place.checked_add(distance) };
                other.filter(|other| *other < size).map_or(self.argument(2, place), |it| self.argument(0, it)).clone()
            }
        }
    }

    fn frame(&self, frame: Frame, place: usize) -> Range<usize> {
        let size = self.rows.len();
        let bound = |offset: i32, is_end: bool| match (offset, self.ties(place).1) {
            _ if !frame.is_range => {
                (place as i64 + i64::from(offset) + i64::from(is_end)).clamp(0, size as i64) as usize
            }
            (0, ties) => {
                if is_end {
                    ties.end
                } else {
                    ties.start
                }
            }
            (_, ties) => {
                let key = |row: u32| self.keys.columns[self.order[0].column].get(row as usize);
                let is_far = |row: &u32| is_farther(key(*row), key(self.rows[place]), offset.unsigned_abs());
                match is_end {
                    true => ties.end + self.rows[ties.end..].partition_point(|row| !is_far(row)),
                    false => self.rows[..ties.start].partition_point(is_far),
                }
            }
        };
        let start = frame.start.map_or(0, |offset| bound(offset, false));
        start..frame.end.map_or(size, |offset| bound(offset, true)).max(start)
    }

    /// `first_value` and `last_value`.
    fn edges(&self, is_first: bool, frame: Frame, give: Give) -> Outcome {
        let counts = |place: &usize| !self.argument(1, *place).is_true() || !self.argument(0, *place).is_null();
        let places: Vec<usize> = (0..self.rows.len()).filter(counts).collect();
        (0..self.rows.len()).try_for_each(|place| {
            let frame = self.frame(frame, place);
            let inside =
                &places[places.partition_point(|it| *it < frame.start)..places.partition_point(|it| *it < frame.end)];
            give(
                place,
                if is_first { inside.first() } else { inside.last() }.map(|it| self.argument(0, *it).clone()).into(),
            )
        })
    }

    /// A frame that only grows adds to the total before it, and one that only shrinks is taken from the end.
    fn totals(&self, aggregate: &Aggregate, frame: Frame, give: Give) -> Outcome {
        let (size, is_backwards) =
            (self.rows.len(), frame.start.is_some() && frame.end.is_none() && !aggregate.collects());
        let (mut total, mut covered, mut result) = (aggregate.start(), 0..0, None);
        for place in (0..size).map(|step| if is_backwards { size - 1 - step } else { step }) {
            let wanted = self.frame(frame, place);
            if wanted != covered || result.is_none() {
                let new = match is_backwards {
                    true if wanted.end == covered.end => wanted.start..covered.start,
                    false if wanted.start == covered.start && wanted.end >= covered.end => covered.end..wanted.end,
                    _ => {
                        total = aggregate.start();
                        wanted.clone()
                    }
                };
                self.session.spend(new.len() + total.size())?;
                add_rows(&mut total, self.arguments, &self.rows[new]);
                (covered, result) = (wanted, Some(total.result()?));
            }
            give(place, result.clone().into())?;
        }
        Ok(())
    }
}

/// Null is near only to null.
fn is_farther(a: &Value, b: &Value, distance: u32) -> bool {
    match (a.min(b), a.max(b)) {
        (Value::Null, high) => !high.is_null(),
        (Value::Int(low), Value::Int(high)) => high.abs_diff(*low) > distance.into(),
        (Value::Date(low), Value::Date(high)) => time::day_number(*high) - time::day_number(*low) > distance.into(),
        (Value::Decimal(low), Value::Decimal(high)) => {
            low.plus(i64::from(distance).into()).is_some_and(|it| it.compare(*high).is_lt())
        }
        (low, high) => low.double().zip(high.double()).is_some_and(|(low, high)| high - low > distance.into()),
    }
}

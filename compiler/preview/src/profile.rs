//! What a column holds.

use std::cmp::Reverse;
use std::rc::Rc;

use drover_compiler::Type;
use drover_compiler::types::Family;
use serde::Serialize;

use crate::rows::Cell;
use crate::run::Index;
use crate::stop::Outcome;
use crate::table::{Column, Held, Memory};
use crate::values::{Value, time};

const BARS: usize = 10;

/// All figures are exact.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Profile {
    pub nulls: usize,
    /// Without null.
    pub distinct: usize,
    pub min: Option<String>,
    pub max: Option<String>,
    /// For numbers and times, ranges of equal width in order, or each value if there are few. For other types, the
    /// commonest values.
    pub histogram: Vec<Bar>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Bar {
    /// The smallest and the largest value in it. An empty range has none.
    pub values: Option<[String; 2]>,
    pub rows: usize,
}

/// Where a value lies on its axis.
fn measure(value: &Value) -> f64 {
    if let Value::Date(date) = value { time::day_number(*date) as f64 } else { value.double().unwrap_or(0.0) }
}

impl Profile {
    pub(crate) fn of(memory: &Rc<Memory>, column: &Column, len: usize, data_type: &Type) -> Outcome<Self> {
        let index = Index::new(memory, vec![column.clone()], len)?;
        let counted = index.groups().map(|rows| (column.get(rows[0] as usize), rows.len()));
        let mut values = Held::of(memory, counted.filter(|(value, _)| !value.is_null()))?;
        values.sort_unstable();
        let text = |(value, _): &(&Value, usize)| Cell { value, data_type }.text().unwrap_or_default();
        let bar = |values: &[(&Value, usize)]| Bar {
            values: values.first().zip(values.last()).map(|(first, last)| [first, last].map(text)),
            rows: values.iter().map(|(_, rows)| rows).sum(),
        };
        let (min, max, nulls) = (values.first().map(text), values.last().map(text), len - bar(&values).rows);
        let has_axis = data_type.is(Family::NUMBER | Family::MOMENT);
        let histogram = if has_axis && values.len() > BARS {
            // Infinity and NaN join the bars at the ends.
            let mut finite = values.iter().map(|(value, _)| measure(value)).filter(|it| it.is_finite());
            let (low, high) = (finite.next().unwrap_or(0.0), finite.next_back().unwrap_or(0.0));
            let start = |bar: usize| match bar {
                0 => 0,
                BARS => values.len(),
                _ => values.partition_point(|(it, _)| {
                    measure(it) < low + (high / BARS as f64 - low / BARS as f64) * bar as f64
                }),
            };
            (0..BARS).map(|index| bar(&values[start(index)..start(index + 1)])).collect()
        } else {
            values.sort_by_key(|(_, rows)| Reverse(if has_axis { 0 } else { *rows }));
            values.chunks(1).take(BARS).map(bar).collect()
        };
        Ok(Self { nulls, distinct: values.len(), min, max, histogram })
    }
}

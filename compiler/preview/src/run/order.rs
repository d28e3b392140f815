//! Sorts and limits.

use std::cmp::Ordering;

use drover_compiler::plan::{Arrangement, SortKey};

use crate::session::Session;
use crate::stop::{NoteKind, Outcome};
use crate::table::{Held, Table};
use crate::values::Value;

/// `values` gives a column's value in each of the two rows.
pub fn compare<'a>(keys: &[SortKey], values: impl Fn(usize) -> (&'a Value, &'a Value)) -> Ordering {
    let by_key = |key: &SortKey| match values(key.column) {
        (a, b) if a.is_null() != b.is_null() => {
            if a.is_null() == key.nulls_first {
                Ordering::Less
            } else {
                Ordering::Greater
            }
        }
        (a, b) if key.descending => b.cmp(a),
        (a, b) => a.cmp(b),
    };
    keys.iter().map(by_key).find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

pub fn compare_rows(keys: &[SortKey], table: &Table, a: u32, b: u32) -> Ordering {
    compare(keys, |column| (table.columns[column].get(a as usize), table.columns[column].get(b as usize)))
}

/// An order within reducers is that of a single one.
pub fn arranged(session: &Session, table: &Table, arrangement: &Arrangement) -> Outcome<Held<u32>> {
    let keys = arrangement.order.as_ref().map_or(&[][..], |order| &order.keys);
    keys.iter().try_for_each(|key| table.column(key.column).map(drop))?;
    let mut rows = Held::of(&session.memory, table.rows())?;
    rows.sort_by(|a, b| compare_rows(keys, table, *a, *b));
    let Some(limit) = arrangement.limit.map(|limit| limit as usize).filter(|limit| *limit < rows.len()) else {
        return Ok(rows);
    };
    let is_total = arrangement.order.as_ref().is_some_and(|order| order.is_total);
    if limit > 0 && (!is_total || compare_rows(keys, table, rows[limit - 1], rows[limit]).is_eq()) {
        session.note(NoteKind::Varies, "No order decides which rows the limit keeps, so a run may keep others");
    }
    Held::of(&session.memory, rows[..limit].iter().copied())
}

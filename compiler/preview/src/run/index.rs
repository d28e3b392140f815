//! Rows by their keys, for all that groups or joins.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::stop::Outcome;
use crate::table::{Column, Held, Memory};

/// Groups are numbered as they first appear, and the rows of each keep their order. Nulls are equal.
pub struct Index {
    keys: Vec<Column>,
    /// Each group's first row and number.
    table: HashTable<(u32, u32)>,
    rows: Held<u32>,
    /// Where each group ends in `rows`.
    ends: Held<u32>,
}

fn hash(keys: &[Column], row: u32) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    keys.iter().for_each(|key| key.get(row as usize).hash(&mut hasher));
    hasher.finish()
}

fn are_equal(a: &[Column], a_row: u32, b: &[Column], b_row: u32) -> bool {
    a.iter().zip(b).all(|(a, b)| a.get(a_row as usize) == b.get(b_row as usize))
}

impl Index {
    /// Without keys there is one group, even of no rows.
    pub fn new(memory: &Rc<Memory>, keys: Vec<Column>, len: usize) -> Outcome<Self> {
        let (mut table, mut groups) = (HashTable::<(u32, u32)>::new(), Held::new(memory));
        let mut ends = Held::of(memory, (keys.is_empty() && len == 0).then_some(0))?;
        for row in 0..len as u32 {
            let is_same = |(first, _): &(u32, u32)| are_equal(&keys, *first, &keys, row);
            let entry = table.entry(hash(&keys, row), is_same, |(first, _)| hash(&keys, *first));
            let group = entry.or_insert((row, ends.len() as u32)).get().1 as usize;
            if group == ends.len() {
                ends.charge(2 * size_of::<(u32, u32)>())?;
                ends.push(0)?;
            }
            ends[group] += 1;
            groups.push(group as u32)?;
        }
        // Sizes become starts, which move to the ends as the rows are placed.
        let mut start = 0;
        for size in ends.iter_mut() {
            start += std::mem::replace(size, start);
        }
        let mut rows = Held::of(memory, std::iter::repeat_n(0, len))?;
        for (row, &group) in (0..).zip(groups.iter()) {
            rows[ends[group as usize] as usize] = row;
            ends[group as usize] += 1;
        }
        Ok(Self { keys, table, rows, ends })
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    fn range(&self, group: usize) -> std::ops::Range<usize> {
        group.checked_sub(1).map_or(0, |earlier| self.ends[earlier] as usize)..self.ends[group] as usize
    }

    pub fn groups(&self) -> impl Iterator<Item = &[u32]> {
        (0..self.count()).map(|group| &self.rows[self.range(group)])
    }

    pub fn sort_each(&mut self, order: impl Fn(&u32, &u32) -> std::cmp::Ordering) {
        for group in 0..self.count() {
            let range = self.range(group);
            self.rows[range].sort_by(&order);
        }
    }

    /// The rows whose keys are those of another table's row.
    pub fn find(&self, keys: &[Column], row: u32) -> &[u32] {
        let found = self.table.find(hash(keys, row), |(first, _)| are_equal(&self.keys, *first, keys, row));
        found.map_or(&[], |(_, group)| &self.rows[self.range(*group as usize)])
    }
}

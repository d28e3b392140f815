//! Rows as columns, which share their values, and the count of the memory that they hold.

use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use crate::stop::{Outcome, Reason, Stop};
use crate::values::Value;

pub struct Memory {
    used: Cell<usize>,
    limit: usize,
}

impl Memory {
    pub fn new(limit: usize) -> Rc<Self> {
        Rc::new(Self { used: Cell::new(0), limit })
    }

    pub fn is_tight(&self) -> bool {
        self.used.get() > self.limit / 2
    }
}

/// A list that counts against the limit for as long as it lives.
pub struct Held<T> {
    items: Vec<T>,
    bytes: usize,
    memory: Rc<Memory>,
}

impl<T> Held<T> {
    pub fn new(memory: &Rc<Memory>) -> Self {
        Self { items: Vec::new(), bytes: 0, memory: memory.clone() }
    }

    pub fn of(memory: &Rc<Memory>, items: impl IntoIterator<Item = T>) -> Outcome<Self> {
        let (mut held, mut items) = (Self::new(memory), items.into_iter());
        held.reserve(items.size_hint().0)?;
        items.try_for_each(|item| held.push(item))?;
        Ok(held)
    }

    /// Room counts whether it is used or not, since a browser never takes memory back.
    fn reserve(&mut self, more: usize) -> Outcome {
        self.charge(more.saturating_mul(size_of::<T>())).map(|()| self.items.reserve_exact(more))
    }

    #[inline]
    pub fn charge(&mut self, bytes: usize) -> Outcome {
        let used = self.memory.used.get().saturating_add(bytes);
        if used > self.memory.limit {
            return Err(self.refusal());
        }
        self.memory.used.set(used);
        self.bytes += bytes;
        Ok(())
    }

    #[cold]
    fn refusal(&self) -> Stop {
        let megabytes = self.memory.limit / 1_000_000;
        Stop::new(Reason::TooLarge, format_args!("The rows need more than {megabytes} MB. Preview fewer rows"))
    }

    #[inline]
    pub fn push(&mut self, item: T) -> Outcome {
        if self.items.len() == self.items.capacity() {
            self.reserve(self.items.len() / 2 + 4)?;
        }
        self.items.push(item);
        Ok(())
    }
}

impl Held<Value> {
    /// Counts what the value points to as well.
    #[inline]
    pub fn add(&mut self, value: Value) -> Outcome {
        self.charge(value.weight())?;
        self.push(value)
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        self.memory.used.set(self.memory.used.get() - self.bytes);
    }
}

impl<T> Deref for Held<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Held<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

/// Numbers of rows.
pub type Picks = Rc<Held<u32>>;

/// Picks a row of nulls.
pub const NO_ROW: u32 = u32::MAX;

#[derive(Clone, Default)]
pub enum Column {
    /// Nothing has asked for it yet.
    #[default]
    Absent,
    /// It stops only those who read it.
    Unknown(Stop),
    Constant(Value),
    Values(Rc<Held<Value>>),
    Picked(Rc<Held<Value>>, Picks),
}

impl From<Held<Value>> for Column {
    fn from(values: Held<Value>) -> Self {
        Self::Values(Rc::new(values))
    }
}

impl Column {
    pub fn of(memory: &Rc<Memory>, values: impl IntoIterator<Item = Outcome<Value>>) -> Outcome<Self> {
        let (mut held, mut values) = (Held::new(memory), values.into_iter());
        held.reserve(values.size_hint().0)?;
        values.try_for_each(|value| held.add(value?))?;
        Ok(held.into())
    }

    #[inline]
    pub fn get(&self, row: usize) -> &Value {
        let found = match self {
            Self::Values(values) => values.get(row),
            Self::Picked(values, picks) => picks.get(row).and_then(|&row| values.get(row as usize)),
            Self::Constant(value) => Some(value),
            Self::Absent | Self::Unknown(_) => None,
        };
        found.unwrap_or(&Value::Null)
    }

    pub fn pick(&self, picks: &Picks) -> Outcome<Self> {
        let through = |row: &dyn Fn(u32) -> u32| Held::of(&picks.memory, picks.iter().map(|&it| row(it))).map(Rc::new);
        Ok(match self {
            Self::Values(values) => Self::Picked(values.clone(), picks.clone()),
            Self::Picked(values, earlier) => {
                Self::Picked(values.clone(), through(&|row| earlier.get(row as usize).copied().unwrap_or(NO_ROW))?)
            }
            Self::Constant(value) if picks.contains(&NO_ROW) => {
                let only = Rc::new(Held::of(&picks.memory, [value.clone()])?);
                Self::Picked(only, through(&|row| if row == NO_ROW { row } else { 0 })?)
            }
            other => other.clone(),
        })
    }
}

#[derive(Clone, Default)]
pub struct Table {
    pub len: usize,
    pub columns: Vec<Column>,
}

impl Table {
    /// A column whose values are known.
    pub fn column(&self, index: usize) -> Outcome<&Column> {
        match self.columns.get(index) {
            Some(Column::Unknown(stop)) => Err(stop.clone()),
            None | Some(Column::Absent) => Err(Stop::new(Reason::Broken, "A column is missing")),
            Some(column) => Ok(column),
        }
    }

    pub fn rows(&self) -> std::ops::Range<u32> {
        0..self.len as u32
    }
}

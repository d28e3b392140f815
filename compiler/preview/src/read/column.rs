//! A column on its way out of the files. Most columns repeat a few values, which are then held once.

use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::stop::Outcome;
use crate::table::{Column, Held, Memory};
use crate::values::Value;

/// Values after so many are held each time that they come.
const MOST_SHARED: usize = 1 << 15;

pub struct Values {
    different: Held<Value>,
    places: HashTable<u32>,
    rows: Held<u32>,
}

/// Equal is not enough: -0.0 is not written as 0.0 is, nor a map as one in another order.
fn is_shareable(value: &Value) -> bool {
    match value {
        Value::Float(_) | Value::Double(_) => value.double().is_some_and(|it| it != 0.0 || it.is_sign_positive()),
        Value::Array(_) | Value::Map(_) | Value::Struct(_) => false,
        _ => true,
    }
}

impl Values {
    pub fn new(memory: &Rc<Memory>) -> Self {
        Self { different: Held::new(memory), places: HashTable::new(), rows: Held::new(memory) }
    }

    #[inline]
    pub fn add(&mut self, value: Value) -> Outcome {
        let (hash, new) = (|value: &Value| FixedState::default().hash_one(value), self.different.len() as u32);
        if is_shareable(&value) {
            let own = hash(&value);
            if let Some(&place) = self.places.find(own, |&place| self.different[place as usize] == value) {
                return self.rows.push(place);
            } else if self.places.len() < MOST_SHARED {
                self.rows.charge(2 * size_of::<u32>())?;
                self.places.insert_unique(own, new, |&place| hash(&self.different[place as usize]));
            }
        }
        self.different.add(value)?;
        self.rows.push(new)
    }
}

impl From<Values> for Column {
    fn from(Values { different, rows, .. }: Values) -> Self {
        if different.len() == rows.len() { different.into() } else { Self::Picked(Rc::new(different), Rc::new(rows)) }
    }
}

//! The columns of an operator's rows.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use ecow::EcoString;
use foldhash::HashMap;

use crate::Column;
use crate::syntax::{folded, same_name};

#[derive(Clone, Debug, Default)]
pub struct Schema(Arc<Columns>);

#[derive(Debug, Default)]
struct Columns {
    list: Vec<Column>,
    /// Built only for wide schemas, where a search for each column would take quadratic time.
    by_name: OnceLock<HashMap<EcoString, usize>>,
}

impl Schema {
    /// The first column of that name.
    pub fn find(&self, name: &str) -> Option<usize> {
        if self.len() <= 24 {
            return self.iter().position(|column| same_name(&column.name, name));
        }
        let index = || self.iter().enumerate().rev().map(|(at, column)| (folded(&column.name).into(), at)).collect();
        self.0.by_name.get_or_init(index).get(&*folded(name)).copied()
    }
}

impl Deref for Schema {
    type Target = [Column];

    fn deref(&self) -> &[Column] {
        &self.0.list
    }
}

impl FromIterator<Column> for Schema {
    fn from_iter<I: IntoIterator<Item = Column>>(columns: I) -> Self {
        Self(Arc::new(Columns { list: columns.into_iter().collect(), by_name: OnceLock::new() }))
    }
}

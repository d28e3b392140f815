//! Places inside a workflow, such as `columns[2].expr`.

use std::fmt;
use std::ops::Deref;

use ecow::EcoString;
use serde::{Serialize, Serializer};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Field(EcoString),
    Index(usize),
}

impl From<&str> for Key {
    fn from(name: &str) -> Self {
        Self::Field(name.into())
    }
}

impl From<usize> for Key {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(pub Vec<Key>);

impl Path {
    /// The path of the node `name`.
    pub fn node(name: &str) -> Self {
        Self(vec!["nodes".into(), name.into()])
    }

    #[must_use]
    pub fn then(&self, key: impl Into<Key>) -> Self {
        Self(self.iter().cloned().chain([key.into()]).collect())
    }
}

impl Deref for Path {
    type Target = [Key];

    fn deref(&self) -> &[Key] {
        &self.0
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.iter().enumerate().try_for_each(|(depth, key)| match key {
            Key::Field(name) if depth == 0 => f.write_str(name),
            Key::Field(name) => write!(f, ".{name}"),
            Key::Index(index) => write!(f, "[{index}]"),
        })
    }
}

impl Serialize for Path {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

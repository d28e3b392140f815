//! JSON as the user wrote it. Clones share their memory, so a copy for undo costs nothing.

use std::borrow::Cow;
use std::fmt;

use ecow::{EcoString, EcoVec};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

use super::Key;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Flag(bool),
    Number(serde_json::Number),
    Text(EcoString),
    List(EcoVec<Value>),
    /// Sorted by key, with no key twice. [`Value::object`] makes one.
    Object(Entries),
}

#[derive(Clone, Debug, Default)]
pub struct Entries(EcoVec<(EcoString, Value)>);

/// After an edit, nearly all objects are still shared with the document before it.
impl PartialEq for Entries {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0.as_slice(), other.0.as_slice()) || self.0 == other.0
    }
}

impl Entries {
    fn sorted(mut entries: EcoVec<(EcoString, Value)>) -> Self {
        entries.make_mut().sort_by(|a, b| a.0.cmp(&b.0));
        Self(entries)
    }

    fn repeated_key(&self) -> Option<&str> {
        self.0.windows(2).find(|pair| pair[0].0 == pair[1].0).map(|pair| pair[0].0.as_str())
    }

    fn search(&self, key: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(other, _)| other.as_str().cmp(key))
    }
}

impl Value {
    /// Of entries with the same key, the last one stays.
    pub fn object<K: Into<EcoString>>(entries: impl IntoIterator<Item = (K, Value)>) -> Self {
        let mut entries = Entries::sorted(entries.into_iter().map(|(key, value)| (key.into(), value)).collect());
        if entries.repeated_key().is_some() {
            let namesakes = entries.0.chunk_by(|a, b| a.0 == b.0);
            entries.0 = namesakes.filter_map(|same| same.last().cloned()).collect();
        }
        Self::Object(entries)
    }

    pub fn list(items: impl IntoIterator<Item = Value>) -> Self {
        Self::List(items.into_iter().collect())
    }

    /// The named field, or null.
    pub fn get(&self, key: &str) -> &Value {
        let entries = self.entries();
        // Comparing lengths first makes a scan the faster way through a node's few fields.
        let index = if entries.len() <= 8 { entries.iter().position(|(k, _)| k == key) } else { self.position(key) };
        index.map_or(&Value::Null, |index| &entries[index].1)
    }

    /// Where `key` stands in [`Value::entries`].
    pub fn position(&self, key: &str) -> Option<usize> {
        match self {
            Self::Object(entries) => entries.search(key).ok(),
            _ => None,
        }
    }

    /// The value at `path`, or null.
    pub fn at(&self, path: &[Key]) -> &Value {
        path.iter().fold(self, |value, key| match key {
            Key::Field(name) => value.get(name),
            Key::Index(index) => value.items().get(*index).unwrap_or(&Value::Null),
        })
    }

    /// Puts `new` at `path`, making the objects and lists on the way. An index past a list's end appends.
    pub fn set(&mut self, path: &[Key], new: Value) {
        let Some((key, rest)) = path.split_first() else {
            *self = new;
            return;
        };
        match (key, &mut *self) {
            (Key::Field(name), Self::Object(entries)) => {
                let index = entries.search(name).unwrap_or_else(|index| {
                    entries.0.insert(index, (name.clone(), Self::Null));
                    index
                });
                entries.0.make_mut()[index].1.set(rest, new);
            }
            (Key::Index(index), Self::List(items)) => {
                let index = items.len().min(*index);
                if index == items.len() {
                    items.push(Self::Null);
                }
                items.make_mut()[index].set(rest, new);
            }
            (Key::Field(_), _) => {
                *self = Self::Object(Entries::default());
                self.set(path, new);
            }
            (Key::Index(_), _) => {
                *self = Self::List(EcoVec::new());
                self.set(path, new);
            }
        }
    }

    /// Takes out the field or item at `path`.
    pub fn remove(&mut self, path: &[Key]) -> Option<Value> {
        match (path.split_first()?, self) {
            ((Key::Field(name), rest), Self::Object(entries)) => {
                let index = entries.search(name).ok()?;
                if rest.is_empty() {
                    Some(entries.0.remove(index).1)
                } else {
                    entries.0.make_mut()[index].1.remove(rest)
                }
            }
            ((Key::Index(index), rest), Self::List(items)) if *index < items.len() => {
                if rest.is_empty() {
                    Some(items.remove(*index))
                } else {
                    items.make_mut()[*index].remove(rest)
                }
            }
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Flag(true))
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Number(number) => number.as_f64(),
            _ => None,
        }
    }

    /// The value as text: an array of lines is joined, and a number or a flag is spelled out.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::Text(text) => Some(Cow::Borrowed(text)),
            Self::Number(number) => Some(number.to_string().into()),
            Self::Flag(flag) => Some(flag.to_string().into()),
            Self::List(lines) => Some(lines.iter().map(Self::as_str).collect::<Option<Vec<_>>>()?.join("\n").into()),
            Self::Null | Self::Object(_) => None,
        }
    }

    /// A list's items. Anything else has none.
    pub fn items(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// An object's entries, sorted by key. Anything else has none.
    pub fn entries(&self) -> &[(EcoString, Value)] {
        match self {
            Self::Object(entries) => &entries.0,
            _ => &[],
        }
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Number(number.into())
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_unit(),
            Self::Flag(flag) => flag.serialize(serializer),
            Self::Number(number) => number.serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Object(entries) => serializer.collect_map(entries.0.iter().map(|(key, value)| (key, value))),
        }
    }
}

impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(Value::Number(number.into()))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(serde_json::Number::from_f64(number).map_or(Value::Null, Value::Number))
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut items = EcoVec::new();
        while let Some(item) = source.next_element()? {
            items.push(item);
        }
        Ok(Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut source: A) -> Result<Value, A::Error> {
        let mut entries = EcoVec::<(EcoString, Value)>::new();
        while let Some(entry) = source.next_entry()? {
            entries.push(entry);
        }
        let entries = Entries::sorted(entries);
        // Keeping either of two entries would lose the other without a word.
        match entries.repeated_key() {
            Some(key) => Err(de::Error::custom(format_args!("{key:?} appears twice in the object that ends"))),
            None => Ok(Value::Object(entries)),
        }
    }
}

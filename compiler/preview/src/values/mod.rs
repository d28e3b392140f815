//! Values, their order, and how Hive spells and converts them.

pub mod arithmetic;
pub mod cast;
mod decimal;
pub mod fit;
pub mod time;

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};

use ecow::{EcoString, EcoVec};
use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};

pub use decimal::Decimal;

use crate::java::doubles::Digits;

/// Values that meet have been cast to one type, except that decimals may differ in scale.
#[derive(Clone, Debug, Default)]
pub enum Value {
    #[default]
    Null,
    Boolean(bool),
    /// Of any width.
    Int(i64),
    Float(f32),
    Double(f64),
    Decimal(Decimal),
    /// A char is without its padding.
    Text(EcoString),
    Binary(EcoVec<u8>),
    Date(Date),
    Timestamp(DateTime),
    Months(i32),
    Duration(SignedDuration),
    Array(EcoVec<Value>),
    Map(EcoVec<(Value, Value)>),
    Struct(EcoVec<Value>),
}

macro_rules! conversions {
    ($($from:ty => $variant:ident),*) => {$(
        impl From<$from> for Value {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

conversions! {
    bool => Boolean, i8 => Int, i16 => Int, i32 => Int, i64 => Int, f64 => Double, Decimal => Decimal, &str => Text,
    String => Text, EcoString => Text, Vec<u8> => Binary, Date => Date, DateTime => Timestamp
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Int(count as i64)
    }
}

impl<T: Into<Self>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl Value {
    pub fn array(items: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }

    /// A repeated key keeps its first place and takes its last value.
    pub fn map(pairs: impl IntoIterator<Item = (Self, Self)>) -> Self {
        let (mut entries, mut places) = (Vec::<(Self, Self)>::new(), foldhash::HashMap::default());
        for (key, value) in pairs {
            match *places.entry(key.clone()).or_insert(entries.len()) {
                place if place < entries.len() => entries[place].1 = value,
                _ => entries.push((key, value)),
            }
        }
        Self::Map(entries.into())
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Boolean(true))
    }

    pub fn text(&self) -> &str {
        if let Self::Text(text) = self { text } else { "" }
    }

    pub fn bytes(&self) -> &[u8] {
        if let Self::Binary(bytes) = self { bytes } else { self.text().as_bytes() }
    }

    pub fn int(&self) -> i64 {
        if let Self::Int(number) = self { *number } else { 0 }
    }

    /// Of an array or a struct.
    pub fn items(&self) -> &[Self] {
        if let Self::Array(items) | Self::Struct(items) = self { items } else { &[] }
    }

    pub fn entries(&self) -> &[(Self, Self)] {
        if let Self::Map(entries) = self { entries } else { &[] }
    }

    pub fn double(&self) -> Option<f64> {
        match self {
            Self::Boolean(truth) => Some(f64::from(*truth)),
            Self::Int(number) => Some(*number as f64),
            Self::Float(number) => Some((*number).into()),
            Self::Double(number) => Some(*number),
            Self::Decimal(number) => Some(number.double()),
            Self::Text(text) => crate::java::doubles::parse(text),
            Self::Timestamp(time) => Some(time::since_1970(*time).as_secs_f64()),
            _ => None,
        }
    }

    /// As a group's key, where -0.0 is 0.0.
    pub fn as_key(&self) -> Self {
        match self {
            Self::Float(number) => Self::Float(number + 0.0),
            Self::Double(number) => Self::Double(number + 0.0),
            other => other.clone(),
        }
    }

    /// The bytes that it points to.
    #[inline]
    pub fn weight(&self) -> usize {
        const HEADER: usize = 32;
        let whole = |value: &Self| size_of::<Self>() + value.weight();
        match self {
            Self::Text(text) if text.len() > EcoString::INLINE_LIMIT => HEADER + text.len(),
            Self::Binary(bytes) => HEADER + bytes.len(),
            Self::Array(items) | Self::Struct(items) => HEADER + items.iter().map(whole).sum::<usize>(),
            Self::Map(entries) => HEADER + entries.iter().map(|(key, value)| whole(key) + whole(value)).sum::<usize>(),
            _ => 0,
        }
    }

    fn rank(&self) -> u8 {
        match self {
            Self::Null => 0,
            Self::Boolean(_) => 1,
            Self::Int(_) => 2,
            Self::Float(_) => 3,
            Self::Double(_) => 4,
            Self::Decimal(_) => 5,
            Self::Text(_) => 6,
            Self::Binary(_) => 7,
            Self::Date(_) => 8,
            Self::Timestamp(_) => 9,
            Self::Months(_) => 10,
            Self::Duration(_) => 11,
            Self::Array(_) => 12,
            Self::Map(_) => 13,
            Self::Struct(_) => 14,
        }
    }
}

fn by_key(entries: &[(Value, Value)]) -> Vec<&(Value, Value)> {
    let mut sorted = Vec::from_iter(entries);
    sorted.sort();
    sorted
}

/// Null is the smallest value, and NaN the largest number.
impl Ord for Value {
    fn cmp(&self, other: &Self) -> Ordering {
        let doubles = |a: f64, b: f64| a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()));
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Boolean(a), Self::Boolean(b)) => a.cmp(b),
            (Self::Float(a), Self::Float(b)) => doubles((*a).into(), (*b).into()),
            (Self::Double(a), Self::Double(b)) => doubles(*a, *b),
            (Self::Decimal(a), Self::Decimal(b)) => a.compare(*b),
            (Self::Binary(a), Self::Binary(b)) => a.cmp(b),
            (Self::Date(a), Self::Date(b)) => a.cmp(b),
            (Self::Timestamp(a), Self::Timestamp(b)) => a.cmp(b),
            (Self::Months(a), Self::Months(b)) => a.cmp(b),
            (Self::Duration(a), Self::Duration(b)) => a.cmp(b),
            (Self::Array(a), Self::Array(b)) | (Self::Struct(a), Self::Struct(b)) => a.cmp(b),
            (Self::Map(a), Self::Map(b)) => by_key(a).cmp(&by_key(b)),
            _ => self.rank().cmp(&other.rank()),
        }
    }
}

impl PartialOrd for Value {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Value {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        if let (Self::Int(a), Self::Int(b)) = (self, other) { a == b } else { self.cmp(other).is_eq() }
    }
}

impl Eq for Value {}

impl Hash for Value {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self {
            Self::Null => state.write_u8(2),
            Self::Boolean(truth) => truth.hash(state),
            Self::Int(number) => number.hash(state),
            Self::Float(_) | Self::Double(_) => {
                self.double().filter(|it| !it.is_nan()).map(|it| (it + 0.0).to_bits()).hash(state);
            }
            Self::Decimal(number) => number.trimmed().units().hash(state),
            Self::Text(_) | Self::Binary(_) => state.write(self.bytes()),
            Self::Date(date) => date.hash(state),
            Self::Timestamp(time) => time.hash(state),
            Self::Months(months) => months.hash(state),
            Self::Duration(duration) => duration.hash(state),
            Self::Array(items) | Self::Struct(items) => items.hash(state),
            Self::Map(entries) => by_key(entries).hash(state),
        }
    }
}

/// As Java's `toString` spells the value.
impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Boolean(truth) => truth.fmt(f),
            Self::Int(number) => number.fmt(f),
            Self::Float(number) => Digits::of_float(*number).fmt(f),
            Self::Double(number) => Digits::of(*number).fmt(f),
            Self::Decimal(number) => number.fmt(f),
            Self::Text(text) => f.write_str(text),
            Self::Binary(bytes) => f.write_str(&String::from_utf8_lossy(bytes)),
            Self::Date(date) => date.fmt(f),
            Self::Timestamp(time) => write!(f, "{} {}", time.date(), time.time()),
            Self::Months(months) => {
                let (sign, months) = (if *months < 0 { "-" } else { "" }, months.unsigned_abs());
                write!(f, "{sign}{}-{}", months / 12, months % 12)
            }
            Self::Duration(duration) => {
                let (sign, length) = (if duration.is_negative() { "-" } else { "" }, duration.unsigned_abs());
                let (all, nanos) = (length.as_secs(), length.subsec_nanos());
                write!(
                    f,
                    "{sign}{} {:02}:{:02}:{:02}.{nanos:09}",
                    all / 86400,
                    all / 3600 % 24,
                    all / 60 % 60,
                    all % 60
                )
            }
            Self::Array(items) | Self::Struct(items) => {
                write!(f, "[{}]", Vec::from_iter(items.iter().map(Self::to_string)).join(", "))
            }
            Self::Map(entries) => {
                write!(
                    f,
                    "{{{}}}",
                    Vec::from_iter(entries.iter().map(|(key, value)| format!("{key}={value}"))).join(", ")
                )
            }
        }
    }
}

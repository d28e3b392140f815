//! Hive's data types.

pub mod coercion;
pub mod literal;

use std::fmt;
use std::ops::BitOr;
use std::sync::Arc;

use ecow::{EcoString, eco_format};
use serde::{Serialize, Serializer};

use crate::syntax::{is_plain_word, quote_name};
use crate::{Column, limits};

pub const MAX_PRECISION: u8 = 38;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    /// Of a broken expression, an unknown function or an undeclared column. It fits anywhere. On Pig it may be declared,
    /// for a value whose type only Pig finds out.
    Unknown,
    /// Of a bare NULL.
    Void,
    Boolean,
    TinyInt,
    SmallInt,
    Int,
    BigInt,
    Float,
    Double,
    /// Precision and scale.
    Decimal(u8, u8),
    String,
    Varchar(u16),
    Char(u16),
    Binary,
    Date,
    Timestamp,
    TimestampLocal,
    IntervalYearMonth,
    IntervalDayTime,
    Array(Arc<Type>),
    Map(Arc<(Type, Type)>),
    Struct(Arc<Vec<(EcoString, Type)>>),
}

/// A set of families of types, such as what a function takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Family(u16);

impl Family {
    pub const NONE: Self = Self(0);
    pub const BOOLEAN: Self = Self(1);
    /// `tinyint`, `smallint` and `int`.
    pub const INT: Self = Self(1 << 1);
    pub const BIGINT: Self = Self(1 << 2);
    pub const FLOATING: Self = Self(1 << 3);
    pub const DECIMAL: Self = Self(1 << 4);
    pub const TEXT: Self = Self(1 << 5);
    pub const BINARY: Self = Self(1 << 6);
    pub const DATE: Self = Self(1 << 7);
    pub const TIMESTAMP: Self = Self(1 << 8);
    pub const INTERVAL: Self = Self(1 << 9);
    pub const ARRAY: Self = Self(1 << 10);
    pub const MAP: Self = Self(1 << 11);
    pub const STRUCT: Self = Self(1 << 12);

    pub const INTEGER: Self = Self::INT.or(Self::BIGINT);
    pub const NUMBER: Self = Self::INTEGER.or(Self::FLOATING).or(Self::DECIMAL);
    pub const MOMENT: Self = Self::DATE.or(Self::TIMESTAMP);
    pub const COMPLEX: Self = Self::ARRAY.or(Self::MAP).or(Self::STRUCT);
    pub const SCALAR: Self = Self((1 << 10) - 1);
    pub const ANY: Self = Self::SCALAR.or(Self::COMPLEX);

    pub const fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl BitOr for Family {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        self.or(other)
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let words = [
            (Self::SCALAR, "a single value"),
            (Self::NUMBER, "a number"),
            (Self::INTEGER, "a whole number"),
            (Self::INT, "an int"),
            (Self::BIGINT, "a bigint"),
            (Self::FLOATING, "a double"),
            (Self::DECIMAL, "a decimal"),
            (Self::TEXT, "text"),
            (Self::BOOLEAN, "a boolean"),
            (Self::BINARY, "binary"),
            (Self::DATE, "a date"),
            (Self::TIMESTAMP, "a timestamp"),
            (Self::INTERVAL, "an interval"),
            (Self::ARRAY, "an array"),
            (Self::MAP, "a map"),
            (Self::STRUCT, "a struct"),
        ];
        let mut rest = *self;
        for (family, word) in words {
            if family.without(rest).0 == 0 {
                let joint = if rest == *self {
                    ""
                } else if rest == family {
                    " or "
                } else {
                    ", "
                };
                write!(f, "{joint}{word}")?;
                rest = rest.without(family);
            }
        }
        Ok(())
    }
}

impl Type {
    pub fn array(item: Self) -> Self {
        Self::Array(Arc::new(item))
    }

    pub fn map(key: Self, value: Self) -> Self {
        Self::Map(Arc::new((key, value)))
    }

    pub fn record(fields: impl IntoIterator<Item = (EcoString, Self)>) -> Self {
        Self::Struct(Arc::new(fields.into_iter().collect()))
    }

    /// Whether it is known to be of `family`.
    pub fn is(&self, family: Family) -> bool {
        let own = match self {
            Self::Unknown | Self::Void => return false,
            Self::Boolean => Family::BOOLEAN,
            Self::TinyInt | Self::SmallInt | Self::Int => Family::INT,
            Self::BigInt => Family::BIGINT,
            Self::Float | Self::Double => Family::FLOATING,
            Self::Decimal(..) => Family::DECIMAL,
            Self::String | Self::Varchar(_) | Self::Char(_) => Family::TEXT,
            Self::Binary => Family::BINARY,
            Self::Date => Family::DATE,
            Self::Timestamp | Self::TimestampLocal => Family::TIMESTAMP,
            Self::IntervalYearMonth | Self::IntervalDayTime => Family::INTERVAL,
            Self::Array(_) => Family::ARRAY,
            Self::Map(_) => Family::MAP,
            Self::Struct(_) => Family::STRUCT,
        };
        own.0 & family.0 != 0
    }

    /// Whether it may stand where `family` is wanted.
    pub(crate) fn fits(&self, family: Family) -> bool {
        self.is_vague() || self.is(family)
    }

    pub fn is_vague(&self) -> bool {
        matches!(self, Self::Unknown | Self::Void)
    }

    pub fn has_unknown(&self) -> bool {
        self.holds(&mut |part| *part == Self::Unknown)
    }

    /// An array of structs of these columns.
    pub(crate) fn bag(columns: &[Column]) -> Self {
        Self::array(Self::record(columns.iter().map(|it| (it.name.to_lowercase(), it.data_type.clone()))))
    }

    /// What a script calls a field. A column of any name can become one, and Hive's types have only plain words.
    pub(crate) fn field_in_script(fields: &[(EcoString, Self)], index: usize) -> EcoString {
        if is_plain_word(&fields[index].0) {
            return fields[index].0.clone();
        }
        let mut stand_in = eco_format!("field_{}", index + 1);
        while fields.iter().any(|(name, _)| *name == stand_in) {
            stand_in.push('_');
        }
        stand_in
    }

    /// The fields of the items of a bag. Any other type has none.
    pub fn item_fields(&self) -> &[(EcoString, Self)] {
        match self {
            Self::Array(item) if let Self::Struct(fields) = &**item => fields,
            _ => &[],
        }
    }

    /// The types directly inside a complex one.
    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Array(item) => vec![item],
            Self::Map(entry) => vec![&entry.0, &entry.1],
            Self::Struct(fields) => fields.iter().map(|(_, field)| field).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether `test` holds for this type or one inside it.
    pub fn holds(&self, test: &mut impl FnMut(&Self) -> bool) -> bool {
        test(self) || self.parts().into_iter().any(|part| part.holds(test))
    }

    /// Whether it is past the limits on a type's parts or depth.
    pub(crate) fn is_too_large(&self) -> bool {
        let mut parts = 0..limits::TYPE_PARTS;
        self.is(Family::COMPLEX) && (self.holds(&mut |_| parts.next().is_none()) || self.depth() > limits::NESTING)
    }

    /// Levels of complex types inside one another.
    pub(crate) fn depth(&self) -> usize {
        self.parts().into_iter().map(|part| 1 + part.depth()).max().unwrap_or(0)
    }
}

/// As Hive spells it. The alternate form, `{:#}`, is for scripts: in capitals, with field names quoted.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (word, capitals) = match self {
            Self::Unknown => ("unknown", "STRING"),
            Self::Void => ("void", "STRING"),
            Self::Boolean => ("boolean", "BOOLEAN"),
            Self::TinyInt => ("tinyint", "TINYINT"),
            Self::SmallInt => ("smallint", "SMALLINT"),
            Self::Int => ("int", "INT"),
            Self::BigInt => ("bigint", "BIGINT"),
            Self::Float => ("float", "FLOAT"),
            Self::Double => ("double", "DOUBLE"),
            Self::Decimal(..) => ("decimal", "DECIMAL"),
            Self::String => ("string", "STRING"),
            Self::Varchar(_) => ("varchar", "VARCHAR"),
            Self::Char(_) => ("char", "CHAR"),
            Self::Binary => ("binary", "BINARY"),
            Self::Date => ("date", "DATE"),
            Self::Timestamp => ("timestamp", "TIMESTAMP"),
            Self::TimestampLocal => ("timestamp with local time zone", "TIMESTAMP WITH LOCAL TIME ZONE"),
            Self::IntervalYearMonth => ("interval_year_month", "INTERVAL_YEAR_MONTH"),
            Self::IntervalDayTime => ("interval_day_time", "INTERVAL_DAY_TIME"),
            Self::Array(_) => ("array", "ARRAY"),
            Self::Map(_) => ("map", "MAP"),
            Self::Struct(_) => ("struct", "STRUCT"),
        };
        f.write_str(if f.alternate() { capitals } else { word })?;
        match self {
            Self::Decimal(precision, scale) => write!(f, "({precision},{scale})"),
            Self::Varchar(length) | Self::Char(length) => write!(f, "({length})"),
            _ if self.is(Family::COMPLEX) => {
                for (index, part) in self.parts().into_iter().enumerate() {
                    f.write_str(if index == 0 { "<" } else { "," })?;
                    match self {
                        Self::Struct(fields) if f.alternate() => {
                            write!(f, "{}:", quote_name(&Self::field_in_script(fields, index)))?
                        }
                        Self::Struct(fields) => write!(f, "{}:", fields[index].0)?,
                        _ => {}
                    }
                    part.fmt(f)?;
                }
                f.write_str(">")
            }
            _ => Ok(()),
        }
    }
}

impl Serialize for Type {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

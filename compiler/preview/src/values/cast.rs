//! Hive's casts, which never fail: they give null, wrap or cut.

use drover_compiler::Type;
use drover_compiler::types::{Family, coercion};
use ecow::{EcoString, eco_format};

use super::{Decimal, Value, time};
use crate::java::doubles;
use crate::stop::{Outcome, lacks};

/// The low bits of a number, as many as the type has.
pub fn wrapped(number: i64, to: &Type) -> i64 {
    match to {
        Type::TinyInt => (number as i8).into(),
        Type::SmallInt => (number as i16).into(),
        Type::Int => (number as i32).into(),
        _ => number,
    }
}

fn if_in_range(number: i64, to: &Type) -> Option<i64> {
    (wrapped(number, to) == number).then_some(number)
}

/// A whole number, whose fraction is dropped.
pub fn parse_whole(text: &str, to: &Type) -> Option<i64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let is_bare_fraction = matches!(whole, "" | "+" | "-") && !fraction.is_empty();
    let number = if is_bare_fraction { 0 } else { whole.parse().ok()? };
    if_in_range(number, to).filter(|_| fraction.bytes().all(|byte| byte.is_ascii_digit()))
}

fn whole(value: &Value, to: &Type) -> Option<i64> {
    match value {
        Value::Int(number) => Some(wrapped(*number, to)),
        Value::Decimal(number) => if_in_range(number.whole().try_into().ok()?, to),
        Value::Text(text) => parse_whole(text.trim_matches(crate::java::is_space), to),
        _ if *to == Type::BigInt => value.double().map(|number| number as i64),
        _ => value.double().map(|number| wrapped((number as i32).into(), to)),
    }
}

pub fn decimal(value: &Value) -> Option<Decimal> {
    match value {
        Value::Decimal(number) => Some(*number),
        Value::Int(number) => Some((*number).into()),
        Value::Boolean(truth) => Some(i64::from(*truth).into()),
        Value::Text(text) => Decimal::parse(text),
        _ => Decimal::parse(&value.to_string()),
    }
}

fn text(value: Value) -> Option<EcoString> {
    match value {
        Value::Text(text) => Some(text),
        Value::Boolean(truth) => Some(if truth { "TRUE" } else { "FALSE" }.into()),
        other => Some(eco_format!("{other}")),
    }
}

fn cut(text: &str, length: u16) -> &str {
    text.char_indices().nth(length.into()).map_or(text, |(end, _)| &text[..end])
}

fn truth(value: &Value) -> Option<bool> {
    match value {
        Value::Text(text) => Some(!["false", "off", "no", "0", ""].iter().any(|word| text.eq_ignore_ascii_case(word))),
        _ => value.double().map(|number| number != 0.0),
    }
}

pub fn cast(value: Value, to: &Type) -> Outcome<Value> {
    let each = |values: &[Value], types: &mut dyn Iterator<Item = &Type>| {
        values.iter().zip(types).map(|(value, to)| cast(value.clone(), to)).collect::<Outcome<_>>()
    };
    Ok(match (to, value) {
        (_, Value::Null) => Value::Null,
        (Type::Unknown | Type::Void, value) => value,
        (Type::Boolean, value) => truth(&value).into(),
        (Type::TinyInt | Type::SmallInt | Type::Int | Type::BigInt, value) => whole(&value, to).into(),
        (Type::Float, Value::Text(text)) => doubles::parse(&text).map_or(Value::Null, Value::Float),
        (Type::Float, Value::Int(number)) => Value::Float(number as f32),
        (Type::Float, Value::Decimal(number)) => number.to_string().parse().map_or(Value::Null, Value::Float),
        (Type::Float, value) => value.double().map_or(Value::Null, |number| Value::Float(number as f32)),
        (Type::Double, value) => value.double().into(),
        (Type::Decimal(precision, scale), value) => decimal(&value).and_then(|it| it.fit(*precision, *scale)).into(),
        (Type::String, value) => text(value).into(),
        (Type::Varchar(length), value) => text(value).as_ref().map(|text| cut(text, *length)).into(),
        (Type::Char(length), value) => text(value).as_ref().map(|text| cut(text, *length).trim_end_matches(' ')).into(),
        (Type::Binary, value @ (Value::Text(_) | Value::Binary(_))) => Value::Binary(value.bytes().into()),
        (Type::Date, Value::Text(text)) => time::cast_timestamp(&text)?.map(|time| time.date()).into(),
        (Type::Date, Value::Timestamp(time)) => time.date().into(),
        (Type::Timestamp, Value::Text(text)) => time::cast_timestamp(&text)?.into(),
        (Type::Timestamp, Value::Date(date)) => Value::Timestamp(date.into()),
        (Type::Date, value @ Value::Date(_))
        | (Type::Timestamp, value @ Value::Timestamp(_))
        | (Type::IntervalYearMonth, value @ Value::Months(_))
        | (Type::IntervalDayTime, value @ Value::Duration(_))
        | (Type::Map(_), value @ Value::Map(_)) => value,
        (Type::Array(item), Value::Array(items)) => Value::Array(each(&items, &mut std::iter::repeat(&**item))?),
        (Type::Struct(fields), Value::Struct(items)) => {
            Value::Struct(each(&items, &mut fields.iter().map(|it| &it.1))?)
        }
        (_, value) => return Err(lacks(format_args!("{value} as {to}"))),
    })
}

/// Whether values of the type stay as they are when they are cast.
pub fn is_needless(from: &Type, to: &Type) -> bool {
    from == to
        || *from == Type::Void
        || *to == Type::String && from.is(Family::TEXT)
        || *to == Type::BigInt && from.is(Family::INTEGER)
}

/// The casts, in turn, of an operator. A wide decimal goes by way of a narrower one, and may be lost there.
pub fn way(from: &Type, to: &Type) -> Vec<Type> {
    let is_narrowed = to.is(Family::FLOATING | Family::BOOLEAN) && !coercion::passes_whole(from);
    is_narrowed
        .then_some(coercion::USUAL_DECIMAL)
        .into_iter()
        .chain((!is_needless(from, to)).then(|| to.clone()))
        .collect()
}

pub fn along(way: &[Type], value: &Value) -> Outcome<Value> {
    way.iter().try_fold(value.clone(), cast)
}

/// The types in which two values are compared. Exact numbers keep all their digits.
pub fn for_comparison(a: &Type, b: &Type) -> Outcome<[Type; 2]> {
    let both = |common: Type| [common.clone(), common];
    Ok(match (a, b, coercion::digits(a).zip(coercion::digits(b))) {
        _ if a == b || a.is(Family::INTEGER) && b.is(Family::INTEGER) => [a.clone(), b.clone()],
        (_, _, Some((a, b))) => [a, b].map(|(precision, scale)| Type::Decimal(precision, scale)),
        (Type::Struct(left), Type::Struct(right), _) => {
            let pairs = left.iter().zip(right.iter()).map(|(a, b)| for_comparison(&a.1, &b.1));
            let pairs = pairs.collect::<Outcome<Vec<_>>>()?;
            [0, 1].map(|side| Type::record(pairs.iter().map(|pair| ("".into(), pair[side].clone()))))
        }
        _ => both(coercion::comparison(a, b).ok_or_else(|| lacks(format_args!("a comparison of {a} with {b}")))?),
    })
}

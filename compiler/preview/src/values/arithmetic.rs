//! Sums, products and the like, of numbers and of dates.

use drover_compiler::Type;
use drover_compiler::syntax::IntervalUnit;
use drover_compiler::types::coercion::Arithmetic;
use jiff::SignedDuration;
use jiff::civil::DateTime;

use super::cast::{decimal, wrapped};
use super::{Decimal, Value, time};
use crate::stop::{Outcome, excerpt, fails, lacks};

/// Numbers have been cast to the result's type, unless that is a decimal.
pub fn apply(operation: Arithmetic, a: &Value, b: &Value, to: &Type) -> Outcome<Value> {
    Ok(match (a, b, to) {
        (Value::Null, ..) | (_, Value::Null, _) => Value::Null,
        (_, _, Type::Decimal(precision, scale)) => {
            let exact = decimal(a).zip(decimal(b)).and_then(|(a, b)| of_decimals(operation, a, b));
            exact.and_then(|it| it.fit(*precision, *scale)).into()
        }
        (Value::Int(a), Value::Int(b), _) => of_wholes(operation, *a, *b).map(|it| wrapped(it, to)).into(),
        (Value::Double(a), Value::Double(b), _) => of_doubles(operation, *a, *b).into(),
        // A double has enough digits for the second rounding to change nothing.
        (Value::Float(a), Value::Float(b), _) => {
            of_doubles(operation, (*a).into(), (*b).into()).map_or(Value::Null, |it| Value::Float(it as f32))
        }
        _ => of_times(operation, a, b)?,
    })
}

fn of_wholes(operation: Arithmetic, a: i64, b: i64) -> Option<i64> {
    match operation {
        Arithmetic::Add => Some(a.wrapping_add(b)),
        Arithmetic::Subtract => Some(a.wrapping_sub(b)),
        Arithmetic::Multiply => Some(a.wrapping_mul(b)),
        Arithmetic::Divide => (b != 0).then(|| a.wrapping_div(b)),
        Arithmetic::Remainder => (b != 0).then(|| a.wrapping_rem(b)),
    }
}

fn of_doubles(operation: Arithmetic, a: f64, b: f64) -> Option<f64> {
    match operation {
        Arithmetic::Add => Some(a + b),
        Arithmetic::Subtract => Some(a - b),
        Arithmetic::Multiply => Some(a * b),
        Arithmetic::Divide => (b != 0.0).then(|| a / b),
        Arithmetic::Remainder => (b != 0.0).then(|| a % b),
    }
}

fn of_decimals(operation: Arithmetic, a: Decimal, b: Decimal) -> Option<Decimal> {
    match operation {
        Arithmetic::Add => a.plus(b),
        Arithmetic::Subtract => a.plus(b.negated()),
        Arithmetic::Multiply => a.times(b),
        Arithmetic::Divide => a.over(b),
        Arithmetic::Remainder => a.remainder(b),
    }
}

fn moment(value: &Value) -> Option<DateTime> {
    match value {
        Value::Date(date) => Some((*date).into()),
        Value::Timestamp(time) => Some(*time),
        _ => None,
    }
}

/// Before 1970, Hive counts a second more for a time that has milliseconds.
fn for_difference(time: DateTime) -> SignedDuration {
    time::since_1970(time) + SignedDuration::from_secs((time.year() < 1970 && time.millisecond() > 0).into())
}

fn of_times(operation: Arithmetic, a: &Value, b: &Value) -> Outcome<Value> {
    let step = if operation == Arithmetic::Subtract { negated(b, &Type::BigInt) } else { b.clone() };
    Ok(match (a, &step, moment(a), moment(b)) {
        (_, _, Some(a), Some(b)) => Value::Duration(for_difference(a) - for_difference(b)),
        (_, _, None, Some(_)) => of_times(operation, b, a)?,
        (Value::Date(date), Value::Int(days), ..) => time::plus_days(*date, *days)?.into(),
        (Value::Date(_), Value::Months(months), Some(a), _) => time::plus_months(a, (*months).into())?.date().into(),
        (_, Value::Months(months), Some(a), _) => time::plus_months(a, (*months).into())?.into(),
        (_, Value::Duration(duration), Some(a), _) => time::in_range(a.checked_add(*duration))?.into(),
        (Value::Months(a), Value::Months(b), ..) => Value::Months(a.wrapping_add(*b)),
        (Value::Duration(a), Value::Duration(b), ..) => Value::Duration(a.saturating_add(*b)),
        _ => return Err(lacks(format_args!("arithmetic on {a} and {b}"))),
    })
}

pub fn negated(value: &Value, to: &Type) -> Value {
    match value {
        Value::Int(number) => wrapped(number.wrapping_neg(), to).into(),
        Value::Float(number) => Value::Float(-number),
        Value::Double(number) => Value::Double(-number),
        Value::Decimal(number) => number.negated().into(),
        Value::Months(months) => Value::Months(months.wrapping_neg()),
        Value::Duration(duration) => Value::Duration(duration.saturating_mul(-1)),
        _ => Value::Null,
    }
}

pub fn interval(amount: &str, unit: IntervalUnit) -> Outcome<Value> {
    let count = |text: &str| text.parse::<i32>().ok();
    let times = |text: &str, seconds: i64| Some(SignedDuration::from_secs(i64::from(count(text)?) * seconds));
    let seconds = |text: &str| {
        let nanos = Decimal::parse(text)?.times(1_000_000_000.into())?.whole();
        Some(SignedDuration::new(i32::try_from(nanos / 1_000_000_000).ok()?.into(), (nanos % 1_000_000_000) as i32))
    };
    let (unsigned, sign) = (amount.trim_start_matches(['+', '-']), if amount.starts_with('-') { -1 } else { 1 });
    let value = || match unit {
        IntervalUnit::Year => Some(Value::Months(count(amount)?.wrapping_mul(12))),
        IntervalUnit::Month => count(amount).map(Value::Months),
        IntervalUnit::Day => times(amount, 86400).map(Value::Duration),
        IntervalUnit::Hour => times(amount, 3600).map(Value::Duration),
        IntervalUnit::Minute => times(amount, 60).map(Value::Duration),
        IntervalUnit::Second => seconds(amount).map(Value::Duration),
        IntervalUnit::YearToMonth => {
            let (years, months) = unsigned.split_once('-')?;
            let months = count(months).filter(|it| (0..12).contains(it))?;
            Some(Value::Months(count(years)?.checked_mul(12)?.checked_add(months)? * sign))
        }
        IntervalUnit::DayToSecond => {
            let [days, hours, minutes, rest] = Vec::from_iter(unsigned.split([' ', ':']))[..] else { return None };
            let all = times(days, 86400)? + times(hours, 3600)? + times(minutes, 60)? + seconds(rest)?;
            (count(hours)? < 24 && count(minutes)? < 60).then(|| Value::Duration(all * sign))
        }
    };
    value().ok_or_else(|| fails(format_args!("\"{}\" is no interval", excerpt(amount))))
}

use std::f64::consts::{E, LN_2, PI};

use bigdecimal::{BigDecimal, FromPrimitive, RoundingMode, ToPrimitive};
use drover_compiler::types::coercion::{self, Arithmetic};

use super::vocabulary::*;
use crate::java::doubles::Digits;
use crate::java::math;
use crate::java::printf::fixed;
use crate::values::cast::{along, cast, decimal, wrapped};
use crate::values::{Decimal, arithmetic};

/// Past this many places, rounding changes every number into itself or into zero.
const FARTHEST: i64 = 400;

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    strict("abs", &[As::Result], |it| Ok(if it.double(0).is_sign_negative() { arithmetic::negated(&it[0], it.returns) } else { it[0].clone() })),
    strict("sign", &[OldDouble], |it| cast(if it.double(0) == 0.0 { 0 } else if it.double(0) > 0.0 { 1 } else { -1 }.into(), it.returns)),
    strict("positive", &[Given], |it| Ok(it[0].clone())),
    strict("negative", &[Number], |it| Ok(arithmetic::negated(&it[0], it.returns))),
    strict("round", &[Number, Int], |it| Ok(rounded(&it[0], it.int(1), RoundingMode::HalfUp, it.returns))),
    strict("bround", &[Number, Int], |it| Ok(rounded(&it[0], it.int(1), RoundingMode::HalfEven, it.returns))),
    strict("floor", &[Number], |it| whole(it, RoundingMode::Floor, f64::floor)),
    strict("ceil", &[Number], |it| whole(it, RoundingMode::Ceiling, f64::ceil)),
    strict("mod", &[Number], |it| remainder(it, &it[0], it.returns)),
    strict("pmod", &[Number], positive_remainder),
    strict("power", &[Double], |it| give(if it.double(0).abs() == 1.0 && !it.double(1).is_finite() { f64::NAN } else { libm::pow(it.double(0), it.double(1)) })),
    strict("sqrt", &[OldDouble], |it| unless(it.double(0) < 0.0, it.double(0).sqrt())),
    strict("cbrt", &[Double], |it| give(math::cbrt(it.double(0)))),
    strict("exp", &[OldDouble], |it| give(libm::exp(it.double(0)))),
    strict("ln", &[OldDouble], |it| unless(it.double(0) <= 0.0, math::log(it.double(0)))),
    strict("log", &[OldDouble], logarithm),
    strict("log10", &[OldDouble], |it| unless(it.double(0) <= 0.0, math::log10(it.double(0)))),
    strict("log2", &[OldDouble], |it| unless(it.double(0) <= 0.0, math::log(it.double(0)) / LN_2)),
    strict("factorial", &[Int], |it| give((0..=20).contains(&it.int(0)).then(|| (1..=it.int(0)).product::<i64>()))),
    strict("sin", &[OldDouble], |it| of_angle(it, math::sin, libm::sin)),
    strict("cos", &[OldDouble], |it| of_angle(it, math::cos, libm::cos)),
    strict("tan", &[OldDouble], |it| give(libm::tan(it.double(0)))),
    strict("asin", &[OldDouble], |it| unless(it.double(0).abs() > 1.0, libm::asin(it.double(0)))),
    strict("acos", &[OldDouble], |it| unless(it.double(0).abs() > 1.0, libm::acos(it.double(0)))),
    strict("atan", &[OldDouble], |it| give(libm::atan(it.double(0)))),
    strict("sinh", &[OldDouble], |it| give(math::sinh(it.double(0)))),
    strict("cosh", &[OldDouble], |it| give(math::cosh(it.double(0)))),
    strict("tanh", &[OldDouble], |it| give(math::tanh(it.double(0)))),
    strict("degrees", &[OldDouble], |it| give(it.double(0) * (180.0 / PI))),
    strict("radians", &[OldDouble], |it| give(it.double(0) * (PI / 180.0))),
    strict("pi", &[], |_| give(PI)),
    strict("e", &[], |_| give(E)),
    lenient("rand", &[Given], random),
    strict("width_bucket", &[Given, Given, Given, Int], bucket),
    strict("shiftleft", &[Given], |it| shift(it, |number, bits| number << bits)),
    strict("shiftright", &[Given], |it| shift(it, |number, bits| number >> bits)),
    strict("shiftrightunsigned", &[Given], |it| shift(it, if *it.returns == Type::BigInt { |number, bits| (number as u64 >> bits) as i64 } else { |number, bits| (number as u32 >> bits).into() })),
    strict("bin", &[Given], |it| give(format!("{:b}", it.int(0)))),
    strict("conv", &[Text, Int], |it| if it.text(0).is_empty() { Err(lacks("conv of empty text, where Hive's answer depends on the row before")) } else { give(in_base(it.text(0), it.int(1), it.int(2))) }),
    strict("format_number", &[Given], with_commas),
];

fn unless(is_undefined: bool, result: f64) -> Outcome<Value> {
    give((!is_undefined).then_some(result))
}

fn of_angle(call: &Call, exact: fn(f64) -> Option<f64>, close: fn(f64) -> f64) -> Outcome<Value> {
    give(exact(call.double(0)).unwrap_or_else(|| {
        call.session.note(NoteKind::Varies, "For an angle over 823,549, a run may give another last digit");
        close(call.double(0))
    }))
}

fn logarithm(call: &Call) -> Outcome<Value> {
    match (call.double(0), call[1].double()) {
        (base, Some(number)) => unless(base <= 1.0 || number <= 0.0, math::log(number) / math::log(base)),
        (number, None) => unless(number <= 0.0, math::log(number)),
    }
}

fn random(call: &Call) -> Outcome<Value> {
    call.session.note(NoteKind::Varies, "A run draws other random numbers");
    give(call.session.random.borrow_mut().f64())
}

fn shift(call: &Call, by: fn(i64, i64) -> i64) -> Outcome<Value> {
    give(wrapped(by(call.int(0), call.int(1) & if *call.returns == Type::BigInt { 63 } else { 31 }), call.returns))
}

/// `BigDecimal.valueOf`, for a finite number.
fn big(number: &Value) -> Option<BigDecimal> {
    match number {
        Value::Float(_) | Value::Double(_) => {
            number.double().filter(|it| it.is_finite()).map(|it| Digits::of(it).big())
        }
        _ => decimal(number).map(Decimal::big),
    }
}

/// As a value of the same kind as `like`.
fn from_big(number: &BigDecimal, like: &Value, to: &Type) -> Value {
    let double = || number.to_scientific_notation().parse().unwrap_or(f64::NAN);
    match like {
        Value::Int(_) => number.to_i128().map(|it| wrapped(it as i64, to)).into(),
        Value::Float(_) => Value::Float(double() as f32),
        Value::Double(_) => double().into(),
        _ => Decimal::nearest(number).into(),
    }
}

pub fn rounded(number: &Value, places: i64, mode: RoundingMode, to: &Type) -> Value {
    match big(number) {
        Some(exact) => from_big(
            &exact.with_scale_round(places.clamp(-FARTHEST, exact.fractional_digit_count().max(0)), mode),
            number,
            to,
        ),
        None => number.clone(),
    }
}

/// Hive cuts a double's binary value, and only in a long.
pub fn truncated(call: &Call) -> Outcome<Value> {
    let exact = if let Value::Double(number) = call[0] { BigDecimal::from_f64(number) } else { big(&call[0]) };
    let cut = exact
        .filter(|_| call.int(1).unsigned_abs() <= 22)
        .map(|it| it.with_scale_round(call.int(1), RoundingMode::Down));
    let cut = cut.filter(|it| it.as_bigint_and_scale().0.to_i64().is_some());
    Ok(from_big(
        &cut.ok_or_else(|| lacks(format_args!("trunc of {}, where Hive overflows", call[0])))?,
        &call[0],
        call.returns,
    ))
}

fn whole(call: &Call, mode: RoundingMode, of_double: fn(f64) -> f64) -> Outcome<Value> {
    match call[0] {
        Value::Decimal(_) => Ok(rounded(&call[0], 0, mode, call.returns)),
        _ => give(of_double(call.double(0)) as i64),
    }
}

/// With the call's second argument.
fn combined(operation: Arithmetic, call: &Call, value: &Value, to: &Type) -> Outcome<Value> {
    let convert = |value: &Value| {
        if matches!(value, Value::Decimal(_)) {
            along(&[coercion::USUAL_DECIMAL, to.clone()], value)
        } else {
            cast(value.clone(), to)
        }
    };
    arithmetic::apply(operation, &convert(value)?, &convert(&call[1])?, to)
}

fn remainder(call: &Call, value: &Value, to: &Type) -> Outcome<Value> {
    match (value, &call[1], to) {
        (_, divisor, Type::Decimal(..)) => arithmetic::apply(Arithmetic::Remainder, value, divisor, to),
        _ => combined(Arithmetic::Remainder, call, value, to),
    }
}

fn positive_remainder(call: &Call) -> Outcome<Value> {
    let to = match call.returns {
        Type::Decimal(..) => {
            return give(
                decimal(&call[0]).zip(decimal(&call[1])).and_then(|(a, b)| a.remainder(b)?.plus(b)?.remainder(b)),
            );
        }
        Type::TinyInt | Type::SmallInt => &Type::Int,
        other => other,
    };
    remainder(call, &combined(Arithmetic::Add, call, &remainder(call, &call[0], to)?, to)?, to)
}

fn bucket(call: &Call) -> Outcome<Value> {
    let common = call.types[..3].iter().try_fold(Type::Int, |so_far, own| coercion::comparison(&so_far, own));
    let common = common.unwrap_or(Type::Double);
    let [value, from, to, count] = [0, 1, 2, 3].map(|index| cast(call[index].clone(), &common).unwrap_or_default());
    if call.int(3) <= 0 || from == to {
        return Err(fails("width_bucket needs two different bounds, and at least one bucket"));
    }
    let side = |bound: &Value| if from < to { value.cmp(bound) } else { bound.cmp(&value) };
    if side(&from).is_lt() || side(&to).is_ge() {
        return give(if side(&from).is_lt() { 0 } else { wrapped(call.int(3) + 1, &Type::Int) });
    }
    let is_decimal = matches!(common, Type::Decimal(..));
    let apply = |operation, a: &Value, b: &Value| {
        arithmetic::apply(operation, a, b, if is_decimal { &coercion::USUAL_DECIMAL } else { &common })
    };
    let (part, all) = (apply(Arithmetic::Subtract, &value, &from)?, apply(Arithmetic::Subtract, &to, &from)?);
    let place = apply(
        Arithmetic::Divide,
        &apply(Arithmetic::Multiply, if is_decimal { &call[3] } else { &count }, &part)?,
        &all,
    )?;
    match cast(place, &Type::Int)? {
        Value::Int(place) => give(place + 1),
        _ => Err(lacks("width_bucket of such large decimals")),
    }
}

/// Digits count up to the first that is none. A negative base gives a signed result.
fn in_base(text: &str, from: i64, to: i64) -> Option<String> {
    let (from, base) = (u32::try_from(from).ok()?, to.unsigned_abs());
    if !(2..=36).contains(&from) || !(2..=36).contains(&base) {
        return None;
    }
    let (mut digits, has_minus) =
        (text.strip_prefix('-').unwrap_or(text).chars().map_while(|c| c.to_digit(from)), text.starts_with('-'));
    // Hive notices an overflow only while the number is positive as a long.
    let add = |number: u64, digit: u32| match (number as i64) < 0 {
        true => Some(number.wrapping_mul(from.into()).wrapping_add(digit.into())),
        false => number.checked_mul(from.into())?.checked_add(digit.into()),
    };
    let read = digits.try_fold(0, add).unwrap_or(u64::MAX);
    let is_huge = (read as i64) < 0;
    let number = match (has_minus && to > 0, is_huge) {
        (true, true) => u64::MAX,
        (true, false) => read.wrapping_neg(),
        _ if is_huge && to < 0 => read.wrapping_neg(),
        _ => read,
    };
    let rests = std::iter::successors(Some(number), |rest| Some(rest / base).filter(|it| *it > 0));
    let digits = rests.filter_map(|rest| char::from_digit((rest % base) as u32, 36)).map(|c| c.to_ascii_uppercase());
    Some(Vec::from_iter(digits.chain((to < 0 && (has_minus || is_huge)).then_some('-'))).into_iter().rev().collect())
}

fn with_commas(call: &Call) -> Outcome<Value> {
    let (places, digits) = match (&call[1], big(&call[0])) {
        (Value::Int(..0), _) => return Err(fails("format_number cannot take a negative number of decimals")),
        (&Value::Int(places @ ..=300), Some(digits)) => (places, digits),
        _ => return Err(lacks(format_args!("format_number({}, {})", call[0], call[1]))),
    };
    // The binary value decides what looks like a tie.
    let is_binary = matches!(call[0], Value::Float(_) | Value::Double(_)) && digits.fractional_digit_count() > places;
    let exact = BigDecimal::from_f64(call.double(0)).filter(|_| is_binary).unwrap_or(digits);
    let sign = if call.double(0).is_sign_negative() { "-" } else { "" };
    give(format!("{sign}{}", fixed(&exact, places as usize, RoundingMode::HalfEven, true)))
}

use super::vocabulary::*;
use crate::types::MAX_PRECISION;
use crate::types::coercion::Arithmetic;

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    scalar("abs(number)", &[NUMERIC], absolute, "Without its sign."),
    scalar("sign(number)", &[NUMERIC], |it| Some(if it[0].data_type.is(Family::DECIMAL) { Type::Int } else { Type::Double }), "-1, 0 or 1."),
    scalar("positive(number)", &[NUMERIC], FIRST, "The number itself."),
    scalar("negative(number)", &[NUMERIC], signed, "With the other sign."),
    scalar("round(number[, digits])", &[NUMERIC, WHOLE], rounded, "Rounds a half away from zero."),
    scalar("bround(number[, digits])", &[NUMERIC, WHOLE], rounded, "Rounds a half to the even digit."),
    scalar("floor(number)", &[NUMERIC], whole, "The whole number at or below it."),
    scalar("ceil(number)", &[NUMERIC], whole, "The whole number at or above it.").or(&["ceiling"]),
    scalar("mod(number, divisor)", &[NUMERIC, NUMERIC], |it| arithmetic(Arithmetic::Remainder, it), "The remainder, with the sign of the number."),
    scalar("pmod(number, divisor)", &[NUMERIC, NUMERIC], positive_remainder, "The remainder, with the sign of the divisor."),
    scalar("power(base, exponent)", &[NUMERIC, NUMERIC], DOUBLE, "The base to that power.").or(&["pow"]),
    scalar("sqrt(number)", &[NUMERIC], DOUBLE, "The square root. Null below zero."),
    scalar("cbrt(number)", &[NUMBER], DOUBLE, "The cube root."),
    scalar("exp(number)", &[NUMERIC], DOUBLE, "e to that power."),
    scalar("ln(number)", &[NUMERIC], DOUBLE, "The natural logarithm. Null at or below zero."),
    scalar("log(base[, number])", &[NUMERIC, NUMERIC], DOUBLE, "The logarithm to a base. With one argument it is `ln`.").needing(Needs::RowByRow),
    scalar("log10(number)", &[NUMERIC], DOUBLE, "The logarithm to base 10."),
    scalar("log2(number)", &[NUMERIC], DOUBLE, "The logarithm to base 2."),
    scalar("factorial(n)", &[SMALL], BIGINT, "n! for n from 0 to 20, and else null."),
    scalar("sin(radians)", &[NUMERIC], DOUBLE, "The sine."),
    scalar("cos(radians)", &[NUMERIC], DOUBLE, "The cosine."),
    scalar("tan(radians)", &[NUMERIC], DOUBLE, "The tangent."),
    scalar("asin(number)", &[NUMERIC], DOUBLE, "The arc sine."),
    scalar("acos(number)", &[NUMERIC], DOUBLE, "The arc cosine."),
    scalar("atan(number)", &[NUMERIC], DOUBLE, "The arc tangent."),
    scalar("sinh(number)", &[NUMERIC], DOUBLE, "The hyperbolic sine."),
    scalar("cosh(number)", &[NUMERIC], DOUBLE, "The hyperbolic cosine."),
    scalar("tanh(number)", &[NUMERIC], DOUBLE, "The hyperbolic tangent."),
    scalar("degrees(radians)", &[NUMERIC], DOUBLE, "The angle in degrees."),
    scalar("radians(degrees)", &[NUMERIC], DOUBLE, "The angle in radians."),
    scalar("pi()", &[], DOUBLE, "3.14159…"),
    scalar("e()", &[], DOUBLE, "2.71828…"),
    scalar("rand([seed])", &[WHOLE], DOUBLE, "A random number from 0 up to 1.").changing(Stability::PerCall),
    scalar("width_bucket(number, low, high, buckets)", &[NUMBER, NUMBER, NUMBER, NUMBER], INT, "Which of the equal buckets it falls in, from 1."),
    scalar("shiftleft(whole, bits)", &[WHOLE, SMALL], shifted, "Shifts the bits left."),
    scalar("shiftright(whole, bits)", &[WHOLE, SMALL], shifted, "Shifts the bits right, keeping the sign."),
    scalar("shiftrightunsigned(whole, bits)", &[WHOLE, SMALL], shifted, "Shifts the bits right, filling with zeros."),
    scalar("bin(whole)", &[WHOLE], STRING, "In binary digits."),
    scalar("conv(digits, from, to)", &[TEXTUAL, SMALL, SMALL], STRING, "A number's digits in another base."),
    scalar("format_number(number, digits)", &[NUMBER, of(Family::INTEGER.or(Family::TEXT))], |it| (!it[1].data_type.is(Family::TEXT) || !it[1].reads_columns()).then_some(Type::String), "With thousands separators and that many decimals, or by a pattern."),
];

/// The type of `a OP b`.
pub fn arithmetic(operation: Arithmetic, operands: &[Expr]) -> Option<Type> {
    let (a, b) = (&operands[0], &operands[1]);
    if operands.iter().any(|operand| operand.data_type.is(Family::DECIMAL)) {
        coercion::arithmetic(operation, &a.beside_decimal(), &b.beside_decimal())
    } else {
        coercion::arithmetic(operation, &a.data_type, &b.data_type)
    }
}

fn positive_remainder(operands: &[Expr]) -> Option<Type> {
    match arithmetic(Arithmetic::Remainder, operands)? {
        Type::Decimal(..) => coercion::common(&operands[0].beside_decimal(), &operands[1].beside_decimal()),
        other => Some(other),
    }
}

fn signed(operands: &[Expr]) -> Option<Type> {
    if operands[0].data_type.is(Family::TEXT) { Some(Type::Double) } else { FIRST(operands) }
}

fn absolute(operands: &[Expr]) -> Option<Type> {
    Some(match &operands[0].data_type {
        Type::Char(_) | Type::Varchar(_) => return None,
        Type::TinyInt | Type::SmallInt => Type::Int,
        same @ (Type::Int | Type::BigInt | Type::Decimal(..) | Type::Unknown) => same.clone(),
        _ => Type::Double,
    })
}

fn whole(operands: &[Expr]) -> Option<Type> {
    Some(match operands[0].data_type {
        Type::Unknown => Type::Unknown,
        Type::Decimal(precision, scale) => Type::Decimal((precision - scale + 1).min(MAX_PRECISION), 0),
        _ => Type::BigInt,
    })
}

pub(super) fn rounded(operands: &[Expr]) -> Option<Type> {
    let Type::Decimal(precision, scale) = operands[0].data_type else { return signed(operands) };
    let digits = match operands.get(1) {
        Some(digits) if digits.reads_columns() => return None,
        Some(digits) => digits.as_integer(),
        None => Some(0),
    };
    Some(digits.map_or(Type::Unknown, |digits| {
        let kept = digits.clamp(0, MAX_PRECISION.into()) as u8;
        // Rounding up may carry into a new digit.
        Type::Decimal((precision - scale + u8::from(digits < scale.into()) + kept).clamp(1, MAX_PRECISION), kept)
    }))
}

fn shifted(operands: &[Expr]) -> Option<Type> {
    coercion::common(&operands[0].data_type, &Type::Int)
}

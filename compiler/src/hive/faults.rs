//! Expressions that vectorized Hive 4.0.1 gets wrong. Its row-by-row result is the right one.

use super::settings::{Setting, Settings};
use crate::functions::Needs;
use crate::plan::{Expr, Kind};
use crate::syntax::Operator;
use crate::types::{Family, Type};

/// Closes the `trim(` that [`cast_needs_trim`] asks for.
pub const BLANKS_AND_BRACKET: &str = ", ' \\t\\r\\n')";

/// Only row by row does a cast to a whole number skip blanks around the digits.
pub fn cast_needs_trim(value: &Expr, to: &Type) -> bool {
    value.data_type.is(Family::TEXT) && to.is(Family::INTEGER) && value.reads_columns()
}

/// Vectorized, 0.0 and -0.0 are two groups.
pub fn note_keys<'a>(mut keys: impl Iterator<Item = &'a Type>, settings: &mut Settings) {
    if keys.any(|key| key.is(Family::FLOATING)) {
        settings.add(Setting::RowByRow);
    }
}

/// Adds what the outermost part of `expr` needs.
pub fn note_settings(expr: &Expr, settings: &mut Settings) {
    if expr.operands.is_empty() && !matches!(expr.kind, Kind::Call { .. }) {
        return;
    }
    let involves =
        |test: fn(&Type) -> bool| test(&expr.data_type) || expr.operands.iter().any(|operand| test(&operand.data_type));
    if involves(|it| it.is(Family::DECIMAL) || *it == Type::Unknown) {
        settings.add(Setting::NoDecimal64);
    }
    if involves(|it| *it == Type::TimestampLocal) {
        settings.add(Setting::TimeZone);
    }
    let may_overflow = match &expr.kind {
        Kind::Operator(operator) => {
            matches!(operator, Operator::Arithmetic(_) | Operator::Negate) && expr.as_integer().is_none()
        }
        Kind::Cast => expr.operands[0].data_type.is(Family::NUMBER),
        _ => false,
    };
    if may_overflow && (expr.data_type.is(Family::INT) || expr.data_type == Type::Unknown) {
        settings.add(Setting::CheckedIntegers);
    }
    if expr.is_distinct() {
        note_keys(expr.operands.iter().map(|operand| &operand.data_type), settings);
    }
    match needs(expr) {
        Needs::Nothing => {}
        Needs::TimeZone => settings.add(Setting::TimeZone),
        Needs::RowByRow if expr.reads_columns() => settings.add(Setting::RowByRow),
        Needs::RowByRow => {}
    }
}

fn needs(expr: &Expr) -> Needs {
    match &expr.kind {
        Kind::Call { function, .. } => function.needs,
        Kind::Operator(Operator::Like { .. })
            if expr.operands[1].as_text().is_some_and(|pattern| pattern.contains('\\')) =>
        {
            Needs::RowByRow
        }
        _ => Needs::Nothing,
    }
}

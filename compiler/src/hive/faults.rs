//! Expressions that Hive 4.0.1 gets wrong when it vectorizes or optimizes them, and what it must be told.

use super::settings::{Setting, Settings};
use super::substitutes::{is_copy, is_mixed_list};
use crate::functions::Needs;
use crate::plan::{Expr, JoinKind, Kind};
use crate::syntax::{Comparison, Operator};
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

/// A term of an outer join is safe if it compares the two sides, or reads only the side that is padded.
pub fn note_join(kind: JoinKind, on: &Expr, left_width: usize, settings: &mut Settings) {
    let is_risky = |term: &Expr| {
        let reads = |is_left: bool| {
            term.has(&mut |part| part.as_column().is_some_and(|column| (column < left_width) == is_left))
        };
        let compares_sides = matches!(term.kind, Kind::Operator(Operator::Compare(_))) && reads(true) && reads(false);
        !compares_sides
            && (kind == JoinKind::Left && reads(true)
                || kind == JoinKind::Right && reads(false)
                || kind == JoinKind::Full)
    };
    if on.conjuncts().into_iter().any(is_risky) {
        settings.add(Setting::NoMapJoins);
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
        // Decimals of up to 18 digits take a fast path that shifts digits, gives 0 or crashes, in too many ways to list.
        // No setting keeps the results of casts and operators off it.
        let only_passes_on = expr.is_aggregate() || matches!(expr.kind, Kind::Operator(Operator::Is { .. }));
        if expr.reads_columns() {
            settings.add(if only_passes_on { Setting::NoDecimal64 } else { Setting::RowByRow });
        }
    }
    if involves(|it| *it == Type::TimestampLocal) {
        settings.add(Setting::TimeZone);
    }
    if may_test_for_null(expr) {
        settings.add(Setting::NoConstantPropagation);
    }
    match expr.kind {
        // The optimizer joins the conditions of branches that give the same.
        Kind::Operator(Operator::And | Operator::Or | Operator::Case { .. }) if may_be_range(expr) => {
            settings.add(Setting::NoRangeRewrite)
        }
        Kind::Call { .. } if expr.is_call_of(&["if"]) && may_be_range(expr) => settings.add(Setting::NoRangeRewrite),
        // The optimizer would make an IN of the equalities that stand for it.
        Kind::Operator(Operator::In { .. }) if involves(|it| it.is(Family::DECIMAL)) || is_mixed_list(expr) => {
            settings.add(Setting::NoRangeRewrite)
        }
        _ => {}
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
        // The vectorized count takes one value.
        if expr.operands.len() > 1 {
            settings.add(Setting::RowByRow);
        }
    }
    match needs(expr) {
        Needs::Nothing => {}
        Needs::TimeZone => settings.add(Setting::TimeZone),
        Needs::StableVariance => settings.add(Setting::StableVariance),
        Needs::RowByRow if expr.reads_columns() => settings.add(Setting::RowByRow),
        Needs::RowByRowOnText if expr.operands[0].data_type.fits(Family::TEXT) => settings.add(Setting::RowByRow),
        Needs::RowByRow | Needs::RowByRowOnText => {}
    }
}

fn needs(expr: &Expr) -> Needs {
    match &expr.kind {
        // Vectorized, it cannot copy a struct.
        _ if is_choice(expr) && expr.data_type.is(Family::COMPLEX) => Needs::RowByRow,
        _ if is_copy(expr) => Needs::RowByRow,
        Kind::Call { function, .. } => function.needs,
        Kind::Operator(Operator::Index) if matches!(&expr.operands[0].data_type, Type::Map(entry) if entry.0 != expr.operands[1].data_type) => {
            Needs::RowByRow
        }
        Kind::Operator(Operator::Like { .. })
            if expr.operands[1].as_text().is_some_and(|pattern| pattern.contains('\\')) =>
        {
            Needs::RowByRow
        }
        // Row by row, a double that is too large stops at the largest int. Vectorized, it wraps.
        Kind::Cast if expr.data_type.is(Family::INT) && expr.operands[0].data_type.is(Family::FLOATING) => {
            Needs::RowByRow
        }
        _ => Needs::Nothing,
    }
}

fn is_choice(expr: &Expr) -> bool {
    expr.is_call_of(&["if", "coalesce", "nullif"]) || matches!(expr.kind, Kind::Operator(Operator::Case { .. }))
}

/// Hive's optimizer writes these with `x IS NOT NULL AND x > 1`, of which it may later drop the first half.
fn may_test_for_null(expr: &Expr) -> bool {
    let is_test = |term: &Expr| matches!(term.kind, Kind::Operator(Operator::Is { .. }));
    match expr.kind {
        Kind::Operator(Operator::Compare(Comparison::Same)) => true,
        Kind::Operator(Operator::And | Operator::Or) => expr.operands.iter().any(is_test),
        _ => expr.data_type == Type::Boolean && (is_choice(expr) || expr.operands.iter().any(is_choice)),
    }
}

/// Whether two terms bound something, and a bound can be null.
fn may_be_range(choice: &Expr) -> bool {
    use Comparison::{Greater, GreaterOrEqual, Less, LessOrEqual};
    let (mut bounds, mut has_variable_bound) = (0, false);
    choice.has(&mut |part| {
        if matches!(part.kind, Kind::Operator(Operator::Compare(Less | LessOrEqual | Greater | GreaterOrEqual))) {
            bounds += 1;
            has_variable_bound |= !part.operands.iter().any(Expr::is_written_out);
        }
        bounds > 1 && has_variable_bound
    })
}

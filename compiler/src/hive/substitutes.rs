//! Expressions that Hive 4.0.1 fails on or gets wrong, and others of the same value that it gets right.

use crate::functions::{self, Stability};
use crate::plan::build::{int, string, text};
use crate::plan::{Expr, HiveVersion, Kind};
use crate::syntax::{Comparison, Operator, Truth};
use crate::types::coercion::{self, Arithmetic};
use crate::types::{Family, MAX_PRECISION, Type, literal};

const WIDEST_WHOLE: Type = Type::Decimal(MAX_PRECISION, 0);

/// Whether it is a call of this function that ends in 0.
fn is_guarded_by(expr: &Expr, name: &str) -> bool {
    expr.is_call_of(&[name]) && expr.operands.last().and_then(Expr::as_integer) == Some(0)
}

/// The value as text, by a way that the optimizer does not see through.
fn opaque_text(value: &Expr) -> Expr {
    string("concat", [value.clone(), text("")])
}

fn may_be_zero(divisor: &Expr) -> bool {
    divisor.data_type != Type::Void && !divisor.is_nonzero() && !is_guarded_by(divisor, "nullif")
}

/// Hive sorts the items of an IN into lists by their type, and cannot serialize more than one such list.
pub fn is_mixed_list(test: &Expr) -> bool {
    let [value, first, others @ ..] = &test.operands[..] else { return false };
    let is_exact = |expr: &Expr| coercion::digits(&expr.data_type).is_some();
    let is_plain =
        |item: &Expr| item.is_null() || item.data_type == value.data_type || is_exact(item) && is_exact(value);
    // One inside another would double at each level.
    let is_repeatable = || {
        value.stability() != Stability::PerCall
            && !value.has(&mut |part| matches!(part.kind, Kind::Operator(Operator::In { .. })))
    };
    others.iter().any(|item| item.data_type != first.data_type) && test.operands.iter().all(is_plain) && is_repeatable()
}

/// The optimizer widens a float that is written out by its spelling, so that 0.1 becomes the double 0.1.
fn with_exact_floats(expr: &Expr) -> Option<Expr> {
    let written = |operand: &Expr| {
        let number =
            operand.operands.first().filter(|_| operand.kind == Kind::Cast && operand.data_type == Type::Float)?;
        let spelling = number.digits().or_else(|| number.as_text().map(Into::into))?;
        spelling.parse::<f32>().ok().filter(|value| value.is_finite())
    };
    let has_double = || std::iter::once(expr).chain(&expr.operands).any(|it| it.data_type == Type::Double);
    let widens = matches!(expr.kind, Kind::Operator(_) | Kind::Cast)
        || expr.is_call_of(&["if", "coalesce", "greatest", "least"]);
    (expr.operands.iter().any(|it| written(it).is_some()) && widens && has_double()).then(|| {
        let exact = |value: f32| Expr::constant(&format!("{:e}", f64::from(value)), &Type::Double);
        let operands = expr.operands.iter().map(|it| written(it).map_or_else(|| it.clone(), exact));
        Expr::new(expr.kind.clone(), expr.data_type.clone(), operands.collect())
    })
}

/// Beside a decimal, a constant whole number counts only with its own digits, which decide those of the result. The
/// optimizer finds more constants than are written out, and forgets the rule when it divides two.
fn with_fixed_digits(expr: &Expr, operation: Arithmetic) -> Option<Expr> {
    let side = expr.operands.iter().position(|it| it.data_type.is(Family::INTEGER))?;
    let (whole, Type::Decimal(_, scale)) = (&expr.operands[side], &expr.data_type) else { return None };
    let mut types = [0, 1].map(|side| &expr.operands[side].data_type);
    types[side] = &Type::Decimal(1, 0);
    let is_at_risk = match whole.as_integer() {
        Some(_) => operation == Arithmetic::Divide && side == 1,
        None => coercion::digits(&coercion::arithmetic(operation, types[0], types[1])?)?.1 != *scale,
    };
    let to = Type::Decimal(coercion::digits(&whole.beside_decimal())?.0, 0);
    is_at_risk.then(|| {
        let mut fixed = expr.clone();
        fixed.operands[side] = whole.digits().map_or_else(|| whole.clone().cast(&to), |it| Expr::constant(&it, &to));
        fixed
    })
}

/// To estimate a filter's rows, Hive reads a constant bound as a value of the column's type, and crashes if it is none.
fn with_bounds_alike(test: &Expr) -> Option<Expr> {
    let column = &test.operands.iter().find(|it| it.data_type.is(Family::MOMENT) && it.reads_columns())?.data_type;
    let is_finer = |it: &Expr| it.data_type == Type::Timestamp && !it.reads_columns();
    let common = if *column == Type::Date && test.operands.iter().any(is_finer) { &Type::Timestamp } else { column };
    let is_odd = |it: &Expr| match it.reads_columns() {
        true => it.data_type == *column && column != common,
        false => {
            it.data_type.is(Family::TEXT) && it.as_text().is_none_or(|it| literal::normalize(it, common).is_none())
        }
    };
    with_changed(test, is_odd, |it| it.clone().cast(common))
}

/// Whether Hive may still hold it as the bytes of a text file. Such a value equals none that is held otherwise.
fn may_be_lazy(value: &Expr) -> bool {
    match value.kind {
        Kind::Field(_) | Kind::Operator(Operator::Index) => may_be_lazy(&value.operands[0]),
        _ => value.as_column().is_some(),
    }
}

/// Whether it takes a value out of an array that is made on the spot, as [`copied`] does.
pub fn is_copy(value: &Expr) -> bool {
    value.kind == Kind::Operator(Operator::Index) && value.operands[0].is_call_of(&["array"])
}

/// The same value, held as Hive holds what it computes.
fn copied(value: &Expr) -> Expr {
    if value.data_type == Type::String {
        return opaque_text(value);
    }
    let list = functions::call("array", Type::array(value.data_type.clone()), vec![value.clone()]);
    Expr::new(Kind::Operator(Operator::Index), value.data_type.clone(), vec![list, int(0)])
}

/// These functions compare items with Java's `equals`, which heeds how each is held.
fn with_copied_items(call: &Expr) -> Option<Expr> {
    let compares = ["array_remove", "array_union", "array_intersect", "array_except", "array_min", "array_max"];
    let is_safe = |it: &Expr| it.is_written_out() || it.is_null() || is_copy(it) || it.is_call_of(&["array", "concat"]);
    with_changed(call, |it| call.is_call_of(&compares) && !is_safe(it), copied)
}

/// `None` if no operand is chosen.
fn with_changed(expr: &Expr, is_chosen: impl Fn(&Expr) -> bool, change: impl Fn(&Expr) -> Expr) -> Option<Expr> {
    expr.operands.iter().any(&is_chosen).then(|| {
        let operands = expr.operands.iter().map(|it| if is_chosen(it) { change(it) } else { it.clone() });
        Expr::new(expr.kind.clone(), expr.data_type.clone(), operands.collect())
    })
}

pub fn of(expr: &Expr, version: HiveVersion) -> Option<Expr> {
    let operands = &expr.operands[..];
    if let Some(mended) = with_exact_floats(expr).or_else(|| with_copied_items(expr)) {
        return Some(mended);
    }
    let with_operands = |operands| Some(Expr::new(expr.kind.clone(), expr.data_type.clone(), operands));
    let function = match expr.kind {
        Kind::Call { function, .. } => function,
        Kind::Operator(Operator::In { negated }) if is_mixed_list(expr) => {
            let equality =
                |item: &Expr| Expr::test(Operator::Compare(Comparison::Equal), vec![operands[0].clone(), item.clone()]);
            let any = Expr::test(Operator::Or, operands[1..].iter().map(equality).collect());
            return Some(if negated { Expr::test(Operator::Not, vec![any]) } else { any });
        }
        Kind::Operator(Operator::Compare(Comparison::Equal | Comparison::NotEqual | Comparison::Same)) => return None,
        Kind::Operator(Operator::Compare(_) | Operator::Between { .. }) => return with_bounds_alike(expr),
        Kind::Operator(Operator::Index)
            if operands[0].data_type.is(Family::MAP) && operands.iter().all(may_be_lazy) =>
        {
            return with_operands(vec![operands[0].clone(), copied(&operands[1])]);
        }
        Kind::Operator(Operator::Is { truth: Truth::True | Truth::False, .. }) => {
            let has_length = |it: &Expr| matches!(it.data_type, Type::Char(_) | Type::Varchar(_));
            return with_changed(expr, has_length, |it| it.clone().cast(&Type::String));
        }
        // An older Hive runs without its optimizer.
        Kind::Operator(Operator::Arithmetic(_)) if version < HiveVersion::V4_0 => return None,
        Kind::Operator(Operator::Arithmetic(operation)) if let Some(fixed) = with_fixed_digits(expr, operation) => {
            return Some(fixed);
        }
        // The operator crashes on a null number of days.
        Kind::Operator(Operator::Arithmetic(operation))
            if expr.data_type == Type::Date && operands[1].data_type == Type::Int && operands[1].digits().is_none() =>
        {
            let name = if operation == Arithmetic::Add { "date_add" } else { "date_sub" };
            return Some(functions::call(name, Type::Date, operands.to_vec()));
        }
        // `DIV 0` fails the query. `/ 0` is null, which the optimizer forgets: it makes null of `coalesce(1 / 0, 7)`.
        Kind::Operator(Operator::Div | Operator::Arithmetic(Arithmetic::Divide)) if may_be_zero(&operands[1]) => {
            let divisor = operands[1].clone();
            let divisor = if divisor.data_type.is(Family::TEXT) { divisor.cast(&Type::Double) } else { divisor };
            let divisor = functions::call("nullif", divisor.data_type.clone(), vec![divisor, int(0)]);
            return with_operands(vec![operands[0].clone(), divisor]);
        }
        // The optimizer would merge this cast with a later one, and a wide decimal then turns into null.
        Kind::Cast if expr.data_type == Type::String && !coercion::passes_whole(&operands[0].data_type) => {
            return Some(opaque_text(&operands[0]));
        }
        // It would merge this one with an earlier one, and make false of the text `0.0`.
        Kind::Cast
            if expr.data_type == Type::Boolean
                && operands[0].data_type.is(Family::TEXT)
                && !operands[0].is_call_of(&["concat"])
                && operands[0].as_text().is_none() =>
        {
            return Some(opaque_text(&operands[0]).cast(&Type::Boolean));
        }
        _ => return None,
    };
    let is_rounding = matches!(function.name(), "round" | "bround");
    match operands {
        [text, length, padding] if matches!(function.name(), "lpad" | "rpad") => {
            if is_guarded_by(length, "greatest") || length.as_integer().is_some_and(|length| length >= 0) {
                return None;
            }
            let length = functions::call("greatest", Type::Int, vec![length.clone(), int(0)]);
            with_operands(vec![text.clone(), length, padding.clone()])
        }
        // It crashes on binary from a text file.
        [bytes] if function.name() == "octet_length" && bytes.data_type == Type::Binary => {
            Some(functions::call("length", Type::Int, operands.to_vec()))
        }
        // More digits than it has round nothing, and one that then does not fit would be written as NUL bytes.
        [number, _]
            if is_rounding
                && let (Type::Decimal(_, own), Type::Decimal(MAX_PRECISION, scale)) =
                    (&number.data_type, &expr.data_type)
                && own < scale =>
        {
            Some(number.clone().cast(&expr.data_type))
        }
        [number, ..] if number.data_type != WIDEST_WHOLE || expr.data_type != WIDEST_WHOLE => None,
        [number] if matches!(function.name(), "floor" | "ceil") => Some(number.clone()),
        // Rounding can carry into a digit too many, which only arithmetic turns into null.
        [_, _] if is_rounding => {
            let rounded = Expr { data_type: Type::Decimal(MAX_PRECISION + 1, 0), ..expr.clone() };
            let sum = Kind::Operator(Operator::Arithmetic(Arithmetic::Add));
            Some(Expr::new(sum, WIDEST_WHOLE, vec![rounded, Expr::constant("0", &Type::Decimal(1, 0))]))
        }
        _ => None,
    }
}

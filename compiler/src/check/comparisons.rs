//! Which values may be compared, and the casts that make Hive compare them right.

use super::bind::Binder;
use crate::diagnostic::{Problem, Span};
use crate::functions::Stability;
use crate::plan::build::record;
use crate::plan::{Expr, Kind};
use crate::syntax::{Comparison, Operator, Truth};
use crate::types::{Family, Type, coercion, literal};

/// Holds any bigint and nearly any decimal, where a double would lose their last digits.
const WIDEST: Type = Type::Decimal(38, 18);

impl Binder<'_> {
    /// IN and CASE are stricter than `=` about booleans and binary.
    pub(super) fn is_alike(&mut self, value: &Expr, other: &Expr) -> bool {
        let (a, b) = (&value.data_type, &other.data_type);
        if a != b && !a.is_vague() && !b.is_vague() && [a, b].iter().any(|it| it.is(Family::BOOLEAN | Family::BINARY)) {
            self.report(other.span, Problem::cannot_compare(a, b), None);
            return false;
        }
        self.is_comparable(value, other, other.span)
    }

    fn is_comparable(&mut self, a: &Expr, b: &Expr, span: Span) -> bool {
        let (left, right) = (&a.data_type, &b.data_type);
        // IN takes structs that are written out field by field.
        let is_comparable = coercion::comparison(left, right).is_some()
            || [a, b].iter().all(|it| it.is_call_of(&["struct"])) && common_struct(left, right).is_some();
        if !is_comparable {
            self.report(span, Problem::cannot_compare(left, right), None);
        }
        for (value, other) in [(a, right), (b, left)] {
            let read_as = if other.is(Family::NUMBER) {
                &Type::Double
            } else if other.is(Family::MOMENT) {
                &Type::Timestamp
            } else {
                continue;
            };
            let text = value
                .as_text()
                .filter(|text| value.data_type == Type::String && !self.checker.parameters.is_open(text));
            if let Some(text) = text.filter(|text| literal::normalize(text, read_as).is_none()) {
                self.report(value.span, Problem::never_equal(text, other), None);
            }
        }
        is_comparable
    }

    pub(super) fn compare(&mut self, comparison: Comparison, mut operands: Vec<Expr>, span: Span) -> Expr {
        // Hive's optimizer makes null of `<=>` where it finds constants on both sides, as in the branches of a CASE.
        if comparison == Comparison::Same {
            let is = |truth: Truth, operand: Expr| Expr::test(Operator::Is { truth, negated: false }, vec![operand]);
            if let Some(null) = operands.iter().position(|operand| operand.is_null()) {
                return is(Truth::Null, operands.swap_remove(1 - null));
            }
            if operands.iter().any(|operand| matches!(operand.kind, Kind::Literal(_) | Kind::Text(_))) {
                return is(Truth::True, self.compare(Comparison::Equal, operands, span));
            }
        }
        let operator = Operator::Compare(comparison);
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual | Comparison::Same);
        if operands[0].data_type == operands[1].data_type && !operands[0].data_type.is(Family::COMPLEX) {
            return Expr::test(operator, operands);
        }
        if operands[1].is_null() && is_equality {
            let test = if comparison == Comparison::Equal { "IS NULL" } else { "IS NOT NULL" };
            self.report(span, Problem::compared_with_null(), Some(&format!("{} {test}", self.text(operands[0].span))));
        }
        let what = operator.spelling();
        let mut is_ordered = |operand| is_equality || self.require(format_args!("`{what}`"), operand, Family::SCALAR);
        if operands.iter().all(&mut is_ordered) && self.is_comparable(&operands[0], &operands[1], span) {
            self.make_safe(&mut operands, 0, 1);
            self.make_safe(&mut operands, 1, 0);
        }
        Expr::test(operator, operands)
    }

    /// Hive refuses to compare a bigint with a double, or a bigint or a decimal with text.
    fn make_safe(&mut self, operands: &mut [Expr], exact: usize, other: usize) {
        let (exact_type, other_type) = (operands[exact].data_type.clone(), operands[other].data_type.clone());
        let mut cast = |index: usize, to: &Type| operands[index] = operands[index].clone().cast(to);
        match (&exact_type, &other_type) {
            (Type::BigInt, Type::Double) => cast(exact, &Type::Double),
            (Type::BigInt | Type::Decimal(..), text) if text.is(Family::TEXT) && self.scope.is_join_condition => {
                cast(other, &WIDEST)
            }
            (Type::BigInt | Type::Decimal(..), text) if text.is(Family::TEXT) => {
                let operand = &operands[other];
                let number = operand.as_text().and_then(|text| literal::normalize(text, &exact_type));
                let source = self.text(operand.span);
                let number = number.filter(|_| !source.contains("${")).map(String::from);
                let fix = number.unwrap_or_else(|| format!("CAST({source} AS {exact_type})"));
                self.report(operand.span, Problem::unsafe_comparison(&exact_type, text), Some(&fix));
            }
            _ => {}
        }
    }

    pub(super) fn between(&mut self, negated: bool, mut operands: Vec<Expr>, span: Span) -> Expr {
        let is_sound = operands.iter().all(|operand| self.require("`BETWEEN`", operand, Family::SCALAR))
            && operands[1..].iter().all(|bound| self.is_comparable(&operands[0], bound, span));
        // Hive's BETWEEN is null whenever a bound is, though the other bound may decide. Two comparisons are exact.
        let may_be_null = |bound: &Expr| bound.has(&mut |part| matches!(part.kind, Kind::Column(_) | Kind::Null));
        // One inside another would double at each level.
        let is_connective = |part: &Expr| matches!(part.kind, Kind::Operator(Operator::And | Operator::Or));
        let is_repeatable =
            operands[0].stability() != Stability::PerCall && !operands[0].has(&mut |part| is_connective(part));
        if !is_sound || !is_repeatable || !operands[1..].iter().any(may_be_null) {
            return Expr::test(Operator::Between { negated }, read_text_as_others(operands));
        }
        let (connective, comparisons) = match negated {
            true => (Operator::Or, [Comparison::Less, Comparison::Greater]),
            false => (Operator::And, [Comparison::GreaterOrEqual, Comparison::LessOrEqual]),
        };
        let value = operands.remove(0);
        let term =
            |(comparison, bound)| self.compare(comparison, read_text_as_others(vec![value.clone(), bound]), span);
        Expr::test(connective, comparisons.into_iter().zip(operands).map(term).collect())
    }
}

/// Casts text that is compared with numbers or dates. Left to Hive, text that is neither gives null or false by chance.
pub(super) fn read_text_as_others(values: Vec<Expr>) -> Vec<Expr> {
    let other = values.iter().map(|value| &value.data_type).find(|it| it.is(Family::NUMBER | Family::MOMENT));
    let Some(common) = other.and_then(|other| coercion::comparison(&Type::String, other)) else { return values };
    let is_plain = |value: &Expr| {
        let is_valid = value.as_text().is_none_or(|text| literal::normalize(text, &common).is_some());
        values.len() > 2 && value.is_written_out() && is_valid && !values[0].is_written_out()
    };
    let cast = |value: &Expr| {
        if value.data_type.is(Family::TEXT) && !is_plain(value) { value.clone().cast(&common) } else { value.clone() }
    };
    values.iter().map(cast).collect()
}

/// Mends what Hive gets wrong among values that it compares: a computed char differs from any shorter literal, a
/// boolean beside a decimal is misjudged and beside text null, and text beside binary is an error, as are a bare NULL
/// beside a complex value and structs of different types.
pub(super) fn align(values: &mut [&mut Expr]) {
    let is_char = |value: &Expr| matches!(value.data_type, Type::Char(_));
    if values.iter().any(|value| is_char(value)) && values.iter().any(|value| value.is_written_out()) {
        for value in &mut *values {
            if is_char(value) {
                **value = value.clone().cast(&Type::String);
            } else if let Kind::Text(text) = &mut value.kind {
                *text = text.trim_end_matches(' ').into();
            }
        }
    }
    if values.iter().any(|value| value.data_type == Type::Boolean) {
        for value in &mut *values {
            if let Some(truth) = value.as_text().and_then(|text| literal::normalize(text, &Type::Boolean)) {
                **value = Expr { span: value.span, ..Expr::constant(&truth, &Type::Boolean) };
            }
        }
    }
    if values.iter().any(|value| value.data_type == Type::Binary) {
        let texts = values.iter_mut().filter(|it| it.data_type.is(Family::TEXT));
        texts.for_each(|it| **it = it.clone().cast(&Type::String).cast(&Type::Binary));
    }
    if values.iter().any(|value| value.data_type.is(Family::NUMBER)) {
        values.iter_mut().filter(|it| it.data_type == Type::Boolean).for_each(|it| **it = it.clone().cast(&Type::Int));
    }
    if values.len() == 2 || !values.iter().all(|value| value.is_call_of(&["struct"])) {
        align_structs(values);
    }
    if let Some(complex) = values.iter().map(|value| value.data_type.clone()).find(|it| it.is(Family::COMPLEX)) {
        values.iter_mut().filter(|it| it.data_type == Type::Void).for_each(|it| **it = it.clone().cast(&complex));
    }
}

/// Hive forces what is written after IN or WHEN into the type of the first value, and cuts or drops what does not fit.
pub(super) fn align_list(values: &mut [&mut Expr]) {
    align(values);
    let [subject, items @ ..] = values else { return };
    let own = subject.data_type.clone();
    for item in items {
        let spelling = if own.is(Family::INTEGER) { item.digits() } else { item.as_text().map(Into::into) };
        if spelling.is_none_or(|spelling| literal::normalize(&spelling, &own).is_some()) {
            continue;
        } else if own == Type::Date {
            **item = item.clone().cast(&own);
        } else if own.is(Family::INTEGER) || matches!(own, Type::Varchar(_)) {
            let wider = coercion::common(&subject.data_type, &item.data_type);
            **subject = subject.clone().cast(wider.as_ref().unwrap_or(&own));
        }
    }
}

/// With the first one's names, and the types in which their fields are compared.
fn common_struct(a: &Type, b: &Type) -> Option<Type> {
    let (Type::Struct(left), Type::Struct(right)) = (a, b) else { return None };
    let fields = left.iter().zip(right.iter()).map(|(a, b)| Some((a.0.clone(), coercion::comparison(&a.1, &b.1)?)));
    fields.collect::<Option<Vec<_>>>().filter(|_| left.len() == right.len()).map(Type::record)
}

/// Builds the structs that are written out anew, in the type of the other values.
fn align_structs(values: &mut [&mut Expr]) -> Option<()> {
    let is_written = |value: &Expr| value.is_call_of(&["struct", "named_struct"]);
    let model = &values.iter().find(|it| !is_written(it)).or(values.first())?.data_type;
    let common = values.iter().try_fold(model.clone(), |so_far, it| common_struct(&so_far, &it.data_type))?;
    let is_possible = values.iter().all(|it| is_written(it) || it.data_type == common);
    let (Type::Struct(fields), true) = (&common, is_possible && !common.holds(&mut |it| it.is_vague())) else {
        return None;
    };
    for value in values.iter_mut().filter(|it| it.data_type != common) {
        let parts = value.operands.chunks(value.operands.len() / fields.len()).filter_map(<[_]>::last);
        let parts = parts.zip(fields.iter()).map(|(part, (_, to))| part.clone().cast(to));
        **value = Expr { span: value.span, ..record(fields, parts) };
    }
    Some(())
}

//! The types of operators.

use smallvec::SmallVec;

use super::bind::Binder;
use crate::diagnostic::{Problem, Span};
use crate::functions::{self, Stability};
use crate::plan::{Expr, Kind};
use crate::syntax::{Ast, Comparison, IntervalUnit, Operator, Syntax, Truth};
use crate::types::coercion::{self, Arithmetic};
use crate::types::{Family, Type, literal};

/// Holds any bigint and nearly any decimal, where a double would lose their last digits.
const WIDEST: Type = Type::Decimal(38, 18);

impl Binder<'_> {
    pub(super) fn operator(&mut self, operator: Operator, ast: &Ast) -> Expr {
        let mut operands = match operator {
            Operator::And | Operator::Or | Operator::Not => {
                return Expr::test(operator, ast.operands.iter().map(|operand| self.condition(operand)).collect());
            }
            Operator::WithinGroup { .. } => return self.within_group(operator, ast),
            _ => self.values(&ast.operands),
        };
        match operator {
            Operator::Compare(_) | Operator::In { .. } | Operator::Between { .. } => {
                align(operands.iter_mut().collect())
            }
            Operator::Case { subject: true } => {
                let (subject, branches) = operands.split_at_mut(1);
                align(subject.iter_mut().chain(branches.chunks_exact_mut(2).map(|branch| &mut branch[0])).collect());
            }
            Operator::Matches { .. } => operands.iter_mut().for_each(|operand| type_null(operand, Family::TEXT)),
            Operator::BitNot | Operator::BitAnd | Operator::BitOr | Operator::BitXor => {
                type_null(&mut operands[0], Family::INT)
            }
            Operator::Index if operands[0].data_type.is(Family::ARRAY) => type_null(&mut operands[1], Family::INT),
            _ => {}
        }
        let data_type = match operator {
            Operator::Compare(comparison) => return self.compare(comparison, operands, ast.span),
            Operator::Between { negated } => return self.between(negated, operands, ast.span),
            Operator::Case { subject } => self.case(subject, &operands),
            Operator::Index => self.index(&operands),
            Operator::Interval(unit) => self.interval(unit, &operands[0]),
            Operator::Arithmetic(operation) => self.arithmetic(operation, &operands, ast.span),
            _ => self.uniform(operator, &operands),
        };
        Expr::new(Kind::Operator(operator), data_type, operands)
    }

    /// Reports an operand that is not of `family`.
    pub(super) fn require(&mut self, what: impl std::fmt::Display, operand: &Expr, family: Family) -> bool {
        let fits = operand.data_type.fits(family);
        if !fits {
            let fix = (family.without(Family::BINARY) == Family::TEXT && operand.data_type.is(Family::SCALAR))
                .then(|| format!("CAST({} AS string)", self.text(operand.span)));
            self.report(operand.span, Problem::wrong_type(what, family, &operand.data_type), fix.as_deref());
        }
        fits
    }

    /// The operators that ask the same of each operand.
    fn uniform(&mut self, operator: Operator, operands: &[Expr]) -> Type {
        let family = match operator {
            Operator::Is { truth: Truth::Null, .. } | Operator::In { .. } => Family::ANY,
            Operator::Is { .. } => Family::BOOLEAN | Family::NUMBER | Family::TEXT,
            Operator::Matches { .. } | Operator::LikeSome { .. } => Family::TEXT,
            Operator::Like { .. } => Family::TEXT | Family::NUMBER | Family::MOMENT,
            Operator::Concat => Family::SCALAR,
            Operator::Negate => Family::NUMBER | Family::TEXT | Family::INTERVAL,
            _ => Family::INTEGER,
        };
        let all_fit = operands.iter().all(|it| self.require(format_args!("`{}`", operator.spelling()), it, family));
        let first = &operands[0].data_type;
        match operator {
            Operator::In { .. } => _ = operands[1..].iter().all(|item| self.is_alike(&operands[0], item)),
            Operator::Matches { .. } => self.lint_regex(&operands[1]),
            _ => {}
        }
        match operator {
            Operator::Concat => functions::joined_text(operands),
            Operator::Div => Type::BigInt,
            Operator::Negate if first.is(Family::TEXT) => Type::Double,
            Operator::Negate | Operator::BitNot | Operator::BitAnd | Operator::BitOr | Operator::BitXor => {
                let widest = coercion::common(first, &operands[operands.len() - 1].data_type);
                widest.filter(|_| all_fit).unwrap_or(Type::Unknown)
            }
            _ => Type::Boolean,
        }
    }

    fn arithmetic(&mut self, operation: Arithmetic, operands: &[Expr], span: Span) -> Type {
        functions::arithmetic(operation, operands).unwrap_or_else(|| {
            let spelling = Operator::Arithmetic(operation).spelling();
            self.fail(span, Problem::operand_types(spelling, &operands[0].data_type, &operands[1].data_type), None)
                .data_type
        })
    }

    /// IN and CASE are stricter than `=` about booleans and binary.
    fn is_alike(&mut self, value: &Expr, other: &Expr) -> bool {
        let (a, b) = (&value.data_type, &other.data_type);
        if a != b && !a.is_vague() && !b.is_vague() && [a, b].iter().any(|it| it.is(Family::BOOLEAN | Family::BINARY)) {
            self.report(other.span, Problem::cannot_compare(a, b), None);
            return false;
        }
        self.is_comparable(value, other, other.span)
    }

    fn is_comparable(&mut self, a: &Expr, b: &Expr, span: Span) -> bool {
        let (left, right) = (&a.data_type, &b.data_type);
        let both = |family: Family| left.is(family) && right.is(family);
        let is_truth = |text: &str| literal::normalize(text, &Type::Boolean).is_some();
        // Hive compares structs field by field, each in its own way.
        let is_comparable = coercion::comparison(left, right).is_some()
            || both(Family::BOOLEAN | Family::NUMBER)
            || both(Family::BOOLEAN | Family::TEXT) && [a, b].iter().any(|it| it.as_text().is_some_and(is_truth))
            || both(Family::BINARY | Family::TEXT)
            || both(Family::STRUCT) && left.parts().len() == right.parts().len();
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

    fn compare(&mut self, comparison: Comparison, mut operands: Vec<Expr>, span: Span) -> Expr {
        let operator = Operator::Compare(comparison);
        let is_equality = matches!(comparison, Comparison::Equal | Comparison::NotEqual | Comparison::Same);
        if operands[0].data_type == operands[1].data_type && !operands[0].data_type.is(Family::COMPLEX) {
            return Expr::test(operator, operands);
        }
        if operands[1].data_type == Type::Void
            && operands[1].kind == Kind::Null
            && is_equality
            && comparison != Comparison::Same
        {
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

    fn between(&mut self, negated: bool, operands: Vec<Expr>, span: Span) -> Expr {
        let [value, low, high] = &operands[..] else { return Expr::broken() };
        let is_sound = operands.iter().all(|operand| self.require("`BETWEEN`", operand, Family::SCALAR))
            && self.is_comparable(value, low, span)
            && self.is_comparable(value, high, span);
        // Hive's BETWEEN is NULL whenever a bound is, though the other bound may decide.
        let may_be_null = |bound: &Expr| bound.has(&mut |part| matches!(part.kind, Kind::Column(_) | Kind::Null));
        let is_repeatable = value.stability() != Stability::PerCall
            && !value.has(&mut |part| {
                part.kind == Kind::Operator(Operator::And) || part.kind == Kind::Operator(Operator::Or)
            });
        if !is_sound || !is_repeatable || !(may_be_null(low) || may_be_null(high)) {
            return Expr::test(Operator::Between { negated }, operands);
        }
        let (connective, comparisons) = match negated {
            true => (Operator::Or, [Comparison::Less, Comparison::Greater]),
            false => (Operator::And, [Comparison::GreaterOrEqual, Comparison::LessOrEqual]),
        };
        let terms = comparisons.into_iter().zip([low, high]).map(|(comparison, bound)| {
            let is_mixed = value.data_type.is(Family::TEXT) != bound.data_type.is(Family::TEXT)
                || value.data_type == Type::Double
                || bound.data_type == Type::Double;
            let common = coercion::comparison(&value.data_type, &bound.data_type)
                .filter(|common| is_mixed && *common == Type::Double);
            let side =
                |operand: &Expr| common.as_ref().map_or_else(|| operand.clone(), |common| operand.clone().cast(common));
            Expr::test(Operator::Compare(comparison), vec![side(value), side(bound)])
        });
        Expr::test(connective, terms.collect())
    }

    fn case(&mut self, subject: bool, operands: &[Expr]) -> Type {
        let branches = operands[usize::from(subject)..].chunks(2);
        for branch in branches.clone().filter(|branch| branch.len() == 2) {
            match subject {
                true => self.require("`CASE`", &branch[0], Family::SCALAR) && self.is_alike(&operands[0], &branch[0]),
                false => self.require("`WHEN`", &branch[0], Family::BOOLEAN),
            };
        }
        functions::branch_type(branches.filter_map(<[Expr]>::last)).unwrap_or_else(|(so_far, odd)| {
            self.fail(odd.span, Problem::branch_types(so_far, &odd.data_type), None).data_type
        })
    }

    fn index(&mut self, operands: &[Expr]) -> Type {
        let [collection, index] = operands else { return Type::Unknown };
        match &collection.data_type {
            Type::Array(item) => {
                self.require("An array's index", index, Family::INT);
                (**item).clone()
            }
            Type::Map(entry) => {
                if coercion::common(&entry.0, &index.data_type).is_none() {
                    self.report(index.span, Problem::cannot_compare(&entry.0, &index.data_type), None);
                }
                entry.1.clone()
            }
            Type::Unknown => Type::Unknown,
            other => {
                self.fail(collection.span, Problem::wrong_type("`[]`", Family::ARRAY | Family::MAP, other), None)
                    .data_type
            }
        }
    }

    fn interval(&mut self, unit: IntervalUnit, amount: &Expr) -> Type {
        let (shape, data_type) = match unit {
            IntervalUnit::Year | IntervalUnit::Month => ("0", Type::IntervalYearMonth),
            IntervalUnit::YearToMonth => ("0-0", Type::IntervalYearMonth),
            IntervalUnit::DayToSecond => ("0 0:0:0", Type::IntervalDayTime),
            _ => ("0", Type::IntervalDayTime),
        };
        self.require(
            "An interval",
            amount,
            if shape == "0" { Family::INTEGER | Family::DECIMAL | Family::TEXT } else { Family::TEXT },
        );
        if let Some(text) = amount.as_text().filter(|text| !self.checker.parameters.is_open(text)) {
            let mut found: Vec<char> =
                text.trim_start_matches(['+', '-']).chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
            found.dedup_by(|a, b| (*a, *b) == ('0', '0'));
            let found = String::from_iter(found);
            let has_seconds = matches!(unit, IntervalUnit::Second | IntervalUnit::DayToSecond);
            if found.strip_suffix(".0").filter(|_| has_seconds).unwrap_or(&found) != shape {
                self.report(
                    amount.span,
                    Problem::value_misfit(text, format_args!("interval in {}", Operator::Interval(unit).spelling())),
                    None,
                );
            }
        }
        data_type
    }

    fn within_group(&mut self, operator: Operator, ast: &Ast) -> Expr {
        let [call, value] = &ast.operands[..] else { return Expr::broken() };
        let function = match (&call.syntax, &call.operands[..]) {
            (Syntax::Call { name, .. }, [_]) => functions::find(&self.name(*name))
                .filter(|it| matches!(it.name(), "percentile_cont" | "percentile_disc")),
            _ => None,
        };
        let Some(function) = function else { return self.fail(ast.span, Problem::misplaced_within_group(), None) };
        let operands = self.aggregated(ast.span, |binder| vec![binder.value(value), binder.value(&call.operands[0])]);
        let checked = self.apply(function, operands, false, ast.span);
        Expr::new(Kind::Operator(operator), checked.data_type.clone(), vec![checked])
    }
}

/// Mends what Hive gets wrong among values that it compares: a computed char differs from any shorter literal, and a
/// bare NULL beside a complex value is an error.
pub(super) fn align(mut values: SmallVec<[&mut Expr; 4]>) {
    let is_char = |value: &Expr| matches!(value.data_type, Type::Char(_));
    if values.iter().any(|value| is_char(value)) && values.iter().any(|value| value.is_written_out()) {
        for value in &mut values {
            if is_char(value) {
                **value = value.clone().cast(&Type::String);
            } else if let Kind::Text(text) = &mut value.kind {
                *text = text.trim_end_matches(' ').into();
            }
        }
    }
    if let Some(complex) = values.iter().map(|value| value.data_type.clone()).find(|it| it.is(Family::COMPLEX)) {
        values.into_iter().filter(|it| it.data_type == Type::Void).for_each(|it| *it = it.clone().cast(&complex));
    }
}

/// Gives a bare NULL a type of `family`, since many of Hive's functions take none. Those that take any value do.
pub(super) fn type_null(operand: &mut Expr, family: Family) {
    if operand.data_type == Type::Void && Family::SCALAR.without(family) != Family::NONE {
        let scalars = [Type::Int, Type::String, Type::Boolean, Type::Timestamp, Type::Binary];
        let complex = [Type::array(Type::String), Type::map(Type::String, Type::String)];
        let usual = scalars.into_iter().chain(complex).find(|it| it.is(family));
        *operand = operand.clone().cast(&usual.unwrap_or(Type::Void));
    }
}

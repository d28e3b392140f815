//! The types of operators.

use smallvec::SmallVec;

use super::bind::Binder;
use super::comparisons::{align, align_list, read_text_as_others};
use crate::diagnostic::{Problem, Span};
use crate::functions;
use crate::plan::{Expr, Kind};
use crate::syntax::{Ast, IntervalUnit, Operator, Syntax, Truth};
use crate::types::coercion::{self, Arithmetic};
use crate::types::{Family, Type};

impl Binder<'_> {
    pub(super) fn operator(&mut self, operator: Operator, ast: &Ast) -> Expr {
        let mut operands = match operator {
            Operator::And | Operator::Or | Operator::Not => {
                return Expr::test(operator, ast.operands.iter().map(|operand| self.condition(operand)).collect());
            }
            Operator::WithinGroup { .. } => return self.within_group(operator, ast),
            Operator::In { .. } => self.list(&ast.operands),
            _ => self.values(&ast.operands),
        };
        match operator {
            Operator::Compare(_) | Operator::Between { .. } => align(&mut SmallVec::<[_; 4]>::from_iter(&mut operands)),
            Operator::In { .. } => align_list(&mut Vec::from_iter(&mut operands)),
            Operator::Case { subject: true } => {
                let (subject, branches) = operands.split_at_mut(1);
                let cases = branches.chunks_exact_mut(2).map(|branch| &mut branch[0]);
                align_list(&mut Vec::from_iter(subject.iter_mut().chain(cases)));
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
        let operands = if let Operator::In { .. } = operator { read_text_as_others(operands) } else { operands };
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

    fn case(&mut self, subject: bool, operands: &[Expr]) -> Type {
        let branches = operands[usize::from(subject)..].chunks(2);
        for branch in branches.clone().filter(|branch| branch.len() == 2) {
            match subject {
                true => self.require("`CASE`", &branch[0], Family::SCALAR) && self.is_alike(&operands[0], &branch[0]),
                false => self.require("`WHEN`", &branch[0], Family::BOOLEAN),
            };
        }
        let mut common = Type::Void;
        for result in branches.filter_map(<[Expr]>::last) {
            common = coercion::common(&common, &result.data_type).unwrap_or_else(|| {
                self.fail(result.span, Problem::branch_types(&common, &result.data_type), None).data_type
            });
        }
        common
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

/// Gives a bare NULL a type of `family`, since many of Hive's functions take none. Those that take any value do.
pub(super) fn type_null(operand: &mut Expr, family: Family) {
    if operand.data_type == Type::Void && Family::SCALAR.without(family) != Family::NONE {
        let scalars = [Type::Int, Type::String, Type::Boolean, Type::Timestamp, Type::Binary];
        let complex = [Type::array(Type::String), Type::map(Type::String, Type::String)];
        let usual = scalars.into_iter().chain(complex).find(|it| it.is(family));
        *operand = operand.clone().cast(&usual.unwrap_or(Type::Void));
    }
}

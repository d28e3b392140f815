//! Arithmetic and the functions of numbers that need more than a template.

use super::decimals::Exact;
use crate::pig::latin;
use crate::pig::preamble::Need;
use crate::pig::row::Row;
use crate::pig::term::{Rank, Term};
use crate::plan::{Expr, Kind};
use crate::syntax::Operator;
use crate::types::coercion::Arithmetic;
use crate::types::{Family, Type};

/// Java's numbers for the ways to round.
pub const HALF_UP: u8 = 4;
pub const HALF_EVEN: u8 = 6;

pub fn zero(data_type: &Type) -> Term {
    Term::literal(match data_type {
        Type::Boolean => "false",
        Type::BigInt => "0L",
        Type::Float => "0.0F",
        Type::Double => "0.0",
        Type::Decimal(..) => "0BD",
        _ if data_type.is(Family::INT) => "0",
        _ => "''",
    })
}

/// An int as a tinyint or a smallint wraps it.
pub fn wrapped(value: Term, to: &Type) -> Term {
    match to {
        Type::TinyInt => Term::fill("((#0 + 128) % 256 + 256) % 256 - 128", &[value]),
        Type::SmallInt => Term::fill("((#0 + 32768) % 65536 + 65536) % 65536 - 32768", &[value]),
        _ => value,
    }
}

/// Pig tells -0.0 from 0.0 in comparisons, divisors and keys. Adding 0.0 makes them one.
pub fn without_negative_zero(value: Term, expr: &Expr, data_type: &Type) -> Term {
    let may_be = data_type.is(Family::FLOATING) && expr.data_type.is(Family::FLOATING | Family::TEXT);
    if may_be && !matches!(expr.kind, Kind::Literal(_)) { value.infix("+", zero(data_type), Rank::Sum) } else { value }
}

impl Row<'_, '_> {
    pub(super) fn arithmetic(&mut self, operation: Arithmetic, expr: &Expr) -> Term {
        let ([a, b], to) = (&expr.operands[..], &expr.data_type) else { return Term::null(&expr.data_type) };
        if to.is(Family::DECIMAL) {
            let operands = [self.exact(a), self.exact(b)];
            return self.decimal_arithmetic(operation, operands, to);
        }
        if *to == Type::Void {
            return Term::null(to);
        }
        let (left, right) = (self.value_as(a, to), self.value_as(b, to));
        match operation {
            Arithmetic::Add => wrapped(left.infix("+", right, Rank::Sum), to),
            Arithmetic::Subtract => wrapped(left.infix("-", right, Rank::Sum), to),
            Arithmetic::Multiply => wrapped(left.infix("*", right, Rank::Product), to),
            Arithmetic::Divide if b.is_nonzero() => left.infix("/", right, Rank::Product),
            Arithmetic::Divide => left.infix("/", without_negative_zero(right, b, to), Rank::Product),
            Arithmetic::Remainder if *to == Type::Unknown => left.infix("%", right, Rank::Product),
            Arithmetic::Remainder => self.remainder(left, right, to),
        }
    }

    /// Null for a divisor of zero, on which Pig would fail the job.
    pub(super) fn unless_zero(&mut self, divisor: Term, divide: impl FnOnce(Term) -> Term, data_type: &Type) -> Term {
        let digits = divisor.text.trim_end_matches(char::is_alphabetic);
        if divisor.rank == Rank::Atom && digits.parse::<f64>().is_ok_and(|value| value != 0.0) {
            return divide(divisor);
        }
        let divisor = self.share(divisor);
        Term::fill("(#0 == #1 ? #2 : #3)", &[divisor.clone(), zero(data_type), Term::null(data_type), divide(divisor)])
    }

    fn remainder(&mut self, a: Term, b: Term, to: &Type) -> Term {
        match to {
            Type::Float => self.remainder(a.cast("double"), b.cast("double"), &Type::Double).cast("float"),
            // Pig has no `%` for these, and the remainder that it can reach is that of the nearest multiple.
            Type::Double => {
                let (a, size) = (self.share(a), self.magnitude(b, to));
                let size = self.share(size);
                let nearest = self.need(Need::Remainder).form("Remainder(#0, #1)", [a.clone(), size.clone()]);
                let nearest = self.unless_zero(size.clone(), |_| nearest, to);
                let nearest = self.unless_null(std::slice::from_ref(&a), nearest, to);
                self.form("(#0 < 0.0 ? (#1 > 0.0 ? #1 - #2 : #1) : (#1 < 0.0 ? #1 + #2 : #1))", [a, nearest, size])
            }
            _ => self.unless_zero(b, |divisor| a.infix("%", divisor, Rank::Product), to),
        }
    }

    pub(super) fn positive_remainder(&mut self, call: &Expr) -> Term {
        let (a, b, to) = (&call.operands[0], self.bind(&call.operands[1]), &call.data_type);
        if to.is(Family::DECIMAL) {
            let (a, b) = (self.exact(a), self.exact(&b));
            let (whole, scale) = (b.whole + 1, a.scale.max(b.scale));
            let any_size = Type::Decimal(whole + scale, scale);
            let first = self.decimal_arithmetic(Arithmetic::Remainder, [a, b.clone()], &any_size);
            let sum = Exact { term: first.infix("+", b.term.clone(), Rank::Sum), whole, scale };
            return self.decimal_arithmetic(Arithmetic::Remainder, [sum, b], to);
        }
        let (a, b) = (self.value_as(a, to), self.value_as(&b, to));
        let first = self.remainder(a, b.clone(), to);
        self.remainder(first.infix("+", b.clone(), Rank::Sum), b, to)
    }

    pub(super) fn whole_quotient(&mut self, operands: &[Expr]) -> Term {
        let (a, b) = (self.value_as(&operands[0], &Type::BigInt), self.value_as(&operands[1], &Type::BigInt));
        a.infix("/", b, Rank::Product)
    }

    pub(super) fn negate(&mut self, expr: &Expr) -> Term {
        let to = &expr.data_type;
        let negation = Expr::new(Kind::Operator(Operator::Negate), to.clone(), expr.operands.clone());
        super::literals::spelled_as(&negation, to).unwrap_or_else(|| match self.value_as(&expr.operands[0], to) {
            value if *to == Type::Void => value,
            value => wrapped(negative(value), to),
        })
    }

    /// Pig's own ABS fails the job on most nulls.
    pub(super) fn magnitude(&mut self, value: Term, data_type: &Type) -> Term {
        let value = self.share(value);
        Term::fill("(#0 < #1 ? #2 : #0)", &[value.clone(), zero(data_type), negative(value)])
    }

    pub(super) fn sign(&mut self, call: &Expr) -> Term {
        if call.data_type == Type::Int {
            let value = self.value(&call.operands[0]);
            let value = self.as_usual_decimal(value, &call.operands[0].data_type);
            return self.form("(#0 > 0BD ? 1 : (#0 < 0BD ? -1 : 0))", [value]);
        }
        let value = self.value_as(&call.operands[0], &Type::Double);
        self.form("(#0 + 0.0 > 0.0 ? 1.0 : (#0 + 0.0 < 0.0 ? -1.0 : 0.0))", [value])
    }

    pub(super) fn round(&mut self, call: &Expr, mode: u8) -> Term {
        let (number, to) = (&call.operands[0], &call.data_type);
        if to.is(Family::FLOATING) {
            let value = self.value_as(number, &Type::Double);
            let digits = call.operands.get(1).map_or(Term::number(0), |digits| self.value_as(digits, &Type::Int));
            let digits = self.share(digits);
            let rounded =
                self.form("(#0 - #0 == 0.0 ? ROUND_TO(#0, #1, #2) : #0)", [value, digits.clone(), Term::number(mode)]);
            let rounded = self.unless_null(&[digits], rounded, &Type::Double);
            return self.convert(rounded, &Type::Double, to);
        }
        match call.operands.get(1).map_or(Some(0), Expr::as_integer).filter(|digits| digits.abs() <= 38) {
            Some(digits) if to.is(Family::INTEGER) && digits >= 0 => self.value(number),
            Some(digits) if mode == HALF_UP => {
                let value = self.exact(number);
                let rounded = self.round_exact(value, digits);
                if to.is(Family::DECIMAL) {
                    self.fit_decimal(rounded, to)
                } else {
                    wrapped(rounded.term.cast(&latin::type_name(to)), to)
                }
            }
            _ => self
                .refuse("this rounding of an exact number", "it can only round a half away from zero, to fixed digits"),
        }
    }

    pub(super) fn whole(&mut self, call: &Expr, is_floor: bool) -> Term {
        let number = &call.operands[0];
        if !number.data_type.is(Family::DECIMAL) {
            let value = self.value_as(number, &Type::Double);
            return Term::call(if is_floor { "FLOOR" } else { "CEIL" }, &[value]).cast("long");
        }
        let value = self.value(number);
        let value = self.share(value);
        let cut = value.clone().cast("biginteger").cast("bigdecimal");
        self.form(if is_floor { "(#1 > #0 ? #1 - 1BD : #1)" } else { "(#1 < #0 ? #1 + 1BD : #1)" }, [value, cut])
    }
}

/// Two signs in a row would begin a comment.
fn negative(value: Term) -> Term {
    let floor = if value.text.starts_with('-') { Rank::Name } else { Rank::Atom };
    Term::list("-", &[value], "", "", floor)
}

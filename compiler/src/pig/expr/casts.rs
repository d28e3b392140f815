//! Hive's casts, and those that fail the run where a value does not fit.

use ecow::eco_format;

use super::arithmetic::{wrapped, zero};
use super::decimals::Exact;
use crate::pig::latin;
use crate::pig::row::Row;
use crate::pig::term::Term;
use crate::plan::Expr;
use crate::types::{Family, Type, coercion};

/// The whole numbers of a type lie from minus this up to one less than it.
pub fn bound(data_type: &Type) -> i128 {
    match data_type {
        Type::TinyInt => 1 << 7,
        Type::SmallInt => 1 << 15,
        Type::Int => 1 << 31,
        _ => 1 << 63,
    }
}

impl Row<'_, '_> {
    pub fn convert(&mut self, value: Term, from: &Type, to: &Type) -> Term {
        let target = latin::type_name(to);
        match (from, to) {
            _ if from == to => value,
            _ if !latin::can_carry(to) => self.refuse_type(to),
            _ if !latin::can_carry(from) => value,
            (Type::Void, _) => Term::null(to),
            (_, Type::Unknown) => value,
            // A user's function keeps neither a decimal's scale nor the form of a date.
            (Type::Unknown, _) if to.is(Family::DECIMAL | Family::MOMENT | Family::TEXT) => {
                self.convert(value.cast("chararray"), &Type::String, to)
            }
            (Type::Unknown, _) => value.cast(&target),
            (_, Type::String) => self.text_of(value, from),
            (Type::Varchar(m) | Type::Char(m), Type::Varchar(n)) if m <= n => value,
            (_, Type::Varchar(length) | Type::Char(length)) => {
                let text = self.text_of(value, from);
                let cut = Term::call(
                    "REGEX_EXTRACT",
                    &[text, Term::text(&format!("(?s)\\A.{{0,{length}}}")), Term::number(0)],
                );
                if let Type::Char(_) = to { self.form(r"REPLACE(#0, ' +\\z', '')", [cut]) } else { cut }
            }
            _ if from.is(Family::TEXT) => self.parse(value, to),
            (_, Type::Boolean | Type::Float | Type::Double) if !coercion::passes_whole(from) => {
                let usual = self.as_usual_decimal(value, from);
                self.convert(usual, &coercion::USUAL_DECIMAL, to)
            }
            (Type::Date, Type::Timestamp) => Term::concat(&[value, Term::text(" 00:00:00")]),
            (Type::Timestamp, Type::Date) => self.form("SUBSTRING(#0, 0, 10)", [value]),
            (Type::Boolean, _) => {
                let bit = self.form("(#0 ? 1 : 0)", [value]);
                self.convert(bit, &Type::TinyInt, to).cast(&target)
            }
            (Type::Float | Type::Double, Type::Boolean) => self.form("#0 + #1 != #1", [value, zero(from)]).into_value(),
            (_, Type::Boolean) => self.form("#0 != #1", [value, zero(from)]).into_value(),
            // Hive takes the digits that such a number prints as.
            (Type::Float | Type::Double, Type::Decimal(..)) => {
                let number =
                    self.form("(#0 - #0 == #1 ? (bigdecimal)(chararray)#0 : (bigdecimal)null)", [value, zero(from)]);
                self.fit_decimal(Exact::any(number), to)
            }
            (_, Type::Decimal(..)) => self.fit_decimal(Exact::of(value, from), to),
            (Type::Decimal(precision, scale), _)
                if to.is(Family::INTEGER) && 10_i128.pow((precision - scale).into()) > bound(to) =>
            {
                self.whole_within(value.cast("biginteger"), to)
            }
            _ => {
                let value = if latin::type_name(from) == target { value } else { value.cast(&target) };
                if coercion::holds_all(to, from) || from.is(Family::DECIMAL) { value } else { wrapped(value, to) }
            }
        }
    }

    /// A biginteger as a whole number of that type, or null.
    pub(super) fn whole_within(&mut self, value: Term, to: &Type) -> Term {
        let value = self.share(value);
        let (limit, cast) = (Term::literal(eco_format!("{}BI", bound(to))), value.clone().cast(&latin::type_name(to)));
        Term::fill("(#0 >= -#1 AND #0 < #1 ? #2 : #3)", &[value, limit, cast, Term::null(to)])
    }

    /// As a cast to string spells it.
    pub fn text_of(&mut self, value: Term, data_type: &Type) -> Term {
        match data_type {
            Type::Boolean => self.form("(#0 ? 'TRUE' : 'FALSE')", [value]),
            // Java would print a small number with an exponent. SPRINTF follows the machine's language.
            Type::Decimal(_, scale @ 7..) => {
                self.form("REPLACE(SPRINTF(#1, #0), ',', '.')", [value, Term::text(&format!("%.{scale}f"))])
            }
            _ if data_type.is(Family::NUMBER) || *data_type == Type::Unknown => value.cast("chararray"),
            _ if data_type.is(Family::COMPLEX) => {
                self.refuse(format_args!("{data_type} as text"), "it prints bags and tuples in another way")
            }
            _ => value,
        }
    }

    pub(super) fn fit(&mut self, expr: &Expr, column: &str, to: &Type, exact: bool) -> Term {
        let (from, value) = (&expr.data_type, self.value(expr));
        let value = self.share(value);
        let (cast, misfit) = if from.is(Family::TEXT) || to.is(Family::TEXT) {
            let text = self.text_of(value.clone(), from);
            self.parse_strictly(text, to, exact)
        } else {
            let cast = self.convert(value.clone(), from, to);
            let cast = self.share(cast);
            (cast.clone(), self.misfit(&value, from, cast, to, exact))
        };
        let Some(misfit) = misfit else { return cast };
        let text = self.text_of(value.clone(), from);
        let text = self.excerpt(text);
        let failure = self.fail(format_args!("Column {column} is {to}, which cannot hold the value "), &[text]);
        let failure = if latin::type_name(to) == "chararray" { failure } else { failure.cast(&latin::type_name(to)) };
        self.form("(#0 ? #1 : #2)", [misfit, failure, cast])
    }

    /// A condition on a value that is no text. Like its cast, it is null only for null.
    fn misfit(&mut self, value: &Term, from: &Type, cast: Term, to: &Type, exact: bool) -> Option<Term> {
        let value = value.clone();
        Some(match to {
            _ if !from.is(Family::NUMBER) => return None,
            Type::Decimal(..) if !exact => self.form("#0 IS NOT NULL AND #1 IS NULL", [value, cast]),
            Type::Float if !exact && *from == Type::Double => {
                self.form("#0 - #0 == 0.0 AND #1 - #1 != 0.0F", [value, cast])
            }
            Type::Float | Type::Double if !exact => return None,
            _ => {
                let back = self.convert(cast, to, from);
                let differs = if from.is(Family::FLOATING) { "#1 + #2 != #0 + #2" } else { "#1 != #0" };
                // The largest long comes back as the double just past it.
                let past_end = if *to == Type::BigInt && from.is(Family::FLOATING) {
                    " OR #0 >= 9.223372036854775807E18"
                } else {
                    ""
                };
                self.form(&format!("#0 IS NOT NULL AND (#1 IS NULL OR {differs}{past_end})"), [value, back, zero(from)])
            }
        })
    }
}

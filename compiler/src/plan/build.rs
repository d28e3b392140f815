//! Short ways to write the expressions that the compiler itself adds.

use ecow::EcoString;

use super::{Expr, Kind};
use crate::functions::call;
use crate::syntax::{Comparison, Operator, Truth};
use crate::types::Type;

pub fn text(value: impl AsRef<str>) -> Expr {
    Expr::constant(value.as_ref(), &Type::String)
}

pub fn int(value: impl std::fmt::Display) -> Expr {
    Expr::constant(&value.to_string(), &Type::Int)
}

pub fn null(data_type: &Type) -> Expr {
    Expr::leaf(Kind::Null, Type::Void).cast(data_type)
}

/// A call of a built-in function that gives a string.
pub fn string(function: &str, operands: impl IntoIterator<Item = Expr>) -> Expr {
    call(function, Type::String, operands.into_iter().collect())
}

/// Null if any part is. Written parts that touch become one.
pub fn concat(parts: impl IntoIterator<Item = Expr>) -> Expr {
    let mut merged: Vec<Expr> = Vec::new();
    for part in parts {
        match (merged.last_mut().map(|last| &mut last.kind), part.as_text()) {
            (Some(Kind::Text(last)), Some(next)) => last.push_str(next),
            _ => merged.push(part),
        }
    }
    if merged.len() == 1 { merged.remove(0) } else { string("concat", merged) }
}

pub fn record(fields: &[(EcoString, Type)], values: impl IntoIterator<Item = Expr>) -> Expr {
    let pair = |(index, value)| [text(Type::field_in_script(fields, index)), value];
    call("named_struct", Type::record(fields.iter().cloned()), values.into_iter().enumerate().flat_map(pair).collect())
}

pub fn choose(condition: Expr, then: Expr, otherwise: Expr) -> Expr {
    call("if", then.data_type.clone(), vec![condition, then, otherwise])
}

/// The text beside the first condition that holds, or else null.
pub fn first_of(cases: impl IntoIterator<Item = (Expr, Expr)>) -> Expr {
    let operands: Vec<Expr> = cases.into_iter().flat_map(<[Expr; 2]>::from).collect();
    match operands.is_empty() {
        true => null(&Type::String),
        false => Expr::new(Kind::Operator(Operator::Case { subject: false }), Type::String, operands),
    }
}

impl Expr {
    pub fn is(self, truth: Truth) -> Self {
        Self::test(Operator::Is { truth, negated: false }, vec![self])
    }

    pub fn other_than(self, truth: Truth) -> Self {
        Self::test(Operator::Is { truth, negated: true }, vec![self])
    }

    pub fn compared(self, comparison: Comparison, other: Self) -> Self {
        Self::test(Operator::Compare(comparison), vec![self, other])
    }

    pub fn equals(self, other: Self) -> Self {
        self.compared(Comparison::Equal, other)
    }

    pub fn and(self, other: Self) -> Self {
        Self::test(Operator::And, vec![self, other])
    }

    pub fn or(self, other: Self) -> Self {
        Self::test(Operator::Or, vec![self, other])
    }

    pub fn negated(self) -> Self {
        Self::test(Operator::Not, vec![self])
    }

    pub fn or_else(self, fallback: Self) -> Self {
        call("coalesce", self.data_type.clone(), vec![self, fallback])
    }

    pub fn matches(self, regex: impl AsRef<str>) -> Self {
        Self::test(Operator::Matches { negated: false }, vec![self, text(regex)])
    }

    pub fn replaced(self, regex: impl AsRef<str>, replacement: impl AsRef<str>) -> Self {
        string("regexp_replace", [self, text(regex), text(replacement)])
    }

    /// The start of the value, on one line, to quote in a message.
    pub fn excerpt(self) -> Self {
        string("substr", [self.cast(&Type::String), int(1), int(200)]).replaced("[\n\r]", "↵")
    }

    /// See [`Kind::Fail`].
    pub fn into_failure(self) -> Self {
        self.wrap(Kind::Fail, &Type::Boolean)
    }
}

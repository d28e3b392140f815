//! An expression as it was written. Names and literals are read from the source, through their spans.

use super::{OverClause, Query};
use crate::diagnostic::Span;
use crate::types::Type;
use crate::types::coercion::Arithmetic;

#[derive(Debug)]
pub struct Ast {
    pub syntax: Syntax,
    pub span: Span,
    pub operands: Vec<Ast>,
    pub(super) depth: u16,
}

#[derive(Debug, PartialEq)]
pub enum Syntax {
    Null,
    Boolean(bool),
    Number,
    Text,
    /// Text literals side by side, which Hive joins.
    Texts,
    Parameter,
    Name,
    /// `*`, or `qualifier.*` with the qualifier as its operand.
    Star,
    /// The operand, a dot, and the name at this span.
    Member(Span),
    /// `function` is set where the name is not the source's own text, as for `extract`.
    Call {
        name: Span,
        function: Option<&'static str>,
        distinct: bool,
    },
    /// `DATE '...'` or `TIMESTAMP '...'`, with the text as its operand.
    TypedText(Type),
    /// A second operand is the pattern after FORMAT.
    Cast(Type),
    Operator(Operator),
    /// Its operands are in the order of the text.
    Query(Box<Query>),
    Over(Box<OverClause>),
    /// Only in a script: a query over tables, with its brackets. It is left unread.
    Subquery,
}

/// What the syntax tree and the plan's expressions share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Not,
    Is {
        truth: Truth,
        negated: bool,
    },
    Compare(Comparison),
    /// The value, then the list.
    In {
        negated: bool,
    },
    Between {
        negated: bool,
    },
    Like {
        negated: bool,
    },
    /// The value, then the patterns.
    LikeSome {
        all: bool,
        negated: bool,
    },
    Matches {
        negated: bool,
    },
    BitOr,
    BitAnd,
    BitXor,
    BitNot,
    Concat,
    Arithmetic(Arithmetic),
    Div,
    Negate,
    Index,
    /// The subject if there is one, pairs of WHEN and THEN, and the ELSE if there is one.
    Case {
        subject: bool,
    },
    Interval(IntervalUnit),
    /// `percentile_cont(fraction) WITHIN GROUP (ORDER BY value)`: the call, then the value.
    WithinGroup {
        descending: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truth {
    Null,
    True,
    False,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    /// `<=>`, to which two nulls are equal.
    Same,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntervalUnit {
    Year,
    Month,
    YearToMonth,
    Day,
    Hour,
    Minute,
    Second,
    DayToSecond,
}

/// From the loosest binding to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precedence {
    Loosest,
    Or,
    And,
    Not,
    Is,
    Equality,
    Ordering,
    BitOr,
    BitAnd,
    Concat,
    Sum,
    Product,
    BitXor,
    Sign,
    Atom,
}

impl Precedence {
    /// What the right operand of an operator of this level must be, to need no brackets.
    pub fn tighter(self) -> Self {
        use Precedence::*;
        let levels = [Or, And, Not, Is, Equality, Ordering, BitOr, BitAnd, Concat, Sum, Product, BitXor, Sign];
        levels.into_iter().find(|level| *level > self).unwrap_or(Atom)
    }
}

impl Operator {
    pub fn precedence(self) -> Precedence {
        use Comparison::{Equal, NotEqual, Same};
        match self {
            Self::Or => Precedence::Or,
            Self::And => Precedence::And,
            Self::Not => Precedence::Not,
            Self::Is { .. } => Precedence::Is,
            Self::Compare(Equal | NotEqual | Same) => Precedence::Equality,
            Self::Compare(_) | Self::In { .. } | Self::Between { .. } => Precedence::Ordering,
            Self::Like { .. } | Self::LikeSome { .. } | Self::Matches { .. } => Precedence::Ordering,
            Self::BitOr => Precedence::BitOr,
            Self::BitAnd => Precedence::BitAnd,
            Self::Concat => Precedence::Concat,
            Self::Arithmetic(Arithmetic::Add | Arithmetic::Subtract) => Precedence::Sum,
            Self::Arithmetic(_) | Self::Div => Precedence::Product,
            Self::BitXor => Precedence::BitXor,
            Self::Negate | Self::BitNot => Precedence::Sign,
            Self::Index | Self::Case { .. } | Self::Interval(_) | Self::WithinGroup { .. } => Precedence::Atom,
        }
    }

    pub fn spelling(self) -> &'static str {
        let either = |negated: bool, plain: &'static str, not: &'static str| if negated { not } else { plain };
        match self {
            Self::Or => "OR",
            Self::And => "AND",
            Self::Not => "NOT",
            Self::Is { truth: Truth::Null, negated } => either(negated, "IS NULL", "IS NOT NULL"),
            Self::Is { truth: Truth::True, negated } => either(negated, "IS TRUE", "IS NOT TRUE"),
            Self::Is { truth: Truth::False, negated } => either(negated, "IS FALSE", "IS NOT FALSE"),
            Self::Compare(Comparison::Equal) => "=",
            Self::Compare(Comparison::NotEqual) => "<>",
            Self::Compare(Comparison::Same) => "<=>",
            Self::Compare(Comparison::Less) => "<",
            Self::Compare(Comparison::LessOrEqual) => "<=",
            Self::Compare(Comparison::Greater) => ">",
            Self::Compare(Comparison::GreaterOrEqual) => ">=",
            Self::In { negated } => either(negated, "IN", "NOT IN"),
            Self::Between { negated } => either(negated, "BETWEEN", "NOT BETWEEN"),
            Self::Like { negated } => either(negated, "LIKE", "NOT LIKE"),
            Self::LikeSome { all: true, negated } => either(negated, "LIKE ALL", "NOT LIKE ALL"),
            Self::LikeSome { all: false, negated } => either(negated, "LIKE ANY", "NOT LIKE ANY"),
            Self::Matches { negated } => either(negated, "RLIKE", "NOT RLIKE"),
            Self::BitOr => "|",
            Self::BitAnd => "&",
            Self::BitXor => "^",
            Self::BitNot => "~",
            Self::Concat => "||",
            Self::Arithmetic(Arithmetic::Add) => "+",
            Self::Arithmetic(Arithmetic::Subtract) | Self::Negate => "-",
            Self::Arithmetic(Arithmetic::Multiply) => "*",
            Self::Arithmetic(Arithmetic::Divide) => "/",
            Self::Arithmetic(Arithmetic::Remainder) => "%",
            Self::Div => "DIV",
            Self::Index => "[]",
            Self::Case { .. } => "CASE",
            Self::Interval(IntervalUnit::Year) => "YEAR",
            Self::Interval(IntervalUnit::Month) => "MONTH",
            Self::Interval(IntervalUnit::YearToMonth) => "YEAR TO MONTH",
            Self::Interval(IntervalUnit::Day) => "DAY",
            Self::Interval(IntervalUnit::Hour) => "HOUR",
            Self::Interval(IntervalUnit::Minute) => "MINUTE",
            Self::Interval(IntervalUnit::Second) => "SECOND",
            Self::Interval(IntervalUnit::DayToSecond) => "DAY TO SECOND",
            Self::WithinGroup { .. } => "WITHIN GROUP",
        }
    }
}

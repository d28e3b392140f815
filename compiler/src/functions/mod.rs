//! Hive's built-in functions: one table entry each. A test compares every entry with a real Hive.

mod aggregates;
mod collections;
mod dates;
mod general;
mod numbers;
mod text;
mod windows;

use std::sync::LazyLock;

use foldhash::HashMap;

pub(crate) use numbers::arithmetic;
pub(crate) use text::joined_text;

use crate::plan::{Expr, Kind};
use crate::syntax::folded;
use crate::types::{Family, Type};

/// By topic, as the reference lists them.
pub static TOPICS: [(&str, &[Function]); 7] = [
    ("Aggregates", aggregates::FUNCTIONS),
    ("Windows and totals", windows::FUNCTIONS),
    ("Conditions and others", general::FUNCTIONS),
    ("Numbers", numbers::FUNCTIONS),
    ("Text", text::FUNCTIONS),
    ("Dates", dates::FUNCTIONS),
    ("Arrays, maps and structs", collections::FUNCTIONS),
];

#[derive(Debug)]
pub struct Function {
    /// Such as `substr(text, start[, length])`. Brackets mark what may be left out, and `...` what may repeat.
    pub usage: &'static str,
    pub aliases: &'static [&'static str],
    pub help: &'static str,
    pub is_aggregate: bool,
    pub context: Context,
    /// The last one stands for any further arguments.
    parameters: &'static [Parameter],
    pub(crate) returns: Rule,
    pub(crate) stability: Stability,
    pub(crate) needs: Needs,
}

/// What a call needs around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    Any,
    /// OVER, whose frame it ignores.
    Ranking,
    /// OVER.
    Frame,
    GroupingSets,
}

/// The result's type, or `None` if the arguments do not go together. Each already fits its parameter.
type Rule = fn(&[Expr]) -> Option<Type>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub family: Family,
    pub role: Role,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Role {
    Value,
    Constant,
    Regex,
    DatePattern { constant: bool },
    TimeZone,
    Charset,
}

/// How long the same arguments give the same result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stability {
    Always,
    PerStatement,
    PerCall,
}

/// What Hive must be told for a call to be right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Needs {
    Nothing,
    TimeZone,
    StableVariance,
    /// Its vectorized form gives other results.
    RowByRow,
    /// The same, but only for an argument that is text.
    RowByRowOnText,
}

impl PartialEq for Function {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

const fn scalar(usage: &'static str, parameters: &'static [Parameter], returns: Rule, help: &'static str) -> Function {
    Function {
        usage,
        aliases: &[],
        help,
        is_aggregate: false,
        context: Context::Any,
        parameters,
        returns,
        stability: Stability::Always,
        needs: Needs::Nothing,
    }
}

impl Function {
    const fn or(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    const fn changing(self, stability: Stability) -> Self {
        Self { stability, ..self }
    }

    const fn needing(self, needs: Needs) -> Self {
        Self { needs, ..self }
    }

    pub fn name(&self) -> &'static str {
        let length = self.usage.bytes().position(|byte| byte == b'(');
        &self.usage[..length.unwrap_or(0)]
    }

    pub fn takes(&self, count: usize) -> bool {
        count >= self.required() && (count <= self.parameters.len() || self.usage.contains("..."))
    }

    /// How many arguments it needs.
    pub fn changes_with_each_call(&self) -> bool {
        self.stability == Stability::PerCall
    }

    pub fn follows_time_zone(&self) -> bool {
        self.needs == Needs::TimeZone
    }

    pub(crate) fn required(&self) -> usize {
        let required = self.usage[self.name().len() + 1..].split(['[', ')']).next().unwrap_or("");
        required.split(',').filter(|name| !matches!(name.trim(), "" | "...")).count()
    }

    pub(crate) fn parameter(&self, index: usize) -> Parameter {
        self.parameters[index.min(self.parameters.len() - 1)]
    }
}

pub(crate) fn by_name() -> impl Iterator<Item = (&'static str, &'static Function)> {
    let all = TOPICS.iter().flat_map(|(_, functions)| functions.iter());
    all.flat_map(|function| {
        [function.name()].into_iter().chain(function.aliases.iter().copied()).map(move |name| (name, function))
    })
}

pub fn find(name: &str) -> Option<&'static Function> {
    static INDEX: LazyLock<HashMap<&str, &Function>> = LazyLock::new(|| by_name().collect());
    INDEX.get(&*folded(name)).copied()
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    by_name().map(|(name, _)| name)
}

/// A call that the compiler itself adds.
pub(crate) fn call(name: &str, data_type: Type, operands: Vec<Expr>) -> Expr {
    Expr::new(find(name).map_or(Kind::Null, |function| Kind::Call { function, distinct: false }), data_type, operands)
}

/// Whether a built-in gives rows, and no single value.
pub fn is_table_function(name: &str) -> bool {
    matches!(name, "explode" | "posexplode" | "inline" | "stack" | "json_tuple" | "parse_url_tuple")
}

/// The parameters and results that the tables are written in.
mod vocabulary {
    pub(super) use super::{Function, Needs, Parameter, Role, Rule, Stability, scalar};
    pub(super) use crate::plan::Expr;
    pub(super) use crate::types::{Family, Type, coercion};

    pub const fn of(family: Family) -> Parameter {
        Parameter { family, role: Role::Value }
    }

    pub const fn role(parameter: Parameter, role: Role) -> Parameter {
        Parameter { role, ..parameter }
    }

    pub const fn constant(parameter: Parameter) -> Parameter {
        role(parameter, Role::Constant)
    }

    pub const ANY: Parameter = of(Family::ANY);
    pub const SCALAR: Parameter = of(Family::SCALAR);
    pub const TRUTH: Parameter = of(Family::BOOLEAN);
    pub const SMALL: Parameter = of(Family::INT);
    pub const WHOLE: Parameter = of(Family::INTEGER);
    pub const NUMBER: Parameter = of(Family::NUMBER);
    /// Text counts as a double.
    pub const NUMERIC: Parameter = of(Family::NUMBER.or(Family::TEXT));
    pub const TEXT: Parameter = of(Family::TEXT);
    /// Numbers and dates count as their text.
    pub const TEXTUAL: Parameter = of(Family::TEXT.or(Family::NUMBER).or(Family::MOMENT));
    pub const BYTES: Parameter = of(Family::TEXT.or(Family::BINARY));
    /// Text counts as a date or a timestamp.
    pub const MOMENT: Parameter = of(Family::MOMENT.or(Family::TEXT));
    pub const ARRAY: Parameter = of(Family::ARRAY);
    pub const MAP: Parameter = of(Family::MAP);

    pub const BOOLEAN: Rule = |_| Some(Type::Boolean);
    pub const INT: Rule = |_| Some(Type::Int);
    pub const BIGINT: Rule = |_| Some(Type::BigInt);
    pub const DOUBLE: Rule = |_| Some(Type::Double);
    pub const STRING: Rule = |_| Some(Type::String);
    pub const BINARY: Rule = |_| Some(Type::Binary);
    pub const DATE: Rule = |_| Some(Type::Date);
    pub const TIMESTAMP: Rule = |_| Some(Type::Timestamp);
    pub const STRINGS: Rule = |_| Some(Type::array(Type::String));
    pub const FIRST: Rule = |operands| Some(operands[0].data_type.clone());
    pub const UNKNOWN: Rule = |_| Some(Type::Unknown);

    /// The type that holds them all.
    pub fn common<'a>(operands: impl IntoIterator<Item = &'a Expr>) -> Option<Type> {
        operands.into_iter().try_fold(Type::Void, |so_far, operand| coercion::common(&so_far, &operand.data_type))
    }
}

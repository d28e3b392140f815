//! Hive's built-in functions: one table entry each. The compiler has checked the calls and knows their types.

pub mod aggregates;
mod collections;
mod dates;
mod general;
mod json;
mod numbers;
mod text;

use drover_compiler::Type;
use drover_compiler::types::{Family, coercion};
use jiff::civil::{Date, DateTime};

use crate::session::Session;
use crate::stop::{Outcome, lacks};
use crate::values::Value;

pub struct Function {
    name: &'static str,
    /// The last one stands for any further arguments.
    takes: &'static [As],
    /// Otherwise a null argument gives null.
    pub sees_nulls: bool,
    pub body: Body,
}

type Body = fn(&Call) -> Outcome<Value>;

/// What an argument is made before the call.
#[derive(Clone, Copy)]
enum As {
    Given,
    Text,
    /// Binary, or else text.
    Bytes,
    Int,
    Double,
    /// A double, by way of [`coercion::USUAL_DECIMAL`] as Hive's older functions go.
    OldDouble,
    /// A number, or else a double.
    Number,
    Day,
    Moment,
    /// Of the result's type.
    Result,
    /// Of the type of the result's items, or in turn of its keys and values.
    Part,
}

const fn strict(name: &'static str, takes: &'static [As], body: Body) -> Function {
    Function { name, takes, sees_nulls: false, body }
}

const fn lenient(name: &'static str, takes: &'static [As], body: Body) -> Function {
    Function { name, takes, sees_nulls: true, body }
}

pub fn find(name: &str) -> Option<&'static Function> {
    let topics = [
        general::FUNCTIONS,
        numbers::FUNCTIONS,
        text::FUNCTIONS,
        dates::FUNCTIONS,
        collections::FUNCTIONS,
        json::FUNCTIONS,
    ];
    topics.into_iter().flatten().find(|function| function.name == name)
}

impl Function {
    /// The casts of an argument, in turn.
    pub fn conversions(&self, index: usize, from: &Type, returns: &Type) -> Outcome<Vec<Type>> {
        Ok(match self.takes.get(index).or(self.takes.last()).unwrap_or(&As::Given) {
            As::Bytes if *from == Type::Binary => Vec::new(),
            As::Text | As::Bytes => vec![Type::String],
            As::Int if !from.is(Family::NUMBER | Family::BOOLEAN) && *from != Type::Void => {
                return Err(lacks(format_args!("{from} as argument {} of {}", index + 1, self.name)));
            }
            As::Int => vec![Type::Int],
            As::OldDouble if from.is(Family::DECIMAL) => vec![coercion::USUAL_DECIMAL, Type::Double],
            As::Number if from.is(Family::NUMBER) => Vec::new(),
            As::Double | As::OldDouble | As::Number => vec![Type::Double],
            As::Day if !from.is(Family::INTERVAL) => vec![Type::Date],
            As::Moment if !from.is(Family::INTERVAL) => vec![Type::Timestamp],
            As::Result => vec![returns.clone()],
            As::Part => returns.parts().into_iter().cycle().nth(index).into_iter().cloned().collect(),
            As::Given | As::Day | As::Moment => Vec::new(),
        })
    }
}

pub struct Call<'a> {
    pub values: &'a [Value],
    /// As the arguments were written.
    pub types: &'a [Type],
    pub returns: &'a Type,
    pub session: &'a Session,
}

impl std::ops::Index<usize> for Call<'_> {
    type Output = Value;

    /// An argument that is left out is null.
    fn index(&self, index: usize) -> &Value {
        self.values.get(index).unwrap_or(&Value::Null)
    }
}

impl Call<'_> {
    fn text(&self, index: usize) -> &str {
        self[index].text()
    }

    fn text_or<'s>(&'s self, index: usize, absent: &'s str) -> &'s str {
        if self[index].is_null() { absent } else { self.text(index) }
    }

    fn int(&self, index: usize) -> i64 {
        self[index].int()
    }

    fn int_or(&self, index: usize, absent: i64) -> i64 {
        if self[index].is_null() { absent } else { self.int(index) }
    }

    fn double(&self, index: usize) -> f64 {
        self[index].double().unwrap_or(f64::NAN)
    }

    fn date(&self, index: usize) -> Date {
        self.time(index).date()
    }

    fn time(&self, index: usize) -> DateTime {
        match self[index] {
            Value::Date(date) => date.into(),
            Value::Timestamp(time) => time,
            _ => DateTime::default(),
        }
    }
}

fn give(value: impl Into<Value>) -> Outcome<Value> {
    Ok(value.into())
}

/// What the tables are written in.
mod vocabulary {
    pub(super) use drover_compiler::Type;

    pub(super) use super::As::{Bytes, Day, Double, Given, Int, Moment, Number, OldDouble, Part, Text};
    pub(super) use super::{As, Call, Function, give, lenient, strict};
    pub(super) use crate::stop::{NoteKind, Outcome, fails, lacks};
    pub(super) use crate::values::Value;
}

#[cfg(test)]
mod tests {
    use drover_compiler::functions::{Context, TOPICS};

    #[test]
    fn the_manual_lists_each_function_that_is_missing() {
        let manual = include_str!("../../../../docs/preview.md");
        let (_, listed) = manual.split_once("| Functions |").unwrap();
        let listed = listed.lines().next().unwrap();
        for function in TOPICS.iter().flat_map(|(_, functions)| *functions).filter(|it| it.context == Context::Any) {
            let name = function.name();
            let is_known = super::find(name).is_some()
                || super::aggregates::kind(name).is_some()
                || ["if", "coalesce"].contains(&name);
            let is_listed = listed.contains(&format!("`{name}`"))
                || listed.contains(&format!("`{}*`", name.split('_').next().unwrap()));
            assert_ne!(is_known, is_listed, "{name}");
        }
    }
}

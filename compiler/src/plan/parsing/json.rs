//! JSON lines. Hive's own reader fails on an empty line, reads `"x"` as 0, and takes decimals through a double.

use super::{Parsing, Reading, Value, line, lists, misfit};
use crate::plan::build::{choose, null, string, text};
use crate::plan::rewriter::Rewriter;
use crate::plan::{Expr, OperatorId, Storage};
use crate::syntax::{Truth, is_plain_word};
use crate::text::verbatim;
use crate::types::{Family, Type};
use crate::{Column, functions};

pub const STRING: &str = r#""(?:[^"\\]++|\\.)*+""#;

impl Rewriter<'_> {
    pub(super) fn json(&mut self, lines: OperatorId, storage: &Storage, parsing: &Parsing) -> (OperatorId, Reading) {
        let columns = &storage.schema[..storage.width()];
        let spelled = |column: &Column| (column.name.clone(), member(with_exact_numbers(column), &column.name));
        let (rows, texts) = self.with_texts(lines, storage, columns.iter().map(spelled).collect());
        let value = |((index, column), spelled): ((usize, &Column), Expr)| {
            value(parsing, index, &column.name, spelled, &column.data_type)
        };
        // The parser stops at the end of the first value, and would miss a second one.
        let is_one_object = line().matches(format!(
            r#"(?s)\A\s*+\{{(?:{STRING}|[^"}}]++|\}}(?=\s*+(?:[\]}}]|,(?!\s*+\{{)|,(?=.*\])|\z)))*+\z"#
        ));
        let is_broken = is_one_object.negated().or(at(line(), "$").is(Truth::Null));
        let reading = Reading {
            values: columns.iter().enumerate().zip(texts).map(value).collect(),
            is_blank: Some(line().matches(r"\A\s*+\z")),
            flaws: vec![(is_broken, text("A line is not one whole JSON object"))],
            ..Reading::default()
        };
        (rows, reading)
    }
}

/// The line, with quotes around the numbers whose digits the column keeps. The parser would make doubles of them.
fn with_exact_numbers(column: &Column) -> Expr {
    let before = match &column.data_type {
        own if own.holds(&mut |part| part.is(Family::DECIMAL)) => format!(r#"\G((?:{STRING}|[^"0-9-]++)*+)"#),
        own if own.is(Family::TEXT) => format!(r"((?iu){}\s*:\s*)", key(&column.name)),
        _ => return line(),
    };
    line().replaced(before + "(-?[0-9][0-9.eE+-]*+)", "$1\"$2\"")
}

/// A regular expression for the name as a key.
fn key(name: &str) -> String {
    verbatim(&serde_json::to_string(name).unwrap_or_default())
}

pub fn at(json: Expr, path: &str) -> Expr {
    string("get_json_object", [json, text(path)])
}

/// The text of the value whose key is `name` in any letter case. A path is strict about case, and takes only plain words.
pub fn member(object: Expr, name: &str) -> Expr {
    let as_key = |object: Expr, plain: &str| {
        at(object.replaced(format!(r"(?iu){}(?=\s*:)", key(name)), format!("\"{plain}\"")), &format!("$.{plain}"))
    };
    match is_plain_word(name) {
        true => at(object.clone(), &format!("$.{name}")).or_else(as_key(object, name)),
        // Written anew, a key has no needless escapes.
        false => as_key(at(object, "$"), "drover_key"),
    }
}

pub(super) fn value(parsing: &Parsing, column: usize, name: &str, spelled: Expr, to: &Type) -> Value {
    match to {
        Type::Struct(fields) => {
            let mut misfits = vec![(spelled.clone().matches(r"\A\{").negated(), misfit(name, &spelled, to))];
            let mut pairs = Vec::new();
            for (field, data_type) in fields.iter() {
                let part =
                    value(parsing, column, &format!("{name}.{field}"), member(spelled.clone(), field), data_type);
                misfits.extend(part.misfits);
                pairs.extend([text(field), part.expr]);
            }
            let record = functions::call("named_struct", to.clone(), pairs);
            Value { expr: choose(spelled.other_than(Truth::Null), record, null(&Type::Void)), misfits }
        }
        Type::Array(_) | Type::Map(_) => {
            let (known, fits) = lists::checked(spelled.clone(), to);
            let item = |name: &str, spelled, to: &Type| value(parsing, column, name, spelled, to).expr;
            let expr = choose(fits.clone(), lists::read(known, to, item), null(&Type::Void));
            Value { expr, misfits: vec![(fits.negated(), misfit(name, &spelled, to))] }
        }
        _ => parsing.scalar(column, name, spelled, to),
    }
}

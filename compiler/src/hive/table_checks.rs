//! Checks that a table that exists is what the workflow takes it for.

use std::fmt::Display;

use drover_protocol::{Expectation, Purpose};

use super::formats::{self, separator_property};
use super::glob::BEFORE_PATH;
use super::older;
use super::sql::{Text, fault};
use super::steps::Statement;
use crate::plan::{Format, HiveVersion, Location, Storage, TableName};
use crate::syntax::quote_name;
use crate::text::{Code, joined};
use crate::types::{Family, Type};

/// A query that gives no rows, or fails with the message that `message` computes.
pub fn guard(from: impl Display, message: impl Display) -> Statement {
    Statement::new(format!("SELECT 1 FROM {from}\nWHERE '' RLIKE {message}")).purpose(Purpose::Warnings)
}

/// Fails unless the table's columns have types that the rows pass through unharmed.
pub fn check_types(
    node: &str,
    table: &TableName,
    storage: &Storage,
    is_written: bool,
    version: HiveVersion,
) -> Option<Statement> {
    if version < HiveVersion::V4_0 {
        return older::checks::types(table, storage, is_written);
    }
    const INTEGERS: [Type; 4] = [Type::TinyInt, Type::SmallInt, Type::Int, Type::BigInt];
    let mut cases = Code::with_capacity(512);
    let known = storage.schema.iter().filter(|column| column.data_type != Type::Unknown);
    for column in known.clone() {
        let (name, declared) = (quote_name(&column.name), &column.data_type);
        cases.push("\n  WHEN typeof(").push(&name).push(")");
        match INTEGERS.iter().position(|integer| integer == declared) {
            Some(rank) => cases
                .push(" NOT IN ('")
                .push(&joined(if is_written { &INTEGERS[rank..] } else { &INTEGERS[..=rank] }, "', '"))
                .push("')"),
            None if is_written && declared.is(Family::TEXT) && *declared != Type::String => {
                cases.show(format_args!(" NOT IN ('{declared}', 'string')"))
            }
            None if !is_written && *declared == Type::String => cases.push(" NOT RLIKE '^(string|varchar)'"),
            None => cases.push(" <> ").show(Text(format_args!("{}", Stored(declared)))),
        };
        cases
            .push(" THEN concat(")
            .show(Text(format_args!("{} as {declared}, but it is ", column.name)))
            .push(", typeof(")
            .push(&name)
            .push("))");
    }
    let words = fault(node, format_args!("Table {table} differs from the workflow, which has column "));
    let names = joined(known.clone().map(|column| quote_name(&column.name)), ", ");
    let null = |it: &Type| if it.is(Family::COMPLEX) { format!("CAST(NULL AS {it:#})") } else { "NULL".into() };
    let nulls = joined(known.map(|column| null(&column.data_type)), ", ");
    let one_row = format_args!("(SELECT {names} FROM {table} WHERE false UNION ALL SELECT {nulls}) t");
    (!cases.text.is_empty()).then(|| guard(one_row, format_args!("concat({words}, CASE{} END)", cases.text)))
}

/// A type as `typeof` spells it once it is in a table.
struct Stored<'a>(&'a Type);

impl Display for Stored<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&format!("{:#}", self.0).to_lowercase().replace('`', ""))
    }
}

/// Fails unless the table has the columns in this order. Each row marks one column by position, and finds it by name.
pub fn check_order(node: &str, table: &TableName, storage: &Storage, version: HiveVersion) -> Option<Statement> {
    // An older Hive would narrow a decimal inside the sample.
    let mark = |it: &Type| {
        if version < HiveVersion::V4_0 && it.is(Family::COMPLEX) {
            older::forms::of_nulls(it)
        } else {
            sample(it, false)
        }
    };
    let columns = || storage.schema.iter().enumerate();
    let marks =
        joined(columns().map(|(index, column)| format!("if(n = {index}, {}, NULL)", mark(&column.data_type))), ", ");
    let numbers = joined(0..storage.schema.len(), ", ");
    let message = format!(
        "Table {table} exists, and its columns are not {} in this order.",
        joined(columns().map(|(_, it)| &it.name), ", ")
    );
    let is_unmarked = joined(columns().map(|(_, column)| format!("{} IS NULL", quote_name(&column.name))), ", ");
    let from = format_args!(
        "(\n  SELECT *, 0 AS drover_marked FROM {table} WHERE false\n  UNION ALL\n  SELECT {marks}, n FROM (SELECT explode(array({numbers})) AS n) numbers\n) t"
    );
    let check = guard(from, format_args!("if(array({is_unmarked})[drover_marked], {}, NULL)", fault(node, &message)));
    (storage.schema.len() > 1).then(|| check.on_failure(message))
}

/// A value that is not null. Inside a complex type it must have just this type.
fn sample(data_type: &Type, is_exact: bool) -> String {
    let parts = || joined(data_type.parts().into_iter().map(|part| sample(part, true)), ", ");
    match data_type {
        Type::Array(_) => format!("array({})", parts()),
        Type::Map(_) => format!("map({})", parts()),
        Type::Struct(fields) => format!(
            "named_struct({})",
            joined(fields.iter().map(|(name, field)| format!("'{name}', {}", sample(field, true))), ", ")
        ),
        _ if data_type.is(Family::NUMBER) && !is_exact => "0".into(),
        _ if data_type.fits(Family::TEXT) && !is_exact => "''".into(),
        _ if data_type.is(Family::MOMENT) => format!("CAST('2000-01-01' AS {data_type:#})"),
        _ => format!("CAST('0' AS {data_type:#})"),
    }
}

/// Fails if a table's files are laid out in another way than the one that the values were checked against.
/// Without a location only the table reads them, so Hive's own default and binary formats serve too.
pub fn check_format(table: &TableName, storage: &Storage) -> Statement {
    let (format, is_private) = (&storage.format, storage.location.is_none());
    let expect = |key: &str, own: Option<String>, or_unset: bool| {
        let values = [own.as_deref().map(as_described)].into_iter().chain(or_unset.then_some(None)).collect();
        Expectation { key: key.into(), values }
    };
    let mut expects = vec![
        expect("field.delim", Some(separator_property(format.field_separator)), is_private),
        expect("serialization.null.format", Some(format.null.to_string()), format.null == Format::default().null),
        expect("skip.header.line.count", Some("0".into()), true),
    ];
    if format.escape.is_some() || !is_private {
        expects.push(expect("escape.delim", format.escape.map(String::from), false));
    }
    if let Some(serde) = formats::serde(format) {
        expects = vec![expect("SerDe Library:", Some(serde.into()), false)];
    }
    let message = format!("Table {table} exists with another format. Declare its format, or drop it.");
    Statement { expects, ..Statement::new(format!("DESCRIBE FORMATTED {table}")).on_failure(message) }
}

/// DESCRIBE escapes a property as Java source does.
fn as_described(value: &str) -> String {
    let escaped = |c: char| match c {
        '\\' | '"' => format!("\\{c}"),
        '\t' => "\\t".into(),
        '\u{8}' => "\\b".into(),
        '\u{c}' => "\\f".into(),
        ..' ' => format!("\\u{:04X}", c as u32),
        _ => c.into(),
    };
    value.chars().map(escaped).collect()
}

/// A condition on the file that a row is read from.
fn lies_in(location: &Location) -> String {
    let path = Location { root: "".into(), ..location.clone() };
    // A parameter that is still open may hold the first folders too.
    let position = if location.is_open() { "> 0" } else { "= 1" };
    let folder = Text(format!("{}/", path.to_string().trim_end_matches('/')));
    format!("instr(regexp_replace(INPUT__FILE__NAME, '{BEFORE_PATH}', ''), {folder}) {position}")
}

/// Fails if the file of the table's first row meets `condition`. HiveQL has no other way to learn where a table lies.
fn check_place(node: &str, table: &TableName, condition: impl Display, message: impl Display) -> Statement {
    let words = fault(node, format_args!("Table {table} {message}: it holds "));
    Statement::new(format!(
        "SELECT '' RLIKE if({condition},\n  concat({words}, INPUT__FILE__NAME), '^') AS passed\nFROM {table} LIMIT 1"
    ))
}

pub fn check_location(node: &str, storage: &Storage) -> Option<Statement> {
    let (table, location) = (storage.table.as_ref()?, storage.location.as_ref()?);
    let condition = format_args!("NOT ({})", lies_in(location));
    Some(
        check_place(node, table, condition, format_args!("exists, and does not lie at {location}"))
            .why("An older table may lie elsewhere."),
    )
}

/// Fails if the table lies in one of the folders, where the compiler cannot see that a store would replace a source.
pub fn check_apart(node: &str, table: &TableName, storage: &Storage, words: &str) -> Option<Statement> {
    let condition = joined(storage.apart_from.iter().map(lies_in), "\n  OR ");
    (!condition.is_empty())
        .then(|| check_place(node, table, condition, words).why("A store must not replace the files of a source."))
}

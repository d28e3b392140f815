//! Defines tables, and checks that one that exists is what the workflow takes it for.

use std::fmt::Display;

use drover_protocol::{Expectation, Purpose};
use ecow::EcoString;

use super::names;
use super::settings::Setting;
use super::sql::{Sql, Text, fault, joined};
use super::steps::{Builder, Leftover, Statement, When};
use crate::plan::{Format, Location, NodeId, Storage, TableName};
use crate::syntax::quote_name;
use crate::types::{Family, Type};

/// What follows a table's name in CREATE TABLE.
pub struct Definition<'a> {
    /// Names, types and comments.
    pub columns: Vec<(EcoString, Type, Option<&'a str>)>,
    pub partition_keys: usize,
    pub format: Format,
}

impl<'a> Definition<'a> {
    pub fn of(storage: &'a Storage) -> Self {
        let comments: foldhash::HashMap<&str, &str> =
            storage.comments.iter().map(|(name, comment)| (name.as_str(), comment.as_str())).collect();
        let column = |(index, column): (usize, &crate::Column)| {
            (
                names::column(&storage.schema, index).as_ref().into(),
                column.data_type.clone(),
                comments.get(column.name.as_str()).copied(),
            )
        };
        Self {
            columns: storage.schema.iter().enumerate().map(column).collect(),
            partition_keys: storage.partitions.len(),
            format: storage.format.clone(),
        }
    }

    /// One column of whole lines.
    pub fn of_lines() -> Self {
        Self {
            columns: vec![("line".into(), Type::String, None)],
            partition_keys: 0,
            format: Format { field_separator: '\n', ..Format::default() },
        }
    }

    pub fn width(&self) -> usize {
        self.columns.len() - self.partition_keys
    }

    pub fn create(&self, keywords: &str, name: impl Display, location: Option<&Location>) -> Statement {
        let (format, usual) = (&self.format, Format::default());
        let (columns, keys) = self.columns.split_at(self.width());
        let mut sql = Sql::with_capacity(256);
        column_list(sql.push(keywords).push(" ").show(name).push(" "), columns);
        if !keys.is_empty() {
            column_list(sql.push("\nPARTITIONED BY "), keys);
        }
        sql.push("\nROW FORMAT DELIMITED FIELDS TERMINATED BY ").push(&separator(format.field_separator));
        format.escape.iter().for_each(|&escape| _ = sql.push(" ESCAPED BY ").push(&separator(escape)));
        if format.item_separator != usual.item_separator {
            sql.push(" COLLECTION ITEMS TERMINATED BY ").push(&separator(format.item_separator));
        }
        if format.key_separator != usual.key_separator {
            sql.push(" MAP KEYS TERMINATED BY ").push(&separator(format.key_separator));
        }
        if format.null != usual.null {
            sql.push(" NULL DEFINED AS ").show(Text(&format.null));
        }
        sql.push(" STORED AS TEXTFILE");
        location.iter().for_each(|location| _ = sql.push("\nLOCATION ").show(Text(location)));
        let properties = [
            (format.header, "'skip.header.line.count' = '1'"),
            (format.escape.is_some(), "'serialization.escape.crlf' = 'true'"),
        ];
        let properties =
            joined(properties.into_iter().filter(|(is_set, _)| *is_set).map(|(_, property)| property), ", ");
        if !properties.is_empty() {
            sql.push("\nTBLPROPERTIES (").push(&properties).push(")");
        }
        Statement::new(sql)
    }
}

/// Hive reads a digit there as the number of a byte.
fn separator_property(c: char) -> String {
    if c.is_ascii_digit() { (c as u8).to_string() } else { c.into() }
}

fn separator(c: char) -> String {
    Text(separator_property(c)).to_string()
}

fn column_list(sql: &mut Sql, columns: &[(EcoString, Type, Option<&str>)]) {
    let is_tall = columns.len() > 4 || columns.iter().any(|(.., comment)| comment.is_some());
    for (index, (name, data_type, comment)) in columns.iter().enumerate() {
        sql.push(if index == 0 { "(" } else { "," }).push(if is_tall {
            "\n  "
        } else if index > 0 {
            " "
        } else {
            ""
        });
        sql.name(name).show(format_args!(" {data_type:#}"));
        comment.iter().for_each(|comment| _ = sql.push(" COMMENT ").show(Text(comment)));
    }
    sql.push(if is_tall { "\n)" } else { ")" });
}

impl Builder<'_> {
    /// Lays a table of Drover's own over a location, and gives its name. Dropping it never touches the files.
    pub fn table_over(
        &mut self,
        node: NodeId,
        purpose: &str,
        definition: &Definition,
        location: &Location,
        out: &mut Vec<Statement>,
    ) -> EcoString {
        let name = self.names.temporary(node, purpose);
        let create = definition.create("CREATE TEMPORARY EXTERNAL TABLE", &name, Some(location));
        out.push(create);
        name
    }

    /// The same for what Hive's temporary tables cannot do: partitions, and a single file.
    pub fn permanent_table_over(
        &mut self,
        node: NodeId,
        purpose: &str,
        definition: &Definition,
        location: &Location,
        out: &mut Vec<Statement>,
    ) -> EcoString {
        let name = self.names.permanent(node, purpose);
        out.push(definition.create("CREATE EXTERNAL TABLE IF NOT EXISTS", &name, Some(location)));
        self.leftovers.push(Leftover {
            node,
            statements: vec![Statement::new(format!("DROP TABLE IF EXISTS {name}"))],
            when: When::Always,
        });
        name
    }

    pub fn find_partitions(&mut self, table: impl Display, drops_missing: bool) -> Statement {
        self.settings.add(Setting::AnyPartitionFolders);
        Statement::new(format!("MSCK REPAIR TABLE {table}{}", if drops_missing { " SYNC PARTITIONS" } else { "" }))
    }

    pub fn drop_at_end(&mut self, node: NodeId, table: &TableName, keeps_files: bool, when: When) {
        let keep =
            format!("ALTER TABLE {table} SET TBLPROPERTIES ('EXTERNAL' = 'TRUE', 'external.table.purge' = 'false')");
        let keep = keeps_files
            .then(|| Statement::new(keep).why("An older table of this name may own the files, and they must stay."));
        let statements = keep.into_iter().chain([Statement::new(format!("DROP TABLE IF EXISTS {table}"))]).collect();
        self.leftovers.push(Leftover { node, statements, when });
    }
}

/// A query that gives no rows, or fails with the message that `message` computes.
pub fn guard(from: impl Display, message: impl Display) -> Statement {
    Statement::new(format!("SELECT 1 FROM {from}\nWHERE '' RLIKE {message}")).purpose(Purpose::Warnings)
}

/// Fails unless the table's columns have types that the rows pass through unharmed.
pub fn check_types(node: &str, table: &TableName, storage: &Storage, is_written: bool) -> Option<Statement> {
    const INTEGERS: [Type; 4] = [Type::TinyInt, Type::SmallInt, Type::Int, Type::BigInt];
    let mut cases = Sql::with_capacity(512);
    for column in storage.schema.iter().filter(|column| column.data_type != Type::Unknown) {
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
    let one_row = format_args!("(SELECT 1) one LEFT JOIN (SELECT * FROM {table} LIMIT 0) t");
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
pub fn check_order(node: &str, table: &TableName, storage: &Storage) -> Option<Statement> {
    let columns = || storage.schema.iter().enumerate();
    let marks = joined(
        columns().map(|(index, column)| format!("if(n = {index}, {}, NULL)", sample(&column.data_type, false))),
        ", ",
    );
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
pub fn lies_in(location: &Location) -> String {
    let path = Location { root: "".into(), ..location.clone() };
    format!("instr(regexp_replace(INPUT__FILE__NAME, '^[^/]*(//[^/]*)?', ''), {}) = 1", Text(format_args!("{path}/")))
}

/// Fails if the file of the table's first row meets `condition`. HiveQL has no other way to learn where a table lies.
pub fn check_place(node: &str, table: &TableName, condition: impl Display, message: impl Display) -> Statement {
    let words = fault(node, format_args!("Table {table} {message}: it holds "));
    Statement::new(format!(
        "SELECT '' RLIKE if({condition},\n  concat({words}, INPUT__FILE__NAME), '^') AS passed\nFROM {table} LIMIT 1"
    ))
}

//! A table's SerDe and properties as a node's `format`.

use drover_protocol::catalog::Table;

use super::literal;
use crate::Value;

const TEXT_FILES: &str = "org.apache.hadoop.mapred.TextInputFormat";

/// `None` for what has no files of its own: a view, or a table that a storage handler serves.
pub fn of(table: &Table) -> Option<Value> {
    let serde = table.serde.as_deref().filter(|_| table.property("storage_handler").is_none())?;
    let is_text = table.input_format.as_deref() == Some(TEXT_FILES);
    let mut fields = match serde.rsplit('.').next()? {
        "OrcSerde" => vec![("kind", "orc".into())],
        "ParquetHiveSerDe" => vec![("kind", "parquet".into())],
        "LazySimpleSerDe" if is_text => delimited(table, separator(table, &["field.delim", "serialization.format"])),
        "MultiDelimitSerDe" if is_text => delimited(table, table.property("field.delim").map(Into::into)),
        "JsonSerDe" if is_text && serde.starts_with("org.apache.") => vec![("kind", "json".into())],
        _ => custom(table, serde, is_text),
    };
    let skipped: i64 = table.property("skip.header.line.count").and_then(|it| it.parse().ok()).unwrap_or(0);
    fields.extend((skipped > 0).then_some(("header", true.into())));
    fields.extend((skipped > 1).then(|| ("titleRows", (skipped - 1).into())));
    Some(Value::object(fields))
}

fn delimited(table: &Table, field_separator: Option<String>) -> Vec<(&'static str, Value)> {
    let texts = [
        ("fieldSeparator", Some(field_separator.unwrap_or_else(|| "\u{1}".into()))),
        // Hive 2 misspells it.
        ("itemSeparator", separator(table, &["collection.delim", "colelction.delim"])),
        ("keySeparator", separator(table, &["mapkey.delim"])),
        ("escape", separator(table, &["escape.delim"])),
        ("null", table.property("serialization.null.format").map(Into::into)),
        ("encoding", table.property("serialization.encoding").map(Into::into)),
        ("lineSeparator", table.property("textinputformat.record.delimiter").map(Into::into)),
    ];
    let fields = texts.into_iter().filter_map(|(field, text)| Some((field, literal(&text?))));
    fields.chain([("kind", "delimited".into())]).collect()
}

/// Hive reads a number there as that of a byte, and of any other text takes the first character.
fn separator(table: &Table, keys: &[&str]) -> Option<String> {
    let text = keys.iter().find_map(|key| table.property(key))?;
    text.parse::<i8>().map(|byte| char::from(byte as u8)).ok().or(text.chars().next()).map(String::from)
}

/// Hive's SerDe for CSV is one of these, since a backslash is an escape to it, and to the kind `csv` it is not.
fn custom(table: &Table, serde: &str, is_text: bool) -> Vec<(&'static str, Value)> {
    let mut fields = vec![("kind", "custom".into()), ("serde", serde.into())];
    let is_telling = |(key, value): &(&String, &String)| *key != "serialization.format" || *value != "1";
    let properties = table.serde_properties.iter().filter(is_telling).map(|(key, it)| (key.as_str(), literal(it)));
    let properties = Value::object(properties);
    fields.extend((!properties.entries().is_empty()).then_some(("serdeProperties", properties)));
    if let (Some(input), Some(output), false) = (&table.input_format, &table.output_format, is_text) {
        fields.extend([("inputFormat", input.as_str().into()), ("outputFormat", output.as_str().into())]);
    }
    fields
}

//! Reads the rows of `DESCRIBE FORMATTED`. A secured server refuses the setting that would give JSON instead.

use drover_protocol::catalog::{Column, Table};

use crate::hive::Row;

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Columns,
    PartitionKeys,
    Details,
    Storage,
    Other,
}

/// The rows lack only the table's name.
pub fn parse(rows: &[Row]) -> Table {
    let (mut table, mut section) = (Table::default(), Section::Columns);
    for row in rows {
        let [first, second, third] = [0, 1, 2].map(|index| {
            // Hive pads the cells.
            row.get(index).and_then(Option::as_deref).unwrap_or_default().trim_end_matches(' ')
        });
        let value = || Some(second.to_owned()).filter(|value| !matches!(value.as_str(), "" | "null"));
        let column = || Column { name: first.into(), data_type: second.into(), comment: comment(&unescape(third)) };
        match (section, first) {
            (_, "# col_name") if second == "data_type" => {}
            (_, "# Partition Information") if second.is_empty() => section = Section::PartitionKeys,
            (_, "# Detailed Table Information") if second.is_empty() => section = Section::Details,
            (_, "# Storage Information") if second.is_empty() => section = Section::Storage,
            // A view's text follows, which may look like anything.
            (Section::Storage, _) if first.starts_with("# ") => break,
            _ if first.starts_with("# ") && second.is_empty() => section = Section::Other,
            (_, _) if second.is_empty() => {}
            (Section::Details, "") => drop(table.properties.insert(second.into(), property(second, third))),
            (Section::Storage, "") => drop(table.serde_properties.insert(second.into(), property(second, third))),
            (_, "") => {}
            (Section::Columns, _) => table.columns.push(column()),
            (Section::PartitionKeys, _) => table.partition_keys.push(column()),
            (Section::Details, "Database:") => table.database = second.into(),
            (Section::Details, "Table Type:") => table.kind = second.into(),
            (Section::Details, "Location:") => table.location = value(),
            (Section::Storage, "SerDe Library:") => table.serde = value(),
            (Section::Storage, "InputFormat:") => table.input_format = value(),
            (Section::Storage, "OutputFormat:") => table.output_format = value(),
            _ => {}
        }
    }
    table.comment = table.properties.remove("comment").as_deref().and_then(comment);
    table
}

/// Hive puts these words in place of the comments of a table whose SerDe knows the columns.
fn comment(text: &str) -> Option<String> {
    (!matches!(text, "" | "from deserializer")).then(|| text.to_owned())
}

/// A separator that is a space is lost in the padding.
fn property(key: &str, spelled: &str) -> String {
    let is_separator = key.ends_with(".delim") || matches!(key, "serialization.format" | "separatorChar");
    if spelled.is_empty() && is_separator { " ".into() } else { unescape(spelled) }
}

/// Undoes the escapes of Java source.
fn unescape(spelled: &str) -> String {
    let (mut units, mut rest) = (Vec::new(), spelled);
    while let Some((before, after)) = rest.split_once('\\') {
        units.extend(before.encode_utf16());
        let numbered = || u16::from_str_radix(after.strip_prefix('u')?.get(..4)?, 16).ok();
        let lettered = || Some(b"\n\r\t\x08\x0c\"\\"["nrtbf\"\\".find(after.chars().next()?)?].into());
        let (unit, length) = numbered().map(|it| (it, 5)).or(lettered().map(|it| (it, 1))).unwrap_or((b'\\'.into(), 0));
        units.push(unit);
        rest = &after[length..];
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units)
}

#[cfg(test)]
mod tests {
    #[test]
    fn escapes_are_undone_and_a_stray_backslash_stays() {
        assert_eq!(super::unescape(r#"a\t\\n\"\u0001\uD83D\uDE00 \é\u12 \"#), "a\t\\n\"\u{1}😀 \\é\\u12 \\");
    }
}

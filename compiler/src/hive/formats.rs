//! What tells Hive a table's format.

use ecow::{EcoString, eco_format};

use super::sql::Text;
use crate::plan::format::NO_SEPARATOR;
use crate::plan::{Compression, FileKind, Format};
use crate::text::Code;

type Properties = Vec<(EcoString, EcoString)>;

/// The class that takes a row apart, unless that is Hive's own for delimited text.
pub fn serde(format: &Format) -> Option<&str> {
    Some(match &format.kind {
        FileKind::Csv => "org.apache.hadoop.hive.serde2.OpenCSVSerde",
        FileKind::Json => "org.apache.hadoop.hive.serde2.JsonSerDe",
        FileKind::Orc => "org.apache.hadoop.hive.ql.io.orc.OrcSerde",
        FileKind::Parquet => "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe",
        FileKind::Custom(custom) => &custom.serde,
        FileKind::Native => "org.apache.hadoop.hive.serde2.lazybinary.LazyBinarySerDe",
        FileKind::Delimited if format.long_separator.is_some() => "org.apache.hadoop.hive.serde2.MultiDelimitSerDe",
        FileKind::Delimited | FileKind::Lines => return None,
    })
}

/// ROW FORMAT and STORED AS.
pub fn print(sql: &mut Code, format: &Format) {
    match (&format.kind, serde(format)) {
        _ if format.is_columnar() => {}
        (_, Some(serde)) => {
            sql.push("\nROW FORMAT SERDE ").show(Text(serde));
            print_properties(sql, " WITH SERDEPROPERTIES", &serde_properties(format));
        }
        (_, None) => print_delimited(sql, format),
    }
    match &format.kind {
        FileKind::Custom(custom) if let Some([input, output]) = &custom.file_formats => {
            sql.show(format_args!("\nSTORED AS INPUTFORMAT {} OUTPUTFORMAT {}", Text(input), Text(output)))
        }
        FileKind::Orc => sql.push("\nSTORED AS ORC"),
        FileKind::Native => sql.push(" STORED AS SEQUENCEFILE"),
        FileKind::Parquet => sql.push("\nSTORED AS PARQUET"),
        _ => sql.push(" STORED AS TEXTFILE"),
    };
}

fn print_delimited(sql: &mut Code, format: &Format) {
    let usual = Format::default();
    let clauses = [
        ("\nROW FORMAT DELIMITED FIELDS TERMINATED BY ", Some(format.field_separator)),
        (" ESCAPED BY ", format.escape),
        (" COLLECTION ITEMS TERMINATED BY ", Some(format.item_separator).filter(|c| *c != usual.item_separator)),
        (" MAP KEYS TERMINATED BY ", Some(format.key_separator).filter(|c| *c != usual.key_separator)),
    ];
    for (words, mark) in clauses {
        mark.into_iter().for_each(|mark| _ = sql.push(words).show(Text(separator_property(mark))));
    }
    if format.null != usual.null {
        sql.push(" NULL DEFINED AS ").show(Text(&format.null));
    }
}

/// Hive reads a number there as that of a byte.
pub fn separator_property(c: char) -> String {
    if c.is_ascii_digit() || c == NO_SEPARATOR { (c as i8).to_string() } else { c.into() }
}

fn serde_properties(format: &Format) -> Properties {
    let pair = |key: &str, value: &str| (key.into(), value.into());
    match &format.kind {
        FileKind::Custom(custom) => custom.properties.clone(),
        // This SerDe cannot do without an escape.
        FileKind::Csv => vec![pair("separatorChar", &format.separator()), pair("escapeChar", "\u{1}")],
        FileKind::Delimited => {
            vec![pair("field.delim", &format.separator()), pair("serialization.null.format", &format.null)]
        }
        _ => Vec::new(),
    }
}

pub fn properties(format: &Format, is_written: bool) -> Properties {
    let skipped = u64::from(format.title_rows) + u64::from(format.header);
    let codec = format.compression.filter(|_| format.is_columnar()).map(|compression| match compression {
        Compression::Snappy => "SNAPPY",
        Compression::Zstd => "ZSTD",
        Compression::None => {
            if format.kind == FileKind::Orc {
                "NONE"
            } else {
                "UNCOMPRESSED"
            }
        }
        _ => {
            if format.kind == FileKind::Orc {
                "ZLIB"
            } else {
                "GZIP"
            }
        }
    });
    let last_byte = format.line_separator.as_ref().and_then(|end| end.bytes().last());
    let all = [
        ("skip.header.line.count", (skipped > 0).then(|| eco_format!("{skipped}"))),
        ("serialization.escape.crlf", format.escape.map(|_| "true".into())),
        // Or a field with a capital in the files would read as null.
        ("orc.schema.evolution.case.sensitive", (format.kind == FileKind::Orc && !is_written).then(|| "false".into())),
        ("serialization.encoding", format.encoding.clone()),
        // On a table that is written, this one would reach the statement's sources too.
        ("textinputformat.record.delimiter", format.line_separator.clone().filter(|_| !is_written)),
        ("line.delim", last_byte.filter(|_| is_written).map(|byte| eco_format!("{byte}"))),
        (if format.kind == FileKind::Orc { "orc.compress" } else { "parquet.compression" }, codec.map(Into::into)),
    ];
    all.into_iter().filter_map(|(key, value)| Some((key.into(), value?))).collect()
}

pub fn print_properties(sql: &mut Code, keyword: &str, properties: &Properties) {
    for (index, (key, value)) in properties.iter().enumerate() {
        if index == 0 {
            sql.push(keyword).push(" (")
        } else {
            sql.push(", ")
        };
        sql.show(format_args!("{} = {}", Text(key), Text(value)));
    }
    sql.push(if properties.is_empty() { "" } else { ")" });
}

/// The settings that compress text as it is written.
pub fn compression_settings(format: &Format) -> Vec<(&'static str, &'static str)> {
    let codec = match format.compression.filter(|_| !format.is_columnar()) {
        None => return Vec::new(),
        Some(Compression::Gzip) => "org.apache.hadoop.io.compress.GzipCodec",
        Some(Compression::Bzip2) => "org.apache.hadoop.io.compress.BZip2Codec",
        Some(_) => return vec![("hive.exec.compress.output", "false")],
    };
    vec![("hive.exec.compress.output", "true"), ("mapreduce.output.fileoutputformat.compress.codec", codec)]
}

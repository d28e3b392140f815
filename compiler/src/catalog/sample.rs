//! The job that fetches a Read's first rows from the cluster, and the sample that the preview makes of them.

use drover_protocol::{Job, Role};
use serde_json::Value as Json;

use super::{literal, look};
use crate::hive::Text;
use crate::plan::{Location, NULL_PARTITION};
use crate::syntax::{is_plain_word, quote_name};
use crate::types::Family;
use crate::{Column, Document, Options, Path, Type, Value, spec};

/// A file with this ending holds rows as JSON lines, whatever the format of its Read.
pub const SAMPLE_ENDING: &str = ".rows.jsonl";
/// The usual number of rows, and the most.
pub const SAMPLE_ROWS: [u32; 2] = [1000, 20_000];

pub struct Sampling {
    /// The rows come in its only event that has any.
    pub job: Job,
    columns: Vec<Column>,
    /// Whether the Read has no columns yet, so that the rows are the lines of its files.
    pub is_of_lines: bool,
}

pub struct Sample {
    pub text: String,
    pub notes: Vec<String>,
}

impl Sampling {
    /// `partition` is as its folders spell it: `year=2024/month=3`. Hive does the reading, for either engine.
    pub fn new(
        whole: &Document,
        options: &Options,
        node: &str,
        rows: u32,
        partition: Option<&str>,
    ) -> Result<Self, String> {
        let (mut document, path) = (look::harmless_up_to(whole, options, node)?, Path::node(node));
        let read = document.root().at(&path).clone();
        if spec::component_of(&read).is_none_or(|it| it.kind != "read") || read.get("oneRow").is_true() {
            return Err(format!("`{node}` reads no table and no files, so it has no sample."));
        }
        let (has_files, lacks_columns) = (!read.get("location").is_null(), read.get("columns").items().is_empty());
        if lacks_columns && !has_files {
            return Err(format!("`{node}` declares no columns. Add the table from the catalog to get them."));
        } else if lacks_columns {
            let line = Value::object([("name", "line".into()), ("type", "string".into())]);
            document.set(&path.then("columns"), Value::list([line]));
            document
                .set(&path.then("format"), Value::object([("fieldSeparator", "\0".into()), ("null", "\u{7f}".into())]));
            document.remove(&path.then("partitionKeys"));
        }
        if has_files && (lacks_columns || read.get("invalid").as_str() != Some("pig")) {
            document.set(&path.then("invalid"), "null".into());
        }
        document.set(&path.then("allPartitions"), true.into());
        let mut last = node.to_owned();
        let mut append = |ending: &str, kind: &str, field: &str, value: Value| {
            let input = Value::list([std::mem::replace(&mut last, format!("{node}__{ending}")).as_str().into()]);
            document.set(&Path::node(&last), Value::object([("kind", kind.into()), ("inputs", input), (field, value)]));
        };
        if let Some(partition) = partition {
            append("partition", "where", "condition", literal(&condition(partition)?));
        }
        append("first", "limit", "count", i64::from(rows.min(SAMPLE_ROWS[1])).into());
        document.remove(&path.then("engine"));
        let checked = look::checked(&document, &Options { engine: Some("hive".into()), ..options.clone() })?;
        let mut job = look::job(&checked, format!("Sample of {node}"));
        for step in job.steps.iter_mut().filter(|step| step.role == Role::Show) {
            (step.role, step.title, step.node) = (Role::Check, job.name.clone(), Some(node.into()));
        }
        Ok(Self { job, columns: checked.columns(node), is_of_lines: lacks_columns })
    }

    pub fn sample(&self, rows: &[Vec<Option<String>>]) -> Result<Sample, String> {
        if self.is_of_lines {
            return lines(rows);
        }
        let (mut text, mut is_lossy) = (String::new(), vec![false; self.columns.len()]);
        for row in rows {
            let fields = self.columns.iter().zip(row).zip(&mut is_lossy).map(|((column, cell), is_lossy)| {
                let value = cell.as_deref().map(|cell| json(cell, &column.data_type));
                *is_lossy |= value == Some(None);
                format!("{}:{}", Json::from(column.name.as_str()), value.flatten().as_deref().unwrap_or("null"))
            });
            text.extend(["{", &Vec::from_iter(fields).join(","), "}\n"]);
        }
        let lossy = self.columns.iter().zip(is_lossy).filter(|(_, is_lossy)| *is_lossy);
        let note = |column: &Column| {
            format!("The sample has null for bytes in `{}` that Hive cannot send as text.", column.name)
        };
        Ok(Sample { text, notes: lossy.map(|(column, _)| note(column)).collect() })
    }
}

fn lines(rows: &[Vec<Option<String>>]) -> Result<Sample, String> {
    let mut lines = rows.iter().map(|row| row.first().and_then(Option::as_deref).unwrap_or_default());
    let first = lines.next().ok_or("There are no lines to infer the columns from.")?;
    // Each file may begin with the same header.
    let text: String =
        [first].into_iter().chain(lines.filter(|line| *line != first)).flat_map(|it| [it, "\n"]).collect();
    if text.contains('\u{fffd}')
        || ["ORC", "PAR1", "SEQ", "Obj\u{1}"]
            .iter()
            .any(|mark| first.starts_with(mark) && text.contains(|c| c < '\u{9}'))
    {
        return Err(
            "The files are not UTF-8 text. Declare their format and columns, or drop a copy of one on the Read.".into(),
        );
    }
    Ok(Sample { text, notes: Vec::new() })
}

fn condition(partition: &str) -> Result<String, String> {
    let equality = |folder: &str| {
        let (key, value) = folder.split_once('=').filter(|(key, _)| is_plain_word(key))?;
        Some(match value {
            NULL_PARTITION => format!("{} IS NULL", quote_name(key)),
            _ => format!("{} = {}", quote_name(key), Text(Location::partition_value(value))),
        })
    };
    let all: Option<Vec<_>> = partition.split('/').map(equality).collect();
    Ok(all.ok_or("Write a partition as its folders spell it: `year=2024/month=3`.")?.join(" AND "))
}

/// Hive spells a complex value almost as JSON, but leaves keys that are numbers, NaN, and bytes without quotes.
fn json(cell: &str, data_type: &Type) -> Option<String> {
    if !data_type.is(Family::COMPLEX) {
        return (*data_type != Type::Binary || !cell.contains('\u{fffd}')).then(|| Json::from(cell).to_string());
    } else if data_type.holds(&mut |part| *part == Type::Binary) {
        return None;
    }
    let (mut out, mut rest) = (String::with_capacity(cell.len()), cell);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => {
                let mut is_escaped = true;
                rest.find(|c| {
                    let ends = c == '"' && !is_escaped;
                    is_escaped = c == '\\' && !is_escaped;
                    ends
                })? + 1
            }
            '[' | ']' | '{' | '}' | ',' | ':' => 1,
            _ => rest.find([']', '}', ',', ':']).unwrap_or(rest.len()),
        };
        let (token, after) = rest.split_at(length);
        let is_bare = first != '"' && (after.starts_with(':') || token.ends_with("NaN") || token.ends_with("Infinity"));
        out.extend(if is_bare { ["\"", token, "\""] } else { ["", token, ""] });
        rest = after;
    }
    Some(out)
}

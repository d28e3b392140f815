//! How a file holds a source's columns. A sample for a table, a program or a binary format has a format of its own.

use drover_compiler::plan::parsing::Parsing;
use drover_compiler::plan::{FileKind, Format, Schema, Source};
use drover_compiler::{Column, Type};

use super::{File, lines};
use crate::stop::{Outcome, Reason, Stop};

/// A source of only what lies in the file, without the last `keys` columns, and the places of the `needed` ones in it.
pub fn layout(
    source: &Source,
    keys: usize,
    needed: &[usize],
    file: &File,
    is_sample: bool,
) -> Outcome<(Source, Vec<usize>)> {
    let mut own = source.clone();
    let storage = &mut own.storage;
    (storage.schema, storage.partitions) =
        (storage.schema[..storage.schema.len() - keys].iter().cloned().collect(), Vec::new());
    let is_text = storage.format.has_fields() || storage.format.kind == FileKind::Json;
    if !is_sample || is_text && storage.location.is_some() && !storage.is_staging && !file.holds_rows() {
        return Ok((own, needed.to_vec()));
    }
    let name = file.path.trim_end_matches(".gz").trim_end_matches(".bz2").to_lowercase();
    storage.format = match name.rsplit_once('.').map_or("", |(_, ending)| ending) {
        "csv" => Format { kind: FileKind::Csv, field_separator: ',', null: "".into(), ..Format::default() },
        "json" | "jsonl" | "ndjson" => Format { kind: FileKind::Json, ..Format::default() },
        "orc" | "parquet" => {
            return Err(Stop::new(Reason::NoSample, "A sample must be text: CSV, JSON lines or lines with tabs"));
        }
        ending if is_text && ending != "tsv" => Format { header: false, ..storage.format.clone() },
        _ => Format::default(),
    };
    let mut places = needed.to_vec();
    if let Some(names) = header(file, &mut storage.format, &storage.schema)? {
        let place = |&column: &usize| {
            let name = &storage.schema[column].name;
            let missing =
                || Stop::new(Reason::NoSample, format_args!("The header of {} lacks the column {name}", file.path));
            names.iter().position(|it| it.to_lowercase() == name.to_lowercase().as_str()).ok_or_else(missing)
        };
        places = needed.iter().map(place).collect::<Outcome<_>>()?;
        let data_type = |name: &str| storage.schema.find(name).map(|it| storage.schema[it].data_type.clone());
        let column = |name: &String| Column { name: name.into(), data_type: data_type(name).unwrap_or(Type::String) };
        (storage.schema, storage.format.header) = (names.iter().map(column).collect(), true);
    }
    (own.strict, own.parsing) = (true, (!storage.format.is_plain()).then(Parsing::default));
    Ok((own, places))
}

/// The fields of the first line, if one of them is a column's name. CSV gets the separator that finds the most names.
fn header(file: &File, format: &mut Format, columns: &Schema) -> Outcome<Option<Vec<String>>> {
    let mut first = String::new();
    lines::each(file, &Format::default(), &mut 1, |line, _| {
        first = String::from_utf8_lossy(line).into();
        Ok(())
    })?;
    let is_csv = format.kind == FileKind::Csv;
    let fields = |separator: &str| {
        let mut names = Vec::<String>::new();
        for piece in first.split(separator) {
            match names.last_mut().filter(|it| is_csv && it.starts_with('"') && it.matches('"').count() % 2 == 1) {
                Some(unclosed) => unclosed.extend([separator, piece]),
                None => names.push(piece.into()),
            }
        }
        Vec::from_iter(names.iter().map(|name| name.trim_matches(['"', ' ']).to_owned()))
    };
    let known = |names: &[String]| names.iter().filter(|name| columns.find(name).is_some()).count();
    for other in [';', '\t', '|'].into_iter().filter(|_| is_csv) {
        if known(&fields(&other.to_string())) > known(&fields(&format.separator())) {
            (format.field_separator, format.long_separator) = (other, None);
        }
    }
    let names = fields(&format.separator());
    Ok((format.has_fields() && known(&names) > 0).then_some(names))
}

//! A Store fails on a value that would read back as something else, and so does its preview.

use drover_compiler::Type;
use drover_compiler::plan::hazards::{LOST, MISREAD, forbidden, may_equal_null};
use drover_compiler::plan::{FileKind, Format, NULL_PARTITION, Storage};
use drover_compiler::types::Family;

use crate::rows::Cell;
use crate::stop::{Outcome, Reason, excerpt, fails};
use crate::table::Table;
use crate::values::Value;

pub fn check(storage: &Storage, table: &Table) -> Outcome {
    for (index, declared) in storage.schema.iter().enumerate() {
        let (name, data_type) = (&declared.name, &declared.data_type);
        let mut values = match table.column(index) {
            Ok(column) => (0..table.len).map(|row| column.get(row)),
            Err(stop) if stop.reason == Reason::Fails => return Err(stop),
            // Whoever reads the column learns why it is unknown.
            Err(_) => continue,
        };
        if index >= storage.width() {
            if values.any(|value| matches!(value, Value::Text(text) if text.is_empty() || text == NULL_PARTITION)) {
                return Err(fails(format_args!("Partition key {name} is empty text, which would read back as null")));
            }
        } else if storage.format.kind == FileKind::Delimited {
            let is_misread = hazard(data_type, &storage.format, 0);
            match values.find(|value| is_misread(value) || loses_null(value, data_type)) {
                Some(_) if data_type.is(Family::COMPLEX) => {
                    return Err(fails(format_args!("A value in column {name} {LOST}")));
                }
                Some(value) => {
                    return Err(fails(format_args!("Column {name} {MISREAD}{}", excerpt(&value.to_string()))));
                }
                None => {}
            }
        }
    }
    Ok(())
}

fn hazard<'a>(data_type: &'a Type, format: &'a Format, depth: usize) -> Box<dyn Fn(&Value) -> bool + 'a> {
    if data_type.is(Family::COMPLEX) {
        let parts: Vec<_> = data_type.parts().into_iter().map(|part| hazard(part, format, depth + 1)).collect();
        return Box::new(move |whole| {
            let inside = whole.items().iter().chain(whole.entries().iter().flat_map(|(key, value)| [key, value]));
            inside.zip(parts.iter().cycle()).any(|(value, is_misread)| is_misread(value))
        });
    }
    let (marks, may_be_null) = (forbidden(data_type, format, depth), may_equal_null(data_type, format));
    let is_misread = move |text: &str, marks: &[char]| text.contains(marks) || may_be_null && text == format.null;
    Box::new(move |value| match value {
        _ if marks.is_empty() && !may_be_null => false,
        Value::Text(text) => is_misread(text, &marks),
        _ => Cell { value, data_type }.text().is_some_and(|text| is_misread(&text, &marks)),
    })
}

/// A lone item that is null or empty is written just as a null or an empty value around it is.
fn loses_null(value: &Value, data_type: &Type) -> bool {
    match (data_type, value.items()) {
        (Type::Array(_), [Value::Text(only)]) => only.is_empty(),
        (_, [only]) => only.is_null(),
        _ => value.entries().iter().any(|(key, _)| key.is_null()),
    }
}

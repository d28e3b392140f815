//! Turns the columns of a `TRowSet` into rows of text.

use super::thrift::{Malformed, Value};

pub type Row = Vec<Option<String>>;

pub fn decode(row_set: &Value) -> Result<Vec<Row>, Malformed> {
    let columns = row_set.field(3).ok_or(Malformed("its rows are not in columns"))?.items();
    let mut rows: Vec<Row> = Vec::new();
    for (index, union) in columns.iter().enumerate() {
        let (_, column) = union.fields().first().ok_or(Malformed("a column is empty"))?;
        let values = column.field(1).map_or(&[][..], Value::items);
        let nulls = column.field(2).map_or(&[][..], Value::bytes);
        if index == 0 {
            rows.resize(values.len(), Row::new());
        } else if values.len() != rows.len() {
            return Err(Malformed("its columns differ in length"));
        }
        for (at, (row, value)) in rows.iter_mut().zip(values).enumerate() {
            // The bitmap ends after the last null.
            let is_null = nulls.get(at / 8).is_some_and(|byte| byte >> (at % 8) & 1 == 1);
            row.push((!is_null).then(|| text(value)));
        }
    }
    Ok(rows)
}

fn text(value: &Value) -> String {
    match value {
        Value::Bool(flag) => flag.to_string(),
        Value::Double(number) => java_double(*number),
        other => other.integer().map_or_else(|| other.text(), |number| number.to_string()),
    }
}

/// Spelled as Hive writes it to a file, so that shown rows match stored ones.
fn java_double(number: f64) -> String {
    if number.is_infinite() {
        if number > 0.0 { "Infinity" } else { "-Infinity" }.to_owned()
    } else if number.is_nan() || number == 0.0 || (1e-3..1e7).contains(&number.abs()) {
        format!("{number:?}")
    } else {
        let text = format!("{number:E}");
        if text.contains('.') { text } else { text.replace('E', ".0E") }
    }
}

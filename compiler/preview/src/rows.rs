//! What a preview gives.

use base64::Engine;
use drover_compiler::Type;
use serde::Serialize;

use crate::profile::Profile;
use crate::run::JoinCounts;
use crate::stop::{Note, Stop};
use crate::table::{Column, Memory, Table};
use crate::values::Value;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Count {
    pub rows: usize,
    /// For a Join.
    pub join: Option<JoinCounts>,
    /// Of the node and of those before it.
    pub notes: Vec<Note>,
}

/// All rows of a node. They count against the preview's memory for as long as they are kept.
pub struct Rows {
    pub columns: Vec<drover_compiler::Column>,
    pub count: Count,
    /// Whether a Sort orders all rows. If not, a run may give them in any order.
    pub is_ordered: bool,
    pub(crate) table: Table,
    pub(crate) memory: std::rc::Rc<Memory>,
}

impl Rows {
    /// Why the values of a column are not known.
    pub fn unknown(&self, column: usize) -> Option<&Stop> {
        if let Column::Unknown(stop) = self.table.columns.get(column)? { Some(stop) } else { None }
    }

    /// The same rows, if all their columns are known.
    pub fn complete(self) -> Result<Self, Stop> {
        (0..self.columns.len()).find_map(|column| self.unknown(column).cloned()).map_or(Ok(self), Err)
    }

    /// `None` outside the rows, and in a column that is not known.
    pub fn cell(&self, row: usize, column: usize) -> Option<Cell<'_>> {
        let (values, data_type) = (self.table.column(column).ok()?, &self.columns.get(column)?.data_type);
        (row < self.table.len).then(|| Cell { value: values.get(row), data_type })
    }

    /// One JSON object with the columns in their order. Those that are not known are left out.
    pub fn json(&self, row: usize) -> String {
        let member = |(index, column): (usize, &drover_compiler::Column)| {
            Some((column.name.to_string(), self.cell(row, index)?))
        };
        object(self.columns.iter().enumerate().filter_map(member))
    }

    pub fn profile(&self, column: usize) -> Result<Profile, Stop> {
        let data_type = self.columns.get(column).map_or(&Type::Unknown, |it| &it.data_type);
        Profile::of(&self.memory, self.table.column(column)?, self.table.len, data_type)
    }
}

#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub(crate) value: &'a Value,
    pub(crate) data_type: &'a Type,
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

fn object<'a>(members: impl Iterator<Item = (String, Cell<'a>)>) -> String {
    format!("{{{}}}", Vec::from_iter(members.map(|(key, cell)| format!("{}:{}", quoted(&key), cell.json()))).join(","))
}

impl Cell<'_> {
    /// As Hive writes it to a file, but an array, a map or a struct as JSON. `None` for null.
    pub fn text(self) -> Option<String> {
        Some(match (self.value, self.data_type) {
            (Value::Null, _) => return None,
            (Value::Text(text), Type::Char(length)) => format!("{:1$}", text.as_str(), usize::from(*length)),
            (Value::Binary(bytes), _) => base64::engine::general_purpose::STANDARD.encode(bytes),
            (Value::Array(_) | Value::Map(_) | Value::Struct(_), _) => self.json(),
            (value, _) => value.to_string(),
        })
    }

    /// What JSON has no exact form for is text: decimals, dates, times, binary, NaN and infinity.
    pub fn json(self) -> String {
        let parts = self.data_type.parts();
        let part = |value, index: usize| Cell { value, data_type: parts.get(index).unwrap_or(&&Type::Unknown) };
        match (self.value, self.data_type) {
            (Value::Null | Value::Boolean(_) | Value::Int(_), _) => self.value.to_string(),
            (Value::Float(_) | Value::Double(_), _) if self.value.double().is_some_and(f64::is_finite) => {
                self.value.to_string()
            }
            (Value::Struct(values), Type::Struct(fields)) => object(
                values
                    .iter()
                    .zip(fields.iter())
                    .map(|(value, (name, data_type))| (name.to_string(), Cell { value, data_type })),
            ),
            (Value::Array(items) | Value::Struct(items), _) => {
                format!("[{}]", Vec::from_iter(items.iter().map(|it| part(it, 0).json())).join(","))
            }
            (Value::Map(entries), _) => object(
                entries.iter().map(|(key, value)| (part(key, 0).text().unwrap_or("null".into()), part(value, 1))),
            ),
            _ => quoted(&self.text().unwrap_or_default()),
        }
    }
}

//! Guards that stop a statement at a value that delimited text cannot hold.

use smallvec::SmallVec;

use super::names;
use super::sql::{Text, chosen_guard, excerpt, fault};
use crate::plan::hazards::{LOST, MISREAD, forbidden, is_encoded, is_known_safe, may_equal_null};
use crate::plan::{FileKind, Format, NULL_PARTITION, OperatorId, Plan, Storage};
use crate::syntax::quote_name;
use crate::text::{joined, verbatim};
use crate::types::{Family, Type};

fn is_always_safe(data_type: &Type, format: &Format, depth: usize) -> bool {
    match data_type.is(Family::COMPLEX) {
        true => data_type.parts().into_iter().all(|part| is_always_safe(part, format, depth + 1)),
        false => !may_equal_null(data_type, format) && forbidden(data_type, format, depth).is_empty(),
    }
}

/// Conditions under which `value` cannot be written, or `None` where HiveQL cannot reach all that is inside it.
/// `is_many` means that `value` is an array of this type.
fn conditions(value: &str, data_type: &Type, format: &Format, depth: usize, is_many: bool) -> Option<Vec<String>> {
    if is_always_safe(data_type, format, depth) {
        return Some(Vec::new());
    }
    let inside = |parts: Vec<(String, &Type, bool)>| {
        let each = parts
            .into_iter()
            .map(|(part, data_type, is_many)| conditions(&part, data_type, format, depth + 1, is_many));
        each.collect::<Option<Vec<_>>>().map(|all| all.concat())
    };
    match data_type {
        Type::Struct(fields) => inside(
            fields
                .iter()
                .map(|(name, field)| {
                    (format!("{value}.{}", quote_name(&names::field(data_type, name))), field, is_many)
                })
                .collect(),
        ),
        Type::Array(_) | Type::Map(_) if is_many => None,
        Type::Array(item) => inside(vec![(value.into(), item, true)]),
        Type::Map(entry) => inside(vec![
            (format!("map_keys({value})"), &entry.0, true),
            (format!("map_values({value})"), &entry.1, true),
        ]),
        _ if is_many && *data_type != Type::String => None,
        _ => {
            let text = if is_many { format!("concat_ws('', {value})") } else { as_text(value, data_type) };
            let class = verbatim(&String::from_iter(forbidden(data_type, format, depth)));
            let holds_separator =
                (!class.is_empty()).then(|| format!("{text} RLIKE {}", Text(format_args!("[{class}]"))));
            let equals_null = may_equal_null(data_type, format).then(|| match is_many {
                true => format!("array_contains({value}, {})", Text(&format.null)),
                false => format!("{text} = {}", Text(&format.null)),
            });
            Some(holds_separator.into_iter().chain(equals_null).collect())
        }
    }
}

fn as_text(value: &str, data_type: &Type) -> String {
    match data_type {
        Type::String => value.into(),
        Type::Binary => format!("base64({value})"),
        Type::Boolean => format!("lower({value})"),
        _ => format!("CAST({value} AS STRING)"),
    }
}

/// Whether each value of the type is either safe in this format, or can be tested for being so.
pub fn can_guard(data_type: &Type, format: &Format) -> bool {
    data_type.is_vague() || conditions("", data_type, format, 0, false).is_some()
}

/// A lone item that is null or empty is written just as a null or an empty value around it is, and a null key is not read.
fn lost_null(value: &str, data_type: &Type) -> Option<String> {
    match data_type {
        Type::Array(item) if item.is(Family::TEXT) => {
            Some(format!("size({value}) = 1 AND coalesce({value}[0], '') = ''"))
        }
        Type::Array(_) => Some(format!("size({value}) = 1 AND {value}[0] IS NULL")),
        Type::Map(_) => Some(format!("size({value}) > 0 AND sort_array(map_keys({value}))[0] IS NULL")),
        Type::Struct(fields) if fields.len() == 1 => {
            Some(format!("{value} IS NOT NULL AND {value}.{} IS NULL", quote_name(&Type::field_in_script(fields, 0))))
        }
        _ => None,
    }
}

/// The columns of an output that need a guard.
pub fn columns(plan: &Plan, id: OperatorId) -> SmallVec<[usize; 8]> {
    let Some(storage) = plan.operators[id].op.target().map(|target| &target.storage) else { return SmallVec::new() };
    let is_at_risk = |&column: &usize| {
        let data_type = &storage.schema[column].data_type;
        match column.checked_sub(storage.width()) {
            Some(key) => storage.partitions[key].is_none() && data_type.is(Family::TEXT),
            None if storage.format.kind != FileKind::Delimited || is_encoded(storage, column) => false,
            None if lost_null("", data_type).is_some() => true,
            None => !is_always_safe(data_type, &storage.format, 0) && !is_known_safe(plan, id, column, &storage.format),
        }
    };
    (0..storage.schema.len()).filter(is_at_risk).collect()
}

/// The start of an `if(..., VALUE, NULL)` that stops the statement at a row that the output cannot hold.
pub fn guard(plan: &Plan, id: OperatorId, mut print_column: impl FnMut(usize) -> String) -> Option<String> {
    let storage = &plan.operators[id].op.target()?.storage;
    let node = &plan.nodes[plan.operators[id].node].name;
    let cases: Vec<String> =
        columns(plan, id).into_iter().map(|column| case(node, storage, column, &print_column(column))).collect();
    (!cases.is_empty()).then(|| {
        let why = "-- Stops at a value that would read back as something else. The pattern cannot compile, and is the message.";
        let pattern = format_args!("CASE\n    {}\n    ELSE '^' END", cases.join("\n    "));
        format!("{why}\n  if({}, ", chosen_guard(pattern))
    })
}

fn case(node: &str, storage: &Storage, column: usize, value: &str) -> String {
    let (name, data_type) = (&storage.schema[column].name, &storage.schema[column].data_type);
    if column >= storage.width() {
        let words = fault(node, format_args!("Partition key {name} is empty text, which would read back as null."));
        return format!("WHEN {value} IN ('', '{NULL_PARTITION}') THEN {words}");
    }
    let all = conditions(value, data_type, &storage.format, 0, false)
        .unwrap_or_default()
        .into_iter()
        .chain(lost_null(value, data_type));
    let words = match data_type.is(Family::COMPLEX) {
        true => fault(node, format_args!("A value in column {name} {LOST}")),
        false => {
            let words = fault(node, format_args!("Column {name} {MISREAD}"));
            format!("concat({words}, {})", excerpt(as_text(value, data_type)))
        }
    };
    format!("WHEN {}\n      THEN {words}", joined(all, " OR "))
}

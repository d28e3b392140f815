//! The fields that Read and Store share: table, location and format.

use ecow::EcoString;

use super::columns::Columns;
use super::format;
use crate::check::{Node, Place};
use crate::diagnostic::{Edit, Problem};
use crate::plan::{Engine, FileKind, Location, Storage, TableName};
use crate::spec::{Field, Shape};
use crate::syntax::{is_plain_word, unquote_name};
use crate::types::Family;
use crate::{Column, Options, Type, hive};

pub const TABLE: Field = Field::new("table", "Table", Shape::Text, "`name` or `database.name`.");
pub const MANAGED: Field = Field::new(
    "managed",
    "Managed",
    Shape::Flag,
    "An internal table, which owns its data. A Read's table owns a copy.",
)
.advanced();
pub const DROP_AT_END: Field = Field::new(
    "dropAtEnd",
    "Drop at end",
    Shape::Flag,
    "Drops the table when the run ends. An external table's files stay.",
)
.advanced();

/// `columns` ends with the partition keys, one for each of `partitions`.
pub fn storage(node: &mut Node, columns: &Columns, partitions: Vec<Option<EcoString>>) -> Storage {
    let (table, location) = (node.field("table"), node.field("location"));
    let format = node.field("format");
    if format.get("pigAddress").is_set() && format.get("kind").is("custom") && node.plan().engine == Engine::Pig {
        for field in ["table", "location", "partitionKeys", "mode", "singleFile"] {
            let place = node.field(field);
            if place.is_set() {
                node.report().add(place, Problem::cannot_go_together(field, "`pigAddress`"));
            }
        }
    } else if !table.is_set() && !location.is_set() {
        node.report().add(location, Problem::needs_table_or_location());
    }
    let mut flag = |field: &'static str| {
        let place = node.field(field);
        if place.value.is_true() && !table.is_set() {
            node.report().add_fixable(place, Problem::no_effect(field, "there is no `table`"), Some(Edit::Remove));
        }
        place.value.is_true() && table.is_set()
    };
    let comment =
        |(column, place): (&Column, &Place)| Some((column.name.clone(), place.get("comment").text()?.as_ref().into()));
    let storage = Storage {
        managed: flag("managed"),
        drop_at_end: flag("dropAtEnd"),
        table: table.is_set().then(|| table_name(node, table)).flatten(),
        location: location.is_set().then(|| place_on_disk(node, location)).flatten(),
        format: format::format(node),
        schema: columns.list.iter().cloned().collect(),
        comments: columns.list.iter().zip(&columns.places).filter_map(comment).collect(),
        partitions,
        ..Storage::default()
    };
    for (index, (column, &place)) in columns.list.iter().zip(&columns.places).enumerate() {
        let (is_key, is_parquet) = (index >= storage.width(), storage.format.kind == FileKind::Parquet);
        if is_key && !column.data_type.fits(Family::SCALAR.without(Family::BINARY)) {
            node.report().add(place.get("type"), Problem::complex_not_allowed("A partition key", &column.data_type));
        } else if column.data_type.holds(&mut |part| part.is(Family::INTERVAL)) {
            node.report().add(place, Problem::interval_not_stored(&column.name));
        } else if storage.format.kind == FileKind::Delimited && column.data_type.depth() > hive::DEEPEST_TEXT_TYPE {
            node.report().add(place, Problem::too_deep(hive::DEEPEST_TEXT_TYPE));
        } else if is_key && !is_plain_word(&column.name)
            || is_parquet && column.name.contains([' ', '=', '(', ')'])
            || storage.format.is_columnar() && !hive::is_safe_name(&column.name)
            || table.is_set() && !hive::is_safe_name(&column.name)
        {
            node.report().add(place, Problem::bad_table_column(&column.name));
        } else if let Some(field) = odd_field(&column.data_type).filter(|_| table.is_set()) {
            node.report().add(place, Problem::bad_table_column(format_args!("{}.{field}", column.name)));
        }
    }
    storage
}

/// A field inside the type that a table could not have under its own name.
fn odd_field(data_type: &Type) -> Option<&str> {
    let fields = if let Type::Struct(fields) = data_type { &fields[..] } else { &[] };
    let own = fields.iter().map(|(name, _)| name.as_str()).find(|name| !is_plain_word(name));
    own.or_else(|| data_type.parts().into_iter().find_map(odd_field))
}

pub fn table_name(node: &mut Node, place: Place) -> Option<TableName> {
    let text = node.template(place)?.trim().to_string();
    let is_open = node.is_open(&text);
    let part = |part: &str| EcoString::from(if is_open { part.into() } else { unquote_name(part).to_lowercase() });
    let (database, name) =
        text.split_once('.').map_or((None, part(&text)), |(database, name)| (Some(part(database)), part(name)));
    if !is_open && !database.iter().chain([&name]).all(|part| is_plain_word(part)) {
        node.report().add(place, Problem::bad_table_name(&text));
        return None;
    }
    Some(TableName { database, name })
}

pub fn place_on_disk(node: &mut Node, place: Place) -> Option<Location> {
    let mut text = node.template(place)?;
    let has_folder = !node.plan().origin.document.root().get("parameters").get(Options::WORKING_FOLDER).is_null();
    if has_folder && Location::parse(text.trim()).is_none() && !text.trim().starts_with('/') {
        text = node.fill(&format!("${{{}}}/", Options::WORKING_FOLDER), place)? + text.trim();
    }
    let location =
        Location::parse(text.trim()).filter(|location| !location.segments.is_empty() || !location.root.is_empty());
    if location.is_none() || text.contains(char::is_control) {
        node.report().add(place, Problem::bad_location(&text));
    }
    location
}

/// Reports the columns that cannot be a field of a line that expressions take apart or put together.
pub fn require_plain_values(node: &mut Node, storage: &Storage, columns: &Columns) {
    for (column, &place) in columns.list.iter().zip(&columns.places).take(storage.width()) {
        if column.data_type.is(Family::COMPLEX | Family::BINARY) {
            node.report().add(place, Problem::format_lacks_type(&column.name, &column.data_type));
        }
    }
}

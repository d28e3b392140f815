use ecow::EcoString;

use super::columns::{self, Columns};
use super::{Component, format, statement, storage};
use crate::check::{Node, Place, Relation, Rest};
use crate::diagnostic::Problem;
use crate::hive;
use crate::plan::{Expr, FileKind, Mode, NULL_PARTITION, Schema, Storage, Target};
use crate::spec::{Field, Shape};
use crate::types::{Family, Type, coercion, literal};

const PARTITION_KEY: Shape = Shape::Record(&[
    columns::NAME,
    columns::TYPE,
    Field::new(
        "value",
        "Value",
        Shape::Text,
        "Makes the key static. Without it, the input's column of that name decides.",
    ),
    columns::COMMENT,
]);

pub static STORE: Component = Component {
    kind: "store",
    title: "Store",
    help: "Writes rows to a folder or a table, all or nothing. Nodes after it read the rows that it stored.",
    inputs: 1..=1,
    gives_rows: true,
    fields: &[
        storage::TABLE,
        Field::new("location", "Location", Shape::Text, "A folder on the cluster's file system."),
        Field::new(
            "mode",
            "Mode",
            Shape::Choice(&["create", "overwrite", "replace", "append"]),
            "`create`, the default, fails if there is data. `overwrite` replaces the partitions that it writes, and `replace` all of them.",
        ),
        format::FORMAT,
        Field::new(
            "columns",
            "Columns",
            columns::DECLARED,
            "Taken from the input by name, and cast. By default all of the input's.",
        )
        .advanced(),
        Field::new(
            "partitionKeys",
            "Partition keys",
            Shape::List(&PARTITION_KEY),
            "Folders named `key=value`, outermost first.",
        )
        .advanced(),
        Field::new(
            "singleFile",
            "Single file",
            Shape::Flag,
            "The location is the one file to write, and not a folder.",
        )
        .advanced(),
        storage::MANAGED,
        storage::DROP_AT_END,
        statement::STATEMENT,
        statement::CLAUSES,
    ],
    lower,
};

fn lower(node: &mut Node) -> Relation {
    let (input, clauses) = (node.input(), node.field("clauses"));
    if node.field("statement").is_set() {
        return statement::lower(node);
    } else if clauses.is_set() {
        let place = node.field("statement");
        node.report().add(place, Problem::missing_field("statement"));
    }
    let mut keys = Columns::with_capacity(0);
    keys.declare(node, node.field("partitionKeys"));
    let mut columns = data_columns(node, &keys.list.iter().cloned().collect());
    let mut partitions = Vec::new();
    for (key, place) in keys.list.into_iter().zip(keys.places) {
        let value = static_value(node, place.get("value"), &key.data_type);
        let expr = match &value {
            Some(value) => node.constant(value, &key.data_type),
            None => taken(node, place, &key),
        };
        columns.add(key.name, expr, place);
        partitions.push(value);
    }
    let columns = columns.finish(node);
    let mode = match [("overwrite", Mode::Overwrite), ("replace", Mode::Replace), ("append", Mode::Append)]
        .into_iter()
        .find(|(word, _)| node.field("mode").is(word))
    {
        Some((_, Mode::Replace)) if partitions.is_empty() => Mode::Overwrite,
        mode => mode.map_or(Mode::Create, |(_, mode)| mode),
    };
    if mode == Mode::Replace {
        partitions.fill(None);
    }
    let storage = storage::storage(node, &columns, partitions);
    let target = Target { storage, mode, is_file: node.field("singleFile").value.is_true() };
    check_target(node, &target.storage, &columns);
    check_format(node, &target, &columns);
    check_moves(node, &target);

    let is_unchanged = columns.exprs.iter().map(Expr::as_column).eq((0..input.width).map(Some));
    let stored = if is_unchanged { input.clone() } else { node.project(input, columns.list, columns.exprs) };
    node.output(&stored, Some(target));
    Relation { rest: columns.rest, ..stored }
}

/// The columns that lie in the files.
fn data_columns<'a>(node: &mut Node<'a>, keys: &Schema) -> Columns<'a> {
    let (input, list) = (node.input(), node.field("columns"));
    let mut columns = Columns::with_capacity(input.width);
    if list.is_set() {
        let mut declared = Columns::with_capacity(0);
        declared.declare(node, list);
        for (column, place) in
            declared.list.into_iter().zip(declared.places).filter(|(it, _)| keys.find(&it.name).is_none())
        {
            columns.add(column.name.clone(), taken(node, place, &column), place);
        }
        return columns;
    }
    node.require_all_columns(input.rest);
    columns.rest = input.rest;
    for (index, column) in input.columns().iter().enumerate().filter(|(_, it)| keys.find(&it.name).is_none()) {
        // A table needs a type, and any value can be written as text.
        let data_type =
            if node.plan().engine.needs_type(&column.data_type) { &Type::String } else { &column.data_type };
        columns.add(column.name.clone(), input.column(index).cast(data_type), node.fields);
    }
    columns
}

/// The input's column of that name, as the declared type.
fn taken(node: &mut Node, place: Place, column: &crate::Column) -> Expr {
    let input = node.input();
    let value = match input.find(&column.name) {
        Some(index) => input.column(index),
        None if input.rest == Rest::None => {
            columns::report_unknown(node, place.get("name"), &column.name, input.columns());
            Expr::broken()
        }
        None => {
            node.guess(input.rest, &column.name);
            Expr::broken()
        }
    };
    if column.data_type != Type::Unknown && !coercion::can_cast(&value.data_type, &column.data_type) {
        node.report()
            .add(place.get("type"), Problem::column_cannot_cast(&column.name, &value.data_type, &column.data_type));
    }
    columns::fitted(value, column, false)
}

pub fn static_value(node: &mut Node, place: Place, data_type: &Type) -> Option<EcoString> {
    if place.value.is_null() {
        return None;
    }
    let text = node.template(place).filter(|_| data_type.is(Family::SCALAR));
    Some(text.map_or_else(EcoString::new, |text| match literal::normalize(&text, data_type) {
        _ if node.is_open(&text) => text,
        Some(plain) if !plain.is_empty() && plain != NULL_PARTITION => plain,
        Some(_) => {
            node.report().add(place, Problem::empty_partition_value());
            text
        }
        None => {
            node.report().add(place, Problem::value_misfit(&text, data_type));
            text
        }
    }))
}

fn check_target(node: &mut Node, storage: &Storage, columns: &Columns) {
    let (fields, pending) = (node.fields, &node.input().pending);
    if storage.width() == 0 && columns.rest == Rest::None {
        node.report().add(fields.get("partitionKeys"), Problem::only_partition_keys());
    }
    if storage.location.as_ref().is_some_and(|location| location.glob_base().is_some()) {
        node.report().add(fields.get("location"), Problem::misplaced_glob());
    }
    let unlimited = pending.order.as_ref().filter(|order| order.is_total && pending.limit.is_none());
    if let Some(order) = unlimited.filter(|_| node.plan().session.is_strict_about("orderby.no.limit")) {
        node.report_at(order.node, "orderBy", Problem::strict_order());
    }
}

fn check_format(node: &mut Node, target: &Target, columns: &Columns) {
    let (storage, format, place) = (&target.storage, &target.storage.format, node.field("format"));
    if target.is_printed() {
        storage::require_plain_values(node, storage, columns);
        if storage.table.is_some() {
            let table = node.field("table");
            node.report().add(table, Problem::table_lacks_format());
        }
    } else if format.kind == FileKind::Delimited {
        for column in storage.schema[..storage.width()].iter().filter(|it| !hive::can_guard(&it.data_type, format)) {
            node.report().add(place, Problem::escape_needed(&column.name, &column.data_type));
        }
    }
    let extras = [
        ("header", format.header),
        ("encoding", format.encoding.is_some()),
        ("lineSeparator", format.line_separator.is_some()),
    ];
    for (field, _) in extras.into_iter().filter(|(_, is_set)| *is_set && !format.has_fields()) {
        node.report().add(
            place.get(field),
            Problem::cannot_go_together(field, "Storing another kind than `delimited` or `csv`"),
        );
    }
}

/// A single file, and all partitions at once, are put in place by commands of the file system.
fn check_moves(node: &mut Node, target: &Target) {
    let (storage, field) = (&target.storage, if target.is_file { "singleFile" } else { "mode" });
    let obstacle = match &storage.location {
        _ if !target.is_file && target.mode != Mode::Replace => return,
        None => "A table with no `location`",
        Some(_) if storage.managed => "A managed table",
        Some(_) if target.is_file && !storage.partitions.is_empty() => "A partition key",
        Some(_) if target.is_file && target.mode == Mode::Append => "The mode `append`",
        Some(_) if target.is_file && !storage.format.has_fields() => "Another kind than `delimited` or `csv`",
        Some(location) => {
            let (path, place) = (location.to_string(), node.field("location"));
            let is_expanded = path.contains("${") && !node.is_open(&path);
            if is_expanded || path.contains("--") || path.contains(|c| " ;'\"`\\".contains(c)) {
                node.report().add(place, Problem::unquotable(path));
            }
            return;
        }
    };
    let place = node.field(field);
    node.report().add(place, Problem::cannot_go_together(if target.is_file { field } else { "replace" }, obstacle));
}

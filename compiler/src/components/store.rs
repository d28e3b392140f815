use ecow::EcoString;

use super::columns::{self, Columns};
use super::{Component, storage};
use crate::check::{Node, Place, Relation, Rest};
use crate::diagnostic::Problem;
use crate::hive;
use crate::plan::{Expr, Mode, NULL_PARTITION, Schema, Storage, Target};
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
            Shape::Choice(&["create", "overwrite", "append"]),
            "`create`, the default, fails if there is data. `overwrite` replaces the partitions that it writes.",
        ),
        storage::FORMAT,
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
        storage::MANAGED,
        storage::DROP_AT_END,
    ],
    lower,
};

fn lower(node: &mut Node) -> Relation {
    let input = node.input();
    let mut keys = Columns::with_capacity(0);
    keys.declare(node, node.field("partitionKeys"));
    let mut columns = data_columns(node, &keys.list.iter().cloned().collect());
    let mut partitions = Vec::new();
    for (key, place) in keys.list.into_iter().zip(keys.places) {
        let value = static_value(node, place.get("value"), &key.data_type);
        let expr =
            value.as_ref().map_or_else(|| taken(node, place, &key), |value| Expr::constant(value, &key.data_type));
        columns.add(key.name, expr, place);
        partitions.push(value);
    }
    let columns = columns.finish(node);
    let storage = storage::storage(node, &columns, partitions);
    check_target(node, &storage, &columns);

    let is_unchanged = columns.exprs.iter().map(Expr::as_column).eq((0..input.width).map(Some));
    let stored = if is_unchanged { input.clone() } else { node.project(input, columns.list, columns.exprs) };
    let mode = [("overwrite", Mode::Overwrite), ("append", Mode::Append)]
        .into_iter()
        .find(|(word, _)| node.field("mode").is(word));
    node.output(&stored, Some(Target { storage, mode: mode.map_or(Mode::Create, |(_, mode)| mode) }));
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
        let data_type = if column.data_type.is_vague() { &Type::String } else { &column.data_type };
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

fn static_value(node: &mut Node, place: Place, data_type: &Type) -> Option<EcoString> {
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
    if storage.format.header {
        node.report().add(fields.get("format").get("header"), Problem::not_available("Writing a header"));
    }
    for column in storage.schema[..storage.width()].iter().filter(|it| !hive::can_guard(&it.data_type, &storage.format))
    {
        node.report().add(fields.get("format"), Problem::escape_needed(&column.name, &column.data_type));
    }
    let unlimited = pending.order.as_ref().filter(|order| order.is_total && pending.limit.is_none());
    if let Some(order) = unlimited.filter(|_| node.plan().session.is_strict_about("orderby.no.limit")) {
        node.report_at(order.node, "orderBy", Problem::strict_order());
    }
}

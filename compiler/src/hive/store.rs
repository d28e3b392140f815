//! Stores: a table to write through, the checks before any row is written, and the INSERT.
//!
//! Hive writes to a hidden folder and moves the files at the end, so a failed INSERT leaves the old ones whole.

use drover_protocol::{Purpose, Role};
use ecow::EcoString;

use super::settings::{self, Setting};
use super::sql::{Text, fault};
use super::steps::{Builder, Statement, When};
use super::table_checks::{self, check_location};
use super::tables::Definition;
use super::{formats, moves, older};
use crate::Type;
use crate::plan::{self, Location, Mode, NodeId, Op, OperatorId, Plan, Source, Storage, TableName, Target};
use crate::syntax::quote_name;
use crate::text::joined;

/// What an INSERT names.
pub struct Destination {
    table: EcoString,
    /// A table on a static partition's own folder has no keys.
    has_keys: bool,
}

pub fn prepare(builder: &mut Builder, id: OperatorId, target: &Target) -> Destination {
    let (node, storage) = (builder.plan.operators[id].node, &target.storage);
    let name = &builder.plan.nodes[node].name;
    let mut statements = Vec::new();
    let mut definition = Definition { is_written: true, ..Definition::of(storage) };
    let has_keys = storage.has_dynamic_partitions() || storage.table.is_some() && !storage.partitions.is_empty();
    let is_own_folder = storage.table.is_none() && !has_keys;
    // A line that is written as a header is one of the rows to this table.
    definition.format.header = false;
    if let Some(folder) = moves::staging_folder(node, target) {
        if let Some(table) = &storage.table {
            named_table(builder, id, target, table, &mut statements);
        }
        let table = builder.permanent_table_over(node, "_new", &definition, &folder, &mut statements);
        builder.step(node, "Prepare ", Role::Check, statements);
        return Destination { table, has_keys };
    }
    if let Some(folder) = storage.folder().filter(|_| target.mode == Mode::Create && !is_own_folder) {
        let (found, create) = builder.table_over(node, "_found", &Definition::of_lines(), &folder);
        statements.extend([create, must_be_empty(name, &found, &folder)]);
    }
    let table = match (&storage.table, &storage.location, storage.folder()) {
        (Some(table), ..) => named_table(builder, id, target, table, &mut statements),
        (_, Some(location), _) if has_keys => {
            builder.permanent_table_over(node, "_out", &definition, location, &mut statements)
        }
        (.., folder) => {
            let folder = folder.unwrap_or_else(|| Location { root: "".into(), segments: Vec::new() });
            definition.columns.truncate(storage.width());
            definition.partition_keys = 0;
            let (table, create) = builder.table_over(node, "_out", &definition, &folder);
            statements.push(create);
            statements.extend((target.mode == Mode::Create).then(|| must_be_empty(name, &table, &folder)));
            table
        }
    };
    builder.step(node, "Prepare ", Role::Check, statements);
    Destination { table, has_keys }
}

fn must_be_empty(node: &str, from: &str, place: impl std::fmt::Display) -> Statement {
    let words = fault(node, format_args!("There is already data in {place}, such as "));
    let advice = "'. To replace it or add to it, change the mode from create to overwrite or append.'";
    let check = table_checks::guard(from, format_args!("concat({words}, INPUT__FILE__NAME, {advice})\nLIMIT 1"));
    let check = Statement { is_for_store: true, ..check };
    check.why("The mode is create. Any row makes a pattern that cannot compile, which stops the run with these words.")
}

fn named_table(
    builder: &mut Builder,
    id: OperatorId,
    target: &Target,
    table: &TableName,
    out: &mut Vec<Statement>,
) -> EcoString {
    let (plan, storage) = (builder.plan, &target.storage);
    let node = &plan.nodes[plan.operators[id].node].name;
    let keywords = if storage.managed { "CREATE TABLE IF NOT EXISTS" } else { "CREATE EXTERNAL TABLE IF NOT EXISTS" };
    out.push(Definition::of(storage).create(keywords, table, storage.location.as_ref()));
    let why =
        "An older table stays as it is, and INSERT goes by position and casts without a word. So check its columns.";
    out.extend(table_checks::check_types(node, table, storage, true, plan.hive_version).map(|check| check.why(why)));
    out.extend(table_checks::check_order(node, table, storage, plan.hive_version));
    out.extend(check_location(node, storage));
    out.push(table_checks::check_format(table, storage));
    out.extend(table_checks::check_apart(node, table, storage, "lies on files that this workflow reads"));
    if target.mode == Mode::Create {
        out.push(must_be_empty(node, &written_part(&table.to_string(), storage), format_args!("table {table}")));
    }
    table.to_string().into()
}

fn static_keys(storage: &Storage) -> impl Iterator<Item = String> {
    storage.static_partitions().map(|(key, value)| format!("{} = {}", quote_name(key), Text(value)))
}

/// What FROM reads to see only the static partition that is written.
fn written_part(table: &str, storage: &Storage) -> String {
    let typed =
        storage.static_partitions().zip(&storage.schema[storage.width()..]).map(|((key, value), column)| match &column
            .data_type
        {
            Type::String => format!("{} = {}", quote_name(key), Text(value)),
            other => format!("{} = CAST({} AS {other:#})", quote_name(key), Text(value)),
        });
    match joined(typed, " AND ") {
        filter if filter.is_empty() => table.into(),
        filter => format!("(SELECT *, INPUT__FILE__NAME FROM {table} WHERE {filter}) written"),
    }
}

pub fn publish(builder: &mut Builder, id: OperatorId, target: &Target, destination: &Destination, shown: Option<u32>) {
    let (node, storage) = (builder.plan.operators[id].node, &target.storage);
    let Destination { table, has_keys } = destination;
    let mut statements = Vec::new();
    if storage.has_dynamic_partitions() {
        builder.settings.add(Setting::DynamicPartitions);
        if builder.plan.operators[id].op.arrangement().is_some_and(|it| it.order.is_some()) || is_arranged(builder, id)
        {
            builder.settings.add(Setting::PartitionsKeepOrder);
        }
        if target.mode == Mode::Append {
            statements.push(
                builder
                    .find_partitions(table, false)
                    .why("Hive deletes the files of a partition that it appends to and does not know."),
            );
        }
    }
    if *has_keys && target.mode == Mode::Overwrite && older::is_older(builder.plan) {
        let why = "This Hive keeps the old files of a partition that it overwrites and does not know.";
        statements.push(builder.find_partitions(table, false).why(why));
    }
    if writes_union(builder, id) {
        builder.settings.add(Setting::FlatUnions);
    }
    let dynamic = storage.schema[storage.width() + storage.static_partitions().count()..]
        .iter()
        .map(|key| quote_name(&key.name).to_string());
    let partition = if *has_keys {
        format!(" PARTITION ({})", joined(static_keys(storage).chain(dynamic), ", "))
    } else {
        String::new()
    };
    let verb =
        if matches!(target.mode, Mode::Overwrite | Mode::Replace) || target.is_file { "OVERWRITE" } else { "INTO" };
    let compress = |(key, value)| settings::for_a_while(builder.plan, key, value, "").into();
    let (set, undo): (Vec<Statement>, Vec<Statement>) =
        formats::compression_settings(&storage.format).into_iter().map(compress).unzip();
    statements.extend(set);
    statements.extend(builder.query_statements(id, "", &format!("INSERT {verb} TABLE {table}{partition}\n")));
    statements.extend(undo);
    if storage.is_staging {
        builder.step(node, "Hand over ", Role::Stage, statements);
        return;
    }
    let moves = moves::publish(builder, node, target);
    let is_moved = !moves.is_empty();
    if is_moved {
        statements.iter_mut().for_each(|statement| statement.is_for_store = true);
        builder.step(node, "Write the rows of ", Role::Stage, std::mem::replace(&mut statements, moves));
        if let Some(rows) = shown {
            show(builder, node, storage, destination, rows);
        }
    }
    let step = builder.step(node, "Store ", Role::Publish, statements);

    // A table that was empty could not show where it lies.
    let name = &builder.plan.nodes[node].name;
    builder.step(node, "Confirm ", Role::Check, check_location(name, storage).into_iter().collect());
    if let Some(rows) = shown.filter(|_| !is_moved) {
        show(builder, node, storage, destination, rows);
    }
    if let (Some(table), Some(step), true) = (&storage.table, step, storage.drop_at_end) {
        builder.drop_at_end(node, table, !storage.managed, When::After(step));
    }
}

/// The nodes after a Store that creates a table read that table, since its sources may be gone by then.
pub fn read_back(plan: &mut Plan) {
    for operator in plan.operators.iter_mut().skip(1).filter(|operator| matches!(operator.op, Op::Project(_))) {
        if let Some(table) = plan.nodes[operator.node].statement.as_ref().and_then(|it| it.created.clone()) {
            let storage =
                Storage { table: Some(table), schema: operator.schema.clone(), is_staging: true, ..Storage::default() };
            (operator.op, operator.inputs) = (Op::Scan(Box::new(Source::of(storage, false))), Default::default());
        }
    }
}

/// The statement of a Store that names its own.
pub fn write_plainly(builder: &mut Builder, id: OperatorId, plain: &plan::Statement) {
    let (head, node) = (plain.head.as_str(), builder.plan.operators[id].node);
    let (before_steps, before_select) = if plain.created.is_some() { (head, "") } else { ("", head) };
    let mut statements = builder.query_statements(id, before_steps, before_select);
    if head.is_empty() {
        let query = statements.len() / 2;
        statements[query].purpose = Purpose::Rows;
        builder.step(node, "Rows of ", Role::Check, statements);
    } else {
        builder.step(node, "Store ", Role::Publish, statements);
    }
}

fn show(builder: &mut Builder, node: NodeId, storage: &Storage, destination: &Destination, rows: u32) {
    let count = if destination.has_keys { storage.schema.len() } else { storage.width() };
    let columns = joined((0..count).map(|column| quote_name(&super::names::column(&storage.schema, column))), ", ");
    let from =
        if destination.has_keys { written_part(&destination.table, storage) } else { destination.table.to_string() };
    let query = Statement::new(format!("SELECT {columns} FROM {from} LIMIT {rows}")).purpose(Purpose::Rows);
    builder.step(node, "First rows of ", Role::Show, vec![query]);
}

fn is_arranged(builder: &Builder, output: OperatorId) -> bool {
    matches!(builder.plan.operators[builder.plan.operators[output].inputs[0]].op, Op::Arrange(_))
}

/// Whether a union's branches may each write their own files. Hive finds ways past joins and even groupings.
fn writes_union(builder: &Builder, output: OperatorId) -> bool {
    let (mut open, mut seen) = (vec![output], foldhash::HashSet::default());
    while let Some(id) = open.pop() {
        let operator = &builder.plan.operators[id];
        if matches!(operator.op, Op::Union) {
            return true;
        }
        open.extend(operator.inputs.iter().filter(|&&input| !builder.layout.is_staged[input] && seen.insert(input)));
    }
    false
}

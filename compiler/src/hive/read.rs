//! Reads: the tables laid over a source's files, and the query that takes their values.

use drover_protocol::Role;
use ecow::EcoString;

use super::expr::Printer;
use super::fields::{self, Fields};
use super::settings::Setting;
use super::sql::Text;
use super::steps::{Builder, Statement, When};
use super::tables::Definition;
use super::{glob, names, older, read_check, table_checks};
use crate::plan::{HiveVersion, Location, NodeId, OperatorId, Source, Storage};
use crate::syntax::{Precedence, quote_name};
use crate::text::Code;
use crate::types::Family;

/// The SELECT that turns a table's rows into a source's.
pub struct Scan {
    table: EcoString,
    /// Values and their names.
    columns: Vec<(String, EcoString)>,
    filters: Vec<String>,
}

impl Scan {
    /// Whether the table serves as it is.
    pub fn is_plain(&self) -> bool {
        self.filters.is_empty() && self.columns.iter().all(|(value, name)| value == name.as_str())
    }

    pub fn print(&self, sql: &mut Code, indent: &str) {
        sql.push(indent).push(if self.columns.is_empty() { "SELECT 1 AS present" } else { "SELECT" });
        for (index, (value, name)) in self.columns.iter().enumerate() {
            sql.push(if index == 0 { "\n  " } else { ",\n  " }).push(indent).push(value);
            if value != name.as_str() {
                sql.push(" AS ").push(name);
            }
        }
        sql.push("\n").push(indent).push("FROM ").push(&self.table);
        for (index, filter) in self.filters.iter().enumerate() {
            sql.push("\n").push(indent).push(if index == 0 { "WHERE " } else { "  AND " }).push(filter);
        }
    }
}

pub fn open(builder: &mut Builder, id: OperatorId, source: &Source) {
    let (node, storage) = (builder.plan.operators[id].node, &source.storage);
    let is_live = builder.layout.usage.is_live(id);
    let mut statements = Vec::new();
    let table = match (&storage.location, &storage.table) {
        (Some(location), _) if is_live || storage.table.is_some() => {
            Some(define(builder, node, source, location, is_live, &mut statements))
        }
        (None, Some(table)) if is_live => {
            check_table(builder, id, storage, &mut statements);
            Some(table.to_string().into())
        }
        _ => None,
    };
    let step =
        builder.step(node, "Read ", if storage.location.is_some() { Role::Prepare } else { Role::Check }, statements);
    if let Some(table) = storage.table.as_ref().filter(|_| storage.drop_at_end) {
        let when = step.filter(|_| storage.location.is_some()).map_or(When::AfterAllStores, When::After);
        builder.drop_at_end(node, table, storage.location.is_some(), when);
    }
    let Some(table) = table.filter(|_| is_live) else { return };
    let partition_filter = builder.layout.partition_filters[id].as_ref().map(|filter| {
        let mut printer = Printer {
            sql: &mut Code::default(),
            layout: builder.layout,
            settings: &mut builder.settings,
            qualifiers: &None,
            unqualified: &[],
        };
        printer.aside(|printer| printer.expr(id, filter, Precedence::And))
    });
    if source.strict {
        read_check::check(builder, id, source, partition_filter.as_deref());
    }
    let is_complex = |column: usize| storage.schema[column].data_type.fits(Family::COMPLEX);
    let has_complex = builder.layout.usage.columns(id).chain(source.strict.then_some(0)).any(is_complex);
    if has_complex || storage.format.encoding.is_some() {
        builder.settings.add(Setting::PlainComplexValues);
    }
    let name = |column: usize| quote_name(&names::column(&storage.schema, column));
    let fields = Fields::of(source);
    let named_value =
        |column: usize| (fields::value(source, fields, column, &name(column), builder.plan.hive_version), name(column));
    let columns = builder.layout.usage.columns(id).map(named_value).collect();
    // Hive prunes partitions by itself, but cannot see the filters beyond a temporary table, or an older one beyond a cast.
    let pruning =
        partition_filter.filter(|_| older::is_older(builder.plan) || builder.layout.is_staged.contains(&true));
    let filters = [fields::is_row(source), storage.location.as_ref().and_then(glob::filter), pruning]
        .into_iter()
        .flatten()
        .collect();
    let scan = Scan { table, columns, filters };
    if scan.is_plain() {
        builder.from_names[id] = scan.table.clone();
    }
    builder.scans.insert(id, scan);
}

/// Only checks that the source is there, and a table as it is declared.
pub fn find(builder: &mut Builder, id: OperatorId, source: &Source) {
    let mut statements = Vec::new();
    match &source.storage.location {
        Some(location) => probe(builder, location, &mut statements),
        None => check_table(builder, id, &source.storage, &mut statements),
    }
    builder.step(builder.plan.operators[id].node, "Find ", Role::Check, statements);
}

fn check_table(builder: &Builder, id: OperatorId, storage: &Storage, out: &mut Vec<Statement>) {
    let table = storage.table.as_ref().filter(|_| !storage.is_staging);
    let (Some(table), node) = (table, &builder.plan.nodes[builder.plan.operators[id].node].name) else {
        return;
    };
    let types = table_checks::check_types(node, table, storage, false, builder.plan.hive_version);
    let why = match older::is_older(builder.plan) {
        true => "The workflow was checked with these types. With others, this does not compile.",
        false => {
            "The workflow was checked with these types. A pattern that cannot compile stops the run with its words."
        }
    };
    out.extend(types.map(|check| check.why(why)));
    out.extend(table_checks::check_apart(node, table, storage, "lies where this workflow stores"));
}

/// Checks that the files are there, and lays tables over them. Gives the one to read.
fn define(
    builder: &mut Builder,
    node: NodeId,
    source: &Source,
    location: &Location,
    is_live: bool,
    out: &mut Vec<Statement>,
) -> EcoString {
    let storage = &source.storage;
    if !storage.is_staging {
        probe(builder, location, out);
    }
    if storage.format.line_separator.is_some() {
        builder.settings.add(Setting::OwnLineEnds);
    }
    if let Some(table) = &storage.table {
        out.push(Definition::of(storage).create("CREATE EXTERNAL TABLE IF NOT EXISTS", table, Some(location)));
        out.extend((!storage.partitions.is_empty()).then(|| builder.find_partitions(table, false)));
    }
    if !is_live {
        return EcoString::new();
    }
    over_files(
        builder,
        node,
        "_text",
        &Fields::of(source).definition(storage, builder.plan.hive_version),
        location,
        out,
    )
}

fn probe(builder: &mut Builder, location: &Location, out: &mut Vec<Statement>) {
    let missing = format!("There is nothing at {location}.");
    if builder.plan.hive_version == HiveVersion::V2_3 {
        return out.push(older::checks::source_exists(location).on_failure(missing));
    }
    let scratch = builder.scratch.get_or_insert_with(|| {
        let name = builder.names.unique("drover_scratch");
        out.push(Statement::new(format!("CREATE TEMPORARY TABLE {name} (line STRING) STORED AS TEXTFILE")));
        name
    });
    let probe = format!("EXPLAIN LOAD DATA INPATH {} INTO TABLE {scratch}", Text(format_args!("{location}{{/,/}}")));
    let why = "Fails if the source is missing, which Hive would create and read as empty. It moves nothing, and {/,/} lets an empty folder pass.";
    out.push(Statement::new(probe).why(why).on_failure(missing));
}

pub fn over_files(
    builder: &mut Builder,
    node: NodeId,
    purpose: &str,
    definition: &Definition,
    location: &Location,
    out: &mut Vec<Statement>,
) -> EcoString {
    if definition.partition_keys > 0 {
        let table = builder.permanent_table_over(node, purpose, definition, location, out);
        out.push(builder.find_partitions(&table, true));
        return table;
    }
    let base = location.glob_base();
    // CREATE TABLE takes only a folder. The long way round suits both, so a name decides nothing but the speed.
    let name = location.segments.last().filter(|_| base.is_none());
    if !name.is_some_and(|name| name.contains('.') || name.starts_with("part-") || name.starts_with("00")) {
        let (table, create) = builder.table_over(node, purpose, definition, base.as_ref().unwrap_or(location));
        let advice = "If it is a file with no dot in its name, write its last letter in square brackets.";
        out.push(create.on_failure(format!("{location} is not a folder. {advice}")));
        return table;
    }
    let table =
        builder.permanent_table_over(node, purpose, definition, &location.prefix(location.segments.len() - 1), out);
    out.push(
        Statement::new(format!("ALTER TABLE {table} SET LOCATION {}", Text(location)))
            .why("Only this way can a table lie on a single file."),
    );
    table
}

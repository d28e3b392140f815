//! Reads: the tables laid over a source's files, and the query that takes their values.

use drover_protocol::Role;
use ecow::EcoString;

use super::expr::Printer;
use super::settings::Setting;
use super::sql::{Sql, Text, joined, verbatim};
use super::steps::{Builder, Statement, When};
use super::tables::{self, Definition};
use super::{fit, names, read_check};
use crate::plan::{Format, Location, NULL_PARTITION, NodeId, OperatorId, Source, Storage};
use crate::syntax::{Precedence, quote_name};
use crate::types::{Family, Type, literal};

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

    pub fn print(&self, sql: &mut Sql, indent: &str) {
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

/// How the fields of text files are taken. A strict Read must tell an empty line from a row of nulls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fields {
    /// As plain Hive does, with the declared types.
    Typed,
    /// As text, with no null text, so that only a missing field is null.
    Raw,
    /// As one array for each line. With an escape, only Hive's reader can tell the null text from a value.
    Listed,
    /// As text, but for complex and binary ones, which only Hive's reader can take apart.
    Mixed,
}

impl Fields {
    pub fn of(source: &Source) -> Self {
        let storage = &source.storage;
        match storage.format.escape {
            _ if !source.strict => Self::Typed,
            _ if storage.width() == 1 || storage.schema.iter().any(|column| is_opaque(&column.data_type)) => {
                Self::Mixed
            }
            Some(_) => Self::Listed,
            None => Self::Raw,
        }
    }
}

fn is_opaque(data_type: &Type) -> bool {
    data_type.is(Family::COMPLEX | Family::BINARY)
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
    builder.step(node, "Read ", if storage.location.is_some() { Role::Prepare } else { Role::Check }, statements);
    if let Some(table) = storage.table.as_ref().filter(|_| storage.drop_at_end) {
        builder.drop_at_end(node, table, storage.location.is_some(), When::AfterAllStores);
    }
    let Some(table) = table.filter(|_| is_live) else { return };
    let partition_filter = builder.layout.partition_filters[id].as_ref().map(|filter| {
        let mut printer = Printer {
            sql: &mut Sql::default(),
            layout: builder.layout,
            settings: &mut builder.settings,
            qualifiers: &None,
        };
        printer.aside(|printer| printer.expr(id, filter, Precedence::And))
    });
    if source.strict {
        read_check::check(builder, id, source, partition_filter.as_deref());
    }
    let is_complex = |column: usize| storage.schema[column].data_type.fits(Family::COMPLEX);
    if builder.layout.usage.columns(id).chain(source.strict.then_some(0)).any(is_complex) {
        builder.settings.add(Setting::PlainComplexValues);
    }
    let name = |column: usize| quote_name(&names::column(&storage.schema, column));
    let columns =
        builder.layout.usage.columns(id).map(|column| (value(source, column, &name(column)), name(column))).collect();
    // Hive prunes partitions by itself, but cannot see the filters beyond a temporary table.
    let pruning = partition_filter.filter(|_| builder.layout.is_staged.contains(&true));
    let filters =
        [is_row(source), storage.location.as_ref().and_then(glob_filter), pruning].into_iter().flatten().collect();
    let scan = Scan { table, columns, filters };
    if scan.is_plain() {
        builder.from_names[id] = scan.table.clone();
    }
    builder.scans.insert(id, scan);
}

fn check_table(builder: &Builder, id: OperatorId, storage: &Storage, out: &mut Vec<Statement>) {
    let (Some(table), node) = (&storage.table, &builder.plan.nodes[builder.plan.operators[id].node].name) else {
        return;
    };
    let types = tables::check_types(node, table, storage, false);
    out.extend(types.map(|check| {
        check.why(
            "The workflow was checked with these types. A pattern that cannot compile stops the run with its words.",
        )
    }));
    let later = builder.plan.targets().filter(|(output, target)| {
        *output > id && target.storage.table != storage.table && target.storage.partitions.is_empty()
    });
    let folders = joined(
        later.filter_map(|(_, target)| target.storage.location.as_ref()).take(100).map(tables::lies_in),
        "\n  OR ",
    );
    if !folders.is_empty() {
        let check = tables::check_place(node, table, folders, "lies where this workflow stores");
        out.push(check.why("A store must not replace the files of a source.").purpose(drover_protocol::Purpose::Work));
    }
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
    let scratch = builder.scratch.get_or_insert_with(|| {
        let name = builder.names.temporary(node, "_probe");
        out.push(Statement::new(format!("CREATE TEMPORARY TABLE {name} (line STRING) STORED AS TEXTFILE")));
        name
    });
    let probe = Statement::new(format!(
        "EXPLAIN LOAD DATA INPATH {} INTO TABLE {scratch}",
        Text(format_args!("{location}{{/,/}}"))
    ));
    let why = "Fails if the source is missing, which Hive would create and read as empty. It moves nothing, and {/,/} lets an empty folder pass.";
    out.push(probe.why(why).on_failure(format!("There is nothing at {location}.")));
    if let Some(table) = &storage.table {
        out.push(Definition::of(storage).create("CREATE EXTERNAL TABLE IF NOT EXISTS", table, Some(location)));
        out.extend((!storage.partitions.is_empty()).then(|| builder.find_partitions(table, false)));
    }
    if !is_live {
        return EcoString::new();
    }
    let mut definition = Definition::of(storage);
    let (fields, width) = (Fields::of(source), storage.width());
    for (index, (_, data_type, comment)) in definition.columns.iter_mut().enumerate() {
        *comment = None;
        if index >= width || fields != Fields::Typed && !is_opaque(data_type) {
            *data_type = Type::String;
        }
    }
    match fields {
        Fields::Raw => definition.format.null = "\n".into(),
        Fields::Listed => definition = lines(storage, storage.format.header),
        _ => {}
    }
    over_files(builder, node, "_text", &definition, location, out)
}

/// The source with each line as an array `f` of its fields.
pub fn lines(storage: &Storage, skips_header: bool) -> Definition<'static> {
    let keys = (storage.width()..storage.schema.len())
        .map(|key| (names::column(&storage.schema, key).as_ref().into(), Type::String, None));
    let columns = [(list_name(storage), Type::array(Type::String), None)].into_iter().chain(keys).collect();
    let item_separator = storage.format.field_separator;
    let format = Format {
        field_separator: '\n',
        item_separator,
        key_separator: '\r',
        header: skips_header,
        ..storage.format.clone()
    };
    Definition { columns, partition_keys: storage.partitions.len(), format }
}

pub fn list_name(storage: &Storage) -> EcoString {
    crate::check::unused_name("f", &storage.schema[storage.width()..])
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
        let table = builder.table_over(node, purpose, definition, base.as_ref().unwrap_or(location), out);
        let advice = "If it is a file with no dot in its name, write its last letter in square brackets.";
        out.last_mut().into_iter().for_each(|it| it.on_failure = Some(format!("{location} is not a folder. {advice}")));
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

/// Hive has no globs, so the table lies on the folder above, and this picks the files.
pub fn glob_filter(location: &Location) -> Option<String> {
    location.glob_base()?;
    let path = Location { root: "".into(), ..location.clone() }.to_string();
    let (mut regex, mut choices, mut is_in_class) = (String::from("^[^/]*(//[^/]*)?"), 0, false);
    for c in path.chars() {
        let part = match c {
            '!' if regex.ends_with('[') && is_in_class => "^",
            '^' if regex.ends_with('[') && is_in_class => "^",
            '-' if is_in_class => "-",
            ']' if is_in_class => "]",
            '[' if !is_in_class => "[",
            _ if is_in_class => &verbatim(&c.to_string()),
            '*' => "[^/]*",
            '?' => "[^/]",
            '{' => "(",
            ',' if choices > 0 => "|",
            '}' if choices > 0 => ")",
            _ => &verbatim(&c.to_string()),
        };
        regex.push_str(part);
        choices += i32::from(part == "(") - i32::from(part == ")");
        is_in_class = part == "[" || is_in_class && part != "]";
    }
    Some(format!("INPUT__FILE__NAME RLIKE {}", Text(regex + "(/|$)")))
}

/// A partition key's value. The null partition's name is not a value, though Hive reads it as one for text.
pub fn partition_key(source: &Source, column: usize) -> String {
    let storage = &source.storage;
    let (name, data_type) = (quote_name(&names::column(&storage.schema, column)), &storage.schema[column].data_type);
    match data_type {
        _ if data_type.is(Family::TEXT) => fit::from_text(&format!("nullif({name}, '{NULL_PARTITION}')"), data_type),
        _ if storage.location.is_some() => fit::from_text(&name, data_type),
        _ => name.into(),
    }
}

fn value(source: &Source, column: usize, name: &str) -> String {
    let storage = &source.storage;
    let (data_type, null) = (&storage.schema[column].data_type, &storage.format.null);
    let may_be_value = || {
        data_type.is(Family::TEXT)
            || literal::normalize(null, data_type).is_some()
            || null.contains(|c: char| c.is_ascii_digit())
            || null.trim().parse::<f64>().is_ok()
    };
    match Fields::of(source) {
        _ if column >= storage.width() => partition_key(source, column),
        Fields::Typed => name.into(),
        Fields::Mixed if is_opaque(data_type) => name.into(),
        Fields::Raw if may_be_value() => fit::from_text(&format!("nullif({name}, {})", Text(null)), data_type),
        Fields::Raw | Fields::Mixed => fit::from_text(name, data_type),
        Fields::Listed => fit::from_text(&format!("{}[{column}]", list_name(storage)), data_type),
    }
}

/// A condition that only an empty line fails, once each other line is known to have all its fields.
fn is_row(source: &Source) -> Option<String> {
    let storage = &source.storage;
    let name = |column: usize| quote_name(&names::column(&storage.schema, column));
    match Fields::of(source) {
        _ if storage.width() < 2 => None,
        Fields::Typed => None,
        Fields::Raw => Some(format!("{} IS NOT NULL", name(1))),
        Fields::Listed => Some(format!("size({}) > 1", list_name(storage))),
        Fields::Mixed => {
            let first = match storage.schema[0].data_type {
                Type::Struct(_) => None,
                Type::Array(_) | Type::Map(_) => Some(format!("size({}) <> 0", name(0))),
                _ => Some(format!("coalesce(length({}), 1) > 0", name(0))),
            };
            let others = (1..storage.width()).map(|column| format!("{} IS NOT NULL", name(column)));
            Some(format!("({})", joined(first.into_iter().chain(others), " OR ")))
        }
    }
}

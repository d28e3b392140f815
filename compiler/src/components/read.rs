use super::columns::{self, Columns};
use super::{Component, format, pig_value, storage};
use crate::Column;
use crate::check::{Node, Place, Relation, Rest, Scope};
use crate::diagnostic::{Edit, Problem};
use crate::plan::parsing::{DatePattern, NumberMarks, Parsing, REJECT_COLUMNS, needs_reader};
use crate::plan::rewriter::distinctly_named;
use crate::plan::{Engine, FileKind, Format, HiveVersion, Op, Schema, Source, Storage, Target};
use crate::sorting;
use crate::spec::{Field, Shape};
use crate::syntax::{folded, quote_name};
use crate::types::{Family, Type};

pub const REJECTS: &str = "rejects";

const DATE_FORMAT: Field =
    Field::new("format", "Format", Shape::Text, "How the files spell a date or a timestamp, such as `dd/MM/yyyy`.")
        .advanced();

pub static READ: Component = Component {
    kind: "read",
    title: "Read",
    help: "Takes rows from files, or from a table that exists. With both, it defines the table over the files.",
    inputs: 0..=0,
    gives_rows: true,
    fields: &[
        storage::TABLE,
        Field::new("location", "Location", Shape::Text, "A folder, a file or a glob on the cluster's file system."),
        format::FORMAT,
        Field::new(
            "columns",
            "Columns",
            Shape::List(&Shape::Record(&[columns::NAME, columns::TYPE, DATE_FORMAT, columns::COMMENT])),
            "In the order of the files' fields. A table's may be left out.",
        ),
        Field::new("partitionKeys", "Partition keys", columns::DECLARED, "Folders named `key=value`, outermost first.")
            .advanced(),
        Field::new("allPartitions", "All partitions", Shape::Flag, "Reading them without a filter is meant.")
            .advanced(),
        Field::new(
            "invalid",
            "Invalid fields",
            Shape::Choice(&["fail", "null", "pig", "reject"]),
            "A field that does not fit fails the run, reads as on plain Hive or as on plain Pig, or sends its line to the output `rejects`.",
        )
        .advanced(),
        storage::MANAGED,
        storage::DROP_AT_END,
        Field::new("oneRow", "One row", Shape::Flag, "In place of a source: one row with no columns, to select constants from.")
            .advanced(),
    ],
    lower,
};

fn lower(node: &mut Node) -> Relation {
    if node.field("oneRow").value.is_true() {
        for field in ["table", "location", "columns"] {
            let place = node.field(field);
            if place.is_set() {
                node.report().add(place, Problem::cannot_go_together(field, "`oneRow`"));
            }
        }
        return node.push(Op::OneRow, &[], Default::default());
    }
    let (declared, has_location) = (node.field("columns"), node.field("location").is_set());
    let mut columns = Columns::with_capacity(declared.items().len());
    columns.declare(node, declared);
    let width = columns.list.len();
    columns.declare(node, node.field("partitionKeys"));
    let mut columns = columns.finish(node);
    let mut storage = storage::storage(node, &columns, vec![None; columns.list.len() - width]);
    if !declared.is_set() && (has_location || storage.address().is_some()) {
        node.report().add(declared, Problem::missing_field("columns"));
        columns.rest = Rest::Lost;
    } else if !declared.is_set() {
        columns.rest = if storage.table.is_some() { infer_columns(node, &mut storage) } else { Rest::Lost };
    }
    let is_plain = storage.partitions.is_empty() && (storage.table.is_none() || storage.managed);
    if storage.location.as_ref().is_some_and(|location| location.glob_base().is_some()) && !is_plain {
        let place = node.field("location");
        node.report().add(place, Problem::misplaced_glob());
    }

    if storage.location.iter().filter_map(|location| location.segments.last()).any(|name| name.starts_with(['_', '.']))
    {
        let place = node.field("location");
        node.report().add(place, Problem::hidden_location());
    }

    let parsing = parsing(node, &storage, &columns);
    // A managed table owns its data, so it gets a copy.
    let copy = (storage.managed && has_location).then(|| {
        let format = match storage.format.is_plain() && parsing.is_none() {
            true => Format { header: false, encoding: None, may_be_default: true, ..storage.format.clone() },
            false => Format { kind: FileKind::Orc, ..Format::default() },
        };
        let copy = Storage { location: None, format, ..storage.clone() };
        (storage.table, storage.managed, storage.drop_at_end) = (None, false, false);
        Target::overwriting(copy)
    });
    let (invalid, reads_as_pig) = (node.field("invalid"), node.field("invalid").is("pig"));
    if reads_as_pig && (node.field("table").is_set() || storage.format.kind != FileKind::Delimited || parsing.is_some())
    {
        node.report().add(invalid, Problem::not_pig_storage());
    } else if reads_as_pig {
        storage.schema = as_texts(&columns.list, width);
    }
    let schema = storage.schema.clone();
    let source = Source { parsing, ..Source::of(storage, has_location && !invalid.is("null") && !reads_as_pig) };
    if node.field("invalid").is("reject") {
        add_rejects(node, &source);
    }
    let rows = Relation { rest: columns.rest, ..node.push(Op::Scan(Box::new(source)), &[], schema) };
    if copy.is_some() {
        node.output(&rows, copy);
    }
    if reads_as_pig && node.is_sound() { with_pig_values(node, rows, columns.list) } else { rows }
}

/// The columns, with text in place of the fields that Pig reads in a way of its own.
fn as_texts(columns: &[Column], width: usize) -> Schema {
    let column = |(index, column): (usize, &Column)| match index < width && pig_value("", &column.data_type).is_some() {
        true => Column { name: column.name.clone(), data_type: Type::String },
        false => column.clone(),
    };
    columns.iter().enumerate().map(column).collect()
}

fn with_pig_values(node: &mut Node, texts: Relation, columns: Vec<Column>) -> Relation {
    let sides = [("", texts)];
    let texts = &sides[0].1;
    let value = |(index, column): (usize, &Column)| {
        let is_text = texts.schema[index].data_type != column.data_type;
        match pig_value(&quote_name(&column.name), &column.data_type).filter(|_| is_text) {
            Some(value) => node.expression(Place::new(&value.as_str().into()), Scope::of(&sides)),
            None => texts.column(index),
        }
    };
    let exprs = columns.iter().enumerate().map(value).collect();
    node.project(texts, columns, exprs)
}

/// How the lines are taken apart, unless the engine's own reader can do that.
fn parsing(node: &mut Node, storage: &Storage, columns: &Columns) -> Option<Parsing> {
    let (format, fields, invalid) = (&storage.format, node.field("format"), node.field("invalid"));
    let (dates, rejects) = (date_patterns(node, columns), invalid.is("reject"));
    if !node.field("location").is_set() || !format.has_fields() && format.kind != FileKind::Json {
        let patterns = dates.iter().map(|(column, _)| columns.places[*column].get("format"));
        patterns
            .chain(rejects.then_some(invalid))
            .for_each(|place| node.report().add(place, Problem::needs_text_files()));
        return None;
    }
    let mut parsing = Parsing { dates, rejects, ..Parsing::default() };
    if format.has_fields() {
        let [decimal, group] = ["decimalSeparator", "groupSeparator"].map(|it| format::character(node, fields.get(it)));
        if group == decimal.or(Some('.'))
            || [decimal, group].iter().flatten().any(|c| c.is_alphanumeric() || "+-".contains(*c))
        {
            node.report().add(fields, Problem::number_marks_clash());
        }
        parsing.numbers = NumberMarks { decimal: decimal.filter(|mark| *mark != '.'), group };
        parsing.keeps_blank_rows = fields.get("blankRows").is_set().then(|| fields.get("blankRows").is("keep"));
    }
    let is_tidy = parsing.dates.is_empty()
        && parsing.numbers == NumberMarks::default()
        && parsing.keeps_blank_rows != Some(false);
    if format.is_plain() && format.title_rows == 0 && is_tidy && !rejects {
        return None;
    }
    let (is_json, plan) = (format.kind == FileKind::Json, node.plan());
    let (engine, version) = (plan.engine, plan.hive_version);
    if !is_json {
        storage::require_plain_values(node, storage, columns);
    } else if engine == Engine::Pig {
        node.report()
            .add(fields.get("kind"), Problem::pig_refuses("JSON", "its loader goes by position, and not by key"));
    } else if version < HiveVersion::V4_0 && storage.schema.iter().any(|column| needs_reader(&column.data_type)) {
        node.report().add(
            fields.get("kind"),
            Problem::hive_lacks(version.name(), "JSON with a list in an array, or a map of more than text"),
        );
    }
    Some(parsing)
}

fn date_patterns(node: &mut Node, columns: &Columns) -> Vec<(usize, DatePattern)> {
    let mut patterns = Vec::new();
    for (index, (column, place)) in columns.list.iter().zip(&columns.places).enumerate() {
        let place = place.get("format");
        match place.text().map(|source| DatePattern::parse(source.trim())) {
            Some(_) if !column.data_type.fits(Family::MOMENT) => {
                let problem = Problem::no_effect("format", "the type is neither date nor timestamp");
                node.report().add_fixable(place, problem, Some(Edit::Remove));
            }
            Some(Ok(pattern)) => patterns.push((index, pattern)),
            Some(Err(fault)) => node.report().add(place, Problem::bad_date_format(fault)),
            None => {}
        }
    }
    patterns
}

fn add_rejects(node: &mut Node, source: &Source) {
    let storage = Storage { table: None, drop_at_end: false, ..source.storage.clone() };
    let keys = storage.schema[storage.width()..].iter().map(|key| (key.name.clone(), key.data_type.clone()));
    let schema = distinctly_named(REJECT_COLUMNS.map(|name| (name.into(), Type::String)).into_iter().chain(keys));
    let parsing = Some(Parsing { gives_rejects: true, ..source.parsing.clone().unwrap_or_default() });
    let rejects = node.push(Op::Scan(Box::new(Source { storage, parsing, ..*source })), &[], schema);
    node.add_port(REJECTS.into(), rejects);
}

/// A table that this workflow has stored has that Store's columns. Any other has those that are used from it.
fn infer_columns(node: &mut Node, storage: &mut Storage) -> Rest {
    if let Some(target) = node.targets().find(|target| target.storage.table == storage.table) {
        storage.schema = target.storage.schema.clone();
        storage.partitions = vec![None; target.storage.partitions.len()];
        return Rest::None;
    }
    let mut names: Vec<_> = node.guessed_columns().map(|name| folded(name).as_ref().into()).collect();
    sorting::sort_by(&mut names, Ord::cmp);
    names.dedup();
    let guessed = names.into_iter().map(|name| Column { name, data_type: Type::Unknown });
    storage.schema = guessed.chain(storage.schema.iter().cloned()).collect();
    Rest::Undeclared(node.id)
}

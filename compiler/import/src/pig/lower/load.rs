//! LOAD. PigStorage's plain fields become a Read that both engines can do, and any other loader stays as it is.

use drover_compiler::Value;
use ecow::eco_format;

use super::casts::declared_fields;
use super::expr::ALL_FIELDS;
use super::functions::spelled;
use super::term::{Field, Row, Term, Ty, joined};
use super::{Lowered, Lowering, Relation, Use, no_component};
use crate::builder::{record, text};
use crate::pig::script::ast::{Declared, Function, Operation, Step, Type};
use crate::pig::script::parameters::{HOLE, template};
use crate::report::Finding;

/// The separator of files that are read or written a whole line at a time. A line that holds it fails the run.
pub const NO_SEPARATOR: &str = "\u{1f}";

/// The words in the names of functions that reach a table or a service, and no files.
#[rustfmt::skip]
const SERVICES: &[&str] = &[
    "accumulo", "cassandra", "cql", "dbstor", "dynamo", "elasticsearch", "esstorage", "hbase", "jdbc", "kafka",
    "mongo", "phoenix", "redis", "solr", "sql", "vertica", "mock.",
];

pub fn is_address(function: &Function, path: &str) -> bool {
    let class = function.class.to_lowercase();
    SERVICES.iter().any(|word| class.contains(word)) || path.starts_with("hbase:")
}

pub fn is_load(step: &Step) -> bool {
    matches!(step, Step::Assign(_, Operation::Load { .. }))
}

pub fn custom_format(function: &Function, fields: Option<&str>) -> Value {
    let fields = fields.map_or(Value::Null, text);
    record([("kind", text("custom")), ("pigFunction", text(spelled(function))), ("pigFields", fields)])
}

pub fn text_format(separator: &str) -> Value {
    let separator = if separator == "\t" { Value::Null } else { text(template(separator)) };
    record([("fieldSeparator", separator), ("null", text(""))])
}

/// The paths of a LOAD, which commas part, except inside a glob's braces.
fn paths(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_between = |c: char| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ',' && depth == 0
    };
    list.split(is_between).collect()
}

impl Lowering<'_, '_> {
    /// The loader or the storer of a statement.
    pub(super) fn storage_function(&mut self, using: Option<&Function>) -> Lowered<Function> {
        let function =
            self.resolve(using.unwrap_or(&Function { class: "PigStorage".into(), arguments: Vec::new() }))?;
        // It reads all partitions of a table, unless a FILTER follows it at once.
        if function.class.to_lowercase().contains("hcat") { no_component(&function.class) } else { Ok(function) }
    }

    /// Tells a Read or a Store where its rows lie.
    pub(super) fn locate(&mut self, draft: usize, path: &str, is_address: bool) {
        if is_address {
            return self.drafts[draft].node.set(&["format".into(), "pigAddress".into()], text(template(path)));
        }
        let default = |name: &str| self.script.parameters.open.get(name).and_then(Option::as_deref);
        let start = match Vec::from_iter(path.split(HOLE))[..] {
            // No path is empty, so such a default only asks for a value.
            ["", name, ""] if default(name) == Some("") => {
                self.required_parameters.insert(name.into());
                None
            }
            ["", name, ..] => default(name).filter(|start| !start.is_empty()),
            ref pieces => pieces.first().copied(),
        };
        self.has_relative_paths |= start.is_some_and(|start| !start.starts_with('/') && !start.contains(":/"));
        self.drafts[draft].node.set(&["location".into()], text(template(path)));
    }

    /// The separator of a PigStorage that does nothing but cut lines at it.
    pub(super) fn separator(&self, function: &Function) -> Option<String> {
        let has_own_lines =
            self.settings.keys().any(|key| key.contains("record.delimiter") || key.contains("compress"));
        let (given, options) = function.arguments.split_first().map_or(("\t", &[][..]), |(it, rest)| (it, rest));
        if function.class != "PigStorage" || has_own_lines || options.iter().any(|it| it.trim() != "-noschema") {
            return None;
        }
        let code = |prefix: &str, radix| u8::from_str_radix(given.strip_prefix(prefix)?, radix).ok().map(char::from);
        // Pig reads the digits after `\\u` as decimal.
        let separator = given.parse().ok().or(code("\\x", 16)).or(code("\\u", 10)).or((given == "\\t").then_some('\t'));
        let is_parameter = given.strip_prefix(HOLE[0]).is_some_and(|rest| rest.find(HOLE[1]) == Some(rest.len() - 3));
        match separator {
            Some(c) => (c.is_ascii() && !matches!(c, '\n' | '\r')).then(|| c.into()),
            None => is_parameter.then(|| given.into()),
        }
    }

    pub(super) fn load(
        &mut self,
        alias: &str,
        path: &str,
        using: Option<&Function>,
        schema: &[Declared],
    ) -> Lowered<Relation> {
        let function = self.storage_function(using)?;
        let load = self.loads;
        self.loads += 1;
        let used = self.lessons.uses.get(&load).cloned().unwrap_or_default();
        let has_bytes = schema.is_empty() || schema.iter().any(|field| field.data_type == Type::Bytes);
        let is_plain = |field: &Declared| !matches!(field.data_type, Type::Tuple(_) | Type::Bag(_) | Type::Map(_));
        let is_portable =
            schema.iter().all(is_plain) && used.names.is_empty() && !(has_bytes && self.lessons.keeps_bytes);
        let separator = self.separator(&function).filter(|_| is_portable);
        let is_lines = function.class == "TextLoader" && schema.len() <= 1 && is_portable;
        let is_lines = is_lines && schema.iter().all(|line| matches!(line.data_type, Type::Text | Type::Bytes));

        let is_text = separator.is_some() || is_lines;
        let untyped = if is_text { Ty::Bytes } else { Ty::Unknown };
        let (mut fields, mut node) = (declared_fields(schema)?, Vec::new());
        let knows_columns = self.lessons.knows_uses && !used.is_whole && used != Use::default();
        if is_lines {
            fields.resize(1, Field::unnamed("line", Term::column("line", Ty::Bytes)));
            let format = [("fieldSeparator", text(NO_SEPARATOR)), ("null", text("\u{1e}"))];
            node.push(("format", record(format)));
        } else if schema.is_empty() && !knows_columns {
            let single = separator.as_ref().map(|it| it.parse().or_else(|_| no_component(template(it)))).transpose()?;
            let row = Term::column("row", Ty::Row(Row { load: Some(load), separator: single }));
            let label = if is_text { "line" } else { "record" };
            fields.push(Field { name: ALL_FIELDS.into(), label: label.into(), term: row.never_null() });
            node.push((
                "format",
                if is_text { text_format(NO_SEPARATOR) } else { custom_format(&function, Some("row")) },
            ));
        } else {
            if schema.is_empty() {
                let label = |index| if is_text { format!("field_{index}") } else { format!("${index}") };
                let term = Term::column("field", Ty::Unknown);
                fields.extend((0..used.width).map(|index| Field::unnamed(&label(index), term.clone())));
                fields.extend(used.names.iter().map(|name| Field::new(name, term.clone())));
                self.remark(Finding::guessed_columns(alias, joined(fields.iter().map(|field| &field.label), ", ")));
            }
            let custom = || custom_format(&function, schema.is_empty().then_some("name"));
            node.push(("format", separator.as_deref().map_or_else(custom, text_format)));
            node.extend(is_text.then(|| ("invalid", text("pig"))));
        }
        for field in &mut fields {
            field.term.ty = if field.term.ty.is(&Ty::Unknown) { untyped.clone() } else { field.term.ty.clone() };
            field.term.may_be_empty = !is_text || is_lines;
            field.term.is_nullable &= !is_lines;
        }
        let fields = self.placed(&fields)?;
        if schema.is_empty()
            && !is_text
            && used.names.iter().any(|name| knows_columns && !fields.iter().any(|it| it.label == *name))
        {
            return Err(Finding::too_intricate().into());
        }
        let column = |field: &Field| record([("name", text(&field.label)), ("type", text(field.term.ty.hive()))]);
        node.push(("columns", Value::list(fields.iter().map(column))));
        Ok(Relation { fields, ..self.reads(alias, path, is_address(&function, path), node)? })
    }

    /// A Read for each path, and their union.
    fn reads(&mut self, alias: &str, list: &str, is_address: bool, node: Vec<(&str, Value)>) -> Lowered<Relation> {
        let (paths, mut reads) = (if is_address { vec![list] } else { paths(list) }, Vec::new());
        for (number, path) in (1..).zip(&paths) {
            self.spend(node.iter().map(|(_, value)| 16 * value.items().len()).sum())?;
            let wanted = if paths.len() == 1 { alias.into() } else { eco_format!("{alias}_{number}") };
            let read = self.add(&wanted, "read", &[], node.iter().cloned());
            self.locate(read.draft, path, is_address);
            self.drafts[read.draft].after = self.files.before_load(path);
            self.spend(16 * self.drafts[read.draft].after.len())?;
            reads.push(read);
        }
        Ok(if reads.len() == 1 { reads.remove(0) } else { self.add(alias, "unionAll", &Vec::from_iter(&reads), []) })
    }
}

//! Tells statements apart, and reads those that write rows.

use drover_compiler::syntax::{Operator, Syntax, Token};

use super::*;
use crate::builder::{record, text};

/// They change no table's rows or columns.
const HARMLESS: [&str; 12] =
    ["ANALYZE", "COMMIT", "DESC", "DESCRIBE", "EXPLAIN", "GRANT", "LIST", "RELOAD", "RESET", "REVOKE", "SHOW", "SET"];
#[rustfmt::skip]
const OTHERS: [&str; 22] = [
    "ABORT", "ADD", "ALTER", "COMPILE", "CREATE", "DELETE", "DFS", "DROP", "EXIT", "EXPORT", "IMPORT", "KILL", "LOAD",
    "LOCK", "MSCK", "QUIT", "ROLLBACK", "SOURCE", "START", "TRUNCATE", "UNLOCK", "!",
];
/// Each row of VALUES takes a node.
const MOST_ROWS: usize = 20;

pub fn parse_statement(text: &str) -> Outcome<Statement> {
    if let Some((key, value)) = setting(text) {
        return Ok(Statement::Setting { key: key.into(), value: value.into() });
    }
    Parser { cursor: Cursor::in_script(text, 0), depth: 0 }.statement(text)
}

/// The key and the value of a SET, which has no quoting.
pub fn setting(text: &str) -> Option<(&str, &str)> {
    let (word, rest) = text.split_at_checked(3)?;
    let is_set = word.eq_ignore_ascii_case("SET") && rest.starts_with(char::is_whitespace);
    is_set.then(|| rest.split_once('=')).flatten().map(|(key, value)| (key.trim(), value.trim()))
}

impl Parser<'_> {
    fn statement(&mut self, whole: &str) -> Outcome<Statement> {
        let (first, second) = (self.cursor.clone(), self.peek());
        let statement = if self.at_any(&["SELECT", "WITH", "FROM", "INSERT", "("]) {
            self.writing()?
        } else if self.eat("USE") {
            Statement::Use(self.glued_name()?)
        } else if self.at("ADD") && second.at("JAR") {
            let path = whole[second.span.end as usize..].trim();
            let is_one_jar = !path.contains(char::is_whitespace) && (path.ends_with(".jar") || path.ends_with('}'));
            return Ok(if is_one_jar { Statement::Resource(path.into()) } else { Statement::Other(Effect::None) });
        } else if self.at("ADD") || self.at_any(&HARMLESS) {
            return Ok(Statement::Other(Effect::None));
        } else if self.at_any(&["UPDATE", "MERGE"]) || self.at("DELETE") && second.at("FROM") {
            return self.lacks(self.text);
        } else if self.eat("CREATE") {
            self.creation()?
        } else if self.at_any(&["DROP", "ALTER"]) && (second.at("TABLE") || second.at("VIEW")) {
            self.cursor = second.peek();
            self.phrase(&["IF", "EXISTS"])?;
            let table = self.table_name()?;
            let changes_columns = self.at_any(&["CHANGE", "REPLACE", "RENAME", "AS"]) || self.peek().at("COLUMNS");
            if first.at("ALTER") {
                return Ok(Statement::Other(if changes_columns { Effect::Redefines(table) } else { Effect::Any }));
            }
            self.eat("PURGE");
            Statement::Other(Effect::Redefines(table))
        } else if self.at_any(&OTHERS) || self.token == Token::Parameter {
            return Ok(Statement::Other(Effect::Any));
        } else if self.token == Token::Stray {
            return Err(self.expected("a name").into());
        } else {
            return refuse(self.span, Finding::unknown_statement(self.text));
        };
        self.end().map(|()| statement)
    }

    fn writing(&mut self) -> Outcome<Statement> {
        let with = self.with()?;
        if !self.eat("FROM") {
            let target = self.at("INSERT").then(|| self.insert().map(Box::new)).transpose()?;
            let mut query = if target.is_some() && self.at("VALUES") { self.values()? } else { self.query()? };
            query.with.splice(..0, with);
            return Ok(Statement::Query(Box::new(query), target));
        }
        let from = self.joins()?;
        if !self.at("INSERT") {
            let first = Operand::Select(Box::new(self.select(from)?));
            return Ok(Statement::Query(Box::new(self.query_from(with, first)?), None));
        }
        let mut branches = Vec::new();
        while self.at("INSERT") {
            branches.push((self.insert()?, self.select(Vec::new())?, self.tail()?));
        }
        if let Some((_, select, _)) = branches.iter().find(|(_, select, _)| !select.from.is_empty()) {
            return refuse(select.from[0].span, Finding::expected("WHERE", "FROM"));
        }
        Ok(match <[_; 1]>::try_from(branches) {
            Ok([(target, select, tail)]) => {
                let first = Operand::Select(Box::new(Select { from, ..select }));
                Statement::Query(Box::new(Query { with, first, others: Vec::new(), tail }), Some(Box::new(target)))
            }
            Err(branches) => Statement::Inserts { with, from, branches },
        })
    }

    /// From INSERT up to its query.
    fn insert(&mut self) -> Outcome<Target> {
        self.advance();
        let mode = if self.eat("OVERWRITE") { "OVERWRITE" } else { self.expect("INTO").map(|()| "INTO")? };
        let is_local = mode == "OVERWRITE" && self.phrase(&["LOCAL", "DIRECTORY"])?;
        let (mut table, mut location, mut partition_keys) = (None, None, Vec::new());
        let kind = if is_local || mode == "OVERWRITE" && self.eat("DIRECTORY") {
            location = Some(self.literal()?);
            if is_local { "LOCAL DIRECTORY" } else { "DIRECTORY" }
        } else {
            if !self.eat("TABLE") && mode == "OVERWRITE" {
                return Err(self.expected("`TABLE`").into());
            }
            table = Some(self.table_name()?);
            partition_keys = self.partition().unwrap_or_default();
            "TABLE"
        };
        let first = self.span;
        while !self.at_body() {
            let is_clause = self.span != first || self.at_any(&["(", "PARTITION", "IF", "ROW", "STORED"]);
            if !is_clause || self.token == Token::End {
                return Err(self.expected("`SELECT`").into());
            }
            self.skip()?;
        }
        let clauses = if self.span == first { Span::default() } else { first.to(self.last) };
        let words = ["INSERT", mode, kind].join(" ");
        Ok(Target { words, table, location, partition_keys, clauses, keeps_columns: false })
    }

    pub(super) fn at_body(&self) -> bool {
        self.at_any(&["SELECT", "VALUES", "FROM", "MAP", "REDUCE"]) && !self.peek().at("KEYS")
            || self.at("WITH") && !self.peek().at("SERDEPROPERTIES")
            || self.at_subquery()
            || self.at("(") && self.peek().at("(")
    }

    /// A PARTITION clause as a Store's keys. One with more than names and plain values is left unread.
    fn partition(&mut self) -> Option<Vec<Value>> {
        let mut ahead = Parser { cursor: self.cursor.clone(), depth: self.depth };
        let key = |it: &mut Parser| {
            let name = it.name()?;
            let (data_type, value) = match it.eat("=") {
                false => ("string", Value::Null),
                true if it.token == Token::Text => ("string", text(it.literal()?)),
                true if it.token == Token::Parameter || it.text.parse::<u64>().is_ok() => {
                    let span = it.advance();
                    ("bigint", text(it.source(span)))
                }
                true => return it.lacks(it.text),
            };
            Ok(record([("name", text(name)), ("type", data_type.into()), ("value", value)]))
        };
        let keys = ahead.eat("PARTITION").then(|| ahead.in_brackets(|it| it.list(key)).ok())??;
        self.cursor = ahead.cursor;
        Some(keys)
    }

    /// VALUES as a union of its rows, where that gives each value the same type.
    fn values(&mut self) -> Outcome<Query> {
        let span = self.advance();
        let rows = self.list(|it| it.in_brackets(|it| it.list(Self::value)))?;
        let form = |value: &Ast| {
            let value = if value.syntax == Syntax::Operator(Operator::Negate) { &value.operands[0] } else { value };
            let spelling = self.source(value.span);
            match value.syntax {
                Syntax::Number => {
                    spelling.trim_start_matches(|c: char| c.is_ascii_digit()).replace(char::is_numeric, "0")
                }
                Syntax::Text => "'".into(),
                Syntax::Boolean(_) => "true".into(),
                _ => spelling.into(),
            }
        };
        let is_alike = |column: usize| {
            let mut forms =
                rows.iter().filter_map(|row| row.get(column)).filter(|it| it.syntax != Syntax::Null).map(form);
            forms.next().is_none_or(|first| forms.all(|other| other == first))
        };
        if rows.len() > MOST_ROWS || !(0..rows[0].len()).all(is_alike) {
            return refuse(span, Finding::no_component("VALUES"));
        }
        let select = |row: Vec<Ast>| {
            let items = row.into_iter().map(|value| Item { value, names: Vec::new() }).collect();
            Operand::Select(Box::new(Select { span, items, ..Select::default() }))
        };
        let mut others: Vec<_> = rows.into_iter().map(|row| (SetOperator::UnionAll, span, select(row))).collect();
        Ok(Query { with: Vec::new(), first: others.remove(0).2, others, tail: Tail::default() })
    }
}

//! What follows CREATE.

use drover_compiler::syntax::Token;
use drover_compiler::{Column, Type};

use super::*;
use crate::builder::{record, text};

/// What the clauses of a table say.
#[derive(Default)]
struct Layout {
    partition_keys: Vec<(Column, Value)>,
    format: Vec<(&'static str, Value)>,
    location: Option<EcoString>,
    serde: Option<EcoString>,
    /// There is a clause that a Read has no field for.
    is_special: bool,
}

const MARKS: [(&[&str], &str); 4] = [
    (&["FIELDS", "TERMINATED", "BY"], "fieldSeparator"),
    (&["COLLECTION", "ITEMS", "TERMINATED", "BY"], "itemSeparator"),
    (&["MAP", "KEYS", "TERMINATED", "BY"], "keySeparator"),
    (&["NULL", "DEFINED", "AS"], "null"),
];

impl Parser<'_> {
    pub(super) fn creation(&mut self) -> Outcome<Statement> {
        let mut words = vec!["CREATE"];
        for word in ["OR", "REPLACE", "TEMPORARY", "TRANSACTIONAL", "MANAGED", "EXTERNAL", "MATERIALIZED"] {
            words.extend(self.eat(word).then_some(word));
        }
        if words == ["CREATE", "TEMPORARY"] && (self.eat("FUNCTION") || self.eat("MACRO")) {
            let name = self.name()?;
            let class = self.eat("AS").then(|| self.literal()).transpose()?;
            if self.at("USING") || class.is_none() {
                return self.rest().map(|_| Statement::Function { name, class: None });
            }
            return Ok(Statement::Function { name, class });
        }
        let Some(kind) = ["TABLE", "VIEW"].into_iter().find(|word| self.eat(word)) else { return self.rest() };
        words.push(kind);
        words.extend(self.phrase(&["IF", "NOT", "EXISTS"])?.then_some("IF NOT EXISTS"));
        let (table, first) = (self.table_name()?, self.span);
        let columns = if self.at("(") && kind == "TABLE" { self.columns()? } else { None };
        let layout = self.layout()?;
        if self.at("AS") {
            let clauses = if self.span == first { Span::default() } else { first.to(self.last) };
            let keeps_columns = !layout.is_special || !self.source(clauses).contains('(') && layout.serde.is_none();
            let (words, table) = (words.join(" "), Some(table));
            let target = Target { words, table, location: None, partition_keys: Vec::new(), clauses, keeps_columns };
            self.advance();
            return Ok(Statement::Query(Box::new(self.query()?), Some(Box::new(target))));
        }
        let Some(columns) = columns else { return Ok(Statement::Other(Effect::Redefines(table))) };
        let is_plain = words[1] == "EXTERNAL" && !layout.is_special && layout.partition_keys.is_empty();
        let read = layout.location.filter(|_| is_plain).map(|location| {
            let is_text = layout.format.iter().all(|(field, _)| *field != "kind");
            let usual = is_text.then(|| ("fieldSeparator", "\u{1}".into()));
            vec![
                ("table", text(table.to_string())),
                ("location", text(location)),
                ("format", Value::object(usual.into_iter().chain(layout.format))),
                ("columns", Value::list(columns.iter().map(|(_, declared)| declared.clone()))),
                ("invalid", "null".into()),
            ]
        });
        // Whatever the types, this SerDe gives text.
        let is_text = layout.serde.is_some_and(|serde| serde.to_lowercase().contains("csv"));
        let typed =
            |(column, _): (Column, _)| if is_text { Column { data_type: Type::String, ..column } } else { column };
        let keys = layout.partition_keys.into_iter().map(|(key, _)| key);
        let columns = columns.into_iter().map(typed).chain(keys).collect();
        Ok(Statement::Define(Box::new(Definition { table, columns, read })))
    }

    /// The rest of a statement that creates something else.
    fn rest(&mut self) -> Outcome<Statement> {
        while self.token != Token::End {
            self.skip()?;
        }
        Ok(Statement::Other(Effect::None))
    }

    /// Each column, also as a Read declares it. `None` if they are not all spelled out in types that Drover has.
    fn columns(&mut self) -> Outcome<Option<Vec<(Column, Value)>>> {
        let (mut ahead, mut columns) = (self.cursor.clone(), Vec::new());
        let whole = ahead.subquery().map(|list| self.source(list.span).to_lowercase()).unwrap_or_default();
        let is_odd = |it: &mut Cursor| it.token == Token::Parameter || it.at("uniontype");
        let mut tokens = self.cursor.clone();
        while (whole.contains("${") || whole.contains("uniontype")) && tokens.span.start < ahead.last.end {
            if is_odd(&mut tokens) {
                self.cursor = ahead;
                return Ok(None);
            }
            tokens.advance();
        }
        self.in_brackets(|it| it.list(|it| it.column().map(|column| columns.extend(column))))?;
        Ok(Some(columns))
    }

    /// `None` for a constraint.
    fn column(&mut self) -> Outcome<Option<(Column, Value)>> {
        let is_constraint = self.at("CONSTRAINT")
            || self.at_any(&["PRIMARY", "FOREIGN"]) && self.peek().at("KEY")
            || self.at_any(&["UNIQUE", "CHECK"]) && self.peek().at("(");
        let column = match is_constraint {
            true => None,
            false => Some(Column { name: self.name()?, data_type: self.data_type()? }),
        };
        let mut comment = Value::Null;
        let constraints = ["NOT", "PRIMARY", "UNIQUE", "DEFAULT", "CHECK", "CONSTRAINT", "REFERENCES"];
        let has_constraint = is_constraint || self.at_any(&constraints);
        while self.at("COMMENT") || has_constraint && !self.at_any(&[",", ")"]) {
            if self.eat("COMMENT") { comment = text(self.literal()?) } else { self.skip()? }
        }
        Ok(column.map(|column| {
            let fields =
                [("name", text(&column.name)), ("type", text(column.data_type.to_string())), ("comment", comment)];
            (column, record(fields))
        }))
    }

    /// The clauses, up to the end or the AS before a query.
    fn layout(&mut self) -> Outcome<Layout> {
        let mut layout = Layout::default();
        while self.token != Token::End && !self.at("AS") {
            if self.at("PARTITIONED") && !self.has_query() && self.phrase(&["PARTITIONED", "BY"])? {
                let keys = self.columns()?;
                layout.is_special |= keys.is_none();
                layout.partition_keys = keys.unwrap_or_default();
            } else if self.phrase(&["ROW", "FORMAT"])? {
                layout.serde = self.eat("SERDE").then(|| self.literal()).transpose()?;
                layout.is_special |= !self.eat("DELIMITED");
            } else if let Some((words, field)) = MARKS.into_iter().find(|(words, _)| self.at(words[0])) {
                self.phrase(words)?;
                let mark = self.literal()?;
                // Hive takes one byte of a separator, and a number for the byte itself.
                layout.is_special |= field != "null" && (mark.len() != 1 || mark.parse::<u8>().is_ok());
                layout.format.push((field, text(mark)));
            } else if self.phrase(&["LINES", "TERMINATED", "BY"])? {
                layout.is_special |= self.literal()? != "\n";
            } else if self.at("STORED") && self.peek().at("AS") && self.phrase(&["STORED", "AS"])? {
                let kind = ["orc", "parquet"].into_iter().find(|word| self.eat(word));
                layout.is_special |=
                    kind.is_none() && !self.eat("TEXTFILE") || kind.is_some() && !layout.format.is_empty();
                layout.format.extend(kind.map(|kind| ("kind", kind.into())));
            } else if self.eat("LOCATION") {
                layout.location = Some(self.literal()?);
            } else if self.eat("TBLPROPERTIES") {
                self.in_brackets(|it| it.list(|it| it.property(&mut layout)))?;
            } else if self.at_any(&["CREATE", "INSERT", "DROP", "ALTER", "SELECT", "LOAD"]) {
                return Err(self.expected("`;`").into());
            } else {
                layout.is_special = true;
                self.skip()?;
            }
        }
        Ok(layout)
    }

    /// Whether the partition keys are only named, as they are before a query.
    fn has_query(&self) -> bool {
        let after_name = self.peek().peek().peek().peek();
        after_name.at(",") || after_name.at(")")
    }

    fn property(&mut self, layout: &mut Layout) -> Outcome<()> {
        let key = self.literal()?;
        self.expect("=")?;
        match (key.as_str(), self.literal()?.parse::<u32>()) {
            ("skip.header.line.count", Ok(1)) => layout.format.push(("header", true.into())),
            _ => layout.is_special = true,
        }
        Ok(())
    }
}

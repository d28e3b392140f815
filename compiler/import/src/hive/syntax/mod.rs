//! HiveQL's statements. Expressions and types are the compiler's, and spans count from the start of the statement.

mod definition;
mod query;
mod statement;

use drover_compiler::plan::Schema;
use drover_compiler::syntax::{Ast, Cursor, SyntaxError, Token, folded, unquote_name};
use drover_compiler::{Span, Value};
use ecow::EcoString;

use crate::limits;
use crate::report::Finding;

pub use statement::{parse_statement, setting};

/// In lower case, and without backticks.
pub type Name = EcoString;

/// Why a statement does not become components, and the byte of it that is to blame.
pub struct Refusal {
    pub at: usize,
    pub why: Finding,
}

pub type Outcome<T> = Result<T, Box<Refusal>>;

pub fn refuse<T>(span: Span, why: Finding) -> Outcome<T> {
    Err(Box::new(Refusal { at: span.start as usize, why }))
}

impl From<Box<SyntaxError>> for Box<Refusal> {
    fn from(error: Box<SyntaxError>) -> Self {
        let why = match error.replacement {
            Some(meant) => Finding::misspelt(error.problem.message(), meant),
            None => Finding::syntax(error.problem.message(), error.problem.help()),
        };
        Box::new(Refusal { at: error.span.start as usize, why })
    }
}

pub enum Statement {
    Query(Box<Query>, Option<Box<Target>>),
    /// `FROM ... INSERT ... INSERT ...`
    Inserts {
        with: Vec<Cte>,
        from: Vec<Joined>,
        branches: Vec<(Target, Select, Tail)>,
    },
    Define(Box<Definition>),
    Setting {
        key: EcoString,
        value: EcoString,
    },
    Resource(EcoString),
    /// A macro has no class, and neither has a function that brings its own jar.
    Function {
        name: Name,
        class: Option<EcoString>,
    },
    Use(Name),
    Other(Effect),
}

/// What a statement that stays as it is may do to the tables.
pub enum Effect {
    None,
    Redefines(TableName),
    /// It may change any rows or files.
    Any,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TableName {
    pub database: Option<Name>,
    pub name: Name,
}

impl TableName {
    /// `name` or `database.name`. A dot in the name of a parameter parts nothing.
    pub fn of(whole: Name) -> Self {
        let mut is_in_parameter = false;
        let dot = whole.find(|c| {
            is_in_parameter = c == '{' || is_in_parameter && c != '}';
            c == '.' && !is_in_parameter
        });
        match dot {
            Some(dot) => Self { database: Some(whole[..dot].into()), name: whole[dot + 1..].into() },
            None => Self { database: None, name: whole },
        }
    }

    /// A name without a database may be in any.
    pub fn may_be(&self, other: &Self) -> bool {
        self.name == other.name && self.database.as_ref().zip(other.database.as_ref()).is_none_or(|(a, b)| a == b)
    }
}

impl std::fmt::Display for TableName {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.database.iter().try_for_each(|database| write!(f, "{database}."))?;
        f.write_str(&self.name)
    }
}

/// Where the rows of a query go.
pub struct Target {
    /// As a Store's `statement`.
    pub words: String,
    pub table: Option<TableName>,
    pub location: Option<EcoString>,
    pub partition_keys: Vec<Value>,
    pub clauses: Span,
    /// It creates a table whose columns are the query's.
    pub keeps_columns: bool,
}

/// CREATE TABLE, with columns.
pub struct Definition {
    pub table: TableName,
    /// The partition keys come last.
    pub columns: Schema,
    /// The fields of a Read that defines the same table, if there is one.
    pub read: Option<Vec<(&'static str, Value)>>,
}

pub struct Query {
    pub with: Vec<Cte>,
    pub first: Operand,
    pub others: Vec<(SetOperator, Span, Operand)>,
    pub tail: Tail,
}

pub struct Cte {
    pub name: Name,
    pub columns: Vec<Name>,
    pub query: Query,
    pub span: Span,
}

pub enum Operand {
    Select(Box<Select>),
    Query(Box<Query>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum SetOperator {
    UnionAll,
    Union,
    Intersect,
    Except,
}

#[derive(Default)]
pub struct Select {
    pub span: Span,
    pub distinct: bool,
    pub items: Vec<Item>,
    pub from: Vec<Joined>,
    pub condition: Option<Ast>,
    pub keys: Vec<Ast>,
    pub grouping: Option<Grouping>,
    pub having: Option<Ast>,
    /// Each as a call with OVER.
    pub windows: Vec<(Name, Ast)>,
    pub qualify: Option<Ast>,
}

pub struct Item {
    pub value: Ast,
    /// Several, for a function that gives rows.
    pub names: Vec<Name>,
}

pub enum Grouping {
    Named(&'static str),
    Sets(Vec<Vec<Ast>>),
}

/// The sorts and the limit at the end of a query.
#[derive(Default)]
pub struct Tail {
    /// Each under its field in a Sort.
    pub sorts: Vec<(&'static str, Vec<SortKey>)>,
    pub limit: Option<Span>,
}

pub struct SortKey {
    pub value: Ast,
    pub descending: bool,
    pub nulls_first: bool,
}

/// An item of FROM, and how it is joined to those before it.
pub struct Joined {
    /// As a Join's `type`. A comma and CROSS JOIN are `inner`.
    pub kind: &'static str,
    pub table: Table,
    pub alias: Option<Name>,
    pub views: Vec<View>,
    pub on: Option<Ast>,
    pub using: Vec<Name>,
    pub span: Span,
}

pub enum Table {
    Named(TableName),
    Query(Box<Query>),
    Joins(Vec<Joined>),
}

pub struct View {
    pub outer: bool,
    pub call: Ast,
    pub alias: Name,
    pub names: Vec<Name>,
}

pub fn name_of(spelling: &str) -> Name {
    folded(&unquote_name(spelling)).as_ref().into()
}

/// The query between the brackets at `span`, which lie inside `depth` others.
pub fn parse_subquery(text: &str, span: Span, depth: usize) -> Outcome<Query> {
    Parser { cursor: Cursor::in_script(text, span.start as usize), depth }.bracketed_query()
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    depth: usize,
}

impl<'a> std::ops::Deref for Parser<'a> {
    type Target = Cursor<'a>;

    fn deref(&self) -> &Cursor<'a> {
        &self.cursor
    }
}

impl std::ops::DerefMut for Parser<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.cursor
    }
}

impl Parser<'_> {
    fn at_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.at(word))
    }

    /// If the first of the words is next, all must follow.
    fn phrase(&mut self, words: &[&str]) -> Outcome<bool> {
        let is_next = self.eat(words[0]);
        words[1..].iter().filter(|_| is_next).try_for_each(|word| self.expect(word))?;
        Ok(is_next)
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Outcome<T>) -> Outcome<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn in_brackets<T>(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        self.expect("(")?;
        let inside = self.deeper(parse)?;
        self.expect(")")?;
        Ok(inside)
    }

    fn deeper<T>(&mut self, parse: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.depth >= limits::QUERY_NESTING {
            return refuse(self.span, Finding::too_deep(limits::QUERY_NESTING));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn value(&mut self) -> Outcome<Ast> {
        // The compiler would take these for the names of columns.
        if self.at_any(&["FROM", "WHERE", "JOIN", "ON"]) || self.at_any(&["GROUP", "ORDER"]) && self.peek().at("BY") {
            return Err(self.expected("a value").into());
        }
        Ok(self.expression()?)
    }

    fn value_after(&mut self, word: &str) -> Outcome<Option<Ast>> {
        self.eat(word).then(|| self.value()).transpose()
    }

    fn name(&mut self) -> Outcome<Name> {
        if !matches!(self.token, Token::Word | Token::QuotedName) {
            return Err(self.expected("a name").into());
        }
        let name = name_of(self.text);
        self.advance();
        Ok(name)
    }

    /// A name that parameters may be a part of, as in `tmp_${day}`. Their own names keep their letter case.
    fn glued_name(&mut self) -> Outcome<Name> {
        let is_part =
            |it: &Self| matches!(it.token, Token::Word | Token::QuotedName | Token::Parameter | Token::Number);
        let mut name = Name::new();
        while is_part(self) && (name.is_empty() || self.span.start == self.last.end) {
            let part = unquote_name(self.text);
            name.push_str(&if part.contains("${") { part.as_ref().into() } else { folded(&part) });
            self.advance();
        }
        if name.is_empty() { Err(self.expected("a name").into()) } else { Ok(name) }
    }

    fn table_name(&mut self) -> Outcome<TableName> {
        let first = self.glued_name()?;
        if self.eat(".") {
            return Ok(TableName { database: Some(first), name: self.glued_name()? });
        }
        Ok(TableName::of(first))
    }

    /// The value of a literal in quotes.
    fn literal(&mut self) -> Outcome<EcoString> {
        if self.token != Token::Text {
            return Err(self.expected("`'`").into());
        }
        let mut value = String::new();
        while self.token == Token::Text {
            // Once the escapes are gone, these would begin or spoil a parameter.
            if ["$\\", "\\$", "\\044", "\\u0024"].iter().any(|escape| self.text.contains(escape))
                && self.text.contains('{')
            {
                return self.lacks(self.text);
            }
            drover_compiler::syntax::strings::unescape(&self.text[1..self.text.len() - 1], &mut value);
            self.advance();
        }
        Ok(value.into())
    }

    /// Passes one token, or all up to the bracket that closes it.
    fn skip(&mut self) -> Outcome<()> {
        match self.text {
            "(" => drop(self.subquery()?),
            "" | ")" => return Err(self.expected("a value").into()),
            _ => drop(self.advance()),
        }
        Ok(())
    }

    fn end(&self) -> Outcome<()> {
        if self.token == Token::End { Ok(()) } else { Err(self.expected("`;`").into()) }
    }

    fn lacks<T>(&self, what: &str) -> Outcome<T> {
        refuse(self.span, Finding::no_component(what))
    }
}

//! Pig's values as HiveQL, with the types that Pig gives them.

use std::rc::Rc;

use drover_compiler::quote_name;
use ecow::{EcoString, eco_format};
use foldhash::HashMap;

use super::bags::Query;
use crate::pig::script::ast::Name;
use crate::pig::script::parameters::{HOLE, is_mark};

/// Stands in a term for what cannot be written, such as a bag that a Group By never makes.
pub const UNWRITABLE: &str = "\u{fde2}";

/// From the loosest binding to the tightest.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Rank {
    Or,
    And,
    Not,
    Test,
    Sum,
    Product,
    Atom,
    Column,
    Literal,
}

#[derive(Clone)]
pub enum Ty {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Text,
    /// A field of a text file that has no type. It is a string to the workflow.
    Bytes,
    /// A datetime, as the clocks show it.
    Moment,
    /// What only Pig finds out, from a loader or a function.
    Unknown,
    /// A struct, whose fields' terms are their names. If the term has no text, the fields are values of their own.
    Tuple(Rc<[Field]>),
    Bag(Rc<Bag>),
    Map(Rc<Ty>),
    /// All fields of a LOAD or a FLATTEN that declares none.
    Row(Row),
}

#[derive(Clone, Copy)]
pub struct Row {
    /// Counts the script's LOADs. A flattened call is none.
    pub load: Option<usize>,
    /// With one it is a line of text, and else the tuple of a loader.
    pub separator: Option<char>,
}

#[derive(Clone)]
pub struct Bag {
    /// Their terms are about one item.
    pub fields: Rc<[Field]>,
    /// Whether the items are the values of the only field, and no structs.
    pub is_plain: bool,
    /// How it is made, where more can be added to that.
    pub query: Option<Query>,
}

#[derive(Clone)]
pub struct Field {
    /// Pig's name for it, which may be empty.
    pub name: Name,
    /// What its column would be called.
    pub label: EcoString,
    pub term: Term,
}

#[derive(Clone)]
pub struct Term {
    pub sql: EcoString,
    pub rank: Rank,
    pub ty: Ty,
    pub is_nullable: bool,
    /// PigStorage reads no empty text, and writes it as null.
    pub may_be_empty: bool,
}

impl Ty {
    /// Its place among the numbers, from the narrowest.
    pub fn width(&self) -> Option<usize> {
        [Self::Int, Self::Long, Self::Float, Self::Double].iter().position(|number| number.is(self))
    }

    /// Whether the two are of one kind, whatever their parts.
    pub fn is(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    pub fn fields(&self) -> &[Field] {
        match self {
            Self::Tuple(fields) => fields,
            Self::Bag(bag) => &bag.fields,
            _ => &[],
        }
    }

    pub fn is_complex(&self) -> bool {
        matches!(self, Self::Tuple(_) | Self::Bag(_) | Self::Map(_) | Self::Row(_))
    }

    /// Whether a cast to a string spells it as Pig does.
    pub fn has_plain_text(&self) -> bool {
        self.width().is_some() || matches!(self, Self::Null | Self::Boolean | Self::Text | Self::Bytes)
    }

    pub fn holds(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.fields().iter().any(|field| field.term.ty.holds(test))
    }

    /// Grows with its parts, and faster with its depth, so one limit holds both in check.
    pub fn weight(&self) -> usize {
        1 + self.fields().iter().map(|field| field.term.ty.weight()).sum::<usize>() * 5 / 4
    }

    pub fn hive(&self) -> EcoString {
        let record = |fields: &[Field]| {
            let fields = leaves(fields).into_iter().map(|it| format!("{}:{}", it.term.sql, it.term.ty.hive()));
            eco_format!("struct<{}>", joined(fields, ","))
        };
        EcoString::from(match self {
            Self::Boolean => "boolean",
            Self::Int => "int",
            Self::Long => "bigint",
            Self::Float => "float",
            Self::Double => "double",
            Self::Moment => "timestamp",
            Self::Null | Self::Text | Self::Bytes | Self::Row(Row { separator: Some(_), .. }) => "string",
            Self::Unknown | Self::Row(_) => "unknown",
            Self::Tuple(fields) => return record(fields),
            Self::Bag(bag) if bag.is_plain => return eco_format!("array<{}>", bag.fields[0].term.ty.hive()),
            Self::Bag(bag) => return eco_format!("array<{}>", record(&bag.fields)),
            Self::Map(value) => return eco_format!("map<string,{}>", value.hive()),
        })
    }

    /// The same, where any part may be null or empty.
    pub fn loosened(&self) -> Self {
        let loosened = |field: &Field| field.with(field.term.loosened());
        match self {
            Self::Tuple(fields) => Self::Tuple(fields.iter().map(loosened).collect()),
            Self::Bag(bag) => Self::bag(bag.fields.iter().map(loosened).collect(), bag.is_plain),
            other => other.clone(),
        }
    }

    pub fn bag(fields: Rc<[Field]>, is_plain: bool) -> Self {
        Self::Bag(Bag { fields, is_plain, query: None }.into())
    }
}

impl Term {
    pub fn new(sql: impl Into<EcoString>, ty: Ty) -> Self {
        Self { sql: sql.into(), rank: Rank::Atom, ty, is_nullable: true, may_be_empty: true }
    }

    pub fn literal(sql: impl Into<EcoString>, ty: Ty) -> Self {
        let rank = Rank::Literal;
        Self { rank, is_nullable: ty.is(&Ty::Null), may_be_empty: false, ..Self::new(sql, ty) }
    }

    pub fn null() -> Self {
        Self::literal("NULL", Ty::Null)
    }

    pub fn int(value: impl std::fmt::Display) -> Self {
        Self::literal(eco_format!("{value}"), Ty::Int)
    }

    pub fn text(text: &str) -> Self {
        let may_be_empty = text.split(HOLE).step_by(2).all(str::is_empty);
        Self { may_be_empty, ..Self::literal(quoted(text), Ty::Text) }
    }

    pub fn column(name: &str, ty: Ty) -> Self {
        Self { rank: Rank::Column, ..Self::new(quote_name(name), ty) }
    }

    /// A tuple whose fields stay apart, since Pig's workflows cannot group or sort by a struct.
    pub fn tuple(fields: impl IntoIterator<Item = Field>) -> Self {
        Self::new("", Ty::Tuple(fields.into_iter().collect())).never_null()
    }

    pub fn is_apart(&self) -> bool {
        self.sql.is_empty()
    }

    pub fn never_null(self) -> Self {
        Self { is_nullable: false, ..self }
    }

    pub fn nullable(self) -> Self {
        Self { is_nullable: true, ..self }
    }

    pub fn loosened(&self) -> Self {
        Self { ty: self.ty.loosened(), is_nullable: !self.is_apart(), may_be_empty: true, ..self.clone() }
    }

    pub fn typed(self, ty: Ty) -> Self {
        Self { ty, ..self }
    }

    pub fn ranked(self, rank: Rank) -> Self {
        Self { rank, ..self }
    }

    /// The same value in the column `name`.
    pub fn in_column(&self, name: &str) -> Self {
        let ty = if let Ty::Bag(bag) = &self.ty { Ty::bag(bag.fields.clone(), bag.is_plain) } else { self.ty.clone() };
        Self { sql: quote_name(name), rank: Rank::Column, ty, ..*self }
    }

    /// The name of the column that it is.
    pub fn column_name(&self) -> &str {
        self.sql.trim_matches('`')
    }

    pub fn as_int(&self) -> Option<i64> {
        self.sql.parse().ok()
    }

    pub fn is_random(&self) -> bool {
        self.sql.contains("rand()")
    }

    pub fn is_writable(&self) -> bool {
        !self.sql.contains(is_mark) && (!self.is_apart() || self.ty.fields().iter().all(|it| it.term.is_writable()))
    }

    /// Its text, in brackets if it binds less tightly than `floor`.
    pub fn above(&self, floor: Rank) -> EcoString {
        if self.rank < floor { eco_format!("({})", self.sql) } else { self.sql.clone() }
    }

    /// `template` with each `#N` replaced by that argument. It is null only where one of those is.
    pub fn fill(template: &str, arguments: &[&Self], ty: Ty) -> Self {
        let (mut pieces, mut uses) = (template.split('#'), [0; 10]);
        let mut sql = EcoString::from(pieces.next().unwrap_or_default());
        for piece in pieces {
            let (index, after) = (usize::from(piece.as_bytes()[0] - b'0'), &piece[1..]);
            let is_enclosed = ["(", ", ", "THEN ", "ELSE "].iter().any(|it| sql.ends_with(it))
                && [")", ",", " AS ", " END", " WHEN", " ELSE"].iter().any(|it| after.starts_with(it));
            sql.push_str(&arguments[index].above(if is_enclosed { Rank::Or } else { Rank::Atom }));
            uses[index] += 1;
            sql.push_str(if uses[index] > 1 && arguments[index].is_random() { UNWRITABLE } else { "" });
            sql.push_str(after);
        }
        Self { is_nullable: arguments.iter().any(|it| it.is_nullable), ..Self::new(sql, ty) }
    }

    pub fn test(template: &str, arguments: &[&Self]) -> Self {
        Self::fill(template, arguments, Ty::Boolean).ranked(Rank::Test)
    }

    pub fn call(function: &str, arguments: &[Self], ty: Ty) -> Self {
        let sql = eco_format!("{function}({})", joined(arguments.iter().map(|it| &it.sql), ", "));
        Self { is_nullable: arguments.iter().any(|it| it.is_nullable), ..Self::new(sql, ty) }
    }

    pub fn infix(&self, sign: &str, other: &Self, rank: Rank, ty: Ty) -> Self {
        let tighter = [Rank::Sum, Rank::Product].into_iter().find(|it| *it > rank).unwrap_or(Rank::Atom);
        let sql = eco_format!(
            "{} {sign} {}",
            self.above(if rank < Rank::Sum { tighter } else { rank }),
            other.above(tighter)
        );
        Self { rank, is_nullable: self.is_nullable || other.is_nullable, ..Self::new(sql, ty) }
    }

    /// `AND` or `OR` of one or more.
    pub fn connect(word: &str, terms: &[Self]) -> Self {
        if let [only] = terms {
            return only.clone();
        }
        let rank = if word == "AND" { Rank::And } else { Rank::Or };
        let sql = joined(terms.iter().map(|term| term.above(rank)), &format!(" {word} "));
        Self { rank, is_nullable: terms.iter().any(|it| it.is_nullable), ..Self::new(sql, Ty::Boolean) }
    }

    pub fn not(&self) -> Self {
        Self { sql: eco_format!("NOT {}", self.above(Rank::Atom)), rank: Rank::Not, ..self.clone() }
    }

    pub fn cast(&self, to: &Ty) -> Self {
        let sql = eco_format!("CAST({} AS {})", self.sql, to.hive());
        Self { is_nullable: self.is_nullable, may_be_empty: self.ty.width().is_none(), ..Self::new(sql, to.clone()) }
    }

    /// The fields of a tuple, as values beside it.
    pub fn parts(&self) -> Vec<Field> {
        let member = |field: &Field| {
            let sql = eco_format!("{}.{}", self.above(Rank::Atom), field.term.sql);
            field.with(Term::new(sql, field.term.ty.clone()))
        };
        self.ty.fields().iter().map(|field| if self.is_apart() { field.clone() } else { member(field) }).collect()
    }
}

impl Field {
    pub fn new(name: &str, term: Term) -> Self {
        Self { name: name.into(), label: name.rsplit("::").next().unwrap_or(name).into(), term }
    }

    pub fn unnamed(label: &str, term: Term) -> Self {
        Self { name: Name::new(), label: label.into(), term }
    }

    pub fn with(&self, term: Term) -> Self {
        Self { name: self.name.clone(), label: self.label.clone(), term }
    }

    /// As a JOIN or a FLATTEN names it.
    pub fn qualified(mut self, owner: &str) -> Self {
        if !self.name.is_empty() {
            self.name = eco_format!("{}::{}", if owner.is_empty() { "null" } else { owner }, self.name);
        }
        self
    }

    /// The same, with `change` made to each field that has a term of its own.
    pub fn map(&self, change: &mut impl FnMut(&Self) -> Self) -> Self {
        match self.term.is_apart() {
            true => self.with(Term::tuple(self.term.ty.fields().iter().map(|part| part.map(change)))),
            false => change(self),
        }
    }
}

/// The fields that have terms of their own, which are the columns.
pub fn leaves(fields: &[Field]) -> Vec<&Field> {
    fn add<'a>(fields: &'a [Field], found: &mut Vec<&'a Field>) {
        for field in fields {
            if field.term.is_apart() { add(field.term.ty.fields(), found) } else { found.push(field) }
        }
    }
    let mut found = Vec::with_capacity(fields.len());
    add(fields, &mut found);
    found
}

/// The names of one node's columns, where letter case does not count.
#[derive(Default)]
pub struct Names(HashMap<EcoString, usize>);

impl Names {
    pub fn claim(&mut self, wanted: &str) -> EcoString {
        let mut name = EcoString::from(wanted);
        while self.0.contains_key(&name.to_lowercase()) {
            let number = self.0.entry(wanted.to_lowercase().into()).and_modify(|it| *it += 1).or_insert(2);
            name = eco_format!("{wanted}_{number}");
        }
        self.0.insert(name.to_lowercase(), 1);
        name
    }
}

/// The fields once each is in a column of its own. Those of one label are told apart by their qualifiers.
pub fn in_columns(fields: &[Field]) -> Rc<[Field]> {
    let (mut counts, mut names) = (HashMap::<EcoString, usize>::default(), Names::default());
    leaves(fields).into_iter().for_each(|field| *counts.entry(field.label.to_lowercase()).or_default() += 1);
    let mut placed = |field: &Field| {
        let label = match field.name.rsplit("::").nth(1) {
            Some(owner) if counts[&field.label.to_lowercase()] > 1 => names.claim(&format!("{owner}_{}", field.label)),
            _ => names.claim(if field.label.is_empty() { "value" } else { &field.label }),
        };
        Field { name: field.name.clone(), term: field.term.in_column(&label), label }
    };
    fields.iter().map(|field| field.map(&mut placed)).collect()
}

pub fn joined(items: impl IntoIterator<Item = impl AsRef<str>>, separator: &str) -> String {
    let mut text = String::new();
    for (index, item) in items.into_iter().enumerate() {
        text.extend([if index == 0 { "" } else { separator }, item.as_ref()]);
    }
    text
}

/// A string of HiveQL.
pub fn quoted(text: &str) -> String {
    let mut out = String::from("'");
    for c in text.chars() {
        match c {
            '\\' | '\'' => out.extend(['\\', c]),
            '\t' => out.push_str("\\t"),
            '\n' => out.push_str("\\n"),
            _ if c.is_control() => out.push_str(&format!("\\u{:04X}", c as u32)),
            _ => out.push(c),
        }
    }
    crate::pig::script::parameters::template(&out) + "'"
}

/// A regular expression for the character.
pub fn verbatim(c: char) -> String {
    if c.is_ascii_punctuation() { format!("\\{c}") } else { c.into() }
}

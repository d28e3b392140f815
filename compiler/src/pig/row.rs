//! The row that expressions are evaluated on.
//!
//! Making up for a difference from Hive often mentions a value several times, and Pig has no variables. So a long value
//! becomes a field of its own, in a FOREACH before the statement that uses it. It is then computed for every row, even
//! in a branch that is not taken, so no term but a guard may fail the job.

use std::fmt::Display;
use std::rc::Rc;

use drover_protocol::GUARD_PREFIX;
use ecow::{EcoString, eco_format};
use foldhash::HashMap;

use super::builder::{Builder, Relation};
use super::preamble::Need;
use super::term::{self, Rank, Term};
use crate::plan::{Expr, Kind};
use crate::text::one_line;
use crate::types::Type;

/// Up to this length a term reads better twice than by a name.
const SHORT: usize = 28;
const LINE: usize = 100;

pub struct Row<'a, 'b> {
    pub builder: &'b mut Builder<'a>,
    /// The relation or the bag that has all the fields that are settled.
    alias: EcoString,
    columns: Rc<[EcoString]>,
    /// What [`Row::bind`] has numbered after the columns.
    bound: Vec<Term>,
    unsettled: Vec<Field>,
    known: HashMap<EcoString, Term>,
    /// The statements so far, if the row is an item of a bag inside a FOREACH.
    block: Option<Vec<String>>,
    /// What generates the fields so far. In a block, `*` can mix up their names after a UNION.
    kept: Vec<EcoString>,
    /// Whether it has gained fields that its relation lacked.
    pub has_grown: bool,
}

struct Field {
    name: Term,
    value: EcoString,
    /// The nested statements that the value needs.
    block: Vec<String>,
}

impl<'a> Builder<'a> {
    pub fn row<'b>(&'b mut self, relation: &Relation) -> Row<'a, 'b> {
        self.row_of(relation.alias.clone(), relation.columns.clone())
    }

    pub fn row_of<'b>(&'b mut self, alias: EcoString, columns: Rc<[EcoString]>) -> Row<'a, 'b> {
        let (bound, unsettled, known) = Default::default();
        Row { builder: self, alias, columns, bound, unsettled, known, block: None, kept: Vec::new(), has_grown: false }
    }
}

impl<'a> Row<'a, '_> {
    pub fn column(&self, index: usize) -> Term {
        self.columns
            .get(index)
            .map_or_else(|| self.bound[index - self.columns.len()].clone(), |name| Term::name(name.clone()))
    }

    /// An expression that is cheap to repeat, and has the value of `expr`.
    pub fn bind(&mut self, expr: &Expr) -> Expr {
        if expr.operands.is_empty() && !matches!(expr.kind, Kind::Call { .. }) || expr.is_written_out() {
            return expr.clone();
        }
        let value = self.value(expr);
        self.bind_term(value, &expr.data_type)
    }

    pub fn bind_term(&mut self, value: Term, data_type: &Type) -> Expr {
        let value = self.share(value);
        self.bound.push(value);
        Expr::column(self.columns.len() + self.bound.len() - 1, data_type)
    }

    pub fn share(&mut self, term: Term) -> Term {
        if term.text.len() <= SHORT || !term.may_be_null && term.text.starts_with('\'') {
            term
        } else {
            self.named("value", term)
        }
    }

    /// The term as a field. Equal terms are one field.
    pub fn named(&mut self, hint: &str, term: Term) -> Term {
        if term.rank == Rank::Name {
            return term;
        }
        if let Some(known) = self.known.get(&term.text) {
            return known.clone();
        }
        let name = self.field(hint, term.clone(), "");
        self.known.insert(term.text, name.clone());
        name
    }

    /// A new field, with `declaration` after its name.
    pub fn field(&mut self, hint: &str, term: Term, declaration: &str) -> Term {
        let term = self.unaliased(term);
        self.add_field(hint, term, declaration)
    }

    fn add_field(&mut self, hint: &str, term: Term, declaration: &str) -> Term {
        let text = self.builder.own_name(hint);
        let name = Term { text, rank: Rank::Name, level: term.level + 1, may_be_null: term.may_be_null };
        let value = eco_format!("{} AS {}{declaration}", term.into_value().text, name.text);
        self.unsettled.push(Field { name: name.clone(), value, block: Vec::new() });
        name
    }

    /// Pig takes a field that is repeated, even under a cast, for the same one, and may then refuse the plan.
    fn unaliased(&mut self, term: Term) -> Term {
        match term.bare_field().is_some() {
            true => self.need(Need::Copy).form("Copy(#0)", [term]),
            false => term.into_value(),
        }
    }

    /// Fills in a template. An argument that it mentions twice is computed once.
    pub fn form<const N: usize>(&mut self, template: &str, mut arguments: [Term; N]) -> Term {
        self.form_of(template, &mut arguments)
    }

    pub fn form_of(&mut self, template: &str, arguments: &mut [Term]) -> Term {
        for (argument, digit) in arguments.iter_mut().zip(b'0'..) {
            if argument.text.len() > SHORT
                && template.as_bytes().windows(2).filter(|it| *it == [b'#', digit]).count() > 1
            {
                *argument = self.share(argument.clone());
            }
        }
        Term::fill(template, arguments)
    }

    /// Null where any of the arguments is. Those that may be null must be cheap to repeat.
    pub fn unless_null(&mut self, arguments: &[Term], value: Term, data_type: &Type) -> Term {
        let tests: Vec<Term> = arguments
            .iter()
            .filter(|it| it.may_be_null)
            .map(|it| Term::fill("#0 IS NULL", std::slice::from_ref(it)))
            .collect();
        if tests.is_empty() {
            return value;
        }
        Term::fill("(#0 ? #1 : #2)", &[Term::any(&tests), Term::null(data_type), value.into_value()])
    }

    /// `fallback` in place of null.
    pub fn or(&mut self, value: Term, fallback: Term) -> Term {
        let may_be_null = value.may_be_null && fallback.may_be_null;
        if value.may_be_null {
            Term { may_be_null, ..self.form("(#0 IS NOT NULL ? #0 : #1)", [value, fallback]) }
        } else {
            value
        }
    }

    pub fn need(&mut self, need: Need) -> &mut Self {
        self.builder.needs.add(need);
        self
    }

    pub fn refuse(&mut self, what: impl Display, why: &str) -> Term {
        self.builder.refuse(what, why);
        Term::name("null")
    }

    /// Text that stops the run when it is evaluated, with `words` and then `details` as the node's message.
    pub fn fail(&mut self, words: impl Display, details: &[Term]) -> Term {
        let parts = [&[self.message_start(words)], details].concat();
        self.need(Need::Fail).form("Fail('', #0, 0)", [Term::concat(&parts)])
    }

    /// `words`, after what tells a gateway whose they are.
    pub fn message_start(&self, words: impl Display) -> Term {
        let start = format!("{GUARD_PREFIX}{}] {words}", self.builder.plan.nodes[self.builder.node].name);
        Term::text(&one_line(&start))
    }

    /// The start of a text, on one line, to quote in a message.
    pub fn excerpt(&mut self, text: Term) -> Term {
        self.form(r"REPLACE(SUBSTRING(#0, 0, 200), '[\n\r]', '\u21B5')", [text])
    }

    /// Adds `alias = PARTS` to the script or the block, and gives the alias.
    fn define(&mut self, purpose: &str, parts: &[&str]) -> EcoString {
        let Some(block) = &mut self.block else { return self.builder.define(purpose, parts) };
        let alias = self.builder.own_name("items");
        block.push(format!("{alias} = {}", parts.concat()));
        alias
    }

    /// Writes the statements that compute the fields so far, and gives the relation that has them.
    pub fn settle(&mut self) -> EcoString {
        let mut fields = std::mem::take(&mut self.unsettled);
        fields.sort_by_key(|field| field.name.level);
        for fields in fields.chunk_by(|a, b| a.name.level == b.name.level) {
            let items: Vec<_> = self
                .block
                .is_none()
                .then(|| "*".into())
                .into_iter()
                .chain(self.kept.clone())
                .chain(fields.iter().map(|field| field.value.clone()))
                .collect();
            let block: Vec<_> = fields.iter().flat_map(|field| &field.block).collect();
            self.generate("with", &block, &items);
            self.kept.extend(fields.iter().filter(|_| self.block.is_some()).map(|field| field.name.text.clone()));
            self.has_grown = true;
        }
        self.alias.clone()
    }

    /// Goes on with `FOREACH rows { BLOCK; GENERATE ITEMS; }`.
    pub fn generate(&mut self, purpose: &str, block: &[impl AsRef<str>], items: &[impl AsRef<str>]) -> EcoString {
        let size: usize = items.iter().map(|item| item.as_ref().len() + 2).sum();
        let indent = match (size > LINE, block.is_empty() && self.block.is_none()) {
            (false, _) => " ",
            (true, true) => "\n  ",
            (true, false) => "\n    ",
        };
        let mut text = String::with_capacity(size + indent.len() * items.len() + 16);
        if !block.is_empty() {
            text.push_str(" {\n ");
            block.iter().for_each(|statement| text.extend([" ", statement.as_ref(), ";\n "]));
        }
        text.push_str(" GENERATE");
        for (index, item) in items.iter().enumerate() {
            text.extend([if index == 0 { "" } else { "," }, indent, item.as_ref()]);
        }
        text.push_str(if block.is_empty() { "" } else { ";\n}" });
        self.alias = self.define(purpose, &["FOREACH ", &self.alias.clone(), &text]);
        self.alias.clone()
    }

    /// Goes on with just these fields. Pig has no row without any.
    pub fn select(&mut self, purpose: &str, fields: impl IntoIterator<Item = (Term, EcoString)>) -> EcoString {
        let fields = fields.into_iter();
        let mut taken = foldhash::HashSet::with_capacity_and_hasher(fields.size_hint().0, Default::default());
        let mut item = |(term, name): (Term, EcoString)| {
            let is_repeated = term.bare_field().is_some_and(|field| !taken.insert(EcoString::from(field)));
            let term = if is_repeated { self.unaliased(term) } else { term.into_value() };
            if term.text == name || name.is_empty() { term.text } else { term.text + " AS " + name.as_str() }
        };
        let mut items: Vec<EcoString> = fields.map(&mut item).collect();
        if items.is_empty() {
            items.push("1 AS row__0".into());
        }
        self.settle();
        self.known.clear();
        self.generate(purpose, &[""; 0], &items)
    }

    /// Goes on with `KEYWORD rows REST`.
    pub fn apply(&mut self, purpose: &str, keyword: &str, rest: &[&str]) -> EcoString {
        let input = self.settle();
        self.alias = self.define(purpose, &[&[keyword, " ", &input], rest].concat());
        self.alias.clone()
    }

    pub fn filter(&mut self, purpose: &str, condition: &Term) -> EcoString {
        self.apply(purpose, "FILTER", &[" BY ", &condition.text])
    }

    /// Lets the rows pass, and stops the run at one for which a condition holds, with the failure beside it.
    pub fn check(&mut self, cases: impl IntoIterator<Item = (Term, Term)>) {
        let checks: Vec<Term> =
            cases.into_iter().map(|(bad, failure)| Term::fill("(#0\n    ? #1 : '')", &[bad, failure])).collect();
        if !checks.is_empty() {
            self.filter("checked", &Term::list("TOTUPLE(\n  ", &checks, ",\n  ", "\n) IS NOT NULL", Rank::Sum));
        }
    }

    pub fn extend_block(&mut self, statements: Vec<String>) {
        self.block.get_or_insert_default().extend(statements);
    }

    /// Fields for the values that `query` makes of a bag, where a null bag is empty. It gets a row for the items, which
    /// have `width` fields, and the `outer` values as columns of these numbers. A nested statement cannot see the row
    /// around it, so each item is paired with those.
    pub fn over(
        &mut self,
        bag: Term,
        width: usize,
        outer: Vec<(usize, Term)>,
        query: impl FnOnce(&mut Row<'a, '_>) -> Vec<Term>,
    ) -> Vec<Term> {
        if self.block.is_some() {
            self.refuse("a bag inside a bag", "it nests FOREACH only once");
        }
        let mut columns = vec![EcoString::new(); outer.iter().map(|(column, _)| column + 1).max().unwrap_or(0)];
        outer.iter().zip(width..).for_each(|((column, _), position)| columns[*column] = eco_format!("${position}"));
        let kept = (0..width + outer.len()).map(|position| eco_format!("${position} AS f{position}")).collect();
        let mut bags = vec![self.named("bag", bag)];
        if !outer.is_empty() {
            let tuple = Term::call("TOTUPLE", &Vec::from_iter(outer.into_iter().map(|(_, value)| value)));
            bags.push(self.named("outer", Term::call("TOBAG", &[tuple])));
        }
        let mut items =
            Row { block: Some(Vec::new()), kept, ..self.builder.row_of(bags[0].text.clone(), columns.into()) };
        if let Some(outer) = bags.get(1) {
            items.apply("", "CROSS", &[", ", &outer.text]);
        }
        let values = query(&mut items);
        let block = items.block.unwrap_or_default();
        let (first, level) = (self.unsettled.len(), term::level(&bags));
        let names = values.into_iter().map(|value| self.add_field("of_bag", Term { level, ..value }, "")).collect();
        if let Some(field) = self.unsettled.get_mut(first) {
            field.block = block;
        }
        names
    }
}

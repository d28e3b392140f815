//! FROM and WHERE. A condition goes as early as it can: to its table, or to the join that brings its tables together.

use drover_compiler::Span;
use drover_compiler::functions;
use drover_compiler::syntax::{Ast, Comparison, Operator, Precedence, Syntax};
use ecow::eco_format;

use super::Lowering;
use super::expressions::{conjuncts, has, is_subquery};
use super::names::Scope;
use crate::builder::text;
use crate::hive::graph::{Column, Rest, Rows, SourceId, Stream};
use crate::hive::syntax::{Item, Joined, Name, Outcome, Select, Table, refuse};
use crate::hive::term::Term;
use crate::limits;
use crate::report::Finding;

/// The rows that a SELECT works on.
#[derive(Clone)]
pub struct Input {
    pub stream: Stream,
    /// Those that names can mean.
    pub sources: Vec<SourceId>,
    pub merged: Vec<(Name, Column)>,
    /// Other nodes read its head too.
    pub is_shared: bool,
}

/// A term of a WHERE that reads the columns of an outer query.
pub struct Correlation {
    pub term: Term,
    /// For an equality, its side of inner columns and that of outer ones.
    pub sides: Option<[Term; 2]>,
}

struct Condition {
    term: Term,
    /// The items of FROM that it reads, each as a bit.
    items: u128,
    is_equality: bool,
    /// The join that must test it.
    join: Option<usize>,
}

impl Input {
    pub fn scope<'a>(&'a self, outer: Option<&'a Scope<'a>>) -> Scope<'a> {
        Scope { sources: &self.sources, merged: &self.merged, outer, ..Scope::default() }
    }

    fn of((source, stream): (SourceId, Stream)) -> Self {
        Self { stream, sources: vec![source], merged: Vec::new(), is_shared: false }
    }
}

impl Lowering<'_, '_> {
    /// The joined and filtered rows, and the terms that are left to the outer query.
    pub(super) fn from(
        &mut self,
        items: &[Joined],
        select: Option<&Select>,
        outer: Option<&Scope>,
    ) -> Outcome<(Input, Vec<Correlation>)> {
        if let Some(extra) = items.get(limits::JOINS) {
            return refuse(extra.span, Finding::too_many_joins(limits::JOINS));
        }
        let mut parts = items.iter().map(|item| self.item(item, outer)).collect::<Outcome<Vec<_>>>()?;
        if parts.is_empty() {
            let step = self.graph.add("read", "one_row", &[], vec![("oneRow", true.into())]);
            parts.push(Input::of(self.graph.source(Rows { step, ..Rows::default() }, None)));
        }
        // Only the join itself can pass on one table's `*`, so then no Where should follow it.
        let condition = select.and_then(|select| select.condition.as_ref());
        let is_star = |item: &Item| item.value.syntax == Syntax::Star && !item.value.operands.is_empty();
        let has_star = condition.is_some() && select.is_some_and(|select| select.items.iter().any(is_star));
        let is_inner = items.iter().all(|item| item.kind == "inner");
        let either = if is_inner || !has_star { self.either(items, &parts) } else { None };
        let (mut all, mut conditions) = (parts[0].clone(), Vec::new());
        for (index, item) in items.iter().enumerate().skip(1) {
            for (term, is_equality) in self.join_terms(item, &mut all, &parts[index], outer)? {
                conditions.push(Condition { items: items_of(&term, &parts), term, is_equality, join: Some(index) });
            }
        }
        let is_free = is_inner && items.iter().skip(1).any(|it| it.on.is_none());
        conditions.iter_mut().filter(|_| is_free).for_each(|condition| condition.join = None);

        let (mut last, mut correlations, mut queries) = (Vec::new(), Vec::new(), Vec::new());
        let mut filters = vec![Vec::new(); parts.len()];
        let pads_left = |after: usize| items[after + 1..].iter().any(|item| matches!(item.kind, "right" | "full"));
        for ast in conjuncts(condition) {
            if has(ast, &is_subquery) {
                queries.push(ast);
                continue;
            }
            let term = self.term(ast, &all.scope(outer))?;
            let read = items_of(&term, &parts);
            let latest = read.checked_ilog2().unwrap_or(0) as usize;
            let is_outer = |column: &Column| !all.sources.contains(&column.source) && Some(column.source) != either;
            if term.holes.iter().any(|(_, column)| is_outer(column)) {
                correlations.push(Correlation { sides: self.sides(ast, &all.scope(outer), &is_outer)?, term });
            } else if either.is_some() && !(is_inner && (has_star || is_equality(ast) && term.holes.len() > 1)) {
                last.push(term);
            } else if either.is_some() {
                conditions.push(Condition { term, items: 0b11, is_equality: true, join: Some(1) });
            } else if read == 0 || items.len() < 2 || pads_left(latest) || self.is_random(ast) {
                last.push(term);
            } else if read.count_ones() == 1 && !matches!(items[latest].kind, "left" | "full") {
                filters[latest].push(term);
            } else if items[latest].kind == "inner" {
                let (is_equality, join) = (is_equality(ast), Some(latest).filter(|_| !is_free));
                conditions.push(Condition { term, items: read, is_equality, join });
            } else {
                last.push(term);
            }
        }

        let span = items.first().map_or(Span::default(), |item| item.span);
        for (part, terms) in parts.iter_mut().zip(&filters) {
            self.keep_rows(&mut part.stream, terms, span)?;
        }
        all.stream = self.join_all(items, &parts, conditions, is_free)?;
        self.keep_rows(&mut all.stream, &last, span)?;
        self.filter_by(&mut all, &queries, outer)?;
        Ok((all, correlations))
    }

    /// Two tables whose columns are not known need no guess, if nothing comes between them and their join.
    fn either(&mut self, items: &[Joined], parts: &[Input]) -> Option<SourceId> {
        let is_table = |part: &Input| {
            let rows = &self.graph.sources[part.sources[0]].rows;
            matches!(rows.rest, Some(Rest::Table(_)))
                && rows.step == part.stream.head
                && self.graph.steps[rows.step].kind == "read"
        };
        let [left, right] = parts else { return None };
        let is_pair = is_table(left) && is_table(right) && left.stream.head != right.stream.head;
        let rows = Rows { step: left.stream.head, rest: Some(Rest::Either), ..Rows::default() };
        let either = (is_pair && !matches!(items[1].kind, "semi" | "anti")).then(|| self.graph.source(rows, None).0);
        self.graph.sources[left.sources[0]].either = either;
        either
    }

    fn item(&mut self, item: &Joined, outer: Option<&Scope>) -> Outcome<Input> {
        let mut input = match &item.table {
            Table::Joins(_) if item.alias.is_some() => {
                return refuse(item.span, Finding::no_component("(... JOIN ...) AS"));
            }
            Table::Joins(items) => self.from(items, None, outer)?.0,
            Table::Query(query) => {
                let first = self.graph.steps.len();
                let rows = self.query(query, outer)?;
                self.name_rows(&rows, first, item.alias.as_ref(), item.span.range());
                Input::of(self.graph.source(rows, item.alias.clone()))
            }
            Table::Named(table) => {
                let cte = self.own.ctes.get(&table.name).filter(|_| table.database.is_none()).and_then(|it| it.last());
                let rows = match cte {
                    Some(Some(rows)) => rows.clone(),
                    Some(None) => return refuse(item.span, Finding::later_query(table)),
                    None => self.read(table, item.span),
                };
                Input::of(self.graph.source(rows, item.alias.clone().or(Some(table.name.clone()))))
            }
        };
        item.views.iter().try_for_each(|view| self.view(&mut input, view))?;
        Ok(input)
    }

    /// The terms of ON or USING, each with whether it is an equality. Afterwards `all` has the item's sources too.
    fn join_terms(
        &mut self,
        item: &Joined,
        all: &mut Input,
        own: &Input,
        outer: Option<&Scope>,
    ) -> Outcome<Vec<(Term, bool)>> {
        let mut terms = Vec::new();
        for name in &item.using {
            if matches!(item.kind, "right" | "full") {
                return refuse(item.span, Finding::no_component("USING"));
            }
            let (left, right) =
                (self.column(name, item.span, &all.scope(None))?, self.column(name, item.span, &own.scope(None))?);
            terms.push((Term::filled("? = ?", Precedence::Equality, &[&left.clone().into(), &right.into()]), true));
            all.merged.push((name.clone(), left));
        }
        let visible = all.sources.len();
        all.sources.extend(&own.sources);
        all.merged.extend(own.merged.iter().cloned());
        if all.sources.len() > limits::JOINS {
            return refuse(item.span, Finding::too_many_joins(limits::JOINS));
        }
        for ast in conjuncts(item.on.as_ref()) {
            terms.push((self.term(ast, &all.scope(outer))?, is_equality(ast)));
        }
        if matches!(item.kind, "semi" | "anti") {
            all.sources.truncate(visible);
        }
        Ok(terms)
    }

    /// Where the order `is_free`, each item waits until a condition ties it to those before it.
    fn join_all(
        &mut self,
        items: &[Joined],
        parts: &[Input],
        mut conditions: Vec<Condition>,
        is_free: bool,
    ) -> Outcome<Stream> {
        let (mut stream, mut joined) = (parts[0].stream.clone(), 1_u128);
        let mut waiting = Vec::from_iter(1..parts.len());
        while !waiting.is_empty() {
            let tied = |by_equality: bool| {
                let open =
                    conditions.iter().filter(|it| is_free && it.items & joined != 0 && it.is_equality >= by_equality);
                open.map(|it| it.items & !joined).filter(|lacking| lacking.count_ones() == 1).min()
            };
            let next = tied(true).or_else(|| tied(false)).map_or(waiting[0], |bit| bit.ilog2() as usize);
            waiting.retain(|&index| index != next);
            joined |= 1 << next;
            let is_due = |it: &mut Condition| it.join.map_or(it.items & !joined == 0, |join| join == next);
            let terms: Vec<Term> = conditions.extract_if(.., is_due).map(|condition| condition.term).collect();
            stream = self.join(items[next].kind, &stream, &parts[next].stream, &terms, items[next].span)?;
        }
        Ok(stream)
    }

    pub(super) fn join(
        &mut self,
        kind: &'static str,
        left: &Stream,
        right: &Stream,
        on: &[Term],
        span: Span,
    ) -> Outcome<Stream> {
        if left.joins.max(right.joins) >= 2 * limits::JOINS {
            return refuse(span, Finding::too_many_joins(limits::JOINS));
        }
        let joined = self.graph.join(kind, left, right, Term::all(on).as_ref());
        joined.map_or_else(|| refuse(span, self.graph.obstacle()), Ok)
    }

    /// Adds a Where, unless there are no terms.
    pub(super) fn keep_rows(&mut self, stream: &mut Stream, terms: &[Term], span: Span) -> Outcome<()> {
        let Some(condition) = Term::all(terms) else { return Ok(()) };
        let fields = vec![("condition", text(self.spell(&condition, stream, span)?))];
        let wish = if stream.joins > 0 { "kept".into() } else { eco_format!("{}_kept", stream.label) };
        stream.head = self.graph.add("where", wish, &[stream.head], fields);
        Ok(())
    }

    /// A condition on rows that are already joined.
    pub(super) fn filter(&mut self, input: &mut Input, condition: Option<&Ast>, outer: Option<&Scope>) -> Outcome<()> {
        let (queries, plain): (Vec<_>, Vec<_>) = conjuncts(condition).into_iter().partition(|it| has(it, &is_subquery));
        let terms = plain.iter().map(|ast| self.term(ast, &input.scope(outer))).collect::<Outcome<Vec<_>>>()?;
        self.keep_rows(&mut input.stream, &terms, condition.map_or(Span::default(), |it| it.span))?;
        self.filter_by(input, &queries, outer)
    }

    fn filter_by(&mut self, input: &mut Input, terms: &[&Ast], outer: Option<&Scope>) -> Outcome<()> {
        let mut stream = input.stream.clone();
        self.filter_with_subqueries(&mut stream, terms, &input.scope(outer))?;
        input.stream = stream;
        Ok(())
    }

    fn sides(&mut self, ast: &Ast, scope: &Scope, is_outer: &impl Fn(&Column) -> bool) -> Outcome<Option<[Term; 2]>> {
        if !is_equality(ast) {
            return Ok(None);
        }
        let [a, b] = [self.term(&ast.operands[0], scope)?, self.term(&ast.operands[1], scope)?];
        let is_all = |term: &Term, is_inner: bool| {
            !term.holes.is_empty() && term.holes.iter().all(|(_, it)| is_outer(it) != is_inner)
        };
        Ok([[a.clone(), b.clone()], [b, a]].into_iter().find(|[own, other]| is_all(own, true) && is_all(other, false)))
    }

    fn is_random(&self, ast: &Ast) -> bool {
        let function = |part: &Ast| self.called(part).and_then(|name| functions::find(&name));
        has(ast, &|part| function(part).is_some_and(|function| function.changes_with_each_call()))
    }
}

fn is_equality(ast: &Ast) -> bool {
    ast.syntax == Syntax::Operator(Operator::Compare(Comparison::Equal))
}

fn items_of(term: &Term, parts: &[Input]) -> u128 {
    let item = |column: &Column| parts.iter().position(|part| part.sources.contains(&column.source));
    term.holes.iter().filter_map(|(_, column)| item(column)).fold(0, |items, index| items | 1 << index)
}

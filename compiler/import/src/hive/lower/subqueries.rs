//! IN, EXISTS and scalar subqueries become joins. Only the terms of a subquery's WHERE may read the outer columns.

use drover_compiler::Span;
use drover_compiler::syntax::{Ast, Operator, Precedence, Syntax};

use super::Lowering;
use super::expressions::{has, is_subquery, operands};
use super::from::{Correlation, Input};
use super::names::Scope;
use crate::builder::{text, texts};
use crate::hive::graph::{Column, List, Rows, SourceId, Stream};
use crate::hive::syntax::{Operand, Outcome, Query, Select, parse_subquery, refuse};
use crate::hive::term::Term;
use crate::report::Finding;

/// Over no rows these are null, as they are where a left join finds no group.
const NULL_IF_EMPTY: [&str; 10] =
    ["sum", "avg", "min", "max", "stddev", "stddev_pop", "stddev_samp", "variance", "var_pop", "var_samp"];

/// The rows of a subquery, before the terms that tie them to the outer rows.
struct Inner {
    stream: Stream,
    correlations: Vec<Correlation>,
    /// Its one column, if that is wanted.
    value: Option<Term>,
    is_single: bool,
}

/// A Group By over a subquery, for a join to the outer rows.
struct Summary {
    list: List,
    source: SourceId,
    stream: Stream,
    on: Vec<Term>,
    /// A column that is null unless the join found a group.
    witness: Option<Term>,
}

impl Lowering<'_, '_> {
    /// The subquery of an IN, of an EXISTS, or of itself.
    pub(super) fn subquery_of<'b>(&self, ast: &'b Ast) -> Option<&'b Ast> {
        match (&ast.syntax, &ast.operands[..]) {
            (Syntax::Subquery, _) => Some(ast),
            (Syntax::Operator(Operator::In { .. }), [_, query]) if is_subquery(query) => Some(query),
            (Syntax::Call { name, .. }, [query]) if is_subquery(query) => {
                self.own.text[name.end as usize..query.span.start as usize].find('(').is_none().then_some(query)
            }
            _ => None,
        }
    }

    pub(super) fn filter_with_subqueries(&mut self, stream: &mut Stream, terms: &[&Ast], scope: &Scope) -> Outcome<()> {
        let mut others = Vec::new();
        for &term in terms {
            let (mut test, mut is_negated) = (term, false);
            while test.syntax == Syntax::Operator(Operator::Not) {
                (test, is_negated) = (&test.operands[0], !is_negated);
            }
            if !self.semi_join(test, is_negated, stream, scope)? {
                self.answer_all(term, stream, scope, true)?;
                others.push(self.term(term, scope)?);
            }
        }
        self.keep_rows(stream, &others, terms.first().map_or(Span::default(), |term| term.span))
    }

    /// Gives whether the test is one that a semi or an anti join makes.
    fn semi_join(&mut self, test: &Ast, is_negated: bool, stream: &mut Stream, scope: &Scope) -> Outcome<bool> {
        let Some(subquery) = self.subquery_of(test).filter(|_| !is_subquery(test)) else { return Ok(false) };
        let is_negated = is_negated != (test.syntax == Syntax::Operator(Operator::In { negated: true }));
        let (value, inner) = self.tested(test, subquery, stream, scope)?;
        let mut on: Vec<Term> = inner.correlations.iter().map(|it| it.term.clone()).collect();
        match (&value, &inner.value) {
            // The test for nulls would make a cross join of it.
            (Some(value), Some(item)) if is_negated && on.is_empty() => {
                let counts = self.counts(&inner, test.span)?;
                *stream = self.join("anti", stream, &inner.stream, &[equal(value, item)], test.span)?;
                *stream = self.join("inner", stream, &counts.0, &[], test.span)?;
                let no_nulls = "? = 0 OR ? = ? AND ? IS NOT NULL";
                let term = Term::filled(no_nulls, Precedence::Or, &[&counts.1, &counts.1, &counts.2, value]);
                return self.keep_rows(stream, &[term], test.span).map(|()| true);
            }
            (Some(value), Some(item)) if is_negated => {
                on.push(Term::filled("? = ? OR ? IS NULL OR ? IS NULL", Precedence::Or, &[value, item, value, item]))
            }
            (Some(value), Some(item)) => on.insert(0, equal(value, item)),
            _ if on.is_empty() => {
                let (counts, rows, _) = self.counts(&inner, test.span)?;
                *stream = self.join("inner", stream, &counts, &[], test.span)?;
                let term = Term::filled(if is_negated { "? = 0" } else { "? > 0" }, Precedence::Equality, &[&rows]);
                return self.keep_rows(stream, &[term], test.span).map(|()| true);
            }
            _ => {}
        }
        *stream = self.join(if is_negated { "anti" } else { "semi" }, stream, &inner.stream, &on, test.span)?;
        Ok(true)
    }

    /// The value before an IN, and the rows of its subquery or of an EXISTS.
    fn tested(
        &mut self,
        test: &Ast,
        subquery: &Ast,
        stream: &mut Stream,
        scope: &Scope,
    ) -> Outcome<(Option<Term>, Inner)> {
        let value = match self.called(test) {
            Some(name) if name != "exists" => return refuse(test.span, Finding::no_component(name.to_uppercase())),
            Some(_) => None,
            None => {
                self.answer_all(&test.operands[0], stream, scope, false)?;
                Some(self.term(&test.operands[0], scope)?)
            }
        };
        let query = parse_subquery(self.own.text, subquery.span, self.own.depth)?;
        let inner = self.inner(&query, subquery.span, scope, value.is_some())?;
        Ok((value, inner))
    }

    fn inner(&mut self, query: &Query, span: Span, scope: &Scope, has_value: bool) -> Outcome<Inner> {
        let is_row_by_row = |select: &&Select| {
            let is_plain = |ast: &Ast| !self.has_aggregate(ast) && !self.is_late(ast, &[]) && self.is_one_value(ast);
            select.items.iter().all(|item| is_plain(&item.value) || !has_value && item.value.syntax == Syntax::Star)
        };
        if let Some(select) = plain_select(query).filter(is_row_by_row).filter(|it| !has_value || it.items.len() == 1) {
            let (input, correlations) = self.inner_rows(select, scope)?;
            let value = has_value.then(|| self.term(&select.items[0].value, &input.scope(Some(scope)))).transpose()?;
            return Ok(Inner { stream: input.stream, correlations, value, is_single: false });
        }
        self.independent(query, span, scope, has_value)
    }

    /// It is no `*`, and calls no function that may be an aggregate or give rows.
    fn is_one_value(&self, ast: &Ast) -> bool {
        let is_unknown =
            |part: &Ast| self.called(part).is_some_and(|name| drover_compiler::functions::find(&name).is_none());
        ast.syntax != Syntax::Star && !has(ast, &is_unknown)
    }

    fn inner_rows(&mut self, select: &Select, scope: &Scope) -> Outcome<(Input, Vec<Correlation>)> {
        self.own.depth += 1;
        let rows = self.from(&select.from, Some(select), Some(scope));
        self.own.depth -= 1;
        rows
    }

    fn independent(&mut self, query: &Query, span: Span, scope: &Scope, has_value: bool) -> Outcome<Inner> {
        let rows = self.query(query, Some(scope))?;
        if has_value && rows.rest.is_some() {
            return refuse(span, Finding::columns_needed());
        } else if has_value && rows.schema.len() != 1 {
            return refuse(span, Finding::column_counts(1, rows.schema.len()));
        }
        let (name, is_single) = (has_value.then(|| rows.stored(0).clone()), rows.is_single);
        let (source, stream) = self.graph.source(rows, None);
        Ok(Inner {
            stream,
            correlations: Vec::new(),
            value: name.map(|name| Column { source, name }.into()),
            is_single,
        })
    }

    /// Joins what the subqueries of an expression need. With `only_aggregated`, only of those inside aggregates.
    pub(super) fn answer_within(
        &mut self,
        ast: &Ast,
        stream: &mut Stream,
        scope: &Scope,
        only_aggregated: bool,
    ) -> Outcome<()> {
        if only_aggregated && !self.is_aggregate(ast) {
            return operands(ast).try_for_each(|operand| self.answer_within(operand, stream, scope, true));
        }
        self.answer_all(ast, stream, scope, false)
    }

    /// `is_filter` means that null and false have the same effect.
    fn answer_all(&mut self, ast: &Ast, stream: &mut Stream, scope: &Scope, is_filter: bool) -> Outcome<()> {
        let mut open = vec![(ast, is_filter)];
        while let Some((ast, is_filter)) = open.pop() {
            let Some(subquery) = self.subquery_of(ast) else {
                let is_filter = is_filter && matches!(ast.syntax, Syntax::Operator(Operator::And | Operator::Or));
                open.extend(ast.operands.iter().rev().map(|operand| (operand, is_filter)));
                continue;
            };
            if !self.own.answers.contains_key(&subquery.span.start) {
                let answer = match is_subquery(ast) {
                    true => self.scalar(subquery.span, stream, scope)?,
                    false => self.truth(ast, subquery, stream, scope, is_filter)?,
                };
                self.own.answers.insert(subquery.span.start, answer);
            }
        }
        Ok(())
    }

    /// The value of an IN or an EXISTS.
    fn truth(
        &mut self,
        test: &Ast,
        subquery: &Ast,
        stream: &mut Stream,
        scope: &Scope,
        is_filter: bool,
    ) -> Outcome<Term> {
        let (span, is_negated) = (test.span, test.syntax == Syntax::Operator(Operator::In { negated: true }));
        let (value, inner) = self.tested(test, subquery, stream, scope)?;
        let mut pairs = equalities(&inner.correlations, span)?;
        let needs_nulls = value.is_some() && (is_negated || !is_filter);
        if needs_nulls && !pairs.is_empty() {
            return refuse(span, Finding::odd_subquery());
        }
        pairs.extend(inner.value.clone().zip(value.clone()).map(<[Term; 2]>::from));
        let summary = self.summary(&inner.stream, &pairs, "matches", span)?;
        let found = match &summary.witness {
            Some(witness) => Term::filled("? IS NOT NULL", Precedence::Is, &[witness]),
            None => Term::filled(
                "? > 0",
                Precedence::Ordering,
                &[&self.total(&summary, &Term::of("count(*)"), "row_count", span)?],
            ),
        };
        *stream = self.attach(stream, &summary, span)?;
        let Some(value) = value.filter(|_| needs_nulls) else { return Ok(found) };
        let (counts, rows, values) = self.counts(&inner, span)?;
        *stream = self.join("inner", stream, &counts, &[], span)?;
        let cases =
            format!("CASE WHEN ? THEN {} WHEN ? = 0 OR ? = ? AND ? IS NOT NULL THEN {is_negated} END", !is_negated);
        Ok(Term::filled(&cases, Precedence::Atom, &[&found, &rows, &rows, &values, &value]))
    }

    fn scalar(&mut self, span: Span, stream: &mut Stream, scope: &Scope) -> Outcome<Term> {
        let query = parse_subquery(self.own.text, span, self.own.depth)?;
        let is_total = |select: &&Select| match &select.items[..] {
            [only] => self.has_aggregate(&only.value) && !self.is_late(&only.value, &[]),
            _ => false,
        };
        if let Some(select) = plain_select(&query).filter(is_total) {
            let (input, correlations) = self.inner_rows(select, scope)?;
            let summary = self.summary(&input.stream, &equalities(&correlations, span)?, "totals", span)?;
            let (item, scope) = (&select.items[0], input.scope(Some(scope)));
            let value = if correlations.is_empty() {
                let term = self.term(&item.value, &scope)?;
                self.total(&summary, &term, item.names.first().unwrap_or(&self.wish(&item.value, &term)), span)?
            } else {
                self.totals(&item.value, &summary, &scope)?
            };
            *stream = self.attach(stream, &summary, span)?;
            return Ok(value);
        }
        let Inner { stream: rows, value: Some(value), is_single, .. } = self.independent(&query, span, scope, true)?
        else {
            return refuse(span, Finding::odd_subquery());
        };
        if is_single {
            *stream = self.join("inner", stream, &rows, &[], span)?;
            return Ok(value);
        }
        // No row gives null, and more than one fails the query.
        let mut summary = self.summary(&rows, &[], "only_value", span)?;
        let wish = value.as_column().map_or("value".into(), |column| column.name.clone());
        let only = self.total(&summary, &Term::filled("max(?)", Precedence::Atom, &[&value]), &wish, span)?;
        if query.tail.limit.is_none_or(|count| self.source(count) != "1") {
            if self.own.is_view {
                return refuse(span, Finding::odd_subquery());
            }
            let count = self.listed(&summary.list, &Term::of("count(*)"), "row_count", span)?;
            let fields = vec![
                ("condition", text(format!("{count} <= 1"))),
                ("message", "A subquery gives more than one row".into()),
            ];
            summary.stream.head = self.graph.add("assert", "at_most_one", &[summary.stream.head], fields);
        }
        *stream = self.attach(stream, &summary, span)?;
        Ok(only)
    }

    /// An expression of aggregates. Where the outer row finds no group, it has its value over no rows.
    fn totals(&mut self, ast: &Ast, summary: &Summary, scope: &Scope) -> Outcome<Term> {
        let (mut open, mut changes) = (vec![ast], Vec::new());
        while let Some(part) = open.pop() {
            if !self.has_aggregate(part) {
                changes.push((part.span, self.term(part, scope)?));
            } else if !self.is_aggregate(part) {
                open.extend(&part.operands);
            } else {
                let (name, term) = (self.called(part).unwrap_or_default(), self.term(part, scope)?);
                let total = self.total(summary, &term, &self.wish(part, &term), part.span)?;
                changes.push(match name.as_str() {
                    "count" => (part.span, Term::filled("coalesce(?, 0)", Precedence::Atom, &[&total])),
                    name if NULL_IF_EMPTY.contains(&name) => (part.span, total),
                    _ => return refuse(part.span, Finding::odd_subquery()),
                });
            }
        }
        let precedence = if self.is_aggregate(ast) { Precedence::Atom } else { Precedence::Loosest };
        Ok(Term { precedence, ..self.changed(ast.span, changes) })
    }

    /// Groups the rows by the first of each pair, which the join equates with the second.
    fn summary(&mut self, rows: &Stream, pairs: &[[Term; 2]], wish: &str, span: Span) -> Outcome<Summary> {
        let mut keys = Vec::new();
        for [inner, _] in pairs {
            keys.extend(Some(self.spell(inner, rows, span)?).filter(|key| !keys.contains(key)));
        }
        let step = self.graph.add("groupBy", wish, &[rows.head], vec![("keys", texts(keys))]);
        let (source, stream) = self.graph.source(Rows { step, ..Rows::default() }, None);
        let mut summary =
            Summary { list: List { step, input: rows.clone() }, source, stream, on: Vec::new(), witness: None };
        for [inner, outer] in pairs {
            let key = self.total(&summary, inner, inner.as_column().map_or("key", |column| &column.name), span)?;
            summary.on.push(equal(outer, &key));
            summary.witness = Some(key);
        }
        Ok(summary)
    }

    fn total(&mut self, summary: &Summary, term: &Term, wish: &str, span: Span) -> Outcome<Term> {
        Ok(Column { source: summary.source, name: self.listed(&summary.list, term, wish, span)? }.into())
    }

    fn attach(&mut self, stream: &Stream, summary: &Summary, span: Span) -> Outcome<Stream> {
        self.join(if summary.on.is_empty() { "inner" } else { "left" }, stream, &summary.stream, &summary.on, span)
    }

    /// One row, with the number of the subquery's rows and that of its values that are not null.
    fn counts(&mut self, inner: &Inner, span: Span) -> Outcome<(Stream, Term, Term)> {
        let summary = self.summary(&inner.stream, &[], "counts", span)?;
        let rows = self.total(&summary, &Term::of("count(*)"), "row_count", span)?;
        let values = inner.value.as_ref().map(|value| Term::filled("count(?)", Precedence::Atom, &[value]));
        let values = values.map(|count| self.total(&summary, &count, "value_count", span)).transpose()?;
        Ok((summary.stream, rows.clone(), values.unwrap_or(rows)))
    }
}

/// The SELECT of a query that only joins, filters and computes.
fn plain_select(query: &Query) -> Option<&Select> {
    let Operand::Select(select) = &query.first else { return None };
    let is_alone = query.with.is_empty() && query.others.is_empty() && query.tail.limit.is_none();
    let is_ungrouped = select.keys.is_empty() && select.grouping.is_none() && select.having.is_none();
    (is_alone && is_ungrouped && query.tail.sorts.is_empty() && select.qualify.is_none()).then_some(select)
}

fn equalities(correlations: &[Correlation], span: Span) -> Outcome<Vec<[Term; 2]>> {
    let sides: Option<_> = correlations.iter().map(|correlation| correlation.sides.clone()).collect();
    sides.map_or_else(|| refuse(span, Finding::odd_subquery()), Ok)
}

fn equal(left: &Term, right: &Term) -> Term {
    Term::filled("? = ?", Precedence::Equality, &[left, right])
}

//! WITH, and the operators between queries.

use std::ops::Range;
use std::rc::Rc;

use drover_compiler::{Column, Span, Type, quote_name};

use super::Lowering;
use super::names::Scope;
use crate::builder::{text, texts};
use crate::hive::graph::{Rows, StepId};
use crate::hive::syntax::{Cte, Name, Operand, Outcome, Query, SetOperator, Tail, refuse};
use crate::report::Finding;

impl Lowering<'_, '_> {
    /// A query that reads the columns of `outer` is refused.
    pub(super) fn query(&mut self, query: &Query, outer: Option<&Scope>) -> Outcome<Rows> {
        self.own.depth += 1;
        self.with(&query.with, outer)?;
        let rows = match &query.first {
            first if query.others.is_empty() => self.operand(first, &query.tail, outer)?,
            first => {
                let mut branches = vec![self.operand(first, &Tail::default(), outer)?];
                for (index, (operator, span, operand)) in query.others.iter().enumerate() {
                    branches.push(self.operand(operand, &Tail::default(), outer)?);
                    let is_union = matches!(operator, SetOperator::UnionAll | SetOperator::Union);
                    if !is_union || query.others.get(index + 1).is_none_or(|(next, ..)| next != operator) {
                        branches = vec![self.combine(*operator, branches, *span)?];
                    }
                }
                self.sort_rows(branches.remove(0), &query.tail)?
            }
        };
        query.with.iter().for_each(|cte| _ = self.own.ctes.get_mut(&cte.name).and_then(Vec::pop));
        self.own.depth -= 1;
        Ok(rows)
    }

    pub(super) fn with(&mut self, ctes: &[Cte], outer: Option<&Scope>) -> Outcome<()> {
        ctes.iter().for_each(|cte| self.own.ctes.entry(cte.name.clone()).or_default().push(None));
        for cte in ctes {
            let first = self.graph.steps.len();
            let mut rows = self.query(&cte.query, outer)?;
            if !cte.columns.is_empty() {
                rows = self.renamed(rows, &cte.columns, cte.span)?;
            }
            // The comments before it are its own too.
            let before = self.own.comments.partition_point(|(at, _)| *at < cte.span.start as usize);
            let start = if outer.is_none() && self.own.depth <= 1 && before > 0 { 0 } else { cte.span.start as usize };
            self.name_rows(&rows, first, Some(&cte.name), start..cte.span.end as usize);
            self.own
                .ctes
                .get_mut(&cte.name)
                .and_then(|it| it.last_mut())
                .into_iter()
                .for_each(|it| *it = Some(rows.clone()));
        }
        Ok(())
    }

    /// Gives the last node of a query its alias and its comments. `first` is the first node that the query added.
    pub(super) fn name_rows(&mut self, rows: &Rows, first: StepId, alias: Option<&Name>, bytes: Range<usize>) {
        if rows.step >= first {
            let step = &mut self.graph.steps[rows.step];
            if let Some(alias) = alias.filter(|_| step.kind != "read" && !step.is_named) {
                (step.wish, step.is_named) = (alias.clone(), true);
            }
            self.take_comments(rows.step, bytes);
        }
    }

    fn operand(&mut self, operand: &Operand, tail: &Tail, outer: Option<&Scope>) -> Outcome<Rows> {
        match operand {
            Operand::Query(query) => self.query(query, outer).and_then(|rows| self.sort_rows(rows, tail)),
            Operand::Select(select) => {
                let (input, correlations) = self.from(&select.from, Some(select), outer)?;
                if !correlations.is_empty() {
                    return refuse(select.span, Finding::odd_subquery());
                }
                self.select_from(input, select, tail, outer)
            }
        }
    }

    /// INTERSECT and EXCEPT are a union too, which gives their sides one type, and a grouping by side.
    fn combine(&mut self, operator: SetOperator, branches: Vec<Rows>, span: Span) -> Outcome<Rows> {
        let first = &branches[0];
        let stored: Rc<[Name]> = (0..first.schema.len()).map(|index| first.stored(index).clone()).collect();
        let schema = first.schema.iter().map(|it| Column { name: it.name.clone(), data_type: Type::Unknown }).collect();
        let having = match operator {
            SetOperator::Intersect => Some("min(from_side) = 1 AND max(from_side) = 2"),
            SetOperator::Except => Some("max(from_side) = 1"),
            _ => None,
        };
        let mut inputs = Vec::new();
        for (number, branch) in (1..).zip(branches) {
            let branch = if having.is_some() && !branch.is_fresh { self.listing(branch, span)? } else { branch };
            let step = self.renamed(branch, &stored, span)?.step;
            self.graph.steps[step].columns.extend(having.map(|_| (number.to_string(), "from_side".into())));
            inputs.push(step);
        }
        let mut step = self.graph.add("unionAll", "united", &inputs, Vec::new());
        if let Some(having) = having {
            let keys = ("keys", texts(stored.iter().map(|name| quote_name(name))));
            let wish = if operator == SetOperator::Intersect { "in_both" } else { "only_in_first" };
            step = self.graph.add("groupBy", wish, &[step], vec![keys, ("having", text(having))]);
            stored.iter().for_each(|name| _ = self.graph.steps[step].add(quote_name(name).into(), name));
        } else if operator == SetOperator::Union {
            step = self.graph.add("select", "different", &[step], vec![("distinct", true.into())]);
        }
        Ok(Rows { step, schema, stored: Some(stored), ..Rows::default() })
    }

    /// The rows from a node that has just their columns. `is_named` wants them under the script's names.
    pub(super) fn exact(&mut self, rows: Rows, is_named: bool) -> Outcome<Rows> {
        let columns = || rows.schema.iter().map(|column| &column.name).enumerate();
        if is_named && columns().any(|(at, name)| rows.stored(at) != name) {
            let names: Vec<Name> = columns().map(|(_, name)| name.clone()).collect();
            return self.renamed(rows, &names, Span::default());
        }
        if rows.is_loose { self.listing(rows, Span::default()) } else { Ok(rows) }
    }

    /// Adds a Select that lists the columns.
    fn listing(&mut self, rows: Rows, span: Span) -> Outcome<Rows> {
        if rows.rest.is_some() {
            return refuse(span, Finding::columns_needed());
        }
        let step = self.graph.add("select", "columns", &[rows.step], Vec::new());
        for name in (0..rows.schema.len()).map(|index| rows.stored(index)) {
            self.graph.steps[step].add(quote_name(name).into(), name);
        }
        Ok(Rows { step, is_loose: false, is_fresh: true, ..rows })
    }

    /// The rows from a node that has just their columns, under these names.
    fn renamed(&mut self, mut rows: Rows, names: &[Name], span: Span) -> Outcome<Rows> {
        let is_named =
            rows.schema.len() == names.len() && names.iter().enumerate().all(|(at, it)| rows.stored(at) == it);
        if rows.is_loose || rows.rest.is_some() || !is_named && !rows.is_fresh {
            rows = self.listing(rows, span)?;
        }
        if rows.schema.len() != names.len() {
            return refuse(span, Finding::column_counts(names.len(), rows.schema.len()));
        }
        if !is_named {
            self.graph.steps[rows.step].columns.iter_mut().zip(names).for_each(|((_, own), new)| *own = new.clone());
        }
        let column = |(name, old): (&Name, &Column)| Column { name: name.clone(), data_type: old.data_type.clone() };
        Ok(Rows { schema: names.iter().zip(rows.schema.iter()).map(column).collect(), stored: None, ..rows })
    }
}

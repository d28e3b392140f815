//! The columns of a SELECT.

use drover_compiler::syntax::{Ast, Syntax};
use drover_compiler::{limits, quote_name};
use ecow::eco_format;

use super::Lowering;
use super::names::Scope;
use crate::hive::graph::{Column, List, Rest, Rows, SourceId};
use crate::hive::syntax::{Name, Outcome, Select, refuse};
use crate::hive::term::Term;
use crate::report::Finding;

pub struct Output {
    pub rows: Rows,
    list: List,
    /// The sources whose columns a `*` of the node passes on.
    starred: Vec<SourceId>,
}

/// A column in the script, and its name in the node.
type Named = (drover_compiler::Column, Name);

impl Lowering<'_, '_> {
    pub(super) fn output(&mut self, list: List, select: &Select, scope: &Scope) -> Outcome<Output> {
        let (mut columns, mut open, mut starred) = (Vec::<Named>::new(), Vec::new(), Vec::new());
        let stars = select.items.iter().filter(|item| item.value.syntax == Syntax::Star);
        let covered = stars.map(|star| self.covered(&star.value, scope)).collect::<Outcome<Vec<_>>>()?.concat();
        for (position, item) in select.items.iter().enumerate() {
            let (value, span) = (&item.value, item.value.span);
            if value.syntax == Syntax::Star {
                for source in self.covered(value, scope)? {
                    let is_open = self.graph.sources[source].rows.rest.is_some();
                    let may_star = scope.groups.is_none() && self.graph.steps[list.step].kind != "groupBy";
                    if is_open && !may_star {
                        return refuse(span, Finding::columns_needed());
                    }
                    let is_starred = self.star(
                        source,
                        &list,
                        may_star && (!is_open || open.is_empty()),
                        scope,
                        value,
                        &mut columns,
                    )?;
                    starred.extend(is_starred.then_some(source));
                    open.extend(is_open.then_some(source));
                }
            } else if item.names.len() > 1 {
                return refuse(span, Finding::no_component(self.source(span)));
            } else {
                let term = self.term(value, scope)?;
                let name = item.names.first().cloned().unwrap_or_else(|| match value.syntax {
                    Syntax::Name => self.name(span),
                    Syntax::Member(name) => self.name(name),
                    _ => eco_format!("_c{}", if open.is_empty() { columns.len() } else { position }),
                });
                let expr = self.spell_in(&term, &list, span)?;
                let is_repeated = covered.iter().any(|&source| self.is_among_rest(source, &name));
                let stored = self.graph.steps[list.step]
                    .add(expr, &[name.as_str(), if is_repeated { "_2" } else { "" }].concat());
                columns.push((drover_compiler::Column { name, data_type: self.type_of(&term) }, stored));
            }
            if columns.len() > limits::COLUMNS {
                return refuse(span, Finding::too_many_columns(limits::COLUMNS));
            }
        }
        let weight = |&source: &SourceId| match self.graph.sources[source].rows.rest {
            Some(Rest::Sources { weight, .. }) => weight + 1,
            _ => 1,
        };
        let weight: usize = open.iter().map(weight).sum();
        if weight > crate::limits::NESTING {
            return refuse(select.span, Finding::columns_needed());
        }
        let is_loose = !open.iter().all(|source| starred.contains(source));
        if is_loose && open.iter().any(|source| starred.contains(source)) {
            self.unstar(&list, open[0], select)?;
            starred.retain(|&source| source != open[0]);
        }
        let rest = (!open.is_empty()).then(|| Rest::Sources {
            sources: open.into(),
            list: is_loose.then(|| list.clone()),
            weight,
        });
        let (columns, stored): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let (schema, stored) = (columns.into_iter().collect(), Some(stored.into()));
        let is_fresh = starred.is_empty() && !is_loose;
        Ok(Output {
            rows: Rows { step: list.step, schema, stored, rest, is_loose, is_fresh, is_single: false },
            list,
            starred,
        })
    }

    /// The sources that a `*` stands for.
    pub(super) fn covered(&self, star: &Ast, scope: &Scope) -> Outcome<Vec<SourceId>> {
        match star.operands.first() {
            None if scope.merged.is_empty() => Ok(scope.sources.to_vec()),
            None => refuse(star.span, Finding::no_component("* ... USING")),
            Some(_) => match self.qualifier(star, &Scope { outer: None, ..*scope }) {
                Some(source) => Ok(vec![source]),
                None => refuse(star.span, Finding::no_such_column(self.source(star.span))),
            },
        }
    }

    /// Adds the known columns of a source, and tells whether it did so with a `*`.
    fn star(
        &mut self,
        source: SourceId,
        list: &List,
        may_star: bool,
        scope: &Scope,
        ast: &Ast,
        columns: &mut Vec<Named>,
    ) -> Outcome<bool> {
        let rows = self.graph.sources[source].rows.clone();
        let names = || (0..rows.schema.len()).map(|index| rows.stored(index).clone());
        let is_free =
            may_star && !rows.is_loose && names().all(|name| !self.graph.steps[list.step].names.contains(&name));
        if let Some(star) = self.graph.star(source, list).filter(|_| is_free) {
            let step = &mut self.graph.steps[list.step];
            step.columns.push((star, Name::new()));
            step.names.extend(names());
            columns.extend(rows.schema.iter().cloned().zip(names()));
            return Ok(true);
        }
        for (column, name) in rows.schema.iter().zip(names()) {
            let mut term = Term::from(Column { source, name });
            if let Some((groups, source)) = scope.groups {
                term = Column { source: *source, name: self.listed(groups, &term, &column.name, ast.span)? }.into();
            }
            let expr = self.spell_in(&term, list, ast.span)?;
            let stored = self.graph.steps[list.step].add(expr, &column.name);
            columns.push((column.clone(), stored));
        }
        Ok(false)
    }

    /// A node can have the `*` of only one table whose columns are not known. With more, it lists those in use.
    fn unstar(&mut self, list: &List, source: SourceId, select: &Select) -> Outcome<()> {
        let (star, rows) = (self.graph.star(source, list), self.graph.sources[source].rows.clone());
        self.graph.steps[list.step].columns.retain(|(expr, _)| Some(expr) != star.as_ref());
        for name in (0..rows.schema.len()).map(|index| rows.stored(index).clone()) {
            let expr = self.spell_in(&Column { source, name: name.clone() }.into(), list, select.span)?;
            self.graph.steps[list.step].columns.push((expr, name));
        }
        Ok(())
    }

    /// The column that has this value. If the script does not select it, the node has it all the same.
    pub(super) fn hidden(&mut self, output: &mut Output, ast: &Ast, scope: &Scope) -> Outcome<String> {
        let term = self.term(ast, scope)?;
        if let Some(column) = term.as_column().filter(|column| output.starred.contains(&column.source)) {
            return Ok(quote_name(&column.name).into());
        }
        let count = self.graph.steps[output.list.step].columns.len();
        // With a `*`, the column's own name may be taken.
        let wish = self.wish(ast, &term);
        let wish = if output.rows.rest.is_some() { eco_format!("{wish}_key") } else { wish };
        let name = self.listed(&output.list, &term, &wish, ast.span)?;
        if self.graph.steps[output.list.step].columns.len() > count {
            (output.rows.is_loose, output.rows.is_fresh) = (true, false);
        }
        Ok(quote_name(&name).into())
    }
}

//! Finds the table of each name. Where the columns are not known, a wrong guess must fail on Hive, and never give other
//! rows: in one FROM only one table can have a name that is not qualified.

use drover_compiler::Span;
use drover_compiler::syntax::Ast;
use foldhash::HashSet;

use super::Lowering;
use crate::hive::graph::{Column, Rest, SourceId};
use crate::hive::syntax::{Name, Outcome, TableName, refuse};
use crate::hive::term::Term;
use crate::report::Finding;

#[derive(Clone, Copy, Default)]
pub struct Scope<'a> {
    pub sources: &'a [SourceId],
    /// The columns of USING.
    pub merged: &'a [(Name, Column)],
    pub outer: Option<&'a Scope<'a>>,
    /// The outputs that a name may mean.
    pub aliases: &'a [(Name, &'a Ast)],
    pub windows: &'a [(Name, Ast)],
    pub keys: &'a [Term],
    /// The Group By that computes all that can be computed for a group, and the source that stands for its rows.
    pub groups: Option<&'a (crate::hive::graph::List, SourceId)>,
}

/// What the script has shown of a table whose columns are not known.
#[derive(Default)]
pub struct Evidence {
    columns: HashSet<Name>,
    prefix: Option<Name>,
}

/// How likely a table is to have a column. The fields count in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Odds {
    is_shown: bool,
    /// How well the start of the column's name abbreviates the table's, as in `ss_item` of `store_sales`.
    likeness: u8,
    has_same_prefix: bool,
    brevity: isize,
}

impl Lowering<'_, '_> {
    pub(super) fn source_called(&self, alias: &str, scope: &Scope) -> Option<SourceId> {
        let mut all = std::iter::successors(Some(scope), |scope| scope.outer).flat_map(|scope| scope.sources);
        all.find(|&&source| self.graph.sources[source].alias.as_deref() == Some(alias)).copied()
    }

    /// A name without a qualifier.
    pub(super) fn column(&mut self, name: &Name, span: Span, scope: &Scope) -> Outcome<Column> {
        for level in std::iter::successors(Some(scope), |scope| scope.outer) {
            if let Some((_, column)) = level.merged.iter().find(|(merged, _)| merged == name) {
                return Ok(column.clone());
            }
            let Some((source, is_sure)) = self.owner(name, span, level.sources)? else { continue };
            // The inner table would win if it had the column, so the outer one is no safe guess.
            let outer = std::iter::successors(level.outer, |scope| scope.outer).flat_map(|scope| scope.sources);
            let own = level.sources.iter().map(|&it| self.odds(it, name)).max().unwrap_or_default();
            let rival = outer.map(|&it| self.odds(it, name).likeness).max();
            if !own.is_shown && rival > Some(own.likeness) {
                return refuse(span, Finding::unknown_table(name));
            }
            return self.column_of(source, name, span, is_sure && (own.is_shown || rival.is_none()));
        }
        refuse(span, unknown(name))
    }

    /// The source that has the column, if any can, and whether that is sure.
    fn owner(&self, name: &Name, span: Span, sources: &[SourceId]) -> Outcome<Option<(SourceId, bool)>> {
        let rows = |source: SourceId| &self.graph.sources[source].rows;
        if let Some(&known) = sources.iter().find(|&&source| rows(source).schema.find(name).is_some()) {
            return Ok(Some((known, true)));
        }
        let mut open: Vec<SourceId> = sources.iter().copied().filter(|&source| rows(source).rest.is_some()).collect();
        if open.len() <= 1 {
            return Ok(open.pop().map(|source| (source, true)));
        }
        if let ([left, _], Some(either)) = (&open[..], self.graph.sources[open[0]].either)
            && open[1] == left + 1
        {
            let shown = open.iter().find(|&&source| self.odds(source, name).is_shown);
            return Ok(Some((shown.copied().unwrap_or(either), true)));
        }
        // If a table that stands twice had the column, Hive would call the name ambiguous.
        let is_twice = |source: SourceId| sources.iter().filter(|&&it| rows(it).step == rows(source).step).count() > 1;
        open.retain(|&source| !is_twice(source));
        let best = open.iter().rev().map(|&source| (self.odds(source, name), source)).max_by_key(|(odds, _)| *odds);
        // People qualify the columns of a table that they give an alias.
        let is_bare = |&&source: &&SourceId| match &rows(source).rest {
            Some(Rest::Table(table)) => self.graph.sources[source].alias.as_ref() == Some(&table.name),
            _ => false,
        };
        match (best, &open.iter().filter(is_bare).collect::<Vec<_>>()[..]) {
            (Some((odds, source)), _) if odds.is_shown || odds.likeness > 0 || open.len() == 1 => {
                Ok(Some((source, odds.is_shown)))
            }
            (_, [only]) => Ok(Some((**only, false))),
            _ => refuse(span, Finding::unknown_table(name)),
        }
    }

    /// Whether the script shows that a source has the column, among those that are not known.
    pub(super) fn is_among_rest(&self, source: SourceId, name: &Name) -> bool {
        self.graph.sources[source].rows.schema.find(name).is_none() && self.odds(source, name).is_shown
    }

    fn odds(&self, source: SourceId, name: &Name) -> Odds {
        let rows = &self.graph.sources[source].rows;
        match &rows.rest {
            _ if rows.schema.find(name).is_some() => {
                Odds { is_shown: true, likeness: u8::from(prefix(name).is_some()), ..Odds::default() }
            }
            None | Some(Rest::Either) => Odds::default(),
            Some(Rest::Sources { sources, .. }) => {
                sources.iter().map(|&it| self.odds(it, name)).max().unwrap_or_default()
            }
            Some(Rest::Table(table)) => {
                let (evidence, prefix) = (self.evidence.get(table), prefix(name));
                Odds {
                    is_shown: evidence.is_some_and(|it| it.columns.contains(name)),
                    likeness: prefix.map_or(0, |prefix| likeness(prefix, table)),
                    has_same_prefix: evidence.and_then(|it| it.prefix.as_deref()).is_none_or(|own| Some(own) == prefix),
                    brevity: if prefix.is_some_and(|it| it.len() == 1) { -(table.name.len() as isize) } else { 0 },
                }
            }
        }
    }

    pub(super) fn column_of(&mut self, source: SourceId, name: &Name, span: Span, is_sure: bool) -> Outcome<Column> {
        let rows = &self.graph.sources[source].rows;
        let stored = match (rows.schema.find(name), rows.rest.clone()) {
            (Some(index), _) => rows.stored(index).clone(),
            (None, Some(Rest::Table(table))) if is_real(name) => {
                let read = self.own.reads.get(&table).and_then(|rows| self.own.guesses.get_mut(&rows.step));
                read.into_iter()
                    .for_each(|it| _ = if is_sure { &mut it.columns } else { &mut it.unsure }.insert(name.clone()));
                let likeness = prefix(name).filter(|prefix| likeness(prefix, &table) > 0);
                let evidence = self.evidence.entry(table).or_default();
                evidence.columns.extend(is_sure.then(|| name.clone()));
                evidence.prefix = evidence.prefix.take().or(likeness.map(Name::from));
                name.clone()
            }
            (None, Some(Rest::Either)) if is_real(name) => name.clone(),
            (None, Some(Rest::Sources { sources, list, .. })) => {
                let Some((inner, is_only)) = self.owner(name, span, &sources)? else {
                    return refuse(span, unknown(name));
                };
                let column = self.column_of(inner, name, span, is_sure && is_only)?;
                match list {
                    Some(list) => self.listed(&list, &column.into(), name, span)?,
                    None => column.name,
                }
            }
            _ => return refuse(span, unknown(name)),
        };
        Ok(Column { source, name: stored })
    }
}

fn unknown(name: &str) -> Finding {
    if is_real(name) { Finding::no_such_column(name) } else { Finding::no_component(name) }
}

/// Hive's virtual columns, and patterns in backticks, are no columns of a table.
fn is_real(name: &str) -> bool {
    drover_compiler::is_safe_name(name) && !name.contains(['?', '*', '+', '|', '$'])
}

fn prefix(column: &str) -> Option<&str> {
    column.split_once('_').map(|(prefix, _)| prefix).filter(|prefix| (1..=3).contains(&prefix.len()))
}

fn likeness(prefix: &str, table: &TableName) -> u8 {
    let mut letters = table.name.chars();
    if table.name.split('_').filter_map(|word| word.chars().next()).eq(prefix.chars()) {
        3
    } else if table.name.starts_with(prefix) {
        2
    } else {
        u8::from(
            prefix.chars().next() == table.name.chars().next() && prefix.chars().all(|c| letters.any(|it| it == c)),
        )
    }
}

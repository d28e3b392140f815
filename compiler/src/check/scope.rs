//! What the names in an expression may mean.

use std::ops::Range;

use ecow::EcoString;

use super::bind::Binder;
use super::{Relation, Rest, Windows};
use crate::diagnostic::{Problem, Span, nearest};
use crate::plan::{Expr, Kind, Op, Schema};
use crate::syntax::{Ast, quote_name, same_name};

/// An input and its qualifier.
pub type Side<'a> = (&'a str, Relation);

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    /// Their columns are numbered through, from the first side's.
    pub sides: &'a [Side<'a>],
    /// How many sides may be named: the right one of a semi join only serves its condition.
    pub visible: usize,
    pub allows_aggregates: bool,
    pub windows: Windows<'a>,
    pub has_grouping_sets: bool,
    /// In a join's condition Hive compares any number with text, and loses digits.
    pub is_join_condition: bool,
    /// A Group By's outputs, for its `having`, and whether they win over the input's columns.
    pub outputs: Option<(&'a Schema, &'a [Expr], bool)>,
}

impl<'a> Scope<'a> {
    pub fn of(sides: &'a [Side<'a>]) -> Self {
        Self {
            sides,
            visible: sides.len(),
            allows_aggregates: false,
            windows: Windows::Refused,
            has_grouping_sets: false,
            is_join_condition: false,
            outputs: None,
        }
    }

    /// The number of a side's first column.
    pub fn offset(&self, side: usize) -> usize {
        self.sides[..side].iter().map(|(_, relation)| relation.schema.len()).sum()
    }

    pub fn column(&self, side: usize, index: usize) -> Expr {
        Expr::column(self.offset(side) + index, &self.sides[side].1.schema[index].data_type)
    }

    pub fn name_of(&self, column: usize) -> &'a EcoString {
        let side = usize::from(column >= self.sides[0].1.schema.len());
        &self.sides[side].1.schema[column - self.offset(side)].name
    }

    /// The name that an expression has by itself.
    pub fn own_name(&self, expr: &Expr) -> Option<EcoString> {
        match &expr.kind {
            Kind::Column(column) => Some(self.name_of(*column).clone()),
            Kind::Field(field) => Some(field.clone()),
            _ => None,
        }
    }

    pub(super) fn side_named(&self, qualifier: &str) -> Option<usize> {
        let position = |same: fn(&str, &str) -> bool| self.sides.iter().position(|(name, _)| same(name, qualifier));
        position(|a, b| a == b).or_else(|| position(same_name))
    }

    pub(super) fn has_column(&self, name: &str) -> bool {
        self.sides.iter().any(|(_, relation)| relation.find(name).is_some()) || self.output(name).is_some()
    }

    fn output(&self, name: &str) -> Option<&'a Expr> {
        self.outputs.and_then(|(schema, exprs, _)| exprs.get(schema.find(name)?))
    }
}

impl Binder<'_> {
    /// The column `name` of one of these sides.
    pub(super) fn column(&mut self, name: &str, span: Span, sides: Range<usize>, is_qualified: bool) -> Expr {
        let scope = self.scope;
        let found = |side: usize| scope.sides[side].1.find(name).map(|index| (side, index));
        let mut matches = sides.clone().filter(|&side| side < scope.visible).filter_map(found);
        let output = scope.output(name).filter(|_| !is_qualified && !self.is_in_aggregate);
        let is_left_to_hive = !is_qualified && self.joins_undeclared_tables();
        let (first, second) =
            if is_left_to_hive { (matches.next_back(), None) } else { (matches.next(), matches.next()) };
        match (first, second, output) {
            (first, _, Some(output)) if first.is_none() || scope.outputs.is_some_and(|(.., wins)| wins) => {
                let outputs = scope.outputs.into_iter().filter_map(|(schema, ..)| schema.get(schema.find(name)?));
                outputs.for_each(|own| self.mention(span, &own.name));
                output.clone()
            }
            (Some((side, index)), None, _) => {
                self.mention(span, &scope.sides[side].1.schema[index].name);
                if is_left_to_hive {
                    self.checker.unqualified.push(scope.sides[side].1.schema[index].name.clone());
                }
                scope.column(side, index)
            }
            (Some(_), Some(_), _) => self.ambiguous(name, span),
            (None, ..) if sides.clone().any(|side| found(side).is_some()) => {
                self.fail(span, Problem::right_side_of_semi_join(name, scope.sides[1].0), None)
            }
            (None, ..) => self.absent(name, span, sides),
        }
    }

    /// Only Hive knows which of them has a name, and it can tell only while both stand in FROM as they are.
    fn joins_undeclared_tables(&self) -> bool {
        let is_table = |(_, it): &Side| {
            it.rest != Rest::None && matches!(self.checker.plan.operators[it.operator].op, Op::Scan(_))
        };
        self.scope.sides.len() == 2 && self.scope.visible == 2 && self.scope.sides.iter().all(is_table)
    }

    fn ambiguous(&mut self, name: &str, span: Span) -> Expr {
        let (left, right) = (self.scope.sides[0].0, self.scope.sides[1].0);
        let qualified = format!("{}.{}", quote_name(left), quote_name(name));
        self.fail(span, Problem::ambiguous_column(name, left, right), Some(&qualified))
    }

    fn absent(&mut self, name: &str, span: Span, sides: Range<usize>) -> Expr {
        let relations =
            self.scope.sides[sides.start..sides.end.min(self.scope.visible).max(sides.start)].iter().map(|(_, it)| it);
        let mut rests = relations.clone().map(|relation| relation.rest).filter(|rest| *rest != Rest::None);
        match (rests.next(), rests.next()) {
            (Some(Rest::Lost), _) | (_, Some(Rest::Lost)) => return Expr::broken(),
            (Some(rest), Some(_)) if self.joins_undeclared_tables() && self.checker.guess(rest, name) => {
                return Expr::broken();
            }
            (Some(_), Some(_)) => return self.ambiguous(name, span),
            (Some(rest), None) if self.checker.guess(rest, name) => return Expr::broken(),
            _ => {}
        }
        let outputs = self.scope.outputs.into_iter().flat_map(|(schema, ..)| schema.iter());
        let fields = self.items.iter().flat_map(|items| items.fields.iter());
        let known = fields.chain(relations.flat_map(Relation::columns)).chain(outputs);
        let (problem, fix) = self.checker.report.unknown_column(name, known);
        self.fail(span, problem, fix.map(quote_name).as_deref())
    }

    /// Reports a qualifier that names no side.
    pub(super) fn unknown_qualifier(&mut self, qualifier: &str, span: Span, column: Option<&str>) -> Expr {
        let sides = self.scope.sides;
        if sides.iter().any(|(_, relation)| relation.rest == Rest::Lost) {
            return Expr::broken();
        }
        let names = sides.iter().map(|(name, _)| *name);
        let owner = column.and_then(|column| sides.iter().find(|(_, relation)| relation.find(column).is_some()));
        let fix = nearest(qualifier, names.clone()).or(owner.map(|(name, _)| *name)).map(quote_name);
        self.fail(span, Problem::unknown_qualifier(qualifier, names.collect::<Vec<_>>().join("` or `")), fix.as_deref())
    }

    /// The sides that `*` or `qualifier.*` stands for, or `None` after reporting why there are none.
    pub(super) fn sides_of_star(&mut self, star: &Ast) -> Option<Range<usize>> {
        let Some(qualifier) = star.operands.first() else { return Some(0..self.scope.visible) };
        let name = self.name(qualifier.span);
        match self.scope.side_named(&name) {
            Some(side) if side < self.scope.visible => return Some(side..side + 1),
            Some(_) => self.fail(star.span, Problem::right_side_of_semi_join("*", &name), None),
            None => self.unknown_qualifier(&name, qualifier.span, None),
        };
        None
    }
}

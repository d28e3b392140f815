//! The two kinds of column lists that components share: declared columns and output columns.

use std::ops::Range;

use ecow::{EcoString, eco_format};

use crate::check::{Node, Place, Rest, Scope};
use crate::diagnostic::{Edit, Problem, Span};
use crate::plan::{Expr, Kind, Schema};
use crate::spec::{Field, Shape};
use crate::syntax::{DYE, same_name, unquote_name};
use crate::types::{Family, Type, coercion};
use crate::{Column, limits};

pub const NAME: Field = Field::new("name", "Name", Shape::Text, "Letter case does not matter.").required();
pub const TYPE: Field =
    Field::new("type", "Type", Shape::Type, "Such as `int`, `string` or `decimal(12,2)`.").required();
pub const COMMENT: Field = Field::new("comment", "Comment", Shape::Text, "Kept in the table's definition.").advanced();
pub const DECLARED: Shape = Shape::List(&Shape::Record(&[NAME, TYPE, COMMENT]));

pub const OUTPUTS: Shape = Shape::List(&Shape::Record(&[
    Field::new("expr", "Expression", Shape::Expression, "HiveQL. `*` and `node.*` stand for all columns.").required(),
    Field::new("name", "Name", Shape::Text, "May be left out where the expression is a column."),
    Field::new("type", "Type", Shape::Type, "Casts the value.").advanced(),
    Field::new("except", "Except", Shape::List(&Shape::Text), "Columns that `*` leaves out.").advanced(),
]));

/// Columns in the making, each with the list item that gave it.
pub struct Columns<'a> {
    pub list: Vec<Column>,
    pub exprs: Vec<Expr>,
    pub places: Vec<Place<'a>>,
    pub rest: Rest,
    /// A name that appears twice may follow from a mistake that has been reported.
    pub may_repeat: bool,
    /// The pairs of a join's input columns that have become one.
    pub merged: Vec<[usize; 2]>,
}

impl<'a> Columns<'a> {
    pub fn with_capacity(count: usize) -> Self {
        Self {
            list: Vec::with_capacity(count),
            exprs: Vec::with_capacity(count),
            places: Vec::with_capacity(count),
            rest: Rest::None,
            may_repeat: false,
            merged: Vec::new(),
        }
    }

    pub fn add(&mut self, name: EcoString, expr: Expr, place: Place<'a>) {
        self.list.push(Column { name, data_type: expr.data_type.clone() });
        self.exprs.push(expr);
        self.places.push(place);
    }

    /// Adds the columns of a list of names and types. Their expressions are NULLs of those types.
    pub fn declare(&mut self, node: &mut Node, list: Place<'a>) {
        for item in list.items() {
            let data_type = node.data_type(item.get("type"));
            match item.get("name").text() {
                Some(name) => {
                    let mut name = EcoString::from(unquote_name(name.trim()));
                    // A declared column is the input's of that name.
                    let taken = node.inputs.iter().filter_map(|(_, input)| input.columns().get(input.find(&name)?));
                    if let Some(dyed) = taken.clone().find(|column| column.name.ends_with(DYE)) {
                        node.report().mention(item.get("name"), &dyed.name);
                        name = dyed.name.clone();
                    }
                    self.add(name, Expr::leaf(Kind::Null, data_type), item)
                }
                None => self.rest = Rest::Lost,
            }
        }
    }

    /// The node's output columns, or all columns if it lists none. `star` adds those of the sides that a `*` covers.
    pub fn outputs(node: &mut Node<'a>, scope: Scope, star: &impl Fn(&mut Self, Range<usize>, Place<'a>)) -> Self {
        Self::with_capacity(node.field("columns").items().len()).with_outputs(node, scope, star)
    }

    /// The same, after the columns so far.
    pub fn with_outputs(
        self,
        node: &mut Node<'a>,
        scope: Scope,
        star: &impl Fn(&mut Self, Range<usize>, Place<'a>),
    ) -> Self {
        let (list, mut columns) = (node.field("columns"), self);
        if columns.list.is_empty() && !list.is_set() {
            star(&mut columns, 0..scope.visible, list);
        }
        for item in list.items() {
            match node.expression_or_star(item.get("expr"), scope) {
                _ if columns.list.len() > limits::COLUMNS => break,
                Ok(expr) => columns.output(node, scope, item, expr),
                Err(sides) => {
                    let mut covered = Self::with_capacity(0);
                    star(&mut covered, sides, item);
                    columns.rest = columns.rest.max(covered.rest);
                    columns.may_repeat |= covered.may_repeat;
                    columns.add_all_but_excepted(node, scope, item, covered);
                }
            }
        }
        if columns.list.is_empty() && columns.rest == Rest::None && !node.report().is_malformed {
            node.report().add(list, Problem::no_columns());
        }
        columns.finish(node)
    }

    /// What `*` is for most components.
    pub fn add_sides(&mut self, scope: Scope, sides: Range<usize>, place: Place<'a>) {
        for side in sides {
            let relation = &scope.sides[side].1;
            self.rest = self.rest.max(relation.rest);
            relation
                .columns()
                .iter()
                .enumerate()
                .for_each(|(index, it)| self.add(it.name.clone(), scope.column(side, index), place));
        }
    }

    fn output(&mut self, node: &mut Node, scope: Scope, item: Place<'a>, mut expr: Expr) {
        let name = match (item.get("name").text(), scope.own_name(&expr)) {
            (Some(name), _) => unquote_name(name.trim()).as_ref().into(),
            (None, Some(own)) => own,
            (None, None) => {
                if !expr.is_broken() {
                    node.report()
                        .add(item.get("name"), Problem::name_needed(item.get("expr").text().unwrap_or_default()));
                }
                self.rest = Rest::Lost;
                return;
            }
        };
        if item.get("type").is_set() {
            let wanted = node.data_type(item.get("type"));
            if wanted != Type::Unknown && !coercion::can_cast(&expr.data_type, &wanted) {
                node.report().add(item.get("type"), Problem::cannot_cast(&expr.data_type, &wanted));
            }
            expr = expr.cast(&wanted);
        }
        if item.get("except").is_set() {
            node.report().add_fixable(
                item.get("except"),
                Problem::no_effect("except", "the expression is not `*`"),
                Some(Edit::Remove),
            );
        }
        self.add(name, expr, item);
    }

    fn add_all_but_excepted(&mut self, node: &mut Node, scope: Scope, item: Place<'a>, covered: Self) {
        for field in ["name", "type"].into_iter().filter(|field| item.get(field).is_set()) {
            node.report().add_fixable(
                item.get(field),
                Problem::no_effect(field, "`*` stands for many columns"),
                Some(Edit::Remove),
            );
        }
        let mut is_kept = vec![true; covered.list.len()];
        for place in item.get("except").items() {
            let Some(typed) = place.text() else { continue };
            let qualified = typed.split_once('.').and_then(|(qualifier, name)| {
                let side = scope.sides.iter().position(|(side, _)| same_name(side, &unquote_name(qualifier.trim())))?;
                Some(scope.column(side, scope.sides[side].1.find(&unquote_name(name.trim()))?))
            });
            let is_named = |index: &usize| {
                qualified.as_ref().map_or(same_name(&covered.list[*index].name, &unquote_name(typed.trim())), |it| {
                    covered.exprs[*index] == *it
                })
            };
            let dropped = (0..is_kept.len()).filter(is_named).map(|index| is_kept[index] = false).count();
            let name = Span::new(qualified.as_ref().and(typed.find('.')).map_or(0, |dot| dot + 1)..typed.len());
            let named = (0..is_kept.len()).filter(is_named).map(|index| &covered.list[index].name);
            named.for_each(|own| node.report().mention(qualified.as_ref().map_or(place, |_| place.at(name)), own));
            if dropped == 0 && covered.rest == Rest::None {
                report_unknown(node, place, &typed, &covered.list);
            }
        }
        for ((column, expr), _) in
            covered.list.into_iter().zip(covered.exprs).zip(is_kept).filter(|(_, is_kept)| *is_kept)
        {
            self.add(column.name, expr, item);
        }
    }

    /// Reports names that appear twice, and renames the repeats so that later nodes do not report them again.
    pub fn finish(mut self, node: &mut Node) -> Self {
        let schema: Option<Schema> = (self.list.len() > 8).then(|| self.list.iter().cloned().collect());
        let mut last_reported = None;
        for (index, &place) in self.places.iter().enumerate() {
            let name = &self.list[index].name;
            let is_first = match &schema {
                Some(schema) => schema.find(name) == Some(index),
                None => !self.list[..index].iter().any(|other| same_name(&other.name, name)),
            };
            if is_first {
                continue;
            }
            // All that one `*` repeats is one mistake.
            let item = Some(std::ptr::from_ref(place.value));
            if std::mem::replace(&mut last_reported, item) != item && !self.may_repeat {
                let named = if place.get("name").is_set() { place.get("name") } else { place };
                node.report().add(named, Problem::duplicate_column(name));
            }
            self.list[index].name = eco_format!("{name}_{}", index + 1);
        }
        if node.report().is_malformed || node.report().is_muted || last_reported.is_some() {
            self.rest = Rest::Lost;
        }
        self
    }
}

pub fn report_unknown(node: &mut Node, place: Place, name: &str, known: &[Column]) {
    let (problem, fix) = node.report().unknown_column(name, known.iter());
    node.report().add_fixable(place, problem, fix.map(|name| Edit::Replace(name.into())));
}

/// `value` as the type of `column`, in a way that fails the run where it does not fit.
pub fn fitted(value: Expr, column: &Column, exact: bool) -> Expr {
    if value.data_type == Type::Unknown || coercion::holds_all(&column.data_type, &value.data_type) {
        value.cast(&column.data_type)
    } else {
        // Hive's own cast gives null for more than 20 digits.
        let is_lost = !exact && column.data_type.is(Family::FLOATING) && !coercion::passes_whole(&value.data_type);
        let value = if is_lost { value.cast(&Type::String) } else { value };
        value.wrap(Kind::Fit { column: column.name.clone(), exact }, &column.data_type)
    }
}

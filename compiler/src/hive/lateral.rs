//! An Explode as a LATERAL VIEW.

use std::borrow::Cow;

use super::expr::Printer;
use super::names;
use super::settings::Setting;
use crate::Type;
use crate::plan::{Expr, Op, OperatorId, Plan, Schema};
use crate::syntax::Precedence;
use crate::text::Code;

/// The columns of the view. A struct is one column, since `inline` fails on a null item.
pub struct View<'a> {
    schema: &'a Schema,
    /// The operator's first column that comes from the view, and the first that comes from the item.
    first: usize,
    first_of_item: usize,
    fields: &'a [(ecow::EcoString, Type)],
}

impl<'a> View<'a> {
    pub fn of(plan: &'a Plan, id: OperatorId) -> Self {
        let operator = &plan.operators[id];
        let first = plan.operators[operator.inputs[0]].schema.len();
        let (fields, position) = match &operator.op {
            Op::Explode { expr, position, .. } => (expr.data_type.item_fields(), *position),
            _ => (&[][..], false),
        };
        Self { schema: &operator.schema, first, first_of_item: first + usize::from(position), fields }
    }

    /// What the view calls the column that holds one of the operator's.
    fn name(&self, column: usize) -> Cow<'a, str> {
        if self.fields.is_empty() || column < self.first_of_item {
            return names::column(self.schema, column);
        }
        let mut name = String::from("item");
        while self.schema.find(&name).is_some_and(|other| other < self.first_of_item) {
            name.push('_');
        }
        name.into()
    }

    pub fn print_column(&self, sql: &mut Code, column: usize) {
        sql.name(&self.name(column));
        if let Some(field) = column.checked_sub(self.first_of_item).filter(|_| !self.fields.is_empty()) {
            sql.push(".").name(&Type::field_in_script(self.fields, field));
        }
    }
}

impl Printer<'_> {
    /// What follows the words LATERAL VIEW.
    pub fn lateral_view(&mut self, id: OperatorId, expr: &Expr) {
        let view = View::of(self.layout.plan, id);
        self.settings.add(Setting::LateralViews);
        let (open, close) = match self.layout.plan.operators[id].op {
            Op::Explode { outer: true, .. } => ("OUTER ", " "),
            _ if expr.data_type == Type::Unknown => ("", " "),
            _ if view.first < view.first_of_item => ("posexplode(", ") "),
            _ => ("explode(", ") "),
        };
        self.sql.push(open);
        self.expr(id, expr, Precedence::Loosest);
        self.sql.push(close).push(self.qualifiers.as_ref().map_or("", |[_, view]| view));
        let end = if view.fields.is_empty() { view.schema.len() } else { view.first_of_item + 1 };
        for column in view.first..end {
            self.sql.push(if column == view.first { " AS " } else { ", " }).name(&view.name(column));
        }
    }
}

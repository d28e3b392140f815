//! Prints expressions, with no more brackets than they need.

use ecow::EcoString;

use super::lateral::View;
use super::layout::{Layout, Origin};
use super::settings::{Setting, Settings};
use super::sql::{Text, fault};
use super::{faults, fit, names, older, substitutes};
use crate::plan::{Expr, Kind, Op, OperatorId};
use crate::syntax::{Operator, Precedence};
use crate::text::Code;
use crate::types::{Family, Type};

/// Of the left and the right source, quoted, if columns are to be qualified.
pub type Qualifiers = Option<[EcoString; 2]>;

pub struct Printer<'a> {
    pub sql: &'a mut Code,
    pub layout: &'a Layout<'a>,
    pub settings: &'a mut Settings,
    pub qualifiers: &'a Qualifiers,
    /// The names that get none.
    pub unqualified: &'a [EcoString],
}

impl Printer<'_> {
    /// What `print` prints, as a text of its own.
    pub fn aside(&mut self, print: impl FnOnce(&mut Self)) -> String {
        let start = self.sql.text.len();
        print(self);
        self.sql.text.split_off(start)
    }

    pub fn origin(&mut self, origin: Origin, floor: Precedence) {
        match origin {
            Origin::Computed { operator, expr } => self.expr(operator, expr, floor),
            Origin::Item { operator, column } => {
                let view = View::of(self.layout.plan, operator);
                self.sql.push(self.qualifiers.as_ref().map_or("", |[_, view]| view)).push(".");
                view.print_column(self.sql, column);
            }
            Origin::Source { operator, column, side } => {
                let source = &self.layout.plan.operators[operator];
                // A staged interval lies in its table as text.
                let data_type = &source.schema[column].data_type;
                let is_text = self.layout.is_staged[operator] && data_type.is(Family::INTERVAL);
                if is_text {
                    self.sql.show(data_type).push("(");
                }
                if let Some(qualifiers) = self.qualifiers
                    && !self.unqualified.contains(&source.schema[column].name)
                {
                    self.sql.push(&qualifiers[side]).push(".");
                }
                self.sql.name(&names::column(&source.schema, column)).push(if is_text { ")" } else { "" });
            }
        }
    }

    /// A column as the expressions of operator `id` number them. A Scan's are its own, as its table has them.
    pub fn column(&mut self, id: OperatorId, column: usize, floor: Precedence) {
        match &self.layout.plan.operators[id].op {
            Op::Scan(source) => {
                _ = self.sql.push(&super::fields::partition_key(source, column, self.layout.plan.hive_version))
            }
            _ => self.origin(self.layout.input_origin(id, column), floor),
        }
    }

    pub fn list(&mut self, id: OperatorId, exprs: &[Expr]) {
        for (index, expr) in exprs.iter().enumerate() {
            self.sql.push(if index == 0 { "" } else { ", " });
            self.expr(id, expr, Precedence::Loosest);
        }
    }

    /// Prints the list after a BY. Hive takes a bracket at its start to hold the whole list.
    pub fn keys(&mut self, print: impl FnOnce(&mut Self)) {
        let keys = self.aside(print);
        let (open, close) = if keys.starts_with('(') { ("(", ")") } else { ("", "") };
        self.sql.push(open).push(&keys).push(close);
    }

    /// In brackets if it binds less tightly than `floor`.
    pub fn expr(&mut self, id: OperatorId, expr: &Expr, floor: Precedence) {
        let plan = self.layout.plan;
        if let Some(Ok(Some(form))) = self.layout.older_forms.map(|form_of| form_of(expr, plan)) {
            faults::note_settings(expr, self.settings);
            return self.form(id, &form, &expr.operands);
        }
        if let Some(substitute) = substitutes::of(expr, plan.hive_version) {
            faults::note_settings(expr, self.settings);
            return self.expr(id, &substitute, floor);
        }
        let precedence = match &expr.kind {
            Kind::Column(column) => return self.column(id, *column, floor),
            Kind::Operator(operator) => operator.precedence(),
            Kind::Literal(number) if number.starts_with('-') => Precedence::Sign,
            _ => Precedence::Atom,
        };
        faults::note_settings(expr, self.settings);
        self.sql.push(if precedence < floor { "(" } else { "" });
        self.bare(id, expr);
        self.sql.push(if precedence < floor { ")" } else { "" });
    }

    fn form(&mut self, id: OperatorId, form: &older::forms::Form, operands: &[Expr]) {
        let mut pieces = form.pieces().peekable();
        while let Some((text, operand)) = pieces.next() {
            self.sql.push(text);
            let is_followed_by = |end: &str| pieces.peek().is_some_and(|(next, _)| next.starts_with(end));
            let is_argument =
                (text.ends_with('(') || text.ends_with(", ")) && [",", ")", " AS "].into_iter().any(is_followed_by);
            let floor = if is_argument { Precedence::Loosest } else { Precedence::Atom };
            operand.into_iter().for_each(|operand| self.expr(id, &operands[operand], floor));
        }
    }

    fn bare(&mut self, id: OperatorId, expr: &Expr) {
        let (operands, version) = (&expr.operands[..], self.layout.plan.hive_version);
        match &expr.kind {
            Kind::Column(_) | Kind::Item(_) | Kind::OverBag(_) | Kind::Null => _ = self.sql.push("NULL"),
            Kind::Literal(spelling) => _ = self.sql.push(spelling),
            Kind::Text(text) if expr.data_type == Type::String => _ = self.sql.show(Text(text)),
            Kind::Text(text) => _ = self.sql.show(format_args!("{:#} {}", expr.data_type, Text(text))),
            Kind::Unbound(text) => match &expr.data_type {
                Type::String => _ = self.sql.show(Text(text)),
                Type::Int | Type::Boolean | Type::Unknown => _ = self.sql.push("(").push(text).push(")"),
                other => _ = self.sql.show(format_args!("CAST({} AS {other:#})", Text(text))),
            },
            Kind::Parse => {
                let text = self.aside(|printer| printer.expr(id, &operands[0], Precedence::Atom));
                self.sql.push(&fit::from_text(&text, &expr.data_type, version));
            }
            Kind::Misfit(to) => {
                let text = self.aside(|printer| printer.expr(id, &operands[0], Precedence::Atom));
                self.settings.add(Setting::RowByRow);
                self.sql.push("(").push(&fit::text_misfit(&text, to, true, version).unwrap_or_default()).push(")");
            }
            Kind::Operator(operator) => self.operator(id, *operator, operands),
            Kind::Field(name) => {
                self.expr(id, &operands[0], Precedence::Atom);
                self.sql.push(".").name(&names::field(&operands[0].data_type, name));
            }
            Kind::Over(window) => self.over(id, window, operands),
            Kind::Fail => {
                let node = &self.layout.plan.nodes[self.layout.plan.operators[id].node].name;
                self.sql.push("('' RLIKE concat(").push(&fault(node, "")).push(", ");
                self.expr(id, &operands[0], Precedence::Loosest);
                self.sql.push("))");
            }
            Kind::Cast => self.cast(id, operands, &expr.data_type),
            Kind::Fit { column, exact } => {
                let value = self.aside(|printer| printer.expr(id, &operands[0], Precedence::Atom));
                let node = &self.layout.plan.nodes[self.layout.plan.operators[id].node].name;
                self.sql.push(&fit::guarded_cast(
                    node,
                    column,
                    &value,
                    &operands[0].data_type,
                    &expr.data_type,
                    *exact,
                    version,
                ));
            }
            Kind::Call { function, .. } if operands.is_empty() && function.name() == "count" => {
                _ = self.sql.push("count(*)")
            }
            Kind::Call { function, distinct } => {
                self.sql.push(function.name());
                self.arguments(id, *distinct, operands);
            }
            Kind::Opaque { name, distinct } => {
                for (index, part) in name.split('.').enumerate() {
                    self.sql.push(if index == 0 { "" } else { "." }).name(part);
                }
                self.arguments(id, *distinct, operands);
            }
        }
    }

    fn arguments(&mut self, id: OperatorId, distinct: bool, operands: &[Expr]) {
        self.sql.push(if distinct { "(DISTINCT " } else { "(" });
        self.list(id, operands);
        self.sql.push(")");
    }

    fn cast(&mut self, id: OperatorId, operands: &[Expr], to: &Type) {
        let trims = faults::cast_needs_trim(&operands[0], to);
        self.sql.push(if trims { "CAST(trim(" } else { "CAST(" });
        self.expr(id, &operands[0], Precedence::Loosest);
        self.sql.push(if trims { faults::BLANKS_AND_BRACKET } else { "" }).show(format_args!(" AS {to:#}"));
        if let Some(pattern) = operands.get(1) {
            self.sql.push(" FORMAT ");
            self.bare(id, pattern);
        }
        self.sql.push(")");
    }

    fn operator(&mut self, id: OperatorId, operator: Operator, operands: &[Expr]) {
        let (spelling, own) = (operator.spelling(), operator.precedence());
        // Tests inside tests get brackets, since Hive's versions rank them differently.
        let is_test = (Precedence::Not..=Precedence::Ordering).contains(&own);
        let [left, right] = if is_test { [Precedence::BitOr; 2] } else { [own, own.tighter()] };
        match operator {
            Operator::Not | Operator::Negate | Operator::BitNot => {
                self.sql.push(spelling).push(if operator == Operator::Not { " " } else { "" });
                return self.expr(id, &operands[0], Precedence::Atom);
            }
            Operator::Case { subject } => return self.case(id, subject, operands),
            Operator::Interval(_) => return self.interval(id, &operands[0], spelling),
            Operator::WithinGroup { descending } => return self.within_group(id, &operands[0], descending),
            _ => self.expr(id, &operands[0], left),
        }
        let rest = &operands[1..];
        match operator {
            Operator::Is { .. } => _ = self.sql.push(" ").push(spelling),
            Operator::Index => {
                self.sql.push("[");
                self.list(id, rest);
                self.sql.push("]");
            }
            Operator::In { .. } | Operator::LikeSome { .. } => {
                self.sql.push(" ").push(spelling).push(" ");
                self.arguments(id, false, rest);
            }
            _ => {
                for (index, operand) in rest.iter().enumerate() {
                    let is_upper_bound = index == 1 && matches!(operator, Operator::Between { .. });
                    self.sql.push(" ").push(if is_upper_bound { "AND" } else { spelling }).push(" ");
                    self.expr(id, operand, right);
                }
            }
        }
    }

    fn case(&mut self, id: OperatorId, subject: bool, operands: &[Expr]) {
        self.sql.push("CASE");
        let branches = operands[usize::from(subject)..].chunks(2);
        let words = branches.flat_map(|branch| if branch.len() == 2 { &[" WHEN ", " THEN "][..] } else { &[" ELSE "] });
        for (word, operand) in subject.then_some(&" ").into_iter().chain(words).zip(operands) {
            self.sql.push(word);
            self.expr(id, operand, Precedence::Loosest);
        }
        self.sql.push(" END");
    }

    fn interval(&mut self, id: OperatorId, amount: &Expr, unit: &str) {
        let is_bare = matches!(&amount.kind, Kind::Text(_))
            || matches!(&amount.kind, Kind::Literal(digits) if digits.bytes().all(|it| it.is_ascii_digit()));
        self.sql.push(if is_bare { "INTERVAL " } else { "INTERVAL (" });
        self.expr(id, amount, Precedence::Loosest);
        self.sql.push(if is_bare { " " } else { ") " }).push(unit);
    }

    fn within_group(&mut self, id: OperatorId, call: &Expr, descending: bool) {
        let (Kind::Call { function, .. }, [value, fraction]) = (&call.kind, &call.operands[..]) else { return };
        self.sql.push(function.name());
        self.arguments(id, false, std::slice::from_ref(fraction));
        self.sql.push(" WITHIN GROUP (ORDER BY ");
        self.expr(id, value, Precedence::Loosest);
        self.sql.push(if descending { " DESC)" } else { ")" });
    }
}

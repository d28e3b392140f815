//! Turns a syntax tree into a typed expression: names, literals, parameters and casts.

use std::borrow::Cow;

use ecow::EcoString;

use super::items::Items;
use super::parameters::Parameter;
use super::{Checker, Place, Rest, Scope};
use crate::diagnostic::{Edit, Problem, Span, nearest};
use crate::plan::{Engine, Expr, Kind};
use crate::syntax::{self, Ast, Syntax, strings};
use crate::types::{Family, Type, coercion, literal};

pub struct Binder<'a> {
    pub checker: &'a mut Checker,
    pub scope: Scope<'a>,
    pub is_in_aggregate: bool,
    /// Those of the query that is being bound. Their fields hide the row's columns.
    pub items: Option<Items>,
    pub place: Place<'a>,
    source: &'a str,
    /// Where the parameter stands whose value `source` is. All that is in the value is reported there.
    parameter: Option<Span>,
}

impl<'a> Binder<'a> {
    pub fn new(checker: &'a mut Checker, place: Place<'a>, source: &'a str, scope: Scope<'a>) -> Self {
        Self { checker, scope, is_in_aggregate: false, items: None, place, source, parameter: None }
    }

    pub fn parse(&mut self) -> Option<Ast> {
        syntax::parse_expression(self.source)
            .map_err(|error| self.fail(error.span, error.problem, error.replacement))
            .ok()
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.source.get(span.range()).unwrap_or("")
    }

    pub fn name(&self, span: Span) -> Cow<'a, str> {
        syntax::unquote_name(self.text(span))
    }

    pub fn place_of(&self, span: Span) -> Place<'a> {
        self.place.at(self.parameter.unwrap_or(span))
    }

    /// Reports a problem, with a replacement for the span if there is one.
    pub fn report(&mut self, span: Span, problem: Problem, fix: Option<&str>) {
        let fix = fix.filter(|_| self.parameter.is_none()).map(|text| Edit::Replace(text.into()));
        self.checker.report.add_fixable(self.place_of(span), problem, fix);
    }

    pub fn mention(&mut self, span: Span, declared: &str) {
        if self.parameter.is_none() {
            self.checker.report.mention(self.place.at(span), declared);
        }
    }

    pub fn fail(&mut self, span: Span, problem: Problem, fix: Option<&str>) -> Expr {
        self.report(span, problem, fix);
        Expr::broken()
    }

    pub fn values(&mut self, asts: &[Ast]) -> Vec<Expr> {
        asts.iter().map(|ast| self.value(ast)).collect()
    }

    /// The value before IN, and its list. A parameter there may hold several items.
    pub fn list(&mut self, asts: &[Ast]) -> Vec<Expr> {
        let mut values = self.values(&asts[..1]);
        for ast in &asts[1..] {
            let is_parameter = ast.syntax == Syntax::Parameter;
            let last = if is_parameter { self.parameter(ast.span, Some(&mut values)) } else { self.value(ast) };
            values.push(Expr { span: self.parameter.unwrap_or(ast.span), ..last });
        }
        values
    }

    pub fn value(&mut self, ast: &Ast) -> Expr {
        let expr = match &ast.syntax {
            Syntax::Null => Expr::leaf(Kind::Null, Type::Void),
            Syntax::Boolean(truth) => Expr::constant(if *truth { "true" } else { "false" }, &Type::Boolean),
            Syntax::Number => self.number(ast.span),
            Syntax::Text | Syntax::Texts => self.text_literal(ast),
            Syntax::TypedText(data_type) => self.typed_text(&ast.operands[0], data_type),
            Syntax::Parameter => self.parameter(ast.span, None),
            Syntax::Name => match self.item_field(ast.span) {
                Some(field) => field,
                None => self.column(&self.name(ast.span), ast.span, 0..self.scope.sides.len(), false),
            },
            Syntax::Member(name) => self.member(&ast.operands[0], *name),
            Syntax::Star => self.fail(ast.span, Problem::misplaced_star(), None),
            Syntax::Cast(data_type) => self.cast_syntax(ast, data_type),
            Syntax::Call { name, function, distinct } => self.call(ast, *name, *function, *distinct),
            Syntax::Operator(operator) => self.operator(*operator, ast),
            Syntax::Query(query) => self.query(ast, query),
            Syntax::Subquery => self.fail(ast.span, Problem::subquery(), None),
            Syntax::Over(clause) => self.over(ast, clause),
        };
        Expr { span: self.parameter.unwrap_or(ast.span), ..expr }
    }

    /// Hive takes a number or text as a condition too.
    pub fn condition(&mut self, ast: &Ast) -> Expr {
        let expr = self.value(ast);
        if expr.data_type == Type::Unknown || expr.data_type == Type::Boolean {
            return expr;
        }
        if !expr.data_type.fits(Family::NUMBER | Family::TEXT) {
            return self.fail(ast.span, Problem::wrong_type("A condition", Family::BOOLEAN, &expr.data_type), None);
        }
        if expr.data_type != Type::Void {
            self.report(ast.span, Problem::condition_not_boolean(&expr.data_type), None);
        }
        expr.cast(&Type::Boolean)
    }

    fn number(&mut self, span: Span) -> Expr {
        match literal::number_type(self.text(span)) {
            Some(data_type) => Expr::leaf(Kind::Literal(self.text(span).into()), data_type),
            None => self.fail(span, Problem::number_out_of_range(self.text(span)), None),
        }
    }

    fn text_literal(&mut self, ast: &Ast) -> Expr {
        let mut value = EcoString::new();
        for piece in if ast.operands.is_empty() { std::slice::from_ref(ast) } else { &ast.operands } {
            let Some(text) = self.string(piece.span) else { return Expr::broken() };
            value.push_str(&text);
        }
        if let Some(pair) = ast.operands.windows(2).find(|pair| pair[0].span.end == pair[1].span.start) {
            let quotes = Span { start: pair[0].span.end - 1, end: pair[1].span.start + 1 };
            self.report(quotes, Problem::doubled_quote(), Some(&format!("\\{}", &self.text(quotes)[..1])));
        } else if self.text(ast.span).starts_with('"') && self.scope.has_column(&value) {
            self.report(ast.span, Problem::double_quoted_column(&value), Some(&syntax::quote_name(&value)));
        }
        if value.contains('$') {
            self.checker.constant(&value, &Type::String)
        } else {
            Expr::leaf(Kind::Text(value), Type::String)
        }
    }

    fn string(&mut self, span: Span) -> Option<EcoString> {
        let start = span.start + 1;
        let raw = self.text(Span { start, end: span.end - 1 });
        if !raw.contains(['\\', '$']) {
            return Some(raw.into());
        }
        let mut plain = String::new();
        if let Some(at) = strings::unescape(raw, &mut plain) {
            let backslash = Span { start: start + at as u32, end: start + at as u32 + 1 };
            self.report(
                backslash,
                Problem::dropped_backslash(raw[at + 1..].chars().next().unwrap_or(' ')),
                Some("\\\\"),
            );
        }
        if self.parameter.is_some() {
            return Some(plain.into());
        }
        let (place, Checker { parameters, report, .. }) = (self.place, &mut *self.checker);
        let shifted = |inner: Span| place.at(Span { start: start + inner.start, end: start + inner.end });
        parameters.fill_with(raw, report, shifted, |text, value| _ = strings::unescape(text, value))
    }

    fn typed_text(&mut self, ast: &Ast, data_type: &Type) -> Expr {
        let Some(text) = self.string(ast.span) else { return Expr::broken() };
        match literal::normalize(&text, data_type) {
            Some(plain) => Expr::constant(&plain, data_type),
            None if self.checker.parameters.is_open(&text) => self.checker.constant(&text, data_type),
            None => self.fail(ast.span, Problem::value_misfit(&text, data_type), None),
        }
    }

    /// In a `list`, all its items but the last are added to that.
    fn parameter(&mut self, span: Span, list: Option<&mut Vec<Expr>>) -> Expr {
        let name = self.text(Span { start: span.start + 2, end: span.end - 1 });
        if self.parameter.is_some() {
            return self.fail(span, Problem::parameter_in_parameter(name), None);
        }
        let Checker { parameters, report, .. } = &mut *self.checker;
        match parameters.get(name, report, self.place.at(span)) {
            None => Expr::broken(),
            // The columns that it reads would be unknown.
            Some(Parameter { name, data_type: None, is_kept: true, .. }) => {
                self.fail(span, Problem::parameter_needed(name), None)
            }
            Some(Parameter { name, data_type, value: None, .. }) => {
                Expr::leaf(Kind::Unbound(ecow::eco_format!("${{{name}}}")), data_type.unwrap_or(Type::Unknown))
            }
            Some(Parameter { data_type: Some(data_type), value: Some((_, plain)), .. }) => {
                Expr::constant(&plain, &data_type)
            }
            Some(Parameter { data_type: None, value: Some((source, _)), .. }) => {
                let mut inner = Binder::new(self.checker, self.place, &source, self.scope);
                (inner.parameter, inner.is_in_aggregate) = (Some(span), self.is_in_aggregate);
                inner.items.clone_from(&self.items);
                if let (Some(list), Ok([earlier @ .., last])) = (list, syntax::parse_list(&source).as_deref()) {
                    list.extend(inner.values(earlier));
                    return inner.value(last);
                }
                inner.parse().map_or_else(Expr::broken, |ast| inner.value(&ast))
            }
        }
    }

    fn item_field(&mut self, name: Span) -> Option<Expr> {
        let (field, declared) = self.items.as_ref()?.find(&self.name(name))?;
        self.mention(name, &declared);
        Some(field)
    }

    /// `qualifier.column` or `struct.field`.
    fn member(&mut self, owner: &Ast, span: Span) -> Expr {
        let mut name = self.name(span);
        let is_name = owner.syntax == Syntax::Name;
        let is_item_field = is_name && self.item_field(owner.span).is_some();
        if let Some(items) = self.items.as_ref().filter(|items| is_name && items.are_called(&self.name(owner.span))) {
            if let Some((field, declared)) = items.find(&name) {
                self.mention(span, &declared);
                return field;
            } else if !is_item_field {
                let (problem, fix) = self.checker.report.unknown_column(&name, items.fields.iter());
                return self.fail(span, problem, fix.map(syntax::quote_name).as_deref());
            }
        }
        if is_name && !is_item_field {
            let qualifier = self.name(owner.span);
            let is_column = self.scope.has_column(&qualifier);
            match self.scope.side_named(&qualifier) {
                Some(side) if !is_column || self.scope.sides[side].1.find(&name).is_some() => {
                    return self.column(&name, span, side..side + 1, true);
                }
                None if !is_column
                    && self.scope.sides.iter().all(|(_, it)| !matches!(it.rest, Rest::Undeclared(_))) =>
                {
                    return self.unknown_qualifier(&qualifier, owner.span, Some(&name));
                }
                _ => {}
            }
        }
        let value = self.value(owner);
        // A field of an array of structs is the array of that field.
        let (record, is_array) =
            if let Type::Array(item) = &value.data_type { (&**item, true) } else { (&value.data_type, false) };
        let field_type = match record {
            Type::Unknown if syntax::is_plain_word(&name) => Type::Unknown,
            Type::Unknown if self.checker.plan.engine == Engine::Pig && crate::pig::is_field(&name) => Type::Unknown,
            Type::Struct(fields) => match fields.iter().find(|(field, _)| syntax::same_name(field, &name)) {
                Some((declared, field)) => {
                    self.mention(span, declared);
                    // A column that takes its name from the field is dyed too.
                    name.to_mut().extend(declared.ends_with(syntax::DYE).then_some(syntax::DYE));
                    if is_array { Type::array(field.clone()) } else { field.clone() }
                }
                None => {
                    let fix = nearest(&name, fields.iter().map(|(field, _)| field.as_str()));
                    return self.fail(span, Problem::unknown_struct_field(&name, record), fix);
                }
            },
            _ => return self.fail(span, Problem::unknown_struct_field(&name, record), None),
        };
        value.wrap(Kind::Field(name.as_ref().into()), &field_type)
    }

    fn cast_syntax(&mut self, ast: &Ast, to: &Type) -> Expr {
        let operands = self.values(&ast.operands);
        if to.has_unknown() && self.checker.plan.engine == Engine::Hive {
            self.report(ast.span, Problem::unknown_on_hive(), None);
        }
        let from = &operands[0].data_type;
        let is_formatted = |text: &Type, moment: &Type| text.fits(Family::TEXT) && moment.fits(Family::MOMENT);
        if operands.len() == 2 && !is_formatted(from, to) && !is_formatted(to, from) {
            self.report(ast.span, Problem::cannot_cast(from, format_args!("{to} with a FORMAT")), None);
        }
        self.cast(ast.span, operands, to)
    }

    pub fn cast(&mut self, span: Span, mut operands: Vec<Expr>, to: &Type) -> Expr {
        if !coercion::can_cast(&operands[0].data_type, to) {
            self.report(span, Problem::cannot_cast(&operands[0].data_type, to), None);
        }
        // Hive makes NULL of any complex value that it casts, even to its own type.
        if to.is(Family::COMPLEX) && operands[0].data_type == *to {
            operands.remove(0)
        } else {
            Expr::new(Kind::Cast, to.clone(), operands)
        }
    }
}

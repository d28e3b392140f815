//! The types of function calls.

use ecow::EcoString;

use super::Windows;
use super::bind::Binder;
use super::operators::type_null;
use crate::diagnostic::{Problem, Span, nearest};
use crate::functions::{self, Context, Function, Role};
use crate::limits;
use crate::plan::{Engine, Expr, Kind};
use crate::syntax::{self, Ast, Syntax};
use crate::text::joined;
use crate::types::{Family, Type, coercion};

impl Binder<'_> {
    pub(super) fn call(&mut self, ast: &Ast, span: Span, fixed_name: Option<&'static str>, distinct: bool) -> Expr {
        let name = fixed_name.map_or_else(|| self.name(span), Into::into);
        let Some(function) = functions::find(&name) else { return self.other_call(ast, &name, span, distinct) };
        match (function.context, self.scope.windows) {
            (Context::GroupingSets, _) if self.items.is_some() || !self.scope.has_grouping_sets => {
                return self.fail(span, Problem::misplaced_grouping(), None);
            }
            (_, Windows::Implied(over)) if function.is_aggregate => return self.windowed(ast, over),
            (Context::Ranking | Context::Frame, Windows::Refused | Windows::Allowed) => {
                return self.fail(span, Problem::window_needed(&name), None);
            }
            _ => {}
        }
        if distinct && (!function.is_aggregate || function.context != Context::Any) {
            self.report(span, Problem::distinct_in_scalar(&name), None);
        }
        if function.is_aggregate && !self.scope.allows_aggregates && self.is_meant_for_bag(ast, function, distinct) {
            return Expr::broken();
        }
        let operands = match &ast.operands[..] {
            _ if !function.is_aggregate => self.arguments(&ast.operands),
            [star]
                if star.syntax == Syntax::Star
                    && star.operands.is_empty()
                    && !distinct
                    && function.name() == "count" =>
            {
                self.aggregated(ast.span, |_| Vec::new())
            }
            operands => self.aggregated(ast.span, |binder| binder.arguments(operands)),
        };
        self.apply(function, operands, distinct, ast.span)
    }

    /// Binds an aggregate's operands, if one may stand here.
    pub(super) fn aggregated(&mut self, span: Span, operands: impl FnOnce(&mut Self) -> Vec<Expr>) -> Vec<Expr> {
        if self.is_in_aggregate {
            self.report(span, Problem::nested_aggregate(self.text(span)), None);
        } else if !self.scope.allows_aggregates {
            self.report(span, Problem::misplaced_aggregate(self.text(span)), None);
        }
        let outer = std::mem::replace(&mut self.is_in_aggregate, true);
        let operands = operands(self);
        self.is_in_aggregate = outer;
        operands
    }

    /// A `*` among them stands for all columns, as in `hash(*)`, or in a query for the item's fields.
    pub(super) fn arguments(&mut self, asts: &[Ast]) -> Vec<Expr> {
        let mut operands = Vec::with_capacity(asts.len());
        for ast in asts {
            if ast.syntax != Syntax::Star {
                operands.push(self.value(ast));
                continue;
            }
            let (scope, qualifier) = (self.scope, ast.operands.first().map(|it| self.name(it.span)));
            let items = self.items.as_ref().filter(|items| qualifier.is_none_or(|name| items.are_called(&name)));
            operands.extend(items.iter().flat_map(|items| items.all()).map(|field| Expr { span: ast.span, ..field }));
            for side in if items.is_some() { 0..0 } else { self.sides_of_star(ast).unwrap_or_default() } {
                let relation = &scope.sides[side].1;
                self.checker.require_all_columns(self.place.at(ast.span), relation.rest);
                operands.extend((0..relation.width).map(|index| Expr { span: ast.span, ..scope.column(side, index) }));
            }
            if operands.is_empty() || operands.len() > limits::COLUMNS {
                return vec![self.fail(ast.span, Problem::misplaced_star(), None)];
            }
        }
        operands
    }

    pub(super) fn apply(
        &mut self,
        function: &'static Function,
        mut operands: Vec<Expr>,
        distinct: bool,
        span: Span,
    ) -> Expr {
        let mark = self.checker.report.mark();
        let name = function.name();
        if !function.takes(operands.len()) || name == "count" && operands.len() > 1 && !distinct {
            self.report(span, Problem::argument_count(name, operands.len(), function.usage), None);
        } else {
            operands.iter_mut().enumerate().for_each(|(index, operand)| self.argument(function, index, operand));
        }
        let data_type = if self.checker.report.has_errors_since(mark) {
            Some(Type::Unknown)
        } else {
            (function.returns)(&operands)
        };
        let data_type = match data_type {
            Some(huge) if huge.is_too_large() => self.fail(span, Problem::too_deep(limits::NESTING), None).data_type,
            Some(data_type) => data_type,
            None if operands.iter().any(|operand| operand.data_type == Type::Unknown) => Type::Unknown,
            None => {
                let types: Vec<String> =
                    operands.iter().take(12).map(|operand| operand.data_type.to_string()).collect();
                self.fail(span, Problem::argument_types(name, types.join(", "), function.usage), None).data_type
            }
        };
        Expr::new(Kind::Call { function, distinct }, data_type, operands)
    }

    fn argument(&mut self, function: &Function, index: usize, operand: &mut Expr) {
        let parameter = function.parameter(index);
        type_null(operand, parameter.family);
        // Some functions that want a whole number take no narrower one than an int.
        if matches!(operand.data_type, Type::TinyInt | Type::SmallInt)
            && parameter.family.without(Family::INTEGER) == Family::NONE
        {
            *operand = operand.clone().cast(&Type::Int);
        }
        if !self.require(format_args!("Argument {} of `{}`", index + 1, function.name()), operand, parameter.family) {
            return;
        }
        match parameter.role {
            Role::Constant | Role::DatePattern { constant: true } if operand.reads_columns() => {
                self.report(operand.span, Problem::constant_needed(index + 1, function.name()), None);
            }
            Role::Regex => self.lint_regex(operand),
            Role::DatePattern { .. } => self.lint_date_pattern(operand),
            Role::TimeZone => self.lint_time_zone(operand),
            Role::Charset => self.lint_charset(operand),
            Role::Constant | Role::Value => {}
        }
    }

    /// A cast written as a call, a declared function, or one that only the cluster may know.
    fn other_call(&mut self, ast: &Ast, name: &str, span: Span, distinct: bool) -> Expr {
        let name = EcoString::from(name.to_lowercase());
        if functions::is_table_function(&name) {
            return self.fail(span, Problem::table_function(&name), None);
        }
        let mut operands = self.arguments(&ast.operands);
        if let (Ok(to), 1) = (syntax::parse_type(&name), operands.len())
            && to != Type::Unknown
        {
            return self.cast(ast.span, operands, &to);
        }
        if !name.splitn(2, '.').all(syntax::is_plain_word) {
            return self.fail(span, Problem::bad_function_name(&name), None);
        }
        let declared = &self.checker.plan.session.functions;
        let found = declared.iter().find(|(_, function)| function.name == name);
        let Some((arguments, returns)) = found.map(|(_, it)| (it.arguments.clone(), it.returns.clone())) else {
            let known = declared
                .iter()
                .map(|(_, function)| function.name.as_str())
                .chain(functions::names().map(|name| name as &str));
            let fix = self.checker.report.wants_fixes().then(|| nearest(&name, known)).flatten().map(String::from);
            self.report(span, Problem::unknown_function(&name), fix.as_deref());
            return Expr::new(Kind::Opaque { name, distinct }, Type::Unknown, operands);
        };
        if let Some(types) = arguments {
            self.declared_arguments(ast.span, &name, &mut operands, &types);
        }
        let call = Expr::new(Kind::Opaque { name, distinct }, returns.clone(), operands);
        // Hive would go on with whatever type the class gives.
        let is_cast = self.checker.plan.engine == Engine::Hive && !matches!(self.scope.windows, Windows::Given);
        if is_cast && returns.is(Family::SCALAR) { call.wrap(Kind::Cast, &returns) } else { call }
    }

    /// Widens each argument to its declared type.
    fn declared_arguments(&mut self, span: Span, name: &str, operands: &mut [Expr], types: &[Type]) {
        if operands.len() != types.len() {
            let usage = format!("{name}({})", joined(types, ", "));
            return self.report(span, Problem::argument_count(name, operands.len(), usage), None);
        }
        for (number, (operand, wanted)) in (1..).zip(operands.iter_mut().zip(types)) {
            let own = &operand.data_type;
            let widens = own.is(Family::NUMBER) == wanted.is(Family::NUMBER)
                && coercion::common(own, wanted).is_some_and(|common| common == *wanted);
            if widens || own.is_vague() {
                *operand = operand.clone().cast(wanted);
            } else if *wanted != Type::Unknown {
                let what = format!("Argument {number} of `{name}`");
                let fix = format!("CAST({} AS {wanted})", self.text(operand.span));
                let fix = coercion::can_cast(own, wanted).then_some(fix.as_str());
                self.report(operand.span, Problem::wrong_type(what, wanted, own), fix);
            }
        }
    }
}

//! Expressions, as terms that have Hive's values.

pub mod aggregates;
mod arithmetic;
pub mod bags;
mod casts;
mod conditions;
mod dates;
mod decimals;
pub mod functions;
mod literals;
pub mod parsing;
mod text;

use ecow::eco_format;

use super::row::Row;
use super::term::Term;
use super::{latin, preamble};
use crate::plan::{Expr, Kind};
use crate::syntax::Operator;
use crate::types::{Family, Type};

impl Row<'_, '_> {
    /// A value of the Pig type that stands for the expression's.
    pub fn value(&mut self, expr: &Expr) -> Term {
        self.condition(expr).into_value()
    }

    pub fn values(&mut self, exprs: &[Expr], to: &Type) -> Vec<Term> {
        exprs.iter().map(|expr| self.value_as(expr, to)).collect()
    }

    pub fn value_as(&mut self, expr: &Expr, to: &Type) -> Term {
        literals::spelled_as(expr, to).unwrap_or_else(|| {
            let value = self.value(expr);
            self.convert(value, &expr.data_type, to)
        })
    }

    /// The same as [`Row::value`], except that a test stays a condition.
    pub fn condition(&mut self, expr: &Expr) -> Term {
        let (operands, data_type) = (&expr.operands[..], &expr.data_type);
        // Where no operand is of unknown type, neither is the value to Hive.
        let is_untyped = *data_type == Type::Unknown
            && matches!(expr.kind, Kind::Operator(_) | Kind::Unbound(_))
            && !operands.iter().any(|operand| operand.data_type.has_unknown());
        if is_untyped || !latin::can_carry(data_type) && !matches!(expr.kind, Kind::Call { .. } | Kind::Opaque { .. }) {
            return self.refuse_type(data_type);
        }
        match &expr.kind {
            Kind::Column(index) => self.column(*index),
            Kind::Item(index) => Term::name(eco_format!("${index}")),
            Kind::Null | Kind::Literal(_) | Kind::Text(_) | Kind::Unbound(_) => self.literal(expr),
            Kind::Operator(operator) => self.operator(*operator, expr),
            Kind::Field(name) => self.struct_field(&operands[0], name),
            Kind::Cast if operands.len() > 1 => self.refuse("a cast with a FORMAT", "it lacks these patterns"),
            Kind::Cast => self.value_as(&operands[0], data_type),
            Kind::Fit { column, exact } => self.fit(&operands[0], column, data_type, *exact),
            Kind::Call { function, .. } => self.call(function, expr),
            Kind::Opaque { name, .. } => self.user_call(name, expr),
            Kind::OverBag(query) => self.bag_query(query, expr),
            Kind::Over(_) => self.refuse("this OVER", "it cannot stand here"),
            Kind::Parse | Kind::Misfit(_) => {
                let to = if let Kind::Misfit(to) = &expr.kind { to } else { data_type };
                let text = self.value(&operands[0]);
                let (value, is_misfit) = self.parse_strictly(text, to, true);
                if expr.kind == Kind::Parse { value } else { is_misfit.unwrap_or_else(|| Term::literal("false")) }
            }
            Kind::Fail => {
                let words = self.shared(&operands[0], &Type::String);
                let failure = self.fail("", std::slice::from_ref(&words));
                Term::fill("(#0 IS NULL ? '' : #1) != ''", &[words, failure])
            }
        }
    }

    pub fn refuse_type(&mut self, data_type: &Type) -> Term {
        if !self.builder.refused_types.contains(data_type) {
            self.builder.refused_types.push(data_type.clone());
            self.refuse(format_args!("a value of type {data_type}"), "none of its types behaves so");
        }
        Term::name("null")
    }

    fn operator(&mut self, operator: Operator, expr: &Expr) -> Term {
        let operands = &expr.operands[..];
        let negated_if = |negated: bool, condition: Term| if negated { condition.not() } else { condition };
        match operator {
            Operator::And => Term::all(&operands.iter().map(|it| self.condition(it)).collect::<Vec<_>>()),
            Operator::Or => Term::any(&operands.iter().map(|it| self.condition(it)).collect::<Vec<_>>()),
            Operator::Not => self.condition(&operands[0]).not(),
            Operator::Is { truth, negated } => self.is(&operands[0], truth, negated),
            Operator::Compare(comparison) => self.compare(comparison, &operands[0], &operands[1]),
            Operator::In { negated } => negated_if(negated, self.is_in(operands)),
            Operator::Between { negated } => negated_if(negated, self.between(operands)),
            Operator::Like { negated } => negated_if(negated, self.like(operands, Term::all)),
            Operator::LikeSome { all, negated } => {
                negated_if(negated, self.like(operands, if all { Term::all } else { Term::any }))
            }
            Operator::Matches { negated } => negated_if(negated, self.rlike(&operands[0], &operands[1])),
            Operator::Concat => self.concat(expr),
            Operator::Arithmetic(operation) if expr.data_type.is(Family::MOMENT) => self.shift(operation, expr),
            Operator::Arithmetic(operation) => self.arithmetic(operation, expr),
            Operator::Div => self.whole_quotient(operands),
            Operator::Negate => self.negate(expr),
            Operator::Index => self.index(&operands[0], &operands[1], &expr.data_type),
            Operator::Case { subject } => self.case(subject, operands, &expr.data_type),
            Operator::BitOr | Operator::BitAnd | Operator::BitXor | Operator::BitNot => {
                self.refuse(format_args!("`{}`", operator.spelling()), "it has no operators on bits")
            }
            Operator::Interval(_) | Operator::WithinGroup { .. } => {
                self.refuse(format_args!("`{}`", operator.spelling()), functions::NO_COUNTERPART)
            }
        }
    }

    fn user_call(&mut self, name: &str, call: &Expr) -> Term {
        let session = &self.builder.plan.session;
        let declared = session.functions.iter().find(|(_, function)| function.name == name);
        let Some((_, function)) = declared.filter(|_| latin::can_carry(&call.data_type) && !call.is_distinct()) else {
            let why = "it calls only a function of its own that a Set declares, with a type that it has as `returns`";
            self.builder.refused_types.push(Type::Unknown);
            return self.refuse(format_args!("`{name}`"), why);
        };
        let arguments: Vec<Term> = call.operands.iter().map(|operand| self.value(operand)).collect();
        let result = Term::call(&preamble::user_function(session, function), &arguments);
        self.convert(result, &Type::Unknown, &call.data_type)
    }
}

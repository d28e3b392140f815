//! Turns the plan's expressions into closures over a table's columns, with all casts settled beforehand.

mod bags;
mod operators;

use std::rc::Rc;

use drover_compiler::Type;
use drover_compiler::plan::{Expr, Kind};
use drover_compiler::types::Family;
use smallvec::SmallVec;

use crate::functions::{self, Call};
use crate::session::{Session, ensure_room};
use crate::stop::{Outcome, Reason, Stop, excerpt, fails, lacks};
use crate::table::{Column, Table};
use crate::values::Value;
use crate::values::cast::{along, cast, is_needless, way};
use crate::values::fit::{self, Spelling};

/// Where an expression is evaluated.
#[derive(Clone, Copy, Default)]
pub struct At<'a> {
    pub row: u32,
    /// In a join, the row of the right side.
    pub right: u32,
    /// In a query over a bag, the item's fields.
    pub item: &'a [Value],
}

impl At<'_> {
    pub fn row(row: u32) -> Self {
        Self { row, right: row, item: &[] }
    }
}

type Closure = Box<dyn Fn(At) -> Outcome<Value>>;

pub enum Term {
    Column(Column),
    Computed(Closure),
}

impl Term {
    fn new(closure: impl Fn(At) -> Outcome<Value> + 'static) -> Self {
        Self::Computed(Box::new(closure))
    }

    fn constant(value: Value) -> Self {
        Self::Column(Column::Constant(value))
    }

    #[inline]
    pub fn at(&self, at: At) -> Outcome<Value> {
        match self {
            Self::Column(column) => Ok(column.get(at.row as usize).clone()),
            Self::Computed(closure) => closure(at),
        }
    }

    pub fn holds(&self, at: At) -> Outcome<bool> {
        Ok(self.at(at)?.is_true())
    }

    /// Null stays null.
    fn map(self, change: impl Fn(Value) -> Outcome<Value> + 'static) -> Self {
        let change = move |value: Value| if value.is_null() { Ok(value) } else { change(value) };
        // An error waits until a row meets it.
        if let Self::Column(Column::Constant(value)) = &self
            && let Ok(changed) = change(value.clone())
        {
            return Self::constant(changed);
        }
        Self::new(move |at| change(self.at(at)?))
    }

    /// As an operator or CAST does it.
    fn convert(self, from: &Type, to: &Type) -> Self {
        let way = way(from, to);
        if way.is_empty() { self } else { self.map(move |value| along(&way, &value)) }
    }

    /// As a function does it with an argument.
    fn cast(self, from: &Type, to: &Type) -> Self {
        let to = to.clone();
        if is_needless(from, &to) { self } else { self.map(move |value| cast(value, &to)) }
    }
}

#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub session: &'a Rc<Session>,
    pub table: &'a Table,
    /// In a join, its columns follow the table's.
    pub right: Option<&'a Table>,
}

impl<'a> Scope<'a> {
    pub fn of(session: &'a Rc<Session>, table: &'a Table) -> Self {
        Self { session, table, right: None }
    }

    /// Its value in each row.
    pub fn column(self, expr: &Expr) -> Outcome<Column> {
        self.column_as(expr, &expr.data_type)
    }

    pub fn column_as(self, expr: &Expr, to: &Type) -> Outcome<Column> {
        match self.term_as(expr, to)? {
            Term::Column(column) => Ok(column),
            term => Column::of(&self.session.memory, self.table.rows().map(|row| term.at(At::row(row)))),
        }
    }

    pub fn columns<'e>(self, exprs: impl IntoIterator<Item = &'e Expr>) -> Outcome<Vec<Column>> {
        exprs.into_iter().map(|expr| self.column(expr)).collect()
    }

    fn term_as(self, expr: &Expr, to: &Type) -> Outcome<Term> {
        Ok(self.term(expr)?.convert(&expr.data_type, to))
    }

    pub fn terms(self, exprs: &[Expr]) -> Outcome<Vec<Term>> {
        exprs.iter().map(|expr| self.term(expr)).collect()
    }

    pub fn term(self, expr: &Expr) -> Outcome<Term> {
        if expr.data_type == Type::TimestampLocal {
            return Err(lacks("a timestamp with local time zone"));
        }
        match &expr.kind {
            Kind::Column(index) => self.read(*index),
            Kind::Null => Ok(Term::constant(Value::Null)),
            Kind::Literal(_) | Kind::Text(_) => literal(expr).map(Term::constant),
            Kind::Operator(operator) => self.operator(*operator, expr),
            Kind::Call { function, .. } => self.call(function.name(), expr),
            Kind::Opaque { name, .. } if name == "json_read" => self.call(name, expr),
            Kind::Opaque { name, .. } => Err(lacks(format_args!("the function {name}, which is not built in"))),
            Kind::Unbound(text) => Err(Stop::new(Reason::Broken, format_args!("A parameter in {text} has no value"))),
            &Kind::Item(index) => Ok(Term::new(move |at| Ok(at.item.get(index).cloned().unwrap_or_default()))),
            Kind::OverBag(query) => self.query(query, expr),
            Kind::Over(_) => Err(lacks("a window here")),
            Kind::Field(_) | Kind::Cast | Kind::Fit { .. } | Kind::Fail | Kind::Parse | Kind::Misfit(_) => {
                self.wrapped(expr, self.term(&expr.operands[0])?)
            }
        }
    }

    fn read(self, index: usize) -> Outcome<Term> {
        let Some((table, index)) = self.right.zip(index.checked_sub(self.table.columns.len())) else {
            return Ok(Term::Column(self.table.column(index)?.clone()));
        };
        let column = table.column(index)?.clone();
        Ok(Term::new(move |at| Ok(column.get(at.right as usize).clone())))
    }

    /// The kinds with one operand, which is `inner`.
    fn wrapped(self, expr: &Expr, inner: Term) -> Outcome<Term> {
        let (from, to) = (expr.operands[0].data_type.clone(), expr.data_type.clone());
        Ok(match expr.kind.clone() {
            Kind::Field(name) => {
                let fields = if let Type::Struct(fields) = &from { fields } else { from.item_fields() };
                let index = fields
                    .iter()
                    .position(|(own, _)| *own == name)
                    .ok_or_else(|| lacks(format_args!("the field {name}")))?;
                let field = move |value: &Value| value.items().get(index).cloned().unwrap_or_default();
                inner.map(move |it| {
                    Ok(if let Value::Array(items) = &it { Value::array(items.iter().map(field)) } else { field(&it) })
                })
            }
            Kind::Fit { column, exact } => {
                let spelling = Spelling::of(&to, exact, self.session)?;
                inner.map(move |value| {
                    let words = || {
                        format!("Column {column} is {to}, which cannot hold the value {}", excerpt(&value.to_string()))
                    };
                    spelling.convert(&value, &from, exact)?.ok_or_else(|| fails(words()))
                })
            }
            Kind::Fail => inner.map(|message| Err(fails(message))),
            Kind::Parse => inner.map(move |text| fit::parse(text.text(), &to)),
            Kind::Misfit(to) => {
                let spelling = Spelling::of(&to, true, self.session)?;
                inner.map(move |text| Ok(spelling.read(text.text())?.is_none().into()))
            }
            _ => match (&from, &to) {
                _ if expr.operands.len() > 1 => return Err(lacks("a cast with a FORMAT")),
                (&Type::Char(length), Type::Binary) => {
                    inner.map(move |text| Ok(format!("{:1$}", text.text(), usize::from(length)).into_bytes().into()))
                }
                _ => inner.convert(&from, &to),
            },
        })
    }

    fn call(self, name: &str, expr: &Expr) -> Outcome<Term> {
        let (operands, to) = (&expr.operands[..], &expr.data_type);
        match name {
            "if" => return self.case(operands, to),
            "coalesce" => return self.coalesce(operands, to),
            _ => {}
        }
        let function = functions::find(name).ok_or_else(|| lacks(format_args!("the function {name}")))?;
        let argument = |(index, operand): (usize, &Expr)| {
            let way = function.conversions(index, &operand.data_type, to)?;
            let convert = |(term, from): (Term, Type), to: Type| (term.cast(&from, &to), to);
            Ok(way.into_iter().fold((self.term(operand)?, operand.data_type.clone()), convert).0)
        };
        let terms = operands.iter().enumerate().map(argument).collect::<Outcome<Vec<_>>>()?;
        let types: Vec<Type> = operands.iter().map(|it| it.data_type.clone()).collect();
        let (session, returns) = (self.session.clone(), to.clone());
        let term = Term::new(move |at| {
            let mut values = SmallVec::<[Value; 4]>::new();
            for term in &terms {
                match term.at(at)? {
                    Value::Null if !function.sees_nulls => return Ok(Value::Null),
                    value => values.push(value),
                }
            }
            let result =
                (function.body)(&Call { values: &values, types: &types, returns: &returns, session: &session })?;
            // Some only double a text, but may do so at each level of an expression.
            ensure_room(result.bytes().len()).map(|()| result)
        });
        // A function need not mind the length or the scale of its result.
        Ok(if to.is(Family::TEXT | Family::DECIMAL) && *to != Type::String {
            term.cast(&Type::Unknown, to)
        } else {
            term
        })
    }
}

fn literal(expr: &Expr) -> Outcome<Value> {
    match &expr.kind {
        Kind::Literal(word) if expr.data_type == Type::Boolean => Ok(word.eq_ignore_ascii_case("true").into()),
        _ => cast(expr.digits().or_else(|| expr.as_text().map(Into::into)).into(), &expr.data_type),
    }
}

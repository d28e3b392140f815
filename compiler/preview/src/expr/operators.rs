//! Operators. Those that choose evaluate only what they must, since a branch that is not taken may fail.

use drover_compiler::Type;
use drover_compiler::plan::Expr;
use drover_compiler::syntax::{Comparison, Operator, Truth};
use drover_compiler::types::Family;
use drover_compiler::types::coercion::Arithmetic;

use super::{At, Scope, Term};
use crate::stop::{Outcome, lacks};
use crate::values::cast::{self, for_comparison};
use crate::values::{Value, arithmetic};

/// Null if either is.
fn pair(a: Term, b: Term, combine: impl Fn(&Value, &Value) -> Outcome<Value> + 'static) -> Term {
    Term::new(move |at| match (a.at(at)?, b.at(at)?) {
        (Value::Null, _) | (_, Value::Null) => Ok(Value::Null),
        (a, b) => combine(&a, &b),
    })
}

fn negated_if(is_negated: bool, term: Term) -> Term {
    if is_negated { term.map(|truth| Ok((!truth.is_true()).into())) } else { term }
}

/// An OR if `decisive` is true, and else an AND.
fn connected(decisive: bool, values: impl Iterator<Item = Outcome<Value>>) -> Outcome<Value> {
    let mut result = Value::Boolean(!decisive);
    for value in values {
        match value? {
            Value::Null => result = Value::Null,
            value if value.is_true() == decisive => return Ok(value),
            _ => {}
        }
    }
    Ok(result)
}

fn compared(comparison: Comparison, a: &Value, b: &Value) -> Value {
    Value::Boolean(match comparison {
        Comparison::Same => a == b,
        _ if a.is_null() || b.is_null() => return Value::Null,
        Comparison::Equal => a == b,
        Comparison::NotEqual => a != b,
        Comparison::Less => a < b,
        Comparison::LessOrEqual => a <= b,
        Comparison::Greater => a > b,
        Comparison::GreaterOrEqual => a >= b,
    })
}

/// What a value that is evaluated once is compared with.
struct Candidate {
    /// The casts of the value.
    way: Vec<Type>,
    term: Term,
}

impl Candidate {
    fn compare(&self, comparison: Comparison, value: &Value, at: At) -> Outcome<Value> {
        Ok(compared(comparison, &cast::along(&self.way, value)?, &self.term.at(at)?))
    }
}

impl Scope<'_> {
    pub(super) fn operator(self, operator: Operator, expr: &Expr) -> Outcome<Term> {
        let (operands, to) = (&expr.operands[..], &expr.data_type);
        match operator {
            Operator::And | Operator::Or => {
                let terms = operands.iter().map(|it| self.term_as(it, to)).collect::<Outcome<Vec<_>>>()?;
                Ok(Term::new(move |at| connected(operator == Operator::Or, terms.iter().map(|it| it.at(at)))))
            }
            Operator::Not => Ok(negated_if(true, self.term_as(&operands[0], to)?)),
            Operator::Is { truth, negated } => self.is(&operands[0], truth, negated),
            Operator::Compare(_) | Operator::In { .. } | Operator::Between { .. } => {
                self.comparison(operator, operands)
            }
            Operator::Like { .. } | Operator::LikeSome { .. } | Operator::Matches { .. } => {
                self.search(operator, operands)
            }
            Operator::Case { subject: false } => self.case(operands, to),
            Operator::Case { subject: true } => self.switch(operands, to),
            Operator::Concat => self.call("concat", expr),
            Operator::Index => self.index(&operands[0], &operands[1]),
            _ => self.calculation(operator, operands, to),
        }
    }

    fn is(self, value: &Expr, truth: Truth, negated: bool) -> Outcome<Term> {
        let (term, wanted) = match truth {
            Truth::Null => (self.term(value)?, Value::Null),
            // Hive looks at a number as an int.
            _ if value.data_type.is(Family::BIGINT | Family::FLOATING) => {
                (self.term_as(value, &Type::Int)?.cast(&Type::Int, &Type::Boolean), (truth == Truth::True).into())
            }
            _ => (self.term_as(value, &Type::Boolean)?, (truth == Truth::True).into()),
        };
        Ok(Term::new(move |at| Ok(((term.at(at)? == wanted) != negated).into())))
    }

    fn candidate(self, value: &Expr, other: &Expr) -> Outcome<Candidate> {
        let [own, theirs] = for_comparison(&value.data_type, &other.data_type)?;
        Ok(Candidate { way: cast::way(&value.data_type, &own), term: self.term_as(other, &theirs)? })
    }

    fn comparison(self, operator: Operator, operands: &[Expr]) -> Outcome<Term> {
        let value = self.term(&operands[0])?;
        let others = operands[1..].iter().map(|it| self.candidate(&operands[0], it)).collect::<Outcome<Vec<_>>>()?;
        let is_negated = matches!(operator, Operator::In { negated: true } | Operator::Between { negated: true });
        let test = move |at: At| {
            let value = value.at(at)?;
            match operator {
                Operator::Compare(comparison) => others[0].compare(comparison, &value, at),
                Operator::In { .. } => {
                    connected(true, others.iter().map(|it| it.compare(Comparison::Equal, &value, at)))
                }
                _ => {
                    let bounds = others.iter().zip([Comparison::GreaterOrEqual, Comparison::LessOrEqual]);
                    connected(false, bounds.map(|(bound, comparison)| bound.compare(comparison, &value, at)))
                }
            }
        };
        Ok(negated_if(is_negated, Term::new(test)))
    }

    /// A value is chosen before it is cast, which may still make it null.
    pub(super) fn coalesce(self, operands: &[Expr], to: &Type) -> Outcome<Term> {
        let (terms, ways) =
            (self.terms(operands)?, Vec::from_iter(operands.iter().map(|it| cast::way(&it.data_type, to))));
        Ok(Term::new(move |at| {
            for (term, way) in terms.iter().zip(&ways) {
                match term.at(at)? {
                    Value::Null => {}
                    value => return cast::along(way, &value),
                }
            }
            Ok(Value::Null)
        }))
    }

    /// The last is the ELSE, which is null if there is none.
    fn results(self, branches: &[Expr], to: &Type) -> Outcome<Vec<Term>> {
        let results = branches.chunks(2).filter_map(<[_]>::last).map(|it| self.term_as(it, to));
        results.chain([Ok(Term::constant(Value::Null))]).collect()
    }

    pub(super) fn case(self, branches: &[Expr], to: &Type) -> Outcome<Term> {
        let conditions = branches.chunks_exact(2).map(|it| self.term(&it[0])).collect::<Outcome<Vec<_>>>()?;
        let results = self.results(branches, to)?;
        Ok(Term::new(move |at| {
            for (condition, result) in conditions.iter().zip(&results) {
                if condition.holds(at)? {
                    return result.at(at);
                }
            }
            results[conditions.len()].at(at)
        }))
    }

    fn switch(self, operands: &[Expr], to: &Type) -> Outcome<Term> {
        let cases = operands[1..].chunks_exact(2).map(|it| self.candidate(&operands[0], &it[0]));
        let cases = cases.collect::<Outcome<Vec<_>>>()?;
        let (subject, results) = (self.term(&operands[0])?, self.results(&operands[1..], to)?);
        Ok(Term::new(move |at| {
            let subject = subject.at(at)?;
            for (case, result) in cases.iter().zip(&results) {
                if case.compare(Comparison::Equal, &subject, at)?.is_true() {
                    return result.at(at);
                }
            }
            results[cases.len()].at(at)
        }))
    }

    fn search(self, operator: Operator, operands: &[Expr]) -> Outcome<Term> {
        let terms = operands.iter().map(|it| self.term_as(it, &Type::String)).collect::<Outcome<Vec<_>>>()?;
        let session = self.session.clone();
        Ok(Term::new(move |at| {
            let text = terms[0].at(at)?;
            let test = |pattern: &Term| {
                Ok(match (&text, pattern.at(at)?, operator) {
                    (Value::Text(text), Value::Text(regex), Operator::Matches { negated }) => {
                        ((!regex.is_empty() && session.regex(&regex)?.is_found(text)?) != negated).into()
                    }
                    (
                        Value::Text(text),
                        Value::Text(pattern),
                        Operator::Like { negated } | Operator::LikeSome { negated, .. },
                    ) => (is_like(text, &pattern) != negated).into(),
                    _ => Value::Null,
                })
            };
            let needs_all = matches!(operator, Operator::LikeSome { all, negated } if all != negated);
            connected(!needs_all, terms[1..].iter().map(test))
        }))
    }

    fn index(self, collection: &Expr, index: &Expr) -> Outcome<Term> {
        let key = if let Type::Map(entry) = &collection.data_type { &entry.0 } else { &Type::Int };
        Ok(pair(self.term(collection)?, self.term_as(index, key)?, |collection, index| {
            let found = match collection {
                Value::Map(entries) => entries.iter().find(|(key, _)| key == index).map(|(_, value)| value),
                _ => usize::try_from(index.int()).ok().and_then(|index| collection.items().get(index)),
            };
            Ok(found.cloned().unwrap_or_default())
        }))
    }

    fn calculation(self, operator: Operator, operands: &[Expr], to: &Type) -> Outcome<Term> {
        let is_converted = to.is(Family::INTEGER | Family::FLOATING);
        let term = |expr: &Expr| self.term_as(expr, if is_converted { to } else { &expr.data_type });
        let (first, to) = (term(&operands[0])?, to.clone());
        let second = || term(&operands[operands.len() - 1]);
        Ok(match operator {
            Operator::Arithmetic(operation) => {
                pair(first, second()?, move |a, b| arithmetic::apply(operation, a, b, &to))
            }
            Operator::Div => pair(first, second()?, move |a, b| arithmetic::apply(Arithmetic::Divide, a, b, &to)),
            Operator::BitAnd => pair(first, second()?, |a, b| Ok((a.int() & b.int()).into())),
            Operator::BitOr => pair(first, second()?, |a, b| Ok((a.int() | b.int()).into())),
            Operator::BitXor => pair(first, second()?, |a, b| Ok((a.int() ^ b.int()).into())),
            Operator::BitNot => first.map(|value| Ok((!value.int()).into())),
            Operator::Negate => first.map(move |value| Ok(arithmetic::negated(&value, &to))),
            Operator::Interval(unit) => first.map(move |amount| arithmetic::interval(&amount.to_string(), unit)),
            _ => return Err(lacks(operator.spelling())),
        })
    }
}

/// A backslash escapes only `%` and `_`.
fn is_like(mut text: &str, mut pattern: &str) -> bool {
    // Where to go on if what follows the last `%` does not match here.
    let mut retry: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('%') {
            (pattern, retry) = (rest, Some((text, rest)));
            continue;
        }
        let is_escaped = pattern.starts_with("\\%") || pattern.starts_with("\\_");
        let (mut found, mut wanted) = (text.chars(), pattern[usize::from(is_escaped)..].chars());
        match (found.next(), wanted.next(), retry) {
            (None, next, _) => return next.is_none(),
            (Some(c), Some(own), _) if c == own || own == '_' && !is_escaped => {
                (text, pattern) = (found.as_str(), wanted.as_str())
            }
            (.., Some((earlier, rest))) => {
                (text, pattern) = (&earlier[earlier.ceil_char_boundary(1)..], rest);
                retry = Some((text, pattern));
            }
            _ => return false,
        }
    }
}

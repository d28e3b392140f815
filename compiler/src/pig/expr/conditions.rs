//! Comparisons, and the expressions that choose a value. To Hive a null condition is false; to Pig it gives null.

use super::arithmetic::{without_negative_zero, zero};
use crate::pig::row::Row;
use crate::pig::term::{Rank, Term};
use crate::plan::{Expr, Kind, SortKey};
use crate::syntax::{Comparison, Operator, Truth};
use crate::types::{Family, Type, coercion};

/// The type in which Hive compares the values.
fn compared_as<'a>(exprs: impl IntoIterator<Item = &'a Expr>) -> Type {
    let both =
        |a: Type, b: &Type| coercion::comparison(&a, b).unwrap_or(if *b == Type::Boolean { Type::Boolean } else { a });
    match exprs.into_iter().map(|expr| &expr.data_type).fold(Type::Void, both) {
        text if text.fits(Family::TEXT) && text != Type::Unknown => Type::String,
        other => other,
    }
}

/// Hive orders text by code point, and Pig by UTF-16 unit. A mark before each emoji or its like makes up for it.
pub fn in_hive_order(value: Term, data_type: &Type) -> Term {
    match data_type {
        Type::Boolean => Term::fill("(#0 ? 1 : 0)", &[value]),
        _ if data_type.is(Family::TEXT) => Term::fill(r"REPLACE(#0, '[^\\x00-\\uFFFF]', '\uFFFF\$0')", &[value]),
        _ => value,
    }
}

/// Undoes [`in_hive_order`].
pub fn out_of_hive_order(value: Term, data_type: &Type) -> Term {
    match data_type {
        Type::Boolean => Term::fill("(#0 == 1 ? true : false)", &[value]),
        _ if data_type.is(Family::TEXT) => Term::fill(r"REPLACE(#0, '\\uFFFF(?=[^\\x00-\\uFFFF])', '')", &[value]),
        _ => value,
    }
}

impl Row<'_, '_> {
    fn require_scalar(&mut self, data_type: &Type) {
        if data_type.is(Family::COMPLEX) {
            self.refuse(
                format_args!("a key or a comparison of type {data_type}"),
                "it compares bags and tuples in another way",
            );
        }
    }

    /// A value that Pig groups as Hive does.
    pub fn key(&mut self, expr: &Expr) -> Term {
        self.require_scalar(&expr.data_type);
        let value = self.value(expr);
        without_negative_zero(value, expr, &expr.data_type)
    }

    /// A key that equals that of `other` just where Hive finds the two equal, and its type.
    pub fn key_beside(&mut self, expr: &Expr, other: &Expr) -> (Term, Type) {
        let common = compared_as([expr, other]);
        self.require_scalar(&common);
        let key = match common {
            Type::Decimal(..) => self.exact(expr).padded(coercion::digits(&other.data_type).unwrap_or_default().1),
            _ => without_negative_zero(self.nearest(expr, &common), expr, &common),
        };
        (key, common)
    }

    /// Two keys that are never null, and equal where both values are null.
    pub fn null_safe(&mut self, key: Term, data_type: &Type) -> [Term; 2] {
        let key = self.share(key);
        [Term::fill("(#0 IS NULL ? 1 : 0)", std::slice::from_ref(&key)).never_null(), self.or(key, zero(data_type))]
    }

    /// What to sort by for one key. Pig puts nulls lowest.
    pub fn sort_keys(&mut self, expr: &Expr, key: &SortKey) -> Vec<Term> {
        let expr = self.bind(expr);
        let flag =
            (key.nulls_first == key.descending).then(|| Term::fill("(#0 IS NULL ? 1 : 0)", &[self.value(&expr)]));
        flag.into_iter().chain([in_hive_order(self.key(&expr), &expr.data_type)]).collect()
    }

    /// The first expression and those that it is compared with, in one type.
    fn comparable(&mut self, exprs: &[&Expr], is_ordered: bool) -> Vec<Term> {
        let common = compared_as(exprs.iter().copied());
        self.require_scalar(&common);
        let is_plain_text = |expr: &&Expr| expr.as_text().is_some_and(|text| text.chars().all(|c| c < '\u{E000}'));
        let is_settled_by = |test: &dyn Fn(&&Expr) -> bool| test(&exprs[0]) || exprs[1..].iter().all(test);
        let may_differ_in_order = is_ordered && !is_settled_by(&is_plain_text);
        let may_meet_zero = !is_settled_by(&|expr| expr.is_nonzero());
        let term = |expr: &&Expr| {
            let value = if common.is(Family::DECIMAL) { self.exact(expr).term } else { self.nearest(expr, &common) };
            let value = if may_meet_zero { without_negative_zero(value, expr, &common) } else { value };
            if may_differ_in_order { in_hive_order(value, &common) } else { value }
        };
        exprs.iter().map(term).collect()
    }

    fn operands_of(&mut self, comparison: Comparison, a: &Expr, b: &Expr) -> [Term; 2] {
        let is_ordered = !matches!(comparison, Comparison::Equal | Comparison::NotEqual | Comparison::Same);
        let terms = self.comparable(&[a, b], is_ordered);
        [terms[0].clone(), terms[1].clone()]
    }

    pub(super) fn compare(&mut self, comparison: Comparison, a: &Expr, b: &Expr) -> Term {
        let operands = self.operands_of(comparison, a, b);
        self.compare_terms(comparison, operands)
    }

    fn compare_terms(&mut self, comparison: Comparison, [a, b]: [Term; 2]) -> Term {
        let operator = match comparison {
            Comparison::Same => {
                return self
                    .form("#0 IS NULL AND #1 IS NULL OR #0 IS NOT NULL AND #1 IS NOT NULL AND #0 == #1", [a, b]);
            }
            Comparison::Equal => "==",
            Comparison::NotEqual => "!=",
            other => Operator::Compare(other).spelling(),
        };
        a.infix(operator, b, Rank::Test)
    }

    pub(super) fn is_in(&mut self, operands: &[Expr]) -> Term {
        let mut terms = self.comparable(&operands.iter().collect::<Vec<_>>(), false);
        let value = self.share(terms.remove(0));
        value.infix("IN", Term::list("(", &terms, ", ", ")", Rank::Sum), Rank::Test)
    }

    pub(super) fn between(&mut self, operands: &[Expr]) -> Term {
        let mut terms = self.comparable(&operands.iter().collect::<Vec<_>>(), true);
        self.form_of("#0 >= #1 AND #0 <= #2", &mut terms)
    }

    pub(super) fn is(&mut self, operand: &Expr, truth: Truth, negated: bool) -> Term {
        if truth == Truth::Null {
            return Term::fill(if negated { "#0 IS NOT NULL" } else { "#0 IS NULL" }, &[self.value(operand)]);
        }
        if !operand.data_type.fits(Family::BOOLEAN | Family::INTEGER) {
            return self
                .refuse(format_args!("IS TRUE or IS FALSE on {}", operand.data_type), "it needs a condition here");
        }
        let test = self.is_surely(&operand.clone().cast(&Type::Boolean), truth == Truth::True);
        if negated { test.not() } else { test }
    }

    /// A condition that is never null, and true where the expression has that truth.
    pub(super) fn is_surely(&mut self, expr: &Expr, truth: bool) -> Term {
        let as_wanted = |condition: Term| if truth { condition } else { condition.not() };
        match expr.kind {
            Kind::Operator(connective @ (Operator::And | Operator::Or)) => {
                let terms: Vec<Term> = expr.operands.iter().map(|term| self.is_surely(term, truth)).collect();
                if (connective == Operator::And) == truth { Term::all(&terms) } else { Term::any(&terms) }
            }
            Kind::Operator(Operator::Not) => self.is_surely(&expr.operands[0], !truth),
            Kind::Operator(Operator::Is { .. } | Operator::Compare(Comparison::Same)) | Kind::Literal(_) => {
                as_wanted(self.condition(expr))
            }
            Kind::Operator(Operator::Compare(comparison)) => {
                let operands =
                    self.operands_of(comparison, &expr.operands[0], &expr.operands[1]).map(|it| self.share(it));
                let known = operands
                    .iter()
                    .filter(|it| it.may_be_null)
                    .map(|it| Term::fill("#0 IS NOT NULL", std::slice::from_ref(it)));
                let mut terms: Vec<Term> = known.collect();
                terms.push(as_wanted(self.compare_terms(comparison, operands)));
                Term::all(&terms)
            }
            _ => {
                let value = self.value_as(expr, &Type::Boolean);
                self.form(if truth { "#0 IS NOT NULL AND #0" } else { "#0 IS NOT NULL AND NOT #0" }, [value])
            }
        }
    }

    /// Pairs of a condition and a value, then perhaps a last value. With a subject, each condition is a value for it.
    pub(super) fn case(&mut self, has_subject: bool, operands: &[Expr], to: &Type) -> Term {
        let subject = has_subject.then(|| self.bind(&operands[0]));
        let branches = operands[usize::from(has_subject)..].chunks_exact(2);
        let otherwise = branches.remainder().first().map_or_else(|| Term::null(to), |value| self.value_as(value, to));
        let branch = |pair: &[Expr]| {
            let equality =
                subject.clone().map(|it| Expr::test(Operator::Compare(Comparison::Equal), vec![it, pair[0].clone()]));
            [self.is_surely(equality.as_ref().unwrap_or(&pair[0]), true), self.value_as(&pair[1], to)]
        };
        choose(branches.map(branch).collect(), otherwise)
    }

    pub(super) fn coalesce(&mut self, call: &Expr) -> Term {
        let mut values = self.values(&call.operands, &call.data_type);
        let last = values.pop().unwrap_or_else(|| Term::null(&call.data_type));
        let branch = |value: Term| {
            let value = self.share(value);
            [Term::fill("#0 IS NOT NULL", std::slice::from_ref(&value)), value]
        };
        Term { may_be_null: last.may_be_null, ..choose(values.into_iter().map(branch).collect(), last) }
    }

    /// Hive casts a second number to the type of the first.
    pub(super) fn null_if(&mut self, call: &Expr) -> Term {
        let value = self.bind(&call.operands[0]);
        let null = Expr::leaf(Kind::Null, Type::Void);
        let other = &call.operands[1];
        let is_narrowed =
            value.data_type.is(Family::NUMBER) && !coercion::holds_all(&value.data_type, &other.data_type);
        let other = if is_narrowed { other.clone().cast(&value.data_type) } else { other.clone() };
        self.case(true, &[value.clone(), other, null, value], &call.data_type)
    }

    /// `greatest` or `least`. A comparison with null makes the result null, as on Hive.
    pub(super) fn extreme(&mut self, call: &Expr, wins: Comparison) -> Term {
        let to = &call.data_type;
        if !to.is(Family::TEXT) && call.operands.iter().any(|operand| operand.data_type.is(Family::TEXT)) {
            return self.refuse("the greatest or least of text and other values", "the text must be cast first");
        }
        let mut operands = call.operands.iter().map(|operand| operand.clone().cast(to));
        let mut best = operands.next().unwrap_or_else(Expr::broken);
        for other in operands {
            let [a, b] = [self.bind(&best), self.bind(&other)];
            let choice = [self.compare(wins, &a, &b), self.value(&a), self.value(&b)];
            best = self.bind_term(Term::fill("(#0 ? #1 : #2)", &choice), to);
        }
        self.value(&best)
    }
}

fn choose(branches: Vec<[Term; 2]>, otherwise: Term) -> Term {
    match &branches[..] {
        [] => otherwise,
        [[condition, value]] => Term::fill("(#0 ? #1 : #2)", &[condition.clone(), value.clone(), otherwise]),
        _ => {
            let whens = branches.iter().map(|branch| Term::fill("WHEN #0 THEN #1", branch));
            let parts: Vec<Term> = whens.chain([Term::fill("ELSE #0", &[otherwise])]).collect();
            Term::list("(CASE ", &parts, " ", " END)", Rank::Or)
        }
    }
}

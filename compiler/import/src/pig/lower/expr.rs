//! Expressions: names, operators and conditions.

use drover_compiler::quote_name;
use ecow::{EcoString, eco_format};
use foldhash::HashMap;

use super::bags::{Query, array_of};
use super::casts::{declared_type, mismatch, number};
use super::term::{Field, Rank, Row, Term, Ty, UNWRITABLE, joined, verbatim};
use super::{Lowered, Lowering, Relation, Use, no_component};
use crate::limits;
use crate::pig::script::ast::{Expr, Name};
use crate::pig::script::parameters::number_type;
use crate::pig::script::split::is_word;
use crate::report::Finding;

/// The name of a field that is a [`Row`], before any qualifiers.
pub const ALL_FIELDS: &str = "*";

/// What an expression's names can mean.
#[derive(Clone, Copy)]
pub struct Scope<'s> {
    pub fields: &'s [Field],
    /// The aliases of the block.
    pub nested: Option<&'s HashMap<Name, Field>>,
    /// For the items of a bag, the row that has it.
    pub outer: Option<&'s Scope<'s>>,
    /// For the items of a bag, the names that hide the row's columns.
    pub hiding: &'s [EcoString],
    /// The rows that the node takes, where it can also take other relations' fields.
    pub input: Option<&'s Relation>,
}

impl<'s> Scope<'s> {
    pub fn over(fields: &'s [Field]) -> Self {
        Self { fields, nested: None, outer: None, hiding: &[], input: None }
    }

    pub fn of(input: &'s Relation) -> Self {
        Self { input: Some(input), ..Self::over(&input.fields) }
    }

    pub fn inside(&'s self, query: &'s Query) -> Self {
        Self { outer: Some(self), hiding: &query.columns, ..Self::over(&query.fields) }
    }
}

fn is_named(field: &Field, name: &str) -> bool {
    field.name.strip_suffix(name).is_some_and(|before| before.is_empty() || before.ends_with("::"))
}

/// The field that has the name, or else the one whose name ends in it.
fn find<'f>(fields: &'f [Field], name: &str) -> Lowered<Option<&'f Field>> {
    let mut matching = fields.iter().filter(|field| is_named(field, name));
    match (matching.clone().find(|field| field.name == name), matching.next()) {
        (None, Some(first)) if matching.any(|other| other.term.sql != first.term.sql) => {
            Err(Finding::ambiguous_field(name).into())
        }
        (exact, first) => Ok(exact.or(first)),
    }
}

fn has_rows(fields: &[Field]) -> bool {
    fields.iter().any(|field| matches!(field.term.ty, Ty::Row(_)))
}

impl Lowering<'_, '_> {
    pub(super) fn term(&mut self, expr: &Expr, scope: &Scope) -> Lowered<Term> {
        Ok(self.field(expr, scope)?.term)
    }

    /// The value with the name that Pig gives it.
    pub(super) fn field(&mut self, expr: &Expr, scope: &Scope) -> Lowered<Field> {
        let field = match expr {
            Expr::Name(_) | Expr::Position(_) => self.column(expr, scope)?,
            Expr::Dot(owner, members) => self.member(owner, members, scope)?,
            Expr::Call(name, arguments) => self.call(name, arguments, scope)?,
            Expr::Cast(to, value) => {
                let field = self.field_beside(value, declared_type(to).ok().as_ref(), scope)?;
                if field.term.ty.is(&Ty::Unknown) {
                    declared_type(to)?;
                }
                field.with(self.declare(field.term.clone(), to)?)
            }
            Expr::Lookup(map, key) => {
                let map = self.term(map, scope)?;
                let map = self.for_pig(map)?;
                let ty = if let Ty::Map(value) = &map.ty { (**value).clone() } else { Ty::Unknown };
                let label = key.replace(|c| !is_word(c), "_");
                let label = if label.starts_with(char::is_alphabetic) { &label } else { "" };
                Field::unnamed(label, Term::fill("#0[#1]", &[&map, &Term::text(key)], ty).nullable())
            }
            _ => Field::unnamed("", self.operator(expr, scope)?),
        };
        let cost = field.term.sql.len() + field.term.ty.weight();
        self.spend(64 + cost)?;
        if cost > limits::TERM_BYTES { Err(Finding::too_intricate().into()) } else { Ok(field) }
    }

    /// The same, with several for a `*` or a range.
    pub(super) fn fields<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
        scope: &Scope,
    ) -> Lowered<Vec<Field>> {
        let mut fields = Vec::new();
        for expr in exprs {
            let range = match expr {
                Expr::Star => 0..scope.fields.len(),
                Expr::Range(..) if has_rows(scope.fields) => return Err(Finding::fields_unknown().into()),
                Expr::Range(first, last) => {
                    let first = first.as_ref().map_or(Ok(0), |it| position(it, scope.fields))?;
                    first
                        ..last
                            .as_ref()
                            .map_or(Ok(scope.fields.len()), |it| position(it, scope.fields).map(|it| it + 1))?
                }
                _ => {
                    fields.push(self.field(expr, scope)?);
                    continue;
                }
            };
            self.spend(16 * range.len())?;
            fields.extend_from_slice(scope.fields.get(range).unwrap_or_default());
        }
        if fields.is_empty() { Err(Finding::field_counts(0, 1).into()) } else { Ok(fields) }
    }

    pub(super) fn condition(&mut self, expr: &Expr, scope: &Scope) -> Lowered<Term> {
        let term = self.term(expr, scope)?;
        self.cast(term, &Ty::Boolean)
    }

    fn column(&mut self, expr: &Expr, scope: &Scope) -> Lowered<Field> {
        self.spend(scope.fields.len() / 32)?;
        let Expr::Name(name) = expr else { return self.pick(expr, scope.fields) };
        if let Some(field) = scope.nested.and_then(|nested| nested.get(name)) {
            return Ok(field.clone());
        }
        let is_inner = find(scope.fields, name)?.is_some();
        match scope.outer.filter(|outer| !is_inner && (!has_rows(scope.fields) || is_known(name, outer))) {
            Some(outer) => {
                let qualifier = outer.input.map(Relation::qualifier);
                let field = self.column(expr, outer)?;
                Ok(field.map(&mut |field| field.with(seen_from_items(&field.term, scope.hiding, qualifier))))
            }
            None => self.pick(expr, scope.fields),
        }
    }

    /// One of the fields, by name or by position. It may lie in a row whose fields are not declared.
    pub(super) fn pick(&mut self, expr: &Expr, fields: &[Field]) -> Lowered<Field> {
        let first_row = fields.iter().position(|field| matches!(field.term.ty, Ty::Row(_)));
        match (expr, first_row) {
            (Expr::Position(index), Some(first)) if *index >= first && first + 1 == fields.len() => {
                self.field_of_row(&fields[first], Err(index - first))
            }
            (Expr::Position(index), Some(first)) if *index >= first => Err(Finding::fields_unknown().into()),
            (Expr::Name(name), Some(_)) if find(fields, name)?.is_none() => {
                let own = name.rsplit("::").next().unwrap_or(name);
                let wanted = format!("{}{ALL_FIELDS}", &name[..name.len() - own.len()]);
                let mut rows = fields.iter().filter(|field| is_named(field, &wanted));
                let row = rows.next().ok_or_else(Finding::fields_unknown)?;
                self.field_of_row(row, Ok(own))
            }
            _ => Ok(fields[position(expr, fields)?].clone()),
        }
    }

    fn field_of_row(&mut self, field: &Field, name_or_position: Result<&str, usize>) -> Lowered<Field> {
        let Ty::Row(Row { load, separator }) = field.term.ty else { return Err(Finding::fields_unknown().into()) };
        let unrecorded = &mut Use::default();
        let used = load.map_or(unrecorded, |load| self.lessons.uses.entry(load).or_default());
        let member = |name: &str| Term::new(eco_format!("{}.{}", field.term.sql, quote_name(name)), Ty::Unknown);
        let index = match name_or_position {
            Err(index) => index,
            Ok(name) => {
                used.names.insert(name.into());
                return Ok(Field::new(&field.name.replace(ALL_FIELDS, name), member(name)));
            }
        };
        used.width = used.width.max(index + 1);
        let term = match separator {
            None => member(&format!("${index}")),
            Some(separator) => {
                let arguments = [&field.term, &Term::text(&verbatim(separator)), &Term::int(index)];
                Term { may_be_empty: false, ..Term::fill("nullif(split(#0, #1)[#2], '')", &arguments, Ty::Bytes) }
            }
        };
        Ok(Field::unnamed(&format!("field_{index}"), term.nullable()))
    }

    fn member(&mut self, owner: &Expr, members: &[Expr], scope: &Scope) -> Lowered<Field> {
        if let (Expr::Name(alias), [member]) = (owner, members)
            && !is_known(alias, scope)
            && self.aliases.contains_key(alias)
        {
            return self.scalar(alias, member, scope);
        }
        if let [Expr::Position(index)] = members
            && let Some(part) = self.part_of_text(owner, *index, scope)?
        {
            return Ok(Field::unnamed("part", part));
        }
        let owner = self.field(owner, scope)?;
        let pick = |lowering: &mut Self, fields: &[Field]| {
            members.iter().map(|member| lowering.pick(member, fields)).collect::<Lowered<Vec<Field>>>()
        };
        match (&owner.term.ty, members) {
            (Ty::Bag(_), _) => {
                let query = Query::of(&owner.term)?.open()?;
                let fields = pick(self, &query.fields)?;
                let label = if let [only] = &fields[..] { only.label.clone() } else { owner.label };
                Ok(Field::unnamed(&label, query.project(fields)?.bag()?))
            }
            (Ty::Tuple(_), [member]) => self.pick(member, &owner.term.parts()),
            (Ty::Tuple(_), _) if !owner.term.is_nullable => {
                Ok(Field::unnamed("", Term::tuple(pick(self, &owner.term.parts())?)))
            }
            (Ty::Unknown | Ty::Bytes, [member]) => {
                let owner = self.for_pig(owner.term)?.above(Rank::Atom);
                let term = |name: &str| Term::new(eco_format!("{owner}.{}", quote_name(name)), Ty::Unknown);
                Ok(match member {
                    Expr::Position(index) => Field::unnamed("", term(&format!("${index}"))),
                    Expr::Name(name) => Field::new(name, term(name)),
                    _ => return no_component("."),
                })
            }
            _ => no_component(".(…)"),
        }
    }

    /// A parameter with no value is taken for a number like the one `beside` it. Its type refuses any other value.
    pub(super) fn field_beside(&mut self, expr: &Expr, beside: Option<&Ty>, scope: &Scope) -> Lowered<Field> {
        let Expr::Parameter(name) = expr else { return self.field(expr, scope) };
        let default = self.script.parameters.open.get(name).and_then(|default| number_type(default.as_ref()?));
        let guess = beside.and_then(|beside| match beside {
            Ty::Int | Ty::Float | Ty::Bytes | Ty::Unknown => Some("int"),
            Ty::Long => Some("bigint"),
            Ty::Double => Some("double"),
            _ => None,
        });
        let known = default.or(self.parameter_types.get(name).copied());
        let data_type = known.or(guess).ok_or_else(|| Finding::value_needed(name))?;
        if known.is_none() {
            self.remark(Finding::guessed_parameter(name, data_type));
        }
        self.parameter_types.insert(name.clone(), data_type);
        let ty = [Ty::Int, Ty::Long].into_iter().find(|it| it.hive() == data_type).unwrap_or(Ty::Double);
        Ok(Field::unnamed(name.trim_start_matches('_'), Term::literal(eco_format!("${{{name}}}"), ty)))
    }

    fn operands<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr> + Clone,
        compares: bool,
        scope: &Scope,
    ) -> Lowered<Vec<Term>> {
        let plain = |expr: &Expr| (!matches!(expr, Expr::Parameter(_))).then(|| self.term(expr, scope)).transpose();
        let terms = exprs.clone().into_iter().map(plain).collect::<Lowered<Vec<_>>>()?;
        let beside = terms.iter().flatten().next().map(|term| term.ty.clone());
        let beside = beside.map(|ty| if compares && ty.is(&Ty::Float) { Ty::Double } else { ty });
        let operand = |(term, expr): (Option<Term>, &Expr)| {
            term.map_or_else(|| Ok(self.field_beside(expr, beside.as_ref(), scope)?.term), Ok)
        };
        terms.into_iter().zip(exprs).map(operand).collect()
    }

    fn operator(&mut self, expr: &Expr, scope: &Scope) -> Lowered<Term> {
        Ok(match expr {
            Expr::Null => Term::null(),
            Expr::Boolean(truth) => Term::literal(truth.to_string(), Ty::Boolean),
            Expr::Number(spelling) => number(spelling)?,
            Expr::Text(text) => {
                self.written_characters.extend(text.chars().filter(|c| !c.is_alphanumeric()));
                Term::text(text)
            }
            Expr::Parameter(_) => self.field_beside(expr, None, scope)?.term,
            Expr::Negate(value) => {
                let value = self.term(value, scope)?;
                let value = self.numeric(value)?;
                Term::fill("-#0", &[&value], value.ty.clone()).ranked(Rank::Product)
            }
            Expr::Arithmetic(sign, operands) => {
                let operands = self.operands(operands.iter(), false, scope)?;
                self.arithmetic(sign, operands)?
            }
            Expr::Compare(sign, operands) => {
                let operands = self.operands(operands.iter(), true, scope)?;
                self.compare(sign, operands)?
            }
            Expr::Matches(operands) => {
                let [text, pattern] = [self.text(&operands[0], scope)?, self.text(&operands[1], scope)?];
                let whole = match &operands[1] {
                    Expr::Text(pattern) => Term::text(&whole(pattern)),
                    _ => Term::fill(r"concat('\\A(?:', #0, ')\\z')", &[&pattern], Ty::Text),
                };
                Term::test("#0 RLIKE #1", &[&text, &whole])
            }
            Expr::IsNull(value, is_negated) => match self.term(value, scope)? {
                // Only a group's key is worth the test, and nothing in it needs computing.
                tuple if tuple.is_apart() && !matches!(**value, Expr::Name(_)) => return no_component("(…) IS NULL"),
                tuple if tuple.is_apart() => Term::literal(is_negated.to_string(), Ty::Boolean),
                value => Term::test(if *is_negated { "#0 IS NOT NULL" } else { "#0 IS NULL" }, &[&value]).never_null(),
            },
            Expr::In(values) => {
                let values = self.operands(values, true, scope)?;
                let equal = |other: &Term| self.compare("=", vec![values[0].clone(), other.clone()]);
                if values.len() < 2 {
                    return no_component("IN ()");
                } else if values[1..].iter().any(|other| !other.ty.is(&values[1].ty)) {
                    return Ok(Term::connect("OR", &values[1..].iter().map(equal).collect::<Lowered<Vec<_>>>()?));
                }
                let (values, _) = self.aligned(values, None)?;
                values[0].infix("IN", &Term::call("", &values[1..], Ty::Null), Rank::Test, Ty::Boolean)
            }
            Expr::Not(condition) => self.condition(condition, scope)?.not(),
            Expr::Connect(word, terms) => {
                Term::connect(word, &terms.iter().map(|it| self.condition(it, scope)).collect::<Lowered<Vec<_>>>()?)
            }
            Expr::Case(branches, otherwise) => {
                let tests = branches.iter().map(|[test, _]| self.condition(test, scope)).collect::<Lowered<_>>()?;
                self.choice(tests, branches, otherwise, scope)?
            }
            Expr::Switch(subject, branches, otherwise) => {
                let mut test = |[value, _]: &[Expr; 2]| {
                    let operands = self.operands([&**subject, value], true, scope)?;
                    self.compare("=", operands)
                };
                let tests = branches.iter().map(&mut test).collect::<Lowered<_>>()?;
                self.choice(tests, branches, otherwise, scope)?
            }
            Expr::Tuple(parts) => self.tuple(parts, scope)?,
            Expr::Bag(items) if items.is_empty() => return no_component("{}"),
            Expr::Bag(items) => self.bag_of(items, scope)?,
            Expr::Map => return no_component("[…#…]"),
            _ => return no_component("*"),
        })
    }

    pub(super) fn tuple(&mut self, parts: &[Expr], scope: &Scope) -> Lowered<Term> {
        let fields = self.fields(parts, scope)?;
        if has_rows(&fields) { Err(Finding::fields_unknown().into()) } else { Ok(Term::tuple(fields)) }
    }

    pub(super) fn text(&mut self, expr: &Expr, scope: &Scope) -> Lowered<Term> {
        match self.term(expr, scope)? {
            term if matches!(term.ty, Ty::Text | Ty::Bytes | Ty::Unknown | Ty::Null) => self.cast(term, &Ty::Text),
            other => Err(mismatch(&other.ty, &Ty::Text)),
        }
    }

    /// With nothing else to go by, Pig computes with bytes as with a double.
    pub(super) fn numeric(&mut self, term: Term) -> Lowered<Term> {
        match term.ty {
            Ty::Bytes | Ty::Null => self.cast(term, &Ty::Double),
            _ if term.ty.width().is_some() || term.ty.is(&Ty::Unknown) => Ok(term),
            _ => Err(mismatch(&term.ty, &Ty::Double)),
        }
    }

    fn arithmetic(&mut self, sign: &str, operands: Vec<Term>) -> Lowered<Term> {
        let common = Self::common(&operands[0].ty, &operands[1].ty)?;
        let to = self.numeric(Term::new("value", common))?.ty;
        let (operands, to) = self.aligned(operands, Some(to))?;
        let infix = |sign: &str, rank| operands[0].infix(sign, &operands[1], rank, to.clone());
        let value = match (sign, &to) {
            ("+" | "-", _) => return Ok(infix(sign, Rank::Sum)),
            ("*", _) => return Ok(infix(sign, Rank::Product)),
            ("/", Ty::Int) => infix("DIV", Rank::Product).cast(&to),
            ("/", Ty::Long) => infix("DIV", Rank::Product),
            ("/", Ty::Float) => infix(sign, Rank::Product).cast(&to),
            _ => infix(sign, Rank::Product),
        };
        Ok(value.nullable())
    }

    pub(super) fn compare(&mut self, sign: &str, operands: Vec<Term>) -> Lowered<Term> {
        let (operands, ty) = self.aligned(operands, None)?;
        if ty.is_complex() {
            return no_component(format_args!("{0} {sign} {0}", ty.hive()));
        }
        Ok(operands[0].infix(sign, &operands[1], Rank::Test, Ty::Boolean))
    }

    /// To Pig, a null condition makes the result null, where Hive would go on to the next.
    fn choice(&mut self, tests: Vec<Term>, branches: &[[Expr; 2]], otherwise: &Expr, scope: &Scope) -> Lowered<Term> {
        let exprs = branches.iter().map(|[_, value]| value).chain([otherwise]);
        let mut values = self.operands(exprs.clone(), false, scope)?;
        // A bag that is written out takes the shape of the one beside it.
        let mut others = exprs.clone().zip(&values).filter(|(expr, _)| !matches!(expr, Expr::Bag(_)));
        if let Some(shape) = others.find(|(_, value)| matches!(value.ty, Ty::Bag(_))).map(|(_, value)| value.ty.clone())
        {
            for (expr, value) in exprs.zip(&mut values) {
                if let Expr::Bag(items) = expr {
                    *value = array_of(&self.fields(items, scope)?, Some(&shape))?;
                }
            }
        }
        let (mut values, ty) = self.aligned(values, None)?;
        let is_nullable = tests.iter().chain(&values).any(|term| term.is_nullable);
        let may_be_empty = values.iter().any(|value| value.may_be_empty);
        let last = values.pop().unwrap_or_else(Term::null);
        let term = match &tests[..] {
            [test] if !test.is_nullable => Term::fill("if(#0, #1, #2)", &[test, &values[0], &last], ty),
            [test] => Term::fill("CASE #0 WHEN true THEN #1 WHEN false THEN #2 END", &[test, &values[0], &last], ty),
            _ => {
                let branch = |(test, value): (&Term, &Term)| {
                    let guard = if test.is_nullable { "WHEN #0 IS NULL THEN NULL " } else { "" };
                    let guard = Term::fill(guard, &[test], Ty::Null).sql;
                    let repeats = if test.is_nullable && test.is_random() { UNWRITABLE } else { "" };
                    format!("{guard}{repeats}WHEN {} THEN {}", test.sql, value.sql)
                };
                let branches = joined(tests.iter().zip(&values).map(branch), " ");
                Term::new(eco_format!("CASE {branches} ELSE {} END", last.sql), ty)
            }
        };
        Ok(Term { is_nullable, may_be_empty, ..term })
    }
}

/// A pattern that matches only all of a text, as MATCHES does.
pub fn whole(pattern: &str) -> String {
    format!(r"\A(?:{pattern})\z")
}

fn is_known(name: &str, scope: &Scope) -> bool {
    scope.nested.is_some_and(|nested| nested.contains_key(name))
        || scope.fields.iter().any(|field| is_named(field, name))
        || scope.outer.is_some_and(|outer| is_known(name, outer))
}

fn position(expr: &Expr, fields: &[Field]) -> Lowered<usize> {
    match expr {
        Expr::Position(index) if *index < fields.len() => Ok(*index),
        Expr::Position(index) => Err(Finding::no_such_field(format_args!("${index}")).into()),
        Expr::Name(name) => {
            // A function may give its result a name.
            let may_be_there = fields.iter().any(|field| field.name.is_empty() && field.term.ty.is(&Ty::Unknown));
            let missing = || if may_be_there { Finding::fields_unknown() } else { Finding::no_such_field(name) };
            let found = find(fields, name)?.ok_or_else(missing)?;
            Ok(fields.iter().position(|field| std::ptr::eq(field, found)).unwrap_or_default())
        }
        _ => no_component("."),
    }
}

/// A value of the row inside a query over a bag, whose items' fields hide the columns of the same names.
fn seen_from_items(term: &Term, hiding: &[EcoString], qualifier: Option<&str>) -> Term {
    let is_hidden = |word: &str| hiding.iter().any(|name| name.eq_ignore_ascii_case(word));
    let sql = match qualifier {
        _ if term.rank == Rank::Literal || !term.sql.split(|c| !is_word(c)).any(is_hidden) => return term.clone(),
        Some(qualifier) if term.rank == Rank::Column && !is_hidden(qualifier) => {
            eco_format!("{}.{}", quote_name(qualifier), term.sql)
        }
        _ => UNWRITABLE.into(),
    };
    Term { sql, rank: Rank::Atom, ..term.clone() }
}

//! Pig's casts: those that a script asks for, and those that Pig makes between operands.

use drover_compiler::Type as HiveType;
use drover_compiler::components::pig_value;
use ecow::eco_format;

use super::bags::Query;
use super::term::{Field, Rank, Term, Ty, in_columns};
use super::{Lowered, Lowering, Refusal, no_component};
use crate::pig::script::ast::{Declared, Type};
use crate::report::Finding;

/// The type of a value that Pig itself makes fit the declaration.
pub fn declared_type(declared: &Type) -> Lowered<Ty> {
    Ok(match declared {
        Type::Bytes => Ty::Unknown,
        Type::Boolean => Ty::Boolean,
        Type::Int => Ty::Int,
        Type::Long => Ty::Long,
        Type::Float => Ty::Float,
        Type::Double => Ty::Double,
        Type::Text => Ty::Text,
        Type::Other(word) => return no_component(word),
        Type::Tuple(fields) | Type::Bag(fields) if fields.is_empty() => return no_component("tuple()"),
        Type::Tuple(fields) => Ty::Tuple(in_columns(&declared_fields(fields)?)),
        Type::Bag(fields) => Ty::bag(in_columns(&declared_fields(fields)?), false),
        Type::Map(value) => Ty::Map(declared_type(value)?.into()),
    })
}

pub fn declared_fields(schema: &[Declared]) -> Lowered<Vec<Field>> {
    let field = |declared: &Declared| {
        Ok(Field::new(&declared.name, Term::column("value", declared_type(&declared.data_type)?)))
    };
    schema.iter().map(field).collect()
}

pub fn mismatch(a: &Ty, b: &Ty) -> Refusal {
    Finding::types_differ(a.hive(), b.hive()).into()
}

/// What PigStorage makes of a field's text.
fn parsed(text: &Term, to: &Ty) -> Option<Term> {
    let hive = match to {
        Ty::Boolean => HiveType::Boolean,
        _ => [HiveType::Int, HiveType::BigInt, HiveType::Float, HiveType::Double][to.width()?].clone(),
    };
    Some(Term::fill(&pig_value("#0", &hive)?, &[text], to.clone()).nullable())
}

impl Lowering<'_, '_> {
    pub(super) fn cast(&mut self, term: Term, to: &Ty) -> Lowered<Term> {
        let from = term.ty.clone();
        Ok(match (&from, to) {
            (Ty::Null, Ty::Null) => term,
            (Ty::Null, _) => Term::null().cast(&to.loosened()),
            (Ty::Row(a), Ty::Row(b)) if a.separator == b.separator => term,
            (Ty::Row(_), _) | (_, Ty::Row(_)) => return Err(Finding::fields_unknown().into()),
            (_, Ty::Unknown) => self.for_pig(term)?.typed(Ty::Unknown),
            (Ty::Unknown, _) => term.cast(to),
            _ if from.is(to) && (!to.is_complex() || !term.is_apart() && from.hive() == to.hive()) => term,
            (Ty::Bytes, Ty::Text) => term.typed(Ty::Text),
            (Ty::Bytes | Ty::Moment, _) if to.is_complex() || from.is(&Ty::Moment) => self.for_pig(term)?.cast(to),
            // Pig goes through a double, and gives null only for one that is too large.
            (Ty::Text, Ty::Int | Ty::Long) => {
                let template = match to {
                    Ty::Int => "if(#1 > 2147483648D, NULL, CAST(#1 AS int))",
                    _ => "if(#1 > 9.223372036854775807E18, NULL, coalesce(CAST(#0 AS bigint), CAST(#1 AS bigint)))",
                };
                Term::fill(template, &[&term, &term.cast(&Ty::Double)], to.clone()).nullable()
            }
            (Ty::Text | Ty::Bytes, _) => parsed(&term, to).ok_or_else(|| mismatch(&from, to))?,
            (Ty::Boolean, Ty::Text) => Term::call("lower", &[term.cast(to)], Ty::Text),
            (Ty::Int, Ty::Long) if term.as_int().is_some() => Term::literal(term.sql + "L", Ty::Long),
            (Ty::Int, Ty::Double) if term.as_int().is_some() => Term::literal(term.sql + "D", Ty::Double),
            (Ty::Boolean, _) if to.width().is_some() => term.cast(to),
            _ if from.width().is_some() && (to.width().is_some() || to.is(&Ty::Text)) => term.cast(to),
            _ => return Err(mismatch(&from, to)),
        })
    }

    /// The term under a cast or an AS. Where that declares no type for a part, it keeps its own.
    pub(super) fn declare(&mut self, term: Term, declared: &Type) -> Lowered<Term> {
        Ok(match (&term.ty, declared) {
            (_, Type::Bytes) => term,
            (Ty::Unknown, Type::Tuple(_) | Type::Bag(_) | Type::Map(_)) if declared_type(declared).is_err() => term,
            (Ty::Tuple(_) | Ty::Bag(_), Type::Tuple(fields) | Type::Bag(fields)) if fields.is_empty() => term,
            (Ty::Tuple(_), Type::Tuple(schema)) if !term.is_nullable => {
                Term::tuple(self.declare_all(term.parts(), schema)?)
            }
            (Ty::Bag(_), Type::Bag(schema)) => {
                let query = Query::of(&term)?;
                let fields = self.declare_all(query.fields.to_vec(), schema)?;
                query.project(fields)?.bag()?
            }
            (Ty::Map(_), Type::Map(value)) if **value == Type::Bytes => term,
            _ => self.cast(term, &declared_type(declared)?)?,
        })
    }

    /// The fields under the names and types that follow AS.
    pub(super) fn declare_all(&mut self, fields: Vec<Field>, schema: &[Declared]) -> Lowered<Vec<Field>> {
        if fields.iter().any(|field| matches!(field.term.ty, Ty::Row(_))) {
            return Err(Finding::fields_unknown().into());
        } else if fields.len() != schema.len() {
            return Err(Finding::field_counts(fields.len(), schema.len()).into());
        }
        let field = |(field, declared): (Field, &Declared)| {
            let term = self.declare(field.term.clone(), &declared.data_type)?;
            Ok(if declared.name.is_empty() { field.with(term) } else { Field::new(&declared.name, term) })
        };
        fields.into_iter().zip(schema).map(field).collect()
    }

    /// The type that Pig makes of two that meet.
    pub(super) fn common(a: &Ty, b: &Ty) -> Lowered<Ty> {
        Ok(match (a, b) {
            (Ty::Null, other) | (other, Ty::Null) => other.clone(),
            (Ty::Unknown, _) | (_, Ty::Unknown) => Ty::Unknown,
            (Ty::Bytes, other) | (other, Ty::Bytes) => other.clone(),
            _ if a.width().is_some() && b.width().is_some() => if a.width() < b.width() { b } else { a }.clone(),
            _ if a.is(b) => a.loosened(),
            _ => return Err(mismatch(a, b)),
        })
    }

    /// The terms as operands of one operator, and their type there. HiveQL widens most numbers by itself.
    pub(super) fn aligned(&mut self, terms: Vec<Term>, to: Option<Ty>) -> Lowered<(Vec<Term>, Ty)> {
        let to = to.map_or_else(|| terms.iter().try_fold(Ty::Null, |ty, term| Self::common(&ty, &term.ty)), Ok)?;
        if terms.iter().any(Term::is_apart) {
            return no_component("(…, …)");
        }
        let operand = |term: Term| match (&term.ty, &to) {
            (Ty::Int, Ty::Long) | (Ty::Int | Ty::Long | Ty::Float, Ty::Double) | (Ty::Null, Ty::Unknown) => Ok(term),
            (Ty::Int, Ty::Float) if term.as_int().is_some_and(|it| it.abs() < 1 << 24) => Ok(term),
            _ => self.cast(term, &to),
        };
        Ok((terms.into_iter().map(operand).collect::<Lowered<_>>()?, to))
    }

    /// The value as Pig has it in the script, for a function of the user's.
    pub(super) fn for_pig(&mut self, term: Term) -> Lowered<Term> {
        self.lessons.keeps_bytes |= term.ty.holds(&|ty| matches!(ty, Ty::Bytes));
        self.lessons.keeps_datetimes |= term.ty.holds(&|ty| matches!(ty, Ty::Moment));
        Ok(match &term.ty {
            ty if ty.holds(&|ty| matches!(ty, Ty::Row(_))) => return Err(Finding::fields_unknown().into()),
            Ty::Null => Term::null().cast(&Ty::Unknown),
            Ty::Tuple(_) if term.is_apart() => {
                let parts = self.all_for_pig(&term.parts())?;
                let members = in_columns(&parts);
                let pair =
                    |(part, member): (&Field, &Field)| [Term::text(member.term.column_name()), part.term.clone()];
                let arguments: Vec<Term> = parts.iter().zip(members.iter()).flat_map(pair).collect();
                Term::call("named_struct", &arguments, Ty::Tuple(members)).never_null()
            }
            Ty::Bag(bag) if bag.fields.iter().any(|field| field.term.is_apart()) => {
                let query = Query::of(&term)?;
                let fields = self.all_for_pig(&query.fields)?;
                query.project(fields)?.bag()?
            }
            _ => term,
        })
    }

    pub(super) fn all_for_pig(&mut self, fields: &[Field]) -> Lowered<Vec<Field>> {
        fields.iter().map(|field| Ok(field.with(self.for_pig(field.term.clone())?))).collect()
    }
}

/// A number as Pig spells it.
pub fn number(spelling: &str) -> Lowered<Term> {
    let digits = spelling.trim_end_matches(char::is_alphabetic);
    let floating = |value: f64| value.is_finite().then(|| eco_format!("{value:?}D"));
    let sql = match spelling[digits.len()..].to_ascii_lowercase().as_str() {
        "l" => digits.parse::<i64>().ok().map(|value| (eco_format!("{value}L"), Ty::Long)),
        "f" => (digits.parse::<f32>().ok().filter(|value| value.is_finite()))
            .map(|value| (eco_format!("CAST({value:?}D AS float)"), Ty::Float)),
        "" if digits.contains(['.', 'e', 'E']) => digits.parse().ok().and_then(floating).map(|sql| (sql, Ty::Double)),
        "" => digits.parse::<i32>().ok().filter(|it| *it > i32::MIN).map(|value| (eco_format!("{value}"), Ty::Int)),
        _ => None,
    };
    let Some((sql, ty)) = sql else { return no_component(spelling) };
    let rank = if sql.starts_with('-') { Rank::Product } else { Rank::Literal };
    Ok(Term::literal(sql, ty).ranked(rank))
}

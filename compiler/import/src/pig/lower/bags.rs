//! What a nested FOREACH and Pig's aggregates do to a bag, as a query over it or as the aggregates of a Group By.

use std::rc::Rc;

use ecow::{EcoString, eco_format};

use super::casts::mismatch;
use super::expr::Scope;
use super::term::{Bag, Field, Term, Ty, UNWRITABLE, in_columns, joined, leaves};
use super::{Lowered, Lowering, no_component};
use crate::pig::script::ast::{Expr, Nested, SortKey};
use crate::report::Finding;

#[derive(Clone)]
pub struct Query {
    /// `None` for the rows of a group, which a Group By aggregates without a bag.
    source: Option<Term>,
    /// The names of the source's fields.
    pub columns: Rc<[EcoString]>,
    /// What it gives for each item.
    pub fields: Rc<[Field]>,
    conditions: Vec<Term>,
    is_distinct: bool,
    order: Option<String>,
    limit: Option<EcoString>,
}

impl Query {
    /// The rows of a group, which have these fields.
    pub fn of_group(fields: Rc<[Field]>) -> Self {
        Self {
            source: None,
            columns: [].into(),
            fields,
            conditions: Vec::new(),
            is_distinct: false,
            order: None,
            limit: None,
        }
    }

    pub fn of(bag: &Term) -> Lowered<Self> {
        match &bag.ty {
            Ty::Bag(own) => Ok(own.query.clone().unwrap_or_else(|| Self::over(bag))),
            Ty::Unknown => Err(Finding::fields_unknown().into()),
            other => Err(Finding::types_differ(other.hive(), "bag").into()),
        }
    }

    fn over(bag: &Term) -> Self {
        let columns = leaves(bag.ty.fields()).into_iter().map(|field| field.term.column_name().into()).collect();
        Self { source: Some(bag.clone()), columns, ..Self::of_group(bag.ty.fields().into()) }
    }

    /// A query of the same items that can still filter and project them.
    pub fn open(self) -> Lowered<Self> {
        let keeps_values = self.source.is_none() && self.limit.is_none() && leaves(&self.fields).len() == 1;
        if self.is_distinct && !keeps_values || self.limit.is_some() { Ok(Self::over(&self.bag()?)) } else { Ok(self) }
    }

    /// `fields` are terms over this query's. Only their names may change once it is not [open](Self::open).
    pub fn project(self, fields: Vec<Field>) -> Lowered<Self> {
        let is_same = sql_of(&fields) == sql_of(&self.fields);
        if self.is_distinct && !is_same {
            return Err(Finding::too_intricate().into());
        }
        Ok(Self { fields: fields.into(), ..self })
    }

    fn is_whole(&self) -> bool {
        self.conditions.is_empty() && !self.is_distinct && self.limit.is_none()
    }

    fn is_nullable(&self) -> bool {
        self.source.as_ref().is_some_and(|source| source.is_nullable)
    }

    /// From FROM to the end of WHERE.
    fn clauses(&self) -> String {
        let Some(source) = &self.source else { return UNWRITABLE.into() };
        let mut text = format!("FROM {}", source.sql);
        if let Ty::Bag(bag) = &source.ty
            && let item = &bag.fields[0].term.sql
            && bag.is_plain
            && *item != source.sql
        {
            text = format!("{text} {item}");
        }
        if self.conditions.is_empty() {
            text
        } else {
            format!("{text} WHERE {}", Term::connect("AND", &self.conditions).sql)
        }
    }

    /// Null where its source is.
    fn unless_null(&self, value: Term) -> Term {
        match self.source.as_ref().filter(|source| source.is_nullable) {
            Some(source) => Term::fill("if(#0 IS NULL, NULL, #1)", &[source, &value], value.ty.clone()).nullable(),
            None => value,
        }
    }

    pub fn bag(&self) -> Lowered<Term> {
        let source = self.source.as_ref().filter(|source| sql_of(source.ty.fields()) == sql_of(&self.fields));
        let is_plain = |source: &Term| matches!(&source.ty, Ty::Bag(bag) if bag.is_plain);
        let typed = |fields, is_plain| Ty::Bag(Bag { fields, is_plain, query: Some(self.clone()) }.into());
        if let Some(source) = source.filter(|_| self.is_whole() && self.order.is_none()) {
            return Ok(source.clone().typed(typed(self.fields.clone(), is_plain(source))));
        }
        let (values, placed) = (leaves(&self.fields), in_columns(&self.fields));
        let (outputs, ty) = match (source, &values[..]) {
            (Some(source), _) if !is_plain(source) => ("*".into(), typed(self.fields.clone(), false)),
            (_, [only]) if matches!(only.term.ty, Ty::Tuple(_)) => return no_component("{((…))}"),
            (_, [only]) => (only.term.sql.to_string(), typed(placed, true)),
            _ => {
                let output = |(value, column): (&&Field, &Field)| match value.term.sql == column.term.sql {
                    true => value.term.sql.clone(),
                    false => eco_format!("{} AS {}", value.term.sql, column.term.sql),
                };
                (joined(values.iter().zip(leaves(&placed)).map(output), ", "), typed(placed.clone(), false))
            }
        };
        let distinct = if self.is_distinct { "DISTINCT " } else { "" };
        let order = self.order.as_ref().map(|keys| format!(" ORDER BY {keys}")).unwrap_or_default();
        let limit = self.limit.as_ref().map(|count| format!(" LIMIT {count}")).unwrap_or_default();
        let sql = eco_format!("ARRAY(SELECT {distinct}{outputs} {}{order}{limit})", self.clauses());
        Ok(self.unless_null(Term::new(sql, ty).never_null()))
    }

    /// The statements of a block take a null bag for an empty one.
    fn never_null(mut self) -> Self {
        if self.is_nullable() {
            self.source = self.source.map(Term::never_null);
            self.conditions.push(Term::literal("true", Ty::Boolean));
        }
        self
    }

    pub fn filter(mut self, condition: Term) -> Self {
        self.conditions.retain(|earlier| earlier.sql != "true");
        self.conditions.push(condition);
        self
    }

    pub fn top(self, key: &Term, count: EcoString) -> Self {
        Self { order: Some(format!("{} DESC NULLS LAST", key.sql)), limit: Some(count), ..self }
    }

    /// The query whose items an aggregate takes. A Group By can take the different values of one field.
    fn for_aggregate(self) -> Lowered<Self> {
        let is_one_value = leaves(&self.fields).len() == 1;
        if self.is_distinct && is_one_value && self.limit.is_none() { Ok(self) } else { self.open() }
    }

    /// `function` of the `value` of each item, or of the items if there is none.
    fn aggregate(&self, function: &str, value: Option<&Term>, ty: Ty) -> Term {
        let distinct = if self.is_distinct && !matches!(function, "min" | "max") { "DISTINCT " } else { "" };
        let sql = value.map_or("*", |value| &value.sql);
        Term::new(
            match &self.source {
                Some(_) => eco_format!("(SELECT {function}({distinct}{sql}) {})", self.clauses()),
                None if self.conditions.is_empty() => eco_format!("{function}({distinct}{sql})"),
                None => {
                    let (condition, sql) = (Term::connect("AND", &self.conditions).sql, value.map_or("1", |_| sql));
                    eco_format!("{function}({distinct}if({condition}, {sql}, NULL))")
                }
            },
            ty,
        )
    }

    /// The number of items, or of those whose `first` field is not null.
    fn count(&self, first: Option<&Term>) -> Term {
        let count = match (first.filter(|first| first.is_nullable || self.is_distinct), &self.source) {
            (None, Some(source)) if self.is_whole() => Term::fill("size(#0)", &[source], Ty::Int).cast(&Ty::Long),
            (first, _) => self.aggregate("count", first, Ty::Long),
        };
        self.unless_null(count.never_null())
    }
}

/// A bag of these items, with the field names and types of `shape` or else of the first.
pub fn array_of(items: &[Field], shape: Option<&Ty>) -> Lowered<Term> {
    let row = |item: &Field| if item.term.is_apart() { item.term.parts() } else { vec![item.clone()] };
    let rows = Vec::from_iter(items.iter().map(row));
    let own = rows.first().map(|first| Ty::bag(in_columns(first), first.len() == 1));
    let Some(Ty::Bag(bag)) = shape.or(own.as_ref()).filter(|_| own.is_some()) else { return no_component("{}") };
    let item = |row: Vec<Field>| {
        let is_flat = row.iter().chain(bag.fields.iter()).all(|field| !field.term.ty.is_complex());
        if row.len() != bag.fields.len() || !is_flat || leaves(&row).iter().any(|it| it.term.ty.is(&Ty::Unknown)) {
            return no_component("{…}");
        }
        let mut arguments = Vec::new();
        for (value, field) in row.into_iter().zip(bag.fields.iter()) {
            // Pig does not widen the fields of a bag.
            let is_text = |ty: &Ty| matches!(ty, Ty::Text | Ty::Bytes);
            let (from, to) = (&value.term.ty, &field.term.ty);
            if !(from.is(to) || from.is(&Ty::Null) || is_text(from) && is_text(to)) {
                return Err(mismatch(from, to));
            }
            arguments.extend((!bag.is_plain).then(|| Term::text(field.term.column_name())));
            arguments.push(if from.is(&Ty::Null) { value.term.cast(to) } else { value.term });
        }
        Ok(if bag.is_plain { arguments.remove(0) } else { Term::call("named_struct", &arguments, Ty::Null) })
    };
    let items = rows.into_iter().map(item).collect::<Lowered<Vec<_>>>()?;
    Ok(Term::call("array", &items, Ty::Bag(bag.clone()).loosened()).never_null())
}

fn sql_of(fields: &[Field]) -> Vec<&EcoString> {
    leaves(fields).into_iter().map(|field| &field.term.sql).collect()
}

impl Lowering<'_, '_> {
    /// A statement of a block.
    pub(super) fn nested(&mut self, statement: &Nested, scope: &Scope) -> Lowered<Term> {
        let mut query = |bag: &Expr| {
            let bag = self.term(bag, scope)?;
            self.lessons.keeps_bytes |= bag.ty.is(&Ty::Bytes);
            Ok::<_, super::Refusal>(Query::of(&bag)?.never_null())
        };
        let query = match statement {
            Nested::Value(expr) => return self.term(expr, scope),
            Nested::Cross => return no_component("CROSS"),
            Nested::Filter(bag, condition) => {
                let query = query(bag)?.open()?;
                let condition = self.condition(condition, &scope.inside(&query))?;
                query.filter(condition)
            }
            Nested::Order(bag, keys) => {
                let query = query(bag)?.open()?;
                Query { order: Some(self.order(keys, &scope.inside(&query))?), ..query }
            }
            Nested::Distinct(bag) => {
                let query = query(bag)?.open()?;
                self.use_whole(&query.fields);
                Query { is_distinct: true, order: None, ..query }
            }
            Nested::Limit(bag, count) => {
                let query = query(bag)?;
                let query = if query.limit.is_some() { query.open()? } else { query };
                Query { limit: Some(self.count(count)?), ..query }
            }
            Nested::Foreach(bag, items) => {
                let (query, mut fields) = (query(bag)?.open()?, Vec::new());
                for item in items {
                    fields.extend(self.plain_item(item, &scope.inside(&query))?);
                }
                query.project(fields)?
            }
        };
        query.bag()
    }

    /// The values to sort by, and whether each descends. To Pig, null is the least.
    pub(super) fn sort_keys(&mut self, keys: &[SortKey], scope: &Scope) -> Lowered<Vec<(Term, bool)>> {
        let mut terms = Vec::new();
        for key in keys {
            for field in leaves(&self.fields([&key.expr], scope)?) {
                if field.term.ty.is_complex() {
                    return no_component(format_args!("ORDER BY {}", field.term.ty.hive()));
                }
                terms.push((field.term.clone(), key.is_descending));
            }
        }
        Ok(terms)
    }

    /// What follows ORDER BY.
    pub(super) fn order(&mut self, keys: &[SortKey], scope: &Scope) -> Lowered<String> {
        let key = |(term, descends): (Term, bool)| match (descends, term.is_nullable) {
            (true, true) => term.sql + " DESC NULLS LAST",
            (true, false) => term.sql + " DESC",
            (false, true) => term.sql + " NULLS FIRST",
            (false, false) => term.sql,
        };
        Ok(joined(self.sort_keys(keys, scope)?.into_iter().map(key), ", "))
    }

    /// The number of a LIMIT, which leaves to chance the rows that no order picks.
    pub(super) fn count(&mut self, count: &Expr) -> Lowered<EcoString> {
        self.outcome().is_by_chance = true;
        match count {
            Expr::Number(digits) => Ok(digits.trim_end_matches(['l', 'L']).into()),
            Expr::Parameter(_) => Ok(self.field_beside(count, Some(&Ty::Int), &Scope::over(&[]))?.term.sql),
            _ => no_component("LIMIT (…)"),
        }
    }

    /// COUNT, SUM, AVG, MIN or MAX, which look only at the first field of each item.
    pub(super) fn aggregate(&mut self, function: &str, bag: &Term) -> Lowered<Term> {
        let query = Query::of(bag)?.for_aggregate()?;
        let first = self.pick(&Expr::Position(0), &query.fields)?.term;
        if function == "COUNT" {
            let first = Some(first).filter(|first| !first.is_apart());
            return if first.is_some() { Ok(query.count(first.as_ref())) } else { self.size(bag) };
        }
        let is_extreme = matches!(function, "MIN" | "MAX");
        // Two spellings of a number are different bytes.
        let query = if query.is_distinct && first.ty.is(&Ty::Bytes) { Query::over(&query.bag()?) } else { query };
        let first = self.pick(&Expr::Position(0), &query.fields)?.term;
        let value = if is_extreme && matches!(first.ty, Ty::Text | Ty::Moment) { first } else { self.numeric(first)? };
        let ty = match (function, &value.ty) {
            (_, Ty::Unknown) => Ty::Unknown,
            ("SUM", Ty::Int | Ty::Long) => Ty::Long,
            _ if is_extreme => value.ty.clone(),
            _ => Ty::Double,
        };
        Ok(Term { may_be_empty: value.may_be_empty, ..query.aggregate(&function.to_lowercase(), Some(&value), ty) })
    }

    /// The number of all items.
    pub(super) fn size(&mut self, bag: &Term) -> Lowered<Term> {
        let query = Query::of(bag)?;
        Ok(if query.is_distinct || query.limit.is_some() { Query::over(bag) } else { query }.count(None))
    }

    /// The texts of a bag's items with `separator` between them.
    pub(super) fn joined_items(
        &mut self,
        bag: &Term,
        separator: &Term,
        text: impl FnOnce(&mut Self, &[Field]) -> Lowered<Term>,
    ) -> Lowered<Term> {
        let query = Query::of(bag)?.open()?;
        let item = text(self, &query.fields)?;
        if !separator.ty.is(&Ty::Text) {
            return Err(mismatch(&separator.ty, &Ty::Text));
        }
        let items = Query { source: query.source.clone().map(Term::never_null), ..query.clone() };
        let items = items.project(vec![Field::unnamed("item", item)])?.bag()?;
        Ok(query.unless_null(Term::call("concat_ws", &[separator.clone(), items], Ty::Text).never_null()))
    }
}

//! A SELECT from its GROUP BY on. Its columns go into the last join or the Group By, or else into a Select.

use drover_compiler::syntax::{Ast, Syntax};
use drover_compiler::{Span, Value, functions};

use super::Lowering;
use super::expressions::{conjuncts, has};
use super::from::Input;
use super::names::Scope;
use super::output::Output;
use crate::builder::{text, texts};
use crate::hive::graph::{Fields, Flow, List, Rows, Stream};
use crate::hive::syntax::{Grouping, Name, Outcome, Select, SortKey, Tail, refuse};
use crate::hive::term::Term;
use crate::report::Finding;

impl Lowering<'_, '_> {
    pub(super) fn select_from(
        &mut self,
        mut input: Input,
        select: &Select,
        tail: &Tail,
        outer: Option<&Scope>,
    ) -> Outcome<Rows> {
        let sort_keys = || tail.sorts.iter().flat_map(|(_, keys)| keys).map(|key| &key.value);
        let values = || select.items.iter().map(|item| &item.value).chain(&select.qualify);
        let is_grouped = !select.keys.is_empty()
            || select.grouping.is_some()
            || select.having.is_some()
            || values().chain(sort_keys()).any(|value| self.has_aggregate(value));
        let is_plain = !is_grouped && !select.distinct && select.qualify.is_none();
        if let [item] = &select.items[..] {
            if item.names.len() > 1 || self.called(&item.value).is_some_and(|name| functions::is_table_function(&name))
            {
                if !is_plain {
                    return refuse(select.span, Finding::no_component(self.source(item.value.span)));
                }
                input.sources = vec![self.explode(&mut input, &item.value, &item.names, false, None)?];
                let rows = Rows { is_loose: true, ..self.graph.sources[input.sources[0]].rows.clone() };
                return self.sort_rows(rows, tail);
            }
            if let (&Flow::Source(source), Syntax::Star, true) = (&*input.stream.flow, &item.value.syntax, is_plain) {
                self.covered(&item.value, &input.scope(None))?;
                let rows = self.graph.sources[source].rows.clone();
                let is_single = rows.is_single && rows.step == input.stream.head;
                return self.sort_source(Rows { is_single, ..rows.at(input.stream.head) }, source, tail);
            }
        }

        let named = select.items.iter().filter_map(|item| Some((item.names.first()?.clone(), &item.value)));
        let aliases: Vec<(Name, &Ast)> = named.collect();
        let mut scope = Scope { windows: &select.windows, ..input.scope(outer) };
        let mut stream = input.stream.clone();
        for value in values().chain(&select.having) {
            self.answer_within(value, &mut stream, &scope, is_grouped)?;
        }
        let is_late = values().chain(&select.having).chain(sort_keys()).any(|value| self.is_late(value, &[]));
        let keys = self.group_keys(select, &scope)?;
        scope.keys = &keys;

        let groups;
        let mut list = None;
        if is_grouped {
            let fields = self.group_fields(select, &scope, &stream)?;
            let step = self.graph.add("groupBy", title(&keys), &[stream.head], fields);
            let own = List { step, input: stream.clone() };
            // A name in HAVING is a key's before it is an output's.
            let is_key = |name: &Name| keys.iter().flat_map(|key| key.as_column()).any(|column| column.name == *name);
            let aliases = Vec::from_iter(aliases.iter().filter(|(name, _)| !is_key(name)).cloned());
            let (late, early): (Vec<_>, Vec<_>) =
                conjuncts(select.having.as_ref()).into_iter().partition(|ast| self.is_late(ast, &aliases));
            let terms = early.iter().map(|ast| self.term(ast, &Scope { aliases: &aliases, ..scope }));
            if let Some(having) = Term::all(&terms.collect::<Outcome<Vec<_>>>()?) {
                let having = text(self.spell(&having, &stream, select.span)?);
                self.graph.steps[step].fields.push(("having", having));
            }
            if is_late {
                let source;
                (source, stream) = self.graph.source(Rows { step, ..Rows::default() }, None);
                groups = (own, source);
                scope.groups = Some(&groups);
                self.filter_with_subqueries(&mut stream, &late, &Scope { aliases: &aliases, ..scope })?;
                values().try_for_each(|value| self.answer_within(value, &mut stream, &scope, false))?;
            } else {
                list = Some(own);
            }
        } else if matches!(*stream.flow, Flow::Join(step, _) if step == stream.head) && !input.is_shared {
            let has_window =
                values().chain(sort_keys()).any(|it| has(it, &|part| matches!(part.syntax, Syntax::Over(_))));
            list = (!has_window && !select.distinct).then(|| List { step: stream.head, input: stream.clone() });
        }
        let needs_distinct = select.distinct && list.is_some();
        let list = list.unwrap_or_else(|| {
            let wish = if select.distinct { "different" } else { "columns" };
            let step = self.graph.add("select", wish, &[stream.head], vec![("distinct", select.distinct.into())]);
            List { step, input: stream }
        });

        let mut output = self.output(list, select, &scope)?;
        let scope = Scope { aliases: &aliases, ..scope };
        let qualify = select.qualify.as_ref().map(|ast| self.hidden(&mut output, ast, &scope)).transpose()?;
        let sorts = self.sort_fields(tail, |this, key| this.sort_key(&mut output, key, &scope))?;
        let mut rows = output.rows;
        if select.distinct && rows.is_loose {
            let why = if rows.rest.is_some() {
                Finding::columns_needed()
            } else {
                Finding::no_component("DISTINCT ... ORDER BY")
            };
            return refuse(select.span, why);
        }
        rows.is_single = is_grouped && keys.is_empty() && select.having.is_none();
        for (kind, wish, field) in [
            needs_distinct.then(|| ("select", "different", ("distinct", true.into()))),
            qualify.map(|name| ("where", "qualified", ("condition", text(name)))),
        ]
        .into_iter()
        .flatten()
        {
            let step = self.graph.add(kind, wish, &[rows.step], vec![field]);
            rows = rows.at(step);
        }
        Ok(self.arrange(rows, sorts, tail))
    }

    fn group_keys(&mut self, select: &Select, scope: &Scope) -> Outcome<Vec<Term>> {
        let mut keys = select.keys.iter().map(|key| self.group_key(key, select, scope)).collect::<Outcome<Vec<_>>>()?;
        if let (Some(Grouping::Sets(sets)), true) = (&select.grouping, keys.is_empty()) {
            for key in sets.iter().flatten() {
                let key = self.group_key(key, select, scope)?;
                keys.extend(Some(key).filter(|key| !keys.contains(key)));
            }
        }
        Ok(keys)
    }

    /// Hive takes a number for a position only if it is told to. Otherwise it is a constant, and the query either fails
    /// or has the same groups.
    fn group_key(&mut self, key: &Ast, select: &Select, scope: &Scope) -> Outcome<Term> {
        let Some(position) = self.position(key) else { return self.term(key, scope) };
        let items =
            select.items.get(..=position).filter(|items| items.iter().all(|it| it.value.syntax != Syntax::Star));
        match items.map(|items| &items[position].value) {
            Some(value) if !self.has_aggregate(value) && value.syntax != Syntax::Number => self.term(value, scope),
            _ => refuse(key.span, Finding::no_component(format_args!("GROUP BY {}", position + 1))),
        }
    }

    /// From 0.
    pub(super) fn position(&self, key: &Ast) -> Option<usize> {
        (key.syntax == Syntax::Number).then(|| self.source(key.span).parse::<usize>().ok()?.checked_sub(1))?
    }

    fn group_fields(&mut self, select: &Select, scope: &Scope, stream: &Stream) -> Outcome<Fields> {
        let keys = scope.keys.iter().map(|key| self.spell(key, stream, select.span)).collect::<Outcome<Vec<_>>>()?;
        let mut spelled =
            |key: &Ast| self.group_key(key, select, scope).and_then(|it| self.spell(&it, stream, key.span));
        let grouping = match &select.grouping {
            None => Value::Null,
            Some(Grouping::Named(word)) => (*word).into(),
            Some(Grouping::Sets(sets)) => {
                let set = |set: &Vec<Ast>| Ok(texts(set.iter().map(&mut spelled).collect::<Outcome<Vec<_>>>()?));
                Value::List(sets.iter().map(set).collect::<Outcome<_>>()?)
            }
        };
        Ok(vec![("keys", texts(keys)), ("grouping", grouping)])
    }

    /// The sorts and the limit after a union or a query in brackets.
    pub(super) fn sort_rows(&mut self, rows: Rows, tail: &Tail) -> Outcome<Rows> {
        if tail.sorts.is_empty() {
            return Ok(self.arrange(rows, Vec::new(), tail));
        }
        let (source, _) = self.graph.source(rows.clone(), None);
        self.sort_source(rows, source, tail)
    }

    /// `rows` have the columns of `source`.
    fn sort_source(&mut self, rows: Rows, source: usize, tail: &Tail) -> Outcome<Rows> {
        let stream = Stream { head: rows.step, flow: Flow::Source(source).into(), label: Name::new(), joins: 0 };
        let sorts = self.sort_fields(tail, |this, key| match this.position(key) {
            Some(position) if rows.rest.is_none() && position < rows.schema.len() => {
                Ok(drover_compiler::quote_name(rows.stored(position)).into())
            }
            Some(_) => refuse(key.span, Finding::columns_needed()),
            None => {
                let term = this.term(key, &Scope { sources: &[source], ..Scope::default() })?;
                this.spell(&term, &stream, key.span)
            }
        })?;
        Ok(self.arrange(rows, sorts, tail))
    }

    fn sort_fields(
        &mut self,
        tail: &Tail,
        mut spell: impl FnMut(&mut Self, &Ast) -> Outcome<String>,
    ) -> Outcome<Fields> {
        let mut fields = Vec::new();
        for (field, keys) in &tail.sorts {
            let has_direction = matches!(*field, "orderBy" | "sortBy");
            let key = |&SortKey { ref value, descending, nulls_first }| {
                if value.syntax == Syntax::Parameter {
                    return refuse(value.span, Finding::parameter_is_syntax(self.source(value.span)));
                } else if !has_direction && value.syntax == Syntax::Number {
                    return refuse(value.span, Finding::no_component("DISTRIBUTE BY 1"));
                }
                let expr = text(spell(self, value)?);
                let nulls = if nulls_first == descending {
                    Value::Null
                } else {
                    ["last", "first"][usize::from(nulls_first)].into()
                };
                let directed = [("expr", expr.clone()), ("descending", descending.into()), ("nulls", nulls)];
                Ok(if has_direction { crate::builder::record(directed) } else { expr })
            };
            fields.push((*field, Value::List(keys.iter().map(key).collect::<Outcome<_>>()?)));
        }
        Ok(fields)
    }

    fn arrange(&mut self, mut rows: Rows, sorts: Fields, tail: &Tail) -> Rows {
        if !sorts.is_empty() {
            let step = self.graph.add("sortBy", "sorted", &[rows.step], sorts);
            rows = rows.at(step);
        }
        let Some(count) = tail.limit.map(|span: Span| self.source(span)) else { return rows };
        let value = count.parse::<u32>().map_or_else(|_| count.into(), |count| Value::Number(count.into()));
        let step = self.graph.add("limit", ["first_", count].concat(), &[rows.step], vec![("count", value)]);
        rows.at(step)
    }

    /// The key as an expression over the node that lists the outputs.
    fn sort_key(&mut self, output: &mut Output, key: &Ast, scope: &Scope) -> Outcome<String> {
        let rows = &output.rows;
        let index = match self.position(key) {
            Some(position) if rows.rest.is_some() || position >= rows.schema.len() => {
                return refuse(key.span, Finding::columns_needed());
            }
            None if key.syntax == Syntax::Name => rows.schema.find(&self.name(key.span)),
            position => position,
        };
        if let Some(index) = index {
            return Ok(drover_compiler::quote_name(rows.stored(index)).into());
        }
        let is_foreign = |part: &Ast| match part.syntax {
            Syntax::Name => rows.schema.find(&self.name(part.span)).is_none(),
            Syntax::Member(_) => self.qualifier(part, scope).is_some(),
            Syntax::Over(_) | Syntax::Subquery => true,
            _ => self.is_aggregate(part),
        };
        if has(key, &is_foreign) {
            return self.hidden(output, key, scope);
        }
        let (source, stream) = self.graph.source(rows.clone(), None);
        let term = self.term(key, &Scope { sources: &[source], ..Scope::default() })?;
        self.spell(&term, &stream, key.span)
    }
}

/// A name for a Group By.
fn title(keys: &[Term]) -> String {
    match keys {
        [only] if let Some(column) = only.as_column() => format!("by_{}", column.name),
        _ => "totals".into(),
    }
}

//! SELECT, and all that it is made of.

use drover_compiler::syntax::{Ast, Operator, Syntax, Token};

use super::*;

/// Words that are no alias.
#[rustfmt::skip]
const FOLLOWERS: [&str; 24] = [
    "FROM", "WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "UNION", "INTERSECT", "EXCEPT", "MINUS", "WINDOW", "QUALIFY",
    "INSERT", "SELECT", "LATERAL", "JOIN", "INNER", "LEFT", "RIGHT", "FULL", "CROSS", "ON", "USING", "TABLESAMPLE",
];
const SORTS: [(&str, &str); 4] =
    [("ORDER", "orderBy"), ("CLUSTER", "clusterBy"), ("DISTRIBUTE", "distributeBy"), ("SORT", "sortBy")];

impl Parser<'_> {
    pub(super) fn bracketed_query(&mut self) -> Outcome<Query> {
        self.in_brackets(Self::query)
    }

    pub(super) fn query(&mut self) -> Outcome<Query> {
        let with = self.with()?;
        let first = self.operand()?;
        self.query_from(with, first)
    }

    pub(super) fn query_from(&mut self, with: Vec<Cte>, first: Operand) -> Outcome<Query> {
        let mut others = Vec::new();
        while self.at_any(&["UNION", "INTERSECT", "EXCEPT", "MINUS"]) {
            let (is_union, is_intersect, span) = (self.at("UNION"), self.at("INTERSECT"), self.advance());
            let operator = match (self.eat("ALL"), is_union) {
                (true, true) => SetOperator::UnionAll,
                (true, false) => return refuse(span, Finding::no_component(self.source(span.to(self.last)))),
                (false, true) => SetOperator::Union,
                _ if is_intersect => SetOperator::Intersect,
                _ => SetOperator::Except,
            };
            self.eat("DISTINCT");
            others.push((operator, span, self.operand()?));
        }
        Ok(Query { with, first, others, tail: self.tail()? })
    }

    pub(super) fn with(&mut self) -> Outcome<Vec<Cte>> {
        let cte = |it: &mut Self| {
            let (first, name) = (it.span, it.glued_name()?);
            let columns = if it.at("(") { it.names()? } else { Vec::new() };
            it.expect("AS")?;
            Ok(Cte { name, columns, query: it.bracketed_query()?, span: first.to(it.last) })
        };
        if self.eat("WITH") { self.list(cte) } else { Ok(Vec::new()) }
    }

    fn names(&mut self) -> Outcome<Vec<Name>> {
        self.in_brackets(|it| it.list(Self::name))
    }

    fn operand(&mut self) -> Outcome<Operand> {
        if self.at("(") {
            return Ok(Operand::Query(Box::new(self.bracketed_query()?)));
        }
        let from = if self.eat("FROM") { self.joins()? } else { Vec::new() };
        Ok(Operand::Select(Box::new(self.select(from)?)))
    }

    /// `from` is what stood before the word SELECT.
    pub(super) fn select(&mut self, from: Vec<Joined>) -> Outcome<Select> {
        if self.at_any(&["MAP", "REDUCE", "VALUES"]) {
            return self.lacks(self.text);
        }
        let mut select = Select { span: self.span, from, ..Select::default() };
        self.expect("SELECT")?;
        if self.at("TRANSFORM") && self.peek().at("(") {
            return self.lacks("TRANSFORM");
        }
        select.distinct = !self.eat("ALL") && self.eat("DISTINCT");
        select.items = self.list(Self::item)?;
        if select.from.is_empty() && self.eat("FROM") {
            select.from = self.joins()?;
        }
        if self.at("LATERAL") {
            return self.lacks("LATERAL VIEW");
        }
        select.condition = self.value_after("WHERE")?;
        if self.phrase(&["GROUP", "BY"])? {
            self.grouping(&mut select)?;
        }
        select.having = self.value_after("HAVING")?;
        if self.eat("WINDOW") {
            select.windows = self.list(|it| {
                let (name, stand_in) = (name_of(it.text), it.leaf(Syntax::Null));
                it.expect("AS")?;
                Ok((name, it.window(stand_in)?))
            })?;
        }
        select.qualify = self.value_after("QUALIFY")?;
        Ok(select)
    }

    fn item(&mut self) -> Outcome<Item> {
        let mut value = self.value()?;
        let unit = self.last;
        let mut names = match self.at("AS") && self.peek().at("(") {
            true => {
                self.advance();
                self.names()?
            }
            false => Vec::from_iter(self.alias()?),
        };
        // In `(a + b) month` the unit is an alias. No table holds an interval.
        let is_bare_interval = matches!(value.syntax, Syntax::Operator(Operator::Interval(_)))
            && !self.source(value.span).get(..8).is_some_and(|word| word.eq_ignore_ascii_case("INTERVAL"));
        if is_bare_interval && names.is_empty() && self.source(unit) != ")" {
            names.push(name_of(self.source(unit)));
            value = value.operands.remove(0);
        }
        Ok(Item { value, names })
    }

    fn alias(&mut self) -> Outcome<Option<Name>> {
        let is_sort = || SORTS.iter().any(|(word, _)| self.at(word)) && self.peek().at("BY");
        let is_anti = || self.at("ANTI") && self.peek().at("JOIN");
        let is_alias = match self.token {
            Token::Word => !self.at_any(&FOLLOWERS) && !is_sort() && !is_anti(),
            token => token == Token::QuotedName,
        };
        (self.eat("AS") || is_alias).then(|| self.name()).transpose()
    }

    /// Hive takes brackets around all the keys for nothing.
    fn keys(&mut self) -> Outcome<Vec<Ast>> {
        let mut keys = self.list(Self::value)?;
        Ok(if keys.len() == 1 { members(keys.remove(0)) } else { keys })
    }

    fn grouping(&mut self, select: &mut Select) -> Outcome<()> {
        let named = |it: &Self| ["rollup", "cube"].into_iter().find(|word| it.at(word));
        if let Some(word) = named(self).filter(|_| self.peek().at("(")) {
            self.advance();
            (select.keys, select.grouping) = (self.in_brackets(Self::keys)?, Some(Grouping::Named(word)));
            return Ok(());
        } else if self.at("(") && self.peek().at(")") {
            return self.lacks("GROUP BY ()");
        } else if !(self.at("GROUPING") && self.peek().at("SETS")) {
            select.keys = self.keys()?;
        }
        if self.eat("WITH") {
            select.grouping = Some(Grouping::Named(named(self).ok_or_else(|| self.expected("`ROLLUP`"))?));
            self.advance();
        } else if self.phrase(&["GROUPING", "SETS"])? {
            let set = |it: &mut Self| match it.at("(") && it.peek().at(")") {
                true => it.in_brackets(|_| Ok(Vec::new())),
                false => Ok(members(it.value()?)),
            };
            select.grouping = Some(Grouping::Sets(self.in_brackets(|it| it.list(set))?));
        }
        Ok(())
    }

    pub(super) fn tail(&mut self) -> Outcome<Tail> {
        let mut tail = Tail::default();
        for (word, field) in SORTS {
            if self.phrase(&[word, "BY"])? {
                tail.sorts.push((field, self.sort_keys()?));
            }
        }
        if self.eat("LIMIT") {
            if !matches!(self.token, Token::Number | Token::Parameter) {
                return Err(self.expected("a value").into());
            }
            tail.limit = Some(self.advance());
            if self.at_any(&[",", "OFFSET"]) {
                return self.lacks("OFFSET");
            }
        }
        Ok(tail)
    }

    fn sort_keys(&mut self) -> Outcome<Vec<SortKey>> {
        let mut keys = self.list(|it| {
            let (value, (descending, nulls_first)) = (it.value()?, it.direction()?);
            Ok(SortKey { value, descending, nulls_first })
        })?;
        if keys.len() == 1 && self.source(self.last) == ")" {
            let key = |value| SortKey { value, descending: false, nulls_first: false };
            keys = members(keys.remove(0).value).into_iter().map(key).collect();
        }
        Ok(keys)
    }

    pub(super) fn joins(&mut self) -> Outcome<Vec<Joined>> {
        let mut items = vec![self.joined("inner")?];
        while let Some(kind) = self.join_kind()? {
            let mut item = self.joined(kind)?;
            item.on = self.value_after("ON")?;
            if item.on.is_none() && self.eat("USING") {
                item.using = self.names()?;
            }
            let span = item.span;
            items.push(item);
            if self.at("LATERAL") {
                // Each of these nests all that came before it.
                self.deeper(|_| Ok(()))?;
                self.depth += 1;
                let (table, views) = (Table::Joins(items), self.views()?);
                items = vec![Joined { kind: "inner", table, alias: None, views, on: None, using: Vec::new(), span }];
            }
        }
        Ok(items)
    }

    fn join_kind(&mut self) -> Outcome<Option<&'static str>> {
        if self.eat(",") || self.eat("JOIN") {
            return Ok(Some("inner"));
        }
        let Some(mut kind) =
            ["inner", "cross", "left", "right", "full", "anti"].into_iter().find(|word| self.eat(word))
        else {
            return Ok(None);
        };
        if kind == "left" {
            kind = ["semi", "anti"].into_iter().find(|word| self.eat(word)).unwrap_or(kind);
        }
        self.eat("OUTER");
        self.expect("JOIN")?;
        Ok(Some(if kind == "cross" { "inner" } else { kind }))
    }

    fn joined(&mut self, kind: &'static str) -> Outcome<Joined> {
        let first = self.span;
        let table = if self.at_any(&["TABLE", "LATERAL", "UNIQUEJOIN"]) {
            return self.lacks(self.text);
        } else if self.token == Token::Word && self.at_any(&FOLLOWERS) {
            return Err(self.expected("a name").into());
        } else if !self.at("(") {
            Table::Named(self.table_name()?)
        } else if self.at_query() {
            Table::Query(Box::new(self.bracketed_query()?))
        } else {
            Table::Joins(self.in_brackets(Self::joins)?)
        };
        let alias = if self.at("FOR") { None } else { self.alias()? };
        if self.at_any(&["TABLESAMPLE", "FOR"]) {
            return self.lacks(self.text);
        }
        let span = first.to(self.last);
        Ok(Joined { kind, table, alias, views: self.views()?, on: None, using: Vec::new(), span })
    }

    /// Whether the bracket holds a query, and not joins that begin with one.
    fn at_query(&self) -> bool {
        let (mut inner, mut innermost) = (self.peek(), self.peek());
        for _ in 0..limits::QUERY_NESTING {
            if innermost.eat("(") {
                continue;
            }
            let continues = ["UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "LIMIT", ")"];
            return ["SELECT", "WITH", "FROM", "VALUES"].iter().any(|word| innermost.at(word))
                && (!inner.at("(") || inner.subquery().is_err() || continues.iter().any(|word| inner.at(word)));
        }
        true
    }

    fn views(&mut self) -> Outcome<Vec<View>> {
        let mut views = Vec::new();
        while self.phrase(&["LATERAL", "VIEW"])? {
            let (outer, call, alias) = (self.eat("OUTER"), self.value()?, self.name()?);
            let names = if self.eat("AS") { self.list(Self::name)? } else { Vec::new() };
            views.push(View { outer, call, alias, names });
        }
        Ok(views)
    }
}

/// The values in `(a, b)`, or else the one value.
fn members(value: Ast) -> Vec<Ast> {
    if matches!(value.syntax, Syntax::Call { function: Some("struct"), .. }) { value.operands } else { vec![value] }
}

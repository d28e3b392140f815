//! Queries over a bag: `(SELECT sum(qty) FROM lines)` and `ARRAY(SELECT item FROM lines ORDER BY qty LIMIT 3)`.

use super::ast::{Ast, Syntax};
use super::cursor::{Cursor, Parsed};
use super::lexer::Token;
use crate::diagnostic::{Problem, Span};
use crate::limits;

/// What a query has beside its expressions.
#[derive(Debug, Default, PartialEq)]
pub struct Query {
    pub is_array: bool,
    pub distinct: bool,
    /// For each output, the name after AS.
    pub names: Vec<Option<Span>>,
    pub alias: Option<Span>,
    has_condition: bool,
    /// For each sort key, whether it descends, and whether nulls come first.
    pub directions: Vec<(bool, bool)>,
}

/// A query's expressions, by clause.
pub struct Clauses<'a> {
    pub outputs: &'a [Ast],
    pub bag: &'a Ast,
    pub condition: Option<&'a Ast>,
    pub keys: &'a [Ast],
    pub limit: Option<&'a Ast>,
}

impl Query {
    pub fn clauses<'a>(&self, operands: &'a [Ast]) -> Clauses<'a> {
        let (outputs, rest) = operands.split_at(self.names.len());
        let (condition, later) = rest[1..].split_at(usize::from(self.has_condition));
        let (keys, limit) = later.split_at(self.directions.len());
        Clauses { outputs, bag: &rest[0], condition: condition.first(), keys, limit: limit.first() }
    }
}

/// Words after a bag that are no alias.
const CLAUSES: [&str; 8] = ["WHERE", "ORDER", "LIMIT", "GROUP", "HAVING", "JOIN", "LATERAL", "UNION"];

impl Cursor<'_> {
    /// Whether the token is this word, and not as a column's name.
    pub(super) fn begins_query(&self, word: &str) -> bool {
        self.at(word) && !matches!(self.peek().text, "" | "." | "," | ")")
    }

    pub fn at_subquery(&self) -> bool {
        self.is_in_script && self.at("(") && ["SELECT", "WITH", "FROM"].iter().any(|word| self.peek().at(word))
    }

    /// From the opening bracket, up to and including the closing one.
    pub fn subquery(&mut self) -> Parsed<Ast> {
        let (first, mut depth) = (self.advance(), 1);
        while depth > 0 {
            match self.text {
                "" => return Err(self.expected("`)`")),
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            self.advance();
        }
        self.tree(first, Syntax::Subquery, Vec::new())
    }

    /// From SELECT, up to and including the closing bracket.
    pub(super) fn query(&mut self, first: Span, is_array: bool) -> Parsed<Ast> {
        let (mut query, mut operands) = (Box::new(Query { is_array, ..Query::default() }), Vec::new());
        self.advance();
        query.distinct = self.eat("DISTINCT");
        while operands.is_empty() || self.eat(",") {
            operands.push(self.expression()?);
            query.names.push(self.eat("AS").then(|| self.given_name()).transpose()?);
        }
        self.expect("FROM")?;
        operands.push(self.expression()?);
        let is_name = matches!(self.token, Token::Word | Token::QuotedName) && !CLAUSES.iter().any(|it| self.at(it));
        query.alias = (self.eat("AS") || is_name).then(|| self.given_name()).transpose()?;
        query.has_condition = self.eat("WHERE");
        if query.has_condition {
            operands.push(self.expression()?);
        }
        if self.eat("ORDER") {
            self.expect("BY")?;
            while query.directions.is_empty() || self.eat(",") {
                // Each key may become a sort around the one before.
                if query.directions.len() == limits::NESTING {
                    return Err(self.error(Problem::too_many("sort keys in one query", limits::NESTING)));
                }
                operands.push(self.expression()?);
                query.directions.push(self.direction()?);
            }
        }
        if self.eat("LIMIT") {
            operands.push(self.expression()?);
        }
        self.expect(")")?;
        self.tree(first, Syntax::Query(query), operands)
    }

    fn given_name(&mut self) -> Parsed<Span> {
        match self.token {
            Token::Word | Token::QuotedName => Ok(self.advance()),
            _ => Err(self.expected("a name")),
        }
    }

    pub fn direction(&mut self) -> Parsed<(bool, bool)> {
        let descending = !self.eat("ASC") && self.eat("DESC");
        if !self.eat("NULLS") {
            return Ok((descending, descending));
        }
        let nulls_first = self.eat("FIRST");
        if nulls_first || self.eat("LAST") {
            Ok((descending, nulls_first))
        } else {
            Err(self.expected("FIRST or LAST"))
        }
    }
}

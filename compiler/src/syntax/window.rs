//! What follows OVER.

use super::ast::{Ast, Syntax};
use super::cursor::{Cursor, Parsed};
use super::lexer::Token;
use crate::diagnostic::Span;

/// The operands are the call, the partition's keys, and the sort keys.
#[derive(Debug, Default, PartialEq)]
pub struct OverClause {
    /// For each sort key, whether it descends, and whether nulls come first.
    pub directions: Vec<(bool, bool)>,
    pub frame: Option<FrameClause>,
    /// Only in a script: the name of the window that it builds on.
    pub base: Option<Span>,
}

#[derive(Debug, PartialEq)]
pub struct FrameClause {
    pub span: Span,
    pub is_range: bool,
    pub bounds: [Bound; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    Unbounded,
    CurrentRow,
    /// A number or a parameter, and -1 for PRECEDING or 1 for FOLLOWING.
    Offset(Span, i32),
}

pub fn parse_frame(source: &str) -> Parsed<FrameClause> {
    let mut cursor = Cursor::new(source);
    let frame = cursor.frame()?;
    if cursor.token == Token::End { Ok(frame) } else { Err(cursor.expected("the end of the frame")) }
}

impl Cursor<'_> {
    pub(super) fn over(&mut self, call: Ast) -> Parsed<Ast> {
        self.advance();
        self.window(call)
    }

    /// What follows OVER, or the AS after a window's name.
    pub fn window(&mut self, call: Ast) -> Parsed<Ast> {
        let (first, mut clause, mut operands) = (call.span, Box::<OverClause>::default(), vec![call]);
        let has_brackets = self.eat("(");
        let is_clause = ["PARTITION", "DISTRIBUTE", "ORDER", "SORT", "ROWS", "RANGE"].iter().any(|word| self.at(word));
        clause.base = (self.is_in_script && self.token == Token::Word && !is_clause).then(|| self.advance());
        match clause.base {
            _ if has_brackets => {}
            Some(_) => return self.tree(first, Syntax::Over(clause), operands),
            None => return Err(self.expected("`(`")),
        }
        if self.eat("PARTITION") || self.eat("DISTRIBUTE") {
            self.expect("BY")?;
            while operands.len() == 1 || self.eat(",") {
                operands.push(self.expression()?);
            }
        }
        if self.eat("ORDER") || self.eat("SORT") {
            self.expect("BY")?;
            while clause.directions.is_empty() || self.eat(",") {
                operands.push(self.expression()?);
                clause.directions.push(self.direction()?);
            }
        }
        if self.at("ROWS") || self.at("RANGE") {
            clause.frame = Some(self.frame()?);
        }
        self.expect(")")?;
        self.tree(first, Syntax::Over(clause), operands)
    }

    fn frame(&mut self) -> Parsed<FrameClause> {
        let (first, is_range) = (self.span, self.at("RANGE"));
        if !self.eat("ROWS") && !self.eat("RANGE") {
            return Err(self.expected("ROWS or RANGE"));
        }
        let has_end = self.eat("BETWEEN");
        let start = self.bound("PRECEDING")?;
        let end = if has_end { self.expect("AND").and_then(|()| self.bound("FOLLOWING"))? } else { Bound::CurrentRow };
        Ok(FrameClause { span: first.to(self.last), is_range, bounds: [start, end] })
    }

    fn bound(&mut self, open_side: &str) -> Parsed<Bound> {
        if self.eat("UNBOUNDED") {
            return self.expect(open_side).map(|()| Bound::Unbounded);
        } else if self.eat("CURRENT") {
            return self.expect("ROW").map(|()| Bound::CurrentRow);
        } else if !matches!(self.token, Token::Number | Token::Parameter) {
            return Err(self.expected("a number, UNBOUNDED or CURRENT ROW"));
        }
        let amount = self.advance();
        let side = [("PRECEDING", -1), ("FOLLOWING", 1)].into_iter().find(|(word, _)| self.eat(word));
        side.map(|(_, sign)| Bound::Offset(amount, sign)).ok_or_else(|| self.expected("PRECEDING or FOLLOWING"))
    }
}

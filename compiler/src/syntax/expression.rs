//! Operators, by precedence climbing.

use super::ast::{Ast, Comparison, Operator, Precedence, Syntax, Truth};
use super::cursor::{Cursor, Parsed};
use super::lexer::Token;
use crate::diagnostic::{Problem, Span};
use crate::types::coercion::Arithmetic;

pub fn parse_expression(source: &str) -> Parsed<Ast> {
    let mut cursor = Cursor::new(source);
    let ast = cursor.expression()?;
    cursor.expect_end().map(|()| ast)
}

/// Expressions with commas between them.
pub fn parse_list(source: &str) -> Parsed<Vec<Ast>> {
    let (mut cursor, mut items) = (Cursor::new(source), Vec::new());
    while items.is_empty() || cursor.eat(",") {
        items.push(cursor.expression()?);
    }
    cursor.expect_end().map(|()| items)
}

impl Cursor<'_> {
    pub fn expression(&mut self) -> Parsed<Ast> {
        self.tighter_than(Precedence::Loosest)
    }

    /// Expressions with commas between them, up to and including the closing bracket.
    pub(super) fn list_into(&mut self, items: &mut Vec<Ast>) -> Parsed<()> {
        loop {
            items.push(self.expression()?);
            if !self.eat(",") {
                return self.expect(")");
            }
        }
    }

    fn tighter_than(&mut self, floor: Precedence) -> Parsed<Ast> {
        self.nested(|cursor| {
            let (first, mut left) = (cursor.span, cursor.prefixed()?);
            while let Some(operator) = cursor.infix().filter(|operator| operator.precedence() > floor) {
                left = cursor.finish_infix(first, left, operator)?;
            }
            Ok(left)
        })
    }

    fn prefixed(&mut self) -> Parsed<Ast> {
        while self.eat("+") {}
        let operator = match self.text {
            "-" => Operator::Negate,
            "~" => Operator::BitNot,
            _ if self.at("!") || self.at("NOT") => Operator::Not,
            _ => return self.postfixed(),
        };
        let first = self.advance();
        let operand = self.tighter_than(operator.precedence())?;
        self.tree(first, Syntax::Operator(operator), vec![operand])
    }

    fn postfixed(&mut self) -> Parsed<Ast> {
        let (first, mut ast) = (self.span, self.primary()?);
        loop {
            ast = if self.eat("[") {
                let index = self.expression()?;
                self.expect("]")?;
                self.tree(first, Syntax::Operator(Operator::Index), vec![ast, index])?
            } else if !self.eat(".") {
                return Ok(ast);
            } else if self.eat("*") {
                self.tree(first, Syntax::Star, vec![ast])?
            } else if matches!(self.token, Token::Word | Token::QuotedName) {
                let name = self.advance();
                match ast.syntax {
                    // A permanent function, after its database.
                    Syntax::Name if self.at("(") => self.call(first.to(name))?,
                    _ => self.tree(first, Syntax::Member(name), vec![ast])?,
                }
            } else {
                return Err(self.expected("a name"));
            };
        }
    }

    /// The operator that begins here, as far as its first word or two tell.
    fn infix(&self) -> Option<Operator> {
        Some(match self.token {
            Token::Symbol => match self.text {
                "=" | "==" => Operator::Compare(Comparison::Equal),
                "<>" | "!=" => Operator::Compare(Comparison::NotEqual),
                "<=>" => Operator::Compare(Comparison::Same),
                "<" => Operator::Compare(Comparison::Less),
                "<=" => Operator::Compare(Comparison::LessOrEqual),
                ">" => Operator::Compare(Comparison::Greater),
                ">=" => Operator::Compare(Comparison::GreaterOrEqual),
                "+" => Operator::Arithmetic(Arithmetic::Add),
                "-" => Operator::Arithmetic(Arithmetic::Subtract),
                "*" => Operator::Arithmetic(Arithmetic::Multiply),
                "/" => Operator::Arithmetic(Arithmetic::Divide),
                "%" => Operator::Arithmetic(Arithmetic::Remainder),
                "||" => Operator::Concat,
                "&&" => Operator::And,
                "|" => Operator::BitOr,
                "&" => Operator::BitAnd,
                "^" => Operator::BitXor,
                _ => return None,
            },
            Token::Word if self.at("AND") => Operator::And,
            Token::Word if self.at("OR") => Operator::Or,
            Token::Word if self.at("DIV") => Operator::Div,
            Token::Word if self.at("IS") => Operator::Is { truth: Truth::Null, negated: false },
            Token::Word if self.at("NOT") => self.peek().test(true)?,
            Token::Word => self.test(false)?,
            _ => return None,
        })
    }

    /// The operators that NOT may precede.
    fn test(&self, negated: bool) -> Option<Operator> {
        let tests = [
            ("IN", Operator::In { negated }),
            ("BETWEEN", Operator::Between { negated }),
            ("LIKE", Operator::Like { negated }),
            ("RLIKE", Operator::Matches { negated }),
            ("REGEXP", Operator::Matches { negated }),
        ];
        tests.into_iter().find(|(word, _)| self.at(word)).map(|(_, operator)| operator)
    }

    fn finish_infix(&mut self, first: Span, left: Ast, mut operator: Operator) -> Parsed<Ast> {
        self.eat("NOT");
        self.advance();
        let mut operands = Vec::with_capacity(2);
        operands.push(left);
        match operator {
            Operator::Is { .. } => return self.finish_is(first, operands),
            Operator::In { .. } if self.at_subquery() => operands.push(self.subquery()?),
            Operator::In { .. } => {
                self.expect("(")?;
                self.list_into(&mut operands)?;
            }
            Operator::Like { negated } if (self.at("ANY") || self.at("ALL")) && self.peek().at("(") => {
                operator = Operator::LikeSome { all: self.at("ALL"), negated };
                self.advance();
                self.advance();
                self.list_into(&mut operands)?;
            }
            _ => operands.push(self.tighter_than(operator.precedence())?),
        }
        match operator {
            Operator::Between { .. } => {
                self.expect("AND")?;
                operands.push(self.tighter_than(operator.precedence())?);
            }
            // Kept flat, so that a filter of a thousand terms is not a thousand levels deep.
            Operator::And | Operator::Or | Operator::Concat => {
                while self.infix() == Some(operator) {
                    self.advance();
                    operands.push(self.tighter_than(operator.precedence())?);
                }
            }
            _ => {}
        }
        self.tree(first, Syntax::Operator(operator), operands)
    }

    fn finish_is(&mut self, first: Span, mut operands: Vec<Ast>) -> Parsed<Ast> {
        let negated = self.eat("NOT");
        if self.eat("DISTINCT") {
            self.expect("FROM")?;
            operands.push(self.tighter_than(Precedence::Equality)?);
            let same = self.tree(first, Syntax::Operator(Operator::Compare(Comparison::Same)), operands)?;
            return if negated { Ok(same) } else { self.tree(first, Syntax::Operator(Operator::Not), vec![same]) };
        }
        let truths = [("NULL", Truth::Null), ("UNKNOWN", Truth::Null), ("TRUE", Truth::True), ("FALSE", Truth::False)];
        match truths.into_iter().find(|(word, _)| self.eat(word)) {
            Some((_, truth)) => self.tree(first, Syntax::Operator(Operator::Is { truth, negated }), operands),
            None => Err(self.expected("NULL, TRUE, FALSE or DISTINCT FROM")),
        }
    }

    pub(super) fn refuse_subquery(&self) -> Parsed<()> {
        let begins_query = self.begins_query("SELECT") || self.begins_query("WITH");
        if begins_query { Err(self.error(Problem::subquery())) } else { Ok(()) }
    }
}

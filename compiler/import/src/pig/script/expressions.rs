//! Parses expressions.

use super::ast::Expr;
use super::lexer::Kind;
use super::parameters::HOLE;
use super::parser::{Parsed, Parser};
use crate::report::Finding;

#[rustfmt::skip]
const COMPARISONS: [(&str, &str, &str); 6] = [
    ("==", "eq", "="), ("!=", "neq", "<>"), ("<", "lt", "<"), ("<=", "lte", "<="), (">", "gt", ">"),
    (">=", "gte", ">="),
];

/// The words that end an expression, and so name no field.
const KEYWORDS: &[&str] =
    &["and", "as", "asc", "by", "desc", "foreach", "generate", "into", "is", "matches", "or", "parallel", "using"];

impl Parser<'_> {
    /// An expression, or the `*` or the range that stands for several.
    pub fn argument(&mut self) -> Parsed<Expr> {
        if self.eat("*") {
            return Ok(Expr::Star);
        }
        if !self.is("..") && !self.is_ahead(1, "..") {
            return self.expression();
        }
        let first = if self.is("..") { None } else { Some(self.column()?.into()) };
        self.advance();
        Ok(Expr::Range(first, if self.is_at_column() { Some(self.column()?.into()) } else { None }))
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let value = parser.connected("OR", |parser| parser.connected("AND", Self::negation))?;
            if !parser.eat("?") {
                return Ok(value);
            }
            let then = parser.expression()?;
            parser.expect(":")?;
            Ok(Expr::Case(vec![[value, then]], parser.expression()?.into()))
        })
    }

    fn connected(&mut self, word: &'static str, term: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let mut terms = vec![term(self)?];
        while self.eat(word) {
            terms.push(term(self)?);
        }
        Ok(if terms.len() == 1 { terms.remove(0) } else { Expr::Connect(word, terms) })
    }

    fn negation(&mut self) -> Parsed<Expr> {
        if self.eat("not") {
            return Ok(Expr::Not(self.nested(Self::negation)?.into()));
        }
        let value = self.sum()?;
        if let Some((.., sign)) = COMPARISONS.iter().find(|(sign, word, _)| self.eat(sign) || self.eat(word)) {
            Ok(Expr::Compare(sign, [value, self.sum()?].into()))
        } else if self.eat("matches") {
            Ok(Expr::Matches([value, self.sum()?].into()))
        } else if self.eat("is") {
            let is_negated = self.eat("not");
            self.expect("NULL").map(|()| Expr::IsNull(value.into(), is_negated))
        } else if self.eat("in") {
            self.expect("(")?;
            Ok(Expr::In([vec![value], self.list_until(")", Self::expression)?].concat()))
        } else if self.is("=") {
            Err(self.expected("=="))
        } else {
            Ok(value)
        }
    }

    fn sum(&mut self) -> Parsed<Expr> {
        self.chain(&["+", "-"], |parser| parser.chain(&["*", "/", "%"], Self::unary))
    }

    fn chain(&mut self, signs: &[&'static str], operand: fn(&mut Self) -> Parsed<Expr>) -> Parsed<Expr> {
        let (depth, mut value) = (self.depth, operand(self)?);
        while let Some(sign) = signs.iter().find(|sign| self.eat(sign)) {
            self.deepen()?;
            value = Expr::Arithmetic(sign, [value, operand(self)?].into());
        }
        self.depth = depth;
        Ok(value)
    }

    fn unary(&mut self) -> Parsed<Expr> {
        if self.eat("-") {
            return Ok(match self.nested(Self::unary)? {
                Expr::Number(digits) if !digits.starts_with('-') => Expr::Number(format!("-{digits}").into()),
                other => Expr::Negate(other.into()),
            });
        }
        let start = self.at;
        if self.eat("(")
            && self.is_at_type()
            && self.token().kind == Kind::Word
            && let Ok(to) = self.data_type()
            && self.eat(")")
        {
            return Ok(Expr::Cast(to, self.nested(Self::unary)?.into()));
        }
        self.at = start;
        let (depth, mut value) = (self.depth, self.primary()?);
        loop {
            value = if self.eat("#") {
                Expr::Lookup(value.into(), self.text()?)
            } else if self.eat(".") {
                let fields = if self.eat("(") { self.list_until(")", Self::column)? } else { vec![self.column()?] };
                Expr::Dot(value.into(), fields)
            } else {
                self.depth = depth;
                return Ok(value);
            };
            self.deepen()?;
        }
    }

    fn is_at_column(&self) -> bool {
        let kind = self.token().kind;
        kind == Kind::Position || kind == Kind::Word && !KEYWORDS.iter().any(|word| self.is(word))
    }

    fn column(&mut self) -> Parsed<Expr> {
        match self.token().text.strip_prefix('$').and_then(|digits| digits.parse::<u16>().ok()) {
            Some(position) => {
                self.advance();
                Ok(Expr::Position(position.into()))
            }
            None => Ok(Expr::Name(self.name()?)),
        }
    }

    /// Whether a class's name and a bracket follow. `bag.(a, b)` is none.
    fn is_at_call(&self) -> bool {
        let mut last = 0;
        while self.is_ahead(last + 1, ".") && self.ahead(last + 2).kind == Kind::Word {
            last += 2;
        }
        self.token().kind == Kind::Word && self.is_ahead(last + 1, "(")
    }

    fn primary(&mut self) -> Parsed<Expr> {
        Ok(match self.token().kind {
            Kind::Number => Expr::Number(self.advance().text.into()),
            Kind::Text => Expr::Text(self.text()?),
            Kind::Parameter => Expr::Parameter(self.advance().text.trim_matches(HOLE).into()),
            _ if self.eat("null") => Expr::Null,
            _ if self.eat("true") => Expr::Boolean(true),
            _ if self.eat("false") => Expr::Boolean(false),
            _ if self.eat("case") => self.case()?,
            _ if self.eat("{") => Expr::Bag(self.list_until("}", Self::bag_item)?),
            _ if self.eat("[") => self.list_until("]", Self::entry).map(|_| Expr::Map)?,
            _ if self.eat("(") => match self.list_until(")", Self::argument)? {
                mut only if only.len() == 1 && !matches!(only[0], Expr::Star | Expr::Range(..)) => only.remove(0),
                parts => Expr::Tuple(parts),
            },
            _ if !self.is_at_column() => return Err(self.fault(|found| Finding::expected_value(found))),
            _ if self.is_at_call() => {
                let name = self.class()?;
                self.expect("(")?;
                Expr::Call(name, self.list_until(")", Self::argument)?)
            }
            _ => self.column()?,
        })
    }

    /// Here `(a)` is a tuple.
    fn bag_item(&mut self) -> Parsed<Expr> {
        Ok(match self.argument()? {
            tuple @ Expr::Tuple(_) => tuple,
            only => Expr::Tuple(vec![only]),
        })
    }

    fn entry(&mut self) -> Parsed<Expr> {
        if self.token().kind == Kind::Text && self.is_ahead(1, "#") {
            self.at += 2;
        }
        self.argument()
    }

    fn case(&mut self) -> Parsed<Expr> {
        let subject = if self.is("when") { None } else { Some(self.expression()?) };
        let mut branches = Vec::new();
        while self.eat("when") {
            let test = self.expression()?;
            self.expect("THEN")?;
            branches.push([test, self.expression()?]);
        }
        if branches.is_empty() {
            return Err(self.expected("WHEN"));
        }
        let otherwise = if self.eat("else") { self.expression()? } else { Expr::Null };
        self.expect("END")?;
        Ok(match subject {
            Some(subject) => Expr::Switch(subject.into(), branches, otherwise.into()),
            None => Expr::Case(branches, otherwise.into()),
        })
    }
}

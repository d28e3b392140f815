//! Walks through tokens, and bounds how deep a parse may go.

use logos::{Lexer, Logos};

use super::ast::{Ast, Syntax};
use super::lexer::Token;
use crate::diagnostic::{Problem, Span};
use crate::limits;

#[derive(Debug)]
pub struct SyntaxError {
    pub problem: Problem,
    pub span: Span,
    /// What the span should have been.
    pub replacement: Option<&'static str>,
}

pub type Parsed<T> = Result<T, Box<SyntaxError>>;

#[derive(Clone)]
pub struct Cursor<'a> {
    lexer: Lexer<'a, Token>,
    pub token: Token,
    pub text: &'a str,
    pub span: Span,
    /// The span of the token before.
    pub last: Span,
    nesting: usize,
    /// Whether it reads a statement of a script, where a query is over tables and a window may have a name.
    pub(super) is_in_script: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str) -> Self {
        Self::starting(source, 0, false)
    }

    /// For a statement of a script, from the byte `start` of its text.
    pub fn in_script(source: &'a str, start: usize) -> Self {
        Self::starting(source, start, true)
    }

    fn starting(source: &'a str, start: usize, is_in_script: bool) -> Self {
        let (mut lexer, span) = (Token::lexer(source), Span::new(start..start));
        lexer.bump(start);
        let mut cursor = Self { lexer, token: Token::End, text: "", span, last: span, nesting: 0, is_in_script };
        cursor.advance();
        cursor
    }

    /// Moves on, and gives the span of the token left behind.
    pub fn advance(&mut self) -> Span {
        self.last = self.span;
        self.token = self.lexer.next().map_or(Token::End, |token| token.unwrap_or(Token::Stray));
        self.text = if self.token == Token::End { "" } else { self.lexer.slice() };
        self.span = Span::new(self.lexer.span());
        self.last
    }

    pub fn source(&self, span: Span) -> &'a str {
        &self.lexer.source()[span.range()]
    }

    pub fn peek(&self) -> Self {
        let mut ahead = self.clone();
        ahead.advance();
        ahead
    }

    /// Whether the token is this symbol or, in any letter case, this word.
    pub fn at(&self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn expect_end(&self) -> Parsed<()> {
        match self.token {
            Token::End => Ok(()),
            Token::Word if self.at("AS") => Err(self.error(Problem::alias_in_expression())),
            _ => Err(self.expected("an operator or the end")),
        }
    }

    pub fn expected(&self, wanted: &str) -> Box<SyntaxError> {
        let first = self.lexer.source().get(self.span.start as usize..).and_then(|rest| rest.chars().next());
        match (self.token, first) {
            (Token::Stray, Some(quote @ ('\'' | '"' | '`'))) => self.error(Problem::unclosed_quote(quote)),
            (Token::Stray, Some(stray)) => Box::new(SyntaxError {
                problem: Problem::stray_character(stray),
                span: Span::new(self.span.start as usize..self.span.start as usize + stray.len_utf8()),
                replacement: plain_form(stray),
            }),
            (Token::End, _) => {
                Box::new(SyntaxError { problem: Problem::ends_early(wanted), span: self.last, replacement: None })
            }
            _ => self.error(Problem::unexpected(self.text, wanted)),
        }
    }

    pub fn error(&self, problem: Problem) -> Box<SyntaxError> {
        Box::new(SyntaxError { problem, span: self.span, replacement: None })
    }

    /// Runs `parse` one level down.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= limits::NESTING {
            return Err(self.error(Problem::too_deep(limits::NESTING)));
        }
        self.nesting += 1;
        let parsed = parse(self);
        self.nesting -= 1;
        parsed
    }

    /// A tree from `first` to the token just read.
    pub fn tree(&self, first: Span, syntax: Syntax, operands: Vec<Ast>) -> Parsed<Ast> {
        let depth = operands.iter().map(|operand| operand.depth + 1).max().unwrap_or(0);
        if usize::from(depth) > limits::NESTING {
            return Err(self.error(Problem::too_deep(limits::NESTING)));
        }
        Ok(Ast { syntax, span: first.to(self.last), operands, depth })
    }

    /// The token as a tree of its own.
    pub fn leaf(&mut self, syntax: Syntax) -> Ast {
        Ast { syntax, span: self.advance(), operands: Vec::new(), depth: 0 }
    }
}

/// What was meant by a character that a word processor or a Chinese keyboard put in.
fn plain_form(typed: char) -> Option<&'static str> {
    Some(match typed {
        '‘' | '’' | '“' | '”' => "'",
        '（' => "(",
        '）' => ")",
        '，' => ",",
        '＝' => "=",
        '＞' => ">",
        '＜' => "<",
        '≠' => "<>",
        '≤' => "<=",
        '≥' => ">=",
        '–' | '−' => "-",
        _ => return None,
    })
}

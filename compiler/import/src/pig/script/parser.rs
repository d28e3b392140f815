//! The parser's place among the tokens, and the small parts that statements and expressions share.

use super::ast::{Declared, Function, Name, Step, Type};
use super::lexer::{Kind, Token, unescape};
use super::parameters::{HOLE, template};
use crate::limits;
use crate::report::Finding;

pub struct Fault {
    /// A byte of the statement.
    pub at: usize,
    pub finding: Finding,
}

pub type Parsed<T> = Result<T, Fault>;

const SIMPLE_TYPES: [(&str, Type); 10] = [
    ("bytearray", Type::Bytes),
    ("boolean", Type::Boolean),
    ("int", Type::Int),
    ("long", Type::Long),
    ("float", Type::Float),
    ("double", Type::Double),
    ("chararray", Type::Text),
    ("datetime", Type::Other("datetime")),
    ("bigdecimal", Type::Other("bigdecimal")),
    ("biginteger", Type::Other("biginteger")),
];

pub struct Parser<'a> {
    tokens: &'a [Token<'a>],
    pub(super) at: usize,
    pub(super) depth: usize,
    /// What the statement does. An operation in brackets is a step of its own.
    pub(super) steps: Vec<Step>,
    /// What `@` stands for.
    pub(super) last_alias: Name,
    /// The hints that no component takes, such as `PARALLEL 4`.
    pub hints: Vec<String>,
}

impl<'a> Parser<'a> {
    pub fn new(tokens: &'a [Token<'a>], last_alias: Name) -> Self {
        Self { tokens, at: 0, depth: 0, steps: Vec::new(), last_alias, hints: Vec::new() }
    }

    pub fn ahead(&self, count: usize) -> Token<'a> {
        self.tokens[(self.at + count).min(self.tokens.len() - 1)]
    }

    pub fn token(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.token();
        self.at += 1;
        token
    }

    pub fn is_ahead(&self, count: usize, text: &str) -> bool {
        self.ahead(count).kind != Kind::End && self.ahead(count).text.eq_ignore_ascii_case(text)
    }

    pub fn is(&self, text: &str) -> bool {
        self.is_ahead(0, text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let is_there = self.is(text);
        self.at += usize::from(is_there);
        is_there
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(text)) }
    }

    pub fn expected(&self, wanted: &str) -> Fault {
        self.fault(|found| Finding::expected(wanted, found))
    }

    /// A fault at this token. Near a parameter that has no value, the script may well be right.
    pub fn fault(&self, finding: impl FnOnce(&str) -> Finding) -> Fault {
        let token = self.token();
        let near = [token, self.tokens[self.at.saturating_sub(1).min(self.tokens.len() - 1)]];
        let finding = match near.iter().find(|token| token.kind == Kind::Parameter) {
            _ if token.kind == Kind::Unclosed => Finding::unclosed(&token.text[..1]),
            Some(parameter) => Finding::value_needed(parameter.text.trim_matches(HOLE)),
            None => finding(&template(token.text)),
        };
        Fault { at: token.at, finding }
    }

    pub fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        let fault = || Fault { at: self.token().at, finding: Finding::too_deep(limits::NESTING) };
        if self.depth > limits::NESTING { Err(fault()) } else { Ok(()) }
    }

    /// Parses one level further in. `parse` may go deeper still.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let parsed = self.deepen().and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }

    /// One or more, with commas between them.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(",") {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number, and then the closing bracket.
    pub fn list_until<T>(&mut self, close: &str, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let items = if self.is(close) { Vec::new() } else { self.list(item)? };
        self.expect(close).map(|()| items)
    }

    pub fn name(&mut self) -> Parsed<Name> {
        if self.token().kind != Kind::Word {
            return Err(self.fault(|found| Finding::expected_name(found)));
        }
        let mut name = Name::from(self.advance().text);
        while self.is("::") && self.ahead(1).kind == Kind::Word {
            name += self.advance().text;
            name += self.advance().text;
        }
        Ok(name)
    }

    pub fn text(&mut self) -> Parsed<String> {
        let token = Some(self.token()).filter(|token| token.kind == Kind::Text).ok_or_else(|| self.expected("'…'"))?;
        let text =
            unescape(&token.text[1..token.text.len() - 1]).ok_or_else(|| self.fault(|_| Finding::bad_escape()))?;
        self.advance();
        Ok(text)
    }

    pub fn class(&mut self) -> Parsed<Name> {
        let mut class = self.name()?;
        while (self.is(".") || self.is("$") || self.is("\\") && self.is_ahead(1, "$")) && !self.is_ahead(1, "(") {
            self.eat("\\");
            class += self.advance().text;
            class += self.name()?.as_str();
        }
        Ok(class)
    }

    pub fn function(&mut self) -> Parsed<Function> {
        let class = self.class()?;
        Ok(Function { class, arguments: if self.eat("(") { self.list_until(")", Self::text)? } else { Vec::new() } })
    }

    /// What follows AS.
    pub fn schema(&mut self) -> Parsed<Vec<Declared>> {
        if self.eat("(") { self.list_until(")", Self::declared) } else { Ok(vec![self.declared()?]) }
    }

    fn declared(&mut self) -> Parsed<Declared> {
        if self.is_at_type() && !self.is_ahead(1, ":") {
            return Ok(Declared { name: Name::new(), data_type: self.data_type()? });
        }
        let name = self.name()?;
        Ok(Declared { name, data_type: if self.eat(":") { self.data_type()? } else { Type::Bytes } })
    }

    pub fn is_at_type(&self) -> bool {
        let is_opened = |(word, open): (&str, &str)| self.is(open) || self.is(word) && self.is_ahead(1, open);
        SIMPLE_TYPES.iter().any(|(word, _)| self.is(word))
            || [("tuple", "("), ("bag", "{"), ("map", "[")].into_iter().any(is_opened)
    }

    pub fn data_type(&mut self) -> Parsed<Type> {
        if let Some((_, simple)) = SIMPLE_TYPES.iter().find(|(word, _)| self.eat(word)) {
            return Ok(simple.clone());
        }
        _ = self.eat("tuple") || self.eat("bag") || self.eat("map");
        self.nested(|parser| {
            if parser.eat("(") {
                Ok(Type::Tuple(parser.list_until(")", Self::declared)?))
            } else if parser.eat("{") {
                let items = parser.list_until("}", Self::declared)?;
                Ok(Type::Bag(match &items[..] {
                    [Declared { data_type: Type::Tuple(fields), .. }] => fields.clone(),
                    _ => items,
                }))
            } else if parser.eat("[") {
                let value = parser.list_until("]", Self::declared)?.pop().unwrap_or_default();
                Ok(Type::Map(value.data_type.into()))
            } else {
                Err(parser.fault(|found| Finding::expected_pig_type(found)))
            }
        })
    }
}

//! Types, as Hive spells them.

use super::cursor::{Cursor, Parsed, SyntaxError};
use super::lexer::Token;
use super::names::{is_plain_word, unquote_name};
use crate::diagnostic::{Problem, nearest};
use crate::types::{MAX_PRECISION, Type};

const SIMPLE: [(&str, Type); 12] = [
    ("string", Type::String),
    ("int", Type::Int),
    ("bigint", Type::BigInt),
    ("double", Type::Double),
    ("boolean", Type::Boolean),
    ("date", Type::Date),
    ("timestamp", Type::Timestamp),
    ("float", Type::Float),
    ("smallint", Type::SmallInt),
    ("tinyint", Type::TinyInt),
    ("binary", Type::Binary),
    ("integer", Type::Int),
];

/// What other systems call Hive's types.
const FOREIGN: [(&str, &str); 8] = [
    ("long", "bigint"),
    ("text", "string"),
    ("str", "string"),
    ("chararray", "string"),
    ("varchar", "string"),
    ("bool", "boolean"),
    ("datetime", "timestamp"),
    ("number", "double"),
];

pub fn parse_type(source: &str) -> Parsed<Type> {
    let mut cursor = Cursor::new(source);
    let data_type = cursor.data_type()?;
    if cursor.token == Token::End { Ok(data_type) } else { Err(cursor.expected("the end of the type")) }
}

impl Cursor<'_> {
    pub fn data_type(&mut self) -> Parsed<Type> {
        if let Some((_, simple)) = SIMPLE.iter().find(|(word, _)| self.eat(word)) {
            return match simple {
                Type::Double if self.eat("precision") => Ok(Type::Double),
                Type::Timestamp if self.eat("with") => {
                    ["local", "time", "zone"].into_iter().try_for_each(|word| self.expect(word))?;
                    Ok(Type::TimestampLocal)
                }
                _ => Ok(simple.clone()),
            };
        }
        if self.eat("real") {
            Ok(Type::Float)
        } else if self.eat("unknown") {
            Ok(Type::Unknown)
        } else if self.eat("decimal") || self.eat("numeric") || self.eat("dec") {
            self.decimal()
        } else if self.at("varchar") && self.peek().at("(") {
            self.length(u16::MAX).map(Type::Varchar)
        } else if self.at("char") {
            self.length(255).map(Type::Char)
        } else if self.at("array") || self.at("map") || self.at("struct") {
            self.nested(Self::complex)
        } else if self.token == Token::Word {
            let known = SIMPLE.iter().map(|(word, _)| *word).chain(["decimal"]);
            let foreign = FOREIGN.iter().find(|(word, _)| self.at(word)).map(|(_, hive)| *hive);
            let replacement = foreign.or_else(|| nearest(self.text, known));
            Err(Box::new(SyntaxError { problem: Problem::unknown_type(self.text), span: self.span, replacement }))
        } else {
            Err(self.expected("a type"))
        }
    }

    fn size(&mut self, least: u16, most: u16) -> Parsed<u16> {
        let size = self.text.parse().ok().filter(|size| (least..=most).contains(size));
        let size = size.ok_or_else(|| self.expected(&format!("a number from {least} to {most}")))?;
        self.advance();
        Ok(size)
    }

    fn length(&mut self, most: u16) -> Parsed<u16> {
        self.advance();
        self.expect("(")?;
        let length = self.size(1, most)?;
        self.expect(")").map(|()| length)
    }

    fn decimal(&mut self) -> Parsed<Type> {
        if !self.eat("(") {
            return Ok(Type::Decimal(10, 0));
        }
        let precision = self.size(1, MAX_PRECISION.into())?;
        let scale = if self.eat(",") { self.size(0, precision)? } else { 0 };
        self.expect(")").map(|()| Type::Decimal(precision as u8, scale as u8))
    }

    fn complex(&mut self) -> Parsed<Type> {
        let (is_array, is_map) = (self.at("array"), self.at("map"));
        self.advance();
        self.expect("<")?;
        let complex = if is_array {
            Type::array(self.data_type()?)
        } else if is_map {
            if self.peek().at("<") {
                return Err(self.expected("a key type that is not complex"));
            }
            let key = self.data_type()?;
            self.expect(",")?;
            Type::map(key, self.data_type()?)
        } else {
            self.fields()?
        };
        self.expect(">").map(|()| complex)
    }

    fn fields(&mut self) -> Parsed<Type> {
        let mut fields = Vec::new();
        while fields.is_empty() || self.eat(",") {
            let name = unquote_name(self.text).to_lowercase();
            if !is_plain_word(&name) {
                return Err(self.expected("a field's name, of letters, digits and underscores"));
            }
            self.advance();
            self.expect(":")?;
            fields.push((name.into(), self.data_type()?));
        }
        Ok(Type::record(fields))
    }
}

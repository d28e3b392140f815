//! JSON as Hive's Jackson reads and writes it: keys keep their order, any character may be escaped or raw, and what
//! follows the first value is ignored.

use std::fmt::{self, Display, Write};

use ecow::{EcoString, eco_format};
use foldhash::HashMap;

use super::doubles::Digits;
use crate::stop::{Outcome, lacks};

const DEEPEST: usize = 200;

#[derive(Clone, Debug)]
pub enum Json {
    Null,
    /// A number or a boolean, as it was written.
    Word(EcoString),
    Text(EcoString),
    List(Vec<Json>),
    /// A key may repeat. It then has its first place and its last value.
    Object(Vec<(EcoString, Json)>),
}

struct Parser<'a> {
    rest: &'a str,
    is_too_deep: bool,
}

impl Json {
    pub fn parse(text: &str) -> Outcome<Option<Self>> {
        let mut parser = Parser { rest: text, is_too_deep: false };
        let value = parser.value(0);
        if parser.is_too_deep { Err(lacks(format_args!("JSON that is over {DEEPEST} levels deep"))) } else { Ok(value) }
    }

    /// `None` unless the text is one value and nothing more.
    pub fn alone(text: &str) -> Option<Self> {
        let mut parser = Parser { rest: text, is_too_deep: false };
        parser.value(0).filter(|_| parser.rest.trim_ascii().is_empty())
    }

    /// Whether a key in it, at any depth, passes the test.
    pub fn has_key(&self, test: &impl Fn(&EcoString) -> bool) -> bool {
        match self {
            Self::Object(members) => members.iter().any(|(key, value)| test(key) || value.has_key(test)),
            _ => self.items().iter().any(|item| item.has_key(test)),
        }
    }

    pub fn member(&self, name: &str) -> Option<&Self> {
        let Self::Object(members) = self else { return None };
        members.iter().rfind(|(key, _)| key == name).map(|(_, value)| value).filter(|it| !matches!(it, Self::Null))
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// Text is without its quotes.
    pub fn plain(&self) -> Option<EcoString> {
        match self {
            Self::Null => None,
            Self::Text(text) => Some(text.clone()),
            Self::Word(word)
                if word.contains(['.', 'e', 'E'])
                    && let Ok(number) = word.parse() =>
            {
                Some(eco_format!("{}", Digits::of(number)))
            }
            Self::Word(word) => Some(if word == "-0" { "0".into() } else { word.clone() }),
            _ => Some(eco_format!("{self}")),
        }
    }
}

impl Parser<'_> {
    fn eat(&mut self, mark: u8) -> bool {
        self.rest = &self.rest[self.rest.bytes().take_while(|it| matches!(it, b' ' | b'\t' | b'\n' | b'\r')).count()..];
        let is_there = self.rest.as_bytes().first() == Some(&mark);
        self.rest = &self.rest[usize::from(is_there)..];
        is_there
    }

    fn each(&mut self, end: u8, mut item: impl FnMut(&mut Self) -> Option<()>) -> Option<()> {
        let mut is_first = true;
        while !self.eat(end) {
            (std::mem::take(&mut is_first) || self.eat(b',')).then(|| item(self))??;
        }
        Some(())
    }

    fn value(&mut self, depth: usize) -> Option<Json> {
        self.is_too_deep = depth > DEEPEST;
        if self.is_too_deep {
            None
        } else if self.eat(b'"') {
            self.text().map(Json::Text)
        } else if self.eat(b'[') {
            let mut items = Vec::new();
            self.each(b']', |parser| parser.value(depth + 1).map(|item| items.push(item)))?;
            Some(Json::List(items))
        } else if self.eat(b'{') {
            let mut members = Vec::new();
            self.each(b'}', |parser| {
                let key = parser.eat(b'"').then(|| parser.text())??;
                let value = parser.eat(b':').then(|| parser.value(depth + 1))??;
                members.push((key, value));
                Some(())
            })?;
            Some(Json::Object(members))
        } else {
            let length = self.rest.bytes().take_while(|it| it.is_ascii_alphanumeric() || b"+-.".contains(it)).count();
            let (word, rest) = self.rest.split_at(length);
            self.rest = rest;
            serde_json::from_str::<serde::de::IgnoredAny>(word).ok()?;
            Some(if word == "null" { Json::Null } else { Json::Word(word.into()) })
        }
    }

    /// From after its first quote.
    fn text(&mut self) -> Option<EcoString> {
        let (mut text, mut units) = (EcoString::new(), Vec::new());
        loop {
            while let Some(escaped) = self.rest.strip_prefix(r"\u") {
                let (digits, rest) = escaped.split_at_checked(4)?;
                units.push(u16::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'))?);
                self.rest = rest;
            }
            if !units.is_empty() {
                text.push_str(&super::from_units(units.drain(..)));
            }
            let (plain, rest) = self.rest.split_at(memchr::memchr2(b'"', b'\\', self.rest.as_bytes())?);
            text.push_str(plain);
            let mut chars = rest.chars();
            if rest.starts_with(r"\u") {
                self.rest = rest;
                continue;
            } else if chars.next() == Some('"') {
                self.rest = chars.as_str();
                return Some(text);
            }
            let c = chars.next()?;
            text.push(ESCAPES.iter().find(|(letter, _)| *letter == c).map_or(c, |(_, meant)| *meant));
            self.rest = chars.as_str();
        }
    }
}

const ESCAPES: [(char, char); 7] =
    [('b', '\u{8}'), ('t', '\t'), ('n', '\n'), ('f', '\u{c}'), ('r', '\r'), ('"', '"'), ('\\', '\\')];

fn quoted(text: &str, f: &mut fmt::Formatter) -> fmt::Result {
    f.write_char('"')?;
    for c in text.chars() {
        match ESCAPES.iter().find(|(_, meant)| *meant == c) {
            Some((letter, _)) => write!(f, "\\{letter}")?,
            None if c < ' ' => write!(f, "\\u{:04X}", u32::from(c))?,
            None => f.write_char(c)?,
        }
    }
    f.write_char('"')
}

impl Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let comma = |index: usize| if index == 0 { "" } else { "," };
        match self {
            Self::Null => f.write_str("null"),
            Self::Word(_) => match self.plain().unwrap_or_default() {
                huge if huge.ends_with("Infinity") => quoted(&huge, f),
                word => f.write_str(&word),
            },
            Self::Text(text) => quoted(text, f),
            Self::List(items) => {
                f.write_char('[')?;
                items.iter().enumerate().try_for_each(|(index, item)| write!(f, "{}{item}", comma(index)))?;
                f.write_char(']')
            }
            Self::Object(members) => {
                f.write_char('{')?;
                let mut last = HashMap::from_iter(members.iter().map(|(key, value)| (key, value)));
                let distinct = members.iter().filter_map(|(key, _)| last.remove_entry(key));
                for (index, (key, value)) in distinct.enumerate() {
                    f.write_str(comma(index))?;
                    quoted(key, f)?;
                    write!(f, ":{value}")?;
                }
                f.write_char('}')
            }
        }
    }
}

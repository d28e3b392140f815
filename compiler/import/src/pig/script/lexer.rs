//! The tokens of a statement whose parameters are filled in.

use super::parameters::{HOLE, is_mark};
use super::split::{first_word, quoted};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// With any `::` inside it.
    Word,
    Number,
    /// `$2`.
    Position,
    Text,
    /// A command in backticks.
    Command,
    Parameter,
    Sign,
    Unclosed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub at: usize,
}

/// The last token is always the end.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), text.trim_start());
    while let Some(first) = rest.chars().next() {
        let follows_digit = rest[first.len_utf8()..].starts_with(|c: char| c.is_ascii_digit());
        let (kind, length) = match first {
            '0'..='9' => (Kind::Number, number(rest)),
            '.' if follows_digit => (Kind::Number, number(rest)),
            '$' if follows_digit => (Kind::Position, 1 + digits(&rest[1..])),
            '\'' => quoted(rest).map_or((Kind::Unclosed, rest.len()), |length| (Kind::Text, length)),
            '`' => quoted(rest).map_or((Kind::Unclosed, rest.len()), |length| (Kind::Command, length)),
            _ if first.is_ascii_alphabetic() || first == '_' => (Kind::Word, word(rest)),
            _ if first == HOLE[0] => (Kind::Parameter, rest.find(HOLE[1]).map_or(rest.len(), |end| end + 3)),
            _ if ["==", "!=", "<=", ">=", "..", "=>", "::"].iter().any(|sign| rest.starts_with(sign)) => {
                (Kind::Sign, 2)
            }
            _ => (Kind::Sign, first.len_utf8()),
        };
        tokens.push(Token { kind, text: &rest[..length], at: text.len() - rest.len() });
        rest = rest[length..].trim_start();
    }
    tokens.push(Token { kind: Kind::End, text: ";", at: text.trim_end().len() });
    tokens
}

fn digits(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

fn word(text: &str) -> usize {
    let mut length = first_word(text).len();
    while let Some(next) = text[length..].strip_prefix("::").map(first_word).filter(|next| !next.is_empty()) {
        length += 2 + next.len();
    }
    length
}

fn number(text: &str) -> usize {
    let mut length = digits(text);
    if text[length..].starts_with('.') && !text[length..].starts_with("..") {
        length += 1 + digits(&text[length + 1..]);
    }
    if let Some(exponent) = text[length..].strip_prefix(['e', 'E']) {
        let unsigned = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
        length = if digits(unsigned) > 0 { text.len() - unsigned.len() + digits(unsigned) } else { length };
    }
    let suffix = first_word(&text[length..]);
    length + if ["l", "f", "bd", "bi"].iter().any(|it| it.eq_ignore_ascii_case(suffix)) { suffix.len() } else { 0 }
}

/// The value of what stands between a string's quotes. `None` for a broken `\u`.
pub fn unescape(raw: &str) -> Option<String> {
    let raw = raw.replace("\\$", "$");
    let (mut units, mut rest) = (Vec::with_capacity(raw.len()), raw.chars());
    while let Some(c) = rest.next() {
        let c = match if c == '\\' { rest.next() } else { None } {
            Some('u') => {
                let unit = u16::from_str_radix(&String::from_iter(rest.by_ref().take(4)), 16).ok()?;
                units.push(Some(unit).filter(|unit| !char::from_u32((*unit).into()).is_some_and(is_mark))?);
                continue;
            }
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some('f') => '\u{c}',
            Some('b') => '\u{8}',
            other => other.unwrap_or(c),
        };
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16(&units).ok()
}

//! The parts of an expression that have a colour of their own.

use std::ops::Range;

use crate::syntax::{Cursor, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    Keyword,
    Function,
    Text,
    Number,
    Parameter,
    Comment,
}

/// Those that stand where a value may, and those that stand after one.
pub const OPENERS: [&str; 8] = ["CASE WHEN", "CAST", "NOT", "NULL", "TRUE", "FALSE", "DISTINCT", "INTERVAL"];
#[rustfmt::skip]
pub const JOINERS: [&str; 20] = [
    "AND", "OR", "IS NULL", "IS NOT NULL", "IN", "NOT IN", "BETWEEN", "LIKE", "RLIKE", "AS", "WHEN", "THEN", "ELSE", "END",
    "OVER", "ORDER BY", "DESC", "DIV", "FROM", "WHERE",
];
const OTHERS: [&str; 6] = ["SELECT", "PARTITION", "ASC", "LIMIT", "ROWS", "RANGE"];

pub fn is_keyword(word: &str) -> bool {
    let all = OPENERS.iter().chain(&JOINERS).chain(&OTHERS).flat_map(|words| words.split(' '));
    all.clone().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

/// In order. Any text has them, however broken.
pub fn tokens(text: &str) -> Vec<(Range<usize>, TokenClass)> {
    let (mut tokens, mut cursor) = (Vec::new(), Cursor::new(text));
    loop {
        let gap =
            cursor.last.range().end..if cursor.token == Token::End { text.len() } else { cursor.span.range().start };
        if text.get(gap.clone()).is_some_and(|skipped| !skipped.trim().is_empty()) {
            tokens.push((gap, TokenClass::Comment));
        }
        let class = match cursor.token {
            Token::End => return tokens,
            Token::Word if cursor.source(cursor.last) == "." => None,
            Token::Word if is_keyword(cursor.text) => Some(TokenClass::Keyword),
            Token::Word if cursor.peek().at("(") => Some(TokenClass::Function),
            Token::Text => Some(TokenClass::Text),
            Token::Stray if cursor.text.starts_with(['\'', '"']) => Some(TokenClass::Text),
            Token::Number => Some(TokenClass::Number),
            Token::Parameter => Some(TokenClass::Parameter),
            _ => None,
        };
        tokens.extend(class.map(|class| (cursor.span.range(), class)));
        cursor.advance();
    }
}

//! What stands before the caret, in an expression that is still being typed.

use std::ops::Range;

use super::tokens::is_keyword;
use crate::functions::{self, Function};
use crate::syntax::{Cursor, Token};

pub struct Context<'a> {
    pub tokens: Vec<(Token, &'a str)>,
    /// The innermost call of a built-in that is open, and the argument that the text ends in.
    pub call: Option<(&'static Function, usize)>,
}

impl<'a> Context<'a> {
    pub fn after(text: &'a str) -> Self {
        let (mut cursor, mut tokens) = (Cursor::new(text), Vec::<(Token, &str)>::new());
        let mut open = Vec::<(Option<&Function>, usize)>::new();
        while cursor.token != Token::End {
            match cursor.text {
                "(" | "[" => {
                    open.push((tokens.last().filter(|_| cursor.at("(")).and_then(|it| functions::find(it.1)), 0))
                }
                ")" | "]" => drop(open.pop()),
                "," => open.last_mut().into_iter().for_each(|(_, argument)| *argument += 1),
                _ => {}
            }
            tokens.push((cursor.token, cursor.text));
            cursor.advance();
        }
        Self { tokens, call: open.into_iter().rev().find_map(|(function, argument)| Some((function?, argument))) }
    }

    /// The text of the token that lies `back` before the last.
    pub fn before(&self, back: usize) -> &'a str {
        self.tokens.iter().rev().nth(back).map_or("", |(_, text)| text)
    }

    /// Whether a whole value has just ended, so that an operator must follow.
    pub fn ends_value(&self) -> bool {
        self.tokens.last().is_some_and(|&(token, text)| match token {
            Token::Symbol => matches!(text, ")" | "]"),
            Token::Word => !is_keyword(text) || ["NULL", "TRUE", "FALSE", "END"].contains(&&*text.to_uppercase()),
            _ => true,
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    pub function: &'static Function,
    /// Where in the function's `usage` the name of the argument at the caret stands.
    pub argument: Range<usize>,
}

/// Of the call that the caret is in. `caret` counts bytes.
pub fn signature(text: &str, caret: usize) -> Option<Signature> {
    let (function, index) = Context::after(text.get(..caret)?).call?;
    let (usage, start) = (function.usage, function.name().len());
    let names = usage[start..].split(|c: char| "([,])".contains(c)).map(str::trim);
    let names: Vec<&str> = names.filter(|name| !matches!(*name, "" | "...")).collect();
    let name = names.get(index).or(names.last().filter(|_| usage.contains("...")));
    let argument = name.and_then(|name| {
        let at = name.as_ptr().addr().checked_sub(usage.as_ptr().addr())?;
        Some(at..at + name.len())
    });
    Some(Signature { function, argument: argument.unwrap_or(0..0) })
}

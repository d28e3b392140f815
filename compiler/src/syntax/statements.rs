//! Finds the quotes, comments and semicolons of a script.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Code,
    Quoted,
    /// A quote that is never closed, and all after it.
    Unclosed,
    /// From `--` to the end of its line, or for beeline a line that begins with `#`.
    /// A block comment may be a hint, so it counts as quoted.
    Comment,
    Semicolon,
    End,
}

/// Only HiveQL has double quotes.
pub fn parts(source: &str, is_hive: bool) -> impl Iterator<Item = (Part, Range<usize>)> {
    let quotes = if is_hive { "'`\"" } else { "'`" };
    let opens_comment = move |at: usize| {
        let begins_line =
            || matches!(source[..at].trim_end_matches([' ', '\t']).bytes().next_back(), None | Some(b'\n' | b'\r'));
        source[at..].starts_with("--") || is_hive && source[at..].starts_with('#') && begins_line()
    };
    let mut position = 0;
    std::iter::from_fn(move || {
        let rest = &source[position..];
        let first = rest.chars().next()?;
        // In a path, `/*` is a glob.
        let opens_block =
            rest.starts_with("/*") && !source[..position].ends_with(|c: char| c.is_alphanumeric() || c == '}');
        let (part, length) = match first {
            ';' => (Part::Semicolon, 1),
            _ if opens_comment(position) => (Part::Comment, rest.find('\n').unwrap_or(rest.len())),
            _ if opens_block => {
                rest[2..].find("*/").map_or((Part::Unclosed, rest.len()), |end| (Part::Quoted, end + 4))
            }
            _ if quotes.contains(first) => {
                closing(rest, first).map_or((Part::Unclosed, rest.len()), |end| (Part::Quoted, end + 1))
            }
            _ => {
                let begins_part = |&(at, c): &(usize, char)| {
                    c == ';' || quotes.contains(c) || opens_comment(position + at) || rest[at..].starts_with("/*")
                };
                (Part::Code, rest.char_indices().skip(1).find(begins_part).map_or(rest.len(), |(at, _)| at))
            }
        };
        position += length;
        Some((part, position - length..position))
    })
}

fn closing(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    let closes = |&(_, c): &(usize, char)| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && c == '\\' && quote != '`';
        !was_escaped && c == quote
    };
    text.char_indices().skip(1).find(closes).map(|(at, _)| at)
}

//! What stands inside a text: `${name}`, and the backslash escapes of a literal.

use std::ops::Range;

pub enum Piece<'a> {
    Text(&'a str),
    /// A parameter's name, and where its `${name}` stands.
    Parameter(&'a str, Range<usize>),
    /// A `${` that is never closed.
    Unclosed(Range<usize>),
}

/// Cuts `text` at its parameters. `$${` is the text `${`.
pub fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut position = 0;
    std::iter::from_fn(move || {
        let (start, rest) = (position, text.get(position..).filter(|rest| !rest.is_empty())?);
        let (length, piece) = match rest.find("${") {
            _ if rest.starts_with("$${") => (3, Piece::Text("${")),
            Some(0) => match rest.find('}') {
                Some(end) => (end + 1, Piece::Parameter(&rest[2..end], start..start + end + 1)),
                None => (rest.len(), Piece::Unclosed(start..start + 2)),
            },
            Some(next) => {
                let end = next - usize::from(rest[..next].ends_with('$'));
                (end, Piece::Text(&rest[..end]))
            }
            None => (rest.len(), Piece::Text(rest)),
        };
        position += length;
        Some(piece)
    })
}

/// Appends what Hive makes of the inside of a literal, and tells where it first dropped a backslash before a letter
/// or a symbol of regular expressions, which is seldom meant.
pub fn unescape(raw: &str, value: &mut String) -> Option<usize> {
    let (mut rest, mut dropped) = (raw, None);
    while let Some((plain, escape)) = rest.split_once('\\') {
        value.push_str(plain);
        let (character, length) = numbered(escape).unwrap_or_else(|| {
            let next = escape.chars().next().unwrap_or('\\');
            let character = match next {
                '0' => '\0',
                'b' => '\u{8}',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                'Z' => '\u{1a}',
                // LIKE needs these two backslashes.
                '%' | '_' => return ('\\', 0),
                _ if next.is_ascii_alphanumeric() || ".|*+?()[]^$".contains(next) => {
                    dropped = dropped.or(Some(raw.len() - escape.len() - 1));
                    next
                }
                _ => next,
            };
            (character, next.len_utf8().min(escape.len()))
        });
        value.push(character);
        rest = &escape[length..];
    }
    value.push_str(rest);
    dropped
}

/// The character and length of `uXXXX`, of a surrogate pair of them, or of three octal digits.
fn numbered(escape: &str) -> Option<(char, usize)> {
    let number = |digits: &str, radix: u32| digits.chars().try_fold(0, |sum, c| Some(sum * radix + c.to_digit(radix)?));
    let unit = |text: &str| number(text.strip_prefix('u')?.get(..4)?, 16).map(|unit| unit as u16);
    let Some(high) = unit(escape) else {
        return number(escape.get(..3)?, 8).filter(|code| *code < 128).and_then(char::from_u32).map(|c| (c, 3));
    };
    let low = escape[5..].strip_prefix('\\').and_then(unit);
    let character = char::decode_utf16([high].into_iter().chain(low)).next()?.unwrap_or('?');
    Some((character, if character.len_utf16() == 2 { 11 } else { 5 }))
}

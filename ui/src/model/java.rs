//! Colours Java, a line at a time, and names its files.

use super::highlight::{Piece, cut, first_word, quoted_length};

const KEYWORDS: &str = "abstract assert boolean break byte case catch char class continue default do double else enum \
    extends final finally float for if implements import instanceof int interface long native new package private \
    protected public record return short static super switch synchronized this throw throws transient try var void \
    volatile while";

/// What earlier lines have left open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Open {
    #[default]
    Nothing,
    Comment,
    TextBlock,
}

pub fn pieces<'a>(line: &'a str, open: &mut Open) -> Vec<Piece<'a>> {
    cut(line, |text| token(text, open))
}

fn token(text: &str, open: &mut Open) -> (Option<&'static str>, usize) {
    let closing = match *open {
        Open::Comment => Some(("comment", "*/")),
        Open::TextBlock => Some(("string", "\"\"\"")),
        Open::Nothing => None,
    };
    if let Some((class, mark)) = closing {
        let end = text.find(mark).inspect(|_| *open = Open::Nothing);
        return (Some(class), end.map_or(text.len(), |end| end + mark.len()));
    }
    let word = first_word(text);
    match text.chars().next().unwrap_or_default() {
        '/' if text.starts_with("//") => (Some("comment"), text.len()),
        '/' if text.starts_with("/*") => {
            *open = Open::Comment;
            (Some("comment"), 2)
        }
        '"' if text.starts_with("\"\"\"") => {
            *open = Open::TextBlock;
            (Some("string"), 3)
        }
        quote @ ('\'' | '"') => (Some("string"), quoted_length(text, quote)),
        '@' => (Some("literal"), 1 + first_word(&text[1..]).len()),
        '0'..='9' => (Some("literal"), word.len()),
        'A'..='Z' if word.contains(char::is_lowercase) => (Some("class"), word.len()),
        'a'..='z' if matches!(word, "true" | "false" | "null") => (Some("literal"), word.len()),
        'a'..='z' if KEYWORDS.split(' ').any(|keyword| keyword == word) => (Some("keyword"), word.len()),
        first => (None, word.len().max(first.len_utf8())),
    }
}

pub fn file_name(typed: &str) -> String {
    format!("{}.java", typed.trim_end_matches(".java"))
}

/// What a new file holds. Its folders are its package.
pub fn empty_class(file: &str) -> String {
    let path = file.trim_end_matches(".java");
    match path.rsplit_once('/') {
        Some((folders, name)) => format!("package {};\n\n{}", folders.replace('/', "."), empty_class(name)),
        None => format!("public class {path} {{\n}}\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_goes_on_to_the_next_line_unless_quotes_hide_it() {
        let mut open = Open::default();
        let first =
            [(Some("string"), r#""\"/*""#), (None, " 名 "), (Some("comment"), "/*"), (Some("comment"), "/ int")];
        assert_eq!(pieces(r#""\"/*" 名 /*/ int"#, &mut open), first);
        let second = [(Some("comment"), "if */"), (Some("keyword"), "new"), (None, " "), (Some("class"), "Text")];
        assert_eq!(pieces("if */new Text", &mut open), second);
        assert_eq!(open, Open::Nothing);
    }

    #[test]
    fn a_new_file_holds_its_class() {
        assert_eq!(empty_class(&file_name("com/shop/Tax")), "package com.shop;\n\npublic class Tax {\n}\n");
    }
}

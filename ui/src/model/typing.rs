//! What the keys of the code editor do to a text. Ranges count bytes.

use std::ops::Range;

#[derive(Clone, Copy)]
pub enum Stroke {
    Indent,
    Outdent,
    NewLine,
    ClosingBrace,
    Comment,
}

#[derive(Debug, PartialEq)]
pub struct Edit {
    pub range: Range<usize>,
    pub text: String,
    /// Afterwards.
    pub selection: Range<usize>,
}

impl Edit {
    fn typed(range: Range<usize>, before_caret: &str, after_caret: &str) -> Self {
        let caret = range.start + before_caret.len();
        Self { range, text: [before_caret, after_caret].concat(), selection: caret..caret }
    }
}

pub fn edit(text: &str, selection: Range<usize>, stroke: Stroke) -> Edit {
    let (unit, start) = (unit(text), line_start(text, selection.start));
    let before = &text[start..selection.start];
    let outdented = |line: &str| line.strip_prefix(unit).unwrap_or(line.trim_start_matches([' ', '\t'])).to_owned();
    match stroke {
        Stroke::Indent if !text[selection.clone()].contains('\n') => Edit::typed(selection, unit, ""),
        Stroke::Indent => {
            each_line(text, selection, &|line| if line.is_empty() { "".into() } else { [unit, line].concat() })
        }
        Stroke::Outdent => each_line(text, selection, &outdented),
        Stroke::NewLine => {
            let (level, opens) = (["\n", indent(before)].concat(), before.trim_end().ends_with('{'));
            let closing = if opens && text[selection.end..].starts_with('}') { &level } else { "" };
            Edit::typed(selection, &[level.as_str(), if opens { unit } else { "" }].concat(), closing)
        }
        Stroke::ClosingBrace if indent(before) == before => {
            Edit::typed(start..selection.end, &(outdented(before) + "}"), "")
        }
        Stroke::ClosingBrace => Edit::typed(selection, "}", ""),
        Stroke::Comment => {
            let lines = || text[lines_of(text, &selection)].split('\n').filter(|line| !line.trim().is_empty());
            let is_comment = lines().all(|line| line.trim_start().starts_with("//"));
            let depth = lines().map(|line| indent(line).len()).min().unwrap_or(0);
            each_line(text, selection.clone(), &|line| match line.split_once("//") {
                _ if line.trim().is_empty() => line.into(),
                Some((before, after)) if is_comment => [before, after.strip_prefix(' ').unwrap_or(after)].concat(),
                _ => [&line[..depth], "// ", &line[depth..]].concat(),
            })
        }
    }
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// One level of indentation, as the text's first block has it.
fn unit(text: &str) -> &str {
    let inside = text.split_once("{\n").map_or("", |(_, inside)| inside);
    inside.lines().map(indent).find(|indent| !indent.is_empty() && *indent != " ").unwrap_or("  ")
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// A selection that ends where a line begins does not take that line in.
fn lines_of(text: &str, selection: &Range<usize>) -> Range<usize> {
    let last = selection.end - usize::from(text[selection.clone()].ends_with('\n'));
    line_start(text, selection.start)..text[last..].find('\n').map_or(text.len(), |end| last + end)
}

fn each_line(text: &str, selection: Range<usize>, change: &dyn Fn(&str) -> String) -> Edit {
    let range = lines_of(text, &selection);
    let text = text[range.clone()].split('\n').map(change).collect::<Vec<_>>().join("\n");
    let end = range.start + text.len();
    let caret = end.saturating_sub(range.end.saturating_sub(selection.end)).max(range.start);
    Edit { selection: if selection.is_empty() { caret..caret } else { range.start..end }, range, text }
}

/// Where the part of `new` that differs from `old` ends.
pub fn end_of_change(old: &str, new: &str) -> usize {
    let alike = |(a, b): (char, char)| (a == b).then(|| a.len_utf8());
    let start: usize = old.chars().zip(new.chars()).map_while(alike).sum();
    new.len() - old[start..].chars().rev().zip(new[start..].chars().rev()).map_while(alike).sum::<usize>()
}

/// The byte at which so many UTF-16 units end.
pub fn byte_at(text: &str, units: u32) -> usize {
    let mut passed = 0;
    let is_beyond = |c: char| {
        passed += c.len_utf16();
        passed > units as usize
    };
    text.find(is_beyond).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Stroke::*;
    use super::*;

    /// Brackets mark the selection.
    fn after(marked: &str, stroke: Stroke) -> String {
        let mut text = marked.replace(['[', ']'], "");
        let edit = edit(&text, marked.find('[').unwrap()..marked.find(']').unwrap() - 1, stroke);
        text.replace_range(edit.range, &edit.text);
        text.insert(edit.selection.end, ']');
        text.insert(edit.selection.start, '[');
        text
    }

    #[test]
    fn indentation_follows_the_text_and_its_braces() {
        assert_eq!(after("a {\n\tb {[]}", NewLine), "a {\n\tb {\n\t\t[]\n\t}");
        assert_eq!(after("a {\n    b;[]", NewLine), "a {\n    b;\n    []");
        assert_eq!(after("a {\n  b {\n    []", ClosingBrace), "a {\n  b {\n  }[]");
        assert_eq!(after("a[b\n\nc\n]d", Indent), "[  ab\n\n  c]\nd");
        assert_eq!(after("    a[]b", Outdent), "  a[]b");
    }

    #[test]
    fn lines_become_comments_and_come_back() {
        assert_eq!(after("  a[\n   b // c]", Comment), "[  // a\n  //  b // c]");
        assert_eq!(after("[  // a\n  //  b // c]", Comment), "[  a\n   b // c]");
    }

    #[test]
    fn positions_keep_to_whole_characters() {
        assert_eq!([0, 1, 3, 9].map(|units| byte_at("名😀a", units)), [0, 3, 7, 8]);
        assert_eq!([end_of_change("名字a", "名称称a"), end_of_change("aab", "ab")], [9, 1]);
    }

    proptest! {
        #![proptest_config(crate::model::seeded(256))]

        #[test]
        fn any_stroke_works_anywhere(
            parts in prop::array::uniform3(prop::collection::vec(0..9_usize, 0..8)), stroke in 0..5_usize
        ) {
            let bits = [" ", "\t", "\n", "{", "}", "//", "名", "\u{3000}", "a"];
            let [a, b, c] = parts.map(|part| String::from_iter(part.into_iter().map(|bit| bits[bit])));
            let changed = after(&format!("{a}[{b}]{c}"), [Indent, Outdent, NewLine, ClosingBrace, Comment][stroke]);
            prop_assert!(changed.matches('名').count() >= [a, c].concat().matches('名').count());
        }
    }
}

//! An expression as the script has it, with holes for its columns, whose names depend on the node that it ends up in.

use drover_compiler::syntax::Precedence;

use super::graph::Column;

#[derive(Clone, PartialEq)]
pub struct Term {
    pub text: String,
    /// Each with the byte of `text` before which it stands.
    pub holes: Vec<(usize, Column)>,
    pub precedence: Precedence,
}

impl From<Column> for Term {
    fn from(column: Column) -> Self {
        Self { holes: vec![(0, column)], ..Self::of("") }
    }
}

impl Term {
    pub fn of(text: &str) -> Self {
        Self { text: text.into(), holes: Vec::new(), precedence: Precedence::Atom }
    }

    /// A template with a `?` for each operand. They get brackets if they bind less tightly than a comparison's must.
    pub fn filled(template: &str, precedence: Precedence, operands: &[&Term]) -> Self {
        let (mut term, mut operands) = (Self { precedence, ..Self::of("") }, operands.iter());
        for piece in template.split('?') {
            term.text.push_str(piece);
            let is_enclosed = piece.ends_with('(') || piece.ends_with(", ");
            let floor = if is_enclosed { Precedence::Loosest } else { Precedence::BitOr };
            operands.next().into_iter().for_each(|operand| term.push(operand, floor));
        }
        term
    }

    /// The terms with AND between them, on lines of their own if they are long.
    pub fn all(terms: &[Term]) -> Option<Self> {
        let floor = Precedence::And;
        let length: usize = terms.iter().map(|term| term.text.len() + 16 * term.holes.len()).sum();
        let mut terms = terms.iter().peekable();
        let first = terms.next()?;
        if terms.peek().is_none() {
            return Some(first.clone());
        }
        let mut all = Self { precedence: floor, ..Self::of("") };
        all.push(first, floor);
        for term in terms {
            all.text.push_str(if length > 80 { "\nAND " } else { " AND " });
            all.push(term, floor);
        }
        Some(all)
    }

    /// In brackets if it binds less tightly than `floor`.
    pub fn push(&mut self, term: &Term, floor: Precedence) {
        let (open, close) = if term.precedence < floor { ("(", ")") } else { ("", "") };
        let start = self.text.len() + open.len();
        self.holes.extend(term.holes.iter().map(|(at, column)| (start + at, column.clone())));
        self.text.extend([open, &term.text, close]);
    }

    /// Adds a part of the script, without its comments and its indentation.
    pub fn push_source(&mut self, source: &str) {
        let (bytes, mut at) = (source.as_bytes(), 0);
        let until = |from: usize, end: &str| source[from..].find(end).map_or(source.len(), |at| from + at + end.len());
        let mut gap = None;
        while let Some(&byte) = bytes.get(at) {
            let start = at;
            at = match (byte, bytes.get(at + 1)) {
                (b'-', Some(b'-')) => until(at, "\n"),
                (b'/', Some(b'*')) => until(at + 2, "*/"),
                _ if byte.is_ascii_whitespace() => at + 1,
                _ => {
                    at = token_end(bytes, at);
                    self.push_gap(gap.take(), &source[start..at]);
                    self.text.push_str(&source[start..at]);
                    continue;
                }
            };
            gap = Some(gap == Some(true) || bytes[at - 1] == b'\n');
        }
        self.push_gap(gap, "");
    }

    /// A gap says whether it holds a line break. Only those between the branches of a CASE stay.
    fn push_gap(&mut self, gap: Option<bool>, next: &str) {
        let is_after_bracket =
            self.text.ends_with('(') && self.holes.last().is_none_or(|(at, _)| *at < self.text.len());
        match gap {
            Some(true) if ["WHEN", "ELSE"].iter().any(|word| next.eq_ignore_ascii_case(word)) => {
                self.text.push_str("\n  ")
            }
            Some(_) if !is_after_bracket && !next.starts_with([')', ',']) => self.text.push(' '),
            _ => {}
        }
    }

    pub fn as_column(&self) -> Option<&Column> {
        self.holes.first().filter(|_| self.text.is_empty()).map(|(_, column)| column)
    }

    /// `column` writes each one, and is told whether a field of it is read.
    pub fn spell(&self, mut column: impl FnMut(&Column, bool, &mut String) -> Option<()>) -> Option<String> {
        let (mut text, mut copied) = (String::with_capacity(self.text.len() + 24 * self.holes.len()), 0);
        for (at, hole) in &self.holes {
            text.push_str(&self.text[copied..*at]);
            column(hole, self.text[*at..].trim_start().starts_with('.'), &mut text)?;
            copied = *at;
        }
        Some(text + &self.text[copied..])
    }
}

/// The end of the quoted text at `at`, or of what has no space, quote or comment in it.
fn token_end(bytes: &[u8], mut at: usize) -> usize {
    let first = bytes[at];
    at += 1;
    if !b"'\"`".contains(&first) {
        let ends = |byte: &u8| byte.is_ascii_whitespace() || b"'\"`-/".contains(byte);
        return bytes[at..].iter().position(ends).map_or(bytes.len(), |length| at + length);
    }
    while let Some(&byte) = bytes.get(at) {
        at += if byte == b'\\' && first != b'`' { 2 } else { 1 };
        if byte == first {
            break;
        }
    }
    at.min(bytes.len())
}

//! Cuts a text into statements before its parameters are filled in, as Pig's shell does.

use std::ops::Range;

/// The commands of Pig's shell, which a line break ends as well as a semicolon.
#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "aliases", "cat", "cd", "clear", "copyfromlocal", "copytolocal", "cp", "describe", "dump", "exec", "explain", "fs",
    "help", "history", "illustrate", "kill", "ls", "mkdir", "mv", "pwd", "quit", "register", "rm", "rmf", "run", "set",
    "sh", "sql",
];

#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// `%default` or `%declare`.
    Directive,
    Command,
    Latin,
    /// The definition of a macro, and what stands between its braces.
    Macro(Range<usize>),
}

pub struct Piece<'a> {
    pub form: Form,
    /// Without the semicolon.
    pub range: Range<usize>,
    /// Those before it, inside it, and behind it on its last line.
    pub comments: Vec<&'a str>,
    /// How many of the comments an empty line parts from it.
    pub apart: usize,
}

pub struct Splitter<'a> {
    text: &'a str,
    at: usize,
    /// The comments that no statement has taken.
    pub comments: Vec<&'a str>,
    /// The quotes that are known to have no end.
    unclosed: String,
}

pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

pub fn first_word(text: &str) -> &str {
    &text[..text.find(|c| !is_word(c)).unwrap_or(text.len())]
}

/// The length and the words of the comment that `text` begins with.
pub fn comment(text: &str) -> Option<(usize, &str)> {
    if text.starts_with("--") || text.starts_with("#!") {
        let line = line(text);
        return Some((line.len(), line[2..].trim_start_matches('-')));
    }
    let inner = text.strip_prefix("/*")?;
    Some(inner.find("*/").map_or((text.len(), inner), |end| (end + 4, &inner[..end])))
}

/// The length of the quoted text that `text` begins with, unless it is never closed.
pub fn quoted(text: &str) -> Option<usize> {
    let (bytes, mut at) = (text.as_bytes(), 1);
    while *bytes.get(at)? != bytes[0] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

fn line(text: &str) -> &str {
    &text[..text.find('\n').unwrap_or(text.len())]
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a str, range: Range<usize>) -> Self {
        Self { text: &text[..range.end], at: range.start, comments: Vec::new(), unclosed: String::new() }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn take_comment(&mut self) -> bool {
        comment(self.rest()).inspect(|(length, words)| self.note(*length, words)).is_some()
    }

    fn note(&mut self, length: usize, words: &'a str) {
        self.at += length;
        self.comments.push(words);
    }

    /// Passes the characters that `test` holds for, and gives them.
    fn skip(&mut self, test: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let passed = &rest[..rest.find(|c| !test(c)).unwrap_or(rest.len())];
        self.at += passed.len();
        passed
    }

    /// The length of the quoted text here. Only an argument or a command may go on in the next line, so a forgotten
    /// quote spoils no later statement.
    fn quote(&mut self, mark: char) -> Option<usize> {
        let before = &self.text[..self.at];
        if self.unclosed.contains(mark) || before.ends_with('\\') {
            return None;
        }
        let length = quoted(self.rest());
        self.unclosed.extend(length.is_none().then_some(mark));
        let may_go_on = mark == '`' || before.trim_end().ends_with(['(', ',']);
        length.filter(|length| may_go_on || !self.rest()[..*length].contains('\n'))
    }

    /// Up to a semicolon, a comment or the end of the line. A path may hold `/*`, and a shell's option `--`.
    fn command(&mut self, takes_options: bool) {
        while let Some(c) = self.rest().chars().next().filter(|c| !matches!(c, '\n' | ';')) {
            let follows_gap = self.text[..self.at].ends_with([' ', '\t', '\'']);
            let is_comment = self.rest().starts_with("--") || self.rest().starts_with("/* ");
            if follows_gap && is_comment && !takes_options {
                return;
            }
            let quote = matches!(c, '\'' | '"' | '`').then(|| self.quote(c)).flatten();
            self.at += quote.unwrap_or(c.len_utf8());
        }
    }

    /// Up to a semicolon or the end of a block.
    fn latin(&mut self) -> Form {
        let is_definition = first_word(self.rest()).eq_ignore_ascii_case("define");
        // Braces are also those of bags.
        let (mut awaits_block, mut block, mut braces, mut brackets) = (is_definition, None, 0_usize, 0_usize);
        while let Some(c) = self.rest().chars().next() {
            if self.take_comment() {
                continue;
            }
            let word = self.skip(is_word);
            if !word.is_empty() {
                awaits_block |= word.eq_ignore_ascii_case("foreach");
                awaits_block &= !word.eq_ignore_ascii_case("generate");
                continue;
            }
            match c {
                ';' if block.is_none() => break,
                '\'' | '`' => self.at += self.quote(c).unwrap_or(1),
                _ => self.at += c.len_utf8(),
            }
            match c {
                '(' => brackets += 1,
                ')' => brackets = brackets.saturating_sub(1),
                '{' if block.is_some() => braces += 1,
                '{' if awaits_block && brackets == 0 && !self.text[..self.at].ends_with("${") => {
                    (block, braces) = (Some(self.at), 1)
                }
                '}' if let Some(start) = block => {
                    braces -= 1;
                    if braces == 0 && is_definition {
                        return Form::Macro(start..self.at - 1);
                    } else if braces == 0 && !first_word(self.rest().trim_start()).eq_ignore_ascii_case("parallel") {
                        break;
                    }
                    block = block.filter(|_| braces > 0);
                }
                _ => {}
            }
        }
        Form::Latin
    }
}

impl<'a> Iterator for Splitter<'a> {
    type Item = Piece<'a>;

    fn next(&mut self) -> Option<Piece<'a>> {
        let mut apart = 0;
        loop {
            if self.skip(|c| c.is_whitespace() || c == ';').matches('\n').nth(1).is_some() {
                apart = self.comments.len();
            }
            if !self.take_comment() {
                break;
            }
        }
        let (start, word) = (self.at, first_word(self.rest()).to_ascii_lowercase());
        let is_assigned = self.rest()[word.len()..].trim_start().starts_with('=');
        let before = self.comments.len();
        let form = match self.rest().chars().next()? {
            '%' => Form::Directive,
            _ if COMMANDS.contains(&word.as_str()) && !is_assigned => Form::Command,
            _ => self.latin(),
        };
        match form {
            Form::Directive | Form::Command => self.command(word == "sh"),
            Form::Macro(_) => self.comments.truncate(before),
            Form::Latin => {}
        }
        let range = start..self.at;
        self.skip(|c| matches!(c, ' ' | '\t' | ';'));
        self.take_comment();
        Some(Piece { form, range, comments: std::mem::take(&mut self.comments), apart })
    }
}

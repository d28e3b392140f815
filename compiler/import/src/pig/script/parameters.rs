//! Pig's parameters are text. Where one stands for a value or inside a string it stays a parameter of the workflow, and
//! elsewhere its text is put in.

use std::collections::BTreeMap;
use std::fmt::Write;

use ecow::EcoString;
use foldhash::HashMap;

use super::split::{comment, first_word, is_word};

/// A parameter that stays is its name between these. Unicode keeps them for a program's own use.
pub const HOLE: [char; 2] = ['\u{fde0}', '\u{fde1}'];

/// Whether a character is one of those, or of the other marks that the import makes.
pub fn is_mark(c: char) -> bool {
    matches!(c, '\u{fde0}'..='\u{fdef}')
}

/// As a workflow spells a text: with `${name}` for each parameter.
pub fn template(text: &str) -> String {
    text.replace("${", "$${").replace(HOLE[0], "${").replace(HOLE[1], "}")
}

/// The type of the number that Pig makes of `text`, if a workflow's parameter can stand for it.
pub fn number_type(text: &str) -> Option<&'static str> {
    let is_plain = text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    let is_double = is_plain && text.contains('.') && text.parse::<f64>().is_ok();
    if is_plain && text.parse::<i32>().is_ok() { Some("int") } else { is_double.then_some("double") }
}

#[derive(Default)]
pub struct Parameters {
    /// Those of the workflow, with their defaults.
    pub open: BTreeMap<EcoString, Option<String>>,
    /// Those whose text is always put in.
    fixed: HashMap<EcoString, String>,
    /// Those that had to be put in somewhere, since the last were taken.
    pub put_in: Vec<EcoString>,
}

/// A statement with its parameters filled in, and without its comments.
#[derive(Default)]
pub struct Filled {
    pub text: String,
    /// Pairs of a byte of the text and the byte of the source that it came from.
    marks: Vec<(usize, usize)>,
    /// The quote that is open at the end of the text.
    quote: Option<char>,
    is_escaped: bool,
}

impl Filled {
    pub fn source_of(&self, byte: usize) -> usize {
        let before = self.marks.partition_point(|(own, _)| *own <= byte);
        let next = self.marks.get(before).map_or(usize::MAX, |(_, source)| *source);
        before.checked_sub(1).map_or(0, |index| (self.marks[index].1 + byte - self.marks[index].0).min(next))
    }

    fn push(&mut self, c: char) {
        match self.quote {
            Some(quote) if c == quote && !self.is_escaped => self.quote = None,
            None if matches!(c, '\'' | '`') => self.quote = Some(c),
            _ => {}
        }
        self.is_escaped = c == '\\' && !self.is_escaped;
        self.text.push(c);
    }
}

/// Where a text stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Context {
    Latin,
    /// A command's words are text, with or without quotes.
    Command,
}

/// The name and the length of the `$name` or `${name}` that `text` begins with.
fn reference(text: &str) -> Option<(&str, usize)> {
    let rest = text.strip_prefix('$')?;
    let braced = rest.strip_prefix('{').map(|inner| (first_word(inner), inner));
    let (name, length) = match braced {
        Some((name, inner)) if inner[name.len()..].starts_with('}') => (name, name.len() + 3),
        _ => (first_word(rest), first_word(rest).len() + 1),
    };
    name.trim_start_matches('_').starts_with(|c: char| c.is_ascii_alphabetic()).then_some((name, length))
}

impl Parameters {
    /// `%default`, or with `overrides` `%declare`. Gives whether the workflow has it as a parameter.
    pub fn define(&mut self, name: &str, value: Option<String>, overrides: bool) -> bool {
        let is_known = self.fixed.contains_key(name) || self.open.get(name).is_some_and(Option::is_some);
        if is_known && !overrides {
            return true;
        }
        // A workflow's parameter has one value, which is never searched for escapes or other parameters.
        let is_plain = |value: &String| !value.contains(['\\', '\'', '"', '`', '$', HOLE[0]]);
        match value {
            Some(value) if is_known || self.open.contains_key(name) || !is_plain(&value) => {
                self.fixed.insert(name.into(), value);
                false
            }
            value => {
                self.fixed.remove(name);
                self.open.insert(name.into(), value);
                true
            }
        }
    }

    /// `text` with the defaults of its parameters, if all have one.
    pub fn resolved(&mut self, text: &str) -> Option<String> {
        let mut pieces = text.split(HOLE);
        let mut resolved = pieces.next()?.to_string();
        while let Some(name) = pieces.next() {
            resolved.extend([self.open.get(name)?.as_deref()?, pieces.next()?]);
            self.put_in.push(name.into());
        }
        Some(resolved)
    }

    /// Fills in `raw`, which begins at the byte `start`. A macro's `arguments` come first. It is `None` once the text
    /// is longer than `room`.
    pub fn fill(
        &mut self,
        raw: &str,
        start: usize,
        arguments: &HashMap<EcoString, String>,
        context: Context,
        room: usize,
    ) -> Option<Filled> {
        let (mut filled, mut at) = (Filled { marks: vec![(0, start)], ..Filled::default() }, 0);
        while let Some(c) = raw[at..].chars().next() {
            let rest = &raw[at..];
            if let Some((length, _)) = comment(rest).filter(|_| filled.quote.is_none() && context == Context::Latin) {
                filled.push(' ');
                at += length;
            } else if let Some((name, length)) = reference(rest).filter(|_| !raw[..at].ends_with('\\')) {
                at += length;
                let own = format!("{}{name}{}", HOLE[0], HOLE[1]);
                let value = arguments.get(name).or(self.fixed.get(name)).cloned().unwrap_or(own);
                let is_joined = raw[at..].starts_with(|c| is_word(c) || c == '$' || c == '.');
                self.put(&mut filled, &value, is_joined, context);
            } else {
                filled.push(c);
                at += c.len_utf8();
                continue;
            }
            filled.marks.push((filled.text.len(), start + at));
            if filled.text.len() > room {
                return None;
            }
        }
        (filled.text.len() <= room).then_some(filled)
    }

    fn put(&mut self, filled: &mut Filled, value: &str, is_joined: bool, context: Context) {
        let pieces: Vec<&str> = value.split(HOLE).collect();
        for (index, piece) in pieces.iter().enumerate() {
            if index % 2 == 0 {
                piece.chars().for_each(|c| filled.push(c));
                continue;
            }
            let is_last = index + 2 >= pieces.len();
            let is_joined = is_joined && is_last
                || pieces.get(index + 1).is_some_and(|next| next.starts_with(is_word) || next.is_empty() && !is_last)
                || filled.text.ends_with(|c| is_word(c) || c == '.' || c == HOLE[1]);
            let is_text = filled.quote.is_some() || context == Context::Command;
            match self.open.entry((*piece).into()).or_default() {
                Some(default) if !is_text && (is_joined || number_type(default).is_none()) => {
                    default.chars().for_each(|c| filled.push(c));
                    self.put_in.push((*piece).into());
                }
                _ => _ = write!(filled.text, "{}{piece}{}", HOLE[0], HOLE[1]),
            }
        }
    }
}

//! Cuts a script into statements, and gives its variables the form of a workflow's parameters.

use std::borrow::Cow;
use std::collections::BTreeMap;

use drover_compiler::syntax::statements::{Part, parts};
use ecow::EcoString;
use foldhash::{HashMap, HashSet};

use super::syntax::setting;
use crate::limits;

#[derive(Default)]
pub struct Chunk<'a> {
    /// The byte of the script at which `text` begins.
    pub start: usize,
    /// Without its semicolon. It is empty where comments end the script.
    pub text: Cow<'a, str>,
    /// Those before it.
    pub comments: Vec<&'a str>,
    /// It sets a variable, and what became of that.
    pub variable: Option<Variable>,
}

pub enum Variable {
    Parameter,
    WrittenOut(EcoString),
}

/// A statement that cannot be read ends at its semicolon too, so one mistake hides no other.
pub fn split(script: &str) -> Vec<Chunk<'_>> {
    let (mut chunks, mut chunk, mut end) = (Vec::new(), Chunk::default(), None);
    let mut later = Vec::new();
    for (part, range) in parts(script, true).chain([(Part::End, 0..0)]) {
        let raw = &script[range.clone()];
        match (part, comment_in(part, raw)) {
            (_, Some(comment)) if end.is_none() => chunk.comments.push(comment),
            (_, Some(comment)) => later.push(comment),
            (Part::Semicolon | Part::End, _) => {
                let Some(end) = end.take() else { continue };
                chunk.text = with_dashes(&script[chunk.start..end]);
                chunk.comments.append(&mut later);
                chunks.push(std::mem::take(&mut chunk));
            }
            _ if raw.trim_start().is_empty() => {}
            _ => {
                if end.replace(range.start + raw.trim_end().len()).is_none() {
                    chunk.start = range.end - raw.trim_start().len();
                }
                later.clear();
            }
        }
    }
    chunks.extend((!chunk.comments.is_empty()).then_some(chunk));
    chunks
}

/// Only beeline knows comments that begin with `#`.
fn with_dashes(statement: &str) -> Cow<'_, str> {
    let piece = |(part, range): (Part, std::ops::Range<usize>)| match statement[range.clone()].strip_prefix('#') {
        Some(words) if part == Part::Comment => ["--", words.strip_prefix(' ').unwrap_or(words)],
        _ => ["", &statement[range]],
    };
    if statement.contains('#') { parts(statement, true).flat_map(piece).collect() } else { statement.into() }
}

/// The words of a part that is a comment.
pub fn comment_in(part: Part, raw: &str) -> Option<&str> {
    match part {
        Part::Comment => Some(raw.trim_matches(['-', '#']).trim()),
        Part::Quoted => Some(raw.strip_prefix("/*")?.trim_end_matches('/').trim_matches('*').trim()),
        _ => None,
    }
}

/// By name, each with its default.
pub type Parameters = BTreeMap<EcoString, Option<EcoString>>;

/// Leaves only `${name}` of the parameters that it gives. A variable that the script sets once, to a plain value, is a
/// parameter with that default, and any other is written out where it is used. `None` if that takes too much room.
pub fn parameters(chunks: &mut [Chunk]) -> Option<Parameters> {
    let (mut used, mut unsteady, mut defined) = (HashSet::default(), HashSet::default(), HashSet::default());
    for chunk in chunks.iter() {
        used.extend(references(&chunk.text).map(|(_, key)| EcoString::from(key)));
        if let Some(key) = setting(&chunk.text).map(|(key, _)| variable_key(key))
            && (used.contains(&key) || !defined.insert(parameter_name(&key)))
        {
            unsteady.insert(parameter_name(&key));
        }
    }
    let (mut parameters, mut values, mut room) = (Parameters::new(), HashMap::default(), limits::SCRIPT_BYTES);
    for chunk in chunks {
        if chunk.text.contains("${") {
            chunk.text = substituted(&chunk.text, &values, &mut parameters, &mut room)?.into();
        }
        let Some((spelling, value)) = setting(&chunk.text) else { continue };
        let (key, is_own) = (variable_key(spelling), spelling.starts_with("hivevar:"));
        let name = parameter_name(&key);
        if !is_own && !used.contains(&key) {
            continue;
        }
        let quote =
            ["'", "\""].into_iter().find(|quote| value.len() > 1 && value.starts_with(quote) && value.ends_with(quote));
        let (quote, inside) = quote.map_or(("", value), |quote| (quote, &value[1..value.len() - 1]));
        let is_safe = |c: char| c.is_alphanumeric() || "_-./".contains(c) || !quote.is_empty() && " :%".contains(c);
        let is_plain = !inside.is_empty() && inside.chars().all(is_safe) && !inside.contains("--");
        // A setting of Hive's own, such as `mapred.reduce.tasks`, stays one.
        let is_setting = !is_own && name.contains('.');
        let (value, variable) =
            if is_plain && !is_setting && !unsteady.contains(&name) && !parameters.contains_key(&name) {
                parameters.insert(name.clone(), Some(inside.into()));
                (format!("{quote}${{{name}}}{quote}"), Variable::Parameter)
            } else {
                (value.into(), Variable::WrittenOut(name))
            };
        values.insert(key, value);
        chunk.variable = (!is_setting).then_some(variable);
    }
    Some(parameters)
}

/// Where each `${...}` outside a line's comment stands, and its key.
fn references(text: &str) -> impl Iterator<Item = (std::ops::Range<usize>, &str)> {
    let all = parts(if text.contains("${") { text } else { "" }, true).filter(|(part, _)| *part != Part::Comment);
    all.flat_map(move |(_, range)| {
        text[range.clone()].match_indices("${").map(move |(at, _)| {
            let (start, rest) = (range.start + at, &text[range.start + at + 2..]);
            let end = rest.find(['}', '$', ' ', '\n']).filter(|&end| end > 0 && rest[end..].starts_with('}'));
            end.map_or((start..start + 2, ""), |end| {
                (start..start + end + 3, rest[..end].trim_start_matches("hivevar:"))
            })
        })
    })
}

/// How `${...}` names what a SET sets.
fn variable_key(key: &str) -> EcoString {
    match key.strip_prefix("hivevar:") {
        Some(own) => own.trim().into(),
        None if key.contains(':') => key.into(),
        None => ["hiveconf:", key].concat().into(),
    }
}

fn parameter_name(key: &str) -> EcoString {
    let plain = |c: char| match c {
        ':' => '.',
        _ if c.is_ascii_alphanumeric() || "._-".contains(c) => c,
        _ => '_',
    };
    let name: EcoString = key.trim_start_matches("hiveconf:").chars().map(plain).collect();
    if name.is_empty() { "_".into() } else { name.replace("--", "-_") }
}

fn substituted(
    text: &str,
    values: &HashMap<EcoString, String>,
    parameters: &mut Parameters,
    room: &mut usize,
) -> Option<String> {
    let (mut new, mut copied) = (String::with_capacity(text.len()), 0);
    for (range, key) in references(text) {
        new.push_str(text.get(copied..range.start)?);
        // In a workflow `$${` is the text `${`, so a dollar sign before a parameter is spelled by its number.
        if new.ends_with('$') {
            new.replace_range(new.len() - 1.., "\\044");
        }
        match values.get(key) {
            _ if key.is_empty() => new.push_str("$${"),
            Some(value) => {
                *room = room.checked_sub(value.len())?;
                new.push_str(value);
            }
            None => {
                let name = parameter_name(key);
                new.extend(["${", &name, "}"]);
                parameters.entry(name).or_default();
            }
        }
        copied = range.end;
    }
    Some(new + &text[copied..])
}

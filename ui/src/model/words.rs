//! The page's language. A translation is looked up by its English template, in which `{name}` or `{}` is a hole.
//!
//! The editor's own words go through [`t`] and [`tf`]. The libraries and the worker give finished English, in which
//! [`say`] finds the template again. What fills a hole stays as it is, unless the translation writes that hole as
//! `{+name}`, for a phrase that is translated in turn. A translation names a `{}` by its position, from `{0}`.

use std::cell::Cell;
use std::fmt::Display;

/// English templates with their translations.
pub type Entries = &'static [(&'static str, &'static str)];

/// How deep phrases may lie in each other.
const DEPTH: usize = 8;

thread_local! {
    static OWN: Cell<Entries> = const { Cell::new(&[]) };
    static OF_LIBRARIES: Cell<Entries> = const { Cell::new(&[]) };
}

/// With no entries, the page is in English.
pub fn speak(own: Entries, of_libraries: Entries) {
    OWN.set(own);
    OF_LIBRARIES.set(of_libraries);
}

/// A text of the editor's own.
#[inline(never)]
pub fn t(english: &'static str) -> &'static str {
    OWN.get().iter().find(|entry| entry.0 == english).map_or(english, |entry| entry.1)
}

/// A template of the editor's own, with a value for each hole in their order.
pub fn tf(english: &'static str, values: &[&dyn Display]) -> String {
    let names = holes(english);
    fill(t(english), &mut |name| Some(values.get(place(&names, name)?)?.to_string())).unwrap_or_default()
}

/// For a template such as `{count} node`, which takes an `s` in English.
pub fn counted(count: &dyn Display, english: &'static str) -> String {
    let is_plural = t(english) == english && count.to_string() != "1";
    tf(english, &[count]) + if is_plural { "s" } else { "" }
}

/// A text of a library. One that fits no template stays English.
pub fn say(english: &str) -> String {
    best_reading(english, DEPTH).map_or_else(|| english.into(), |reading| reading.text)
}

struct Reading {
    text: String,
    /// How many bytes are as they were. The reading that leaves fewest is the one that was meant.
    left: usize,
}

fn best_reading(english: &str, depth: usize) -> Option<Reading> {
    let entries = OF_LIBRARIES.get();
    match entries.iter().find(|entry| entry.0 == english) {
        Some(entry) => Some(Reading { text: entry.1.into(), left: 0 }),
        None => entries.iter().filter_map(|entry| reading(english, *entry, depth)).min_by_key(|reading| reading.left),
    }
}

fn reading(english: &str, (template, translation): (&str, &str), depth: usize) -> Option<Reading> {
    let (values, names, mut left) = (values_in(english, template)?, holes(template), 0);
    let text = fill(translation, &mut |name| {
        let (value, is_phrase) = (*values.get(place(&names, name)?)?, name.starts_with('+'));
        // In place of a phrase there may be a type or a sign, but no words that are not known.
        let phrase = depth.checked_sub(1).filter(|_| is_phrase).and_then(|depth| best_reading(value, depth));
        let plain = || (!is_phrase || !value.contains(' ')).then(|| Reading { text: value.into(), left: value.len() });
        let filling = phrase.or_else(plain)?;
        left += filling.left;
        Some(filling.text)
    })?;
    Some(Reading { text, left })
}

/// What `text` has in each hole of `template`, if that has holes and fits.
fn values_in<'a>(text: &'a str, template: &str) -> Option<Vec<&'a str>> {
    if !template.starts_with('{') && template.bytes().next() != text.bytes().next() {
        return None;
    }
    let (start, _, mut template) = next_hole(template)?;
    let (mut rest, mut values) = (text.strip_prefix(start)?, Vec::new());
    while let Some((between, _, after)) = next_hole(template) {
        let (value, later) = rest.split_once(between)?;
        values.push(value);
        (rest, template) = (later, after);
    }
    values.push(rest.strip_suffix(template)?);
    Some(values)
}

/// The text before the first hole, its name, and the text after it.
fn next_hole(template: &str) -> Option<(&str, &str, &str)> {
    template.match_indices('{').find_map(|(at, _)| {
        let rest = &template[at + 1..];
        let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '+')?;
        Some((&template[..at], &rest[..end], rest[end..].strip_prefix('}')?))
    })
}

/// Their names.
fn holes(mut template: &str) -> Vec<&str> {
    let mut names = Vec::new();
    while let Some((_, name, rest)) = next_hole(template) {
        names.push(name);
        template = rest;
    }
    names
}

/// Which of the English holes a translation means by `name`.
fn place(names: &[&str], name: &str) -> Option<usize> {
    let name = name.trim_start_matches('+');
    name.parse().ok().or_else(|| names.iter().position(|it| *it == name))
}

fn fill(mut template: &str, value: &mut dyn FnMut(&str) -> Option<String>) -> Option<String> {
    let mut text = String::new();
    while let Some((before, name, rest)) = next_hole(template) {
        text += before;
        text += &value(name)?;
        template = rest;
    }
    Some(text + template)
}

#[cfg(test)]
mod tests;

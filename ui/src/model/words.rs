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
const DEPTH: usize = 5;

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
    fill(t(english), &|name| Some(values.get(place(&names, name)?)?.to_string()))
}

/// For a template such as `{count} node`, which takes an `s` in English.
pub fn counted(count: &dyn Display, english: &'static str) -> String {
    let is_plural = t(english) == english && count.to_string() != "1";
    tf(english, &[count]) + if is_plural { "s" } else { "" }
}

/// A text of a library. One that fits no template stays English.
pub fn say(english: &str) -> String {
    say_within(english, DEPTH)
}

fn say_within(english: &str, depth: usize) -> String {
    let mut best: Option<(usize, &str, &str, Vec<&str>)> = None;
    for &(template, translation) in OF_LIBRARIES.get() {
        if template == english {
            return translation.into();
        }
        let Some(values) = values_in(english, template) else { continue };
        // The template that leaves least to its holes is the one that was meant.
        let left = values.iter().map(|value| value.len()).sum();
        if best.as_ref().is_none_or(|best| left < best.0) {
            best = Some((left, template, translation, values));
        }
    }
    let Some((_, template, translation, values)) = best else { return english.into() };
    let names = holes(template);
    fill(translation, &|name| {
        let value = *values.get(place(&names, name.trim_start_matches('+'))?)?;
        Some(if name.starts_with('+') && depth > 0 { say_within(value, depth - 1) } else { value.into() })
    })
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
    name.parse().ok().or_else(|| names.iter().position(|it| *it == name))
}

fn fill(mut template: &str, value: &dyn Fn(&str) -> Option<String>) -> String {
    let mut text = String::new();
    while let Some((before, name, rest)) = next_hole(template) {
        text += before;
        text += &value(name).unwrap_or_default();
        template = rest;
    }
    text + template
}

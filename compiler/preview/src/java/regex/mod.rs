//! Java's regular expressions, translated for fancy-regex, and Java's ways to search, split and replace with them.

mod translate;

use fancy_regex::{Captures, RegexBuilder};

use crate::session::ensure_room;
use crate::stop::{Outcome, Stop, excerpt, fails, lacks};
use translate::{Fault, translate};

pub struct Regex {
    source: String,
    regex: fancy_regex::Regex,
    /// After an empty match the search moves on, and `\G` stays behind.
    past_the_last_match: Option<fancy_regex::Regex>,
}

impl Regex {
    pub fn new(source: &str) -> Outcome<Self> {
        let unsupported = || lacks(format_args!("the regular expression \"{}\"", excerpt(source)));
        let build = |last_match: &str| match translate(source, last_match) {
            Ok(own) => RegexBuilder::new(&own).backtrack_limit(20_000_000).build().map_err(|_| unsupported()),
            Err(Fault::Unsupported) => Err(unsupported()),
            Err(Fault::Invalid) => Err(fails(format_args!("\"{}\" is no regular expression", excerpt(source)))),
        };
        let past_the_last_match = source.contains(r"\G").then(|| build(r"[^\s\S]")).transpose()?;
        Ok(Self { source: source.into(), regex: build(r"\G")?, past_the_last_match })
    }

    fn too_hard<T>(&self, _: T) -> Stop {
        lacks(format_args!("the regular expression \"{}\" on one of the values", excerpt(&self.source)))
    }

    pub fn is_found(&self, text: &str) -> Outcome<bool> {
        self.regex.is_match(text).map_err(|it| self.too_hard(it))
    }

    /// A group of the first match: empty if there is no match, and `None` if the group took no part in it.
    pub fn extract<'a>(&self, text: &'a str, group: i64) -> Outcome<Option<&'a str>> {
        let Some(found) = self.regex.captures(text).map_err(|it| self.too_hard(it))? else { return Ok(Some("")) };
        let group = usize::try_from(group).ok().filter(|it| *it < found.len()).ok_or_else(|| no_group(group))?;
        Ok(found.get(group).map(|it| it.as_str()))
    }

    /// Hands on each match, with its start and end, for as long as `visit` gives true.
    fn each<'a>(
        &self,
        text: &'a str,
        mut visit: impl FnMut(&Captures<'a, str>, usize, usize) -> Outcome<bool>,
    ) -> Outcome {
        let (mut from, mut regex) = (0, &self.regex);
        while let Some(found) = regex.captures_from_pos(text, from).map_err(|it| self.too_hard(it))? {
            let (start, end) = found.get(0).map_or((from, from), |it| (it.start(), it.end()));
            let skipped = text[end..].chars().next().filter(|_| start == end);
            if !visit(&found, start, end)? || start == text.len() {
                break;
            }
            (from, regex) = match skipped {
                // Java would search on from the middle of the character.
                Some(c) if c.len_utf16() > 1 && self.past_the_last_match.is_none() => return Err(self.too_hard(())),
                Some(c) => (end + c.len_utf8(), self.past_the_last_match.as_ref().unwrap_or(&self.regex)),
                None => (end, &self.regex),
            };
        }
        Ok(())
    }

    /// Into at most that many parts, of which the empty ones at the end are kept.
    pub fn split<'a>(&self, text: &'a str, most: usize) -> Outcome<Vec<&'a str>> {
        let (mut parts, mut from) = (Vec::new(), 0);
        self.each(text, |_, start, end| {
            parts.extend((end > 0).then(|| &text[from..start]));
            from = end;
            Ok(parts.len() + 1 < most)
        })?;
        parts.push(&text[from..]);
        Ok(parts)
    }

    pub fn replace(&self, text: &str, replacement: &str) -> Outcome<String> {
        let (mut result, mut from) = (String::new(), 0);
        self.each(text, |found, start, end| {
            result.push_str(&text[from..start]);
            from = end;
            self.expand(found, replacement, &mut result).map(|()| true)
        })?;
        Ok(result + &text[from..])
    }

    fn expand(&self, found: &Captures<str>, replacement: &str, result: &mut String) -> Outcome {
        let invalid = || {
            fails(format_args!("\"{}\" is no replacement: put a backslash before `$` and `\\`", excerpt(replacement)))
        };
        let mut rest = replacement.chars().peekable();
        while let Some(c) = rest.next() {
            match c {
                '\\' => result.push(rest.next().ok_or_else(invalid)?),
                '$' => {
                    let mut group = match rest.next().ok_or_else(invalid)? {
                        '{' => {
                            let name = String::from_iter(rest.by_ref().take_while(|c| *c != '}'));
                            self.regex.capture_names().position(|it| it == Some(&name)).ok_or_else(|| no_group(name))?
                        }
                        digit => digit.to_digit(10).ok_or_else(invalid)? as usize,
                    };
                    // Further digits count while there is such a group.
                    while let Some(longer) = rest.peek().and_then(|c| c.to_digit(10)).map(|it| group * 10 + it as usize)
                        && longer < found.len()
                    {
                        (group, _) = (longer, rest.next());
                    }
                    if group >= found.len() {
                        return Err(no_group(group));
                    }
                    result.push_str(found.get(group).map_or("", |it| it.as_str()));
                }
                _ => result.push(c),
            }
            ensure_room(result.len())?;
        }
        Ok(())
    }
}

fn no_group(group: impl std::fmt::Display) -> Stop {
    fails(format_args!("The regular expression has no group {group}"))
}

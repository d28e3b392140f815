//! Places on the cluster's file system.

use std::fmt;

use ecow::EcoString;

/// The folder of the rows whose partition key is null.
pub const NULL_PARTITION: &str = "__HIVE_DEFAULT_PARTITION__";

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];

#[derive(Clone, Debug, PartialEq)]
pub struct Location {
    /// `scheme://authority`, an unbound parameter that the path begins with, or nothing.
    pub root: EcoString,
    /// With no empty segment, `.` or `..`.
    pub segments: Vec<EcoString>,
}

impl Location {
    /// `None` for a relative path, which Hive refuses.
    pub fn parse(text: &str) -> Option<Self> {
        let path_start = match text.split_once(":/") {
            _ if text.starts_with('/') => 0,
            Some((scheme, rest)) if !scheme.contains('/') => match rest.strip_prefix('/') {
                Some(authority) => scheme.len() + 3 + authority.find('/').unwrap_or(authority.len()),
                None => scheme.len() + 1,
            },
            _ if text.starts_with("${") => text.find('/').unwrap_or(text.len()),
            _ => return None,
        };
        let (mut root, mut segments) = (EcoString::from(&text[..path_start]), Vec::new());
        for segment in text[path_start..].split('/') {
            match segment {
                "" | "." => {}
                ".." if segments.is_empty() && root.starts_with("${") => root.push_str("/.."),
                ".." => drop(segments.pop()?),
                _ => segments.push(segment.into()),
            }
        }
        Some(Self { root, segments })
    }

    /// The folder before the first wildcard, if there is one.
    pub fn glob_base(&self) -> Option<Self> {
        Some(self.prefix(self.segments.iter().position(|segment| first_wildcard(segment).is_some())?))
    }

    pub fn prefix(&self, length: usize) -> Self {
        Self { root: self.root.clone(), segments: self.segments[..length].to_vec() }
    }

    /// The folder `key=value` inside this one, escaped as Hive does.
    pub fn partition(mut self, key: &str, value: &str) -> Self {
        let mut segment = EcoString::from(key.to_lowercase() + "=");
        for c in value.chars() {
            if c.is_ascii_control() || "\"#%'*/:=?\\{[]^".contains(c) {
                segment.push_str(&format!("%{:02X}", c as u8));
            } else {
                segment.push(c);
            }
        }
        self.segments.push(segment);
        self
    }

    /// The value that a partition's folder spells so.
    pub fn partition_value(value: &str) -> String {
        let mut parts = value.split('%');
        let mut plain = String::from(parts.next().unwrap_or(""));
        for part in parts {
            match part.split_at_checked(2).and_then(|(code, rest)| Some((u8::from_str_radix(code, 16).ok()?, rest))) {
                Some((code, rest)) => plain.extend([char::from(code)].into_iter().chain(rest.chars())),
                None => plain.extend(["%", part]),
            }
        }
        plain
    }

    /// Whether it begins with a parameter that has no value yet.
    pub fn is_open(&self) -> bool {
        self.root.starts_with("${")
    }

    /// The scheme and the host. A port left out may be the same port, so it plays no part.
    fn system(&self) -> (&str, &str) {
        let (scheme, authority) = self.root.split_once(':').unwrap_or((&self.root, ""));
        (scheme, authority.trim_start_matches('/').split(':').next().unwrap_or(""))
    }

    /// Whether one may be the other, or lie inside it. A path without a root may be on any file system.
    pub fn overlaps(&self, other: &Self) -> bool {
        let [a, b] = [self, other].map(Self::system);
        let agree = |a: &str, b: &str| a.is_empty() || b.is_empty() || a.eq_ignore_ascii_case(b);
        let same_system = if self.is_open() || other.is_open() { a == b } else { agree(a.0, b.0) && agree(a.1, b.1) };
        same_system && self.segments.iter().zip(&other.segments).all(|(a, b)| may_match(a, b) || may_match(b, a))
    }
}

fn first_wildcard(segment: &str) -> Option<usize> {
    segment
        .match_indices(WILDCARDS)
        .map(|(at, _)| at)
        .find(|at| !segment[..*at].ends_with('$') || !segment[*at..].starts_with('{'))
}

/// Judges a pattern by its fixed start and end alone, so it errs towards a match.
fn may_match(pattern: &str, name: &str) -> bool {
    let Some(first) = first_wildcard(pattern) else { return pattern == name };
    let ending = pattern.rsplit(['*', '?', ']', '}']).next().filter(|ending| !ending.contains(WILDCARDS));
    name.starts_with(&pattern[..first]) && name.ends_with(ending.unwrap_or(""))
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.root)?;
        if self.segments.is_empty() && !self.is_open() {
            f.write_str("/")?;
        }
        self.segments.iter().try_for_each(|segment| write!(f, "/{segment}"))
    }
}

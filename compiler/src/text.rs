//! The text of a script for any engine, which knows which node each line came from.

use std::borrow::Cow;
use std::fmt::{Display, Write};

use ecow::EcoString;

use crate::plan::{NodeId, Origin, Plan};
use crate::{Lines, Part, Script};

#[rustfmt::skip]
pub const MONTHS: [&str; 12] = [
    "January", "February", "March", "April", "May", "June",
    "July", "August", "September", "October", "November", "December",
];

#[derive(Default)]
pub struct Code {
    pub text: String,
    /// Where in the text each origin begins.
    origins: Vec<(usize, Option<NodeId>)>,
}

impl Code {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), origins: Vec::new() }
    }

    /// Appends code of Drover's own.
    pub fn push(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    pub fn show(&mut self, value: impl Display) -> &mut Self {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{value}");
        self
    }

    /// Whole lines of comment. An engine would fill in a `${...}` even there.
    pub fn comment(&mut self, text: &str, indent: &str) -> &mut Self {
        for line in text.trim_end().lines() {
            self.push(indent).push(if line.is_empty() { "--" } else { "-- " });
            if line.bytes().any(|byte| byte < b' ' || byte == b'$' || !byte.is_ascii()) {
                self.push(&line.replace(is_line_control, " ").replace("${", "$ {"));
            } else {
                self.push(line);
            }
            self.push("\n");
        }
        self
    }

    /// This line and those that follow came from `node`.
    pub fn origin(&mut self, node: impl Into<Option<NodeId>>) -> &mut Self {
        self.origins.push((self.text.len(), node.into()));
        self
    }

    pub fn append(&mut self, other: &Self) -> &mut Self {
        let start = self.text.len();
        self.origins.extend(other.origins.iter().map(|&(offset, node)| (start + offset, node)));
        self.push(&other.text)
    }

    /// The number of the line after the last line break.
    fn line_count(&self) -> u32 {
        count_lines(&self.text) + 1
    }

    /// The lines, from 1, where the origin changes.
    pub fn line_origins(&self) -> Vec<(u32, Option<NodeId>)> {
        let (mut changes, mut line, mut counted) = (Vec::<(u32, Option<NodeId>)>::new(), 1, 0);
        for &(offset, node) in &self.origins {
            line += count_lines(&self.text[counted..offset]);
            counted = offset;
            changes.pop_if(|(last, _)| *last == line);
            if changes.last().is_none_or(|(_, last)| *last != node) {
                changes.push((line, node));
            }
        }
        changes
    }
}

pub fn count_lines(text: &str) -> u32 {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() as u32
}

/// The text with a space for each character that could end its line.
pub fn one_line(text: &str) -> Cow<'_, str> {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    if is_plain { text.into() } else { text.replace(is_line_control, " ").into() }
}

pub fn is_line_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

impl From<String> for Code {
    fn from(text: String) -> Self {
        Self { text, origins: Vec::new() }
    }
}

pub fn script(plan: &Plan, code: Code) -> Script {
    let starts = code.line_origins();
    let ends = starts.iter().skip(1).map(|(line, _)| *line).chain([code.line_count()]);
    let lines = |(&(first, node), end): (&(u32, Option<NodeId>), u32)| {
        Some(Lines { first, last: end - 1, node: plan.nodes[node?].name.clone() })
    };
    let parts = vec![Part { first_line: 1, engine: plan.engine.word() }];
    Script { origins: starts.iter().zip(ends).filter_map(lines).collect(), text: code.text, parts }
}

/// What opens a script that keeps parameters: a line for each hole that a scheduler must fill.
pub fn holes(plan: &Plan, has_run_hole: bool) -> String {
    let Origin { document, options, .. } = &*plan.origin;
    let line = |name: &EcoString| {
        let declared = document.root().get("parameters").get(name);
        let facts =
            ["type", "default", "formula"].map(|field| Some(format!(", {field} {}", declared.get(field).text()?)));
        format!("\n  {name}{}", String::from_iter(facts.into_iter().flatten()))
    };
    let run = has_run_hole.then(|| "\n  drover_run, letters and digits that no other run has at the same time".into());
    let lines = String::from_iter(plan.unbound.iter().filter(|_| !options.kept.is_empty()).map(line).chain(run));
    if lines.is_empty() { lines } else { format!("To be filled in:{lines}") }
}

/// A regular expression that matches just this text.
pub fn verbatim(text: &str) -> String {
    text.chars().flat_map(|c| "\\.[]{}()*+?^$|-&".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// The items with `separator` between them.
pub fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    let mut code = Code::default();
    for (index, item) in items.into_iter().enumerate() {
        code.push(if index == 0 { "" } else { separator }).show(item);
    }
    code.text
}

/// FNV-1a, which is the same on every platform and in every release.
pub fn digest(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

//! A step as the file that Pig runs, and the way back from that file's lines.

use drover_protocol::{Purpose, Statement, Step};

use crate::jobs::blame::origin;

pub struct Script<'a> {
    pub text: String,
    step: &'a Step,
    lines: Vec<Line<'a>>,
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a str,
    pub statement: &'a Statement,
    /// Within the statement, from 1.
    number: u32,
}

impl<'a> Script<'a> {
    pub fn new(step: &'a Step) -> Self {
        let statements = step.action.statements();
        let lines = statements.iter().flat_map(|statement| {
            statement.text.split('\n').zip(1..).map(move |(text, number)| Line { text, statement, number })
        });
        let text = statements.iter().flat_map(|statement| [&statement.text, ";\n"]).collect();
        Self { text, step, lines: lines.collect() }
    }

    /// Whether each line that it prints is a row.
    pub fn prints_rows(&self) -> bool {
        self.step.action.statements().iter().any(|statement| statement.purpose == Purpose::Whole)
    }

    pub fn nodes(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let origins = self.step.action.statements().iter().flat_map(|statement| &statement.origins);
        origins.map(|origin| &origin.node).chain(&self.step.node).map(String::as_str)
    }

    /// Counted from 1, as Pig does.
    pub fn line(&self, number: usize) -> Option<Line<'a>> {
        self.lines.get(number.checked_sub(1)?).copied()
    }

    pub fn definition(&self, alias: &str) -> Option<Line<'a>> {
        let defines = |line: &&Line| line.text.split_once('=').is_some_and(|(name, _)| name.trim() == alias);
        self.lines.iter().find(defines).copied()
    }

    /// The line that is `fs` with these arguments, as Pig quotes them.
    pub fn fs_command(&self, arguments: &str) -> Option<Line<'a>> {
        let words = || ["fs"].into_iter().chain(arguments.split_whitespace());
        self.lines.iter().find(|line| unescape(line.text).split_whitespace().eq(words())).copied()
    }

    /// The `LOAD` of `path`, which Hadoop has made absolute.
    pub fn load(&self, path: &str) -> Option<Line<'a>> {
        let matched_length = |line: &Line| {
            let paths = unescape(line.text.split_once("LOAD '")?.1.split('\'').next()?);
            let paths = paths.split(',').map(|own| own.rsplit("://").next().unwrap_or(own).trim_end_matches('/'));
            paths.filter(|own| path.ends_with(own)).map(str::len).max()
        };
        let loads = self.lines.iter().rev().filter_map(|line| Some((*line, matched_length(line)?)));
        loads.max_by_key(|&(_, length)| length).map(|(line, _)| line)
    }
}

impl<'a> Line<'a> {
    pub fn node(self) -> Option<&'a str> {
        origin(self.statement, self.number)
    }

    /// Whether its statement calls a function of this class, which adds to the name as `ToDate2ARGS` and `LongSum` do.
    pub fn calls(self, class: &str) -> bool {
        let (class, statement) = (class.to_lowercase(), self.statement.text.to_lowercase());
        let before_brackets = statement.split_inclusive('(').filter_map(|text| text.strip_suffix('('));
        let names = before_brackets.filter_map(|text| text.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next());
        names.filter(|name| !name.is_empty()).any(|name| class.starts_with(name) || class.ends_with(name))
    }
}

/// Undoes `\$` and `\uXXXX`, as Pig's preprocessor does.
fn unescape(text: &str) -> String {
    let text = text.replace("\\$", "$");
    let mut pieces = text.split("\\u");
    let mut units: Vec<u16> = pieces.next().unwrap_or_default().encode_utf16().collect();
    for piece in pieces {
        let (digits, rest) = piece.split_at_checked(4).unwrap_or(("", piece));
        units.extend(u16::from_str_radix(digits, 16).into_iter().chain(rest.encode_utf16()));
    }
    String::from_utf16_lossy(&units)
}

//! HiveQL text that knows which node each line came from. Users' text enters only through what is here.

use std::fmt::{self, Display, Write};

use drover_protocol::GUARD_PREFIX;

use crate::plan::NodeId;
use crate::syntax::{needs_quotes, quote_name};

#[derive(Default)]
pub struct Sql {
    pub text: String,
    /// Where in the text each origin begins.
    origins: Vec<(usize, Option<NodeId>)>,
}

impl Sql {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), origins: Vec::new() }
    }

    /// Appends HiveQL of Drover's own.
    pub fn push(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    pub fn show(&mut self, value: impl Display) -> &mut Self {
        // Writing to a string cannot fail.
        let _ = write!(self.text, "{value}");
        self
    }

    pub fn name(&mut self, name: &str) -> &mut Self {
        if needs_quotes(name) { self.push(&quote_name(name)) } else { self.push(name) }
    }

    /// Whole lines of comment. Hive would fill in a `${...}` even there.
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
    pub fn line_count(&self) -> u32 {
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

fn count_lines(text: &str) -> u32 {
    text.bytes().filter(|&byte| byte == b'\n').count() as u32
}

fn is_line_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

impl From<String> for Sql {
    fn from(text: String) -> Self {
        Self { text, origins: Vec::new() }
    }
}

/// A string literal.
pub struct Text<T>(pub T);

impl<T: Display> Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char('\'')?;
        let mut escaper = Escaper { out: f, held_backslash: false, after_dollar: false };
        write!(escaper, "{}", self.0)?;
        // Beeline takes `\\'` for an escaped quote, and loses track of where literals end.
        let ending = if escaper.held_backslash { "\\134'" } else { "'" };
        f.write_str(ending)
    }
}

struct Escaper<'a, 'b> {
    out: &'a mut fmt::Formatter<'b>,
    held_backslash: bool,
    after_dollar: bool,
}

impl Write for Escaper<'_, '_> {
    fn write_str(&mut self, mut text: &str) -> fmt::Result {
        while let Some(c) = text.chars().next() {
            if std::mem::take(&mut self.held_backslash) {
                self.out.write_str("\\\\")?;
            }
            let plain = text.bytes().take_while(|byte| matches!(byte, b' '..=b'~') && !b"\\'${".contains(byte)).count();
            let length = plain.max(c.len_utf8());
            match c {
                _ if plain > 0 => self.out.write_str(&text[..plain])?,
                '\\' => self.held_backslash = true,
                '\'' => self.out.write_str("\\'")?,
                '{' if self.after_dollar => self.out.write_str("\\{")?,
                '\n' => self.out.write_str("\\n")?,
                '\r' => self.out.write_str("\\r")?,
                '\t' => self.out.write_str("\\t")?,
                _ if is_line_control(c) => write!(self.out, "\\u{:04X}", c as u32)?,
                _ => self.out.write_char(c)?,
            }
            self.after_dollar = c == '$';
            text = &text[length..];
        }
        Ok(())
    }
}

/// The literal that begins a guard's message. As the pattern of `'' RLIKE` it stops the statement, and Java quotes it.
pub fn fault(node: &str, message: impl Display) -> String {
    Text(format_args!("{GUARD_PREFIX}{node}] {message}").to_string().replace(is_line_control, " ")).to_string()
}

/// An expression for the start of a value, on one line, to quote in a message.
pub fn excerpt(value: impl Display) -> String {
    format!("translate(substr({value}, 1, 200), '\\n\\r', '↵↵')")
}

/// A regular expression that matches just this text.
pub fn verbatim(text: &str) -> String {
    text.chars().flat_map(|c| "\\.[]{}()*+?^$|-&".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// The items with `separator` between them.
pub fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    let mut sql = Sql::default();
    for (index, item) in items.into_iter().enumerate() {
        sql.push(if index == 0 { "" } else { separator }).show(item);
    }
    sql.text
}

//! Notes that lie on the canvas. They live in `layout`, so they change no script.

use drover_compiler::{Document, Value};
use ecow::EcoString;

use super::command::Command;
use super::geometry::{Point, Rect};
use super::placement::{self, layout_path, layout_value};

const PREFIX: &str = "note.";
pub const LINE_HEIGHT: f64 = 16.0;
const LETTERS: f64 = 28.0;
/// The rest of a long note shows only in its form.
const LINES: usize = 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Note {
    pub key: EcoString,
    pub at: Point,
    pub text: EcoString,
}

impl Note {
    pub fn new(document: &Document, at: Point) -> Self {
        Self { key: placement::fresh_key(document, PREFIX), at, text: EcoString::new() }
    }

    pub fn store(&self) -> Command {
        let fields = [("at", layout_value(self.at)), ("text", self.text.as_str().into())];
        Command::Set(layout_path(&self.key), Value::object(fields))
    }

    /// Broken here, since a picture has no browser to do it.
    pub fn lines(&self) -> Vec<&str> {
        let mut lines: Vec<_> = self.text.split('\n').flat_map(broken).take(LINES + 1).collect();
        lines.iter_mut().skip(LINES).for_each(|last| *last = "…");
        lines
    }

    pub fn bounds(&self) -> Rect {
        Rect::new(self.at, Point::new(220.0, (self.lines().len() + 1) as f64 * LINE_HEIGHT))
    }
}

/// About how many small Latin letters a character is wide.
pub fn width(c: char) -> f64 {
    match c {
        '\u{1100}'.. => 2.0,
        _ if c.is_uppercase() || matches!(c, 'm' | 'w') => 1.25,
        _ => 1.0,
    }
}

fn broken(paragraph: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(paragraph);
    std::iter::from_fn(move || {
        let (text, mut used) = (rest.take()?, 0.0);
        let overflows = |c| {
            used += width(c);
            used > LETTERS
        };
        let Some(end) = text.find(overflows) else { return Some(text) };
        let end = if text[end..].starts_with(' ') { end } else { text[..end].rfind(' ').map_or(end, |at| at + 1) };
        rest = Some(text[end..].trim_start_matches(' '));
        Some(text[..end].trim_end())
    })
}

pub fn all(document: &Document) -> Vec<Note> {
    let note = |(key, value): &(EcoString, Value)| {
        let text = value.get("text").text().unwrap_or_default().as_ref().into();
        Some(Note { key: key.clone(), at: placement::point(value.get("at"))?, text })
    };
    placement::extras(document, PREFIX).filter_map(note).collect()
}

pub fn find(document: &Document, key: &str) -> Option<Note> {
    all(document).into_iter().find(|note| note.key == key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_break_at_spaces_or_else_anywhere() {
        let text = format!("Ask the finance team before changing this.\n\n{}", "航".repeat(15));
        let note = Note { text: text.into(), ..Note::default() };
        assert_eq!(note.lines(), ["Ask the finance team before", "changing this.", "", &"航".repeat(14), "航"]);
    }
}

use ecow::EcoString;

use super::Component;
use crate::check::{Node, Place, Relation};
use crate::diagnostic::{Problem, Span};
use crate::plan::{Engine, Op, Schema};
use crate::spec::{Field, Shape};
use crate::syntax::statements::{Part, parts};
use crate::syntax::strings::{Piece, pieces};

pub static SCRIPT: Component = Component {
    kind: "script",
    title: "Script",
    help: "Statements that run as they are written, on the node's `engine`. `after` gives them their place.",
    inputs: 0..=0,
    gives_rows: false,
    fields: &[
        Field::new("text", "Text", Shape::Code, "HiveQL or Pig Latin. `${name}` is a parameter's text.").required()
    ],
    lower,
};

fn lower(node: &mut Node) -> Relation {
    let (engine, place) = (node.field("engine"), node.field("text"));
    if !engine.is_set() {
        node.report().add(engine, Problem::missing_field("engine"));
    }
    // Pig gets the whole text, since its blocks hold semicolons.
    let is_split = node.plan().engine == Engine::Hive;
    let source = place.text().unwrap_or_default();
    let (mut statements, mut comment, mut text) = (Vec::new(), EcoString::new(), String::new());
    // The length of `text` without the comments and semicolons at its end.
    let mut end = 0;
    for (part, range) in parts(&source, is_split).chain([(Part::End, 0..0)]) {
        let raw = &source[range.clone()];
        match part {
            Part::Unclosed => node.report().add(place.at(Span::new(range)), Problem::unclosed_quote(&raw[..1])),
            Part::Comment if end == 0 => comment.push_str(&[raw.trim_start_matches(['-', '#']).trim(), "\n"].concat()),
            // Hive itself knows no comments that begin with `#`.
            Part::Comment => text.extend(["--", &raw.strip_prefix("--").unwrap_or(raw).replace("${", "$ {")]),
            Part::Semicolon if !is_split => text.push(';'),
            Part::Semicolon | Part::End => {
                if end > 0 {
                    statements.push((std::mem::take(&mut comment), text[..end].trim_start().into()));
                }
                (text, end) = (String::new(), 0);
            }
            Part::Code | Part::Quoted => {
                text.push_str(&filled(node, place, raw, range.start, part == Part::Quoted));
                end = if raw.trim().is_empty() { end } else { text.trim_end().len() };
            }
        }
    }
    node.push(Op::Script(statements), &[], Schema::default());
    Relation::lost()
}

/// A piece of one statement, with its parameters' values.
pub fn fragment(node: &mut Node, place: Place) -> String {
    let (source, mut text) = (place.text().unwrap_or_default(), String::new());
    for (part, range) in parts(&source, true) {
        let (raw, at) = (&source[range.clone()], place.at(Span::new(range.clone())));
        match part {
            Part::Unclosed => node.report().add(at, Problem::unclosed_quote(&raw[..1])),
            Part::Semicolon => node.report().add(at, Problem::stray_character(raw)),
            Part::Code | Part::Quoted => text.push_str(&filled(node, place, raw, range.start, part == Part::Quoted)),
            Part::Comment | Part::End => {}
        }
    }
    text.trim().into()
}

/// A part of the text, which begins at `start`, with its parameters' values.
fn filled(node: &mut Node, field: Place, raw: &str, start: usize, is_quoted: bool) -> String {
    let mut text = String::new();
    for piece in pieces(raw) {
        let range = match piece {
            Piece::Text(plain) => {
                text.push_str(plain);
                continue;
            }
            Piece::Parameter(_, range) | Piece::Unclosed(range) => range,
        };
        let place = field.at(Span::new(start + range.start..start + range.end));
        let value = node.fill(&raw[range], place).unwrap_or_default();
        let is_safe = match is_quoted {
            true => !value.contains(|c: char| "'\"`\\$".contains(c) || c.is_control() && c != '\t'),
            false => {
                let makes_comment = ["-", &value].concat()[usize::from(!text.ends_with('-'))..].contains("--");
                !makes_comment && value.chars().all(|c| c.is_alphanumeric() || "_-./:".contains(c))
            }
        };
        if !is_safe && !node.is_open(&value) {
            node.report().add(place, Problem::unsafe_in_script(&value));
        }
        text.push_str(&value.replace("\t", "\\t"));
    }
    text
}

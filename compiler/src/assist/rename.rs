//! Renames a column or a parameter wherever it is named.

use std::ops::Range;

use ecow::{EcoString, eco_format};

use super::tokens::is_keyword;
use crate::check::{self, Report};
use crate::components::is_own_folder;
use crate::spec::{self, Shape};
use crate::syntax::strings::{Piece, pieces};
use crate::syntax::{self, DYE, Syntax, quote_name, unquote_name};
use crate::{Document, Key, Path, Span, Value};

/// The places that name one column. They are found once, and serve for each keystroke of its new name.
///
/// The column's name is dyed where it is given, and the workflow checked. So the components themselves tell how far the
/// name goes, and which of two like names an expression means.
pub struct ColumnRename {
    /// A field, its text, and where that has the name. Without ranges, it is just the name.
    mentions: Vec<(Path, String, Vec<Range<usize>>)>,
    /// The joins that give the column and another of its name as one, and will give them as two.
    pub joins: Vec<EcoString>,
}

impl ColumnRename {
    /// `None` unless the field at `path` names a column, or could, and that column has a name so far.
    pub fn of(document: &Document, path: &Path) -> Option<Self> {
        let old = name_at(document, path)?;
        let mut dyed = document.clone();
        dyed.set(path, format!("{old}{DYE}").as_str().into());
        let Report { mentions: mut places, merging_joins: joins, .. } = check::trace(&dyed);
        places.retain(|(other, _)| other != path);
        let mut mentions = Vec::<(Path, String, Vec<Range<usize>>)>::new();
        let mut positions = foldhash::HashMap::default();
        for (path, span) in places {
            let position = *positions.entry(path.to_string()).or_insert(mentions.len());
            if position == mentions.len() {
                let text = document.root().at(&path).text().unwrap_or_default().into();
                mentions.push((path, text, Vec::new()));
            }
            mentions[position].2.extend(span.map(Span::range));
        }
        for (.., ranges) in &mut mentions {
            ranges.sort_by_key(|range| range.start);
            ranges.dedup();
        }
        Some(Self { mentions, joins })
    }

    /// The new value of each field that names the column. A blank name leaves them as they were.
    pub fn edits(&self, new: &str) -> Vec<(Path, Value)> {
        let new = Some(unquote_name(new.trim())).filter(|new| !new.is_empty());
        let spelled = |new: &str| if is_keyword(new) { eco_format!("`{new}`") } else { quote_name(new) };
        let edit = |(path, text, ranges): &(Path, String, Vec<Range<usize>>)| {
            let mut text = text.clone();
            match &new {
                Some(new) if ranges.is_empty() => text = new.to_string(),
                Some(new) => ranges.iter().rev().for_each(|range| text.replace_range(range.clone(), &spelled(new))),
                None => {}
            }
            (path.clone(), text.as_str().into())
        };
        self.mentions.iter().map(edit).collect()
    }
}

fn name_at(document: &Document, path: &Path) -> Option<EcoString> {
    let own = document.root().at(path).text().map(|name| EcoString::from(unquote_name(name.trim())));
    let own = own.filter(|name| !name.is_empty());
    match &path[..] {
        [_, _, Key::Field(field)] if matches!(&**field, "bag" | "position") => own,
        [_, _, Key::Field(list), _] if list == "names" => own,
        [item @ .., Key::Field(field)]
            if field == "name"
                && matches!(item, [_, _, Key::Field(list), _] if matches!(&**list, "columns" | "partitionKeys")) =>
        {
            // An output that is a column has that column's name.
            own.or_else(|| {
                let source = document.root().at(item).get("expr").text()?;
                let span = match syntax::parse_expression(&source).ok()? {
                    ast if ast.syntax == Syntax::Name => ast.span,
                    syntax::Ast { syntax: Syntax::Member(span), .. } => span,
                    _ => return None,
                };
                Some(unquote_name(source.get(span.range())?).into())
            })
        }
        _ => None,
    }
}

/// Moves the parameter `old` to the name `new`, and changes each `${old}` in the nodes.
pub fn rename_parameter(document: &mut Document, old: &str, new: &str) {
    let parameters = Path::default().then("parameters");
    if let Some(declaration) = document.remove(&parameters.then(old)) {
        document.set(&parameters.then(new), declaration);
    }
    for (name, node) in document.clone().nodes() {
        for field in spec::fields_of(node).filter(|it| !matches!(it.shape, Shape::Prose | Shape::Sources)) {
            let is_hidden = |name: &str| is_own_folder(node, field.name, name.trim());
            // With a prefix, a name always means the parameter.
            let hole = format!("${{{}{new}}}", if is_hidden(new) { "hivevar:" } else { "" });
            let is_old = |name: &str| !is_hidden(name) && name.rsplit(':').next().is_some_and(|it| it.trim() == old);
            replace_in(document, Path::node(name).then(field.name), node.get(field.name), &is_old, &hole);
        }
    }
}

fn replace_in(document: &mut Document, path: Path, value: &Value, is_old: &dyn Fn(&str) -> bool, hole: &str) {
    for (index, item) in value.items().iter().enumerate() {
        replace_in(document, path.then(index), item, is_old, hole);
    }
    for (key, entry) in value.entries() {
        replace_in(document, path.then(key.as_str()), entry, is_old, hole);
    }
    let Some(text) = value.as_str() else { return };
    let ranges = pieces(text).filter_map(|piece| match piece {
        Piece::Parameter(name, range) if is_old(name) => Some(range),
        _ => None,
    });
    let mut renamed = text.to_owned();
    Vec::from_iter(ranges).into_iter().rev().for_each(|range| renamed.replace_range(range, hole));
    if renamed != text {
        document.set(&path, renamed.as_str().into());
    }
}

//! Renames a column or a parameter wherever it is named.

use std::ops::Range;

use ecow::{EcoString, eco_format};

use super::tokens::is_keyword;
use crate::plan::{NodeInfo, Plan};
use crate::spec::{self, Shape};
use crate::syntax::strings::{Piece, pieces};
use crate::syntax::{self, DYE, Syntax, quote_name, unquote_name};
use crate::{Document, Key, Options, Path, Span, Value, check};

/// The places that name one column. They are found once, and serve for each keystroke of its new name.
///
/// The column's name is dyed where it is given, and the workflow checked. So the components themselves tell how far the
/// name goes, and which of two like names an expression means.
pub struct ColumnRename {
    old: EcoString,
    /// A field, its text, and where that has the name. Without ranges, it is just the name.
    mentions: Vec<(Path, String, Vec<Range<usize>>)>,
    /// The joins that give the column and another of its name as one, and will give them as two.
    pub joins: Vec<EcoString>,
}

impl ColumnRename {
    /// `None` unless the field at `path` names a column, or could, and that column has a name so far.
    pub fn of(document: &Document, path: &Path) -> Option<Self> {
        let old = name_at(document, path)?;
        let named = |name: EcoString| {
            let mut changed = document.clone();
            changed.set(path, name.as_str().into());
            changed
        };
        let mut places = check::mentions(&named(eco_format!("{old}{DYE}")));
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
        let mut rename = Self { old, mentions, joins: Vec::new() };
        let new = eco_format!("{}_{:x}", rename.old, u32::from(DYE));
        let mut renamed = named(new.clone());
        rename.edits(&new).into_iter().for_each(|(path, value)| renamed.set(&path, value));
        let [before, after]: [Plan; 2] = [document, &renamed].map(|it| check::check(it, &Options::default()).0);
        let growth = |node: usize| after.nodes[node].rows.width.saturating_sub(before.nodes[node].rows.width);
        let is_first =
            |&(node, info): &(usize, &NodeInfo)| growth(node) > 0 && info.needs.iter().all(|&it| growth(it) == 0);
        rename.joins = before.nodes.iter().enumerate().filter(is_first).map(|(_, info)| info.name.clone()).collect();
        Some(rename)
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
        let is_own_folder = |field: &str| {
            let is_jar = spec::component_of(node).is_some_and(|it| it.is_map_reduce() && !node.get("jar").is_null());
            let owner = if old == "output" {
                "columns"
            } else if old.starts_with("input") {
                "inputs"
            } else {
                ""
            };
            is_jar && matches!(field, "args" | "settings") && !node.get(owner).items().is_empty()
        };
        let filled = spec::fields_of(node).filter(|it| !matches!(it.shape, Shape::Prose | Shape::Sources));
        for field in filled.filter(|field| !is_own_folder(field.name)) {
            replace_in(document, Path::node(name).then(field.name), node.get(field.name), old, new);
        }
    }
}

fn replace_in(document: &mut Document, path: Path, value: &Value, old: &str, new: &str) {
    for (index, item) in value.items().iter().enumerate() {
        replace_in(document, path.then(index), item, old, new);
    }
    for (key, entry) in value.entries() {
        replace_in(document, path.then(key.as_str()), entry, old, new);
    }
    let Some(text) = value.as_str() else { return };
    let is_old = |name: &str| name.rsplit(':').next().is_some_and(|bare| bare.trim() == old);
    let ranges = pieces(text).filter_map(|piece| match piece {
        Piece::Parameter(name, range) if is_old(name) => Some(range),
        _ => None,
    });
    let mut renamed = text.to_owned();
    Vec::from_iter(ranges).into_iter().rev().for_each(|range| renamed.replace_range(range, &format!("${{{new}}}")));
    if renamed != text {
        document.set(&path, renamed.as_str().into());
    }
}

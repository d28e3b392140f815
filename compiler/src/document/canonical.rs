//! The canonical file: fields in the order of their specs, names sorted, and a column a line.

use super::Value;
use crate::spec::{self, Field, Shape};

pub fn print(root: &Value) -> String {
    let mut out = String::new();
    write(&mut out, root, Shape::Record(spec::WORKFLOW), 0);
    out.push('\n');
    out
}

type Member<'a> = (Option<&'a str>, &'a Value, Shape);

fn write(out: &mut String, value: &Value, shape: Shape, depth: usize) {
    if let Some(text) = long_text(value, shape) {
        let lines = Value::list(text.split('\n').map(Value::from));
        return match lines.items() {
            [line] => write(out, line, Shape::Any, depth),
            _ => write(out, &lines, Shape::List(&Shape::Prose), depth),
        };
    }
    let [open, close] = match value {
        Value::List(_) => ['[', ']'],
        Value::Object(_) => ['{', '}'],
        _ => return out.push_str(&serde_json::to_string(value).unwrap_or_default()),
    };
    let members = members(value, shape);
    let tall = is_tall(value, shape);
    let gap = |out: &mut String, depth: usize| match tall {
        true => out.extend(std::iter::once("\n").chain(std::iter::repeat_n("  ", depth))),
        false if open == '{' && !members.is_empty() => out.push(' '),
        false => {}
    };
    out.push(open);
    for (index, &(key, member, shape)) in members.iter().enumerate() {
        if index > 0 {
            out.push_str(if tall || open == '{' { "," } else { ", " });
        }
        gap(out, depth + 1);
        if let Some(key) = key {
            write(out, &key.into(), Shape::Any, depth);
            out.push_str(": ");
        }
        write(out, member, shape, depth + 1);
    }
    gap(out, depth);
    out.push(close);
}

fn long_text(value: &Value, shape: Shape) -> Option<std::borrow::Cow<'_, str>> {
    matches!((shape, value), (Shape::Expression | Shape::Prose | Shape::Code, Value::Text(_) | Value::List(_)))
        .then(|| value.text())?
}

/// Whether each member takes a line. Length plays no part, so that an edit changes only its own line.
fn is_tall(value: &Value, shape: Shape) -> bool {
    if let Some(text) = long_text(value, shape) {
        return text.contains('\n');
    }
    let members = members(value, shape);
    let one_a_line =
        matches!(shape, Shape::Node | Shape::Map(_) | Shape::Sources | Shape::List(Shape::Record(_) | Shape::Prose));
    let is_file = matches!(shape, Shape::Record([Field { name: "$schema", .. }, ..]));
    members.iter().any(|&(_, member, shape)| one_a_line || is_file || is_tall(member, shape))
}

fn members(value: &Value, shape: Shape) -> Vec<Member<'_>> {
    let fields: Vec<&Field> = match shape {
        Shape::Record(fields) => fields.iter().collect(),
        Shape::Node => spec::fields_of(value).collect(),
        _ => Vec::new(),
    };
    let inner = match shape {
        Shape::List(inner) | Shape::PerInput(inner) | Shape::Map(inner) => *inner,
        Shape::Sources => Shape::Code,
        _ => Shape::Any,
    };
    let rank = |key: &str| fields.iter().position(|field| field.name == key);
    let entries = value
        .entries()
        .iter()
        .map(|(key, member)| (Some(key.as_str()), member, rank(key).map_or(inner, |rank| fields[rank].shape)));
    let mut members: Vec<Member> = value.items().iter().map(|item| (None, item, inner)).chain(entries).collect();
    members.sort_by_key(|(key, ..)| key.and_then(rank).unwrap_or(usize::MAX));
    members
}

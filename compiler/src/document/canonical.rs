//! The canonical file: fields in the order of their specs, names sorted, and a column a line.

use std::borrow::Cow;

use serde::Serialize;

use super::Value;
use crate::spec::{self, Field, Shape};

pub fn print(root: &Value) -> String {
    let mut out = Vec::new();
    write(&mut out, root, Shape::Record(spec::WORKFLOW), 0);
    out.push(b'\n');
    String::from_utf8(out).expect("JSON is UTF-8")
}

struct Member<'a> {
    /// Its place in the list, or its field's in the spec. Those with none come last.
    rank: usize,
    key: Option<&'a str>,
    value: &'a Value,
    shape: Shape,
}

fn write(out: &mut Vec<u8>, value: &Value, shape: Shape, depth: usize) {
    match long_text(value, shape) {
        Some(text) if text.contains('\n') => {
            let lines = Value::list(text.split('\n').map(Value::from));
            return write(out, &lines, Shape::List(&Shape::Prose), depth);
        }
        Some(text) => return write_plain(out, &*text),
        None => {}
    }
    let [open, close] = match value {
        Value::List(_) => *b"[]",
        Value::Object(_) => *b"{}",
        _ => return write_plain(out, value),
    };
    let mut members = Vec::from_iter(members(value, shape));
    members.sort_unstable_by_key(|member| (member.rank, member.key));
    let tall = is_tall(value, shape);
    let gap = |out: &mut Vec<u8>, depth: usize| match tall {
        true => out.extend(std::iter::once(b'\n').chain(std::iter::repeat_n(b' ', 2 * depth))),
        false if open == b'{' && !members.is_empty() => out.push(b' '),
        false => {}
    };
    out.push(open);
    for (index, member) in members.iter().enumerate() {
        if index > 0 {
            out.extend(if tall || open == b'{' { "," } else { ", " }.as_bytes());
        }
        gap(out, depth + 1);
        if let Some(key) = member.key {
            write_plain(out, key);
            out.extend(b": ");
        }
        write(out, member.value, member.shape, depth + 1);
    }
    gap(out, depth);
    out.push(close);
}

fn write_plain(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    serde_json::to_writer(out, value).expect("memory takes any text or number");
}

fn long_text(value: &Value, shape: Shape) -> Option<Cow<'_, str>> {
    matches!((shape, value), (Shape::Expression | Shape::Prose | Shape::Code, Value::Text(_) | Value::List(_)))
        .then(|| value.text())?
}

/// Whether each member takes a line. Length plays no part, so that an edit changes only its own line.
fn is_tall(value: &Value, shape: Shape) -> bool {
    if let Some(text) = long_text(value, shape) {
        return text.contains('\n');
    }
    let one_a_line =
        matches!(shape, Shape::Node | Shape::Map(_) | Shape::Sources | Shape::List(Shape::Record(_) | Shape::Prose));
    let is_file = matches!(shape, Shape::Record([Field { name: "$schema", .. }, ..]));
    members(value, shape).any(|member| one_a_line || is_file || is_tall(member.value, member.shape))
}

fn members(value: &Value, shape: Shape) -> impl Iterator<Item = Member<'_>> {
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
    let items = value.items().iter().zip(0..).map(move |(value, rank)| Member { rank, key: None, value, shape: inner });
    items.chain(value.entries().iter().map(move |(key, value)| {
        let rank = fields.iter().position(|field| field.name == key).unwrap_or(usize::MAX);
        Member { rank, key: Some(key), value, shape: fields.get(rank).map_or(inner, |field| field.shape) }
    }))
}

//! Checks values against their specs: known fields, required fields, and the right kind of JSON in each.

use super::{Place, Report};
use crate::components::Component;
use crate::diagnostic::{Edit, Problem, nearest};
use crate::document::Value;
use crate::spec::{self, Field, Shape};

pub fn check_node(report: &mut Report, node: Place, component: Option<&Component>) {
    match (node.value, component) {
        (Value::Object(_), Some(component)) => check_fields(report, node, spec::NODE.iter().chain(component.fields)),
        (Value::Object(_), None) => report.add(node.get("kind"), Problem::missing_field("kind")),
        _ => report.add(node, Problem::wrong_shape("an object")),
    }
}

pub fn check(report: &mut Report, place: Place, shape: Shape) {
    let is_scalar = matches!(place.value, Value::Text(_) | Value::Number(_) | Value::Flag(_));
    let wanted = match (shape, place.value) {
        (Shape::Any | Shape::Node, _) | (Shape::Flag, Value::Flag(_)) => return,
        (Shape::Count | Shape::Fraction, Value::Number(_) | Value::Text(_)) => return,
        (Shape::ChoiceOr(words, _), _) if is_scalar => return check_choice(report, place, words),
        (Shape::ChoiceOr(_, other), _) => return check(report, place, *other),
        (Shape::Type | Shape::Characters | Shape::NodeName, Value::Text(_)) => return,
        (Shape::Text | Shape::Prose | Shape::Code | Shape::Expression, _) if is_scalar => return,
        (Shape::Argument | Shape::Jar | Shape::MainClass, _) if is_scalar => return,
        (Shape::Sources, _) => return check(report, place, Shape::Map(&Shape::Code)),
        (Shape::Prose | Shape::Code | Shape::Expression, Value::List(lines))
            if lines.iter().all(|line| line.as_str().is_some()) =>
        {
            return;
        }
        (Shape::Choice(words), _) if is_scalar => return check_choice(report, place, words),
        (Shape::List(inner), Value::List(_)) => return place.items().for_each(|item| check_item(report, item, *inner)),
        (Shape::PerInput(inner), Value::List(_)) => {
            return place.items().filter(|item| !item.value.is_null()).for_each(|item| check(report, item, *inner));
        }
        (Shape::Map(Shape::Any | Shape::Node), Value::Object(_)) => return,
        (Shape::Map(inner), Value::Object(_)) => {
            return place.entries().for_each(|(_, entry)| check(report, entry, *inner));
        }
        (Shape::Record(fields), Value::Object(_)) => return check_fields(report, place, fields.iter()),
        (Shape::Flag, _) => "true or false",
        (Shape::Count, _) => "a whole number",
        (Shape::Fraction, _) => "a number",
        (Shape::List(_) | Shape::PerInput(_), _) => "a list",
        (Shape::Map(_) | Shape::Record(_), _) => "an object",
        _ => "text",
    };
    report.add(place, Problem::wrong_shape(wanted));
}

fn check_item(report: &mut Report, item: Place, shape: Shape) {
    // A blank input is a port with nothing wired to it, which the graph reports.
    if item.is_set()
        || matches!((shape, item.value), (Shape::List(_), Value::List(_)) | (Shape::Argument, Value::Text(_)))
    {
        check(report, item, shape);
    } else if !matches!(shape, Shape::NodeName) {
        report.add_fixable(item, Problem::empty_item(), Some(Edit::Remove));
    }
}

fn check_choice(report: &mut Report, place: Place, words: &[&str]) {
    if !words.iter().any(|word| place.is(word)) {
        let typed = place.value.text().unwrap_or_default();
        let first_word = typed.split([' ', '_']).next().unwrap_or("");
        let fix = nearest(&typed, words.iter().copied()).or_else(|| nearest(first_word, words.iter().copied()));
        let problem = Problem::unknown_choice(&typed, format_args!("`{}`", words.join("`, `")));
        report.add_fixable(place, problem, fix.map(|word| Edit::Replace(word.into())));
    }
}

fn check_fields<'a>(report: &mut Report, record: Place, fields: impl Iterator<Item = &'a Field> + Clone) {
    let mut misspelt = Vec::new();
    for (key, place) in record.entries() {
        match fields.clone().find(|field| field.name == key) {
            Some(_) if place.value.is_null() => {}
            Some(field) => check(report, place, field.shape),
            None => {
                let absent = fields.clone().map(|field| field.name).filter(|name| record.value.get(name).is_null());
                let meant = nearest(key, absent);
                misspelt.extend(meant);
                let known = fields.clone().map(|field| field.name).collect::<Vec<_>>().join("`, `");
                let fix = meant.map_or(Edit::Remove, |name| Edit::RenameField(name.into()));
                report.add_fixable(place, Problem::unknown_field(key, known), Some(fix));
            }
        }
    }
    for field in fields.filter(|field| field.required && !misspelt.contains(&field.name)) {
        if !record.get(field.name).is_set() {
            report.add(record.get(field.name), Problem::missing_field(field.name));
        }
    }
}

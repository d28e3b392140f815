//! What Group and CoGroup share.

use ecow::{EcoString, eco_format};

use super::columns::{self, Columns};
use crate::check::{Node, Place, Relation, Rest, Scope, unused_name};
use crate::diagnostic::{Edit, Problem};
use crate::plan::{Expr, Grouping, Kind, Op, OperatorId};
use crate::spec::{Field, Shape};
use crate::syntax::is_class_name;
use crate::types::{Family, Type, coercion};
use crate::{Column, limits};

pub const KEYS: Shape = Shape::List(&Shape::Expression);
pub const USING: Field = Field::new(
    "using",
    "Using",
    Shape::Choice(&["collected", "merge"]),
    "A hint for Pig. It is left out, since text files cannot serve it.",
)
.advanced();
pub const PARTITIONER: Field =
    Field::new("partitioner", "Partitioner", Shape::Text, "For Pig: the Java class that gives each key its reducer.")
        .advanced();
pub const PARALLEL: Field =
    Field::new("parallel", "Parallel", Shape::Count, "For Pig: the number of reducers.").advanced();

/// What the node says about one of its inputs.
pub struct Input<'a> {
    pub keys: Place<'a>,
    pub bag: EcoString,
    pub named_at: Place<'a>,
    pub is_inner: bool,
}

pub fn lower<'a>(node: &mut Node<'a>, inputs: &[Input<'a>]) -> Relation {
    let mut keys: Vec<Vec<Expr>> = inputs.iter().enumerate().map(|(side, it)| bind_keys(node, side, it.keys)).collect();
    let mut columns = key_columns(node, inputs, &keys);
    for list in &mut keys {
        list.resize_with(columns.list.len(), Expr::broken);
        for (key, column) in list.iter_mut().zip(&columns.list).filter(|(_, it)| it.data_type != Type::Unknown) {
            *key = columns::fitted(std::mem::replace(key, Expr::broken()), column, true);
        }
    }
    let mut operators = Vec::new();
    for (side, input) in inputs.iter().enumerate() {
        let (operator, bag) = rows(node, side, &mut keys[side]);
        if bag == Type::Unknown {
            columns.rest = Rest::Lost;
        }
        columns.add(input.bag.clone(), Expr::leaf(Kind::Null, bag), input.named_at);
        // An input that is not wired has no name for its bag.
        columns.may_repeat |= input.bag.is_empty();
        operators.push(operator);
    }
    let Columns { list, rest, .. } = columns.finish(node);
    leave_out_using(node);
    let inner = inputs.iter().map(|input| input.is_inner).collect();
    let grouping = Grouping { keys, inner, partitioner: partitioner(node), parallel: parallel(node) };
    let grouped = node.push(Op::Group(Box::new(grouping)), &operators, list.into_iter().collect());
    Relation { rest, ..grouped }
}

fn bind_keys(node: &mut Node, side: usize, list: Place) -> Vec<Expr> {
    let scope = Scope::of(&node.inputs[side..=side]);
    let key = |place: Place| {
        let key = node.expression(place, scope);
        node.report().require_key(place, "A group", &key.data_type);
        if key.data_type == Type::Void { key.cast(&Type::String) } else { key }
    };
    list.items().take(limits::COLUMNS + 1).map(key).collect()
}

/// Named after the first input's keys, with the types that hold every input's.
fn key_columns<'a>(node: &mut Node<'a>, inputs: &[Input<'a>], keys: &[Vec<Expr>]) -> Columns<'a> {
    let mut columns = Columns::with_capacity(keys[0].len() + inputs.len());
    for ((key, place), number) in keys[0].iter().zip(inputs[0].keys.items()).zip(1..) {
        let name = Scope::of(&node.inputs[..1]).own_name(key);
        let numbered = || if keys[0].len() == 1 { "key".into() } else { eco_format!("key_{number}") };
        columns.add(name.unwrap_or_else(numbered), Expr::leaf(Kind::Null, key.data_type.clone()), place);
        if key.is_broken() {
            columns.rest = Rest::Lost;
        }
    }
    for ((input, own), (name, _)) in inputs.iter().zip(keys).zip(node.inputs).skip(1) {
        if own.len() != keys[0].len() && !name.is_empty() {
            let problem = Problem::key_counts(node.inputs[0].0, keys[0].len(), name, own.len());
            node.report().add(input.keys, problem);
            continue;
        }
        for ((column, key), place) in columns.list.iter_mut().zip(own).zip(input.keys.items()) {
            column.data_type = coercion::union(&column.data_type, &key.data_type).unwrap_or_else(|| {
                node.report().add(place, Problem::cannot_compare(&column.data_type, &key.data_type));
                Type::Unknown
            });
        }
    }
    columns
}

/// The operator that gives an input's rows, and the type of a bag of them.
fn rows(node: &mut Node, side: usize, keys: &mut [Expr]) -> (OperatorId, Type) {
    let (mut input, place) = (node.unordered(&node.inputs[side].1), node.field("inputs").item(side));
    node.require_all_columns(input.rest);
    if let Some(column) = input.columns().iter().find(|column| column.data_type.is(Family::INTERVAL)) {
        let what = format!("Column `{}` of a bag", column.name);
        node.report().add(place, Problem::complex_not_allowed(what, &column.data_type));
    }
    let width = input.width;
    let mut fields = input.columns().to_vec();
    // A field needs a type, and any value can be text. The keys still read the columns as they were.
    let engine = node.plan().engine;
    if node.is_sound() && fields.iter().any(|field| engine.needs_type(&field.data_type)) {
        let as_field = |(index, field): (usize, &mut Column)| {
            if engine.needs_type(&field.data_type) {
                field.data_type = Type::String;
            }
            input.column(index).cast(&field.data_type)
        };
        let exprs = fields.iter_mut().enumerate().map(as_field).chain(keys.iter().cloned()).collect();
        let mut list = fields.clone();
        for (index, key) in keys.iter_mut().enumerate() {
            list.push(Column { name: unused_name("key", &list), data_type: key.data_type.clone() });
            *key = Expr::column(width + index, &key.data_type);
        }
        input = node.project(&input, list, exprs);
    }
    let bag = Type::bag(&fields);
    if bag.is_too_large() {
        node.report().add(place, Problem::too_deep(limits::NESTING));
    }
    (input.operator, if bag.is_too_large() || node.inputs[side].1.rest != Rest::None { Type::Unknown } else { bag })
}

fn leave_out_using(node: &mut Node) {
    let place = node.field("using");
    let needs = [("collected", "keeps each key within one split"), ("merge", "can seek in files sorted by the keys")];
    if let Some((word, need)) = needs.into_iter().find(|(word, _)| place.is(word)) {
        let why = format!("it takes a loader that {need}, and Pig's loader of text is not one");
        node.report().add_fixable(place, Problem::hint_left_out(word, why), Some(Edit::Remove));
    }
}

fn partitioner(node: &mut Node) -> Option<EcoString> {
    let place = node.field("partitioner");
    let class = EcoString::from(place.text()?.trim());
    if !is_class_name(&class) {
        node.report().add(place, Problem::bad_class_name(&class));
    }
    Some(class)
}

/// Pig takes 0 to leave the choice to it.
fn parallel(node: &mut Node) -> Option<u32> {
    node.count(node.field("parallel")).filter(|&count| count > 0)
}

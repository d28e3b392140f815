use ecow::{EcoString, eco_format};

use super::Component;
use super::columns::Columns;
use crate::check::{Node, Place, Relation, Rest, Scope};
use crate::diagnostic::Problem;
use crate::plan::{Engine, Expr, Kind, Op};
use crate::spec::{Field, Shape};
use crate::syntax::unquote_name;
use crate::types::Family;
use crate::{Type, functions};

pub static EXPLODE: Component = Component {
    kind: "explode",
    title: "Explode",
    help: "Gives a row for each item of an array, a map or a bag, with the item's columns after the input's.",
    inputs: 1..=1,
    gives_rows: true,
    fields: &[
        Field::new("expr", "Expression", Shape::Expression, "Such as a bag's name, or `split(tags, ',')`.").required(),
        Field::new(
            "names",
            "Names",
            Shape::List(&Shape::Text),
            "One for each new column. By default the fields' names, `item`, or `key` and `value`.",
        ),
        Field::new("outer", "Outer", Shape::Flag, "Keeps a row that has no items, with nulls for them."),
        Field::new("position", "Position", Shape::Text, "Names a column that counts each row's items from 0."),
    ],
    lower,
};

fn lower(node: &mut Node) -> Relation {
    let (scope, place, position) = (Scope::of(node.inputs), node.field("expr"), node.field("position"));
    let expr = exploded(node, place, scope);
    let mut columns = Columns::with_capacity(node.input().width + 2);
    columns.add_sides(scope, 0..1, node.fields);
    let mut input = node.unordered(node.input());
    if input.width < input.schema.len() {
        input = node.project(&input, columns.list.clone(), columns.exprs.clone());
    }
    if let Some(name) = given_name(position) {
        columns.add(name, Expr::leaf(Kind::Null, Type::Int), position);
    }
    match item_columns(node, place, &expr) {
        Some(items) => {
            let owner = scope.own_name(&expr).unwrap_or_else(|| node.name());
            add_items(node, &mut columns, items, &owner);
        }
        None => columns.rest = Rest::Lost,
    }
    let Columns { list, rest, .. } = columns.finish(node);
    let is_whole = expr.data_type == Type::Unknown && !node.field("names").is_set();
    let explode = Op::Explode { expr, outer: node.field("outer").value.is_true(), position: position.is_set() };
    let rows = Relation { rest, ..node.push(explode, &[input.operator], list.into_iter().collect()) };
    if !is_whole || !node.is_sound() {
        return rows;
    }
    // Beside fields that it may not know, Pig knows the type of none.
    let columns = rows.columns().iter().map(|column| crate::Column { data_type: Type::Unknown, ..column.clone() });
    let exprs = (0..rows.width).map(|index| Expr::column(index, &Type::Unknown));
    node.project(&rows, columns.collect(), exprs.collect())
}

/// A call of `explode` is its argument, where that gives the same columns.
fn exploded(node: &mut Node, place: Place, scope: Scope) -> Expr {
    let mut expr = node.expression_or_table_call(place, scope);
    let is_plain = |it: &Type| it.is(Family::ARRAY | Family::MAP) && it.item_fields().is_empty();
    match (&expr.kind, &expr.operands[..]) {
        (Kind::Opaque { name, .. }, [only]) if name == "explode" && is_plain(&only.data_type) => {
            expr.operands.remove(0)
        }
        _ => expr,
    }
}

fn given_name(place: Place) -> Option<EcoString> {
    Some(unquote_name(place.text()?.trim()).as_ref().into())
}

/// The usual names and the types of the columns that an item of `expr` gives.
fn item_columns(node: &mut Node, place: Place, expr: &Expr) -> Option<Vec<(EcoString, Type)>> {
    let (names, is_pig) = (node.field("names"), node.plan().engine == Engine::Pig);
    if let (Kind::Opaque { name, .. }, Type::Unknown, true) = (&expr.kind, &expr.data_type, names.is_set())
        && (!is_pig || functions::is_table_function(name))
    {
        let position = node.field("position");
        if is_pig {
            node.report().add(place, Problem::pig_refuses(format_args!("`{name}`"), "it is HiveQL"));
        } else if position.is_set() {
            node.report().add(position, Problem::cannot_go_together("position", format_args!("`{name}`")));
        }
        let is_text = name == "json_tuple" || name == "parse_url_tuple";
        return Some(vec![("item".into(), if is_text { Type::String } else { Type::Unknown }); names.items().len()]);
    }
    match &expr.data_type {
        Type::Unknown if is_pig && names.is_set() => Some(vec![("item".into(), Type::Unknown); names.items().len()]),
        Type::Unknown if is_pig => Some(vec![("item".into(), Type::record([]))]),
        _ if !node.require_known_type(place, expr) => None,
        Type::Array(item) if item.is(Family::STRUCT) => Some(expr.data_type.item_fields().to_vec()),
        Type::Array(item) => Some(vec![("item".into(), (**item).clone())]),
        Type::Map(entry) => Some(vec![("key".into(), entry.0.clone()), ("value".into(), entry.1.clone())]),
        other => {
            node.report().add(place, Problem::wrong_type("What is exploded", Family::ARRAY | Family::MAP, other));
            None
        }
    }
}

fn add_items<'a>(node: &mut Node<'a>, columns: &mut Columns<'a>, items: Vec<(EcoString, Type)>, owner: &str) {
    let names = node.field("names");
    if names.is_set() && names.items().len() != items.len() {
        let usual: Vec<&str> = items.iter().map(|(name, _)| name.as_str()).collect();
        node.report().add(names, Problem::name_count(names.items().len(), items.len(), usual.join("`, `")));
        columns.rest = Rest::Lost;
        return;
    }
    for (index, (usual, data_type)) in items.into_iter().enumerate() {
        // A bag from a Group has fields that are named like its keys.
        let free = || if node.input().find(&usual).is_some() { eco_format!("{owner}_{usual}") } else { usual.clone() };
        let place = if names.is_set() { names.item(index) } else { names };
        columns.add(given_name(place).unwrap_or_else(free), Expr::leaf(Kind::Null, data_type), place);
    }
}

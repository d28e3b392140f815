use std::collections::BTreeSet;

use ecow::{EcoString, eco_format};

use super::vocabulary::*;
use crate::syntax::is_plain_word;

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    scalar("array([item, ...])", &[ANY], |it| Some(Type::array(item_type(it)?)), "An array of the items. `a[0]` is the first."),
    scalar("map([key, value, ...])", &[ANY], map, "A map of the pairs. `m[key]` is a value."),
    scalar("struct(value, ...)", &[ANY], numbered_struct, "A struct with the fields `col1`, `col2` and so on."),
    scalar("named_struct(name, value, ...)", &[ANY], named_struct, "A struct of the pairs. `s.name` is a field."),
    scalar("str_to_map(text[, pair_regex, key_regex])", &[TEXT, role(TEXT, Role::Regex), role(TEXT, Role::Regex)], |_| Some(Type::map(Type::String, Type::String)), "A map from text such as `a:1,b:2`."),
    scalar("size(collection)", &[of(Family::ARRAY.or(Family::MAP))], INT, "The number of items, or -1 for null."),
    scalar("map_keys(map)", &[MAP], |it| Some(Type::array(part(it, 0))), "Its keys."),
    scalar("map_values(map)", &[MAP], |it| Some(Type::array(part(it, 1))), "Its values."),
    scalar("array_contains(array, item)", &[ARRAY, ANY], |it| holds_item(it).then_some(Type::Boolean), "Whether it holds the item, which must be of its items' type."),
    scalar("sort_array(array)", &[ARRAY], FIRST, "In ascending order."),
    scalar("sort_array_by(array, field, ...)", &[ARRAY, TEXT], sorted_by, "Structs in the order of their fields. A last argument may be `DESC`."),
    scalar("array_min(array)", &[ARRAY], |it| Some(part(it, 0)), "The smallest item."),
    scalar("array_max(array)", &[ARRAY], |it| Some(part(it, 0)), "The largest item."),
    scalar("array_distinct(array)", &[ARRAY], FIRST, "Without repeated items."),
    scalar("array_slice(array, start, length)", &[ARRAY, WHOLE, WHOLE], FIRST, "A part of it. Positions start at 0."),
    scalar("array_join(array, separator[, null_text])", &[ARRAY, SCALAR, SCALAR], STRING, "Its items as one text."),
    scalar("array_remove(array, item)", &[ARRAY, ANY], |it| FIRST(it).filter(|_| holds_item(it)), "Without that item."),
    scalar("array_union(array, other)", &[ARRAY, ARRAY], |it| common(it), "The items of either, once each."),
    scalar("array_intersect(array, other)", &[ARRAY, ARRAY], |it| common(it), "The items of both, once each."),
    scalar("array_except(array, other)", &[ARRAY, ARRAY], |it| common(it), "The items that the other lacks, once each."),
];

fn part(operands: &[Expr], index: usize) -> Type {
    operands[0].data_type.parts().get(index).map_or(Type::Unknown, |&part| part.clone())
}

fn holds_item(operands: &[Expr]) -> bool {
    let (item, sought) = (part(operands, 0), &operands[1].data_type);
    item == *sought || item.is_vague() || *sought == Type::Unknown
}

fn sorted_by(operands: &[Expr]) -> Option<Type> {
    let Type::Struct(fields) = part(operands, 0) else { return None };
    let is_known = |name: &str| {
        ["asc", "desc"]
            .into_iter()
            .chain(fields.iter().map(|(field, _)| field.as_str()))
            .any(|it| it.eq_ignore_ascii_case(name) && is_plain_word(name))
    };
    FIRST(operands).filter(|_| operands[1..].iter().all(|name| name.as_text().map_or(name.reads_columns(), is_known)))
}

fn item_type<'a>(items: impl IntoIterator<Item = &'a Expr>) -> Option<Type> {
    common(items).map(|item| if item == Type::Void { Type::String } else { item })
}

fn map(operands: &[Expr]) -> Option<Type> {
    let key = item_type(operands.iter().step_by(2))
        .filter(|key| key.fits(Family::SCALAR) && operands.len().is_multiple_of(2))?;
    Some(Type::map(key, item_type(operands.iter().skip(1).step_by(2))?))
}

fn numbered_struct(operands: &[Expr]) -> Option<Type> {
    Some(Type::record(
        operands.iter().zip(1..).map(|(value, number)| (eco_format!("col{number}"), value.data_type.clone())),
    ))
}

fn named_struct(operands: &[Expr]) -> Option<Type> {
    let field = |pair: &[Expr]| {
        let name = pair[0].as_text().filter(|name| is_plain_word(name))?;
        Some((name.to_lowercase().into(), pair.get(1)?.data_type.clone()))
    };
    let fields: Vec<(EcoString, Type)> = operands.chunks(2).map(field).collect::<Option<_>>()?;
    let mut names = BTreeSet::new();
    fields.iter().all(|(name, _)| names.insert(name.clone())).then(|| Type::record(fields))
}

use foldhash::HashSet;

use super::vocabulary::*;

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    lenient("array", &[Part], |it| Ok(Value::Array(it.values.into()))),
    lenient("map", &[Part], |it| Ok(Value::map(it.values.chunks_exact(2).map(|pair| (pair[0].clone(), pair[1].clone()))))),
    lenient("struct", &[Given], |it| Ok(Value::Struct(it.values.into()))),
    lenient("named_struct", &[Given], |it| Ok(Value::Struct(it.values.iter().skip(1).step_by(2).cloned().collect()))),
    lenient("str_to_map", &[Text], text_to_map),
    lenient("size", &[Given], |it| if it[0].is_null() { give(-1) } else { give(it[0].items().len() + it[0].entries().len()) }),
    lenient("map_keys", &[Given], |it| Ok(Value::array(it[0].entries().iter().map(|(key, _)| key.clone())))),
    lenient("map_values", &[Given], |it| Ok(Value::array(it[0].entries().iter().map(|(_, value)| value.clone())))),
    lenient("array_contains", &[Given], |it| give(!it[1].is_null() && it[0].items().contains(&it[1]))),
    strict("sort_array", &[Given], |it| sorted(it, Value::cmp)),
    strict("sort_array_by", &[Given], sorted_by_fields),
    strict("array_min", &[Given], |it| give(it[0].items().iter().filter(|item| !item.is_null()).min().cloned())),
    strict("array_max", &[Given], |it| give(it[0].items().iter().filter(|item| !item.is_null()).max().cloned())),
    strict("array_distinct", &[Given], |it| different(it[0].items())),
    lenient("array_slice", &[Given], slice),
    lenient("array_join", &[Given], join),
    lenient("array_remove", &[Given], remove),
    strict("array_union", &[As::Result], |it| different(it[0].items().iter().chain(it[1].items()))),
    strict("array_intersect", &[As::Result], |it| shared(it, true)),
    strict("array_except", &[As::Result], |it| shared(it, false)),
];

fn text_to_map(call: &Call) -> Outcome<Value> {
    let (pairs, keys) = (call.session.regex(call.text_or(1, ","))?, call.session.regex(call.text_or(2, ":"))?);
    let mut all = if call[0].is_null() { Vec::new() } else { pairs.split(call.text(0), usize::MAX)? };
    while !call.text(0).is_empty() && all.last() == Some(&"") {
        all.pop();
    }
    let entry = |pair| keys.split(pair, 2).map(|parts| (parts[0].into(), parts.get(1).copied().into()));
    Ok(Value::map(all.into_iter().map(entry).collect::<Outcome<Vec<_>>>()?))
}

fn sorted(call: &Call, order: impl Fn(&Value, &Value) -> std::cmp::Ordering) -> Outcome<Value> {
    let mut items = call[0].items().to_vec();
    items.sort_by(order);
    Ok(Value::array(items))
}

fn sorted_by_fields(call: &Call) -> Outcome<Value> {
    let mut names: Vec<String> = call.values[1..].iter().map(|name| name.text().to_lowercase()).collect();
    let has_several = names.len() > 1;
    let direction = names.pop_if(|last| has_several && matches!(last.trim(), "asc" | "desc"));
    let place = |name: &String| {
        let place = call.returns.item_fields().iter().position(|(own, _)| own == name);
        place.ok_or_else(|| fails(format_args!("The items have no field {name}")))
    };
    let places = names.iter().map(place).collect::<Outcome<Vec<_>>>()?;
    sorted(call, |a, b| {
        let [a, b] = [a, b].map(|item| places.iter().map(|&place| item.items().get(place).unwrap_or(&Value::Null)));
        if direction.as_ref().is_some_and(|it| it.trim() == "desc") { b.cmp(a) } else { a.cmp(b) }
    })
}

fn different<'a>(items: impl IntoIterator<Item = &'a Value>) -> Outcome<Value> {
    let mut seen = HashSet::default();
    Ok(Value::array(items.into_iter().filter(|item| seen.insert(*item)).cloned()))
}

fn shared(call: &Call, is_in_both: bool) -> Outcome<Value> {
    let others = HashSet::from_iter(call[1].items());
    different(call[0].items().iter().filter(|item| others.contains(item) == is_in_both))
}

/// One that reaches past the end is empty.
fn slice(call: &Call) -> Outcome<Value> {
    let (items, start, length) = (call[0].items(), call.int(1), call.int(2));
    match (&call[1], &call[2]) {
        _ if items.is_empty() => Ok(call[0].clone()),
        (Value::Int(_), Value::Int(_)) if start.saturating_add(length) > items.len() as i64 => {
            Ok(Value::Array([].into()))
        }
        (Value::Int(0..), Value::Int(0..)) => Ok(Value::Array(items[start as usize..][..length as usize].into())),
        _ => Err(fails("array_slice cannot take a negative number or null")),
    }
}

/// Whether Java's spelling of the value depends on how Hive holds it.
fn is_spelled_oddly(data_type: &Type) -> bool {
    matches!(data_type, Type::Decimal(..) | Type::Char(_) | Type::Binary | Type::Struct(_) | Type::Map(_))
}

fn join(call: &Call) -> Outcome<Value> {
    let shown =
        call[0].items().iter().map(|item| if item.is_null() { &call[2] } else { item }).filter(|it| !it.is_null());
    match (call[0].items(), call[1].to_string()) {
        ([], _) => Ok(Value::Null),
        _ if let Some(odd) = call.types.iter().find(|it| it.holds(&mut { is_spelled_oddly })) => {
            Err(lacks(format_args!("array_join of {odd}")))
        }
        _ if call[1].is_null() => Err(fails("array_join cannot take null as its separator")),
        (items, separator) => {
            crate::session::ensure_room(items.len().saturating_mul(separator.len() + call[2].text().len()))?;
            give(Vec::from_iter(shown.map(Value::to_string)).join(&separator))
        }
    }
}

fn remove(call: &Call) -> Outcome<Value> {
    match call[0].items() {
        [] => Ok(call[0].clone()),
        items => give((!call[1].is_null()).then(|| Value::array(items.iter().filter(|it| **it != call[1]).cloned()))),
    }
}

use std::borrow::Cow;

use super::vocabulary::*;
use crate::java::is_space;
use crate::java::json::Json;
use crate::stop::excerpt;
use crate::values::fit::Spelling;

pub const FUNCTIONS: &[Function] = &[strict("get_json_object", &[Text], at_path), strict("json_read", &[Text], read)];

fn at_path(call: &Call) -> Outcome<Value> {
    let document = call.session.documents.get(call.text(0), || Json::parse(call.text(0)))?;
    give(document.as_ref().as_ref().and_then(|document| follow(document, call.text(1))?.plain()))
}

fn follow<'a>(document: &'a Json, path: &str) -> Option<Cow<'a, Json>> {
    let steps = path.strip_prefix('$')?;
    let wants_list = steps.starts_with('[') || steps.starts_with(".[");
    match document {
        Json::List(_) | Json::Object(_) if steps.is_empty() => return Some(Cow::Borrowed(document)),
        Json::List(_) if wants_list => {}
        Json::Object(_) if !wants_list && steps.starts_with('.') => {}
        _ => return None,
    }
    let mut found = Cow::Borrowed(document);
    for (number, step) in steps.strip_prefix('.').unwrap_or(steps).split('.').enumerate() {
        let has_key = number > 0 || !wants_list;
        found = match found {
            Cow::Borrowed(json) => take_step(json, step, has_key)?,
            Cow::Owned(json) => Cow::Owned(take_step(&json, step, has_key)?.into_owned()),
        };
    }
    Some(found)
}

/// A key, which in a list is that of each item, and then any indexes.
fn take_step<'a>(json: &'a Json, step: &str, has_key: bool) -> Option<Cow<'a, Json>> {
    let is_in_key = |c: char| c.is_ascii_alphanumeric() || "_-:".contains(c) || is_space(c);
    let key = step.split(|c| !is_in_key(c)).next().filter(|key| !key.is_empty());
    let is_index = |index: &&str| *index == "*" || !index.is_empty() && index.bytes().all(|it| it.is_ascii_digit());
    let mut indexes = step.split('[').skip(1).filter_map(|it| Some(it.split_once(']')?.0)).filter(is_index).peekable();
    let whole = match json {
        _ if !has_key => Cow::Borrowed(json),
        Json::List(items) => {
            let spread = |it: &'a Json| if let Json::List(items) = it { items } else { std::slice::from_ref(it) };
            let members = Vec::from_iter(items.iter().filter_map(|item| item.member(key?)).flat_map(spread).cloned());
            Cow::Owned((!members.is_empty()).then_some(Json::List(members))?)
        }
        _ => Cow::Borrowed(json.member(key?)?),
    };
    if indexes.peek().is_none() {
        return Some(whole);
    }
    let found = indexes.fold(vec![&*whole], |found, index| match index {
        "*" => found.into_iter().flat_map(Json::items).collect(),
        _ => found.into_iter().filter_map(|list| list.items().get(index.parse::<usize>().ok()?)).collect(),
    });
    match found[..] {
        [] => None,
        [only] => Some(Cow::Owned(only.clone())),
        _ => Some(Cow::Owned(Json::List(found.into_iter().cloned().collect()))),
    }
}

/// Only JSON that fits its type, since Hive makes odd things of the rest.
fn read(call: &Call) -> Outcome<Value> {
    match Json::parse(call.text(0))? {
        _ if call.text(0).trim().is_empty() => Ok(Value::Null),
        Some(json) => typed(call, &json, call.returns),
        None => Err(fails(format_args!("json_read met text that is no JSON: {}", excerpt(call.text(0))))),
    }
}

fn typed(call: &Call, json: &Json, to: &Type) -> Outcome<Value> {
    let unfit = || lacks(format_args!("json_read of {} as {to}", excerpt(&json.to_string())));
    Ok(match (json, to) {
        (Json::Null, _) => Value::Null,
        (Json::List(items), Type::Array(item)) => {
            Value::Array(items.iter().map(|it| typed(call, it, item)).collect::<Outcome<_>>()?)
        }
        (Json::Object(members), Type::Map(entry)) => {
            let pair = |(key, value): &(_, Json)| {
                Ok((typed(call, &Json::Text(Clone::clone(key)), &entry.0)?, typed(call, value, &entry.1)?))
            };
            Value::map(members.iter().map(pair).collect::<Outcome<Vec<_>>>()?)
        }
        (Json::Object(members), Type::Struct(fields)) => {
            let mut values = vec![Value::Null; fields.len()];
            for (key, value) in members {
                let place = fields.iter().position(|(name, _)| name.eq_ignore_ascii_case(key)).ok_or_else(unfit)?;
                values[place] = typed(call, value, &fields[place].1)?;
            }
            Value::Struct(values.into())
        }
        (Json::Word(_) | Json::Text(_), _) if to.parts().is_empty() && *to != Type::Binary => {
            let value = Spelling::of(to, false, call.session)?.read(&json.plain().unwrap_or_default())?;
            value.filter(|it| !it.is_null()).ok_or_else(unfit)?
        }
        _ => return Err(unfit()),
    })
}

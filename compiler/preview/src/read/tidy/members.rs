//! Cuts JSON lines. The plan finds a key in another letter case, and keeps a number's digits, by changing the line's
//! text. So escapes, and the same key further inside, are its business.

use drover_compiler::Column;
use drover_compiler::plan::Storage;
use drover_compiler::types::Family;
use ecow::EcoString;
use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::Take;
use crate::java::json::Json;

pub struct Cutter {
    wanted: Vec<Column>,
    /// Of each among them, by its name and by its folded name.
    places: HashMap<EcoString, usize>,
}

/// The same for all that Java may take for one text, if it ignores letter case.
fn folded(text: &str) -> EcoString {
    text.chars().flat_map(char::to_uppercase).flat_map(char::to_lowercase).collect()
}

fn quote_numbers(json: &mut Json) {
    match json {
        Json::Word(word) if !word.starts_with(char::is_alphabetic) => *json = Json::Text(word.clone()),
        Json::List(items) => items.iter_mut().for_each(quote_numbers),
        Json::Object(members) => members.iter_mut().for_each(|(_, value)| quote_numbers(value)),
        _ => {}
    }
}

impl Cutter {
    pub fn new(storage: &Storage, places: &[usize]) -> Self {
        let wanted = Vec::from_iter(places.iter().map(|&place| storage.schema[place].clone()));
        let keys = |(place, column): (usize, &Column)| [(column.name.clone(), place), (folded(&column.name), place)];
        Self { places: wanted.iter().enumerate().flat_map(keys).collect(), wanted }
    }

    fn place(&self, key: &EcoString) -> Option<usize> {
        let is_folded = || key.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
        self.places.get(key).or_else(|| if is_folded() { None } else { self.places.get(&folded(key)) }).copied()
    }

    pub fn cut(&self, line: &str, take: Take) -> Option<()> {
        let Json::Object(members) = Json::alone(line)? else { return None };
        let mut found: SmallVec<[Option<Json>; 32]> = smallvec![None; self.wanted.len()];
        let has_escapes = line.contains('\\');
        for (key, mut value) in members {
            let Some(place) = self.place(&key) else { continue };
            let Column { name, data_type } = &self.wanted[place];
            let is_in_doubt = match &value {
                _ if key != *name && (has_escapes || !key.eq_ignore_ascii_case(name)) => true,
                Json::Word(_) => has_escapes && data_type.is(Family::TEXT),
                Json::List(_) | Json::Object(_) => value.has_key(&|key| self.place(key) == Some(place)),
                Json::Text(_) | Json::Null => false,
            };
            let is_text = data_type.is(Family::TEXT) && matches!(value, Json::Word(_));
            if is_text || data_type.holds(&mut |part| part.is(Family::DECIMAL)) {
                quote_numbers(&mut value);
            }
            (!is_in_doubt && found[place].replace(value).is_none()).then_some(())?;
        }
        found.iter().try_for_each(|value| take(value.as_ref().and_then(Json::plain).as_deref()))
    }
}

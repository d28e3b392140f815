use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};

use super::vocabulary::*;
use crate::java::charsets::Charset;
use crate::java::printf::printf;
use crate::java::{from_units, is_space, units, url};
use crate::session::ensure_room;
use crate::stop::excerpt;

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    strict("concat", &[Text], |it| joined(it.values.iter().map(Value::text).collect(), "")),
    lenient("concat_ws", &[Given], separated),
    strict("length", &[Bytes], |it| give(if let Value::Binary(bytes) = &it[0] { bytes.len() } else { it.text(0).chars().count() })),
    strict("character_length", &[Bytes], |it| give(it[0].bytes().iter().filter(|byte| *byte & 0xc0 != 0x80).count())),
    strict("octet_length", &[Bytes], |it| give(it[0].bytes().len())),
    strict("upper", &[Text], |it| give(it.text(0).to_uppercase())),
    strict("lower", &[Text], |it| give(it.text(0).to_lowercase())),
    strict("initcap", &[Text], |it| give(it.text(0).to_lowercase().split_inclusive(is_space).map(capitalized).collect::<String>())),
    strict("trim", &[Text], |it| give(it.text(0).trim_matches(|c| it.text_or(1, " ").contains(c)))),
    strict("ltrim", &[Text], |it| give(it.text(0).trim_start_matches(|c| it.text_or(1, " ").contains(c)))),
    strict("rtrim", &[Text], |it| give(it.text(0).trim_end_matches(|c| it.text_or(1, " ").contains(c)))),
    strict("lpad", &[Text, Int, Text], |it| padded(it, |text, padding| [padding, text])),
    strict("rpad", &[Text, Int, Text], |it| padded(it, |text, padding| [text, padding])),
    strict("substr", &[Bytes, Given], substring),
    lenient("substring_index", &[Text, Text, Int], up_to_separator),
    strict("instr", &[Text], |it| give(it.text(0).find(it.text(1)).filter(|_| !it.text(0).is_empty()).map_or(0, |at| units(&it.text(0)[..at]).len() + 1))),
    lenient("locate", &[Text, Text, Int], |it| give((!it[0].is_null() && !it[1].is_null()).then(|| position(it.text(1), it.text(0), if it.values.len() > 2 { it.int(2) - 1 } else { 0 })))),
    strict("find_in_set", &[Text], |it| give(it.text(1).split(',').position(|item| item == it.text(0)).map_or(0, |index| index + 1))),
    lenient("field", &[Given], field),
    lenient("elt", &[Int, Text], |it| give(usize::try_from(it.int(0)).ok().filter(|index| *index > 0).map(|index| it[index].clone()))),
    strict("replace", &[Text], replace),
    strict("translate", &[Text], |it| give(it.text(0).chars().filter_map(|c| it.text(1).chars().position(|from| from == c).map_or(Some(c), |index| it.text(2).chars().nth(index))).collect::<String>())),
    strict("reverse", &[Text], |it| give(it.text(0).chars().rev().collect::<String>())),
    strict("repeat", &[Text, Int], |it| repeated(it.text(0), it.int(1))),
    strict("space", &[Int], |it| repeated(" ", it.int(0))),
    strict("split", &[Text], |it| Ok(Value::array(it.session.regex(it.text(1))?.split(it.text(0), usize::MAX)?))),
    lenient("regexp_extract", &[Text, Text, Int], extract),
    strict("regexp_replace", &[Text], |it| give(it.session.regex(it.text(1))?.replace(it.text(0), it.text(2))?)),
    lenient("printf", &[Given], |it| give((!it[0].is_null()).then(|| printf(it.text(0), &it.values[1..], &it.types[1..])).transpose()?)),
    strict("quote", &[Text], |it| give(format!("'{}'", it.text(0).replace('\'', "\\'")))),
    strict("ascii", &[Text], |it| give(it.text(0).bytes().next().unwrap_or(0) as i8)),
    strict("chr", &[Number], character),
    strict("levenshtein", &[Text], distance),
    strict("soundex", &[Text], |it| give(soundex(it.text(0)))),
    strict("encode", &[Text], encode),
    strict("decode", &[Given], decode),
    strict("base64", &[Given], |it| give(STANDARD.encode(it[0].bytes()))),
    strict("unbase64", &[Text], |it| give(from_base64(it.text(0)))),
    strict("hex", &[Given], |it| give(match &it[0] { Value::Int(number) => format!("{number:X}"), Value::Binary(bytes) => hex(bytes), other => hex(other.to_string().as_bytes()) })),
    strict("unhex", &[Text], |it| give(from_hex(it.text(0)))),
    strict("parse_url", &[Text], part_of_url),
];

fn joined(parts: Vec<&str>, separator: &str) -> Outcome<Value> {
    ensure_room(parts.iter().fold(0, |sum, part| sum.saturating_add(part.len() + separator.len())))?;
    give(parts.join(separator))
}

/// A null argument is skipped, but an empty array is empty text, and a null item is the word.
fn separated(call: &Call) -> Outcome<Value> {
    let mut parts = Vec::new();
    for value in call.values[1..].iter().filter(|it| !it.is_null()) {
        match value.items() {
            [] => parts.push(value.text()),
            items => parts.extend(items.iter().map(|item| if item.is_null() { "null" } else { item.text() })),
        }
    }
    if call[0].is_null() { Ok(Value::Null) } else { joined(parts, call.text(0)) }
}

fn capitalized(word: &str) -> String {
    let title = |c: char| match (c, c.to_uppercase()) {
        ('ǆ' | 'ǉ' | 'ǌ' | 'ǳ', _) => char::from_u32(u32::from(c) - 1),
        ('ა'..='ჿ', _) => None,
        (_, mut upper) => upper.next().filter(|_| upper.len() == 0),
    };
    word.chars().enumerate().map(|(index, c)| title(c).filter(|_| index == 0).unwrap_or(c)).collect()
}

fn padded(call: &Call, in_order: fn(Vec<u16>, Vec<u16>) -> [Vec<u16>; 2]) -> Outcome<Value> {
    let (text, length) = (units(call.text(0)), call.int(1).max(0) as usize);
    ensure_room(length)?;
    let padding = call.text(2).encode_utf16().cycle().take(length.saturating_sub(text.len())).collect();
    give((!call.text(2).is_empty()).then(|| from_units(in_order(text, padding).into_iter().flatten().take(length))))
}

fn substring(call: &Call) -> Outcome<Value> {
    let [Ok(start), Ok(length)] = [call.int(1), call.int_or(2, i32::MAX.into())].map(i32::try_from) else {
        return Ok(Value::Null);
    };
    let range = |size: usize| {
        let from = match (start, start.unsigned_abs() as usize) {
            (_, distance) if distance > size => size,
            (..0, distance) => size - distance,
            (_, distance) => distance.saturating_sub(1),
        };
        from..size.min(from.saturating_add(length.max(0) as usize))
    };
    match &call[0] {
        Value::Binary(bytes) => give(bytes[range(bytes.len())].to_vec()),
        Value::Text(text) if text.is_ascii() => give(&text[range(text.len())]),
        other => {
            let all = units(other.text());
            give(from_units(all[range(all.len())].iter().copied()))
        }
    }
}

/// From the end, Hive keeps all but the first character of the separator.
fn up_to_separator(call: &Call) -> Outcome<Value> {
    let (text, separator, count) = (call.text(0), call.text(1), call.int(2));
    let mut places = text.char_indices().map(|(at, _)| at).filter(|at| text[*at..].starts_with(separator));
    let is_empty = |value: &Value| value.text().is_empty();
    match call.values[..2].iter().find(|it| is_empty(it)) {
        Some(null_or_empty) => Ok(null_or_empty.clone()),
        None if call[2].is_null() => Ok(Value::Null),
        None if count == 0 => give(""),
        None if count > 0 => give(places.nth(count as usize - 1).map_or(text, |at| &text[..at])),
        None => give(
            places
                .nth_back((-count) as usize - 1)
                .map_or(text.into(), |at| from_units(text[at..].encode_utf16().skip(1))),
        ),
    }
}

/// In characters from 1, though `start` is in Java's units from 0.
fn position(text: &str, part: &str, start: i64) -> usize {
    let Some(start) = usize::try_from(start).ok().filter(|start| start + part.len() <= text.len()) else { return 0 };
    let mut skipped = 0;
    let is_reached = |(_, c): &(usize, char)| {
        skipped += c.len_utf16();
        skipped - c.len_utf16() >= start
    };
    let from = if part.is_empty() { 0 } else { text.char_indices().find(is_reached).map_or(text.len(), |(at, _)| at) };
    text[from..].find(part).map_or(0, |at| text[..from + at].chars().count() + 1)
}

/// Values of different types are never equal.
fn field(call: &Call) -> Outcome<Value> {
    let kind = |index: usize| std::mem::discriminant(&call.types[index]);
    give(
        (1..call.values.len())
            .find(|&it| !call[0].is_null() && kind(it) == kind(0) && call[it] == call[0])
            .unwrap_or(0),
    )
}

fn replace(call: &Call) -> Outcome<Value> {
    let [text, old, new] = [0, 1, 2].map(|index| call.text(index));
    ensure_room(text.matches(old).count().saturating_mul(new.len()))?;
    if old.is_empty() {
        return give(from_units(
            text.encode_utf16().flat_map(|unit| new.encode_utf16().chain([unit])).chain(new.encode_utf16()),
        ));
    }
    give(text.replace(old, new))
}

fn extract(call: &Call) -> Outcome<Value> {
    if call[0].is_null() || call[1].is_null() {
        return Ok(Value::Null);
    }
    give(
        call.session
            .regex(call.text(1))?
            .extract(call.text(0), if call.values.len() > 2 { call.int_or(2, -1) } else { 1 })?,
    )
}

fn repeated(text: &str, count: i64) -> Outcome<Value> {
    ensure_room(text.len().saturating_mul(count.max(0) as usize))?;
    give(text.repeat(count.max(0) as usize))
}

fn character(call: &Call) -> Outcome<Value> {
    let code = if let Value::Int(code) = call[0] { code as i16 } else { call.double(0) as i32 as i16 };
    give(if call.double(0) < 0.0 || code < 0 { String::new() } else { char::from(code as u8).into() })
}

fn distance(call: &Call) -> Outcome<Value> {
    let (a, b) = (units(call.text(0)), units(call.text(1)));
    call.session.spend(a.len().saturating_mul(b.len()) / 16)?;
    give(strsim::generic_levenshtein(&a, &b))
}

/// `None` for a letter that English lacks.
fn soundex(text: &str) -> Option<String> {
    let digit =
        |c: char| b"01230120022455012623010202".get((c as usize).checked_sub('A' as usize)?).map(|it| char::from(*it));
    let letters = text.chars().filter(|c| c.is_alphabetic()).collect::<String>().to_uppercase();
    let Some(first) = letters.chars().next() else { return Some(String::new()) };
    let (mut code, mut last) = (String::from(first), digit(first)?);
    for letter in letters.chars().skip(1).filter(|c| !matches!(c, 'H' | 'W')) {
        if code.len() == 4 {
            break;
        }
        let own = digit(letter)?;
        code.extend((own != '0' && own != last).then_some(own));
        last = own;
    }
    Some(format!("{code:0<4}"))
}

fn encode(call: &Call) -> Outcome<Value> {
    let words = || format!("{} lacks a character of \"{}\"", call.text(1), excerpt(call.text(0)));
    give(Charset::named(call.text(1))?.encode(call.text(0)).ok_or_else(|| fails(words()))?)
}

fn decode(call: &Call) -> Outcome<Value> {
    match Charset::named(call.text(1))?.decode(call[0].bytes()) {
        (text, false) => give(&*text),
        (text, true) => Err(fails(format_args!("The bytes of \"{}\" are not {}", excerpt(&text), call.text(1)))),
    }
}

/// Takes either alphabet, and skips all else up to the padding.
fn from_base64(text: &str) -> Option<Vec<u8>> {
    let lax = GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::RequireNone);
    let mut digits = text.split('=').next()?.replace('-', "+").replace('_', "/");
    digits.retain(|c| c.is_ascii_alphanumeric() || matches!(c, '+' | '/'));
    digits.truncate(digits.len() - usize::from(digits.len() % 4 == 1));
    GeneralPurpose::new(&base64::alphabet::STANDARD, lax).decode(digits).ok()
}

pub fn hex(bytes: &[u8]) -> String {
    bytes
        .iter()
        .flat_map(|byte| [byte >> 4, byte & 15])
        .map(|digit| char::from(b"0123456789ABCDEF"[usize::from(digit)]))
        .collect()
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    let even = ["", "0"][text.len() % 2].to_owned() + text;
    even.as_bytes()
        .chunks(2)
        .map(|pair| i16::from_str_radix(str::from_utf8(pair).ok()?, 16).ok().map(|it| it as u8))
        .collect()
}

fn part_of_url(call: &Call) -> Outcome<Value> {
    if ["jar:", "mailto:", "jrt:", "jmod:"].iter().any(|it| call.text(0).trim().to_lowercase().starts_with(it)) {
        return Err(lacks(format_args!("parse_url of {}", excerpt(call.text(0)))));
    }
    match (url::part(call.text(0), call.text(1)), &call[2]) {
        (part, Value::Null) => give(part),
        (Some(query), key) if call.text(1) == "QUERY" => {
            let regex = call.session.regex(&format!("(&|^){key}=([^&]*)"))?;
            give(if regex.is_found(&query)? { regex.extract(&query, 2)? } else { None })
        }
        _ => Ok(Value::Null),
    }
}

use std::cmp::Ordering;

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha224, Sha256, Sha384, Sha512};

use super::text::hex;
use super::vocabulary::*;
use crate::values::cast::cast;
use crate::values::{Decimal, time};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    lenient("isnull", &[Given], |it| give(it[0].is_null())),
    lenient("isnotnull", &[Given], |it| give(!it[0].is_null())),
    lenient("nullif", &[As::Result], |it| give((it[0] != it[1]).then(|| it[0].clone()))),
    strict("greatest", &[Given], |it| extreme(it, Ordering::Greater)),
    strict("least", &[Given], |it| extreme(it, Ordering::Less)),
    lenient("assert_true", &[Given], |it| it[0].is_true().then_some(Value::Null).ok_or_else(|| fails("assert_true met a condition that is not true"))),
    lenient("hash", &[Given], |it| hash_of_all(0, it.values.iter().zip(it.types)).map(Into::into)),
    strict("md5", &[Bytes], digest::<Md5>),
    strict("sha1", &[Bytes], digest::<Sha1>),
    strict("sha2", &[Bytes, Int], sha2),
    strict("crc32", &[Bytes], |it| give(i64::from(crc32fast::hash(it[0].bytes())))),
    lenient("mask", &[Given], |it| mask(it, 1, |_, _, _| true)),
    lenient("mask_first_n", &[Given], |it| mask(it, 2, |before, _, n| before < n)),
    lenient("mask_last_n", &[Given], |it| mask(it, 2, |_, after, n| after < n)),
    lenient("mask_show_first_n", &[Given], |it| mask(it, 2, |before, _, n| before >= n)),
    lenient("mask_show_last_n", &[Given], |it| mask(it, 2, |_, after, n| after >= n)),
    strict("mask_hash", &[Given], |it| match (&it[0], &it.types[0]) { (_, Type::Char(_)) => Err(lacks("a mask of a char")), (Value::Text(_), _) => digest::<Sha256>(it), _ => Ok(Value::Null) }),
    strict("uuid", &[], uuid),
    lenient("typeof", &[Given], |it| give(it.types[0].to_string())),
];

/// Text that is no value of the type makes the result null, unless it comes before all that are.
fn extreme(call: &Call, wanted: Ordering) -> Outcome<Value> {
    let mut best = Value::Null;
    for value in call.values {
        match cast(value.clone(), call.returns)? {
            Value::Null if !best.is_null() => return Ok(Value::Null),
            value if best.is_null() || value.cmp(&best) == wanted => best = value,
            _ => {}
        }
    }
    Ok(best)
}

fn digest<D: Digest>(call: &Call) -> Outcome<Value> {
    give(hex(&D::digest(call[0].bytes())).to_lowercase())
}

fn sha2(call: &Call) -> Outcome<Value> {
    match call.int(1) {
        224 => digest::<Sha224>(call),
        0 | 256 => digest::<Sha256>(call),
        384 => digest::<Sha384>(call),
        512 => digest::<Sha512>(call),
        _ => Ok(Value::Null),
    }
}

fn uuid(call: &Call) -> Outcome<Value> {
    call.session.note(NoteKind::Varies, "A run draws other UUIDs");
    let bits = call.session.random.borrow_mut().u128(..) & !(0xf << 76 | 0x3 << 62) | 0x4 << 76 | 0x2 << 62;
    let digits = format!("{bits:032x}");
    give([&digits[..8], &digits[8..12], &digits[12..16], &digits[16..20], &digits[20..]].join("-"))
}

fn mixed(start: i32, parts: impl IntoIterator<Item = i32>) -> i32 {
    parts.into_iter().fold(start, |hash, part| hash.wrapping_mul(31).wrapping_add(part))
}

fn hash_of_all<'a>(start: i32, values: impl Iterator<Item = (&'a Value, &'a Type)>) -> Outcome<i32> {
    Ok(mixed(start, values.map(|(value, data_type)| hash(value, data_type)).collect::<Outcome<Vec<_>>>()?))
}

fn hash(value: &Value, data_type: &Type) -> Outcome<i32> {
    let folded = |bits: u64| (bits >> 32 ^ bits) as i32;
    let parts = data_type.parts();
    Ok(match value {
        Value::Null => 0,
        Value::Boolean(truth) => (*truth).into(),
        Value::Int(number) if *data_type == Type::BigInt => folded(*number as u64),
        Value::Int(number) => *number as i32,
        Value::Float(number) => (if number.is_nan() { f32::NAN } else { *number }).to_bits() as i32,
        Value::Double(number) => folded((if number.is_nan() { f64::NAN } else { *number }).to_bits()),
        Value::Decimal(number) => decimal_hash(number.trimmed()),
        Value::Text(_) | Value::Binary(_) => {
            mixed((*data_type != Type::String).into(), value.bytes().iter().map(|&byte| (byte as i8).into()))
        }
        Value::Date(date) => time::day_number(*date) as i32,
        Value::Array(items) | Value::Struct(items) => hash_of_all(0, items.iter().zip(parts.into_iter().cycle()))?,
        Value::Map(entries) if let [keys, values] = parts[..] => entries
            .iter()
            .try_fold(0_i32, |sum, (key, value)| Ok(sum.wrapping_add(hash(key, keys)? ^ hash(value, values)?)))?,
        // That of a timestamp depends on the zone of the server.
        _ => return Err(lacks(format_args!("the hash of {data_type}"))),
    })
}

fn decimal_hash(number: Decimal) -> i32 {
    let words = [96, 64, 32, 0].map(|shift| (number.units().unsigned_abs() >> shift) as i32);
    mixed(mixed(0, words).wrapping_mul(number.units().signum() as i32), [number.scale().into()])
}

/// `is_hidden` gets the numbers of characters before and after one, and the call's count.
fn mask(call: &Call, first_mark: usize, is_hidden: fn(i64, i64, i64) -> bool) -> Outcome<Value> {
    let marks = call.values.get(first_mark..).unwrap_or_default();
    let text = match &call[0] {
        _ if matches!(call.types[0], Type::Char(_)) => return Err(lacks("a mask of a char")),
        Value::Text(text) if marks.iter().take(4).all(|mark| !mark.text().is_empty()) => text,
        Value::Text(_) => return Err(lacks("a mask with marks that are not text")),
        Value::Int(_) | Value::Date(_) => return Err(lacks(format_args!("a mask of {}", call.types[0]))),
        _ => return Ok(Value::Null),
    };
    let classes = [call.session.regex(r"\p{Lu}")?, call.session.regex(r"\p{Ll}")?, call.session.regex(r"\p{Nd}")?];
    let (units, count) = (crate::java::units(text), call.int_or(1, 4));
    let masked = |(unit, before): (&u16, i64)| {
        let c = char::from_u32((*unit).into()).unwrap_or_default().to_string();
        let class = classes.iter().position(|class| class.is_found(&c) == Ok(true)).unwrap_or(3);
        let mark = marks.get(class).map_or(["X", "x", "n", ""][class], Value::text).encode_utf16().next();
        mark.filter(|_| is_hidden(before, units.len() as i64 - 1 - before, count)).unwrap_or(*unit)
    };
    give(crate::java::from_units(units.iter().zip(0..).map(masked)))
}

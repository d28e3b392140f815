//! Text that Hive's own reader takes apart, with the checks of a strict Read.

use std::borrow::Cow;
use std::rc::Rc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use drover_compiler::Type;
use drover_compiler::plan::format::garbled;
use drover_compiler::plan::{Format, Storage, hazards};
use drover_compiler::types::Family;

use super::{Reading, misfit};
use crate::java::charsets::Charset;
use crate::java::regex::Regex;
use crate::stop::{NoteKind, Outcome, excerpt, fails, lacks};
use crate::values::cast::{cast, parse_whole};
use crate::values::fit::{Spelling, parse_truth, plain_whole};
use crate::values::{Value, time};

pub struct Reader {
    charset: Option<Charset>,
    fields: Vec<Field>,
    /// Whether there is a column that only Hive's reader can take apart.
    has_opaque: bool,
    /// Where each field of the line ends. It is longer than need be.
    ends: Vec<u32>,
}

struct Field {
    place: usize,
    spelling: Spelling,
    is_whole: bool,
    /// The form of a complex value.
    form: Option<Rc<Regex>>,
}

fn is_opaque(data_type: &Type) -> bool {
    data_type.is(Family::COMPLEX | Family::BINARY)
}

impl Reader {
    pub fn new(reading: &Reading) -> Outcome<Self> {
        let Storage { format, schema, .. } = &reading.source.storage;
        let field = |&place: &usize| {
            let to = &schema[place].data_type;
            if to.holds(&mut |part| *part == Type::TimestampLocal) {
                return Err(lacks("a timestamp with local time zone"));
            }
            let form =
                hazards::complex_pattern(to, format, 0).filter(|_| to.is(Family::COMPLEX) && format.escape.is_none());
            let form = form.map(|form| reading.session.regex(&format!("^({form})?$"))).transpose()?;
            Ok(Field {
                place,
                spelling: Spelling::of(to, true, reading.session)?,
                is_whole: to.is(Family::INTEGER),
                form,
            })
        };
        Ok(Self {
            charset: format.encoding.as_deref().map(Charset::named).transpose()?,
            fields: reading.places.iter().map(field).collect::<Outcome<_>>()?,
            has_opaque: schema.iter().any(|column| is_opaque(&column.data_type)),
            ends: Vec::new(),
        })
    }

    /// Gives the number of fields.
    fn cut(&mut self, line: &[u8], format: &Format) -> usize {
        self.ends.resize(self.ends.len().max(line.len() + 1), 0);
        let (separator, mut count) = (format.field_separator as u8, 0);
        if format.escape.is_some() {
            for (end, field) in self.ends.iter_mut().zip(parts(line, format.field_separator, format)) {
                count += 1;
                *end = (field.as_ptr_range().end.addr() - line.as_ptr().addr()) as u32;
            }
            return count;
        }
        // Eight bytes at a time, since fields are too short for memchr to pay.
        const LOW_BITS: u64 = u64::from_le_bytes([0x7f; 8]);
        let (words, rest) = line.as_chunks::<8>();
        for (at, word) in (0..).step_by(8).zip(words) {
            let differences = u64::from_le_bytes(*word) ^ u64::from_le_bytes([separator; 8]);
            let mut found = !(((differences & LOW_BITS) + LOW_BITS) | differences | LOW_BITS);
            while found != 0 {
                self.ends[count] = at + found.trailing_zeros() / 8;
                (count, found) = (count + 1, found & (found - 1));
            }
        }
        for (at, byte) in (words.len() as u32 * 8..).zip(rest) {
            self.ends[count] = at;
            count += usize::from(*byte == separator);
        }
        self.ends[count] = line.len() as u32;
        count + 1
    }

    pub fn take(&mut self, reading: &mut Reading, line: &[u8], number: u64) -> Outcome {
        let (storage, is_strict) = (&reading.source.storage, reading.source.strict);
        let (format, width, null) = (&storage.format, storage.schema.len(), storage.format.null.as_bytes());
        let is_wide = number == 1 && matches!(line, [0xff, 0xfe, _, 0, ..] | [0xfe, 0xff, 0, ..]);
        let decoded = self.charset.map(|charset| charset.decode(line).0);
        let line = decoded.as_deref().map_or(line, str::as_bytes);
        let path = reading.path;
        let fault = |words: &str| {
            fails(format_args!(
                "{words}, in line {number} of {path}. The line: {}",
                excerpt(&String::from_utf8_lossy(line))
            ))
        };
        if is_strict && is_wide {
            return Err(fault(&garbled(format)));
        } else if number == 1 && format.header {
            compare_header(reading, &String::from_utf8_lossy(line));
            return Ok(());
        } else if is_strict && line.is_empty() && width > 1 {
            return Ok(());
        }
        let count = self.cut(line, format);
        let field = |place: usize| match place {
            _ if place >= count => null,
            0 => &line[..self.ends[0] as usize],
            _ => &line[self.ends[place - 1] as usize + 1..self.ends[place] as usize],
        };
        if is_strict && count != width && (count != width + 1 || !field(width).is_empty() && field(width) != null) {
            return Err(fault(&format!("A line has {count} of {width} fields")));
        }
        let is_blank = || {
            (field(0).is_empty() || storage.schema[0].data_type.is(Family::STRUCT))
                && (1..width).all(|it| field(it) == null)
        };
        if is_strict && self.has_opaque && width > 1 && is_blank() {
            return Err(fault(
                "Beside a complex or a binary column, a row of only nulls cannot be told from an empty line",
            ));
        }
        for (Field { place, spelling, is_whole, form }, column) in self.fields.iter().zip(&mut *reading.columns) {
            let (bytes, to) = (field(*place), &spelling.to);
            let value = if bytes == null {
                Value::Null
            } else if *is_whole && let Some(number) = plain_whole(bytes, to) {
                number.into()
            } else if !is_strict {
                lenient(bytes, to, format, 0)?
            } else {
                let plain = unescaped(bytes, format);
                let text = String::from_utf8_lossy(&plain);
                let is_garbled = matches!(text, Cow::Owned(_)) || decoded.is_some() && text.contains('\u{fffd}');
                let value = match form {
                    _ if is_garbled && to.is(Family::TEXT) => return Err(fault(&garbled(format))),
                    Some(form) if !form.is_found(&text)? => None,
                    _ if is_opaque(to) => Some(lenient(bytes, to, format, 0)?),
                    _ => spelling.read(&text)?,
                };
                value.ok_or_else(|| fault(&misfit(&storage.schema[*place], &text)))?
            };
            column.add(value)?;
        }
        reading.rows += 1;
        Ok(())
    }
}

fn compare_header(reading: &Reading, line: &str) {
    let storage = &reading.source.storage;
    let declared = Vec::from_iter(storage.schema.iter().map(|column| column.name.as_str())).join(",");
    let plain = |names: &str| names.strip_suffix(',').unwrap_or(names).to_lowercase().replace(['"', ' '], "");
    if reading.source.strict && plain(&line.replace(storage.format.field_separator, ",")) != plain(&declared) {
        let words = format!("The header of {} is {}, but the columns are {declared}.", reading.path, excerpt(line));
        reading.session.note(NoteKind::Warning, words);
    }
}

/// What lies between the separators that are not escaped.
fn parts<'a>(bytes: &'a [u8], separator: char, format: &Format) -> impl Iterator<Item = &'a [u8]> {
    let (escape, mut is_escaped) = (format.escape, false);
    bytes.split(move |&byte| {
        let was_escaped = is_escaped;
        is_escaped = !was_escaped && Some(char::from(byte)) == escape;
        !was_escaped && char::from(byte) == separator
    })
}

fn unescaped<'a>(bytes: &'a [u8], format: &Format) -> Cow<'a, [u8]> {
    let Some(escape) = format.escape.map(|it| it as u8).filter(|it| bytes.contains(it)) else { return bytes.into() };
    let mut rest = bytes.iter().copied();
    let next = || match rest.next()? {
        byte if byte != escape => Some(byte),
        _ => Some(match rest.next().unwrap_or(escape) {
            b'n' => b'\n',
            b'r' => b'\r',
            other => other,
        }),
    };
    std::iter::from_fn(next).collect()
}

/// As plain Hive reads a field: what does not fit is null. `level` counts the separators around it.
fn lenient(bytes: &[u8], to: &Type, format: &Format, level: usize) -> Outcome<Value> {
    let text = String::from_utf8_lossy(bytes);
    let items = || parts(bytes, format.inner_separator(level), format);
    Ok(match to {
        _ if bytes == format.null.as_bytes() => Value::Null,
        Type::Array(item) => {
            let items = items().filter(|_| !bytes.is_empty());
            Value::Array(items.map(|it| lenient(it, item, format, level + 1)).collect::<Outcome<_>>()?)
        }
        Type::Struct(fields) => {
            let padded = items().chain(std::iter::repeat(format.null.as_bytes()));
            Value::Struct(
                fields
                    .iter()
                    .zip(padded)
                    .map(|((_, to), it)| lenient(it, to, format, level + 1))
                    .collect::<Outcome<_>>()?,
            )
        }
        // A null key is dropped, and of equal keys the first counts.
        Type::Map(entry) => {
            let (mut entries, mut keys) = (Vec::new(), foldhash::HashSet::default());
            for pair in items().filter(|_| !bytes.is_empty()) {
                let key = parts(pair, format.inner_separator(level + 1), format).next().unwrap_or(pair);
                let value = pair.get(key.len() + 1..).unwrap_or(format.null.as_bytes());
                let key = lenient(key, &entry.0, format, level + 2)?;
                if !key.is_null() && keys.insert(key.clone()) {
                    entries.push((key, lenient(value, &entry.1, format, level + 2)?));
                }
            }
            Value::Map(entries.into())
        }
        Type::Binary => {
            let lax = GeneralPurposeConfig::new()
                .with_decode_allow_trailing_bits(true)
                .with_decode_padding_mode(DecodePaddingMode::Indifferent);
            GeneralPurpose::new(&base64::alphabet::STANDARD, lax)
                .decode(bytes)
                .unwrap_or_else(|_| bytes.to_vec())
                .into()
        }
        Type::Boolean => parse_truth(&text).into(),
        Type::Date => time::leading_date(&text).filter(|_| bytes.len() >= 8).into(),
        Type::Timestamp => time::whole_timestamp(&text).filter(|_| bytes.len() >= 8).into(),
        _ if to.is(Family::INTEGER) => parse_whole(&text, to).into(),
        _ if to.is(Family::TEXT) => cast(String::from_utf8_lossy(&unescaped(bytes, format)).as_ref().into(), to)?,
        _ => cast(text.as_ref().into(), to)?,
    })
}

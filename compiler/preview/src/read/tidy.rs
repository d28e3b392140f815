//! A short cut for the lines of CSV that are beyond doubt. Regular expressions take fifty times as long over them.

use std::borrow::Cow;

use drover_compiler::plan::FileKind;
use drover_compiler::plan::parsing::NumberMarks;
use drover_compiler::types::Family;
use ecow::EcoString;
use smallvec::SmallVec;

use super::Reading;
use crate::stop::Outcome;
use crate::values::Value;
use crate::values::fit::{Spelling, plain_whole};

pub struct Tidy {
    separator: u8,
    first_name: EcoString,
    /// The fields that are needed, and then any others that could have the line rejected.
    fields: Vec<(usize, Spelling)>,
    gives_rejects: bool,
}

impl Tidy {
    pub fn of(reading: &Reading) -> Outcome<Option<Self>> {
        let (storage, Some(parsing)) = (&reading.source.storage, &reading.source.parsing) else { return Ok(None) };
        let is_usual = storage.format.kind == FileKind::Csv
            && parsing.dates.is_empty()
            && parsing.numbers == NumberMarks::default();
        let (&[separator], Some(first), true) =
            (storage.format.separator().as_bytes(), storage.schema.first(), is_usual)
        else {
            return Ok(None);
        };
        let needed = if parsing.gives_rejects { &[][..] } else { &reading.places };
        let others = (0..storage.schema.len()).filter(|place| parsing.rejects && !needed.contains(place));
        let field = |place: usize| Ok((place, Spelling::of(&storage.schema[place].data_type, true, reading.session)?));
        let fields = needed.iter().copied().chain(others).map(field).collect::<Outcome<_>>()?;
        Ok(Some(Self {
            separator,
            first_name: first.name.to_lowercase(),
            fields,
            gives_rejects: parsing.gives_rejects,
        }))
    }

    /// Each field with its quotes, unless one is open or has something around it.
    fn cut<'a>(&self, mut rest: &'a str) -> Option<SmallVec<[&'a str; 32]>> {
        let mut fields = SmallVec::new();
        loop {
            let mut end = 0;
            while rest[end..].starts_with('"') {
                end += 2 + rest[end + 1..].find('"')?;
            }
            if end == 0 {
                end = rest
                    .bytes()
                    .position(|byte| byte == self.separator || matches!(byte, b'"' | b'\n'))
                    .unwrap_or(rest.len());
            }
            fields.push(&rest[..end]);
            if end == rest.len() {
                return Some(fields);
            }
            rest = rest[end..].strip_prefix(char::from(self.separator))?;
        }
    }

    /// Whether it has dealt with the line.
    pub fn take(&self, reading: &mut Reading, line: &str) -> Outcome<bool> {
        let storage = &reading.source.storage;
        let Some(fields) = self.cut(line).filter(|fields| fields.len() == storage.schema.len()) else {
            return Ok(false);
        };
        let bare =
            |field: &'_ str| field.trim_matches(|c: char| c.is_whitespace() || matches!(c, '"' | '\u{feff}')).len();
        let may_be_header = fields[0]
            .trim_matches(['"', ' ', '\u{feff}'])
            .chars()
            .flat_map(char::to_lowercase)
            .eq(self.first_name.trim().chars());
        let has_marks = !line.is_ascii() && line.contains(['\u{fffd}', '\u{fdd0}']);
        if may_be_header || has_marks || fields.iter().all(|field| bare(field) == 0) {
            return Ok(false);
        }
        let mut values = SmallVec::<[Value; 32]>::new();
        for (place, spelling) in &self.fields {
            let (field, to) = (fields[*place], &spelling.to);
            let inner = field.strip_prefix('"').map(|inner| &inner[..inner.len() - 1]);
            let text: Cow<str> = inner
                .map_or(field.into(), |it| if it.contains('"') { it.replace("\"\"", "\"").into() } else { it.into() });
            let value = match plain_whole(text.as_bytes(), to) {
                _ if *text == *storage.format.null && (inner.is_none() || !to.is(Family::TEXT)) => Some(Value::Null),
                Some(number) if to.is(Family::INTEGER) => Some(number.into()),
                _ => spelling.read(&text)?,
            };
            let Some(value) = value else { return Ok(false) };
            values.push(value);
        }
        if !self.gives_rejects {
            reading
                .columns
                .iter_mut()
                .zip(values)
                .take(reading.places.len())
                .try_for_each(|(column, value)| column.add(value))?;
            reading.rows += 1;
        }
        Ok(true)
    }
}

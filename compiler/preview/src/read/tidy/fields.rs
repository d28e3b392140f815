//! Cuts CSV and delimited lines.

use drover_compiler::plan::{FileKind, Format, Storage};
use drover_compiler::types::Family;
use ecow::EcoString;
use smallvec::SmallVec;

use super::Take;

pub struct Cutter {
    format: Format,
    separator: Vec<u8>,
    width: usize,
    first_name: EcoString,
    /// The place of each column that is wanted, and whether it is text.
    wanted: Vec<(usize, bool)>,
}

#[derive(Clone, Copy)]
struct Field<'a> {
    /// Without the quotes around it.
    text: &'a str,
    is_quoted: bool,
}

impl Cutter {
    pub fn new(storage: &Storage, places: &[usize]) -> Self {
        Self {
            format: storage.format.clone(),
            separator: storage.format.separator().as_bytes().into(),
            width: storage.schema.len(),
            first_name: storage.schema.first().map(|column| column.name.to_lowercase()).unwrap_or_default(),
            wanted: places.iter().map(|&place| (place, storage.schema[place].data_type.is(Family::TEXT))).collect(),
        }
    }

    /// Whether the separator begins the bytes.
    #[inline]
    fn begins(&self, bytes: &[u8]) -> bool {
        if let [only] = self.separator[..] { bytes.first() == Some(&only) } else { bytes.starts_with(&self.separator) }
    }

    /// The first field, and what follows it.
    fn first<'a>(&self, line: &'a str) -> Option<(Field<'a>, &'a str)> {
        let unpadded = |text: &'a str| match text.starts_with(' ') && !self.separator.contains(&b' ') {
            true => text.trim_start_matches(' '),
            false => text,
        };
        if let (FileKind::Csv, Some(inside)) = (&self.format.kind, unpadded(line).strip_prefix('"')) {
            let mut end = inside.find('"')?;
            while let Some(further) = inside[end..].strip_prefix("\"\"") {
                end += 2 + further.find('"')?;
            }
            return Some((Field { text: &inside[..end], is_quoted: true }, unpadded(&inside[end + 1..])));
        }
        // Fields are too short for memchr to pay.
        let end = (0..line.len()).find(|&at| self.begins(&line.as_bytes()[at..]));
        let (text, rest) = line.split_at(end.unwrap_or(line.len()));
        Some((Field { text, is_quoted: false }, rest))
    }

    pub fn cut(&self, line: &str, take: Take) -> Option<()> {
        let (mut fields, mut rest) = (SmallVec::<[Field; 32]>::new(), line);
        for place in 0..self.width {
            let field;
            let start = if place == 0 { 0 } else { self.begins(rest.as_bytes()).then_some(self.separator.len())? };
            (field, rest) = self.first(&rest[start..])?;
            fields.push(field);
        }
        // One empty last field is not too many.
        ((rest.is_empty() || rest.as_bytes() == self.separator) && !self.is_odd(line, &fields)).then_some(())?;
        self.wanted.iter().try_for_each(|&(place, is_text)| match fields[place] {
            Field { text, is_quoted: true } if text.contains('"') => {
                let text = text.replace("\"\"", "\"");
                take(Some(text.as_str()).filter(|text| is_text || *text != self.format.null))
            }
            Field { text, is_quoted } => take((is_quoted && is_text || text != self.format.null).then_some(text)),
        })
    }

    /// Whether it may be a header or blank, or has an escape or a line feed that may be out of place.
    fn is_odd(&self, line: &str, fields: &[Field]) -> bool {
        let is_filler = |c: char| c.is_whitespace() || matches!(c, '"' | '\u{feff}');
        let is_name = |it: &Field| {
            it.text
                .trim_matches(is_filler)
                .chars()
                .flat_map(char::to_lowercase)
                .eq(self.first_name.trim_matches(is_filler).chars())
        };
        let may_break = |field: &Field| !field.is_quoted && field.text.contains(['"', '\n']);
        fields.first().is_some_and(is_name)
            || fields.iter().all(|field| field.text.chars().all(is_filler))
            || self.format.escape.is_some_and(|escape| line.contains(escape))
            || self.format.line_separator.is_some() && line.contains('\n') && fields.iter().any(may_break)
    }
}

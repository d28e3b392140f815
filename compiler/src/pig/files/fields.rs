//! How a line becomes fields and values, and how values become fields, in the way of Hive's delimited text.

use crate::pig::expr::bags::numbered;
use crate::pig::latin;
use crate::pig::row::Row;
use crate::pig::term::Term;
use crate::plan::{Format, Storage, hazards};
use crate::text::verbatim;
use crate::types::{Family, Type};

fn pattern(c: char) -> String {
    verbatim(c.encode_utf8(&mut [0; 4]))
}

fn replaced(text: Term, pattern: &str, replacement: &str) -> Term {
    Term::call("REPLACE", &[text, Term::text(pattern), Term::text(replacement)])
}

fn part(tuple: &Term, index: usize) -> Term {
    Term::fill("(chararray)#0.$#1", &[tuple.clone(), Term::number(index)])
}

/// The arguments that cut `text` at each separator that is not escaped.
fn parted(text: Term, separator: char, format: &Format) -> [Term; 2] {
    let separator = pattern(separator);
    let Some(escape) = format.escape.map(pattern) else { return [text, Term::text(&separator)] };
    // No line holds a line feed, so one can stand for each of them.
    let marked = replaced(text, &format!("(?s)\\G((?:[^{escape}{separator}]++|{escape}.)*+){separator}"), "$1\n");
    [marked, Term::text("\n")]
}

fn unless_null(text: Term, format: &Format) -> Term {
    Term::fill("(#0 == #1 ? (chararray)null : #0)", &[text, Term::text(&format.null)])
}

/// Null for the null text. A complex value keeps its escapes until it is taken apart.
fn unescaped(text: Term, data_type: &Type, format: &Format) -> Term {
    let unescapes = format.unescapes().into_iter().filter(|_| !data_type.is(Family::COMPLEX));
    unescapes.fold(unless_null(text, format), |text, (regex, plain)| replaced(text, &regex, &plain))
}

impl Row<'_, '_> {
    /// A tuple of the line's fields, which still have their escapes.
    pub(super) fn fields_of(&mut self, line: Term, format: &Format) -> Term {
        self.split(line, format.field_separator, format)
    }

    fn split(&mut self, text: Term, separator: char, format: &Format) -> Term {
        self.named("fields", Term::fill("STRSPLIT(#0, #1, -1)", &parted(text, separator, format)))
    }

    /// Null if it is missing or the null text.
    pub(super) fn field_text(&mut self, fields: &Term, column: usize, storage: &Storage) -> Term {
        let (text, data_type) = (part(fields, column), &storage.schema[column].data_type);
        match storage.is_staging && !data_type.is(Family::TEXT) {
            true => unless_null(text, &storage.format),
            false => unescaped(text, data_type, &storage.format),
        }
    }

    /// A column's value, and for a strict Read the condition under which its text does not fit.
    pub(super) fn field_value(
        &mut self,
        text: Term,
        storage: &Storage,
        column: usize,
        is_strict: bool,
    ) -> (Term, Option<Term>) {
        let (data_type, format) = (&storage.schema[column].data_type, &storage.format);
        if !self.can_spell(data_type, storage) {
            return (text, None);
        }
        if data_type.is(Family::COMPLEX) {
            let form = hazards::complex_pattern(data_type, format, 0).filter(|_| is_strict);
            let misfit = form
                .map(|form| Term::fill("NOT #0 MATCHES #1", &[text.clone(), Term::text(&format!("(?s)(?:{form})?"))]));
            return (self.parse_complex(text, data_type, format, 0), misfit);
        }
        match is_strict {
            true => self.parse_strictly(text, data_type, true),
            // An engine has written it, so it needs no second look.
            false if storage.is_staging && data_type.is(Family::MOMENT) => (text, None),
            false if storage.is_staging && data_type.is(Family::INTEGER | Family::FLOATING | Family::BOOLEAN) => {
                (text.cast(&latin::type_name(data_type)), None)
            }
            false if column >= storage.width() => (self.convert(text, &Type::String, data_type), None),
            false => (self.parse_field(text, data_type), None),
        }
    }

    /// Refuses a type that the files cannot give or take.
    pub(super) fn can_spell(&mut self, data_type: &Type, storage: &Storage) -> bool {
        // The form of a complex value cannot be checked among escapes, but that of staged rows needs no check.
        let is_escaped = storage.format.escape.is_some() && !storage.is_staging;
        if !latin::can_hold(data_type) {
            self.refuse_type(data_type);
        } else if !latin::is_flat(data_type) || data_type.is(Family::COMPLEX) && is_escaped {
            self.refuse(
                format_args!("{data_type} in a file"),
                "it takes apart only arrays, bags and structs of plain values, with no `escape`",
            );
        } else {
            return true;
        }
        false
    }

    fn parse_parts(&mut self, text: Term, types: Vec<&Type>, format: &Format, depth: usize) -> Vec<Term> {
        let fields = self.split(text, format.inner_separator(depth), format);
        let value = |(index, data_type): (usize, &Type)| {
            let value = self.parse_field(unescaped(part(&fields, index), data_type, format), data_type);
            self.field("part", value, "")
        };
        types.into_iter().enumerate().map(value).collect()
    }

    fn parse_complex(&mut self, text: Term, data_type: &Type, format: &Format, depth: usize) -> Term {
        let text = self.share(text);
        let value = match data_type {
            Type::Array(item) => {
                let items = Term::fill("(#0 == '' ? (chararray)null : #0)", std::slice::from_ref(&text));
                let items = parted(items, format.inner_separator(depth), format);
                let texts = Term::fill("(bag{tuple(chararray)})STRSPLITTOBAG(#0, #1, -1)", &items);
                let query = |items: &mut Row| {
                    let text = unescaped(Term::name("$0"), item, format);
                    let values = if item.is(Family::STRUCT) {
                        items.parse_parts(text, item.parts(), format, depth + 1)
                    } else {
                        vec![items.parse_field(text, item)]
                    };
                    vec![Term::name(items.select("", numbered(values)))]
                };
                self.over(texts, 1, Vec::new(), query).remove(0)
            }
            _ => Term::call("TOTUPLE", &self.parse_parts(text.clone(), data_type.parts(), format, depth)),
        };
        Term::fill("(#0 IS NOT NULL ? #1 : #2)", &[text, value, Term::null(data_type)])
    }

    /// A value as it stands in a file, or null for null. `depth` counts the complex values around it.
    pub(super) fn spelled(
        &mut self,
        value: Term,
        data_type: &Type,
        format: &Format,
        depth: usize,
        column: Option<&str>,
    ) -> Term {
        let separator = format.inner_separator(depth).to_string();
        let spelled_parts = |row: &mut Row, values: Vec<Term>, types: Vec<&Type>, depth: usize| {
            let mut texts = Vec::new();
            for (value, data_type) in values.into_iter().zip(types) {
                let text = row.spelled(value, data_type, format, depth, column);
                texts.extend([
                    Term::text(&format.inner_separator(depth - 1).to_string()),
                    row.or(text, Term::text(&format.null)),
                ]);
            }
            Term::concat(&texts[1..])
        };
        match data_type {
            Type::Struct(fields) => {
                let record = self.named("record", value);
                let values = (0..fields.len())
                    .map(|index| Term::fill("#0.$#1", &[record.clone(), Term::number(index)]))
                    .collect();
                let text = spelled_parts(self, values, data_type.parts(), depth + 1);
                let text =
                    if fields.len() == 1 { self.unless_lost(text, [&format.null; 2], None, column) } else { text };
                self.unless_null(&[record], text, &Type::String)
            }
            Type::Array(item) => {
                let (bag, types) = (self.named("bag", value), latin::item_types(data_type));
                let all = self.joined_items(bag.clone(), types.len(), Vec::new(), |items| {
                    let values = (0..types.len()).map(|index| Term::name(format!("${index}"))).collect();
                    Term::concat(&[
                        Term::text(&separator),
                        spelled_parts(items, values, types, depth + 1 + usize::from(item.is(Family::STRUCT))),
                    ])
                });
                let text = Term::fill("(#0 == '' ? '' : SUBSTRING(#0, 1, 2147483647))", &[all]);
                let text = if item.is(Family::STRUCT) {
                    text
                } else {
                    self.unless_lost(text, ["", &format.null], Some(&bag), column)
                };
                self.unless_null(&[bag], text, &Type::String)
            }
            _ => {
                let text = match data_type {
                    Type::Boolean => value.cast("chararray"),
                    Type::Char(length) => {
                        let blanks = Term::text(&" ".repeat((*length).into()));
                        Term::fill(
                            "REGEX_EXTRACT(CONCAT(#0, #1), #2, 0)",
                            &[value, blanks, Term::text(&format!("(?s)\\A.{{{length}}}"))],
                        )
                    }
                    _ => self.text_of(value, data_type),
                };
                let text =
                    column.map_or(text.clone(), |column| self.unless_misread(text, data_type, format, depth, column));
                let escapes = format.escapes().into_iter().filter(|_| data_type.is(Family::TEXT));
                escapes.fold(text, |text, (regex, escaped)| replaced(text, &regex, &escaped))
            }
        }
    }

    /// Stops the run at text that would read back as another value or row.
    fn unless_misread(&mut self, text: Term, data_type: &Type, format: &Format, depth: usize, column: &str) -> Term {
        let class = verbatim(&String::from_iter(hazards::forbidden(data_type, format, depth)));
        let choices = [
            (!class.is_empty()).then(|| format!(".*[{class}].*")),
            hazards::may_equal_null(data_type, format).then(|| verbatim(&format.null)),
        ];
        if choices.iter().all(Option::is_none) {
            return text;
        }
        let (text, choices) =
            (self.share(text), Term::text(&format!("(?s){}", crate::text::joined(choices.into_iter().flatten(), "|"))));
        let excerpt = self.excerpt(text.clone());
        let failure = self.fail(format_args!("Column {column} {}", hazards::MISREAD), &[excerpt]);
        Term::fill("(#0 MATCHES #1 ? #2 : #0)", &[text, choices, failure])
    }

    /// A lone item that is null or empty is written just as a null or an empty value around it is.
    fn unless_lost(&mut self, text: Term, spellings: [&str; 2], bag: Option<&Term>, column: Option<&str>) -> Term {
        let Some(column) = column else { return text };
        let text = self.share(text);
        let is_lone = bag.map_or(Term::literal("true"), |bag| Term::fill("SIZE(#0) == 1L", std::slice::from_ref(bag)));
        let failure = self.fail(format_args!("A value in column {column} {}", hazards::LOST), &[]);
        let [first, second] = spellings.map(Term::text);
        Term::fill("(#0 AND #1 IN (#2, #3) ? #4 : #1)", &[is_lone, text, first, second, failure])
    }
}

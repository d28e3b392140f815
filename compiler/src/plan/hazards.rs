//! Values that delimited text cannot hold: engines write them as they are, and they read back as other values or rows.

use super::{FileKind, Format, Op, OperatorId, Plan, Storage};
use crate::text::{joined, verbatim};
use crate::types::{Family, Type, literal};

/// What a guard says of a column, before the value that stopped the run.
pub const MISREAD: &str =
    "holds a separator, a line break or the null text. Change the format, or give it an escape. The value: ";

/// The same for a complex value.
pub const LOST: &str = "holds a separator, a line break or the null text, or is a null that would be lost.";

/// Whether a value of this type, which is not text, may be spelled with this character.
fn may_spell(data_type: &Type, c: char) -> bool {
    let marks = match data_type {
        Type::Boolean => return c.is_ascii_alphabetic(),
        Type::Float | Type::Double => "-.ENaInfity",
        Type::Date => "-",
        Type::Binary | Type::TimestampLocal => return c.is_ascii_alphanumeric() || "+-/=_: .".contains(c),
        Type::Timestamp => "- :.",
        _ => "-.",
    };
    c.is_ascii_digit() || marks.contains(c)
}

pub fn may_equal_null(data_type: &Type, format: &Format) -> bool {
    match data_type {
        // Escaping doubles the escape, so no text is written as a null that holds one.
        _ if data_type.is(Family::TEXT) => !format.escape.is_some_and(|escape| format.null.contains(escape)),
        Type::Binary => false,
        _ => {
            literal::normalize(&format.null, data_type).is_some()
                || data_type.is(Family::FLOATING) && format.null.parse::<f64>().is_ok()
        }
    }
}

/// The characters that a value of this type may hold, and the files cannot. `depth` counts complex types around it.
pub fn forbidden(data_type: &Type, format: &Format, depth: usize) -> Vec<char> {
    let deeper = ('\u{4}'..='\u{8}').take(2 * depth.saturating_sub(1));
    let inner = [format.item_separator, format.key_separator].into_iter().filter(|_| depth > 0);
    let separators =
        [format.field_separator].into_iter().chain(format.may_be_default.then_some('\u{1}')).chain(inner).chain(deeper);
    match format.escape {
        Some(_) if data_type.is(Family::TEXT) => Vec::new(),
        None if data_type.is(Family::TEXT) => separators.chain(['\n', '\r']).collect(),
        escape => separators.chain(escape).filter(|&c| may_spell(data_type, c)).collect(),
    }
}

/// Whether the plan has itself given the column a form that reads back whole.
pub fn is_encoded(storage: &Storage, column: usize) -> bool {
    storage.is_staging && (storage.format.escape.is_some() || !storage.schema[column].data_type.is(Family::COMPLEX))
}

/// Whether the column comes unchanged from text of the same format, or is a harmless literal.
pub fn is_known_safe(plan: &Plan, output: OperatorId, column: usize, format: &Format) -> bool {
    if format.kind != FileKind::Delimited {
        return true;
    }
    let (id, column) = std::iter::successors(Some((output, column)), |&(id, column)| plan.passed_on(id, column))
        .last()
        .unwrap_or_default();
    match &plan.operators[id].op {
        Op::Scan(source) => {
            let (storage, own) = (&source.storage, &source.storage.format);
            let is_text = storage.schema[column].data_type == Type::String;
            is_text
                && storage.location.is_some()
                && column < storage.width()
                && own.is_plain()
                && own.escape.is_none()
                && (own.field_separator, &own.null, false)
                    == (format.field_separator, &format.null, format.may_be_default)
        }
        op => op
            .computed(column)
            .and_then(|expr| expr.as_text())
            .is_some_and(|text| text != format.null && !text.contains([format.field_separator, '\u{1}', '\n', '\r'])),
    }
}

/// The form of a complex value whose outermost separator is that of `level`, or `None` if any text will do.
pub fn complex_pattern(data_type: &Type, format: &Format, level: usize) -> Option<String> {
    let separator = |level: usize| format.inner_separator(level);
    if !data_type.holds(&mut |part| part.is(Family::STRUCT) || literal::pattern(part, true).is_some()) {
        return None;
    }
    let part = |part: &Type, level: usize| {
        let any = format!("[^{}]*", verbatim(&(0..level).map(separator).collect::<String>()));
        let own =
            if part.is(Family::COMPLEX) { complex_pattern(part, format, level) } else { literal::pattern(part, true) };
        own.map_or(any, |own| format!("(?:{own}|{}|)", verbatim(&format.null)))
    };
    let between = verbatim(&separator(level).to_string());
    // Each item is matched for good, or Java would keep a stack frame for it.
    let many = |item: String| {
        let end = format!("(?=[{}]|$)", verbatim(&(0..=level).map(separator).collect::<String>()));
        format!("(?>{item}{end})(?:{between}(?>{item}{end}))*+")
    };
    Some(match data_type {
        Type::Array(item) => many(part(item, level + 1)),
        Type::Map(entry) => many(format!(
            "{}(?:{}{})?",
            part(&entry.0, level + 2),
            verbatim(&separator(level + 1).to_string()),
            part(&entry.1, level + 2)
        )),
        _ => joined(data_type.parts().into_iter().map(|field| part(field, level + 1)), &between),
    })
}

//! How a value is spelled in a text box, and read back from it.

use drover_compiler::Value;
use drover_compiler::spec::Shape;

/// A blank box leaves its field out, so the empty text needs a spelling of its own.
const EMPTY: &str = "\"\"";

/// Whether the control for `shape` can show `value` and lose nothing.
pub fn fits(shape: Shape, value: &Value) -> bool {
    match (shape, value) {
        (Shape::Any | Shape::Node, _) => false,
        (_, Value::Null) => true,
        (Shape::Flag, _) => matches!(value, Value::Flag(_)),
        (Shape::List(_) | Shape::PerInput(_), _) => matches!(value, Value::List(_)),
        (Shape::Record(_) | Shape::Map(_), _) => matches!(value, Value::Object(_)),
        (Shape::Sources, _) => {
            matches!(value, Value::Object(_)) && value.entries().iter().all(|(_, text)| text.text().is_some())
        }
        (Shape::ChoiceOr(_, other), Value::List(_) | Value::Object(_)) => fits(*other, value),
        (Shape::Expression | Shape::Prose | Shape::Code, _) => value.text().is_some(),
        (_, Value::List(_) | Value::Object(_)) => false,
        _ => true,
    }
}

pub fn show(shape: Shape, value: &Value) -> String {
    match (shape, value.text().as_deref()) {
        (Shape::Text | Shape::Characters, Some("")) => EMPTY.into(),
        (Shape::Characters, Some(text)) => escape(text),
        (_, text) => text.unwrap_or_default().into(),
    }
}

/// A blank box gives null.
pub fn read(shape: Shape, typed: &str) -> Value {
    match (shape, typed) {
        (_, "") => Value::Null,
        (Shape::Text | Shape::Characters, EMPTY) => "".into(),
        (Shape::Characters, _) => unescape(typed).as_str().into(),
        (Shape::Count, _) => typed.parse::<i64>().map_or_else(|_| typed.into(), Value::from),
        (Shape::Fraction, _) => typed.parse().map_or_else(|_| typed.into(), Value::Number),
        _ => typed.into(),
    }
}

/// The character that an escape at the start of `text` stands for, and the escape's length.
/// Any other backslash is itself, so that the usual null marker is typed as `\N`.
fn leading_escape(text: &str) -> Option<(char, usize)> {
    let code = |start: usize, end: usize, radix: u32| {
        let digits = text.get(start..end).filter(|digits| digits.chars().all(|digit| digit.is_digit(radix)))?;
        Some((char::from_u32(u32::from_str_radix(digits, radix).ok()?)?, end))
    };
    match text.strip_prefix('\\')?.chars().next()? {
        't' => Some(('\t', 2)),
        'n' => Some(('\n', 2)),
        'r' => Some(('\r', 2)),
        '\\' => Some(('\\', 2)),
        'x' => code(2, 4, 16),
        'u' => code(2, 6, 16),
        _ => code(1, 4, 8),
    }
}

fn unescape(mut typed: &str) -> String {
    let mut text = String::new();
    while let Some(first) = typed.chars().next() {
        let (character, length) = leading_escape(typed).unwrap_or((first, first.len_utf8()));
        text.push(character);
        typed = &typed[length..];
    }
    text
}

fn escape(text: &str) -> String {
    let spell = |backslash: &str| -> String {
        let spell_one = |character: char| match character {
            '\t' => r"\t".into(),
            '\n' => r"\n".into(),
            '\r' => r"\r".into(),
            '\\' => backslash.into(),
            _ if character.is_control() || text == " " || text == EMPTY => format!(r"\{:03o}", u32::from(character)),
            _ => character.to_string(),
        };
        text.chars().map(spell_one).collect()
    };
    Some(spell(r"\")).filter(|plain| unescape(plain) == text).unwrap_or_else(|| spell(r"\\"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn separators_are_spelled_as_in_hive_and_read_back() {
        let spellings = [
            ("\t", r"\t"),
            ("\u{1}", r"\001"),
            (r"\N", r"\N"),
            (r"\", r"\"),
            (r"\t", r"\\t"),
            ("\\\r\n", r"\\\r\n"),
            (" ", r"\040"),
            ("", EMPTY),
            (EMPTY, r"\042\042"),
            ("、", "、"),
        ];
        for (text, spelled) in spellings {
            assert_eq!(show(Shape::Characters, &text.into()), spelled);
            assert_eq!(read(Shape::Characters, spelled), text.into());
        }
        assert_eq!(read(Shape::Characters, r"\x01\u0002\u12"), "\u{1}\u{2}\\u12".into());
    }

    #[test]
    fn a_count_or_a_fraction_is_a_number_or_a_parameter() {
        assert_eq!(read(Shape::Count, "5"), 5.into());
        assert_eq!(read(Shape::Fraction, "0.050").as_f64(), Some(0.05));
        assert_eq!(read(Shape::Fraction, "${share}"), "${share}".into());
        assert_eq!(read(Shape::Count, "${n}"), "${n}".into());
    }
}

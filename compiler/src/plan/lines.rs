//! Rows as the lines that a MapReduce program reads and writes. A program splits a line at its tabs and knows no escape,
//! so what would end a field or a line has a stand-in there. Backslashes, which real text is full of, stay as they are.

use super::Expr;
use super::build::choose;
use crate::types::{Family, Type};

/// Unicode's pictures of these characters.
const STAND_INS: [(&str, &str); 3] = [("\t", "␉"), ("\n", "␊"), ("\r", "␍")];
/// What has `␛` put before it: a picture that is text, the text `\N`, and the BOM, which Hadoop drops from a file's start.
const ESCAPED: &str = r"[␉␊␍␛]|\A\uFEFF|\A\\N\z";

pub fn encoded(value: Expr) -> Expr {
    if !value.data_type.is(Family::TEXT) {
        return value;
    }
    let text = value.cast(&Type::String);
    let stand_in = |text: Expr, (character, picture)| text.replaced(character, picture);
    let changed = STAND_INS.into_iter().fold(text.clone().replaced(ESCAPED, "␛$0"), stand_in);
    choose(text.clone().matches(format!("[\t\n\r]|{ESCAPED}")), changed, text)
}

pub fn decoded(value: Expr) -> Expr {
    if !value.data_type.is(Family::TEXT) {
        return value;
    }
    let (data_type, text) = (value.data_type.clone(), value.cast(&Type::String));
    let restore = |text: Expr, (character, picture)| {
        text.replaced(format!(r"(?s)\G((?:[^␛{picture}]++|␛.)*+){picture}"), format!("$1{character}"))
    };
    let changed = STAND_INS.into_iter().fold(text.clone(), restore).replaced("(?s)␛(.)", "$1");
    choose(text.clone().matches("[␉␊␍␛]"), changed, text).cast(&data_type)
}

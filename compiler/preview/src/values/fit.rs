//! Whether a value fits a type, as a strict Read and a Store with declared columns ask.

use std::rc::Rc;

use drover_compiler::Type;
use drover_compiler::types::{Family, literal};

use super::Value;
use super::cast::{along, cast, way, wrapped};
use crate::java::regex::Regex;
use crate::session::Session;
use crate::stop::Outcome;

/// How text spells the values of a type.
pub struct Spelling {
    pub to: Type,
    pattern: Option<Rc<Regex>>,
}

/// Digits with perhaps a minus, which most fields of numbers are.
#[inline]
pub fn plain_whole(bytes: &[u8], to: &Type) -> Option<i64> {
    let digits = bytes.strip_prefix(b"-").unwrap_or(bytes);
    if !(1..=18).contains(&digits.len()) {
        return None;
    }
    let add = |number: i64, digit: &u8| digit.is_ascii_digit().then(|| number * 10 + i64::from(digit - b'0'));
    let number = digits.iter().try_fold(0, add)? * if digits.len() < bytes.len() { -1 } else { 1 };
    (wrapped(number, to) == number).then_some(number)
}

/// The value that `text` spells. Spaces around it do not count, and nothing at all is null.
pub fn parse(text: &str, to: &Type) -> Outcome<Value> {
    match to {
        Type::Boolean => Ok(parse_truth(text.trim_matches(' ')).into()),
        _ if to.is(Family::TEXT | Family::BINARY) => cast(text.into(), to),
        _ => cast(text.trim_matches(' ').into(), to),
    }
}

pub fn parse_truth(text: &str) -> Option<bool> {
    [("true", true), ("false", false)].into_iter().find(|(word, _)| text.eq_ignore_ascii_case(word)).map(|it| it.1)
}

impl Spelling {
    /// Unless it is `exact`, a decimal may be rounded.
    pub fn of(to: &Type, exact: bool, session: &Session) -> Outcome<Self> {
        let pattern =
            literal::pattern(to, exact).map(|it| session.regex(&format!(r"\A *(?:{it})? *\z"))).transpose()?;
        Ok(Self { to: to.clone(), pattern })
    }

    /// `None` if the text does not fit.
    pub fn read(&self, text: &str) -> Outcome<Option<Value>> {
        let is_well_formed = match (&self.to, &self.pattern) {
            (Type::String, _) => return Ok(Some(text.into())),
            (Type::Varchar(length), _) => text.chars().count() <= (*length).into(),
            (Type::Char(length), _) => text.trim_end_matches(' ').chars().count() <= (*length).into(),
            (_, Some(pattern)) => pattern.is_found(text)?,
            (_, None) => true,
        };
        let fits = |value: &Value| match value {
            Value::Null => text.trim_matches(' ').is_empty(),
            Value::Float(number) => number.is_finite() || !text.trim().parse().is_ok_and(f64::is_finite),
            _ => true,
        };
        Ok(if is_well_formed { Some(parse(text, &self.to)?).filter(fits) } else { None })
    }

    /// The value, of the type `from`, as one of this type. `None` if it does not fit.
    pub fn convert(&self, value: &Value, from: &Type, exact: bool) -> Outcome<Option<Value>> {
        let to = &self.to;
        if value.is_null() {
            return Ok(Some(Value::Null));
        } else if from.is(Family::TEXT) || to.is(Family::TEXT) {
            return self.read(cast(value.clone(), &Type::String)?.text());
        }
        let converted = along(&way(from, to), value)?;
        let is_lossless = || cast(converted.clone(), from).map(|back| back == *value);
        let fits = match (to, value, &converted) {
            _ if !from.is(Family::NUMBER) => true,
            (Type::BigInt, Value::Float(_) | Value::Double(_), Value::Int(i64::MAX)) => false,
            (Type::Int, Value::Float(_), Value::Int(whole)) => value.double() == Some(*whole as f64),
            _ if exact || to.is(Family::INTEGER | Family::BOOLEAN) => is_lossless()?,
            (_, Value::Double(wide), Value::Float(narrow)) => narrow.is_finite() || !wide.is_finite(),
            _ => !to.is(Family::DECIMAL) || !converted.is_null(),
        };
        Ok(fits.then_some(converted))
    }
}

//! The usual conversions of `java.util.Formatter`, and numbers with commas.

use bigdecimal::{BigDecimal, RoundingMode};
use drover_compiler::Type;

use super::doubles::Digits;
use super::{from_units, units};
use crate::session::ensure_room;
use crate::stop::{Outcome, excerpt, fails, lacks};
use crate::values::{Value, time};

/// The digits of a number, without its sign.
pub fn fixed(number: &BigDecimal, decimals: usize, mode: RoundingMode, has_commas: bool) -> String {
    let digits = number.abs().with_scale_round(decimals as i64, mode).into_bigint_and_scale().0.to_string();
    let digits = "0".repeat((decimals + 1).saturating_sub(digits.len())) + &digits;
    let (whole, fraction) = digits.split_at(digits.len() - decimals);
    let mut text = String::new();
    for (index, digit) in whole.chars().enumerate() {
        text.extend((has_commas && index > 0 && (whole.len() - index).is_multiple_of(3)).then_some(','));
        text.push(digit);
    }
    if decimals > 0 { format!("{text}.{fraction}") } else { text }
}

struct Specifier<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

pub fn printf(pattern: &str, values: &[Value], types: &[Type]) -> Outcome<String> {
    let unsupported = || lacks(format_args!("the format \"{}\" for these values", excerpt(pattern)));
    let (mut text, mut rest, mut next) = (String::new(), pattern, 0..);
    while let Some((before, after)) = rest.split_once('%') {
        text.push_str(before);
        rest = after;
        let position = time::number(&mut rest, 1, 4).filter(|it| *it > 0 && rest.starts_with('$'));
        rest = if position.is_some() { &rest[1..] } else { after };
        let flags;
        (flags, rest) = rest.split_at(rest.bytes().take_while(|it| b"-+ 0,".contains(it)).count());
        let width = time::number(&mut rest, 1, 4).unwrap_or(0) as usize;
        let precision = rest.strip_prefix('.').map(|digits| {
            rest = digits;
            time::number(&mut rest, 1, 3).map(|it| it as usize).ok_or_else(unsupported)
        });
        let conversion = rest.chars().next().filter(char::is_ascii).ok_or_else(unsupported)?;
        rest = &rest[1..];
        let specifier = Specifier { flags, width, precision: precision.transpose()?, conversion };
        let part = match conversion {
            '%' => Some(specifier.padded("", "%")),
            'n' => Some("\n".into()),
            _ => {
                let index = position.map(|it| it as usize - 1).or_else(|| next.next()).unwrap_or(0);
                let missing = || fails(format_args!("The format \"{}\" needs more values", excerpt(pattern)));
                specifier.format(values.get(index).ok_or_else(missing)?, &types[index])
            }
        };
        let part = part.ok_or_else(unsupported)?;
        text += &if conversion.is_uppercase() { part.to_uppercase() } else { part };
        ensure_room(text.len())?;
    }
    Ok(text + rest)
}

impl Specifier<'_> {
    fn format(&self, value: &Value, data_type: &Type) -> Option<String> {
        let has = |flag| self.flags.contains(flag);
        if (has('-') || has('0')) && self.width == 0 || has('-') && has('0') || has('+') && has(' ') {
            return None;
        }
        let sign = |is_negative| {
            [(is_negative, "-"), (has('+'), "+"), (has(' '), " ")].iter().find(|it| it.0).map_or("", |it| it.1)
        };
        let is_plain = matches!(self.flags, "" | "-");
        let word = |word: &str| {
            let word = from_units(units(word).into_iter().take(self.precision.unwrap_or(usize::MAX)));
            Some(self.padded("", &word))
        };
        match (self.conversion, value) {
            _ if matches!(data_type, Type::Date | Type::Binary | Type::IntervalDayTime | Type::IntervalYearMonth) => {
                None
            }
            ('b' | 'B', _) if is_plain => {
                word(if matches!(value, Value::Null | Value::Boolean(false)) { "false" } else { "true" })
            }
            ('s' | 'S', Value::Decimal(number)) if is_plain => word(&Digits::of(number.double()).to_string()),
            ('s' | 'S', Value::Text(text)) if is_plain && let Type::Char(length) = data_type => {
                word(&format!("{:1$}", text.as_str(), usize::from(*length)))
            }
            ('s' | 'S', _) if is_plain => word(&value.to_string()),
            ('d' | 'x' | 'X' | 'f' | 'e' | 'E', Value::Null) => {
                Specifier { flags: if has('-') { "-" } else { "" }, conversion: 's', ..*self }.format(value, data_type)
            }
            ('d', Value::Int(number)) if self.precision.is_none() => {
                Some(self.padded(sign(*number < 0), &fixed(&(*number).into(), 0, RoundingMode::Down, has(','))))
            }
            ('x' | 'X', Value::Int(number)) if self.precision.is_none() && (is_plain || self.flags == "0") => {
                let unused = [(Type::TinyInt, 56), (Type::SmallInt, 48), (Type::Int, 32)]
                    .iter()
                    .find(|it| it.0 == *data_type)
                    .map_or(0, |it| it.1);
                Some(self.padded("", &format!("{:x}", *number as u64 & u64::MAX >> unused)))
            }
            ('f' | 'e' | 'E', Value::Float(_) | Value::Double(_) | Value::Decimal(_)) => {
                let number = value.double().filter(|it| it.is_finite())?;
                let (digits, decimals) = (Digits::of(number).big(), self.precision.unwrap_or(6));
                let body = match self.conversion {
                    'f' => fixed(&digits, decimals, RoundingMode::HalfUp, has(',')),
                    _ => scientific(&digits, decimals),
                };
                Some(self.padded(sign(number.is_sign_negative()), &body))
            }
            _ => None,
        }
    }

    fn padded(&self, sign: &str, body: &str) -> String {
        let missing = self.width.saturating_sub(sign.len() + body.encode_utf16().count());
        match (self.flags.contains('-'), self.flags.contains('0')) {
            (true, _) => [sign, body, &" ".repeat(missing)].concat(),
            (_, true) => [sign, &"0".repeat(missing), body].concat(),
            _ => [&" ".repeat(missing), sign, body].concat(),
        }
    }
}

fn scientific(number: &BigDecimal, decimals: usize) -> String {
    let (units, scale) = number.with_prec(decimals as u64 + 1).normalized().into_bigint_and_scale();
    let places = units.magnitude().to_string().len() as i64 - 1;
    format!("{}e{:+03}", fixed(&BigDecimal::new(units, places), decimals, RoundingMode::Down, false), places - scale)
}

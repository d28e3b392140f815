//! Hive's decimals. A result is rounded to 38 digits, and then once more to its type.

use std::cmp::Ordering;
use std::fmt;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive};

const DIGITS: u8 = 38;

/// Packed, so that a value takes 24 bytes.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed)]
pub struct Decimal {
    units: i128,
    scale: u8,
}

fn power(exponent: u8) -> i128 {
    const POWERS: [i128; DIGITS as usize + 1] = {
        let (mut powers, mut index) = ([1; DIGITS as usize + 1], 1);
        while index < powers.len() {
            powers[index] = powers[index - 1] * 10;
            index += 1;
        }
        powers
    };
    POWERS[usize::from(exponent.min(DIGITS))]
}

impl From<i64> for Decimal {
    fn from(whole: i64) -> Self {
        Self { units: whole.into(), scale: 0 }
    }
}

impl Decimal {
    fn exact(units: Option<i128>, scale: u8) -> Option<Self> {
        let units = units.filter(|units| units.unsigned_abs() < power(DIGITS) as u128 && scale <= DIGITS)?;
        Some(Self { units, scale })
    }

    pub fn nearest(number: &BigDecimal) -> Option<Self> {
        let scale = number.fractional_digit_count();
        let room = i64::from(DIGITS) - (number.digits() as i64 - scale).max(0);
        let scale = u8::try_from(scale.max(0).min(room)).ok()?;
        let units = number.with_scale_round(scale.into(), RoundingMode::HalfUp).into_bigint_and_scale().0.to_i128()?;
        Self::exact(Some(units), scale).or_else(|| Self::exact(Some(units / 10), scale.checked_sub(1)?))
    }

    pub fn parse(text: &str) -> Option<Self> {
        const LONGEST: usize = 200;
        let text = text.trim_matches(' ');
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent = exponent.parse::<i64>().ok().filter(|it| it.unsigned_abs() < 100)?;
        let unsigned = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        if whole.len() + fraction.len() == 0 || !whole.bytes().chain(fraction.bytes()).all(|it| it.is_ascii_digit()) {
            return None;
        }
        let (whole, fraction) = (whole.trim_start_matches('0'), &fraction[..fraction.len().min(LONGEST)]);
        let (digits, sign) = (whole.bytes().chain(fraction.bytes()), if mantissa.starts_with('-') { -1 } else { 1 });
        if exponent == 0 && whole.len() + fraction.len() <= DIGITS.into() {
            let units = digits.fold(0, |units, digit| units * 10 + i128::from(digit - b'0'));
            return Some(Self { units: sign * units, scale: fraction.len() as u8 });
        }
        let units = (whole.len() < LONGEST).then(|| digits.fold(BigInt::ZERO, |it, digit| it * 10 + (digit - b'0')))?;
        Self::nearest(&BigDecimal::new(units * sign, fraction.len() as i64 - exponent).normalized())
    }

    pub fn units(self) -> i128 {
        self.units
    }

    pub fn scale(self) -> u8 {
        self.scale
    }

    pub fn big(self) -> BigDecimal {
        BigDecimal::new(self.units().into(), self.scale.into())
    }

    /// Without its fraction.
    pub fn whole(self) -> i128 {
        self.units / power(self.scale)
    }

    pub fn double(self) -> f64 {
        // Both are exact as doubles, so the quotient is rounded only once.
        if self.units().unsigned_abs() < 1 << 53 && self.scale <= 22 {
            return self.units as f64 / power(self.scale) as f64;
        }
        self.to_string().parse().unwrap_or(f64::NAN)
    }

    /// Without zeros at the end of its fraction.
    pub fn trimmed(mut self) -> Self {
        while self.scale > 0 && self.units % 10 == 0 {
            self = Self { units: self.units / 10, scale: self.scale - 1 };
        }
        self
    }

    /// Rounded to a type, unless it has too many digits for that.
    pub fn fit(self, precision: u8, scale: u8) -> Option<Self> {
        let units = match self.scale.checked_sub(scale) {
            None | Some(0) => self.at(scale)?,
            Some(dropped) => {
                let unit = power(dropped);
                (self.units + self.units().signum() * (unit / 2)) / unit
            }
        };
        (units.unsigned_abs() < power(precision) as u128).then_some(Self { units, scale })
    }

    /// Its units at a scale that is not less than its own.
    fn at(self, scale: u8) -> Option<i128> {
        self.units().checked_mul(power(scale - self.scale))
    }

    fn aligned(self, other: Self) -> Option<(i128, i128, u8)> {
        let scale = self.scale.max(other.scale);
        Some((self.at(scale)?, other.at(scale)?, scale))
    }

    pub fn compare(self, other: Self) -> Ordering {
        self.aligned(other).map_or_else(|| self.big().cmp(&other.big()), |(a, b, _)| a.cmp(&b))
    }

    pub fn negated(self) -> Self {
        Self { units: -self.units, ..self }
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        let quick = self.aligned(other).and_then(|(a, b, scale)| Self::exact(a.checked_add(b), scale));
        quick.or_else(|| Self::nearest(&(self.big() + other.big())))
    }

    /// Unlike the other results, a product is never rounded: with too many digits it is null.
    pub fn times(self, other: Self) -> Option<Self> {
        let quick = Self::exact(self.units().checked_mul(other.units), self.scale + other.scale);
        quick.or_else(|| {
            let exact = self.big() * other.big();
            Self::nearest(&exact).filter(|it| it.big() == exact)
        })
    }

    pub fn over(self, divisor: Self) -> Option<Self> {
        let shift = u32::from(DIGITS + 1 + divisor.scale - self.scale);
        let units = (BigInt::from(self.units()) * BigInt::from(10).pow(shift)).checked_div(&divisor.units().into())?;
        let quotient = BigDecimal::new(units, i64::from(DIGITS) + 1);
        Self::nearest(&quotient.with_scale_round(DIGITS.into(), RoundingMode::HalfUp))
    }

    pub fn remainder(self, divisor: Self) -> Option<Self> {
        match self.aligned(divisor) {
            _ if divisor.units() == 0 => None,
            Some((a, b, scale)) => Self::exact(a.checked_rem(b), scale),
            None => Self::nearest(&(self.big() % divisor.big())),
        }
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (units, unit, scale) = (self.units().unsigned_abs(), power(self.scale) as u128, usize::from(self.scale));
        write!(f, "{}{}", if self.units() < 0 { "-" } else { "" }, units / unit)?;
        if scale > 0 { write!(f, ".{:0scale$}", units % unit) } else { Ok(()) }
    }
}

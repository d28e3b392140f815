//! How Java reads and spells floating-point numbers. Before version 19 it does not always take the fewest digits.

use std::fmt;
use std::str::FromStr;

use bigdecimal::BigDecimal;
use bigdecimal::num_bigint::{BigInt, BigUint};

pub fn parse<T: FromStr>(text: &str) -> Option<T> {
    let text = super::trim(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    match unsigned {
        "NaN" | "Infinity" => text.parse().ok(),
        _ if unsigned.starts_with(char::is_alphabetic) => None,
        _ => text.strip_suffix(['d', 'D', 'f', 'F']).unwrap_or(text).parse().ok(),
    }
}

/// The number `units × 10^exponent` that Java writes for `value`.
pub struct Digits {
    value: f64,
    units: u64,
    exponent: i32,
}

impl Digits {
    pub fn of(value: f64) -> Self {
        Self::new(value, f64::MANTISSA_DIGITS as i32, -1074)
    }

    pub fn of_float(value: f32) -> Self {
        Self::new(value.into(), f32::MANTISSA_DIGITS as i32, -149)
    }

    fn new(value: f64, precision: i32, lowest_bit: i32) -> Self {
        if value == 0.0 || !value.is_finite() {
            return Self { value, units: 0, exponent: 0 };
        }
        let (fraction, exponent) = libm::frexp(value.abs());
        let bits = (fraction * (1_u64 << 53) as f64) as u64;
        let binary = Binary {
            odd: bits >> bits.trailing_zeros(),
            length: 53 - bits.trailing_zeros() as i32,
            top: exponent - 1,
            precision: precision.min(exponent - lowest_bit),
        };
        let (mut units, mut exponent) = binary.whole().unwrap_or_else(|| binary.fractional(fraction * 2.0));
        while units != 0 && units % 10 == 0 {
            (units, exponent) = (units / 10, exponent + 1);
        }
        Self { value, units, exponent }
    }

    /// `BigDecimal.valueOf`, for a finite number.
    pub fn big(&self) -> BigDecimal {
        let units = BigInt::from(self.units);
        BigDecimal::new(if self.value < 0.0 { -units } else { units }, (-self.exponent).into())
    }
}

/// A positive number: `odd` has `length` bits, the highest of which is worth `2^top`.
struct Binary {
    odd: u64,
    length: i32,
    top: i32,
    precision: i32,
}

impl Binary {
    /// A whole number that fits a long keeps its digits, but for those that are worth less than its error.
    fn whole(&self) -> Option<(u64, i32)> {
        let number =
            (self.length <= self.top + 1 && self.top <= 62).then(|| self.odd << (self.top + 1 - self.length))?;
        let dropped = (1_u64 << (self.top - self.precision - 1).max(0)).ilog10();
        let unit = 10_u64.pow(dropped);
        Some(((number + unit / 2) / unit, dropped as i32))
    }

    /// Takes digits off `rest / unit` until they tell the number from its neighbours, which `margin` is half way to.
    fn fractional(&self, mantissa: f64) -> (u64, i32) {
        // Java's own estimate of the logarithm, which may be one too large.
        let exponent = ((mantissa - 1.5) * 0.289529654 + 0.176091259 + f64::from(self.top) * std::f64::consts::LOG10_2)
            .floor() as i32;
        let (up, down) = ((-exponent).max(0), exponent.max(0));
        let twos =
            [up + self.top + 1 - self.length, down, up + self.top - self.precision - i32::from(self.length == 1)];
        let least = twos.into_iter().min().unwrap_or(0);
        let scaled = |fives: i32, twos: i32| BigUint::from(5_u8).pow(fives as u32) << (twos - least);
        let (mut rest, unit, mut margin) = (scaled(up, twos[0]) * self.odd, scaled(down, twos[1]), scaled(up, twos[2]));
        let ten_units = &unit * 10_u8;
        // Java computes in an int or a long where those seem to suffice, and lets them overflow.
        let five_bits = if up == 0 { 0 } else { scaled(up, least).bits() };
        let size = ((self.length + twos[0] - least) as u64 + five_bits).max(ten_units.bits());
        let word = [32, 64].into_iter().find(|word| size < *word);
        let (mut units, mut count) = (0_u64, 0);
        loop {
            let digit = (&rest / &unit).iter_u64_digits().next().unwrap_or(0);
            (rest, margin) = (rest % &unit * 10_u8, margin * 10_u8);
            let reach = &rest + &margin;
            let (mut is_low, mut is_high) = match word {
                Some(word) if count > 0 && margin.bit(word - 1) => (true, true),
                Some(word) => (rest < margin, reach > ten_units && !reach.bit(word - 1)),
                None => (rest < margin, reach >= ten_units),
            };
            // With an exponent there are at least two digits.
            if count == 0 && !(-3..8).contains(&(exponent - i32::from(digit == 0 && !is_high))) {
                (is_low, is_high) = (false, false);
            }
            (units, count) = (units.wrapping_mul(10).wrapping_add(digit), count + 1);
            if is_low || is_high {
                let is_nearer = (rest << 1_u8).cmp(&ten_units).then((digit % 2).cmp(&0)).is_gt();
                return (units + u64::from(is_high && (!is_low || is_nearer)), exponent + 1 - count);
            }
        }
    }
}

impl fmt::Display for Digits {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.value.is_nan() {
            return f.write_str("NaN");
        }
        f.write_str(if self.value.is_sign_negative() { "-" } else { "" })?;
        let digits = self.units.to_string();
        let point = digits.len() as i32 + self.exponent;
        let (whole, fraction) =
            digits.split_at(if (1..8).contains(&point) { digits.len().min(point as usize) } else { 1 });
        let fraction = if fraction.is_empty() { "0" } else { fraction };
        match point {
            _ if self.value.is_infinite() => f.write_str("Infinity"),
            1..8 => write!(f, "{whole:0<0$}.{fraction}", point as usize),
            -2..=0 => write!(f, "0.{}{digits}", "0".repeat(-point as usize)),
            _ => write!(f, "{whole}.{fraction}E{}", point - 1),
        }
    }
}

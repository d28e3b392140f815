//! Java's `StrictMath`, where the `libm` crate has moved on from their common ancestor and rounds otherwise. The order
//! of the operations decides the last digit.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, LOG10_E};

use libm::{exp, expm1, frexp};

/// The sign, the exponent and the first 20 bits of the fraction. The algorithms choose their way by these.
fn high(x: f64) -> u32 {
    (x.to_bits() >> 32) as u32
}

fn from_high(bits: u32) -> f64 {
    f64::from_bits(u64::from(bits) << 32)
}

/// The coefficients begin with the constant.
fn polynomial(x: f64, coefficients: &[f64]) -> f64 {
    coefficients.iter().rfold(0.0, |sum, coefficient| coefficient + x * sum)
}

pub fn log(x: f64) -> f64 {
    const LN_2: [f64; 2] = [0.6931471803691238, 1.9082149292705877e-10];
    const ODD: [f64; 4] = [0.6666666666666735, 0.2857142874366239, 0.1818357216161805, 0.14798198605116586];
    const EVEN: [f64; 3] = [0.3999999999940942, 0.22222198432149784, 0.15313837699209373];
    if !(x > 0.0 && x.is_finite()) {
        return libm::log(x);
    }
    let (half, exponent) = frexp(x);
    let fraction = high(half) & 0xfffff;
    let (f, k) = if fraction < 0x6a09c { (half * 2.0 - 1.0, exponent - 1) } else { (half - 1.0, exponent) };
    let ([whole, rest], s) = (LN_2.map(|part| f64::from(k) * part), f / (2.0 + f));
    let (z, half_square) = (s * s, 0.5 * f * f);
    let series = z * polynomial(z * z, &ODD) + z * z * polynomial(z * z, &EVEN);
    let correction = match fraction {
        0 | 0xffffe.. => f * f * (0.5 - 1.0 / 3.0 * f) - rest,
        0x6147a..=0x6b851 => half_square - (s * (half_square + series) + rest),
        _ => s * (f - series) - rest,
    };
    whole - (correction - f)
}

pub fn log10(x: f64) -> f64 {
    const LOG10_2: [f64; 2] = [0.30102999566361177, 3.694239077158931e-13];
    let (half, exponent) = frexp(x);
    let (mantissa, k) = if exponent > 0 { (half * 2.0, exponent - 1) } else { (half, exponent) };
    f64::from(k) * LOG10_2[1] + LOG10_E * log(mantissa) + f64::from(k) * LOG10_2[0]
}

pub fn cbrt(x: f64) -> f64 {
    let size = x.abs();
    let guess = match size {
        _ if size.is_normal() => from_high(high(size) / 3 + 715_094_163),
        _ if size.is_subnormal() => {
            let scaled = libm::ldexp(size, 54);
            f64::from_bits(from_high(high(scaled) / 3 + 696_219_795).to_bits() | scaled.to_bits() & 0xffff_ffff)
        }
        _ => return x,
    };
    let s = 19.0 / 35.0 + guess * guess / size * guess;
    let root = from_high(high(guess * (5.0 / 14.0 + 45.0 / 28.0 / (s + 99.0 / 70.0 - 864.0 / 1225.0 / s))) + 1);
    let quotient = size / (root * root);
    (root + root * ((quotient - root) / (root + root + quotient))).copysign(x)
}

/// `exp(size) / 2`, which fits a double for a little longer than `exp` does.
fn half_exp(size: f64) -> f64 {
    if high(size) < 0x4086_2e42 { 0.5 * exp(size) } else { 0.5 * exp(0.5 * size) * exp(0.5 * size) }
}

pub fn sinh(x: f64) -> f64 {
    let t = expm1(x.abs());
    let size = match high(x.abs()) {
        ..0x3e30_0000 => x,
        0x3e30_0000..0x3ff0_0000 => 0.5 * (2.0 * t - t * t / (t + 1.0)),
        0x3ff0_0000..0x4036_0000 => 0.5 * (t + t / (t + 1.0)),
        _ => half_exp(x.abs()),
    };
    size.copysign(x)
}

pub fn cosh(x: f64) -> f64 {
    let (size, t) = (x.abs(), expm1(x.abs()));
    match high(size) {
        ..0x3fd6_2e43 => 1.0 + t * t / (2.0 * (1.0 + t)),
        0x3fd6_2e43..0x4036_0000 => 0.5 * exp(size) + 0.5 / exp(size),
        _ => half_exp(size),
    }
}

pub fn tanh(x: f64) -> f64 {
    let size = match x.abs() {
        size @ ..1.0 => -expm1(-2.0 * size) / (expm1(-2.0 * size) + 2.0),
        size => 1.0 - 2.0 / (expm1(2.0 * size) + 2.0),
    };
    size.copysign(x)
}

/// `None` for an angle of more than 2^19 quarter turns.
pub fn sin(x: f64) -> Option<f64> {
    let (quarters, rest) = reduced(x.abs())?;
    Some(turned(quarters, rest) * x.signum())
}

/// As [`sin`].
pub fn cos(x: f64) -> Option<f64> {
    reduced(x.abs()).map(|(quarters, rest)| turned(quarters + 1, rest))
}

/// The quarter turns in an angle, and what is left of it, as a number and its error. `None` for the error means that
/// the angle has not been touched.
fn reduced(size: f64) -> Option<(u32, (f64, Option<f64>))> {
    /// Each is 33 more bits of a quarter turn, and all that follows them.
    const PARTS: [[f64; 2]; 3] = [
        [1.5707963267341256, 6.077100506506192e-11],
        [6.077100506303966e-11, 2.0222662487959506e-21],
        [2.0222662487111665e-21, 8.4784276603689e-32],
    ];
    match high(size) {
        ..=0x3fe9_21fb | 0x7ff0_0000.. => return Some((0, (size, None))),
        0x4139_21fc.. => return None,
        _ => {}
    }
    let n = (size * FRAC_2_PI + 0.5).floor();
    let (mut rest, mut tail) = (size - n * PARTS[0][0], n * PARTS[0][1]);
    let may_cancel = n >= 32.0 || high(size) == high(n * FRAC_PI_2);
    for ([part, after], lost_bits) in PARTS[1..].iter().zip([16, 49]) {
        if !may_cancel || frexp(size).1 - frexp(rest - tail).1 <= lost_bits {
            break;
        }
        let less = rest - n * part;
        (rest, tail) = (less, n * after - (rest - less - n * part));
    }
    Some((n as u32, (rest - tail, Some(rest - (rest - tail) - tail))))
}

/// The sine of that many quarter turns and a small angle.
fn turned(quarters: u32, (x, error): (f64, Option<f64>)) -> f64 {
    const SINE: [f64; 6] = [
        -0.16666666666666632,
        0.00833333333332249,
        -0.0001984126982985795,
        2.7557313707070068e-6,
        -2.5050760253406863e-8,
        1.58969099521155e-10,
    ];
    const COSINE: [f64; 6] = [
        0.0416666666666666,
        -0.001388888888887411,
        2.480158728947673e-5,
        -2.7557314351390663e-7,
        2.087572321298175e-9,
        -1.1359647557788195e-11,
    ];
    let (z, cube) = (x * x, x * x * x);
    let value = match (quarters % 2, error) {
        (0, Some(_)) if high(x.abs()) < 0x3e40_0000 => x,
        (0, Some(y)) => x - (z * (0.5 * y - cube * polynomial(z, &SINE[1..])) - y - cube * SINE[0]),
        (0, None) => x + cube * polynomial(z, &SINE),
        _ => {
            let shift = match high(x.abs()) {
                ..0x3fd3_3333 => 0.0,
                0x3fe9_0001.. => 0.28125,
                bits => from_high(bits - 0x20_0000),
            };
            1.0 - shift - (0.5 * z - shift - (z * (z * polynomial(z, &COSINE)) - x * error.unwrap_or(0.0)))
        }
    };
    if quarters % 4 < 2 { value } else { -value }
}

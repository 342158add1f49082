//! Floating-point arithmetic of any format and rounding mode, done with integers.

use crate::cases::Want;
use crate::inputs::mask;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    pub name: &'static str,
    pub exponent: u32,
    pub fraction: u32,
}

pub const F64: Format = Format { name: "f64", exponent: 11, fraction: 52 };
pub const F32: Format = Format { name: "f32", exponent: 8, fraction: 23 };
pub const TF32: Format = Format { name: "tf32", exponent: 8, fraction: 10 };
pub const F16: Format = Format { name: "f16", exponent: 5, fraction: 10 };
pub const BF16: Format = Format { name: "bf16", exponent: 8, fraction: 7 };
pub const E5M2: Format = Format { name: "e5m2", exponent: 5, fraction: 2 };
pub const E4M3: Format = Format { name: "e4m3", exponent: 4, fraction: 3 };

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Even,
    Away,
    Zero,
    Down,
    Up,
}

impl Format {
    pub fn bits(self) -> u32 {
        1 + self.exponent + self.fraction
    }

    pub fn sign(self) -> u64 {
        1 << (self.bits() - 1)
    }

    pub fn bias(self) -> i32 {
        (1 << (self.exponent - 1)) - 1
    }

    /// What follows the largest number. In e4m3, which has no infinity, that is its NaN.
    pub fn infinity(self) -> u64 {
        if self.exponent == 4 { 0x7f } else { mask(self.exponent) << self.fraction }
    }

    pub fn least_normal(self) -> f64 {
        power(1 - self.bias())
    }

    pub fn value(self, bits: u64) -> f64 {
        let size = bits & (self.sign() - 1);
        let (exponent, fraction) = ((size >> self.fraction) as i32, size & mask(self.fraction));
        let value = if size < self.infinity() {
            let digits = fraction | u64::from(exponent > 0) << self.fraction;
            digits as f64 * power(-(self.fraction as i32)) * power(exponent.max(1) - self.bias())
        } else if fraction == 0 {
            f64::INFINITY
        } else {
            f64::NAN
        };
        if bits & self.sign() == 0 { value } else { -value }
    }

    pub fn flush(self, value: f64) -> f64 {
        if value.abs() < self.least_normal() { 0f64.copysign(value) } else { value }
    }

    pub fn round(self, number: Exact, mode: Mode) -> u64 {
        let (is_negative, digits, exponent) = match number {
            Exact::Finite(is_negative, 0, _) => return u64::from(is_negative) * self.sign(),
            Exact::Finite(is_negative, digits, exponent) => (is_negative, digits, exponent),
            Exact::Other(value) if value.is_nan() => return self.sign() - 1,
            Exact::Other(value) => return (u64::from(value < 0.0) * self.sign()) | self.infinity(),
        };
        let top = (exponent + digits.ilog2() as i32).max(1 - self.bias());
        let lost = top - self.fraction as i32 - exponent;
        // Two more bits than are kept: the half, and whether anything lies below it.
        let kept = if lost < 2 { digits << (2 - lost) } else { sticky(digits, lost as u32 - 2) };
        let is_outward = mode == if is_negative { Mode::Down } else { Mode::Up };
        let carries = match mode {
            Mode::Even => kept & 3 == 3 || kept & 7 == 6,
            Mode::Away => kept & 2 != 0,
            _ => is_outward && kept & 3 != 0,
        };
        let size = (((top + self.bias() - 1) as u128) << self.fraction) + (kept >> 2);
        let stays_finite = !(is_outward || mode == Mode::Even || mode == Mode::Away);
        let limit = self.infinity() - u64::from(stays_finite);
        let size = (size + u128::from(carries)).min(limit.into()) as u64;
        (u64::from(is_negative) * self.sign()) | size
    }
}

fn power(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// Shifts right, and sets the lowest bit if a set one was lost.
fn sticky(digits: u128, count: u32) -> u128 {
    let kept = digits.unbounded_shr(count);
    kept | u128::from(kept.unbounded_shl(count) != digits)
}

/// A result before rounding. Where it has too many digits, the last stands for all the rest.
#[derive(Clone, Copy)]
pub enum Exact {
    /// Whether it is negative, its digits and the power of two that scales them.
    Finite(bool, u128, i32),
    Other(f64),
}

impl Exact {
    /// Gives all numbers but zero 53 digits.
    pub fn of(value: f64) -> Self {
        let (exponent, fraction) = (value.abs().to_bits() >> 52, value.to_bits() & mask(52));
        let digits = fraction | u64::from(exponent > 0) << 52;
        let spare = digits.leading_zeros() - 11;
        let exponent = exponent.max(1) as i32 - 1075 - spare as i32;
        match value.is_finite() {
            true => Self::Finite(value.is_sign_negative(), (digits << spare).into(), exponent),
            false => Self::Other(value),
        }
    }

    pub fn product(a: f64, b: f64) -> Self {
        match (Self::of(a), Self::of(b)) {
            (Self::Finite(s, m, e), Self::Finite(t, n, f)) => Self::Finite(s != t, m * n, e + f),
            _ => Self::Other(a * b),
        }
    }

    pub fn fused(a: f64, b: f64, c: f64, mode: Mode) -> Self {
        let (Self::Finite(s, m, e), Self::Finite(t, n, f)) = (Self::product(a, b), Self::of(c))
        else {
            return Self::Other(a.mul_add(b, c));
        };
        let top = |digits: u128, at: i32| digits.checked_ilog2().map_or(-9999, |it| it as i32 + at);
        let unit = top(m, e).max(top(n, f)) - 124;
        let aligned = |is_negative: bool, digits: u128, at: i32| {
            let count = at.abs_diff(unit);
            let size = if at < unit { sticky(digits, count) } else { digits.unbounded_shl(count) };
            if is_negative { -(size as i128) } else { size as i128 }
        };
        match aligned(s, m, e) + aligned(t, n, f) {
            0 => Self::Finite(if s == t { s } else { mode == Mode::Down }, 0, 0),
            sum => Self::Finite(sum < 0, sum.unsigned_abs(), unit),
        }
    }

    pub fn quotient(a: f64, b: f64) -> Self {
        match (Self::of(a), Self::of(b)) {
            (Self::Finite(s, m, e), Self::Finite(t, n @ 1.., f)) => {
                Self::Finite(s != t, ((m << 64) / n) | u128::from((m << 64) % n != 0), e - f - 64)
            }
            _ => Self::of(a / b),
        }
    }

    pub fn root(a: f64) -> Self {
        let Self::Finite(false, digits, exponent) = Self::of(a) else { return Self::of(a.sqrt()) };
        let shift = 64 + (exponent & 1);
        let root = (digits << shift).isqrt();
        Self::Finite(
            false,
            root | u128::from(root * root != digits << shift),
            (exponent - shift) / 2,
        )
    }
}

/// What the modifiers in an instruction's name do to its operands and result.
#[derive(Clone, Copy)]
pub struct Modifiers {
    pub mode: Mode,
    pub flushes: bool,
    saturates: bool,
    rectifies: bool,
    stays_finite: bool,
}

impl Modifiers {
    pub fn of(name: &str) -> Self {
        let has = |word| name.split('.').any(|it| it == word);
        let modes =
            [(".rna", Mode::Away), (".rz", Mode::Zero), (".rm", Mode::Down), (".rp", Mode::Up)];
        Self {
            mode: modes.iter().find(|it| name.contains(it.0)).map_or(Mode::Even, |it| it.1),
            flushes: has("ftz"),
            saturates: has("sat"),
            rectifies: has("relu"),
            stays_finite: has("satfinite"),
        }
    }

    pub fn read(self, format: Format, bits: u64) -> f64 {
        if self.flushes { format.flush(format.value(bits)) } else { format.value(bits) }
    }

    pub fn result(self, format: Format, number: Exact) -> Want {
        let is_nan = matches!(number, Exact::Other(value) if value.is_nan());
        let mut bits = format.round(number, self.mode);
        if self.stays_finite && bits & !format.sign() == format.infinity() {
            bits -= 1;
        }
        let (value, is_clamped) = (self.read(format, bits), self.saturates || self.rectifies);
        let is_tiny = || format.flush(format.value(format.round(number, Mode::Zero))) == 0.0;
        match value {
            _ if is_nan && self.saturates => Want::Bits(0),
            _ if is_nan => Want::Nan(format),
            // The manual says neither whether -0 is below a clamp, nor whether flushing comes
            // before or after rounding.
            0.0 if is_clamped && value.is_sign_negative() => Want::Between(format, 0.0, 0.0),
            _ if self.flushes && value != 0.0 && is_tiny() => Want::Anything,
            ..0.0 if is_clamped => Want::Bits(0),
            1.0.. if self.saturates => format.round(Exact::of(1.0), Mode::Even).into(),
            0.0 => (bits & format.sign()).into(),
            _ => bits.into(),
        }
    }
}

/// The oracle has to be right before it can judge, so the processor judges it where it can.
#[test]
fn the_model_rounds_to_nearest_as_the_processor_does() {
    let [a, b, c] = [0, 1, 2].map(|place| crate::inputs::Input::Real(F64).column(place));
    for row in 0..a.len() {
        let [a, b, c] = [a[row], b[row], c[row]].map(f64::from_bits);
        for (format, exact, wanted) in [
            (F64, Exact::fused(a, b, c, Mode::Even), a.mul_add(b, c)),
            (F64, Exact::product(a, b), a * b),
            (F64, Exact::quotient(a, b), a / b),
            (F64, Exact::root(a), a.sqrt()),
            (F32, Exact::of(a), f64::from(a as f32)),
        ] {
            let found = format.value(format.round(exact, Mode::Even));
            assert_eq!(format!("{found:e}"), format!("{wanted:e}"), "{a:e} {b:e} {c:e}");
        }
    }
}

//! Constant expressions, which have C's operators on 64-bit integers and on doubles.

use crate::{Constant, Result, Tokens};

/// The binary operators, the loosest first.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone, Copy)]
struct Number {
    value: Constant,
    is_unsigned: bool,
}

fn integer(value: i64, is_unsigned: bool) -> Number {
    Number { value: Constant::Integer(value), is_unsigned }
}

fn real(value: Constant) -> Number {
    Number { value, is_unsigned: false }
}

fn literal(token: &str) -> Option<Number> {
    let (prefix, rest) = token.split_at_checked(2).unwrap_or_default();
    let digits = |text: &str, radix| {
        let bare = text.strip_suffix(['U', 'u']);
        let value = u64::from_str_radix(bare.unwrap_or(text), radix).ok()? as i64;
        Some(integer(value, bare.is_some() || value < 0))
    };
    match prefix {
        "0f" | "0F" if rest.len() == 8 => {
            Some(real(Constant::Single(u32::from_str_radix(rest, 16).ok()?)))
        }
        "0d" | "0D" if rest.len() == 16 => {
            Some(real(Constant::Double(f64::from_bits(u64::from_str_radix(rest, 16).ok()?))))
        }
        "0x" | "0X" => digits(rest, 16),
        "0b" | "0B" => digits(rest, 2),
        _ if token == "WARP_SZ" => Some(integer(32, false)),
        _ if !token.starts_with(|first: char| first.is_ascii_digit()) => None,
        _ if token.contains(['.', 'e', 'E']) => Some(real(Constant::Double(token.parse().ok()?))),
        _ => digits(token, if token.starts_with('0') { 8 } else { 10 }),
    }
}

fn compare<T: PartialOrd>(operator: &str, a: T, b: T) -> Option<Number> {
    let holds = match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        ">" => a > b,
        "<=" => a <= b,
        ">=" => a >= b,
        _ => return None,
    };
    Some(integer(holds.into(), false))
}

fn apply(operator: &str, left: Number, right: Number) -> Option<Number> {
    let (a, b) = match (left.value, right.value) {
        (Constant::Integer(a), Constant::Integer(b)) => (a, b),
        (Constant::Double(a), Constant::Double(b)) => {
            return Some(real(Constant::Double(match operator {
                "+" => a + b,
                "-" => a - b,
                "*" => a * b,
                "/" => a / b,
                _ => return compare(operator, a, b),
            })));
        }
        _ => return None,
    };
    let is_unsigned = left.is_unsigned || right.is_unsigned;
    let widen = |value: i64, is_unsigned| match is_unsigned {
        true => i128::from(value as u64),
        false => i128::from(value),
    };
    let (wide_a, wide_b, count) =
        (widen(a, is_unsigned), widen(b, is_unsigned), (b as u32).min(64));
    let value = match operator {
        "||" => return Some(integer((a != 0 || b != 0).into(), false)),
        "&&" => return Some(integer((a != 0 && b != 0).into(), false)),
        "<<" => return Some(integer((i128::from(a) << count) as i64, left.is_unsigned)),
        ">>" => {
            return Some(integer((widen(a, left.is_unsigned) >> count) as i64, left.is_unsigned));
        }
        "%" => return Some(integer((a as u64).checked_rem(b as u64)? as i64, true)),
        "|" => a | b,
        "^" => a ^ b,
        "&" => a & b,
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => wide_a.checked_div(wide_b)? as i64,
        _ => return compare(operator, wide_a, wide_b),
    };
    Some(integer(value, is_unsigned))
}

impl Tokens<'_> {
    pub fn constant(&mut self) -> Result<Constant> {
        self.choice().map(|number| number.value)
    }

    pub fn integer(&mut self) -> Result<i64> {
        match self.constant()? {
            Constant::Integer(value) => Ok(value),
            _ => Err(self.error("expected an integer, but found a fraction".into())),
        }
    }

    /// One number with no operator, which fits in 32 bits.
    pub fn count(&mut self) -> Result<u32> {
        let value = match literal(self.peek()).map(|number| number.value) {
            Some(Constant::Integer(value)) => u32::try_from(value).ok(),
            _ => None,
        };
        let value = value.ok_or_else(|| self.expected("a number of at most 32 bits"))?;
        self.take();
        Ok(value)
    }

    /// What is added to a name, if anything is.
    pub fn offset(&mut self) -> Result<Option<i64>> {
        matches!(self.peek(), "+" | "-").then(|| self.integer()).transpose()
    }

    fn choice(&mut self) -> Result<Number> {
        let condition = self.binary(0)?;
        if !self.accept("?") {
            return Ok(condition);
        }
        let if_true = self.nested(Self::choice)?;
        self.expect(":")?;
        let if_false = self.nested(Self::choice)?;
        Ok(if condition.value == Constant::Integer(0) { if_false } else { if_true })
    }

    /// An expression whose operators are of that level or tighter.
    fn binary(&mut self, lowest: usize) -> Result<Number> {
        let mut left = self.unary()?;
        while let Some(level) = (lowest..LEVELS.len()).find(|&at| LEVELS[at].contains(&self.peek()))
        {
            let operator = self.take();
            left = apply(operator, left, self.binary(level + 1)?).ok_or_else(|| {
                self.error(format!("`{operator}` has no result for these numbers"))
            })?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Number> {
        if let Some(number) = literal(self.peek()) {
            self.take();
            return Ok(number);
        }
        let operator = match self.peek() {
            "+" | "-" | "!" | "~" => self.take(),
            "(" => {
                self.take();
                if !matches!(self.peek(), ".s64" | ".u64") {
                    let inner = self.nested(Self::choice)?;
                    return self.expect(")").map(|()| inner);
                }
                let cast = self.take();
                self.expect(")").map(|()| cast)?
            }
            _ => return Err(self.expected("a number")),
        };
        let operand = self.nested(Self::unary)?;
        Ok(match (operator, operand.value) {
            ("+", _) => operand,
            ("-", Constant::Integer(value)) => integer(value.wrapping_neg(), operand.is_unsigned),
            ("-", Constant::Single(bits)) => real(Constant::Single(bits ^ 1 << 31)),
            ("-", Constant::Double(value)) => real(Constant::Double(-value)),
            ("!", Constant::Integer(value)) => integer((value == 0).into(), false),
            ("~", Constant::Integer(value)) => integer(!value, true),
            (cast, Constant::Integer(value)) => integer(value, cast == ".u64"),
            _ => return Err(self.error(format!("`{operator}` takes only integers"))),
        })
    }
}

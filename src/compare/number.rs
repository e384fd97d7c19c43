//! Tokens as decimal numbers, of any length.

use super::Tolerance;
use super::scan::run_len;

/// Two tokens that are both numbers. A value may be infinite, and is then near nothing.
#[derive(Clone, Copy)]
pub struct NumberPair {
    pub answer: f64,
    pub output: f64,
    /// If both are written as integers: whether they are the same integer.
    pub same_integer: Option<bool>,
}

impl NumberPair {
    #[inline]
    pub fn parse(answer: &[u8], output: &[u8]) -> Option<Self> {
        Some(Self {
            answer: value(answer)?,
            output: value(output)?,
            same_integer: integer(answer).and_then(|answer| Some(answer == integer(output)?)),
        })
    }

    pub fn from_digests(answer: &LongNumber, output: &LongNumber) -> Option<Self> {
        Some(Self {
            answer: answer.value()?,
            output: output.value()?,
            same_integer: answer.integer().and_then(|answer| Some(answer == output.integer()?)),
        })
    }

    /// Whether the output is close enough. Kattis takes integers as floats and has no slack.
    #[inline]
    pub fn is_within(self, tolerance: Tolerance, kattis: bool) -> bool {
        if let (Some(same), false) = (self.same_integer, kattis) {
            return same;
        }
        let error = (self.answer - self.output).abs();
        let mut bound = tolerance.absolute.max(tolerance.relative * self.answer.abs());
        if !kattis && bound > 0.0 {
            // 0.100001 is within 1e-6 of 0.1, though the nearest floats are not.
            bound += 2.0 * f64::EPSILON * (self.answer.abs() + bound);
        }
        error.is_finite() && error <= bound
    }
}

#[inline]
pub fn value(token: &[u8]) -> Option<f64> {
    fast_float2::parse(token).ok()
}

/// The sign and the digits without leading zeros.
#[inline]
fn integer(token: &[u8]) -> Option<(bool, &[u8])> {
    let digits = token.strip_prefix(b"-").or(token.strip_prefix(b"+")).unwrap_or(token);
    digits.iter().all(u8::is_ascii_digit).then(|| {
        let digits = significant(digits);
        (token.starts_with(b"-") && !digits.is_empty(), digits)
    })
}

fn significant(digits: &[u8]) -> &[u8] {
    &digits[run_len(digits, |digit| digit == b'0')..]
}

/// More than the 767 digits that can decide how a decimal rounds to a float.
const KEPT_DIGITS: usize = 800;

/// What a token that is too long to hold means as a number, taken in a piece at a time.
#[derive(Default, Clone)]
pub struct LongNumber {
    /// The token with each run of digits as one `0`, such as `-0.0e0`. The float parser judges it.
    shape: Vec<u8>,
    broken: bool,
    /// The number is `0.{digits}`, times ten to the power of `point` plus the exponent.
    digits: Vec<u8>,
    point: i64,
    exponent: i64,
    /// Of all the significant digits of the whole part.
    hash: blake3::Hasher,
}

impl LongNumber {
    /// Whether the token is already known not to be a number.
    pub fn is_broken(&self) -> bool {
        self.broken
    }

    pub fn feed(&mut self, mut piece: &[u8]) {
        while let (Some(&first), false) = (piece.first(), self.broken) {
            let len = run_len(piece, |byte| byte.is_ascii_digit());
            if len == 0 {
                self.shape.push(first.to_ascii_lowercase());
                self.broken = !b"+-.eE".contains(&first) || self.shape.len() > "-0.0e-0".len();
            } else {
                self.feed_digits(&piece[..len]);
            }
            piece = &piece[len.max(1)..];
        }
    }

    fn feed_digits(&mut self, run: &[u8]) {
        if !self.shape.ends_with(b"0") {
            self.shape.push(b'0');
        }
        if self.shape.contains(&b'e') {
            self.exponent = run.iter().fold(self.exponent, |exponent, digit| {
                exponent.saturating_mul(10).saturating_add(i64::from(digit - b'0'))
            });
            return;
        }
        let digits = if self.digits.is_empty() { significant(run) } else { run };
        if self.shape.contains(&b'.') {
            self.point -= (run.len() - digits.len()) as i64;
        } else {
            self.point += digits.len() as i64;
            self.hash.update(digits);
        }
        self.digits.extend(digits.iter().take(KEPT_DIGITS - self.digits.len()));
    }

    fn value(&self) -> Option<f64> {
        let zero = value(&self.shape).filter(|_| !self.broken)?;
        let exponent = if self.shape.ends_with(b"e-0") { -self.exponent } else { self.exponent };
        let power = self.point.saturating_add(exponent).clamp(-999, 999);
        let size = value(format!("0.{}e{power}", self.digits.escape_ascii()).as_bytes())?;
        Some(size.copysign(zero))
    }

    fn integer(&self) -> Option<(bool, blake3::Hash)> {
        let negative = self.shape.starts_with(b"-") && !self.digits.is_empty();
        integer(&self.shape).map(|_| (negative, self.hash.finalize()))
    }
}

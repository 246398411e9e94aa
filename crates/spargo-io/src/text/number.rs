//! Numbers in text. A token is a number as a whole, or it is refused.

use spargo::Dtype;

use crate::error::{quoted, refuse};
use crate::{Error, ErrorKind, Result};

/// The value and the length of the digits that `text` starts with, up to as many as always fit.
#[inline(always)]
pub fn leading_digits(text: &[u8]) -> (u64, usize) {
    let (mut value, mut len) = text.first_chunk().map_or((0, 0), digits_in_word);
    while let Some(digit @ b'0'..=b'9') = text.get(len).filter(|_| len < 18) {
        (value, len) = (10 * value + u64::from(digit - b'0'), len + 1);
    }
    (value, len)
}

/// The same for eight bytes at once, with no branch on a length that changes from line to line.
#[inline(always)]
fn digits_in_word(bytes: &[u8; 8]) -> (u64, usize) {
    const EACH_BYTE: u64 = 0x0101_0101_0101_0101;
    let digits = u64::from_le_bytes(*bytes) ^ (EACH_BYTE * u64::from(b'0'));
    let above_nine = (digits | digits.wrapping_add(EACH_BYTE * (0x80 - 10))) & (EACH_BYTE * 0x80);
    let len = above_nine.trailing_zeros() / 8;
    // Pad with leading zeros, then join neighbours into numbers of 2, 4 and 8 digits.
    let ones = digits.unbounded_shl(64 - 8 * len);
    let twos = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
    ((fours * 10_000 + (fours >> 32)) & 0xffff_ffff, len as usize)
}

/// An index or a size.
pub fn whole(token: &[u8]) -> Result<u64> {
    let digits = token.strip_prefix(b"+").unwrap_or(token);
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        return printed_as_real(token);
    }
    let grown = |value: u64, digit: &u8| value.checked_mul(10)?.checked_add((digit - b'0').into());
    let Some(value) = digits.iter().try_fold(0, grown) else {
        refuse!("{} is too large for 64 bits", quoted(token));
    };
    Ok(value)
}

/// A whole number as numpy, MATLAB and R print it: `3.0`, `3.000000e+00`, `1e+05`. Not `3.000`,
/// which may be three thousand, nor `1.2346e+05` or `3.1E+07`, which have been rounded to fit.
#[cold]
fn printed_as_real(token: &[u8]) -> Result<u64> {
    let value = fast_float2::parse(token).unwrap_or(f64::NAN);
    if value.fract() != 0.0 || !(0.0..1e15).contains(&value) || token.ends_with(b".000") {
        refuse!("{} is not a whole number from 0 up", quoted(token));
    }
    let mantissa = token.split(|byte| byte.eq_ignore_ascii_case(&b'e')).next().unwrap_or(token);
    let digits = mantissa.iter().filter(|byte| byte.is_ascii_digit()).count();
    let in_full = (value as u64).checked_ilog10().unwrap_or(0) as usize + 1;
    // A round number is printed with an exponent because that is short, and has lost nothing.
    let is_round = digits == 1
        || token.contains(&b'e')
            && !mantissa.ends_with(b"0")
            && (digits == 2 || token.len() < in_full);
    if digits < in_full && !is_round {
        refuse!(
            "{} may have been rounded; save whole numbers with all their digits",
            quoted(token)
        );
    }
    Ok(value as u64)
}

/// What text is rounded to. Rounding to `f32` by way of `f64` would now and then be one bit off.
#[derive(Clone, Copy)]
pub struct Precision {
    single: bool,
}

impl Precision {
    pub fn of(dtype: Dtype) -> Self {
        Self { single: dtype.is_single() }
    }

    /// The value and the length of the number that `text` starts with.
    #[inline(always)]
    pub fn leading_real(self, text: &[u8]) -> Option<(f64, usize)> {
        // Signs are often random, so a branch on one is often mispredicted.
        let minus = usize::from(text.first() == Some(&b'-'));
        let bare = &text[minus..];
        if matches!(bare, [b'+' | b'-', ..]) && text[0] == b'-' {
            return None;
        }
        let (magnitude, len): (f64, _) = match self.single {
            true => fast_float2::parse_partial::<f32, _>(bare)
                .map(|(value, len)| (value.into(), len))
                .ok()?,
            false => fast_float2::parse_partial(bare).ok()?,
        };
        Some((f64::from_bits(magnitude.to_bits() | (minus as u64) << 63), minus + len))
    }

    /// A value, as C, Python or Fortran print it.
    pub fn real(self, token: &[u8]) -> Result<f64> {
        let exactly = |text: &[u8]| self.leading_real(text).filter(|(_, len)| *len == text.len());
        let fortran = || {
            let mut text = token.to_vec();
            *text.iter_mut().find(|byte| byte.eq_ignore_ascii_case(&b'd'))? = b'e';
            exactly(&text)
        };
        let Some((value, _)) = exactly(token).or_else(fortran) else {
            let remedy = if token.contains(&b',') {
                "; write a decimal point, and no separator of thousands"
            } else {
                ""
            };
            refuse!("{} is not a number{remedy}", quoted(token));
        };
        if value.is_infinite() && token.iter().any(u8::is_ascii_digit) {
            let precision = if self.single {
                "single precision; read it in double precision"
            } else {
                "double precision"
            };
            return Err(Error::new(
                ErrorKind::Type,
                format!("{} is too large for {precision}", quoted(token)),
            ));
        }
        Ok(value)
    }
}

#[test]
fn leading_digits_agree_with_the_standard_parser() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..20_000 {
        let mut text: Vec<_> = (0..random.usize(..22)).map(|_| random.u8(b'0'..=b'9')).collect();
        text.extend((0..random.usize(..9)).map(|_| random.u8(..)));
        let len = text.iter().take(18).take_while(|byte| byte.is_ascii_digit()).count();
        let value = str::from_utf8(&text[..len]).unwrap().parse().unwrap_or(0);
        assert_eq!(leading_digits(&text), (value, len), "{}", text.escape_ascii());
    }
}

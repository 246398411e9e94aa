//! Numbers in text. A token is a number as a whole, or it is refused.

use spargo::Dtype;

use crate::error::{quoted, refuse};
use crate::matrix::is_single;
use crate::{Error, ErrorKind, Result};

/// The value and the length of the digits that `text` starts with, up to as many as always fit.
#[inline]
pub fn leading_digits(text: &[u8]) -> (u64, usize) {
    let (mut value, mut len) = (0, 0);
    for digit in
        text.iter().take(18).map(|byte| byte.wrapping_sub(b'0')).take_while(|&digit| digit < 10)
    {
        (value, len) = (10 * value + u64::from(digit), len + 1);
    }
    (value, len)
}

/// An index or a size.
pub fn whole(token: &[u8]) -> Result<u64> {
    let digits = token.strip_prefix(b"+").unwrap_or(token);
    if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
        refuse!("{} is not a whole number from 0 up", quoted(token));
    }
    let grown = |value: u64, digit: &u8| value.checked_mul(10)?.checked_add((digit - b'0').into());
    let Some(value) = digits.iter().try_fold(0, grown) else {
        refuse!("{} is too large for 64 bits", quoted(token));
    };
    Ok(value)
}

/// What text is rounded to. Rounding to `f32` by way of `f64` would now and then be one bit off.
#[derive(Clone, Copy)]
pub struct Precision {
    single: bool,
}

impl Precision {
    pub fn of(dtype: Dtype) -> Self {
        Self { single: is_single(dtype) }
    }

    /// The value and the length of the number that `text` starts with.
    #[inline]
    pub fn leading_real(self, text: &[u8]) -> Option<(f64, usize)> {
        if self.single {
            fast_float2::parse_partial::<f32, _>(text).ok().map(|(value, len)| (value.into(), len))
        } else {
            fast_float2::parse_partial(text).ok()
        }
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
                "single precision; read it as f64 or c128"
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

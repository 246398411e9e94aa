//! Values as they are typed and shown.

use anyhow::{Result, ensure};
use spargo::{Complex, Dtype, Scalar};

/// How many of a vector's values a summary shows.
const SHOWN: usize = 6;

/// Parses `2`, `-1e-3`, `1+2i` or, as Python prints it, `(1+2j)`.
pub fn parse(text: &str) -> Result<Complex<f64>, &'static str> {
    let bare = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or(text);
    let value = bare.parse::<f64>().map(Complex::from).or_else(|_| bare.parse());
    value
        .ok()
        .filter(|value| value.is_finite())
        .ok_or("give a finite number, such as 2, -1e-3 or 1+2i")
}

/// Parses a count from 1 up: `5000`, `5_000`, `5e3` or `5k`, and likewise `M` and `G`.
pub fn count(text: &str) -> Result<usize, &'static str> {
    let spelt =
        text.replace('_', "").replace(['k', 'K'], "e3").replace('M', "e6").replace('G', "e9");
    let real =
        || spelt.parse().ok().filter(|real: &f64| real.fract() == 0.0).map(|real| real as usize);
    (spelt.parse().ok().or_else(real).filter(|&count| count > 0))
        .ok_or("give a whole number from 1 up, such as 5000, 2e6 or 1.5M")
}

/// An option's value as `T`, which must be able to hold it.
pub fn convert<T: Scalar>(option: &str, value: Complex<f64>) -> Result<T> {
    let (dtype, converted) = (T::DTYPE, T::from_re_im(value.re, value.im));
    ensure!(
        value.im == 0.0 || dtype.is_complex(),
        "{option} is complex, and {dtype} is real; use --dtype c64 or c128"
    );
    let (re, im) = converted.to_re_im();
    ensure!(
        re.is_finite() && im.is_finite(),
        "{option} is too large for {dtype}; use --dtype f64 or c128"
    );
    Ok(converted)
}

/// The complex type of the same precision.
pub fn complex_of(dtype: Dtype) -> Dtype {
    if matches!(dtype, Dtype::F32 | Dtype::C64) { Dtype::C64 } else { Dtype::C128 }
}

/// A vector's first values and its norm, on two lines.
pub fn summary<T: Scalar>(name: &str, vector: &[T]) -> String {
    let show = |value: &T| match value.to_re_im() {
        (re, im) if T::DTYPE.is_complex() => {
            format!("{}{}{}i", rounded(re), if im < 0.0 { '-' } else { '+' }, rounded(im.abs()))
        }
        (re, _) => rounded(re),
    };
    let mut shown: Vec<_> = vector.iter().take(SHOWN).map(show).collect();
    if vector.len() > SHOWN {
        shown.push(format!("… {} more", vector.len() - SHOWN));
    }
    format!("{name} = [{}]\n‖{name}‖₂ = {}", shown.join(", "), rounded(norm(vector)))
}

/// Scaled, so that no square overflows or vanishes.
fn norm<T: Scalar>(vector: &[T]) -> f64 {
    let parts = || vector.iter().flat_map(|value| <[f64; 2]>::from(value.to_re_im()));
    let scale = parts().fold(f64::MIN_POSITIVE, |most, part| most.max(part.abs())).min(f64::MAX);
    scale * parts().fold(0.0, |sum, part| sum + (part / scale).powi(2)).sqrt()
}

/// Seven significant digits, without the zeros at the end.
fn rounded(value: f64) -> String {
    let value: f64 = format!("{value:.6e}").parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e7).contains(&value.abs()) {
        format!("{value}")
    } else {
        format!("{value:e}")
    }
}

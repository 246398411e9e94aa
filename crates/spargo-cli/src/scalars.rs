//! Values as they are typed and shown.

use anyhow::{Result, ensure};
use spargo::Dtype;
use spargo_dyn::{Coefficient, Number, Slice, Vector, norm_into};

/// How many of a vector's values a summary shows.
const SHOWN: usize = 6;

/// Parses `2`, `-1e-3`, `1+2i` or, as Python prints it, `(1+2j)`.
pub fn parse(text: &str) -> Result<Number, &'static str> {
    let bare = text.strip_prefix('(').and_then(|text| text.strip_suffix(')')).unwrap_or(text);
    let value = bare.parse::<f64>().map(Number::from).or_else(|_| bare.parse());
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

/// An option's value, which `dtype` must be able to hold.
pub fn coefficient(option: &str, value: Number, dtype: Dtype) -> Result<Coefficient<'static>> {
    ensure!(
        value.im == 0.0 || dtype.is_complex(),
        "{option} is complex, and {dtype} is real; use --dtype c64 or c128"
    );
    let rounded = Vector::from_numbers(dtype, &[value])?.as_slice().number(0)?;
    ensure!(rounded.is_finite(), "{option} is too large for {dtype}; use --dtype f64 or c128");
    Ok(value.into())
}

/// A vector's first values and its norm, on two lines.
pub fn summary(name: &str, vector: Slice<'_>) -> Result<String> {
    let show = |Number { re, im }| match vector.dtype().is_complex() {
        true => {
            format!("{}{}{}i", rounded(re), if im < 0.0 { '-' } else { '+' }, rounded(im.abs()))
        }
        false => rounded(re),
    };
    let mut shown: Vec<_> =
        vector.slice(0..vector.len().min(SHOWN)).numbers()?.into_iter().map(show).collect();
    if vector.len() > SHOWN {
        shown.push(format!("… {} more", vector.len() - SHOWN));
    }
    // In double precision, where the norm of single-precision values cannot overflow.
    let (double, mut norm) = (
        vector.cast(vector.dtype().promoted(Dtype::F64))?,
        Vector::zeros(vector.device(), Dtype::F64, 1)?,
    );
    norm_into(double.as_slice(), norm.as_mut_slice())?;
    Ok(format!(
        "{name} = [{}]\n‖{name}‖₂ = {}",
        shown.join(", "),
        rounded(norm.as_slice().number(0)?.re)
    ))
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

//! Arithmetic in fractions, for oracles that may not round.

use num_rational::BigRational;

use super::Sample;
use crate::{Complex, Scalar};

pub type Exact = Complex<BigRational>;

/// The fraction that a finite number is.
pub fn fraction(number: f64) -> BigRational {
    BigRational::from_float(number).expect("the number is finite")
}

pub fn exact<T: Scalar>(value: T) -> Exact {
    let (re, im) = value.to_re_im();
    Complex::new(fraction(re), fraction(im))
}

/// b − A·x.
pub fn exact_residual<T: Scalar>(a: &Sample<T>, b: &[T], x: &[T]) -> Vec<Exact> {
    let mut r: Vec<_> = b.iter().map(|&b| exact(b)).collect();
    a.entries().for_each(|(row, column, value)| r[row] = &r[row] - exact(value) * exact(x[column]));
    r
}

/// The largest real or imaginary part in a row, without its sign.
pub fn row_size<T: Scalar>(a: &Sample<T>, row: usize) -> f64 {
    a.row(row)
        .map(|(_, value)| value.to_re_im())
        .fold(0.0, |size, (re, im)| re.abs().max(im.abs()).max(size))
}

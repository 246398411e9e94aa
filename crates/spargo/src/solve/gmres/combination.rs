//! What a pass over the basis adds up.

use crate::base::Complex;
use crate::device::Vector;

/// w ← scale·(w + Σ factorₖ·vectorₖ), or the same without w. The scale is applied in double precision.
#[derive(Clone, Copy)]
pub struct Combination<'a, T> {
    pub keeps: bool,
    pub vectors: &'a [Vector<T>],
    pub factors: &'a [Complex<f64>],
    pub scale: f64,
}

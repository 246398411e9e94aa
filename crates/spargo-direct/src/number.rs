//! The two types that are factored.

use std::ops::{AddAssign, Mul};

use faer::c64;
use faer::traits::ComplexField;

pub trait Number:
    ComplexField<Real = f64> + Copy + Default + AddAssign + Mul<f64, Output = Self> + 'static
{
    /// How many `f64`s make one.
    const PARTS: usize;
    /// The real operations in one multiplication and one addition.
    const FLOPS: f64 = (2 * Self::PARTS * Self::PARTS) as f64;

    /// A real type ignores `im`.
    fn from_parts(re: f64, im: f64) -> Self;
    fn parts(self) -> [f64; 2];

    /// The number at `index` in an array of parts.
    fn read(parts: &[f64], index: usize) -> Self {
        Self::from_parts(parts[index * Self::PARTS], parts[(index + 1) * Self::PARTS - 1])
    }

    /// The larger part, without its sign. It is infinite if either is NaN.
    fn size(self) -> f64 {
        let [re, im] = self.parts();
        if re.is_nan() || im.is_nan() { f64::INFINITY } else { re.abs().max(im.abs()) }
    }
}

impl Number for f64 {
    const PARTS: usize = 1;

    fn from_parts(re: f64, _: f64) -> Self {
        re
    }
    fn parts(self) -> [f64; 2] {
        [self, 0.0]
    }
}

impl Number for c64 {
    const PARTS: usize = 2;

    fn from_parts(re: f64, im: f64) -> Self {
        Self::new(re, im)
    }
    fn parts(self) -> [f64; 2] {
        [self.re, self.im]
    }
}

/// The place and size of the first largest item.
pub fn largest<T: Number>(items: &[T]) -> (usize, f64) {
    let sizes = items.iter().map(|item| item.size()).enumerate();
    sizes.fold((0, 0.0), |best, next| if next.1 > best.1 { next } else { best })
}

/// A sum of products in twice double precision: what each rounding loses is summed apart.
pub struct LongSum {
    sums: [f64; 2],
    losses: [f64; 2],
}

impl LongSum {
    pub fn new(start: impl Number) -> Self {
        Self { sums: start.parts(), losses: [0.0; 2] }
    }

    pub fn add_product<T: Number>(&mut self, a: T, b: T) {
        let ([a, i_a], [b, i_b]) = (a.parts(), b.parts());
        self.add(0, a, b);
        if T::PARTS == 2 {
            self.add(0, -i_a, i_b);
            self.add(1, a, i_b);
            self.add(1, i_a, b);
        }
    }

    fn add(&mut self, part: usize, a: f64, b: f64) {
        let (old, product) = (self.sums[part], a * b);
        let sum = old + product;
        let taken = sum - old;
        self.sums[part] = sum;
        self.losses[part] += (old - (sum - taken)) + (product - taken) + a.mul_add(b, -product);
    }

    pub fn rounded<T: Number>(self) -> T {
        T::from_parts(self.sums[0] + self.losses[0], self.sums[1] + self.losses[1])
    }
}

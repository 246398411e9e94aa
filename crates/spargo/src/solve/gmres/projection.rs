//! GMRES's small problem: A in the basis, as a Hessenberg matrix that rotations keep triangular.

use crate::algo::reduce::{Sums, quotient};
use crate::base::Complex;

type Number = Complex<f64>;

#[derive(Default)]
pub struct Projection {
    /// The inner products of each vector of the basis with those before it. They would be zero but for rounding.
    overlaps: Vec<Vec<Number>>,
    /// The columns of the triangle.
    columns: Vec<Vec<Number>>,
    /// The cosine and the sine of each rotation.
    rotations: Vec<(Number, f64)>,
    /// The residual at the start, rotated. Its last item is what no step so far can remove.
    right: Vec<Number>,
}

impl Projection {
    pub fn new(residual: f64) -> Self {
        Self { right: vec![residual.into()], ..Self::default() }
    }

    /// The steps that it holds.
    pub fn len(&self) -> usize {
        self.columns.len()
    }

    pub fn residual(&self) -> f64 {
        self.right[self.len()].norm()
    }

    /// The coefficients of modified Gram-Schmidt, from each vector's products with the new one and with the last.
    pub fn orthogonalise(&mut self, products: &[Sums]) -> Vec<Number> {
        self.overlaps
            .push(products[..self.len()].iter().map(|sums| sums.second().conj()).collect());
        let mut column = Vec::with_capacity(products.len());
        for (sums, overlaps) in products.iter().zip(&self.overlaps) {
            let taken: Number =
                overlaps.iter().zip(&column).map(|(overlap, item)| overlap * item).sum();
            column.push(sums.first() - taken);
        }
        column
    }

    /// Takes a column, with the item `below` its diagonal, unless it depends on the others but for rounding.
    /// Says whether the space can grow further.
    pub fn push(&mut self, mut column: Vec<Number>, below: f64, epsilon: f64) -> bool {
        let noise = 4.0 * epsilon * column.iter().fold(below, |norm, item| norm.hypot(item.norm()));
        for (k, &(cosine, sine)) in self.rotations.iter().enumerate() {
            let (upper, lower) = (column[k], column[k + 1]);
            (column[k], column[k + 1]) =
                (cosine.conj() * upper + sine * lower, cosine * lower - sine * upper);
        }
        let last = self.len();
        let pivot = column[last].norm().hypot(below);
        if pivot <= noise {
            return false;
        }
        let (cosine, sine) = (column[last] / pivot, below / pivot);
        column[last] = pivot.into();
        self.right.push(-sine * self.right[last]);
        self.right[last] *= cosine.conj();
        self.rotations.push((cosine, sine));
        self.columns.push(column);
        below > noise
    }

    /// The combination of the basis that leaves the least residual.
    pub fn solution(&self) -> Vec<Number> {
        let mut y = self.right[..self.len()].to_vec();
        for (k, column) in self.columns.iter().enumerate().rev() {
            let found = quotient(y[k], column[k]);
            y[..k].iter_mut().zip(column).for_each(|(y, item)| *y -= item * found);
            y[k] = found;
        }
        y
    }
}

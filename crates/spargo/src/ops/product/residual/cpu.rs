//! The residual on the CPU. `residual.cu` has the same arithmetic.

use std::ops::Range;

use super::{Residual, Term};
use crate::algo::reduce::{LEAF, narrowed, widened};
use crate::base::{Complex, Index, Indices, Scalar, precision};
use crate::cpu::simd::vectorised;
use crate::cpu::split::{self, take};

/// A sum, what its roundings have lost, and the sum of those losses' magnitudes.
#[derive(Clone, Copy, Default)]
struct Compensated {
    sum: f64,
    lost: f64,
    doubt: f64,
}

impl Compensated {
    #[inline(always)]
    fn add_product<T: Scalar>(&mut self, a: f64, x: f64) {
        let (product, before) = (a * x, self.sum);
        self.sum = before + product;
        let taken = self.sum - before;
        let mut lost = (before - (self.sum - taken)) + (product - taken);
        // A double holds the product of two singles exactly.
        if !T::DTYPE.is_single() {
            lost += a.mul_add(x, -product);
        }
        self.lost += lost;
        self.doubt += lost.abs();
    }
}

/// One row's A·x − b so far.
#[derive(Clone, Copy, Default)]
struct Row {
    re: Compensated,
    im: Compensated,
    size: f64,
    items: usize,
}

impl Row {
    #[inline(always)]
    fn starting<T: Scalar>(b: T) -> Self {
        let part = |b: f64| Compensated { sum: -b, ..Compensated::default() };
        Self { re: part(widened(b).re), im: part(widened(b).im), ..Self::default() }
    }

    #[inline(always)]
    fn add<T: Scalar>(&mut self, a: T, x: T) {
        let (a, x) = (widened(a), widened(x));
        self.re.add_product::<T>(a.re, x.re);
        self.size = larger(self.size, a.re.abs());
        if T::DTYPE.is_complex() {
            self.re.add_product::<T>(-a.im, x.im);
            self.im.add_product::<T>(a.re, x.im);
            self.im.add_product::<T>(a.im, x.re);
            self.size = larger(self.size, a.im.abs());
        }
    }

    /// The row's residual, error and size.
    #[inline(always)]
    fn finish<T: Scalar>(self, b: T) -> [T; 3] {
        let Self { re, im, size, items } = self;
        let im = if T::DTYPE.is_complex() { im } else { Compensated::default() };
        let wide = -Complex::new(re.sum + re.lost, im.sum + im.lost);
        let (value, roundings) = (narrowed(wide), (2 * items + 2) as f64);
        let mut error = (wide - widened(value)).l1_norm()
            + f64::EPSILON * (wide.l1_norm() + roundings * (re.doubt + im.doubt));
        // What a product's rounding loses can itself underflow, which only so small a b would feel.
        if b != T::ZERO && widened(b).l1_norm() < 1e-280 {
            error += roundings * precision::<f64>().1;
        }
        // Doubled, so that no rounding of the bound brings it below the truth.
        let error = if error > 0.0 { larger(2.0 * error, precision::<T>().1) } else { error };
        [value, T::from_re_im(error, 0.0), T::from_re_im(size, 0.0)]
    }
}

/// One instruction, where `f64::max` takes three to pass over NaN.
#[inline(always)]
fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

pub fn residual<T: Scalar, X: Indices>(b: &[T], terms: &[Term<'_, T, X>], out: Residual<'_, T>) {
    let work_before = |row: usize| {
        let values = |(a, _): &Term<'_, T, X>| {
            a.pattern.host().start(row.div_ceil(a.block_shape().0)) * a.blocking.area()
        };
        row + terms.iter().map(values).sum::<usize>()
    };
    let mut outputs = [out.values.host(), out.errors.host(), out.row_sizes.host()];
    let parts =
        split::by_cost(b.len(), split::part_count(4 * work_before(b.len()), 4), &work_before);
    let parts =
        parts.into_iter().map(|rows| (outputs.each_mut().map(|all| take(all, rows.len())), rows));
    split::map(parts, |([values, errors, sizes], rows)| {
        vectorised(
            #[inline(always)]
            || {
                let mut room = [Row::default(); LEAF];
                for start in rows.clone().step_by(LEAF) {
                    let tile = start..rows.end.min(start + LEAF);
                    let (sums, b) = (&mut room[..tile.len()], &b[tile.clone()]);
                    sums.iter_mut().zip(b).for_each(|(sum, &b)| *sum = Row::starting(b));
                    for &term in terms {
                        add_term(term, tile.clone(), sums);
                    }
                    for (at, (sum, &b)) in (start - rows.start..).zip(sums.iter().zip(b)) {
                        [values[at], errors[at], sizes[at]] = sum.finish(b);
                    }
                }
            },
        )
    });
}

#[inline(always)]
fn add_term<T: Scalar, X: Indices>((a, x): Term<'_, T, X>, rows: Range<usize>, sums: &mut [Row]) {
    let (pattern, values, x) = (a.pattern.host(), a.values.host(), x.host());
    if a.block_shape() == (1, 1) {
        for (entries, sum) in pattern.each(rows).zip(sums) {
            let mut row = Row { items: sum.items + entries.len(), ..*sum };
            for (&value, column) in values[entries.clone()].iter().zip(&pattern.columns[entries]) {
                row.add(value, x[column.to_usize() - pattern.base]);
            }
            *sum = row;
        }
        return;
    }
    let ((height, width), (row_stride, column_stride)) = (a.block_shape(), a.blocking.strides());
    for (at, sum) in rows.zip(sums) {
        let blocks = pattern.entries(at / height..at / height + 1);
        let mut row = Row { items: sum.items + blocks.len() * width, ..*sum };
        for block in blocks {
            let values = &values[block * a.blocking.area() + at % height * row_stride..];
            for (j, &x) in x[a.blocking.columns_of(pattern.column(block))].iter().enumerate() {
                row.add(values[j * column_stride], x);
            }
        }
        *sum = row;
    }
}

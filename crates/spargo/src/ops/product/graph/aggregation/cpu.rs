//! Aggregation on the CPU. One thread takes a row, so the bits are the same for any number of them.

use std::hint::select_unpredictable;

use super::super::Float;
use super::super::edges::shares;
use super::super::float::{Real, add_scaled, flush};
use super::{Aggregation, Reduce};
use crate::base::Scalar;
use crate::cpu::simd::vectorised;
use crate::cpu::split::{self, take};

pub fn sums<S: Float>(given: Aggregation<'_, S>, reduce: Reduce, y: &mut [S]) {
    let (a, values, x, width) = (given.a.host(), given.values.host(), given.x.host(), given.width);
    let parts = a.parts(width);
    let y = shares(&parts, y, &|row| row * width);
    split::map(parts.into_iter().zip(y), |(rows, mut y)| {
        let mut sums = vec![S::Accumulator::ZERO; width];
        vectorised(
            #[inline(always)]
            || {
                for row in rows {
                    for at in a.entries(row) {
                        a.foresee(at, x, width, width);
                        add_scaled(&mut sums, values[at], &x[a.column(at) * width..][..width]);
                    }
                    if reduce == Reduce::Mean {
                        let count = Real::of(a.entries(row).len().max(1) as f64);
                        sums.iter_mut().for_each(|sum| *sum = *sum / count);
                    }
                    flush(take(&mut y, width), Scalar::ONE, &mut sums);
                }
            },
        );
    });
}

/// A term as it would be stored.
#[inline(always)]
fn term<S: Float>(value: S::Accumulator, item: S) -> S::Accumulator {
    S::nearest(value * item.accumulated()).accumulated()
}

/// Takes in a row's terms. NaN wins, and then nothing else does. No step may branch, or none is vectorised.
#[inline(always)]
fn offer<S: Float>(
    best: &mut [S::Accumulator],
    counts: &mut [S::Accumulator],
    value: S::Accumulator,
    x: &[S],
) {
    let (zero, one) = (S::Accumulator::ZERO, S::Accumulator::ONE);
    for ((best, count), &item) in best.iter_mut().zip(counts).zip(x) {
        let (term, old) = (term(value, item), *best);
        let wins = (term > old) | term.is_unordered();
        let kept = select_unpredictable(wins, zero, *count);
        *count = kept + select_unpredictable(wins | (term == old), one, zero);
        *best = select_unpredictable(wins, term, old);
    }
}

pub fn extremes<S: Float>(
    given: Aggregation<'_, S>,
    reduce: Reduce,
    y: &mut [S],
    ties: Option<&mut [S::Accumulator]>,
) {
    let (a, values, x, width) = (given.a.host(), given.values.host(), given.x.host(), given.width);
    let (zero, one, sign) = (S::Accumulator::ZERO, Scalar::ONE, Real::of(reduce.sign()));
    let (parts, counted) = (a.parts(width), if ties.is_some() { width } else { 0 });
    let y = shares(&parts, y, &|row| row * width);
    let ties = shares(&parts, ties.unwrap_or_default(), &|row| row * counted);
    split::map(parts.into_iter().zip(y).zip(ties), |((rows, mut y), mut ties)| {
        let (mut best, mut counts) = (vec![zero; width], vec![zero; width]);
        vectorised(
            #[inline(always)]
            || {
                for row in rows {
                    let is_empty = a.entries(row).is_empty();
                    best.fill(if is_empty { zero } else { Real::of(f64::NEG_INFINITY) });
                    counts.fill(if is_empty { one } else { zero });
                    for at in a.entries(row) {
                        a.foresee(at, x, width, width);
                        let (value, x) = (sign * values[at], &x[a.column(at) * width..][..width]);
                        offer(&mut best, &mut counts, value, x);
                    }
                    take(&mut ties, counted).copy_from_slice(&counts[..counted]);
                    flush(take(&mut y, width), if is_empty { one } else { sign }, &mut best);
                }
            },
        );
    });
}

pub fn gradient_to_x<S: Float>(
    given: Aggregation<'_, S>,
    y: &[S],
    gradient: &[S::Accumulator],
    to_x: &mut [S],
) {
    let (a, values, x, width) = (given.a.host(), given.values.host(), given.x.host(), given.width);
    let (parts, zero) = (a.parts(width), S::Accumulator::ZERO);
    let to_x = shares(&parts, to_x, &|row| row * width);
    split::map(parts.into_iter().zip(to_x), |(rows, mut to_x)| {
        let mut sums = vec![zero; width];
        vectorised(
            #[inline(always)]
            || {
                for row in rows {
                    let x = &x[row * width..][..width];
                    for at in a.entries(row) {
                        a.foresee(at, y, width, width);
                        a.foresee(at, gradient, width, width);
                        let (value, first) = (values[at], a.column(at) * width);
                        let (y, gradient) = (&y[first..][..width], &gradient[first..][..width]);
                        for (k, sum) in sums[..width].iter_mut().enumerate() {
                            let (share, won) =
                                (gradient[k], term(value, x[k]) == y[k].accumulated());
                            *sum += select_unpredictable(won, value * share, zero);
                        }
                    }
                    flush(take(&mut to_x, width), Scalar::ONE, &mut sums);
                }
            },
        );
    });
}

pub fn gradient_to_values<S: Float>(
    given: Aggregation<'_, S>,
    y: &[S],
    gradient: &[S::Accumulator],
    to_values: &mut [S::Accumulator],
) {
    let (a, values, x, width) = (given.a.host(), given.values.host(), given.x.host(), given.width);
    let parts = a.parts(width);
    let to_values = shares(&parts, to_values, &|row| a.start(row));
    split::map(parts.into_iter().zip(to_values), |(rows, mut to_values)| {
        for row in rows {
            let (y, gradient) = (&y[row * width..][..width], &gradient[row * width..][..width]);
            for (at, sum) in a.entries(row).zip(take(&mut to_values, a.entries(row).len())) {
                let x = &x[a.column(at) * width..][..width];
                let won = (0..width).filter(|&k| term(values[at], x[k]) == y[k].accumulated());
                *sum = won.fold(Scalar::ZERO, |sum, k| sum + x[k].accumulated() * gradient[k]);
            }
        }
    });
}

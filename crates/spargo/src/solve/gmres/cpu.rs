//! The passes over the basis on the CPU. `basis.cu` has their twins.

use super::combination::Combination;
use crate::algo::reduce::{self, Sums, inner, narrowed, widened};
use crate::base::{Complex, Scalar};
use crate::cpu::simd::{prefetch_after, vectorised};
use crate::cpu::split::{self, GRAIN};
use crate::device::Vector;
use crate::solve::passes::{add, share_of_allowances};

/// The items that meet the whole basis at a time. Those of w and of the last vector stay in the nearest cache.
const PIECE: usize = 1024;

pub fn products<T: Scalar>(vectors: &[Vector<T>], w: &[T], allowances: &[T], totals: &mut [Sums]) {
    let vectors: Vec<_> = vectors.iter().map(|vector| vector.as_slice().host()).collect();
    let (count, last) = (vectors.len(), vectors[vectors.len() - 1]);
    let mut of_pieces = vec![Sums::default(); w.len().div_ceil(PIECE) * count];
    split::in_pieces(
        &mut of_pieces,
        (4 * GRAIN).div_ceil(PIECE * count) * count,
        &|start, of_pieces| {
            for (piece, sums) in (start / count..).zip(of_pieces.chunks_mut(count)) {
                let range = piece * PIECE..w.len().min((piece + 1) * PIECE);
                let mut pair = [&w[range.clone()], &last[range.clone()]];
                let weighted;
                if let Some(allowances) = allowances.get(range.clone()) {
                    weighted = pair.map(|items| weighed(items, allowances));
                    pair = weighted.each_ref().map(Vec::as_slice);
                }
                vectorised(
                    #[inline(always)]
                    || {
                        for (sums, vector) in sums.iter_mut().zip(&vectors) {
                            *sums = two_inner(&vector[range.clone()], pair);
                        }
                    },
                );
            }
        },
    );
    totals.fill(Sums::default());
    for sums in of_pieces.chunks(count) {
        totals.iter_mut().zip(sums).for_each(|(total, &sums)| *total = *total + sums);
    }
}

/// Divides each item by its allowance twice: once for each vector of an inner product.
fn weighed<T: Scalar>(items: &[T], allowances: &[T]) -> Vec<T> {
    let weigh = |(&item, &by): (&T, &T)| narrowed(widened(item) / widened(by).re / widened(by).re);
    items.iter().zip(allowances).map(weigh).collect()
}

/// ⟨v, a⟩ and ⟨v, b⟩, reading v once.
#[inline(always)]
fn two_inner<T: Scalar>(v: &[T], [a, b]: [&[T]; 2]) -> Sums {
    const LANES: usize = 8;
    let mut parts = [[0.0; LANES]; 4];
    let [(v_chunks, last_v), (a_chunks, last_a), (b_chunks, last_b)] =
        [v, a, b].map(<[T]>::as_chunks::<LANES>);
    for ((v, a), b) in v_chunks.iter().zip(a_chunks).zip(b_chunks) {
        prefetch_after(v);
        for (which, other) in [(0, a), (2, b)] {
            for lane in 0..LANES {
                let (v, other) = (widened(v[lane]), widened(other[lane]));
                parts[which][lane] += v.re * other.re;
                if T::DTYPE.is_complex() {
                    parts[which][lane] += v.im * other.im;
                    parts[which + 1][lane] += v.re * other.im - v.im * other.re;
                }
            }
        }
    }
    let rest = |other| if last_v.is_empty() { Complex::ZERO } else { inner(1.0, last_v, other) };
    Sums(parts.map(|lanes| lanes.iter().sum())) + Sums::pair(rest(last_a), rest(last_b))
}

/// Adds four terms to w, which meets their vectors from the item `start`.
#[inline(always)]
fn add_four<T: Scalar>(w: &mut [T], terms: &[(T, &[T]); 4], start: usize) {
    const LANES: usize = 8;
    let (chunks, rest) = w.as_chunks_mut::<LANES>();
    for (number, w) in chunks.iter_mut().enumerate() {
        let mut sums = *w;
        for &(factor, vector) in terms {
            let items = &vector[start + number * LANES..][..LANES];
            prefetch_after(items);
            (0..LANES).for_each(|lane| sums[lane] += factor * items[lane]);
        }
        *w = sums;
    }
    for &(factor, vector) in terms {
        add(rest, factor, &vector[start + chunks.len() * LANES..]);
    }
}

/// Gives the square of the result's norm.
pub fn combine<T: Scalar>(combination: Combination<'_, T>, w: &mut [T], allowances: &[T]) -> Sums {
    let Combination { keeps, vectors, factors, scale } = combination;
    let term = |(vector, &factor)| (narrowed::<T>(factor), Vector::as_slice(vector).host());
    let terms: Vec<(T, &[T])> = vectors.iter().zip(factors).map(term).collect();
    let (fours, others) = terms.as_chunks::<4>();
    reduce::sweep(0..w.len(), [w, &mut []], &|range, [w, _]| {
        vectorised(
            #[inline(always)]
            || {
                if !keeps {
                    w.fill(T::ZERO);
                }
                for four in fours {
                    add_four(w, four, range.start);
                }
                for &(factor, vector) in others {
                    add(w, factor, &vector[range.clone()]);
                }
                if scale != 1.0 {
                    w.iter_mut().for_each(|w| *w = narrowed(widened(*w) * scale));
                }
                let square = match allowances.get(range) {
                    Some(allowances) => share_of_allowances(w, allowances),
                    None => inner(1.0, w, w),
                };
                Sums::pair(square, Complex::ZERO)
            },
        )
    })
}

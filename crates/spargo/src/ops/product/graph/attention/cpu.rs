//! Attention on the CPU. One thread takes a row, so the bits are the same for any number of them.

use super::super::Float;
use super::super::edges::shares;
use super::super::float::{Real, add_scaled, dot, flush, reciprocal};
use super::{Attention, Backward, Score};
use crate::base::Scalar;
use crate::cpu::simd::vectorised;
use crate::cpu::split::{self, take};

/// The inputs on the host. A head is numbered among those of all nodes.
#[derive(Clone, Copy)]
struct Heads<'a, S: Float> {
    is_dot: bool,
    /// The scale, or the slope.
    factor: S::Accumulator,
    count: usize,
    key_width: usize,
    width: usize,
    queries: &'a [S],
    keys: &'a [S],
    values: &'a [S],
}

#[inline(always)]
fn head<T>(items: &[T], number: usize, width: usize) -> &[T] {
    &items[number * width..][..width]
}

#[inline(always)]
fn head_mut<T>(items: &mut [T], number: usize, width: usize) -> &mut [T] {
    &mut items[number * width..][..width]
}

impl<'a, S: Float> Heads<'a, S> {
    fn of(given: Attention<'a, S>) -> Self {
        let (Score::Dot(factor) | Score::Additive(factor)) = given.score;
        Self {
            is_dot: matches!(given.score, Score::Dot(_)),
            factor: Real::of(factor),
            count: given.heads,
            key_width: given.key_width,
            width: given.width,
            queries: given.queries.host(),
            keys: given.keys.host(),
            values: given.values.host(),
        }
    }

    /// The score of a query and a key, and its derivative by their product or their sum.
    #[inline(always)]
    fn score(self, query: usize, key: usize) -> (S::Accumulator, S::Accumulator) {
        let Self { queries, keys, key_width, factor, .. } = self;
        if self.is_dot {
            return (
                factor * dot(head(queries, query, key_width), head(keys, key, key_width)),
                factor,
            );
        }
        let sum = queries[query].accumulated() + keys[key].accumulated();
        let slope = if sum > Scalar::ZERO { Scalar::ONE } else { factor };
        (slope * sum, slope)
    }

    /// An entry's weight, and the gradient to the product or the sum of its query and key.
    #[inline(always)]
    fn derive(
        self,
        (query, key): (usize, usize),
        note: &[S::Accumulator],
        gradient: &[S],
    ) -> (S::Accumulator, S::Accumulator) {
        let ((score, slope), width) = (self.score(query, key), self.width);
        let weight = note[1] * (score - note[0]).exp();
        let own = dot(head(gradient, query, width), head(self.values, key, width));
        (weight, slope * weight * (own - note[2]))
    }

    /// Adds an entry's term to the gradient of a query or a key, given a head of the other kind.
    #[inline(always)]
    fn pass_on(self, sums: &mut [S::Accumulator], gradient: S::Accumulator, other: &[S]) {
        if self.is_dot { add_scaled(sums, gradient, other) } else { sums[0] += gradient }
    }
}

pub fn forward<S: Float>(
    given: Attention<'_, S>,
    result: &mut [S],
    normalisers: &mut [S::Accumulator],
) {
    let (a, heads) = (given.a.host(), Heads::of(given));
    let Heads { count, width, values, keys, .. } = heads;
    let (of_keys, of_values) = (count * heads.key_width, count * width);
    let parts = a.parts(of_keys + of_values);
    let result = shares(&parts, result, &|row| row * of_values);
    let normalisers = shares(&parts, normalisers, &|row| row * count * 2);
    split::map(parts.into_iter().zip(result).zip(normalisers), |((rows, mut result), mut rest)| {
        let mut sums = vec![S::Accumulator::ZERO; of_values];
        vectorised(
            #[inline(always)]
            || {
                for row in rows {
                    let (normalisers, _) = take(&mut rest, count * 2).as_chunks_mut();
                    normalisers.fill([S::Accumulator::LOWEST, Scalar::ZERO]);
                    for at in a.entries(row) {
                        a.foresee(at, keys, of_keys, of_keys);
                        a.foresee(at, values, of_values, of_values);
                        for (h, [largest, total]) in normalisers.iter_mut().enumerate() {
                            let (key, sums) =
                                (a.column(at) * count + h, head_mut(&mut sums, h, width));
                            let (score, _) = heads.score(row * count + h, key);
                            if score > *largest {
                                let lower = (*largest - score).exp();
                                sums.iter_mut().for_each(|sum| *sum = lower * *sum);
                                (*largest, *total) = (score, lower * *total);
                            }
                            let weight = (score - *largest).exp();
                            *total += weight;
                            add_scaled(sums, weight, head(values, key, width));
                        }
                    }
                    for (h, [_, total]) in normalisers.iter_mut().enumerate() {
                        *total = reciprocal(*total);
                        flush(take(&mut result, width), *total, head_mut(&mut sums, h, width));
                    }
                }
            },
        );
    });
}

pub fn backward<S: Float>(
    given: Attention<'_, S>,
    kept: Backward<'_, S>,
    notes: &mut [S::Accumulator],
    [to_queries, to_keys, to_values]: [&mut [S]; 3],
) {
    along_rows(given, kept, notes, to_queries);
    along_columns(given, kept, notes, to_keys, to_values);
}

fn along_rows<S: Float>(
    given: Attention<'_, S>,
    kept: Backward<'_, S>,
    notes: &mut [S::Accumulator],
    to_queries: &mut [S],
) {
    let (a, heads, gradient) = (given.a.host(), Heads::of(given), kept.gradient.host());
    let (result, normalisers) = (kept.result.host(), kept.normalisers.host());
    let Heads { count, key_width, width, values, keys, .. } = heads;
    let (of_keys, of_values) = (count * key_width, count * width);
    let parts = a.parts(of_keys + of_values);
    let notes = shares(&parts, notes, &|row| row * count * 4);
    let to_queries = shares(&parts, to_queries, &|row| row * of_keys);
    split::map(
        parts.into_iter().zip(notes).zip(to_queries),
        |((rows, mut rest), mut to_queries)| {
            let mut sums = vec![S::Accumulator::ZERO; of_keys];
            vectorised(
                #[inline(always)]
                || {
                    for row in rows {
                        let (notes, _) = take(&mut rest, count * 4).as_chunks_mut::<4>();
                        for (query, note) in (row * count..).zip(&mut *notes) {
                            note[..2].copy_from_slice(head(normalisers, query, 2));
                            note[2] = dot(head(gradient, query, width), head(result, query, width));
                        }
                        for at in a.entries(row) {
                            a.foresee(at, keys, of_keys, of_keys);
                            a.foresee(at, values, of_values, of_values);
                            for (h, note) in notes.iter().enumerate() {
                                let key = a.column(at) * count + h;
                                let (_, own) = heads.derive((row * count + h, key), note, gradient);
                                let sums = head_mut(&mut sums, h, key_width);
                                heads.pass_on(sums, own, head(keys, key, key_width));
                            }
                        }
                        flush(take(&mut to_queries, of_keys), Scalar::ONE, &mut sums);
                    }
                },
            );
        },
    );
}

fn along_columns<S: Float>(
    given: Attention<'_, S>,
    kept: Backward<'_, S>,
    notes: &[S::Accumulator],
    to_keys: &mut [S],
    to_values: &mut [S],
) {
    let (a, heads, gradient) = (kept.transposed.host(), Heads::of(given), kept.gradient.host());
    let Heads { count, key_width, width, queries, .. } = heads;
    let (of_keys, of_values, zero) = (count * key_width, count * width, S::Accumulator::ZERO);
    let parts = a.parts(of_keys + of_values);
    let to_keys = shares(&parts, to_keys, &|row| row * of_keys);
    let to_values = shares(&parts, to_values, &|row| row * of_values);
    let parts = parts.into_iter().zip(to_keys).zip(to_values);
    split::map(parts, |((columns, mut to_keys), mut to_values)| {
        let (mut key_sums, mut sums) = (vec![zero; of_keys], vec![zero; of_values]);
        vectorised(
            #[inline(always)]
            || {
                for column in columns {
                    for at in a.entries(column) {
                        a.foresee(at, queries, of_keys, of_keys);
                        a.foresee(at, gradient, of_values, of_values);
                        a.foresee(at, notes, count * 4, count * 4);
                        for h in 0..count {
                            let query = a.column(at) * count + h;
                            let pair = (query, column * count + h);
                            let (weight, own) = heads.derive(pair, head(notes, query, 4), gradient);
                            let key_sums = head_mut(&mut key_sums, h, key_width);
                            heads.pass_on(key_sums, own, head(queries, query, key_width));
                            add_scaled(
                                head_mut(&mut sums, h, width),
                                weight,
                                head(gradient, query, width),
                            );
                        }
                    }
                    flush(take(&mut to_keys, of_keys), Scalar::ONE, &mut key_sums);
                    flush(take(&mut to_values, of_values), Scalar::ONE, &mut sums);
                }
            },
        );
    });
}

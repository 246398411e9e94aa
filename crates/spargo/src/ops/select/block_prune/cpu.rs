//! Pruning blocks on the CPU.

use crate::base::{Index, Indices, Scalar};
use crate::cpu::split::{self, take};
use crate::format::{Blocking, Blocks, BsrView, Rows};
use crate::ops::convert::reblock::{Move, Sweep};
use crate::ops::reorder::assemble::Ordering;

/// A sum of squares at three scales, one of which neither overflows nor underflows. It is the twin
/// of `Squares` in `squares.cuh`.
#[derive(Clone, Copy, Default)]
struct Squares([f64; 3]);

impl Squares {
    /// 2⁻⁶⁰⁰, 1 and 2⁶⁰⁰.
    const SCALES: [f64; 3] = [f64::from_bits(423 << 52), 1.0, f64::from_bits(1623 << 52)];

    #[inline]
    fn add<T: Scalar>(&mut self, value: T) {
        let (re, im) = value.to_re_im();
        let square = |scale: f64| (re * scale).powi(2) + (im * scale).powi(2);
        self.0[1] += square(1.0);
        // The other scales are slow where they underflow, so only values that may need them go there.
        let size = re.abs().max(im.abs());
        if !(1e-120..1e120).contains(&size) {
            let which = if size > 1.0 { 0 } else { 2 };
            self.0[which] += square(Self::SCALES[which]);
        }
    }

    fn root(self) -> f64 {
        let which = match self.0[1] {
            f64::INFINITY => 0,
            sum if sum < 1e-270 => 2,
            _ => 1,
        };
        self.0[which].sqrt() / Self::SCALES[which]
    }
}

/// Hands `work`, in parallel, ranges of rows with their items. Those of a row begin at `start(row)`.
fn by_rows<I: Send>(
    rows: usize,
    start: &dyn Fn(usize) -> usize,
    work_before: &dyn Fn(usize) -> usize,
    mut items: &mut [I],
    work: &(dyn Fn(std::ops::Range<usize>, &mut [I]) + Sync),
) {
    let parts = split::by_cost(rows, split::part_count(work_before(rows), 4), work_before);
    let parts =
        parts.into_iter().map(|rows| (take(&mut items, start(rows.end) - start(rows.start)), rows));
    split::map(parts, |(items, rows)| work(rows, items));
}

pub fn norms<T: Scalar, X: Indices>(
    a: BsrView<'_, T, X>,
    to: Blocking,
    blocks: Rows<'_, X>,
    norms: &mut [T::Real],
) {
    let (from, values) = (a.blocking, a.values.host());
    let sweep = || Sweep::new(a.pattern.host(), from, to);
    by_rows(
        blocks.count(),
        &|row| blocks.start(row),
        &|row| sweep().work_before(row),
        norms,
        &|rows, mut norms| {
            let (mut sweep, mut sums) = (sweep(), Vec::new());
            for row in rows {
                sums.resize(blocks.entries(row..row + 1).len(), Squares::default());
                sweep.run(row, |_, _| (), |Move { old, block, .. }| sums[block].add(values[old]));
                for (norm, sum) in take(&mut norms, sums.len()).iter_mut().zip(sums.drain(..)) {
                    *norm = T::Real::from_re_im(sum.root(), 0.0);
                }
            }
        },
    );
}

pub fn grouped_norms<T: Scalar, X: Indices>(
    values: &[T],
    groups: &Ordering<X>,
    [norms, spread]: [&mut [T::Real]; 2],
) {
    let (order, starts) = (groups.order.as_slice().host(), groups.starts.as_slice().host());
    for (block, norm) in norms.iter_mut().enumerate() {
        let end = starts.get(block + 1).map_or(order.len(), |end| end.to_usize());
        let (entries, mut sum) = (&order[starts[block].to_usize()..end], Squares::default());
        entries.iter().for_each(|entry| sum.add(values[entry.to_usize()]));
        *norm = T::Real::from_re_im(sum.root(), 0.0);
        entries.iter().for_each(|entry| spread[entry.to_usize()] = *norm);
    }
}

pub fn spread<T: Scalar, X: Indices>(
    a: BsrView<'_, T, X>,
    blocks: Blocks<'_, X>,
    norms: &[T::Real],
    spread: &mut [T::Real],
) {
    let (entries, to, offsets) = (a.pattern.host(), blocks.blocking, blocks.offsets.host());
    let start = |block_row: usize| entries.start(to.shape.0.min(block_row * to.block.0));
    by_rows(to.grid().0, &start, &start, spread, &|rows, spread| {
        let (mut sweep, first) = (Sweep::new(entries, a.blocking, to), start(rows.start));
        for row in rows {
            let norms = &norms[offsets[row].to_usize() - offsets[0].to_usize()..];
            sweep.run(row, |_, _| (), |Move { old, block, .. }| spread[old - first] = norms[block]);
        }
    });
}

pub fn restrict<T: Scalar, X: Indices>(
    a: BsrView<'_, T, X>,
    kept: Rows<'_, X>,
    to_values: &mut [T],
) {
    let (all, values, area) = (a.pattern.host(), a.values.host(), a.blocking.area());
    let start = |row| kept.start(row) * area;
    by_rows(
        kept.count(),
        &start,
        &|row| all.start(row) + start(row),
        to_values,
        &|rows, mut to_values| {
            for (mut candidates, wanted) in all.each(rows.clone()).zip(kept.each(rows)) {
                for column in &kept.columns[wanted] {
                    let block = candidates
                        .find(|&block| all.columns[block] == *column)
                        .expect("pruning adds no block");
                    take(&mut to_values, area).copy_from_slice(&values[block * area..][..area]);
                }
            }
        },
    );
}

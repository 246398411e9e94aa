//! The layout copy on the CPU.

use crate::base::{Scalar, scaled};
use crate::cpu::simd::LINE;
use crate::cpu::split::{self, GRAIN};
use crate::format::{DenseView, DenseViewMut};

pub fn copy_layout<T: Scalar>(
    from: DenseView<'_, T>,
    conjugate: bool,
    beta: T,
    to: DenseViewMut<'_, T>,
) {
    /// The items of a line that are written before the next line's turn.
    const RUN: usize = 32;
    let (source, (_, length), leading) = (from.values.host(), to.frame.lines(), to.frame.leading);
    // A piece has enough lines to use all of each cache line that it reads.
    let lines = (GRAIN / 4 / length).max(LINE / size_of::<T>());
    split::in_pieces(to.values.host(), lines.saturating_mul(leading), &|start, target| {
        for run in (0..length).step_by(RUN).map(|first| first..length.min(first + RUN)) {
            for (line, target) in (start / leading..).zip(target.chunks_mut(leading)) {
                for (at, to) in run.clone().zip(&mut target[run.clone()]) {
                    let item = source[at * from.frame.leading + line];
                    let item = if conjugate { item.conj() } else { item };
                    *to = if beta == T::ZERO { item } else { item + scaled(beta, *to) };
                }
            }
        }
    });
}

//! The inversion on the CPU. `invert.cu` is the twin.

use std::sync::atomic::{AtomicU64, Ordering};

use super::LARGEST;
use crate::algo::reduce::widened;
use crate::base::{Indices, Scalar};
use crate::cpu::split::{self, GRAIN};
use crate::format::CsrView;
use crate::ops::triangular::analysis::{NO_ROW, divided};

/// `blocks` holds zeros. Gives the first row with a bad pivot.
pub fn invert<T: Scalar, X: Indices>(a: CsrView<'_, T, X>, size: usize, blocks: &mut [T]) -> u64 {
    let (rows, values, area) = (a.pattern.host(), a.values.host(), size * size);
    let bad_row = AtomicU64::new(NO_ROW);
    split::in_pieces(blocks, GRAIN.next_multiple_of(area), &|start, blocks| {
        for (first, block) in (start / size..).step_by(size).zip(blocks.chunks_mut(area)) {
            let own = first..rows.count().min(first + size);
            for (line, entries) in block.chunks_mut(size).zip(rows.each(own.clone())) {
                for at in entries.filter(|&at| own.contains(&rows.column(at))) {
                    line[rows.column(at) - first] = values[at];
                }
            }
            if let Err(row) = invert_block(block, size, own.len()) {
                bad_row.fetch_min((first + row) as u64, Ordering::Relaxed);
            }
        }
    });
    bad_row.into_inner()
}

/// Inverts the first `len` rows and columns in place, or gives the step at which that failed.
fn invert_block<T: Scalar>(block: &mut [T], size: usize, len: usize) -> Result<(), usize> {
    let mut swaps = [0; LARGEST];
    for k in 0..len {
        let weight = |row: usize| widened(block[row * size + k]).l1_norm();
        let best =
            (k..len).fold(k, |best, row| if weight(row) > weight(best) { row } else { best });
        if !(weight(best) > 0.0 && weight(best).is_finite()) {
            return Err(k);
        }
        swaps[k] = best;
        (0..len).for_each(|j| block.swap(k * size + j, best * size + j));
        let pivot = std::mem::replace(&mut block[k * size + k], T::ONE);
        block[k * size..][..len].iter_mut().for_each(|value| *value = divided(*value, pivot));
        for row in (0..len).filter(|&row| row != k) {
            let factor = std::mem::replace(&mut block[row * size + k], T::ZERO);
            for j in 0..len {
                block[row * size + j] = block[row * size + j] - factor * block[k * size + j];
            }
        }
    }
    for k in (0..len).rev() {
        (0..len).for_each(|row| block.swap(row * size + k, row * size + swaps[k]));
    }
    block.iter().position(|&value| !widened(value).is_finite()).map_or(Ok(()), |at| Err(at / size))
}

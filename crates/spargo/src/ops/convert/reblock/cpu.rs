//! Re-blocking on the CPU, where one sweep writes columns and values.
#![allow(unsafe_code)]

use std::ops::Range;

use super::sweep::{Move, Sweep};
use crate::base::{Index, Indices, Scalar};
use crate::cpu::split::take;
use crate::format::phases::{Count, CountOutput, Target};
use crate::format::{Blocking, Blocks};

/// # Safety
///
/// As for [`super::count`].
pub unsafe fn count<X: Indices>(
    a: Blocks<'_, X>,
    to: Blocking,
    out: CountOutput<'_, X>,
) -> Count<X> {
    // SAFETY: the caller vouches for the pattern.
    let (from, a) = (a.blocking, unsafe { a.host() });
    let counts = |rows: Range<usize>| {
        let mut sweep = Sweep::new(a, from, to);
        rows.map(move |row| sweep.run(row, |_, _| (), |_| ()))
    };
    out.count_rows(|row| Sweep::new(a, from, to).work_before(row), counts)
}

/// # Safety
///
/// As for [`super::fill`].
pub unsafe fn fill<T: Scalar, X: Indices>(
    a: Blocks<'_, X>,
    values: *const T,
    to: Blocking,
    target: Target<'_, T, X>,
) {
    let from = a.blocking;
    let (old_area, area) = if values.is_null() { (0, 0) } else { (from.area(), to.area()) };
    // SAFETY: the caller vouches for the input.
    let (a, values) = unsafe { (a.host(), a.host_items(values, old_area)) };
    let (offsets, base) = (target.offsets.host(), target.base as usize);
    let fill = |rows: Range<usize>, mut to_columns: &mut [X::Column], mut to_values: &mut [T]| {
        let mut sweep = Sweep::new(a, from, to);
        for row in rows {
            let len = offsets[row + 1].to_usize() - offsets[row].to_usize();
            let (columns, blocks) = (take(&mut to_columns, len), take(&mut to_values, len * area));
            let open = move |block, column| columns[block] = X::Column::from_usize(column + base);
            if area == 0 {
                sweep.run(row, open, |_| ());
                continue;
            }
            blocks.fill(T::ZERO);
            sweep.run(row, open, move |Move { old, block, within }| {
                blocks[block * area + within] = values[old]
            });
        }
    };
    let work_before = |row: usize| offsets[row].to_usize() * to.area() + row;
    // SAFETY: the caller vouches for the target.
    unsafe { target.fill_rows(area, &work_before, &fill) }
}

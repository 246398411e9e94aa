//! Where entries are, and moving values to and from there.
//!
//! A *position* numbers an entry of a matrix, and is -1 for a place that has none. Reading and setting
//! entries, and all work on two patterns but their sum, are composed of the steps here. An entry is found
//! by binary search in its row, or on the CPU by merging two rows of like length.
#![allow(unsafe_code)]

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

pub use cpu::matches;

use crate::base::{Base, Error, Index, Indices, Result, Scalar, check_fit};
use crate::device::{Slice, Vector};
use crate::format::{Csr, DenseView, Layout, Pattern, PatternView};

/// Some rows, and as many columns.
pub type Places<X> = (Vector<<X as Indices>::Column>, Vector<<X as Indices>::Column>);

/// The position of a place that has no entry.
pub fn absent<O: Index>() -> O {
    bytemuck::pod_read_unaligned(&[0xff; 8][..size_of::<O>()])
}

/// Checks that an operand has a matrix's shape, but for sides of 1, which stand for any length.
pub fn check_broadcast(
    operation: &'static str,
    matrix: (usize, usize),
    operand: (usize, usize),
) -> Result<()> {
    if [1, matrix.0].contains(&operand.0) && [1, matrix.1].contains(&operand.1) {
        return Ok(());
    }
    let ((rows, columns), (height, width)) = (matrix, operand);
    let cause = format!("inconsistent shapes: A is {rows}×{columns} but B is {height}×{width}");
    Err(Error::ShapeMismatch { operation, cause })
}

/// The position of each place in the canonical pattern `a`, and whether all have one.
///
/// # Safety
///
/// There are as many rows as columns. They are on the pattern's device, count from 0 and are inside it.
pub unsafe fn find<X: Indices>(
    a: PatternView<'_, X>,
    rows: Slice<'_, X::Column>,
    columns: Slice<'_, X::Column>,
) -> Result<(Vector<X::Offset>, bool)> {
    let mut positions = Vector::unwritten(a.device(), rows.len())?;
    let to = positions.as_mut_slice();
    let has_all = match a.device().as_gpu() {
        // SAFETY: the caller vouches for the places.
        Some(gpu) => unsafe { gpu::find(gpu, a, rows, columns, to) }?,
        None => cpu::find(a.host(), rows.host(), columns.host(), to.host()),
    };
    Ok((positions, has_all))
}

/// For each entry of `a`, the position of its place in `b`. Both are canonical, and `b` broadcasts.
pub fn find_entries<X: Indices>(
    a: PatternView<'_, X>,
    b: PatternView<'_, X>,
) -> Result<Vector<X::Offset>> {
    assert!(check_broadcast("find", a.shape, b.shape).is_ok() && a.device() == b.device());
    let mut positions = Vector::unwritten(a.device(), a.nnz())?;
    match a.device().as_gpu() {
        Some(gpu) => gpu::find_entries(gpu, a, b, positions.as_mut_slice())?,
        None => cpu::find_entries(a, b, positions.as_mut_slice().host()),
    }
    Ok(positions)
}

/// The value of `a` at each position, which for -1 is zero.
///
/// # Safety
///
/// The positions are on the matrix's device, and were found in its pattern.
pub unsafe fn fetch<T: Scalar, X: Indices>(
    a: &Csr<T, X>,
    positions: Slice<'_, X::Offset>,
) -> Result<Vector<T>> {
    let mut items = Vector::unwritten(a.device(), positions.len())?;
    let (at, to) = ((a.pattern().view(), positions), items.as_mut_slice());
    match a.device().as_gpu() {
        // SAFETY: the caller vouches for the positions.
        Some(gpu) => unsafe { gpu::transfer(gpu, "fetch", at, a.values(), to) }?,
        None => cpu::fetch(positions.host(), a.values().host(), to.host()),
    }
    Ok(items)
}

/// Makes each item the value of `a` at its position.
///
/// # Safety
///
/// As for [`fetch`], and no position is -1. The items are on that device, apart from the values. On a
/// GPU no position repeats; on the CPU the last one wins.
pub unsafe fn store<T: Scalar, X: Indices>(
    a: &mut Csr<T, X>,
    positions: Slice<'_, X::Offset>,
    items: Slice<'_, T>,
) -> Result<()> {
    assert_eq!(positions.len(), items.len());
    let pattern = a.pattern().clone();
    let (at, values) = ((pattern.view(), positions), a.values_mut());
    match pattern.device().as_gpu() {
        // SAFETY: the caller vouches for the positions.
        Some(gpu) => unsafe { gpu::transfer(gpu, "store", at, items, values) }?,
        None => cpu::store(positions.host(), items.host(), values.host()),
    }
    Ok(())
}

/// The item of a dense matrix, which broadcasts, at each entry of `a`.
pub fn sample<T: Scalar, X: Indices>(
    operation: &'static str,
    a: PatternView<'_, X>,
    dense: DenseView<'_, T>,
) -> Result<Vector<T>> {
    check_broadcast(operation, a.shape, dense.shape())?;
    a.device().check_holds(operation, "A", &[("B", dense.device())])?;
    let (leading, (height, width)) = (dense.frame.leading, dense.shape());
    let (down, along) = match dense.frame.layout {
        Layout::RowMajor => (leading, 1),
        Layout::ColumnMajor => (1, leading),
    };
    let strides = [if height == 1 { 0 } else { down }, if width == 1 { 0 } else { along }];
    let mut items = Vector::unwritten(a.device(), a.nnz())?;
    match a.device().as_gpu() {
        Some(gpu) => gpu::sample(gpu, a, dense.values, strides, items.as_mut_slice())?,
        None => cpu::sample(a.host(), dense.values.host(), strides, items.as_mut_slice().host()),
    }
    Ok(items)
}

/// The place of each entry, if the matrix's items are read by rows into rows of this `width`.
fn places<X: Indices>(a: PatternView<'_, X>, width: usize) -> Result<Places<X>> {
    let room = || Vector::unwritten(a.device(), a.nnz());
    let (mut rows, mut columns) = (room()?, room()?);
    let to = (rows.as_mut_slice(), columns.as_mut_slice());
    match a.device().as_gpu() {
        Some(gpu) => gpu::places(gpu, a, width, to.0, to.1)?,
        None => cpu::places(a, width, to.0.host(), to.1.host()),
    }
    Ok((rows, columns))
}

impl<X: Indices> Pattern<X> {
    /// The row and the column of each entry, counted from 0: the matrix in coordinate form.
    ///
    /// ```
    /// let a: spargo::Csr<f64> = spargo::Csr::new((2, 3), vec![0, 2, 3], vec![0, 2, 1], vec![1.0, 2.0, 3.0])?;
    /// let (rows, columns) = a.pattern().coordinates()?;
    /// assert_eq!((rows.to_vec()?, columns.to_vec()?), (vec![0, 0, 1], vec![0, 2, 1]));
    /// # Ok::<(), spargo::Error>(())
    /// ```
    #[allow(clippy::type_complexity)]
    pub fn coordinates(&self) -> Result<(Vector<X::Column>, Vector<X::Column>)> {
        places(self.view(), self.shape().1)
    }
}

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The same items, read by rows, in another shape with as many. Indices count from 0.
    pub fn reshape(&self, shape: (usize, usize)) -> Result<Self> {
        let (from, area) = (self.shape(), |(rows, columns)| usize::checked_mul(rows, columns));
        if area(from).is_none() || area(from) != area(shape) {
            let cause = format!("{}×{} items do not make {}×{}", from.0, from.1, shape.0, shape.1);
            return Err(Error::ShapeMismatch { operation: "reshape", cause });
        }
        check_fit::<X>(shape, 0, Base::Zero)?;
        self.as_general(|a| {
            let (rows, columns) = places(a.pattern().view(), shape.1)?;
            Self::from_triplets(shape, &rows, &columns, a.values())
        })
    }
}

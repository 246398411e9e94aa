//! Copies between types and strides, by the rules of [`Cast::run`].

use spargo::internal::{Cast, Strided};
use spargo::{Device, Dtype, Layout, Result};

use crate::array::{Number, Slice, SliceMut, Vector};
use crate::dense::{Dense, DenseView, DenseViewMut, axpby};

/// `len` items of any value, for an output that is about to be written whole.
pub fn unwritten(device: &Device, dtype: Dtype, len: usize) -> Result<Vector> {
    Vector::unwritten(device, dtype, len)
}

/// The items, or their conjugates, in another type.
pub fn converted(from: Slice<'_>, dtype: Dtype, conjugate: bool) -> Result<Vector> {
    let mut to = unwritten(from.device(), dtype, from.len())?;
    copy(from, conjugate, to.as_mut_slice()).map(|()| to)
}

/// Overwrites `to` with as many items on its device, or with their conjugates.
pub fn copy(from: Slice<'_>, conjugate: bool, to: SliceMut<'_>) -> Result<()> {
    assert_eq!(from.len(), to.as_slice().len());
    let (shape, layout) = ((1, from.len()), Layout::RowMajor);
    copy_dense(Dense::packed(shape, layout, from), conjugate, Dense::packed(shape, layout, to))
}

/// The items of a matrix, or of its conjugate, by rows and with no gaps.
pub fn packed(from: DenseView<'_>, conjugate: bool) -> Result<Vector> {
    if from.layout == Layout::ColumnMajor {
        return from.in_other_layout(conjugate);
    }
    let (values, (rows, cols)) = (from.values, from.shape);
    let mut to = unwritten(values.device(), values.dtype(), rows * cols)?;
    copy_dense(from, conjugate, Dense::packed(from.shape, from.layout, to.as_mut_slice()))?;
    Ok(to)
}

/// As [`copy`], for matrices of one shape.
fn copy_dense(from: DenseView<'_>, conjugate: bool, to: DenseViewMut<'_>) -> Result<()> {
    assert!(from.shape == to.shape && from.values.device() == to.values.as_slice().device());
    overwrite(strided(from, to.layout), conjugate, to)
}

/// Stores doubles that are whole numbers below 2⁵¹ as `i32`. Those that do not fit wrap.
pub fn store_whole(mut from: Vector, to: SliceMut<'_>) -> Result<()> {
    // With this added, a double's low word holds the number. Cards and hosts are little-endian.
    const SHIFT: f64 = (3_u64 << 51) as f64;
    let (device, shape) = (from.as_slice().device().clone(), (from.as_slice().len(), 1));
    let shifts = Vector::filled(&device, Dtype::F64, shape.0, SHIFT.into())?;
    axpby(1.0.into(), shifts.as_slice(), 1.0.into(), from.as_mut_slice())?;
    let (layout, values) = (Layout::RowMajor, from.as_slice().reinterpreted(Dtype::I32));
    copy_dense(Dense { shape, layout, leading: 2, values }, false, Dense::packed(shape, layout, to))
}

/// Writes zeros, and leaves the gaps between the rows or columns alone.
pub fn clear(to: DenseViewMut<'_>) -> Result<()> {
    let items = to.values.as_slice();
    let zero = Vector::zeros(items.device(), items.dtype(), 1)?;
    let address = zero.as_slice().as_ptr().expose_provenance();
    overwrite(Strided { address, dtype: items.dtype(), strides: [0; 3] }, false, to)
}

fn overwrite(from: Strided, conjugate: bool, to: DenseViewMut<'_>) -> Result<()> {
    let ((rows, cols), layout, leading) = (to.shape, to.layout, to.leading);
    let values = to.values.as_slice();
    let shape = if layout == Layout::RowMajor { [1, rows, cols] } else { [1, cols, rows] };
    let to = strided(Dense { shape: (rows, cols), layout, leading, values }, layout);
    if rows == 0 || cols == 0 {
        return Ok(());
    }
    unsafe { Cast { shape, from, to, factor: Number::ONE, conjugate }.run(values.device()) }
}

/// Where the items are, when they are walked in this order. It panics if the array is too short.
fn strided(matrix: DenseView<'_>, order: Layout) -> Strided {
    let Dense { shape: (rows, cols), layout, leading, values } = matrix;
    let (lines, length) = if layout == Layout::RowMajor { (rows, cols) } else { (cols, rows) };
    assert!(lines == 0 || length == 0 || (lines - 1) * leading + length <= values.len());
    let (item, line) =
        (values.dtype().bytes() as isize, (values.dtype().bytes() * leading) as isize);
    let strides = if layout == order { [0, line, item] } else { [0, item, line] };
    Strided { address: values.as_ptr().expose_provenance(), dtype: values.dtype(), strides }
}

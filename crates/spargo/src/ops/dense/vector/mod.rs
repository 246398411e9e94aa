//! What iterations do with dense vectors.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use bytemuck::Pod;

use crate::base::{Error, Result, Scalar};
use crate::device::{Coefficient, Device, Slice, SliceMut, Vector};
use crate::kernel::ValueType;

/// Computes y ← α·x + β·y. If β is 0, y is not read; if α is 0, x is not. On a GPU the work is
/// queued, not awaited.
///
/// ```
/// let (x, mut y) = ([3.0, 4.0], [1.0, 1.0]);
/// spargo::axpby(2.0, &x, -1.0, &mut y)?;
/// assert_eq!(y, [5.0, 7.0]);
/// assert_eq!((spargo::dot(&x, &y)?, spargo::norm(&x)?), (43.0, 5.0));
/// # Ok::<(), spargo::Error>(())
/// ```
pub fn axpby<'a, T: Scalar>(
    alpha: impl Into<Coefficient<'a, T>>,
    x: impl Into<Slice<'a, T>>,
    beta: impl Into<Coefficient<'a, T>>,
    y: impl Into<SliceMut<'a, T>>,
) -> Result<()> {
    const NAME: &str = "axpby";
    let (alpha, x, beta, y) = (alpha.into(), x.into(), beta.into(), y.into());
    let output = &y.as_slice();
    check_alike(NAME, ("x", x), ("y", *output))?;
    alpha.check(NAME, "alpha", x.device())?;
    beta.check(NAME, "beta", x.device())?;
    let overlaps = [
        ("x", x.overlaps(output)),
        ("alpha", alpha.overlaps(output)),
        ("beta", beta.overlaps(output)),
    ];
    y.check_apart(NAME, "y", &overlaps)?;
    match x.device().as_gpu() {
        Some(gpu) => gpu::axpby(gpu, alpha, x, beta, y)?,
        None => cpu::axpby(alpha.host(), x.host(), beta.host(), y.host()),
    }
    Ok(())
}

/// The inner product Σ conj(xᵢ)·yᵢ. It waits for a GPU, which [`dot_into`] does not.
///
/// The sum is in double precision. It has the same bits on every run on one device, and on the CPU
/// for any number of threads.
pub fn dot<'a, T: Scalar>(x: impl Into<Slice<'a, T>>, y: impl Into<Slice<'a, T>>) -> Result<T> {
    let (x, y) = (x.into(), y.into());
    fetched(x.device(), |out| dot_into(x, y, out))
}

/// Leaves [`dot`] in an array of one item on the vectors' device, where it can serve as a
/// [`Coefficient`].
///
/// ```
/// use spargo::{Device, Vector};
///
/// let device = Device::best();
/// let x = Vector::from_slice(&device, &[1.0, 2.0])?;
/// let (mut square, mut y) = (Vector::zeros(&device, 1)?, Vector::zeros(&device, 2)?);
/// spargo::dot_into(&x, &x, &mut square)?;
/// spargo::axpby(&square, &x, 0.0, &mut y)?;
/// assert_eq!(y.to_vec()?, [5.0, 10.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub fn dot_into<'a, T: Scalar>(
    x: impl Into<Slice<'a, T>>,
    y: impl Into<Slice<'a, T>>,
    out: impl Into<SliceMut<'a, T>>,
) -> Result<()> {
    let (x, y, out) = (x.into(), y.into(), out.into());
    check_alike("dot", ("x", x), ("y", y))?;
    check_result("dot", &[("x", x), ("y", y)], &out)?;
    match x.device().as_gpu() {
        Some(gpu) => gpu::reduce(gpu, ValueType::of::<T>(), gpu::DOT, x, y, out.address())?,
        None => out.host()[0] = cpu::dot(x.host(), y.host()),
    }
    Ok(())
}

/// The Euclidean norm, summed as [`dot`] is. No square overflows or vanishes on the way. It waits
/// for a GPU, which [`norm_into`] does not.
pub fn norm<'a, T: Scalar>(x: impl Into<Slice<'a, T>>) -> Result<T::Real> {
    let x = x.into();
    fetched(x.device(), |out| norm_into(x, out))
}

/// Leaves [`norm`] in an array of one item on the vector's device.
pub fn norm_into<'a, T: Scalar>(
    x: impl Into<Slice<'a, T>>,
    out: impl Into<SliceMut<'a, T::Real>>,
) -> Result<()> {
    let (x, out) = (x.into(), out.into());
    check_result("norm", &[("x", x)], &out)?;
    match x.device().as_gpu() {
        Some(gpu) => gpu::reduce(gpu, ValueType::of::<T>(), gpu::NORM, x, x, out.address())?,
        None => out.host()[0] = T::Real::from_re_im(cpu::norm(x.host()), 0.0),
    }
    Ok(())
}

impl<T: Scalar> Vector<T> {
    /// `len` copies of `value`.
    pub fn filled(device: &Device, len: usize, value: T) -> Result<Self> {
        let mut vector = Self::unwritten(device, len)?;
        fill(vector.as_mut_slice(), value)?;
        Ok(vector)
    }
}

pub(crate) fn fill<T: Scalar>(items: SliceMut<'_, T>, value: T) -> Result<()> {
    match items.device().as_gpu() {
        Some(gpu) => gpu::fill(gpu, items, value)?,
        None => cpu::fill(items.host(), value),
    }
    Ok(())
}

/// Computes zᵢ ← xᵢ·yᵢ, for vectors that are alike and apart from z.
pub(crate) fn multiply<T: Scalar>(
    x: Slice<'_, T>,
    y: Slice<'_, T>,
    z: SliceMut<'_, T>,
) -> Result<()> {
    match z.device().as_gpu() {
        Some(gpu) => gpu::multiply(gpu, x, y, z)?,
        None => cpu::multiply(x.host(), y.host(), z.host()),
    }
    Ok(())
}

/// Replaces each item but the zeros by its reciprocal.
pub(crate) fn invert<T: Scalar>(items: SliceMut<'_, T>) -> Result<()> {
    match items.device().as_gpu() {
        Some(gpu) => gpu::invert(gpu, items)?,
        None => cpu::invert(items.host()),
    }
    Ok(())
}

/// The one item that `compute` leaves on the device.
fn fetched<R: Pod>(
    device: &Device,
    compute: impl FnOnce(SliceMut<'_, R>) -> Result<()>,
) -> Result<R> {
    let mut out = Vector::unwritten(device, 1)?;
    compute(out.as_mut_slice())?;
    Ok(out.into_vec()?[0])
}

/// Checks that two named vectors have one length and one device.
pub(crate) fn check_alike<T: Pod>(
    operation: &'static str,
    (first, x): (&str, Slice<'_, T>),
    (second, y): (&str, Slice<'_, T>),
) -> Result<()> {
    if x.len() != y.len() {
        let cause = format!("{first} has {} items but {second} has {}", x.len(), y.len());
        return Err(Error::ShapeMismatch { operation, cause });
    }
    x.device().check_holds(operation, first, &[(second, y.device())])
}

fn check_result<T: Pod, R: Pod>(
    operation: &'static str,
    inputs: &[(&str, Slice<'_, T>)],
    out: &SliceMut<'_, R>,
) -> Result<()> {
    if out.len() != 1 {
        let cause = format!("out has {} items, not 1", out.len());
        return Err(Error::ShapeMismatch { operation, cause });
    }
    inputs.iter().try_for_each(|(name, input)| {
        input.device().check_holds(operation, name, &[("out", out.device())])?;
        out.check_apart(operation, "out", &[(name, input.overlaps(&out.as_slice()))])
    })
}

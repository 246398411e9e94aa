//! A matrix's diagonal, and the identity.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Base, Index, Indices, Result, Scalar, check_fit};
use crate::cpu::memory;
use crate::device::{Device, Vector};
use crate::format::{Bsr, BsrView, Csr, Pattern};

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The n×n identity.
    pub fn identity(device: &Device, n: usize) -> Result<Self> {
        fn counting<I: Index>(device: &Device, len: usize) -> Result<Vector<I>> {
            let mut numbers = memory::zeroed(len)?;
            numbers.iter_mut().enumerate().for_each(|(at, number)| *number = I::from_usize(at));
            Vector::from(numbers).into_device(device)
        }
        check_fit::<X>((n, n), n, Base::Zero)?;
        let (offsets, columns) = (counting(device, n + 1)?, counting(device, n)?);
        let pattern = Pattern::trusted((n, n), Base::Zero, offsets, columns, true);
        Self::from_pattern(pattern, Vector::filled(device, n, T::ONE)?)
    }

    /// The main diagonal, with zeros where nothing is stored.
    pub fn diagonal(&self) -> Result<Vector<T>> {
        diagonal(BsrView::of_entries(self.view()))
    }
}

impl<T: Scalar, X: Indices> Bsr<T, X> {
    /// The main diagonal, with zeros where nothing is stored.
    pub fn diagonal(&self) -> Result<Vector<T>> {
        diagonal(self.view())
    }
}

pub(crate) fn diagonal<T: Scalar, X: Indices>(a: BsrView<'_, T, X>) -> Result<Vector<T>> {
    let mut items = Vector::zeros(a.device(), a.shape().0.min(a.shape().1))?;
    match a.device().as_gpu() {
        Some(gpu) => gpu::diagonal(gpu, a, items.as_mut_slice())?,
        None => cpu::diagonal(a, items.as_mut_slice().host()),
    }
    Ok(items)
}

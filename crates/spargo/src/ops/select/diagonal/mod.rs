//! A matrix's diagonal, and the identity.

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::algo::gather::counting;
use crate::base::{Base, Indices, Result, Scalar, check_fit};
use crate::device::{Device, Vector};
use crate::format::{Bsr, BsrView, Csr, Pattern};

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The n×n identity.
    pub fn identity(device: &Device, n: usize) -> Result<Self> {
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

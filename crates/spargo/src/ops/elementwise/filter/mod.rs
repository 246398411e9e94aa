//! Keeping the entries that have a partner: in another matrix, or in a list of columns.
//!
//! On a GPU each entry has a *key*, which is negative if it goes. One pass marks the others with a bit, a
//! scan counts the bits, and a second pass moves the entries. The CPU makes the rows in one pass.
#![allow(unsafe_code)]

mod cpu;
mod gpu;
#[cfg(test)]
mod tests;

use crate::base::{Indices, Result, Scalar};
use crate::device::{Slice, Vector};
use crate::format::phases::Arrays;
use crate::format::{Csr, Pattern};
use crate::ops::elementwise::locate::{check_broadcast, find_entries};

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// The elementwise product. B has this matrix's shape, but a side of 1 stands for any length.
    ///
    /// It has an entry wherever both have one, even where the result is zero. So NaN times an absent
    /// entry is absent, whichever operand holds it.
    ///
    /// ```
    /// let a: spargo::Csr<f64> = spargo::Csr::new((1, 3), vec![0, 2], vec![0, 1], vec![f64::NAN, 2.0])?;
    /// let b = spargo::Csr::new((1, 3), vec![0, 2], vec![1, 2], vec![4.0, 5.0])?;
    /// assert_eq!(a.multiply_entries(&b)?.values().to_vec()?, [8.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn multiply_entries(&self, b: &Self) -> Result<Self> {
        check_broadcast("multiply", self.shape(), b.shape())?;
        self.device().check_holds("multiply", "A", &[("B", b.device())])?;
        self.as_general(|a| {
            b.as_general(|b| {
                let arrays = match a.device().as_gpu() {
                    Some(gpu) => {
                        let keys = find_entries(a.pattern().view(), b.pattern().view())?;
                        // SAFETY: each key is -1 or a position in B.
                        unsafe { gpu::filter(gpu, a.view(), keys.as_slice(), Some(b.values())) }?
                    }
                    None => cpu::multiply(a.view(), b.view())?,
                };
                a.with_arrays(a.shape(), arrays)
            })
        })
    }

    /// The columns of a canonical matrix that `list` names, in its order. This gives nothing if the list
    /// has a repeat, or on a GPU if it does not ascend and a row is long.
    ///
    /// # Safety
    ///
    /// The list is on the matrix's device, and inside it. If it `ascends`, it does so strictly.
    pub(crate) unsafe fn filter_columns(
        &self,
        list: Slice<'_, X::Column>,
        ascends: bool,
    ) -> Result<Option<Self>> {
        let (a, (rows, width)) = (self.view(), self.shape());
        let arrays = match self.device().as_gpu() {
            // SAFETY: the caller vouches for the list, and there is a key for each column.
            Some(gpu) => unsafe {
                let mut keys = Vector::unwritten(self.device(), width)?;
                gpu::invert::<T, X>(gpu, list, keys.as_mut_slice())?;
                if !ascends && !gpu::can_shuffle(gpu, a, list, keys.as_slice())? {
                    return Ok(None);
                }
                let arrays = gpu::filter(gpu, a, keys.as_slice(), None)?;
                if ascends {
                    Some(arrays)
                } else {
                    let Arrays { offsets, columns, values } = arrays;
                    let shape = (rows, list.len());
                    let pattern = Pattern::trusted(shape, a.pattern.base, offsets, columns, false);
                    Some(gpu::sorted(gpu, Self::from_pattern(pattern, values)?.view())?)
                }
            },
            None => cpu::filter_columns(a, list.host(), ascends)?,
        };
        arrays.map(|arrays| self.with_arrays((rows, list.len()), arrays)).transpose()
    }

    /// The general matrix of canonical arrays that have this one's base.
    pub(crate) fn with_arrays(&self, shape: (usize, usize), arrays: Arrays<T, X>) -> Result<Self> {
        let (Arrays { offsets, columns, values }, base) = (arrays, self.pattern().base());
        Self::from_pattern(Pattern::trusted(shape, base, offsets, columns, true), values)
    }
}

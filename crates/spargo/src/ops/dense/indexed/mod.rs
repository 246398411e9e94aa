//! Between a packed array and listed places of a dense vector or matrix.
#![allow(unsafe_code)]

mod gpu;
#[cfg(test)]
mod tests;

use super::vector::check_alike;
use crate::base::{Base, Error, Index, Result, Scalar};
use crate::cpu::simd::vectorised;
use crate::cpu::split::{self, GRAIN};
use crate::device::{Coefficient, Slice, SliceMut};

/// Places in a dense array. It has no length, since only the device knows the greatest place.
#[derive(Clone, Copy)]
pub struct Places<'a, T, I> {
    /// The array's first item, on the device of the indices.
    pub dense: *mut T,
    /// Each place in the vector, or in a line of the matrix.
    pub indices: Slice<'a, I>,
    /// For a matrix, the line of each place, and the items from one line to the next.
    pub lines: Option<(Slice<'a, I>, usize)>,
    /// What the indices and the lines count from.
    pub base: Base,
}

impl<T: Scalar, I: Index> Places<'_, T, I> {
    /// Queues a copy of the item at each place to `packed`.
    ///
    /// # Safety
    ///
    /// Each place is inside the dense array, which does not overlap `packed`.
    pub unsafe fn gather(self, packed: SliceMut<'_, T>) -> Result<()> {
        self.check("gather", packed.as_slice())?;
        if let Some(gpu) = packed.device().as_gpu() {
            // SAFETY: the caller vouches for the places.
            return unsafe { gpu::launch(gpu, "gather", self, T::ZERO.into(), packed.address()) };
        }
        let (place, dense) = (self.on_host(), self.dense.expose_provenance());
        split::in_pieces(packed.host(), GRAIN, &|first, items| {
            let dense = std::ptr::with_exposed_provenance::<T>(dense);
            for (at, item) in (first..).zip(items) {
                // SAFETY: the caller vouches for the place.
                *item = unsafe { dense.add(place(at)).read() };
            }
        });
        Ok(())
    }

    /// Queues a copy of each item of `packed` to its place.
    ///
    /// # Safety
    ///
    /// As for [`gather`](Self::gather). The places differ, and nothing else uses them.
    pub unsafe fn scatter(self, packed: Slice<'_, T>) -> Result<()> {
        self.check("scatter", packed)?;
        if let Some(gpu) = packed.device().as_gpu() {
            // SAFETY: the caller vouches for the places.
            return unsafe { gpu::launch(gpu, "scatter", self, T::ZERO.into(), packed.address()) };
        }
        let place = self.on_host();
        for (at, &item) in packed.host().iter().enumerate() {
            // SAFETY: the caller vouches for the place.
            unsafe { self.dense.add(place(at)).write(item) };
        }
        Ok(())
    }

    /// Queues the addition of α times each item of `packed` to its place. If α is 0, nothing is read.
    ///
    /// # Safety
    ///
    /// As for [`scatter`](Self::scatter).
    pub unsafe fn add(self, alpha: Coefficient<'_, T>, packed: Slice<'_, T>) -> Result<()> {
        self.check("add", packed)?;
        alpha.check("add", "alpha", packed.device())?;
        if let Some(gpu) = packed.device().as_gpu() {
            // SAFETY: the caller vouches for the places.
            return unsafe { gpu::launch(gpu, "add", self, alpha, packed.address()) };
        }
        let (place, alpha) = (self.on_host(), alpha.host());
        let items = if alpha == T::ZERO { &[] } else { packed.host() };
        vectorised(
            #[inline(always)]
            || {
                for (at, &item) in items.iter().enumerate() {
                    // SAFETY: the caller vouches for the place.
                    let sum = unsafe { &mut *self.dense.add(place(at)) };
                    *sum = fused(alpha, item, *sum);
                }
            },
        );
        Ok(())
    }

    fn on_host(&self) -> impl Fn(usize) -> usize + Sync {
        let (lines, leading) = self.lines.unwrap_or((self.indices, 0));
        let (indices, lines, base) = (self.indices.host(), lines.host(), self.base as usize);
        move |at| indices[at].to_usize() - base + (lines[at].to_usize() - base) * leading
    }

    fn check(&self, operation: &'static str, packed: Slice<'_, T>) -> Result<()> {
        if let Some((lines, _)) = self.lines {
            check_alike(operation, ("the index array", self.indices), ("the line array", lines))?;
        }
        if packed.len() != self.indices.len() {
            let cause = format!("{} items have {} places", packed.len(), self.indices.len());
            return Err(Error::ShapeMismatch { operation, cause });
        }
        let items = [("the packed array", packed.device())];
        self.indices.device().check_holds(operation, "the index array", &items)
    }
}

/// a·b + c, with no product rounded, so that little is lost where they cancel.
#[inline(always)]
fn fused<T: Scalar>(a: T, b: T, c: T) -> T {
    let fma = |a: f64, b: f64, c: f64| match T::DTYPE.is_single() {
        true => (a as f32).mul_add(b as f32, c as f32).into(),
        false => a.mul_add(b, c),
    };
    let (a, b, c) = (a.to_re_im(), b.to_re_im(), c.to_re_im());
    match T::DTYPE.is_complex() {
        true => {
            T::from_re_im(fma(-a.1, b.1, fma(a.0, b.0, c.0)), fma(a.0, b.1, fma(a.1, b.0, c.1)))
        }
        false => T::from_re_im(fma(a.0, b.0, c.0), 0.0),
    }
}

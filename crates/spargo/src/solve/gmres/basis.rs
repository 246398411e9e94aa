//! GMRES's two passes over its basis, on any device and over any number of processes.
//!
//! Where the rows have allowances, every inner product divides both its vectors by them.

use super::combination::Combination;
use super::{cpu, gpu};
use crate::algo::reduce::Sums;
use crate::base::{Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::solve::passes::Passes;

pub struct Basis {
    /// The last pass's results, as `Sums`.
    sums: Vector<f64>,
    on_gpu: Option<gpu::Sweeper>,
}

impl Basis {
    /// For vectors like `b`.
    pub fn new<T: Scalar>(b: Slice<'_, T>) -> Result<Self> {
        let on_gpu =
            b.device().as_gpu().map(|gpu| gpu::Sweeper::new::<T>(gpu, b.len())).transpose()?;
        Ok(Self { sums: Vector::unwritten(b.device(), 4)?, on_gpu })
    }

    /// Waits for each vector's inner products with w, and with the last of them.
    pub fn products<T: Scalar>(
        &mut self,
        passes: &mut Passes<'_>,
        vectors: &[Vector<T>],
        w: Slice<'_, T>,
        allowances: Slice<'_, T>,
    ) -> Result<Vec<Sums>> {
        let len = 4 * vectors.len();
        if self.sums.len() < len {
            self.sums = Vector::unwritten(w.device(), len.next_power_of_two())?;
        }
        let mut sums = self.sums.as_mut_slice().slice(0..len);
        match &self.on_gpu {
            Some(sweeper) => sweeper.products(vectors, w, allowances, sums.reborrow())?,
            None => {
                let sums = bytemuck::cast_slice_mut(sums.reborrow().host());
                cpu::products(vectors, w.host(), allowances.host(), sums);
            }
        }
        passes.sum_globally(sums.reborrow())?;
        Ok(bytemuck::cast_slice(&sums.as_slice().to_vec()?).to_vec())
    }

    /// Queues the combination, and the sum of its squares.
    pub fn combine<T: Scalar>(
        &mut self,
        combination: Combination<'_, T>,
        w: SliceMut<'_, T>,
        allowances: Slice<'_, T>,
    ) -> Result<()> {
        match &self.on_gpu {
            Some(sweeper) => sweeper.combine(combination, w, allowances),
            None => {
                let square = cpu::combine(combination, w.host(), allowances.host());
                self.sums.as_mut_slice().slice(0..4).copy_from(&square.0)
            }
        }
    }

    /// Waits for the norm of the last combination.
    pub fn norm(&mut self, passes: &mut Passes<'_>) -> Result<f64> {
        let mut sums = self.sums.as_mut_slice().slice(0..4);
        if let Some(sweeper) = &self.on_gpu {
            sweeper.total(sums.reborrow())?;
        }
        passes.sum_globally(sums.reborrow())?;
        Ok(sums.as_slice().to_vec()?[0].sqrt())
    }
}

//! A matrix in a layout of its own, which only a product can use. Its values can no longer change.

use super::backend::Backend;
use super::form::{Aim, NAME, Op, check_vectors};
use super::{SpmvPlan, cpu, gpu, spmv};
use crate::base::{Base, Indices, Result, Scalar};
use crate::device::{Coefficient, Device, Scratch, Slice, SliceMut, Temporary};
use crate::format::phases::Arrays;
use crate::format::{Csr, CsrView, Pattern};

pub struct Packed<T: Scalar, X: Indices> {
    scratch: Scratch,
    layout: Layout<T, X>,
    shape: (usize, usize),
    base: Base,
    is_canonical: bool,
}

enum Layout<T, X: Indices> {
    Cpu(cpu::Packed<T>),
    Gpu(Box<gpu::Frozen<X>>),
}

impl<T: Scalar, X: Indices> Layout<T, X> {
    fn scratch_len(&self) -> usize {
        match self {
            Self::Cpu(packed) => packed.scratch_len(),
            Self::Gpu(frozen) => frozen.scratch_len(),
        }
    }
}

impl<T: Scalar, X: Indices> Packed<T, X> {
    /// Gives `None` unless the plan multiplies by the entries as they are stored, and packing serves the aim.
    pub fn of(plan: &SpmvPlan<T, X>, a: CsrView<'_, T, X>, aim: Aim) -> Result<Option<Self>> {
        let layout = match (plan.backend_as_stored(a)?, a.device().as_gpu()) {
            (Some(Backend::Cpu(plan)), None) => plan.pack(a.values.host())?.map(Layout::Cpu),
            (Some(Backend::Gpu(plan)), Some(gpu)) => {
                plan.pack(gpu, a, aim)?.map(Box::new).map(Layout::Gpu)
            }
            _ => None,
        };
        let Some(layout) = layout else { return Ok(None) };
        let scratch = Scratch::new::<T>(a.device(), layout.scratch_len())?;
        a.device().synchronize()?;
        let (shape, base, is_canonical) = (a.shape(), a.pattern.base, a.pattern.is_canonical);
        Ok(Some(Self { scratch, layout, shape, base, is_canonical }))
    }

    /// Computes y ← α·A·x + β·y, as a plan does.
    pub fn run(
        &self,
        alpha: Coefficient<'_, T>,
        x: Slice<'_, T>,
        beta: Coefficient<'_, T>,
        y: SliceMut<'_, T>,
    ) -> Result<()> {
        let device: &Device = x.device();
        self.scratch.admit(NAME, device)?;
        check_vectors(Op::None, (self.shape, device), [alpha, beta], x, &y)?;
        let mut room = Temporary::new(Some(&self.scratch), device, self.layout.scratch_len())?;
        match (&self.layout, device.as_gpu()) {
            (Layout::Gpu(frozen), Some(gpu)) => {
                frozen.run(gpu, [alpha, beta], (x, y), room.as_mut_slice())
            }
            (Layout::Cpu(packed), None) => {
                let factors = cpu::Factors { alpha: alpha.host(), beta: beta.host() };
                match factors.alpha {
                    _ if factors.are_ordinary() => {
                        packed.run((factors, x.host()), room.as_mut_slice().host(), y.host())
                    }
                    zero if zero == T::ZERO => cpu::scale(factors.beta, y.host()),
                    _ => spmv(Op::None, alpha, &self.unpack()?, x, beta, y)?,
                }
                Ok(())
            }
            _ => unreachable!("the device was checked"),
        }
    }

    /// The matrix that was packed, bit for bit.
    pub fn unpack(&self) -> Result<Csr<T, X>> {
        let Arrays::<T, X> { offsets, columns, values } = match &self.layout {
            Layout::Cpu(packed) => packed.unpack(self.base as usize)?,
            Layout::Gpu(frozen) => frozen.unpack()?,
        };
        Csr::from_pattern(
            Pattern::trusted(self.shape, self.base, offsets, columns, self.is_canonical),
            values,
        )
    }

    pub fn strategy(&self) -> &'static str {
        match self.layout {
            Layout::Cpu(_) => "tiles, coded values",
            Layout::Gpu(ref frozen) => frozen.strategy(),
        }
    }

    pub fn bytes(&self) -> usize {
        self.scratch.bytes()
            + match &self.layout {
                Layout::Cpu(packed) => packed.bytes(),
                Layout::Gpu(frozen) => frozen.bytes(),
            }
    }
}

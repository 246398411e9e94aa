//! An analysis for either kind of device.

use super::form::{Form, Operands};
use super::{cpu, gpu};
use crate::base::{Indices, Result, Scalar};
use crate::device::{Scratch, Temporary};
use crate::format::PatternView;

pub enum Backend {
    Cpu(cpu::Plan),
    Gpu(Box<gpu::Plan>),
}

impl Backend {
    /// For a single product. It does not wait for a GPU.
    pub fn quick<T: Scalar, X: Indices>(pattern: PatternView<'_, X>, form: Form) -> Result<Self> {
        Ok(match pattern.device().as_gpu() {
            Some(gpu) => Self::Gpu(Box::new(gpu::Plan::quick::<T, X>(gpu, pattern, form)?)),
            None => Self::Cpu(cpu::Plan::quick(pattern, form)),
        })
    }

    pub fn analyse<T: Scalar, X: Indices>(pattern: PatternView<'_, X>, form: Form) -> Result<Self> {
        Ok(match pattern.device().as_gpu() {
            Some(gpu) => Self::Gpu(Box::new(gpu::Plan::analyse::<T, X>(gpu, pattern, form)?)),
            None => Self::Cpu(cpu::Plan::analyse(pattern, size_of::<T>(), form)?),
        })
    }

    /// The operands have been checked, against each other and against this analysis.
    pub fn run<T: Scalar, X: Indices>(
        &self,
        scratch: Option<&Scratch>,
        operands: Operands<'_, T, X>,
    ) -> Result<()> {
        let device = operands.a.device();
        let mut room = Temporary::new(scratch, device, self.scratch_len())?;
        match (self, device.as_gpu()) {
            (Self::Gpu(plan), Some(gpu)) => plan.run(gpu, operands, room.as_mut_slice())?,
            (Self::Cpu(plan), None) => plan.run(operands, room.as_mut_slice().host()),
            _ => unreachable!("the device was checked"),
        }
        Ok(())
    }

    /// The values that a run needs room for.
    pub fn scratch_len(&self) -> usize {
        match self {
            Self::Cpu(plan) => plan.scratch_len(),
            Self::Gpu(plan) => plan.scratch_len(),
        }
    }

    pub fn strategy(&self) -> &'static str {
        match self {
            Self::Cpu(plan) => plan.strategy(),
            Self::Gpu(plan) => plan.strategy(),
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Cpu(plan) => plan.bytes(),
            Self::Gpu(plan) => plan.bytes(),
        }
    }
}

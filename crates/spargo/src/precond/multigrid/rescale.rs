//! Takes a vector to the cycle's scale and precision, and back. Its largest item becomes 1 there, so that
//! single precision has the range for it whatever the units of the problem.
#![allow(unsafe_code)]

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use spargo_gpu::{Address, Define, Gpu, Program, kernel_args};

use super::cycle::Cycle;
use crate::algo::reduce::{narrowed, sweeping_grid, widened};
use crate::base::{Complex, Indices, Result, Scalar};
use crate::cpu::split::{self, GRAIN};
use crate::device::{Slice, SliceMut, Vector};
use crate::kernel::{ValueType, program};
use crate::partition::Processes;

static RESCALE: Program<Args> = program!(
    "multigrid rescale",
    ["portable.cuh", "scalar.cuh", "warp.cuh", "reduce.cuh"],
    ["rescale.cu"]
);

kernel_args! {
    struct Args {
        len: usize,
        scales: Address as "const Value*",
        outer: Address as "Value*",
        inner: Address as "Inner*",
        largest: Address as "u64*",
    }
}

pub struct Rescaling<T> {
    left: Vector<T>,
    right: Vector<T>,
    /// The bits of the size of the last vector.
    largest: Vector<u64>,
    processes: Processes,
}

impl<T: Scalar> Rescaling<T> {
    pub fn new<S: Scalar>([left, right]: &[Vector<S>; 2], processes: Processes) -> Result<Self> {
        Ok(Self {
            left: left.cast()?,
            right: right.cast()?,
            largest: Vector::unwritten(left.device(), 1)?,
            processes,
        })
    }

    /// The bits of the mean of all processes' sizes, which is as good a scale as the largest.
    fn agreed(&self, own: u64) -> Result<u64> {
        Ok(self.processes.sum(f64::from_bits(own) / self.processes.size() as f64)?.to_bits())
    }

    /// y ← diag(right)·V·diag(left)·x for the cycle V. The vectors have been checked.
    pub fn around<S: Scalar, X: Indices>(
        &mut self,
        cycle: &mut Cycle<S, X>,
        x: Slice<'_, T>,
        y: SliceMut<'_, T>,
    ) -> Result<()> {
        match x.device().as_gpu() {
            Some(gpu) => self.on_gpu(gpu, cycle, x, y),
            None => self.on_cpu(cycle, x.host(), y.host()),
        }
    }

    fn on_cpu<S: Scalar, X: Indices>(
        &self,
        cycle: &mut Cycle<S, X>,
        x: &[T],
        y: &mut [T],
    ) -> Result<()> {
        let (left, right) = (self.left.as_slice().host(), self.right.as_slice().host());
        let scaled = |first: usize| {
            left[first..].iter().zip(&x[first..]).map(|(&scale, &x)| product(scale, x))
        };
        let (input, largest) = (cycle.input().host(), AtomicU64::new(0));
        split::in_pieces(input, GRAIN, &|first, input| {
            let sizes = scaled(first).take(input.len()).map(|item| item.l1_norm().to_bits());
            largest.fetch_max(sizes.max().unwrap_or(0), Relaxed);
        });
        let size = f64::from_bits(self.agreed(largest.into_inner())?).max(2_f64.powi(-1000));
        let factor = size.recip();
        split::in_pieces(input, GRAIN, &|first, input| {
            input
                .iter_mut()
                .zip(scaled(first))
                .for_each(|(to, item)| *to = narrowed(item * factor));
        });
        let solution = cycle.run()?.host();
        split::in_pieces(y, GRAIN, &|first, y| {
            for ((y, &scale), &item) in y.iter_mut().zip(&right[first..]).zip(&solution[first..]) {
                *y = narrowed(widened(item) * size * widened(scale).re);
            }
        });
        Ok(())
    }

    fn on_gpu<S: Scalar, X: Indices>(
        &mut self,
        gpu: &Gpu,
        cycle: &mut Cycle<S, X>,
        x: Slice<'_, T>,
        y: SliceMut<'_, T>,
    ) -> Result<()> {
        let (value, grid) = (ValueType::of::<T>(), sweeping_grid(gpu, x.len()));
        let inner = Define::Type("Inner", S::DTYPE.real().in_kernels());
        let defines = [value.real, value.complex, inner, Define::Int("BLOCK", grid.threads)];
        let (len, largest) = (x.len(), self.largest.as_mut_slice().address());
        // SAFETY: the scales and the cycle's own vectors are at least as long as x and y.
        let launch = |entry, scales: &Vector<T>, outer, inner| unsafe {
            let args = Args { len, scales: scales.as_slice().address(), outer, inner, largest };
            gpu.launch(gpu.kernel(&RESCALE, &defines, entry)?, grid, &args)
        };
        // SAFETY: that is one word.
        unsafe { gpu.fill(largest, 0, size_of::<u64>()) }?;
        launch("measure", &self.left, x.address(), 0)?;
        if !self.processes.is_alone() {
            let agreed = self.agreed(self.largest.to_vec()?[0])?;
            self.largest.as_mut_slice().copy_from(&[agreed])?;
        }
        launch("enter", &self.left, x.address(), cycle.input().address())?;
        Ok(launch("leave", &self.right, y.address(), cycle.run()?.address())?)
    }
}

/// In double precision, where it cannot overflow for single ones.
#[inline]
fn product<T: Scalar>(a: T, b: T) -> Complex<f64> {
    if T::DTYPE.is_complex() {
        widened(a) * widened(b)
    } else {
        (widened(a).re * widened(b).re).into()
    }
}

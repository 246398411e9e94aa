//! Strided arrays on any device, ours or borrowed from another library.
#![allow(unsafe_code)]

mod cast;
mod dense;
mod dlpack;
pub mod dtype;
mod memory;
mod methods;

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use spargo::{Device, Dtype};
use spargo_dyn::{Slice, SliceMut, Vector};

use self::memory::{Memory, Reuse};
use crate::error::raise;
use crate::queue::{self, Borrowed};

/// A view of memory that it keeps allocated. Clones share the items.
///
/// As with numpy's own arrays, a program that writes one while another thread uses it gets
/// unspecified numbers. No index is ever read from one without first being copied.
#[pyclass(frozen, from_py_object, module = "spargo._native")]
#[derive(Clone)]
pub struct Array {
    memory: Arc<Memory>,
    layout: Layout,
}

/// Where an array's items are.
#[derive(Clone)]
struct Layout {
    address: usize,
    dtype: Dtype,
    shape: Vec<usize>,
    /// In bytes.
    strides: Vec<isize>,
    writable: bool,
}

impl Layout {
    /// Writable items in row-major order, with no gaps.
    fn packed(address: usize, dtype: Dtype, shape: Vec<usize>) -> Self {
        let mut strides = vec![0; shape.len()];
        let mut step = dtype.bytes();
        for (stride, &extent) in strides.iter_mut().zip(&shape).rev() {
            *stride = step as isize;
            step = step.saturating_mul(extent);
        }
        Self { address, dtype, shape, strides, writable: true }
    }

    fn len(&self) -> usize {
        self.shape.iter().product()
    }

    fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> {
        self.shape.iter().copied().zip(self.strides.iter().copied())
    }

    fn is_aligned(&self) -> bool {
        let steps = self.axes().filter(|&(extent, _)| extent > 1);
        let bits = steps.fold(self.address, |bits, (_, stride)| bits | stride as usize);
        bits.is_multiple_of(self.dtype.alignment())
    }

    fn is_packed(&self) -> bool {
        let whole = self.axes().rev().try_fold(self.dtype.bytes(), |step, (extent, stride)| {
            (extent == 1 || stride == step as isize).then_some(step * extent)
        });
        self.len() == 0 || whole.is_some() && self.is_aligned()
    }

    /// The NVIDIA card that the driver says holds the items, or the current one if there are none.
    fn cuda_card(&self) -> PyResult<Device> {
        let card = match self.len() {
            0 => spargo_gpu::Platform::Cuda.current(),
            _ => spargo_gpu::cuda_card_holding(self.address as u64),
        };
        queue::open(&format!("cuda:{}", card.map_err(raise)?))
    }

    /// The addresses from the lowest item to the end of the highest.
    fn span(&self) -> Range<usize> {
        let Self { address, dtype, .. } = *self;
        if self.len() == 0 {
            return address..address;
        }
        self.axes().fold(address..address + dtype.bytes(), |span, (extent, stride)| {
            let reach = stride.wrapping_mul(extent as isize - 1);
            span.start.wrapping_add_signed(reach.min(0))..span.end.wrapping_add_signed(reach.max(0))
        })
    }
}

impl Array {
    /// # Safety
    ///
    /// The layout's items are in the device's memory for as long as `owner` lives.
    unsafe fn new(
        device: Device,
        layout: Layout,
        owner: impl Send + Sync + 'static,
        reuse: Reuse,
    ) -> Self {
        let span = layout.span();
        let borrowed = Borrowed { owner: Box::new(owner), address: span.start, bytes: span.len() };
        Self { memory: Memory::new(device, borrowed, reuse), layout }
    }

    /// Takes over a vector, or a share of one.
    pub fn owning(vector: Vector) -> Self {
        let items = vector.as_slice();
        let (device, layout) = (
            items.device().clone(),
            Layout::packed(items.as_ptr().expose_provenance(), items.dtype(), vec![items.len()]),
        );
        // SAFETY: the layout is the vector's, whose items stay put when it moves.
        unsafe { Self::new(device, layout, vector, Reuse::InOrder) }
    }

    pub fn device(&self) -> &Device {
        &self.memory.device
    }

    pub fn dtype(&self) -> Dtype {
        self.layout.dtype
    }

    pub fn extents(&self) -> &[usize] {
        &self.layout.shape
    }

    /// Refuses an array, called `name`, that is not a packed run of `dtype`s.
    pub fn check_packed(&self, name: &str, dtype: Dtype) -> PyResult<()> {
        if self.dtype() == dtype && self.layout.is_packed() {
            return Ok(());
        }
        Err(PyValueError::new_err(format!("{name} is not a packed array of {dtype}")))
    }

    /// Refuses an output, called `name`, that is read-only or shares memory with one of the inputs.
    pub fn check_output(&self, name: &str, inputs: &[(&str, &Self)]) -> PyResult<()> {
        let fault = match inputs.iter().find(|(_, input)| self.overlaps(input)) {
            _ if !self.layout.writable => format!("{name} is read-only"),
            Some((input, _)) => format!("{name} shares memory with {input}"),
            None => return Ok(()),
        };
        Err(PyValueError::new_err(fault))
    }

    /// The items of a packed array.
    pub fn items(&self) -> Slice<'_> {
        assert!(self.layout.is_packed());
        // SAFETY: the items are packed and aligned, and `Memory` keeps them for queued work too.
        unsafe {
            Slice::from_raw_parts(
                self.device(),
                self.dtype(),
                ptr::with_exposed_provenance(self.layout.address),
                self.layout.len(),
            )
        }
    }

    /// # Safety
    ///
    /// The array has passed [`Self::check_output`] against all that is read while this is in use.
    pub unsafe fn items_mut(&self) -> SliceMut<'_> {
        // SAFETY: the caller vouches for writing.
        unsafe { SliceMut::of(self.items()) }
    }

    /// The items of a packed array, as the values of one of the library's matrices. Only an array
    /// that has passed [`Self::check_output`] is written through the result.
    pub fn adopted(&self) -> Vector {
        // SAFETY: the vector keeps the memory.
        unsafe { Vector::adopt(self.items(), self.memory.clone()) }
    }
}

//! Strided arrays on any device, ours or borrowed from another library.
#![allow(unsafe_code)]

mod convert;
mod dense;
mod dlpack;
mod element;
mod memory;
mod methods;

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use bytemuck::Pod;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use spargo::{Device, Slice, SliceMut, Vector};

pub use self::element::Element;
use self::memory::{Memory, Reuse};
use crate::error::raise;
use crate::queue::{self, Loan};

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
    element: Element,
    shape: Vec<usize>,
    /// In bytes.
    strides: Vec<isize>,
    writable: bool,
}

impl Layout {
    /// Writable items in row-major order, with no gaps.
    fn packed(address: usize, element: Element, shape: Vec<usize>) -> Self {
        let mut strides = vec![0; shape.len()];
        let mut step = element.bytes;
        for (stride, &extent) in strides.iter_mut().zip(&shape).rev() {
            *stride = step as isize;
            step = step.saturating_mul(extent);
        }
        Self { address, element, shape, strides, writable: true }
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
        bits.is_multiple_of(self.element.alignment())
    }

    fn is_packed(&self) -> bool {
        let whole = self.axes().rev().try_fold(self.element.bytes, |step, (extent, stride)| {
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
        let Self { address, element, .. } = *self;
        if self.len() == 0 {
            return address..address;
        }
        self.axes().fold(address..address + element.bytes, |span, (extent, stride)| {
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
        let loan = Loan { owner: Box::new(owner), address: span.start, bytes: span.len() };
        Self { memory: Memory::new(device, loan, reuse), layout }
    }

    /// Takes over a vector whose items are `element`s.
    pub fn owning<T: Pod + Send + Sync>(mut vector: Vector<T>, element: Element) -> Self {
        let address = vector.as_mut_slice().as_mut_ptr().expose_provenance();
        let len = vector.len() * size_of::<T>() / element.bytes;
        let (device, layout) =
            (vector.device().clone(), Layout::packed(address, element, vec![len]));
        // SAFETY: the layout is the vector's, whose items stay put when it moves.
        unsafe { Self::new(device, layout, vector, Reuse::InOrder) }
    }

    pub fn device(&self) -> &Device {
        &self.memory.device
    }

    pub fn element(&self) -> Element {
        self.layout.element
    }

    pub fn extents(&self) -> &[usize] {
        &self.layout.shape
    }

    /// Refuses an array, called `name`, that is not a packed run of `element`s.
    pub fn check_packed(&self, name: &str, element: Element) -> PyResult<()> {
        if self.element() == element && self.layout.is_packed() {
            return Ok(());
        }
        Err(PyValueError::new_err(format!("{name} is not a packed array of {}", element.code)))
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

    /// The items of a packed array, as `T`s.
    pub fn items<T: Pod>(&self) -> Slice<'_, T> {
        let Layout { address, element, .. } = self.layout;
        assert!(self.layout.is_packed() && align_of::<T>() <= element.alignment());
        let len = self.layout.len() * element.bytes / size_of::<T>();
        // SAFETY: the items are packed and aligned, and `Memory` keeps them for queued work too.
        unsafe { Slice::from_raw_parts(self.device(), ptr::with_exposed_provenance(address), len) }
    }

    /// # Safety
    ///
    /// The array has passed [`Self::check_output`] against all that is read while this is in use.
    pub unsafe fn items_mut<T: Pod>(&self) -> SliceMut<'_, T> {
        let items = self.items::<T>();
        // SAFETY: the caller vouches for writing.
        unsafe { SliceMut::from_raw_parts(self.device(), items.as_ptr().cast_mut(), items.len()) }
    }

    /// The items of a packed array, as the values of one of the library's matrices. Only an array
    /// that has passed [`Self::check_output`] is written through the result.
    pub fn adopted<T: Pod>(&self) -> Vector<T> {
        // SAFETY: the vector keeps the memory.
        unsafe { spargo::internal::adopt(self.items(), self.memory.clone()) }
    }
}

//! What Python sees of an array.

use pyo3::buffer::PyUntypedBuffer;
use pyo3::exceptions::{PyBufferError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyCapsule, PyTuple};
use spargo::{Device, Dtype};
use spargo_dyn::{Number, Vector};
use spargo_gpu::Heap;

use super::{Array, Layout, Reuse, cast, dlpack, dtype};
use crate::error::raise;
use crate::pattern::Items;
use crate::queue;

#[pymethods]
impl Array {
    #[staticmethod]
    fn zeros(py: Python<'_>, device: &str, shape: Vec<usize>, typestr: &str) -> PyResult<Self> {
        let (device, dtype) = (queue::open(device)?, dtype::from_typestr(typestr)?);
        let len = shape.iter().fold(1, |len: usize, &extent| len.saturating_mul(extent));
        let Self { memory, layout } =
            Self::owning(queue::run(py, &device, || Vector::zeros(&device, dtype, len))?);
        Ok(Self { memory, layout: Layout::packed(layout.address, dtype, shape) })
    }

    /// As `zeros`, in memory that MPI can pass to another process. That of a card's pool it cannot.
    #[staticmethod]
    fn shareable(py: Python<'_>, device: &str, shape: Vec<usize>, typestr: &str) -> PyResult<Self> {
        let (card, dtype) = (queue::open(device)?, dtype::from_typestr(typestr)?);
        let Some(gpu) = card.as_gpu() else { return Self::zeros(py, device, shape, typestr) };
        let bytes = shape.iter().fold(dtype.bytes(), |bytes, &extent| bytes.saturating_mul(extent));
        let buffer = queue::run(py, &card, || Ok(gpu.zeroed_from::<u8>(Heap::Plain, bytes)?))?;
        let layout = Layout::packed(buffer.address() as usize, dtype, shape);
        // SAFETY: the layout is the buffer's.
        Ok(unsafe { Self::new(card, layout, buffer, Reuse::InOrder) })
    }

    /// Borrows a numpy array of at least one dimension.
    #[staticmethod]
    pub fn from_buffer(array: &Bound<'_, PyAny>) -> PyResult<Self> {
        let buffer = PyUntypedBuffer::get(array)?;
        if buffer.suboffsets().is_some() {
            return Err(PyBufferError::new_err("a buffer of pointers is not supported"));
        }
        let layout = Layout {
            address: buffer.buf_ptr().expose_provenance(),
            dtype: dtype::from_format(buffer.format().to_bytes(), buffer.item_size())?,
            shape: buffer.shape().into(),
            strides: buffer.strides().into(),
            writable: !buffer.readonly(),
        };
        // SAFETY: an exporter keeps its memory in place until the buffer is released.
        Ok(unsafe { Self::new(Device::cpu(), layout, buffer, Reuse::InOrder) })
    }

    /// Consumes a DLPack capsule. A legacy one is read-only, unless its library's arrays are known
    /// to be `mutable`. A `fresh` array was allocated for this call, on the current stream.
    #[staticmethod]
    #[pyo3(signature = (capsule, mutable = false, fresh = false))]
    fn from_dlpack(capsule: &Bound<'_, PyCapsule>, mutable: bool, fresh: bool) -> PyResult<Self> {
        dlpack::import(capsule, mutable, if fresh { Reuse::InOrder } else { Reuse::AnyTime })
    }

    /// Borrows what the CUDA array interface of `owner` describes, after the work on its stream.
    #[staticmethod]
    fn from_cuda_interface(
        owner: Py<PyAny>,
        data: (usize, bool),
        typestr: &str,
        shape: Vec<usize>,
        strides: Option<Vec<isize>>,
        stream: Option<usize>,
    ) -> PyResult<Self> {
        let (address, read_only) = data;
        let packed = Layout::packed(address, dtype::from_typestr(typestr)?, shape);
        let layout =
            Layout { writable: !read_only, strides: strides.unwrap_or(packed.strides), ..packed };
        if layout.strides.len() != layout.shape.len() {
            return Err(PyValueError::new_err("the array's shape and strides differ in length"));
        }
        let device = layout.cuda_card()?;
        if let Some(gpu) = device.as_gpu()
            // SAFETY: the interface has a producer keep its stream for as long as the array.
            && let Some(producer) = stream.and_then(|it| unsafe { queue::other_stream(gpu, it) })
        {
            gpu.follow(&producer).map_err(raise)?;
        }
        // SAFETY: the interface has the exporting object keep its memory.
        Ok(unsafe { Self::new(device, layout, owner, Reuse::AnyTime) })
    }

    #[getter(device)]
    fn device_name(&self) -> String {
        self.device().to_string()
    }

    #[getter(dtype)]
    fn numpy_dtype<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        static KNOWN: PyOnceLock<Vec<Py<PyAny>>> = PyOnceLock::new();
        let make = |&dtype: &Dtype| {
            let code = format!("{}{}", dtype::codes(dtype).0, dtype.bytes());
            Ok(py.import("numpy")?.call_method1("dtype", (code,))?.unbind())
        };
        let known =
            KNOWN.get_or_try_init(py, || Dtype::ALL.iter().map(make).collect::<PyResult<_>>())?;
        Ok(known[self.dtype() as usize].bind(py).clone())
    }

    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.layout.shape)
    }

    #[getter]
    fn strides<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, &self.layout.strides)
    }

    #[getter]
    fn writable(&self) -> bool {
        self.layout.writable
    }

    /// Whether the items are aligned and in row-major order, with no gaps.
    #[getter]
    fn is_packed(&self) -> bool {
        self.layout.is_packed()
    }

    /// Whether it has two dimensions, and its rows or its columns are aligned, contiguous and in order.
    #[getter]
    fn is_matrix(&self) -> bool {
        self.frame().is_some()
    }

    /// The addresses of the lowest item and of the end of the highest.
    #[getter]
    fn span(&self) -> (usize, usize) {
        let span = self.layout.span();
        (span.start, span.end)
    }

    /// The address, type and number of a packed array's items, as a `Pattern` takes them.
    #[getter(items)]
    fn described(&self) -> PyResult<(usize, &'static str, usize)> {
        self.check_packed("the array", self.dtype())?;
        Ok((self.layout.address, self.dtype().name(), self.layout.len()))
    }

    /// The same items, which also keep `pin` alive for as long as any view of them lives.
    fn keeping(&self, pin: Py<PyAny>) -> Self {
        let (device, layout) = (self.device().clone(), self.layout.clone());
        // SAFETY: the new owner holds the old one.
        unsafe { Self::new(device, layout, (self.memory.clone(), pin), Reuse::InOrder) }
    }

    /// Whether the two may share a byte.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (a, b) = (self.layout.span(), other.layout.span());
        self.device() == other.device() && a.start.max(b.start) < a.end.min(b.end)
    }

    /// A view with the last two axes swapped, if there are two.
    fn transposed(&self) -> Self {
        let mut view = self.clone();
        if let Some(axis) = view.layout.shape.len().checked_sub(2) {
            view.layout.shape.swap(axis, axis + 1);
            view.layout.strides.swap(axis, axis + 1);
        }
        view
    }

    /// A view of a packed array with another shape.
    fn reshaped(&self, shape: Vec<usize>) -> PyResult<Self> {
        let Layout { address, dtype, writable, .. } = self.layout;
        self.check_packed("the array", dtype)?;
        let len = shape.iter().fold(1, |len: usize, &extent| len.saturating_mul(extent));
        if len != self.layout.len() {
            let len = self.layout.len();
            return Err(PyValueError::new_err(format!("{len} items do not make {shape:?}")));
        }
        let layout = Layout { writable, ..Layout::packed(address, dtype, shape) };
        Ok(Self { memory: self.memory.clone(), layout })
    }

    /// Overwrites a packed array with one like it on any device.
    fn copy_from(&self, py: Python<'_>, source: &Self) -> PyResult<()> {
        self.check_packed("the target", self.dtype())?;
        source.check_packed("the source", self.dtype())?;
        self.check_output("the target", &[("the source", source)])?;
        let device = if source.device().is_gpu() { source.device() } else { self.device() };
        // SAFETY: the target was checked against the source.
        queue::run(py, device, || unsafe { self.items_mut() }.copy_from(source.items()))
    }

    /// Copies a packed array to new memory on its card, by the rules of a `Pattern`'s methods.
    fn copy_to(&self, py: Python<'_>, stream: usize, to: Items) -> PyResult<()> {
        self.check_packed("the source", to.dtype)?;
        let from = Items::of(self.items());
        // SAFETY: the Python half vouches for the target and the stream.
        unsafe {
            queue::run_on_current(py, self.device(), stream, |stream| {
                to.mutable_on(stream).copy_from(from.on(stream))
            })
        }
    }

    /// Overwrites an array on a card with `factor` times one of any type and strides, or times its
    /// conjugate.
    fn convert_from(
        &self,
        py: Python<'_>,
        source: &Self,
        factor: Number,
        conjugate: bool,
    ) -> PyResult<()> {
        cast::run(py, self, source, factor, conjugate)
    }

    /// The address, for another library. Its `stream`, if given, waits for the work queued so far.
    #[pyo3(signature = (stream = None))]
    fn export(&self, stream: Option<usize>) -> PyResult<usize> {
        self.memory.export();
        if let Some(gpu) = self.device().as_gpu()
            // SAFETY: DLPack has the consumer name a live stream of the array's card.
            && let Some(consumer) = stream.and_then(|it| unsafe { queue::other_stream(gpu, it) })
        {
            consumer.follow(gpu).map_err(raise)?;
        }
        Ok(self.layout.address)
    }

    fn dlpack_device(&self) -> (i32, i32) {
        dlpack::device_of(self.device())
    }

    /// A capsule of DLPack 1, or else of the older kind. `is_copy` says that it alone has the items.
    fn to_dlpack<'py>(
        &self,
        py: Python<'py>,
        versioned: bool,
        is_copy: bool,
    ) -> PyResult<Bound<'py, PyCapsule>> {
        self.memory.export();
        dlpack::export(py, self, versioned, is_copy)
    }
}

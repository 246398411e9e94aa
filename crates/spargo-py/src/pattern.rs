//! A pattern with no values, and the products and graph layers that it runs on another library's arrays.
//!
//! These calls are on the caller's stream, or with none are ordered as any other call is. They keep nothing.
//! So that they cost little and can be captured,
//! they take bare addresses. The Python half vouches that the stream is current, that each array is packed,
//! on the pattern's device and as long as it says, and that outputs are new. The library checks the rest.
#![allow(unsafe_code)]

use std::ptr;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedStr;
use spargo::internal::Score;
use spargo::{Device, Dtype, Layout, Reduce};
use spargo_dyn::graph::{self, Aggregation, Attention};
use spargo_dyn::{Dense, Slice, SliceMut, Width};

use crate::array::{Array, dtype};
use crate::queue;

/// An array, which Python gives as its address, the name of its type and its length.
#[derive(Clone, Copy)]
pub struct Items {
    pub address: usize,
    pub dtype: Dtype,
    pub len: usize,
}

impl FromPyObject<'_, '_> for Items {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let (address, name, len): (usize, PyBackedStr, usize) = given.extract()?;
        let dtype = dtype::from_name(&name)?;
        if len > 0 && (address == 0 || !address.is_multiple_of(dtype.alignment())) {
            return Err(PyValueError::new_err("an array has no memory, or is not aligned"));
        }
        Ok(Self { address, dtype, len })
    }
}

impl Items {
    pub fn of(items: Slice<'_>) -> Self {
        Self { address: items.as_ptr().expose_provenance(), dtype: items.dtype(), len: items.len() }
    }

    /// # Safety
    ///
    /// The items are valid for work on this stream.
    pub unsafe fn on(self, stream: &Device) -> Slice<'_> {
        let first = ptr::with_exposed_provenance(self.address);
        // SAFETY: the caller vouches for the items.
        unsafe { Slice::from_raw_parts(stream, self.dtype, first, self.len) }
    }

    /// # Safety
    ///
    /// They may also be written.
    pub unsafe fn mutable_on(self, stream: &Device) -> SliceMut<'_> {
        // SAFETY: the caller vouches for the items.
        unsafe { SliceMut::of(self.on(stream)) }
    }
}

#[pyclass(frozen, module = "spargo._native")]
pub struct Pattern(pub spargo_dyn::Pattern);

/// Runs `$body` on the caller's stream, with the inputs as slices there and the outputs as mutable ones.
macro_rules! run {
    ($self:ident, $py:ident, $stream:ident, [$($input:ident),*] => [$($output:ident),*], $body:expr) => {
        // SAFETY: the Python half vouches for the arrays and the stream, which the queue orders.
        unsafe {
            let (home, handle) = ($self.0.device(), $stream);
            let work = |$stream: &Device| {
                $(let $input = $input.on($stream);)*
                $(let $output = $output.mutable_on($stream);)*
                $body
            };
            match handle {
                Some(handle) => queue::run_on($py, home, handle, work),
                None => queue::run($py, home, || work(home)),
            }
        }
    };
}

/// Whether scores are additive, their scale or slope, the heads, and the widths of a key and of a value.
type Heads = (bool, f64, [usize; 3]);

#[pymethods]
#[allow(clippy::too_many_arguments)]
impl Pattern {
    /// Copies and validates the indices of sorted rows, on their device.
    #[new]
    fn new(
        py: Python<'_>,
        shape: (usize, usize),
        offsets: &Array,
        columns: &Array,
    ) -> PyResult<Self> {
        offsets.check_packed("indptr", columns.dtype())?;
        columns.check_packed("indices", columns.dtype())?;
        let (device, offsets, columns) = (columns.device(), offsets.items(), columns.items());
        let pattern = queue::run(py, device, || {
            spargo_dyn::Pattern::narrowed(device, shape, offsets, columns)
        })?;
        if !pattern.is_canonical() {
            return Err(PyValueError::new_err(
                "each row's columns must ascend, with none repeated",
            ));
        }
        Ok(Self(pattern))
    }

    #[getter]
    fn shape(&self) -> (usize, usize) {
        self.0.view().shape()
    }

    #[getter]
    fn nnz(&self) -> usize {
        self.0.view().columns().len()
    }

    #[getter]
    fn device(&self) -> String {
        self.0.device().to_string()
    }

    /// Whether the offsets have 64 bits, and whether the columns do.
    #[getter]
    fn widths(&self) -> (bool, bool) {
        let width = self.0.view().width();
        (width != Width::I32, width == Width::I64)
    }

    fn copy_indices(
        &self,
        py: Python<'_>,
        stream: Option<usize>,
        offsets: Items,
        columns: Items,
    ) -> PyResult<()> {
        run!(self, py, stream, [] => [offsets, columns], {
            let (own, mut offsets, mut columns) = (self.0.on(stream), offsets, columns);
            offsets.copy_from(own.offsets()).and(columns.copy_from(own.columns()))
        })
    }

    /// The transposed pattern, and for each of its entries the position in this one.
    fn transposed(&self, py: Python<'_>) -> PyResult<(Self, Array)> {
        let home = self.0.device();
        let (pattern, sources) = queue::run(py, home, || self.0.transposed(home))?;
        Ok((Self(pattern.clone()), Array::owning(sources.clone())))
    }

    fn multiply(
        &self,
        py: Python<'_>,
        stream: Option<usize>,
        is_transposed: bool,
        width: usize,
        values: Items,
        x: Items,
        y: Items,
    ) -> PyResult<()> {
        run!(self, py, stream, [values, x] => [y], self.0.multiply(is_transposed, values, (x, width), y))
    }

    fn sddmm(
        &self,
        py: Python<'_>,
        stream: Option<usize>,
        width: usize,
        u: Items,
        v: Items,
        values: Items,
    ) -> PyResult<()> {
        run!(self, py, stream, [u, v] => [values], {
            let (rows, cols) = self.shape();
            let [u, v] = [(rows, u), (cols, v)]
                .map(|(height, items)| Dense::packed((height, width), Layout::RowMajor, items));
            graph::sddmm(1.0.into(), u, v, 0.0.into(), self.0.on(stream), values)
        })
    }

    fn softmax(
        &self,
        py: Python<'_>,
        stream: Option<usize>,
        scores: Items,
        weights: Items,
    ) -> PyResult<()> {
        run!(self, py, stream, [scores] => [weights], graph::softmax(self.0.on(stream), scores, weights))
    }

    fn aggregate(
        &self,
        py: Python<'_>,
        stream: Option<usize>,
        reduce: &str,
        width: usize,
        values: Items,
        x: Items,
        y: Items,
        ties: Option<Items>,
    ) -> PyResult<()> {
        let reduce = match reduce {
            "sum" => Reduce::Sum,
            "mean" => Reduce::Mean,
            "max" => Reduce::Max,
            "min" => Reduce::Min,
            _ => return Err(PyValueError::new_err(format!("there is no reduction {reduce:?}"))),
        };
        run!(self, py, stream, [values, x] => [y], {
            let ties = ties.map(|ties| ties.mutable_on(stream));
            Aggregation { a: self.0.on(stream), values, x, width }.run(reduce, y, ties)
        })
    }

    /// The gradient of the extremes y to the values, or else to x. `shares` is theirs, divided by the ties.
    fn extreme_gradient(
        &self,
        py: Python<'_>,
        stream: Option<usize>,
        is_to_values: bool,
        width: usize,
        inputs: [Items; 4],
        to: Items,
    ) -> PyResult<()> {
        let [values, x, y, shares] = inputs;
        run!(self, py, stream, [values, x, y, shares] => [to], {
            let given = Aggregation { a: self.0.on(stream), values, x, width };
            if is_to_values {
                return given.gradient(true, y, shares, to);
            }
            let (a, values) = (self.0.transposed(stream)?.0.on(stream), self.0.transposed_values(values)?);
            Aggregation { a, values: values.as_slice(), ..given }.gradient(false, y, shares, to)
        })
    }

    /// The inputs are the queries, the keys and the values.
    fn attend(
        &self,
        py: Python<'_>,
        stream: Option<usize>,
        heads: Heads,
        inputs: [Items; 3],
        result: Items,
        normalisers: Items,
    ) -> PyResult<()> {
        run!(self, py, stream, [] => [result, normalisers], {
            self.attention(stream, heads, inputs).run(result, normalisers)
        })
    }

    /// `kept` is the result, the normalisers and the result's gradient, and `to` gets those of the inputs.
    fn attention_gradients(
        &self,
        py: Python<'_>,
        stream: Option<usize>,
        heads: Heads,
        inputs: [Items; 3],
        kept: [Items; 3],
        to: [Items; 3],
    ) -> PyResult<()> {
        run!(self, py, stream, [] => [], {
            let transposed = self.0.transposed(stream)?.0.on(stream);
            let (kept, to) = (kept.map(|it| it.on(stream)), to.map(|it| it.mutable_on(stream)));
            self.attention(stream, heads, inputs).backward(transposed, kept, to)
        })
    }
}

impl Pattern {
    /// # Safety
    ///
    /// The arrays and the pattern are valid for work on this stream.
    unsafe fn attention<'a>(
        &'a self,
        stream: &'a Device,
        (is_additive, factor, sizes): Heads,
        inputs: [Items; 3],
    ) -> Attention<'a> {
        let score = if is_additive { Score::Additive(factor) } else { Score::Dot(factor) };
        // SAFETY: the caller vouches for both.
        unsafe {
            Attention { a: self.0.on(stream), score, sizes, inputs: inputs.map(|it| it.on(stream)) }
        }
    }
}

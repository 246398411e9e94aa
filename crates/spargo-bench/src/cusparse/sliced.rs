//! cuSPARSE's product with a matrix in its sliced ELL format.

use std::ffi::c_int;
use std::ptr;

use anyhow::Result;
use spargo::Op;
use spargo_dyn::{Matrix, Number, Vector};
use spargo_gpu::function_table;

use super::product::SLICED_ALGORITHM;
use super::{BASE_ZERO, Cusparse, INDEX_32, Pointer, Status, address, data_type};
use crate::clock::Contender;
use crate::reference::Reference;

/// A warp's rows, which pad least.
const SLICE: usize = 32;
/// With more padding than this for each entry, it cannot beat CSR, and may not fit the card.
const MAX_PADDING: usize = 2;

function_table! {
    struct Api {
        fn CreateSlicedEll(*mut Pointer, i64, i64, i64, i64, i64, Pointer, Pointer, Pointer, c_int, c_int, c_int, c_int) -> Status;
    }
}

impl Cusparse {
    /// y = A·x, unless the format does not suit the matrix, which is on the CPU.
    pub fn sliced_products<'a>(
        &'a self,
        a: &Matrix,
        vectors: &'a Reference,
    ) -> Result<Option<Contender<'a>>> {
        let Some((offsets, columns, values)) = sliced(a)? else { return Ok(None) };
        let [m, n, nnz, len, slice] =
            [a.shape().0, a.shape().1, a.nnz(), columns.len(), SLICE].map(|count| count as i64);
        let arrays = [offsets.into(), columns.into(), Vector::from_numbers(a.dtype(), &values)?];
        let arrays = arrays
            .into_iter()
            .map(|array| array.into_device(&self.device))
            .collect::<Result<Vec<_>, _>>()?;
        let [offsets, columns, values] = [0, 1, 2].map(|at| address(arrays[at].as_slice()));
        let (mut raw, value) = (ptr::null_mut(), data_type(a.dtype()));
        // SAFETY: the signature is that of cusparse.h, the descriptor is new, and the contender keeps its arrays.
        let mut product = unsafe {
            let create = self.bind(Api::bind, "")?.CreateSlicedEll;
            self.check(create(
                &mut raw, m, n, nnz, len, slice, offsets, columns, values, INDEX_32, INDEX_32,
                BASE_ZERO, value,
            ))?;
            self.product(Op::None, raw, vectors, SLICED_ALGORITHM)?
        };
        Ok(Some(Box::new(move || {
            let _kept = &arrays;
            product()
        })))
    }
}

type Arrays = (Vec<i32>, Vec<i32>, Vec<Number>);

/// Each slice by columns, padded to its longest row with the column −1.
fn sliced(a: &Matrix) -> Result<Option<Arrays>> {
    let (rows, count) = (a.host_rows()?, a.shape().0);
    let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for first in (0..count).step_by(SLICE) {
        let (own, start) = (first..count.min(first + SLICE), columns.len());
        let end = start + SLICE * own.clone().map(|row| rows.row(row).len()).max().unwrap_or(0);
        if end > (a.nnz() * (1 + MAX_PADDING)).min(i32::MAX as usize) {
            return Ok(None);
        }
        columns.resize(end, -1);
        values.resize(end, Number::ZERO);
        for (lane, row) in own.enumerate() {
            for (to, at) in (start + lane..).step_by(SLICE).zip(rows.row(row)) {
                (columns[to], values[to]) = (rows.column(at) as i32, rows.value(at));
            }
        }
        offsets.push(end as i32);
    }
    Ok(Some((offsets, columns, values)))
}

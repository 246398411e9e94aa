//! Transposition on a GPU: by buckets where they suit the pattern, or else a radix sort by column, in
//! which rows and values travel along.

use bytemuck::Pod;
use spargo_gpu::Gpu;

use super::buckets;
use crate::primitives::launch::Gate;
use crate::primitives::phases::Tally;
use crate::primitives::rank::{offsets_of_rows, rows_of_entries};
use crate::primitives::sort::sort;
use crate::{Indices, PatternView, Result, Slice, SliceMut, Vector};

/// With more columns than this for each entry, the buckets' lists would outweigh the entries.
const MAX_COLUMNS_PER_ENTRY: usize = 4;

pub fn transpose<L: Pod, X: Indices>(
    gpu: &Gpu,
    a: PatternView<'_, X>,
    loads: Slice<'_, L>,
    mut tally: Tally<'_, X>,
    mut columns: SliceMut<'_, X::Column>,
    mut to_loads: SliceMut<'_, L>,
) -> Result<()> {
    let rows = rows_of_entries(gpu, a, tally.base)?;
    let attempt = || {
        let tally = Tally { base: tally.base, offsets: tally.offsets.reborrow() };
        buckets::attempt(
            gpu,
            a,
            (rows.as_slice(), loads),
            tally,
            (columns.reborrow(), to_loads.reborrow()),
        )
    };
    let failed = (a.shape.1 / MAX_COLUMNS_PER_ENTRY < a.nnz()).then(attempt).transpose()?;
    let if_failed = failed.as_ref().map_or(Gate::OPEN, Gate::opened_by);
    let mut to_rows = Vector::unwritten(a.device(), a.nnz())?;
    sort::<X::Offset, _, _>(
        gpu,
        if_failed,
        a.shape.1 + a.base as usize,
        (a.columns, rows.as_slice(), loads),
        (to_rows.as_mut_slice(), columns, to_loads),
    )?;
    offsets_of_rows(gpu, if_failed, to_rows.as_slice(), a.base, tally.offsets, tally.base)
}

//! Transposition on a GPU: by buckets where they suit the pattern, or else a radix sort by column, in
//! which rows and values travel along.

use bytemuck::Pod;
use spargo_gpu::Gpu;

use super::buckets;
use crate::algo::rank::offsets_of_rows;
use crate::algo::sort::sort;
use crate::base::{Indices, Result};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::PatternView;
use crate::format::phases::CountOutput;
use crate::kernel::{RunIf, is_brief};

/// With more columns than this for each entry, the buckets' lists would outweigh the entries.
const MAX_COLUMNS_PER_ENTRY: usize = 4;

pub fn transpose<L: Pod, X: Indices>(
    gpu: &Gpu,
    a: PatternView<'_, X>,
    loads: Slice<'_, L>,
    mut out: CountOutput<'_, X>,
    mut columns: SliceMut<'_, X::Column>,
    mut to_loads: SliceMut<'_, L>,
) -> Result<()> {
    let rows = a.rows_of_entries(gpu, out.base)?;
    let attempt = || {
        let out = CountOutput { base: out.base, offsets: out.offsets.reborrow() };
        buckets::attempt(
            gpu,
            a,
            (rows.as_slice(), loads),
            out,
            (columns.reborrow(), to_loads.reborrow()),
        )
    };
    let may_repay = a.shape.1 / MAX_COLUMNS_PER_ENTRY < a.nnz() && !is_brief(gpu, a.nnz());
    let failed = may_repay.then(attempt).transpose()?;
    let if_failed = failed.as_ref().map_or(RunIf::ALWAYS, RunIf::set);
    let mut to_rows = Vector::unwritten(a.device(), a.nnz())?;
    sort::<X::Offset, _, _>(
        gpu,
        if_failed,
        a.shape.1 + a.base as usize,
        (a.columns, rows.as_slice(), loads),
        (to_rows.as_mut_slice(), columns, to_loads),
    )?;
    offsets_of_rows(gpu, if_failed, to_rows.as_slice(), a.base, out.offsets, out.base)
}

//! The product by slabs, for long rows over many columns. `slabs.cu` describes it.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Buffer, Define, Gpu, Grid, Kernel, Program, kernel_args};

use crate::algo::scan::scan;
use crate::base::{Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::format::{PatternArg, PatternView};
use crate::kernel::{
    CoefficientArg, IndexTypes, ValueType, grid_of_threads, grid_of_warps, program,
};
use crate::ops::product::spmv::form::Operands;

/// One block fills a multiprocessor, since it takes most of the shared memory.
const BLOCK: u32 = 1024;
const SMALL_BLOCK: u32 = 128;
/// The share of shared memory, in percent, that a slab takes. Loads in flight need the rest as cache.
const SLAB_PERCENT: usize = 85;
/// The bytes of values that a lane has in flight.
const LANE_BYTES: usize = 64;
/// Shorter pieces leave too many of a warp's lanes idle.
const MIN_MEAN_PIECE: usize = 64;

static SLABS: Program<Args> = program!(
    "spmv slabs",
    ["portable.cuh", "scalar.cuh", "pattern.cuh", "search.cuh", "warp.cuh"],
    ["slabs.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct Args {
        a: PatternArg,
        /// For each piece, its first entry.
        starts: Address as "Offset*",
        /// For each piece, and one more: the entries of all earlier ones.
        before: Address as "Offset*",
        /// For each block, and one more: its first piece.
        shares: Address as "i64*",
        /// For each entry, its column within its slab.
        codes: Address as "u16*",
        longest: Address as "u64*",
        values: Address as "const Value*",
        x: Address as "const Value*",
        y: Address as "Value*",
        /// For each piece.
        sums: Address as "Value*",
        alpha: CoefficientArg as "Coefficient<Value>",
        beta: CoefficientArg as "Coefficient<Value>",
        cols: usize,
        width: usize,
        slabs: usize,
        blocks: usize,
        aligned: usize,
    }
}

pub struct Slabs {
    args: Args,
    sum_pieces: Kernel<Args>,
    sum_rows: Kernel<Args>,
    buffers: [Buffer; 4],
    pieces: usize,
}

impl Slabs {
    /// Gives `None` unless the rows are sorted, and the pieces long but not so long that one
    /// would keep its warp busy after the others are done.
    pub fn analyse<X: Indices>(
        gpu: &Gpu,
        pattern: PatternView<'_, X>,
        value: ValueType,
    ) -> Result<Option<Self>> {
        let (info, (rows, cols), nnz) = (gpu.info(), pattern.shape, pattern.nnz());
        let slabs = cols
            .div_ceil((info.shared_bytes as usize * SLAB_PERCENT / 100 / value.bytes).min(1 << 16));
        let (pieces, blocks) = (slabs.saturating_mul(rows), info.multiprocessors as usize);
        // Each slab is loaded at least once, so x must be small beside the matrix.
        if nnz / MIN_MEAN_PIECE < pieces || nnz < cols || nnz == 0 {
            return Ok(None);
        }

        let index = IndexTypes::of::<X>();
        let batch = (LANE_BYTES / 4 / value.bytes).max(1) as u32;
        let constants =
            [("BLOCK", BLOCK), ("SMALL_BLOCK", SMALL_BLOCK), ("RUN", 4), ("BATCH", batch)]
                .map(|(name, value)| Define::Int(name, value));
        let defines = [[value.real, value.complex, index.offset, index.column], constants].concat();
        let kernel = |entry| gpu.kernel(&SLABS, &defines, entry);
        let buffers = [
            gpu.allocate::<X::Offset>(pieces)?,
            gpu.allocate::<X::Offset>(pieces + 1)?,
            gpu.allocate::<i64>(blocks + 1)?,
            gpu.allocate::<u16>(nnz)?,
        ];
        let ([starts, before, shares, codes], longest) =
            (buffers.each_ref().map(Buffer::address), gpu.zeroed::<u64>(1)?);
        let (a, width) = (pattern.into(), cols.div_ceil(slabs));
        let args = Args {
            a,
            starts,
            before,
            shares,
            codes,
            longest: longest.address(),
            cols,
            width,
            slabs,
            blocks,
            ..Args::default()
        };

        // SAFETY: the pattern is valid, the buffers have the sizes that `slabs.cu` states, and a
        // piece stays within its row even if that is not sorted.
        unsafe {
            gpu.launch(kernel("find_pieces")?, grid_of_threads(pieces, SMALL_BLOCK), &args)?;
            let lengths = SliceMut::<X::Offset>::from_raw_parts(
                pattern.device(),
                std::ptr::without_provenance_mut(before as usize),
                pieces + 1,
            );
            if scan(gpu, lengths, 0)?.total()? != nnz {
                return Ok(None);
            }
            gpu.launch(kernel("code_pieces")?, grid_of_warps(gpu, pieces, SMALL_BLOCK), &args)?;
            gpu.launch(kernel("share_pieces")?, grid_of_threads(blocks + 1, SMALL_BLOCK), &args)?;
        }
        let warps = blocks * (BLOCK / info.warp_width) as usize;
        let is_balanced = longest.read::<u64, 1>()?[0] as usize <= nnz / warps;
        Ok(is_balanced.then_some(Self {
            args,
            sum_pieces: kernel("sum_pieces")?,
            sum_rows: kernel("sum_rows")?,
            buffers,
            pieces,
        }))
    }

    /// Queues the product. The operands have been checked, against each other and against this plan.
    pub fn run<T: Scalar, X: Indices>(
        &self,
        gpu: &Gpu,
        operands: Operands<'_, T, X>,
        scratch: SliceMut<'_, T>,
    ) -> Result<()> {
        let Operands { alpha, a, x, beta, y, .. } = operands;
        let (values, alpha, beta) = (a.values.address(), alpha.into(), beta.into());
        let args = Args {
            a: a.pattern.into(),
            sums: scratch.address(),
            values,
            x: x.address(),
            y: y.address(),
            alpha,
            beta,
            aligned: values.is_multiple_of(16).into(),
            ..self.args
        };
        let grid = Grid {
            blocks: args.blocks as u32,
            threads: BLOCK,
            shared_bytes: (args.width * size_of::<T>()) as u32,
        };
        // SAFETY: the pieces are those of `a`'s pattern, and x and y have the lengths that it implies.
        unsafe {
            gpu.launch(self.sum_pieces, grid, &args)?;
            gpu.launch(self.sum_rows, grid_of_warps(gpu, y.len(), SMALL_BLOCK), &args)?;
        }
        Ok(())
    }

    pub fn scratch_len(&self) -> usize {
        self.pieces
    }

    pub fn bytes(&self) -> usize {
        self.buffers.iter().map(Buffer::bytes).sum()
    }
}

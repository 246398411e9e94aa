//! What a plan keeps on a GPU: its tasks, and where each of their terms goes. `recording.cu` describes them.

use spargo_gpu::{Address, Buffer, Define, Gpu, Grid, Program, kernel_args};

use super::super::{Factors, Product};
use super::tasks::{BLOCK, Queues, Tasks, Turns, Values, defines};
use super::{FactorsArg, grid_for_queue};
use crate::base::{Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::format::{PatternArg, PatternView};
use crate::kernel::{grid_of_threads, grid_of_warps, program};

static RECORDING: Program<Args> = program!(
    "spgemm recording",
    ["portable.cuh", "scalar.cuh", "pattern.cuh", "search.cuh", "warp.cuh"],
    ["factors.cuh", "batch.cuh", "tasks.cuh", "piece.cuh", "recording.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct Args {
        factors: FactorsArg,
        c: PatternArg,
        tasks: Tasks,
        /// For the first row of each task, how many rows share it.
        spans: Address as "u8*",
        /// Of the codes, and of the parts.
        totals: Address as "u64*",
        jobs: Address as "Job*",
        parts: Address as "Part*",
        codes: Address as "u16*",
        job_count: usize,
        cut_jobs: usize,
        values: Values,
        turns: Turns,
    }
}

pub struct Recording {
    /// The jobs, the parts and the codes.
    buffers: [Buffer; 3],
    job_count: usize,
    /// Those of rows that are cut, which come first.
    cut_jobs: usize,
    /// Zero if no row is cut.
    scratch_bytes: usize,
}

fn job_bytes<X: Indices>() -> usize {
    (24 + 5 * size_of::<X::Offset>()).next_multiple_of(8)
}

unsafe fn launch<T: Scalar, X: Indices>(
    gpu: &Gpu,
    entry: &'static str,
    grid: Grid,
    args: &Args,
) -> Result<()> {
    let defines = defines::<T, X>(&[Define::Int("JOB_BYTES", job_bytes::<X>() as u32)]);
    // SAFETY: the caller vouches for the arrays.
    Ok(unsafe { gpu.launch(gpu.kernel(&RECORDING, &defines, entry)?, grid, args) }?)
}

impl Recording {
    /// `c` is the pattern of the product. This waits to learn the number of tasks, and then of terms.
    pub unsafe fn new<T: Scalar, X: Indices>(
        gpu: &Gpu,
        factors: Factors<'_, X>,
        c: PatternView<'_, X>,
    ) -> Result<Self> {
        let rows = c.shape.0;
        let (queues, spans) = (Queues::new::<X>(gpu, rows, 0)?, gpu.allocate::<u8>(rows)?);
        let totals = gpu.zeroed::<u64>(2)?;
        let mut args = Args {
            factors: factors.into(),
            c: c.into(),
            tasks: queues.tasks,
            spans: spans.address(),
            totals: totals.address(),
            ..Args::default()
        };
        // SAFETY: see the module's contract. Each step has the room that the one before counted.
        let run = |entry, grid, args: &Args| unsafe { launch::<T, X>(gpu, entry, grid, args) };
        run("queue_rows", grid_of_threads(rows, BLOCK), &args)?;

        let [job_count, cut_jobs] = queues.counts()?;
        let (jobs, grid) = (
            gpu.allocate::<u8>(job_count * job_bytes::<X>())?,
            grid_for_queue(gpu, job_count, BLOCK),
        );
        args.jobs = jobs.address();
        run("describe", grid, &args)?;

        let [codes, parts] = totals.read::<u64, 2>()?.map(|count| count as usize);
        let buffers = [jobs, gpu.allocate::<[X::Offset; 3]>(parts)?, gpu.allocate::<u16>(codes)?];
        [args.jobs, args.parts, args.codes] = buffers.each_ref().map(Buffer::address);
        run("record", grid, &args)?;
        let scratch_bytes = if cut_jobs > 0 { Turns::bytes(factors.a.nnz()) } else { 0 };
        Ok(Self { buffers, job_count, cut_jobs, scratch_bytes })
    }

    pub fn bytes(&self) -> usize {
        self.buffers.iter().map(Buffer::bytes).sum()
    }

    pub fn scratch_bytes(&self) -> usize {
        self.scratch_bytes
    }

    /// The patterns are those that were recorded, and the scratch is aligned to 8 bytes.
    pub unsafe fn replay<T: Scalar, X: Indices>(
        &self,
        product: Product<'_, T, X>,
        scratch: SliceMut<'_, T>,
        sums: SliceMut<'_, T>,
    ) -> Result<()> {
        let gpu = product.a.device().as_gpu().expect("the plan admitted the device");
        let [jobs, parts, codes] = self.buffers.each_ref().map(Buffer::address);
        let args = Args {
            factors: product.factors().into(),
            jobs,
            parts,
            codes,
            job_count: self.job_count,
            cut_jobs: self.cut_jobs,
            values: Values::of(product, sums.address()),
            turns: Turns::at(scratch.address()),
            ..Args::default()
        };
        // SAFETY: the caller vouches for the patterns and the scratch, which only cut rows use.
        unsafe {
            gpu.fill(scratch.address(), 0, self.scratch_bytes)?;
            launch::<T, X>(gpu, "replay", grid_of_warps(gpu, self.job_count, BLOCK), &args)
        }
    }
}

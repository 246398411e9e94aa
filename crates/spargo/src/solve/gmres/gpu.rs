//! The passes over the basis on a GPU.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Buffer, Define, Gpu, Grid, Program, kernel_args};

use super::combination::Combination;
use crate::algo::reduce::Sums;
use crate::base::{Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::kernel::{ValueType, grid_of_threads, grid_of_tiles, program};

const BLOCK: u32 = 256;
/// The vectors of a launch. Each further launch reads w again, and each vector takes registers for two sums.
const GROUP: usize = 16;
/// The blocks of a pass for each multiprocessor. Each warp ends with two sums for each vector, so they are few.
const BLOCKS_PER_MULTIPROCESSOR: usize = 4;

static BASIS: Program<Args> =
    program!("gmres", ["portable.cuh", "scalar.cuh", "warp.cuh", "reduce.cuh"], ["basis.cu"]);

kernel_args! {
    #[derive(Default)]
    struct Args {
        len: usize,
        vectors: [Address; GROUP] as "const Value*[GROUP]",
        factors: [f64; 2 * GROUP] as "Wide[GROUP]",
        count: u32 as "int",
        keeps: u32,
        scale: f64,
        w: Address as "Value*",
        last: Address as "const Value*",
        /// Null if there are none.
        allowances: Address as "const Value*",
        of_warp: Address as "Sums*",
        warps: usize,
        totals: Address as "Sums*",
    }
}

/// Launches the passes, for vectors of one length and type.
pub struct Sweeper {
    value: ValueType,
    grid: Grid,
    of_warp: Buffer,
    shared: Args,
}

impl Sweeper {
    pub fn new<T: Scalar>(gpu: &Gpu, len: usize) -> Result<Self> {
        let most = gpu.info().multiprocessors as usize * BLOCKS_PER_MULTIPROCESSOR * BLOCK as usize;
        let grid = grid_of_threads(len.clamp(1, most), BLOCK);
        let warps = (grid.blocks * BLOCK / gpu.info().warp_width) as usize;
        let of_warp = gpu.allocate::<Sums>(GROUP * warps)?;
        let shared = Args { len, of_warp: of_warp.address(), warps, scale: 1.0, ..Args::default() };
        Ok(Self { value: ValueType::of::<T>(), grid, of_warp, shared })
    }

    pub fn products<T: Scalar>(
        &self,
        vectors: &[Vector<T>],
        w: Slice<'_, T>,
        allowances: Slice<'_, T>,
        mut totals: SliceMut<'_, f64>,
    ) -> Result<()> {
        let last = vectors[vectors.len() - 1].as_slice().address();
        for (first, group) in (0..).step_by(GROUP).zip(vectors.chunks(GROUP)) {
            self.launch("products", self.grid, &Args { last, ..self.args(group, w, allowances) })?;
            self.total(totals.reborrow().slice(4 * first..4 * (first + group.len())))?;
        }
        Ok(())
    }

    pub fn combine<T: Scalar>(
        &self,
        Combination { keeps, vectors, factors, scale }: Combination<'_, T>,
        w: SliceMut<'_, T>,
        allowances: Slice<'_, T>,
    ) -> Result<()> {
        for first in (0..vectors.len().max(1)).step_by(GROUP) {
            let end = vectors.len().min(first + GROUP);
            let mut args = self.args(&vectors[first..end], w.as_slice(), allowances);
            args.factors[..2 * (end - first)]
                .copy_from_slice(bytemuck::cast_slice(&factors[first..end]));
            args.keeps = (keeps || first > 0).into();
            args.scale = if end == vectors.len() { scale } else { 1.0 };
            self.launch("combine", self.grid, &args)?;
        }
        Ok(())
    }

    /// Adds up the last pass's sums, for as many vectors as `totals` has room for.
    pub fn total(&self, totals: SliceMut<'_, f64>) -> Result<()> {
        let args = Args { totals: totals.address(), ..self.shared };
        self.launch("total", grid_of_tiles(totals.len() / 4, BLOCK), &args)
    }

    fn args<T: Scalar>(
        &self,
        group: &[Vector<T>],
        w: Slice<'_, T>,
        allowances: Slice<'_, T>,
    ) -> Args {
        let mut args = Args { count: group.len() as u32, w: w.address(), ..self.shared };
        args.vectors
            .iter_mut()
            .zip(group)
            .for_each(|(to, vector)| *to = vector.as_slice().address());
        args.allowances = if allowances.is_empty() { 0 } else { allowances.address() };
        args
    }

    fn launch(&self, entry: &'static str, grid: Grid, args: &Args) -> Result<()> {
        let (gpu, ValueType { real, complex, .. }) = (self.of_warp.gpu(), self.value);
        let defines =
            [real, complex, Define::Int("BLOCK", BLOCK), Define::Int("GROUP", GROUP as u32)];
        // SAFETY: the solver has checked that each of its vectors is like b.
        Ok(unsafe { gpu.launch(gpu.kernel(&BASIS, &defines, entry)?, grid, args) }?)
    }
}

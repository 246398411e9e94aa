//! The product by tiles. Work is split by entries, never by rows, so row lengths do not matter.
#![allow(unsafe_code)]

use bytemuck::NoUninit;
use spargo_gpu::{Address, Buffer, Define, Gpu, Grid, Kernel, Program};

use super::codes::{Coding, Holding};
use super::tiling::{BLOCK, Tiling, TilingArg};
use crate::base::{Indices, Result, Scalar};
use crate::kernel::{
    CoefficientArg, ValueType, flag, grid_of_threads, grid_of_warps, grid_striding, program,
};
use crate::ops::product::spmv::form::{Form, Operands};

static PRODUCT: Program<Args> = program!(
    "spmv",
    ["portable.cuh", "scalar.cuh", "warp.cuh"],
    ["tiling.cuh", "operands.cuh", "walk.cuh", "product.cu"]
);

#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Args {
    tiling: TilingArg,
    values: Address,
    x: Address,
    x_by_column: Address,
    y: Address,
    hot: Address,
    carries: Address,
    alpha: CoefficientArg,
    beta: CoefficientArg,
    y_len: usize,
    held_len: usize,
    group: [u32; 2],
    aligned: u16,
    conjugate: [u16; 3],
}

pub struct Tiled {
    tiling: Tiling,
    coding: Coding,
    hot: Buffer,
    carries: Buffer,
    before: Option<Kernel<Args>>,
    multiply: Kernel<Args>,
    grid: Grid,
    after: Option<Kernel<Args>>,
}

impl Tiled {
    pub fn new(
        gpu: &Gpu,
        tiling: Tiling,
        coding: Coding,
        value: ValueType,
        form: Form,
    ) -> Result<Self> {
        let (holding, whole_rows) = (coding.holding(), !form.scatters && tiling.sums_whole_rows());
        // Short codes and narrow values leave a product bound by fetching x, which a block's tiles
        // share in its cache.
        let threads =
            if value.bytes == 4 && !matches!(coding, Coding::Plain) { 2 * BLOCK } else { BLOCK };
        let grid = match holding {
            Some(Holding { blocks, threads, items, .. }) => {
                Grid { blocks, threads, shared_bytes: (items * value.bytes) as u32 }
            }
            None => grid_of_warps(gpu, tiling.tiles(), threads),
        };
        let own = [
            flag("GATHERS", form.gathers),
            flag("SCATTERS", form.scatters),
            flag("WHOLE_ROWS", whole_rows),
            coding.define(),
            Define::Int("THREADS", grid.threads),
        ];
        let defines = [&[value.real, value.complex][..], &own, &tiling.defines()].concat();
        let kernel = |entry| gpu.kernel(&PRODUCT, &defines, entry);
        let hot = holding.filter(|_| !form.scatters).map_or(0, |holding| holding.items);
        let before = if form.scatters { Some("scale") } else { (hot > 0).then_some("copy_hot") };
        let carries = if form.scatters || whole_rows { 0 } else { tiling.tiles() };
        Ok(Self {
            hot: gpu.allocate::<u8>(hot * value.bytes)?,
            carries: gpu.allocate::<u8>(carries * value.bytes)?,
            before: before.map(kernel).transpose()?,
            multiply: kernel("multiply")?,
            after: (carries > 0).then(|| kernel("add_carries")).transpose()?,
            grid,
            tiling,
            coding,
        })
    }

    /// Queues the product. The operands have been checked, against each other and against this plan.
    pub fn run<T: Scalar, X: Indices>(
        &mut self,
        gpu: &Gpu,
        operands: Operands<'_, T, X>,
    ) -> Result<()> {
        let Operands { form, alpha, a, x, beta, y } = operands;
        let holding = self.coding.holding().unwrap_or_default();
        let is_aligned = (a.values.address() | a.pattern.columns.address()).is_multiple_of(16)
            && (x.address() | y.address()).is_multiple_of(size_of::<T>() as Address);
        let args = Args {
            tiling: self.coding.added_to(self.tiling.arg()),
            values: a.values.address(),
            x: x.address(),
            x_by_column: x
                .address()
                .wrapping_sub((a.pattern.base as usize * size_of::<T>()) as Address),
            y: y.address(),
            hot: self.hot.address(),
            carries: self.carries.address(),
            alpha: alpha.into(),
            beta: beta.into(),
            y_len: y.len(),
            held_len: holding.items,
            group: holding.group,
            aligned: is_aligned.into(),
            conjugate: [form.conjugate_gathered, form.conjugate_scattered, form.conjugate_diagonal]
                .map(u16::from),
        };
        // SAFETY: the tiling is that of `a`'s valid pattern, and x and y have the lengths that it implies.
        unsafe {
            if let Some(kernel) = self.before {
                gpu.launch(
                    kernel,
                    grid_striding(gpu, if form.scatters { y.len() } else { holding.items }, BLOCK),
                    &args,
                )?;
            }
            gpu.launch(self.multiply, self.grid, &args)?;
            if let Some(kernel) = self.after {
                gpu.launch(
                    kernel,
                    grid_of_threads(self.tiling.tiles().saturating_sub(1), BLOCK),
                    &args,
                )?;
            }
        }
        Ok(())
    }

    pub fn strategy(&self) -> &'static str {
        let names = match self.coding {
            Coding::Plain if self.after.is_none() && self.before.is_none() => ["whole rows"; 2],
            Coding::Plain => ["merge path", "tiles"],
            Coding::Diagonal(_) | Coding::FewDiagonals(_) => {
                ["merge path, diagonal codes", "tiles, diagonal codes"]
            }
            Coding::Windowed(_) => ["merge path, window codes", "tiles, window codes"],
            Coding::Hot(..) => ["merge path, hot columns", "tiles, hot columns"],
            Coding::SharedScatter(..) => {
                ["merge path, shared-memory scatter", "tiles, shared-memory scatter"]
            }
        };
        names[usize::from(self.tiling.is_marked())]
    }

    pub fn bytes(&self) -> usize {
        self.tiling.bytes() + self.coding.bytes() + self.hot.bytes() + self.carries.bytes()
    }
}

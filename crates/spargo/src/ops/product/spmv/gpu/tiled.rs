//! The product by tiles. Work is split by entries, never by rows, so row lengths do not matter.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Define, Gpu, Grid, Kernel, Program, kernel_args};

use super::codes::{Coding, Holding, TileGroup};
use super::tiling::{BLOCK, Tiling, TilingArg};
use crate::base::{Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::kernel::{
    CoefficientArg, ValueType, flag, grid_of_threads, grid_of_warps, grid_striding, program,
};
use crate::ops::product::spmv::form::{Form, Operands};

static PRODUCT: Program<Args> = program!(
    "spmv",
    ["portable.cuh", "scalar.cuh", "warp.cuh"],
    ["tiling.cuh", "operands.cuh", "walk.cuh", "product.cu"]
);

kernel_args! {
    struct Args {
        tiling: TilingArg,
        values: Address as "const Value*",
        x: Address as "const Value*",
        /// The address of x, less the index base.
        x_by_column: Address as "const Value*",
        y: Address as "Value*",
        /// The items of x at the table's columns.
        hot: Address as "Value*",
        /// For each tile, its part of the row that it leaves unfinished.
        carries: Address as "Value*",
        alpha: CoefficientArg as "Coefficient<Value>",
        beta: CoefficientArg as "Coefficient<Value>",
        y_len: usize,
        held_len: usize,
        group: TileGroup,
        /// Whether values and columns allow 16-byte loads, and x and y whole ones.
        aligned: u16,
        conjugate_gathered: u16,
        conjugate_scattered: u16,
        conjugate_diagonal: u16,
    }
}

pub struct Tiled {
    tiling: Tiling,
    coding: Coding,
    /// The scratch holds so many items of x, and then so many carries.
    hot: usize,
    carries: usize,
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
        let holding = coding.holding();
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
            flag("STAYS", matches!(coding, Coding::Staying(..))),
            coding.define(),
            Define::Int("THREADS", grid.threads),
        ];
        let defines = [&[value.real, value.complex][..], &own, &tiling.defines()].concat();
        let kernel = |entry| gpu.kernel(&PRODUCT, &defines, entry);
        let hot = holding.filter(|_| !form.scatters).map_or(0, |holding| holding.items);
        let before = if form.scatters { Some("scale") } else { (hot > 0).then_some("copy_hot") };
        let carries = if form.scatters { 0 } else { tiling.tiles() };
        Ok(Self {
            hot,
            carries,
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
        &self,
        gpu: &Gpu,
        operands: Operands<'_, T, X>,
        scratch: SliceMut<'_, T>,
    ) -> Result<()> {
        let Operands { form, alpha, a, x, beta, y } = operands;
        let holding = self.coding.holding().unwrap_or_default();
        let is_aligned = (a.values.address() | a.pattern.columns.address()).is_multiple_of(16)
            && (x.address() | y.address()).is_multiple_of(size_of::<T>() as Address);
        let args = Args {
            tiling: self.coding.added_to(self.tiling.arg_for(a.pattern)),
            values: a.values.address(),
            x: x.address(),
            x_by_column: x
                .address()
                .wrapping_sub((a.pattern.base as usize * size_of::<T>()) as Address),
            y: y.address(),
            hot: scratch.address(),
            carries: scratch.slice(self.hot..self.scratch_len()).address(),
            alpha: alpha.into(),
            beta: beta.into(),
            y_len: y.len(),
            held_len: holding.items,
            group: holding.group,
            aligned: is_aligned.into(),
            conjugate_gathered: form.conjugate_gathered.into(),
            conjugate_scattered: form.conjugate_scattered.into(),
            conjugate_diagonal: form.conjugate_diagonal.into(),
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

    pub fn scratch_len(&self) -> usize {
        self.hot + self.carries
    }

    pub fn strategy(&self) -> &'static str {
        let names = match self.coding {
            Coding::Plain => ["merge path", "tiles"],
            Coding::Diagonal(_) | Coding::FewDiagonals(_) => {
                ["merge path, diagonal codes", "tiles, diagonal codes"]
            }
            Coding::Windowed(_) => ["merge path, window codes", "tiles, window codes"],
            Coding::Staying(..) => ["merge path, shared windows", "tiles, shared windows"],
            Coding::Hot(..) => ["merge path, hot columns", "tiles, hot columns"],
            Coding::SharedScatter(..) => {
                ["merge path, shared-memory scatter", "tiles, shared-memory scatter"]
            }
        };
        names[usize::from(self.tiling.is_marked())]
    }

    /// What a product streams besides the values, unless fetching x is what bounds it.
    pub fn index_bytes(&self, columns_bytes: usize) -> Option<usize> {
        match self.coding {
            Coding::Hot(..) => None,
            Coding::Plain => Some(self.bytes() + columns_bytes),
            _ => Some(self.bytes()),
        }
    }

    pub fn bytes(&self) -> usize {
        self.tiling.bytes() + self.coding.bytes()
    }
}

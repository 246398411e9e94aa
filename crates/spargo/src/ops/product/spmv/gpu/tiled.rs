//! The product by tiles. Work is split by entries, never by rows, so row lengths do not matter.
#![allow(unsafe_code)]

use std::sync::Arc;

use spargo_gpu::{Address, Define, Gpu, Grid, Kernel, Program, kernel_args};

use super::codes::{Coding, Holding, TileGroup};
use super::tiling::{BLOCK, Tiling, TilingArg};
use crate::base::{Result, Scalar};
use crate::device::{Coefficient, Slice, SliceMut};
use crate::kernel::{
    CoefficientArg, ValueType, flag, grid_of_threads, grid_of_warps, grid_striding, program,
};
use crate::ops::product::spmv::form::Form;

static PRODUCT: Program<Args> = program!(
    "spmv",
    ["portable.cuh", "scalar.cuh", "warp.cuh"],
    ["forms.cuh", "tiling.cuh", "frozen/tile.cuh", "operands.cuh", "walk.cuh", "product.cu"]
);

kernel_args! {
    struct Args {
        tiling: TilingArg,
        values: Address as "const Value*",
        heads: Address as "const u64*",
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

/// What the analysis found. A frozen matrix shares it with the plan.
pub struct Parts {
    pub tiling: Tiling,
    pub coding: Coding,
}

impl Parts {
    /// With the pattern's offsets and columns at these addresses.
    pub fn arg(&self, pattern: [Address; 2]) -> TilingArg {
        self.coding.added_to(self.tiling.arg_at(pattern))
    }
}

/// Where a product finds its matrix, and what each entry does.
pub struct Entries {
    /// The offsets and the columns. Frozen tiles have the columns that they need.
    pub pattern: [Address; 2],
    /// The caller's, or the bytes of the frozen tiles that have these heads.
    pub values: Address,
    pub heads: Address,
    pub form: Form,
}

pub struct Tiled {
    parts: Arc<Parts>,
    /// The scratch holds so many items of x, and then so many carries.
    hot: usize,
    carries: usize,
    before: Option<Kernel<Args>>,
    multiply: Kernel<Args>,
    grid: Grid,
    after: Option<Kernel<Args>>,
}

impl Tiled {
    pub fn new(gpu: &Gpu, parts: Parts, value: ValueType, form: Form) -> Result<Self> {
        Self::specialised(gpu, parts.into(), value, form, false)
    }

    /// The plain product with the same tiles, once they are frozen.
    pub fn for_frozen(&self, gpu: &Gpu, value: ValueType) -> Result<Self> {
        Self::specialised(gpu, self.parts.clone(), value, Form::PLAIN, true)
    }

    fn specialised(
        gpu: &Gpu,
        parts: Arc<Parts>,
        value: ValueType,
        form: Form,
        is_frozen: bool,
    ) -> Result<Self> {
        let Parts { tiling, coding } = &*parts;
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
            flag("FROZEN", is_frozen),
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
            parts,
        })
    }

    /// Queues the product. The operands have been checked, against each other and against this plan.
    pub fn run<T: Scalar>(
        &self,
        gpu: &Gpu,
        Entries { pattern, values, heads, form }: Entries,
        [alpha, beta]: [Coefficient<'_, T>; 2],
        (x, y): (Slice<'_, T>, SliceMut<'_, T>),
        scratch: SliceMut<'_, T>,
    ) -> Result<()> {
        let Parts { tiling, coding } = &*self.parts;
        let holding = coding.holding().unwrap_or_default();
        let is_aligned = (values | pattern[1]).is_multiple_of(16)
            && (x.address() | y.address()).is_multiple_of(size_of::<T>() as Address);
        let args = Args {
            tiling: self.parts.arg(pattern),
            values,
            heads,
            x: x.address(),
            x_by_column: x.address().wrapping_sub((tiling.base() * size_of::<T>()) as Address),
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
        // SAFETY: the tiling is that of the entries' valid pattern, and x and y have the lengths that it implies.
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
                    grid_of_threads(tiling.tiles().saturating_sub(1), BLOCK),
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
        let names = match self.parts.coding {
            Coding::Plain => ["merge path", "tiles"],
            Coding::Diagonal(..) => ["merge path, diagonal codes", "tiles, diagonal codes"],
            Coding::Windowed(_) => ["merge path, window codes", "tiles, window codes"],
            Coding::Staying(..) => ["merge path, shared windows", "tiles, shared windows"],
            Coding::Hot(..) => ["merge path, hot columns", "tiles, hot columns"],
            Coding::SharedScatter(..) => {
                ["merge path, shared-memory scatter", "tiles, shared-memory scatter"]
            }
        };
        names[usize::from(self.parts.tiling.is_marked())]
    }

    pub fn parts(&self) -> &Parts {
        &self.parts
    }

    pub fn bytes(&self) -> usize {
        self.parts.tiling.bytes() + self.parts.coding.bytes()
    }
}

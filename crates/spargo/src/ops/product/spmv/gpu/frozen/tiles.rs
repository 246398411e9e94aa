//! A plan's tiles, with values of their own. `tile.cuh` describes one.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Buffer, Gpu, Program, kernel_args};

use super::super::tiled::{Entries, Parts, Tiled};
use super::super::tiling::{BLOCK, TilingArg};
use crate::base::{Indices, Result, Scalar};
use crate::device::{Coefficient, Slice, SliceMut};
use crate::format::CsrView;
use crate::kernel::{ValueType, counters, grid_of_tiles, program};
use crate::ops::product::spmv::form::{Aim, Form};

/// A product gains little unless the bytes of its values fall to this percentage.
const MAX_FASTER_PERCENT: usize = 80;

static TILES: Program<Args> = program!(
    "frozen tiles",
    ["portable.cuh", "scalar.cuh", "search.cuh"],
    ["../forms.cuh", "../tiling.cuh", "tile.cuh", "table.cuh", "tiles.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct Args {
        tiling: TilingArg,
        values: Address as "Value*",
        heads: Address as "u64*",
        bytes: Address as "u8*",
        /// The bytes of all tiles, and those of their values alone.
        totals: Address as "u64*",
    }
}

pub struct Tiles {
    product: Tiled,
    heads: Buffer,
    bytes: Buffer,
}

impl Tiles {
    pub fn of<T: Scalar, X: Indices>(
        gpu: &Gpu,
        plan: &Tiled,
        a: CsrView<'_, T, X>,
        aim: Aim,
    ) -> Result<Option<Self>> {
        let parts = plan.parts();
        let heads = gpu.allocate::<u64>(parts.tiling.tiles())?;
        let args = Args {
            tiling: parts.arg([a.pattern.offsets.address(), a.pattern.columns.address()]),
            values: a.values.address(),
            heads: heads.address(),
            ..Args::default()
        };
        let measure = |totals| launch::<T>(gpu, parts, "measure", Args { totals, ..args });
        let [total, of_values] = counters(gpu, measure)?;
        let is_faster = of_values * 100 <= a.nnz() * size_of::<T>() * MAX_FASTER_PERCENT;
        let is_smaller =
            total + plan.bytes() <= a.nnz() * (size_of::<T>() + size_of::<X::Column>());
        if !(is_faster || is_smaller && aim == Aim::SpeedOrMemory) {
            return Ok(None);
        }
        let bytes = gpu.allocate::<u8>(total)?;
        launch::<T>(gpu, parts, "pack", Args { bytes: bytes.address(), ..args })?;
        Ok(Some(Self { product: plan.for_frozen(gpu, ValueType::of::<T>())?, heads, bytes }))
    }

    pub fn run<T: Scalar>(
        &self,
        (gpu, offsets): (&Gpu, Address),
        factors: [Coefficient<'_, T>; 2],
        vectors: (Slice<'_, T>, SliceMut<'_, T>),
        scratch: SliceMut<'_, T>,
    ) -> Result<()> {
        let entries = Entries {
            pattern: [offsets, 0],
            values: self.bytes.address(),
            heads: self.heads.address(),
            form: Form::PLAIN,
        };
        self.product.run(gpu, entries, factors, vectors, scratch)
    }

    /// Fills the columns and the values, which have room for every entry.
    pub fn unpack<T: Scalar>(
        &self,
        gpu: &Gpu,
        [offsets, columns, values]: [Address; 3],
    ) -> Result<()> {
        let (parts, heads, bytes) =
            (self.product.parts(), self.heads.address(), self.bytes.address());
        let args = Args { tiling: parts.arg([offsets, columns]), values, heads, bytes, totals: 0 };
        launch::<T>(gpu, parts, "unpack", args)
    }

    pub fn scratch_len(&self) -> usize {
        self.product.scratch_len()
    }

    pub fn bytes(&self) -> usize {
        self.product.bytes() + self.heads.bytes() + self.bytes.bytes()
    }
}

fn launch<T: Scalar>(gpu: &Gpu, parts: &Parts, entry: &'static str, args: Args) -> Result<()> {
    let value = ValueType::of::<T>();
    let own = [value.real, value.complex, parts.coding.define()];
    let kernel = gpu.kernel(&TILES, &[&own[..], &parts.tiling.defines()].concat(), entry)?;
    // SAFETY: the tiling is that of the arrays' valid pattern, and the bytes are those that were measured.
    Ok(unsafe { gpu.launch(kernel, grid_of_tiles(parts.tiling.tiles(), BLOCK), &args) }?)
}

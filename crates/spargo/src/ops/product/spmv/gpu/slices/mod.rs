//! A matrix in sliced, interleaved rows, with short codes for its columns and its values.
//! `layout.cuh` describes it.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Buffer, Define, Gpu, Grid, Kernel, Program, kernel_args};

use crate::base::{Indices, Result, Scalar};
use crate::device::{Coefficient, Slice, SliceMut, Vector};
use crate::format::phases::Arrays;
use crate::format::{CsrView, PatternArg};
use crate::kernel::{
    CoefficientArg, IndexTypes, ValueType, counters, grid_of_threads, grid_of_tiles, load_words,
    program,
};

const BLOCK: u32 = 256;
/// The most pieces of a panel, for each thread.
const ITEMS: u32 = 5;
/// A panel's work. An entry counts as 1, and a row as `ROW_WORK`.
const PANEL_WORK: u32 = 16_384;
const ROW_WORK: u32 = 16;
/// The most shared memory that a block takes for its table and its pieces' sums. x needs the rest as cache.
const HELD_BYTES: u32 = 32 << 10;
/// The steps whose loads a lane has in flight.
const BATCH: u32 = 4;
const PANEL_BYTES: u32 = 32;

macro_rules! slices_program {
    ($name:literal, [$($header:literal),*], [$($file:literal),*]) => {
        program!(
            $name,
            ["portable.cuh", "scalar.cuh", "pattern.cuh", "search.cuh", "warp.cuh", "reduce.cuh" $(, $header)*],
            ["layout.cuh" $(, $file)*]
        )
    };
}

static PACK: Program<Args> = slices_program!(
    "pack slices",
    ["block.cuh", "digits.cuh"],
    ["pieces.cuh", "table.cuh", "pack.cu"]
);
static PRODUCT: Program<Args> = slices_program!("spmv slices", [], ["decode.cuh", "product.cu"]);
static UNPACK: Program<Args> =
    slices_program!("unpack slices", ["block.cuh"], ["pieces.cuh", "decode.cuh", "unpack.cu"]);

kernel_args! {
    #[derive(Default)]
    struct Args {
        /// A product has only its offsets.
        a: PatternArg,
        values: Address as "Value*",
        panels: Address as "Panel*",
        panel_count: usize,
        bytes: Address as "u8*",
        room: usize,
        totals: Address as "u64*",
        x: Address as "const Value*",
        y: Address as "Value*",
        /// For each panel, its part of the row that it leaves unfinished.
        carries: Address as "Value*",
        alpha: CoefficientArg as "Coefficient<Value>",
        beta: CoefficientArg as "Coefficient<Value>",
    }
}

pub struct Slices<X: Indices> {
    args: Args,
    nnz: usize,
    offsets: Vector<X::Offset>,
    buffers: [Buffer; 2],
    multiply: Kernel<Args>,
    grid: Grid,
    add_carries: Option<Kernel<Args>>,
}

impl<X: Indices> Slices<X> {
    /// Gives `None` if they would take more than `room` bytes. The shape fits `i32`.
    pub fn of<T: Scalar>(gpu: &Gpu, a: CsrView<'_, T, X>, room: usize) -> Result<Option<Self>> {
        let count = (a.nnz() + a.shape().0 * ROW_WORK as usize).div_ceil(PANEL_WORK as usize);
        let (panels, spacious) =
            (gpu.allocate::<[u8; PANEL_BYTES as usize]>(count)?, gpu.allocate::<u8>(room)?);
        let args = Args {
            a: a.pattern.into(),
            values: a.values.address(),
            panels: panels.address(),
            panel_count: count,
            bytes: spacious.address(),
            room,
            ..Args::default()
        };
        let (pack, grid) = (kernel::<T, X>(gpu, &PACK, 1, "pack")?, grid_of_tiles(count, BLOCK));
        // SAFETY: the matrix is valid, and a panel writes its bytes only if they fit.
        let launch = |totals| Ok(unsafe { gpu.launch(pack, grid, &Args { totals, ..args }) }?);
        let [used, held, unfinished] = counters(gpu, launch)?;
        if used > room {
            return Ok(None);
        }

        let (bytes, offsets) =
            (gpu.allocate::<u8>(used)?, Vector::from_slice(a.device(), a.pattern.offsets)?);
        // SAFETY: both buffers have so many bytes.
        unsafe { gpu.copy(bytes.address(), spacious.address(), used) }?;
        let product = |entry| kernel::<T, X>(gpu, &PRODUCT, BATCH, entry);
        Ok(Some(Self {
            args: Args {
                a: args.a.with_arrays(offsets.as_slice().address(), 0),
                values: 0,
                bytes: bytes.address(),
                room: used,
                ..args
            },
            nnz: a.nnz(),
            offsets,
            buffers: [panels, bytes],
            multiply: product("multiply")?,
            grid: Grid { shared_bytes: (held * size_of::<T>()) as u32, ..grid },
            add_carries: (unfinished > 0).then(|| product("add_carries")).transpose()?,
        }))
    }

    /// Queues the product. The operands have been checked, and `T` is the type that was packed.
    pub fn run<T: Scalar>(
        &self,
        gpu: &Gpu,
        [alpha, beta]: [Coefficient<'_, T>; 2],
        (x, y): (Slice<'_, T>, SliceMut<'_, T>),
        scratch: SliceMut<'_, T>,
    ) -> Result<()> {
        let args = Args {
            x: x.address(),
            y: y.address(),
            carries: scratch.address(),
            alpha: alpha.into(),
            beta: beta.into(),
            ..self.args
        };
        // SAFETY: the panels are those of a valid matrix, whose shape x and y have.
        unsafe {
            gpu.launch(self.multiply, self.grid, &args)?;
            if let Some(kernel) = self.add_carries {
                gpu.launch(kernel, grid_of_threads(args.panel_count, BLOCK), &args)?;
            }
        }
        Ok(())
    }

    /// The arrays that were packed. `T` is their type.
    pub fn unpack<T: Scalar>(&self) -> Result<Arrays<T, X>> {
        let (device, gpu) = (self.offsets.device(), self.buffers[0].gpu());
        let (mut columns, mut values) =
            (Vector::unwritten(device, self.nnz)?, Vector::unwritten(device, self.nnz)?);
        let a = self
            .args
            .a
            .with_arrays(self.offsets.as_slice().address(), columns.as_mut_slice().address());
        let args = Args { a, values: values.as_mut_slice().address(), ..self.args };
        let grid = Grid { shared_bytes: 0, ..self.grid };
        // SAFETY: there is room for each entry that was packed.
        unsafe { gpu.launch(kernel::<T, X>(gpu, &UNPACK, 1, "unpack")?, grid, &args) }?;
        Ok(Arrays { offsets: Vector::from_slice(device, &self.offsets)?, columns, values })
    }

    pub fn scratch_len(&self) -> usize {
        self.add_carries.map_or(0, |_| self.args.panel_count)
    }

    pub fn bytes(&self) -> usize {
        self.offsets.len() * size_of::<X::Offset>()
            + self.buffers.iter().map(Buffer::bytes).sum::<usize>()
    }
}

fn kernel<T: Scalar, X: Indices>(
    gpu: &Gpu,
    program: &'static Program<Args>,
    batch: u32,
    entry: &'static str,
) -> Result<Kernel<Args>> {
    let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
    let constants = [
        ("BLOCK", BLOCK),
        ("ITEMS", ITEMS),
        ("PANEL_WORK", PANEL_WORK),
        ("ROW_WORK", ROW_WORK),
        ("HELD_BYTES", HELD_BYTES),
        ("PANEL_BYTES", PANEL_BYTES),
        ("BATCH", batch),
        // Pieces are sorted by their lengths.
        ("DIGITS", 32),
    ];
    let types = [value.real, value.complex, index.offset, index.column];
    let constants = constants.map(|(name, value)| Define::Int(name, value));
    Ok(gpu.kernel(program, &[&types[..], &load_words::<()>(0), &constants].concat(), entry)?)
}

//! What every operation needs to specialise and launch its kernels.

use bytemuck::{NoUninit, Pod, Zeroable};
use spargo_gpu::{Address, Buffer, Define, Gpu, Grid};

use crate::{Coefficient, Index, Indices, PatternView, Result, Scalar};

/// Declares a program whose source is the named shared headers, then the named files beside the caller.
macro_rules! program {
    ($name:literal, [$($header:literal),*], [$($file:literal),*]) => {
        spargo_gpu::Program::new($name, &[
            $(($header, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/primitives/", $header))),)*
            $(($file, include_str!($file)),)*
        ])
    };
}
pub(crate) use program;

/// The names that `scalar.cuh` needs.
#[derive(Clone, Copy)]
pub struct ValueType {
    pub real: Define,
    pub complex: Define,
    pub bytes: usize,
}

impl ValueType {
    pub fn of<T: Scalar>() -> Self {
        let real = if size_of::<T::Real>() == 4 { "float" } else { "double" };
        Self {
            real: Define::Type("Real", real),
            complex: flag("COMPLEX", T::DTYPE.is_complex()),
            bytes: size_of::<T>(),
        }
    }
}

/// The kernels' `Offset` and `Column`.
#[derive(Clone, Copy)]
pub struct IndexTypes {
    pub offset: Define,
    pub column: Define,
    pub column_bytes: usize,
}

impl IndexTypes {
    pub fn of<X: Indices>() -> Self {
        Self {
            offset: integer::<X::Offset>("Offset"),
            column: integer::<X::Column>("Column"),
            column_bytes: size_of::<X::Column>(),
        }
    }
}

/// Names an index type. Defines precede the header that calls these `i32` and `i64`.
pub fn integer<I: Index>(name: &'static str) -> Define {
    Define::Type(name, if size_of::<I>() == 4 { "int" } else { "long long" })
}

/// The `Word` and `WORDS` by which kernels move an `L`, which may be `()`. `addresses` has every bit
/// that is set in the address of one of its arrays.
pub fn load_words<L>(addresses: Address) -> [Define; 2] {
    let is_wide = size_of::<L>().is_multiple_of(8) && addresses.is_multiple_of(8);
    let (word, bytes) = if is_wide { ("long long", 8) } else { ("int", 4) };
    [Define::Type("Word", word), Define::Int("WORDS", (size_of::<L>() / bytes) as u32)]
}

/// A constant that is 0 or 1.
pub fn flag(name: &'static str, set: bool) -> Define {
    Define::Int(name, set.into())
}

/// The twin of `Coefficient` in `scalar.cuh`.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct CoefficientArg {
    bits: [u64; 2],
    address: Address,
}

impl<T: Scalar> From<Coefficient<'_, T>> for CoefficientArg {
    fn from(coefficient: Coefficient<'_, T>) -> Self {
        let mut arg = Self::default();
        match coefficient {
            Coefficient::Host(value) => bytemuck::cast_slice_mut(&mut arg.bits)[0] = value,
            Coefficient::Device(slice) => arg.address = slice.address(),
        }
        arg
    }
}

/// The twin of `Pattern` in `pattern.cuh`.
#[derive(Clone, Copy, Default, NoUninit)]
#[repr(C)]
pub struct PatternArg {
    offsets: Address,
    columns: Address,
    rows: usize,
    nnz: usize,
    base: usize,
}

impl<X: Indices> From<PatternView<'_, X>> for PatternArg {
    fn from(pattern: PatternView<'_, X>) -> Self {
        let (offsets, columns) = (pattern.offsets.address(), pattern.columns.address());
        Self {
            offsets,
            columns,
            rows: pattern.shape.0,
            nnz: pattern.nnz(),
            base: pattern.base as usize,
        }
    }
}

/// Lets the card decide whether queued kernels do their work, so that the host need not wait for it.
#[derive(Clone, Copy, NoUninit)]
#[repr(transparent)]
pub struct Gate(Address);

impl Gate {
    pub const OPEN: Self = Self(0);

    /// Shut while the first word of `words` is zero.
    pub fn opened_by(words: &Buffer) -> Self {
        Self(words.address())
    }
}

/// Gives `launch` the address of `N` words of zero, and waits for what its kernels leave there.
pub fn counters<const N: usize>(
    gpu: &Gpu,
    launch: impl FnOnce(Address) -> Result<()>,
) -> Result<[usize; N]> {
    let words = gpu.zeroed::<u64>(N)?;
    launch(words.address())?;
    Ok(words.read::<u64, N>()?.map(|word| word as usize))
}

/// A block of `block` threads for each tile.
pub fn grid_of_tiles(tiles: usize, block: u32) -> Grid {
    grid_of_threads(tiles * block as usize, block)
}

/// Blocks of `block` threads, enough for `threads`.
pub fn grid_of_threads(threads: usize, block: u32) -> Grid {
    let blocks =
        threads.div_ceil(block as usize).try_into().expect("no card holds work for 2³² blocks");
    Grid { blocks, threads: block, shared_bytes: 0 }
}

/// Blocks of `block` threads, enough for `warps`.
pub fn grid_of_warps(gpu: &Gpu, warps: usize, block: u32) -> Grid {
    grid_of_threads(warps * gpu.info().warp_width as usize, block)
}

/// Blocks of `block` threads that stride over `items`: enough to fill the card a few times.
pub fn grid_striding(gpu: &Gpu, items: usize, block: u32) -> Grid {
    grid_of_threads(items.min(gpu.info().multiprocessors as usize * 8192), block)
}

/// The blocks that look for long rows among `rows`, as `long_rows.cuh` describes. They take rows in turn,
/// so they are an odd number: in many graphs, the hubs' numbers are multiples of powers of two.
pub fn helpers(gpu: &Gpu, per_multiprocessor: usize, rows: usize) -> u32 {
    rows.min((gpu.info().multiprocessors as usize * per_multiprocessor - 1) | 1) as u32
}

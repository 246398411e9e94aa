//! Block patterns as the phases take them, and as kernels do.
#![allow(unsafe_code)]

use bytemuck::{NoUninit, Pod};
use spargo_gpu::{Address, Define, Gpu, Grid};

use super::launch::{IndexTypes, ValueType, grid_of_warps};
use super::phases::{Tally, Target};
use crate::format::{Blocking, Rows};
use crate::index::check_fit;
use crate::{
    Base, BsrView, Device, Error, Index, Indices, Layout, PatternView, Result, Scalar, Slice,
};

/// The positions of a matrix's blocks. The columns have no length, since only the device need
/// know the last offset.
#[derive(Clone, Copy)]
pub struct Blocks<'a, X: Indices> {
    /// The matrix's shape, and that of its blocks.
    pub blocking: Blocking,
    /// What the offsets and columns count from.
    pub base: Base,
    /// One for each block row, and one more.
    pub offsets: Slice<'a, X::Offset>,
    /// The block columns, on the offsets' device.
    pub columns: *const X::Column,
    /// The number of blocks, if the host knows it. It only sizes launches.
    pub count: Option<usize>,
}

impl<'a, X: Indices> Blocks<'a, X> {
    /// A pattern whose entries are blocks.
    pub fn new(blocking: Blocking, pattern: PatternView<'a, X>) -> Self {
        let PatternView { base, offsets, columns, .. } = pattern;
        Self { blocking, base, offsets, columns: columns.as_ptr(), count: Some(columns.len()) }
    }

    /// The offsets that a count phase writes, with no columns yet.
    pub(crate) fn of_tally(blocking: Blocking, tally: &'a Tally<'_, X>) -> Self {
        let (base, offsets) = (tally.base, tally.offsets.as_slice());
        Self { blocking, base, offsets, columns: std::ptr::null(), count: None }
    }

    /// The pattern that a fill phase writes.
    pub(crate) fn of_target<T>(blocking: Blocking, target: &Target<'a, T, X>) -> Self {
        let Target { base, offsets, columns, .. } = *target;
        Self { blocking, base, offsets, columns, count: None }
    }

    pub(crate) fn device(&self) -> &'a Device {
        self.offsets.device()
    }

    /// Checks all that needs no look at the contents.
    pub(crate) fn check(&self, operation: &'static str) -> Result<()> {
        check_fit::<X>(self.blocking.shape, 0, self.base)?;
        let (rows, found) = (self.blocking.grid().0, self.offsets.len());
        if found != rows + 1 {
            let cause = format!("{rows} block rows need {} offsets, not {found}", rows + 1);
            return Err(Error::ShapeMismatch { operation, cause });
        }
        Ok(())
    }

    /// The number of values, or if that is unknown, of a full matrix.
    pub(crate) fn most_values(&self) -> usize {
        let (rows, cols) = self.blocking.grid();
        self.count.unwrap_or(rows.saturating_mul(cols)).saturating_mul(self.blocking.area())
    }

    /// The arrays of a pattern whose device has been checked to be the CPU.
    ///
    /// # Safety
    ///
    /// There are as many columns as the offsets say.
    pub(crate) unsafe fn host(&self) -> Rows<'a, X> {
        // SAFETY: the caller vouches for the columns.
        let columns = unsafe { self.host_items(self.columns, 1) };
        Rows { offsets: self.offsets.host(), columns, base: self.base as usize }
    }

    /// An array on the CPU that has `each` items for a block.
    ///
    /// # Safety
    ///
    /// It has that many, and lives as long as the offsets.
    pub(crate) unsafe fn host_items<I: Pod>(&self, items: *const I, each: usize) -> &'a [I] {
        let count = self.offsets.host()[self.offsets.len() - 1].to_usize() - self.base as usize;
        // SAFETY: the caller vouches for the array.
        unsafe { Slice::from_raw_parts(self.device(), items, count * each) }.host()
    }
}

impl<'a, T, X: Indices> From<BsrView<'a, T, X>> for Blocks<'a, X> {
    fn from(a: BsrView<'a, T, X>) -> Self {
        Self::new(a.blocking, a.pattern)
    }
}

/// The twin of `Divisor` in `blocks.cuh` (Granlund and Montgomery's division by multiplication).
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
struct Divisor {
    value: u32,
    multiplier: u32,
    shift: u32,
}

impl Divisor {
    fn new(value: usize) -> Self {
        let shift = value.next_power_of_two().ilog2();
        let multiplier = (1_u64 << (31 + shift)).div_ceil(value as u64) as u32;
        Self { value: value as u32, multiplier, shift }
    }
}

/// The twin of `Blocks` in `blocks.cuh`.
#[derive(Clone, Copy, NoUninit)]
#[repr(C)]
pub struct BlocksArg {
    offsets: Address,
    columns: Address,
    shape: [usize; 2],
    grid: [usize; 2],
    height: Divisor,
    width: Divisor,
    area: Divisor,
    strides: [u32; 2],
    base: u32,
    row_major: u64,
}

impl<X: Indices> From<Blocks<'_, X>> for BlocksArg {
    fn from(Blocks { blocking, base, offsets, columns, .. }: Blocks<'_, X>) -> Self {
        Self {
            offsets: offsets.address(),
            columns: address(columns),
            shape: blocking.shape.into(),
            grid: blocking.grid().into(),
            height: Divisor::new(blocking.block.0),
            width: Divisor::new(blocking.block.1),
            area: Divisor::new(blocking.area()),
            strides: <[usize; 2]>::from(blocking.strides()).map(|stride| stride as u32),
            base: base as u32,
            row_major: (blocking.layout == Layout::RowMajor).into(),
        }
    }
}

pub fn address<T>(pointer: *const T) -> Address {
    pointer.addr() as Address
}

/// How a kernel that calls `walk` of `walk.cuh` is compiled and launched.
#[derive(Clone, Copy)]
pub struct Walk {
    /// The items that a thread holds at a time.
    pub items: u32,
}

impl Walk {
    pub const BLOCK: u32 = 128;
    /// A warp's share, in tiles. One does not repay its first search, and many scatter the card's
    /// accesses over memory.
    const TILES: usize = 2;
    /// The most warps to launch when the host does not know how much there is to do.
    const BLIND_WARPS_PER_MULTIPROCESSOR: usize = 2048;

    pub fn defines<T: Scalar, X: Indices>(self) -> [Define; 6] {
        let (value, index) = (ValueType::of::<T>(), IndexTypes::of::<X>());
        let (block, items) = (Define::Int("BLOCK", Self::BLOCK), Define::Int("ITEMS", self.items));
        [value.real, value.complex, index.offset, index.column, block, items]
    }

    pub fn grid(self, gpu: &Gpu, items: usize) -> Grid {
        grid_of_warps(gpu, items.div_ceil(self.share(gpu)), Self::BLOCK)
    }

    /// The grid for a walk over the values of `a`, or over about as many items.
    pub fn grid_over<X: Indices>(self, gpu: &Gpu, a: Blocks<'_, X>) -> Grid {
        if a.count.is_some() {
            return self.grid(gpu, a.most_values());
        }
        // The allocation that holds the columns bounds their number, if the driver knows it.
        let count =
            gpu.allocation_bytes(address(a.columns)).map(|bytes| bytes / size_of::<X::Column>());
        let blind = gpu.info().multiprocessors as usize * Self::BLIND_WARPS_PER_MULTIPROCESSOR;
        self.grid(
            gpu,
            Blocks { count, ..a }.most_values().min(a.most_values()).min(blind * self.share(gpu)),
        )
    }

    fn share(self, gpu: &Gpu) -> usize {
        (gpu.info().warp_width * self.items) as usize * Self::TILES
    }
}

#[cfg(test)]
mod tests {
    use super::Divisor;

    #[test]
    fn a_divisor_is_exact_beside_the_largest_multiples() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let powers =
            (1..=30).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power >> 1) + 1]);
        for value in powers.chain((0..10_000).map(|_| rng.u64(1..1 << 30) >> rng.u32(0..29) | 1)) {
            let Divisor { multiplier, shift, .. } = Divisor::new(value as usize);
            let top = (1 << 31) - 1;
            for n in [0, value - 1, value, top / value * value - 1, top / value * value, top] {
                assert_eq!(
                    (2 * n * u64::from(multiplier)) >> 32 >> shift,
                    n / value,
                    "{n}/{value}"
                );
            }
        }
    }
}

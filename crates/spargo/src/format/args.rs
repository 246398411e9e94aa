//! Patterns as kernels take them.

use bytemuck::NoUninit;
use spargo_gpu::Address;

use super::{Blocks, Layout, PatternView};
use crate::base::Indices;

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

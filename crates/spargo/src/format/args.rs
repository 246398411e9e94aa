//! Patterns as kernels take them.

use spargo_gpu::{Address, kernel_args};

use super::phases::Target;
use super::{Blocks, Layout, PatternView};
use crate::base::Indices;

kernel_args! {
    #[derive(Default)]
    pub struct PatternArg as Pattern {
        offsets: Address as "const Offset*",
        columns: Address as "const Column*",
        rows: usize,
        nnz: usize,
        base: usize,
    }
}

impl PatternArg {
    /// A pattern that counts from 0 and has no arrays yet.
    pub fn of_rows(rows: usize) -> Self {
        Self { rows, ..Self::default() }
    }

    /// A pattern of the same size in other arrays.
    pub fn with_arrays(self, offsets: Address, columns: Address) -> Self {
        Self { offsets, columns, ..self }
    }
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

impl PatternArg {
    /// The pattern that a fill phase writes. Only the card knows its number of entries.
    pub fn of_target<T, X: Indices>(target: &Target<'_, T, X>) -> Self {
        let (offsets, columns) = (target.offsets.address(), address(target.columns));
        Self {
            offsets,
            columns,
            rows: target.offsets.len() - 1,
            nnz: 0,
            base: target.base as usize,
        }
    }
}

kernel_args! {
    /// Granlund and Montgomery's division by multiplication.
    struct Divisor {
        value: u32,
        multiplier: u32,
        shift: u32,
    }
}

impl Divisor {
    fn new(value: usize) -> Self {
        let shift = value.next_power_of_two().ilog2();
        let multiplier = (1_u64 << (31 + shift)).div_ceil(value as u64) as u32;
        Self { value: value as u32, multiplier, shift }
    }
}

kernel_args! {
    pub struct BlocksArg as Blocks {
        offsets: Address as "Offset*",
        columns: Address as "Column*",
        /// Without padding.
        rows: usize,
        cols: usize,
        block_rows: usize,
        block_cols: usize,
        height: Divisor,
        width: Divisor,
        area: Divisor,
        row_stride: u32,
        column_stride: u32,
        base: u32 as "int",
        row_major: u64 as "i64",
    }
}

impl<X: Indices> From<Blocks<'_, X>> for BlocksArg {
    fn from(Blocks { blocking, base, offsets, columns, .. }: Blocks<'_, X>) -> Self {
        Self {
            offsets: offsets.address(),
            columns: address(columns),
            rows: blocking.shape.0,
            cols: blocking.shape.1,
            block_rows: blocking.grid().0,
            block_cols: blocking.grid().1,
            height: Divisor::new(blocking.block.0),
            width: Divisor::new(blocking.block.1),
            area: Divisor::new(blocking.area()),
            row_stride: blocking.strides().0 as u32,
            column_stride: blocking.strides().1 as u32,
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

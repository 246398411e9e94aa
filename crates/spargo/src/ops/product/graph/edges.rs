//! A pattern of any index types, so that a layer is compiled once for all of them.

use std::ops::Range;

use bytemuck::Pod;
use spargo_gpu::Define;

use crate::base::{Base, Dtype, Error, I32, I64, I64I32, Index, Indices, Result};
use crate::cpu::simd::{LINE, prefetch};
use crate::cpu::split::{self, first_where};
use crate::device::{Device, Slice, SliceMut};
use crate::format::{Blocking, Layout, PatternArg, PatternView};
use crate::kernel::IndexTypes;
use crate::ops::product::spmm::Factor;

/// How many entries ahead the CPU fetches a neighbour's row, and the most lines of it.
const FORESIGHT: usize = 8;
const FORESEEN_LINES: usize = 8;

/// A borrowed pattern.
#[derive(Clone, Copy)]
pub struct Edges<'a> {
    shape: (usize, usize),
    base: Base,
    offsets: Slice<'a, u8>,
    columns: Slice<'a, u8>,
    /// Whether the offsets have 64 bits, and whether the columns do.
    is_wide: [bool; 2],
}

impl<'a, X: Indices> From<PatternView<'a, X>> for Edges<'a> {
    fn from(pattern: PatternView<'a, X>) -> Self {
        fn is_wide<I: Index>() -> bool {
            I::TYPE == Dtype::I64
        }
        Self {
            shape: pattern.shape,
            base: pattern.base,
            offsets: pattern.offsets.reinterpreted(),
            columns: pattern.columns.reinterpreted(),
            is_wide: [is_wide::<X::Offset>(), is_wide::<X::Column>()],
        }
    }
}

/// Evaluates `$body` with `$X` naming the pattern's own types.
macro_rules! typed {
    ($edges:ident, |$X:ident| $body:expr) => {
        match $edges.is_wide {
            [false, _] => {
                type $X = I32;
                $body
            }
            [true, false] => {
                type $X = I64I32;
                $body
            }
            [true, true] => {
                type $X = I64;
                $body
            }
        }
    };
}

impl<'a> Edges<'a> {
    fn view<X: Indices>(self) -> PatternView<'a, X> {
        let (offsets, columns) = (self.offsets.reinterpreted(), self.columns.reinterpreted());
        let Self { shape, base, .. } = self;
        PatternView { shape, base, offsets, columns, serial: 0, is_canonical: false }
    }

    /// The numbers of rows and of columns.
    pub fn shape(self) -> (usize, usize) {
        self.shape
    }

    /// The number of entries.
    pub fn nnz(self) -> usize {
        self.columns.len() / if self.is_wide[1] { 8 } else { 4 }
    }

    pub(crate) fn device(self) -> &'a Device {
        self.offsets.device()
    }

    pub(crate) fn arg(self) -> PatternArg {
        typed!(self, |X| self.view::<X>().into())
    }

    pub(crate) fn types(self) -> [Define; 2] {
        let types = typed!(self, |X| IndexTypes::of::<X>());
        [types.offset, types.column]
    }

    pub(crate) fn factor(self) -> Result<Factor> {
        let blocking = Blocking::new(self.shape, (1, 1), Layout::RowMajor)?;
        Ok(typed!(self, |X| Factor::new(blocking, self.view::<X>())))
    }

    pub(crate) fn host(self) -> HostEdges<'a> {
        let integers = |bytes: Slice<'a, u8>, is_wide| match is_wide {
            true => Integers::Wide(bytes.reinterpreted().host()),
            false => Integers::Narrow(bytes.reinterpreted().host()),
        };
        HostEdges {
            offsets: integers(self.offsets, self.is_wide[0]),
            columns: integers(self.columns, self.is_wide[1]),
            base: self.base as usize,
            rows: self.shape.0,
            nnz: self.nnz(),
        }
    }

    /// Starts to check the operands of an operation on this pattern.
    pub(crate) fn check(self, operation: &'static str) -> Check<'a> {
        let arrays = vec![("the pattern", self.offsets), ("the pattern", self.columns)];
        Check { operation, arrays }
    }
}

/// The operands that have passed so far. Inputs come before outputs.
pub(crate) struct Check<'a> {
    operation: &'static str,
    arrays: Vec<(&'static str, Slice<'a, u8>)>,
}

impl<'a> Check<'a> {
    /// Admits an array that is on the pattern's device, and has `len` items if that is given.
    pub fn input<T: Pod>(
        mut self,
        name: &'static str,
        items: Slice<'a, T>,
        len: Option<usize>,
    ) -> Result<Self> {
        let Self { operation, .. } = self;
        if let Some(len) = len.filter(|&len| len != items.len()) {
            let cause = format!("{name} has {} items, not {len}", items.len());
            return Err(Error::ShapeMismatch { operation, cause });
        }
        let device = self.arrays[0].1.device();
        device.check_holds(operation, "the pattern", &[(name, items.device())])?;
        self.arrays.push((name, items.reinterpreted()));
        Ok(self)
    }

    /// The same for one that must also overlap no other.
    pub fn output<T: Pod>(
        self,
        name: &'static str,
        items: &'a SliceMut<'_, T>,
        len: Option<usize>,
    ) -> Result<Self> {
        for (other, array) in &self.arrays {
            items.check_apart(
                self.operation,
                name,
                &[(other, array.overlaps(&items.as_slice()))],
            )?;
        }
        self.input(name, items.as_slice(), len)
    }
}

#[derive(Clone, Copy)]
enum Integers<'a> {
    Narrow(&'a [i32]),
    Wide(&'a [i64]),
}

impl Integers<'_> {
    #[inline(always)]
    fn at(self, at: usize) -> usize {
        match self {
            Self::Narrow(items) => items[at] as usize,
            Self::Wide(items) => items[at] as usize,
        }
    }
}

/// A pattern in host memory, read with its base taken off.
#[derive(Clone, Copy)]
pub(crate) struct HostEdges<'a> {
    offsets: Integers<'a>,
    columns: Integers<'a>,
    base: usize,
    rows: usize,
    nnz: usize,
}

impl HostEdges<'_> {
    #[inline(always)]
    pub fn start(self, row: usize) -> usize {
        self.offsets.at(row) - self.base
    }

    #[inline(always)]
    pub fn entries(self, row: usize) -> Range<usize> {
        self.start(row)..self.start(row + 1)
    }

    #[inline(always)]
    pub fn column(self, position: usize) -> usize {
        self.columns.at(position) - self.base
    }

    pub fn row_of(self, position: usize) -> usize {
        first_where(0..self.rows, |row| self.start(row + 1) > position)
    }

    /// Starts to fetch the row of a dense matrix that an entry soon after `position` will read.
    #[inline(always)]
    pub fn foresee<S>(self, position: usize, items: &[S], leading: usize, width: usize) {
        let column = self.column((position + FORESIGHT).min(self.nnz - 1));
        for line in 0..(width * size_of::<S>()).div_ceil(LINE).min(FORESEEN_LINES) {
            prefetch(items.as_ptr().wrapping_add(column * leading).wrapping_byte_add(line * LINE));
        }
    }

    /// The rows, in parts of equal work for the threads. An entry has `width` items to it.
    pub fn parts(self, width: usize) -> Vec<Range<usize>> {
        let work = (self.nnz + self.rows).saturating_mul(width.div_ceil(8));
        split::by_cost(self.rows, split::part_count(work, 8), &|row| self.start(row) + row)
    }
}

/// Each part's share of an array in which a row starts at `start(row)`.
pub fn shares<'a, T>(
    parts: &[Range<usize>],
    mut items: &'a mut [T],
    start: &dyn Fn(usize) -> usize,
) -> Vec<&'a mut [T]> {
    parts.iter().map(|rows| split::take(&mut items, start(rows.end) - start(rows.start))).collect()
}

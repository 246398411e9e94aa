//! A matrix's entries as plain loops on the host read them, whatever its types.

use std::ops::Range;

use spargo::{Complex, Dtype, Result};

use crate::array::{Number, Slice, number};
use crate::matrix::Matrix;

/// The arrays of a matrix on the CPU. Each read branches on a type, so this is for surveys and checks.
#[derive(Clone, Copy)]
pub struct HostRows<'a> {
    offsets: Integers<'a>,
    columns: Integers<'a>,
    values: Values<'a>,
}

#[derive(Clone, Copy)]
enum Integers<'a> {
    Narrow(&'a [i32]),
    Wide(&'a [i64]),
}

#[derive(Clone, Copy)]
enum Values<'a> {
    F32(&'a [f32]),
    F64(&'a [f64]),
    C64(&'a [Complex<f32>]),
    C128(&'a [Complex<f64>]),
}

fn host<T: spargo::Element>(items: Slice<'_>) -> Result<&[T]> {
    let missing = || spargo::Error::invalid_argument("rows", "the matrix is not on the CPU".into());
    items.typed("the array")?.as_host().ok_or_else(missing)
}

impl<'a> Integers<'a> {
    fn of(items: Slice<'a>) -> Result<Self> {
        if items.dtype() == Dtype::I32 {
            host(items).map(Self::Narrow)
        } else {
            host(items).map(Self::Wide)
        }
    }

    #[inline]
    fn get(self, at: usize) -> usize {
        match self {
            Self::Narrow(items) => items[at] as usize,
            Self::Wide(items) => items[at] as usize,
        }
    }
}

impl Matrix {
    /// The arrays of a matrix on the CPU.
    pub fn host_rows(&self) -> Result<HostRows<'_>> {
        let (pattern, items) = (self.pattern.view(), self.values());
        let values = match (self.dtype().is_complex(), self.dtype().is_single()) {
            (false, true) => Values::F32(host(items)?),
            (false, false) => Values::F64(host(items)?),
            (true, true) => Values::C64(host(items)?),
            (true, false) => Values::C128(host(items)?),
        };
        Ok(HostRows {
            offsets: Integers::of(pattern.offsets())?,
            columns: Integers::of(pattern.columns())?,
            values,
        })
    }
}

impl HostRows<'_> {
    /// The positions of the entries of these rows.
    #[inline]
    pub fn entries(&self, rows: Range<usize>) -> Range<usize> {
        self.offsets.get(rows.start)..self.offsets.get(rows.end)
    }

    /// The positions of the entries of one row.
    #[inline]
    pub fn row(&self, row: usize) -> Range<usize> {
        self.entries(row..row + 1)
    }

    /// The column of the entry at a position.
    #[inline]
    pub fn column(&self, at: usize) -> usize {
        self.columns.get(at)
    }

    /// The value at a position.
    #[inline]
    pub fn value(&self, at: usize) -> Number {
        match self.values {
            Values::F32(items) => number(items[at]),
            Values::F64(items) => number(items[at]),
            Values::C64(items) => number(items[at]),
            Values::C128(items) => items[at],
        }
    }

    /// The position of the entry at this place, if there is one.
    #[inline]
    pub fn find(&self, row: usize, column: usize) -> Option<usize> {
        let entries = self.row(row);
        let within = match self.columns {
            Integers::Narrow(items) => items[entries.clone()].binary_search(&(column as i32)),
            Integers::Wide(items) => items[entries.clone()].binary_search(&(column as i64)),
        };
        within.ok().map(|within| entries.start + within)
    }
}

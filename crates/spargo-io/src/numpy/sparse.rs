//! The five layouts that `scipy.sparse.save_npz` writes.

use std::io::Read;
use std::iter;

use super::TRUE_SHAPE;
use super::array::Array;
use super::header::Header;
use crate::error::{quoted, refuse};
use crate::input::{Contents, Job};
use crate::matrix::{Integers, Matrix, Symmetry, Triplets, Values};
use crate::{Error, Result};

/// Calls its second argument with the member of a name, and tells whether there is one.
pub type Open<'a> =
    dyn FnMut(&str, &mut dyn FnMut(&mut dyn Read) -> Result<()>) -> Result<bool> + 'a;

pub fn read_sparse(job: &Job, open: &mut Open) -> Result<Contents> {
    let mut members = Members { job, open };
    let format = members.read("format", |array| array.text())?;
    let (shape, dimensions) = members.shape("shape")?;
    let data = members.read("data", |array| Ok(array.header))?;
    job.options.limits.check_entries(data.len(), data.element.dtype(), 2)?;
    let triplets = match (&format[..], &data.shape[..]) {
        (b"csr", &[len]) => members.compressed(shape, len)?,
        (b"csc", &[len]) => {
            let Triplets { rows, columns, values, .. } =
                members.compressed((shape.1, shape.0), len)?;
            general(shape, columns, rows, values)
        }
        (b"coo", &[len]) => members.coordinates(shape, dimensions, len)?,
        (b"bsr", &[len, height @ (1..), width @ (1..)]) => {
            members.blocks(shape, &data, len, (height as usize, width as usize))?
        }
        (b"dia", &[count, len]) => members.diagonals(shape, &data, count, len as usize)?,
        (b"csr" | b"csc" | b"coo" | b"bsr" | b"dia", sides) => {
            refuse!(
                "data.npy has the shape {sides:?}, which the format {} cannot have",
                quoted(&format)
            )
        }
        _ => refuse!("the format {} is not csr, csc, coo, bsr or dia", quoted(&format)),
    };
    let format = format!("scipy npz ({})", String::from_utf8_lossy(&format));
    Ok(Contents::new(Matrix::Sparse(triplets), format, Vec::new())
        .of_booleans(data.element.is_boolean()))
}

fn general(shape: (usize, usize), rows: Integers, columns: Integers, values: Values) -> Triplets {
    Triplets { shape, symmetry: Symmetry::General, rows, columns, values }
}

struct Members<'a, 'b> {
    job: &'a Job<'a>,
    open: &'a mut Open<'b>,
}

impl Members<'_, '_> {
    fn compressed(&mut self, shape: (usize, usize), len: u64) -> Result<Triplets> {
        let (rows, columns) = self.pattern(shape, len)?;
        let mut values = self.values()?;
        values.truncate(rows.len());
        Ok(general(shape, rows, columns, values))
    }

    fn coordinates(
        &mut self,
        shape: (usize, usize),
        dimensions: u64,
        len: u64,
    ) -> Result<Triplets> {
        if !self.has("coords")? {
            let (rows, columns) =
                (self.indices("row", len, shape.0)?, self.indices("col", len, shape.1)?);
            return Ok(general(shape, rows, columns, self.values()?));
        }
        self.job.share().check_whole("a coo array with coords.npy")?;
        let (header, coords) = self.read("coords", |array| {
            check_shape(&array.header, &[dimensions, len])?;
            Ok((array.header.clone(), array.integers()?))
        })?;
        let axis = |axis: Option<usize>, bound| {
            let mut indices = Integers::with_capacity(len as usize)?;
            let index = |at| axis.map_or(0, |axis| coords.get(header.position([axis, at])));
            indices.extend((0..len as usize).map(index))?;
            check_bounds(indices, 0, bound).map_err(|error| error.in_member("coords.npy"))
        };
        let last = dimensions as usize - 1;
        Ok(general(
            shape,
            axis(last.checked_sub(1), shape.0)?,
            axis(Some(last), shape.1)?,
            self.values()?,
        ))
    }

    /// The zeros within blocks stay, as they do in scipy, but for those that pad the true shape.
    fn blocks(
        &mut self,
        shape: (usize, usize),
        data: &Header,
        len: u64,
        (height, width): (usize, usize),
    ) -> Result<Triplets> {
        self.job.share().check_whole("the bsr format")?;
        if !shape.0.is_multiple_of(height) || !shape.1.is_multiple_of(width) {
            refuse!("{height}×{width} blocks do not tile the {}×{} matrix", shape.0, shape.1);
        }
        let (rows, columns) = self.pattern((shape.0 / height, shape.1 / width), len)?;
        let values = self.values()?;
        let inner = if self.has(TRUE_SHAPE)? { self.shape(TRUE_SHAPE)?.0 } else { shape };
        if (inner.0.next_multiple_of(height), inner.1.next_multiple_of(width)) != shape {
            refuse!("{TRUE_SHAPE}.npy holds {inner:?}, which its blocks do not pad to {shape:?}");
        }
        let mut triplets = Triplets::with_capacity(inner, values.dtype(), values.len())?;
        for (block, (row, column)) in rows.iter().zip(columns.iter()).enumerate() {
            for (i, j) in (0..height).flat_map(|i| (0..width).map(move |j| (i, j))) {
                let value = values.get(data.position([block, i, j]));
                let (row, column) = (row as usize * height + i, column as usize * width + j);
                if row < inner.0 && column < inner.1 {
                    triplets.push(row, column, value)?;
                } else if value != (0.0, 0.0) {
                    refuse!("a value lies outside the shape {inner:?} that {TRUE_SHAPE}.npy holds");
                }
            }
        }
        Ok(triplets)
    }

    /// A diagonal is stored by column. Its zeros are padding, and are dropped as they are in scipy.
    fn diagonals(
        &mut self,
        shape: (usize, usize),
        data: &Header,
        count: u64,
        len: usize,
    ) -> Result<Triplets> {
        self.job.share().check_whole("the dia format")?;
        self.job.options.limits.check_shape(count, 0)?;
        let (offsets, values) = (self.integers("offsets", count, false)?, self.values()?);
        let mut triplets = Triplets::with_capacity(shape, values.dtype(), 0)?;
        for (diagonal, offset) in offsets.iter().enumerate() {
            for column in 0..len.min(shape.1) {
                let (row, value) = (
                    (column as i64).wrapping_sub(offset) as usize,
                    values.get(data.position([diagonal, column])),
                );
                if row < shape.0 && value != (0.0, 0.0) {
                    triplets.push(row, column, value)?;
                }
            }
        }
        Ok(triplets)
    }

    /// The row and the column of each entry that `indptr` and `indices` describe, within the share.
    fn pattern(&mut self, shape: (usize, usize), len: u64) -> Result<(Integers, Integers)> {
        let offsets = self.integers("indptr", shape.0 as u64 + 1, false)?;
        let mut columns = self.integers("indices", len, true)?;
        let mut rows = Integers::with_capacity(columns.len())?;
        let (kept, mut start) = (self.job.share().stretch(len), 0);
        for (position, end) in offsets.iter().enumerate() {
            let (least, most) = (start, if position == 0 { 0 } else { len as i64 });
            if !(least..=most).contains(&end) {
                let cause =
                    format!("offset {end} at position {position} should be from {least} to {most}");
                return Err(Error::invalid(cause).in_member("indptr.npy"));
            }
            let count = (kept.start.max(start as usize)..kept.end.min(end as usize)).len();
            rows.extend(iter::repeat_n(position as i64 - 1, count))?;
            start = end;
        }
        // scipy allows spare room after the last row.
        columns.truncate(rows.len());
        let columns = check_bounds(columns, kept.start, shape.1);
        Ok((rows, columns.map_err(|error| error.in_member("indices.npy"))?))
    }

    /// The shape, and how many dimensions the file gives it. An array of one is a row.
    fn shape(&mut self, name: &str) -> Result<((usize, usize), u64)> {
        let limits = self.job.options.limits;
        self.read(name, |array| {
            let dimensions = array.header.len();
            if !matches!(dimensions, 1 | 2) {
                refuse!("the array has {dimensions} dimensions, and a matrix has 2");
            }
            let shape = match array.integers()?.iter().collect::<Vec<_>>()[..] {
                [len @ (0..)] => limits.check_shape(1, len as u64)?,
                [rows @ (0..), columns @ (0..)] => {
                    limits.check_shape(rows as u64, columns as u64)?
                }
                ref sides => refuse!("the shape {sides:?} is negative"),
            };
            Ok((shape, dimensions as u64))
        })
    }

    fn has(&mut self, name: &str) -> Result<bool> {
        (self.open)(&format!("{name}.npy"), &mut |_| Ok(()))
    }

    fn values(&mut self) -> Result<Values> {
        self.read("data", |array| array.shared().values())
    }

    fn indices(&mut self, name: &str, len: u64, bound: usize) -> Result<Integers> {
        check_bounds(self.integers(name, len, true)?, self.job.share().stretch(len).start, bound)
            .map_err(|error| error.in_member(&format!("{name}.npy")))
    }

    fn integers(&mut self, name: &str, len: u64, is_shared: bool) -> Result<Integers> {
        self.read(name, |array| {
            check_shape(&array.header, &[len])?;
            if is_shared { array.shared() } else { array }.integers()
        })
    }

    fn read<R>(&mut self, name: &str, read: impl Fn(Array) -> Result<R>) -> Result<R> {
        let mut result = None;
        (self.open)(&format!("{name}.npy"), &mut |input| {
            result = Some(read(Array::open(self.job, input)?)?);
            Ok(())
        })?;
        result.ok_or_else(|| {
            Error::invalid(format!(
                "the archive has no {name}.npy; save it with scipy.sparse.save_npz"
            ))
        })
    }
}

fn check_shape(header: &Header, expected: &[u64]) -> Result<()> {
    if header.shape != expected {
        refuse!(
            "the array has the shape {:?}, where the others call for {expected:?}",
            header.shape
        );
    }
    Ok(())
}

/// `start` is the position of the first index in its array.
fn check_bounds(indices: Integers, start: usize, bound: usize) -> Result<Integers> {
    if let Some((at, index)) =
        (start..).zip(indices.iter()).find(|&(_, index)| index as u64 >= bound as u64)
    {
        refuse!("index {index} at position {at} is out of range for a size of {bound}");
    }
    Ok(indices)
}

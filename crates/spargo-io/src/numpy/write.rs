//! Writing `.npy` arrays and scipy's `.npz`.

use std::io::{self, Write};

use bytemuck::cast_slice;
use spargo::{Bsr, Index, Indices, Scalar, Slice};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::header;
use crate::Result;
use crate::write::{Fetched, on_host};

/// The bytes between two reports of progress.
const STRIDE: usize = 1 << 22;

/// An array as it lies in memory.
struct Plain<'a> {
    descr: String,
    shape: Vec<usize>,
    bytes: &'a [u8],
}

impl<'a> Plain<'a> {
    fn new<T: bytemuck::Pod>(kind: char, items: &'a [T]) -> Self {
        let order = if cfg!(target_endian = "big") { '>' } else { '<' };
        Self {
            descr: format!("{order}{kind}{}", size_of::<T>()),
            shape: vec![items.len()],
            bytes: cast_slice(items),
        }
    }

    fn values<T: Scalar>(values: &'a [T]) -> Self {
        Self::new(if T::DTYPE.is_complex() { 'c' } else { 'f' }, values)
    }

    fn indices<I: Index>(indices: &'a [I]) -> Self {
        Self::new('i', indices)
    }

    /// Tells `advance` the length of each stretch that it has written.
    fn write(&self, out: &mut dyn Write, advance: &mut dyn FnMut(usize)) -> io::Result<()> {
        out.write_all(&header::encode(&self.descr, &self.shape))?;
        self.bytes
            .chunks(STRIDE)
            .try_for_each(|stretch| out.write_all(stretch).map(|()| advance(stretch.len())))
    }
}

pub fn write_dense<T: Scalar>(
    out: &mut dyn Write,
    values: &[T],
    report: &dyn Fn(f64),
) -> Result<()> {
    Ok(Plain::values(values).write(out, &mut tally(size_of_val(values), report))?)
}

/// Writes a general matrix that counts from 0.
pub fn write_csr<T: Scalar, X: Indices>(
    out: &mut dyn Write,
    a: &Fetched<T, X>,
    report: &dyn Fn(f64),
) -> Result<()> {
    let arrays = [Plain::indices(&a.offsets), Plain::indices(&a.columns), Plain::values(&a.values)];
    write_matrix(out, b"csr", a.shape, arrays, report)
}

/// Writes row-major blocks as a matrix of this shape, which they divide.
pub fn write_bsr<T: Scalar, X: Indices>(
    out: &mut dyn Write,
    shape: (usize, usize),
    a: &Bsr<T, X>,
    report: &dyn Fn(f64),
) -> Result<()> {
    fn from_zero<I: Index>(indices: Slice<'_, I>, base: usize) -> Result<Vec<I>> {
        Ok(on_host(indices)?.iter().map(|index| I::from_usize(index.to_usize() - base)).collect())
    }
    let (pattern, base, (height, width)) =
        (a.pattern(), a.pattern().base() as usize, a.block_shape());
    let (offsets, columns) =
        (from_zero(pattern.offsets(), base)?, from_zero(pattern.columns(), base)?);
    let values = on_host(a.values())?;
    let blocks = Plain { shape: vec![a.block_count(), height, width], ..Plain::values(&values) };
    write_matrix(
        out,
        b"bsr",
        shape,
        [Plain::indices(&offsets), Plain::indices(&columns), blocks],
        report,
    )
}

fn write_matrix(
    out: &mut dyn Write,
    format: &[u8; 3],
    shape: (usize, usize),
    [offsets, columns, values]: [Plain; 3],
    report: &dyn Fn(f64),
) -> Result<()> {
    let shape = [shape.0 as i64, shape.1 as i64];
    let members = [
        ("format", Plain { descr: "|S3".into(), shape: Vec::new(), bytes: format }),
        ("shape", Plain::indices(&shape)),
        ("_is_array", Plain { descr: "|b1".into(), shape: Vec::new(), bytes: &[1] }),
        ("indptr", offsets),
        ("indices", columns),
        ("data", values),
    ];
    write_archive(out, &members, report)
}

/// Members are stored as they are: deflate would take ten times as long, and saves little on values.
fn write_archive(
    out: &mut dyn Write,
    members: &[(&str, Plain)],
    report: &dyn Fn(f64),
) -> Result<()> {
    let mut advance = tally(members.iter().map(|(_, array)| array.bytes.len()).sum(), report);
    let options =
        SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    let mut archive = ZipWriter::new_stream(out);
    for (name, array) in members {
        archive.start_file(format!("{name}.npy"), options).map_err(io::Error::from)?;
        array.write(&mut archive, &mut advance)?;
    }
    Ok(archive.finish().map(drop).map_err(io::Error::from)?)
}

/// Turns counts of bytes into reports of the share of `total` that is done.
fn tally(total: usize, report: &dyn Fn(f64)) -> impl FnMut(usize) {
    let mut done = 0;
    move |bytes| {
        done += bytes;
        report(done as f64 / total as f64);
    }
}

//! Writing `.npy` arrays and scipy's `.npz`.

use std::cell::Cell;
use std::io::{self, Write};

use bytemuck::cast_slice;
use spargo::{Bsr, Index, Indices, Scalar, Slice};
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::{TRUE_SHAPE, header};
use crate::Result;
use crate::write::{Fetched, Report, on_host};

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
    fn write(
        &self,
        out: &mut dyn Write,
        advance: &mut dyn FnMut(usize) -> Result<()>,
    ) -> Result<()> {
        out.write_all(&header::encode(&self.descr, &self.shape))?;
        for stretch in self.bytes.chunks(STRIDE) {
            out.write_all(stretch)?;
            advance(stretch.len())?;
        }
        Ok(())
    }
}

pub fn write_dense<T: Scalar>(out: &mut dyn Write, values: &[T], report: &Report) -> Result<()> {
    Plain::values(values).write(out, &mut counter(size_of_val(values), report))
}

/// Writes a general matrix that counts from 0.
pub fn write_csr<T: Scalar, X: Indices>(
    out: &mut dyn Write,
    a: &Fetched<T, X>,
    report: &Report,
) -> Result<()> {
    let arrays = [Plain::indices(&a.offsets), Plain::indices(&a.columns), Plain::values(&a.values)];
    write_matrix(out, b"csr", [a.shape; 2], arrays, report)
}

/// Writes row-major blocks as a matrix of this shape, which they divide.
pub fn write_bsr<T: Scalar, X: Indices>(
    out: &mut dyn Write,
    shape: (usize, usize),
    a: &Bsr<T, X>,
    report: &Report,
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
        [shape, a.shape()],
        [Plain::indices(&offsets), Plain::indices(&columns), blocks],
        report,
    )
}

fn write_matrix(
    out: &mut dyn Write,
    format: &[u8; 3],
    padded_and_true: [(usize, usize); 2],
    [offsets, columns, values]: [Plain; 3],
    report: &Report,
) -> Result<()> {
    let [shape, true_shape] = padded_and_true.map(|shape| [shape.0 as i64, shape.1 as i64]);
    let mut members = vec![
        ("format", Plain { descr: "|S3".into(), shape: Vec::new(), bytes: format }),
        ("shape", Plain::indices(&shape)),
        ("_is_array", Plain { descr: "|b1".into(), shape: Vec::new(), bytes: &[1] }),
        ("indptr", offsets),
        ("indices", columns),
        ("data", values),
    ];
    members.extend((true_shape != shape).then(|| (TRUE_SHAPE, Plain::indices(&true_shape))));
    write_archive(out, &members, report)
}

/// Members are stored as they are: deflate would take ten times as long, and saves little on values.
fn write_archive(out: &mut dyn Write, members: &[(&str, Plain)], report: &Report) -> Result<()> {
    let mut advance = counter(members.iter().map(|(_, array)| array.bytes.len()).sum(), report);
    let options =
        SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
    let failure = Cell::new(None);
    let check = || failure.take().map_or(Ok(()), |error: io::Error| Err(error.into()));
    let mut archive = ZipWriter::new_stream(Muffled { out: Some(out), failure: &failure });
    for (name, array) in members {
        archive.start_file(format!("{name}.npy"), options).map_err(io::Error::from)?;
        array.write(&mut archive, &mut |bytes| check().and_then(|()| advance(bytes)))?;
    }
    archive.finish().map_err(io::Error::from)?;
    check()
}

/// Sets its first failure aside, and writes no more. A zip writer that saw the failure would try
/// again when dropped, and complain on standard error.
struct Muffled<'a> {
    out: Option<&'a mut dyn Write>,
    failure: &'a Cell<Option<io::Error>>,
}

impl Write for Muffled<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if let Some(Err(error)) = self.out.as_mut().map(|out| out.write_all(bytes)) {
            self.out = None;
            self.failure.set(Some(error));
        }
        Ok(bytes.len())
    }

    /// The owner of the output flushes it.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Turns counts of bytes into reports of the share of `total` that is done.
fn counter(total: usize, report: &Report) -> impl FnMut(usize) -> Result<()> {
    let mut done = 0;
    move |bytes| {
        done += bytes;
        report(done as f64 / total as f64)
    }
}

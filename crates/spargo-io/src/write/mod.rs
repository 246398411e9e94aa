//! Writing: the choice of format, and the way to the file.

mod atomic;
mod fetched;
mod lines;

use std::fmt;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use spargo::{Bsr, CsrView, Indices, Layout, Scalar, Slice};

pub use self::atomic::AtomicOutput;
pub use self::fetched::{Fetched, on_host};
pub use self::lines::{Lines, push_index, push_value};
use crate::error::refuse;
use crate::{Error, Result, market, numpy, table};

/// Writes a matrix on any device, in the format that the path's extension names.
///
/// Every value reads back exactly, in its own type. The file appears whole or not at all.
pub fn write<'a, T: Scalar, X: Indices>(
    path: impl AsRef<Path>,
    matrix: impl Into<CsrView<'a, T, X>>,
) -> Result<()> {
    Writer::create(path)?.write(matrix)
}

/// Writes a vector on any device, as [`write()`] does a matrix.
pub fn write_vector<'a, T: Scalar>(
    path: impl AsRef<Path>,
    vector: impl Into<Slice<'a, T>>,
) -> Result<()> {
    Writer::create(path)?.write_vector(vector)
}

#[derive(Clone, Copy, Debug)]
enum Format {
    Market {
        gzip: bool,
    },
    Npz,
    Npy,
    /// An edge list, or a vector's one number a line.
    Table {
        separator: u8,
    },
}

impl Format {
    fn of(path: &Path) -> Result<Self> {
        let extension =
            |path: &Path| path.extension().map(|it| it.to_string_lossy().to_lowercase());
        Ok(match (extension(&path.with_extension("")).as_deref(), extension(path).as_deref()) {
            (_, None | Some("mtx" | "mm")) => Self::Market { gzip: false },
            (None | Some("mtx" | "mm"), Some("gz")) => Self::Market { gzip: true },
            (_, Some("npz")) => Self::Npz,
            (_, Some("npy")) => Self::Npy,
            (_, Some("txt")) => Self::Table { separator: b' ' },
            (_, Some("csv")) => Self::Table { separator: b',' },
            _ => refuse!(
                "the extension names no format that is written; use .mtx, .mtx.gz, .txt or .csv, \
                 .npz for a matrix, or .npy for a vector"
            ),
        })
    }
}

enum Target<'w> {
    File(AtomicOutput),
    Stream(Box<dyn Write + Send + 'w>),
}

/// The place for one matrix or vector. Create it before a long computation, to learn early that a
/// path will not do; until it is written, no file changes.
///
/// ```
/// let mut text = Vec::new();
/// spargo_io::Writer::new(&mut text).write_vector(&[0.5, 2.0])?;
/// assert_eq!(text, b"%%MatrixMarket matrix array real general\n2 1\n0.5\n2\n");
/// # Ok::<(), spargo_io::Error>(())
/// ```
#[must_use]
pub struct Writer<'w> {
    target: Target<'w>,
    format: Format,
    path: Option<PathBuf>,
    report: Box<dyn Fn(f64) -> bool + Send + Sync + 'w>,
}

impl<'w> Writer<'w> {
    /// Writes to a file, in the format of its extension: `.mtx`, `.mm` or none for Matrix Market,
    /// `.mtx.gz` for that compressed, `.npz` for a matrix as scipy saves it, `.npy` for a vector,
    /// and `.txt` or `.csv` for an edge list or a vector's one number a line.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let opened = Format::of(path).and_then(|format| Ok((format, AtomicOutput::create(path)?)));
        let (format, output) = opened.map_err(|error| error.in_file(Some(path)))?;
        Ok(Self {
            target: Target::File(output),
            format,
            path: Some(path.into()),
            report: Box::new(|_| true),
        })
    }

    /// Writes Matrix Market to a stream. It needs no buffering.
    pub fn new(stream: impl Write + Send + 'w) -> Self {
        let (target, format) = (Target::Stream(Box::new(stream)), Format::Market { gzip: false });
        Self { target, format, path: None, report: Box::new(|_| true) }
    }

    /// Has `report` called often, with the share of the work that is done, from 0 to 1.
    pub fn progress(self, report: impl Fn(f64) + Send + Sync + 'w) -> Self {
        self.proceed_while(move |share| {
            report(share);
            true
        })
    }

    /// As [`Self::progress`], and in its place, but the write fails once `report` gives false.
    /// It is called on the caller's thread, and last with 1, just before an earlier file is replaced.
    pub fn proceed_while(self, report: impl Fn(f64) -> bool + Send + Sync + 'w) -> Self {
        Self { report: Box::new(report), ..self }
    }

    /// Whether the format can list one triangle for both, as it then does of a symmetric or Hermitian matrix.
    #[doc(hidden)]
    pub fn keeps_symmetry(&self) -> bool {
        matches!(self.format, Format::Market { .. } | Format::Table { .. })
    }

    /// Writes a matrix. A symmetric or Hermitian one reads back with both its triangles.
    pub fn write<'a, T: Scalar, X: Indices>(
        self,
        matrix: impl Into<CsrView<'a, T, X>>,
    ) -> Result<()> {
        let matrix = matrix.into();
        self.finish(&|format, out, report| match format {
            Format::Market { gzip } => {
                market::write_coordinate(Lines { out, gzip, report }, &Fetched::new(matrix)?)
            }
            Format::Npz => {
                Fetched::new(matrix)?.made_plain(|plain| numpy::write_csr(out, plain, report))
            }
            Format::Table { separator } => {
                let lines = Lines { out, gzip: false, report };
                table::write_edges(lines, &Fetched::new(matrix)?, separator)
            }
            Format::Npy => {
                refuse!("this format is for vectors; write a matrix as .mtx, .mtx.gz or .npz")
            }
        })
    }

    /// Writes a block matrix, and gives the shape that other programs see in the file.
    ///
    /// `.npz` holds whole blocks, so scipy sees the shape rounded up to them; spargo reads the true
    /// one back. Other formats get the true shape and the entries of [`Bsr::to_csr`].
    pub fn write_bsr<T: Scalar, X: Indices>(self, matrix: &Bsr<T, X>) -> Result<(usize, usize)> {
        if !matches!(self.format, Format::Npz) {
            return self.write(&matrix.to_csr()?).map(|()| matrix.shape());
        }
        let (block, grid) = (matrix.block_shape(), matrix.pattern().shape());
        let shape = (grid.0 * block.0, grid.1 * block.1);
        // Converting also clears the padding, which is about to become part of the matrix.
        let is_plain = shape == matrix.shape() && matrix.layout() == Layout::RowMajor;
        let plain = (!is_plain).then(|| matrix.to_bsr(block, Layout::RowMajor)).transpose()?;
        let matrix = plain.as_ref().unwrap_or(matrix);
        self.finish(&|_, out, report| numpy::write_bsr(out, shape, matrix, report)).map(|()| shape)
    }

    /// Writes a vector. In Matrix Market it is an array of one column.
    pub fn write_vector<'a, T: Scalar>(self, vector: impl Into<Slice<'a, T>>) -> Result<()> {
        let vector = vector.into();
        self.finish(&|format, out, report| {
            let values = &on_host(vector)?;
            match format {
                Format::Market { gzip } => market::write_array(Lines { out, gzip, report }, values),
                Format::Npy => numpy::write_dense(out, values, report),
                Format::Npz => {
                    refuse!("this format is for matrices; write a vector as .mtx or .npy")
                }
                Format::Table { .. } if T::DTYPE.is_complex() => {
                    refuse!("this format is for real values; write complex ones as .mtx or .npy")
                }
                Format::Table { .. } => Lines { out, gzip: false, report }.write_values("", values),
            }
        })
    }

    fn finish(self, write: &dyn Fn(Format, &mut Sink, &Report) -> Result<()>) -> Result<()> {
        let report = |share| (self.report)(share).then_some(()).ok_or_else(Error::interrupted);
        let written = match self.target {
            Target::File(mut output) => write(self.format, output.file(), &report)
                .and_then(|()| Ok(output.publish(|| report(1.0).map_err(io::Error::other))?)),
            Target::Stream(mut out) => {
                write(self.format, &mut out, &report).and_then(|()| Ok(out.flush()?))
            }
        };
        written.map_err(|error| error.in_file(self.path.as_deref()))
    }
}

type Sink<'a> = dyn Write + Send + 'a;
/// Is told the share of the work that is done, and fails if the caller wants no more.
pub type Report<'a> = dyn Fn(f64) -> Result<()> + Sync + 'a;

impl fmt::Debug for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Writer")
            .field("path", &self.path)
            .field("format", &self.format)
            .finish_non_exhaustive()
    }
}

//! Reading: the options, and the way from a file's bytes to the parser for them.

mod archive;
mod members;
mod recognise;

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use spargo::internal::install;
use spargo::{Base, Csr, Dtype, Indices, Scalar};

use crate::Result;
use crate::error::refuse;
use crate::input::{Column, Contents, Job, Options, Share, limits};

/// Reads a matrix of any format, onto the CPU.
///
/// The result is general, with a symmetric file's other triangle filled in. Its columns ascend in
/// each row; repeated entries are summed, and stored zeros stay.
pub fn read<T: Scalar, X: Indices>(path: impl AsRef<Path>) -> Result<Csr<T, X>> {
    Reader::new().dtype(T::DTYPE).load(path)?.into_csr()
}

/// Reads a vector: a matrix of one row or one column, a `.npy` array, or one number a line.
pub fn read_vector<T: Scalar>(path: impl AsRef<Path>) -> Result<Vec<T>> {
    Reader::new().dtype(T::DTYPE).expect_vector().load(path)?.into_vector()
}

/// Reads files and streams with options, into [`Contents`] whose types the caller then chooses.
///
/// ```
/// let text = "source,target,weight\n0,1,2.5\n1,2,-1\n";
/// let contents = spargo_io::Reader::new().max_entries(1000).load_from(text.as_bytes())?;
/// assert_eq!((contents.shape(), contents.dtype()), ((3, 3), spargo::Dtype::F64));
/// let a: spargo::Csr<f64> = contents.into_csr()?;
/// assert_eq!(a.values().to_vec()?, [2.5, -1.0]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Reader(Options);

impl Reader {
    /// The options that [`read`] uses.
    pub fn new() -> Self {
        Self::default()
    }

    /// Names the type that the values are meant for. Text is then rounded to it in one step, and
    /// a value that it cannot hold is refused with its line.
    pub fn dtype(mut self, dtype: Dtype) -> Self {
        self.0.dtype = Some(dtype);
        self
    }

    /// Sets what the indices in a text file count from. By default those of Matrix Market count
    /// from 1, and those of an edge list from 0 if any is 0, and else from 1.
    pub fn index_base(mut self, base: Base) -> Self {
        self.0.index_base = Some(base);
        self
    }

    /// Says which columns of an edge list are the source, the target and, if there is a third, the
    /// weight: by their names in the header, or by their positions from 0.
    ///
    /// ```
    /// let text = "day,user,item,rating\n7,0,2,4.5\n";
    /// let reader = spargo_io::Reader::new().columns(["user", "item", "rating"]).shape((2, 3));
    /// let a: spargo::Csr<f64> = reader.load_from(text.as_bytes())?.into_csr()?;
    /// assert_eq!((a.shape(), a.values().to_vec()?), ((2, 3), vec![4.5]));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn columns(mut self, columns: impl IntoIterator<Item = impl Into<Column>>) -> Self {
        self.0.columns = Some(columns.into_iter().map(Into::into).collect());
        self
    }

    /// Sets the shape of an edge list. A file of another format must have this shape.
    pub fn shape(mut self, shape: (usize, usize)) -> Self {
        self.0.shape = Some(shape);
        self
    }

    /// Says whether each edge of a list also runs the other way, whatever its comments say. A file
    /// of another format must agree.
    pub fn symmetric(mut self, symmetric: bool) -> Self {
        self.0.symmetric = Some(symmetric);
        self
    }

    /// Says that a vector is wanted, so a table is one number a line and not an edge list.
    pub fn expect_vector(mut self) -> Self {
        self.0.vector = true;
        self
    }

    /// Sets the most rows or columns, which take memory even when empty. The default is 2²⁸.
    pub fn max_dimension(mut self, most: usize) -> Self {
        self.0.limits.dimension = most.min(limits::HIGHEST);
        self
    }

    /// Sets the most entries that a file may list. The default is 2³⁴.
    pub fn max_entries(mut self, most: usize) -> Self {
        self.0.limits.entries = most.min(limits::HIGHEST);
        self
    }

    /// Sets the longest line, in bytes. The default is 2²⁰, and 2¹⁷ are always allowed.
    pub fn max_line(mut self, bytes: usize) -> Self {
        self.0.limits.line = bytes;
        self
    }

    /// Sets how many times its size compressed data may expand to, once past 32 MiB. The default
    /// is 200. Dense arrays and `.npz` matrices state their sizes, and are held to those instead.
    pub fn max_expansion(mut self, ratio: usize) -> Self {
        self.0.limits.expansion = ratio;
        self
    }

    /// Has `report` called often, with the number of bytes taken from the input so far.
    pub fn progress(self, report: impl Fn(u64) + Send + Sync + 'static) -> Self {
        self.proceed_while(move |taken| {
            report(taken);
            true
        })
    }

    /// As [`Self::progress`], and in its place, but the read fails once `report` gives false.
    pub fn proceed_while(mut self, report: impl Fn(u64) -> bool + Send + Sync + 'static) -> Self {
        self.0.progress = Some(Arc::new(report));
        self
    }

    /// Keeps one of `parts` shares of the entries, for a process that reads beside others. Each
    /// passes over the whole file. The limits on sizes, which guard one memory, grow with `parts`,
    /// unless they are set afterwards.
    #[doc(hidden)]
    pub fn share(mut self, part: usize, parts: usize) -> Self {
        assert!(part < parts, "there is no part {part} among {parts}");
        let limits = self.0.limits;
        self.0.limits.share = Share { part, parts };
        self.max_dimension(limits.dimension.saturating_mul(parts))
            .max_entries(limits.entries.saturating_mul(parts))
    }

    /// Reads a file.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Contents> {
        let path = path.as_ref();
        let mut contents = self.load_file(path).map_err(|error| error.in_file(Some(path)))?;
        contents.path = Some(path.into());
        Ok(contents)
    }

    /// Reads a stream to its end. It needs no buffering.
    pub fn load_from(&self, mut input: impl Read + Send) -> Result<Contents> {
        self.load_stream(&mut input)
    }

    fn load_file(&self, path: &Path) -> Result<Contents> {
        // Opening a pipe may wait for ever, once another process has drained it.
        if !self.0.limits.share.is_whole() && !path.metadata()?.is_file() {
            refuse!("this is not a regular file, so several processes cannot each read it");
        }
        let file = File::open(path)?;
        let size = Some(file.metadata()?).filter(|facts| facts.is_file()).map(|facts| facts.len());
        let (job, name) = (Job::new(&self.0, size), path.to_string_lossy());
        install(|| match size {
            Some(_) => recognise::load_seekable(&job, &name, &mut job.metered(file)),
            None => recognise::load(&job, &name, &mut job.metered(file), 0),
        })?
        .agreeing_with(&self.0)
    }

    fn load_stream(&self, input: &mut (dyn Read + Send)) -> Result<Contents> {
        let job = Job::new(&self.0, None);
        install(|| recognise::load(&job, "", &mut job.metered(input), 0))?.agreeing_with(&self.0)
    }
}

impl fmt::Debug for Reader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (f.debug_struct("Reader").field("dtype", &self.0.dtype))
            .field("index_base", &self.0.index_base)
            .field("columns", &self.0.columns)
            .field("shape", &self.0.shape)
            .field("symmetric", &self.0.symmetric)
            .field("limits", &self.0.limits)
            .finish_non_exhaustive()
    }
}

//! What all the layers of one read share.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use spargo::{Base, Dtype};

use super::streams::Watched;
use super::{Limits, Share};
use crate::matrix::{Values, dtype_of};
use crate::{Error, Result};

/// Compressed data may expand to this many bytes at any ratio.
const FREE_EXPANSION: u64 = 32 << 20;
/// Room for a complex value in the longest of the usual spellings.
const VALUE_BYTES: u64 = 64;

/// A column of an edge list, for [`Reader::columns`](crate::Reader::columns).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Column {
    /// Its name in the header.
    Name(String),
    /// Its position, counted from 0.
    Position(usize),
}

impl From<&str> for Column {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<usize> for Column {
    fn from(position: usize) -> Self {
        Self::Position(position)
    }
}

/// The settings of a [`Reader`](crate::Reader).
#[derive(Clone, Default)]
pub struct Options {
    pub dtype: Option<Dtype>,
    pub index_base: Option<Base>,
    pub columns: Option<Vec<Column>>,
    pub shape: Option<(usize, usize)>,
    pub symmetric: Option<bool>,
    pub vector: bool,
    pub limits: Limits,
    /// Is told the bytes taken so far, and says whether to go on.
    pub progress: Option<Arc<dyn Fn(u64) -> bool + Send + Sync>>,
}

impl Options {
    /// The columns of an edge list, or none if they are left to its header.
    pub fn stated_columns(&self) -> &[Column] {
        self.columns.as_deref().filter(|_| !self.vector).unwrap_or_default()
    }
}

pub struct Job<'a> {
    pub options: &'a Options,
    /// The input's length, if it is a file.
    size: Option<u64>,
    /// The bytes read from the input.
    taken: AtomicU64,
    /// The bytes that may come of them at any ratio.
    free: AtomicU64,
}

impl<'a> Job<'a> {
    pub(crate) fn new(options: &'a Options, size: Option<u64>) -> Self {
        Self { options, size, taken: AtomicU64::new(0), free: AtomicU64::new(FREE_EXPANSION) }
    }

    pub fn share(&self) -> Share {
        self.options.limits.share
    }

    /// The type to parse text into.
    pub fn text_dtype(&self, complex: bool) -> Result<Dtype> {
        let dtype = dtype_of(self.options.dtype.is_some_and(Dtype::is_single), complex);
        Values::check_conversion(dtype, self.options.dtype.unwrap_or(dtype)).map(|()| dtype)
    }

    /// How many items to make room for at first, if each takes `least_bytes` of the file. A
    /// header's claim counts only as far as the file's size bears it out.
    pub fn capacity(&self, claimed: usize, least_bytes: u64) -> usize {
        let whole = (self.size.unwrap_or(0) / least_bytes).min(claimed as u64) as usize;
        whole.div_ceil(self.share().parts)
    }

    /// Makes room for a dense array whose length has passed the limits. Unlike indices, its values
    /// may all be equal, and so compress at any ratio.
    pub fn expect_dense(&self, len: usize) {
        self.free.fetch_max(FREE_EXPANSION + len as u64 * VALUE_BYTES, Relaxed);
    }

    /// The input, with its bytes counted and reported.
    pub(crate) fn metered<R>(&self, input: R) -> Watched<R, impl FnMut(u64) -> Result<()>> {
        Watched::new(input, |count| {
            let taken = self.taken.fetch_add(count, Relaxed) + count;
            let goes_on = self.options.progress.iter().all(|report| report(taken));
            if goes_on { Ok(()) } else { Err(Error::interrupted()) }
        })
    }

    /// A decoder's output, held to the limit on expansion together with all else in `expanded`.
    pub(crate) fn bounded<R>(
        &self,
        decoder: R,
        expanded: &mut u64,
    ) -> Watched<R, impl FnMut(u64) -> Result<()>> {
        let limits = &self.options.limits;
        Watched::new(decoder, move |count| {
            *expanded += count;
            let most = self.taken.load(Relaxed).saturating_mul(limits.expansion as u64);
            if *expanded > most.max(self.free.load(Relaxed)) {
                Err(limits.expansion_error())
            } else {
                Ok(())
            }
        })
    }
}

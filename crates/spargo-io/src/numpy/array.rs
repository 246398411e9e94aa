//! Reading the elements of a `.npy` array, as they arrive.

use std::io::Read;
use std::ops::Range;

use super::element::Kind;
use super::header::Header;
use crate::Result;
use crate::error::refuse;
use crate::input::{Job, fill};
use crate::matrix::{Integers, Values};

/// The elements that are decoded at a time.
const BATCH: usize = 1 << 14;

/// An array whose header has been read.
pub struct Array<'a> {
    pub header: Header,
    job: &'a Job<'a>,
    input: &'a mut dyn Read,
    /// The positions of the elements that are decoded. The others are only passed over.
    kept: Range<usize>,
}

impl<'a> Array<'a> {
    pub fn open(job: &'a Job, input: &'a mut dyn Read) -> Result<Self> {
        Ok(Self { header: Header::read(input)?, job, input, kept: 0..usize::MAX })
    }

    /// Keeps only the job's share of the elements.
    pub fn shared(self) -> Self {
        Self { kept: self.job.share().stretch(self.header.len() as u64), ..self }
    }

    pub fn values(self) -> Result<Values> {
        let element = self.header.element;
        if element.kind == Kind::Text {
            refuse!("the array holds text; save it as numbers");
        }
        let len = self.job.options.limits.check_entries(self.header.len(), element.dtype(), 0)?;
        self.job.expect_dense(len);
        let mut values = Values::with_capacity(element.dtype(), self.job.capacity(len, 1))?;
        let mut parts = Vec::new();
        self.each_batch(len, |bytes| {
            parts.clear();
            element.decode_parts(bytes, &mut parts)?;
            values.extend(&parts)
        })?;
        Ok(values)
    }

    /// The caller has checked that the header's length is one to expect.
    pub fn integers(self) -> Result<Integers> {
        let (element, len) = (self.header.element, self.header.len() as usize);
        if !matches!(element.kind, Kind::Signed | Kind::Unsigned) {
            refuse!("indices must be integers, and this array holds others");
        }
        let mut integers = Integers::with_capacity(self.job.capacity(len, 1))?;
        let mut batch = Vec::new();
        self.each_batch(len, |bytes| {
            batch.clear();
            element.decode_integers(bytes, &mut batch);
            integers.extend(batch.iter().copied())
        })?;
        Ok(integers)
    }

    /// The bytes of one ASCII string.
    pub fn text(self) -> Result<Vec<u8>> {
        if self.header.element.kind != Kind::Text || self.header.len() != 1 {
            refuse!("the array should hold one string");
        }
        let mut text = Vec::new();
        self.each_batch(1, |bytes| {
            text.extend(bytes.iter().filter(|&&byte| byte != 0));
            Ok(())
        })?;
        Ok(text)
    }

    fn each_batch(self, len: usize, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (element, mut bytes) = (self.header.element, Vec::new());
        for start in (0..len).step_by(BATCH) {
            let wanted = BATCH.min(len - start) * element.bytes;
            bytes.clear();
            if fill(self.input, &mut bytes, wanted)? < wanted {
                let found = start + bytes.len() / element.bytes;
                refuse!("the array ends after {found} of its {len} elements; fetch the file again");
            }
            element.make_little_endian(&mut bytes);
            let offset =
                |at: usize| (at.saturating_sub(start).min(BATCH) * element.bytes).min(wanted);
            take(&bytes[offset(self.kept.start)..offset(self.kept.end)])?;
        }
        // Reaching the end also has an archive verify its checksum.
        if fill(self.input, &mut bytes, 1)? > 0 {
            refuse!("data follows the array's {len} elements; save one array to a file");
        }
        Ok(())
    }
}

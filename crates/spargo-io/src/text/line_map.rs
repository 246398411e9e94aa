//! Which lines held records, so that a fault found later can still name its line.

use crate::error::refuse;
use crate::{Result, memory};

/// Lines with no record may number this many, and [`SKIPPED_PER_RECORD`] more for each record.
/// So a stream of nothing but comments ends.
const FREE_SKIPPED: u64 = 1 << 22;
const SKIPPED_PER_RECORD: u64 = 16;

#[derive(Default)]
pub struct LineMap {
    len: u64,
    records: u64,
    /// A bit for each line, set if it held no record. It stops after the last such line.
    skipped: Vec<u64>,
}

impl LineMap {
    pub fn len(&self) -> u64 {
        self.len
    }

    pub fn records(&self) -> u64 {
        self.records
    }

    /// Adds `lines` lines, of which those at the positions `skipped` held no record.
    pub fn append(&mut self, lines: u32, skipped: &[u32]) -> Result<()> {
        for line in skipped.iter().map(|&at| self.len + u64::from(at)) {
            let word = (line / 64) as usize;
            let missing = word + 1 - self.skipped.len();
            memory::reserve(&mut self.skipped, missing)?;
            self.skipped.resize(word + 1, 0);
            self.skipped[word] |= 1 << (line % 64);
        }
        self.len += u64::from(lines);
        self.records += u64::from(lines) - skipped.len() as u64;
        if self.len - self.records > FREE_SKIPPED + SKIPPED_PER_RECORD * self.records {
            refuse!(
                "the blank lines and comments are past the limit of {FREE_SKIPPED}; remove them"
            );
        }
        Ok(())
    }

    /// The line, counted from 1, of the record at `position`.
    pub fn line_of(&self, position: usize) -> u64 {
        let mut before = position as u64;
        for (word, skipped) in (0..).zip(&self.skipped) {
            let mut records = (0..64).filter(|bit| skipped >> bit & 1 == 0);
            match before.checked_sub(skipped.count_zeros().into()) {
                Some(rest) => before = rest,
                None => return 64 * word + records.nth(before as usize).unwrap_or(0) + 1,
            }
        }
        64 * self.skipped.len() as u64 + before + 1
    }
}

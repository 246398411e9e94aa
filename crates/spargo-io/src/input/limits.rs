//! The limits on input, and the errors that name them.

use spargo::Dtype;

use super::Share;
use crate::matrix::size_of_value;
use crate::{Error, ErrorKind, Result, memory};

/// No limit is set above this, so that a size times a value's bytes never overflows.
pub const HIGHEST: usize = usize::MAX >> 8;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub dimension: usize,
    pub entries: usize,
    pub line: usize,
    pub expansion: usize,
    /// What is kept, and so must fit in memory.
    pub share: Share,
}

impl Default for Limits {
    /// The SuiteSparse Collection's largest matrices have 226 million rows and 11.6 billion entries.
    fn default() -> Self {
        let entries = usize::try_from(1u64 << 34).unwrap_or(HIGHEST);
        Self { dimension: 1 << 28, entries, line: 1 << 20, expansion: 200, share: Share::default() }
    }
}

impl Limits {
    pub fn check_shape(&self, rows: u64, columns: u64) -> Result<(usize, usize)> {
        let check = |count: u64, what| match usize::try_from(count) {
            Ok(count) if count <= self.dimension => Ok(count),
            _ => Err(past(&format!("{count} {what} are"), self.dimension, "", "dimension")),
        };
        Ok((check(rows, "rows")?, check(columns, "columns")?))
    }

    /// Checks that `count` values, each with this many indices, are allowed and would fit in memory.
    pub fn check_entries(&self, count: u128, dtype: Dtype, indices: usize) -> Result<usize> {
        if count > self.entries as u128 {
            return Err(past(&format!("{count} entries are"), self.entries, "", "entries"));
        }
        let bytes = count as f64 * (size_of_value(dtype) + indices * size_of::<i32>()) as f64;
        let what = || match self.share.parts {
            1 => format!("{count} entries"),
            parts => format!("each of {parts} shares of {count} entries"),
        };
        memory::check(bytes / self.share.parts as f64, what).map(|()| count as usize)
    }

    pub fn line_error(&self) -> Error {
        past("the length of the line is", self.line, " bytes", "line")
    }

    pub fn expansion_error(&self) -> Error {
        past("the compressed data expands", self.expansion, " times its size", "expansion")
    }
}

fn past(what: &str, limit: usize, unit: &str, option: &str) -> Error {
    let cause = format!(
        "{what} past the limit of {limit}{unit}; if the file is sound, raise `max_{option}`"
    );
    Error::new(ErrorKind::Limit, cause)
}

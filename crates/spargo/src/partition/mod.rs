//! A matrix whose rows are spread over several processes: who owns what, and who needs what.
//! Messages go through the caller's [`Network`], so it serves MPI, threads and any other transport.

mod halo;
mod network;
mod operator;
mod regrouping;
mod side;
mod split;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use self::halo::Halo;
use self::network::Stretch;
pub use self::network::{Network, Processes};
pub use self::operator::operator;
pub use self::regrouping::{Numbered, Regrouping};
pub use self::split::Split;
use crate::base::{Error, Result};
use crate::cpu::split::by_cost;

const NAME: &str = "partition";

/// Rows or columns, cut into consecutive ranges: one for each part. A part may be empty.
///
/// ```
/// // A row of six entries, and then six rows of one.
/// let offsets = [0, 6, 7, 8, 9, 10, 11, 12];
/// let rows = spargo::Partition::balanced(7, 2, |row| offsets[row])?;
/// assert_eq!((rows.range(0), rows.range(1)), (0..1, 1..7));
/// assert_eq!(rows.owner(4), Some(1));
/// # Ok::<(), spargo::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Partition {
    bounds: Vec<usize>,
}

impl Partition {
    /// Takes where each part starts, and then where the last one ends. The bounds start at 0 and
    /// never fall.
    pub fn new(bounds: impl Into<Vec<usize>>) -> Result<Self> {
        let bounds = bounds.into();
        let cause = match (&bounds[..], bounds.windows(2).position(|pair| pair[0] > pair[1])) {
            ([] | [_], _) => "there must be at least one part".into(),
            ([first @ (1..), ..], _) => format!("the first part starts at {first}, not 0"),
            (_, Some(part)) => {
                format!("part {part} starts at {} but ends at {}", bounds[part], bounds[part + 1])
            }
            _ => return Ok(Self { bounds }),
        };
        Err(Error::InvalidArgument { operation: NAME, cause })
    }

    /// Cuts `len` rows into parts of about equally many entries: none has more than the mean,
    /// rounded up, and one row. If there are no entries, the parts have equally many rows.
    ///
    /// `entries_before(row)` never falls, as row offsets do. It is asked of about
    /// 2·`parts`·log₂(`len`) rows up to `len`, which depend on nothing but its answers. So it may be
    /// a sum over processes that each hold some of the entries.
    pub fn balanced(
        len: usize,
        parts: usize,
        entries_before: impl Fn(usize) -> usize,
    ) -> Result<Self> {
        let ranges = match entries_before(len) {
            0 => by_cost(len, parts, &|row| row),
            _ => by_cost(len, parts, &entries_before),
        };
        Self::new(ranges.iter().map(|range| range.start).chain([len]).collect::<Vec<_>>())
    }

    /// The number of parts.
    pub fn parts(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Where each part starts, and then where the last one ends.
    pub fn bounds(&self) -> &[usize] {
        &self.bounds
    }

    /// What a part owns.
    ///
    /// # Panics
    ///
    /// If there is no such part.
    pub fn range(&self, part: usize) -> Range<usize> {
        self.bounds[part]..self.bounds[part + 1]
    }

    /// The part that owns a row or column, unless that is past the end.
    pub fn owner(&self, index: usize) -> Option<usize> {
        let part = self.bounds.partition_point(|&start| start <= index) - 1;
        (part < self.parts()).then_some(part)
    }

    /// The first of so many parts has everything.
    pub(crate) fn first_of(parts: usize, len: usize) -> Self {
        Self { bounds: (0..=parts).map(|part| if part == 0 { 0 } else { len }).collect() }
    }

    /// The same cuts in other units. `convert` keeps 0 and the order.
    pub(crate) fn map(&self, convert: impl Fn(usize) -> usize) -> Self {
        Self { bounds: self.bounds.iter().copied().map(convert).collect() }
    }

    /// The rows of all parts.
    pub(crate) fn total(&self) -> usize {
        self.bounds[self.parts()]
    }

    /// The number of parts that are not empty.
    pub(crate) fn holders(&self) -> usize {
        self.bounds.windows(2).filter(|own| own[0] < own[1]).count()
    }

    /// Each part that owns some of these ascending items, and where those are among them.
    fn stretches(&self, items: &[usize]) -> Vec<Stretch> {
        let before = |bound: usize| items.partition_point(|&item| item < bound);
        let stretches = self.bounds.windows(2).map(|own| before(own[0])..before(own[1]));
        stretches.enumerate().filter(|(_, stretch)| !stretch.is_empty()).collect()
    }
}

//! Which rows or columns are wanted, and checking that.

use std::ops::Range;

use super::picked::{List, Picked};
use super::{cpu, gpu};
use crate::base::{Base, Error, Indices, Result, check_fit};
use crate::device::{Device, Slice, Vector};

/// Some of a matrix's rows, or of its columns, counted from 0. They may come in any order, and repeat.
///
/// A range converts to one, as do `..` for all and a reference to any array of `i64`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Pick<'a> {
    /// Each in turn.
    All,
    /// Those at equal distances.
    Steps {
        /// The first.
        start: usize,
        /// From one to the next.
        step: isize,
        /// How many there are.
        len: usize,
    },
    /// Those in an array on the matrix's device. A negative one counts from the end, as in numpy.
    List(Slice<'a, i64>),
}

impl From<std::ops::RangeFull> for Pick<'_> {
    fn from(_: std::ops::RangeFull) -> Self {
        Self::All
    }
}

impl From<Range<usize>> for Pick<'_> {
    fn from(range: Range<usize>) -> Self {
        Self::Steps { start: range.start, step: 1, len: range.len() }
    }
}

impl<'a, A> From<&'a A> for Pick<'a>
where
    &'a A: Into<Slice<'a, i64>>,
{
    fn from(list: &'a A) -> Self {
        Self::List(list.into())
    }
}

impl<'a> Pick<'a> {
    /// Checks the pick against the `count` rows or columns that are called `what`.
    pub(crate) fn checked<X: Indices>(
        self,
        device: &Device,
        what: &str,
        count: usize,
    ) -> Result<Picked<X>> {
        match self {
            Self::All => Ok(Picked::Range(0..count)),
            Self::Steps { len: 0, .. } => Ok(Picked::Range(0..0)),
            Self::Steps { start, step: 1, len } if start < count && len <= count - start => {
                Ok(Picked::Range(start..start + len))
            }
            _ => self.listed(device, what, count).map(Picked::List),
        }
    }

    /// As [`checked`](Self::checked), but always as a list.
    pub(crate) fn listed<X: Indices>(
        self,
        device: &Device,
        what: &str,
        count: usize,
    ) -> Result<List<X>> {
        let outside = |index: i128, place: usize| {
            let cause = format!("{what} {index}, at place {place}, is outside the {count} {what}s");
            Error::InvalidArgument { operation: "index", cause }
        };
        let (list, start, step, len) = match self {
            Self::All => (None, 0, 1, count),
            Self::Steps { start, step, len } => {
                for place in [0, len.saturating_sub(1)].into_iter().take(len) {
                    let index = start as i128 + step as i128 * place as i128;
                    if !(0..count as i128).contains(&index) {
                        return Err(outside(index, place));
                    }
                }
                (None, start, step, len)
            }
            Self::List(list) => {
                device.check_holds("index", "the matrix", &[("the index array", list.device())])?;
                (Some(list), 0, 0, list.len())
            }
        };
        check_fit::<X>((len, 0), 0, Base::Zero)?;
        let mut indices = Vector::unwritten(device, len)?;
        let to = indices.as_mut_slice();
        let (stray, ascends) = match device.as_gpu() {
            Some(gpu) => gpu::resolve::<X>(gpu, list, (start, step), count, to)?,
            None => cpu::resolve(list.map(|list| list.host()), (start, step), count, to.host()),
        };
        match list.zip(stray) {
            Some((list, at)) => Err(outside(list.slice(at..at + 1).to_vec()?[0].into(), at)),
            None => Ok(List { indices, ascends }),
        }
    }
}

//! One part's rows, arranged so that most of a product needs nothing from the other parts.

use std::ops::Range;

use super::{NAME, Partition};
use crate::base::{Base, Error, I32, Index, Indices, Result, Scalar, check_fit};
use crate::cpu::memory::{reserve, zeroed};
use crate::device::{Device, Vector};
use crate::format::{Csr, Pattern};

/// One part's rows, split by who owns their columns, with the lists of what a product exchanges.
///
/// The part's share of A·x is `inner` times its own items of x, which can be computed while the
/// others' items are on their way. `outer` times those is then added to the rows of the `border`.
///
/// ```
/// use spargo::{Csr, I64, Partition, Split, spmv};
///
/// // Rows 2 and 3 of a 4×4 second difference, with columns numbered as in the whole.
/// let (offsets, columns) = (vec![0, 3, 5], vec![1, 2, 3, 2, 3]);
/// let rows = Csr::<f64, I64>::new((2, 4), offsets, columns, vec![-1.0, 2.0, -1.0, -1.0, 2.0])?;
/// let split: Split<f64> = Split::new(&rows, &Partition::new([0, 2, 4])?, 1)?;
///
/// // Part 0 is told once that x[1] is wanted here, and then sends it for each product.
/// assert_eq!((&split.sources[..], &split.ghosts[..]), (&[(0, 0..1)][..], &[1][..]));
/// let (own, received) = ([30.0, 40.0], [20.0]);
///
/// let (mut y, mut rest) = ([0.0; 2], vec![0.0; split.border.len()]);
/// spmv(spargo::Op::None, 1.0, &split.inner, &own, 0.0, &mut y)?;
/// spmv(spargo::Op::None, 1.0, &split.outer, &received, 0.0, &mut rest)?;
/// split.border.iter().zip(rest).for_each(|(&row, sum)| y[row] += sum);
/// assert_eq!(y, [0.0, 50.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
#[derive(Debug)]
#[non_exhaustive]
pub struct Split<T: Scalar, X: Indices = I32> {
    /// The entries in the part's own columns, which count from its first.
    pub inner: Csr<T, X>,
    /// The other entries, with a row for each of the `border` and a column for each of the `ghosts`.
    pub outer: Csr<T, X>,
    /// The rows that reach other parts' columns, ascending, and counted from the part's first.
    pub border: Vec<usize>,
    /// The columns that they reach, ascending, and numbered as in the whole matrix.
    pub ghosts: Vec<usize>,
    /// Each part that owns some of the `ghosts`, ascending, and where those are in that list.
    pub sources: Vec<(usize, Range<usize>)>,
}

impl<T: Scalar, X: Indices> Split<T, X> {
    /// Splits the `rows` of a `part`, which have all the columns of the whole matrix. `columns` says
    /// who owns the items of x. For a square matrix that is usually the partition of its rows.
    ///
    /// The work is done on the host, and both matrices are left on the device of `rows`. Their
    /// index types need only fit the part, so they may be narrower than those of `rows`.
    pub fn new<Y: Indices>(rows: &Csr<T, Y>, columns: &Partition, part: usize) -> Result<Self> {
        check(rows.shape(), columns, part)?;
        if rows.structure().is_mirrored() {
            let cause = "a part's rows must store all their entries, not one triangle".into();
            return Err(Error::InvalidArgument { operation: NAME, cause });
        }
        let (pattern, values) = (rows.pattern().to_device(&Device::cpu())?, rows.values());
        let (host, values, own) = (pattern.view().host(), values.to_host()?, columns.range(part));
        let is_own = |at: &usize| own.contains(&host.column(*at));

        let (mut border, mut ghosts) = (Vec::new(), Vec::new());
        for (row, entries) in host.each(0..host.count()).enumerate() {
            if !entries.clone().all(|at| is_own(&at)) {
                reserve(&mut border, 1).and(reserve(&mut ghosts, entries.len()))?;
                border.push(row);
                ghosts.extend(entries.filter(|at| !is_own(at)).map(|at| host.column(at)));
            }
        }
        let outer_nnz = ghosts.len();
        ghosts.sort_unstable();
        ghosts.dedup();
        ghosts.shrink_to_fit();

        // Both numberings ascend as the columns do, so sorted rows stay sorted.
        let is_canonical = pattern.is_canonical();
        let inner = host.each(0..host.count()).map(|entries| {
            entries.filter(is_own).map(|at| (host.column(at) - own.start, values[at]))
        });
        let outer = border.iter().map(|&row| {
            let ghost = |at| ghosts.partition_point(|&ghost| ghost < host.column(at));
            let entries = host.entries(row..row + 1).filter(|at| !is_own(at));
            entries.map(move |at| (ghost(at), at)).map(|(ghost, at)| (ghost, values[at]))
        });
        let inner = collect((host.count(), own.len()), rows.nnz() - outer_nnz, is_canonical, inner);
        let outer = collect((border.len(), ghosts.len()), outer_nnz, is_canonical, outer);
        Ok(Self {
            inner: inner?.into_device(rows.device())?,
            outer: outer?.into_device(rows.device())?,
            sources: columns.stretches(&ghosts),
            border,
            ghosts,
        })
    }

    /// The rows as one matrix, in which the columns of the `ghosts` follow the own ones, as in a
    /// [`Halo`](super::Halo).
    pub fn joined(&self) -> Result<Csr<T, X>> {
        let (rows, on_host) =
            (self.inner.shape().0, self.outer.pattern().to_device(&Device::cpu())?);
        let (border, mut offsets) = (on_host.offsets().host(), zeroed::<X::Offset>(rows + 1)?);
        for (row, offset) in offsets.iter_mut().enumerate() {
            *offset = border[self.border.partition_point(|&other| other < row)];
        }
        let (shape, columns) = ((rows, self.ghosts.len()), on_host.columns().to_vec()?);
        let pattern = Pattern::new(shape, on_host.base(), offsets, columns)?;
        let values = Vector::from_slice(self.outer.device(), self.outer.values())?;
        Csr::hstack(&[
            &self.inner,
            &Csr::from_pattern(pattern.to_device(values.device())?, values)?,
        ])
    }
}

fn check((rows, cols): (usize, usize), columns: &Partition, part: usize) -> Result<()> {
    let (parts, len) = (columns.parts(), columns.total());
    if part >= parts {
        let cause = format!("there is no part {part} among {parts}");
        return Err(Error::InvalidArgument { operation: NAME, cause });
    }
    if cols != len {
        let cause = format!("the rows are {rows}×{cols}, but the partition has {len} columns");
        return Err(Error::ShapeMismatch { operation: NAME, cause });
    }
    Ok(())
}

/// The matrix of these rows, which fill the shape and hold `nnz` entries.
fn collect<T: Scalar, X: Indices>(
    shape: (usize, usize),
    nnz: usize,
    is_canonical: bool,
    rows: impl Iterator<Item = impl Iterator<Item = (usize, T)>>,
) -> Result<Csr<T, X>> {
    check_fit::<X>(shape, nnz, Base::Zero)?;
    let (mut offsets, mut columns) = (zeroed::<X::Offset>(shape.0 + 1)?, zeroed(nnz)?);
    let (mut values, mut next) = (zeroed(nnz)?, 0);
    for (end, row) in offsets[1..].iter_mut().zip(rows) {
        for (column, value) in row {
            (columns[next], values[next]) = (X::Column::from_usize(column), value);
            next += 1;
        }
        *end = X::Offset::from_usize(next);
    }
    let pattern = Pattern::trusted(shape, Base::Zero, offsets.into(), columns.into(), is_canonical);
    Csr::from_pattern(pattern, values)
}

//! Algebraic multigrid by smoothed aggregation, after Vaněk, Mandel and Brezina.
//!
//! Smoothing quickly removes all errors but those that A takes to nearly zero, and a smaller matrix stands
//! in for A on those. Each level is made in these steps, all on the matrix's device:
//!
//! | file | step |
//! |---|---|
//! | `equilibrate` | scale the matrix to a unit diagonal |
//! | `strength`, `aggregates`, `adoption` | group the nodes along their strong links |
//! | `tentative` | cut the near-null vectors into a basis T, a piece for each group |
//! | `spectrum`, `jacobi_step` | smooth that basis, to P = (I − ω·A)·T |
//! | `galerkin` | multiply, to the next level's Pᴴ·A·P |
//!
//! Each process has some rows of each level, and a [`Halo`] that brings it the others' items. A matrix on one
//! process is the case of a halo with no ghosts.
//!
//! The set-up is in double precision. The `cycle` needs only to be roughly right, so it is usually in single.

mod adoption;
mod aggregates;
mod coarsening;
mod cycle;
mod dense;
mod equilibrate;
mod galerkin;
mod hierarchy;
mod jacobi_step;
mod launch;
mod rescale;
mod spectrum;
mod strength;
mod tentative;
#[cfg(test)]
mod tests;

use std::fmt;

use self::cycle::Cycle;
use self::hierarchy::{Hierarchy, Skeleton};
use self::rescale::Rescaling;
use super::source::{MatrixRef, Origin};
use crate::base::{Error, I32, Indices, Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::{Csr, DenseView, Layout};
use crate::operator::Operator;
use crate::ops::dense::layout::in_other_layout;
use crate::partition::Halo;

const NAME: &str = "amg";
/// Rounding a vector to single precision adds errors of every frequency. They stay small beside it, as A
/// measures them, up to about this condition number.
const MAX_GAIN_IN_SINGLE: f64 = 1e10;

/// A preconditioner whose iterations hardly grow with the size of the problem. It suits matrices like those
/// of diffusion and elasticity, and the Laplacians of graphs. For a Hermitian positive definite matrix it is so
/// too. Its levels, and so its results, have the same bits on every run on one device.
///
/// ```
/// use spargo::{Csr, Multigrid, Solver, SpmvPlan};
///
/// // Heat flow along a rod.
/// let links = (0..2000).flat_map(|i| [(i, i, 2.0), (i, i - 1, -1.0), (i, i + 1, -1.0)]);
/// let (rows, (columns, values)): (Vec<_>, (Vec<_>, Vec<_>)) =
///     links.filter(|link| (0..2000).contains(&link.1)).map(|(i, j, value)| (i, (j, value))).unzip();
/// let a: Csr<f64> = Csr::from_triplets((2000, 2000), &rows, &columns, &values)?;
///
/// let (mut m, mut x) = (Multigrid::new(&a)?, vec![0.0; 2000]);
/// let report = Solver::cg().solve_preconditioned((&SpmvPlan::new(&a)?, &a), &mut m, &vec![1.0; 2000], &mut x)?;
/// assert!(report.converged() && report.iterations < 30);
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct Multigrid<T: Scalar, X: Indices = I32> {
    origin: Origin,
    skeleton: Skeleton<T::Double, X>,
    ready: Ready<T, X>,
}

/// All that depends on the values.
struct Ready<T: Scalar, X: Indices> {
    sizes: Vec<Size>,
    rescaling: Rescaling<T>,
    cycle: Precision<T, X>,
}

enum Precision<T: Scalar, X: Indices> {
    Single(Cycle<T::Single, X>),
    Double(Cycle<T::Double, X>),
}

#[derive(Clone, Copy)]
struct Size {
    rows: usize,
    nnz: usize,
    /// The processes that have some of the rows.
    holders: usize,
}

impl<T: Scalar, X: Indices> Multigrid<T, X> {
    /// For a matrix with one unknown at each node, which takes a constant vector to nearly zero.
    pub fn new<'a>(a: impl Into<MatrixRef<'a, T, X>>) -> Result<Self> {
        Self::for_nodes(a, 1, None)
    }

    /// For a matrix with `block` adjacent rows at each node. The columns of `near_null` are the vectors that
    /// it takes to nearly zero, boundaries aside: for elasticity, the motions of a rigid body. By default
    /// there is one for each row of a node, which is 1 in that row of every node.
    pub fn for_nodes<'a>(
        a: impl Into<MatrixRef<'a, T, X>>,
        block: usize,
        near_null: Option<DenseView<'_, T>>,
    ) -> Result<Self> {
        let a = a.into();
        let halo = Halo::alone(a.origin(NAME)?.len);
        Self::set_up(a, halo, block, near_null)
    }

    /// As [`for_nodes`](Self::for_nodes), for a matrix on several processes. Each gives its own rows of A, in whole
    /// nodes, and of the near-null vectors. [`update`](Self::update) and `apply` are then collective too.
    ///
    /// It takes about as many iterations as for the whole matrix. Messages are fewest if a process's rows are neighbours.
    pub fn across(
        a: &Csr<T, X>,
        halo: &Halo,
        block: usize,
        near_null: Option<DenseView<'_, T>>,
    ) -> Result<Self> {
        halo.processes().together(NAME, halo.check(NAME, a))?;
        Self::set_up(a.into(), halo.clone(), block, near_null)
    }

    pub(crate) fn set_up(
        a: MatrixRef<'_, T, X>,
        halo: Halo,
        block: usize,
        near_null: Option<DenseView<'_, T>>,
    ) -> Result<Self> {
        let (origin, processes) = (a.origin_of_rows(NAME), halo.processes());
        let (vectors, width) = processes.together(NAME, vectors(&origin, block, near_null))?;
        for (name, own) in [("rows to a node", block), ("near-null vectors", width)] {
            if processes.gather(own as u64)?.iter().any(|&other| other != own as u64) {
                let cause = format!("the processes have different numbers of {name}");
                return Err(Error::invalid_argument(NAME, cause));
            }
        }
        let mut skeleton = Skeleton::new(halo, block, vectors, width);
        Ok(Self { ready: Ready::new(&mut skeleton, a, None)?, origin, skeleton })
    }

    /// Takes new values, from a matrix that shares the first one's pattern. The aggregates and the plans of
    /// the products stay, so they should still suit the values. If it fails, nothing changes.
    pub fn update<'a>(&mut self, a: impl Into<MatrixRef<'a, T, X>>) -> Result<()> {
        let a = a.into();
        self.skeleton.halo.processes().together(NAME, self.origin.check_update(a))?;
        self.ready = Ready::new(&mut self.skeleton, a, Some(&self.ready.cycle))?;
        Ok(())
    }

    /// The rows and the entries of each level's matrix, from A's down.
    pub fn levels(&self) -> Vec<(usize, usize)> {
        self.ready.sizes.iter().map(|size| (size.rows, size.nnz)).collect()
    }

    /// The entries of all levels for each of A's, which the work of a cycle follows.
    pub fn complexity(&self) -> f64 {
        let sizes = &self.ready.sizes;
        sizes.iter().map(|size| size.nnz).sum::<usize>().max(1) as f64 / sizes[0].nnz.max(1) as f64
    }
}

impl<T: Scalar, X: Indices> Ready<T, X> {
    fn new(
        skeleton: &mut Skeleton<T::Double, X>,
        a: MatrixRef<'_, T, X>,
        earlier: Option<&Precision<T, X>>,
    ) -> Result<Self> {
        let Hierarchy { scales, levels, inverse, sizes, gain } =
            a.as_entries(&mut |a| skeleton.run(a.cast()?, T::DTYPE.epsilon()))?;
        let (single, double) = match earlier {
            Some(Precision::Single(cycle)) => (Some(cycle), None),
            Some(Precision::Double(cycle)) => (None, Some(cycle)),
            None => (None, None),
        };
        let cycle = if gain <= MAX_GAIN_IN_SINGLE {
            Precision::Single(Cycle::new(levels, inverse, single)?)
        } else {
            Precision::Double(Cycle::new(levels, inverse, double)?)
        };
        let rescaling = Rescaling::new(&scales, skeleton.halo.processes().clone())?;
        Ok(Self { sizes, rescaling, cycle })
    }
}

/// The near-null vectors by rows, and their number.
fn vectors<T: Scalar>(
    origin: &Origin,
    block: usize,
    given: Option<DenseView<'_, T>>,
) -> Result<(Vector<T::Double>, usize)> {
    let Origin { len, ref device, .. } = *origin;
    if block == 0 || !len.is_multiple_of(block) {
        return Err(Error::invalid_argument(
            NAME,
            format!("{len} rows do not make nodes of {block}"),
        ));
    }
    if i32::try_from(len).is_err() {
        return Err(Error::invalid_argument(
            NAME,
            format!("it takes fewer than 2³¹ rows, not {len}"),
        ));
    }
    let Some(given) = given else {
        if block == 1 {
            return Ok((Vector::filled(device, len, T::Double::ONE)?, 1));
        }
        let unit =
            |at: usize| T::Double::from_re_im(f64::from(at / block % block == at % block), 0.0);
        return Ok((
            Vector::from((0..len * block).map(unit).collect::<Vec<_>>()).into_device(device)?,
            block,
        ));
    };
    let (rows, width) = given.shape();
    if width == 0 {
        return Err(Error::invalid_argument(NAME, "there are no near-null vectors".into()));
    }
    if rows != len {
        let cause =
            format!("the near-null vectors are {rows}×{width}, but the matrix has {len} rows");
        return Err(Error::ShapeMismatch { operation: NAME, cause });
    }
    device.check_holds(NAME, "the matrix", &[("the near-null vectors", given.device())])?;
    // A copy in the other layout is packed, whatever the strides.
    let mut by_rows = in_other_layout(given, false)?;
    if by_rows.layout() != Layout::RowMajor {
        by_rows = in_other_layout(by_rows.view(), false)?;
    }
    Ok((by_rows.into_values().cast()?, width))
}

impl<T: Scalar, X: Indices> Operator<T> for Multigrid<T, X> {
    fn shape(&self) -> (usize, usize) {
        (self.origin.len, self.origin.len)
    }

    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        self.origin.check_vectors(x, &y)?;
        match &mut self.ready.cycle {
            Precision::Single(cycle) => self.ready.rescaling.around(cycle, x, y),
            Precision::Double(cycle) => self.ready.rescaling.around(cycle, x, y),
        }
    }
}

impl<T: Scalar, X: Indices> fmt::Display for Multigrid<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let precision =
            if matches!(self.ready.cycle, Precision::Single(_)) { "single" } else { "double" };
        let (device, complexity) = (&self.origin.device, self.complexity());
        writeln!(
            f,
            "multigrid on {device}, in {precision} precision, with operator complexity {complexity:.2}"
        )?;
        let is_alone = self.skeleton.halo.processes().is_alone();
        let last = |text: String| if is_alone { String::new() } else { format!(" {text:>10}") };
        write!(f, "level {:>12} {:>14}{}", "rows", "entries", last("processes".into()))?;
        let mut sizes = self.ready.sizes.iter().enumerate();
        sizes.try_for_each(|(level, size)| {
            write!(
                f,
                "\n{level:>5} {:>12} {:>14}{}",
                size.rows,
                size.nnz,
                last(size.holders.to_string())
            )
        })
    }
}

impl<T: Scalar, X: Indices> fmt::Debug for Multigrid<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Multigrid").field("levels", &self.levels()).finish_non_exhaustive()
    }
}

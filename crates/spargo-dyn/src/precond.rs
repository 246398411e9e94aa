//! Preconditioners that are made once, kept, and updated. A new kind needs a [`Recipe`] and a `Kept`.

use std::marker::PhantomData;

use spargo::{
    BlockJacobi, Device, Dtype, Error, Factorisation, Halo, IncompleteFactors, Layout, MatrixRef,
    Multigrid, Operator, Result, Scalar, SolveReport, Solver,
};

use crate::array::{Slice, SliceMut, Vector};
use crate::dense::DenseView;
use crate::dispatch::{widening, with_types};
use crate::matrix::Matrix;
use crate::origin::Origin;
use crate::pattern::Known;
use crate::view::Format;

/// Which preconditioner to make.
#[derive(Clone, Copy)]
pub enum Recipe<'a> {
    /// [`IncompleteFactors`].
    Factors(Factorisation),
    /// [`BlockJacobi`], with blocks of this size.
    BlockJacobi(usize),
    /// [`Multigrid`].
    Multigrid {
        /// The rows of a node, by default those of the matrix's own blocks.
        block: Option<usize>,
        /// The near-null vectors, in the matrix's type.
        near_null: Option<DenseView<'a>>,
        /// That of the matrix, if it is one process's rows.
        halo: Option<&'a Halo>,
    },
}

/// What a solver calls as its preconditioner, to compute y ← M·x for vectors like b.
pub type Inverse<'a> = dyn FnMut(Slice<'_>, SliceMut<'_>) -> Result<()> + 'a;

/// Any of the library's preconditioners, of any types.
pub struct Preconditioner {
    kept: Box<dyn Kept>,
    origin: Origin,
    dtype: Dtype,
    device: Device,
}

/// The rows and the entries of each level of a [`Multigrid`], and its account of itself.
pub type Levels = (Vec<(usize, usize)>, String);

trait Kept: Send {
    fn apply(&mut self, x: Slice<'_>, y: SliceMut<'_>) -> Result<()>;

    fn update(&mut self, a: &Matrix) -> Result<()>;

    fn shift(&self) -> f64 {
        0.0
    }

    fn levels(&self) -> Option<Levels> {
        None
    }
}

impl<T: Scalar, X: Known> Kept for IncompleteFactors<T, X> {
    fn apply(&mut self, x: Slice<'_>, y: SliceMut<'_>) -> Result<()> {
        Operator::apply(self, x.typed("x")?, y.typed("y")?)
    }

    fn update(&mut self, a: &Matrix) -> Result<()> {
        lent(a, &mut |a| Self::update(self, a))
    }

    fn shift(&self) -> f64 {
        Self::shift(self)
    }
}

impl<T: Scalar, X: Known> Kept for BlockJacobi<T, X> {
    fn apply(&mut self, x: Slice<'_>, y: SliceMut<'_>) -> Result<()> {
        Operator::apply(self, x.typed("x")?, y.typed("y")?)
    }

    fn update(&mut self, a: &Matrix) -> Result<()> {
        lent(a, &mut |a| Self::update(self, a))
    }
}

impl<T: Scalar, X: Known> Kept for Multigrid<T, X> {
    fn apply(&mut self, x: Slice<'_>, y: SliceMut<'_>) -> Result<()> {
        Operator::apply(self, x.typed("x")?, y.typed("y")?)
    }

    fn update(&mut self, a: &Matrix) -> Result<()> {
        lent(a, &mut |a| Self::update(self, a))
    }

    fn levels(&self) -> Option<Levels> {
        Some((Self::levels(self), self.to_string()))
    }
}

/// Lends `work` the matrix in its own format.
fn lent<T: Scalar, X: Known, R>(
    a: &Matrix,
    work: &mut dyn FnMut(MatrixRef<'_, T, X>) -> Result<R>,
) -> Result<R> {
    match a.format {
        Format::Entries(_) => work((&a.csr()?).into()),
        Format::Blocks(..) => work((&a.bsr()?).into()),
    }
}

impl Preconditioner {
    /// Makes one on the matrix's device, in its type.
    pub fn new(a: &Matrix, recipe: Recipe<'_>) -> Result<Self> {
        let make = |width| {
            with_types!(a.dtype(), width, |T, X| lent::<T, X, Box<dyn Kept>>(a, &mut |a| {
                Ok(match recipe {
                    Recipe::Factors(factorisation) => Box::new(factorisation.of(a)?),
                    Recipe::BlockJacobi(size) => Box::new(BlockJacobi::new(a, size)?),
                    Recipe::Multigrid { block, near_null, halo } => {
                        let block = block.unwrap_or(a.node_rows());
                        let vectors =
                            near_null.map(|it| it.typed("the near-null vectors")).transpose()?;
                        Box::new(match (a, halo) {
                            (MatrixRef::Csr(a), Some(halo)) => {
                                Multigrid::across(a, halo, block, vectors)?
                            }
                            _ => Multigrid::for_nodes(a, block, vectors)?,
                        })
                    }
                })
            }))
        };
        let kept = match recipe {
            // One process cannot start again while the others go on.
            Recipe::Multigrid { halo: Some(_), .. } => make(a.width())?,
            _ => widening(a.width(), &make)?,
        };
        Ok(Self { kept, origin: Origin::of(a), dtype: a.dtype(), device: a.device().clone() })
    }

    /// Takes new values, from a matrix of the same pattern, format, type and device.
    pub fn update(&mut self, a: &Matrix) -> Result<()> {
        self.kept.update(&self.adopt(a)?)
    }

    /// The matrix with the pattern that was analysed, if [`update`](Self::update) would take it.
    pub fn adopt(&self, a: &Matrix) -> Result<Matrix> {
        if *a.device() != self.device {
            let cause = format!(
                "the preconditioner is on {}, but the matrix is on {}",
                self.device,
                a.device()
            );
            return Err(Error::invalid_argument("update", cause));
        }
        self.origin.adopt("update", a)
    }

    /// The shift that incomplete factors needed. It is 0 for any other kind.
    pub fn shift(&self) -> f64 {
        self.kept.shift()
    }

    /// Those of multigrid, and nothing for any other kind.
    pub fn levels(&self) -> Option<Levels> {
        self.kept.levels()
    }

    /// Computes y ← M·x, for vectors of one type. M works in its own precision, and if it is real, on the
    /// two parts of a complex vector in turn.
    pub fn apply(&mut self, x: Slice<'_>, mut y: SliceMut<'_>) -> Result<()> {
        let (len, dtype) = (x.len(), x.dtype());
        if dtype == self.dtype || self.dtype.is_complex() && !dtype.is_complex() {
            return self.kept.apply(x, y);
        }
        if dtype.is_complex() == self.dtype.is_complex() {
            let mut result = Vector::unwritten(x.device(), self.dtype, len)?;
            self.kept.apply(x.cast(self.dtype)?.as_slice(), result.as_mut_slice())?;
            return y.copy_from(result.as_slice().cast(dtype)?.as_slice());
        }
        let parts = DenseView::packed((len, 2), Layout::RowMajor, x.reinterpreted(dtype.real()))
            .in_other_layout(false)?;
        let mut results = Vector::unwritten(x.device(), dtype.real(), 2 * len)?;
        for part in [0..len, len..2 * len] {
            self.apply(parts.as_slice().slice(part.clone()), results.as_mut_slice().slice(part))?;
        }
        let paired = DenseView::packed((len, 2), Layout::ColumnMajor, results.as_slice())
            .in_other_layout(false)?;
        y.copy_from(paired.as_slice().reinterpreted(dtype))
    }
}

/// Runs a solver with the preconditioner `m`, or else with that of its settings.
pub(crate) fn run<T: Scalar>(
    solver: &mut Solver<'_>,
    a: impl Operator<T>,
    m: Option<&mut Inverse<'_>>,
    b: spargo::Slice<'_, T>,
    x: spargo::SliceMut<'_, T>,
) -> Result<SolveReport> {
    let Some(m) = m else { return solver.solve_with(a, b, x) };
    let m = &mut Typed { m, shape: a.shape(), values: PhantomData };
    solver.solve_preconditioned(a, m, b, x)
}

struct Typed<'a, 'm, T> {
    m: &'a mut Inverse<'m>,
    shape: (usize, usize),
    values: PhantomData<T>,
}

impl<T: Scalar> Operator<T> for Typed<'_, '_, T> {
    fn shape(&self) -> (usize, usize) {
        self.shape
    }

    fn apply(&mut self, x: spargo::Slice<'_, T>, y: spargo::SliceMut<'_, T>) -> Result<()> {
        (self.m)(Slice::of(x), SliceMut::of_typed(y))
    }
}

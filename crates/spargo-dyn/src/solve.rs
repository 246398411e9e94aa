//! The solvers, for a matrix or for a front end's own operator.

use std::marker::PhantomData;

use spargo::internal::{Residual, residual};
use spargo::{Device, Halo, Op, Result, Scalar, SolveReport, Solver};

use crate::array::{Slice, SliceMut, Vector};
use crate::dispatch::{Width, with_indices, with_scalar, with_types};
use crate::matrix::Matrix;
use crate::precond::{Inverse, run};
use crate::view::Format;

impl Matrix {
    /// Improves x, with `m` as the preconditioner if it is given. The product's plan is kept with the pattern.
    pub fn solve(
        &self,
        solver: &mut Solver<'_>,
        m: Option<&mut Inverse<'_>>,
        b: Slice<'_>,
        x: SliceMut<'_>,
    ) -> Result<SolveReport> {
        if self.width() == Width::I64I32 {
            return self.clone().with_width(Width::I64)?.solve(solver, m, b, x);
        }
        with_types!(self.dtype(), self.width(), |T, X| {
            let (b, x) = (b.typed::<T>("b")?, x.typed::<T>("x")?);
            if solver.chooses() && m.is_none() {
                return match self.format {
                    Format::Entries(_) => solver.choose((&self.csr::<T, X>()?).into(), b, x),
                    Format::Blocks(..) => solver.choose((&self.bsr::<T, X>()?).into(), b, x),
                };
            }
            match self.format {
                Format::Entries(_) => run(
                    solver,
                    (self.spmv_plan(Op::None)?.typed::<T, X>(), self.view().csr::<T, X>()?),
                    m,
                    b,
                    x,
                ),
                Format::Blocks(..) => run(solver, &self.bsr::<T, X>()?, m, b, x),
            }
        })
    }

    /// [`Solver::solve_across`], for one process's rows.
    pub fn solve_across(
        &self,
        solver: &mut Solver<'_>,
        halo: &Halo,
        b: Slice<'_>,
        x: SliceMut<'_>,
    ) -> Result<SolveReport> {
        with_types!(self.dtype(), self.width(), |T, X| {
            solver.solve_across(
                &self.csr::<T, X>()?,
                halo,
                None,
                b.typed::<T>("b")?,
                x.typed::<T>("x")?,
            )
        })
    }
}

/// A square [`spargo::Operator`] of b's type and length.
pub trait Operator {
    /// Computes y ← A·x. Each is the solve's x, or a vector from [`allocate`](Self::allocate).
    fn apply(&mut self, x: Slice<'_>, y: SliceMut<'_>) -> Result<()>;

    /// A copy of the main diagonal.
    fn diagonal(&mut self) -> Result<Vector>;

    /// A vector like b, which the solver alone will write.
    fn allocate(&mut self) -> Result<Vector>;

    /// The rows as two matrices, if they are known, and what the second multiplies when the first
    /// multiplies x. With them the solver computes the exact residual.
    fn entries(&mut self, x: Slice<'_>) -> Option<Result<([Matrix; 2], Vector)>>;
}

/// [`Solver::solve_with`].
pub fn solve_with(
    solver: &mut Solver<'_>,
    a: &mut dyn Operator,
    m: Option<&mut Inverse<'_>>,
    b: Slice<'_>,
    x: SliceMut<'_>,
) -> Result<SolveReport> {
    with_scalar!(b.dtype(), |T| run(
        solver,
        Typed::<T> { a, len: b.len(), values: PhantomData },
        m,
        b.typed("b")?,
        x.typed("x")?
    ))
}

struct Typed<'a, T> {
    a: &'a mut dyn Operator,
    len: usize,
    values: PhantomData<T>,
}

impl<T: Scalar> spargo::Operator<T> for Typed<'_, T> {
    fn shape(&self) -> (usize, usize) {
        (self.len, self.len)
    }

    fn apply(&mut self, x: spargo::Slice<'_, T>, y: spargo::SliceMut<'_, T>) -> Result<()> {
        self.a.apply(Slice::of(x), SliceMut::of_typed(y))
    }

    fn diagonal(&mut self) -> Result<spargo::Vector<T>> {
        self.a.diagonal()?.typed("the diagonal")
    }

    fn allocate(&mut self, _: &Device, _: usize) -> Result<spargo::Vector<T>> {
        self.a.allocate()?.typed("the operator's vector")
    }

    fn residual(
        &mut self,
        b: spargo::Slice<'_, T>,
        x: spargo::Slice<'_, T>,
        out: Residual<'_, T>,
    ) -> Option<Result<()>> {
        Some(self.a.entries(Slice::of(x))?.and_then(|([inner, outer], ghosts)| {
            with_indices!(inner.width().max(outer.width()), |X| {
                let (inner, outer, ghosts) = (
                    inner.bsr::<T, X>()?,
                    outer.bsr::<T, X>()?,
                    ghosts.as_slice().typed("the ghosts")?,
                );
                residual(b, ((inner.view(), x), Some((outer.view(), ghosts))), out)
            })
        }))
    }
}

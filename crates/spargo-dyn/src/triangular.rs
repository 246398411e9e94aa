//! Triangular solves by a plan, and the in-place phases that the C interface needs.

use std::sync::Arc;

use spargo::internal::{self, Operands, Reading, Rules};
use spargo::{Dtype, Op, Result, Structure, Triangle};

use crate::array::{Coefficient, SliceMut};
use crate::dense::{DenseView, DenseViewMut};
use crate::dispatch::{Width, with_indices, with_types};
use crate::matrix::Matrix;
use crate::origin::Origin;
use crate::pattern::{Known, Pattern, PatternView, Plan};
use crate::view::{Format, MatrixView};

/// A [`spargo::TriangularPlan`] for matrices of one value type, in any format.
pub struct TriangularPlan {
    typed: Plan,
    dtype: Dtype,
    origin: Origin,
    /// That of all the entries which the matrix stands for.
    entries: Pattern,
}

impl TriangularPlan {
    /// Plans solves with op of a triangle of A, in A's type.
    pub fn new(a: &Matrix, triangle: Triangle, op: Op) -> Result<Self> {
        let entries = stored_whole(a)?;
        let typed: Result<Plan> = with_types!(a.dtype(), entries.width(), |T, X| {
            Ok(Arc::new(spargo::TriangularPlan::with_op(&entries.csr::<T, X>()?, triangle, op)?))
        });
        Ok(Self {
            typed: typed?,
            dtype: a.dtype(),
            origin: Origin::of(a),
            entries: entries.pattern,
        })
    }

    /// Solves for each column of B, and waits for that.
    pub fn solve(&self, a: &Matrix, b: DenseView<'_>, x: DenseViewMut<'_>) -> Result<()> {
        let a = stored_whole(&self.origin.adopt("triangular solve", a)?)?;
        let a = Matrix { pattern: self.entries.clone(), ..a };
        with_types!(self.dtype, a.width(), |T, X| {
            let plan: &spargo::TriangularPlan<T, X> =
                self.typed.downcast_ref().expect("it has its tags' types");
            plan.solve_columns(&a.csr()?, b.typed::<T>("b")?, x.typed::<T>("x")?)
        })
    }
}

fn stored_whole(a: &Matrix) -> Result<Matrix> {
    match a.format {
        Format::Entries(Structure::General | Structure::Triangular) => Ok(a.clone()),
        _ => a.to_general(),
    }
}

/// The analysis of a triangle of borrowed arrays, which serves values of any type. Clones share it.
#[derive(Clone)]
pub struct Substitution {
    typed: Plan,
    width: Width,
}

impl Substitution {
    /// Analyses a triangle, named before any transposition, and waits for that.
    pub fn new(a: PatternView<'_>, is_lower: bool, is_transposed: bool) -> Result<Self> {
        let typed: Plan = with_indices!(a.width(), |X| {
            Arc::new(internal::Substitution::new(X::of_view(a)?, is_lower, is_transposed)?)
        });
        Ok(Self { typed, width: a.width() })
    }

    /// The first row that has no diagonal entry.
    pub fn first_absent(&self) -> Option<usize> {
        with_indices!(self.width, |X| self.typed::<X>().first_absent())
    }

    /// Whether these are the arrays that were analysed.
    pub fn is_of(&self, a: PatternView<'_>) -> bool {
        with_indices!(self.width, |X| X::of_view(a).is_ok_and(|a| self.typed::<X>().is_of(a)))
    }

    /// Queues X ← α·op(A)⁻¹·B, where X holds B unless that is given. The one word of `bad_row` is lowered
    /// to the first row whose pivot is zero or absent.
    pub fn solve(
        &self,
        (a, reading): (MatrixView<'_>, Reading),
        alpha: Coefficient<'_>,
        b: Option<DenseView<'_>>,
        x: DenseViewMut<'_>,
        bad_row: spargo::SliceMut<'_, u64>,
    ) -> Result<()> {
        with_types!(a.dtype(), self.width, |T, X| {
            let (alpha, b, x) =
                (alpha.typed("alpha")?, b.map(|b| b.typed("b")).transpose()?, x.typed("x")?);
            self.typed::<X>().run(a.csr::<T, X>()?, Operands { alpha, b, x, reading, bad_row })
        })
    }

    /// Queues a factorisation in place. This is the analysis of the plain lower triangle.
    pub fn factor(
        &self,
        (pattern, values): (PatternView<'_>, SliceMut<'_>),
        rules: Rules,
        bad_row: spargo::SliceMut<'_, u64>,
    ) -> Result<()> {
        with_types!(values.as_slice().dtype(), self.width, |T, X| {
            let matrix = (X::of_view(pattern)?, values.typed::<T>("the matrix")?);
            internal::factor_in_place(self.typed::<X>(), matrix, rules, bad_row)
        })
    }

    fn typed<X: Known>(&self) -> &internal::Substitution<X> {
        self.typed.downcast_ref().expect("it has its tag's types")
    }
}

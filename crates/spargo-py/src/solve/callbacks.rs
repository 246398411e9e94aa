//! An operator and a global sum that are written in Python. They run on the calling thread.

use pyo3::prelude::*;
use spargo::{Error, Result, SolveReport, Solver};
use spargo_dyn::{Inverse, Operator, Slice, SliceMut, Vector, solve_with};

use crate::array::Array;
use crate::error::Raised;
use crate::matrix::Matrix;

/// The attributes of `Callbacks` in `_solving/system.py`.
#[derive(FromPyObject)]
pub struct Callbacks {
    apply: Py<PyAny>,
    diagonal: Option<Array>,
    global_sum: Option<Py<PyAny>>,
    entries: Option<Py<PyAny>>,
}

impl Callbacks {
    pub fn check(&self, x: &Array) -> PyResult<()> {
        self.diagonal.iter().try_for_each(|own| own.check_packed("the diagonal", x.dtype()))
    }

    /// # Safety
    ///
    /// x has passed [`Array::check_output`] against b and against all that the callbacks read.
    pub unsafe fn solve<'a>(
        &'a self,
        solver: Solver<'a>,
        m: Option<&mut Inverse<'_>>,
        raised: &'a Raised,
        b: &Array,
        x: &Array,
    ) -> Result<SolveReport> {
        let mut solver = self.global_sum.iter().fold(solver, |solver, global_sum| {
            solver.global_sum(move |mut sums| {
                let on_host = Array::owning(sums.as_slice().to_vec()?.into());
                raised.attach(|py| global_sum.call1(py, (on_host.clone(),)).map(drop))?;
                sums.copy_from(
                    &on_host.items().numbers()?.iter().map(|sum| sum.re).collect::<Vec<_>>(),
                )
            })
        });
        let a = &mut Lender { callbacks: self, raised, arrays: vec![x.clone()] };
        // SAFETY: the caller vouches for x.
        solve_with(&mut solver, a, m, b.items(), unsafe { x.items_mut() })
    }
}

/// Owns the solver's vectors as arrays, so that Python may keep one past the solve.
struct Lender<'a> {
    callbacks: &'a Callbacks,
    raised: &'a Raised,
    /// x, and then the solver's own.
    arrays: Vec<Array>,
}

impl Lender<'_> {
    fn array(&self, items: Slice<'_>) -> Array {
        let is_it = |array: &&Array| items.is_empty() || array.items().as_ptr() == items.as_ptr();
        self.arrays
            .iter()
            .find(is_it)
            .expect("the solver applies only x and what it allocated")
            .clone()
    }
}

impl Operator for Lender<'_> {
    fn apply(&mut self, x: Slice<'_>, y: SliceMut<'_>) -> Result<()> {
        let arrays = (self.array(x), self.array(y.as_slice()));
        self.raised.attach(|py| self.callbacks.apply.call1(py, arrays).map(drop))
    }

    fn diagonal(&mut self) -> Result<Vector> {
        let missing = || Error::callback("Jacobi preconditioning needs the operator's diagonal");
        let diagonal = self.callbacks.diagonal.as_ref().ok_or_else(missing)?;
        diagonal.items().to_device(diagonal.device())
    }

    fn allocate(&mut self) -> Result<Vector> {
        let x = self.arrays[0].items();
        let array = Array::owning(Vector::zeros(x.device(), x.dtype(), x.len())?);
        self.arrays.push(array.clone());
        Ok(array.adopted())
    }

    fn entries(&mut self, x: Slice<'_>) -> Option<Result<([spargo_dyn::Matrix; 2], Vector)>> {
        let (entries, lent) = (self.callbacks.entries.as_ref()?, self.array(x));
        Some(self.raised.attach(|py| {
            let (inner, outer, ghosts): (Matrix, Matrix, Array) =
                entries.call1(py, (lent,))?.extract(py)?;
            ghosts.check_packed("the ghosts", x.dtype())?;
            Ok(([inner.inner, outer.inner], ghosts.adopted()))
        }))
    }
}

//! An operator and a global sum that are written in Python. They run on the calling thread.

use pyo3::prelude::*;
use spargo::internal::Residual;
use spargo::{
    Device, Error, Operator, Result, Scalar, Slice, SliceMut, SolveReport, Solver, Vector,
};

use crate::array::{Array, Element};
use crate::error::Raised;
use crate::matrix::Matrix;

/// The attributes of `Callbacks` in `_solvers.py`.
#[derive(FromPyObject)]
pub struct Callbacks {
    apply: Py<PyAny>,
    diagonal: Option<Array>,
    global_sum: Option<Py<PyAny>>,
    entries: Option<Py<PyAny>>,
}

impl Callbacks {
    pub fn check(&self, x: &Array) -> PyResult<()> {
        self.diagonal.iter().try_for_each(|own| own.check_packed("the diagonal", x.element()))
    }

    pub fn solve<'a, T: Scalar>(
        &'a self,
        solver: Solver<'a>,
        raised: &'a Raised,
        b: &Array,
        x: &Array,
    ) -> Result<SolveReport> {
        let solver = self.global_sum.iter().fold(solver, |solver, global_sum| {
            solver.global_sum(move |mut sums| {
                let on_host =
                    Array::owning(sums.as_slice().to_vec()?.into(), Element::of_scalar::<f64>());
                raised.attach(|py| global_sum.call1(py, (on_host.clone(),)).map(drop))?;
                sums.copy_from(on_host.items::<f64>())
            })
        });
        // SAFETY: x was checked against b, and is new to the operator.
        unsafe {
            super::run::<T>(
                solver,
                Lender { callbacks: self, raised, arrays: vec![x.clone()] },
                b,
                x,
            )
        }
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
    fn array<T: Scalar>(&self, items: Slice<'_, T>) -> Array {
        let is_it =
            |array: &&Array| items.is_empty() || array.items::<T>().as_ptr() == items.as_ptr();
        self.arrays
            .iter()
            .find(is_it)
            .expect("the solver applies only x and what it allocated")
            .clone()
    }
}

impl<T: Scalar> Operator<T> for Lender<'_> {
    fn shape(&self) -> (usize, usize) {
        let len = self.arrays[0].items::<T>().len();
        (len, len)
    }

    fn apply(&mut self, x: Slice<'_, T>, y: SliceMut<'_, T>) -> Result<()> {
        let arrays = (self.array(x), self.array(y.as_slice()));
        self.raised.attach(|py| self.callbacks.apply.call1(py, arrays).map(drop))
    }

    fn diagonal(&mut self) -> Result<Vector<T>> {
        let missing = || Error::callback("Jacobi preconditioning needs the operator's diagonal");
        let diagonal = self.callbacks.diagonal.as_ref().ok_or_else(missing)?;
        Vector::from_slice(diagonal.device(), diagonal.items())
    }

    fn residual(
        &mut self,
        b: Slice<'_, T>,
        x: Slice<'_, T>,
        out: Residual<'_, T>,
    ) -> Option<Result<()>> {
        let (entries, lent) = (self.callbacks.entries.as_ref()?, self.array(x));
        let terms = self.raised.attach(|py| {
            let (inner, outer, ghosts): (Matrix, Matrix, Array) =
                entries.call1(py, (lent.clone(),))?.extract(py)?;
            ghosts.check_packed("the ghosts", lent.element()).map(|()| (inner, outer, ghosts))
        });
        Some(terms.and_then(|(inner, outer, ghosts)| {
            Matrix::residual(b, [(&inner, x), (&outer, ghosts.items())], out)
        }))
    }

    fn allocate(&mut self, device: &Device, len: usize) -> Result<Vector<T>> {
        let array = Array::owning(Vector::<T>::zeros(device, len)?, Element::of_scalar::<T>());
        self.arrays.push(array.clone());
        Ok(array.adopted())
    }
}

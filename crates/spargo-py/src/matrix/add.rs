//! Sums, once or by a plan.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use spargo::{Complex, Csr, Dtype, Structure};

use super::pattern::{Pattern, Plan, Width, widening};
use super::{Format, Matrix};
use crate::array::Element;
use crate::dispatch::{scalar, with_types};
use crate::queue;

/// A matrix and what it is multiplied by.
type Term<'a> = (Complex<f64>, &'a Matrix);

fn check_dtype(dtype: Dtype, matrices: &[&Matrix]) -> PyResult<()> {
    match matrices.iter().find(|matrix| matrix.dtype != dtype) {
        Some(other) => {
            Err(PyTypeError::new_err(format!("add: {} values among {dtype} ones", other.dtype)))
        }
        None => Ok(()),
    }
}

pub fn once(py: Python<'_>, (alpha, a): Term<'_>, (beta, b): Term<'_>) -> PyResult<Matrix> {
    check_dtype(a.dtype, &[b])?;
    queue::run(py, a.device(), || {
        widening(a.pattern.is_wide() || b.pattern.is_wide(), |wide| {
            with_types!(a.dtype, wide, |T, X| {
                Ok(spargo::add::<T, X>(
                    scalar::<T>(alpha),
                    &a.csr()?,
                    scalar::<T>(beta),
                    &b.csr()?,
                )?
                .into())
            })
        })
    })
}

/// A [`spargo::AddPlan`] for general CSR matrices of one value type.
#[pyclass(frozen, module = "spargo._native")]
pub struct AddPlan {
    /// The plans that no thread is running; one that finds none makes another. It is locked only
    /// under the GIL, so a fork never copies it locked.
    idle: Mutex<Vec<Plan>>,
    dtype: Dtype,
    shape: (usize, usize),
    inputs: [Arc<Pattern>; 2],
    /// Every result shares this, and so its plans for products.
    pattern: Arc<Pattern>,
}

impl AddPlan {
    fn idle(&self) -> MutexGuard<'_, Vec<Plan>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl AddPlan {
    /// Plans sums of these two patterns, with values of the named type.
    #[new]
    fn new(py: Python<'_>, a: &Matrix, b: &Matrix, typestr: &str) -> PyResult<Self> {
        let dtype = Element::from_typestr(typestr)?.dtype()?;
        let (plan, pattern) = queue::run(py, a.device(), || {
            widening(a.pattern.is_wide() || b.pattern.is_wide(), |wide| {
                with_types!(dtype, wide, |T, X| {
                    let plan =
                        spargo::AddPlan::<T, X>::new(X::of(&a.pattern)?, X::of(&b.pattern)?)?;
                    let pattern = X::erase(plan.pattern().clone());
                    Ok((Box::new(plan) as Plan, pattern))
                })
            })
        })?;
        let inputs = [a.pattern.clone(), b.pattern.clone()];
        Ok(Self { idle: Mutex::new(vec![plan]), dtype, shape: a.shape, inputs, pattern })
    }

    /// αA + βB, in the values of `out` or else in new ones.
    fn run(
        &self,
        py: Python<'_>,
        alpha: Complex<f64>,
        a: &Matrix,
        beta: Complex<f64>,
        b: &Matrix,
        out: Option<&Matrix>,
    ) -> PyResult<Matrix> {
        check_dtype(self.dtype, &[a, b, out.unwrap_or(a)])?;
        for (name, matrix, planned) in [("A", a, &self.inputs[0]), ("B", b, &self.inputs[1])] {
            if !Arc::ptr_eq(&matrix.pattern, planned) {
                return Err(PyValueError::new_err(format!(
                    "add: the plan analysed another pattern than {name}'s; make a new plan, or \
                     assign the new values to the `data` of the matrix that it analysed"
                )));
            }
        }
        if let Some(out) = out {
            if !Arc::ptr_eq(&out.pattern, &self.pattern) {
                return Err(PyValueError::new_err("add: out is not a result of this plan"));
            }
            out.values.check_output("out", &[("A", &a.values), ("B", &b.values)])?;
        }
        let mut taken = self.idle().pop();
        let values = queue::run(py, a.device(), || {
            with_types!(self.dtype, self.pattern.is_wide(), |T, X| {
                let (alpha, a, beta, b) =
                    (scalar::<T>(alpha), &a.csr::<T, X>()?, scalar::<T>(beta), &b.csr::<T, X>()?);
                let plan = match &mut taken {
                    Some(plan) => plan,
                    none => none
                        .insert(Box::new(spargo::AddPlan::<T, X>::new(a.pattern(), b.pattern())?)),
                };
                let plan: &mut spargo::AddPlan<T, X> =
                    plan.downcast_mut().expect("made with these types");
                let Some(out) = out else {
                    return Ok(Matrix::from(plan.run(alpha, a, beta, b)?).values);
                };
                // Each plan knows only its own copy of the sum's pattern.
                let mut sum = Csr::from_pattern(plan.pattern().clone(), out.values.adopted())?;
                plan.run_into(alpha, a, beta, b, &mut sum).map(|()| out.values.clone())
            })
        });
        self.idle().extend(taken);
        let (format, pattern) = (Format::Entries(Structure::General), self.pattern.clone());
        Ok(Matrix { shape: self.shape, format, pattern, values: values?, dtype: self.dtype })
    }
}

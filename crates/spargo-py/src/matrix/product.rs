//! The product, with a plan that is made on first use and kept with the pattern.
#![allow(unsafe_code)]

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use spargo::{Complex, Op, Result, Scalar, Slice, SliceMut, SpmvPlan, Structure};

use super::pattern::{Plan, Width};
use super::{Format, Matrix};
use crate::array::Array;
use crate::dispatch::{scalar, with_types};
use crate::queue;

pub fn multiply(
    py: Python<'_>,
    op: Op,
    alpha: Complex<f64>,
    a: &Matrix,
    x: &Array,
    beta: Complex<f64>,
    y: &Array,
) -> PyResult<()> {
    x.check_packed("x", a.values.element())?;
    y.check_packed("y", a.values.element())?;
    y.check_output("out", &[("x", x), ("the matrix", &a.values)])?;
    let count = match (x.extents(), y.extents()) {
        ([_], [_]) => 1,
        ([xs, _], [ys, _]) if xs == ys => *xs,
        _ => return Err(PyValueError::new_err("x and y hold different numbers of vectors")),
    };
    let structure = if let Format::Entries(own) = a.format { own } else { Structure::General };
    // For real values the two transposes are one, and can share a plan.
    let op = if op == Op::ConjugateTranspose && !a.dtype.is_complex() { Op::Transpose } else { op };
    let purpose = (a.dtype, op, structure);

    let mut plan = a.pattern.take_plan(purpose);
    let result = queue::run(py, a.device(), || {
        with_types!(a.dtype, a.pattern.is_wide(), |T, X| {
            // SAFETY: y was checked against x and the values, and no array reaches the indices.
            let (xs, mut ys) = (x.items::<T>(), unsafe { y.items_mut::<T>() });
            (0..count).try_for_each(|index| {
                let part = |len| index * (len / count)..(index + 1) * (len / count);
                let (x_part, y_part) = (part(xs.len()), part(ys.len()));
                let (x, y) = (xs.slice(x_part), ys.reborrow().slice(y_part));
                multiply_one::<T, X>(&mut plan, op, scalar(alpha), a, x, scalar(beta), y)
            })
        })
    });
    if let Some(plan) = plan {
        a.pattern.return_plan(purpose, plan);
    }
    result
}

fn multiply_one<T: Scalar, X: Width>(
    plan: &mut Option<Plan>,
    op: Op,
    alpha: T,
    a: &Matrix,
    x: Slice<'_, T>,
    beta: T,
    y: SliceMut<'_, T>,
) -> Result<()> {
    if let Format::Blocks(..) = a.format {
        return spargo::bsr_spmv(op, alpha, &a.bsr::<T, X>()?, x, beta, y);
    }
    let a = &a.csr::<T, X>()?;
    let plan = match plan {
        Some(plan) => plan,
        None => plan.insert(Box::new(SpmvPlan::with_op(a, op)?)),
    };
    let plan: &mut SpmvPlan<T, X> = plan.downcast_mut().expect("a purpose fixes the plan's type");
    plan.run(alpha, a, x, beta, y)
}

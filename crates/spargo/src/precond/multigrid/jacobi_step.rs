//! The step of Jacobi's method that smooths a prolongator, and what a product with it will cost.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Program, kernel_args};

use super::launch::{launch, step_program};
use crate::algo::reduce::{narrowed, quotient, widened};
use crate::algo::row_teams::Teams;
use crate::base::{Indices, Result, Scalar};
use crate::cpu::split::{self, take};
use crate::device::{Slice, Vector};
use crate::format::{Csr, Pattern, PatternArg};
use crate::kernel::{counters, grid_striding};

static JACOBI_STEP: Program<Args> = step_program!("multigrid smoothing", "jacobi_step.cu");

kernel_args! {
    struct Args {
        a: PatternArg,
        step: PatternArg,
        values: Address as "const Value*",
        step_values: Address as "Value*",
        vector: Address as "const Value*",
        omega: f64,
        terms: Address as "u64*",
        teams: Teams,
    }
}

/// I − ω·A on `kept`, a part of A's pattern with its diagonal. The entries that are left out are lumped on
/// the diagonal, so that the product with the near-null `vector` stays the same.
pub fn jacobi_step<T: Scalar, X: Indices>(
    a: &Csr<T, X>,
    omega: f64,
    kept: &Pattern<X>,
    vector: Slice<'_, T>,
) -> Result<Csr<T, X>> {
    let mut step = Vector::unwritten(a.device(), kept.nnz())?;
    if let Some(gpu) = a.device().as_gpu() {
        let (teams, grid) = Teams::new(gpu, a.shape().0, a.nnz());
        let args = Args {
            a: a.pattern().view().into(),
            step: kept.view().into(),
            values: a.values().address(),
            step_values: step.as_mut_slice().address(),
            vector: vector.address(),
            omega,
            terms: 0,
            teams,
        };
        // SAFETY: the patterns are valid and alike in shape, and the vector has an item for each column if any entry is dropped.
        unsafe { launch::<T, X, _>(gpu, (&JACOBI_STEP, "jacobi_step"), grid, &args) }?;
        return Csr::from_pattern(kept.clone(), step);
    }

    let (rows, own_rows) = (a.pattern().view().host(), kept.view().host());
    let (values, vector, factor) = (a.values().host(), vector.host(), T::from_re_im(-omega, 0.0));
    let mut rest = step.as_mut_slice().host();
    let parts = split::evenly(rows.count(), split::part_count(a.nnz(), 4)).into_iter();
    let parts = parts.map(|part| (take(&mut rest, own_rows.entries(part.clone()).len()), part));
    split::map(parts, |(mut step, part)| {
        for (row, (entries, own)) in
            part.clone().zip(rows.each(part.clone()).zip(own_rows.each(part)))
        {
            let step = take(&mut step, own.len());
            let (mut next, mut diagonal, mut dropped) = (0, None, T::ZERO);
            for (at, column) in entries.map(|at| (at, rows.column(at))) {
                if next < own.len() && own_rows.column(own.start + next) == column {
                    step[next] = factor * values[at];
                    diagonal = if column == row { Some(next) } else { diagonal };
                    next += 1;
                } else {
                    dropped += values[at] * vector[column];
                }
            }
            // A larger lump shows only that the vector nearly vanishes here.
            let lump =
                (dropped != T::ZERO).then(|| quotient(widened(dropped), widened(vector[row])));
            let lump = lump.filter(|lump| lump.l1_norm() <= 1.0).map_or(T::ZERO, narrowed);
            diagonal.into_iter().for_each(|at| step[at] += T::ONE + factor * lump);
        }
    });
    Csr::from_pattern(kept.clone(), step)
}

/// The terms of AᵀB, for patterns with equally many rows.
pub fn count_terms<T: Scalar, X: Indices>(a: &Pattern<X>, b: &Pattern<X>) -> Result<usize> {
    let rows = a.shape().0;
    let Some(gpu) = a.device().as_gpu() else {
        let (a, b) = (a.view().host(), b.view().host());
        return Ok(a.each(0..rows).zip(b.each(0..rows)).map(|(a, b)| a.len() * b.len()).sum());
    };
    let (a, step, teams) = (a.view().into(), b.view().into(), Teams::new(gpu, rows, 0).0);
    let [terms] = counters(gpu, |terms| {
        let args = Args { a, step, values: 0, step_values: 0, vector: 0, omega: 0.0, terms, teams };
        let grid = grid_striding(gpu, rows.div_ceil(8), Teams::BLOCK);
        // SAFETY: the kernel reads only the offsets.
        unsafe { launch::<T, X, _>(gpu, (&JACOBI_STEP, "count_terms"), grid, &args) }
    })?;
    Ok(terms)
}

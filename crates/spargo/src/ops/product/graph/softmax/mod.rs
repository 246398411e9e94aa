//! The softmax of each row's entries.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Gpu, Program, kernel_args};

use super::Edges;
use super::crews::{Crews, Walk};
use super::edges::{HostEdges, shares};
use super::float::{Real, reciprocal};
use crate::base::{Error, Indices, Result};
use crate::cpu::split;
use crate::device::{Slice, SliceMut};
use crate::format::CsrView;
use crate::kernel::{ValueType, program};

const NAME: &str = "softmax";

static SOFTMAX: Program<Args> = program!(
    "softmax",
    ["portable.cuh", "search.cuh", "pattern.cuh", "warp.cuh", "long_rows.cuh"],
    ["../crews.cuh", "softmax.cu"]
);

kernel_args! {
    struct Args {
        walk: Walk,
        scores: Address as "const Real*",
        weights: Address as "Real*",
        /// One for each row.
        normalisers: Address as "Normaliser*",
    }
}

/// Writes the softmax of each row's stored values, in `f32` or `f64`, to `weights`: one for each entry.
///
/// Places that are not stored take no part, and repeated entries each do. A value of −∞ gets the weight 0,
/// even if its row has no other. On a GPU the work is queued, not awaited.
///
/// ```
/// let a: spargo::Csr<f64> = spargo::Csr::new((2, 2), vec![0, 2, 3], vec![0, 1, 1], vec![900.0, 900.0, -5.0])?;
/// let mut weights = [0.0; 3];
/// spargo::softmax(&a, &mut weights)?;
/// assert_eq!(weights, [0.5, 0.5, 1.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub fn softmax<'a, T: Real, X: Indices>(
    a: impl Into<CsrView<'a, T, X>>,
    weights: impl Into<SliceMut<'a, T>>,
) -> Result<()> {
    let a = a.into();
    if a.structure.is_mirrored() {
        return Err(Error::invalid_argument(NAME, "the matrix stores only one triangle".into()));
    }
    softmax_of(a.pattern.into(), a.values, weights.into())
}

/// [`softmax`], compiled once for all index types.
pub fn softmax_of<T: Real>(
    a: Edges<'_>,
    scores: Slice<'_, T>,
    weights: SliceMut<'_, T>,
) -> Result<()> {
    let len = Some(a.nnz());
    a.check(NAME).input("the value array", scores, len)?.output("the result", &weights, len)?;
    match a.device().as_gpu() {
        Some(gpu) => on_gpu(gpu, ValueType::of::<T>(), a, scores.address(), weights.address())?,
        None => on_cpu(a.host(), scores.host(), weights.host()),
    }
    Ok(())
}

fn on_cpu<T: Real>(a: HostEdges<'_>, scores: &[T], weights: &mut [T]) {
    let parts = a.parts(32);
    let weights = shares(&parts, weights, &|row| a.start(row));
    split::map(parts.into_iter().zip(weights), |(rows, mut rest)| {
        for row in rows {
            let scores = &scores[a.entries(row)];
            let weights = split::take(&mut rest, scores.len());
            let largest = scores.iter().fold(T::LOWEST, |a, &b| if b > a { b } else { a });
            // In single precision, the total of a hub would stop growing.
            let mut total = 0.0;
            for (weight, &score) in weights.iter_mut().zip(scores) {
                *weight = (score - largest).exp();
                total += weight.to_re_im().0;
            }
            let factor = T::of(reciprocal(total));
            weights.iter_mut().for_each(|weight| *weight = factor * *weight);
        }
    });
}

fn on_gpu(
    gpu: &Gpu,
    value: ValueType,
    a: Edges<'_>,
    scores: Address,
    weights: Address,
) -> Result<()> {
    let normalisers = gpu.allocate::<u8>(a.shape().0 * 2 * value.bytes)?;
    let args = &|walk| Args { walk, scores, weights, normalisers: normalisers.address() };
    let (crews, program) = (Crews::new(gpu, 1, 1), (&SOFTMAX, &[value.real][..]));
    // SAFETY: the arrays were checked against the pattern.
    unsafe {
        crews.run(program, a, ("total", Some(("join_total", 2 * value.bytes))), args)?;
        crews.run(program, a, ("weigh", None), args)
    }
}

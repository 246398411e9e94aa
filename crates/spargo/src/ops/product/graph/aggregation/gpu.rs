//! Aggregation on a GPU. The sum is the product's work.
#![allow(unsafe_code)]

use spargo_gpu::{Address, Gpu, Program, kernel_args};

use super::super::crews::{Crews, Walk};
use super::super::{Edges, Float};
use super::{Aggregation, Reduce};
use crate::base::{Result, Scalar};
use crate::device::{Slice, SliceMut};
use crate::format::{DenseView, DenseViewMut, Layout};
use crate::kernel::{StoredType, program};
use crate::ops::product::spmm::multiply_stored;

static AGGREGATE: Program<Args> = program!(
    "aggregate",
    [
        "portable.cuh",
        "scalar.cuh",
        "stored.cuh",
        "search.cuh",
        "pattern.cuh",
        "warp.cuh",
        "long_rows.cuh"
    ],
    ["../crews.cuh", "aggregate.cu"]
);

kernel_args! {
    #[derive(Default)]
    struct Args {
        walk: Walk,
        values: Address as "const Real*",
        x: Address as "const Pack*",
        y: Address as "Pack*",
        /// The ties, if they are wanted, or in a backward pass the gradient divided by them.
        shares: Address as "Terms*",
        to_x: Address as "Pack*",
        to_values: Address as "Real*",
        /// In a row.
        packs: usize,
        sign: f64,
    }
}

/// A walk's kernel, and unless it writes to the entries, the one that joins its states and their number of packs.
type Kernels = (&'static str, Option<(&'static str, usize)>);

pub fn forward<S: Float>(
    gpu: &Gpu,
    given: Aggregation<'_, S>,
    reduce: Reduce,
    y: SliceMut<'_, S>,
    ties: Option<SliceMut<'_, S::Accumulator>>,
) -> Result<()> {
    let Aggregation { a, values, x, width } = given;
    let kernels = match reduce {
        Reduce::Sum => {
            let x = DenseView::new((a.shape().1, width), Layout::RowMajor, x)?;
            let y = DenseViewMut::new((a.shape().0, width), Layout::RowMajor, y)?;
            let coefficients = [S::Accumulator::ONE.into(), S::Accumulator::ZERO.into()];
            let factor = (a.factor()?, values.address());
            return multiply_stored(gpu, (a.device(), None), coefficients, factor, x, y);
        }
        Reduce::Mean => ("mean", Some(("join_mean", 1))),
        Reduce::Max | Reduce::Min => ("extreme", Some(("join_extreme", 2))),
    };
    let shares = ties.map_or(0, |ties| ties.address());
    let args = Args { y: y.address(), shares, sign: reduce.sign(), ..inputs(given) };
    launch(gpu, StoredType::of::<S>(), a, width, kernels, args)
}

pub fn gradient_to_x<S: Float>(
    gpu: &Gpu,
    given: Aggregation<'_, S>,
    y: Slice<'_, S>,
    shares: Slice<'_, S::Accumulator>,
    to_x: SliceMut<'_, S>,
) -> Result<()> {
    let (y, shares, to_x) = (y.address(), shares.address(), to_x.address());
    let (args, kernels) =
        (Args { y, shares, to_x, ..inputs(given) }, ("to_x", Some(("join_to_x", 1))));
    launch(gpu, StoredType::of::<S>(), given.a, given.width, kernels, args)
}

pub fn gradient_to_values<S: Float>(
    gpu: &Gpu,
    given: Aggregation<'_, S>,
    y: Slice<'_, S>,
    shares: Slice<'_, S::Accumulator>,
    to_values: SliceMut<'_, S::Accumulator>,
) -> Result<()> {
    let (y, shares, to_values) = (y.address(), shares.address(), to_values.address());
    let args = Args { y, shares, to_values, ..inputs(given) };
    launch(gpu, StoredType::of::<S>(), given.a, given.width, ("to_values", None), args)
}

fn inputs<S: Float>(given: Aggregation<'_, S>) -> Args {
    Args { values: given.values.address(), x: given.x.address(), ..Args::default() }
}

fn launch(
    gpu: &Gpu,
    stored: StoredType,
    a: Edges<'_>,
    width: usize,
    (entry, join): Kernels,
    args: Args,
) -> Result<()> {
    let addresses = args.x | args.y | args.shares | args.to_x;
    let (defines, pack) = stored.packed((width * stored.dtype.bytes()) as u64 | addresses);
    let (packs, warp) = (width / pack, gpu.info().warp_width as usize);
    // Columns are independent, so each pack is a head. Only the gradient to a value sums across them.
    let crews = match join {
        Some(_) => Crews::new(gpu, packs, 1),
        None => Crews::new(gpu, 1, packs.min(warp)),
    };
    let join = join.map(|(entry, held)| (entry, held * pack * stored.value.bytes));
    // SAFETY: the arrays were checked against the pattern, and each state is so many `Terms`.
    unsafe {
        crews.run((&AGGREGATE, &defines), a, (entry, join), &|walk| Args { walk, packs, ..args })
    }
}

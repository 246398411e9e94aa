//! The product on a GPU. Rows are sorted by their work into queues on the card, so the host never waits
//! to learn their number.
//!
//! | a row | its pattern | its values |
//! |---|---|---|
//! | tiny | a thread merges its lists | the same thread |
//! | middling | a warp hashes its words | a warp sums in shared memory |
//! | long | a block fills a bitmap, or hashes one window of columns after another | a warp for each piece |
//! | a hub | a block fills a bitmap of all the columns | a warp for each piece and slice of lists |
//!
//! A plan finds its pattern in the same way, but then records where each term goes, and sums every row
//! by warps.
//!
//! The unsafe functions need canonical patterns, and outputs with the room that their count asks for.
#![allow(clippy::missing_safety_doc)]

mod numeric;
mod recording;
mod symbolic;
mod tasks;

pub use numeric::{fill, sum_masked};
pub use recording::Recording;
use spargo_gpu::{Define, Gpu, Grid, kernel_args};
pub use symbolic::Symbolic;

use super::Factors;
use crate::base::Indices;
use crate::format::PatternArg;
use crate::kernel::{IndexTypes, grid_striding};

/// A tiny row has at most this many lists. Each takes five or more of a thread's registers.
const LISTS: u32 = 9;
/// A smaller merge has room for this many.
const FEW_LISTS: u32 = 5;
/// And at most this many terms.
const TINY_TERMS: u32 = 96;
/// The entries of a tiny row that go through shared memory together. It divides 32.
const ROUND: u32 = 8;
/// The terms that a lane loads before it uses the first.
const STEPS: u32 = 2;

kernel_args! {
    #[derive(Default)]
    struct FactorsArg as Factors {
        a: PatternArg,
        b: PatternArg,
        d: PatternArg,
    }
}

impl<X: Indices> From<Factors<'_, X>> for FactorsArg {
    fn from(Factors { a, b, d }: Factors<'_, X>) -> Self {
        Self { a: a.into(), b: b.into(), d: d.map(Into::into).unwrap_or_default() }
    }
}

/// What every program is specialised with, and then their `own`.
fn defines<X: Indices>(own: &[Define]) -> Vec<Define> {
    let index = IndexTypes::of::<X>();
    let shared = [
        index.offset,
        index.column,
        Define::Int("LISTS", LISTS),
        Define::Int("FEW_LISTS", FEW_LISTS),
        Define::Int("TINY_TERMS", TINY_TERMS),
        Define::Int("ROUND", ROUND),
        Define::Int("STEPS", STEPS),
    ];
    [&shared, own].concat()
}

/// The grid whose warps stride over a queue of at most `len` rows.
fn grid_for_queue(gpu: &Gpu, len: usize, block: u32) -> Grid {
    grid_striding(gpu, len.saturating_mul(gpu.info().warp_width as usize), block)
}

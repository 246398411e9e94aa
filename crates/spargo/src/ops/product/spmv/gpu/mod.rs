//! The product on a GPU, and the choice of its strategy.
//!
//! A product whose columns are near each other is bound by the bytes that it streams, so the
//! analysis shortens the columns. One whose columns scatter is bound by fetching x from the far
//! cache, so the analysis brings x nearer: by slabs if rows are long, or else its most used items.
//! One that scatters is bound by its atomic additions, so blocks sum in shared memory first.
//!
//! In the basic method, a warp takes a tile of up to 32 entries a lane, and sums its rows by a
//! segmented scan of shuffles. A row may go on in the next tile, so a second kernel adds those parts,
//! in a fixed order. A transposed or symmetric product *scatters*: it makes the same walk, and adds
//! each term to y atomically.
//!
//! A plan replaces the row offsets by a bit for each entry, and if some rows are empty, one for each row.
//! It then takes the first of these strategies that suits. A product that scatters can take only the
//! second and the last two.
//!
//! - **Whole rows**, if the matrix is too small to fill the card and no row is very long. A block sums
//!   each row whole, so there is one launch. A product with no plan takes this too.
//! - **Shared-memory scatter**, if neighbouring rows reach the same columns. A block sums its tiles'
//!   terms in shared memory, and adds to y once.
//! - **Diagonal codes**, if the entries lie on at most 256 diagonals. A byte stands for each column, or
//!   half a byte for up to 16 diagonals.
//! - **Slabs**, if rows are long and sorted, and x does not fit the near cache. A block keeps a slab of
//!   x in shared memory, and sums each row's part in it.
//! - **Window codes**, if in most tiles 32 windows of 2,048 columns cover the entries. Two bytes stand
//!   for each column. If the columns scatter inside them, neighbouring tiles **share windows**: one block
//!   takes many, so that x stays in its cache.
//! - **Hot columns**, if the columns that fit shared memory hold a fifth of the entries. Their items of
//!   x stay there, or their sums if the product scatters.
//! - **Plain**, which reads the caller's columns.

mod codes;
mod coding;
mod frozen;
mod shared_scatter;
mod slabs;
mod tiled;
mod tiling;
mod whole_rows;

use codes::Coding;
pub use frozen::Frozen;
use slabs::Slabs;
use spargo_gpu::Gpu;
use tiled::{Entries, Parts, Tiled};
use tiling::{Lengths, Tiling, fills_card};
use whole_rows::WholeRows;

use super::form::{Aim, Form, Operands};
use crate::base::{Indices, Result, Scalar};
use crate::device::SliceMut;
use crate::format::{CsrView, PatternView};
use crate::kernel::ValueType;

pub enum Plan {
    WholeRows(WholeRows),
    Tiled(Tiled),
    Slabs(Box<Slabs>),
}

impl Plan {
    /// A plan for a single product, made without waiting.
    pub fn quick<T: Scalar, X: Indices>(
        gpu: &Gpu,
        pattern: PatternView<'_, X>,
        form: Form,
    ) -> Result<Self> {
        let (value, is_narrow) =
            (ValueType::of::<T>(), pattern.shape.1 <= WholeRows::MAX_UNSEEN_ROW);
        if is_narrow && !form.scatters && !fills_card(gpu, pattern) {
            return WholeRows::quick(gpu, pattern, value).map(Self::WholeRows);
        }
        let parts = Parts { tiling: Tiling::quick(gpu, pattern)?, coding: Coding::Plain };
        Tiled::new(gpu, parts, value, form).map(Self::Tiled)
    }

    pub fn analyse<T: Scalar, X: Indices>(
        gpu: &Gpu,
        pattern: PatternView<'_, X>,
        form: Form,
    ) -> Result<Self> {
        Self::choose(gpu, pattern, ValueType::of::<T>(), form)
    }

    fn choose<X: Indices>(
        gpu: &Gpu,
        pattern: PatternView<'_, X>,
        value: ValueType,
        form: Form,
    ) -> Result<Self> {
        let (lengths, is_large) = (Lengths::of(gpu, pattern)?, fills_card(gpu, pattern));
        if !is_large && !form.scatters && lengths.longest <= WholeRows::MAX_ROW {
            return WholeRows::analyse(gpu, pattern, value).map(Self::WholeRows);
        }
        let tiling = Tiling::analyse(gpu, pattern, lengths)?;
        // A caller may sort its rows later, which would spoil their codes.
        let will_stay = || if pattern.is_foreign() { tiling.is_sorted(gpu) } else { Ok(true) };
        let or_hot = |coding: Option<Coding>| match coding {
            None => coding::hot(gpu, &tiling, pattern, value),
            coding => Ok(coding),
        };
        // A smaller matrix stays in the cache, where bytes matter little.
        let coding = if !is_large || pattern.nnz() == 0 {
            None
        } else if form.scatters {
            or_hot(shared_scatter::analyse(gpu, &tiling, pattern, value)?)?
        } else if let Some(diagonal) = coding::diagonal(gpu, &tiling, pattern)? {
            let parts = Parts { tiling, coding: diagonal };
            return Tiled::new(gpu, parts, value, form).map(Self::Tiled);
        } else if pattern.shape.1 > gpu.info().shared_bytes as usize / value.bytes
            && let Some(slabs) = Slabs::analyse(gpu, pattern, value)?
        {
            if will_stay()? {
                return Ok(Self::Slabs(slabs.into()));
            }
            None
        } else {
            or_hot(coding::windowed(gpu, &tiling, pattern, value)?)?
        };
        let coding = match coding {
            Some(coding) if will_stay()? => coding,
            _ => Coding::Plain,
        };
        Tiled::new(gpu, Parts { tiling, coding }, value, form).map(Self::Tiled)
    }

    /// The matrix of this plan, frozen. A small one stays in the cache, and gains nothing.
    pub fn pack<T: Scalar, X: Indices>(
        &self,
        gpu: &Gpu,
        a: CsrView<'_, T, X>,
        aim: Aim,
    ) -> Result<Option<Frozen<X>>> {
        match self {
            Self::Tiled(plan) if fills_card(gpu, a.pattern) => Frozen::of(gpu, plan, a, aim),
            _ => Ok(None),
        }
    }

    /// Queues the product. The operands have been checked, against each other and against this plan.
    pub fn run<T: Scalar, X: Indices>(
        &self,
        gpu: &Gpu,
        operands: Operands<'_, T, X>,
        scratch: SliceMut<'_, T>,
    ) -> Result<()> {
        match self {
            Self::WholeRows(plan) => plan.run(gpu, operands),
            Self::Tiled(plan) => {
                let Operands { form, alpha, a, x, beta, y } = operands;
                let pattern = [a.pattern.offsets.address(), a.pattern.columns.address()];
                let entries = Entries { pattern, values: a.values.address(), heads: 0, form };
                plan.run(gpu, entries, [alpha, beta], (x, y), scratch)
            }
            Self::Slabs(plan) => plan.run(gpu, operands, scratch),
        }
    }

    pub fn scratch_len(&self) -> usize {
        match self {
            Self::WholeRows(_) => 0,
            Self::Tiled(plan) => plan.scratch_len(),
            Self::Slabs(plan) => plan.scratch_len(),
        }
    }

    pub fn strategy(&self) -> &'static str {
        match self {
            Self::WholeRows(_) => "whole rows",
            Self::Tiled(plan) => plan.strategy(),
            Self::Slabs(_) => "slabs",
        }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::WholeRows(plan) => plan.bytes(),
            Self::Tiled(plan) => plan.bytes(),
            Self::Slabs(plan) => plan.bytes(),
        }
    }
}

//! The phases of αAB + βD, for matrices whose indices all have 32 bits, or all 64.

use spargo::internal::phases as typed;
use spargo::{Base, Result};

use crate::array::{Slice, SliceMut};
use crate::dispatch::{with_indices, with_types};
use crate::matmul::{Factors, Product};
use crate::pattern::{Known, PatternView};

const OFFSETS: &str = "the offsets";

/// The pattern of a product, whose offsets have been counted.
#[allow(missing_docs)]
pub struct Room<'a> {
    pub base: Base,
    pub offsets: Slice<'a>,
    pub columns: SliceMut<'a>,
}

impl<'a> Room<'a> {
    fn target<T, X: Known>(self, values: *mut T) -> Result<typed::Target<'a, T, X>> {
        let columns = self.columns.typed::<X::Column>("the columns")?.as_mut_ptr();
        Ok(typed::Target {
            base: self.base,
            offsets: self.offsets.typed(OFFSETS)?,
            columns,
            values,
        })
    }
}

fn factors<X: Known>(Factors { a, b, d }: Factors<'_>) -> Result<typed::Factors<'_, X>> {
    Ok(typed::Factors { a: X::of_view(a)?, b: X::of_view(b)?, d: d.map(X::of_view).transpose()? })
}

/// Writes the offsets, and waits for the number of entries.
pub unsafe fn matmul_count(of: Factors<'_>, base: Base, offsets: SliceMut<'_>) -> Result<usize> {
    with_indices!(of.a.width(), |X| unsafe {
        let out = typed::CountOutput { base, offsets: offsets.typed(OFFSETS)? };
        typed::matmul_count::<X>(factors(of)?, out)?.wait()
    })
}

/// Writes the columns alone.
pub unsafe fn matmul_columns(of: Factors<'_>, room: Room<'_>) -> Result<()> {
    with_indices!(of.a.width(), |X| unsafe {
        typed::matmul_columns::<X>(factors(of)?, room.target(std::ptr::null_mut())?)
    })
}

/// The columns of a product's values.
pub enum Columns<'a> {
    /// They are written too.
    Wanted(Room<'a>),
    /// They are those of this pattern.
    Given(PatternView<'a>),
}

/// Writes the values.
pub unsafe fn matmul_fill(
    Product { alpha, a, b, addend }: Product<'_>,
    columns: Columns<'_>,
    values: SliceMut<'_>,
) -> Result<()> {
    with_types!(a.dtype(), a.pattern.width(), |T, X| unsafe {
        let addend = match addend {
            Some((beta, d)) => Some((beta.typed("beta")?, d.csr()?)),
            None => None,
        };
        let (alpha, mut values) = (alpha.typed("alpha")?, values.typed::<T>("the values")?);
        let product = typed::Product::<T, X> { alpha, a: a.csr()?, b: b.csr()?, addend };
        match columns {
            Columns::Wanted(room) => typed::matmul_fill(product, room.target(values.as_mut_ptr())?),
            Columns::Given(known) => typed::matmul_values(product, X::of_view(known)?, values),
        }
    })
}

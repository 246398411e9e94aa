//! Transpositions that keep their pattern.

use std::fmt;
use std::marker::PhantomData;

use super::{NAME, carrying};
use crate::algo::gather::{counting, gather};
use crate::base::{I32, Indices, Result, Scalar};
use crate::device::{Scratch, Slice, SliceMut, Vector};
use crate::format::phases::CountOutput;
use crate::format::{Csr, CsrView, Identity, Pattern, PatternView};

/// The transpose of a pattern, after which transposing a matrix only moves its values.
///
/// Every result shares the plan's [`pattern`](Self::pattern). Its rows are sorted, and an entry that
/// is repeated in A is repeated there too.
///
/// ```
/// use spargo::{Csr, TransposePlan};
///
/// let mut a: Csr<f64> = Csr::new((2, 2), vec![0, 2, 3], vec![0, 1, 0], vec![1.0, 2.0, 3.0])?;
/// let plan = TransposePlan::new(a.pattern())?;
/// let mut transposed = plan.run(&a)?;
/// a.scale_rows(&[10.0, 1.0])?;
/// plan.run_into(&a, &mut transposed)?;
/// assert_eq!(transposed.values().to_vec()?, [10.0, 3.0, 20.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct TransposePlan<T: Scalar, X: Indices = I32> {
    scratch: Scratch,
    input: Identity,
    pattern: Pattern<X>,
    /// For each entry of the transpose, its position in A.
    sources: Vector<X::Offset>,
    values: PhantomData<T>,
}

impl<T: Scalar, X: Indices> TransposePlan<T, X> {
    /// Plans the transposition of matrices with this pattern. The analysis runs on its device, and is awaited.
    pub fn new<'a>(a: impl Into<PatternView<'a, X>>) -> Result<Self> {
        let a = a.into();
        let (pattern, sources) = analyse(a)?;
        let scratch = Scratch::new::<T>(a.device(), 0)?;
        a.device().synchronize()?;
        Ok(Self { scratch, input: a.identity(), pattern, sources, values: PhantomData })
    }

    /// The pattern of the transpose.
    pub fn pattern(&self) -> &Pattern<X> {
        &self.pattern
    }

    /// For each entry of the transpose, its position in A.
    pub(crate) fn sources(&self) -> Slice<'_, X::Offset> {
        self.sources.as_slice()
    }

    /// Computes Aᵀ as a new matrix.
    pub fn run<'a>(&self, a: impl Into<CsrView<'a, T, X>>) -> Result<Csr<T, X>> {
        let (a, values) = (a.into(), Vector::unwritten(self.pattern.device(), self.pattern.nnz())?);
        let mut c = Csr::from_pattern(self.pattern.clone(), values)?.keeping(a.structure);
        self.run_into(a, &mut c).map(|()| c)
    }

    /// Overwrites the values of `c`, which has the plan's pattern and A's structure, with those of Aᵀ.
    /// As for [every plan](crate#plans), it neither allocates nor waits for a GPU, and runs on A's stream.
    pub fn run_into<'a>(&self, a: impl Into<CsrView<'a, T, X>>, c: &mut Csr<T, X>) -> Result<()> {
        let a = a.into();
        self.move_values(a, c.values_of_plan(NAME, &self.pattern, a.structure)?.on(a.device())?)
    }

    /// `to` is on A's device, and is no array of A's.
    #[allow(unsafe_code)]
    pub(crate) fn move_values(&self, a: CsrView<'_, T, X>, to: SliceMut<'_, T>) -> Result<()> {
        self.input.check(NAME, "A", a.pattern)?;
        self.scratch.admit(NAME, a.device())?;
        // SAFETY: the sources are the positions of this pattern's entries.
        unsafe { gather(self.sources.as_slice(), a.values, to) }
    }
}

/// The transposed pattern, and for each of its entries the position in A.
pub fn analyse<X: Indices>(a: PatternView<'_, X>) -> Result<(Pattern<X>, Vector<X::Offset>)> {
    let (device, base, (rows, cols)) = (a.device(), a.base, a.shape);
    let (mut offsets, mut columns) =
        (Vector::unwritten(device, cols + 1)?, Vector::unwritten(device, a.nnz())?);
    let (positions, mut sources) =
        (counting(device, a.nnz())?, Vector::unwritten(device, a.nnz())?);
    let out = CountOutput { base, offsets: offsets.as_mut_slice() };
    carrying(a, positions.as_slice(), out, columns.as_mut_slice(), sources.as_mut_slice())?;
    Ok((Pattern::trusted((cols, rows), base, offsets, columns, a.is_canonical), sources))
}

impl<T: Scalar, X: Indices> fmt::Debug for TransposePlan<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("TransposePlan")
            .field("shape", &self.pattern.shape())
            .field("nnz", &self.pattern.nnz())
            .finish()
    }
}

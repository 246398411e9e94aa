//! Products that keep their pattern.

use std::fmt;
use std::marker::PhantomData;

use super::phases::Symbolic;
use super::{Factors, NAME, Product, cpu, gpu};
use crate::base::{Error, I32, Indices, Result, Scalar};
use crate::device::{Coefficient, Scratch, SliceMut, Temporary, Vector};
use crate::format::phases::Arrays;
use crate::format::{Csr, CsrView, Pattern, PatternView, Structure};
use crate::ops::elementwise::add::Input;

/// The pattern of a product of two matrices, after which only its values are computed.
///
/// Every result shares the plan's [`pattern`](Self::pattern), so one [`SpmvPlan`](crate::SpmvPlan)
/// serves them all. Symmetric and Hermitian matrices must go through [`Csr::into_general`] first.
/// On a GPU the plan also keeps, in two bytes, where each term goes.
///
/// ```
/// use spargo::{Csr, MatmulPlan};
///
/// let mut a: Csr<f64> = Csr::new((2, 2), vec![0, 2, 3], vec![0, 1, 1], vec![1.0, 2.0, 3.0])?;
/// let plan = MatmulPlan::new(a.pattern(), a.pattern())?;
/// let mut square = plan.run(&a, &a)?;
/// a.scale_rows(&[2.0, 1.0])?;
/// plan.run_into(&a, &a, &mut square)?;
/// assert_eq!(square.values().to_vec()?, [4.0, 20.0, 9.0]);
/// # Ok::<(), spargo::Error>(())
/// ```
pub struct MatmulPlan<T: Scalar, X: Indices = I32> {
    scratch: Scratch,
    /// A, B and perhaps D.
    inputs: Vec<Input<X>>,
    pattern: Pattern<X>,
    numeric: Numeric<X>,
    values: PhantomData<T>,
}

enum Numeric<X: Indices> {
    Cpu(cpu::Layout<X>),
    Gpu(gpu::Recording),
}

impl<X: Indices> Numeric<X> {
    /// The values that its runs need room for.
    fn scratch_len<T>(&self) -> usize {
        match self {
            Self::Cpu(layout) => layout.scratch_len(),
            Self::Gpu(recording) => recording.scratch_bytes().div_ceil(size_of::<T>()),
        }
    }
}

/// The values of the operands that a run must reorder.
fn reordered_len<X: Indices>(inputs: &[Input<X>]) -> usize {
    inputs.iter().map(Input::scratch_len).sum()
}

impl<T: Scalar, X: Indices> MatmulPlan<T, X> {
    /// Plans products AB of matrices with these patterns. The analysis runs on their device, and is awaited.
    pub fn new<'a>(
        a: impl Into<PatternView<'a, X>>,
        b: impl Into<PatternView<'a, X>>,
    ) -> Result<Self> {
        Self::queued(Factors { a: a.into(), b: b.into(), d: None })?.awaited()
    }

    /// Plans αAB + βD, for [`run_add_into`](Self::run_add_into).
    pub fn with_addend<'a>(
        a: impl Into<PatternView<'a, X>>,
        b: impl Into<PatternView<'a, X>>,
        d: impl Into<PatternView<'a, X>>,
    ) -> Result<Self> {
        Self::queued(Factors { a: a.into(), b: b.into(), d: Some(d.into()) })?.awaited()
    }

    /// A plan whose analysis may still be running.
    pub(super) fn queued(given: Factors<'_, X>) -> Result<Self> {
        given.check()?;
        let (device, mut inputs) = (given.device(), Vec::new());
        for pattern in [given.a, given.b].into_iter().chain(given.d) {
            inputs.push(Input::new(pattern)?);
        }
        let factors = Factors {
            a: inputs[0].canonical(given.a),
            b: inputs[1].canonical(given.b),
            d: given.d.map(|d| inputs[2].canonical(d)),
        };
        let pattern = pattern_of(factors)?;
        let numeric = match device.as_gpu() {
            Some(gpu) => {
                // SAFETY: the factors are canonical, and the pattern is their product's.
                Numeric::Gpu(unsafe { gpu::Recording::new::<T, X>(gpu, factors, pattern.view()) }?)
            }
            None => Numeric::Cpu(cpu::Layout::new(factors, Some(pattern.view()))?),
        };
        let scratch =
            Scratch::new::<T>(device, numeric.scratch_len::<T>() + reordered_len(&inputs))?;
        Ok(Self { scratch, inputs, pattern, numeric, values: PhantomData })
    }

    pub(super) fn awaited(self) -> Result<Self> {
        self.pattern.device().synchronize().map(|()| self)
    }

    /// The pattern of the product.
    pub fn pattern(&self) -> &Pattern<X> {
        &self.pattern
    }

    /// The memory that the plan holds besides its patterns, in bytes.
    pub fn bytes(&self) -> usize {
        self.scratch.bytes()
            + match &self.numeric {
                Numeric::Cpu(layout) => layout.bytes(),
                Numeric::Gpu(recording) => recording.bytes(),
            }
    }

    /// A matrix with the plan's pattern, whose values are about to be written.
    pub(super) fn unwritten(&self) -> Result<Csr<T, X>> {
        let values = Vector::unwritten(self.pattern.device(), self.pattern.nnz())?;
        Csr::from_pattern(self.pattern.clone(), values)
    }

    /// Computes AB as a new matrix.
    pub fn run<'a>(
        &self,
        a: impl Into<CsrView<'a, T, X>>,
        b: impl Into<CsrView<'a, T, X>>,
    ) -> Result<Csr<T, X>> {
        let mut c = self.unwritten()?;
        self.run_into(a, b, &mut c).map(|()| c)
    }

    /// Overwrites the values of `c`, a general matrix with the plan's pattern, with AB. As for
    /// [every plan](crate#plans), it neither allocates nor waits for a GPU, and runs on the stream of A and B.
    pub fn run_into<'a>(
        &self,
        a: impl Into<CsrView<'a, T, X>>,
        b: impl Into<CsrView<'a, T, X>>,
        c: &mut Csr<T, X>,
    ) -> Result<()> {
        self.overwrite(Product::plain(a.into(), b.into()), ["A", "B", "D"], c)
    }

    /// The same with αAB + βD, by a plan [`with_addend`](Self::with_addend).
    pub fn run_add_into<'a>(
        &self,
        alpha: impl Into<Coefficient<'a, T>>,
        a: impl Into<CsrView<'a, T, X>>,
        b: impl Into<CsrView<'a, T, X>>,
        beta: impl Into<Coefficient<'a, T>>,
        d: impl Into<CsrView<'a, T, X>>,
        c: &mut Csr<T, X>,
    ) -> Result<()> {
        let addend = Some((beta.into(), d.into()));
        let product = Product { alpha: alpha.into(), a: a.into(), b: b.into(), addend };
        self.overwrite(product, ["A", "B", "D"], c)
    }

    /// Errors call the three operands by these `names`.
    pub(super) fn overwrite(
        &self,
        product: Product<'_, T, X>,
        names: [&str; 3],
        c: &mut Csr<T, X>,
    ) -> Result<()> {
        let sums = c.values_of_plan(NAME, &self.pattern, Structure::General)?;
        self.scratch.admit(NAME, product.a.device())?;
        self.sum(product, names, sums.on(product.a.device())?)
    }

    /// The sums are on A's device, one for each entry of the pattern, and overlap no operand.
    pub(super) fn sum<'a>(
        &self,
        given: Product<'a, T, X>,
        names: [&str; 3],
        sums: SliceMut<'_, T>,
    ) -> Result<()> {
        let device = given.a.device();
        self.scratch.admit(NAME, device)?;
        if given.addend.is_some() != (self.inputs.len() == 3) {
            let cause = if given.addend.is_some() { "AB alone" } else { "αAB + βD" };
            return Err(Error::WrongPlan {
                operation: NAME,
                cause: format!("the plan is for {cause}"),
            });
        }
        let own_len = self.numeric.scratch_len::<T>();
        let mut room =
            Temporary::new(Some(&self.scratch), device, own_len + reordered_len(&self.inputs))?;
        let (own, rest) = room.as_mut_slice().split_at(own_len);
        let (mut of_a, rest) = rest.split_at(self.inputs[0].scratch_len());
        let (mut of_b, mut of_d) = rest.split_at(self.inputs[1].scratch_len());
        let canonical = |index: usize, matrix: CsrView<'a, T, X>, room| {
            device.check_holds(NAME, names[0], &[(names[index], matrix.device())])?;
            self.inputs[index].matrix(NAME, names[index], matrix, room)
        };
        let product = Product {
            alpha: given.alpha,
            a: canonical(0, given.a, &mut of_a)?,
            b: canonical(1, given.b, &mut of_b)?,
            addend: match given.addend {
                Some((beta, d)) => Some((beta, canonical(2, d, &mut of_d)?)),
                None => None,
            },
        };
        product.check()?;
        match &self.numeric {
            Numeric::Cpu(layout) => {
                let c = self.pattern.view();
                cpu::sum(layout, product, c, cpu::Mode::Planned, own.host(), sums.host())
            }
            // SAFETY: the operands have the patterns that were recorded, and the scratch is this run's.
            Numeric::Gpu(recording) => unsafe { recording.replay(product, own, sums) }?,
        }
        Ok(())
    }
}

/// The pattern of the product of canonical factors, with A's base.
fn pattern_of<X: Indices>(factors: Factors<'_, X>) -> Result<Pattern<X>> {
    let (shape, base) = (factors.shape(), factors.a.base);
    // SAFETY: the factors are canonical, and the columns are new and sized by their count.
    let Arrays { offsets, columns, .. } = unsafe {
        let symbolic = Symbolic::new(factors)?;
        Arrays::build(factors.device(), (shape.0, base, 0), &|out| symbolic.count(out), &|target| {
            symbolic.fill_columns(target)
        })
    }?;
    Ok(Pattern::trusted(shape, base, offsets, columns, true))
}

impl<T: Scalar, X: Indices> fmt::Debug for MatmulPlan<T, X> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MatmulPlan")
            .field("shape", &self.pattern.shape())
            .field("nnz", &self.pattern.nnz())
            .finish()
    }
}

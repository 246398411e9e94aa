//! The sampled product and the layers of a graph network, on arrays that the caller owns.
//!
//! The library compiles these once for all index types, so half precision adds only two copies of each.

use spargo::internal::{self, Score, sddmm_of, softmax_of};
use spargo::{Dtype, Element, Error, Reduce, Result};

use crate::array::{Coefficient, Slice, SliceMut};
use crate::dense::DenseView;
use crate::dispatch::with_scalar;
use crate::pattern::PatternView;

/// Evaluates `$body`, a `Result`, with `$S` naming the [`spargo::Float`] of a [`Dtype`].
macro_rules! with_float {
    ($operation:literal, $dtype:expr, |$S:ident| $body:expr) => {
        with_float!(@each $operation, $dtype, $S, $body, F32: f32, F64: f64, F16: half::f16, BF16: half::bf16)
    };
    (@each $operation:literal, $dtype:expr, $S:ident, $body:expr, $($tag:ident: $type:ty),*) => {
        match $dtype {
            $(Dtype::$tag => {
                type $S = $type;
                $body
            })*
            other => Err(not_real($operation, other)),
        }
    };
}

fn not_real(operation: &'static str, dtype: Dtype) -> Error {
    Error::invalid_argument(operation, format!("it takes real floating-point numbers, not {dtype}"))
}

/// [`spargo::sddmm`]: values ← α·U\[i\]·V\[j\] + β·values, for a pattern of any index types and base.
///
/// U and V are in either layout. For the product A·B of the C interfaces, V is B
/// [transposed](crate::Dense::transposed), and a conjugate is a [copy](DenseView::in_other_layout).
pub fn sddmm(
    alpha: Coefficient<'_>,
    u: DenseView<'_>,
    v: DenseView<'_>,
    beta: Coefficient<'_>,
    pattern: PatternView<'_>,
    values: SliceMut<'_>,
) -> Result<()> {
    fn typed<S: Element>(
        [alpha, beta]: [Coefficient<'_>; 2],
        [u, v]: [DenseView<'_>; 2],
        pattern: PatternView<'_>,
        values: SliceMut<'_>,
    ) -> Result<()> {
        let coefficients = [alpha.typed("alpha")?, beta.typed("beta")?];
        let values = values.typed("the value array")?;
        sddmm_of::<S>(coefficients, u.typed("U")?, v.typed("V")?, pattern.edges(), values)
    }
    match u.values.dtype() {
        Dtype::F16 => typed::<half::f16>([alpha, beta], [u, v], pattern, values),
        Dtype::BF16 => typed::<half::bf16>([alpha, beta], [u, v], pattern, values),
        dtype => with_scalar!(dtype, |T| typed::<T>([alpha, beta], [u, v], pattern, values)),
    }
}

/// [`spargo::softmax`].
pub fn softmax(a: PatternView<'_>, scores: Slice<'_>, weights: SliceMut<'_>) -> Result<()> {
    let (a, name) = (a.edges(), "the result");
    match scores.dtype() {
        Dtype::F32 => softmax_of::<f32>(a, scores.typed("the scores")?, weights.typed(name)?),
        Dtype::F64 => softmax_of::<f64>(a, scores.typed("the scores")?, weights.typed(name)?),
        other => Err(not_real("softmax", other)),
    }
}

/// [`internal::Aggregation`], of any types.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Aggregation<'a> {
    pub a: PatternView<'a>,
    pub values: Slice<'a>,
    pub x: Slice<'a>,
    pub width: usize,
}

impl<'a> Aggregation<'a> {
    fn typed<S: spargo::Float>(self) -> Result<internal::Aggregation<'a, S>> {
        let (values, x) = (self.values.typed("the value array")?, self.x.typed("X")?);
        Ok(internal::Aggregation { a: self.a.edges(), values, x, width: self.width })
    }

    /// [`internal::Aggregation::run`].
    pub fn run(self, reduce: Reduce, y: SliceMut<'_>, ties: Option<SliceMut<'_>>) -> Result<()> {
        with_float!("aggregate", self.x.dtype(), |S| {
            let ties = ties.map(|ties| ties.typed("the ties")).transpose()?;
            self.typed::<S>()?.run(reduce, y.typed("Y")?, ties)
        })
    }

    /// [`internal::Aggregation::gradient_to_values`], or else its `gradient_to_x`, for which this is Aᵀ.
    pub fn gradient(
        self,
        is_to_values: bool,
        y: Slice<'_>,
        shares: Slice<'_>,
        to: SliceMut<'_>,
    ) -> Result<()> {
        with_float!("aggregate", self.x.dtype(), |S| {
            let (given, y, shares) =
                (self.typed::<S>()?, y.typed("Y")?, shares.typed("the gradient")?);
            match is_to_values {
                true => given.gradient_to_values(y, shares, to.typed("the result")?),
                false => given.gradient_to_x(y, shares, to.typed("the result")?),
            }
        })
    }
}

/// [`internal::Attention`], of any types.
#[derive(Clone, Copy)]
pub struct Attention<'a> {
    /// The mask.
    pub a: PatternView<'a>,
    /// The rule for the scores.
    pub score: Score,
    /// The heads, and the widths of a key and of a value.
    pub sizes: [usize; 3],
    /// The queries, the keys and the values.
    pub inputs: [Slice<'a>; 3],
}

impl<'a> Attention<'a> {
    fn typed<S: Element>(self) -> Result<internal::Attention<'a, S>> {
        let Self { a, score, sizes: [heads, key_width, width], inputs: [q, k, v] } = self;
        let (queries, keys, values) = (q.typed("Q")?, k.typed("K")?, v.typed("V")?);
        Ok(internal::Attention {
            a: a.edges(),
            score,
            heads,
            key_width,
            width,
            queries,
            keys,
            values,
        })
    }

    /// [`internal::Attention::run`].
    pub fn run(self, result: SliceMut<'_>, normalisers: SliceMut<'_>) -> Result<()> {
        with_float!("attention", self.inputs[2].dtype(), |S| {
            self.typed::<S>()?
                .run(result.typed("the result")?, normalisers.typed("the normalisers")?)
        })
    }

    /// [`internal::Attention::backward`], with the fields of [`internal::Backward`] in their order.
    pub fn backward(
        self,
        transposed: PatternView<'_>,
        [result, normalisers, gradient]: [Slice<'_>; 3],
        [to_q, to_k, to_v]: [SliceMut<'_>; 3],
    ) -> Result<()> {
        with_float!("attention", self.inputs[2].dtype(), |S| {
            let kept = internal::Backward {
                transposed: transposed.edges(),
                result: result.typed("the result")?,
                normalisers: normalisers.typed("the normalisers")?,
                gradient: gradient.typed("the gradient")?,
            };
            let name = "an input's gradient";
            self.typed::<S>()?
                .backward(kept, [to_q.typed(name)?, to_k.typed(name)?, to_v.typed(name)?])
        })
    }
}

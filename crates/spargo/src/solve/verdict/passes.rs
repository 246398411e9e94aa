//! The passes that judge a solve. `passes.cu` has their twins.

use spargo_gpu::Program;

use crate::algo::reduce::{Sums, inner, narrowed, widened};
use crate::base::{Complex, Result, Scalar, precision};
use crate::device::{Slice, SliceMut};
use crate::solve::passes::{Args, Passes, passes_program};

pub static VERDICT: Program<Args> = passes_program!("verdict", "passes.cu");

/// Sums ‖b‖², and counts the rows, the items of x that are not zero, and those of d that are.
pub fn survey<T: Scalar>(passes: &mut Passes<'_>, reads: [Slice<'_, T>; 3]) -> Result<()> {
    let [scale, ..] = passes.numbers;
    passes.run(
        (&VERDICT, "survey"),
        reads,
        [],
        #[inline(always)]
        |_, [b, x, d], []| {
            let zeros = |items: &[T]| items.iter().filter(|&&item| item == T::ZERO).count();
            Sums([
                inner(scale, b, b).re,
                b.len() as f64,
                (x.len() - zeros(x)) as f64,
                zeros(d) as f64,
            ])
        },
    )
}

/// Replaces the zeros of a diagonal preconditioner by ones, and if it must be positive, each item by its size.
pub fn mend<T: Scalar>(
    passes: &mut Passes<'_>,
    is_positive: bool,
    d: SliceMut<'_, T>,
) -> Result<()> {
    passes.numbers[0] = u8::from(is_positive).into();
    passes.run(
        (&VERDICT, "mend"),
        [],
        [d],
        #[inline(always)]
        |_, [], [d]| {
            for d in d {
                *d = match *d {
                    zero if zero == T::ZERO => T::ONE,
                    item if is_positive => T::from_re_im(widened(item).l1_norm(), 0.0),
                    item => item,
                };
            }
            Sums::default()
        },
    )
}

/// Sums the squares of r and of its errors; and with each row divided by its size, those of the
/// most that r can be, and of b.
pub fn judge<T: Scalar>(passes: &mut Passes<'_>, reads: [Slice<'_, T>; 4]) -> Result<()> {
    let scales = passes.numbers;
    passes.run(
        (&VERDICT, "judge"),
        reads,
        [],
        #[inline(always)]
        |_, [r, errors, sizes, b], []| {
            let mut scaled = [0.0; 2];
            for (((&r, &error), &size), &b) in r.iter().zip(errors).zip(sizes).zip(b) {
                let (r, error, size) = (widened(r), widened(error).re, size_of_row(size));
                let most = Complex::new(r.re.abs() + error, r.im.abs() + error);
                scaled[0] += square::<T>(most / size * scales[2]);
                scaled[1] += square::<T>(widened(b) / size * scales[3]);
            }
            Sums([
                inner(scales[0], r, r).re,
                inner(scales[1], errors, errors).re,
                scaled[0],
                scaled[1],
            ])
        },
    )
}

/// Writes each row's allowance: `per_size` times its size, but within `most` and `least`. Clears the
/// items of r that are lost in b's rounding, and sums the squares of the rest.
pub fn allot<T: Scalar>(
    passes: &mut Passes<'_>,
    [per_size, most, least]: [f64; 3],
    reads: [Slice<'_, T>; 2],
    writes: [SliceMut<'_, T>; 2],
) -> Result<()> {
    let [scale, ..] = passes.numbers;
    passes.numbers = [scale, per_size, most, least];
    passes.run(
        (&VERDICT, "allot"),
        reads,
        writes,
        #[inline(always)]
        |_, [sizes, b], [r, allowances]| {
            for (((r, allowance), &size), &b) in r.iter_mut().zip(allowances).zip(sizes).zip(b) {
                *allowance =
                    T::from_re_im((per_size * size_of_row(size)).min(most).max(least), 0.0);
                if widened(*r).l1_norm() <= precision::<T>().0 * widened(b).l1_norm() {
                    *r = T::ZERO;
                }
            }
            Sums([inner(scale, r, r).re, 0.0, 0.0, 0.0])
        },
    )
}

/// Multiplies each item by a factor of either sign, from ½ to 1 in size, that its place and the seed
/// fix. An empty source stands for ones.
pub fn jitter<T: Scalar>(
    passes: &mut Passes<'_>,
    seed: u32,
    source: Slice<'_, T>,
    target: SliceMut<'_, T>,
) -> Result<()> {
    let first = target.address() as usize;
    passes.numbers[0] = seed.into();
    passes.run(
        (&VERDICT, "jitter"),
        [source],
        [target],
        #[inline(always)]
        |_, [source], [target]| {
            let start = (target.as_ptr().addr().wrapping_sub(first) / size_of::<T>()) as u64;
            for (at, item) in target.iter_mut().enumerate() {
                let mut bits = (start + at as u64 + (u64::from(seed) << 40))
                    .wrapping_mul(0x9e37_79b9_7f4a_7c15);
                bits = (bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let size = 0.5 + (bits >> 44) as f64 / (1 << 21) as f64;
                let factor = if bits >> 43 & 1 == 0 { size } else { -size };
                *item =
                    narrowed(source.get(at).map_or(Complex::ONE, |&item| widened(item)) * factor);
            }
            Sums::default()
        },
    )
}

/// Replaces each item of `total` by `factor` times the sum of its size and that of an item of `other`, if there is one.
pub fn add_sizes<T: Scalar>(
    passes: &mut Passes<'_>,
    factor: f64,
    other: Slice<'_, T>,
    total: SliceMut<'_, T>,
) -> Result<()> {
    passes.numbers[0] = factor;
    passes.run(
        (&VERDICT, "add_sizes"),
        [other],
        [total],
        #[inline(always)]
        |_, [other], [total]| {
            for (at, item) in total.iter_mut().enumerate() {
                let other = other.get(at).map_or(0.0, |&other| widened(other).l1_norm());
                *item = T::from_re_im(factor * (widened(*item).l1_norm() + other), 0.0);
            }
            Sums::default()
        },
    )
}

/// Sums ⟨u, A·v⟩ − ⟨A·u, v⟩, and the squares of its terms.
pub fn asymmetry<T: Scalar>(
    passes: &mut Passes<'_>,
    scale: f64,
    reads: [Slice<'_, T>; 4],
) -> Result<()> {
    passes.numbers[0] = scale;
    passes.run(
        (&VERDICT, "asymmetry"),
        reads,
        [],
        #[inline(always)]
        |_, [u, av, au, v], []| {
            let term = |u: T, v: T| (widened(u) * scale).conj() * (widened(v) * scale);
            (0..u.len()).fold(Sums::default(), |sums, at| {
                let (left, right) = (term(u[at], av[at]), term(au[at], v[at]));
                sums + Sums::pair(left - right, (left.norm_sqr() + right.norm_sqr()).into())
            })
        },
    )
}

/// A row with no entries is left as it is.
#[inline(always)]
fn size_of_row<T: Scalar>(size: T) -> f64 {
    if size == T::ZERO { 1.0 } else { widened(size).re }
}

#[inline(always)]
fn square<T: Scalar>(wide: Complex<f64>) -> f64 {
    if T::DTYPE.is_complex() { wide.norm_sqr() } else { wide.re * wide.re }
}

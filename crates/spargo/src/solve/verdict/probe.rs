//! What products with random vectors tell of an operator.

use super::passes::{self, VERDICT};
use crate::base::{Result, Scalar, precision};
use crate::device::{Slice, Vector};
use crate::ops::dense::vector::axpby;
use crate::solve::method::System;

/// Stands in for [`Operator::residual`](crate::Operator::residual) where the entries cannot be seen.
///
/// Random factors keep a row's terms from cancelling. So the product with a jittered x has about the
/// size of |A|·|x|, which the rounding error follows, and that with jittered ones the size of the row.
pub fn residual<T: Scalar>(
    system: &mut System<'_, T>,
    x: Slice<'_, T>,
    errors: &mut Vector<T>,
    sizes: &mut Vector<T>,
) -> Result<()> {
    let System { a, b, r, passes, .. } = system;
    let none = b.slice(0..0);
    // One product in a large matrix would leave some rows far too small, by chance.
    for (seed, product) in [(1, &mut *sizes), (2, &mut *errors)] {
        passes::jitter(passes, seed, none, r.into())?;
        a.apply(r.as_slice(), product.into())?;
    }
    passes::add_sizes(passes, 0.5, errors.as_slice(), sizes.into())?;

    passes::jitter(passes, 3, x, r.into())?;
    a.apply(r.as_slice(), errors.into())?;
    passes::add_sizes(passes, 2.0 * precision::<T>().0, none, errors.into())?;

    a.apply(x, r.into())?;
    axpby(T::ONE, *b, -T::ONE, r)
}

/// How far A is from its adjoint, from rounding errors up to about 1, in the rows and columns where
/// the residual is. A matrix whose only unsymmetric rows are already solved does CG no harm.
/// `scale` is about 1/‖r‖.
pub fn asymmetry<T: Scalar>(system: &mut System<'_, T>, scale: f64) -> Result<f64> {
    let mut probe = |seed| -> Result<_> {
        let (mut vector, mut product) = (system.vector()?, system.vector()?);
        passes::jitter(&mut system.passes, seed, system.r.as_slice(), vector.as_mut_slice())?;
        system.a.apply(vector.as_slice(), product.as_mut_slice())?;
        Ok((vector, product))
    };
    let ((u, au), (v, av)) = (probe(4)?, probe(5)?);
    passes::asymmetry(&mut system.passes, scale, [&u, &av, &au, &v].map(Vector::as_slice))?;
    let sums = system.passes.sums(&VERDICT)?;
    Ok(sums.first().norm() / sums.second().re.sqrt())
}

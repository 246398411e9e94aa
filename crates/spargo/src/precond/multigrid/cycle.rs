//! The V-cycle, in the precision that it was given.

use std::f64::consts::PI;

use super::hierarchy;
use crate::base::{Indices, Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::format::Csr;
use crate::ops::dense::vector::axpby;
use crate::ops::product::frozen::Frozen;
use crate::ops::product::spmv::{Op, SpmvPlan};

/// Smoothing must not magnify any error, so it allows for an estimate that is this much too low.
const MARGIN: f64 = 1.1;

pub struct Cycle<T: Scalar, X: Indices> {
    levels: Vec<Level<T, X>>,
    inverse: Option<Planned<T, X>>,
    /// For each level, the right-hand side and the solution.
    vectors: Vec<[Vector<T>; 2]>,
}

struct Level<T: Scalar, X: Indices> {
    a: Frozen<T, X>,
    /// The polynomial in A that stands for its inverse, from the constant term up.
    smoother: [T; 3],
    transfers: Option<[Planned<T, X>; 2]>,
    spare: Vector<T>,
    /// How often it calls on the next level.
    visits: usize,
}

struct Planned<T: Scalar, X: Indices>(SpmvPlan<T, X>, Csr<T, X>);

impl<T: Scalar, X: Indices> Planned<T, X> {
    fn of<S: Scalar>(a: &Csr<S, X>) -> Result<Self> {
        let a = a.cast()?;
        Ok(Self(SpmvPlan::new(&a)?, a))
    }

    /// y ← A·x + β·y
    fn run(&self, x: &Vector<T>, beta: T, y: &mut Vector<T>) -> Result<()> {
        self.0.run(T::ONE, &self.1, x, beta, y)
    }
}

impl<T: Scalar, X: Indices> Cycle<T, X> {
    pub fn new<S: Scalar>(
        given: Vec<hierarchy::Level<S, X>>,
        inverse: Option<Csr<S, X>>,
    ) -> Result<Self> {
        let (mut levels, mut vectors, is_deep) = (Vec::new(), Vec::new(), given.len() > 3);
        let like = |a: &Csr<S, X>| Vector::unwritten(a.device(), a.shape().0);
        for hierarchy::Level { a, radius, transfers } in given {
            let transfers = match transfers {
                Some([p, r]) => Some([Planned::of(&p)?, Planned::of(&r)?]),
                None => None,
            };
            let degree = if levels.is_empty() { 2 } else { 3 };
            let smoother = chebyshev(degree, MARGIN * radius).map(|real| T::from_re_im(real, 0.0));
            vectors.push([like(&a)?, like(&a)?]);
            // Each level of a deep hierarchy loses a little. A second visit to the third, which is small,
            // makes up for most of that.
            let visits = if levels.len() == 1 && is_deep { 2 } else { 1 };
            levels.push(Level {
                visits,
                spare: like(&a)?,
                a: a.cast()?.freeze()?,
                smoother,
                transfers,
            });
        }
        if let Some(inverse) = &inverse {
            vectors.push([like(inverse)?, like(inverse)?]);
        }
        Ok(Self { levels, inverse: inverse.as_ref().map(Planned::of).transpose()?, vectors })
    }

    /// Where the right-hand side goes.
    pub fn input(&mut self) -> SliceMut<'_, T> {
        self.vectors[0][0].as_mut_slice()
    }

    /// Gives the solution, and spends the right-hand side. It neither allocates nor waits.
    pub fn run(&mut self) -> Result<Slice<'_, T>> {
        visit(&mut self.levels, self.inverse.as_ref(), &mut self.vectors)?;
        Ok(self.vectors[0][1].as_slice())
    }
}

fn visit<T: Scalar, X: Indices>(
    levels: &mut [Level<T, X>],
    inverse: Option<&Planned<T, X>>,
    vectors: &mut [[Vector<T>; 2]],
) -> Result<()> {
    let ([b, x], coarser_vectors) = vectors.split_first_mut().expect("each level has its vectors");
    let Some((level, coarser)) = levels.split_first_mut() else {
        return inverse.expect("the last level with transfers has one below it").run(b, T::ZERO, x);
    };
    level.smooth(b, T::ZERO, x)?;
    for [p, r] in level.transfers.iter().cycle().take(level.visits) {
        axpby(T::ONE, &*b, T::ZERO, &mut level.spare)?;
        level.a.spmv(Op::None, -T::ONE, &*x, T::ONE, &mut level.spare)?;
        r.run(&level.spare, T::ZERO, &mut coarser_vectors[0][0])?;
        visit(coarser, inverse, coarser_vectors)?;
        p.run(&coarser_vectors[0][1], T::ONE, x)?;
    }
    level.a.spmv(Op::None, -T::ONE, &*x, T::ONE, &mut *b)?;
    level.smooth(b, T::ONE, x)
}

impl<T: Scalar, X: Indices> Level<T, X> {
    /// x ← p(A)·r + β·x, by Horner's rule.
    fn smooth(&mut self, r: &Vector<T>, beta: T, x: &mut Vector<T>) -> Result<()> {
        let Self { a, smoother: [constant, linear, square], spare, .. } = self;
        axpby(*constant, r, beta, &mut *x)?;
        if *square == T::ZERO {
            return a.spmv(Op::None, *linear, r, T::ONE, x);
        }
        axpby(*linear, r, T::ZERO, &mut *spare)?;
        a.spmv(Op::None, *square, r, T::ONE, &mut *spare)?;
        a.spmv(Op::None, T::ONE, &*spare, T::ONE, x)
    }
}

/// The p for which 1 − λ·p(λ) is Chebyshev's polynomial of the fourth kind on [0, radius]. Lottes showed
/// that to be the smoother that suits a V-cycle, and it needs no guess at a lowest eigenvalue.
fn chebyshev(degree: u32, radius: f64) -> [f64; 3] {
    (1..=degree).fold([0.0; 3], |[constant, linear, square], k| {
        let weight =
            (radius * (PI * f64::from(k) / f64::from(2 * degree + 1)).sin().powi(2)).recip();
        [constant + weight, linear - weight * constant, square - weight * linear]
    })
}

//! MINRES, by Paige and Saunders, with a positive definite preconditioner.
//!
//! The method minimises the residual in M's norm, but the test is of the plain one. So the residual itself
//! is kept up to date, from the Lanczos vectors. Those are stored before they are normalised.

mod passes;

use std::mem::swap;

use super::method::{Method, System};
use super::state::{Halt, Lanczos, State};
use crate::algo::reduce::Sums;
use crate::base::{Result, Scalar};
use crate::device::{SliceMut, Vector};
use crate::ops::dense::vector::fill;

pub struct Minres<T> {
    /// The last Lanczos vector, and the one before it.
    v: [Vector<T>; 2],
    /// The last two directions.
    w: [Vector<T>; 2],
    /// M times the last Lanczos vector, and room for A times that.
    z: Vector<T>,
    t: Vector<T>,
}

impl<T: Scalar> Minres<T> {
    pub fn new(system: &mut System<'_, T>) -> Result<Self> {
        let mut vector = || system.vector();
        Ok(Self {
            v: [vector()?, vector()?],
            w: [vector()?, vector()?],
            z: vector()?,
            t: vector()?,
        })
    }
}

impl<T: Scalar> Method<T> for Minres<T> {
    fn needs_symmetry(&self) -> bool {
        true
    }

    fn start(&mut self, system: &mut System<'_, T>) -> Result<Sums> {
        let (Self { v: [v, v_old], w, z, .. }, System { m, r, allowances, passes, .. }) =
            (self, system);
        for vector in w.iter_mut().chain([v_old]) {
            fill(vector.as_mut_slice(), T::ZERO)?;
        }
        // v = r, z = M·v, β² = ⟨v, z⟩
        passes::start(passes, [r.as_slice(), m.diagonal], [v.into(), z.into()])?;
        if let Some(m) = &mut m.operator {
            m.apply(v.as_slice(), z.into())?;
        }
        passes::product(passes, [&*v, z, r, allowances].map(Vector::as_slice))?;
        passes.sums(&passes::MINRES)
    }

    fn vet(&mut self, state: &mut State) {
        let norm = state.rho.re.sqrt();
        state.halt_if(state.rho.re <= 0.0, Halt::INDEFINITE_PRECONDITIONER);
        state.lanczos =
            Lanczos { beta: [norm, 1.0], cosine: -1.0, remaining: norm, ..Lanczos::default() };
    }

    fn step(&mut self, system: &mut System<'_, T>, x: SliceMut<'_, T>) -> Result<()> {
        let Self { v: [v, v_old], w: [w, w_old], z, t } = self;
        let System { a, m, r, allowances, passes, .. } = system;
        let none = m.diagonal.slice(0..0);

        // t = A·z, α = ⟨z, t⟩/β²
        a.apply(z.as_slice(), t.into())?;
        passes::product(passes, [z.as_slice(), t.as_slice(), none, none])?;
        passes::alpha(passes)?;

        // v' = (t − α·v)/β − (β/β₋₁)·v₋₁, z' = M·v', β'² = ⟨v', z'⟩
        passes::lanczos(passes, [v.as_slice(), m.diagonal], [v_old.into(), t.into()])?;
        swap(v, v_old);
        if let Some(m) = &mut m.operator {
            m.apply(v.as_slice(), t.into())?;
            passes::product(passes, [v.as_slice(), t.as_slice(), none, none])?;
        }
        passes::rotate::<T>(passes)?;

        // w' = (z/β − δ·w − ε·w₋₁)/γ, x += φ·w', r = s²·r − (φ/γ)·v'
        passes::direction(passes, [z.as_slice(), w.as_slice()], [w_old.into(), x])?;
        passes::residual(passes, [v.as_slice(), allowances.as_slice()], r.into())?;
        swap(w, w_old);
        swap(z, t);
        passes::count(passes)
    }

    fn spare(&mut self) -> [&mut Vector<T>; 2] {
        self.w.each_mut()
    }
}

//! Flexible restarted GMRES, by Saad, preconditioned on the right.
//!
//! A step reads the basis twice. The first pass takes its inner products with the new vector, and with
//! its own last one. From those the host gets the coefficients of modified Gram-Schmidt, which the second
//! pass applies. That is as stable as taking the vectors one by one (Świrydowicz and others, 2020).
//!
//! A step is long, so the host waits for both sums and keeps the small matrices. x moves only at a restart.

mod basis;
mod combination;
mod cpu;
mod gpu;
mod projection;

use self::basis::Basis;
use self::combination::Combination;
use self::projection::Projection;
use super::method::{Method, System};
use super::passes::Passes;
use super::state::{Halt, State};
use crate::algo::reduce::Sums;
use crate::base::{Complex, Result, Scalar, precision};
use crate::device::{SliceMut, Vector};
use crate::ops::dense::vector::{axpby, multiply};

/// A restart that keeps more than this share of the residual would only be repeated.
const NO_GAIN: f64 = 1.0 - 1e-9;

pub struct Gmres<T> {
    restart: usize,
    basis: Basis,
    /// The basis, which grows as it is needed. The newest vector is not yet normalised.
    v: Vec<Vector<T>>,
    /// M times each, if M is an operator, which may then differ from step to step.
    z: Vec<Vector<T>>,
    spare: [Vector<T>; 2],
    projection: Projection,
    state: State,
    /// The norm of the newest vector, and that of the residual at the last restart.
    newest: f64,
    first: f64,
}

impl<T: Scalar> Gmres<T> {
    pub fn new(system: &mut System<'_, T>, restart: usize) -> Result<Self> {
        Ok(Self {
            restart,
            basis: Basis::new(system.b)?,
            v: vec![system.vector()?],
            z: Vec::new(),
            spare: [system.vector()?, system.vector()?],
            projection: Projection::default(),
            state: State::default(),
            newest: 0.0,
            first: 0.0,
        })
    }

    /// What multiplies a residual whose norm the state holds. Shares of allowances need no scale.
    fn scale(&self, system: &System<'_, T>) -> f64 {
        if system.allowances.is_empty() { self.state.scale } else { 1.0 }
    }

    /// Starts the basis from the residual, and gives its norm.
    fn begin(&mut self, system: &mut System<'_, T>) -> Result<f64> {
        let (vectors, scale) = (std::slice::from_ref(&system.r), self.scale(system));
        let scaled = Combination { keeps: false, vectors, factors: &[Complex::ONE], scale };
        self.basis.combine(scaled, self.v[0].as_mut_slice(), system.allowances.as_slice())?;
        let norm = self.basis.norm(&mut system.passes)?;
        (self.projection, self.newest, self.first) = (Projection::new(norm), norm, norm);
        Ok(norm)
    }

    /// Normalises the newest vector, and leaves A·M times it as the next.
    fn extend(&mut self, system: &mut System<'_, T>) -> Result<()> {
        let j = self.projection.len();
        if self.v.len() == j + 1 {
            self.v.push(system.vector()?);
            self.z.extend(system.m.operator.is_some().then(|| system.vector()).transpose()?);
        }
        let [v, w] = self.v.get_disjoint_mut([j, j + 1]).expect("the basis has grown");
        let unit =
            Combination { keeps: true, vectors: &[], factors: &[], scale: self.newest.recip() };
        self.basis.combine(unit, v.as_mut_slice(), system.allowances.as_slice())?;
        let z = match &mut system.m.operator {
            Some(m) => m.apply(v.as_slice(), self.z[j].as_mut_slice()).map(|()| &self.z[j])?,
            None if system.m.diagonal.is_empty() => &*v,
            None => {
                multiply(system.m.diagonal, v.as_slice(), self.spare[0].as_mut_slice())?;
                &self.spare[0]
            }
        };
        system.a.apply(z.as_slice(), w.as_mut_slice())
    }

    /// Moves x to the best point of the space so far, and starts afresh from there. It stays put, and
    /// halts, if rounding has made that point worse, as it does where A is singular.
    fn restart(&mut self, system: &mut System<'_, T>, x: SliceMut<'_, T>) -> Result<()> {
        let (factors, scale) = (&self.projection.solution(), self.scale(system).recip());
        let vectors = &if self.z.is_empty() { &self.v } else { &self.z }[..factors.len()];
        let ([step, product], is_scaled) = (&mut self.spare, !system.m.diagonal.is_empty());
        let sum = if is_scaled { &mut *product } else { &mut *step };
        let combination = Combination { keeps: false, vectors, factors, scale };
        self.basis.combine(combination, sum.as_mut_slice(), system.allowances.as_slice())?;
        if is_scaled {
            multiply(system.m.diagonal, product.as_slice(), step.as_mut_slice())?;
        }
        system.a.apply(step.as_slice(), product.as_mut_slice())?;
        axpby(-T::ONE, &*product, T::ONE, &mut system.r)?;

        let (before, after) = (self.first, self.begin(system)?);
        if after <= before {
            axpby(T::ONE, &self.spare[0], T::ONE, x)?;
            self.state.residual = after;
            self.state.halt_if(after <= self.state.target, Halt::SMALL_RESIDUAL);
        }
        let has_gained = after < NO_GAIN * before;
        self.state.halt_if(!has_gained && factors.len() == self.restart, Halt::SMALL_RESIDUAL);
        self.state.halt_if(after > before || after.is_nan(), Halt::SMALL_RESIDUAL);
        Ok(())
    }
}

impl<T: Scalar> Method<T> for Gmres<T> {
    fn needs_symmetry(&self) -> bool {
        false
    }

    fn start(&mut self, system: &mut System<'_, T>) -> Result<Sums> {
        self.state = system.passes.state()?;
        Ok(Sums([self.begin(system)?.powi(2), 0.0, 0.0, 0.0]))
    }

    fn vet(&mut self, state: &mut State) {
        self.state = *state;
    }

    fn step(&mut self, system: &mut System<'_, T>, x: SliceMut<'_, T>) -> Result<()> {
        self.extend(system)?;
        let (vectors, rest) = self.v.split_at_mut(self.projection.len() + 1);
        let (w, allowances) = (&mut rest[0], system.allowances.as_slice());
        let products =
            self.basis.products(&mut system.passes, vectors, w.as_slice(), allowances)?;
        let column = self.projection.orthogonalise(&products);
        let factors = &column.iter().map(|&item| -item).collect::<Vec<_>>();
        let remainder = Combination { keeps: true, vectors, factors, scale: 1.0 };
        self.basis.combine(remainder, w.as_mut_slice(), allowances)?;
        self.newest = self.basis.norm(&mut system.passes)?;

        self.state.iterations += 1;
        self.state.halt_if(!self.newest.is_finite(), Halt::NOT_FINITE);
        let can_grow = !self.state.is_halted()
            && self.projection.push(column, self.newest, precision::<T>().0);
        self.state.monitor(self.projection.residual().powi(2));
        self.state.halt_if(!can_grow, Halt::SMALL_RESIDUAL);
        if self.projection.len() == self.restart { self.restart(system, x) } else { Ok(()) }
    }

    fn state(&self, _: &Passes<'_>) -> Result<State> {
        Ok(self.state)
    }

    fn waits(&self) -> bool {
        true
    }

    fn finish(&mut self, system: &mut System<'_, T>, x: SliceMut<'_, T>) -> Result<()> {
        if self.projection.len() > 0 { self.restart(system, x) } else { Ok(()) }
    }

    fn spare(&mut self) -> [&mut Vector<T>; 2] {
        self.spare.each_mut()
    }
}

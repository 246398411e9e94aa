//! Conjugate gradients, by Hestenes and Stiefel, with a preconditioner.

mod passes;

use super::method::{Method, System, either};
use super::state::{Halt, State};
use crate::algo::reduce::Sums;
use crate::base::{Result, Scalar};
use crate::device::{SliceMut, Vector};

pub struct Cg<T> {
    p: Vector<T>,
    v: Vector<T>,
    /// M·r. A diagonal M is applied within the passes, and then this is empty.
    z: Vector<T>,
}

impl<T: Scalar> Cg<T> {
    pub fn new(system: &mut System<'_, T>) -> Result<Self> {
        let z = system.vector_if(system.m.operator.is_some())?;
        Ok(Self { p: system.vector()?, v: system.vector()?, z })
    }
}

impl<T: Scalar> Method<T> for Cg<T> {
    fn needs_symmetry(&self) -> bool {
        true
    }

    fn start(&mut self, system: &mut System<'_, T>) -> Result<Sums> {
        let (Self { p, z, .. }, System { m, r, allowances, passes, .. }) = (self, system);
        if let Some(m) = &mut m.operator {
            m.apply(r.as_slice(), z.into())?;
        }
        // p = M·r, ρ = ⟨r, p⟩
        passes::start(
            passes,
            [r.as_slice(), either(z, r), m.diagonal, allowances.as_slice()],
            p.into(),
        )?;
        passes.sums(&passes::CG)
    }

    fn vet(&mut self, state: &mut State) {
        state.halt_if(state.rho.re <= 0.0, Halt::INDEFINITE);
    }

    fn step(&mut self, system: &mut System<'_, T>, x: SliceMut<'_, T>) -> Result<()> {
        let (Self { p, v, z }, System { a, m, r, allowances, passes, .. }) = (self, system);

        // v = A·p, α = ρ/⟨p, v⟩
        a.apply(p.as_slice(), v.into())?;
        passes::curvature(passes, [p.as_slice(), v.as_slice()])?;
        passes::alpha(passes)?;

        // r −= α·v, z = M·r, ρ' = ⟨r, z⟩, β = ρ'/ρ
        passes::residual(passes, [v.as_slice(), m.diagonal, allowances.as_slice()], r.into())?;
        if let Some(m) = &mut m.operator {
            m.apply(r.as_slice(), z.into())?;
            passes::rho(passes, [r.as_slice(), z.as_slice(), allowances.as_slice()])?;
        }
        passes::beta(passes)?;

        // x += α·p, p = z + β·p
        passes::direction(passes, [either(z, r), m.diagonal], [x, p.into()])
    }

    fn spare(&mut self) -> [&mut Vector<T>; 2] {
        [&mut self.p, &mut self.v]
    }
}

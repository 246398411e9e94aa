//! BiCGStab, by van der Vorst, preconditioned on the right. p holds M times the textbook's direction.

mod passes;

use super::method::{Method, System, either};
use crate::algo::reduce::Sums;
use crate::base::{Result, Scalar};
use crate::device::{SliceMut, Vector};

pub struct Bicgstab<T> {
    /// The residual at the start.
    shadow: Vector<T>,
    p: Vector<T>,
    v: Vector<T>,
    t: Vector<T>,
    /// M·r, or empty if M = I.
    z: Vector<T>,
}

impl<T: Scalar> Bicgstab<T> {
    pub fn new(system: &mut System<'_, T>) -> Result<Self> {
        let z = system.vector_if(!system.m.is_identity())?;
        Ok(Self {
            shadow: system.vector()?,
            p: system.vector()?,
            v: system.vector()?,
            t: system.vector()?,
            z,
        })
    }
}

impl<T: Scalar> Method<T> for Bicgstab<T> {
    fn needs_symmetry(&self) -> bool {
        false
    }

    fn start(&mut self, system: &mut System<'_, T>) -> Result<Sums> {
        let (Self { shadow, p, z, .. }, System { m, r, allowances, passes, .. }) = (self, system);
        let source = match &mut m.operator {
            Some(m) => m.apply(r.as_slice(), z.into()).map(|()| z.as_slice())?,
            None => r.as_slice(),
        };
        // shadow = r, p = M·r, ρ = ⟨shadow, r⟩
        passes::start(
            passes,
            [r.as_slice(), source, m.diagonal, allowances.as_slice()],
            [shadow.into(), p.into()],
        )?;
        passes.sums(&passes::BICGSTAB)
    }

    fn step(&mut self, system: &mut System<'_, T>, x: SliceMut<'_, T>) -> Result<()> {
        let (Self { shadow, p, v, t, z }, System { a, m, r, allowances, passes, .. }) =
            (self, system);
        let none = m.diagonal.slice(0..0);

        // v = A·p, α = ρ/⟨shadow, v⟩
        a.apply(p.as_slice(), v.into())?;
        passes::project(passes, [shadow.as_slice(), v.as_slice()])?;
        passes::alpha(passes)?;

        // r −= α·v, z = M·r
        passes::half_step(passes, [v.as_slice(), m.diagonal], [r.into(), z.into()])?;
        if let Some(m) = &mut m.operator {
            m.apply(r.as_slice(), z.into())?;
        }

        // t = A·z, ω = ⟨t, r⟩/⟨t, t⟩
        a.apply(either(z, r), t.into())?;
        passes::minimise(passes, [t.as_slice(), r.as_slice()])?;
        passes::omega(passes)?;

        // x += α·p + ω·z, r −= ω·t, ρ' = ⟨shadow, r⟩, β = (ρ'/ρ)·(α/ω)
        let reads = [&*p, z, t, shadow, allowances].map(Vector::as_slice);
        passes::full_step(passes, reads, [x, r.into()])?;
        passes::beta(passes)?;

        // p = M·(r − β·ω·v) + β·p
        let Some(m) = &mut m.operator else {
            return passes::direction(passes, [r.as_slice(), v.as_slice(), m.diagonal], p.into());
        };
        passes::unpreconditioned(passes, [r.as_slice(), v.as_slice()], t.into())?;
        m.apply(t.as_slice(), z.into())?;
        passes::direction(passes, [z.as_slice(), none, none], p.into())
    }

    fn spare(&mut self) -> [&mut Vector<T>; 2] {
        [&mut self.p, &mut self.v]
    }
}

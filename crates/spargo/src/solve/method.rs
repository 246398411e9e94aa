//! What the driver asks of a Krylov method, and what it lends to it.

use super::passes::Passes;
use super::state::State;
use crate::algo::reduce::Sums;
use crate::base::{Result, Scalar};
use crate::device::{Slice, SliceMut, Vector};
use crate::operator::Operator;
use crate::ops::dense::vector::check_alike;

/// A recurrence that improves x and keeps its residual up to date. It decides nothing but when to halt.
pub trait Method<T: Scalar> {
    /// Whether the method is meant only for a symmetric or Hermitian matrix.
    fn needs_symmetry(&self) -> bool;

    /// Sets its vectors up from the system's residual. Gives the monitored square, and ρ.
    fn start(&mut self, system: &mut System<'_, T>) -> Result<Sums>;

    /// Completes a state that has just started, and halts it if no step can be taken from it.
    fn vet(&mut self, _state: &mut State) {}

    /// Queues one iteration.
    fn step(&mut self, system: &mut System<'_, T>, x: SliceMut<'_, T>) -> Result<()>;

    /// Waits for the state.
    fn state(&self, passes: &Passes<'_>) -> Result<State> {
        passes.state()
    }

    /// Whether a step waits for the device, so that queueing several would gain nothing.
    fn waits(&self) -> bool {
        false
    }

    /// Brings x up to date, after the last step from a start.
    fn finish(&mut self, _system: &mut System<'_, T>, _x: SliceMut<'_, T>) -> Result<()> {
        Ok(())
    }

    /// Two of its vectors, which the driver may overwrite before the next start.
    fn spare(&mut self) -> [&mut Vector<T>; 2];
}

/// A·x = b with its preconditioner M, and the residual r.
pub struct System<'a, T> {
    pub name: &'static str,
    pub a: &'a mut dyn Operator<T>,
    pub b: Slice<'a, T>,
    pub m: Preconditioning<'a, T>,
    pub r: Vector<T>,
    /// If it is not empty, the iteration measures each item of r as a share of its item of this.
    pub allowances: Vector<T>,
    pub passes: Passes<'a>,
}

/// M, as a diagonal that passes apply themselves or as any other operator. With neither, M = I.
pub struct Preconditioning<'a, T> {
    pub diagonal: Slice<'a, T>,
    pub operator: Option<&'a mut dyn Operator<T>>,
}

impl<'a, T: Scalar> Preconditioning<'a, T> {
    pub fn new(
        name: &'static str,
        b: Slice<'a, T>,
        m: Option<&'a mut dyn Operator<T>>,
    ) -> Result<Self> {
        match m {
            Some(m) if m.as_scaling().is_some() => {
                let m: &'a dyn Operator<T> = m;
                let diagonal = m.as_scaling().expect("it has just given one");
                check_alike(name, ("b", b), ("the preconditioner's diagonal", diagonal))?;
                Ok(Self { diagonal, operator: None })
            }
            operator => Ok(Self { diagonal: b.slice(0..0), operator }),
        }
    }

    pub fn is_identity(&self) -> bool {
        self.diagonal.is_empty() && self.operator.is_none()
    }
}

impl<T: Scalar> System<'_, T> {
    /// A vector like b, with any values.
    pub fn vector(&mut self) -> Result<Vector<T>> {
        let vector = self.a.allocate(self.b.device(), self.b.len())?;
        check_alike(self.name, ("b", self.b), ("the operator's vector", vector.as_slice()))?;
        Ok(vector)
    }

    /// A [`vector`](Self::vector) if it is needed, and else an empty one.
    pub fn vector_if(&mut self, is_needed: bool) -> Result<Vector<T>> {
        if is_needed { self.vector() } else { Vector::unwritten(self.b.device(), 0) }
    }
}

/// The first vector, unless it is empty.
pub fn either<'a, T: Scalar>(first: &'a Vector<T>, second: &'a Vector<T>) -> Slice<'a, T> {
    if first.is_empty() { second } else { first }.as_slice()
}

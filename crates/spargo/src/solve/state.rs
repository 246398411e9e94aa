//! The scalars of an iteration, which stay on the device. `state.cuh` is the twin.

use bytemuck::{Pod, Zeroable};

use crate::base::Complex;

/// Why the iteration stands still. The host may have queued more passes, and they do nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Halt(u64);

impl Halt {
    pub const NONE: Self = Self(0);
    pub const SMALL_RESIDUAL: Self = Self(1);
    pub const LARGE_RESIDUAL: Self = Self(2);
    pub const NOT_FINITE: Self = Self(3);
    pub const INDEFINITE: Self = Self(4);
    pub const BREAKDOWN: Self = Self(5);
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct State {
    /// The coefficients, by their names in the textbooks.
    pub rho: Complex<f64>,
    pub alpha: Complex<f64>,
    pub beta: Complex<f64>,
    pub omega: Complex<f64>,
    /// A power of two that multiplies the vectors in each inner product, to keep squares in range.
    pub scale: f64,
    /// The norm of the recurrence's residual, and the two at which the iteration halts.
    pub residual: f64,
    pub target: f64,
    pub ceiling: f64,
    pub iterations: usize,
    pub halt: Halt,
}

impl State {
    pub fn is_halted(&self) -> bool {
        self.halt != Halt::NONE
    }

    /// Halts for this cause if `condition` holds, unless there is an earlier one.
    pub fn halt_if(&mut self, condition: bool, cause: Halt) {
        if condition && !self.is_halted() {
            self.halt = cause;
        }
    }

    /// Takes in the square of the residual's norm.
    pub fn monitor(&mut self, square: f64) {
        self.residual = square.sqrt();
        self.halt_if(self.residual <= self.target, Halt::SMALL_RESIDUAL);
        self.halt_if(self.residual > self.ceiling, Halt::LARGE_RESIDUAL);
    }
}

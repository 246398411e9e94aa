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
    pub const INDEFINITE_PRECONDITIONER: Self = Self(6);
}

/// MINRES's tridiagonal matrix, and its QR factors.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Lanczos {
    /// The last item of the diagonal, and the last two beside it, the newer first.
    pub alpha: f64,
    pub beta: [f64; 2],
    /// The last rotation.
    pub cosine: f64,
    pub sine: f64,
    /// R's last column from the diagonal up, γ, δ and ε, and the two above the diagonal of its next, so far.
    pub column: [f64; 3],
    pub next: [f64; 2],
    /// How far x moves, φ, and the residual's norm by the preconditioner.
    pub step: f64,
    pub remaining: f64,
    /// About the norm of the matrix.
    pub size: f64,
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
    pub lanczos: Lanczos,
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

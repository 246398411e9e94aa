//! The passes of an iteration, and the scalars that go from one to the next. `state.cuh` is the twin.

use bytemuck::{Pod, Zeroable};

use crate::Complex;
use crate::primitives::sums::Sums;

/// One fused sweep over the vectors. D is the preconditioner, and v the product A·p.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// Turns the diagonal into D, and counts its zeros.
    Invert,
    /// Given v = A·x: r = b − v, p = D·r. Sums ⟨r, r⟩ and ⟨r, D·r⟩.
    Restart,
    /// Sums ⟨p, v⟩, or for BiCGStab ⟨shadow, v⟩, which gives α.
    Project,
    /// r −= α·v. Sums ⟨r, r⟩ and ⟨r, D·r⟩, which gives β.
    CgDescend,
    /// x += α·p, p = D·r + β·p.
    CgTurn,
    /// r −= α·v, z = D·r.
    BiHalve,
    /// Given t = A·D·r: sums ⟨t, t⟩ and ⟨t, r⟩, which gives ω.
    BiSmooth,
    /// x += α·p + ω·D·r, r −= ω·t. Sums ⟨r, r⟩ and ⟨shadow, r⟩, which gives β.
    BiDescend,
    /// p = D·(r − β·ω·v) + β·p.
    BiTurn,
}

/// Why the iteration stands still. The host may have queued more passes, and they do nothing.
pub mod halt {
    pub const NONE: u32 = 0;
    pub const SMALL_RESIDUAL: u32 = 1;
    pub const NOT_FINITE: u32 = 2;
    pub const INDEFINITE: u32 = 3;
    pub const BREAKDOWN: u32 = 4;
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct State {
    pub rho: Complex<f64>,
    pub alpha: Complex<f64>,
    pub omega: Complex<f64>,
    pub beta: Complex<f64>,
    /// A power of two near 1/‖b‖. Vectors are multiplied by it in each sum, to keep squares in range.
    pub scale: f64,
    /// The scaled ‖r‖, and the one that is small enough.
    pub residual: f64,
    pub target: f64,
    pub iterations: usize,
    pub halt: u32,
    pub is_cg: u32,
}

impl State {
    /// Whether a pass has anything to do. CG's last turn comes after the halt, and still moves x.
    pub fn runs(&self, pass: Pass) -> bool {
        if pass == Pass::CgTurn { self.alpha != Complex::ZERO } else { self.halt == halt::NONE }
    }

    /// Takes in the sums of a pass.
    pub fn absorb(&mut self, pass: Pass, sums: Sums) {
        let (first, second, is_cg) = (sums.first(), sums.second(), self.is_cg != 0);
        if pass == Pass::Project {
            self.alpha = Complex::ZERO;
        }
        if self.halt != halt::NONE {
            return;
        }
        self.iterations += usize::from(matches!(pass, Pass::CgDescend | Pass::BiDescend));
        match pass {
            _ if !(first + second).is_finite() => self.halt = halt::NOT_FINITE,
            Pass::Project if is_cg && first.re <= 0.0 => self.halt = halt::INDEFINITE,
            Pass::Project => match quotient(self.rho, first) {
                alpha if alpha.is_finite() => self.alpha = alpha,
                _ => self.halt = halt::BREAKDOWN,
            },
            Pass::BiSmooth => {
                self.omega = if first.re > 0.0 { second / first.re } else { Complex::ZERO }
            }
            _ => {
                let ratio = if is_cg { Complex::ONE } else { quotient(self.alpha, self.omega) };
                self.beta = quotient(second, self.rho) * ratio;
                (self.rho, self.residual) = (second, first.re.sqrt());
                if self.residual <= self.target {
                    self.halt = halt::SMALL_RESIDUAL;
                } else if is_cg && second.re <= 0.0 {
                    self.halt = halt::INDEFINITE;
                } else if second == Complex::ZERO || !self.beta.is_finite() {
                    self.halt = halt::BREAKDOWN;
                }
            }
        }
    }
}

/// a/b, with no square that could overflow. It is NaN if b is 0.
#[inline]
pub fn quotient(a: Complex<f64>, b: Complex<f64>) -> Complex<f64> {
    let size = b.l1_norm();
    a / size / (b / size)
}

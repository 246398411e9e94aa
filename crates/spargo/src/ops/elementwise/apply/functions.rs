//! The functions that can be applied to entries, and what they mean. `apply.cu` has their twins, in the
//! same order. Each is computed in double precision, and rounded once.

use crate::base::Complex;

type Number = Complex<f64>;

/// A function of one number that takes zero to zero, with the meaning of numpy's of that name.
/// Those from [`Floor`](Self::Floor) on take only real numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Unary {
    Abs,
    Sign,
    Imag,
    Sqrt,
    Rint,
    Floor,
    Ceil,
    Trunc,
    Expm1,
    Log1p,
    Sin,
    Tan,
    Arcsin,
    Arctan,
    Sinh,
    Tanh,
    Arcsinh,
    Arctanh,
}

/// A function of two numbers, with the meaning of numpy's of that name. A comparison gives 1 or 0.
/// Complex numbers are ordered by their real parts first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Binary {
    Multiply,
    Divide,
    Power,
    Maximum,
    Minimum,
    /// The maximum that prefers a number to NaN.
    Fmax,
    /// The minimum that prefers a number to NaN.
    Fmin,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

/// Whole powers of complex numbers up to this one are products, and so exact where those are.
const MOST_FACTORS: f64 = 100.0;

impl Unary {
    pub(super) fn takes_complex(self) -> bool {
        self < Self::Floor
    }

    #[inline(always)]
    pub(super) fn of_real(self, x: f64) -> f64 {
        match self {
            Self::Abs => x.abs(),
            Self::Sign if x == 0.0 => 0.0,
            Self::Sign => x.signum(),
            Self::Imag => 0.0,
            Self::Sqrt => x.sqrt(),
            Self::Rint => x.round_ties_even(),
            Self::Floor => x.floor(),
            Self::Ceil => x.ceil(),
            Self::Trunc => x.trunc(),
            Self::Expm1 => x.exp_m1(),
            Self::Log1p => x.ln_1p(),
            Self::Sin => x.sin(),
            Self::Tan => x.tan(),
            Self::Arcsin => x.asin(),
            Self::Arctan => x.atan(),
            Self::Sinh => x.sinh(),
            Self::Tanh => x.tanh(),
            // The standard library's overflow, and lose digits near -1.
            Self::Arcsinh if x.abs() > 1e150 => (x.abs().ln() + 2_f64.ln()).copysign(x),
            Self::Arcsinh => x.asinh(),
            Self::Arctanh => x.abs().atanh().copysign(x),
        }
    }

    pub(super) fn of_complex(self, z: Number) -> Number {
        match self {
            Self::Abs => z.norm().into(),
            Self::Imag => z.im.into(),
            Self::Sign | Self::Sqrt if z == Number::ZERO => z,
            Self::Sign => z / z.norm(),
            Self::Sqrt => {
                let larger = (0.5 * z.norm() + 0.5 * z.re.abs()).sqrt();
                let smaller = 0.5 * z.im.abs() / larger;
                let (re, im) = if z.re < 0.0 { (smaller, larger) } else { (larger, smaller) };
                Number::new(re, im.copysign(z.im))
            }
            _ => Number::new(self.of_real(z.re), self.of_real(z.im)),
        }
    }
}

impl Binary {
    /// The imaginary parts of real numbers are zero.
    #[inline(always)]
    pub(super) fn of<const COMPLEX: bool>(self, a: Number, b: Number) -> Number {
        let is_ordered = !a.is_nan() && !b.is_nan();
        let less =
            |a: Number, b: Number| is_ordered && (a.re < b.re || a.re == b.re && a.im < b.im);
        let first_if = |holds: bool| if holds { a } else { b };
        let truth = |holds: bool| f64::from(u8::from(holds)).into();
        match self {
            Self::Multiply if COMPLEX => a * b,
            Self::Multiply => (a.re * b.re).into(),
            Self::Divide if COMPLEX => quotient(a, b),
            Self::Divide => (a.re / b.re).into(),
            Self::Power if COMPLEX => power(a, b),
            Self::Power if b.re == 2.0 => (a.re * a.re).into(),
            Self::Power => a.re.powf(b.re).into(),
            Self::Maximum => first_if(a.is_nan() || less(b, a)),
            Self::Minimum => first_if(a.is_nan() || less(a, b)),
            Self::Fmax => first_if(b.is_nan() || less(b, a)),
            Self::Fmin => first_if(b.is_nan() || less(a, b)),
            Self::Equal => truth(a == b),
            Self::NotEqual => truth(a != b),
            Self::Less => truth(less(a, b)),
            Self::LessEqual => truth(less(a, b) || a == b),
            Self::Greater => truth(less(b, a)),
            Self::GreaterEqual => truth(less(b, a) || a == b),
        }
    }
}

/// Smith's division, whose steps overflow only if the result does.
fn quotient(a: Number, b: Number) -> Number {
    if b.im == 0.0 {
        return a / b.re;
    }
    let turned = |z: Number| Number::new(z.im, -z.re);
    let (a, b) = if b.re.abs() < b.im.abs() { (turned(a), turned(b)) } else { (a, b) };
    let ratio = b.im / b.re;
    Number::new(a.re + a.im * ratio, a.im - a.re * ratio) / (b.re + b.im * ratio)
}

fn power(a: Number, b: Number) -> Number {
    if b.im == 0.0 && b.re == b.re.trunc() && b.re.abs() <= MOST_FACTORS {
        let product = a.powu(b.re.abs() as u32);
        return if b.re < 0.0 { quotient(Number::ONE, product) } else { product };
    }
    if a == Number::ZERO && b.re > 0.0 {
        return a;
    }
    let exponent = b * Number::new(a.norm().ln(), a.arg());
    Number::from_polar(exponent.re.exp(), exponent.im)
}

//! numpy's element types, and their bytes as numbers.

use spargo::Dtype;

use crate::Result;
use crate::error::{quoted, refuse};
use crate::matrix::dtype_of;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Boolean,
    Signed,
    Unsigned,
    Real,
    Complex,
    Text,
}

#[derive(Clone, Copy)]
pub struct Element {
    pub kind: Kind,
    pub bytes: usize,
    big_endian: bool,
}

/// A file does not say which of several types its `longdouble` is. Like numpy, take this machine's.
const HAS_X87: bool = cfg!(target_arch = "x86_64");

/// Appends `$convert` of each number in `$bytes`, read as a little-endian `$raw`.
macro_rules! decode {
    ($bytes:expr, $into:expr, $raw:ty, $convert:expr) => {
        $into.extend($bytes.as_chunks().0.iter().map(|&raw| $convert(<$raw>::from_le_bytes(raw))))
    };
}

impl Element {
    pub fn is_boolean(self) -> bool {
        self.kind == Kind::Boolean
    }

    /// Parses a type such as `<f8`.
    pub fn parse(descr: &str) -> Result<Self> {
        let code = descr.trim_start_matches(['<', '>', '|', '=']);
        let (letter, size) = code.split_at_checked(1).unwrap_or_default();
        let (kind, bytes) = match (letter, size.parse().unwrap_or(0)) {
            ("b", 1) => (Kind::Boolean, 1),
            ("i", bytes @ (1 | 2 | 4 | 8)) => (Kind::Signed, bytes),
            ("u", bytes @ (1 | 2 | 4 | 8)) => (Kind::Unsigned, bytes),
            ("f", bytes @ (2 | 4 | 8)) => (Kind::Real, bytes),
            ("c", bytes @ (8 | 16)) => (Kind::Complex, bytes),
            ("f", 16) if HAS_X87 => (Kind::Real, 16),
            ("c", 32) if HAS_X87 => (Kind::Complex, 32),
            ("S", len @ 1..=64) => (Kind::Text, len),
            ("U", len @ 1..=64) => (Kind::Text, 4 * len),
            ("O", _) => refuse!(
                "the array is a Python pickle, which is never read; save numbers with numpy.save, \
                 and a sparse matrix with scipy.sparse.save_npz"
            ),
            _ => refuse!("the array's type is {}; save it as float64", quoted(descr.as_bytes())),
        };
        Ok(Self { kind, bytes, big_endian: descr.starts_with('>') })
    }

    /// The narrowest type that holds such values, or the nearest to it.
    pub fn dtype(self) -> Dtype {
        let single = matches!(self.kind, Kind::Real | Kind::Complex) && self.part_bytes() <= 4;
        dtype_of(single, self.kind == Kind::Complex)
    }

    fn part_bytes(self) -> usize {
        if self.kind == Kind::Complex { self.bytes / 2 } else { self.bytes }
    }

    pub fn make_little_endian(self, bytes: &mut [u8]) {
        if self.big_endian && self.kind != Kind::Text {
            bytes.chunks_exact_mut(self.part_bytes()).for_each(<[u8]>::reverse);
        }
    }

    /// Appends integers. One past `i64` comes out negative, which no index may be.
    pub fn decode_integers(self, bytes: &[u8], into: &mut Vec<i64>) {
        match (self.kind, self.bytes) {
            (Kind::Signed, 1) => decode!(bytes, into, i8, i64::from),
            (Kind::Signed, 2) => decode!(bytes, into, i16, i64::from),
            (Kind::Signed, 4) => decode!(bytes, into, i32, i64::from),
            (_, 1) => decode!(bytes, into, u8, i64::from),
            (_, 2) => decode!(bytes, into, u16, i64::from),
            (_, 4) => decode!(bytes, into, u32, i64::from),
            _ => decode!(bytes, into, i64, i64::from),
        }
    }

    /// Appends values: two parts for each if they are complex, and else one.
    pub fn decode_parts(self, bytes: &[u8], into: &mut Vec<f64>) -> Result<()> {
        match (self.kind, self.part_bytes()) {
            (Kind::Boolean, _) => decode!(bytes, into, u8, |raw| f64::from(raw != 0)),
            (Kind::Unsigned, 8) => decode!(bytes, into, u64, |raw| raw as f64),
            (Kind::Signed | Kind::Unsigned, _) => {
                let mut integers = Vec::new();
                self.decode_integers(bytes, &mut integers);
                into.extend(integers.iter().map(|&integer| integer as f64));
            }
            (_, 2) => decode!(bytes, into, u16, |bits| half::f16::from_bits(bits).to_f64()),
            (_, 4) => decode!(bytes, into, f32, f64::from),
            (_, 8) => decode!(bytes, into, f64, f64::from),
            _ => {
                for &raw in bytes.as_chunks().0 {
                    into.push(from_x87(u128::from_le_bytes(raw))?);
                }
            }
        }
        Ok(())
    }
}

fn from_x87(bits: u128) -> Result<f64> {
    let (exponent, significand) = ((bits >> 64) as i32 & 0x7fff, bits as u64);
    let power = exponent - 16383 - 63;
    let magnitude = match exponent {
        0x7fff if significand << 1 == 0 => f64::INFINITY,
        0x7fff => f64::NAN,
        // In two steps, since the whole power may be out of range when the value is not.
        _ => significand as f64 * 2f64.powi(power / 2) * 2f64.powi(power - power / 2),
    };
    if exponent != 0x7fff && !magnitude.is_finite() {
        refuse!("a longdouble value is too large for double precision");
    }
    Ok(if bits >> 79 & 1 == 1 { -magnitude } else { magnitude })
}

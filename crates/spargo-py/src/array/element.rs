//! The types of an array's items, as each protocol spells them.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use spargo::{Dtype, Index, Scalar};

/// A kind of number. The values are DLPack's codes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Signed = 0,
    Unsigned = 1,
    Real = 2,
    Complex = 5,
    Bool = 6,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Element {
    pub kind: Kind,
    pub bytes: usize,
    /// numpy's name, less the byte order, which is always the machine's.
    pub code: &'static str,
    /// The name in `convert.cu`.
    pub kernel_type: &'static str,
}

const fn element(kind: Kind, bytes: usize, code: &'static str, name: &'static str) -> Element {
    Element { kind, bytes, code, kernel_type: name }
}

const ALL: [Element; 14] = [
    element(Kind::Real, 8, "f8", "double"),
    element(Kind::Real, 4, "f4", "float"),
    element(Kind::Complex, 16, "c16", "struct Complex128"),
    element(Kind::Complex, 8, "c8", "struct Complex64"),
    element(Kind::Signed, 4, "i4", "int"),
    element(Kind::Signed, 8, "i8", "long long"),
    element(Kind::Signed, 2, "i2", "short"),
    element(Kind::Signed, 1, "i1", "signed char"),
    element(Kind::Unsigned, 8, "u8", "unsigned long long"),
    element(Kind::Unsigned, 4, "u4", "unsigned"),
    element(Kind::Unsigned, 2, "u2", "unsigned short"),
    element(Kind::Unsigned, 1, "u1", "unsigned char"),
    element(Kind::Bool, 1, "b1", "bool"),
    element(Kind::Real, 2, "f2", "struct Half"),
];

const NATIVE_ORDER: char = if cfg!(target_endian = "little") { '<' } else { '>' };

fn unsupported(name: impl std::fmt::Display) -> PyErr {
    PyTypeError::new_err(format!(
        "an array of {name} is not supported; use booleans, integers, or floating-point or complex \
         numbers of at most double precision"
    ))
}

impl Element {
    fn find(kind: Kind, bytes: usize) -> Option<Self> {
        ALL.into_iter().find(|element| (element.kind, element.bytes) == (kind, bytes))
    }

    pub fn of_scalar<T: Scalar>() -> Self {
        let kind = if T::DTYPE.is_complex() { Kind::Complex } else { Kind::Real };
        Self::find(kind, size_of::<T>()).expect("the table has every scalar")
    }

    pub fn of_index<I: Index>() -> Self {
        Self::find(Kind::Signed, size_of::<I>()).expect("the table has every index")
    }

    /// From the spelling of the array interfaces: `<f8`.
    pub fn from_typestr(typestr: &str) -> PyResult<Self> {
        let code = typestr.trim_start_matches([NATIVE_ORDER, '|', '=']);
        ALL.into_iter().find(|element| element.code == code).ok_or_else(|| unsupported(typestr))
    }

    /// From the spelling of the buffer protocol: `d`, or `<d` with this machine's byte order.
    pub fn from_format(format: &[u8], bytes: usize) -> PyResult<Self> {
        let code = match format {
            [order, code @ ..] if [b'@', b'=', NATIVE_ORDER as u8].contains(order) => code,
            code => code,
        };
        let kind = match code {
            b"e" | b"f" | b"d" => Some(Kind::Real),
            b"Zf" | b"Zd" => Some(Kind::Complex),
            b"b" | b"h" | b"i" | b"l" | b"q" => Some(Kind::Signed),
            b"B" | b"H" | b"I" | b"L" | b"Q" => Some(Kind::Unsigned),
            b"?" => Some(Kind::Bool),
            _ => None,
        };
        (kind.and_then(|kind| Self::find(kind, bytes)))
            .ok_or_else(|| unsupported(format_args!("format '{}'", format.escape_ascii())))
    }

    pub fn from_dlpack(code: u8, bits: u8, lanes: u16) -> PyResult<Self> {
        let is_it = |it: &Self| (it.kind as u8, 8 * it.bytes, 1) == (code, bits.into(), lanes);
        ALL.into_iter().find(is_it).ok_or_else(|| {
            unsupported(format_args!("DLPack's type {code} with {lanes}×{bits} bits"))
        })
    }

    pub fn typestr(self) -> String {
        format!("{NATIVE_ORDER}{}", self.code)
    }

    pub fn alignment(self) -> usize {
        if self.kind == Kind::Complex { self.bytes / 2 } else { self.bytes }
    }

    /// The library's tag, if matrices can hold such values.
    pub fn dtype(self) -> PyResult<Dtype> {
        match (self.kind, self.bytes) {
            (Kind::Real, 4) => Ok(Dtype::F32),
            (Kind::Real, 8) => Ok(Dtype::F64),
            (Kind::Complex, 8) => Ok(Dtype::C64),
            (Kind::Complex, 16) => Ok(Dtype::C128),
            _ => Err(PyTypeError::new_err(format!("matrices do not hold {}", self.code))),
        }
    }
}

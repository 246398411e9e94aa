//! The types of an array's items, as each protocol spells them.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use spargo::Dtype;
use spargo::internal::Kind;

/// Each kind with numpy's letter, DLPack's code, and the formats of the buffer protocol.
const KINDS: [(Kind, char, u8, &[&[u8]]); 5] = [
    (Kind::Real, 'f', 2, &[b"e", b"f", b"d"]),
    (Kind::Complex, 'c', 5, &[b"Zf", b"Zd"]),
    (Kind::Signed, 'i', 0, &[b"b", b"h", b"i", b"l", b"q"]),
    (Kind::Unsigned, 'u', 1, &[b"B", b"H", b"I", b"L", b"Q"]),
    (Kind::Bool, 'b', 6, &[b"?"]),
];

const NATIVE_ORDER: char = if cfg!(target_endian = "little") { '<' } else { '>' };

/// By the library's own name: `bf16`.
pub fn from_name(name: &str) -> PyResult<Dtype> {
    Dtype::ALL.iter().copied().find(|dtype| dtype.name() == name).ok_or_else(|| unsupported(name))
}

fn unsupported(name: impl std::fmt::Display) -> PyErr {
    PyTypeError::new_err(format!(
        "an array of {name} is not supported; use booleans, integers, or floating-point or complex \
         numbers of at most double precision"
    ))
}

/// numpy's letter and DLPack's code.
pub fn codes(dtype: Dtype) -> (char, u8) {
    let (_, letter, code, _) =
        KINDS.into_iter().find(|row| row.0 == dtype.kind()).expect("every kind is listed");
    (letter, code)
}

/// From the spelling of the array interfaces: `<f8`.
pub fn from_typestr(typestr: &str) -> PyResult<Dtype> {
    let code = typestr.trim_start_matches([NATIVE_ORDER, '|', '=']);
    let found =
        KINDS.iter().find_map(|row| Dtype::of(row.0, code.strip_prefix(row.1)?.parse().ok()?));
    found.ok_or_else(|| unsupported(typestr))
}

/// The same, for a type that matrices must be able to hold.
pub fn scalar_from_typestr(typestr: &str) -> PyResult<Dtype> {
    let dtype = from_typestr(typestr)?;
    dtype
        .is_scalar()
        .then_some(dtype)
        .ok_or_else(|| PyTypeError::new_err(format!("matrices do not hold {dtype}")))
}

/// From the spelling of the buffer protocol: `d`, or `<d` with this machine's byte order.
pub fn from_format(format: &[u8], bytes: usize) -> PyResult<Dtype> {
    let code = match format {
        [order, code @ ..] if [b'@', b'=', NATIVE_ORDER as u8].contains(order) => code,
        code => code,
    };
    let found =
        KINDS.iter().find(|row| row.3.contains(&code)).and_then(|row| Dtype::of(row.0, bytes));
    found.ok_or_else(|| unsupported(format_args!("format '{}'", format.escape_ascii())))
}

pub fn from_dlpack(code: u8, bits: u8, lanes: u16) -> PyResult<Dtype> {
    let kind = KINDS.iter().find(|row| row.2 == code && lanes == 1 && bits.is_multiple_of(8));
    (kind.and_then(|row| Dtype::of(row.0, usize::from(bits / 8))))
        .ok_or_else(|| unsupported(format_args!("DLPack's type {code} with {lanes}×{bits} bits")))
}

//! The header of a `.npy` array: a Python dictionary of three keys, which is never evaluated.

use std::io::Read;

use super::element::Element;
use crate::Result;
use crate::error::{quoted, refuse};
use crate::input::fill;

pub const MAGIC: &[u8] = b"\x93NUMPY";
/// numpy's own bound. A sound header of plain numbers is a hundredth of it.
const LONGEST: usize = 10_000;

#[derive(Clone)]
pub struct Header {
    pub element: Element,
    pub shape: Vec<u64>,
    /// Whether the first index varies fastest.
    pub fortran: bool,
}

impl Header {
    pub fn read(input: &mut dyn Read) -> Result<Self> {
        let mut take = |len| {
            let mut bytes = Vec::new();
            if fill(input, &mut bytes, len)? < len {
                refuse!("the array ends within its header; fetch the file again");
            }
            Ok(bytes)
        };
        let length_bytes = match take(8)?.strip_prefix(MAGIC) {
            Some([1, _]) => 2,
            Some([2 | 3, _]) => 4,
            _ => refuse!("this is not a numpy array of version 1, 2 or 3"),
        };
        let len = take(length_bytes)?.iter().rfold(0, |len, &byte| len << 8 | usize::from(byte));
        if len > LONGEST {
            refuse!("the array's header of {len} bytes is past the limit of {LONGEST}");
        }
        let text = take(len)?;
        let dictionary = String::from_utf8_lossy(&text).replace('"', "'").replace(' ', "");
        if dictionary.contains("'descr':[") {
            refuse!("the array holds records; save one field of plain numbers");
        }
        let Some((descr, fortran, shape)) = parse(&dictionary) else {
            refuse!("the array's header is malformed: {}", quoted(&text));
        };
        Ok(Self { element: Element::parse(descr)?, shape, fortran })
    }

    /// The number of elements, or a number past every limit.
    pub fn len(&self) -> u128 {
        self.shape.iter().fold(1, |len, &side| len.saturating_mul(side.into()))
    }

    /// Where the element with these indices is stored.
    pub fn position<const N: usize>(&self, indices: [usize; N]) -> usize {
        let axes = indices.iter().zip(&self.shape);
        let step = |position, (index, &side)| position * side as usize + index;
        if self.fortran { axes.rfold(0, step) } else { axes.fold(0, step) }
    }
}

fn parse(dictionary: &str) -> Option<(&str, bool, Vec<u64>)> {
    let between = |start, end| dictionary.split_once(start)?.1.split(end).next();
    let fortran = match between("'fortran_order':", &[',', '}'][..])? {
        "True" => true,
        "False" => false,
        _ => return None,
    };
    // Python 2 wrote long integers as `3L`.
    let sides = between("'shape':(", &[')'])?.split_terminator(',');
    let shape = sides.map(|side| side.trim_end_matches('L').parse().ok()).collect::<Option<_>>()?;
    Some((between("'descr':'", &['\''])?, fortran, shape))
}

/// The header of an array in C order, padded as numpy does so that the data is aligned.
pub fn encode(descr: &str, shape: &[usize]) -> Vec<u8> {
    let sides: String = shape.iter().map(|side| format!("{side},")).collect();
    let dictionary =
        format!("{{'descr': '{descr}', 'fortran_order': False, 'shape': ({sides}), }}");
    let prefix = MAGIC.len() + 4;
    let len = (prefix + dictionary.len() + 1).next_multiple_of(64) - prefix;
    let text = format!("{dictionary:<0$}\n", len - 1);
    [MAGIC, &[1, 0], &(len as u16).to_le_bytes(), text.as_bytes()].concat()
}

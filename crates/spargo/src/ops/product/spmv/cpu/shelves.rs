//! The values of a frozen matrix, in as few bytes as keep each exact. A shelf holds those of a few
//! adjacent tiles: a table of its distinct values, if that pays, and then a code for each entry.

use std::ops::Range;

use bytemuck::{Pod, bytes_of, cast_slice, cast_slice_mut};

use crate::base::{Dtype, Result, Scalar};
use crate::cpu::memory;

/// A shelf has at least so many entries. Neighbouring rows of real matrices share many values, and those of
/// a symmetric one about half; more rows would share more, but their table would leave the nearest cache.
pub const SHELF_ENTRIES: usize = 1 << 14;
/// A table has at most half as many values as this.
const SLOTS: usize = 1 << 15;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Coding {
    /// The table has one value, and there are no codes.
    Same,
    Byte,
    Short,
    /// There is no table, and the values are in single precision.
    Narrow,
    /// They are as they were.
    Whole,
}

pub struct Shelf {
    pub entries: Range<usize>,
    pub coding: Coding,
    /// Where its table and its codes are, among the words of all shelves.
    pub table: Range<usize>,
    pub codes: Range<usize>,
}

impl Shelf {
    /// The value of each of its entries.
    pub fn decode<T: Scalar>(&self, words: &[u64], values: &mut [T]) {
        fn fill<C: Pod, T>(values: &mut [T], codes: &[u64], value: impl Fn(C) -> T) {
            values.iter_mut().zip(cast_slice(codes)).for_each(|(to, &code)| *to = value(code));
        }
        let (table, codes) =
            (cast_slice::<_, T>(&words[self.table.clone()]), &words[self.codes.clone()]);
        match self.coding {
            Coding::Same => values.fill(table[0]),
            Coding::Byte => fill(values, codes, |code: u8| table[usize::from(code)]),
            Coding::Short => fill(values, codes, |code: u16| table[usize::from(code)]),
            Coding::Narrow => fill(values, codes, widened),
            Coding::Whole => fill(values, codes, |value| value),
        }
    }
}

/// Writes shelves one after another.
pub struct Encoder<T> {
    pub words: Vec<u64>,
    /// A hash set of places in the table, counted from 1.
    slots: Box<[u16; SLOTS]>,
    table: Vec<T>,
    codes: Vec<u16>,
}

impl<T: Scalar> Encoder<T> {
    pub fn new() -> Self {
        Self {
            words: Vec::new(),
            slots: Box::new([0; SLOTS]),
            table: Vec::new(),
            codes: Vec::new(),
        }
    }

    pub fn add(&mut self, entries: Range<usize>, values: &[T]) -> Result<Shelf> {
        let values = &values[entries.clone()];
        let narrow = |value: &T| value.to_re_im().0 as f32;
        let is_exact = |value: &T| is_same(value, &widened(narrow(value)));
        let (plain, bytes) = match T::DTYPE == Dtype::F64 && values.iter().all(is_exact) {
            true => (Coding::Narrow, size_of::<f32>()),
            false => (Coding::Whole, size_of::<T>()),
        };
        // Looking a value up costs time too, so a table must save an eighth of the bytes.
        let most = (values.len() * (bytes * 7 - 16) / 8 / size_of::<T>()).min(SLOTS / 2);
        let coding = match self.collect(values, most) {
            Some(1) => Coding::Same,
            Some(2..=256) => Coding::Byte,
            Some(257..) => Coding::Short,
            _ => plain,
        };
        let (Self { words, table, codes, .. }, has_table) = (self, coding != plain);
        let table =
            append(words, table[..if has_table { table.len() } else { 0 }].iter().copied())?;
        let codes = match coding {
            Coding::Same => table.end..table.end,
            Coding::Byte => append(words, codes.iter().map(|&code| code as u8))?,
            Coding::Short => append(words, codes.iter().copied())?,
            Coding::Narrow => append(words, values.iter().map(narrow))?,
            Coding::Whole => append(words, values.iter().copied())?,
        };
        Ok(Shelf { entries, coding, table, codes })
    }

    /// Fills the table and the codes, and gives the table's length unless that is more than `most`.
    fn collect(&mut self, values: &[T], most: usize) -> Option<usize> {
        self.slots.fill(0);
        self.table.clear();
        self.codes.resize(values.len(), 0);
        for (value, code) in values.iter().zip(&mut self.codes) {
            let mix = |hash: u64, &word: &u32| {
                (hash ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            };
            let mut slot = (cast_slice(bytes_of(value)).iter().fold(0, mix) >> 48) as usize;
            *code = loop {
                match self.slots[slot % SLOTS].checked_sub(1) {
                    Some(code) if is_same(&self.table[usize::from(code)], value) => break code,
                    Some(_) => slot += 1,
                    None if self.table.len() == most => return None,
                    None => {
                        self.table.push(*value);
                        self.slots[slot % SLOTS] = self.table.len() as u16;
                    }
                }
            };
        }
        Some(self.table.len())
    }
}

/// Zeros of unlike signs differ, and a NaN equals itself.
fn is_same<T: Pod>(a: &T, b: &T) -> bool {
    bytes_of(a) == bytes_of(b)
}

fn widened<T: Scalar>(narrow: f32) -> T {
    T::from_re_im(narrow.into(), 0.0)
}

/// Appends the items, padded to whole words, and tells where they are.
fn append<I: Pod>(
    words: &mut Vec<u64>,
    items: impl ExactSizeIterator<Item = I>,
) -> Result<Range<usize>> {
    let (start, len) = (words.len(), (items.len() * size_of::<I>()).div_ceil(size_of::<u64>()));
    memory::reserve(words, len)?;
    words.resize(start + len, 0);
    cast_slice_mut(&mut words[start..]).iter_mut().zip(items).for_each(|(to, item)| *to = item);
    Ok(start..start + len)
}

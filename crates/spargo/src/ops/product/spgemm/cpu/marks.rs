//! The set of a row's columns, as a bitmap that remembers which of its words are in use.

use std::mem::take;

use crate::base::Index;

/// Up to this many words, sorting them is faster than a second bitmap.
const FEW_WORDS: usize = 12;
/// The second bitmap is read only where it has at most this many words for each one to be ordered.
const SPREAD: usize = 8;

pub struct Marks {
    bits: Vec<u64>,
    /// The words that are not zero, in the order met, and room for three more.
    words: Vec<usize>,
    len: usize,
    /// A bit for each word, while they are being ordered.
    summary: Vec<u64>,
}

impl Marks {
    pub fn new(columns: usize) -> Self {
        let words = columns.div_ceil(64);
        Self {
            bits: vec![0; words],
            words: vec![0; words + 3],
            len: 0,
            summary: vec![0; words.div_ceil(64)],
        }
    }

    /// Marks the columns of each (word, bits). No branch depends on them.
    #[inline(always)]
    pub fn add(&mut self, marks: impl Iterator<Item = (usize, u64)>) {
        let (all, words, mut len) = (&mut self.bits[..], &mut self.words[..], self.len);
        for (word, bits) in marks {
            let before = all[word];
            (all[word], words[len]) = (before | bits, word);
            len += usize::from(before == 0);
        }
        self.len = len;
    }

    /// Marks columns that count from `base`.
    #[inline(always)]
    pub fn add_columns<C: Index>(&mut self, columns: &[C], base: usize) {
        self.add(columns.iter().map(|it| it.to_usize() - base).map(|it| (it / 64, 1 << (it % 64))));
    }

    /// Empties the set, and gives its size.
    #[inline(always)]
    pub fn count(&mut self) -> usize {
        let (bits, words) = (&mut self.bits[..], &self.words[..take(&mut self.len)]);
        words.iter().map(|&word| take(&mut bits[word]).count_ones() as usize).sum()
    }

    /// Empties the set into `columns`, which has just its size, in order and counting from `base`.
    #[inline(always)]
    pub fn drain<C: Index>(&mut self, columns: &mut [C], base: usize) {
        self.order();
        let (all, mut next) = (&mut self.bits[..], 0);
        for &word in &self.words[..take(&mut self.len)] {
            let mut bits = take(&mut all[word]);
            while bits != 0 {
                columns[next] = C::from_usize(64 * word + bits.trailing_zeros() as usize + base);
                (next, bits) = (next + 1, bits & (bits - 1));
            }
        }
    }

    #[inline(always)]
    fn order(&mut self) {
        let words = &mut self.words[..self.len];
        if words.len() <= FEW_WORDS {
            return words.sort_unstable();
        }
        let (low, high) =
            words.iter().fold((usize::MAX, 0), |(low, high), &it| (low.min(it), high.max(it)));
        if (high - low) / 64 > SPREAD * words.len() {
            return words.sort_unstable();
        }
        let summary = &mut self.summary[..];
        words.iter().for_each(|word| summary[word / 64] |= 1 << (word % 64));
        let (words, mut next) = (&mut self.words[..], 0);
        for (group, bits) in (low / 64..).zip(&mut summary[low / 64..=high / 64]) {
            let (mut bits, mut at) = (take(bits), next);
            next += bits.count_ones() as usize;
            // Most groups have two words or fewer. Writing that many regardless spares a branch.
            loop {
                for word in &mut words[at..at + 2] {
                    *word = 64 * group + bits.trailing_zeros() as usize;
                    bits &= bits.wrapping_sub(1);
                }
                at += 2;
                if bits == 0 {
                    break;
                }
            }
        }
    }
}

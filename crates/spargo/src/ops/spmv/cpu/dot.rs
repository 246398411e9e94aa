//! The sum of one row's terms in vector lanes. Its order depends on the row's length alone.

use std::hint::black_box;

use crate::Scalar;

pub const LANES: usize = 8;

/// The sum of `term(0..len)`. Before each `LANES` terms, `at` is told where they start.
#[inline(always)]
pub fn dot<T: Scalar>(len: usize, term: impl Fn(usize) -> T, at: impl Fn(usize)) -> T {
    let (mut lanes, whole) = ([T::ZERO; LANES], len / LANES * LANES);
    for first in (0..len / LANES).map(|step| step * LANES) {
        at(first);
        for (lane, sum) in lanes.iter_mut().enumerate() {
            *sum += term(first + lane);
        }
    }
    at(whole);
    let mut half: [T; 4] = std::array::from_fn(|lane| lanes[lane] + lanes[lane + 4]);
    let mut next = whole;
    if len & 4 != 0 {
        (0..4).for_each(|lane| half[lane] += term(whole + lane));
        next += 4;
    }
    let mut rest = T::ZERO;
    if len & 2 != 0 {
        rest = term(next) + term(next + 1);
    }
    if len & 1 != 0 {
        rest += term(len - 1);
    }
    // If it sees the last sums, the compiler narrows the vectors above to suit them.
    let Aligned([a, b, c, d]) = black_box(Aligned(half));
    ((a + c) + (b + d)) + rest
}

/// A store that straddles two cache lines is slow to read back.
#[repr(align(32))]
struct Aligned<T>(T);

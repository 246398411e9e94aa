//! The sum of one row's terms in vector lanes. Its order depends on the row's length alone.
#![allow(unsafe_code)]

use std::array::from_fn;
use std::hint::black_box;

use bytemuck::Pod;

use crate::base::Scalar;

pub const LANES: usize = 8;

/// An entry's place in its part of x, or in a table of values.
pub trait Code: Pod {
    fn index(self) -> usize;
}

macro_rules! codes {
    ($($code:ty),*) => {$(
        impl Code for $code {
            #[inline(always)]
            fn index(self) -> usize {
                self as usize
            }
        }
    )*};
}

codes!(u8, u16, u32);

/// One number for each entry of a row.
pub trait Items<T>: Copy {
    /// # Safety
    ///
    /// The row has these entries.
    unsafe fn fetch<const N: usize>(self, first: usize) -> [T; N];
}

/// Items that lie side by side.
impl<T> Items<T> for *const T {
    #[inline(always)]
    unsafe fn fetch<const N: usize>(self, first: usize) -> [T; N] {
        // SAFETY: the caller vouches for the entries.
        unsafe { self.add(first).cast::<[T; N]>().read() }
    }
}

/// The items of x that codes pick.
#[derive(Clone, Copy)]
pub struct Coded<T, C> {
    pub x: *const T,
    pub codes: *const C,
}

impl<T: Copy, C: Code> Items<T> for Coded<T, C> {
    #[inline(always)]
    unsafe fn fetch<const N: usize>(self, first: usize) -> [T; N] {
        // SAFETY: the caller vouches for the entries, whose codes are places in x.
        unsafe {
            let codes = self.codes.add(first);
            // The loads bound this loop, so narrow codes are read four at a time.
            if N == LANES && size_of::<C>() == 2 && cfg!(target_endian = "little") {
                let words: [u64; 2] =
                    from_fn(|word| codes.cast::<u64>().add(word).read_unaligned());
                return from_fn(|k| *self.x.add((words[k / 4] >> (16 * (k % 4))) as u16 as usize));
            }
            from_fn(|k| *self.x.add((*codes.add(k)).index()))
        }
    }
}

/// The products of a row's values and factors.
#[derive(Clone, Copy)]
pub struct Terms<V, F> {
    pub values: V,
    pub factors: F,
}

impl<T: Scalar, V: Items<T>, F: Items<T>> Items<T> for Terms<V, F> {
    #[inline(always)]
    unsafe fn fetch<const N: usize>(self, first: usize) -> [T; N] {
        // SAFETY: the caller vouches for the entries.
        let [factors, values] =
            unsafe { [self.factors.fetch::<N>(first), self.values.fetch(first)] };
        from_fn(|k| values[k] * factors[k])
    }
}

/// The sum of a row's terms. Before each `LANES` of them, `at` is told where they start.
///
/// # Safety
///
/// The row has `len` entries.
#[inline(always)]
pub unsafe fn dot<T: Scalar>(len: usize, terms: impl Items<T>, at: impl Fn(usize)) -> T {
    let (mut lanes, whole) = ([T::ZERO; LANES], len / LANES * LANES);
    // SAFETY: every fetch ends at `len` or before.
    unsafe {
        for first in (0..len / LANES).map(|step| step * LANES) {
            at(first);
            lanes = added(lanes, terms.fetch(first));
        }
        at(whole);
        let lanes = sealed(lanes);
        let mut half: [T; 4] = from_fn(|lane| lanes[lane] + lanes[lane + 4]);
        if len & 4 != 0 {
            half = added(half, terms.fetch(whole));
        }
        let half = sealed(half);
        let mut rest = T::ZERO;
        if len & 2 != 0 {
            let [first, second] = terms.fetch(len / 4 * 4);
            rest = first + second;
        }
        if len & 1 != 0 {
            rest += terms.fetch::<1>(len - 1)[0];
        }
        ((half[0] + half[2]) + (half[1] + half[3])) + rest
    }
}

#[inline(always)]
fn added<T: Scalar, const N: usize>(sums: [T; N], terms: [T; N]) -> [T; N] {
    from_fn(|lane| sums[lane] + terms[lane])
}

/// Hides sums that fill one vector from the compiler, which would otherwise narrow the vectors before
/// them to suit the additions that follow. Hiding two vectors invites a slow read across both.
#[inline(always)]
fn sealed<S>(sums: S) -> S {
    /// A store that straddles two cache lines is slow to read back.
    #[repr(align(32))]
    struct Aligned<S>(S);
    if size_of::<S>() == 32 { black_box(Aligned(sums)).0 } else { sums }
}

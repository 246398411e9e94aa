//! Where the loops over a tile get its values: from the caller's array, or from a frozen matrix's codes.
#![allow(unsafe_code)]

use std::array::from_fn;

use super::dot::{Code, Coded, Items};
use crate::base::Scalar;

pub trait Values<T>: Items<T> {
    /// Those from the entry `first` on.
    fn from(self, first: usize) -> Self;
}

impl<T> Values<T> for *const T {
    #[inline(always)]
    fn from(self, first: usize) -> Self {
        self.wrapping_add(first)
    }
}

/// Places in a table.
impl<T: Copy, C: Code> Values<T> for Coded<T, C> {
    #[inline(always)]
    fn from(self, first: usize) -> Self {
        Self { codes: self.codes.wrapping_add(first), ..self }
    }
}

/// One value for every entry.
#[derive(Clone, Copy)]
pub struct Same<T>(pub T);

impl<T: Copy> Items<T> for Same<T> {
    #[inline(always)]
    unsafe fn fetch<const N: usize>(self, _: usize) -> [T; N] {
        [self.0; N]
    }
}

impl<T: Copy> Values<T> for Same<T> {
    #[inline(always)]
    fn from(self, _: usize) -> Self {
        self
    }
}

/// Real values in single precision.
#[derive(Clone, Copy)]
pub struct Narrow(pub *const f32);

impl<T: Scalar> Items<T> for Narrow {
    #[inline(always)]
    unsafe fn fetch<const N: usize>(self, first: usize) -> [T; N] {
        // SAFETY: the caller vouches for the entries.
        let narrow: [f32; N] = unsafe { self.0.fetch(first) };
        from_fn(|k| T::from_re_im(narrow[k].into(), 0.0))
    }
}

impl<T: Scalar> Values<T> for Narrow {
    #[inline(always)]
    fn from(self, first: usize) -> Self {
        Self(self.0.wrapping_add(first))
    }
}

/// The bytes to prefetch while entries are summed: so many for each.
#[derive(Clone, Copy)]
pub struct Coming {
    pub address: *const u8,
    pub stride: usize,
}

impl Coming {
    #[inline(always)]
    pub fn at(self, entry: usize) -> *const u8 {
        self.address.wrapping_add(entry * self.stride)
    }

    #[inline(always)]
    pub fn from(self, entry: usize) -> Self {
        Self { address: self.at(entry), ..self }
    }
}

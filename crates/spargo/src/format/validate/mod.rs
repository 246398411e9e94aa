//! The checks that let every kernel trust a pattern. They run once, where the pattern is. Only one
//! that fails on a GPU is fetched, to find the place of its first fault.

mod cpu;
mod gpu;

use super::{PatternView, Rows, Structure};
use crate::base::{Error, Indices, Result};

/// Where a pattern's entries lie.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sides {
    pub below: bool,
    pub above: bool,
    /// How many rows store their diagonal entry.
    pub diagonal: usize,
}

/// Checks the offsets and the columns, and tells whether every row's columns strictly ascend.
pub fn contents<X: Indices>(pattern: PatternView<'_, X>) -> Result<bool> {
    match pattern.device().as_gpu().map(|gpu| gpu::contents(gpu, pattern)).transpose()?.flatten() {
        Some(is_canonical) => Ok(is_canonical),
        None => on_host(pattern, |rows| cpu::contents(rows, pattern.shape.1))?,
    }
}

pub fn sides<X: Indices>(pattern: PatternView<'_, X>) -> Result<Sides> {
    match pattern.device().as_gpu() {
        Some(gpu) => gpu::sides(gpu, pattern),
        None => Ok(cpu::sides(pattern.host())),
    }
}

/// The error for a pattern that has entries on both sides of the diagonal.
pub fn both_sides<X: Indices>(pattern: PatternView<'_, X>, structure: Structure) -> Error {
    on_host(pattern, |rows| cpu::both_sides(rows, structure)).unwrap_or_else(|error| error)
}

fn on_host<X: Indices, R>(
    pattern: PatternView<'_, X>,
    look: impl FnOnce(Rows<'_, X>) -> R,
) -> Result<R> {
    let (offsets, columns) = (pattern.offsets.to_host()?, pattern.columns.to_host()?);
    Ok(look(Rows { offsets: &offsets, columns: &columns, base: pattern.base as usize }))
}

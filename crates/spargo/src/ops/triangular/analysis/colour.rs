//! A multicolor ordering, after which a triangle has about as many levels as there are colours.
//!
//! Each row in turn takes the first of 64 colours that no row left of its diagonal has, or else the last.
//! Where that leaves two neighbours with one colour, as an unsymmetric pattern can, it only adds a level.
#![allow(unsafe_code)]

use super::gpu;
use crate::algo::gather::{fill_sequence, gather};
use crate::base::{Index, Indices, Result};
use crate::cpu::{memory, split};
use crate::device::Vector;
use crate::format::{Pattern, PatternView, Rows};
use crate::ops::reorder::transpose::transposed_with_sources;

/// A square, canonical pattern with its rows and columns in order of colour. Each device gives the same.
pub struct Colouring<X: Indices> {
    pub pattern: Pattern<X>,
    /// For each of its entries, the position in the given pattern.
    pub sources: Vector<X::Offset>,
    /// The given row at each place, and the place of each given row.
    pub rows: Vector<X::Column>,
    pub places: Vector<X::Column>,
}

impl<X: Indices> Colouring<X> {
    pub fn new(a: PatternView<'_, X>) -> Result<Self> {
        let [rows, places] = match a.device().as_gpu() {
            Some(gpu) => gpu::by_colour(gpu, a)?,
            None => by_colour(a.host())?,
        };
        let (half, first) = renamed_and_transposed(a, &places)?;
        let (pattern, second) = renamed_and_transposed(half.view(), &places)?;
        let mut sources = Vector::unwritten(a.device(), a.nnz())?;
        // SAFETY: both are permutations of the entries.
        unsafe { gather(second.as_slice(), first.as_slice(), sources.as_mut_slice()) }?;
        Ok(Self { pattern, sources, rows, places })
    }
}

fn by_colour<X: Indices>(a: Rows<'_, X>) -> Result<[Vector<X::Column>; 2]> {
    let (mut colours, mut next) = (memory::zeroed::<u8>(a.count())?, [0; 64]);
    for (row, entries) in a.each(0..a.count()).enumerate() {
        let earlier = entries.map(|at| a.column(at)).take_while(|&column| column < row);
        let taken = earlier.fold(0_u64, |taken, column| taken | 1 << colours[column]);
        colours[row] = taken.trailing_ones().min(63) as u8;
        next[usize::from(colours[row])] += 1;
    }
    split::counts_to_starts(&mut next);
    let (mut rows, mut places) = (memory::zeroed(a.count())?, memory::zeroed(a.count())?);
    for (row, &colour) in colours.iter().enumerate() {
        let place = &mut next[usize::from(colour)];
        (rows[*place], places[row]) = (X::Column::from_usize(row), X::Column::from_usize(*place));
        *place += 1;
    }
    Ok([rows.into(), places.into()])
}

/// Gives the columns their new numbers and transposes, which sorts them. Twice is the whole permutation.
fn renamed_and_transposed<X: Indices>(
    a: PatternView<'_, X>,
    places: &Vector<X::Column>,
) -> Result<(Pattern<X>, Vector<X::Offset>)> {
    let (device, base, len) = (a.device(), a.base as usize, places.len());
    let mut numbers = Vector::<X::Column>::unwritten(device, len)?;
    fill_sequence(numbers.as_mut_slice(), base, 1)?;
    let (mut names, mut columns) =
        (Vector::zeros(device, base + len)?, Vector::unwritten(device, a.nnz())?);
    // SAFETY: the places are less than `len`, and the columns less than `base + len`.
    unsafe {
        gather(
            places.as_slice(),
            numbers.as_slice(),
            names.as_mut_slice().slice(base..base + len),
        )?;
        gather(a.columns, names.as_slice(), columns.as_mut_slice())?;
    }
    // No column repeats, which is all that the transpose needs to be canonical.
    transposed_with_sources(PatternView { columns: columns.as_slice(), is_canonical: true, ..a })
}

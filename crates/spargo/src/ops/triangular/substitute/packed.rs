//! A pair of triangular factors that we own, each stored in the order in which its solve reads it.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Range;

use super::cpu::prefetch_row;
use super::gpu;
use super::values::Packed;
use crate::algo::gather::gather;
use crate::base::{Index, Indices, Result, Scalar};
use crate::cpu::memory;
use crate::cpu::split::{self, GRAIN};
use crate::device::{Scratch, Slice, SliceMut, Vector};
use crate::format::PatternView;
use crate::ops::triangular::analysis::{Analysis, Order, Sides, divided, row_at};

/// L and U, for computing U⁻¹·L⁻¹·b. Both have every diagonal entry, and none of those is zero.
pub struct PackedFactors<T, X: Indices> {
    scratch: Scratch,
    factors: [Factor<T, X>; 2],
    /// On a GPU, for each place of U's schedule, that row's place in L's.
    links: Vector<X::Column>,
}

struct Factor<T, X: Indices> {
    analysis: Analysis<X>,
    packed: Packed<T>,
    /// On the CPU, where each row's values end, and their columns. A GPU's schedule has those.
    ends: Vec<X::Offset>,
    columns: Vec<X::Column>,
}

impl<T: Scalar, X: Indices> PackedFactors<T, X> {
    /// Makes room for the lower triangle of one canonical pattern, and the upper one of another.
    pub fn new([lower, upper]: [PatternView<'_, X>; 2], is_lower_unit: bool) -> Result<Self> {
        let device = lower.device();
        let factors = [Factor::new(lower, true, is_lower_unit)?, Factor::new(upper, false, false)?];
        let mut links = Vector::unwritten(device, 0)?;
        if let [Order::ByLevel(first), Order::ByLevel(second)] =
            factors.each_ref().map(|it| &it.analysis.order)
        {
            links = Vector::unwritten(device, first.places.len())?;
            // SAFETY: both schedules have each row once.
            unsafe {
                gather(second.rows.as_slice(), first.places.as_slice(), links.as_mut_slice())
            }?;
        }
        Ok(Self { scratch: Scratch::new::<T>(device, 0)?, factors, links })
    }

    /// The analysis of L's pattern, which its factorisation can share.
    pub fn lower(&self) -> &Analysis<X> {
        &self.factors[0].analysis
    }

    /// Takes the values of the two patterns. U's may be conjugated.
    pub fn fill(
        &mut self,
        [lower, upper]: [(PatternView<'_, X>, Slice<'_, T>); 2],
        conjugates_upper: bool,
    ) -> Result<()> {
        self.factors[0].fill(lower, false)?;
        self.factors[1].fill(upper, conjugates_upper)
    }

    /// Computes x ← U⁻¹·L⁻¹·b, for vectors that fit the factors.
    pub fn solve(&self, b: Slice<'_, T>, mut x: SliceMut<'_, T>) -> Result<()> {
        let [lower, upper] = &self.factors;
        if let [Order::ByLevel(first), Order::ByLevel(second)] =
            [lower, upper].map(|it| &it.analysis.order)
        {
            let factors = [(&**first, &lower.packed), (&**second, &upper.packed)];
            return gpu::both(&self.scratch, factors, self.links.as_slice(), b, x);
        }
        lower.sweep::<true>(b.host(), x.reborrow().host());
        upper.sweep::<false>(&[], x.host());
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        let of_factor = |Factor { analysis, packed, ends, columns }: &Factor<T, X>| {
            let values = size_of::<T>() * (packed.values.len() + packed.reciprocals.len());
            analysis.bytes() + values + size_of_val(&ends[..]) + size_of_val(&columns[..])
        };
        let links = self.links.len() * size_of::<X::Column>();
        self.scratch.bytes() + links + self.factors.iter().map(of_factor).sum::<usize>()
    }
}

impl<T: Scalar, X: Indices> Factor<T, X> {
    fn new(pattern: PatternView<'_, X>, is_lower: bool, is_unit: bool) -> Result<Self> {
        let (analysis, device) = (Analysis::new(pattern, is_lower)?, pattern.device());
        let (len, ends, columns) = match &analysis.order {
            Order::ByLevel(schedule) => (schedule.columns.len(), Vec::new(), Vec::new()),
            Order::Natural(splits, _) => {
                let (ends, columns) =
                    pack_pattern(Sides { rows: pattern.host(), splits }, is_lower)?;
                (columns.len(), ends, columns)
            }
        };
        let reciprocals = Vector::unwritten(device, if is_unit { 0 } else { pattern.shape.0 })?;
        let packed = Packed { values: Vector::unwritten(device, len)?, reciprocals };
        Ok(Self { analysis, packed, ends, columns })
    }

    fn fill(
        &mut self,
        (pattern, values): (PatternView<'_, X>, Slice<'_, T>),
        is_conjugated: bool,
    ) -> Result<()> {
        let is_lower = self.analysis.is_lower;
        let sides = match &self.analysis.order {
            Order::Natural(splits, _) => Sides { rows: pattern.host(), splits },
            Order::ByLevel(schedule) => {
                let gpu = values.device().as_gpu().expect("a schedule is on a GPU");
                return gpu::pack(
                    gpu,
                    (schedule, is_lower),
                    (values, is_conjugated),
                    &mut self.packed,
                );
            }
        };
        let (values, to) = (values.host(), self.packed.values.as_mut_slice().host());
        let read = |at: usize| if is_conjugated { values[at].conj() } else { values[at] };
        pack_entries(sides, is_lower, &self.ends, to, &read);
        split::in_pieces(self.packed.reciprocals.as_mut_slice().host(), GRAIN, &|first, piece| {
            for (turn, reciprocal) in (first..).zip(piece) {
                let row = row_at(turn, sides.rows.count(), is_lower);
                *reciprocal = divided(T::ONE, read(sides.splits[row].to_usize()));
            }
        });
        Ok(())
    }

    /// The forward sweep reads b, and the backward one what that left in x.
    fn sweep<const LOWER: bool>(&self, b: &[T], x: &mut [T]) {
        let Order::Natural(_, segments) = &self.analysis.order else {
            unreachable!("both are on the CPU")
        };
        // SAFETY: a turn writes its row's unknown, and reads those that the row depends on.
        unsafe {
            segments
                .run(usize::MAX, x, &|x, own| own.for_each(|turns| self.take::<LOWER>(b, x, turns)))
        }
    }

    fn take<const LOWER: bool>(&self, b: &[T], x: &[Cell<T>], turns: Range<usize>) {
        let Packed { values, reciprocals } = &self.packed;
        let (values, reciprocals) = (values.as_slice().host(), reciprocals.as_slice().host());
        let (columns, mut start) =
            (&self.columns[..values.len()], start_of(&self.ends, turns.start));
        for (turn, end) in turns.clone().zip(&self.ends[turns]) {
            let (row, entries) = (row_at(turn, x.len(), LOWER), start..end.to_usize());
            let (columns, values) = (&columns[entries.clone()], &values[entries.clone()]);
            prefetch_row(columns, values, true);
            let mut sum = if LOWER { b[row] } else { x[row].get() };
            for (column, &value) in columns.iter().zip(values) {
                sum = sum - value * x[column.to_usize()].get();
            }
            x[row].set(reciprocals.get(turn).map_or(sum, |&reciprocal| sum * reciprocal));
            start = entries.end;
        }
    }
}

fn start_of<O: Index>(ends: &[O], turn: usize) -> usize {
    turn.checked_sub(1).map_or(0, |before| ends[before].to_usize())
}

/// Where each row ends, and the columns.
type Compressed<X> = (Vec<<X as Indices>::Offset>, Vec<<X as Indices>::Column>);

fn pack_pattern<X: Indices>(sides: Sides<'_, X>, is_lower: bool) -> Result<Compressed<X>> {
    let (len, mut total) = (sides.rows.count(), 0);
    let mut ends = memory::zeroed(len)?;
    for (turn, end) in ends.iter_mut().enumerate() {
        total += sides.of(row_at(turn, len, is_lower)).side(is_lower).len();
        *end = X::Offset::from_usize(total);
    }
    let mut columns = memory::zeroed(total)?;
    pack_entries(sides, is_lower, &ends, &mut columns, &|at| {
        X::Column::from_usize(sides.rows.column(at))
    });
    Ok((ends, columns))
}

/// Writes an item for each entry inside the triangle, in the order of the solve.
fn pack_entries<I: Send, X: Indices>(
    sides: Sides<'_, X>,
    is_lower: bool,
    ends: &[X::Offset],
    to: &mut [I],
    item: &(impl Fn(usize) -> I + Sync),
) {
    split::in_pieces(to, 4 * GRAIN, &|first, mut to| {
        let mut turn = ends.partition_point(|end| end.to_usize() <= first);
        let mut skipped = first - start_of(ends, turn);
        while !to.is_empty() {
            let entries = sides.of(row_at(turn, ends.len(), is_lower)).side(is_lower);
            let count = to.len().min(entries.len() - skipped);
            for (k, to) in (skipped..).zip(split::take(&mut to, count)) {
                *to = item(if is_lower { entries.start + k } else { entries.end - 1 - k });
            }
            (turn, skipped) = (turn + 1, 0);
        }
    });
}

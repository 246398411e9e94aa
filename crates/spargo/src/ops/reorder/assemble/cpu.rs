//! Assembly on the CPU: group the entries into rows, then sort and sum each row in place.

use std::ops::Range;

use super::direct::Chunks;
use super::merge::sort_and_sum;
use super::{Ordering, Repeats};
use crate::algo::group::{self, Entries, Output};
use crate::base::{Base, Index, Indices, Result, Scalar, check_fit};
use crate::cpu::memory;
use crate::cpu::split::{self, GRAIN, take};
use crate::format::phases::{Arrays, Target};
use crate::format::{Csr, Pattern, PatternView};

struct Triplets<'a, T, X: Indices> {
    rows: &'a [X::Column],
    columns: &'a [X::Column],
    values: &'a [T],
}

impl<T: Scalar, X: Indices> Entries<T, X> for Triplets<'_, T, X> {
    fn len(&self) -> usize {
        self.values.len()
    }

    fn rows(&self, range: Range<usize>, mut visit: impl FnMut(usize)) {
        self.rows[range].iter().for_each(|row| visit(row.to_usize()));
    }

    fn entries(&self, range: Range<usize>, mut visit: impl FnMut(usize, X::Column, T)) {
        let places = self.rows[range.clone()].iter().zip(&self.columns[range.clone()]);
        places
            .zip(&self.values[range])
            .for_each(|((row, &column), &value)| visit(row.to_usize(), column, value));
    }
}

/// The value of an entry's image across the diagonal.
type Mirror<'a, T> = &'a (dyn Fn(T) -> T + Sync);

/// Each triplet, and its image if it is off the diagonal.
struct Mirrored<'a, T, X: Indices>(Triplets<'a, T, X>, Mirror<'a, T>);

impl<T: Scalar, X: Indices> Entries<T, X> for Mirrored<'_, T, X> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn rows(&self, range: Range<usize>, mut visit: impl FnMut(usize)) {
        self.0.entries(range, |row, column, _| {
            visit(row);
            if column.to_usize() != row {
                visit(column.to_usize());
            }
        });
    }

    fn entries(&self, range: Range<usize>, mut visit: impl FnMut(usize, X::Column, T)) {
        self.0.entries(range, |row, column, value| {
            visit(row, column, value);
            if column.to_usize() != row {
                visit(column.to_usize(), X::Column::from_usize(row), self.1(value));
            }
        });
    }
}

/// The position of the first triplet that is outside the matrix.
pub fn first_stray<C: Index>(shape: (usize, usize), rows: &[C], columns: &[C]) -> Option<usize> {
    let outside = |&at: &usize| rows[at].to_usize() >= shape.0 || columns[at].to_usize() >= shape.1;
    // A loop with no exit is vectorised, so the search itself runs only if it will succeed.
    let has_stray = |indices: &[C], count: usize| {
        let bounds = C::from_usize(0)..C::from_usize(count);
        indices.iter().fold(false, |any, index| any | !bounds.contains(index))
    };
    let search = |mut part: Range<usize>| {
        let is_bad =
            has_stray(&rows[part.clone()], shape.0) || has_stray(&columns[part.clone()], shape.1);
        is_bad.then(|| part.find(outside)).flatten()
    };
    let parts = split::evenly(rows.len(), split::part_count(rows.len(), 1));
    split::map(parts, search).into_iter().flatten().next()
}

pub fn assemble<T: Scalar, X: Indices>(
    shape: (usize, usize),
    rows: &[X::Column],
    columns: &[X::Column],
    values: &[T],
    repeats: Repeats,
) -> Result<Csr<T, X>> {
    let triplets = Triplets::<T, X> { rows, columns, values };
    sorted_and_summed(shape, grouped(shape.0, values.len(), triplets, None)?, repeats)
}

/// As [`Csr::from_triplets`], for valid triplets on the host and a caller that gives its arrays up. If the rows ascend, as in most files, they
/// become the matrix's own. With a `mirror`, the matrix is square, and has each triplet's image too.
pub fn assemble_owned<T: Scalar, X: Indices>(
    shape: (usize, usize),
    rows: Vec<X::Column>,
    columns: Vec<X::Column>,
    values: Vec<T>,
    mirror: Option<Mirror<'_, T>>,
) -> Result<Csr<T, X>> {
    let images = mirror.map_or(0, |_| rows.iter().zip(&columns).filter(|(i, j)| i != j).count());
    check_fit::<X>(shape, values.len() + images, Base::Zero)?;
    assert!(
        [rows.len(), columns.len()] == [values.len(); 2]
            && first_stray(shape, &rows, &columns).is_none()
            && (images == 0 || shape.0 == shape.1)
    );
    if images > 0 || !rows.is_sorted() {
        let triplets = Triplets::<T, X> { rows: &rows, columns: &columns, values: &values };
        let arrays = grouped(shape.0, values.len() + images, triplets, mirror)?;
        drop((rows, columns, values));
        return sorted_and_summed(shape, arrays, Repeats::Sum);
    }
    let mut offsets = memory::zeroed(shape.0 + 1)?;
    split::in_pieces(&mut offsets, GRAIN, &|first, offsets| {
        let mut at = rows.partition_point(|row| row.to_usize() < first);
        for (row, offset) in (first..).zip(offsets) {
            at += rows[at..].iter().take_while(|earlier| earlier.to_usize() < row).count();
            *offset = X::Offset::from_usize(at);
        }
    });
    drop(rows);
    sorted_and_summed(shape, (offsets, columns, values), Repeats::Sum)
}

/// The offsets, columns and values of a matrix whose rows may be in any order.
type Grouped<T, X> = (Vec<<X as Indices>::Offset>, Vec<<X as Indices>::Column>, Vec<T>);

fn grouped<T: Scalar, X: Indices>(
    count: usize,
    len: usize,
    triplets: Triplets<'_, T, X>,
    mirror: Option<Mirror<'_, T>>,
) -> Result<Grouped<T, X>> {
    let (mut offsets, mut columns, mut values) =
        (memory::zeroed(count + 1)?, memory::zeroed(len)?, memory::zeroed(len)?);
    let output =
        Output::<T, X> { offsets: &mut offsets, columns: &mut columns, values: &mut values };
    if let Some(mirror) = mirror {
        group::into_rows(&Mirrored(triplets, mirror), 0, output)?;
    } else if let Some(chunks) = Chunks::new(triplets.rows, count) {
        chunks.into_rows(triplets.columns, triplets.values, output);
    } else {
        group::into_rows(&triplets, 0, output)?;
    }
    Ok((offsets, columns, values))
}

fn sorted_and_summed<T: Scalar, X: Indices>(
    shape: (usize, usize),
    (mut offsets, mut columns, mut values): Grouped<T, X>,
    repeats: Repeats,
) -> Result<Csr<T, X>> {
    sort_and_sum(&mut offsets, &mut columns, &mut values, repeats);
    Csr::from_pattern(
        Pattern::trusted(shape, Base::Zero, offsets.into(), columns.into(), true),
        values,
    )
}

#[allow(unsafe_code)]
pub fn order_rows<X: Indices>(pattern: PatternView<'_, X>) -> Result<Ordering<X>> {
    let rows = pattern.host();
    let work_before = |row| rows.start(row) + row;
    let column = |position: &X::Offset| rows.columns[position.to_usize()];

    let mut order = memory::zeroed::<X::Offset>(pattern.nnz())?;
    let mut rest = &mut order[..];
    let parts =
        split::by_cost(rows.count(), split::part_count(work_before(rows.count()), 4), &work_before)
            .into_iter();
    split::map(
        parts.map(|part| (take(&mut rest, rows.entries(part.clone()).len()), part)),
        |(mut order, part)| {
            for entries in rows.each(part) {
                let row = take(&mut order, entries.len());
                row.iter_mut()
                    .zip(entries)
                    .for_each(|(slot, position)| *slot = X::Offset::from_usize(position));
                row.sort_by_key(column);
            }
        },
    );

    // The places in a row's order at which a new column starts.
    let heads = |entries: Range<usize>| {
        let (first, order) = (entries.start, &order);
        entries.filter(move |&at| at == first || column(&order[at - 1]) != column(&order[at]))
    };
    let fill = |part, columns: &mut [X::Column], starts: &mut [X::Offset]| {
        for (at, (to_column, start)) in
            rows.each(part).flat_map(heads).zip(columns.iter_mut().zip(starts))
        {
            (*to_column, *start) = (column(&order[at]), X::Offset::from_usize(at));
        }
    };
    let Arrays { offsets, columns, values: starts } = Arrays::<X::Offset, X>::build(
        pattern.device(),
        (rows.count(), pattern.base, 1),
        &|out| {
            Ok(out.count_rows(work_before, |part| {
                rows.each(part).map(|entries| heads(entries).count())
            }))
        },
        &|target: Target<'_, _, X>| {
            // SAFETY: the arrays are new, and sized by the count above.
            unsafe { target.fill_rows(1, &work_before, &fill) };
            Ok(())
        },
    )?;
    Ok(Ordering {
        pattern: Pattern::trusted(pattern.shape, pattern.base, offsets, columns, true),
        order: order.into(),
        starts,
    })
}

pub fn sum<T: Scalar, X: Indices>(
    ordering: &Ordering<X>,
    values: &[T],
    repeats: Repeats,
    sums: &mut [T],
) {
    let (order, starts) = (ordering.order.as_slice().host(), ordering.starts.as_slice().host());
    split::in_pieces(sums, GRAIN, &|start, sums| {
        for (entry, sum) in (start..).zip(sums) {
            let end = starts.get(entry + 1).map_or(order.len(), |end| end.to_usize());
            let terms = order[starts[entry].to_usize()..end]
                .iter()
                .map(|position| values[position.to_usize()]);
            *sum = terms.reduce(|sum, term| repeats.merged(sum, term)).unwrap_or(T::ZERO);
        }
    });
}

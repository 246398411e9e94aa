//! Rows of a matrix on their way between processes.
//!
//! A product of two matrices needs the rows of the second that the first one's ghosts name, and a product
//! with a transpose leaves parts of rows that others own. Either way the patterns are merged once, on the
//! host. Each run then sends only the values that cross a border, and the others stay on their device.
#![allow(unsafe_code)]

use super::side::Side;
use super::{Halo, Partition};
use crate::base::{Base, Index, Indices, Result, Scalar, check_fit};
use crate::cpu::memory::{reserve, zeroed};
use crate::device::{Device, Vector};
use crate::format::{Csr, Pattern, Rows};
use crate::ops::dense::indexed::Places;

/// A plan that makes a canonical matrix of some of a process's rows and of those that others send it.
pub struct Regrouping<X: Indices> {
    pub pattern: Pattern<X>,
    /// How the result numbers its columns.
    pub columns: Halo,
    /// There is none for a process that is alone, whose matrix stays as it is.
    route: Option<Route<X>>,
}

struct Route<X: Indices> {
    /// The entries that stay, which are the first, and where they go unless that is where they are.
    kept: (usize, Option<Vector<X::Offset>>),
    /// The entries that leave, and the places to which those that come are added.
    sides: [Side; 2],
}

/// A canonical pattern, and how it numbers its columns.
pub type Numbered<'a, X> = (&'a Pattern<X>, &'a Halo);

impl<X: Indices> Regrouping<X> {
    /// For a matrix with a row for each of the own items of `rows`. It gains one for each ghost. `owners` own
    /// the result's columns.
    pub fn fetching(rows: &Halo, given: Numbered<'_, X>, owners: &Partition) -> Result<Self> {
        Self::new(rows.sides(), rows.len(), given, owners)
    }

    /// For a matrix with rows for the ghosts of `rows` too. Those are added to their owners' rows.
    pub fn collecting(rows: &Halo, given: Numbered<'_, X>, owners: &Partition) -> Result<Self> {
        Self::new(
            rows.sides().map(|[wanted, tail]| [tail, wanted]),
            rows.own().len(),
            given,
            owners,
        )
    }

    fn new(
        sides: Option<[&Side; 2]>,
        height: usize,
        (pattern, numbering): Numbered<'_, X>,
        owners: &Partition,
    ) -> Result<Self> {
        let (processes, device) = (numbering.processes(), pattern.device());
        if processes.is_alone() {
            return Ok(Self { pattern: pattern.clone(), columns: numbering.clone(), route: None });
        }
        let (on_host, none) =
            (pattern.to_device(&Device::cpu())?, Side::new(device, vec![], vec![])?);
        let (rows, [from, to]) = (on_host.view().host(), sides.unwrap_or([&none; 2]));

        let entries = |row: usize| rows.entries(row..row + 1);
        let sent: Vec<_> = from.places().map(|row| entries(row).len() as u64).collect();
        let lengths = processes.send(&sent, from.stretches(), to.stretches())?;
        let (going, coming) = (from.stretches_of(&sent), to.stretches_of(&lengths));
        let leaving: Vec<_> = from.places().flat_map(entries).collect();
        let sent: Vec<_> =
            leaving.iter().map(|&at| numbering.global(rows.column(at)) as u64).collect();
        let arrived = processes.send(&sent, &going, &coming)?;

        let staying = height.min(rows.count());
        let kept = rows.entries(0..staying).len();
        let mut is_used = zeroed::<u8>(numbering.len())?;
        (0..kept).for_each(|at| is_used[rows.column(at)] = 1);
        let used = (0..numbering.len()).filter(|&column| is_used[column] == 1);
        let own = owners.range(processes.rank());
        let all = used
            .map(|column| numbering.global(column))
            .chain(arrived.iter().map(|&it| it as usize));
        let mut ghosts: Vec<_> = all.filter(|column| !own.contains(column)).collect();
        ghosts.sort_unstable();
        ghosts.dedup();
        ghosts.shrink_to_fit();
        let local = |column: usize| match own.contains(&column) {
            true => column - own.start,
            false => own.len() + ghosts.partition_point(|&ghost| ghost < column),
        };
        let renumbered: Vec<_> =
            (0..numbering.len()).map(|it| local(numbering.global(it))).collect();
        let of_rows = to.places().zip(lengths).flat_map(|(row, len)| (0..len).map(move |_| row));
        let arrived: Vec<_> =
            of_rows.zip(arrived).map(|(row, it)| (row, local(it as usize))).collect();

        let shape = (height, own.len() + ghosts.len());
        check_fit::<X>(shape, kept + arrived.len(), Base::Zero)?;
        let Merged { offsets, columns, kept_places, arrived_places } =
            merge::<X>(height, (rows, staying, &renumbered), &arrived)?;
        let is_in_place = kept_places.iter().enumerate().all(|(at, to)| to.to_usize() == at);
        let kept_places = (!is_in_place).then(|| Vector::from(kept_places).into_device(device));
        let sides =
            [Side::new(device, leaving, going)?, Side::new(device, arrived_places, coming)?];
        Ok(Self {
            pattern: Pattern::trusted(shape, Base::Zero, offsets.into(), columns.into(), true)
                .to_device(device)?,
            columns: Halo::connected(processes, owners.clone(), ghosts, device)?,
            route: Some(Route { kept: (kept, kept_places.transpose()?), sides }),
        })
    }

    /// The new matrix, unless that is A itself. A has the pattern that was planned for.
    pub fn changed<T: Scalar>(&self, a: &Csr<T, X>) -> Result<Option<Csr<T, X>>> {
        let Some(Route { kept: (kept, places), sides: [from, to] }) = &self.route else {
            return Ok(None);
        };
        let (staying, mut values) =
            (a.values().slice(0..*kept), Vector::zeros(a.device(), self.pattern.nnz())?);
        match places {
            None => values.as_mut_slice().slice(0..*kept).copy_from(staying)?,
            Some(places) => {
                let (dense, indices) = (values.as_mut_slice().as_mut_ptr(), places.as_slice());
                // SAFETY: each entry that stays has its own place in the new pattern.
                unsafe {
                    Places { dense, indices, lines: None, base: Base::Zero }.scatter(staying)
                }?
            }
        }
        to.add(&from.send(self.columns.processes(), a.values(), to)?, values.as_mut_slice())?;
        Csr::from_pattern(self.pattern.clone(), values).map(Some)
    }

    pub fn run<T: Scalar>(&self, a: Csr<T, X>) -> Result<Csr<T, X>> {
        Ok(self.changed(&a)?.unwrap_or(a))
    }
}

struct Merged<X: Indices> {
    offsets: Vec<X::Offset>,
    columns: Vec<X::Column>,
    kept_places: Vec<X::Offset>,
    arrived_places: Vec<usize>,
}

/// The union of the first few `rows`, with their columns renumbered, and of entries given by row and column.
fn merge<X: Indices>(
    height: usize,
    (rows, staying, renumbered): (Rows<'_, X>, usize, &[usize]),
    arrived: &[(usize, usize)],
) -> Result<Merged<X>> {
    let mut order: Vec<_> = (0..arrived.len()).collect();
    order.sort_unstable_by_key(|&at| arrived[at].0);
    let mut merged = Merged::<X> {
        offsets: zeroed(height + 1)?,
        columns: Vec::new(),
        kept_places: zeroed(rows.entries(0..staying).len())?,
        arrived_places: zeroed(arrived.len())?,
    };
    reserve(&mut merged.columns, merged.kept_places.len() + arrived.len())?;
    let (mut rest, mut union) = (&order[..], Vec::new());
    for row in 0..height {
        let own = if row < staying { rows.entries(row..row + 1) } else { 0..0 };
        let others;
        (others, rest) = rest.split_at(rest.iter().take_while(|&&at| arrived[at].0 == row).count());
        let (start, column) = (merged.columns.len(), |at| renumbered[rows.column(at)]);
        union.clear();
        union.extend(own.clone().map(column).chain(others.iter().map(|&at| arrived[at].1)));
        let is_appended = union.is_sorted_by(|a, b| a < b);
        if !is_appended {
            union.sort_unstable();
            union.dedup();
        }
        let place = |column: usize| start + union.partition_point(|&other| other < column);
        for (next, at) in (start..).zip(own) {
            let to = if is_appended { next } else { place(column(at)) };
            merged.kept_places[at] = X::Offset::from_usize(to);
        }
        others.iter().for_each(|&at| merged.arrived_places[at] = place(arrived[at].1));
        merged.columns.extend(union.iter().map(|&column| X::Column::from_usize(column)));
        merged.offsets[row + 1] = X::Offset::from_usize(merged.columns.len());
    }
    Ok(merged)
}

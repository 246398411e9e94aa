//! Rows whose lists are short or irregular.
//!
//! A loop over such a list ends on a mispredicted branch, which also keeps the next list from being
//! fetched. So the terms of many rows are laid end to end, by copies of a fixed length, and most steps
//! then take them all in one loop.

use std::hint::{black_box, select_unpredictable};
use std::ops::Range;

use super::layout::Lists;
use super::marks::Marks;
use crate::base::{Index, Indices};
use crate::cpu::simd::{prefetch, vectorised};
use crate::format::Rows;

/// The terms that are laid out at a time.
pub const ROOM: usize = 1 << 12;
/// And the lists.
const LISTS: usize = 1 << 7;
/// The items of one copy, or of one comparison.
pub const LANES: usize = 8;
/// A row with up to this many columns is ordered by comparing all pairs.
const FEW: usize = 64;

pub struct Flat<C> {
    /// The entries of A whose lists are laid out.
    pub entries: Range<usize>,
    /// Where each of those starts in B, and among the terms.
    sources: [usize; LISTS],
    starts: [usize; LISTS + 1],
    /// The column of each term, with B's base.
    terms: Vec<C>,
    /// Each column that a row meets takes the next ticket, so one from before the row's first is stale.
    tickets: Vec<u32>,
    next_ticket: u32,
    /// Each term's ticket, less the first of these rows.
    slots: Vec<u16>,
    /// Each slot's column, and its place among the rows' entries.
    columns: Vec<C>,
    places: Vec<u32>,
}

/// Copies `len` items from position `start`, and may overwrite up to `LANES` more.
#[inline(always)]
fn copy<I: Copy>(from: &[I], (start, len): (usize, usize), to: &mut [I], map: impl Fn(I) -> I) {
    let Some(whole) = from[start..].get(..len + LANES) else {
        return to
            .iter_mut()
            .zip(&from[start..start + len])
            .for_each(|(to, &item)| *to = map(item));
    };
    let (to, mut done) = (&mut to[..len + LANES], 0);
    loop {
        let items = &whole[done..done + LANES];
        to[done..done + LANES].iter_mut().zip(items).for_each(|(to, &item)| *to = map(item));
        done += LANES;
        if done >= len {
            return;
        }
    }
}

impl<C: Index> Flat<C> {
    pub fn new(width: usize) -> Self {
        Self {
            entries: 0..0,
            sources: [0; LISTS],
            starts: [0; LISTS + 1],
            terms: vec![C::zeroed(); ROOM + LANES],
            tickets: vec![0; width + 1],
            next_ticket: ROOM as u32,
            slots: vec![0; ROOM],
            columns: vec![C::zeroed(); ROOM + LANES],
            places: vec![0; ROOM + LANES],
        }
    }

    /// Lays out the terms of the first few `rows`, and gives those rows: none if the first is too long.
    pub fn lay_out<X: Indices<Column = C>>(
        &mut self,
        lists: &Lists<'_, X>,
        rows: Range<usize>,
    ) -> Range<usize> {
        let (first, mut count, mut len) = (lists.a.start(rows.start), 0, 0);
        for &column in lists.a.columns[lists.a.entries(rows.clone())].iter().take(LISTS) {
            let list = lists.list(column);
            len += list.len();
            if len > ROOM {
                break;
            }
            (self.sources[count], self.starts[count + 1]) = (list.start, len);
            count += 1;
        }
        let whole = lists.a.each(rows.clone()).take_while(|row| row.end <= first + count).count();
        let rows = rows.start..rows.start + whole;
        self.entries = lists.a.entries(rows.clone());
        if self.next_ticket > u32::MAX - ROOM as u32 {
            self.tickets.fill(0);
            self.next_ticket = ROOM as u32;
        }
        let mut terms = std::mem::take(&mut self.terms);
        self.fetch(lists.b.columns);
        self.expand(lists.b.columns, &mut terms, |_, column| column);
        self.terms = terms;
        rows
    }

    /// Each list's start in B and its length, and its start among the terms.
    #[inline(always)]
    fn lists(&self) -> impl Iterator<Item = ((usize, usize), usize)> {
        let lists = self.sources[..self.entries.len()].iter().zip(self.starts.windows(2));
        lists.map(|(&source, ends)| ((source, ends[1] - ends[0]), ends[0]))
    }

    /// Starts to fetch the lists' items from an array of B's.
    #[inline(always)]
    pub fn fetch<I>(&self, items: &[I]) {
        for ((start, len), _) in self.lists() {
            [0, len / 2, len]
                .into_iter()
                .for_each(|at| prefetch(items.as_ptr().wrapping_add(start + at)));
        }
    }

    /// Writes `map(number of its list, its item in B)` for each term.
    #[inline(always)]
    pub fn expand<I: Copy>(&self, items: &[I], terms: &mut [I], map: impl Fn(usize, I) -> I) {
        for (number, (list, start)) in self.lists().enumerate() {
            copy(items, list, &mut terms[start..], |item| map(number, item));
        }
    }

    /// Gives slots to the terms of the row with these entries of A, from `first_slot` on, and counts its columns.
    #[inline(always)]
    pub fn count(&mut self, entries: Range<usize>, first_slot: usize) -> usize {
        let terms = self.starts[entries.start - self.entries.start]
            ..self.starts[entries.end - self.entries.start];
        let (tickets, first, mut next) =
            (&mut self.tickets[..], self.next_ticket, self.next_ticket);
        for (column, slot) in self.terms[terms.clone()].iter().zip(&mut self.slots[terms]) {
            let ticket = &mut tickets[column.to_usize()];
            let is_new = *ticket < first;
            *ticket = select_unpredictable(is_new, next, *ticket);
            *slot = (*ticket - first + first_slot as u32) as u16;
            next += u32::from(is_new);
        }
        self.next_ticket = next;
        (next - first) as usize
    }

    /// Writes the columns of the `rows` of `c` that are laid out, to the start of `columns`.
    pub fn write<X: Indices<Column = C>>(
        &mut self,
        (lists, c): (&Lists<'_, X>, Rows<'_, X>),
        rows: Range<usize>,
        marks: &mut Marks,
        columns: &mut [C],
    ) {
        let len = lists.a.each(rows.clone()).fold(0, |len, entries| len + self.count(entries, len));
        let terms = self.starts[self.entries.len()];
        for (&column, &slot) in self.terms[..terms].iter().zip(&self.slots) {
            self.columns[usize::from(slot)] = column;
        }
        let (origin, base) = (c.start(rows.start), lists.b.base);
        vectorised(
            #[inline(always)]
            || {
                for slots in
                    c.each(rows).map(|entries| entries.start - origin..entries.end - origin)
                {
                    if slots.len() <= FEW {
                        self.place_by_rank(slots);
                    } else {
                        self.place_by_marks(slots.clone(), base, marks, &mut columns[slots]);
                    }
                }
            },
        );
        for (column, &place) in self.columns[..len].iter().zip(&self.places) {
            columns[place as usize] = C::from_usize(column.to_usize() - base + c.base);
        }
    }

    /// Counts, for a vector of a row's columns at a time, those that are less. It spills into the next row's places.
    #[inline(always)]
    fn place_by_rank(&mut self, slots: Range<usize>) {
        for first in slots.clone().step_by(LANES) {
            let (own, mut places) =
                (&self.columns[first..first + LANES], [slots.start as u32; LANES]);
            for &other in &self.columns[slots.clone()] {
                places
                    .iter_mut()
                    .zip(own)
                    .for_each(|(place, &own)| *place += u32::from(other < own));
            }
            self.places[first..first + LANES].copy_from_slice(&black_box(places));
        }
    }

    /// A place is less than any ticket, so it can stand in for a stale one.
    #[inline(always)]
    fn place_by_marks(
        &mut self,
        slots: Range<usize>,
        base: usize,
        marks: &mut Marks,
        sorted: &mut [C],
    ) {
        let (columns, tickets) = (&self.columns[slots.clone()], &mut self.tickets[..]);
        marks.add_columns(columns, base);
        marks.drain(sorted, base);
        (slots.start as u32..)
            .zip(sorted)
            .for_each(|(place, column)| tickets[column.to_usize()] = place);
        self.places[slots]
            .iter_mut()
            .zip(columns)
            .for_each(|(place, column)| *place = tickets[column.to_usize()]);
    }

    /// The place of each term among the entries that were written.
    #[inline(always)]
    pub fn places(&self) -> impl Iterator<Item = usize> {
        let places = &self.places[..ROOM];
        self.slots[..self.starts[self.entries.len()]]
            .iter()
            .map(move |&slot| places[usize::from(slot) % ROOM] as usize)
    }
}

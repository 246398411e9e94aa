//! A frozen matrix on the CPU: a plan's tiles, with its values on [shelves](super::shelves). It sums in the
//! plan's order, and so gives the same bits.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::cast_slice;

use super::Factors;
use super::dot::Coded;
use super::groups::{Group, Kind, Place};
use super::packing::{Codes, Tile};
use super::shelves::{Coding, Encoder, SHELF_ENTRIES, Shelf};
use super::tiles::{Task, Tiles};
use super::values::{Coming, Narrow, Same, Values};
use crate::base::{Dtype, Index, Indices, Result, Scalar};
use crate::cpu::memory;
use crate::cpu::split::{self, take};
use crate::format::phases::Arrays;

pub struct Packed<T> {
    tiles: Arc<Tiles>,
    /// Those of the tiles, with the constant ones marked.
    groups: Vec<Group>,
    shelves: Vec<Shelf>,
    /// For each tile.
    shelf_of: Vec<u32>,
    words: Vec<u64>,
    values: PhantomData<T>,
}

impl<T: Scalar> Packed<T> {
    pub fn new(tiles: Arc<Tiles>, values: &[T]) -> Result<Self> {
        let (spans, shelf_of) = spans(&tiles.lists.tiles);
        let parts = split::evenly(spans.len(), split::part_count(values.len(), 4));
        let parts = split::map(parts, |part| {
            let mut encoder = Encoder::new();
            let shelves: Result<Vec<_>> =
                spans[part].iter().map(|entries| encoder.add(entries.clone(), values)).collect();
            Ok((shelves?, encoder.words))
        });
        let (mut shelves, mut pieces, mut start) = (Vec::new(), Vec::new(), 0);
        for (own, words) in parts.into_iter().collect::<Result<Vec<_>>>()? {
            let moved = |words: Range<usize>| start + words.start..start + words.end;
            let own = own.into_iter();
            shelves.extend(own.map(|it| Shelf {
                table: moved(it.table),
                codes: moved(it.codes),
                ..it
            }));
            start += words.len();
            pieces.push(words);
        }
        let words = memory::concatenated(&pieces.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        let groups = with_constant_rows(&tiles, cast_slice(values), size_of::<T>());
        Ok(Self { tiles, groups, shelves, shelf_of, words, values: PhantomData })
    }

    /// α is finite, and x and y have the matrix's shape.
    pub fn run(&self, operands: (Factors<T>, &[T]), scratch: &mut [T], y: &mut [T]) {
        self.tiles.run_with(operands, scratch, y, &|task| self.sum(task));
    }

    fn sum(&self, task: Task<'_, T>) {
        let index = self.shelf_of[task.index] as usize;
        let (shelf, next) = (&self.shelves[index], self.shelves.get(index + 1));
        let [table, codes] =
            [&shelf.table, &shelf.codes].map(|words| self.words[words.start..].as_ptr());
        let (table, first) = (table.cast::<T>(), task.first - shelf.entries.start);

        // The next shelf is prefetched at the pace of this one, or a long one's own codes.
        let ahead = next.filter(|_| shelf.entries.len() < 2 * SHELF_ENTRIES);
        let (start, words) = match ahead {
            Some(next) => (next.table.start, next.codes.end - next.table.start),
            None => (shelf.codes.start + 512, shelf.codes.len()),
        };
        let stride =
            (words * size_of::<u64>()).div_ceil(shelf.entries.len().max(1)).min(size_of::<T>());
        let coming =
            Coming { address: self.words.as_ptr().wrapping_add(start).cast(), stride }.from(first);

        let groups = &self.groups[..];
        // SAFETY: the shelf has a code for each entry of the task, and its table a value for each code.
        unsafe {
            match shelf.coding {
                Coding::Same => task.sum(groups, Same(*table), coming),
                Coding::Byte => task.sum(
                    groups,
                    Coded { x: table, codes: codes.cast::<u8>() }.from(first),
                    coming,
                ),
                Coding::Short => task.sum(
                    groups,
                    Coded { x: table, codes: codes.cast::<u16>() }.from(first),
                    coming,
                ),
                Coding::Narrow if const { matches!(T::DTYPE, Dtype::F64) } => {
                    task.sum(groups, Narrow(codes.cast::<f32>().wrapping_add(first)), coming)
                }
                _ => task.sum(groups, codes.cast::<T>().wrapping_add(first), coming),
            }
        }
    }

    /// The arrays that were packed, with indices that count from `base`.
    pub fn unpack<X: Indices>(&self, base: usize) -> Result<Arrays<T, X>> {
        let (offsets, columns) = unpack_pattern::<X>(&self.tiles, base)?;
        let mut values = memory::zeroed(columns.len())?;
        let mut rest = &mut values[..];
        let parts = self.shelves.iter().map(|shelf| (shelf, take(&mut rest, shelf.entries.len())));
        split::map(parts, |(shelf, values)| shelf.decode(&self.words, values));
        Ok(Arrays { offsets: offsets.into(), columns: columns.into(), values: values.into() })
    }

    pub fn scratch_len(&self) -> usize {
        self.tiles.scratch_len()
    }

    pub fn bytes(&self) -> usize {
        self.tiles.bytes()
            + size_of_val(&self.groups[..])
            + size_of_val(&self.shelves[..])
            + size_of_val(&self.shelf_of[..])
            + size_of_val(&self.words[..])
    }
}

/// The entries of each shelf, and the shelf of each tile.
fn spans(tiles: &[Tile]) -> (Vec<Range<usize>>, Vec<u32>) {
    let (mut spans, mut shelf_of) = (Vec::<Range<usize>>::new(), Vec::new());
    for Tile { entries, .. } in tiles {
        match spans.last_mut().filter(|last| last.len().max(entries.len()) < SHELF_ENTRIES) {
            Some(last) => last.end = entries.end,
            None => spans.push(entries.clone()),
        }
        shelf_of.push(spans.len() as u32 - 1);
    }
    (spans, shelf_of)
}

/// Each group of a tile, with the places of the rows that it lists and where their codes start in the tile's.
fn listed<'a>(tiles: &'a Tiles, tile: &Tile) -> impl Iterator<Item = (Group, &'a [Place], usize)> {
    let (mut places, mut codes) = (&tiles.lists.places[tile.first_place..], 0);
    tiles.lists.groups[tile.groups.clone()].iter().map(move |&group| {
        let own = places.split_off(..group.listed()).expect("each listed row has a place");
        codes += own.len() * group.len as usize;
        (group, own, codes - own.len() * group.len as usize)
    })
}

/// The groups, given the bytes of the values and the size of one.
fn with_constant_rows(tiles: &Tiles, bytes: &[u8], size: usize) -> Vec<Group> {
    let (all, count) = (&tiles.lists.tiles, split::part_count(bytes.len() / size, 4));
    let parts = split::map(split::evenly(all.len(), count), |part| {
        let mut groups = Vec::new();
        for tile in &all[part] {
            groups.extend(listed(tiles, tile).map(|(group, places, _)| {
                let (first, row) =
                    (tile.entries.start + usize::from(places[0].start), group.len as usize * size);
                let own = || &bytes[first * size..][..usize::from(group.rows) * row];
                let is_constant = group.kind == Kind::Shifted && own().starts_with(&own()[row..]);
                if is_constant { Group { kind: Kind::Constant, ..group } } else { group }
            }));
        }
        groups
    });
    parts.concat()
}

type OffsetsAndColumns<X> = (Vec<<X as Indices>::Offset>, Vec<<X as Indices>::Column>);

fn unpack_pattern<X: Indices>(tiles: &Tiles, base: usize) -> Result<OffsetsAndColumns<X>> {
    let lists = &tiles.lists;
    let (rows, nnz) = lists.tiles.last().map_or((0, 0), |last| (last.rows.end, last.entries.end));
    let (mut offsets, mut columns) = (memory::zeroed(rows + 1)?, memory::zeroed(nnz)?);
    offsets[rows] = X::Offset::from_usize(nnz + base);
    let mut rest = (&mut offsets[..], &mut columns[..]);
    let parts = (lists.tiles.iter()).map(|tile| {
        (tile, take(&mut rest.0, tile.rows.len()), take(&mut rest.1, tile.entries.len()))
    });
    split::map(parts, |(tile, offsets, columns)| {
        let column = |at: usize| match (&tile.codes, &tiles.labels) {
            (&Codes::Narrow { first, origin }, _) => origin + usize::from(lists.narrow[first + at]),
            (&Codes::Wide { first }, None) => lists.wide[first + at] as usize,
            (&Codes::Wide { first }, Some(labels)) => {
                labels.column(lists.wide[first + at] as usize)
            }
        };
        for (Group { kind, rows, len }, places, codes) in listed(tiles, tile) {
            for index in 0..usize::from(rows) {
                // A row of a run is so many below the one that is listed.
                let (own, below) = if kind == Kind::Loose { (index, 0) } else { (0, index) };
                let (len, shift) = (len as usize, if kind == Kind::Shifted { below } else { 0 });
                let start = usize::from(places[own].start) + below * len;
                offsets[usize::from(places[own].row) + below] =
                    X::Offset::from_usize(tile.entries.start + start + base);
                for (k, to) in columns[start..][..len].iter_mut().enumerate() {
                    *to = X::Column::from_usize(column(codes + own * len + k) + shift + base);
                }
            }
        }
    });
    Ok((offsets, columns))
}

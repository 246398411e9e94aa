//! The analysis that cuts rows into tiles, and groups those of each.

use std::ops::Range;

use bytemuck::Pod;

use super::TASK;
use super::dot::LANES;
use super::groups::{Group, Kind, Place, TILE_ROWS, TWIN_LEN};
use crate::base::{Index, Indices, Result};
use crate::cpu::memory;
use crate::cpu::split::{self, first_where};
use crate::format::Rows;

/// Rows shorter than this are ordered by counting.
const COUNTED: usize = 64;

/// Tiles, and what they refer to, in the order in which it is read.
#[derive(Default)]
pub struct Lists {
    pub tiles: Vec<Tile>,
    pub groups: Vec<Group>,
    pub places: Vec<Place>,
    pub narrow: Vec<u16>,
    pub wide: Vec<u32>,
}

pub struct Tile {
    pub rows: Range<usize>,
    pub entries: Range<usize>,
    pub groups: Range<usize>,
    pub first_place: usize,
    pub codes: Codes,
}

/// Where a tile's codes start in the lists.
pub enum Codes {
    /// They count from the column `origin`.
    Narrow {
        first: usize,
        origin: usize,
    },
    Wide {
        first: usize,
    },
}

/// A tile of several rows has at most `tile_entries`, and a row's length fits 32 bits. `labels`, if given, stand in for the columns.
pub fn pack<X: Indices>(
    a: Rows<'_, X>,
    tile_entries: usize,
    labels: Option<&[u32]>,
) -> Result<Lists> {
    let work_before = |row| a.start(row) + row;
    let parts = split::by_cost(a.count(), work_before(a.count()).div_ceil(TASK), &work_before);
    let parts = split::map(parts, |rows| {
        let mut packer =
            Packer { a, labels, part: Lists::default(), listed: Vec::new(), loose: Vec::new() };
        let mut first = rows.start;
        while first < rows.end {
            let overflows = |end| a.entries(first..end + 1).len() > tile_entries;
            let end = first_where(first + 1..rows.end.min(first + TILE_ROWS), overflows);
            packer.add_tile(first..end)?;
            first = end;
        }
        Ok(packer.part)
    });
    joined(parts.into_iter().collect::<Result<_>>()?)
}

fn joined(mut parts: Vec<Lists>) -> Result<Lists> {
    fn concatenated<I: Pod + Send + Sync>(
        parts: &[Lists],
        list: fn(&Lists) -> &[I],
    ) -> Result<Vec<I>> {
        memory::concatenated(&parts.iter().map(list).collect::<Vec<_>>())
    }

    let mut whole = Lists {
        places: concatenated(&parts, |part| &part.places)?,
        narrow: concatenated(&parts, |part| &part.narrow)?,
        wide: concatenated(&parts, |part| &part.wide)?,
        ..Lists::default()
    };
    let (mut places, mut narrow, mut wide) = (0, 0, 0);
    for part in &mut parts {
        for tile in &mut part.tiles {
            tile.groups =
                whole.groups.len() + tile.groups.start..whole.groups.len() + tile.groups.end;
            tile.first_place += places;
            match &mut tile.codes {
                Codes::Narrow { first, .. } => *first += narrow,
                Codes::Wide { first } => *first += wide,
            }
        }
        whole.tiles.append(&mut part.tiles);
        whole.groups.append(&mut part.groups);
        (places, narrow, wide) =
            (places + part.places.len(), narrow + part.narrow.len(), wide + part.wide.len());
    }
    Ok(whole)
}

struct Packer<'a, X: Indices> {
    a: Rows<'a, X>,
    labels: Option<&'a [u32]>,
    part: Lists,
    /// The tile's rows that get codes, in order, and those that are in no run. Each is its length and place.
    listed: Vec<(u32, Place)>,
    loose: Vec<(u32, Place)>,
}

impl<X: Indices> Packer<'_, X> {
    fn add_tile(&mut self, rows: Range<usize>) -> Result<()> {
        let (first_group, first_place) = (self.part.groups.len(), self.part.places.len());
        let entries = self.a.entries(rows.clone());
        self.find_runs(rows.clone());
        self.group_loose_rows();
        memory::reserve(&mut self.part.places, self.listed.len())?;
        self.part.places.extend(self.listed.iter().map(|row| row.1));
        let codes = self.write_codes(entries.clone())?;
        let groups = first_group..self.part.groups.len();
        self.part.tiles.push(Tile { rows, entries, groups, first_place, codes });
        Ok(())
    }

    /// Makes groups of the shifted rows and the twins, and leaves the others loose.
    fn find_runs(&mut self, rows: Range<usize>) {
        self.listed.clear();
        self.loose.clear();
        let (a, origin) = (self.a, self.a.start(rows.start));
        let mut row = rows.start;
        while row < rows.end {
            let entries = a.entries(row..row + 1);
            let len = entries.len();
            let own = (
                len as u32,
                Place { row: (row - rows.start) as u16, start: (entries.start - origin) as u16 },
            );
            // Whether the next rows, up to this many in all, could be as long.
            let may_run =
                |count| row + count <= rows.end && a.entries(row..row + count).len() == count * len;
            let run = |shift: usize| {
                let follows = |next: &Range<usize>| {
                    next.len() == len && {
                        let mut pairs = a.columns[next.start - len..next.start]
                            .iter()
                            .zip(&a.columns[next.clone()]);
                        pairs.all(|(above, own)| above.to_usize() + shift == own.to_usize())
                    }
                };
                1 + a.each(row + 1..rows.end).take_while(follows).count()
            };
            let twins =
                ((LANES..=TWIN_LEN).contains(&len) && may_run(2)).then(|| (Kind::Twins, run(0)));
            let shifted = || {
                (self.labels.is_none() && len > 0 && may_run(LANES))
                    .then(|| (Kind::Shifted, run(1)))
            };
            match twins.filter(|run| run.1 >= 2).or_else(|| shifted().filter(|run| run.1 >= LANES))
            {
                Some((kind, count)) => {
                    self.part.groups.push(Group { kind, rows: count as u16, len: own.0 });
                    self.listed.push(own);
                    row += count;
                }
                None => {
                    self.loose.push(own);
                    row += 1;
                }
            }
        }
    }

    fn group_loose_rows(&mut self) {
        let bucket = |row: &(u32, Place)| COUNTED.min(row.0 as usize);
        let mut next = [0; COUNTED + 1];
        self.loose.iter().for_each(|row| next[bucket(row)] += 1);
        split::counts_to_starts(&mut next);
        let (runs, counted) = (self.listed.len(), next[COUNTED]);
        self.listed.extend(&self.loose);
        let sorted = &mut self.listed[runs..];
        for row in &self.loose {
            sorted[next[bucket(row)]] = *row;
            next[bucket(row)] += 1;
        }
        sorted[counted..].sort_by_key(|row| row.0);
        let group = |rows: &[(u32, Place)]| Group {
            kind: Kind::Loose,
            rows: rows.len() as u16,
            len: rows[0].0,
        };
        self.part.groups.extend(sorted.chunk_by(|a, b| a.0 == b.0).map(group));
    }

    fn write_codes(&mut self, entries: Range<usize>) -> Result<Codes> {
        let a = self.a;
        let (columns, reach) = (&a.columns[entries.clone()], a.reach(entries));
        let Self { listed, part: Lists { narrow, wide, .. }, .. } = self;
        let column = |column: &X::Column| column.to_usize() - a.base;
        Ok(match self.labels {
            None if reach.len() <= 1 << u16::BITS => {
                let code = |item: &_| (column(item) - reach.start) as u16;
                Codes::Narrow { first: append(narrow, listed, columns, code)?, origin: reach.start }
            }
            None => {
                Codes::Wide { first: append(wide, listed, columns, |item| column(item) as u32)? }
            }
            Some(labels) => {
                Codes::Wide { first: append(wide, listed, columns, |item| labels[column(item)])? }
            }
        })
    }
}

/// Appends the codes of the listed rows, and tells where they start.
fn append<I, C>(
    codes: &mut Vec<C>,
    listed: &[(u32, Place)],
    columns: &[I],
    code: impl Fn(&I) -> C,
) -> Result<usize> {
    memory::reserve(codes, listed.iter().map(|row| row.0 as usize).sum())?;
    let first = codes.len();
    for &(len, place) in listed {
        codes.extend(columns[place.start.into()..][..len as usize].iter().map(&code));
    }
    Ok(first)
}

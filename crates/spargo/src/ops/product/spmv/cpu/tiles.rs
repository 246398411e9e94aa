//! The planned product on the CPU, tile by tile. Tiles and the order of every sum depend on the
//! pattern alone, so the result has the same bits for any number of threads.
#![allow(unsafe_code)]

use super::groups::{Kind, TILE_ROWS, Walk};
use super::packing::{Codes, Lists, Tile, pack};
use super::relabel::Labels;
use super::{Product, TASK};
use crate::base::{Indices, Result, Scalar};
use crate::cpu::{split, threads};
use crate::format::Rows;

/// A tile's values stay in the nearest cache while it is walked.
const TILE_BYTES: usize = 16 << 10;

pub struct Tiles {
    lists: Lists,
    labels: Option<Labels>,
}

impl Tiles {
    /// The columns must fit 32 bits. With `labels` come the label of each column.
    pub fn new<X: Indices>(
        rows: Rows<'_, X>,
        value_bytes: usize,
        labels: Option<(Labels, Vec<u32>)>,
    ) -> Result<Self> {
        let (labels, of_columns) = labels.unzip();
        Ok(Self { lists: pack(rows, TILE_BYTES / value_bytes, of_columns.as_deref())?, labels })
    }

    /// α is finite, so that an empty row's sum of zero adds nothing.
    pub(super) fn run<T: Scalar, X: Indices>(
        &self,
        product: &Product<'_, T, X>,
        scratch: &mut [T],
        y: &mut [T],
    ) {
        let x = self.labels.as_ref().map_or(product.x, |labels| labels.arrange(product.x, scratch));
        self.lists.run(&self.lists.tiles, product, x, y);
    }

    pub fn scratch_len(&self) -> usize {
        self.labels.as_ref().map_or(0, Labels::len)
    }

    pub fn strategy(&self) -> &'static str {
        let entries = |kind| -> usize {
            let own = self.lists.groups.iter().filter(|group| group.kind == kind);
            own.map(|group| usize::from(group.rows) * group.len as usize).sum()
        };
        let kinds = [
            (Kind::Shifted, "tiles, shifted rows"),
            (Kind::Twins, "tiles, twin rows"),
            (Kind::Loose, if self.labels.is_some() { "tiles, hot columns" } else { "tiles" }),
        ];
        kinds.into_iter().max_by_key(|&(kind, _)| entries(kind)).map_or("tiles", |most| most.1)
    }

    pub fn bytes(&self) -> usize {
        let Lists { tiles, groups, places, narrow, wide } = &self.lists;
        size_of_val(&tiles[..])
            + size_of_val(&groups[..])
            + size_of_val(&places[..])
            + size_of_val(&narrow[..])
            + size_of_val(&wide[..])
            + self.labels.as_ref().map_or(0, Labels::bytes)
    }
}

impl Lists {
    /// `x` is in the order of the codes, and `y` is that of these tiles' rows.
    fn run<T: Scalar, X: Indices>(
        &self,
        tiles: &[Tile],
        product: &Product<'_, T, X>,
        x: &[T],
        mut y: &mut [T],
    ) {
        if let [first, .., last] = tiles
            && last.entries.end - first.entries.start + y.len() > TASK
        {
            let (upper, lower) = tiles.split_at(tiles.len() / 2);
            let (upper_y, lower_y) = y.split_at_mut(lower[0].rows.start - first.rows.start);
            return threads::join(&mut || self.run(upper, product, x, upper_y), &mut || {
                self.run(lower, product, x, lower_y)
            });
        }
        for tile in tiles {
            let y = split::take(&mut y, tile.rows.len());
            let sum = |sums: &mut [T], y| self.sum(tile, product, x, y, sums);
            let address = y.as_ptr();
            if product.beta == T::ZERO {
                sum(y, address);
                if product.alpha != T::ONE {
                    y.iter_mut().for_each(|y| *y = product.alpha * *y);
                }
            } else {
                let sums = &mut [T::ZERO; TILE_ROWS][..y.len()];
                sum(sums, address);
                product.finish_all(sums, y);
            }
        }
    }

    /// Writes the sum of each of a tile's rows. `y` is where those will end up.
    fn sum<T: Scalar, X: Indices>(
        &self,
        tile: &Tile,
        product: &Product<'_, T, X>,
        x: &[T],
        y: *const T,
        sums: &mut [T],
    ) {
        let (groups, places) =
            (&self.groups[tile.groups.clone()], &self.places[tile.first_place..]);
        let values = &product.values[tile.entries.clone()];
        let coming = values.as_ptr().wrapping_byte_add(size_of_val(values).min(TILE_BYTES));
        let coming_y = y.wrapping_add(sums.len());
        // SAFETY: the tile was packed from this matrix's valid pattern, whose shape x has.
        unsafe {
            match tile.codes {
                Codes::Narrow { first, origin } => {
                    let (codes, x) = (&self.narrow[first..], &x[origin..]);
                    Walk { places, codes, values, x, coming, coming_y }.run(groups, sums)
                }
                Codes::Wide { first } => {
                    Walk { places, codes: &self.wide[first..], values, x, coming, coming_y }
                        .run(groups, sums)
                }
                Codes::None => sums[0] = product.long_sum(tile.entries.clone()),
            }
        }
    }
}

//! The patterns: their names, their sizes in the suite, and how they scale.

use std::fmt;
use std::str::FromStr;

use super::Model;
use super::circuit::Circuit;
use super::family::{Family, Kind};
use super::rmat::Rmat;
use super::scatter::Scatter;
use super::stencil::Reach::{Cube, Star};
use super::stencil::Stencil;
use crate::{Error, Result};

/// A pattern that [`generate`](crate::generate) makes. The sizes given are the suite's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Recipe {
    /// The 7-point stencil on a 200³ grid.
    Stencil7,
    /// The 27-point stencil on a 128³ grid.
    Stencil27,
    /// The 27-point stencil on a 64³ grid with 3 unknowns a node: dense 3×3 blocks.
    Fem3,
    /// The 125-point stencil on a 128³ grid, with a fifth of the neighbours kept.
    Mesh,
    /// The 5-point stencil on a 4000² grid, with half of the neighbours kept.
    Road,
    /// 6 million rows of the diagonal and 4 columns within ±1000, and 20 hub rows and columns
    /// of 400,000 draws.
    Circuit,
    /// An R-MAT graph (0.57, 0.19, 0.19, 0.05) of 2²² rows, with 16 draws a row on average.
    Rmat,
    /// 3 million rows and columns, with 16 draws a row.
    Uniform,
    /// 4096 rows of a million columns, with 10,000 draws a row.
    Wide,
    /// 16,384 rows and columns, with 3000 draws a row, like a pruned layer of a neural network.
    Weights,
    /// Directed peer-to-peer graphs of 60,000 nodes, along the diagonal. Three quarters of the rows are
    /// empty, and the rest have about 9 scattered columns.
    Peers,
    /// Co-authorship graphs of 23,000 nodes, along the diagonal, with 8 entries a row and a long tail.
    Authors,
    /// Optimal-control matrices of 1,600 rows, along the diagonal: banded, but for a full column and a
    /// nearly full row.
    Control,
    /// Linear programs of 2,500 constraints on 10,000 variables, along the diagonal, with a few long rows.
    Lp,
}

impl Recipe {
    /// Every recipe, those of the suite first.
    pub const ALL: &[Self] = &[
        Self::Stencil7,
        Self::Stencil27,
        Self::Fem3,
        Self::Mesh,
        Self::Road,
        Self::Circuit,
        Self::Rmat,
        Self::Uniform,
        Self::Wide,
        Self::Weights,
        Self::Peers,
        Self::Authors,
        Self::Control,
        Self::Lp,
    ];

    /// The ten that a benchmark takes by default.
    #[doc(hidden)]
    pub const SUITE: &[Self] = Self::ALL.split_at(10).0;

    /// The name that the recipe parses from and prints as.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Stencil7 => "stencil7",
            Self::Stencil27 => "stencil27",
            Self::Fem3 => "fem3",
            Self::Mesh => "mesh",
            Self::Road => "road",
            Self::Circuit => "circuit",
            Self::Rmat => "rmat",
            Self::Uniform => "uniform",
            Self::Wide => "wide",
            Self::Weights => "weights",
            Self::Peers => "peers",
            Self::Authors => "authors",
            Self::Control => "control",
            Self::Lp => "lp",
        }
    }

    /// The number of entries at the suite's size: exact for a full stencil, and within 0.1% for a
    /// random pattern.
    pub fn suite_entries(self) -> usize {
        self.model(None).expected_entries().round() as usize
    }

    pub(super) fn model(self, entries: Option<usize>) -> Box<dyn Model> {
        // R-MAT has a power of two of rows: the one that leaves 11 to 22 entries in each.
        let scale = entries.map_or(22, |entries| (entries / 11).max(32).ilog2());
        let family = |kind, rows| sized(entries, rows, |rows| Family { kind, rows });
        match self {
            Self::Stencil7 => sized(entries, 3 * 200, |girth| Stencil::new(3, girth, Star)),
            Self::Stencil27 => sized(entries, 3 * 128, |girth| Stencil::new(3, girth, Cube(1))),
            Self::Fem3 => {
                sized(entries, 3 * 64, |girth| Stencil::new(3, girth, Cube(1)).with_unknowns(3))
            }
            Self::Mesh => {
                sized(entries, 3 * 128, |girth| Stencil::new(3, girth, Cube(2)).thinned(0.2))
            }
            Self::Road => {
                sized(entries, 2 * 4000, |girth| Stencil::new(2, girth, Star).thinned(0.5))
            }
            Self::Circuit => sized(entries, 6_000_000, Circuit::new),
            Self::Rmat => sized(entries, 16 << 22, |draws| Rmat { scale, draws }),
            Self::Uniform => {
                sized(entries, 3_000_000, |rows| Scatter { rows, columns: rows, draws: 16 })
            }
            Self::Wide => sized(entries, 4096, |rows| {
                let columns = rows * 1_000_000 / 4096;
                Scatter { rows, columns, draws: columns / 100 }
            }),
            Self::Weights => sized(entries, 16_384, |rows| Scatter {
                rows,
                columns: rows,
                draws: (rows * 3000).div_ceil(16_384),
            }),
            Self::Peers => family(Kind::Peers, 16_800_000),
            Self::Authors => family(Kind::Authors, 4_600_000),
            Self::Control => family(Kind::Control, 4_000_000),
            Self::Lp => family(Kind::LinearProgram, 2_250_000),
        }
    }
}

/// The model of the size that comes nearest to `entries`, or else of the suite's size.
fn sized<M: Model + 'static>(
    entries: Option<usize>,
    suite_size: usize,
    model: impl Fn(usize) -> M,
) -> Box<dyn Model> {
    let Some(entries) = entries else { return Box::new(model(suite_size)) };
    let excess = |size| model(size).expected_entries() - entries as f64;
    let (mut low, mut high) = (1, 1);
    while excess(high) < 0.0 {
        (low, high) = (high, 2 * high);
    }
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if excess(middle) < 0.0 { &mut low } else { &mut high }) = middle;
    }
    Box::new(model(if -excess(low) < excess(high) { low } else { high }))
}

impl fmt::Display for Recipe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Recipe {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::ALL.iter().copied().find(|recipe| recipe.name() == name).ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|recipe| recipe.name()).collect();
            Error::invalid(format!("{name:?} is not a pattern; choose from {}", names.join(", ")))
        })
    }
}

//! How the work of a product is spread over its rows, and how its columns are numbered.

use std::ops::Range;

use super::super::Factors;
use crate::base::{Index, Indices, Result};
use crate::cpu::memory;
use crate::cpu::split::{self, GRAIN};
use crate::format::{PatternView, Rows};

/// About how many of A's entries are looked at to share the work among threads.
const SAMPLES: usize = 1 << 14;
/// Arrays with an item for this many columns cost too little to avoid.
const FEW_COLUMNS: usize = 1 << 12;

pub struct Layout<X: Indices> {
    /// The terms before each `stride`-th entry of A, estimated from those entries.
    terms_before: Vec<usize>,
    stride: usize,
    /// How many threads may work at once.
    pub workers: usize,
    /// The columns that a thread keeps a sum for.
    pub width: usize,
    labels: Option<Labels<X::Column>>,
}

/// Where most columns are empty, those in use are numbered afresh, in order.
struct Labels<C> {
    columns: Vec<C>,
    /// The new columns of B, D and C, each with its own base.
    relabelled: [Vec<C>; 3],
}

/// The patterns in host memory, with the columns that a [`Layout`] gives them.
#[derive(Clone, Copy)]
pub struct Lists<'a, X: Indices> {
    pub a: Rows<'a, X>,
    pub b: Rows<'a, X>,
    pub d: Option<Rows<'a, X>>,
}

impl<X: Indices> Layout<X> {
    /// `c` is the pattern of the result, if that is given.
    pub fn new(factors: Factors<'_, X>, c: Option<PatternView<'_, X>>) -> Result<Self> {
        let (a, b) = (factors.a.host(), factors.b.host());
        let stride = (a.columns.len() / SAMPLES) | 1;
        let mut terms_before = vec![0];
        for at in (0..a.columns.len()).step_by(stride) {
            let terms = b.entries(a.column(at)..a.column(at) + 1).len() * stride;
            terms_before.push(terms_before[at / stride] + terms);
        }
        let items = factors.nnz() + c.map_or(0, |c| c.nnz()) + a.count() + b.count();
        let labels = (factors.shape().1 > FEW_COLUMNS + items)
            .then(|| Labels::new([Some(factors.b), factors.d, c]))
            .transpose()?;
        let width = labels.as_ref().map_or(factors.shape().1, |labels| labels.columns.len());
        let workers = split::part_count(terms_before[terms_before.len() - 1] + items, 1);
        Ok(Self { terms_before, stride, workers, width, labels })
    }

    /// An estimate of the number of terms.
    pub fn terms(&self) -> usize {
        self.terms_before[self.terms_before.len() - 1]
    }

    pub fn work_before(&self, lists: &Lists<'_, X>, row: usize) -> usize {
        let entries = lists.a.start(row);
        self.terms_before[entries / self.stride]
            + entries
            + lists.d.map_or(0, |d| d.start(row))
            + row
    }

    /// The sums of all the threads.
    pub fn scratch_len(&self) -> usize {
        self.workers * self.width
    }

    pub fn bytes(&self) -> usize {
        let labels = self.labels.iter().flat_map(|it| it.relabelled.iter().chain([&it.columns]));
        size_of_val(&self.terms_before[..]) + labels.map(|it| size_of_val(&it[..])).sum::<usize>()
    }

    pub fn lists<'a>(&'a self, factors: Factors<'a, X>) -> Lists<'a, X> {
        Lists {
            a: factors.a.host(),
            b: self.rows(0, factors.b),
            d: factors.d.map(|d| self.rows(1, d)),
        }
    }

    /// The `c` that this was made with.
    pub fn result<'a>(&'a self, c: PatternView<'a, X>) -> Rows<'a, X> {
        self.rows(2, c)
    }

    fn rows<'a>(&'a self, which: usize, pattern: PatternView<'a, X>) -> Rows<'a, X> {
        let rows = pattern.host();
        self.labels
            .as_ref()
            .map_or(rows, |labels| Rows { columns: &labels.relabelled[which], ..rows })
    }

    /// Gives columns that count from `base` their true numbers again.
    pub fn restore(&self, columns: &mut [X::Column], base: usize) {
        let Some(labels) = &self.labels else { return };
        for column in columns {
            *column =
                X::Column::from_usize(labels.columns[column.to_usize() - base].to_usize() + base);
        }
    }
}

impl<C: Index> Labels<C> {
    fn new<X: Indices<Column = C>>(patterns: [Option<PatternView<'_, X>>; 3]) -> Result<Self> {
        let (patterns, mut columns) = (patterns.map(|it| it.map(|it| it.host())), Vec::new());
        for rows in patterns.iter().flatten() {
            memory::reserve(&mut columns, rows.columns.len())?;
            columns.extend((0..rows.columns.len()).map(|at| C::from_usize(rows.column(at))));
        }
        columns.sort_unstable();
        columns.dedup();
        let mut relabelled = [const { Vec::new() }; 3];
        for (rows, new) in patterns.iter().zip(&mut relabelled) {
            let Some(rows) = rows else { continue };
            *new = memory::zeroed(rows.columns.len())?;
            split::in_pieces(new, GRAIN, &|first, new| {
                for (at, new) in (first..).zip(new) {
                    let label = columns.partition_point(|it| it.to_usize() < rows.column(at));
                    *new = C::from_usize(label + rows.base);
                }
            });
        }
        Ok(Self { columns, relabelled })
    }
}

impl<X: Indices> Lists<'_, X> {
    /// The positions in B of the list for the entry of A that has this column.
    #[inline(always)]
    pub fn list(&self, column: X::Column) -> Range<usize> {
        let row = column.to_usize() - self.a.base;
        self.b.entries(row..row + 1)
    }
}

//! What a solve or a factorisation needs to know of a triangle's pattern.
//!
//! The CPU takes runs of adjacent rows, and needs to know where each row meets the diagonal. See [`Segments`].
//! A GPU takes them by *level*: a row's level is one more than the highest among the rows that it
//! depends on, so the rows of one level are independent. See [`Schedule`].

mod board;
mod colour;
mod gpu;
mod pivots;
mod schedule;
mod segments;

pub use board::Board;
pub use colour::Colouring;
pub use pivots::{NO_ROW, divided, first_reported, report, usable};
pub use schedule::{Schedule, ScheduleArg};
pub use segments::{Segments, row_at};

use std::ops::Range;

use crate::base::{Index, Indices, Result};
use crate::cpu::{memory, split};
use crate::format::{PatternView, Rows};

/// The analysis of one triangle of a square, canonical pattern.
pub struct Analysis<X: Indices> {
    pub is_lower: bool,
    /// The first row that has no diagonal entry.
    pub first_absent: Option<usize>,
    pub order: Order<X>,
}

pub enum Order<X: Indices> {
    /// On the CPU, with where each row's entries left of the diagonal end.
    Natural(Vec<X::Offset>, Segments),
    ByLevel(Box<Schedule<X>>),
}

impl<X: Indices> Analysis<X> {
    /// It waits for a GPU.
    pub fn new(pattern: PatternView<'_, X>, is_lower: bool) -> Result<Self> {
        if let Some(gpu) = pattern.device().as_gpu() {
            let (schedule, first_absent) = gpu::schedule(gpu, pattern, is_lower)?;
            return Ok(Self { is_lower, first_absent, order: Order::ByLevel(schedule.into()) });
        }
        let (rows, mut splits) = (pattern.host(), memory::zeroed(pattern.shape.0)?);
        split::by_rows(&mut splits, pattern.nnz(), &|first, splits| {
            for ((row, split), entries) in (first..).zip(splits).zip(rows.each(first..rows.count()))
            {
                let is_left = |column: &X::Column| column.to_usize() < row + rows.base;
                let left = rows.columns[entries.clone()].partition_point(is_left);
                *split = X::Offset::from_usize(entries.start + left);
            }
        });
        let (sides, parts) = (Sides { rows, splits: &splits }, split::part_count(rows.count(), 1));
        let absent = |mut part: Range<usize>| part.find(|&row| sides.of(row).diagonal.is_none());
        let first_absent =
            split::map(split::evenly(rows.count(), parts), absent).into_iter().flatten().next();
        let segments = Segments::new(sides, is_lower)?;
        Ok(Self { is_lower, first_absent, order: Order::Natural(splits, segments) })
    }

    pub fn bytes(&self) -> usize {
        match &self.order {
            Order::Natural(splits, segments) => size_of_val(&splits[..]) + segments.bytes(),
            Order::ByLevel(schedule) => schedule.bytes(),
        }
    }
}

/// A pattern on the host, with each row cut at the diagonal.
#[derive(Clone, Copy)]
pub struct Sides<'a, X: Indices> {
    pub rows: Rows<'a, X>,
    pub splits: &'a [X::Offset],
}

/// The positions of a row's entries.
pub struct Cut {
    pub lower: Range<usize>,
    pub diagonal: Option<usize>,
    pub upper: Range<usize>,
}

impl<X: Indices> Sides<'_, X> {
    #[inline(always)]
    pub fn of(&self, row: usize) -> Cut {
        let (all, split) = (self.rows.entries(row..row + 1), self.splits[row].to_usize());
        let is_stored = split < all.end && self.rows.column(split) == row;
        Cut {
            lower: all.start..split,
            diagonal: is_stored.then_some(split),
            upper: split + usize::from(is_stored)..all.end,
        }
    }
}

impl Cut {
    #[inline(always)]
    pub fn side(&self, is_lower: bool) -> Range<usize> {
        if is_lower { self.lower.clone() } else { self.upper.clone() }
    }
}

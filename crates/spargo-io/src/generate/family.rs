//! Blocks along the diagonal, each drawn anew in the likeness of one kind of real matrix.

use super::{Model, Random};

#[derive(Clone, Copy)]
pub enum Kind {
    Peers,
    Authors,
    Control,
    LinearProgram,
}

pub struct Family {
    pub kind: Kind,
    pub rows: usize,
}

impl Kind {
    /// The rows of a block, and its columns for each.
    fn block(self) -> (usize, usize) {
        match self {
            Self::Peers => (60_000, 1),
            Self::Authors => (23_000, 1),
            Self::Control => (1600, 1),
            Self::LinearProgram => (2500, 4),
        }
    }

    /// The entries in a row of a block that has so many rows. They follow no short period, and yet their
    /// sum is known without drawing.
    fn length(self, row: usize, rows: usize) -> usize {
        let rank = (0.8 + row as f64 * 0.618_033_988_749_895).fract();
        let length = match self {
            Self::Peers if rank < 0.75 => 0.0,
            Self::Peers => 7.0 + (rank - 0.75) * 20.0,
            Self::Authors => 3.75 / (1.0001 - rank).powf(0.7) - 3.0,
            Self::Control if row == rows - 1 => 0.9 * rows as f64,
            Self::Control => 5.0 + rank * 7.0,
            Self::LinearProgram if rank > 0.995 => 0.5 * rows as f64,
            Self::LinearProgram => 2.0 + 60.0 * rank.powi(5),
        };
        (length.ceil() as usize).min(rows * self.block().1)
    }
}

impl Model for Family {
    fn shape(&self) -> (usize, usize) {
        (self.rows, self.rows * self.kind.block().1)
    }

    fn expected_entries(&self) -> f64 {
        let entries = |rows| (0..rows).map(|row| self.kind.length(row, rows)).sum::<usize>() as f64;
        let (block, _) = self.kind.block();
        (self.rows / block) as f64 * entries(block) + entries(self.rows % block)
    }

    fn draw(&self, row: usize, random: &mut Random, columns: &mut Vec<usize>) {
        let (block, aspect) = self.kind.block();
        let first = row / block * block;
        let (row, rows) = (row - first, block.min(self.rows - first));
        let (len, width) = (self.kind.length(row, rows), rows * aspect);
        // One column from each of `len` equal parts of a range, so that none repeats.
        let mut spread = |len: usize, start: usize, width: usize| {
            let cut = |part: usize| part * width / len;
            let draw = |part| cut(part) + random.below(cut(part + 1) - cut(part));
            columns.extend((0..len).map(draw).map(|column| first * aspect + start + column));
        };
        let near =
            |span: usize, width: usize| (row * aspect).saturating_sub(span / 2).min(width - span);
        match self.kind {
            Kind::Control if len < rows / 2 => {
                spread(len - 1, near(2 * len, rows - 1), 2 * len);
                spread(1, rows - 1, 1);
            }
            // A constraint on a run of neighbouring variables.
            Kind::LinearProgram if row % 3 > 0 => spread(len, near(len, width), len),
            _ => spread(len, 0, width),
        }
    }
}

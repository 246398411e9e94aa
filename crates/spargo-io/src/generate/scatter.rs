//! Rows of equally many columns, drawn from the whole width.

use super::{Model, Random, distinct};

pub struct Scatter {
    pub rows: usize,
    pub columns: usize,
    pub draws: usize,
}

impl Model for Scatter {
    fn shape(&self) -> (usize, usize) {
        (self.rows, self.columns)
    }

    fn expected_entries(&self) -> f64 {
        self.rows as f64 * distinct(self.draws, self.columns)
    }

    fn draw(&self, _: usize, random: &mut Random, columns: &mut Vec<usize>) {
        columns.extend((0..self.draws).map(|_| random.below(self.columns)));
    }
}

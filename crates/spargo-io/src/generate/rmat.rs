//! R-MAT power-law graphs, drawn row by row.
//!
//! An R-MAT edge picks one quadrant at each level. So a row's bits give the number of edges that
//! it expects, and the chance of each bit of their columns.

use super::{Model, Random};

/// The chance of each quadrant, by row bit and column bit.
const QUADRANTS: [[f64; 2]; 2] = [[0.57, 0.19], [0.19, 0.05]];

pub struct Rmat {
    pub scale: u32,
    pub draws: usize,
}

impl Model for Rmat {
    fn shape(&self) -> (usize, usize) {
        (1 << self.scale, 1 << self.scale)
    }

    /// Sums over the classes of equally likely cells: those that take each quadrant equally often.
    fn expected_entries(&self) -> f64 {
        let [[near, side], [_, far]] = QUADRANTS;
        let factorial = |n: i32| (1..=n).map(f64::from).product::<f64>();
        let levels = self.scale as i32;
        let classes = (0..=levels).flat_map(|i| (0..=levels - i).map(move |j| (i, j)));
        let occupied = classes.map(|(i, j)| {
            let k = levels - i - j;
            let cells = factorial(levels) / (factorial(i) * factorial(j) * factorial(k));
            let mean = self.draws as f64 * near.powi(i) * side.powi(j) * far.powi(k);
            cells * 2f64.powi(j) * -(-mean).exp_m1()
        });
        occupied.sum()
    }

    fn draw(&self, row: usize, random: &mut Random, columns: &mut Vec<usize>) {
        let quadrants = |level: u32| QUADRANTS[row >> level & 1];
        let share: f64 = (0..self.scale).map(quadrants).map(|[left, right]| left + right).product();
        // The first row is never empty, so neither is the smallest graph.
        columns.resize(random.poisson(self.draws as f64 * share).max(usize::from(row == 0)), 0);
        for level in 0..self.scale {
            let [left, right] = quadrants(level);
            let threshold = (right / (left + right) * 65536.0) as u16;
            for four in columns.chunks_mut(4) {
                let bits = random.bits();
                for (lane, column) in four.iter_mut().enumerate() {
                    *column |= usize::from(((bits >> (16 * lane)) as u16) < threshold) << level;
                }
            }
        }
    }
}

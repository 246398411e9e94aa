//! Grids whose nodes are coupled to their neighbours.

use super::{Model, Random};

/// Which neighbours a node has.
#[derive(Clone, Copy)]
pub enum Reach {
    /// One step along one axis.
    Star,
    /// Up to this many steps along every axis.
    Cube(isize),
}

pub struct Stencil {
    sides: [usize; 3],
    /// Each neighbour as steps along the axes, in ascending order of node.
    steps: Vec<[isize; 3]>,
    unknowns: usize,
    /// The chance that a neighbour is kept.
    keep: f64,
}

impl Stencil {
    /// A full stencil, with one unknown a node, on a grid whose `axes` sides add up to `girth`
    /// and differ by at most one.
    pub fn new(axes: usize, girth: usize, reach: Reach) -> Self {
        let side = |axis: usize| if axis < axes { ((girth + axis) / axes).max(1) } else { 1 };
        let sides = [side(2), side(1), side(0)];
        let radius = if let Reach::Cube(radius) = reach { radius } else { 1 };
        let span = move || -radius..=radius;
        let steps = span()
            .flat_map(|z| span().flat_map(move |y| span().map(move |x| [z, y, x])))
            .filter(|[z, y, x]| matches!(reach, Reach::Cube(_)) || z.abs() + y.abs() + x.abs() <= 1)
            .filter(|step| step.iter().zip(sides).all(|(step, side)| step.unsigned_abs() < side))
            .collect();
        Self { sides, steps, unknowns: 1, keep: 1.0 }
    }

    pub fn with_unknowns(self, unknowns: usize) -> Self {
        Self { unknowns, ..self }
    }

    pub fn thinned(self, keep: f64) -> Self {
        Self { keep, ..self }
    }
}

impl Model for Stencil {
    fn shape(&self) -> (usize, usize) {
        let rows = self.sides.iter().product::<usize>() * self.unknowns;
        (rows, rows)
    }

    fn expected_entries(&self) -> f64 {
        let pairs = |step: &[isize; 3]| {
            let along = step.iter().zip(self.sides).map(|(step, side)| side - step.unsigned_abs());
            along.product::<usize>() as f64 * if *step == [0; 3] { 1.0 } else { self.keep }
        };
        self.steps.iter().map(pairs).sum::<f64>() * self.unknowns.pow(2) as f64
    }

    fn draw(&self, row: usize, random: &mut Random, columns: &mut Vec<usize>) {
        let ([depth, height, width], node) = (self.sides, row / self.unknowns);
        let at = [node / width / height, node / width % height, node % width];
        for step in &self.steps {
            let kept = self.keep == 1.0 || *step == [0; 3] || random.unit() < self.keep;
            let [z, y, x] = [0, 1, 2].map(|axis| at[axis].wrapping_add_signed(step[axis]));
            if kept && z < depth && y < height && x < width {
                let first = ((z * height + y) * width + x) * self.unknowns;
                columns.extend(first..first + self.unknowns);
            }
        }
    }
}

//! Short local rows, crossed by a few very long rows and columns, like a circuit's supply rails.

use super::{Model, Random, distinct};

const LOCAL_DRAWS: usize = 4;
const LOCAL_REACH: usize = 1000;
const MOST_HUBS: usize = 20;
/// A hub draws one in this many nodes.
const HUB_SHARE: usize = 15;

pub struct Circuit {
    nodes: usize,
    hubs: Vec<usize>,
    /// The chance that a hub's draws include a given node.
    linked: f64,
}

impl Circuit {
    pub fn new(nodes: usize) -> Self {
        let count = (nodes / 100).min(MOST_HUBS);
        let hubs = (0..count).map(|hub| nodes / count * hub + nodes / count / 2).collect();
        Self { nodes, hubs, linked: distinct(nodes / HUB_SHARE, nodes) / nodes as f64 }
    }
}

impl Model for Circuit {
    fn shape(&self) -> (usize, usize) {
        (self.nodes, self.nodes)
    }

    fn expected_entries(&self) -> f64 {
        let window = self.nodes.min(2 * LOCAL_REACH + 1);
        let local = 1.0 + distinct(LOCAL_DRAWS, window) * (1.0 - 1.0 / window as f64);
        self.nodes as f64 * (local + 2.0 * self.hubs.len() as f64 * self.linked)
    }

    fn draw(&self, row: usize, random: &mut Random, columns: &mut Vec<usize>) {
        let window = row.saturating_sub(LOCAL_REACH)..self.nodes.min(row + LOCAL_REACH + 1);
        columns.push(row);
        columns.extend((0..LOCAL_DRAWS).map(|_| window.start + random.below(window.len())));
        columns.extend(self.hubs.iter().filter(|_| random.unit() < self.linked));
        if self.hubs.contains(&row) {
            columns.extend((0..self.nodes / HUB_SHARE).map(|_| random.below(self.nodes)));
        }
    }
}

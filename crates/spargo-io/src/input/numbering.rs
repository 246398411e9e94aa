//! How the nodes of an edge list become rows and columns.

use spargo::Base;

use super::Limits;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub struct Numbering {
    /// What the nodes count from, if that is known. Otherwise they are taken to count from 1.
    pub base: Option<Base>,
    /// The highest source and the highest target, each with its line.
    pub highest: [(u64, u64); 2],
    pub is_empty: bool,
    /// The shape, if it was stated. Otherwise it reaches to the highest nodes.
    pub shape: Option<(u64, u64)>,
    /// The least size of that shape, if it is to be square.
    pub least_square: Option<u64>,
    pub limits: Limits,
}

impl Numbering {
    pub fn shape(&self) -> Result<(usize, usize)> {
        let base = self.base.unwrap_or(Base::One) as u64;
        // A list with no edges has no highest node.
        let reach = |node: u64| if self.is_empty { 0 } else { node + 1 - base };
        let [sources, targets] = self.highest.map(|(node, _)| reach(node));
        let side = self.least_square.map_or(0, |least| least.max(sources).max(targets));
        let (rows, columns) = self.shape.unwrap_or((sources.max(side), targets.max(side)));
        for ((node, line), size) in self.highest.into_iter().zip([rows, columns]) {
            if reach(node) > size {
                let cause = format!(
                    "node {node} is outside a {rows}×{columns} matrix that counts from {base}; \
                     state the true shape with `shape((rows, columns))`"
                );
                return Err(Error::invalid(cause).on_line(line));
            }
        }
        self.limits.check_shape(rows, columns)
    }
}
